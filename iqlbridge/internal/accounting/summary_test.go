package accounting

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/parser"
)

// awkwardValues has sums that overflow 64 bits, digits that a double loses, a value that fails its cast and an empty list.
const awkwardValues = `id,big,exact,rough,typed,day,tags
1,9000000000000000000,0.1,0.1,1.005,2026-03-01,a b
2,9000000000000000000,0.2,0.2,n/a,2026-02-28,x
3,-5,-0.00000001,-1e-7,12345.6,,x a
4,,1234567.12345678,0,-2.5,2025-12-31,b
5,7,,1500000.25,,2026-03-02,
`

func awkwardAccounts(t *testing.T, data Data) *Accounts {
	list := jobsOf(`CREATE TABLE t (id INT, big BIGINT, exact DECIMAL(30,8), rough DOUBLE, typed DECIMAL(6,2), day DATE, tags STRING);
		SELECT id, tag FROM t LATERAL VIEW explode(split(tags, ' ')) e AS tag WHERE rough <> 0 AND tag <> 'x'`)
	return must(Account(t.Context(), list, Options{Data: data, Measures: []string{"big", "exact", "rough", "typed", "day", "tags", "twice=rough * 2"}}))(t)
}

func TestSummariesAreExact(t *testing.T) {
	accounts := awkwardAccounts(t, folder(t, map[string]string{"t": awkwardValues}))
	l := accounts.Ledgers[0]
	for _, c := range [][2]string{
		{fmt.Sprint(l.In.Measures), "map[big:18000000000000000002 exact:1234567.42345677 rough:1500000.5499999 twice:3000001.0999998 typed:-1.49]"},
		{fmt.Sprint(l.Used.Rows, " ", l.Used.Measures["big"], " ", l.Balanced), "2 8999999999999999995 true"},
		{fmt.Sprint(l.In.Summaries["typed"].Debit, " ", l.In.Summaries["typed"].Credit), "1.01 2.5"},
		{fmt.Sprint(l.In.Summaries["day"].Min, l.In.Summaries["day"].Max), "2025-12-31 2026-03-02"},
		{fmt.Sprint(l.In.Summaries["tags"].Identifiers), "[a b b x x a]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	if e := accounts.Errors; len(e) != 1 || e[0].Kind != "failed-cast" || e[0].Rows != 2 {
		t.Errorf("n/a and 12345.6 do not fit their column, and the errors are %v", e)
	}
}

// An engine that loses, or changes, a row between its two readings of a table must not pass.
func TestALedgerCanFailToBalance(t *testing.T) {
	for name, column := range map[string]int{"nothing": -1, "rows": 4, "sum": 5} {
		a := must(prepareAudit(t.Context(), newJobs(jobsOf("SELECT n FROM t WHERE n > 1")),
			Options{Data: bySQL(folder(t, map[string]string{"t": "n\n1\n2\n"})), Measures: []string{"n"}}, ""))(t)
		ledger := &a.parts[0].queries[0]
		read := ledger.read
		ledger.read = func(c *cells) error {
			if column >= 0 && c.rest[0].String == inRow {
				c.rest[column] = sql.NullString{String: "7", Valid: true}
			}
			return read(c)
		}
		must(0, a.parts[0].run(t.Context(), a.store))(t)
		must(0, a.store.close())(t)
		if got := a.conclude(true); got.Passed != (column < 0) || got.Ledgers[0].Balanced != got.Passed {
			t.Errorf("with %s changed, passed is %v", name, got.Passed)
		}
	}
}

func TestALedgerInMemoryFailsToBalanceIfARowHasNoFate(t *testing.T) {
	a := must(prepareAudit(t.Context(), newJobs(jobsOf("SELECT n FROM t WHERE n > 1")), Options{Data: folder(t, map[string]string{"t": "n\n1\n2\n5\n"})}, ""))(t)
	defer a.store.close()
	held, _ := a.heldData()
	p := a.parts[0]
	must(0, held.hold(t.Context(), func(store *columnar.Store) error {
		return p.InMemory(t.Context(), store, func(m *rowflow.Memory) {
			sources, _ := m.Settle()
			ledger := ledgerInMemory{book: p.books[0], memory: m, rows: sources[p.books[0].source]}
			ledger.rows.Fates[2] = 0
			ledger.drawUp()
		})
	}))(t)
	accounts := a.conclude(false)
	if l := accounts.Ledgers[0]; accounts.Passed || l.Balanced || l.In.Measures["n"] != "8" || l.Used.Measures["n"] != "2" {
		t.Errorf("got %+v", l)
	}
}

func TestEqualDecimalsEqualTheirAverage(t *testing.T) {
	list := jobsOf("CREATE TABLE t (x DECIMAL(5,2)); SELECT x FROM t WHERE x = (SELECT avg(x) FROM t)")
	if l := bothWays(t, list, Options{Data: folder(t, map[string]string{"t": "x\n0.1\n0.1\n0.1\n"})}).Ledgers[0]; l.Used.Rows != 3 {
		t.Errorf("got %+v", l)
	}
}

func TestNoNotesAreAnEmptyList(t *testing.T) {
	accounts := must(Account(t.Context(), jobsOf("SELECT x FROM t"), Options{Data: folder(t, map[string]string{"t": "x\n1\n"})}))(t)
	if got := string(must(json.Marshal(accounts.Notes))(t)); got != "[]" {
		t.Errorf("got %s", got)
	}
}

func TestAStraySpaceIsDataUnlessTheHeaderHasThemToo(t *testing.T) {
	for text, used := range map[string]int{"n,s\n1,tea \n2,tea\n": 1, "n, s\n1, tea \n2, tea\n": 2} {
		l := must(Account(t.Context(), jobsOf("SELECT n FROM t WHERE s = 'tea'"), Options{Data: folder(t, map[string]string{"t": text})}))(t).Ledgers[0]
		if l.Used.Rows != used {
			t.Errorf("%q: %d rows are used, want %d", text, l.Used.Rows, used)
		}
	}
}

func TestMySQLKeepsItsOwnMeanings(t *testing.T) {
	const query = "SELECT length(s) AS a, char_length(s) AS b, substr(s, 0) AS c, substr(s, -9) AS d, substr(s, -2, 1) AS e FROM t"
	list := []Job{{Script: parser.Parse("job.sql", []byte(query), parser.Options{Dialect: parser.MySQL})}}
	found := must(Why(t.Context(), list, WhyOptions{Data: folder(t, map[string]string{"t": "s\nthé\n"}), Row: "true"}))(t)
	if got := fmt.Sprint(found.Matched.Rows); got != "[map[a:4 b:3 c: d: e:h]]" {
		t.Errorf("got %s", got)
	}
	if !slices.ContainsFunc(found.Notes, func(note string) bool { return strings.Contains(note, "collations") }) {
		t.Errorf("the notes are %q", found.Notes)
	}
}
