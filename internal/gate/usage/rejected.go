package usage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Rejection is something that has a lineage, but that the engine refuses to run.
type Rejection struct {
	facts.Place
	// Key says what it is, and stays the same while the query around it is edited.
	Key, Reason string
}

// queryParts holds what rejections needs of a statement's plans.
type queryParts struct {
	groups      []*rel.Aggregate
	sorts       []*rel.Sort
	projections []*rel.Project
	// selected are the constants of the select lists, and reads has a place where each column is one of them.
	selected map[rel.Expr]bool
	reads    map[rel.ColID]rel.Span
	// guessed are the columns that a name may or may not mean.
	guessed []rel.ColID
	// spliced is true if a variable stands for a select item or a key, and so perhaps for several.
	spliced bool
	// unknownCalls is true if a function may be a user's aggregate.
	unknownCalls bool
}

// rejections lists a statement's ungrouped columns, and its sort positions that name no column.
func (q *queryParts) rejections(file *source.File, statement *rel.Statement) (list []Rejection) {
	if len(q.sorts)+len(q.groups) == 0 {
		return nil
	}
	q.readSelectLists()
	if q.spliced {
		return nil
	}
	for _, sort := range q.sorts {
		list = append(list, q.strayPositions(file, sort)...)
	}
	for _, group := range q.groups {
		if !group.PicksRow && !dialect.Of(statement.Dialect).Binding.LooseGrouping {
			list = append(list, q.ungrouped(file, statement, group)...)
		}
	}
	return list
}

func (q *queryParts) node(n rel.Node) {
	switch n := n.(type) {
	case *rel.Sort:
		q.sorts = append(q.sorts, n)
	case *rel.Aggregate:
		q.groups = append(q.groups, n)
		q.spliced = q.spliced || slices.ContainsFunc(n.Keys, isSpliced)
	case *rel.Project:
		q.projections = append(q.projections, n)
	}
}

func (q *queryParts) readSelectLists() {
	q.selected, q.reads = map[rel.Expr]bool{}, map[rel.ColID]rel.Span{}
	for _, n := range q.projections {
		q.spliced = q.spliced || slices.ContainsFunc(n.Items, isSpliced)
		for _, item := range n.Items {
			switch e := item.Expr.(type) {
			case *rel.Literal:
				q.selected[e] = true
			case *rel.ColumnRef:
				q.reads[e.ID] = e.Span
			}
		}
	}
}

func isSpliced(item rel.Projection) bool {
	template, ok := item.Expr.(*rel.Template)
	return ok && !template.Quoted
}

func (q *queryParts) expr(e rel.Expr) {
	switch e := e.(type) {
	case *rel.Call:
		q.unknownCalls = q.unknownCalls || e.Def == function.Unknown
	case *rel.OneOf:
		for _, choice := range e.Choices {
			if ref, ok := choice.(*rel.ColumnRef); ok {
				q.guessed = append(q.guessed, ref.ID)
			}
		}
	}
}

// strayPositions finds the numbers that the binder left as constants, since no column has that position.
func (q *queryParts) strayPositions(file *source.File, sort *rel.Sort) (list []Rejection) {
	for _, key := range sort.Keys {
		literal, ok := key.Expr.(*rel.Literal)
		if !ok || literal.Kind != ast.Int || q.selected[literal] {
			continue
		}
		if position, _ := strconv.Atoi(literal.Value); position > 1 {
			reason := fmt.Sprintf("sorts by position %d, but selects fewer than %s", position, report.Count(position, "column"))
			list = append(list, Rejection{Place: facts.PlaceIn(file, literal.Span), Key: "sort position", Reason: reason})
		}
	}
	return list
}

func (q *queryParts) ungrouped(file *source.File, statement *rel.Statement, group *rel.Aggregate) (list []Rejection) {
	for _, id := range slices.Concat(group.Carried, q.insideScalars(group)) {
		column := statement.Columns[id]
		if column.Rest || slices.Contains(q.guessed, id) {
			continue
		}
		at, selected := q.reads[id]
		if !selected {
			at = group.Span
		}
		reason := fmt.Sprintf("uses %s, which is neither in GROUP BY nor aggregated", column.Name)
		list = append(list, Rejection{Place: facts.PlaceIn(file, at), Key: "ungrouped " + column.Name, Reason: reason})
	}
	return list
}

// insideScalars lists the ungrouped columns under calls that the binder took for aggregates only so that the query would run.
func (q *queryParts) insideScalars(group *rel.Aggregate) (ids []rel.ColID) {
	for _, item := range group.Aggregates {
		call, ok := item.Expr.(*rel.Call)
		if !ok || q.unknownCalls || call.Rule != nil || call.Def.Class == function.Aggregate || call.Def == function.Routine {
			continue
		}
		if call.Distinct || call.Filter != nil || len(call.OrderBy) > 0 {
			continue
		}
		inputs := rel.Outputs(group.Input)
		rel.Contains(call, func(e rel.Expr) bool {
			ref, isColumn := e.(*rel.ColumnRef)
			if isColumn && slices.Contains(inputs, ref.ID) && !slices.ContainsFunc(group.Keys, func(key rel.Projection) bool { return key.ID == ref.ID }) {
				ids = append(ids, ref.ID)
			}
			return false
		})
	}
	return ids
}

// PartitionClause is a column that a PARTITION clause names, and that its table has as a plain column.
type PartitionClause struct {
	facts.Place
	Table, Column string
	// Declared is true if the table's own DDL says so. Other definitions may leave the partitions out.
	Declared bool
}

// plainPartitions lists the columns of a statement's PARTITION clauses by which the target is not partitioned.
func plainPartitions(file *source.File, statement *rel.Statement) (list []PartitionClause) {
	for _, w := range statement.Writes {
		t := w.Target
		if t == nil || t.Open || t.View != nil {
			continue
		}
		for _, name := range w.Partitions {
			if i := t.Column(name); i >= 0 && !t.Columns[i].Partition {
				list = append(list, PartitionClause{Place: facts.PlaceIn(file, w.Span), Table: t.Name, Column: name, Declared: t.Kind == catalog.Declared && !t.Restated})
			}
		}
	}
	return list
}

// NaturalJoin is a NATURAL JOIN, with the names that its sides are known to share.
type NaturalJoin struct {
	facts.Place
	Keys []string
}

func appendIfNatural(list []NaturalJoin, file *source.File, statement *rel.Statement, join *rel.Join) []NaturalJoin {
	const keyword = "natural"
	text := file.Slice(join.Span)
	if !strings.EqualFold(text[:min(len(text), len(keyword))], keyword) {
		return list
	}
	found := NaturalJoin{Place: facts.PlaceIn(file, join.Span)}
	if join.On != nil {
		found.Keys = comparedNames(statement, join.On)
	}
	return append(list, found)
}

func comparedNames(statement *rel.Statement, condition rel.Expr) (names []string) {
	rel.Contains(condition, func(e rel.Expr) bool {
		if test, ok := e.(*rel.Operation); ok && test.Op == ast.OpEq {
			if ref, ok := test.Args[0].(*rel.ColumnRef); ok && !statement.Columns[ref.ID].Rest {
				names = append(names, statement.Columns[ref.ID].Name)
			}
		}
		return false
	})
	return names
}
