package datefilter

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// field is a run of one pattern letter or, if letter is 0, literal text.
type field struct {
	letter  byte
	width   int
	literal string
}

var mysqlFields = strings.NewReplacer("%Y", "yyyy", "%y", "yy", "%m", "MM", "%c", "M", "%d", "dd", "%e", "d",
	"%H", "HH", "%k", "H", "%i", "mm", "%s", "ss", "%S", "ss", "%T", "HH:mm:ss", "%", "?%?")

// splitPatterns holds the fields of the patterns met so far.
var splitPatterns sync.Map

// fields splits a Java or MySQL date pattern. It returns false for one with letters that it does not know.
func fields(pattern string) ([]field, bool) {
	found, seen := splitPatterns.Load(pattern)
	if !seen {
		found = split(pattern)
		splitPatterns.Store(strings.Clone(pattern), found)
	}
	list, _ := found.([]field)
	return list, list != nil
}

func split(pattern string) (list []field) {
	if strings.Contains(pattern, "%") {
		pattern = mysqlFields.Replace(pattern)
		if strings.Contains(pattern, "%") {
			return nil
		}
	}
	for pattern != "" {
		c := pattern[0]
		rest := strings.TrimLeft(pattern, pattern[:1])
		switch width := len(pattern) - len(rest); {
		case c == '\'':
			quoted, after, closed := strings.Cut(pattern[1:], "'")
			if !closed || quoted == "" {
				return nil
			}
			list, rest = append(list, field{literal: quoted}), after
		case c == 'y' && (width == 2 || width == 4), strings.IndexByte("MdHms", c) >= 0 && width <= 2, c == 'u' && width == 1:
			list = append(list, field{letter: c, width: width})
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			return nil
		default:
			list, rest = append(list, field{literal: pattern[:1]}), pattern[1:]
		}
		pattern = rest
	}
	return list
}

func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

func format(t time.Time, pattern string) value {
	list, ok := fields(pattern)
	if !ok {
		return value{}
	}
	year, month, day := t.Date()
	parts := [...]int{year, int(month), day, t.Hour(), t.Minute(), t.Second(), isoWeekday(t)}
	out := make([]byte, 0, 32)
	for _, f := range list {
		if f.letter == 0 {
			out = append(out, f.literal...)
			continue
		}
		n := parts[strings.IndexByte("yMdHmsu", f.letter)]
		switch {
		case f.letter == 'y' && f.width == 2:
			out = fmt.Appendf(out, "%02d", n%100)
		case f.width == 2 && n < 10:
			out = append(out, '0', byte('0'+n))
		default:
			out = strconv.AppendInt(out, int64(n), 10)
		}
	}
	return textOf(string(out))
}

// parseAs reads text that is exactly what the pattern would print.
func parseAs(written, pattern string) (time.Time, bool) {
	list, ok := fields(pattern)
	parts, rest := [...]int{1970, 1, 1, 0, 0, 0, 0}, written
	for _, f := range list {
		if f.letter == 0 {
			rest = strings.TrimPrefix(rest, f.literal)
			continue
		}
		end := 0
		for end < min(len(rest), max(f.width, 2)) && isDigit(rest[end]) {
			end++
		}
		n, _ := strconv.Atoi(rest[:end]) // the check below catches a failure
		if f.letter == 'y' && f.width == 2 {
			n += 2000
		}
		parts[strings.IndexByte("yMdHmsu", f.letter)], rest = n, rest[end:]
	}
	t := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)
	return t, ok && format(t, pattern).s == written
}
