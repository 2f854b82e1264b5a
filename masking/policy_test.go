package masking_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

func wantRefusal(t *testing.T, w *masking.Rewrite, reason string) {
	t.Helper()
	if !w.Refused || w.SQL != "" || !strings.Contains(w.Reason, reason) {
		t.Errorf("got %+v, want a refusal with %q", w, reason)
	}
}

func TestAGraphThatIsOlderThanItsSourcesIsNotTrusted(t *testing.T) {
	const query = "SELECT city FROM places"
	p := copyProject(t, "testdata/warehouse")
	p.write(t, "adhoc.sql", query)
	if w := p.load(t).Mask(query, masking.Request{}); w.Refused {
		t.Errorf("a file that only queries moves no tag, but: %s", w.Reason)
	}

	p.write(t, "calls.sql", "INSERT INTO orders (region) SELECT tel FROM users")
	wantRefusal(t, p.load(t).Mask(query, masking.Request{}), "calls.sql has changed")
	if p.load(t).Permissions(query, masking.Request{Role: "eu"}).Allowed {
		t.Error("access was allowed on an old graph")
	}

	opened := p.graph(t)
	p.scan(t)
	policy, err := masking.Load(opened, masking.Options{Dir: p.dir})
	must(t, err)
	wantRefusal(t, policy.Mask(query, masking.Request{}), "there has been a scan since")
	if w := p.load(t).Mask("SELECT region FROM orders", masking.Request{}); len(w.Changes) != 1 {
		t.Errorf("the tag has not reached orders: %+v", w)
	}
}

func TestTheFilesOfAProtectedTableAreProtected(t *testing.T) {
	policy := newProject(t, map[string]string{
		"bloodline.yaml": "masks: [{column: ods.*.tel, method: redact}]",
		"tables.sql":     "CREATE TABLE ods.u (tel STRING) LOCATION '/lake/u'; CREATE TABLE ods.w (tel STRING); CREATE TABLE tmp.t (a STRING)",
	}).load(t)
	for sql, reason := range map[string]string{
		"CREATE EXTERNAL TABLE tmp.z (a STRING) LOCATION '/lake/u'; SELECT a FROM tmp.z": "the files of ods.u",
		"ALTER TABLE tmp.t SET LOCATION 'hdfs://nn/user/hive/warehouse/ods.db/w'":        "the files of ods.w",
		"LOAD DATA INPATH '/lake/u' INTO TABLE tmp.t":                                    "the files of ods.u",
		"INSERT OVERWRITE DIRECTORY '/lake/u/dt=1' SELECT 1":                             "writes over the files of ods.u",
	} {
		wantRefusal(t, policy.Mask(sql, masking.Request{}), reason)
	}
	for _, sql := range []string{"CREATE TABLE IF NOT EXISTS ods.u (tel STRING) LOCATION '/lake/u'", "LOAD DATA INPATH '/lake/other' INTO TABLE tmp.t"} {
		if w := policy.Mask(sql, masking.Request{}); w.Refused {
			t.Errorf("%s: %s", sql, w.Reason)
		}
	}
}

func TestAVariantThatIsHiddenWholeGetsAWarning(t *testing.T) {
	policy := newProject(t, map[string]string{
		"bloodline.yaml": `{dialect: spark, masks: [{column: "ods.u.body:$.tel", method: redact}]}`,
		"tables.sql":     "CREATE TABLE ods.u (body VARIANT)",
	}).load(t)
	w := policy.Mask("SELECT variant_get(body, '$.city'), variant_get(body, '$.tel') FROM ods.u", masking.Request{})
	if len(w.Diagnostics) != 1 || w.Diagnostics[0].Code != "hidden-whole" {
		t.Errorf("got %+v", w)
	}
}

