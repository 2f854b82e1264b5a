package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// outcome is what is known of a command once it has been gone through.
type outcome struct {
	// printed is its standard output. It is a mark if that is not known.
	printed text.Text
	// status says whether it succeeds, and is nil if nothing is known of that.
	status *rundate.Test
	// ends is true if the block does not go on after it, and exits if the script does not.
	ends, exits bool
	// complete is true if printed is that of a branch which ends, so that nothing is to be added to it.
	complete bool
}

func (o outcome) test() rundate.Test {
	if o.status == nil {
		return rundate.Undecided
	}
	return *o.status
}

func (c *script) block(statements []*syntax.Stmt) (all outcome) {
	var printed text.Builder
	c.env.Under(datefilter.True, func() {
		for _, statement := range statements {
			one := c.statement(statement, nil)
			if !all.ends && !all.complete {
				printed.Append(c.env.Restrict(one.printed))
				all.status, all.ends, all.exits, all.complete = one.status, one.ends, one.exits, one.complete
			}
		}
	})
	c.env.Spend(printed.Cost())
	all.printed = printed.Text()
	return all
}

// statement goes through one command. piped is what comes in from a pipe, or nil.
func (c *script) statement(s *syntax.Stmt, piped *text.Text) outcome {
	c.enter()
	defer c.exit()
	if s.Background {
		foreground := *s
		foreground.Background = false
		return c.subshell(func() outcome { return c.statement(&foreground, piped) })
	}
	if piped == nil { // otherwise the results in the pipe are this command's too
		defer c.takeResults()()
	}
	var result outcome
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		result = c.simple(s, call, piped)
	} else {
		result = c.redirect(s, c.compound(s, piped))
	}
	if s.Negated {
		result.status = new(result.test().Not())
	}
	return result
}

func (c *script) compound(s *syntax.Stmt, piped *text.Text) (result outcome) {
	switch command := s.Cmd.(type) {
	case nil:
		if input := c.input(s, nil); input != nil {
			result.printed = *input // $(< file)
		}
	case *syntax.DeclClause:
		c.declare(command)
	case *syntax.Block:
		result = c.block(command.Stmts)
	case *syntax.Subshell:
		result = c.subshell(func() outcome { return c.block(command.Stmts) })
	case *syntax.TimeClause:
		if command.Stmt != nil {
			result = c.statement(command.Stmt, piped)
		}
	case *syntax.BinaryCmd:
		result = c.binary(command, piped)
	case *syntax.IfClause:
		result = c.ifClause(command)
	case *syntax.CaseClause:
		result = c.caseClause(command)
	case *syntax.ForClause:
		result = c.loop(func(round roundFunc) { c.forClause(command, round) })
	case *syntax.WhileClause:
		defer c.loopOver(s)()
		result = c.loop(func(round roundFunc) { c.whileClause(command, round) })
	case *syntax.FuncDecl:
		if command.Name != nil {
			f := &function{name: command.Name.Value, file: c.found.File(), in: c, body: command.Body}
			c.functions[f.name], c.declared = f, append(c.declared, f)
		}
	case *syntax.TestClause:
		c.eachValue(func() { result.status = new(c.testClause(command.X)) })
	case *syntax.ArithmCmd:
		c.eachValue(func() { result.status = new(c.arithmeticTest(command.X)) })
	case *syntax.LetClause:
		for _, e := range command.Exprs {
			c.eachValue(func() { c.let(e) })
		}
	}
	return result
}

// subshell runs work whose variables and whose exit do not reach the script around it.
func (s *state) subshell(work func() outcome) (result outcome) {
	outer := s.jumps
	s.jumps = jumps{}
	defer func() { s.jumps = outer }()
	s.scope.Local(func(string) bool { return false }, func() { result = work() })
	return outcome{printed: result.printed, status: result.status}
}

// condition goes through commands for their status. The caller tries each value of their variables.
func (c *script) condition(statements ...*syntax.Stmt) outcome {
	c.substituting++
	c.testing++
	defer func() { c.substituting, c.testing = c.substituting-1, c.testing-1 }()
	return c.block(statements)
}

func (c *script) binary(command *syntax.BinaryCmd, piped *text.Text) (result outcome) {
	if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
		c.eachValue(func() {
			c.substituting++
			printed := c.subshell(func() outcome { return c.statement(command.X, piped) }).printed
			result.printed = c.subshell(func() outcome { return c.statement(command.Y, &printed) }).printed
			c.substituting--
		})
		return result
	}
	if inner, ok := command.X.Cmd.(*syntax.BinaryCmd); ok && inner.Op == syntax.AndStmt && command.Op == syntax.OrStmt && c.cannotFail(inner.Y) {
		// test && this || that
		return c.branches(command, arm{test: func() rundate.Test { return c.condition(inner.X).test() }, body: []*syntax.Stmt{inner.Y}}, arm{body: []*syntax.Stmt{command.Y}})
	}
	command = nestedRightwards(command)
	var first outcome
	left, right := rundate.Unreached, rundate.Unreached
	second := arm{body: []*syntax.Stmt{command.Y}, done: func(o outcome) { right = o.test() }, test: func() rundate.Test {
		first = c.condition(command.X)
		left = left.Union(first.test())
		if command.Op == syntax.OrStmt {
			return first.test().Not()
		}
		return first.test()
	}}
	result = c.branches(command, second, arm{})
	result.printed = text.Join(first.printed, result.printed)
	result.status = new(left.And(right))
	if command.Op == syntax.OrStmt {
		result.status = new(left.Or(right))
		if first.printed.S != "" {
			result.printed = first.printed // what follows || reports a failure, or stands in for a value that is unknown anyway
		}
	}
	return result
}

