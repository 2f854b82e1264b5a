package accounting

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/dataset"
)

// diamonds each read the level below twice, and keep x as it is.
var diamonds = map[string]string{
	"join":     "SELECT a.x FROM c%[1]d a JOIN c%[1]d b ON a.x = b.x",
	"union":    "SELECT x FROM c%[1]d WHERE x < 2 UNION ALL SELECT x FROM c%[1]d WHERE x >= 2",
	"subquery": "SELECT x FROM c%[1]d a WHERE EXISTS (SELECT 1 FROM c%[1]d b WHERE b.x = a.x)",
}

func diamond(level string, depth int) []Job {
	query := "WITH c0 AS (SELECT x FROM t)"
	for i := range depth {
		query += fmt.Sprintf(",\nc%d AS (%s)", i+1, fmt.Sprintf(level, i))
	}
	return jobsOf(fmt.Sprintf("%s\nSELECT x FROM c%d WHERE x < 50", query, depth))
}

// checkDiamonds takes a table t whose x is 1, 2, 70 and NULL.
func checkDiamonds(t *testing.T, data Data) {
	for name, level := range diamonds {
		t.Run(name, func(t *testing.T) {
			list := diamond(level, 60)
			l := must(Account(t.Context(), list, Options{Data: data}))(t).Ledgers[0]
			if !l.Balanced || l.Used.Measures["x"] != "3" || len(l.Dropped) != 2 || l.Dropped[0].Line != 2 || l.Dropped[1].Line != 62 {
				t.Errorf("got %+v", l)
			}
			pools := must(Why(t.Context(), list, WhyOptions{Data: data, Row: "x = 2", Affect: true}))(t).Pools
			if got := fmt.Sprint(pools); got != "[{default.t [x] [map[x:2]]}]" {
				t.Errorf("the pools are %s", got)
			}
			dropped := must(Why(t.Context(), list, WhyOptions{Data: data, Row: "x = 70", Missing: "t"}))(t).Dropped
			if len(dropped) != 1 || dropped[0].Line != 62 {
				t.Errorf("70 was dropped at %+v", dropped)
			}
		})
	}
}

func TestDiamonds(t *testing.T) {
	checkDiamonds(t, folder(t, map[string]string{"t": "x\n1\n2\n70\n\"\"\n"}))
}

func TestDiamondsGiveLinearSQL(t *testing.T) {
	for name, level := range diamonds {
		for _, engine := range []string{"sqlite", "postgres", "spark"} {
			size := func(depth int) int {
				return len(must(AccountSQL(t.Context(), diamond(level, depth), engine, Options{}))(t)) +
					len(must(WhySQL(t.Context(), diamond(level, depth), engine, WhyOptions{Row: "x = 1", Affect: true}))(t))
			}
			if half, whole := size(30), size(60); whole > half*22/10 {
				t.Errorf("%s on %s: %d bytes at depth 30, and %d at 60", name, engine, half, whole)
			}
		}
	}
}

// millionRows has 1,000 commodities, of which 950 have a price; one lot in ten is cancelled.
const millionRows = `
CREATE TABLE cargo (lot INTEGER, ship INTEGER, commodity TEXT, qty INTEGER, status TEXT);
CREATE TABLE prices (commodity TEXT, price INTEGER);
WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
INSERT INTO cargo SELECT i, i % 211, 'commodity ' || (i * 7919 % 1000), i * 31 % 97, CASE WHEN i % 101 < 10 THEN 'cancelled' ELSE 'landed' END FROM n;
WITH RECURSIVE n(i) AS (SELECT 50 UNION ALL SELECT i + 1 FROM n WHERE i < 1049)
INSERT INTO prices SELECT 'commodity ' || i, i FROM n;
ANALYZE;`

var benchmarkQueries = [][2]string{
	{"valuation", "SELECT c.ship, sum(c.qty * p.price) FROM cargo c JOIN prices p ON p.commodity = c.commodity WHERE c.status <> 'cancelled' GROUP BY c.ship"},
	{"join", "SELECT c.lot, c.qty * p.price FROM cargo c JOIN prices p ON p.commodity = c.commodity"},
	{"group", "SELECT ship, sum(qty) FROM cargo WHERE status <> 'cancelled' GROUP BY ship"},
	{"filter", "SELECT lot, qty FROM cargo WHERE status <> 'cancelled'"},
	{"total", "SELECT sum(qty) FROM cargo WHERE status <> 'cancelled'"},
}

// BenchmarkMillionRowLedger compares all of a run of Account with the plain query, whose rows are read but not converted.
func BenchmarkMillionRowLedger(b *testing.B) {
	path := filepath.Join(b.TempDir(), "port.db")
	db := must(sql.Open("sqlite3", path))(b)
	must(db.Exec(millionRows))(b)
	must(0, db.Close())(b)
	benchmarkLedgers(b, Data{Location: path})
}

func benchmarkLedgers(b *testing.B, data Data) {
	for _, each := range benchmarkQueries {
		b.Run(each[0], func(b *testing.B) {
			plain, ledger := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				set := must(dataset.Open(b.Context(), data.Location))(b)
				rows := must(set.Conn.QueryContext(b.Context(), each[1]))(b)
				for rows.Next() { //nolint:revive // only the time to read them matters
				}
				must(0, rows.Err())(b)
				must(0, set.Close())(b)
				plain, start = min(plain, time.Since(start)), time.Now()
				l := must(Account(b.Context(), jobsOf(each[1]), Options{Data: data, Measures: []string{"qty"}}))(b).Ledgers[0]
				ledger = min(ledger, time.Since(start))
				if !l.Balanced || l.In.Rows != 1e6 || !strings.HasSuffix(l.Table, "cargo") {
					b.Fatalf("got %+v", l)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(plain.Seconds(), "plain-s")
			b.ReportMetric(ledger.Seconds(), "ledger-s")
			b.ReportMetric(ledger.Seconds()/plain.Seconds(), "times")
		})
	}
}
