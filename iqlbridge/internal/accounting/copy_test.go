//go:build engines

package accounting

import (
	"os"
	"strings"
	"testing"
)

// isCopied reports whether the ledgers of a job's last write are drawn up from a copy.
func isCopied(t *testing.T, list []Job, opts Options, room int) bool {
	a := must(prepareAudit(t.Context(), newJobs(list), opts, ""))(t)
	defer a.store.close()
	must(0, a.fillFromCopy(t.Context(), room))(t)
	return a.parts[len(a.parts)-1].filled
}

func TestEnginePostgresIsCopiedOnlyWhereThatChangesNothing(t *testing.T) {
	t.Parallel()
	postgres := postgresEngine(t)
	const all = "SELECT x FROM t WHERE x IS NOT NULL"
	for _, c := range []struct {
		column, values, job string
		copied              bool
	}{
		{"int", "0; -7; 2147483647; NULL", all, true},
		{"bigint", "999999999999999; -100", all, true},
		{"bigint", "9007199254740993", all, false},
		{"numeric(38,18)", "0.5; -120.25; 0; 100", all, true},
		{"numeric", "0.001; 12", all, true},
		{"numeric", "0.10000000000000000001", all, false},
		{"numeric", "0.0000001; 1234567890", all, false},
		{"numeric(7,2)", "1.5; 'NaN'", all, false},
		{"money", "1.5; -20", all, true},
		{"real", "0.1; -2.5", all, true},
		{"double precision", "0.1; 1e-7; 123456.789", all, true},
		{"double precision", "1; 'Infinity'", all, false},
		{"double precision", "2; 1.5", "CREATE TABLE t (x STRING); SELECT x FROM t WHERE x = '2'", false},
		{"boolean", "true; false; NULL", "SELECT x FROM t WHERE x", true},
		{"text", "''; '茶'; E'a\\tb'; NULL", "SELECT x FROM t WHERE x > ''", true},
		{"text", "'1.5'; 'n/a'", "CREATE TABLE t (x DECIMAL(7,2)); " + all, true},
		{"text", "'1234567890123456.78'", "CREATE TABLE t (x DECIMAL(20,2)); " + all, false},
		{"date", "'0099-02-01'; '2026-03-01'", all, true},
		{"date", "'0044-03-15 BC'", all, false},
		{"date", "'infinity'", all, false},
		{"timestamptz", "'2026-03-01 10:00:00.25+02'; '2026-03-01 08:00:00+00'", "SELECT x FROM t WHERE x > '2026-03-01 08:00:00.1'", true},
		{"int[]", "'{1,2}'; '{}'", "SELECT n FROM t LATERAL VIEW explode(x) e AS n", false},
		{"numeric(7,2)", "0.1; 0.1; 0.1", "SELECT x FROM t WHERE x >= (SELECT avg(x) FROM t) AND x * 3 = 0.3", true},
		{"numeric(38,18)", "0.1; 0.1; 0.1", "SELECT x FROM t WHERE x >= (SELECT avg(x) FROM t)", false},
		{"numeric(12,2)", "1000000000.01", "SELECT x FROM t WHERE x * x > 1000000000020000000", false},
		{"numeric(15,2)", "9000000000000.01; 9000000000000.02", "SELECT 1 FROM t HAVING sum(x) > 18000000000000.02", false},
		{"int", "1", "SELECT x FROM t WHERE x < 1.00000000000000001", false},
		{"int", "1; 2", "SELECT my_function(x) FROM t WHERE x > 1", true},
		{"int", "1; 2", "SELECT * FROM (SELECT stddev(x) OVER () AS s FROM t) w WHERE s > 0", false},
		{"int", "20260301; 20260302", "CREATE TABLE t (y INT) PARTITIONED BY (x INT); SELECT 1 FROM t WHERE x = 20260301", false},
		{"int", "", all, true},
	} {
		postgres.define(t, "t", []string{"x " + c.column}, strings.FieldsFunc(c.values, func(r rune) bool { return r == ';' }))
		opts := Options{Data: postgres.data}
		if got := isCopied(t, jobsOf(c.job), opts, usualRoom); got != c.copied {
			t.Errorf("%+v: copied is %v", c, got)
		}
		bothWays(t, jobsOf(c.job), opts)
	}

	postgres.define(t, "t", []string{"x INT"}, []string{"1", "2", "3"})
	if isCopied(t, jobsOf(all), Options{Data: postgres.data}, 20) {
		t.Error("three values were copied into 20 bytes")
	}
	// It has a row more each time that it is read.
	postgres.query(t, "CREATE VIEW growing AS SELECT generate_series(1, length(set_config('t.n', coalesce(current_setting('t.n', true), '') || '.', true))) AS x")
	if isCopied(t, jobsOf("SELECT x FROM growing"), Options{Data: postgres.data}, usualRoom) {
		t.Error("a copy was used that has other rows than the server counted")
	}
}

// Each expression decides the rows' fates, and is shown as their key.
func TestEnginePostgresAndItsCopyAgreeOnExpressions(t *testing.T) {
	t.Parallel()
	postgres := postgresEngine(t)
	postgres.load(t, "edge", edgeValues, edgeTypes...)
	copied, expressions := 0, strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/expressions"))(t))), "\n")
	for _, expression := range expressions {
		list := jobsOf(edgeTable + "SELECT v FROM (SELECT id, " + expression + " AS v FROM edge) e WHERE v IS NULL AND id < 0")
		opts := Options{Data: postgres.data, Measures: []string{"n"}}
		if _, err := Account(t.Context(), list, opts); err != nil && strings.Contains(err.Error(), "cannot be expressed") {
			continue
		}
		if isCopied(t, list, opts, usualRoom) {
			copied++
			t.Run(expression, func(t *testing.T) { bothWays(t, list, opts) })
		}
	}
	if copied < len(expressions)*3/4 {
		t.Errorf("only %d of %d expressions were worked out on a copy", copied, len(expressions))
	}
}