// nestedRightwards turns (a && b) && c into a && (b && c). A test may be gone through more than once,
// so tests within tests would take time that doubles with each command of a chain.
func nestedRightwards(command *syntax.BinaryCmd) *syntax.BinaryCmd {
	for {
		left := command.X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || inner.Op != syntax.AndStmt || command.Op != syntax.AndStmt || left.Negated || len(left.Redirs) > 0 {
			return command
		}
		rest := &syntax.BinaryCmd{OpPos: command.OpPos, Op: command.Op, X: inner.Y, Y: command.Y}
		command = &syntax.BinaryCmd{OpPos: inner.OpPos, Op: inner.Op, X: inner.X, Y: &syntax.Stmt{Position: inner.Y.Pos(), Cmd: rest}}
	}
}

// cannotFail reports whether a command is an assignment or an echo.
func (c *script) cannotFail(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && (len(call.Args) == 0 || slices.Contains([]string{"echo", "printf", "date"}, call.Args[0].Lit()))
}

// arm is one branch. test is nil for an else, and done, unless it is nil, is told the outcome.
type arm struct {
	test func() rundate.Test
	body []*syntax.Stmt
	done func(outcome)
}

// branches goes through each arm that may be taken. Whatever takes their output tries each arm's in turn.
func (c *script) branches(at syntax.Node, arms ...arm) (result outcome) {
	var outputs []outcome
	list := make([]branch.Arm, len(arms))
	for i, a := range arms {
		list[i] = branch.Arm{Test: a.test, Run: func() bool {
			one := c.body(a)
			if !one.exits && !slices.ContainsFunc(outputs, func(o outcome) bool { return o.printed.S == one.printed.S && o.ends == one.ends }) {
				outputs = append(outputs, one)
			}
			return !one.ends
		}}
	}
	result.ends = !c.scope.Branch(list...)
	result.exits = outputs == nil
	slices.SortStableFunc(outputs, func(a, b outcome) int { return min(len(b.printed.S), 1) - min(len(a.printed.S), 1) })
	if len(outputs) > 0 {
		chosen := outputs[0]
		if c.substituting > 0 && chosen.printed.S != "" {
			chosen = outputs[c.scope.Choose("output "+strconv.Itoa(int(at.Pos().Offset())), len(outputs))]
		}
		result.printed, result.complete = chosen.printed, chosen.printed.S != "" && (chosen.ends || chosen.complete)
	}
	return result
}

func (c *script) body(a arm) (result outcome) {
	result = c.block(a.body)
	if a.done != nil {
		a.done(result)
	}
	return result
}

func (c *script) ifClause(first *syntax.IfClause) outcome {
	var arms []arm
	for clause := first; clause != nil; clause = clause.Else {
		a := arm{body: clause.Then}
		if len(clause.Cond) > 0 {
			a.test = func() rundate.Test { return c.condition(clause.Cond...).test() }
		}
		arms = append(arms, a)
	}
	return c.branches(first, append(arms, arm{})...)
}

func (c *script) caseClause(clause *syntax.CaseClause) outcome {
	var arms []arm
	for i, item := range clause.Items {
		a := arm{body: item.Stmts, test: func() rundate.Test {
			c.substituting++
			defer func() { c.substituting-- }()
			return c.matches(c.word(clause.Word).S, item.Patterns)
		}}
		// After ;& or ;;& the next arm runs too, or may.
		for next := i; clause.Items[next].Op != syntax.Break && next+1 < len(clause.Items); next++ {
			a.body = slices.Concat(a.body, clause.Items[next+1].Stmts)
		}
		arms = append(arms, a)
	}
	return c.branches(clause, append(arms, arm{})...)
}

// roundFunc goes through one round of a loop, and reports whether another may follow.
type roundFunc func(body []*syntax.Stmt) (goesOn bool)

// loop gives run the means to go through rounds, and follows break and continue.
func (c *script) loop(run func(round roundFunc)) outcome {
	outer := c.jumps
	defer func() { c.jumps = outer }()
	var printed text.Builder
	c.scope.Block(func(leaveLoop func()) bool {
		c.breaks = leaveLoop
		run(func(body []*syntax.Stmt) (goesOn bool) {
			c.scope.Block(func(leaveRound func()) bool {
				c.continues = func() { goesOn = true; leaveRound() }
				one := c.block(body)
				printed.Append(one.printed)
				if !c.env.IsUnknown(one.printed.S) {
					c.printing += len(one.printed.S)
				}
				goesOn = goesOn || !one.ends
				return !one.ends
			})
			return goesOn
		})
		return true
	})
	return outcome{printed: printed.Text()}
}

