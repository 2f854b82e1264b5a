package datefilter

import "time"

// calendar is the run dates and the candidate partitions that a test is tried on. Days count from 1970.
type calendar struct {
	firstRun, runs int
	firstDay, days int
}

// horizon is the furthest look-back, in days, that counts as bounded.
const horizon = 4_000

func dayOf(year int) int {
	return int(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// rolling covers some years of run dates, with candidates from well past the horizon.
func rolling(years int) calendar {
	const firstYear, spare = 2024, 400
	runs := dayOf(firstYear+years) - dayOf(firstYear)
	return calendar{firstRun: dayOf(firstYear), runs: runs, firstDay: dayOf(firstYear) - horizon - spare, days: horizon + runs + 2*spare}
}

// Month lengths repeat every 4 years, and together with weekdays every 28.
var leapCycle, weekdayCycle = rolling(4), rolling(28)

// sample is enough to tell patterns apart: its run dates have months and days of one digit and of two.
func sample(hourly bool) calendar {
	const lateSeptember, runs, hourlyReach = 268, 16, 400
	first, reach := leapCycle.firstRun+lateSeptember, horizon
	if hourly {
		reach = hourlyReach
	}
	return calendar{firstRun: first, runs: runs, firstDay: first - reach, days: reach + 3*runs}
}

func moment(day, second int) time.Time {
	return time.Unix(int64(day)*secondsPerDay+int64(second), 0).UTC()
}

// span is the days from first up to, but without, end.
type span struct{ first, end int32 }

// days is a set of days, as sorted spans that do not touch.
type days []span

func (d days) with(first, end int) days {
	if last := len(d) - 1; first >= end {
		return d
	} else if last >= 0 && int(d[last].end) >= first {
		d[last].end = max(d[last].end, int32(end))
		return d
	}
	return append(d, span{first: int32(first), end: int32(end)})
}

func (d days) and(other days) (both days) {
	for len(d) > 0 && len(other) > 0 {
		both = both.with(int(max(d[0].first, other[0].first)), int(min(d[0].end, other[0].end)))
		if d[0].end < other[0].end {
			d = d[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

func (d days) or(other days) (either days) {
	for len(d) > 0 || len(other) > 0 {
		if len(d) == 0 || len(other) > 0 && other[0].first < d[0].first {
			d, other = other, d
		}
		either, d = either.with(int(d[0].first), int(d[0].end)), d[1:]
	}
	return either
}

func (c calendar) all() days { return days{}.with(c.firstDay, c.firstDay+c.days) }
