package binder

import (
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// gap names the tables of a failed statement. A view or a temporary table
// stands for the tables behind it too, since the statement may read those.
func (s *session) gap(failed *ast.Failed, here site) *rel.Gap {
	gap := &rel.Gap{Code: failed.Code, Message: failed.Message, AnyTable: failed.AnyTable}
	seen := map[*catalog.Table]bool{}
	var add func(ast.TableName, site)
	add = func(name ast.TableName, at site) {
		table := s.find(name, at)
		switch {
		case table == nil:
			gap.Tables = append(gap.Tables, s.qualify(name, at))
		case table.Temporary:
			gap.Tables = append(gap.Tables, s.stagedFrom(table.Name, map[string]bool{})...)
		default:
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
	slices.Sort(gap.Tables)
	gap.Tables = slices.Compact(gap.Tables) // or a chain of failed views, each of which reads the last one twice, would double them at each
	for _, name := range failed.Targets {
		target := s.qualify(name, here)
		if table := s.find(name, here); table != nil && !table.Temporary {
			target = table.Name
		} else if table != nil {
			put(&s.stagedByGaps, table.Name, slices.Clone(gap.Tables))
		}
		gap.Targets = append(gap.Targets, target)
	}
	if !failed.OnlyWrites {
		gap.Tables = append(gap.Tables, gap.Targets...)
	}
	slices.Sort(gap.Tables)
	slices.Sort(gap.Targets)
	gap.Tables, gap.Targets = slices.Compact(gap.Tables), slices.Compact(gap.Targets)
	return gap
}

// stagedFrom lists the lasting tables that a temporary one has been filled from.
func (s *session) stagedFrom(temporary string, seen map[string]bool) (tables []string) {
	seen[temporary] = true
	tables = slices.Clone(s.stagedByGaps[temporary])
	for _, w := range s.staged[temporary] {
		rel.Walk(w, func(n rel.Node) {
			scan, ok := n.(*rel.TableScan)
			switch {
			case !ok:
			case !scan.Table.Temporary:
				tables = append(tables, scan.Table.Name)
			case !seen[scan.Table.Name]:
				tables = append(tables, s.stagedFrom(scan.Table.Name, seen)...)
			}
		})
	}
	return tables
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

// hints lists the names that knownOnly leaves out of a text which may read them.
func (s *session) hints(mention *ast.Failed) (hints []rel.Hint) {
	if mention.OnlyWrites {
		return nil
	}
	here := site{namespace: s.namespace, temporaries: s.temporaries}
	for _, name := range mention.Tables {
		if s.find(name, here) == nil {
			hints = append(hints, rel.Hint{Span: mention.Span, Table: s.qualify(name, here)})
		}
	}
	return hints
}

// knownOnly keeps the names of a text that is not read which are those of known tables, and warns of them. It returns nil if none is.
func (s *session) knownOnly(mention *ast.Failed) ast.Statement {
	here := site{namespace: s.namespace, temporaries: s.temporaries}
	isUnknown := func(name ast.TableName) bool { return s.find(name, here) == nil }
	known := *mention
	known.Tables = slices.DeleteFunc(slices.Clone(mention.Tables), isUnknown)
	known.Targets = slices.DeleteFunc(slices.Clone(mention.Targets), isUnknown)
	if len(known.Tables) == 0 {
		return nil
	}
	names := s.qualify(known.Tables[0], here)
	if more := len(known.Tables) - 1; more > 0 {
		names += " and " + strconv.Itoa(more) + " more"
	}
	known.Message += ", and it names " + names
	s.report(source.Warning, source.Diagnostic{
		Code: known.Code, Span: known.Span, Message: known.Message,
		Help: "what it does with them is not known; if it never runs, list it under exclude in bloodline.yaml",
	})
	if known.OnlyWrites {
		known.Tables = nil
	}
	return &known
}
