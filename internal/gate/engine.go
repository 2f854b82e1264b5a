package gate

import (
	"cmp"
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// otherEngine tells of a statement that runs on a database server, about a table that a warehouse's job overwrites. An export
// often has the name of the table that it copies, and the graph has one node for both. It gives "" for any other statement.
func (s *side) otherEngine(at Place, table string) string {
	server := dialect.Of(s.outline(at.File).statementAt(at).dialect)
	if !server.Routines.Triggers {
		return ""
	}
	for _, w := range s.graph.Writers(table) {
		if !w.Overwrite {
			continue
		}
		written := placeOf(w.File, w.Place)
		if engine := dialect.Of(s.outline(w.File).statementAt(written).dialect); engine.Family == dialect.Default.Family {
			return fmt.Sprintf("this runs on %s, so it may mean a copy of the table that %s fills at %s", server.Title, engine.Title, written)
		}
	}
	return ""
}

// acrossWarehouses tells of a fault whose cause is written for one engine and whose victim for another, where each has tables of its own.
// A project that is kept for both has the same names twice. It gives "" for any other fault.
func (s *side) acrossWarehouses(cause, victim Place) string {
	if victim.File == "" || cause.File == victim.File {
		return ""
	}
	one, other := s.dialectAt(cause), dialect.Of(s.outline(victim.File).statementAt(victim).dialect)
	if !one.OwnTables || !other.OwnTables || one.Family == other.Family {
		return ""
	}
	return fmt.Sprintf("%s is for %s and %s for %s, so they may mean two tables", cause.File, one.Title, victim.File, other.Title)
}

// dialectAt gives that of the statement at a place, or of its file if there is none.
func (s *side) dialectAt(at Place) *dialect.Spec {
	return dialect.Of(cmp.Or(s.outline(at.File).statementAt(at).dialect, ast.Dialect(s.config.For(at.File).Dialect)))
}
