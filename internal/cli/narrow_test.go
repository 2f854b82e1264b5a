package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/ttl"
)

func scanned(t *testing.T, files map[string]string) (dir string, g *lineage.Graph) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := scan.Run(t.Context(), scan.Options{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	g, err := lineage.Open(config.DefaultGraphPath(dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.Close() })
	return dir, g
}

// tangled makes a project whose tables are tied in every way that the graph knows.
func tangled(random *rand.Rand) map[string]string {
	const tables = 14
	jobs := []string{
		"INSERT INTO d.t$1 PARTITION (dt = current_date) SELECT a, b FROM d.t$2 WHERE dt >= date_sub(current_date, $1)",
		"INSERT INTO d.t$1 PARTITION (dt = current_date) SELECT 'x', a FROM d.t$2 WHERE dt = current_date",
		"INSERT INTO d.t$1 SELECT a,, FROM d.t$2",
		"INSERT INTO ${db}.t$1 SELECT a, b, dt FROM d.t$2 WHERE dt = current_date",
		"INSERT INTO d.t$1 SELECT a, b, dt FROM ${db}.t$2",
		"CREATE VIEW d.v$1 AS SELECT a FROM d.t$2; SELECT a FROM d.v$1",
		"CREATE EXTERNAL TABLE e.t$1 (b string, a string) LOCATION '/w/t$2'",
		"ALTER TABLE d.t$1 RENAME TO d.r$1; SELECT b FROM d.r$1 WHERE dt = current_date",
		"SELECT b FROM t$1; SELECT a FROM parquet.`/x/t$2`",
		"INSERT INTO d.t$1 SELECT a, b, dt FROM ${db}.${any}",
	}
	files := map[string]string{"bloodline.yaml": "database: default\ntags: {pii: {columns: [d.t0.a, d.t1.b, d.t2.a]}}\n"}
	for i := range tables {
		files["ddl.sql"] += fmt.Sprintf("CREATE TABLE d.t%d (a string, b string) PARTITIONED BY (dt string) LOCATION '/w/t%[1]d';\n", i)
		kind := random.IntN(2)
		if random.IntN(2) == 0 {
			kind = random.IntN(len(jobs))
		}
		files[fmt.Sprintf("job%d.sql", i)] = strings.NewReplacer("$1", fmt.Sprint(random.IntN(tables)), "$2", fmt.Sprint(random.IntN(tables))).Replace(jobs[kind])
	}
	for i := range 60 { // so that few of the tables are asked about
		files["ddl.sql"] += fmt.Sprintf("CREATE TABLE spare.s%d (a string);\n", i)
	}
	return files
}

func TestANarrowAnswerIsPartOfTheWhole(t *testing.T) {
	for seed := range uint64(25) {
		dir, g := scanned(t, tangled(rand.New(rand.NewPCG(seed, 1))))
		c, _ := config.Load(dir, "")
		allTags, _ := tagging.Propagate(inner(g), c, nil)
		allAdvice, err := ttl.Advise(g, ttl.Options{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range inner(g).TableNames() {
			if strings.HasPrefix(table, "spare.") {
				continue
			}
			some, _ := tagging.OnDemand(inner(g), c, nil)
			if got, want := describeHits(some.On(table)), describeHits(allTags.On(table)); got != want {
				t.Errorf("seed %d, the tags of %s:\ngot  %s\nwant %s", seed, table, got, want)
			}
			one, _ := ttl.Advise(g, ttl.Options{Dir: dir, Tables: table})
			columns := slices.DeleteFunc(slices.Clone(allAdvice.Columns), func(c ttl.Column) bool { return c.Table != table })
			got, _ := json.Marshal(ttl.Report{Gaps: one.Gaps, Columns: one.Columns})
			want, _ := json.Marshal(ttl.Report{Gaps: allAdvice.Gaps, Columns: columns})
			if string(got) != string(want) {
				t.Errorf("seed %d, the advice for %s:\ngot  %s\nwant %s", seed, table, got, want)
			}
		}
	}
}

func describeHits(hits []*tagging.Hit) (text string) {
	for _, h := range hits {
		text += fmt.Sprintln(h.Tag, h.Node, h.Gap, h.File, h.Hops)
	}
	return text
}

func TestAChainOfViewsKeepsItsReaders(t *testing.T) {
	chain := "CREATE TABLE d.v0 (a string) PARTITIONED BY (dt string);\n"
	for i := range 40 {
		chain += fmt.Sprintf("CREATE VIEW d.v%d AS SELECT a, dt FROM d.v%d;\n", i+1, i)
	}
	for reader, want := range map[string]ttl.Status{"": "unknown", "SELECT a FROM d.v40 WHERE dt = current_date": "bounded"} {
		dir, g := scanned(t, map[string]string{"views.sql": chain, "reader.sql": reader})
		advice, err := ttl.Advise(g, ttl.Options{Dir: dir})
		if err != nil || advice.Tables[0].Status != want {
			t.Errorf("with the reader %q: got %+v, %v; want %s", reader, advice.Tables[0].Verdict, err, want)
		}
	}
}

func TestEveryPartOfALongLogCounts(t *testing.T) {
	log := "sql\n"
	for days := range 1300 {
		log += fmt.Sprintf("\"SELECT a FROM d.t WHERE dt >= date_sub(current_date, %d)\"\n", days)
	}
	dir, g := scanned(t, map[string]string{"query_log.csv": log, "t.sql": "CREATE TABLE d.t (a string) PARTITIONED BY (dt string)"})
	advice, err := ttl.Advise(g, ttl.Options{Dir: dir})
	if err != nil || *advice.Tables[0].LookbackDays != 1299 || advice.Tables[0].Because.Line != 1301 {
		t.Errorf("got %+v, %v", advice.Tables[0].Verdict, err)
	}
}

func TestAStatedEncodingIsUsed(t *testing.T) {
	_, g := scanned(t, map[string]string{"bloodline.yaml": "encoding: windows-1251", "t.sql": "CREATE TABLE d.t (`\xe8\xec\xff` string)"})
	if got := inner(g).Table("d.t").Columns; !slices.Equal(got, []string{"имя"}) {
		t.Errorf("got the columns %q", got)
	}
}

// A flipped bit either changes no answer, or is reported. Every copy of every name is tried, without a scan in between.
func TestDamageIsNeverTakenForAnAnswer(t *testing.T) {
	dir, g := scanned(t, map[string]string{
		"job.sql": "CREATE TABLE raw.people (phone string); CREATE VIEW raw.seen AS SELECT phone FROM raw.people; CREATE TABLE mart.buyers AS SELECT * FROM raw.seen",
	})
	answer := func(g *lineage.Graph) (string, error) {
		trace, err := g.Trace("raw.people.phone", lineage.TraceOptions{Down: true})
		view, _ := inner(g).Lookup("raw.seen"), inner(g).Files()
		loads := false
		if view != nil {
			syntax, _ := view.View.Load()
			loads = syntax != nil
		}
		text := fmt.Sprint(trace, inner(g).TableNames(), loads)
		return text, errors.Join(err, inner(g).Err())
	}
	want, _ := answer(g)
	_ = g.Close()
	whole, _ := os.ReadFile(config.DefaultGraphPath(dir))
	places := regexp.MustCompile(`job\.sql|raw\.\w+|mart\.buyers|phone`).FindAllIndex(whole, -1)
	for i, at := range places {
		damaged, path := slices.Clone(whole), filepath.Join(dir, fmt.Sprint(i, ".db"))
		damaged[at[0]+i%3] ^= 16
		if err := os.WriteFile(path, damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		g, err := lineage.Open(path)
		if err != nil {
			continue
		}
		if got, err := answer(g); got != want && (err == nil || !strings.Contains(err.Error(), "corrupt")) {
			t.Errorf("with byte %d damaged: got %s, %v", at[0], got, err)
		}
		_ = g.Close()
	}
	if len(places) < 20 {
		t.Errorf("only %d names were found in the graph", len(places))
	}
}
