// Package function is the catalogue of SQL functions: one Def for each, which holds
// all that any analysis knows of it. The binder resolves each call to a Def once, and
// analyses ask that Def, never the name as it was written.
package function

// Def describes one function. The zero value of each field claims nothing.
type Def struct {
	// Name is the canonical name, under which evaluators list it and graphs store it.
	Name string
	// Aliases are its other names in every dialect, with the same arguments in the same order.
	Aliases []string
	Class   Class
	// Roles has the role of each argument; the last one repeats.
	Roles []Role
	// RoleIn replaces Roles where they depend on the number of arguments.
	RoleIn func(i, count int) Role
	Nulls  Nulls
	Key    KeyOperation
	Clock  Clock
	// Trends says how the result moves as each argument grows; the last one repeats.
	Trends []Trend
	Result Result
	Length Length
	Lambda Lambda
	Output Output
	Traits Traits
}

// Class says over what a function works.
type Class uint8

// The classes.
const (
	// Scalar works within one row.
	Scalar Class = iota
	// Aggregate works across the rows of a group or a window.
	Aggregate
	// Ranking numbers the rows of a window, and reads no values.
	Ranking
	// Generator makes rows or several columns, even in a select list.
	Generator
	// Table stands where a table would, and reads nothing but its arguments.
	Table
	// VirtualColumn is a name that every table has without declaring it.
	VirtualColumn
)

// Role is what a function does with one argument.
type Role uint8

// The roles.
const (
	// Computed arguments feed the result in some way that keeps none of their keys.
	Computed Role = iota
	// Passed arguments may become the result, with their keys where they were.
	Passed
	// Collected arguments become elements of the result.
	Collected
	// Tested arguments only choose among the others.
	Tested
	// Ignored arguments are read but give no edge.
	Ignored
)

// Nulls says when the result is NULL.
type Nulls uint8

// The rules for NULL.
const (
	// NeverNull functions always give a value.
	NeverNull Nulls = iota + 1
	// Strict functions give NULL for a NULL argument, and perhaps for others.
	Strict
	// Preserving functions give NULL exactly when an argument is NULL.
	Preserving
	// Skipping aggregates give NULL only for a group that has nothing else.
	Skipping
)

// KeyOperation is what a function does with the keys inside a value.
type KeyOperation uint8

// The key operations. Those that read take the value first and the path or key second.
const (
	// ReadText gives the value at a JSON path, as text without quotes.
	ReadText KeyOperation = iota + 1
	// ReadJSON gives the value at a JSON path, as JSON. With more paths it gives a list.
	ReadJSON
	// ReadVariant gives the value at a JSON path, cast to the type in a third argument.
	ReadVariant
	// ReadElement is a subscript that counts from 1.
	ReadElement
	// Unquote takes the quotes off a JSON string.
	Unquote
	// Parse turns JSON text into a value with the same keys.
	Parse
	// ParseBySchema turns JSON text into the type that its second argument spells.
	ParseBySchema
	// Serialise turns a value into JSON text.
	Serialise
	// BuildStruct takes names and values by turns. The names are read in any letter case.
	BuildStruct
	// BuildMap takes keys and values by turns.
	BuildMap
	// MapElements gives a list of what its lambda makes of each element.
	MapElements
	// ReadSteps and ReadStepsAsText take each step of a path as an argument. The binder makes ReadJSON or ReadText of them.
	ReadSteps
	ReadStepsAsText
	// ReadSubscript is value[key], and BuildFromColumns an object of its arguments under their own names. The binder makes those of them.
	ReadSubscript
	BuildFromColumns
)

// Clock is the time that a function tells when it is called without arguments.
type Clock uint8

// The clocks.
const (
	Today Clock = iota + 1
	Now
	EpochSeconds
)

// Result is as much of the result's type as names depend on. Without one, the type
// follows from the Passed or Collected arguments.
type Result uint8

// The results.
const (
	Text Result = iota + 1
	BigInt
	TextList
	AnyList
	TextMap
	AnyMap
	// LikeFirst is the type of the first argument.
	LikeFirst
	// ValuesOfFirst is a list of the values of the first argument.
	ValuesOfFirst
)

// Length names the arguments of which the result's length tells no more than their
// own lengths. Masking may then hide the result's characters and keep its length.
type Length uint8

// The rules for length.
const (
	OfAll Length = iota + 1
	OfFirst
	// OfPassed is the arguments whose role is Passed.
	OfPassed
	// OfExtreme is the one value that a comparison of them all picks.
	OfExtreme
)

// Lambda is what a higher-order function passes to its lambda.
type Lambda uint8

// The inputs of a lambda.
const (
	EachElement Lambda = iota + 1
	// TwoElements are both from the first argument, as for a comparator.
	TwoElements
	// ZippedElements are one from each of the first two arguments.
	ZippedElements
	EachEntry
)

