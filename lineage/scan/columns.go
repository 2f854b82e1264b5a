package scan

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// A dbt model may ask for the columns of a table while it is rendered, which is before there is a catalog.
// It gets the answers of the last pass, and the scan is repeated until those are what the catalog says.

// mostPasses caps the chain of models that each ask for the columns of the one before. It also ends a cycle of them.
const mostPasses = 16

func (s *scanner) runUntilSettled(ctx context.Context) (*Summary, error) {
	first, err := s.run(ctx)
	last := first
	for pass := 1; err == nil && pass < mostPasses; pass++ {
		answers := s.columnAnswers()
		if maps.EqualFunc(answers, s.ties.Columns, maps.Equal) {
			break
		}
		s.ties.Columns = answers
		if err := s.setMeta(metaTies, s.ties); err != nil {
			return nil, err
		}
		s.costly.forget()
		last, err = s.run(ctx)
		if err == nil {
			last.Changed, last.Analysed = first.Changed, max(first.Analysed, last.Analysed)
		}
	}
	return last, err
}

// columnAnswers looks up the tables that files have asked for. It leaves out those of which nothing is known.
func (s *scanner) columnAnswers() map[string]map[string]string {
	answers := map[string]map[string]string{}
	for file, wants := range s.ties.Wants {
		for _, want := range wants {
			if !want.Table {
				continue
			}
			columns := s.columnsOf(want.Path, s.config.For(file).Database)
			if columns.Known == nil {
				continue
			}
			if answers[file] == nil {
				answers[file] = map[string]string{}
			}
			text, _ := json.Marshal(columns) // plain data, which cannot fail
			answers[file][want.Path] = string(text)
		}
	}
	return answers
}

func (s *scanner) columnsOf(written, database string) (columns ast.Columns) {
	if !strings.Contains(written, ".") {
		written = strings.ToLower(cmp.Or(database, "default")) + "." + written
	}
	table := s.index.Lookup(s.index.names.Of(catalog.ParseName(written)))
	if table == nil {
		return columns
	}
	columns.Complete = !table.Open
	for _, c := range table.Columns {
		if catalog.Unresolved(c.Name) {
			columns.Complete = false
		} else {
			columns.Known = append(columns.Known, ast.KnownColumn{Name: c.Name, Spelling: c.Spelling, Type: c.Type.String()})
		}
	}
	return columns
}
