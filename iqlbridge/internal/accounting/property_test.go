package accounting

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/dataset"
	"github.com/bloodline-sql/bloodline/parser"
)

var seeds = flag.Uint64("seeds", 150, "how many queries the property test generates")

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func jobsOf(texts ...string) (list []Job) {
	for i, text := range texts {
		list = append(list, Job{Script: parser.Parse(fmt.Sprintf("job%d.sql", i+1), []byte(text), parser.Options{Dialect: parser.Spark})})
	}
	return list
}

func folder(t testing.TB, files map[string]string) Data {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name+".csv"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Data{Location: dir}
}

// bySQL has the engine draw up the ledgers by queries, as it does for rows that do not fit in memory.
func bySQL(data Data) Data {
	data.room = -1
	return data
}

// bothWays gives accounts that must be the same in memory and by queries.
func bothWays(t testing.TB, list []Job, opts Options) *Accounts {
	t.Helper()
	inMemory := must(Account(t.Context(), list, opts))(t)
	opts.Data = bySQL(opts.Data)
	got, want := must(json.Marshal(inMemory))(t), must(json.Marshal(must(Account(t.Context(), list, opts))(t)))(t)
	if !bytes.Equal(got, want) {
		t.Errorf("in memory, the accounts are\n%s\nand by queries\n%s", got, want)
	}
	return inMemory
}

// tuples writes the rows of a table as SQL, with their measure.
func (g *generator) tuples(table int) (list []string) {
	for i, row := range g.tables[table] {
		list = append(list, fmt.Sprintf("%s,%s,%s,%d", literal(0, row[0]), literal(1, row[1]), literal(2, row[2]), 1<<i))
	}
	return list
}

func (g *generator) csv(t testing.TB) Data {
	files := map[string]string{}
	for i := range g.tables {
		files["t"+strconv.Itoa(i)] = "a,b,s,m\n" + strings.NewReplacer("NULL", "", "'", "").Replace(strings.Join(g.tuples(i), "\n"))
	}
	return folder(t, files)
}

// generatedTables keeps a column of nothing but NULLs from being taken for text.
const generatedTables = `CREATE TABLE t0 (a BIGINT, b BIGINT, s STRING, m BIGINT); CREATE TABLE t1 LIKE t0; CREATE TABLE t2 LIKE t0; `

func sortedRows(rows [][]sql.NullString) []string {
	list := make([]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			list[i] += valueOf(cell, 0).String() + " "
		}
	}
	slices.Sort(list)
	return list
}

// asWritten runs a query as it stands.
func asWritten(t testing.TB, data Data, query string) []string {
	t.Helper()
	set := must(dataset.Open(t.Context(), data.Location))(t)
	defer set.Close()
	for _, name := range []string{"t0", "t1", "t2"} {
		must(set.Table(t.Context(), "", name))(t)
	}
	return sortedRows(allRows(t, must(set.Conn.QueryContext(t.Context(), query))(t)))
}

func allRows(t testing.TB, rows *sql.Rows) (all [][]sql.NullString) {
	t.Helper()
	defer rows.Close()
	for rows.Next() {
		row := make([]sql.NullString, 3)
		must(0, rows.Scan(&row[0], &row[1], &row[2]))(t)
		all = append(all, row)
	}
	return must(all, rows.Err())(t)
}

func (p Pool) sorted() []string {
	list := make([]string, len(p.Rows))
	for i, row := range p.Rows {
		for _, column := range p.Columns {
			list[i] += row[column].String() + " "
		}
	}
	slices.Sort(list)
	return list
}

func mask(t testing.TB, totals Totals) int {
	t.Helper()
	m := int(must(totals.Measures["m"].Int64())(t))
	if bits.OnesCount(uint(m)) != totals.Rows {
		t.Errorf("%d rows add up to %b, so one was counted twice", totals.Rows, m)
	}
	return m
}

func poolMasks(t testing.TB, found *Explanation) map[string]int {
	masks := map[string]int{}
	for _, pool := range found.Pools {
		for _, row := range pool.Rows {
			m := must(strconv.Atoi(row["m"].String()))(t)
			if masks[pool.Table]&m != 0 {
				t.Errorf("the pool of %s has a row twice", pool.Table)
			}
			masks[pool.Table] |= m
		}
	}
	return masks
}

// checkLedgers checks that each ledger divides its table's rows, and as the model does if there is one.
// It returns the rows of each table that some reference uses.
func (g *generator) checkLedgers(t testing.TB, accounts *Accounts) map[string]int {
	if !accounts.Passed || len(accounts.Ledgers) != len(g.references) {
		t.Fatalf("passed: %v, with %d ledgers for %d references: %v", accounts.Passed, len(accounts.Ledgers), len(g.references), accounts.Diagnostics)
	}
	used := map[string]int{}
	for _, l := range accounts.Ledgers {
		reference := must(strconv.Atoi(strings.TrimPrefix(l.Alias, "r")))(t)
		size, all := len(g.tables[g.references[reference]]), mask(t, l.Used)
		got, want := map[string]int{"used": all}, map[string]int{"used": 0}
		if all != 0 {
			used[l.Table] |= all
		}
		for _, drop := range l.Dropped {
			got[drop.Kind+"/"+drop.Cause] += mask(t, drop.Totals)
			all += mask(t, drop.Totals)
		}
		if !l.Balanced || all != 1<<size-1 || mask(t, l.In) != all {
			t.Errorf("%s: balanced: %v, with %b in and %b out of %d rows", l.Alias, l.Balanced, mask(t, l.In), all, size)
		}
		for row := range size {
			want[g.fates[origin{reference, row}]] += 1 << row
		}
		if g.modelled && !maps.Equal(got, want) {
			t.Errorf("%s: the fates are %v, and in the model %v", l.Alias, got, want)
		}
	}
	return used
}

func TestGeneratedQueries(t *testing.T) {
	modelled, filled := 0, 0
	for seed := range *seeds {
		g := newGenerator(seed)
		query := g.query(1 + int(seed%4)).sql
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Log(query, g.tables)
			data, list := g.csv(t), jobsOf(generatedTables+query)
			used := g.checkLedgers(t, bothWays(t, list, Options{Data: data, Measures: []string{"m"}}))
			if seed%5 == 0 {
				bothWays(t, list, Options{Data: data, By: "s"})
			}
			found := must(Why(t.Context(), list, WhyOptions{Data: data, Row: "true"}))(t)
			if got, want := found.Matched.sorted(), asWritten(t, data, query); !slices.Equal(got, want) {
				t.Errorf("the accepted path gives %q, and the query %q", got, want)
			} else if len(want) > 0 {
				filled++
			}
			origins, affects := poolMasks(t, found), poolMasks(t, must(Why(t.Context(), list, WhyOptions{Data: data, Row: "true", Affect: true}))(t))
			for table, m := range origins {
				if m&^affects[table] != 0 {
					t.Errorf("%s: the origin %b is not within the affect %b", table, m, affects[table])
				}
			}
			if g.modelled && !g.selective && !maps.Equal(origins, used) {
				t.Errorf("the origin of all rows is %v, and the used rows are %v", origins, used)
			}
		}) {
			break
		}
		if g.modelled {
			modelled++
		}
	}
	t.Logf("%d queries were modelled, and %d gave rows", modelled, filled)
	if !t.Failed() && min(modelled, filled) < int(*seeds)/4 {
		t.Error("too few queries test anything")
	}
}
