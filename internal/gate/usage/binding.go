package usage

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Name is an unqualified name in a subquery, with what it resolved to.
type Name struct {
	Column string
	// Relations names those that the subquery itself reads.
	Relations string
	// Outer is true if it is a column of a query around the subquery.
	Outer bool
}

// Binding is one place where a Name stands.
type Binding struct {
	Name
	facts.Place
	// ComparedWithItself is true for an outer x in "x IN (SELECT x FROM t)", which no one means.
	ComparedWithItself bool
}

func bindingsIn(file *source.File, statement *rel.Statement, subquery *rel.Subquery) (list []Binding) {
	var relations []string
	var refs []*rel.ColumnRef
	var results []rel.Expr
	own := map[rel.ColID]bool{}
	// guessed are the names that a table without DDL may have too.
	guessed := map[rel.Expr]bool{}
	w := walker{shallow: true}
	w.node = func(n rel.Node) {
		switch n := n.(type) {
		case *rel.TableScan:
			relations = append(relations, n.Table.Name)
		case *rel.CTERef:
			relations = append(relations, n.Def.Name)
		case *rel.Project:
			for _, item := range n.Items {
				if slices.Contains(subquery.Cols, item.ID) {
					results = append(results, item.Expr)
				}
			}
		}
		for _, id := range made(n) {
			own[id] = true
		}
	}
	w.expr = func(e rel.Expr) {
		switch e := e.(type) {
		case *rel.ColumnRef:
			if !guessed[e] {
				refs = append(refs, e)
			}
		case *rel.OneOf:
			for _, choice := range e.Choices {
				guessed[choice] = true
			}
		case *rel.Lambda:
			for _, parameter := range e.Params {
				own[parameter.ID] = true
			}
		}
	}
	w.plan(subquery.Plan)
	slices.Sort(relations)
	relations = slices.Compact(relations)
	left, _ := subquery.Left.(*rel.ColumnRef)
	for _, ref := range refs {
		column := statement.Columns[ref.ID].Name
		if len(relations) == 0 || !strings.EqualFold(strings.Trim(file.Slice(ref.Span), "`\""), column) {
			continue
		}
		list = append(list, Binding{
			Name:               Name{Column: column, Relations: strings.Join(relations, " or "), Outer: !own[ref.ID]},
			Place:              facts.PlaceIn(file, ref.Span),
			ComparedWithItself: left != nil && left.ID == ref.ID && slices.Contains(results, rel.Expr(ref)),
		})
	}
	return list
}

// made lists the columns that a node makes, and does not merely pass on.
func made(n rel.Node) (ids []rel.ColID) {
	var items []rel.Projection
	switch n := n.(type) {
	case *rel.TableScan, *rel.CTERef, *rel.Values, *rel.SetOp:
		return rel.Outputs(n)
	case *rel.Project:
		items = n.Items
	case *rel.Aggregate:
		items = slices.Concat(n.Keys, n.Aggregates)
	case *rel.Window:
		items = n.Functions
	case *rel.Generate:
		items = n.Columns
	}
	for _, item := range items {
		if ref, ok := item.Expr.(*rel.ColumnRef); !ok || ref.ID != item.ID {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

// aliasUses lists the names that stand for an item of their own select list, and so for no column of a table.
func aliasUses(file *source.File, statement *rel.Statement) (list []Binding) {
	for _, use := range statement.Wording.AliasUses {
		name := Name{Column: strings.ToLower(strings.Trim(file.Slice(use.Span), "`\""))}
		list = append(list, Binding{Name: name, Place: facts.PlaceIn(file, use.Span)})
	}
	return list
}
