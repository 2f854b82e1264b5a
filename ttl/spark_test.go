//go:build engines

package ttl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/ttl"
)

func TestEngineSparkOutputSurvivesPruning(t *testing.T) {
	const ddl = "CREATE TABLE %s (id INT, x INT, dt STRING) USING csv PARTITIONED BY (dt)"
	const job = `SELECT o.dt, sum(o.x), count(p.x), max(q.x), max(r.x)
FROM (SELECT * FROM orders) o
LEFT JOIN payments p ON p.id = o.id AND p.dt BETWEEN date_sub(o.dt, 3) AND o.dt
LEFT JOIN (SELECT * FROM prices WHERE datediff('${d}', dt) < 5) q ON q.id = o.id
LEFT JOIN (SELECT * FROM rates WHERE substr(dt, 1, 7) = date_format(add_months('${d}', -1), 'yyyy-MM')) r ON r.id = o.id
WHERE o.dt >= date_sub(next_day('${d}', 'MO'), 7)
GROUP BY o.dt`
	const stored = 70
	files := map[string]string{"job.sql": job}
	spark := enginetest.StartSpark(t)
	for _, name := range []string{"orders", "payments", "prices", "rates"} {
		files[name+".sql"] = fmt.Sprintf(ddl, name)
		spark.MustRun(t, files[name+".sql"], fmt.Sprintf(
			"INSERT INTO %s SELECT id %% 2, id, string(date_sub('%s', int(id div 2))) FROM range(0, %d, 1, 1)", name, runDate, 2*stored))
	}
	output := func() (rows []string) {
		for _, row := range spark.MustRun(t, strings.ReplaceAll(job, "${d}", runDate))[0].Rows {
			rows = append(rows, fmt.Sprint(row))
		}
		return slices.Sorted(slices.Values(rows))
	}
	drop := func(table string, from, to int) {
		var partitions []string
		for age := from; age < to; age++ {
			partitions = append(partitions, "PARTITION (dt = '"+daysBefore(age)+"')")
		}
		spark.MustRun(t, "ALTER TABLE "+table+" DROP "+strings.Join(partitions, ", "))
	}
	before, report := output(), advise(t, files, ttl.Options{})
	expect(t, report, "orders=6, payments=9, prices=4, rates=61")
	for _, table := range report.Tables {
		drop(table.Name, *table.LookbackDays+1, stored)
	}
	if after := output(); len(before) == 0 || !slices.Equal(before, after) {
		t.Errorf("the output was %v, and after pruning is %v", before, after)
	}
	drop("payments", 9, 10)
	if slices.Equal(before, output()) {
		t.Error("the output did not change when a partition within the advice was dropped")
	}
}
