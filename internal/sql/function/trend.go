package function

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
