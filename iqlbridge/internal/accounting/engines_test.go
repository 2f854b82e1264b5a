//go:build engines

package accounting

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
)

var sparkSeeds = flag.Uint64("spark-seeds", 2, "how many generated queries are run on Spark")

// engine is a database that holds the rows of a test.
type engine struct {
	data Data
	// define replaces a table. Its columns are "name TYPE", and its rows are lists of literals.
	define func(t *testing.T, name string, columns, rows []string)
	query  func(t *testing.T, query string) [][]sql.NullString
}

func postgresEngine(t *testing.T) engine {
	server := enginetest.StartPostgres(t)
	db := server.CreateDatabase(t, "port")
	return engine{
		data: Data{Location: server.URL("port")},
		define: func(t *testing.T, name string, columns, rows []string) {
			script := fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s (%s);", name, strings.ReplaceAll(strings.Join(columns, ", "), "STRING", "text"))
			for _, row := range rows {
				script += "INSERT INTO " + name + " VALUES (" + row + ");"
			}
			must(db.Exec(script))(t)
		},
		query: func(t *testing.T, query string) [][]sql.NullString { return allRows(t, must(db.Query(query))(t)) },
	}
}

// sparkEngine answers as spark-sql would, from one session: starting the program for each query would take minutes.
func sparkEngine(t *testing.T) engine {
	session := enginetest.StartSpark(t)
	shell := func(_ context.Context, statements []string, keepGoing bool, line func(string) error) (complaints []string, err error) {
		for _, result := range session.Run(t, statements...) {
			if result.Err != nil && !keepGoing {
				return nil, result.Err
			}
			for _, row := range result.Rows {
				cells := make([]string, len(row))
				for i, cell := range row {
					cells[i] = valueOf(cell, 0).String()
				}
				if err := line(strings.Join(cells, "\t")); err != nil {
					return nil, err
				}
			}
		}
		return nil, nil
	}
	return engine{
		data: Data{Spark: []string{"spark-sql"}, shell: shell},
		define: func(t *testing.T, name string, columns, rows []string) {
			var items, nulls []string
			for i, column := range columns {
				name, declared, _ := strings.Cut(column, " ")
				items, nulls = append(items, fmt.Sprintf("CAST(col%d AS %s) AS %s", i+1, strings.TrimSuffix(declared, " PRECISION"), name)), append(nulls, "NULL")
			}
			from := "VALUES (" + strings.Join(rows, "), (") + ")"
			if len(rows) == 0 {
				from = "VALUES (" + strings.Join(nulls, ", ") + ") WHERE FALSE"
			}
			session.MustRun(t, "CREATE OR REPLACE TEMPORARY VIEW "+name+" AS SELECT "+strings.Join(items, ", ")+" FROM "+from)
		},
		query: func(t *testing.T, query string) [][]sql.NullString { return session.MustRun(t, query)[0].Rows },
	}
}

func TestEnginePostgres(t *testing.T) {
	t.Parallel()
	t.Run("from a copy", func(t *testing.T) { postgresEngine(t).keepsBooks(t) })
	t.Run("on the server", func(t *testing.T) {
		postgres := postgresEngine(t)
		postgres.data = bySQL(postgres.data)
		postgres.keepsBooks(t)
	})
}

func (e engine) keepsBooks(t *testing.T) {
	e.agrees(t, *seeds*2/3)
	t.Run("classes", e.settlesClasses)
	t.Run("rare keys", e.poolsRareKeys)
	t.Run("diamond", func(t *testing.T) {
		e.define(t, "t", []string{"x BIGINT"}, []string{"1", "2", "70", "NULL"})
		checkDiamonds(t, e.data)
	})
	t.Run("a NaN is no decimal", func(t *testing.T) {
		for failed, rows := range [][]string{{"1.5", "2.25"}, {"1.5", "2.25", "'NaN'"}} {
			e.define(t, "t", []string{"x NUMERIC(7,2)"}, rows)
			l := must(Account(t.Context(), jobsOf("CREATE TABLE t (x DECIMAL(7,2)); SELECT x FROM t"), Options{Data: e.data}))(t).Ledgers[0]
			if !l.Balanced || l.Used.Rows != 2 || len(l.Dropped) != failed {
				t.Errorf("%v: got %+v", rows, l)
			}
		}
	})
	t.Run("a stopped run leaves no query behind", e.stopsItsQuery)
}

