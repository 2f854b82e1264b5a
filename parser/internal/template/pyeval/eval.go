package pyeval

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// MaxDepth caps the nesting of expressions, blocks and calls together.
const MaxDepth = 400

// TooDeep is the limit that MaxDepth sets.
var TooDeep = vars.Exceeded("the script is nested more than " + strconv.Itoa(MaxDepth) + " levels deep")

// Evaluator holds the state of one script or template.
type Evaluator struct {
	Env   *vars.Env
	Scope branch.Scope[*Value]
	// Jinja makes | apply a filter, and a.b read a dictionary.
	Jinja bool
	// Builtin gives the value of a name that nothing has set, or nil.
	Builtin func(name string, span source.Span) *Value
	// OnCall is given each call that the evaluator does not know. It may return nil.
	OnCall func(*Call) *Value
	// OnShift, unless it is nil, is given the operands of each >> and <<, which order Airflow's tasks.
	OnShift func(left, right *Value, rightwards bool)
	// Decide settles an inline condition that is not known.
	Decide func(condition string) bool
	// Assigning is the variable whose value is being worked out, or "".
	Assigning string
	// Budget is the number of steps after which the evaluator is OverBudget.
	Budget int

	depth, steps int
	changes
}

// OverBudget reports whether work that is unlikely to lead to SQL should now be cut short.
func (e *Evaluator) OverBudget() bool { return e.Budget > 0 && e.steps > e.Budget }

// New makes an evaluator without variables.
func New(env *vars.Env) *Evaluator {
	e := &Evaluator{Env: env}
	e.Scope.Env = env
	e.Scope.Rules = branch.Rules[*Value]{
		Same:      Same,
		IsUnknown: e.IsUnknown,
		Unknown:   func(name string) *Value { return &Value{Name: name} },
		Either:    e.either,
		MayBound: func(v *Value) bool {
			return v.Is(Int) || v.Is(Date) || v.Is(Duration) || v.Is(String) && env.MayBound(v.Text.S)
		},
	}
	return e
}

// Enter counts one level of nesting, and Leave undoes that.
func (e *Evaluator) Enter() {
	e.Env.Spend(vars.StepCost)
	e.steps++
	e.depth++
	if e.depth > MaxDepth {
		panic(TooDeep)
	}
}

// Leave ends a level that Enter began.
func (e *Evaluator) Leave() { e.depth-- }

// Span is the place of the code in the file.
func (c Code) Span() source.Span {
	start, end := c.bounds()
	return c.Source.Span(int32(start), int32(end))
}

func unknown(c Code) *Value { return &Value{Name: c.String()} }

// Eval works out an expression. What it cannot read is Unknown.
func (e *Evaluator) Eval(c Code) *Value {
	e.Enter()
	defer e.Leave()
	e.Env.Spend(vars.StepCost * len(c.Tokens))
	switch {
	case len(c.Tokens) == 0:
		return &Value{Kind: None}
	case len(c.Tokens) == 1 || c.Tokens[0].Inside == len(c.Tokens)-1:
		return e.postfix(c)
	case c.At(1) == ":=":
		value := e.Eval(c.From(2))
		e.Set(c.At(0), value)
		return value
	case c.At(0) == "lambda":
		e.Eval(c.From(max(1, c.Find(":")+1))) // for the calls in it
		return unknown(c)
	case c.Find("for") > 0:
		return e.comprehension(c)
	case c.Find(",") >= 0:
		return e.list(c)
	case c.Find("if") > 0:
		return e.conditional(c)
	}
	return e.operators(c, 0)
}

func (e *Evaluator) list(c Code) *Value {
	if c.Find("for") > 0 {
		return e.comprehension(c)
	}
	list := &Value{Kind: List}
	for _, item := range c.Split(",") {
		list.Items = append(list.Items, e.Eval(item))
	}
	return list
}

func (e *Evaluator) dictionary(c Code) *Value {
	if c.Find("for") > 0 {
		return unknown(c)
	}
	dict := &Value{Kind: Dict}
	for _, entry := range c.Split(",") {
		if colon := entry.Find(":"); colon > 0 {
			dict.Keys = append(dict.Keys, e.Render(e.Eval(entry.Cut(0, colon)), entry.Span()).S)
			dict.Items = append(dict.Items, e.Eval(entry.From(colon+1)))
		} else {
			dict = e.updated(dict, e.Eval(entry.From(1)))
		}
	}
	return dict
}

func (e *Evaluator) conditional(c Code) *Value {
	at := c.Find("if")
	condition, otherwise := c.From(at+1), c.Cut(0, 0)
	if end := condition.Find("else"); end >= 0 {
		condition, otherwise = condition.Cut(0, end), condition.From(end+1)
	}
	test := e.Test(e.Eval(condition))
	truth, known := test.Truth()
	if !known {
		truth = e.Decide(condition.String())
	}
	chosen := c.Cut(0, at)
	if !truth {
		test, chosen = test.Not(), otherwise
	}
	result := NewString(text.Text{})
	if len(chosen.Tokens) > 0 {
		e.Env.Under(test.Holds, func() { result = e.Restrict(e.Eval(chosen)) })
	}
	return result
}

func (e *Evaluator) comprehension(c Code) *Value {
	element, loop := c.Cut(0, c.Find("for")), c.From(c.Find("for")+1)
	list := &Value{Kind: List}
	known := false
	e.Local(func(string) bool { return false }, func() {
		known = e.Loop(loop, false, func(int, int) bool {
			list.Items = append(list.Items, e.Eval(element))
			return true
		})
	})
	if !known {
		return unknown(c)
	}
	return list
}

