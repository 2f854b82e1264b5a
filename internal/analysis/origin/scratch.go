package origin

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// scratchTables holds the lasting tables that one connection has emptied or made anew.
// What it then reads from one is what it has written since, whoever else uses that name:
//
//	DROP TABLE IF EXISTS tmp.work;
//	CREATE TABLE tmp.work AS SELECT city FROM users;
//	INSERT INTO cities SELECT * FROM tmp.work;   -- gets nothing that another job put in tmp.work
type scratchTables map[string]emptying

type emptying struct {
	block ast.Block
	// since counts the file's writes before it.
	since int32
}

// refillingVerbs start the statements that write nothing themselves, and yet may bring rows into a table.
var refillingVerbs = []string{"restore", "undrop", "msck", "dfs", "rollback"}

// note takes in a statement, before which the file had made some writes.
func (s scratchTables) note(statement *rel.Statement, before int) {
	_, assigns := statement.Syntax.(*ast.Assign)
	if assigns || len(statement.Steps) > 0 || statement.Calling(function.SideEffect) != nil {
		// A variable's query is traced where the variable is used, by when the table may have been emptied again.
		s[""] = emptying{}
	}
	if inert, ok := statement.Syntax.(*ast.Inert); ok && slices.Contains(refillingVerbs, inert.Verb) {
		maps.DeleteFunc(s, func(name string, _ emptying) bool { return name != "" })
	}
	for _, name := range statement.Empties {
		s[name] = emptying{block: statement.Syntax.Head().Block, since: int32(before)}
	}
}

// mark says which tables a write of a statement reads only the file's own rows from.
func (s scratchTables) mark(w *facts.Write, statement *rel.Statement, temporaries temporaryTables) {
	_, hasVariables := s[""]
	throughTemporary := slices.ContainsFunc(w.Tables, func(t facts.TableSource) bool { return temporaries[t.Name] != nil })
	if hasVariables || throughTemporary {
		return
	}
	for i := range w.Tables {
		read := &w.Tables[i]
		if emptied, ok := s[read.Name]; ok && emptied.block.Precedes(statement.Syntax.Head().Block) && !mayReadHistory(statement, read.Name) {
			read.Own, read.Since = true, emptied.since
		}
	}
}

// mayReadHistory reports whether a statement may see rows that a table had before it was emptied: by time travel, a change feed or a branch.
func mayReadHistory(statement *rel.Statement, table string) (found bool) {
	for _, write := range statement.Writes {
		rel.Walk(write, func(n rel.Node) {
			scan, ok := n.(*rel.TableScan)
			if !ok || scan.Syntax == nil || scan.Table.Name != table {
				return
			}
			_, versioned := catalog.Written(scan.Syntax.Name).Versioned()
			found = found || versioned || scan.Syntax.Options || scan.Syntax.Changes
		})
	}
	return found
}
