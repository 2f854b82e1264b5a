package querylog

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
)

// date is a date that a query has as a literal.
type date struct {
	start, end int
	// pattern is Java's.
	pattern string
	day     time.Time
}

var layouts = []struct{ java, golang string }{
	{"yyyy-MM-dd", "2006-01-02"}, {"yyyy/MM/dd", "2006/01/02"}, {"yyyyMMdd", "20060102"}, {"yyyy-MM", "2006-01"}, {"yyyyMM", "200601"},
}

// dateAt reads a date of this century. Others, such as 9999-12-31, are marks and not times.
func dateAt(sql string, start int) (date, bool) {
	if !strings.HasPrefix(sql[start:], "20") {
		return date{}, false
	}
	for _, layout := range layouts {
		end := start + len(layout.golang)
		if end > len(sql) || end < len(sql) && (isDigit(sql[end]) || sql[end] == '-' || sql[end] == '_') {
			continue
		}
		if day, err := time.Parse(layout.golang, sql[start:end]); err == nil && day.Year() < 2090 {
			return date{start: start, end: end, pattern: layout.java, day: day}, true
		}
	}
	return date{}, false
}

// dayOf reads the time of a run, as a date or in seconds or milliseconds since 1970. It gives the zero time for any other text.
func dayOf(written string) time.Time {
	if d, ok := dateAt(written, 0); ok && len(d.pattern) >= len("yyyyMMdd") {
		return d.day
	}
	whole, _, _ := strings.Cut(written, ".")
	if len(whole) != 10 && len(whole) != 13 {
		return time.Time{}
	}
	seconds, err := strconv.ParseInt(whole[:10], 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC().Truncate(24 * time.Hour)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || c == '_' || c >= 0x80 || 'a' <= c|' ' && c|' ' <= 'z' }

// outlineOf gives a query without its dates, which it lists, and without the ids and amounts that it picks rows by.
func outlineOf(sql string) (string, []date) {
	outline := make([]byte, 0, len(sql)+16)
	var dates []date
	for at := 0; at < len(sql); {
		if !isDigit(sql[at]) && sql[at] != '\'' {
			outline, at = append(outline, sql[at]), at+1
			continue
		}
		startsWord := at == 0 || !isWord(sql[at-1]) && sql[at-1] != '.'
		if d, ok := dateAt(sql, at); ok && startsWord {
			dates, at = append(dates, d), d.end
			outline = append(append(outline, 0), d.pattern...)
		} else if end := idEnd(sql, at); startsWord && end > at && picksRows(outline, sql[at:end]) {
			outline, at = append(withoutLastID(outline), lookedUp...), end
		} else {
			outline, at = append(outline, sql[at]), at+1
		}
	}
	return string(outline), dates
}

// lookedUp stands for one id, or a list of them.
const lookedUp = "\x01"

// idEnd gives the end of a literal that can only be an id: a number that is no part of a date, or a
// string with a digit or an @ in it that does not start as a date does. It returns start if there is none.
func idEnd(sql string, start int) int {
	if sql[start] == '\'' {
		inside, _, closed := strings.Cut(sql[start+1:], "'")
		if closed && len(inside) > 4 && strings.ContainsAny(inside, "0123456789@") && !strings.HasPrefix(inside, "20") && !strings.ContainsAny(inside, `\$-/:`) {
			return start + len(inside) + 2
		}
		return start
	}
	end := start
	for end < len(sql) && isDigit(sql[end]) {
		end++
	}
	isYear := end-start == 4 && strings.HasPrefix(sql[start:], "20")
	if end-start < 3 || isYear {
		return start
	}
	if end < len(sql) && sql[end] == '.' {
		end++
		for end < len(sql) && isDigit(sql[end]) {
			end++
		}
	}
	if end < len(sql) && (isWord(sql[end]) || sql[end] == '.') {
		return start
	}
	return end
}

// picksRows reports whether a literal follows LIMIT or OFFSET, or is compared with a column whose name does not speak of time.
func picksRows(outline []byte, literal string) bool {
	const enough = 80
	end := strings.ToLower(strings.TrimRight(string(outline[max(0, len(outline)-enough):]), " \t\r\n"))
	if strings.HasSuffix(end, lookedUp+",") || strings.HasSuffix(end, " limit") || strings.HasSuffix(end, " offset") {
		return true
	}
	before := strings.TrimRight(end, "=<>!")
	const shortestTimestamp = 9
	isRange := strings.ContainsAny(end[len(before):], "<>")
	found := before != end && (!isRange || len(literal) < shortestTimestamp)
	if before == end {
		before, found = strings.CutSuffix(strings.TrimRight(strings.TrimSuffix(end, "("), " "), " in")
	}
	before = strings.TrimRight(before, " `\"")
	column := before[strings.LastIndexFunc(before, func(r rune) bool { return r < 0x80 && !isWord(byte(r)) })+1:]
	speaksOfTime := slices.ContainsFunc(timeWords, func(word string) bool { return strings.Contains(column, word) })
	return found && column != "" && !isDigit(column[0]) && !speaksOfTime
}

var timeWords = strings.Fields("dt ds pt day date time ts hour week month year ym part")

// withoutLastID drops the id before this one in a list, so that lists of any length have one outline.
func withoutLastID(outline []byte) []byte {
	trimmed := bytes.TrimRight(outline, " \t\r\n")
	if before, inList := bytes.CutSuffix(trimmed, []byte(lookedUp+",")); inList {
		return before
	}
	return outline
}
