package datefilter

import (
	"slices"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// Value is a partition column with one of its values, as a literal of SQL.
type Value struct{ Column, Literal string }

// ValuesAt spells the partition that holds a moment. A column of hours is left out.
func (l *Layout) ValuesAt(at time.Time) (values []Value) {
	for _, c := range l.columns {
		if c.isHour() {
			continue
		}
		literal, _ := l.value(c.name, timestampOf(at)).text()
		if !c.numeric && c.pattern != asEpoch {
			literal = "'" + literal + "'"
		}
		values = append(values, Value{Column: c.name, Literal: literal})
	}
	return values
}

// Pattern gives that of the column which tells a partition's day, if there is just one and it holds text or numbers. It is otherwise "".
func (l *Layout) Pattern() string {
	if len(l.columns) != 1 || l.HoldsTimes() || l.columns[0].pattern == asEpoch {
		return ""
	}
	return l.columns[0].pattern
}

// HoldsTimes reports whether the partitions have one column, of dates or timestamps.
func (l *Layout) HoldsTimes() bool {
	return len(l.columns) == 1 && (l.columns[0].pattern == asDate || l.columns[0].pattern == asTimestamp)
}

// SpanDays is the most days that a partition covers, if it is coarser than its column. It is otherwise 0.
func (l *Layout) SpanDays() int { return l.spanDays }

// Sorts reports whether one column tells a partition's day, in values that sort as time does.
func (l *Layout) Sorts() bool {
	days := slices.DeleteFunc(slices.Clone(l.columns), func(c timeColumn) bool { return c.isHour() })
	return len(days) == 1 && (slices.Contains([]string{asDate, asTimestamp, asEpoch}, days[0].pattern) || datefmt.Sortable(days[0].pattern))
}

// SplitsDays reports whether ValuesAt gives more than one value in a day.
func (l *Layout) SplitsDays() bool {
	return slices.ContainsFunc(l.columns, func(c timeColumn) bool {
		return !c.isHour() && (c.pattern == asTimestamp || c.pattern == asEpoch || strings.Contains(c.pattern, "H"))
	})
}
