package gate

import (
	"fmt"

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
