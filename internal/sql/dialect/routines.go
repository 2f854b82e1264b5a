package dialect

import (
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// Routines says which calls may be of a routine that users have written in SQL, and whose body may read tables.
type Routines struct {
	// Unknown says which calls are taken for such a routine's, if no definition is found.
	Unknown UnknownCalls
	// Overloads is true if routines of one name may differ in their parameters.
	Overloads bool
	// Triggers is true if a change of rows may run a routine, or set off the action of a foreign key.
	Triggers bool
	// CascadesFire is true if such an action runs the triggers of the table that it changes.
	CascadesFire bool
	// AddsColumn is the function that adds a column to a table, given their names, or "".
	AddsColumn string
	// builtins holds the names of the engine's own functions, which no routine can take. It is nil if they are not listed.
	builtins func() map[string]bool
	// withCatalogue is true if the catalogue's functions count beside those.
	withCatalogue bool
	// procedures start the names of the engine's own procedures, which read no table.
	procedures []string
	// families start the names of more of them.
	families []string
}

// UnknownCalls is a choice of calls.
type UnknownCalls uint8

// The choices.
const (
	// NoUnknownCalls is for an engine whose functions are all written in other languages.
	NoUnknownCalls UnknownCalls = iota
	// QualifiedCalls are those that name a database, or stand where a table would. Programs register many other functions.
	QualifiedCalls
	AllUnknownCalls
)

func listed(names string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for name := range strings.FieldsSeq(names) {
			set[name] = true
		}
		return set
	})
}

// IsBuiltin reports whether the engine supplies a function. If its own are not listed, the catalogue's count.
func (r *Routines) IsBuiltin(name string) bool {
	if r.builtins == nil {
		return function.Named(name) != function.Unknown
	}
	return r.builtins()[name] || r.withCatalogue && function.Named(name) != function.Unknown || slices.ContainsFunc(r.families, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsSystemProcedure reports whether a name is that of one of the engine's own procedures.
func (r *Routines) IsSystemProcedure(name string) bool {
	return slices.ContainsFunc(r.procedures, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
