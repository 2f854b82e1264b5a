package mysql

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// partitionSpan gives the most days that one partition covers, from the expression and the bounds that follow PARTITION BY RANGE.
// It is 0 if they do not show that.
func (p *parser) partitionSpan() int {
	var words []string
	list := p.after(p.pos)
	for i := p.pos; i < list; i++ {
		words = append(words, strings.ToLower(p.text(i)))
	}
	switch has := func(word string) bool { return slices.Contains(words, word) }; {
	case has("day"), has("dayofmonth"):
	case has("month"), has("year_month"):
		return 31
	case has("year"):
		return 366
	}
	longest, last := 0, 0
	for i, end := list, p.after(list); i < end; i++ {
		if day := dayOfBound(strings.Trim(p.text(i), `'"`)); day > 0 {
			if last > 0 {
				longest = max(longest, day-last)
			}
			last = day
		}
	}
	return longest
}

// dayOfBound reads a date, or the number that TO_DAYS or UNIX_TIMESTAMP gives for one, as days since 1970. It gives 0 for any other text.
func dayOfBound(bound string) int {
	const secondsPerDay, toDaysOf1970 = 24 * 60 * 60, 719_528
	number, err := strconv.Atoi(bound)
	switch {
	case err == nil && len(bound) == 6 && number > toDaysOf1970:
		return number - toDaysOf1970
	case err == nil && len(bound) == 10:
		return number / secondsPerDay
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if day, err := time.Parse(layout, bound[:min(len(bound), len(layout))]); err == nil {
			return int(day.Unix() / secondsPerDay)
		}
	}
	return 0
}
