package rundate

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Airflow gives the date in one of Airflow's text variables. A run is taken to be daily.
func Airflow(name string) (ast.RunDate, bool) {
	name, plain := strings.CutSuffix(name, "_nodash")
	d := ast.RunDate{Pattern: datefmt.Dashed}
	if plain {
		d.Pattern = datefmt.Plain
	}
	switch name {
	case "ds":
	case "prev_ds", "yesterday_ds":
		d.OffsetDays = -1
	case "next_ds", "tomorrow_ds":
		d.OffsetDays = 1
	case "ts":
		d.Pattern = datefmt.ISO
		if plain {
			d.Pattern = "yyyyMMdd'T'HHmmss"
		}
	default:
		return d, false
	}
	return d, true
}

// System gives the date in a variable that DolphinScheduler or DataWorks sets.
func System(name string) (ast.RunDate, bool) {
	switch name {
	case "system.biz.date", "bdp.system.bizdate":
		return ast.RunDate{Pattern: datefmt.Plain, OffsetDays: -1}, true
	case "system.biz.curdate":
		return ast.RunDate{Pattern: datefmt.Plain}, true
	case "system.datetime", "bdp.system.cyctime":
		return ast.RunDate{Pattern: "yyyyMMddHHmmss"}, true
	}
	return ast.RunDate{}, false
}

var dolphinSyntax = sync.OnceValue(func() *regexp.Regexp {
	const field = `(?:yyyy|yy|MM|dd|HH|mm|ss)`
	return regexp.MustCompile(`^\$\[\s*(?:(\w+)\(\s*)?(` + field + `(?:[-/_:. ]?` + field + `)*(?:[-/]?01\b)?)\s*(?:,\s*([-+]?)|([-+]))?\s*([-+*/\d ]*)\)?\s*\]`)
})

// Dolphin reads DolphinScheduler's $[yyyyMMdd-1] at the start of s. The length
// is 0 if s starts with anything else, such as the JSON path $[0].
func Dolphin(s string) (d ast.RunDate, length int, ok bool) {
	if len(s) < len("$[dd]") || !strings.HasPrefix(s, "$[") || s[2] <= '9' && s[2] != ' ' {
		return d, 0, false
	}
	const longest = 80
	m := dolphinSyntax().FindStringSubmatch(s[:min(len(s), longest)])
	if m == nil {
		return d, 0, false
	}
	d.Pattern = m[2]
	numerator, denominator, ok := fraction(m[3] + m[4] + m[5])
	switch m[1] {
	case "":
		d.OffsetDays = Days(numerator * 24 * 60 * 60 / denominator)
	case "this_day":
	case "last_day":
		d.OffsetDays = -1
	case "month_first_day":
		d.Pattern, d.OffsetMonths = strings.Replace(d.Pattern, "dd", "01", 1), numerator
	case "add_months":
		d.OffsetMonths = numerator
	default:
		ok = false
	}
	return d, len(m[0]), ok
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

var relativeItem = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:(today|now|yesterday|tomorrow)|(last|next|[-+]?\s*\d{1,6}|[-+])?[\s-]*(year|month|fortnight|week|day|hour|minute|min|second|sec)s?(\s+ago)?)\s*`)
})

// Relative reads what GNU date takes after -d, such as "-1 day" or "2 weeks ago".
func Relative(s string) (months, days int, ok bool) {
	const hour, day = 60 * 60, 24 * 60 * 60
	seconds := 0
	for s = strings.ToLower(strings.TrimSpace(s)); s != ""; {
		m := relativeItem().FindStringSubmatch(s)
		if m == nil {
			return 0, 0, false
		}
		s = s[len(m[0]):]
		n, err := strconv.Atoi(strings.Join(strings.Fields(m[2]), ""))
		if m[2] == "last" || m[2] == "-" {
			n = -1
		} else if err != nil {
			n = 1
		}
		if m[4] != "" {
			n = -n
		}
		months += n * map[string]int{"year": 12, "month": 1}[m[3]]
		seconds += n * map[string]int{
			"yesterday": -day, "tomorrow": day, "fortnight": 14 * day, "week": 7 * day, "day": day,
			"hour": hour, "minute": 60, "min": 60, "second": 1, "sec": 1,
		}[m[1]+m[3]]
	}
	return months, Days(seconds), true
}