// poolsRareKeys has more keys at each step than are shown, with ties, NULLs and two units.
func (e engine) poolsRareKeys(t *testing.T) {
	rows := "k,s,m,n\n"
	for i := range 60 {
		rows += fmt.Sprintf("%d,%s,%d,%d\n", i*i%37, []string{"x", "y", ""}[i%3], i-20, i%4)
	}
	rows += ",x,1,1\n,x,2,\n,x,3,1"
	e.load(t, "many", rows, "INT", "STRING", "INT", "INT")
	embedded := folder(t, map[string]string{"many": rows})
	for _, query := range []string{
		"SELECT m FROM many WHERE k > 30",
		"SELECT a.m FROM many a LEFT JOIN many b ON a.k = b.m + 30 WHERE a.m > 0",
		"SELECT a.m FROM many a JOIN many b ON a.k = b.m + 30 ORDER BY 1 LIMIT 100",
	} {
		for _, opts := range []Options{{}, {Measures: []string{"m", "n"}, By: "s"}} {
			account := func(data Data) *Accounts {
				opts.Data = data
				return must(Account(t.Context(), jobsOf("CREATE TABLE many (k INT, s STRING, m INT, n INT);"+query), opts))(t)
			}
			same(t, account(e.data), account(embedded))
		}
	}
}

func (e engine) stopsItsQuery(t *testing.T) {
	e.query(t, "CREATE VIEW slow AS SELECT 1 AS x FROM pg_sleep(60)")
	sleepers := func() int {
		return len(e.query(t, "SELECT pid, state, query FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		_, err := Account(ctx, jobsOf("SELECT x FROM slow WHERE x > 0"), Options{Data: e.data})
		ended <- err
	}()
	for sleepers() == 0 && len(ended) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) || sleepers() > 0 {
		t.Errorf("got %v, with %d queries still running", err, sleepers())
	}
}

func TestEngineSpark(t *testing.T) {
	t.Parallel()
	spark := sparkEngine(t)
	spark.agrees(t, *sparkSeeds)
	t.Run("its own functions", func(t *testing.T) {
		spark.define(t, "t", []string{"body STRING"}, []string{`'{"items": [1, 2]}'`, `'{"items": []}'`, `'broken'`})
		list := jobsOf("SELECT item FROM t LATERAL VIEW explode(from_json(body, 'items ARRAY<INT>').items) e AS item")
		l := must(Account(t.Context(), list, Options{Data: spark.data, Measures: []string{"one=1"}}))(t).Ledgers[0]
		if !l.Balanced || l.Used.Rows != 1 || len(l.Dropped) != 1 || l.Dropped[0].Kind != "generate" {
			t.Errorf("got %+v", l)
		}
	})
	t.Run("expressions", func(t *testing.T) { agreesOnExpressions(t, spark) })
}

// The other tests stand in for spark-sql. This one starts the real program.
func TestEngineSparkSQLProgram(t *testing.T) {
	t.Parallel()
	home := must(exec.Command(enginetest.SparkPython(), "-c", "import pyspark; print(pyspark.__path__[0], end='')").Output())(t)
	dir := t.TempDir()
	tables := filepath.Join(dir, "tables.sql")
	must(0, os.WriteFile(tables, []byte("CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES (1L, 'a\\tb'), (2L, 'NULL'), (4L, NULL), (8L, '茶') v(n, s);"), 0o600))(t)
	program := []string{
		"env", "-C", dir, "SPARK_HOME=" + string(home), "SPARK_LOCAL_IP=127.0.0.1", "LC_ALL=C.UTF-8", filepath.Join(string(home), "bin", "spark-sql"),
		"--master", "local[1]", "--conf", "spark.ui.enabled=false", "--conf", "spark.sql.shuffle.partitions=1", "-i", tables,
	}
	account := func(data Data) *Accounts {
		return must(Account(t.Context(), jobsOf("SELECT n FROM t WHERE s = '茶'"), Options{Data: data, Measures: []string{"n"}}))(t)
	}
	same(t, account(Data{Spark: program}), account(folder(t, map[string]string{"t": "n,s\n1,a\tb\n2,NULL\n4,\n8,茶\n"})))
}

func (e engine) agrees(t *testing.T, seeds uint64) {
	t.Run("cargo", e.valuesCargo)
	t.Run("summaries", e.sumsUp)
	t.Run("generators", e.generatesRows)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { e.runsGenerated(t, seed) })
	}
}

