package rundate

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

var systemDates = map[string]ast.RunDate{
	"system.biz.date":              {Pattern: datefmt.Plain, OffsetDays: -1},
	"system.biz.curdate":           {Pattern: datefmt.Plain},
	"system.datetime":              {Pattern: "yyyyMMddHHmmss"},
	"bdp.system.bizdate":           {Pattern: datefmt.Plain, OffsetDays: -1},
	"bdp.system.cyctime":           {Pattern: "yyyyMMddHHmmss"},
	"azkaban.flow.start.timestamp": {Pattern: datefmt.ISO},
	"azkaban.flow.start.year":      {Pattern: "yyyy"},
	"azkaban.flow.start.month":     {Pattern: "MM"},
	"azkaban.flow.start.day":       {Pattern: "dd"},
	"azkaban.flow.start.hour":      {Pattern: "HH"},
}

// System gives the date that a scheduler puts for ${name}: a variable of DolphinScheduler,
// DataWorks or Azkaban, an expression of Oozie, or DataWorks' ${yyyymmdd-7}.
func System(name string) (ast.RunDate, bool) {
	if d, ok := systemDates[name]; ok {
		return d, true
	}
	if strings.HasPrefix(name, "coord:") {
		return oozie(name)
	}
	// A bare ${yyyymmdd} may be anybody's variable.
	if !strings.HasPrefix(name, "yyyy") || !strings.ContainsAny(name, "+-") {
		return ast.RunDate{}, false
	}
	pattern, offset := cutPattern(name)
	n, divisor, ok := fraction(offset)
	businessDay := ast.RunDate{Pattern: pattern, OffsetDays: -1}
	switch {
	case strings.Contains(pattern, "dd"):
		return Shift(businessDay, 0, n), ok && divisor == 1
	case strings.Contains(pattern, "MM"):
		return Shift(businessDay, n, 0), ok && divisor == 1
	}
	return Shift(businessDay, 12*n, 0), ok && divisor == 1
}

var oozieCall = dialect.NewPattern(`^coord:(\w+)\s*\((?:(.*?)\s*,\s*(?:(-?\s*\d+)\s*,\s*)?['"]((?:[^'"]|'T')*)['"])?\s*\)$`)

// oozie reads a coordinator's nominal or actual time, with dateOffset and formatTime around it.
func oozie(expression string) (d ast.RunDate, ok bool) {
	m := oozieCall().FindStringSubmatch(strings.TrimSpace(expression))
	if m == nil {
		return d, false
	}
	function, inner, count, word := m[1], m[2], m[3], m[4]
	if function == "nominalTime" || function == "actualTime" {
		return ast.RunDate{Pattern: "yyyy-MM-dd'T'HH:mm'Z'"}, true
	}
	d, ok = oozie(inner)
	if function == "formatTime" {
		d.Pattern = word
		return d, ok && word != ""
	}
	n, err := strconv.Atoi(strings.ReplaceAll(count, " ", ""))
	unit := strings.ToLower(word)
	return ShiftBy(d, datefilter.Int(n), unit), ok && err == nil && function == "dateOffset" && slices.Contains([]string{"year", "month", "day", "hour", "minute"}, unit)
}

var (
	bracketed      = dialect.NewPattern(`^\$\[\s*(?:(\w+)\(\s*)?((?:yy|MM|mm|dd|HH|hh)[\w\-+*/:., ]*)\)?\s*\]`)
	leadingPattern = dialect.NewPattern(`^(?:yyyy|yy|MM|dd|HH|hh24|mm|mi|ss)(?:[-/_:. ]?(?:yyyy|yy|MM|dd|HH|hh24|mm|mi|ss))*`)
	dataWorks      = strings.NewReplacer("mm", "MM", "hh24", "HH", "mi", "mm")
)

// cutPattern splits yyyyMMdd-1 into a Java pattern and the rest.
func cutPattern(s string) (pattern, rest string) {
	pattern = leadingPattern().FindString(s)
	rest = s[len(pattern):]
	// DataWorks writes the month as mm. In Java's notation, minutes come with HH or MM.
	if !strings.Contains(pattern, "MM") && !strings.Contains(pattern, "HH") {
		pattern = dataWorks.Replace(pattern)
	}
	// In yyyy-MM-01, the 01 is the day. In yyyyMMdd-01, it is an offset.
	if before, monthly := strings.CutSuffix(pattern, "MM"); monthly {
		first := strings.TrimLeft(before, "y") + "01"
		if after, ok := strings.CutPrefix(rest, first); ok {
			return pattern + first, after
		}
	}
	return pattern, rest
}

// Dolphin reads DolphinScheduler's $[yyyyMMdd-1], or DataWorks' $[yyyymmdd-1], at the
// start of s. The length is 0 if s starts with anything else, such as the JSON path $[0].
func Dolphin(s string) (d ast.RunDate, length int, ok bool) {
	if len(s) < len("$[dd]") || !strings.HasPrefix(s, "$[") || s[2] <= '9' && s[2] != ' ' {
		return d, 0, false
	}
	const longest = 80
	m := bracketed().FindStringSubmatch(s[:min(len(s), longest)])
	if m == nil {
		return d, 0, false
	}
	pattern, offset := cutPattern(m[2])
	if strings.ContainsFunc(offset, unicode.IsLetter) || pattern == "" {
		return d, 0, false
	}
	n, divisor, ok := fraction(strings.TrimLeft(offset, ", "))
	d, known := dolphinFunction(m[1], ast.RunDate{Pattern: pattern}, n, max(divisor, 1))
	return d, len(m[0]), ok && known
}

func dolphinFunction(name string, d ast.RunDate, n, divisor int) (ast.RunDate, bool) {
	switch name {
	case "":
		return Shift(d, 0, Days(n*day/divisor)), true
	case "this_day":
		return d, true
	case "last_day":
		return Shift(d, 0, -1), true
	case "add_months":
		return Shift(d, n, 0), true
	case "month_first_day":
		return StartOf(Shift(d, n, 0), "month"), true
	case "month_last_day":
		return EndOfMonth(Shift(d, n, 0)), true
	case "month_begin":
		return Shift(StartOf(d, "month"), 0, n), true
	case "month_end":
		return Shift(EndOfMonth(d), 0, n), true
	case "week_first_day":
		return Shift(StartOf(d, "week"), 0, 7*n), true
	case "week_last_day":
		return Shift(StartOf(d, "week"), 0, 7*n+6), true
	case "week_begin":
		return Shift(StartOf(d, "week"), 0, n), true
	case "week_end":
		return Shift(StartOf(d, "week"), 0, 6+n), true
	}
	return d, false
}

// fraction works out a product such as -7*2 or -1/24/60. Nothing at all is zero.
func fraction(s string) (numerator, denominator int, ok bool) {
	s = strings.ReplaceAll(s, " ", "")
	if s == "" {
		return 0, 1, true
	}
	numerator, denominator = 1, 1
	for product := range strings.SplitSeq(s, "*") {
		for i, factor := range strings.Split(product, "/") {
			n, err := strconv.ParseInt(factor, 10, 16)
			if i == 0 {
				numerator *= int(n)
			} else {
				denominator *= int(n)
			}
			if err != nil || denominator == 0 {
				return 0, 1, false
			}
		}
	}
	return numerator, denominator, true
}
