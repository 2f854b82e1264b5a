package rundate

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Schedule is the schedule of an Airflow DAG: a cron line, a preset such as
// @monthly, or "N days". The zero value is daily.
//
// The run date is a day of the interval that a run covers, the last at its worst.
// So for a daily DAG it is ds, and for a monthly one ds is the first of its month.
type Schedule string

// UnknownSchedule gives no date a value.
const UnknownSchedule Schedule = "unknown"

// Every is the schedule of a timedelta.
func Every(days int) Schedule { return Schedule(strconv.Itoa(days) + " days") }

// interval gives the start of the run's interval, of the one before, and of the one after.
type interval struct{ start, previous, next ast.RunDate }

func regular(start ast.RunDate, months, days int) interval {
	return interval{start: start, previous: Shift(start, -months, -days), next: Shift(start, months, days)}
}

// atMost is for intervals that start on no fixed day, and last up to a number of days.
func atMost(days int) interval {
	return interval{start: ast.RunDate{OffsetDays: 1 - days}, previous: ast.RunDate{OffsetDays: 1 - 2*days}, next: ast.RunDate{OffsetDays: 1}}
}

func (s Schedule) interval() (interval, bool) {
	line := strings.ToLower(strings.TrimSpace(string(s)))
	if count, ok := strings.CutSuffix(line, " days"); ok {
		days, err := strconv.Atoi(count)
		return atMost(max(days, 1)), err == nil
	}
	switch line {
	case "", "@once", "@continuous", "none":
		return atMost(1), true
	case "@quarterly":
		line = "0 0 1 */3 *"
	}
	found, seen := intervals.Load(line)
	if !seen {
		found = intervalOf(firingDays(line))
		intervals.Store(line, found)
	}
	span, _ := found.(*interval)
	if span == nil {
		return interval{}, false
	}
	return *span, true
}

// intervals holds the interval of each cron line met so far.
var intervals sync.Map

// firingDays lists the days of some years on which a cron line fires, or none if it cannot be read.
func firingDays(line string) (days []time.Time) {
	if fields := strings.Fields(line); len(fields) >= 5 {
		// Airflow also takes seconds in a sixth field, 7 for Sunday, and L for the last day of the month.
		if fields[2] == "l" && fields[3] == "*" {
			return []time.Time{{}, time.Time{}.AddDate(0, 1, 0)} // only the longest gap counts
		}
		weekdays := strings.NewReplacer("-7", "-6,0", "7", "0").Replace(fields[4])
		line = strings.Join([]string{"0", "0", fields[2], fields[3], weekdays}, " ")
	}
	schedule, err := cron.ParseStandard("TZ=UTC " + line)
	if err != nil {
		return nil
	}
	const years = 12
	first := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for at := schedule.Next(first.Add(-time.Second)); !at.IsZero() && at.Year() < first.Year()+years; {
		midnight := at.Truncate(day * time.Second)
		days = append(days, midnight)
		at = schedule.Next(midnight.AddDate(0, 0, 1).Add(-time.Second))
	}
	return days
}

// intervalOf returns nil unless there are two days at least.
func intervalOf(days []time.Time) *interval {
	if len(days) < 2 {
		return nil
	}
	first := days[0]
	repeats := func(months, length int) bool {
		for i, at := range days {
			if !at.Equal(first.AddDate(0, i*months, i*length)) {
				return false
			}
		}
		return len(days) > 2
	}
	if repeats(0, 7) {
		return new(regular(Latest(ast.RunDate{}, first.Weekday()), 0, 7))
	}
	for i, unit := range []string{"month", "quarter", "year"} {
		if months := []int{1, 3, 12}[i]; repeats(months, 0) && first.Month() == time.January {
			offset := first.Day() - 1
			return new(regular(Shift(StartOf(ast.RunDate{OffsetDays: -offset}, unit), 0, offset), months, 0))
		}
	}
	longest := 1
	for i, at := range days[1:] {
		longest = max(longest, int(at.Sub(days[i]).Hours())/24)
	}
	return new(atMost(longest))
}

var (
	intervalStarts = []string{"ds", "ts", "execution_date", "logical_date", "data_interval_start", "dag_run.logical_date", "dag_run.execution_date", "dag_run.data_interval_start"}
	intervalEnds   = []string{"next_ds", "next_execution_date", "data_interval_end", "dag_run.data_interval_end"}
	earlierStarts  = []string{"prev_ds", "prev_execution_date"}
)

// Variable gives one of the dates that Airflow passes to templates and tasks.
// isText is true for those such as ds, and false for those that are datetimes.
func (s Schedule) Variable(name string) (d ast.RunDate, isText, ok bool) {
	name, plain := strings.CutSuffix(name, "_nodash")
	besideStart := map[string]int{"yesterday_ds": -1, "tomorrow_ds": 1}[name]
	if besideStart == 0 && !slices.Contains(intervalStarts, name) && !slices.Contains(intervalEnds, name) && !slices.Contains(earlierStarts, name) {
		return d, false, false
	}
	span, ok := s.interval()
	switch {
	case slices.Contains(intervalEnds, name):
		d = span.next
	case slices.Contains(earlierStarts, name):
		d = span.previous
	default:
		d = Shift(span.start, 0, besideStart)
	}
	isDay := strings.HasSuffix(name, "ds")
	switch {
	case isDay && plain:
		d.Pattern = datefmt.Plain
	case isDay:
		d.Pattern = datefmt.Dashed
	case plain:
		d.Pattern = "yyyyMMdd'T'HHmmss"
	default:
		d.Pattern = datefmt.ISO
	}
	return d, isDay || name == "ts", ok
}