func (e engine) runsGenerated(t *testing.T, seed uint64) {
	g := newGenerator(seed)
	g.beyondSQLite = true
	query := g.query(1 + int(seed%3)).sql
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(query, g.tables)
		}
	})
	for i := range g.tables {
		e.define(t, fmt.Sprint("t", i), []string{"a INT", "b BIGINT", "s STRING", "m INT"}, g.tuples(i))
	}
	list, embedded, want := jobsOf(generatedTables+query), g.csv(t), sortedRows(e.query(t, query))
	accounts, pools := map[bool]*Accounts{}, map[bool][]Pool{}
	for isEmbedded, data := range map[bool]Data{true: embedded, false: e.data} {
		accounts[isEmbedded] = must(Account(t.Context(), list, Options{Data: data, Measures: []string{"m"}}))(t)
		g.checkLedgers(t, accounts[isEmbedded])
		found := must(Why(t.Context(), list, WhyOptions{Data: data, Row: "true", Affect: seed%2 == 0}))(t)
		pools[isEmbedded] = found.Pools
		if !slices.Equal(found.Matched.sorted(), want) {
			t.Errorf("the accepted path gives %q (on SQLite: %v), and the query %q", found.Matched.sorted(), isEmbedded, want)
		}
	}
	if !g.ties {
		// A random last row can look like a total, which is noted of a CSV file and not of a table.
		accounts[true].Notes = slices.DeleteFunc(accounts[true].Notes, func(note string) bool { return strings.Contains(note, "may be a total") })
		same(t, accounts[false], accounts[true])
		same(t, pools[false], pools[true])
	}
}

func same[T any](t *testing.T, got, onSQLite T) {
	t.Helper()
	if got, want := must(json.Marshal(got))(t), must(json.Marshal(onSQLite))(t); string(got) != string(want) {
		t.Errorf("got\n%s\nand on SQLite\n%s", got, want)
	}
}

// load defines a table from a CSV text without quotes.
func (e engine) load(t *testing.T, name, text string, types ...string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	columns := strings.Split(lines[0], ",")
	for i := range columns {
		columns[i] += " " + types[i]
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll("'"+strings.ReplaceAll(line, ",", "','")+"'", "''", "NULL")
	}
	e.define(t, name, columns, lines[1:])
}

func (e engine) valuesCargo(t *testing.T) {
	const dir = "../../../fixtures/cargo/"
	read := func(name string) string { return string(must(os.ReadFile(dir + name))(t)) }
	e.load(t, "manifest", read("data/manifest.csv"), "INT", "STRING", "STRING", "DECIMAL(10,1)", "STRING", "STRING")
	e.load(t, "prices", read("data/prices.csv"), "STRING", "DECIMAL(10,2)")
	list := jobsOf(read("tables.sql") + read("jobs/cargo.sql") + read("jobs/valuation.sql"))
	account := func(data Data) *Accounts {
		return must(Account(t.Context(), list, Options{Data: data, Target: "valuation", By: "unit"}))(t)
	}
	same(t, account(e.data), account(Data{Location: dir + "data"}))
}

func (e engine) sumsUp(t *testing.T) {
	e.load(t, "t", awkwardValues, "INT", "BIGINT", "DECIMAL(30,8)", "DOUBLE PRECISION", "STRING", "DATE", "STRING")
	same(t, awkwardAccounts(t, e.data), awkwardAccounts(t, folder(t, map[string]string{"t": awkwardValues})))
}

