package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	numberTests = map[string]string{"-eq": "=", "-ne": "<>", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
	textTests   = map[string]string{"=": "=", "==": "=", "!=": "<>", "<": "<", ">": ">"}
)

// testWords works out the arguments of test.
func (c *script) testWords(words []text.Text) rundate.Test {
	for _, connective := range []string{"-o", "-a"} {
		at := slices.IndexFunc(words, func(t text.Text) bool { return t.S == connective })
		switch {
		case at <= 0 || slices.ContainsFunc(words, func(t text.Text) bool { return t.S == "(" }):
		case connective == "-o":
			return c.testWords(words[:at]).Or(c.testWords(words[at+1:]))
		default:
			return c.testWords(words[:at]).And(c.testWords(words[at+1:]))
		}
	}
	switch {
	case len(words) > 1 && len(words) != 3 && words[0].S == "!":
		return c.testWords(words[1:]).Not()
	case len(words) == 1:
		return c.unaryTest("-n", words[0].S)
	case len(words) == 2:
		return c.unaryTest(words[0].S, words[1].S)
	case len(words) == 3 && words[0].S == "!":
		return c.unaryTest(words[1].S, words[2].S).Not()
	case len(words) == 3:
		return c.binaryTest(words[1].S, words[0].S, words[2].S)
	}
	return rundate.Undecided
}

// testClause works out what is inside [[ ]].
func (c *script) testClause(e syntax.TestExpr) rundate.Test {
	c.enter()
	defer c.exit()
	word := func(e syntax.TestExpr) string {
		if w, ok := e.(*syntax.Word); ok {
			return c.word(w).S
		}
		return c.env.Unknown("")
	}
	switch e := e.(type) {
	case *syntax.ParenTest:
		return c.testClause(e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return c.testClause(e.X).Not()
		}
		return c.unaryTest(e.Op.String(), word(e.X))
	case *syntax.BinaryTest:
		switch e.Op {
		case syntax.AndTest:
			return c.testClause(e.X).And(c.testClause(e.Y))
		case syntax.OrTest:
			return c.testClause(e.X).Or(c.testClause(e.Y))
		}
		return c.binaryTest(e.Op.String(), word(e.X), word(e.Y))
	}
	return c.unaryTest("-n", word(e))
}

func (c *script) unaryTest(op, operand string) rundate.Test {
	if op != "-z" && op != "-n" || !c.env.IsKnown(operand) {
		return rundate.Undecided
	}
	return rundate.Decided((operand == "") == (op == "-z"))
}

func (c *script) binaryTest(op, left, right string) rundate.Test {
	a, leftIsDate := c.env.DateOf(left)
	b, rightIsDate := c.env.DateOf(right)
	relation := cmp.Or(numberTests[op], textTests[op])
	switch {
	case relation == "" || strings.ContainsAny(right, "*?["):
		return rundate.Undecided
	case leftIsDate && rightIsDate && a.Pattern == b.Pattern && a.Pattern != "" && (textTests[op] != "" || c.env.Number(left) != nil):
		return rundate.CompareWritten(relation, a, b)
	case numberTests[op] != "":
		return rundate.Compare(relation, c.env.Number(left), c.env.Number(right))
	case !vars.HasMark(left + right):
		return rundate.Ordered(relation, strings.Compare(left, right))
	}
	return rundate.Compare(relation, c.textTerm(left), c.textTerm(right))
}

// textTerm gives the term of a fixed text or of one date, or nil.
func (c *script) textTerm(s string) *rundate.Term {
	if !vars.HasMark(s) {
		return datefilter.Leaf(datefilter.Text, s)
	}
	d, isDate := c.env.DateOf(s)
	written := rundate.Written(d)
	if !isDate || written == nil {
		return nil
	}
	return datefilter.Apply("concat", written)
}

// matches works out whether the subject of a case fits one of an arm's patterns.
func (c *script) matches(subject string, patterns []*syntax.Word) rundate.Test {
	result := rundate.Decided(false)
	for _, pattern := range patterns {
		glob := c.word(pattern).S
		matched, err := path.Match(strings.ReplaceAll(glob, "[!", "[^"), strings.ReplaceAll(subject, "/", "\x00"))
		switch {
		case glob == "*":
			return rundate.Decided(true)
		case !strings.ContainsAny(glob, "*?["):
			result = result.Or(c.binaryTest("=", subject, glob))
		case err != nil || vars.HasMark(subject+glob) || strings.Contains(glob, "/"):
			result = result.Or(rundate.Undecided)
		default:
			result = result.Or(rundate.Decided(matched))
		}
	}
	return result
}

var arithmeticTests = map[syntax.BinAritOperator]string{syntax.Eql: "=", syntax.Neq: "<>", syntax.Lss: "<", syntax.Leq: "<=", syntax.Gtr: ">", syntax.Geq: ">="}

