package facts

// Kind says how a source reaches a column or a table's rows. The numbers are stored: add new ones last.
type Kind uint8

// The kinds. The first three are in order of strength.
const (
	Identity Kind = iota
	Transformation
	Aggregation
	Conditional
	Window
	Filter
	Join
	GroupBy
	Sort
	// Touch is a column that is read and gives no edge: a DISTRIBUTE BY key, an ignored argument.
	Touch
)

var kindNames = [...]string{"identity", "transformation", "aggregation", "conditional", "window", "filter", "join", "group_by", "sort", "touch"}

func (k Kind) String() string { return kindNames[min(k, Touch)] }

// Origin reports whether the value itself comes from the source, which does not merely affect it.
func (k Kind) Origin() bool { return k <= Aggregation }

// OfRows reports whether the source decides which rows there are, or their order.
func (k Kind) OfRows() bool { return k >= Filter && k <= Sort }

// Then gives the kind of a step of kind k followed by one of kind next. What
// is only tested stays so, however the outcome of the test is used.
func (k Kind) Then(next Kind) Kind {
	switch {
	case k == Touch:
		return Touch
	case !next.Origin():
		return next
	}
	return max(k, next)
}
