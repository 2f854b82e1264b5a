package datefilter

import (
	"strings"
	"time"
)

// Age is the time from its second argument to its first, in months and days. It can only be compared with an interval.
const Age = "age"

// nominalMonth is the seconds that a month counts for when two intervals are compared.
const nominalMonth = 30 * secondsPerDay

// ageBetween counts the whole months, and then the rest. That is capped at a month, so that an older day never has a lesser age.
func ageBetween(a []value) value {
	end, okA := a[0].time()
	start, okB := a[1].time()
	sign := 1.0
	if end.Before(start) {
		end, start, sign = start, end, -1
	}
	intoMonth := func(t time.Time) float64 {
		return float64(t.Unix() - time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC).Unix())
	}
	whole, rest := monthCount(end, start), intoMonth(end)-intoMonth(start)
	if rest < 0 { // the month that is borrowed is the earlier date's
		whole--
		rest += float64(lastDay(start).Day() * secondsPerDay)
	}
	return known(value{kind: age, n: sign * (whole*nominalMonth + min(rest, nominalMonth))}, okA && okB)
}

// nominalSeconds gives the length of an age, an interval, or text such as '7 days'.
func (v value) nominalSeconds() (float64, bool) {
	if count, unit, found := strings.Cut(v.s, " "); v.kind == text && found {
		v = interval(textOf(count), strings.TrimSuffix(unit, "s"))
	}
	if v.kind == months {
		return v.n * nominalMonth, true
	}
	return v.n, v.kind == age || v.kind == seconds
}
