package catalog

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Note is what a file says of tables that other files may define. A Source holds
// it in a Table without columns, and the notes of all files under one name add up.
type Note struct {
	Ties       []Tie
	Collations []ast.DefaultCollation
	// Retention takes the place of a table's RetentionDays, unless it is nil.
	Retention *int
}

// CollationsName is the name of the notes that hold default collations.
const CollationsName = "all tables' collations()"

// PurgedFolders is looked up by each file that deletes a folder, so that the graph can list those files.
const PurgedFolders = "all deleted folders()"

// TiesName gives the name of the notes that hold a table's ties.
func TiesName(table string) string { return table + "'s ties()" }

// DependentsName gives the name of the notes that tie a table to the views that read it.
func DependentsName(table string) string { return table + "'s dependents()" }

// RetentionName gives the name of the notes that alter a table's retention.
func RetentionName(table string) string { return table + "'s retention()" }

// Tie leads a change of one table's rows on to Table.
type Tie struct {
	Kind  TieKind
	Table string
	// Key is Table's foreign key, for ReferredToBy. Its Parent is not kept.
	Key ast.ForeignKey
}

// TieKind says what a table is to the one at the other end of a tie.
type TieKind uint8

// The kinds. The numbers are stored.
const (
	ReferredToBy TieKind = iota
	PartitionedInto
	PartitionOf
	InheritedBy
	RenamedFrom
	RenamedTo
	HeirOf
	ReadBy
)

// IsTable reports whether it is a table or a view, and not a routine or a note.
func (t *Table) IsTable() bool { return t.Routine == nil && t.Note == nil }

// Notes adds up the notes of all files under one name. The receiver may be nil.
func (t *Table) Notes() (all Note) {
	if t == nil || t.Note == nil {
		return all
	}
	all = *t.Note
	for _, other := range t.Others {
		shortest := all.Retention
		all = all.With(*other.Note)
		if shortest != nil && *shortest > 0 && (*all.Retention == 0 || *shortest < *all.Retention) { // files have no order
			all.Retention = shortest
		}
	}
	return all
}

// With gives the sum of a note and a later one.
func (n Note) With(more Note) Note {
	return Note{
		Ties:       slices.Concat(n.Ties, more.Ties),
		Collations: slices.Concat(n.Collations, more.Collations),
		Retention:  cmp.Or(more.Retention, n.Retention),
	}
}
