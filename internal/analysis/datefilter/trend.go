package datefilter

// Trend is how a value moves as something that it depends on grows.
type Trend int8

// The trends. Rising and Falling allow a value to stay level.
const (
	Falling Trend = -1
	Level   Trend = 0
	Rising  Trend = 1
	Erratic Trend = 2
)

// Plus gives the trend of a sum.
func (t Trend) Plus(other Trend) Trend {
	switch {
	case t == Level:
		return other
	case other == Level || other == t:
		return t
	}
	return Erratic
}

// Times gives the trend of a value that has the trend outer in something whose trend is t.
func (t Trend) Times(outer Trend) Trend {
	switch {
	case t == Level:
		return Level
	case t == Erratic || outer == Erratic:
		return Erratic
	}
	return t * outer
}

// TrendIn gives the trend of a term in its argument i.
func (t *Term) TrendIn(i int) Trend {
	switch t.Op {
	case "-", "date_sub", "subdate", "datediff", "date_diff", "timestampdiff":
		if i == 1 { // also the start in datediff(unit, start, end)
			return Falling
		}
		return Rising
	case "+", "date_add", "adddate", "dateadd", "timestampadd", "add_months", "floor", "ceil", "greatest", "least", Numeric, Interval:
		return Rising
	case "trunc", "last_day", "next_day", "to_date", "date", "to_days", "unix_timestamp", "year":
		if i == 0 && (len(t.Args) == 1 || t.Op == "trunc" || t.Op == "next_day" || sortable(t.Args[1])) {
			return Rising
		}
	case "date_format", "from_unixtime":
		if i == 0 && len(t.Args) == 2 && sortable(t.Args[1]) {
			return Rising
		}
	case "*", "/", "div":
		if by := t.Args[1]; i == 0 && by.Op == Number && by.Text[0] != '-' {
			return Rising
		}
	case Cast:
		if t.Text == "date" || t.Text == "timestamp" {
			return Rising
		}
	}
	return Erratic
}

// sortable reports whether dates written in a pattern sort as the dates do.
func sortable(pattern *Term) bool {
	list, ok := fields(pattern.Text)
	order := "yMdHms"
	for _, f := range list {
		if f.letter == 0 {
			continue
		} else if order == "" || f.letter != order[0] || f.width < 2 || f.letter == 'y' && f.width < 4 {
			return false
		}
		order = order[1:]
	}
	return ok && pattern.Op == Text
}
