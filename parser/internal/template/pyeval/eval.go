package pyeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// MaxDepth caps the nesting of expressions, blocks and calls together.
const MaxDepth = 1000

// TooDeep is the limit that MaxDepth sets.
var TooDeep = vars.Exceeded("the script is nested more than " + strconv.Itoa(MaxDepth) + " levels deep")

// Program gives expressions their variables, and goes through the forms that only programs have.
type Program interface {
	// Variable returns nil for a name that nothing has set. called is true if arguments follow.
	Variable(name string, at source.Span, called bool) *Value
	// SetVariable makes the variable one of the innermost block if declares is true.
	SetVariable(name string, declares bool, values ...*Value)
	// Match gives the variables of one of Scala's patterns their parts of a value.
	Match(pattern *syntax.Node, v *Value)
	// Run goes through a statement or a definition, and gives its value.
	Run(n *syntax.Node) *Value
	// Summons reports whether type arguments alone call an object of Scala, as in Source[Store].
	Summons(v *Value) bool
	// Nested runs work in a block of its own.
	Nested(work func())
	// Intercept is offered each call of an unknown function before the library is. It may return nil.
	Intercept(call *Call) *Value
}

// Evaluator holds the state of one script or template.
type Evaluator struct {
	Env   *vars.Env
	Scope branch.Scope[*Value]
	// Source is the text that the nodes being worked out are parts of.
	Source *text.Text
	// Program is nil for a template, whose variables are those of Scope.
	Program Program
	// Jinja makes | apply a filter, and JVM gives Scala's and Java's library in place of Python's.
	Jinja, JVM bool
	// Java is true where its library differs from Scala's.
	Java bool
	// Builtin gives the value of a name that nothing has set, or nil.
	Builtin func(name string, span source.Span) *Value
	// OnCall is given each call that the evaluator does not know. It may return nil.
	OnCall func(*Call) *Value
	// OnAttribute, unless it is nil, is given the same for attributes.
	OnAttribute func(*Call) *Value
	// OnShift, unless it is nil, is given the operands of each >> and <<, which order Airflow's tasks.
	OnShift func(left, right *Value, rightwards bool)
	// Decide settles an inline condition that is not known.
	Decide func(condition string) bool
	// Assigning is the variable whose value is being worked out, or "".
	Assigning string
	// Budget is the number of steps after which the evaluator is OverBudget.
	Budget int
	// Limit, unless it is 0, is the number after which it gives up.
	Limit int
	// HasRows is true once the host has made any Data.
	HasRows bool

	depth, steps int
	// made counts the scopes and objects so far.
	made int
	heap
	// markRows gives the Data that the value of each mark may have been worked out from.
	markRows map[string][]Data
}

// OverBudget reports whether work that is unlikely to lead to SQL should now be cut short.
func (e *Evaluator) OverBudget() bool { return e.Budget > 0 && e.Steps() > e.Budget }

// Steps counts the work so far.
func (e *Evaluator) Steps() int { return e.steps + e.Scope.Merged/mergesPerStep }

// mergesPerStep is the number of changed variables that cost as much to merge as a node does to evaluate.
const mergesPerStep = 2

// New makes an evaluator without variables.
func New(env *vars.Env) *Evaluator {
	e := &Evaluator{Env: env}
	e.heap = heap{firsts: map[*Value]*Value{}, cells: map[*Value]string{}, keys: map[string]*Value{}, births: map[*Value]int{}, factories: map[*Value]*Value{}}
	e.Scope.Env = env
	e.Scope.Rules = branch.Rules[*Value]{
		Same:      Same,
		IsUnknown: e.IsUnknown,
		Unknown:   func(name string) *Value { return &Value{Name: bareName(name)} },
		Either: func(name string, unknown, other *Value) (*Value, bool) {
			return e.either(bareName(name), unknown, other)
		},
		MayBound: func(v *Value) bool {
			return v.Is(Int) || v.Is(Date) || v.Is(Duration) || isFixedDate(v) || v.Is(String) && env.MayBound(v.Text.S)
		},
		IsVoid: func(v *Value) bool { return v.Is(Never) },
		Accumulates: func(v *Value) bool {
			_, isData := As[Data](v)
			return isData
		},
		Replaces:  func(after, before *Value) bool { return Renames(after, before) || e.replacesData(after, before) },
		Join:      e.joinValues,
		MostApart: mostApart,
	}
	return e
}