// Loop runs body for "targets in items [if condition]", with the number of the
// item and their count. If the items are not known it runs once, and reports false;
// so it does when it is OverBudget, unless the loop is important.
func (e *Evaluator) Loop(header Code, important bool, body func(i, count int) (goesOn bool)) (known bool) {
	in := header.Find("in")
	if in < 0 {
		body(0, 1)
		return false
	}
	targets, from, condition := header.Cut(0, in), header.From(in+1), Code{}
	if at := from.Find("if"); at > 0 && from.Find("else") < 0 {
		from, condition = from.Cut(0, at), from.From(at+1)
	}
	items, known := e.items(e.Eval(from), from.Span())
	repeat := func() {
		e.Scope.Repeat(func() {
			e.Assign(targets, &Value{})
			body(0, 1)
		})
	}
	if !known {
		repeat()
		return false
	}
	var kept []*Value
	for _, item := range items {
		e.Assign(targets, item)
		if truth, sure := e.Truth(e.Eval(condition)); truth || !sure || condition.Tokens == nil {
			kept = append(kept, item)
		}
	}
	for i, item := range kept {
		if !important && e.OverBudget() {
			repeat()
			return false
		}
		e.Assign(targets, item)
		if !body(i, len(kept)) {
			break
		}
	}
	return true
}

func (e *Evaluator) items(v *Value, span source.Span) ([]*Value, bool) {
	if !v.Is(Dict) {
		return v.Items, v.Is(List)
	}
	var keys []*Value
	for _, key := range v.Keys {
		keys = append(keys, NewString(text.At(key, span)))
	}
	return keys, true
}

// Assign gives values to a name, a dotted name, an entry of a dictionary or a list of names.
func (e *Evaluator) Assign(target Code, values ...*Value) {
	e.Enter()
	defer e.Leave()
	n := len(target.Tokens)
	switch {
	case n == 0 || len(values) == 0:
	case n > 1 && target.Tokens[0].Inside == n-1:
		e.Assign(target.Group(0), values...)
	case target.Find(",") >= 0:
		for i, part := range target.Split(",") {
			if items := values[0].Items; values[0].Is(List) && i < len(items) {
				e.Assign(part, items[i])
			} else {
				e.Assign(part, &Value{})
			}
		}
	case target.At(n-1) == "]":
		e.assignItem(target, values[0])
	default:
		e.Set(target.String(), values...)
	}
}

// Set gives values to a variable.
func (e *Evaluator) Set(name string, values ...*Value) {
	named := make([]*Value, len(values))
	for i, v := range values {
		named[i] = e.nameAfter(name, e.Restrict(v))
		if v.Is(String) && secret.IsName(name) {
			named[i] = &Value{Name: name}
		}
	}
	e.Scope.Set(name, named...)
}

// nameAfter lends a variable's name to a value that is not fixed and has no plain name of its own.
func (e *Evaluator) nameAfter(name string, v *Value) *Value {
	if v.Kind == Unknown && v.isTriggered() && (strings.HasSuffix(v.Name, "conf") || strings.HasSuffix(v.Name, "dag_run")) {
		return v
	}
	if v.Kind == Date || v.Kind == Unknown && (v.Name == "" || strings.ContainsAny(v.Name, "([ .")) {
		return &Value{Kind: v.Kind, Name: name, Date: v.Date, Int: v.Int, Outside: v.isOutside()}
	}
	if renamed := e.Env.Rename(v.Str(), name); renamed != v.Str() {
		return NewString(text.At(renamed, v.Text.Whole()))
	}
	return v
}

// Lookup finds a name or a dotted name, or returns nil.
func (e *Evaluator) Lookup(name string, span source.Span) *Value {
	return e.preferred(name, e.own(name, span), span)
}

// preferred gives the user's value for a name, unless the script's own, which may be nil, is to be used.
func (e *Evaluator) preferred(name string, own *Value, span source.Span) *Value {
	if _, given := e.Env.Given(name); !given {
		return own
	}
	written := ""
	if own.Is(String) || own.Is(Int) || own.Is(Date) {
		written = e.Render(own, span).S
	}
	if given, wins := e.Env.Prefer(name, written, span); wins {
		return NewString(text.At(given, span))
	}
	return own
}

func (e *Evaluator) own(name string, span source.Span) *Value {
	if value, ok := e.Scope.Get(name); ok {
		return value
	}
	switch name {
	case "True", "true", "False", "false":
		return NewBool(len(name) == len("true"))
	case "None", "none":
		return &Value{Kind: None}
	}
	return e.Builtin(name, span)
}

// Bind gives the parameters of a function their arguments. Without a call, they are not known.
func (e *Evaluator) Bind(parameters []Code, call *Call) {
	for i, parameter := range parameters {
		name, value := parameter.At(0), &Value{Outside: true}
		switch equals := parameter.Find("="); {
		case name == "*" || name == "**":
			name = parameter.At(1)
			if call != nil && parameter.At(0) == "**" {
				value = call.Named
			}
		case call != nil && call.Arg(i, name) != nil:
			value = call.Arg(i, name)
		case call != nil && equals > 0 && call.Named.Name == "":
			value = e.Eval(parameter.From(equals + 1))
		default:
			if builtin := e.Builtin(name, parameter.Span()); builtin != nil {
				value = builtin
			}
		}
		e.Set(name, value)
	}
}
