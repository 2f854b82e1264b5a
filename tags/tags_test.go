package tags_test

import (
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/tags"
)

const source = "CREATE TABLE s (tel STRING, c INT, body STRING, home STRUCT<street: STRING, city: STRING>);\n"

func TestSpread(t *testing.T) {
	const onTel = "p: {columns: [s.tel]}"
	// want lists what is tagged outside the table s, with "?" after a name that is only possibly tagged.
	for _, c := range []struct{ name, tags, sql, want string }{
		{"origin", onTel, "CREATE TABLE t AS SELECT tel a, upper(tel) b, max(tel) m, if(tel > '', 1, 0) w FROM s GROUP BY tel", "p:t.a p:t.b p:t.m"},
		{"identity", "p: {columns: [s.tel], follow: identity}", "CREATE TABLE t AS SELECT tel a, upper(tel) b FROM s", "p:t.a"},
		{"affect", "p: {columns: [s.tel], follow: affect}", "CREATE TABLE t AS SELECT c FROM s WHERE tel > ''", "p:t.c"},
		{"table", "line: {tables: ['s*']}", "CREATE TABLE t AS SELECT count(*) n FROM s; CREATE VIEW v AS SELECT n FROM t", "line:t line:v"},
		{"key", `p: {columns: ["s.body:$.user.phone"]}`, `CREATE TABLE t AS SELECT body whole, get_json_object(body, '$.user') u, get_json_object(body, '$.city') city FROM s;
			CREATE TABLE w AS SELECT get_json_object(u, '$.phone') phone, get_json_object(u, '$.id') id FROM t`, "p:t.u:$.phone p:t.whole:$.user.phone p:w.phone"},
		{"field", `p: {columns: ["s.home:$.street"]}`, "CREATE TABLE t AS SELECT home.street, home.city FROM s", "p:t.street"},
		{"count", onTel, "CREATE TABLE t AS SELECT count(tel) n, count(DISTINCT tel) d FROM s", ""},
		{"count kept", "p: {columns: [s.tel], stop: {except: [count]}}", "CREATE TABLE t AS SELECT count(tel) n FROM s", "p:t.n"},
		{"every way", "p: {columns: [s.tel], stop: {functions: [sha2]}}", "CREATE TABLE t AS SELECT sha2(tel, 256) a, if(c > 0, sha2(tel, 256), tel) b FROM s", "p:t.b"},
		{"stop column", "p: {columns: [s.tel], stop: {columns: [t.a]}}", "CREATE TABLE t AS SELECT tel a FROM s; CREATE TABLE u AS SELECT a FROM t", ""},
		{"becomes", "p: {columns: [s.tel], becomes: {sha2: h}}", "CREATE TABLE t AS SELECT sha2(tel, 256) a FROM s; CREATE TABLE u AS SELECT a FROM t", "h:t.a h:u.a"},
		{"cycle", onTel, "CREATE TABLE t (a STRING); CREATE TABLE u (a STRING); INSERT INTO t SELECT tel FROM s UNION SELECT a FROM u; INSERT INTO u SELECT a FROM t", "p:t.a p:u.a"},
		{"comment", "{}", "CREATE TABLE t (a STRING COMMENT 'mobile @tag(p)'); CREATE TABLE u AS SELECT a FROM t", "p:t.a p:u.a"},
		{"guess", "p: {columns: [x.tel]}", "CREATE TABLE t AS SELECT tel FROM x, y", "p:t.tel? p:x.tel"},
		{"gap", onTel, "CREATE TABLE t (a STRING); INSERT INTO t SELECT ) FROM s; CREATE TABLE u AS SELECT a FROM t", "p:t.a? p:u.a?"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := scantest.New(t, map[string]string{"all.sql": source + c.sql, "bloodline.yaml": "tags:\n  " + c.tags})
			report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, tagged := range report.Tags {
				if tagged.Via[len(tagged.Via)-1] != tagged.Name || len(tagged.Places) != len(tagged.Via) || tagged.Places[0].Line == 0 {
					t.Errorf("%s is not explained: %v %v", tagged.Name, tagged.Via, tagged.Places)
				}
				if tagged.Table != "default.s" {
					name := strings.TrimPrefix(tagged.Name, "default.")
					if tagged.Guessed {
						name += "?"
					}
					got = append(got, tagged.Tag+":"+name)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}
