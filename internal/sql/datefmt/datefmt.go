// Package datefmt reads, writes and converts date patterns.
//
// Everywhere else a pattern is a Java one, such as yyyy-MM-dd, as Hive and
// Spark write it. Other notations are converted here.
package datefmt

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The common patterns.
const (
	Dashed      = "yyyy-MM-dd"
	Plain       = "yyyyMMdd"
	DateAndTime = "yyyy-MM-dd HH:mm:ss"
	ISO         = "yyyy-MM-dd'T'HH:mm:ss"
)

// field is a run of one pattern letter or, if letter is 0, literal text.
type field struct {
	letter  byte
	width   int
	literal string
}

// letters are those that can be formatted, in the order of Format's parts.
const letters = "yMdHmsu"

// splitPatterns holds the fields of the patterns met so far.
var splitPatterns sync.Map

// fields splits a pattern, which may also be in MySQL's notation. It returns false for one with letters that it does not know.
func fields(pattern string) ([]field, bool) {
	found, seen := splitPatterns.Load(pattern)
	if !seen {
		found = split(fromPercent(pattern))
		splitPatterns.Store(strings.Clone(pattern), found)
	}
	list, _ := found.([]field)
	return list, list != nil
}

func split(pattern string) (list []field) {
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
		case isLetter(rune(c)):
			return nil
		default:
			list, rest = append(list, field{literal: pattern[:1]}), pattern[1:]
		}
		pattern = rest
	}
	return list
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// ISOWeekday numbers the days of the week from Monday, which is 1.
func ISOWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

// Format writes a time. It reports false if the pattern has letters that it does not know.
func Format(t time.Time, pattern string) (string, bool) {
	list, ok := fields(pattern)
	if !ok {
		return "", false
	}
	year, month, day := t.Date()
	parts := [...]int{year, int(month), day, t.Hour(), t.Minute(), t.Second(), ISOWeekday(t)}
	out := make([]byte, 0, 32)
	for _, f := range list {
		if f.letter == 0 {
			out = append(out, f.literal...)
			continue
		}
		n := parts[strings.IndexByte(letters, f.letter)]
		switch {
		case f.letter == 'y' && f.width == 2:
			out = fmt.Appendf(out, "%02d", n%100)
		case f.width == 2 && n < 10:
			out = append(out, '0', byte('0'+n))
		default:
			out = strconv.AppendInt(out, int64(n), 10)
		}
	}
	return string(out), true
}

// Parse reads text that is exactly what the pattern would print.
func Parse(written, pattern string) (time.Time, bool) {
	list, _ := fields(pattern)
	parts, rest := [...]int{1970, 1, 1, 0, 0, 0, 0}, written
	for _, f := range list {
		if f.letter == 0 {
			rest = strings.TrimPrefix(rest, f.literal)
			continue
		}
		end := 0
		for end < min(len(rest), max(f.width, 2)) && '0' <= rest[end] && rest[end] <= '9' {
			end++
		}
		n, _ := strconv.Atoi(rest[:end]) // the check below catches a failure
		if f.letter == 'y' && f.width == 2 {
			n += 2000
		}
		parts[strings.IndexByte(letters, f.letter)], rest = n, rest[end:]
	}
	t := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)
	printed, ok := Format(t, pattern)
	return t, ok && printed == written
}

// Sortable reports whether dates written in a pattern sort as the dates do.
func Sortable(pattern string) bool {
	list, ok := fields(pattern)
	order := "yMdHms"
	for _, f := range list {
		if f.letter == 0 {
			continue
		}
		if order == "" || f.letter != order[0] || f.width < 2 || f.letter == 'y' && f.width < 4 {
			return false
		}
		order = order[1:]
	}
	return ok
}

// IsWholeDate reports whether a pattern's text can be read back as the date that it was written from.
func IsWholeDate(pattern string) bool {
	return strings.Contains(pattern, "yyyy") && strings.Contains(pattern, "MM") && strings.Contains(pattern, "dd")
}

// Replace changes the punctuation that a pattern writes, as from 2024-01-31 to 20240131.
func Replace(pattern, old, replacement string, count int) (string, bool) {
	const punctuation = "-/_:. "
	if old == "" || strings.Trim(old, punctuation) != "" || strings.Trim(replacement, punctuation) != "" {
		return pattern, false
	}
	return strings.Replace(pattern, old, replacement, count), true
}

// Slice gives the pattern of the characters from start to end of a pattern's text. It must cut between fields.
func Slice(pattern string, start, end int) (string, bool) {
	end = min(end, len(pattern))
	if start < 0 || start >= end || !hasFixedWidth(pattern[:end]) {
		return pattern, false
	}
	for _, cut := range [...]int{start, end} {
		if cut > 0 && cut < len(pattern) && pattern[cut] == pattern[cut-1] {
			return pattern, false
		}
	}
	return pattern[start:end], true
}

// hasFixedWidth reports whether a pattern is as long as the text that it writes.
func hasFixedWidth(pattern string) bool {
	for _, field := range [...]string{"yy", "MM", "dd", "HH", "mm", "ss"} {
		pattern = strings.ReplaceAll(pattern, field, "")
	}
	return !strings.ContainsFunc(pattern, isLetter) && !strings.Contains(pattern, "'")
}
