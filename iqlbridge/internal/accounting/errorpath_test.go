package accounting

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const lotsTable = "CREATE TABLE lots (lot STRING, price STRING, qty INT, boxes INT, tare INT, extra MAP<STRING, INT>);"

var lotsData = map[string]string{
	"lots":   "lot,price,qty,boxes,tare,extra\na,2,10,1,1,\"{\"\"k\"\": 1}\"\nb,tbd,700,2,1,{}\nc,3,20,0,n/a,\nd,4,0,5,1,k:1\n",
	"owners": "lot,owner\na,ann\nb,bo\nz,zed\n",
}

func fatesOf(l Ledger) string {
	text := fmt.Sprintf("used %d", l.Used.Rows)
	for _, drop := range l.Dropped {
		text += fmt.Sprintf(", %s %s", drop.Cause, drop.Measures["qty"])
	}
	return text
}

func TestErrorPathAndUnneededValues(t *testing.T) {
	data := folder(t, lotsData)
	for query, want := range map[string]string{
		"SELECT sum(price * qty) FROM lots":                                                                "used 3, failed-cast 700",
		"SELECT qty / boxes FROM lots":                                                                     "used 3, division-by-zero 20",
		"SELECT if(boxes = 0, 0, qty / boxes) FROM lots":                                                   "used 4",
		"SELECT 1 FROM lots LEFT JOIN owners ON CAST(price AS INT) = length(owner)":                        "used 3, failed-cast 700",
		"SELECT 1 FROM lots LEFT JOIN owners ON qty / boxes > length(owner)":                               "used 3, division-by-zero 20",
		"SELECT my_udf(lot, CAST(price AS INT)) FROM lots":                                                 "used 3, failed-cast 700",
		"SELECT qty / boxes + my_udf(lot) FROM lots":                                                       "used 3, division-by-zero 20",
		"SELECT if(boxes = 0, my_udf(0), my_udf(qty / boxes)) FROM lots":                                   "used 4",
		"SELECT if(my_udf(boxes), 0, qty / boxes) FROM lots":                                               "used 4",
		"SELECT k FROM lots LATERAL VIEW explode(extra) e AS k, v WHERE v = 1 AND k = 'k'":                 "used 1, empty 720",
		"SELECT 1 FROM lots LATERAL VIEW stack(2, 'q', qty, 'b', boxes) s AS k, v WHERE v = 0 AND k = 'b'": "used 1, false 710",
		"SELECT stack(2, 1, qty, 2, qty / boxes) FROM lots":                                                "used 4",
		"SELECT tare FROM lots":                                                                            "used 3, failed-cast 20",
		"SELECT * FROM (SELECT price * 2 AS p, qty FROM lots) x WHERE qty < 99":                            "used 3, false 700",
		"SELECT lot, sum(qty) / sum(boxes) FROM lots GROUP BY lot":                                         "used 3, division-by-zero 20",
		"SELECT lot FROM lots WHERE extra['k'] = 1":                                                        "used 1, null 720",
		"SELECT my_udf(lot), percentile(qty, 0.5) FROM lots WHERE qty > 0 GROUP BY lot":                    "used 3, false 0",
		"SELECT CAST(h AS INT) FROM (SELECT sha2(lot, 256) h FROM lots) x ORDER BY h":                      "used 4",
		"SELECT last_value(lot, true) OVER (ORDER BY qty) FROM lots":                                       "used 4",
		"SELECT boxes > 1 FROM lots GROUP BY boxes > 1 HAVING stddev(qty) > 400":                           "used 2, false 30",
		"SELECT 1 FROM (SELECT sha2(lot, 256) h FROM lots) x WHERE h > ''":                                 "sha2 cannot be expressed",
		"SELECT DISTINCT my_udf(lot) FROM lots":                                                            "my_udf cannot be expressed",
	} {
		accounts, err := Account(t.Context(), jobsOf(lotsTable+query), Options{Data: data, Measures: []string{"qty"}})
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", query, err)
			}
		} else if !accounts.Passed || fatesOf(accounts.Ledgers[0]) != want {
			t.Errorf("%s: got %+v, want %s", query, accounts, want)
		}
	}
}

func TestASubqueryInAValueThatIsLeftOutHasItsLedger(t *testing.T) {
	for _, value := range []string{
		"my_udf((SELECT max(owner) FROM owners o WHERE o.lot = l.lot))",
		"(SELECT max(owner) FROM owners o WHERE o.lot = l.lot) || my_udf(lot)",
		"sum(my_udf(lot IN (SELECT lot FROM owners)))",
		"my_udf((SELECT max(my_udf(owner)) FROM owners o WHERE o.lot = l.lot))",
	} {
		accounts := bothWays(t, jobsOf(lotsTable+"SELECT "+value+" FROM lots l"), Options{Data: folder(t, lotsData)})
		if len(accounts.Ledgers) != 2 || accounts.Ledgers[0].Used.Rows != 4 || accounts.Ledgers[1].Used.Rows != 2 {
			t.Errorf("%s: got %+v", value, accounts.Ledgers)
		}
	}
}