// Number names a new scope or object. The keys of its variables have that name after branch.Instance.
func (e *Evaluator) Number() string {
	e.made++
	return strconv.Itoa(e.made)
}

// Newer gives a test for the variables of the scopes and objects that are made from now on.
func (e *Evaluator) Newer() func(key string) bool {
	latest := e.made
	return func(key string) bool {
		_, suffix, _ := strings.Cut(key, branch.Instance)
		number := 0
		for _, digit := range strings.TrimPrefix(suffix, ":") {
			if digit < '0' || digit > '9' {
				break
			}
			number = 10*number + int(digit-'0')
		}
		return number > latest
	}
}

func bareName(variable string) string {
	name, _, _ := strings.Cut(variable, branch.Instance)
	return name
}

// Enter counts one level of nesting, and Leave undoes that.
func (e *Evaluator) Enter() {
	e.step()
	e.depth++
	if e.depth > MaxDepth {
		panic(TooDeep)
	}
}

// Leave ends a level that Enter began.
func (e *Evaluator) Leave() { e.depth-- }

func (e *Evaluator) step() {
	e.Env.Spend(vars.StepCost)
	e.steps++
	if e.Limit > 0 && e.Steps() > e.Limit {
		panic(vars.Exceeded("the program takes too many steps to go through"))
	}
}

// Span is the place of a node in the file.
func (e *Evaluator) Span(n *syntax.Node) source.Span { return e.Source.Span(n.Start, n.End) }

// longestSite caps the text by which an unknown value is named. Each link of a long chain would otherwise have all before it.
const longestSite = 2 * text.MaxKey

func (e *Evaluator) site(n *syntax.Node) Site {
	return Site{text: n.Text[max(0, len(n.Text)-longestSite):], span: e.Span(n)}
}

func unknown(c Site) *Value { return &Value{Name: c.text} }

// Evaluate works out an expression. What it cannot read is Unknown.
func (e *Evaluator) Evaluate(n *syntax.Node) *Value {
	e.Enter()
	defer e.Leave()
	return e.operand(n)
}

// operand is Evaluate for the start of a chain such as a.b().c() or a + b + c, whose length is no nesting.
func (e *Evaluator) operand(n *syntax.Node) *Value {
	value := e.evaluate(n)
	isSummoner := n.Types != nil && value.Is(Hosted) && (n.Is(syntax.Name) || n.Is(syntax.Attribute)) && e.Program.Summons(value)
	if value.Has(Implicit) || isSummoner {
		value = e.Apply(value, &Call{Span: e.Span(n), Text: n.Text, Types: n.Types})
	}
	return e.Current(value)
}

func (e *Evaluator) evaluate(n *syntax.Node) *Value {
	e.step()
	switch n.Kind {
	case syntax.Name:
		if value := e.Lookup(n.Name, e.Span(n)); value != nil {
			return value
		}
		return &Value{Name: n.Name, Traits: Bare}
	case syntax.Number:
		return e.numberLiteral(n)
	case syntax.Template:
		return e.template(n)
	case syntax.List:
		return e.list(n)
	case syntax.Dict:
		return e.dictOf(e.list(n).Items, e.Span(n))
	case syntax.Pair:
		return NewList(e.Evaluate(n.Kids[0]), e.Evaluate(n.Kids[1]))
	case syntax.Attribute:
		return e.attribute(e.operand(n.Kids[0]), n.Name, e.site(n))
	case syntax.Index:
		return e.index(n)
	case syntax.Call:
		return e.call(n)
	case syntax.Filter:
		return e.filter(n)
	case syntax.Unary:
		return e.unary(n)
	case syntax.Binary:
		return e.binary(n)
	case syntax.Choice:
		return e.choice(n)
	case syntax.Collect:
		return e.comprehension(n)
	case syntax.Assign:
		return e.assignment(n)
	case syntax.Other, syntax.Spread, syntax.Keyword, syntax.Slice:
		return e.unknownFrom(e.site(n), e.list(n))
	}
	if e.Program == nil {
		return unknown(e.site(n))
	}
	return e.Program.Run(n)
}