// Output is the columns that a Generator or a Table function gives.
type Output uint8

// The outputs.
const (
	// Elements are those of a list, or the keys and values of a map.
	Elements Output = iota + 1
	// ZippedLists are the elements of each argument, side by side.
	ZippedLists
	NumberedElements
	VariantEntries
	// Fields are those of each struct in a list.
	Fields
	// Sequence is one column of numbers.
	Sequence
	// Tuple is one row, with a column for each key after the first argument.
	Tuple
	// Stacked deals the arguments into as many rows as the first says.
	Stacked
	// ListValues are the elements of each argument side by side, in columns that are named after the function.
	ListValues
	// SpreadLists is ListValues with two columns for a map, and one for each field of a list of structs.
	SpreadLists
	// Entries are the keys and values of a document, and Items the values of a JSON array.
	Entries
	Items
	// OneValue is one column that is computed from all the arguments.
	OneValue
	// Record has, for each column that the call declares, the key of that name. Records has it for each element.
	Record
	Records
	// Flattened is seq, key, path, index, value and this, for each entry of a document or element of a list.
	Flattened
	// NumberedParts is seq, index and value, for each part of a text.
	NumberedParts
	NoColumns
)

// Traits is a set of facts that are true of few functions.
type Traits uint32

// The traits.
const (
	// Internal functions are made by the binder, or reached through an Overlay. No SQL names them.
	Internal Traits = 1 << iota
	// Bare functions may be called by their canonical name without parentheses.
	Bare
	// Native functions are in Spark and Hive under their canonical name, and repeat their results.
	Native
	// Volatile functions give another value at each call.
	Volatile
	// Session functions tell something of the connection, such as its user.
	Session
	// Counts gives the number of values, and so 0 for none.
	Counts
	// ComparesOnly learns no more of values than which are equal, or NULL.
	ComparesOnly
	// Hides gives a result that does not show its argument.
	Hides
	// Grouping tells which keys a grouping set leaves out.
	Grouping
	// OrdersValues takes its values from WITHIN GROUP (ORDER BY ...).
	OrdersValues
	// Statistic is a measure of the spread of one number.
	Statistic
	// PicksRow gives, in a window, the value of one other row.
	PicksRow
	// ByPosition tells apart rows that tie in a window's order.
	ByPosition
	// Ordinal gives whole numbers that start at 1 in each partition.
	Ordinal
	// Outer keeps, with NULLs, a row from which it generates none.
	Outer
	// TimeWindow is a grouping key that may be referred to by the function's name.
	TimeWindow
	// RaisesInput may fail with a message that quotes its whole argument.
	RaisesInput
	// Patterned takes a date pattern second. Its Trends hold only for one that sorts as dates do.
	Patterned
	// Formats writes a time as text, in that pattern.
	Formats
	// Shifts moves the date in its first argument by an amount.
	Shifts
	// Weekly depends on the day of the week.
	Weekly
	// Remainder repeats as its first argument grows.
	Remainder
	// DatePart is a field of EXTRACT, of the same name.
	DatePart
	// Extracts takes the name of a DatePart, and then a date.
	Extracts
	// AnyShape takes simple values and complex ones alike.
	AnyShape
	// Keeps gives a result from which all of each argument can be read.
	Keeps
	// ReadsOutside reads files or runs code, and so may get at any table's data.
	ReadsOutside
	// ShowsFiles gives the path of a row's file, which spells out the values of its partition.
	ShowsFiles
	// SideEffect leaves a trace of each row that it is evaluated on, whether or not the row is returned.
	SideEffect
	// Transparent gives its first argument as it is.
	Transparent
)

// Notable are the traits for which a statement lists its calls, since they matter even where no output needs them.
const Notable = ReadsOutside | ShowsFiles | SideEffect

// Has reports whether the function has any of some traits.
func (d *Def) Has(traits Traits) bool { return d.Traits&traits != 0 }

// Role gives the role of argument i, counted from 0, in a call with count arguments.
func (d *Def) Role(i, count int) Role {
	switch {
	case d.RoleIn != nil:
		return d.RoleIn(i, count)
	case len(d.Roles) == 0:
		return Computed
	}
	return d.Roles[min(i, len(d.Roles)-1)]
}

// Trend gives the trend of the result in argument i, counted from 0.
func (d *Def) Trend(i int) Trend {
	if len(d.Trends) == 0 {
		return Erratic
	}
	return d.Trends[min(i, len(d.Trends)-1)]
}

// IsStrict reports whether any NULL argument makes the result NULL.
func (d *Def) IsStrict() bool { return d.Nulls == Strict || d.Nulls == Preserving }
