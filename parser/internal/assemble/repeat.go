package assemble

import (
	"reflect"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// occurrence is a statement in the state that the statements before it have left.
type occurrence struct {
	statement ast.Statement
	// after is the last statement that changed that state, or nil.
	after *occurrence
}

// withoutRepeats drops each statement that has already been met in the same
// state. A script runs the same text in several branches, and a template gives
// the same statement in each of its renderings.
func withoutRepeats(units []*ast.Unit) []*ast.Unit {
	type place struct {
		span     source.Span
		dialect  ast.Dialect
		database string
		after    *occurrence
	}
	if len(units) == 1 && slices.IsSortedFunc(units[0].Statements, strictlyByPlace) {
		return units
	}
	seen := map[place][]*occurrence{}
	return slices.DeleteFunc(units, func(unit *ast.Unit) bool {
		if len(unit.Outputs) > 0 { // the same query may be saved in another file
			return false
		}
		var state *occurrence
		repeated := true
		unit.Statements = slices.DeleteFunc(unit.Statements, func(s ast.Statement) bool {
			at := place{s.Range(), unit.Dialect, unit.Database, state}
			earlier := latest(seen[at])
			if unit.HasFrames && s.Head().Block == ast.UnknownBlock { // a DataFrame is costly to compare, and a retry repeats the latest
				earlier = earlier[max(0, len(earlier)-1):]
			}
			i := slices.IndexFunc(earlier, func(o *occurrence) bool { return reflect.DeepEqual(o.statement, s) })
			this := &occurrence{s, state}
			if i >= 0 {
				this = earlier[i]
			} else {
				seen[at], repeated = append(seen[at], this), false
			}
			if changesState(s) {
				state = this
				return false
			}
			_, isSet := s.(*ast.Set)
			return i >= 0 && !isSet
		})
		return repeated
	})
}

// latest gives those that are worth comparing with, so that a long loop costs little: fewer, once many have been different.
func latest(earlier []*occurrence) []*occurrence {
	const usual, many, few = 64, 256, 2
	if len(earlier) > many {
		return earlier[len(earlier)-few:]
	}
	return earlier[max(0, len(earlier)-usual):]
}

// strictlyByPlace sorts by place, and takes two at one place to be out of order.
func strictlyByPlace(a, b ast.Statement) int {
	if a.Range().Start <= b.Range().Start {
		return -1
	}
	return 1
}

// changesState reports whether a statement changes what the names in later ones mean.
func changesState(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.Assign, *ast.CreateRoutine: // the statements of a routine's body name its parameters
		return true
	default:
		return ast.ChangesSession(statement)
	}
}
