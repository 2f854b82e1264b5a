// Package usage lists how a statement uses its columns, in terms that can be compared across a
// change: which query a name in a subquery belongs to, and what is done with a value of which type.
package usage

import (
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Usage is how some statements use their columns. It outlives them.
type Usage struct {
	// Bindings are the unqualified names in subqueries, and AliasUses those that stand for an item of their own select list.
	Bindings, AliasUses []Binding
	// Uses are the places that depend on the type of a column, or of a key within one.
	Uses            []Use
	Rejections      []Rejection
	PlainPartitions []PartitionClause
	NaturalJoins    []NaturalJoin
	Omissions       []Omission
}

// spareUses holds lists to collect in, so that only one of the final size is made for each file.
var spareUses = sync.Pool{New: func() any { return new([]Use) }}

// Of goes once through the statements of a file.
func Of(script *rel.Script) (u Usage) {
	spare, _ := spareUses.Get().(*[]Use)
	uses := collector{file: script.File, uses: (*spare)[:0]}
	for _, statement := range script.Statements {
		u.add(script.File, statement, &uses)
	}
	u.Uses, *spare = slices.Clone(uses.uses), uses.uses
	spareUses.Put(spare)
	return u
}

func (u *Usage) add(file *source.File, statement *rel.Statement, uses *collector) {
	var parts queryParts
	var w walker
	w.node = func(n rel.Node) {
		uses.node(n)
		parts.node(n)
		if join, ok := n.(*rel.Join); ok {
			u.NaturalJoins = appendIfNatural(u.NaturalJoins, file, statement, join)
		}
	}
	w.expr = func(e rel.Expr) {
		uses.expr(e)
		parts.expr(e)
		if subquery, ok := e.(*rel.Subquery); ok {
			u.Bindings = append(u.Bindings, bindingsIn(file, statement, subquery)...)
		}
	}
	for _, write := range statement.Writes {
		uses.statement, uses.target = statement, ""
		if write.Target != nil {
			uses.target = write.Target.Name
		}
		w.write(write)
		uses.stores(write)
	}
	u.AliasUses = append(u.AliasUses, aliasUses(file, statement)...)
	u.Rejections = append(u.Rejections, parts.rejections(file, statement)...)
	u.Omissions = append(u.Omissions, parts.omissions(file, statement)...)
	u.PlainPartitions = append(u.PlainPartitions, plainPartitions(file, statement)...)
}

// walker visits the nodes and expressions that a statement's own text has. It does not enter views.
// An expression that several others share may be visited more than once.
type walker struct {
	node func(rel.Node)
	expr func(rel.Expr)
	// shallow is true to stay out of subqueries and CTEs as well.
	shallow bool

	seenNodes map[rel.Node]bool
	seenExprs map[rel.Expr]bool
	// visits counts the expressions so far that have operands.
	visits int
}

func (w *walker) write(write *rel.Write) {
	w.plan(write.Input)
	write.EachExpr(w.expression)
}

func (w *walker) plan(n rel.Node) {
	if n == nil || w.seenNodes[n] {
		return
	}
	if w.seenNodes == nil {
		w.seenNodes = map[rel.Node]bool{}
	}
	w.seenNodes[n] = true
	if w.node != nil {
		w.node(n)
	}
	if ref, ok := n.(*rel.CTERef); ok && ref.Def.View == nil && !w.shallow {
		w.plan(ref.Def.Input)
	}
	for _, input := range rel.Inputs(n) {
		w.plan(input)
	}
	rel.EachExpr(n, w.expression)
}

func (w *walker) expression(e rel.Expr) {
	switch e.(type) {
	case *rel.ColumnRef, *rel.Literal:
		w.expr(e)
		return
	}
	// Few are shared, so in a statement of usual size they cost less to repeat than to remember.
	const usual = 2_000
	w.visits++
	if _, isQuery := e.(*rel.Subquery); isQuery || w.visits > usual {
		if w.seenExprs[e] {
			return
		}
		if w.seenExprs == nil {
			w.seenExprs = map[rel.Expr]bool{}
		}
		w.seenExprs[e] = true
	}
	w.expr(e)
	if subquery, ok := e.(*rel.Subquery); ok && !w.shallow {
		w.plan(subquery.Plan)
	}
	rel.EachOperand(e, w.expression)
}