func TestWithoutAGraphOnlyTagsAreRefused(t *testing.T) {
	p := project{t.TempDir()}
	p.write(t, "bloodline.yaml", "masks: [{tag: pii, method: hash, except: [dpo]}, {column: t.a, method: hash}]")
	policy, err := masking.Load(nil, masking.Options{Dir: p.dir})
	must(t, err)
	wantRefusal(t, policy.Mask("SELECT 1", masking.Request{}), "without a graph")
	tables := plan.NewCatalog([]*parser.Script{parser.Parse("t.sql", []byte("CREATE TABLE t (a STRING, b INT)"), parser.Options{})}, plan.Options{})
	const want = "SELECT * FROM (SELECT sha2(`a`, 256) AS `a`, `b` FROM t) `t`"
	if w := policy.Mask("SELECT * FROM t", masking.Request{Role: "dpo", Catalog: tables}); w.SQL != want {
		t.Errorf("got %+v, want %s", w, want)
	}
}

func TestAJobThatMayPutTaggedDataAnywhereStopsRewrites(t *testing.T) {
	p := copyProject(t, "testdata/warehouse")
	p.write(t, "generic.sql", "INSERT INTO ${target} SELECT city FROM users")
	p.scan(t)
	if w := p.load(t).Mask("SELECT id FROM orders", masking.Request{}); w.Refused || len(w.Diagnostics) != 1 {
		t.Errorf("got %+v, want one warning", w)
	}
	p.write(t, "generic.sql", "INSERT INTO ${target} SELECT * FROM users")
	p.scan(t)
	wantRefusal(t, p.load(t).Mask("SELECT id FROM undeclared", masking.Request{}), "generic.sql:1 reads pii.phone")
}

func TestACustomMaskMustBeOneExpression(t *testing.T) {
	for _, expression := range []string{"1) FROM t --", "{col} -- note", "{col}, secret", "(SELECT 1)", "max({col})", "'{col}'", "${v}", "1; DROP TABLE t", "1 AS v FROM t UNION SELECT 2"} {
		p := project{t.TempDir()}
		p.write(t, "bloodline.yaml", fmt.Sprintf("masks:\n  - {column: t.a, method: custom, expression: %q}", expression))
		if _, err := masking.Load(nil, masking.Options{Dir: p.dir}); err == nil || !strings.HasPrefix(err.Error(), "bloodline.yaml:2:") {
			t.Errorf("%s: got %v", expression, err)
		}
	}
}

func TestUntouchedSQLComesBackByteForByte(t *testing.T) {
	policy := copyProject(t, "testdata/warehouse").load(t)
	for _, sql := range []string{"", "\ufeffSELECT city\r\nFROM users ;\r\n\r\n", "SELECT city FROM users -- \xb3\xc7\xca\xd0"} {
		if w := policy.Mask(sql, masking.Request{}); w.Refused || w.SQL != sql {
			t.Errorf("%q gives %+v", sql, w)
		}
	}
}

