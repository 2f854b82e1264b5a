package binder

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// gap names the tables of a failed statement. A view stands for the tables
// behind it too, since the statement may read those.
func (s *session) gap(failed *ast.Failed, here site) *rel.Gap {
	gap := &rel.Gap{Code: failed.Code, Message: failed.Message, AnyTable: failed.AnyTable}
	seen := map[*catalog.Table]bool{}
	var add func(ast.TableName, site)
	add = func(name ast.TableName, at site) {
		table := s.find(name, at)
		if table == nil {
			gap.Tables = append(gap.Tables, s.qualify(name, at))
		} else if !table.Temporary {
			gap.Tables = append(gap.Tables, table.Name)
		}
		if table == nil || table.View == nil || seen[table] {
			return
		}
		seen[table] = true
		for _, definition := range append([]*catalog.Table{table}, table.Others...) {
			view, _ := definition.View.Load()
			if view == nil {
				continue
			}
			within := site{namespace: catalog.ParseNamespace(definition.View.Database), temporaries: definition.View.Temporaries}
			for _, inner := range view.Tables {
				if inner.Span != view.Name.Span {
					add(inner, within)
				}
			}
		}
	}
	for _, name := range failed.Tables {
		add(name, here)
	}
	for _, name := range failed.Targets {
		target := s.qualify(name, here)
		if table := s.find(name, here); table != nil && !table.Temporary {
			target = table.Name
		}
		gap.Targets = append(gap.Targets, target)
	}
	gap.Tables = append(gap.Tables, gap.Targets...)
	slices.Sort(gap.Tables)
	slices.Sort(gap.Targets)
	gap.Tables, gap.Targets = slices.Compact(gap.Tables), slices.Compact(gap.Targets)
	return gap
}

// targetsOf lists the tables that a statement may write.
func targetsOf(statement ast.Statement) []ast.TableName {
	switch st := statement.(type) {
	case *ast.QueryStatement, *ast.Assign, *ast.CreateRoutine, *ast.CallProcedure:
		return nil
	case *ast.Insert:
		var targets []ast.TableName
		for _, arm := range st.Arms {
			if arm.Table != nil {
				targets = append(targets, *arm.Table)
			}
		}
		return targets
	case *ast.Merge:
		return []ast.TableName{st.Target.Name}
	case *ast.CreateTable:
		return []ast.TableName{st.Name}
	case *ast.CreateView:
		return []ast.TableName{st.Name}
	}
	return statement.Mentions()
}