func (e *Evaluator) numberLiteral(n *syntax.Node) *Value {
	digits := strings.TrimRight(strings.ReplaceAll(n.Text, "_", ""), "LlfFdD")
	if whole, err := strconv.ParseInt(digits, 10, 32); err == nil {
		return NewInt(int(whole))
	}
	return NewString(text.At(digits, e.Span(n))).WithTraits(Numeric)
}

// longLiteral is the number of items past which constants count as no steps, so that a table of codes uses up no program's allowance.
const longLiteral = 100

func isConstant(n *syntax.Node) bool {
	if n.Is(syntax.Pair) {
		return isConstant(n.Kids[0]) && isConstant(n.Kids[1])
	}
	return n.Is(syntax.Number) || n.Is(syntax.Template) && len(n.Kids) == 1 && n.Kids[0].Is(syntax.Literal)
}

func (e *Evaluator) list(n *syntax.Node) *Value {
	list := &Value{Kind: List, Items: make([]*Value, 0, len(n.Kids))}
	for i, item := range n.Kids {
		switch {
		case item == nil:
		case i >= longLiteral && isConstant(item):
			steps := e.steps
			list.Items = append(list.Items, e.Evaluate(item))
			e.steps = steps
		case item.Kind != syntax.Spread:
			list.Items = append(list.Items, e.Evaluate(item))
		case item.Has(syntax.Keywords):
			more := e.Evaluate(item.Kids[0])
			if !more.Is(Dict) || more.Name != "" {
				list.Items = append(list.Items, &Value{Name: more.Name, Rows: e.UnlistedRows(more)})
			}
			if more.Is(Dict) {
				list.Items = append(list.Items, e.entries(more, e.Span(item)).Items...)
			}
		default:
			list.Items = append(list.Items, e.Spread(e.Evaluate(item.Kids[0]), e.Span(item))...)
		}
	}
	if n.Has(syntax.Unique) {
		list = e.distinct(list)
	} else if n.Has(syntax.Tuple) {
		list.Traits = Tuple
	}
	return e.born(list)
}

func (e *Evaluator) born(list *Value) *Value {
	if loops := e.Scope.Repeating(); loops > 0 {
		e.births[list] = loops
	}
	return list
}

func (e *Evaluator) choice(n *syntax.Node) *Value {
	test := e.Test(e.Evaluate(n.Kids[0]))
	truth, known := test.Truth()
	if !known {
		truth = e.Decide(n.Kids[0].Text)
	}
	chosen := n.Kids[1]
	if !truth {
		test, chosen = test.Not(), n.Kid(2)
	}
	result := NewString(text.Text{})
	if chosen != nil {
		e.Env.Under(test.Holds, func() { result = e.Restrict(e.Evaluate(chosen)) })
	}
	if result.Is(None) && !known {
		return result.WithTraits(Alternative)
	}
	return result
}

