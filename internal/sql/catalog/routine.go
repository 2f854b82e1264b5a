package catalog

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Routine is what is needed to bind the body of a function or procedure where it is called.
// A Source holds it in a Table without columns, under its RoutineName.
type Routine struct {
	// Load returns the statement that defines it and its file, or nil if they cannot be had.
	Load func() (*ast.CreateRoutine, *source.File)
	// Ordinal counts the definitions of routines before this one in its file.
	Ordinal int
	Dialect ast.Dialect
	// Database is the Namespace of the names in its body.
	Database string
	// Digest changes whenever its meaning may have.
	Digest string
}

// RoutineName keeps apart a table, its triggers, a function and a procedure of one name.
func RoutineName(name string, kind ast.RoutineKind) string {
	switch kind {
	case ast.Procedure:
		return name + " procedure()"
	case ast.InsertTrigger:
		return name + "'s insert trigger()"
	case ast.UpdateTrigger:
		return name + "'s update trigger()"
	case ast.DeleteTrigger:
		return name + "'s delete trigger()"
	default:
		return name + "()"
	}
}

// Called gives the name of a routine as it is called.
func Called(routine *Table) string {
	return strings.TrimSuffix(strings.TrimSuffix(routine.Name, "()"), " procedure")
}
