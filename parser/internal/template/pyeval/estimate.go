package pyeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

// A date that is counted from an unknown one, as parse(argv[1]) - timedelta(7) is, stays Unknown.
// But it keeps an estimate: the date that it would be if the unknown one were the run date.

// takesDate lists the functions whose first argument is a date or its text.
var takesDate = strings.Fields("strptime strftime parse fromisoformat to_datetime from_format ds_add ds_format")

// assumedDate gives the Date that an unknown value is estimated to be. It returns nil for a known value.
func (e *Evaluator) assumedDate(v *Value) *Value {
	date, isUnknown := e.Env.EstimateOf(v.Str())
	if v.Is(Unknown) {
		date, isUnknown = v.Date(), true
	}
	if !isUnknown {
		return nil
	}
	return midnight("", date, cmp.Or(date.Pattern, datefmt.Dashed))
}

// withEstimate gives a new Unknown the date of another value, if that is a Date or its text.
func (e *Evaluator) withEstimate(result, assumed *Value) *Value {
	date, isDate := e.Env.DateOf(assumed.Str())
	if assumed.Is(Date) {
		date, isDate = assumed.Date(), true
	}
	if isDate && date.Pattern != "" {
		result.date = &date
	}
	return result
}

// estimateShift adds an estimate to the unknown result of moving an unknown date by a Duration.
func (e *Evaluator) estimateShift(result *Value, op string, left, right *Value) *Value {
	date := e.assumedDate(left)
	if date == nil || !right.Is(Duration) {
		return result
	}
	return e.withEstimate(result, e.dateArithmetic(op, date, right))
}

// estimateCall adds an estimate to the unknown result of a call that moves an unknown date, or writes or reads one that has been moved.
func (e *Evaluator) estimateCall(result *Value, call *Call) *Value {
	receiver, first := call.Receiver, call.Arg(0)
	moves := strings.HasPrefix(call.Method, "minus") || strings.HasPrefix(call.Method, "plus") || call.Method == "subtract" || call.Method == "shift"
	if receiver.Is(Unknown) && (receiver.date != nil || moves) {
		assumed := *call
		assumed.Receiver = e.assumedDate(receiver)
		return e.withEstimate(result, e.method(&assumed, call.Site()))
	}
	isEstimated := first.Is(Unknown) && first.date != nil || e.Env.HasEstimate(first.Str())
	if !isEstimated && call.Method != "ds_add" || len(call.Args) == 0 || !slices.Contains(takesDate, call.Method) {
		return result
	}
	date := e.assumedDate(first)
	if date == nil {
		return result
	}
	assumed := *call
	assumed.Args = append([]*Value{date}, call.Args[1:]...)
	return e.withEstimate(result, e.dateFunction(&assumed, call.Site()))
}
