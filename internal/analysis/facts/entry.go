package facts

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Entry is the index of one table's name: what each file declares of it, and
// what each does with it. Both lists are stored in order of file name.
type Entry struct {
	Name         string
	Declarations []Declared
	Mentions     []Mention
}

// AnyTable is the name under which statements are indexed that may touch any table at all.
const AnyTable = "${}"

// Declared is a packed catalog.Declaration.
type Declared struct {
	File   string
	Packed []byte
}

// Mention is what one file does with a name.
type Mention struct {
	File  string
	Roles Role
	// Read and Written are the columns that it names and no declaration lists, "*" included.
	Read, Written []string
}

// Role is a set of the things that a file may do with a name. The numbers are stored.
type Role int32

// The roles.
const (
	// Declares defines, alters or drops it.
	Declares Role = 1 << iota
	// Needs looks it up in order to declare something.
	Needs
	// LooksUp looks it up at all, even if it is not found, or from within a view.
	LooksUp
	Reads
	Writes
	// InGap names it in a statement that failed.
	InGap
	// ReadsOwn reads it after emptying it.
	ReadsOwn
	// Renames gives it, or a column of it, a new name, or gives its name to another table.
	Renames
	// CreatesWithoutCatalog creates it under a name that says no catalog.
	CreatesWithoutCatalog
	// Foreign knows it to lie in another system.
	Foreign
)

// Merge settles the declarations of one name. It returns nil if none of them defines the table.
func Merge(packed []Declared, scripts Scripts) (*catalog.Table, error) {
	declarations := make([]catalog.Declaration, len(packed))
	for i, d := range packed {
		var err error
		declarations[i], err = d.Unpack(scripts)
		if err != nil {
			return nil, err
		}
	}
	return catalog.Merge(declarations, nil), nil
}

// Files lists the files that have any of the roles.
func (e *Entry) Files(roles Role) []string {
	var files []string
	for _, m := range e.Mentions {
		if m.Roles&roles != 0 {
			files = append(files, m.File)
		}
	}
	return files
}

// Columns lists the declared columns, and after them, sorted, the others that
// statements name. It returns false if the name is no table: nothing defines, reads or writes it.
func (e *Entry) Columns(declared *catalog.Table) ([]string, bool) {
	if declared != nil && !declared.IsTable() {
		return nil, false
	}
	var named []string
	used := false
	for _, m := range e.Mentions {
		named, used = append(append(named, m.Read...), m.Written...), used || m.Roles&(Reads|Writes) != 0
	}
	slices.Sort(named)
	named = slices.DeleteFunc(slices.Compact(named), func(name string) bool { return name == catalog.Rest })
	if declared == nil {
		return named, used
	}
	return append(declared.ColumnNames(), named...), true
}