func (e engine) generatesRows(t *testing.T) {
	const rows = "id,s\n1,a:1;b:2\n2,b:5\n3,"
	e.load(t, "t", rows, "INT", "STRING")
	for query, want := range map[string]string{
		"SELECT id, p, k, v FROM t LATERAL VIEW posexplode(str_to_map(s, ';', ':')) e AS p, k, v": "[1 0 a 1] [1 1 b 2] [2 0 b 5]",
		"SELECT k + 1 AS n, v FROM t LATERAL VIEW explode(map(id, 0.5)) e AS k, v WHERE id > 2":   "[4 0.5]",
		"SELECT k, v FROM t LATERAL VIEW stack(2, 'id', string(id), 's') e AS k, v WHERE id = 2":  "[id 2] [s NULL]",
	} {
		for _, data := range []Data{e.data, folder(t, map[string]string{"t": strings.ReplaceAll(rows, "a:1;b:2", `"a:1;b:2"`)})} {
			found := must(Why(t.Context(), jobsOf("CREATE TABLE t (id INT, s STRING);"+query), WhyOptions{Data: data, Row: "true"}))(t).Matched
			var got []string
			for _, row := range found.Rows {
				var cells []Value
				for _, column := range found.Columns {
					cells = append(cells, row[column])
				}
				got = append(got, fmt.Sprint(cells))
			}
			slices.Sort(got)
			if strings.Join(got, " ") != want {
				t.Errorf("%s: got %s, want %s", query, got, want)
			}
		}
	}
}

// settlesClasses joins tables with many equal rows, which PostgreSQL settles a class at a time, and SQLite row by row.
func (e engine) settlesClasses(t *testing.T) {
	tables := map[string]string{
		"a":     "k,s,m\n" + strings.Repeat("1,x,5\n1,x,-7\n1,y,\n2,x,1\n,x,3\n9,,4\n", 3) + "3,y,2",
		"b":     "k,s,m\n" + strings.Repeat("1,x,1\n2,y,2\n2,x,3\n,y,4\n", 2) + "7,x,5",
		"empty": "k,s,m",
		"o":     "k,s,m\n1,x,18\n2,y,12\n3,z,1\n4,z,2\n5,z,4",
	}
	ddl := "CREATE TABLE o (k INT, s STRING) PARTITIONED BY (m INT);"
	for name, text := range tables {
		e.load(t, name, text, "INT", "STRING", "INT")
		if name != "o" {
			ddl += "CREATE TABLE " + name + " (k INT, s STRING, m INT);"
		}
	}
	embedded := folder(t, tables)
	// Statistics show that b has few equal rows, so it alone is settled row by row.
	e.query(t, "ANALYZE b")
	for table, want := range map[string]int{"a": 2, "b": 1} {
		list := jobsOf("SELECT 1 FROM a JOIN " + table + " other ON a.k = other.k")
		text := must(AccountSQL(t.Context(), list, "postgres", Options{Data: e.data, Measures: []string{"m"}}))(t)
		if got := strings.Count(text, "_totals AS"); got != want {
			t.Errorf("with %s, %d ledgers are drawn up by class, want %d", table, got, want)
		}
	}
	for _, query := range []string{
		"SELECT a.s, sum(a.m * b.m) FROM a JOIN b ON a.k = b.k WHERE a.s <> b.s GROUP BY a.s",
		"SELECT 1 FROM a LEFT JOIN b ON a.k = b.k AND b.s = 'x' JOIN a c ON c.s = a.s FULL JOIN b d ON d.k = c.k WHERE d.m > 1",
		"SELECT 1 FROM a CROSS JOIN b",
		"SELECT 1 FROM a CROSS JOIN empty",
		"SELECT 1 FROM a JOIN (SELECT k, count(*) n FROM b GROUP BY k) g ON g.k = a.k WHERE n > 2",
		"SELECT a.k FROM a JOIN b ON a.k = b.k GROUP BY a.k HAVING count(*) > 12",
		"INSERT OVERWRITE TABLE o PARTITION (m) SELECT a.k, 'new', count(*) FROM a JOIN b ON a.k = b.k GROUP BY a.k; INSERT INTO r SELECT * FROM o",
	} {
		for _, opts := range []Options{{}, {Measures: []string{"m", "twice=m * 2"}, By: "s"}} {
			if strings.HasPrefix(query, "INSERT") {
				opts.Target = "r"
			}
			account := func(data Data) *Accounts {
				opts.Data = data
				return must(Account(t.Context(), jobsOf(ddl+query), opts))(t)
			}
			same(t, account(e.data), account(embedded))
		}
	}
}

func BenchmarkMillionRowLedgerOnPostgres(b *testing.B) {
	server := enginetest.StartPostgres(b)
	must(server.CreateDatabase(b, "port").Exec(millionRows))(b)
	benchmarkLedgers(b, Data{Location: server.URL("port")})
}
