package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
)

// block goes through statements, and reports whether the code after them can be reached.
func (r *Reader) block(statements []*statement, inClass bool) (goesOn bool) {
	return r.steps(statements, inClass, func(*statement) {})
}

// steps is block, and calls between after each statement but the last.
func (r *Reader) steps(statements []*statement, inClass bool, between func(done *statement)) (goesOn bool) {
	r.Enter()
	defer r.Leave()
	goesOn = true
	r.Env.Under(datefilter.True, func() {
		for i := range statements {
			goesOn = r.statement(statements, i, inClass) && goesOn
			if i+1 < len(statements) {
				between(statements[i])
			}
		}
	})
	return goesOn
}

// statement goes through one statement of a block, and through the elif and else that belong to it.
func (r *Reader) statement(block []*statement, i int, inClass bool) (goesOn bool) {
	s := block[i]
	if (s.keyword == "for" || s.keyword == "while") && r.OverBudget() && !r.leadsToSQL(s) {
		r.forgetTargets(s)
		return true
	}
	switch s.keyword {
	case "":
		return r.simple(s.code, inClass)
	case magic:
		if r.OnMagic != nil {
			r.Scope.Each(func() { r.OnMagic(s.line) })
		}
	case "def":
		r.define(s, inClass)
	case "class":
		r.decorators = nil
		r.block(s.body, true)
	case "if":
		return r.condition(block[i:])
	case "elif":
	case "else":
		if i == 0 || block[i-1].keyword != "if" && block[i-1].keyword != "elif" {
			r.maybe(s.body)
		}
	case "for":
		r.loop(s, r.forLoop)
	case "while":
		r.loop(s, r.whileLoop)
	case "with":
		outer := r.group
		r.with(s.code)
		r.block(s.body, false)
		r.group = outer
	case "try":
		r.try(block[i:])
	case "except":
	case "case":
		r.maybe(s.body)
	default:
		r.block(s.body, false)
	}
	return true
}

// leadsToSQL reports whether a statement shows SQL, makes a task, or names a function that may do either.
func (r *Reader) leadsToSQL(s *statement) bool {
	return s.showsSQL() || slices.ContainsFunc(s.body, r.leadsToSQL) || slices.ContainsFunc(s.code.Tokens, func(token pyeval.Token) bool {
		return r.withSQL[token.Text] || strings.HasSuffix(token.Text, "Operator") || strings.HasSuffix(token.Text, "Sensor") || token.Text == ">>"
	})
}

// forgetTargets stands in for going through a statement: whatever it assigns, or calls a method of, becomes unknown.
func (r *Reader) forgetTargets(s *statement) {
	r.Env.Spend(1)
	if s.keyword == "" && s.code.At(0) != "return" && (s.code.Find("=", "+=", "-=") > 0 || s.code.At(1) == "." && s.code.At(3) == "(") {
		name := s.code.At(0)
		if name == "self" {
			name += "." + s.code.At(2)
		}
		if r.Scope.All(name) != nil {
			r.Set(name, &pyeval.Value{})
		}
	}
	for _, inner := range s.body {
		r.forgetTargets(inner)
	}
}

func (r *Reader) arm(test func() rundate.Test, body []*statement) branch.Arm {
	return branch.Arm{Test: test, Run: func() bool { return r.block(body, false) }}
}

func (r *Reader) maybe(body []*statement) { r.Scope.Branch(r.arm(branch.Maybe, body), branch.Arm{}) }

// try goes through the body, and through each handler with the numbers and dates that the body may have set before it failed.
func (r *Reader) try(chain []*statement) {
	var names []string
	midway := map[string][]*pyeval.Value{}
	note := func(s *statement) {
		name := s.code.At(0)
		if s.keyword == "" && s.code.At(1) == "=" && slices.ContainsFunc(r.Scope.All(name), r.Scope.MayBound) {
			names, midway[name] = append(names, name), append(midway[name], r.Scope.All(name)...)
		}
	}
	arms := []branch.Arm{{Test: branch.Maybe, Run: func() bool { return r.steps(chain[0].body, false, note) }}}
	for _, s := range chain[1:] {
		if s.keyword != "except" {
			break
		}
		arms = append(arms, branch.Arm{Test: branch.Maybe, Run: func() bool {
			for _, name := range names {
				r.Scope.Set(name, append(r.Scope.All(name), midway[name]...)...)
			}
			return r.block(s.body, false)
		}})
	}
	arms[len(arms)-1].Test = nil
	r.Scope.Branch(arms...)
}

