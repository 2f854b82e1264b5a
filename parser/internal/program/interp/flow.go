package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// Each statement is given a key, "into", under which it leaves its value, or "" if that is not wanted.
// It reports whether the code after it can be reached.

var (
	none  = &value{Kind: pyeval.None}
	never = &value{Kind: pyeval.Never}
)

// Run implements pyeval.Program.
func (in *Interpreter) Run(n *syntax.Node) *value {
	switch {
	case n.Is(syntax.Function):
		return in.function(n).value
	case n.Is(syntax.Class):
		return in.class(n).value
	case n.Is(syntax.Block) && len(n.Kids) == 1 && !isDefinition(n.Kids[0]):
		return in.Evaluate(n.Kids[0])
	}
	result := in.Scope.Once(branch.Site{Code: n.Text}, func() branch.Result[*value] {
		into := in.inner(in.scope).key("value")
		if !in.statement(n, into) {
			return branch.Only(never)
		}
		return in.Scope.ResultIn(into)
	})
	return cmp.Or(in.OneOf(result), none)
}

func isDefinition(n *syntax.Node) bool {
	return n.Is(syntax.Function) && n.Name != "" || n.Is(syntax.Class) && n.Name != "" || n.Is(syntax.Import) || n.Is(syntax.Assign) && n.Has(syntax.Declares)
}

func (in *Interpreter) block(n *syntax.Node, into string) (goesOn bool) {
	isBlock := func(kid *syntax.Node) bool { return kid.Is(syntax.Block) && kid.Kid(0).Is(syntax.Import) }
	if in.JVM && !isBlock(n) && (slices.ContainsFunc(n.Kids, isDefinition) || slices.ContainsFunc(n.Kids, isBlock)) {
		defer in.enter(in.inner(in.scope), in.Source)()
	}
	return in.statements(n.Kids, into)
}

func (in *Interpreter) statements(list []*syntax.Node, into string) (goesOn bool) {
	return in.steps(list, into, func(*syntax.Node) {})
}

// steps goes through statements, and calls between after each but the last.
func (in *Interpreter) steps(list []*syntax.Node, into string, between func(done *syntax.Node)) (goesOn bool) {
	in.Enter()
	defer in.Leave()
	if in.JVM {
		in.hoist(list)
	}
	goesOn = true
	in.Env.Under(datefilter.True, func() {
		for i := 0; i < len(list) && goesOn; i++ {
			if i+1 == len(list) {
				goesOn = in.statement(list[i], into)
			} else {
				goesOn = in.statement(list[i], "")
				between(list[i])
			}
		}
	})
	return goesOn
}

func (in *Interpreter) statement(n *syntax.Node, into string) (goesOn bool) {
	if n == nil {
		return true
	}
	switch n.Kind {
	case syntax.Block:
		return in.block(n, into)
	case syntax.If:
		return in.condition(n, into)
	case syntax.Match:
		return in.match(n, into)
	case syntax.Try:
		return in.try(n, into)
	case syntax.With:
		return in.with(n)
	case syntax.For, syntax.While:
		return in.loop(n)
	case syntax.Import:
		in.importName(n)
	case syntax.Global:
		in.sendOutward(n)
	case syntax.Magic:
		in.Scope.Each(func() { in.host.Magic(in.Source.Slice(int(n.Start), int(n.End))) })
	case syntax.Return:
		return in.leaveCall(n)
	case syntax.Yield:
		in.yield(n)
	case syntax.Break:
		return jump(in.scope.breaks)
	case syntax.Continue:
		return jump(in.scope.continues)
	case syntax.Raise:
		return false
	default:
		return in.simple(n, into)
	}
	return true
}

func (in *Interpreter) simple(n *syntax.Node, into string) (goesOn bool) {
	switch {
	case n.Is(syntax.Template) && into == "" && len(n.Kids) <= 1: // a docstring
		return true
	case (n.Is(syntax.Function) || n.Is(syntax.Class)) && n.Name != "":
		if !in.JVM {
			in.Scope.Each(func() { in.define(n) })
		}
		return true
	}
	if in.scope.module.isMain {
		in.reached = in.Span(n)
	}
	in.Scope.Each(func() {
		if in.isMessage(n) {
			in.give(into, none)
			return
		}
		if n.Is(syntax.Call) && into == "" {
			in.discarded = discarded{span: in.Span(n), code: n.Text}
		}
		v := in.Evaluate(n)
		if n.Is(syntax.Assign) || into != "" {
			in.host.Kept(v)
		}
		if n.Is(syntax.Assign) && n.Has(syntax.Implicit) {
			in.noteGiven(n, v)
		}
		in.give(into, v)
	})
	return !n.Is(syntax.Call) || !exits[n.Kids[0].Text]
}

