package loss

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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

// nullPreserving lists the functions that are NULL exactly when an argument is.
var nullPreserving = map[string]bool{
	"lower": true, "upper": true, "trim": true, "ltrim": true, "rtrim": true, "length": true, "abs": true,
	"concat": true, "substr": true, "substring": true, "round": true, "floor": true, "ceil": true, "md5": true,
}

// nullPassing lists the other functions that are NULL whenever an argument is.
var nullPassing = map[string]bool{
	"year": true, "month": true, "day": true, "to_date": true, "datediff": true, "date_add": true, "date_sub": true,
	"date_format": true, "get_json_object": true, "regexp_extract": true, "regexp_replace": true, "split": true,
}

var neverNull = map[string]bool{
	"count": true, "row_number": true, "rank": true, "dense_rank": true, "ntile": true, "current_date": true,
	"current_timestamp": true, "array": true, "map": true, "named_struct": true, "rand": true, "grouping": true,
}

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
	return ok && (call.Name == "rand" || call.Name == "random" || call.Name == "randn" || call.Name == "uuid")
}

func (a *analysis) anyNull(args ...rel.Expr) *formula {
	nulls := make([]*formula, len(args))
	for i, arg := range args {
		nulls[i] = a.term(arg).null
	}
	return or(nulls...)
}

func (a *analysis) call(t term, c *rel.Call) term {
	switch {
	case neverNull[c.Name]:
		t.null, t.whole = never, c.Aggregate
	case nullPreserving[c.Name]:
		t.null = a.anyNull(c.Args...)
	case nullPassing[c.Name]:
		t.null = or(t.null, a.anyNull(c.Args...))
	case c.Name == "if" && len(c.Args) == 3:
		return a.choice(t, &rel.Case{Whens: []rel.When{{Condition: c.Args[0], Result: c.Args[1]}}, Else: c.Args[2]})
	case c.Name == "coalesce" || c.Name == "nvl" || c.Name == "ifnull":
		t.null = always
		for _, arg := range c.Args {
			value := a.term(arg)
			t.branches, t.null = append(t.branches, branch{and(t.null, not(value.null)), value}), and(t.null, value.null)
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
		t.null, t.choices, t.branches = otherwise.null, slices.Clone(otherwise.choices), []branch{{always, otherwise}}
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
		t.branches = append(t.branches, branch{taken, result})
		if t.choices != nil && result.choices != nil && len(t.choices)+len(result.choices) <= mostChoices {
			t.choices = append(t.choices, result.choices...)
		} else {
			t.choices = nil
		}
	}
	t.branches = bounded(t.branches)
	return t
}
