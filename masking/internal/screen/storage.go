package screen

import (
	"regexp"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// namesStorage finds the clauses that put a table over files, or over another table, which the statement chooses.
var namesStorage = regexp.MustCompile(`(?i)\blocation\s*['"$]|\boptions\s*\(|\bstored\s+by\b|['"]path['"]\s*=|\b(union|connection)\s*=|` +
	`\bunion\s*\(|\bengine\s*=?\s*(merge|mrg_myisam|federated|connect|spider)\b`)

// ReachesStorage reports whether a statement gives a table rows that no plan shows,
// by naming files or a connection. They could be those of any other table.
func ReachesStorage(file *source.File, st *rel.Statement) bool {
	at := st.Span
	switch syntax := st.Syntax.(type) {
	case *ast.Load:
		return true
	case *ast.CreateView:
		return syntax.Query == nil
	case *ast.CreateTable:
		if syntax.Query != nil {
			at.End = max(at.Start, syntax.Query.Start)
		}
	case *ast.Inert:
		if syntax.Verb != "alter" {
			return false
		}
	default:
		return false
	}
	return namesStorage.MatchString(file.Slice(at))
}

// storage refuses a temporary name for files, which is only another way to read them by their path.
func (s *screener) storage(st *rel.Statement) {
	table, _ := st.Syntax.(*ast.CreateTable)
	view, _ := st.Syntax.(*ast.CreateView)
	if (table != nil && table.Temporary || view != nil && view.Temporary) && ReachesStorage(s.file, st) {
		s.fault(st.Span, CodeUnverifiable, "this reads files or a connection, which could be those of any table", "read them through a table")
	}
}

// tableFunctions refuses those that may read a table which they are given as text, as table_changes and read_files do.
func (s *screener) tableFunctions(st *rel.Statement) {
	for _, call := range st.Wording.TableFunctions {
		if call.Def.Class != function.Generator && call.Def.Class != function.Table {
			s.fault(call.Span, CodeUnverifiable, "what the table function "+call.Name+" reads cannot be seen", "read the table itself, or through a view")
		}
	}
}
