package scan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// author writes random jobs over a few tables, so that they often depend on each other, in cycles too.
type author struct{ *rand.Rand }

const tableCount = 7

func (a author) pick(options ...string) string { return options[a.IntN(len(options))] }
func (a author) column() string                { return a.pick("a", "b", "c", "d") }

func (a author) table() string {
	return fmt.Sprint(a.pick("", "", "", "", "", "", "", "dev.default.", "prod.default."), "t", a.IntN(tableCount))
}

func (a author) query() string {
	return a.pick(
		"SELECT * FROM "+a.table(),
		"SELECT * FROM "+a.table()+" WHERE "+a.column()+" > 0",
		"SELECT "+a.column()+" AS a, upper("+a.column()+") AS "+a.pick("b", "c")+" FROM "+a.table(),
		"SELECT x.a, max(y."+a.column()+") AS d FROM "+a.table()+" x JOIN "+a.table()+" y ON x.a = y.b GROUP BY x.a",
		"SELECT "+a.column()+" FROM "+a.table()+" x, "+a.table()+" y",
		"SELECT "+a.pick("f", "g")+"(a) AS b FROM "+a.table(),
		"SELECT a, b FROM "+a.table()+" UNION ALL SELECT * FROM "+a.table(),
	)
}

func (a author) definition(table string) string {
	return a.pick(
		"CREATE TABLE "+table+" ("+a.pick("a INT, b INT", "b INT, a INT, c INT", "a INT, b INT, c INT, d INT")+")",
		"CREATE TABLE "+table+" (a INT, b INT) PARTITIONED BY (dt STRING)",
		"CREATE TABLE "+table+" AS "+a.query(),
		"CREATE VIEW "+table+" AS "+a.query(),
		"CREATE TABLE "+table+" LIKE "+a.table(),
		"CREATE FUNCTION "+a.pick("f", "g")+"(x INT) RETURN (SELECT max("+a.pick("a", "b", "f(c)", "g(d)")+") + x FROM "+a.table()+")",
	) + ";\n"
}

func (a author) use() string {
	return a.pick(
		"INSERT INTO "+a.table()+" "+a.query(),
		"INSERT INTO "+a.table()+" "+a.query(),
		a.query(),
		"CREATE TEMPORARY VIEW v AS "+a.query()+"; INSERT INTO "+a.table()+" SELECT * FROM v",
		"INSERT INTO "+a.table()+" SELECT a FROM ${source}",
		"SELECT ?? FROM "+a.table(),
		"USE CATALOG "+a.pick("dev", "${catalog}"),
		"INSERT OVERWRITE DIRECTORY '/out' USING "+a.pick("csv", "json")+" "+a.query(),
		"INSERT INTO "+a.table()+" SELECT a FROM "+a.pick("csv", "parquet")+".`/out`",
	) + ";\n"
}

// file gives one of a few names, and something for it to hold.
func (a author) file() (name, content string) {
	if a.IntN(8) == 0 {
		return "run.sh", fmt.Sprintf("hive --hivevar source=%s -f f%d.sql\n", a.table(), a.IntN(6))
	}
	for range 1 + a.IntN(3) {
		content += a.pick(a.definition(a.table()), a.definition(a.table()), a.use(), a.use(), a.pick(
			"ALTER TABLE "+a.table()+" ADD COLUMNS (d INT);\n", "ALTER TABLE "+a.table()+" RENAME TO "+a.table()+";\n", "DROP TABLE "+a.table()+";\n", "\n",
			"INSERT WITH SCHEMA EVOLUTION INTO "+a.table()+" BY NAME SELECT 1 AS e;\n",
		))
	}
	return fmt.Sprintf("%s%d.sql", a.pick("f", "f", "f", "migrations/V", "shop/migrations/0", "bank/migrations/0"), a.IntN(6)), content
}

