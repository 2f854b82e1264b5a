package ttl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/ttl"
)

// A generated expression has its SQL and, made apart from the product's evaluator, its meaning.
type (
	day struct {
		sql string
		of  func(run time.Time) time.Time
	}
	filter struct {
		sql string
		// holds is told the row's other column too.
		holds func(run, partition time.Time, flag bool) bool
	}
)

func firstOfMonth(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.Day()) }

func randomDay(r *rand.Rand, depth int) day {
	if depth == 0 {
		return day{"'${d}'", func(run time.Time) time.Time { return run }}
	}
	inner, n := randomDay(r, r.IntN(depth)), r.IntN(40)
	wrap := func(format string, f func(time.Time) time.Time) day {
		return day{fmt.Sprintf(format, inner.sql), func(run time.Time) time.Time { return f(inner.of(run)) }}
	}
	switch r.IntN(6) {
	case 0:
		return wrap(fmt.Sprintf("add_months(%%s, %d)", -n%4), func(t time.Time) time.Time {
			first := firstOfMonth(t).AddDate(0, -n%4, 0)
			return first.AddDate(0, 0, min(t.Day(), first.AddDate(0, 1, -1).Day())-1)
		})
	case 1:
		return wrap("trunc(%s, 'MM')", firstOfMonth)
	case 2:
		return wrap("last_day(%s)", func(t time.Time) time.Time { return firstOfMonth(t).AddDate(0, 1, -1) })
	case 3:
		return wrap("next_day(%s, 'FRI')", func(t time.Time) time.Time { return t.AddDate(0, 0, (11-int(t.Weekday()))%7+1) })
	}
	return wrap(fmt.Sprintf("date_sub(%%s, %d)", n), func(t time.Time) time.Time { return t.AddDate(0, 0, -n) })
}

func remembered(d day) day {
	var lastRun, last time.Time
	return day{d.sql, func(run time.Time) time.Time {
		if !run.Equal(lastRun) {
			lastRun, last = run, d.of(run)
		}
		return last
	}}
}

func randomFilter(r *rand.Rand, depth int) filter {
	if depth > 0 {
		a, b := randomFilter(r, r.IntN(depth)), randomFilter(r, depth-1)
		switch r.IntN(6) {
		case 0:
			return filter{"NOT (" + a.sql + ")", func(run, p time.Time, flag bool) bool { return !a.holds(run, p, flag) }}
		case 1, 2:
			return filter{"(" + a.sql + " OR " + b.sql + ")", func(run, p time.Time, flag bool) bool { return a.holds(run, p, flag) || b.holds(run, p, flag) }}
		}
		return filter{"(" + a.sql + " AND " + b.sql + ")", func(run, p time.Time, flag bool) bool { return a.holds(run, p, flag) && b.holds(run, p, flag) }}
	}
	d, n := remembered(randomDay(r, r.IntN(4))), r.IntN(30)
	if r.IntN(8) == 0 {
		fixed := time.Date(2030, time.March, n+1, 0, 0, 0, 0, time.UTC)
		d = day{"'" + fixed.Format(time.DateOnly) + "'", func(time.Time) time.Time { return fixed }}
	}
	ops := []string{"=", "=", ">=", ">=", ">", "<", "<=", "<>"}
	op := ops[r.IntN(len(ops))]
	passes := func(order int) bool {
		return order == 0 && strings.Contains(op, "=") || order < 0 && strings.Contains(op, "<") || order > 0 && strings.Contains(op, ">")
	}
	switch r.IntN(8) {
	case 0:
		return filter{"flag", func(_, _ time.Time, flag bool) bool { return flag }}
	case 1:
		return filter{fmt.Sprintf("%d %s datediff(%s, dt)", n, op, d.sql), func(run, p time.Time, _ bool) bool { return passes(n - int(d.of(run).Sub(p).Hours()/24)) }}
	case 2:
		return filter{fmt.Sprintf("substr(dt, 1, 7) %s substr(%s, 1, 7)", op, d.sql), func(run, p time.Time, _ bool) bool {
			return passes(firstOfMonth(p).Compare(firstOfMonth(d.of(run))))
		}}
	}
	return filter{fmt.Sprintf("dt %s %s", op, d.sql), func(run, p time.Time, _ bool) bool { return passes(p.Compare(d.of(run))) }}
}

func TestAdviceNeverDropsAPartitionThatIsRead(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 2026))
	filters, files := make([]filter, 150), map[string]string{}
	for i := range filters {
		filters[i] = randomFilter(r, r.IntN(4))
		files[fmt.Sprintf("%d.sql", i)] = fmt.Sprintf("CREATE TABLE t%03d (flag BOOLEAN) PARTITIONED BY (dt STRING);\nSELECT 1 FROM t%03[1]d WHERE %s", i, filters[i].sql)
	}
	bounded, exact := 0, 0
	for i, table := range advise(t, files, ttl.Options{}).Tables {
		if table.Status != ttl.Bounded {
			continue
		}
		oldest := 0
		// These run dates lie outside the years that the product tries, and pass a leap day and the fixed dates.
		for run := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC); run.Year() < 2033; run = run.AddDate(0, 0, 1) {
			for age := oldest + 1; age < 2_000; age += 1 + age/250*9 {
				p := run.Add(-24 * time.Hour * time.Duration(age))
				if (filters[i].holds(run, p, true) || filters[i].holds(run, p, false)) && !slices.Contains(table.Pinned, "dt="+p.Format(time.DateOnly)) {
					oldest = age
				}
			}
		}
		bounded++
		if oldest > *table.LookbackDays {
			t.Errorf("%s reads %d days back, but the advice says %d", filters[i].sql, oldest, *table.LookbackDays)
		} else if oldest == *table.LookbackDays {
			exact++
		}
	}
	t.Logf("%d of %d filters are bounded, %d of them exactly", bounded, len(filters), exact)
	if bounded < len(filters)/3 || exact < bounded*8/10 {
		t.Error("the advice is safe only by being vague")
	}
}