// arithmeticTest works out whether an expression is other than 0.
func (c *script) arithmeticTest(e syntax.ArithmExpr) rundate.Test {
	c.enter()
	defer c.exit()
	switch e := e.(type) {
	case nil:
		return rundate.Undecided
	case *syntax.ParenArithm:
		return c.arithmeticTest(e.X)
	case *syntax.BinaryArithm:
		switch {
		case e.Op == syntax.AndArit:
			return c.arithmeticTest(e.X).And(c.arithmeticTest(e.Y))
		case e.Op == syntax.OrArit:
			return c.arithmeticTest(e.X).Or(c.arithmeticTest(e.Y))
		case arithmeticTests[e.Op] != "":
			return rundate.Compare(arithmeticTests[e.Op], c.arithmetic(e.X), c.arithmetic(e.Y))
		}
	}
	return rundate.Compare("<>", c.arithmetic(e), datefilter.Int(0))
}

// arithmetic works out an expression of whole numbers, and carries out its assignments. It returns nil if the value is not known.
func (c *script) arithmetic(e syntax.ArithmExpr) *rundate.Term {
	c.enter()
	defer c.exit()
	switch e := e.(type) {
	case nil:
		return datefilter.Int(0)
	case *syntax.Word:
		s := strings.TrimPrefix(c.word(e).S, "10#")
		if syntax.ValidName(s) {
			s = c.variable(s, c.span(e)).S
		}
		return c.env.Number(s)
	case *syntax.ParenArithm:
		return c.arithmetic(e.X)
	case *syntax.UnaryArithm:
		return c.unaryArithmetic(e)
	case *syntax.BinaryArithm:
		return c.binaryArithmetic(e)
	}
	return nil
}

func (c *script) unaryArithmetic(e *syntax.UnaryArithm) *rundate.Term {
	x, sign := c.arithmetic(e.X), e.Op.String()[:1]
	if e.Op != syntax.Inc && e.Op != syntax.Dec {
		return rundate.Arithmetic(sign, datefilter.Int(0), x)
	}
	stepped := c.store(e.X, rundate.Arithmetic(sign, x, datefilter.Int(1)))
	if e.Post {
		return x
	}
	return stepped
}

func (c *script) binaryArithmetic(e *syntax.BinaryArithm) *rundate.Term {
	op := e.Op.String()
	switch {
	case e.Op == syntax.Assgn:
		return c.store(e.X, c.arithmetic(e.Y))
	case e.Op == syntax.TernQuest:
		choices, ok := e.Y.(*syntax.BinaryArithm)
		truth, known := c.arithmeticTest(e.X).Truth()
		if !ok {
			return nil
		}
		if known && truth || !known && c.scope.Choose(c.source(e), 2) == 0 {
			return c.arithmetic(choices.X)
		}
		return c.arithmetic(choices.Y)
	case strings.HasSuffix(op, "=") && arithmeticTests[e.Op] == "":
		return c.store(e.X, rundate.Arithmetic(strings.TrimSuffix(op, "="), c.arithmetic(e.X), c.arithmetic(e.Y)))
	}
	x, y := c.arithmetic(e.X), c.arithmetic(e.Y)
	if e.Op == syntax.Comma {
		return y
	}
	return rundate.Arithmetic(op, x, y)
}

func (c *script) store(target syntax.ArithmExpr, n *rundate.Term) *rundate.Term {
	if w, ok := target.(*syntax.Word); ok {
		c.scope.Set(w.Lit(), new(text.At(c.env.NumberText(w.Lit(), n), c.span(w))))
	}
	return n
}

// let works out an argument of let, which may be in quotes.
func (c *script) let(e syntax.ArithmExpr) {
	if w, ok := e.(*syntax.Word); ok && w.Lit() == "" {
		c.eval(text.At("(("+c.word(w).S+"))", c.span(w)))
	} else {
		c.arithmetic(e)
	}
}

// integer is arithmetic for a place that needs a fixed number.
func (c *script) integer(e syntax.ArithmExpr) (int, bool) {
	n := c.arithmetic(e)
	if n == nil {
		return 0, false
	}
	return rundate.Constant(n)
}

// expr works out a chain of +, -, *, / and %.
func (c *script) expr(args []text.Text) *rundate.Term {
	if len(args) == 1 {
		return c.env.Number(args[0].S)
	}
	for _, operators := range []string{"+-", "*/%"} {
		for i := len(args) - 2; i > 0; i -= 2 {
			if len(args[i].S) == 1 && strings.Contains(operators, args[i].S) {
				return rundate.Arithmetic(args[i].S, c.expr(args[:i]), c.expr(args[i+1:]))
			}
		}
	}
	return nil
}