func (c *script) whileClause(clause *syntax.WhileClause, round roundFunc) {
	c.scope.While(func() rundate.Test {
		t := c.condition(clause.Cond...).test()
		if clause.Until {
			return t.Not()
		}
		return t
	}, func() bool { return round(clause.Do) })
}

func (c *script) forClause(clause *syntax.ForClause, round roundFunc) {
	if loop, ok := clause.Loop.(*syntax.CStyleLoop); ok {
		c.eachValue(func() { c.arithmetic(loop.Init) })
		c.scope.While(func() rundate.Test { return c.arithmeticTest(loop.Cond) }, func() bool {
			goesOn := round(clause.Do)
			c.arithmetic(loop.Post)
			return goesOn
		})
	} else if loop, ok := clause.Loop.(*syntax.WordIter); ok && loop.Name != nil {
		c.eachValue(func() { c.forWords(loop, !clause.Select, func() bool { return round(clause.Do) }) })
	}
}

// forWords goes through the words of for, which takes them in turn, or of select, whose user picks.
func (c *script) forWords(loop *syntax.WordIter, inTurn bool, body func() bool) {
	name := loop.Name.Value
	items := c.fields(loop.Items)
	counted := inTurn && len(items) > 0 && !slices.ContainsFunc(items, func(t text.Text) bool {
		return c.env.IsUnknown(t.S) || strings.HasPrefix(t.S, contentOf) || strings.ContainsAny(c.env.Show(t.S), "*?")
	})
	if counted {
		for i := range items {
			c.scope.Set(name, &items[i])
			goesOn, prints := true, c.printing
			if c.scope.Ignores(name, func() { goesOn = body() }) && goesOn && prints == c.printing {
				c.scope.Set(name, &items[len(items)-1])
				return
			}
			if !goesOn {
				break
			}
		}
		return
	}
	c.scope.Repeat(func() {
		c.scope.Set(name, c.scope.Unknown(name))
		if len(items) == 1 && strings.Contains(items[0].S, "*") {
			c.scope.Set(name, &items[0]) // so that the files it matches are seen to be run
		}
		body()
	})
}

func (c *script) declare(clause *syntax.DeclClause) {
	variant := clause.Variant.Value
	export, local := variant == "export", variant != "export" && variant != "readonly"
	refers := false
	for _, a := range clause.Args {
		if refers && a.Name != nil { // the variable that it stands for may be set through it
			c.eachValue(func() { c.read(command{args: []text.Text{c.word(a.Value)}}) })
		}
		switch {
		case a.Name == nil && a.Value != nil && strings.HasPrefix(a.Value.Lit(), "-"):
			export, local = export || strings.Contains(a.Value.Lit(), "x"), local && !strings.Contains(a.Value.Lit(), "g")
			refers = refers || variant != "export" && strings.Contains(a.Value.Lit(), "n")
		case a.Name == nil && a.Value != nil: // export $(cat settings.env)
			c.doubtAll()
		case a.Name != nil && local && c.locals != nil:
			c.locals[a.Name.Value] = true
		}
	}
	c.assign(clause.Args, export)
}

func (c *script) assign(assignments []*syntax.Assign, export bool) {
	for _, a := range assignments {
		if a.Name == nil {
			continue
		}
		name := a.Name.Value
		c.exported[name] = c.exported[name] || export || c.exportsAll
		switch {
		case a.Naked:
		case a.Array != nil:
			c.eachValue(func() { c.assignArray(name, a) })
		case a.Index != nil:
			c.eachValue(func() { c.assignElement(name, a) })
		case a.Append:
			c.set(name, func() text.Text { return text.Join(c.variable(name, c.span(a.Name)), c.word(a.Value)) })
		default:
			c.set(name, func() text.Text { return c.word(a.Value) })
		}
	}
}

func (c *script) assignArray(name string, a *syntax.Assign) {
	var words []*syntax.Word
	for _, element := range a.Array.Elems {
		words = append(words, element.Value)
	}
	before, _ := c.array(name)
	if !a.Append {
		before = nil
	}
	c.setArray(name, append(before, c.fields(words)...))
}

// assignElement carries out name[index]=value. If the index is not known, any element may have changed.
func (c *script) assignElement(name string, a *syntax.Assign) {
	elements, counted := c.array(name)
	i, known := c.integer(a.Index)
	switch {
	case known && counted && !a.Append && 0 <= i && i <= len(elements):
		c.setArray(name, slices.Replace(elements, i, min(i+1, len(elements)), c.word(a.Value)))
	default:
		for i := range elements {
			c.scope.Set(elementName(name, i))
		}
		c.scope.Set(name + "#")
	}
}

func (c *script) set(name string, value func() text.Text) {
	outer := c.assigning
	c.assigning = name
	defer func() { c.assigning = outer }()
	c.scope.Each(func() {
		t := c.env.Restrict(value())
		t = replaced(t, c.env.Rename(t.S, name))
		if secret.IsName(name) && name != "PWD" {
			t = replaced(t, c.env.Unknown(name))
		}
		c.scope.Set(name, &t)
	})
}