func (e *Evaluator) assignment(n *syntax.Node) *Value {
	target := n.Kids[0]
	if n.Kid(1) == nil { // only a declaration
		if n.Has(syntax.Declares) {
			e.Program.SetVariable(target.Name, true, &Value{Kind: Never})
		}
		return &Value{Kind: None}
	}
	outer := e.Assigning
	e.Assigning = target.Text
	value := e.Evaluate(n.Kids[1])
	e.Assigning = outer
	if n.Name != "" {
		old := e.Evaluate(target)
		if e.JVM && old.Is(Hosted) && old.Object.Method((&Call{Span: e.Span(n), Text: n.Text}).Send(old, n.Name+"=", value)) != nil {
			return old // it has a += of its own
		}
		switch {
		case old.Is(List) && n.Name == "+" && e.JVM:
			e.change(old, e.added(old, value))
			return old
		case old.Is(List) && (n.Name == "+" || n.Name == "++"):
			e.change(old, e.added(old, e.Spread(value, e.Span(n))...))
			return old
		case old.Is(List) && n.Name == ":+":
			value = e.added(old, value)
		case old.Is(List) && (n.Name == "::" || n.Name == "+:"):
			value = NewList(slices.Concat(e.added(old, value).Items[len(old.Items):], old.Items)...)
		default:
			value = e.Binary(n.Name, old, value, e.site(n))
			if !e.JVM && (old.Is(List) || old.Is(Dict)) && value.Kind == old.Kind { // Python changes it in place
				e.change(old, value)
				return old
			}
		}
	}
	e.AssignTo(target, n.Has(syntax.Declares), value)
	return value
}

// AssignTo gives a value to a name, an attribute, an entry of a dictionary or a list of those.
func (e *Evaluator) AssignTo(target *syntax.Node, declares bool, value *Value) {
	e.Enter()
	defer e.Leave()
	switch target.Kind {
	case syntax.Name:
		e.set(target.Name, declares, value)
	case syntax.Unary:
		e.AssignTo(target.Kids[0], declares, value)
	case syntax.List:
		e.unpack(target.Kids, declares, value)
	case syntax.Call, syntax.Binary: // Array(a, b), or head :: rest
		if e.Program != nil {
			e.Program.Match(target, value)
		}
	case syntax.Index:
		of := e.operand(target.Kids[0])
		if key := target.Kids[1]; key.Is(syntax.Slice) && of.Is(List) {
			e.assignSlice(of, e.bounds(key), value, e.site(target))
			return
		}
		e.assignItem(of, e.Evaluate(target.Kids[1]), value, e.site(target))
		e.absorb(target.Kids[0], of, value)
	case syntax.Attribute:
		store := (&Call{Span: e.Span(target), Text: target.Text}).Send(e.operand(target.Kids[0]), Store, NewString(text.Text{S: target.Name}), e.Named(target.Text, value))
		if store.Receiver.Is(Hosted) && store.Receiver.Object.Method(store) != nil {
			return
		}
		if e.Program != nil {
			e.Program.Intercept(store)
		}
		e.Scope.Set(target.Text, store.Args[1])
	}
}

// absorb lets a variable that holds an unknown collection have the rows of what is put into it.
// If that is an entry, as in zones[row.city].append(row.zone), the dictionary around it takes them.
func (e *Evaluator) absorb(variable *syntax.Node, of *Value, values ...*Value) {
	if !of.Is(Unknown) || of.Library != "" || e.RowsOf(values...) == nil {
		return
	}
	rows := e.RowsOf(append(slices.Clip(values), of)...)
	holder := variable
	for holder.Is(syntax.Index) {
		holder = holder.Kids[0]
	}
	isField := holder.Is(syntax.Attribute) && holder.Kids[0].Is(syntax.Name)
	if holder != variable && (holder.Is(syntax.Name) || isField) {
		of = e.Evaluate(holder)
	}
	switch {
	case of.Is(Dict):
		e.change(of, e.Updated(of, &Value{Rows: rows}))
	case of.Is(Unknown) && of.Library == "" && holder.Is(syntax.Name):
		e.set(holder.Name, false, e.derived(of, of, &Value{Rows: rows}))
	}
}