var exits = map[string]bool{"sys.exit": true, "exit": true, "System.exit": true, "sys.error": true, "dbutils.notebook.exit": true}

func (in *Interpreter) give(into string, v *value) {
	if into != "" {
		in.Scope.Set(into, in.Restrict(v))
	}
}

// jump goes to the end of a function or a loop. to is nil outside one.
func jump(to func()) (goesOn bool) {
	if to != nil {
		to()
	}
	return to == nil
}

func (in *Interpreter) arm(test func() rundate.Test, body *syntax.Node, into string) branch.Arm {
	return branch.Arm{Test: test, Run: func() bool { return in.statement(body, into) }}
}

func (in *Interpreter) condition(n *syntax.Node, into string) (goesOn bool) {
	var arms []branch.Arm
	for ; n.Is(syntax.If); n = n.Kid(2) {
		test := n.Kids[0]
		arms = append(arms, in.arm(func() rundate.Test { return in.Test(in.Evaluate(test)) }, n.Kids[1], into))
	}
	return in.Scope.Branch(append(arms, in.arm(nil, n, into))...)
}

// try goes through the body, and through each handler with the numbers and dates that the body may have set before it failed.
func (in *Interpreter) try(n *syntax.Node, into string) (goesOn bool) {
	var keys []string
	midway := map[string][]*value{}
	note := func(done *syntax.Node) {
		if !done.Is(syntax.Assign) || done.Has(syntax.Declares) {
			return
		}
		key := in.owner(done.Kids[0].Name).keys[done.Kids[0].Name]
		if values := in.Scope.All(key); slices.ContainsFunc(values, in.Scope.MayBound) || slices.ContainsFunc(values, in.Scope.Accumulates) {
			keys, midway[key] = append(keys, key), append(midway[key], values...)
		}
	}
	body := []*syntax.Node{n.Kids[0]}
	if n.Kids[0].Is(syntax.Block) {
		body = n.Kids[0].Kids
	}
	succeeds := branch.Maybe
	if len(body) > 0 && len(n.Kids) > 2 && !slices.ContainsFunc(body[1:], mayFail) {
		succeeds = func() rundate.Test { return in.findsEntry(body[0]) }
	}
	arms := []branch.Arm{{Test: succeeds, Run: func() bool { return in.steps(body, into, note) }}}
	for _, handler := range n.Kids[2:] {
		arms = append(arms, branch.Arm{Test: branch.Maybe, Run: func() bool {
			for _, key := range keys {
				in.Scope.Set(key, append(in.Scope.All(key), midway[key]...)...)
			}
			return in.statement(handler, into)
		}})
	}
	arms[len(arms)-1].Test = nil
	goesOn = in.Scope.Branch(arms...)
	return in.statement(n.Kids[1], "") && goesOn
}

// mayFail is false for a statement that only returns or assigns a name, such as True.
func mayFail(n *syntax.Node) bool {
	return !n.Is(syntax.Return) && !n.Is(syntax.Assign) || slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool { return !kid.Is(syntax.Name) })
}

// findsEntry says when a statement that only reads an entry, as in name = NAMES[key], does not fail. Any other may fail anywhere.
func (in *Interpreter) findsEntry(n *syntax.Node) rundate.Test {
	read := n
	if n.Is(syntax.Return) {
		read = n.Kid(0)
	} else if n.Is(syntax.Assign) && n.Name == "" && n.Kids[0].Is(syntax.Name) {
		read = n.Kid(1)
	}
	if !read.Is(syntax.Index) || read.Contains(func(part *syntax.Node) bool { return part.Is(syntax.Call) }) {
		return rundate.Undecided
	}
	return in.HasEntry(in.Evaluate(read.Kids[0]), in.Evaluate(read.Kids[1]))
}

