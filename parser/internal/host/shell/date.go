package shell

import (
	"strconv"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// dateGrammar serves GNU's date and BSD's.
var dateGrammar = optionGrammar{short: "dvfr", attached: "I", long: []string{"date"}}

// moment is a date that date has read.
type moment struct {
	ast.RunDate
	// midnight is true if it was read from a day without a time.
	midnight bool
	// estimated is true if it is counted from an unknown date, which is taken for the run date.
	estimated bool
}

// date gives the mark for what the command date prints.
func (c *script) date(args []text.Text) string {
	var at moment
	var format string
	var adjustments []string
	known := true
	for _, o := range dateGrammar.parse(args) {
		ok := true
		switch value := o.value.S; o.name {
		case "d", "date":
			at, ok = c.gnuDate(value)
		case "r": // BSD's takes seconds too
			at, ok = c.gnuDate("@" + value)
		case "v":
			adjustments = append(adjustments, value)
		case "I", "iso-8601", "rfc-3339":
			format, ok = "%F", value == "" || value == "date"
		case "":
			if strings.HasPrefix(value, "+") {
				format = value[1:]
			} else {
				at, ok = c.gnuDate(value) // after BSD's -j -f FORMAT
			}
		default:
			ok = o.name == "f" || o.name == "utc" || strings.Trim(o.name, "-ujn") == ""
		}
		known = known && ok
	}
	for _, adjustment := range adjustments {
		var ok bool
		at.RunDate, ok = c.adjust(at.RunDate, adjustment)
		known = known && ok
	}
	if known && !at.estimated && format == "%s" {
		return c.env.NumberText("date", rundate.Seconds(at.RunDate, at.midnight))
	}
	days, zoneKnown := c.zoneDays()
	written, ok := rundate.Strftime(rundate.Shift(at.RunDate, 0, days), format)
	if !known || !zoneKnown || !ok {
		return c.env.Unknown("output of date")
	}
	if at.estimated {
		return c.env.Estimate(c.env.Unknown("output of date"), written)
	}
	return c.env.Date("date", written)
}

var zoneOffset = dialect.NewPattern(`(?:[A-Za-z]{3}|[-+])([1-9]\d{1,3}|\$\{\w+\})(?:[A-Za-z]{3,})?$`)

// zoneDays gives the days by which a zone that no place has moves the date. TZ=GMT+24 is how older systems ask for yesterday.
func (c *script) zoneDays() (days int, known bool) {
	const furthestWest, furthestEast = 12, 14
	zone, isSet := c.scope.Get("TZ")
	if !isSet {
		return 0, true
	}
	m := zoneOffset().FindStringSubmatch(zone.S)
	if m == nil {
		return 0, true
	}
	hours, err := strconv.Atoi(m[1])
	isEast := m[0][0] == '-'
	switch {
	case err != nil:
		return 0, false
	case isEast && hours > furthestEast:
		return hours / 24, true
	case !isEast && hours > furthestWest: // rounded up, since the machine's own zone is not known
		return -(hours + 23) / 24, true
	}
	return 0, true
}

// gnuDate reads the argument of date -d: perhaps a date, and words that move it.
func (c *script) gnuDate(s string) (at moment, ok bool) {
	if seconds, isEpoch := strings.CutPrefix(s, "@"); isEpoch {
		if n := c.env.Number(seconds); n != nil {
			at.RunDate, ok = rundate.FromSeconds(n)
		}
		return at, ok
	}
	for start := range len(s) {
		if vars.MarkEnd(s, start) < 0 {
			continue
		}
		if read, found := c.env.ReadDate(s[start:]); found && read.HasDay {
			at, s = moment{RunDate: read.RunDate, midnight: !read.HasTime}, s[:start]+" "+read.Rest
			break
		}
		before, mark, after := s[:start], s[start:vars.MarkEnd(s, start)], s[vars.MarkEnd(s, start):]
		if estimate, isUnknown := c.env.EstimateOf(mark); isUnknown && standsForDate(before, after) {
			at, s = moment{RunDate: estimate, midnight: true, estimated: true}, before+" "+after
			break
		}
	}
	at.RunDate, ok = c.relative(at.RunDate, strings.ToLower(strings.TrimSpace(s)), at != moment{})
	return at, ok
}

var startsWithUnit = dialect.NewPattern(`(?i)^\s*(?:year|month|fortnight|week|day|hour|min|sec)`)

// standsForDate tells by the words around it the variable of "$1 -7 day" from that of "-$1 day".
func standsForDate(before, after string) bool {
	isSigned := strings.HasSuffix(strings.TrimSpace(before), "-") || strings.HasSuffix(strings.TrimSpace(before), "+")
	return !isSigned && !startsWithUnit.Matches(after)
}

var (
	relativeItem = dialect.NewPattern(`^\s*(?:(today|now|yesterday|tomorrow)|(last|next|this|[-+]?\s*(?:\d{1,6}|\$\{\w+\})|[-+])?[\s-]*` +
		`(?:(year|month|fortnight|week|day|hour|minute|min|second|sec)s?(\s+ago)?\b|((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)))\s*`)
	ordinals = map[string]int{"last": -1, "-": -1, "yesterday": -1, "this": 0, "today": 0, "now": 0, "next": 1, "+": 1, "tomorrow": 1, "": 1}
	// relativeUnits gives each unit as a multiple of one that rundate knows.
	relativeUnits = map[string]struct {
		unit  string
		times int
	}{
		"year": {"month", 12}, "month": {"month", 1}, "fortnight": {"day", 14}, "week": {"day", 7}, "day": {"day", 1}, "": {"day", 1},
		"hour": {"second", 3600}, "minute": {"second", 60}, "min": {"second", 60}, "second": {"second", 1}, "sec": {"second", 1},
	}
)

// relative applies words such as "-1 day", "2 weeks ago" and "last monday". As
// in GNU date, the day of the week comes first, then months, then days.
func (c *script) relative(d ast.RunDate, words string, dated bool) (ast.RunDate, bool) {
	sums := map[string]*rundate.Term{"month": datefilter.Int(0), "day": datefilter.Int(0), "second": datefilter.Int(0)}
	for words != "" {
		m := relativeItem().FindStringSubmatch(words)
		if m == nil {
			return d, false
		}
		words = words[len(m[0]):]
		if weekday, named := rundate.WeekdayNamed(m[5]); m[5] != "" {
			if _, isOrdinal := ordinals[m[2]]; !named || dated || !isOrdinal || m[2] == "-" {
				return d, false
			}
			d = nearWeekday(d, m[2], weekday)
			continue
		}
		count := c.env.Number(strings.Join(strings.Fields(m[2]), ""))
		if n, isOrdinal := ordinals[m[1]+m[2]]; isOrdinal {
			count = datefilter.Int(n)
		}
		length, sign := relativeUnits[m[3]], "+"
		if m[4] != "" {
			sign = "-"
		}
		sums[length.unit] = rundate.Arithmetic(sign, sums[length.unit], rundate.Arithmetic("*", count, datefilter.Int(length.times)))
	}
	for _, unit := range []string{"month", "day", "second"} {
		if sums[unit] == nil {
			return d, false
		}
		d = rundate.ShiftBy(d, sums[unit], unit)
	}
	return d, true
}

func nearWeekday(d ast.RunDate, ordinal string, weekday time.Weekday) ast.RunDate {
	switch ordinal {
	case "last":
		return rundate.Latest(rundate.Shift(d, 0, -1), weekday)
	case "next":
		return rundate.Earliest(rundate.Shift(d, 0, 1), weekday)
	}
	return rundate.Earliest(d, weekday)
}

var bsdUnits = map[byte]string{'y': "year", 'm': "month", 'w': "week", 'd': "day", 'H': "hour", 'M': "minute", 'S': "second"}

// adjust applies BSD's -v: with a sign it moves a field, and without one it sets it.
func (c *script) adjust(d ast.RunDate, adjustment string) (ast.RunDate, bool) {
	body := strings.TrimLeft(adjustment, "+-")
	if body == "" {
		return d, false
	}
	if weekday, named := rundate.WeekdayNamed(body); named {
		switch adjustment[0] {
		case '-':
			return rundate.Latest(d, weekday), true
		case '+':
			return rundate.Earliest(d, weekday), true
		}
		return rundate.Shift(rundate.Latest(d, time.Sunday), 0, int(weekday)), true
	}
	written, unit := adjustment[:len(adjustment)-1], bsdUnits[body[len(body)-1]]
	if count := c.env.Number(written); body != adjustment && count != nil && unit != "" {
		return rundate.ShiftBy(d, count, unit), true
	}
	n, err := strconv.Atoi(written)
	switch unit {
	case "day":
		d = rundate.OnDay(d, n)
	case "month":
		d = rundate.InMonth(d, n)
	case "week":
		d = rundate.Shift(rundate.Latest(d, time.Sunday), 0, n)
	case "year", "":
		return d, false
	}
	return d, err == nil
}
