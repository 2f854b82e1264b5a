package accounting

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// A view has no row numbers, so its columns are not surveyed, and are added up digit by digit.
func TestSurveyedColumnsGiveTheSameLedgers(t *testing.T) {
	rare := []string{"NULL", "-3", "-0.07", "1.005", "123456.78", "99999999999.99", "9000000000000000000", "0.30000000000000004", "'n/a'"}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows := make([]string, 30)
		for i := range rows {
			values := []string{fmt.Sprint(random.IntN(20))}
			for _, usual := range []string{fmt.Sprint(random.IntN(100)), fmt.Sprintf("%.2f", random.Float64()*100), fmt.Sprintf("%.1f", random.Float64())} {
				if random.IntN(25) == 0 {
					usual = rare[random.IntN(len(rare))]
				}
				values = append(values, usual)
			}
			rows[i] = "(" + strings.Join(values, ", ") + ")"
		}
		path := filepath.Join(t.TempDir(), "data.db")
		db := must(sql.Open("sqlite3", path))(t)
		must(db.ExecContext(t.Context(), "CREATE TABLE t (id INTEGER, n INTEGER, price REAL, share NUMERIC); CREATE VIEW v AS SELECT * FROM t; INSERT INTO t VALUES "+strings.Join(rows, ", ")))(t)
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
		ledgers := func(table string) string {
			list := jobsOf(fmt.Sprintf("CREATE TABLE %[1]s (id INT, n DECIMAL(4,1), price DECIMAL(7,2), share DOUBLE);\nSELECT price FROM %[1]s WHERE n > 40", table))
			accounts := must(Account(t.Context(), list, Options{Data: Data{Location: path}}))(t)
			return strings.ReplaceAll(string(must(json.Marshal([]any{accounts.Ledgers, accounts.Errors}))(t)), "default."+table, "")
		}
		if surveyed, plain := ledgers("t"), ledgers("v"); surveyed != plain {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, surveyed, plain)
		}
	}
}

func TestAnEqualityInEachArmOfAnOrJoinsItsTables(t *testing.T) {
	list := jobsOf(`SELECT a.x FROM a, b, c
		WHERE (a.x = b.x AND a.x = c.x AND c.y = 1) OR (a.x = b.x AND a.x = c.x AND c.y = 2)`)
	data := folder(t, map[string]string{"a": "x\n1\n2\n3\n4\n", "b": "x\n1\n2\n3\n9\n", "c": "x,y\n1,1\n2,2\n3,3\n"})
	accounts := must(Account(t.Context(), list, Options{Data: data}))(t)
	if first := accounts.Joins[0]; first.Pairs != 3 || first.Left.Only != 1 || first.Right.Only != 1 {
		t.Errorf("a and b were joined as %+v, where a cross product has 16 pairs", first)
	}
	if used := accounts.Ledgers[0].Used.Rows; used != 2 {
		t.Errorf("%d rows of a were used, want 2", used)
	}
}
