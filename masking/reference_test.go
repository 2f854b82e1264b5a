package masking_test

import (
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
)

func TestAForeignKeyReadsItsParent(t *testing.T) {
	for _, dialect := range []string{"mysql", "postgres"} {
		policy := newProject(t, map[string]string{
			"bloodline.yaml": "dialect: " + dialect + `
masks: [{column: app.u.tel, method: redact}]
roles: {r: {grants: [{table: app.u, columns: [id]}, {table: "tmp.*", actions: [read, write]}]}}`,
			"tables.sql": "CREATE TABLE app.u (id INT, tel VARCHAR(20) PRIMARY KEY); CREATE TABLE tmp.t (a VARCHAR(20))",
		}).load(t)
		for sql, want := range map[string]bool{
			"CREATE TABLE tmp.p (a VARCHAR(20), FOREIGN KEY (a) REFERENCES app.u (tel))":           false,
			"CREATE TABLE tmp.p (a VARCHAR(20) references /* x */ app.u(tel))":                     false,
			"CREATE TABLE tmp.p (a VARCHAR(20) REFERENCES app.u)":                                  false,
			"ALTER TABLE tmp.t ADD CONSTRAINT k FOREIGN KEY (a) REFERENCES app.u (tel)":            false,
			"ALTER TABLE tmp.t ADD COLUMN b VARCHAR(20) REFERENCES app.u (tel)":                    false,
			"CREATE TABLE tmp.p (a INT, FOREIGN KEY (a) REFERENCES app.u (id))":                    true,
			"CREATE TABLE tmp.p (a INT PRIMARY KEY, b INT REFERENCES tmp.p (a))":                   true,
			"CREATE TABLE tmp.p (preferences TEXT, a VARCHAR(40) DEFAULT 'references app.u(tel)')": true,
		} {
			request := masking.Request{Role: "r"}
			if access := policy.Permissions(sql, request); access.Allowed != want {
				t.Errorf("%s: %s: allowed is %v: %v", dialect, sql, access.Allowed, access.Reasons)
			}
			if w := policy.Mask(sql, request); w.Refused == want {
				t.Errorf("%s: %s: refused is %v: %s", dialect, sql, w.Refused, w.Reason)
			}
		}
	}
}