func (r *Reader) simple(code pyeval.Code, inClass bool) (goesOn bool) {
	switch code.At(0) {
	case "import", "from":
		r.importNames(code)
	case "raise":
		return false
	case "break":
		return jump(r.breaks)
	case "continue":
		return jump(r.continues)
	case "return", "yield":
		r.Scope.Each(func() {
			value := r.Restrict(r.Eval(code.From(1)))
			r.consider([]*pyeval.Value{value})
			if !slices.ContainsFunc(r.returned, func(v *pyeval.Value) bool { return pyeval.Same(v, value) }) {
				r.returned = append(r.returned, value)
			}
		})
		return code.At(0) == "yield" || jump(r.returns)
	case "global", "nonlocal":
		for _, name := range code.From(1).Split(",") {
			r.globals = append(r.globals, name.At(0))
		}
	case "@":
		r.decorators = append(r.decorators, code.From(1))
	case "assert", "pass", "del", "print":
	default:
		r.Scope.Each(func() { r.assignment(code, inClass) })
	}
	return !strings.HasPrefix(code.String(), "sys.exit(") && code.At(0) != "exit"
}

// jump goes to the end of a function or a loop. to is nil outside one.
func jump(to func()) (goesOn bool) {
	if to != nil {
		to()
	}
	return false
}

// splitOperators are those whose assigning form, such as //=, is two tokens.
var splitOperators = []string{"**", "//", "<<", ">>", "&", "^"}

func (r *Reader) assignment(code pyeval.Code, inClass bool) *pyeval.Value {
	r.Enter()
	defer r.Leave()
	at := code.Find("=", "+=", "-=", "%=", "*=", "/=", "|=", "lambda")
	if at <= 0 || code.At(at) == "lambda" {
		return r.Eval(code)
	}
	target, op := code.Cut(0, at), strings.TrimSuffix(code.At(at), "=")
	if slices.Contains(splitOperators, code.At(at-1)) {
		target, op = code.Cut(0, at-1), code.At(at-1)
	}
	if annotation := target.Find(":"); annotation > 0 {
		target = target.Cut(0, annotation)
	}
	outer := r.Assigning
	r.Assigning = target.String()
	value := r.assignment(code.From(at+1), inClass) // a = b = value
	r.Assigning = outer
	if op != "" {
		value = r.Binary(op, r.Eval(target), value, code)
	}
	r.consider([]*pyeval.Value{value})
	r.Assign(target, value)
	if inClass {
		r.Set("self."+target.String(), value)
	} else if len(target.Tokens) == 3 && target.At(1) == "." {
		r.shareAttribute(target.At(0), target.At(2), value)
	}
	return value
}

// shareAttribute lets self.name have the numbers and dates that are given to the name of any other object, which may be that one.
func (r *Reader) shareAttribute(object, name string, value *pyeval.Value) {
	shared := r.attributes[name]
	if object != "self" && len(shared) <= branch.MaxValues && (r.Scope.MayBound(value) || r.IsUnknown(value)) {
		shared = append(shared, value)
		r.attributes[name] = shared
	}
	if own := r.Scope.All("self." + name); shared != nil && slices.ContainsFunc(own, r.Scope.MayBound) {
		r.Scope.Set("self."+name, append(own, shared...)...)
	}
}

func (r *Reader) with(items pyeval.Code) {
	for _, item := range items.Split(",") {
		r.Scope.Each(func() {
			if as := item.Find("as"); as > 0 {
				r.Assign(item.From(as+1), r.entered(r.Eval(item.Cut(0, as))))
			} else {
				r.entered(r.Eval(item))
			}
		})
	}
}

// condition goes through the arms of the if statement that chain starts with.
func (r *Reader) condition(chain []*statement) bool {
	var arms []branch.Arm
	for i, s := range chain {
		if s.keyword == "else" {
			arms = append(arms, r.arm(nil, s.body))
		}
		if i > 0 && s.keyword != "elif" {
			break
		}
		arms = append(arms, r.arm(func() rundate.Test { return r.Test(r.Eval(s.code)) }, s.body))
	}
	return r.Scope.Branch(append(arms, branch.Arm{})...)
}

// loop gives run the means to go through one round, and follows break and continue.
func (r *Reader) loop(s *statement, run func(s *statement, round func() (goesOn bool))) {
	outer := r.jumps
	defer func() { r.jumps = outer }()
	r.Scope.Block(func(leaveLoop func()) bool {
		r.breaks = leaveLoop
		run(s, func() (goesOn bool) {
			r.Scope.Block(func(leaveRound func()) bool {
				r.continues = func() { goesOn = true; leaveRound() }
				ends := r.block(s.body, false)
				goesOn = goesOn || ends
				return ends
			})
			return goesOn
		})
		return true
	})
}

func (r *Reader) whileLoop(s *statement, round func() bool) {
	r.Scope.While(func() rundate.Test {
		test := r.Test(r.Eval(s.code))
		if len(s.code.Tokens) == 1 && test == rundate.Decided(true) || r.OverBudget() && !s.showsSQL() {
			return rundate.Undecided
		}
		return test
	}, round)
}

func (r *Reader) forLoop(s *statement, round func() bool) {
	ran := false
	r.Scope.Each(func() {
		r.Loop(s.code, s.showsSQL(), func(int, int) bool {
			ran = true
			return round()
		})
	})
	if !ran { // the list may be filled in ways that are not followed
		r.Scope.Repeat(func() {
			r.Assign(s.code.Cut(0, max(0, s.code.Find("in"))), &pyeval.Value{})
			round()
		})
	}
}