func (e *Evaluator) unpack(targets []*syntax.Node, declares bool, value *Value) {
	if value.Is(Hosted) || value.Is(Dict) || value.Is(String) && isFixed(value) && !e.JVM && !e.Jinja {
		value = NewList(e.Spread(value, source.Span{})...)
	}
	offset := 0
	for i, target := range targets {
		item := value.item(i + offset)
		if target.Is(syntax.Spread) {
			target, offset, item = target.Kids[0], -len(targets), nil
			if after := len(targets) - i - 1; value.Is(List) && i <= len(value.Items)-after && (value.IsCounted() || i+after == 0) {
				item = NewList(value.Items[i : len(value.Items)-after]...)
			}
		}
		if item == nil {
			item = &Value{Rows: e.RowsOf(value)}
		}
		e.AssignTo(target, declares, item)
	}
}

// Set gives a value to a variable.
func (e *Evaluator) Set(name string, value *Value) { e.set(name, false, value) }

func (e *Evaluator) set(name string, declares bool, value *Value) {
	if e.Program == nil {
		e.Scope.Set(name, e.Named(name, value))
	} else {
		e.Program.SetVariable(name, declares, e.Named(name, value))
	}
}

// Named gives a value as a variable of a name holds it.
func (e *Evaluator) Named(name string, v *Value) *Value {
	if v.Is(String) && secret.IsName(name) {
		return &Value{Name: name}
	}
	return e.nameAfter(name, e.Restrict(v))
}

// nameAfter lends a variable's name to a value that is not fixed and has no plain name of its own.
func (e *Evaluator) nameAfter(name string, v *Value) *Value {
	isTriggerSettings := v.Kind == Unknown && (strings.HasSuffix(v.Name, "conf") || strings.Contains(v.Name, "dag_run") && !strings.Contains(v.Name, "conf")) && v.isTriggered()
	if name == "" || isTriggerSettings {
		return v
	}
	if v.Kind == Date || v.Kind == Unknown && (v.Name == "" || strings.ContainsAny(v.Name, "([ .")) {
		return &Value{Kind: v.Kind, Name: name, date: v.date, Int: v.Int, Outside: v.isOutside(), Object: v.Object, Call: v.Call, Library: v.Library, Origin: cmp.Or(v.Origin, v.Name), Rows: v.Rows}
	}
	if renamed := e.Env.Rename(v.Str(), name); renamed != v.Str() {
		e.noteRows(renamed, e.markRows[v.Str()])
		return NewString(text.At(renamed, v.Text.Whole()))
	}
	return v
}

// Pick gives the value of one of the Scope's variables for this run, or nil.
func (e *Evaluator) Pick(variable string) *Value { return e.OneOf(e.Scope.ResultIn(variable)) }

// OneOf gives the value of a result for this run, or nil.
func (e *Evaluator) OneOf(result branch.Result[*Value]) *Value {
	value, among := e.Scope.Pick(result)
	if among > 1 && value.Is(None) {
		return value.WithTraits(Alternative)
	}
	return value
}

// Lookup finds a name or a dotted name, or returns nil.
func (e *Evaluator) Lookup(name string, span source.Span) *Value {
	return e.preferred(name, e.own(name, span), span)
}

// preferred gives the user's value for a name, unless the script's own, which may be nil, is to be used.
func (e *Evaluator) preferred(name string, own *Value, span source.Span) *Value {
	if _, given := e.Env.Given(name); !given || own.Is(Hosted) && !isFixedDate(own) || own.Is(Function) {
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

func (e *Evaluator) variable(name string, span source.Span, called bool) *Value {
	if e.Program == nil || strings.Contains(name, ".") {
		return e.Pick(name)
	}
	return e.Program.Variable(name, span, called)
}

func (e *Evaluator) own(name string, span source.Span) *Value {
	if value := e.variable(name, span, false); value != nil {
		return value
	}
	switch name {
	case "True", "true", "False", "false":
		return NewBool(len(name) == len("true"))
	case "None", "none":
		return &Value{Kind: None}
	case "Nil":
		return NewList()
	}
	return e.Builtin(name, span)
}