func TestFailedRowsAreRejectedAndLimited(t *testing.T) {
	dir := t.TempDir()
	opts := Options{Data: folder(t, lotsData), Rejects: dir, MaxLoss: []string{"0"}}
	accounts := must(Account(t.Context(), jobsOf(lotsTable+"SELECT sum(price * qty) FROM lots"), opts))(t)
	if rejects := string(must(os.ReadFile(filepath.Join(dir, "default.lots.csv")))(t)); accounts.Passed || !strings.Contains(rejects, "b,tbd,700") {
		t.Errorf("passed is %v, and the rejects are %q", accounts.Passed, rejects)
	}
}

func TestOuterJoinsListTheirMisses(t *testing.T) {
	list := jobsOf(lotsTable + "SELECT qty, owner FROM owners o FULL JOIN lots l ON l.lot = o.lot")
	var got []string
	for _, miss := range must(Account(t.Context(), list, Options{Data: folder(t, lotsData), Measures: []string{"qty"}}))(t).Misses {
		for _, key := range miss.Keys {
			got = append(got, fmt.Sprintf("%s %s %s", miss.Input, key.Key, key.Measures["qty"]))
		}
	}
	if want := "default.owners z ; default.lots c 20; default.lots d 0"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGroupOfZerosHasAnOrigin(t *testing.T) {
	data := folder(t, map[string]string{"t": "k,n\na,0\na,0\nb,\nc,0\nc,3\n"})
	for row, want := range map[string]int{"k = 'a'": 2, "k = 'b'": 1, "k = 'c'": 1} {
		found := must(Why(t.Context(), jobsOf("SELECT k, sum(n) AS total FROM t GROUP BY k"), WhyOptions{Data: data, Row: row}))(t)
		if len(found.Pools) != 1 || len(found.Pools[0].Rows) != want {
			t.Errorf("%s: got %v, want %d rows", row, found.Pools, want)
		}
	}
}

func TestCommaJoinsMakeNoCrossProducts(t *testing.T) {
	list := jobsOf("SELECT 1 FROM t a, t b, t c WHERE a.n = c.n AND b.n = c.n AND a.n > 1")
	accounts := must(Account(t.Context(), list, Options{Data: folder(t, map[string]string{"t": "n\n1\n2\n3\n"})}))(t)
	if len(accounts.Joins) != 2 || accounts.Joins[0].Pairs != 2 || accounts.Joins[1].Pairs != 2 || !accounts.Passed {
		t.Errorf("got %+v", accounts.Joins)
	}
}

func TestALossNamesTheTableOfItsKey(t *testing.T) {
	list := jobsOf("SELECT 1 FROM days y JOIN sales s ON s.d = y.d JOIN items i ON i.item = s.item")
	losses := fmt.Sprint(must(Account(t.Context(), list, Options{}))(t).Losses)
	if !strings.Contains(losses, "drops rows of default.sales and of default.items") {
		t.Errorf("got %s", losses)
	}
}

func TestALossAtASubqueryNamesTheTablesThatAreMatched(t *testing.T) {
	data := folder(t, map[string]string{"days": "d\n1\n", "shops": "s\n1\n", "lots": lotsData["lots"], "owners": lotsData["owners"]})
	for _, test := range []string{
		"EXISTS (SELECT 1 FROM shops CROSS JOIN owners o WHERE o.lot = l.lot)",
		"l.lot IN (SELECT o.lot FROM shops CROSS JOIN owners o)",
	} {
		accounts := bothWays(t, jobsOf("SELECT d FROM days CROSS JOIN lots l WHERE "+test), Options{Data: data})
		lots, owners := accounts.Ledgers[1].Dropped[0].Reason, accounts.Ledgers[3].Dropped[0].Reason
		if lots != "no match in default.owners" || owners != "no match in default.lots" {
			t.Errorf("%s: lots have %s, and owners %s", test, lots, owners)
		}
		if want := "rows of default.lots with no match in default.owners"; !strings.Contains(fmt.Sprint(accounts.Losses), want) {
			t.Errorf("%s: got %v, want %s", test, accounts.Losses, want)
		}
	}
}

func TestAnotherJobsBrokenWriteMattersOnlyIfItWouldBeRun(t *testing.T) {
	for before, stops := range map[string]bool{"": true, "CREATE TABLE work AS SELECT lot FROM lots;": false} {
		list := jobsOf(lotsTable+before+"INSERT INTO report SELECT lot FROM work", "INSERT INTO work SELECT lot FROM lots WHERE )")
		list[1].Related = true
		if _, err := AccountSQL(t.Context(), list, "spark", Options{}); (err != nil) != stops {
			t.Errorf("after %q: got %v", before, err)
		}
	}
}

func TestNumbersInAColumnOfDatesFailTheirCast(t *testing.T) {
	data := folder(t, map[string]string{"t": "qty,day,at\n1,45296,45296.5\n2,,\n"})
	for column, want := range map[string]string{"qty": "used 2", "day": "used 1, failed-cast 1", "at": "used 1, failed-cast 1"} {
		list := jobsOf("CREATE TABLE t (qty INT, day DATE, `at` TIMESTAMP); SELECT `" + column + "` FROM t")
		if got := fatesOf(bothWays(t, list, Options{Data: data}).Ledgers[0]); got != want {
			t.Errorf("%s: got %s, want %s", column, got, want)
		}
	}
}
