package loss

import (
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Conjuncts splits a condition, which may be nil, at its ANDs.
func Conjuncts(e rel.Expr) []rel.Expr {
	op, ok := e.(*rel.Operation)
	switch {
	case e == nil:
		return nil
	case !ok || op.Op != ast.OpAnd:
		return []rel.Expr{e}
	}
	var list []rel.Expr
	for _, arg := range op.Args {
		list = append(list, Conjuncts(arg)...)
	}
	return list
}

// Columns lists the columns that an expression reads outside its subqueries.
func Columns(e rel.Expr) []rel.ColID {
	var ids []rel.ColID
	rel.Contains(e, func(part rel.Expr) bool {
		switch part := part.(type) {
		case *rel.ColumnRef:
			ids = append(ids, part.ID)
		case *rel.Member:
			ids = append(ids, part.Rest)
		}
		return false
	})
	return ids
}

// Within reports whether an expression reads no columns but those listed.
func Within(e rel.Expr, ids []rel.ColID) bool {
	return !slices.ContainsFunc(Columns(e), func(id rel.ColID) bool { return !slices.Contains(ids, id) })
}

// HasSubquery reports whether there is a subquery anywhere in an expression.
func HasSubquery(e rel.Expr) bool {
	return rel.Contains(e, func(part rel.Expr) bool { _, is := part.(*rel.Subquery); return is })
}

// Membership recognises EXISTS and IN over a subquery, and their negations. It returns nil for anything else.
func Membership(e rel.Expr) (sub *rel.Subquery, negated bool) {
	if op, ok := e.(*rel.Operation); ok && op.Op == ast.OpNot {
		sub, negated = Membership(op.Args[0])
		return sub, !negated
	}
	if sub, ok := e.(*rel.Subquery); ok && (sub.Kind == ast.SubqueryExists || sub.Kind == ast.SubqueryAny && sub.Op == ast.OpEq) {
		return sub, false
	}
	return nil, false
}

// Where is a filter's conjuncts, sorted by what they do to rows.
type Where struct {
	// Scope picks the run's own partitions.
	Scope []rel.Expr
	// Joins are the conditions of the comma joins below the filter.
	Joins map[*rel.Join][]rel.Expr
	// Correlated read the row of an enclosing query.
	Correlated []rel.Expr
	// Members are semi and anti joins, written with EXISTS or IN.
	Members []rel.Expr
	Plain   []rel.Expr
}

// Clauses reads the conditions of one write. The static list and the ledgers share
// it, so that they name the same steps.
type Clauses struct {
	write *rel.Write
	// copies leads from a column to the one that it copies, and stored ends the trail.
	copies map[rel.ColID]rel.ColID
	stored map[rel.ColID]storedColumn
	// subjects is made when it is first needed.
	subjects *subjects
}

type storedColumn struct {
	name string
	// partition is true if the DDL says so, and undeclared if there is none to ask.
	partition, undeclared bool
}

// NewClauses prepares to read the conditions of a write.
func NewClauses(statement *rel.Statement, write *rel.Write) *Clauses {
	c := &Clauses{write: write, copies: map[rel.ColID]rel.ColID{}, stored: map[rel.ColID]storedColumn{}}
	rel.Walk(write, func(n rel.Node) {
		switch n := n.(type) {
		case *rel.TableScan:
			for i, id := range n.Cols {
				declared := i < len(n.Table.Columns)
				c.stored[id] = storedColumn{
					name:       statement.Columns[id].Name,
					partition:  declared && n.Table.Columns[i].Partition,
					undeclared: !declared || n.Table.File == "" && n.Table.Line == 0,
				}
			}
		case *rel.Project:
			for _, item := range n.Items {
				if ref, ok := item.Expr.(*rel.ColumnRef); ok {
					c.copies[item.ID] = ref.ID
				}
			}
		case *rel.CTERef:
			for i, id := range n.Def.Cols {
				if !n.Self {
					c.copies[n.Cols[i]] = id
				}
			}
		}
	})
	return c
}

// Split sorts the conjuncts of a filter, which is written in file.
func (c *Clauses) Split(filter *rel.Filter, file *source.File) Where {
	where, own := Where{Joins: map[*rel.Join][]rel.Expr{}}, rel.Outputs(filter.Input)
	for _, e := range Conjuncts(filter.Condition) {
		sub, _ := Membership(e)
		switch {
		case sub != nil:
			where.Members = append(where.Members, e)
		case !Within(e, own):
			where.Correlated = append(where.Correlated, e)
		case c.IsScope(e, file):
			where.Scope = append(where.Scope, e)
		default:
			where.addJoinOrPlain(filter, e)
			where.addSharedJoins(filter, e)
		}
	}
	return where
}

func (where *Where) addJoinOrPlain(filter *rel.Filter, e rel.Expr) {
	if join := commaJoin(filter.Input, e); join != nil {
		where.Joins[join] = append(where.Joins[join], e)
	} else {
		where.Plain = append(where.Plain, e)
	}
}

// addSharedJoins finds the join conditions that are repeated in each arm of an OR.
func (where *Where) addSharedJoins(filter *rel.Filter, e rel.Expr) {
	for _, shared := range sharedEqualities(e) {
		if join := commaJoin(filter.Input, shared); join != nil {
			where.Joins[join] = append(where.Joins[join], shared)
		}
	}
}

// sharedEqualities gives a = b for (a = b AND x) OR (a = b AND y).
func sharedEqualities(e rel.Expr) []rel.Expr {
	or, ok := e.(*rel.Operation)
	if !ok || or.Op != ast.OpOr {
		return nil
	}
	shared := slices.DeleteFunc(slices.Clone(Conjuncts(or.Args[0])), func(first rel.Expr) bool {
		op, ok := first.(*rel.Operation)
		return !ok || op.Op != ast.OpEq || HasSubquery(op)
	})
	for _, arm := range or.Args[1:] {
		shared = slices.DeleteFunc(shared, func(equality rel.Expr) bool { return !hasConjunct(arm, equality) })
	}
	return shared
}

func hasConjunct(e, wanted rel.Expr) bool {
	return slices.ContainsFunc(Conjuncts(e), func(conjunct rel.Expr) bool { return rel.Equal(conjunct, wanted) })
}

// WithSharedEqualities adds to some conjuncts the equalities that all arms of an OR among them have. An engine can join on those.
func WithSharedEqualities(conjuncts []rel.Expr) []rel.Expr {
	all := slices.Clone(conjuncts)
	for _, e := range conjuncts {
		for _, shared := range sharedEqualities(e) {
			if !slices.Contains(all, shared) {
				all = append(all, shared)
			}
		}
	}
	return all
}

// commaJoin finds the join without a condition whose two sides an expression connects.
func commaJoin(n rel.Node, e rel.Expr) *rel.Join {
	join, ok := n.(*rel.Join)
	if !ok || HasSubquery(e) || join.Lateral {
		return nil
	}
	inner := join.Kind == ast.Inner || join.Kind == ast.Cross
	switch {
	case Within(e, rel.Outputs(join.Left)):
		if join.Kind != ast.Right && join.Kind != ast.Full {
			return commaJoin(join.Left, e)
		}
	case !inner:
	case Within(e, rel.Outputs(join.Right)):
		return commaJoin(join.Right, e)
	case join.On == nil:
		return join
	}
	return nil
}

var (
	dateLike = regexp.MustCompile(`^(19|20)\d\d([-/]?\d\d){0,2}([ T-]?\d\d(:\d\d){0,2})?$`)
	// periodName matches what time partitions are commonly called.
	periodName  = regexp.MustCompile(`^(dt|ds|pt|day|date|hour|hr|month|year|(p|part|partition|biz|etl|run|stat)_?(date|day|dt))$`)
	variableUse = regexp.MustCompile(`\$\{|\$[A-Za-z_]|\{\{`)
)

// IsScope reports whether a conjunct picks the partitions that the run is for: it
// reads only partition columns, and compares them with a variable, a date, or the
// partition being written.
func (c *Clauses) IsScope(e rel.Expr, file *source.File) bool {
	ids := Columns(e)
	if len(ids) == 0 || HasSubquery(e) || rel.Contains(e, excludes) {
		return false
	}
	runDate := rel.Contains(e, isRunDate)
	varies := runDate || variableUse.MatchString(file.Slice(e.Range())) || rel.Contains(e, isOutsideValue)
	return !slices.ContainsFunc(ids, func(id rel.ColID) bool {
		column, found := c.origin(id)
		if member := memberName(e, id); member != "" {
			column.name = member
		}
		period := periodName.MatchString(column.name)
		switch {
		case !found:
			return true
		case column.partition:
			return !varies && !period && !rel.Contains(e, isDate) && !c.isWritten(column.name, e)
		}
		return !column.undeclared || !runDate && (!period || !varies) && !c.isWritten(column.name, e)
	})
}

func memberName(e rel.Expr, rest rel.ColID) (name string) {
	rel.Contains(e, func(part rel.Expr) bool {
		if member, ok := part.(*rel.Member); ok && member.Rest == rest {
			name = member.Name
		}
		return name != ""
	})
	return name
}

func (c *Clauses) origin(id rel.ColID) (storedColumn, bool) {
	for {
		next, copied := c.copies[id]
		if !copied || next == id {
			column, found := c.stored[id]
			return column, found
		}
		id = next
	}
}

// isWritten reports whether e equates a column with the value of the target's static partition of that name.
func (c *Clauses) isWritten(name string, e rel.Expr) bool {
	op, ok := e.(*rel.Operation)
	return ok && op.Op == ast.OpEq && slices.ContainsFunc(c.write.Columns, func(w rel.WriteColumn) bool {
		return w.Static && w.Name == name && (rel.Equal(w.Values[0], op.Args[0]) || rel.Equal(w.Values[0], op.Args[1]))
	})
}

// excludes recognises the tests that throw partitions out rather than choose them.
func excludes(e rel.Expr) bool {
	op, ok := e.(*rel.Operation)
	return ok && (op.Op == ast.OpNot || op.Op == ast.OpNe || op.Op == ast.OpIsNull)
}

func isRunDate(e rel.Expr) bool {
	template, ok := e.(*rel.Template)
	return ok && slices.ContainsFunc(template.Parts, func(part ast.TemplatePart) bool { return part.RunDate != nil })
}

func isOutsideValue(e rel.Expr) bool {
	switch e := e.(type) {
	case *rel.Template, *rel.Parameter:
		return true
	case *rel.Call:
		return e.Clock() != 0 || e.Def.Has(function.Session)
	}
	return false
}

func isDate(e rel.Expr) bool {
	literal, ok := e.(*rel.Literal)
	return ok && dateLike.MatchString(literal.Value)
}

var setOperator = regexp.MustCompile(`(?im)^(?:[^-\n]|-[^-\n])*?\b(union|except|minus|intersect)\b`)

// OperatorSpan finds the keyword before an arm of a set operation. The plan keeps
// only the arms' places; failing the keyword, the answer is the arm's.
func OperatorSpan(n *rel.SetOp, arm int, file *source.File) source.Span {
	between := source.Span{Start: n.Arms[arm-1].Range().End, End: n.Arms[arm].Range().Start}
	found := setOperator.FindAllStringSubmatchIndex(file.Slice(between), -1)
	if len(found) == 0 {
		return n.Arms[arm].Range()
	}
	last := found[len(found)-1]
	return source.Span{Start: between.Start + int32(last[2]), End: between.Start + int32(last[3])}
}
