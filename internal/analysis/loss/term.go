package loss

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// term is a value in terms of stored columns, so that it is the same in every
// statement whatever the aliases and the layout.
type term struct {
	text string
	// null says when it is NULL.
	null *formula
	// whole is true for an integer, and counts for one that starts at 1.
	whole, counts bool
	// choices lists all its values other than NULL, if they are known.
	choices []*rel.Literal
	// truth is set for a condition.
	truth *condition
	// branches are set for a choice among other terms, as by CASE or coalesce.
	branches []branch
}

// opaque is a value of which nothing is known.
func opaque(text string) term { return term{text: text, null: fact(text + " is null")} }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// shorten keeps texts small when expressions are built on one another, and keeps different texts different.
func shorten(text string) string {
	const longest = 240
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest-30], "") + "… #" + digest(text)
}

func (a *analysis) column(id rel.ColID) term {
	if t, ok := a.terms[id]; ok {
		return t
	}
	return opaque(a.statement.Columns[id].Name)
}

func (a *analysis) formatter() rel.Formatter {
	return rel.Formatter{
		Column: func(id rel.ColID) string { return a.column(id).text },
		Subquery: func(sub *rel.Subquery) string {
			rows := a.shape(sub.Plan)
			values := make([]string, len(sub.Cols))
			for i, id := range sub.Cols {
				values[i] = a.column(id).text
			}
			return "(" + strings.Join(values, ", ") + " from " + rows.name + " #" + rows.signature + ")"
		},
	}
}

func (a *analysis) text(e rel.Expr) string { return shorten(a.formatter().Expr(e)) }

func (a *analysis) term(e rel.Expr) term {
	if ref, ok := e.(*rel.ColumnRef); ok {
		return a.column(ref.ID)
	}
	t, known := a.values[e]
	if !known {
		t = a.newTerm(e)
		a.values[e] = t
	}
	return t
}

func (a *analysis) newTerm(e rel.Expr) term {
	t := opaque(a.text(e))
	if rel.Contains(e, isRandom) { // it differs from one run to the next
		*a.draws++
		t = opaque(t.text + "#" + strconv.Itoa(*a.draws))
	}
	if truth, ok := a.predicate(e); ok {
		t.null, t.truth = truth.null(), &truth
		return t
	}
	switch e := e.(type) {
	case *rel.Literal:
		t.null, t.choices = never, []*rel.Literal{e}
		if e.Kind == ast.Null {
			t.null, t.choices = always, []*rel.Literal{}
		}
	case *rel.Template, *rel.Interval:
		t.null = never
	case *rel.Operation:
		if e.Op != ast.OpDiv && e.Op != ast.OpMod && e.Op != ast.OpIntDiv {
			t.null = never
		}
		t.null = or(t.null, a.anyNull(e.Args...))
	case *rel.Cast:
		t.null = or(t.null, a.anyNull(e.Expr))
	case *rel.Get:
		t.null = or(t.null, a.anyNull(e.Base))
	case *rel.Case:
		return a.choice(t, e)
	case *rel.Call:
		return a.call(t, e)
	}
	return t
}

func isRandom(e rel.Expr) bool {
	call, ok := e.(*rel.Call)
	return ok && call.Def.Has(function.Volatile)
}

func (a *analysis) anyNull(args ...rel.Expr) *formula {
	nulls := make([]*formula, len(args))
	for i, arg := range args {
		nulls[i] = a.term(arg).null
	}
	return or(nulls...)
}

func (a *analysis) call(t term, c *rel.Call) term {
	if choice := c.AsCase(); choice != nil {
		return a.choice(t, choice)
	}
	switch {
	case c.Def.Nulls == function.NeverNull:
		t.null, t.whole = never, c.Aggregate
	case c.Def.Nulls == function.Preserving:
		t.null = a.anyNull(c.Args...)
	case c.Def.Nulls == function.Strict:
		t.null = or(t.null, a.anyNull(c.Args...))
	case c.Def == function.Coalesce:
		t.null = always
		for _, arg := range c.Args {
			value := a.term(arg)
			t.branches, t.null = append(t.branches, branch{when: and(t.null, not(value.null)), value: value}), and(t.null, value.null)
		}
		t.branches = bounded(t.branches)
	}
	return t
}

// mostChoices bounds the known values of a term, which could double with each CASE that is built on another.
const mostChoices = 1000

func (a *analysis) choice(t term, c *rel.Case) term {
	t.null, t.choices = always, []*rel.Literal{}
	if c.Else != nil {
		otherwise := a.term(c.Else)
		t.null, t.choices, t.branches = otherwise.null, slices.Clone(otherwise.choices), []branch{{when: always, value: otherwise}}
	}
	for i := len(c.Whens) - 1; i >= 0; i-- {
		test, result := c.Whens[i].Condition, a.term(c.Whens[i].Result)
		if c.Operand != nil {
			test = &rel.Operation{Op: ast.OpEq, Args: []rel.Expr{c.Operand, test}}
		}
		taken := a.condition(test).yes
		t.null = or(and(taken, result.null), and(not(taken), t.null))
		for j := range min(len(t.branches), mostBranches) {
			t.branches[j].when = and(not(taken), t.branches[j].when)
		}
		t.branches = append(t.branches, branch{when: taken, value: result})
		if t.choices != nil && result.choices != nil && len(t.choices)+len(result.choices) <= mostChoices {
			t.choices = append(t.choices, result.choices...)
		} else {
			t.choices = nil
		}
	}
	t.branches = bounded(t.branches)
	return t
}
