package datefmt

import (
	"regexp"
	"strings"

	"github.com/ncruces/go-strftime"
)

// Notation is a way to write patterns.
type Notation uint8

// The notations.
const (
	// Java is yyyy-MM-dd HH:mm:ss.
	Java Notation = iota
	// Percent is MySQL's %Y-%m-%d %H:%i:%s.
	Percent
	// Strftime is C's %Y-%m-%d %H:%M:%S, which date, Python and SQLite follow.
	Strftime
	// ToChar is PostgreSQL's YYYY-MM-DD HH24:MI:SS.
	ToChar
)

var percentFields = strings.NewReplacer("%Y", "yyyy", "%y", "yy", "%m", "MM", "%c", "M", "%d", "dd", "%e", "d",
	"%H", "HH", "%k", "H", "%i", "mm", "%s", "ss", "%S", "ss", "%T", "HH:mm:ss")

// fromPercent converts the fields of Percent, and returns "" if one is not known.
func fromPercent(pattern string) string {
	pattern = percentFields.Replace(pattern)
	if strings.Contains(pattern, "%") {
		return ""
	}
	return pattern
}

// FromStrftime converts a format whose fields are all numbers of the calendar
// or the clock. Names of months and days depend on the locale.
func FromStrftime(format string) (string, bool) {
	pattern, err := strftime.UTS35(format)
	if err != nil || strings.ContainsAny(format, "'${") || strings.Contains(pattern, "%") {
		return "", false
	}
	const dayOfYear = "DDD"
	if split(strings.ReplaceAll(pattern, dayOfYear, "-")) == nil {
		return "", false
	}
	return pattern, true
}

var momentFields = strings.NewReplacer("YYYY", "%Y", "MM", "%m", "DD", "%d", "HH", "%H", "mm", "%M", "ss", "%S")

// MomentToStrftime converts a format of pendulum or arrow, such as YYYY-MM-DD.
func MomentToStrftime(format string) string { return momentFields.Replace(format) }

var units = map[string]string{"year": "yyyy", "month": "M", "day": "d", "hour": "H"}

// OfUnit gives the pattern that writes the year, month, day or hour as a plain number, or "" for another word.
func OfUnit(unit string) string { return units[unit] }

var spellings = map[Notation]map[field]string{
	Strftime: {
		{letter: 'y', width: 4}: "%Y", {letter: 'M', width: 2}: "%m", {letter: 'd', width: 2}: "%d",
		{letter: 'H', width: 2}: "%H", {letter: 'm', width: 2}: "%M", {letter: 's', width: 2}: "%S",
	},
	ToChar: {
		{letter: 'y', width: 4}: "YYYY", {letter: 'M', width: 2}: "MM", {letter: 'd', width: 2}: "DD",
		{letter: 'H', width: 2}: "HH24", {letter: 'm', width: 2}: "MI", {letter: 's', width: 2}: "SS",
	},
}

// Convert writes a Java pattern in Strftime or ToChar. It takes only padded numbers and plain punctuation.
func Convert(pattern string, to Notation) (string, bool) {
	list := split(pattern)
	if list == nil {
		return "", pattern == ""
	}
	var converted strings.Builder
	for _, f := range list {
		spelling, ok := spellings[to][f]
		if f.letter == 0 {
			spelling, ok = f.literal, strings.Trim(f.literal, "-/:. _") == ""
		}
		if !ok {
			return "", false
		}
		converted.WriteString(spelling)
	}
	return converted.String(), true
}

var toCharFields = strings.NewReplacer("YYYY", "yyyy", "YY", "yy", "FMMM", "M", "MM", "MM", "FMDD", "d", "DDD", "?", "DD", "dd",
	"HH24", "HH", "MI", "mm", "SSSS", "?", "SS", "ss")

var numbersOnly = regexp.MustCompile(`^(?:YYYY|YY|(?:FM)?(?:MM|DD)|HH24|MI|SS|[-/:. _])+$`)

// FromToChar converts a pattern in the notation ToChar whose fields are all numbers of the calendar or the clock.
func FromToChar(written string) (string, bool) {
	written = strings.ToUpper(written)
	pattern := toCharFields.Replace(written)
	return pattern, numbersOnly.MatchString(written) && !strings.Contains(pattern, "?")
}
