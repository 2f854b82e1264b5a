package partitions

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file bounds a value by a list that it is in.

// mostValues caps the list of values that a column is taken through one by one.
const mostValues = 370

var (
	// sequences are the functions that count from their first argument to their second.
	sequences = strings.Fields("sequence generate_series generate_array generate_date_array generate_timestamp_array")
	equalsAny = ast.OtherOp("= any")
)

// generated says what comes out of explode(array(1, 7, 30)), unnest(sequence(first, last)) and their like.
func (w *walker) generated(n *rel.Generate) []*term {
	if n.Call == nil || n.Script || n.Call.Rule != nil || len(n.Columns) == 0 {
		return nil
	}
	var list rel.Expr
	switch call, alone := n.Call, len(n.Columns) == 1; {
	case len(call.Args) == 1 && (strings.Contains(call.Name, "explode") || call.Name == "unnest" && alone):
		list = call.Args[0]
	case call.Name == "generate_series" && alone:
		list = call
	}
	if found := w.among(slot(n.Columns[len(n.Columns)-1].ID), list); found != nil {
		return []*term{found}
	}
	return nil
}

// contained gives what x = ANY (list) or array_contains(list, x) says of x, or nil.
func (w *walker) contained(e rel.Expr) *term {
	if op, ok := e.(*rel.Operation); ok && op.Op == equalsAny && len(op.Args) == 2 {
		return w.among(w.value(op.Args[0]), op.Args[1])
	}
	if call, ok := e.(*rel.Call); ok && call.Rule == nil && len(call.Args) == 2 && (call.Name == "array_contains" || call.Name == "contains") {
		return w.among(w.value(call.Args[1]), call.Args[0])
	}
	return nil
}

// among gives what holds of an element of a list. It returns nil unless the list is written out, or is a sequence, and reads no column.
func (w *walker) among(element *term, of rel.Expr) *term {
	list, ok := of.(*rel.Call)
	if !ok || len(list.Args) == 0 {
		return nil
	}
	values := w.values(list.Args)
	isSequence := slices.Contains(sequences, list.Name) && len(values) >= 2
	if datefilter.Apply("", values...).Has(datefilter.Slot) || list.Name != "array" && !isSequence {
		return nil
	}
	if isSequence {
		first, firstErr := strconv.Atoi(values[0].Text)
		last, lastErr := strconv.Atoi(values[1].Text)
		if firstErr != nil || lastErr != nil || max(first, last)-min(first, last) >= mostValues {
			return datefilter.Apply(">=", element, datefilter.Apply("least", values[:2]...))
		}
		values = nil
		for i := min(first, last); i <= max(first, last); i++ {
			values = append(values, datefilter.Int(i))
		}
	}
	for i, value := range values {
		values[i] = datefilter.Apply(same, element, value)
	}
	return datefilter.Either(values...)
}
