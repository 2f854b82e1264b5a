package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// namesStorage finds the clauses that put a table over files, or over another table, which the statement chooses.
var namesStorage = dialect.NewPattern(`(?i)\blocation\s*['"$]|\boptions\s*\(|\bstored\s+by\b|['"]path['"]\s*=|\b(union|connection)\s*=|` +
	`\bdata\s+directory\b|\bimport\s+(partition\s[^;]*)?tablespace\b|location\s*=|'connector'\s*=|\bengine\s*=\s*(mysql|odbc|jdbc|hive|iceberg|hudi|olap_external|file|broker)\b|\bunion\s*\(|\bengine\s*=?\s*(merge|mrg_myisam|federated|connect|spider)\b`)

// ReachesStorage reports whether a statement gives a table rows that no plan shows,
// by naming files or a connection. They could be those of any other table.
func ReachesStorage(file *source.File, st *rel.Statement) bool {
	at := st.Span
	switch syntax := st.Syntax.(type) {
	case *ast.Load:
		return true
	case *ast.CreateView:
		return syntax.Query == nil
	case *ast.AlterTable:
		return len(syntax.Attaches) > 0
	case *ast.CreateTable:
		if len(syntax.Parents) > 0 || syntax.OptionsOf != nil {
			return true
		}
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
	return namesStorage.Matches(file.Slice(at))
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

// calls refuses those that read files or run code. The author of a lasting view is trusted with them.
func (s *screener) calls(st *rel.Statement) {
	for _, call := range st.Calls {
		switch {
		case call.InView || !call.Def.Has(function.ReadsOutside):
		case call.Def == function.Script:
			s.fault(call.Span, CodeUnverifiable, "TRANSFORM runs a program, which could read any table's files", "")
		default:
			s.fault(call.Span, CodeUnverifiable, call.Name+" reads files or runs code, and so could get at any table", "")
		}
	}
}

// ShownPartitions lists the scans whose partitions a statement may see in the names of their files.
func ShownPartitions(st *rel.Statement) (scans []*rel.TableScan) {
	if st.Calling(function.ShowsFiles) == nil {
		return nil
	}
	for _, write := range st.Writes {
		rel.Walk(write, func(n rel.Node) {
			if scan, ok := n.(*rel.TableScan); ok && !scan.Table.Temporary {
				scans = append(scans, scan)
			}
		})
	}
	return scans
}

// PartitionColumns lists those of a table. Without DDL, any column may be one.
func PartitionColumns(table *catalog.Table) (names []string) {
	for _, c := range table.Columns {
		if c.Partition {
			names = append(names, c.Name)
		}
	}
	if table.Kind == catalog.Undeclared {
		return []string{catalog.Rest}
	}
	return names
}

// definitionTables are the tables of information_schema that hold only names and definitions.
var definitionTables = strings.Fields(`character_sets check_constraints collations column_privileges columns engines events key_column_usage
	parameters referential_constraints routines schemata statistics table_constraints table_privileges tables triggers views`)

// HoldsOthersValues reports whether a table is one of an engine's own, in which the values of other tables may show.
func HoldsOthersValues(table *catalog.Table, in ast.Dialect) bool {
	parts := strings.Split(table.Name, ".")
	if table.Kind != catalog.Undeclared || len(parts) < 2 {
		return false
	}
	database, name := parts[len(parts)-2], parts[len(parts)-1]
	if slices.ContainsFunc(dialect.Of(in).Masks.SystemPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return true
	}
	return slices.Contains(dialect.Of(in).Masks.SystemDatabases, database) && (database != "information_schema" || !slices.Contains(definitionTables, name))
}

var replaces = dialect.NewPattern(`(?i)\b(replace|refresh|alter)\b`)

// ReplacesDefinition reports whether a statement that defines a name takes the place of whatever has it.
func ReplacesDefinition(file *source.File, st *rel.Statement, name ast.TableName) bool {
	return replaces.Matches(cmp.Or(st.File, file).Slice(rel.Span{Start: st.Start, End: name.Start}))
}