// loop goes through a for or a while, and follows break and continue.
func (in *Interpreter) loop(n *syntax.Node) (goesOn bool) {
	if in.OverBudget() && !in.matters(n) {
		in.forgetTargets(n)
		return true
	}
	if call := in.scope.call; call != nil && call.call != nil && in.excess() > overrun {
		in.reportCut(call.call.Span)
		in.forgetTargets(n)
		return true
	}
	if in.JVM {
		defer in.enter(in.inner(in.scope), in.Source)()
	}
	s, outer := in.scope, in.scope.jumps
	defer func() { s.jumps = outer }()
	round := func(body *syntax.Node) (goesOn bool) {
		in.Scope.Block(func(leaveRound func()) bool {
			s.continues = func() {
				goesOn = true
				leaveRound()
			}
			ends := in.statement(body, "")
			goesOn = goesOn || ends
			return ends
		})
		return goesOn
	}
	in.Scope.Block(func(leaveLoop func()) bool {
		s.breaks = func() {
			goesOn = true
			leaveLoop()
		}
		ends := true
		if n.Is(syntax.For) {
			ends = in.forLoop(n, round)
		} else {
			in.whileLoop(n, round)
		}
		s.jumps = outer
		ends = ends && in.statement(n.Kid(3), "")
		goesOn = goesOn || ends
		return ends
	})
	return goesOn
}

func (in *Interpreter) whileLoop(n *syntax.Node, round func(*syntax.Node) bool) {
	// A loop that waits goes on for as long as something outside takes.
	waits := strings.Contains(n.Text, "sleep(") && !in.hasStatement(n) && !strings.Contains(n.Text, "days")
	isEndless := n.Kids[0].Text == "True" || n.Kids[0].Text == "(true)" || n.Kids[0].Is(syntax.Number)
	// One that only its body ends is gone through round by round for as long as each way out of it is decided.
	const mostEndlessRounds = 200
	mayCount := isEndless && !waits && !in.hasStatement(n) && n.Contains(isWayOut)
	exits, rounds := in.Scope.Exits(), 0
	in.Scope.While(func() rundate.Test {
		test := in.Test(in.Evaluate(n.Kids[0]))
		rounds++
		isCounted := mayCount && in.Scope.Exits() == exits && rounds <= mostEndlessRounds
		if waits || isEndless && !isCounted || in.OverBudget() && !in.matters(n) {
			return rundate.Undecided
		}
		return test
	}, func() bool { return round(n.Kids[1]) && in.statement(n.Kid(2), "") })
}

func isWayOut(n *syntax.Node) bool { return n.Is(syntax.Break) || n.Is(syntax.Return) }

// fewRounds are not worth finding out whether they matter.
const fewRounds = 16

// forLoop reports whether the items may run out.
func (in *Interpreter) forLoop(n *syntax.Node, round func(*syntax.Node) bool) (ends bool) {
	in.Scope.Each(func() {
		items := in.Spread(in.Evaluate(n.Kids[1]), in.Span(n))
		// The list may be filled in ways that are not followed, and the SQL in the loop must not be lost.
		if len(items) == 0 && in.use(n).rounds == 0 && in.hasStatement(n.Kids[2]) {
			items = []*value{{Traits: pyeval.Many}}
		}
		exhausted := in.Each(items, len(items) <= fewRounds && !in.OverBudget() || in.matters(n), func(item *value, _ bool) bool {
			in.use(n).rounds++
			in.AssignTo(n.Kids[0], true, item)
			return round(n.Kids[2])
		})
		ends = ends || exhausted
	})
	return ends
}

// forgetTargets stands in for going through code: whatever it assigns, or calls a method of, becomes unknown.
func (in *Interpreter) forgetTargets(code *syntax.Node) {
	code.Contains(func(n *syntax.Node) bool {
		in.Env.Spend(1)
		target := n.Kid(0)
		if n.Is(syntax.Call) && target.Is(syntax.Attribute) || n.Is(syntax.Assign) && target.Is(syntax.Index) {
			target = target.Kids[0]
		} else if !n.Is(syntax.Assign) {
			return false
		}
		if target.Is(syntax.Name) || target.Is(syntax.Attribute) && target.Kids[0].Is(syntax.Name) {
			old := in.Evaluate(target)
			if old.Is(pyeval.List) || old.Is(pyeval.Dict) || n.Is(syntax.Assign) {
				in.AssignTo(target, false, &value{Rows: in.RowsOf(old)})
			}
		}
		return false
	})
}