// scanned scans files into a graph, and gives all that can be read from it, a record a line.
func scanned(t *testing.T, files map[string]string, graphPath string) []string {
	t.Helper()
	fsys := fstest.MapFS{"bloodline.yaml": {Data: []byte("migrations: [migrations]")}}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	summary, err := scan.Run(t.Context(), scan.Options{FS: fsys, GraphPath: graphPath})
	if err != nil {
		t.Fatal(err)
	}
	records := dump(t, graphPath)
	for _, d := range summary.Diagnostics {
		records = append(records, asJSON(t, d))
	}
	summary.Changed, summary.Analysed, summary.Diagnostics = 0, 0, nil
	return append(records, asJSON(t, summary))
}

func dump(t *testing.T, graphPath string) (records []string) {
	t.Helper()
	opened, err := lineage.Open(graphPath)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	g := graph.Open(graph.Handle(*opened))
	for _, f := range g.Files() {
		records = append(records, asJSON(t, g.Facts(f.Name)))
	}
	for _, name := range g.TableNames() {
		records = append(records, fmt.Sprint(name, g.Table(name).Columns))
		for _, mention := range g.Table(name).Mentions {
			records = append(records, name+asJSON(t, mention))
		}
	}
	if err := g.Err(); err != nil {
		t.Fatal(err)
	}
	return records
}

func asJSON[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func requireSame(t *testing.T, got, want []string, files map[string]string) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	only := func(a, b []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(a), func(record string) bool { return slices.Contains(b, record) }), "\n")
	}
	t.Fatalf("got\n%s\nwant\n%s\nfor %v", only(got, want), only(want, got), files)
}

func eachSeed(t *testing.T, count int, test func(*testing.T, author)) {
	for seed := range count {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			test(t, author{rand.New(rand.NewPCG(uint64(seed), 1))})
		})
	}
}

func TestARescanGivesTheGraphOfAColdScan(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, a author) {
		dir, files := t.TempDir(), map[string]string{}
		for step := range 12 {
			for range 1 + a.IntN(3) {
				name, content := a.file()
				files[name] = content
				if a.IntN(5) == 0 {
					delete(files, name)
				}
			}
			requireSame(t, scanned(t, files, filepath.Join(dir, "kept.db")), scanned(t, files, filepath.Join(dir, fmt.Sprint(step))), files)
		}
	})
}

// Files are read in the order of their names, so giving them other names shuffles them.
func TestTheOrderOfFilesDoesNotMatter(t *testing.T) {
	prefix := regexp.MustCompile(`order\d+/`)
	eachSeed(t, 40, func(t *testing.T, a author) {
		var contents []string
		for i := range tableCount - 1 {
			contents = append(contents, a.definition(fmt.Sprint("t", i)), a.use())
		}
		shuffled := func() (records []string, files map[string]string) {
			files, path := map[string]string{}, filepath.Join(t.TempDir(), "graph.db")
			for i, place := range a.Perm(len(contents)) {
				files[fmt.Sprintf("order%02d/%d.sql", place, i)] = contents[i]
			}
			for _, record := range scanned(t, files, path) {
				records = append(records, prefix.ReplaceAllString(record, ""))
			}
			return slices.Sorted(slices.Values(records)), files
		}
		want, _ := shuffled()
		got, files := shuffled()
		requireSame(t, got, want, files)
	})
}

func TestViewsThatReadEachOtherEnd(t *testing.T) {
	records := scanned(t, map[string]string{
		"a.sql":             "CREATE VIEW a AS SELECT x FROM b",
		"b.sql":             "CREATE VIEW b AS SELECT x FROM a",
		"alter.sql":         "ALTER TABLE a ADD COLUMNS (y INT); ALTER TABLE b ADD COLUMNS (y INT)",
		"migrations/V1.sql": "SELECT ?? FROM a; CREATE TABLE c AS SELECT x FROM a",
	}, filepath.Join(t.TempDir(), "graph.db"))
	if summary := records[len(records)-1]; !strings.Contains(summary, `"failed":1,`) {
		t.Error(summary)
	}
}