// Each level reads the one before twice, so a walk of every path would never end.
func TestDiamondsStayLinear(t *testing.T) {
	const depth = 60
	level := func(i int, op string) string {
		return strings.ReplaceAll(op, "#", fmt.Sprint("c", i-1))
	}
	shapes := []string{
		"SELECT a.id, concat(a.tel, b.tel) AS tel FROM # a JOIN # b ON a.id = b.id",
		"SELECT id, tel FROM # WHERE id = 1 UNION ALL SELECT id, tel FROM # WHERE id = 2",
		"SELECT id, (SELECT max(tel) FROM #) AS tel FROM # WHERE tel IN (SELECT tel FROM #)",
		"SELECT a.id, named_struct('l', a.tel, 'r', b.tel) AS tel FROM # a, # b",
	}
	p := copyProject(t, "testdata/warehouse")
	views := "CREATE VIEW c0 AS SELECT id, tel FROM users;\n"
	for i := 1; i <= depth; i++ {
		views += fmt.Sprintf("CREATE VIEW c%d AS %s;\n", i, level(i, shapes[0]))
	}
	p.write(t, "views.sql", views)
	p.scan(t)
	policy := p.load(t)
	for _, shape := range shapes {
		sql := "WITH c0 AS (SELECT id, tel FROM users)"
		for i := 1; i <= depth; i++ {
			sql += fmt.Sprintf(", c%d AS (%s)", i, level(i, shape))
		}
		sql += fmt.Sprintf(" SELECT tel FROM c%d", depth)
		for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
			if w := policy.Mask(sql, masking.Request{Timing: timing}); w.Refused || len(w.Changes) == 0 || len(w.SQL) > len(sql)+200 {
				t.Errorf("%s, %s: %s %d bytes", shape, timing, w.Reason, len(w.SQL))
			}
		}
		if access := policy.Permissions(sql, masking.Request{Role: "eu"}); !access.Complete || len(access.Tables) != 1 {
			t.Errorf("%s: %+v", shape, access)
		}
	}
	query := fmt.Sprint("SELECT tel FROM c", depth)
	wantRefusal(t, policy.Mask(query, masking.Request{}), "is longer than")
	if w := policy.Mask(query, masking.Request{Timing: masking.Post}); len(w.Changes) != 1 {
		t.Errorf("post needs no inlining, but: %+v", w)
	}
	if policy.Permissions(query, masking.Request{Role: "eu"}).Allowed {
		t.Error("eu has no grant on the views, nor on users")
	}
}

func TestConcurrentCallsAgreeWithSerialOnes(t *testing.T) {
	serial, shared := warehouse(t, parser.Spark), warehouse(t, parser.Spark)
	var group sync.WaitGroup
	for seed := range uint64(40) {
		query, r := generate(seed), masking.Request{Role: "eu", Timing: []masking.Timing{masking.Pre, masking.Post}[seed%2]}
		rewrite, access := serial.Mask(query, r), serial.Permissions(query, r)
		for range 4 {
			group.Go(func() {
				if !reflect.DeepEqual(shared.Mask(query, r), rewrite) || !reflect.DeepEqual(shared.Permissions(query, r), access) {
					t.Errorf("seed %d gives another answer", seed)
				}
			})
		}
	}
	group.Wait()
}

// BenchmarkQuery times one report of the shop, from its text, against a loaded graph.
func BenchmarkQuery(b *testing.B) {
	const query = `SELECT u.name, u.tel, u.city, sum(o.total) AS spent
FROM dwd.orders o
JOIN dwd.users u ON u.user_id = o.user_id AND u.dt = '2026-03-01'
WHERE o.dt >= date_sub('2026-03-01', 29) AND o.region IN ('EU', 'UK')
GROUP BY u.name, u.tel, u.city
ORDER BY spent DESC
LIMIT 20`
	p := copyProject(b, "../fixtures/shop")
	policy, tables := p.load(b), p.graph(b).Catalog()
	untouched := strings.NewReplacer("u.name", "u.country", "u.tel", "u.joined_on").Replace(query)
	mask := func(sql string, r masking.Request) func() bool {
		return func() bool { return !policy.Mask(sql, r).Refused }
	}
	for _, c := range []struct {
		name string
		run  func() bool
	}{
		{"lineage", func() bool {
			bound := plan.Build(parser.Parse("-", []byte(query), parser.Options{Dialect: parser.Hive}), plan.Options{Catalog: tables})
			return len(lineage.Extract(bound, lineage.Options{}).Writes) == 1
		}},
		{"pre", mask(query, masking.Request{Role: "analyst"})},
		{"post", mask(query, masking.Request{Role: "analyst", Timing: masking.Post})},
		{"untouched", mask(untouched, masking.Request{})},
		{"permissions", func() bool { return policy.Permissions(query, masking.Request{Role: "analyst"}).Allowed }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if !c.run() {
					b.Fatal("the answer is no")
				}
			}
		})
	}
}
