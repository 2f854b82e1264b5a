package macro

import (
	"errors"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
)

// The limits of one Renderer.
const (
	maxDepth     = 400
	maxSteps     = 4_000_000
	bytesPerStep = 16
)

// limit is the panic that ends a rendering.
type limit string

// Fragment is a stretch of output. Start and End are the place in the template of the text or the tag that wrote it.
type Fragment struct {
	Text       string
	Start, End int
	// Origin is where a macro has it.
	Origin ast.Origin
}

// Output is a rendered template.
type Output []Fragment

func (o Output) String() string {
	var b strings.Builder
	for _, f := range o {
		b.WriteString(f.Text)
	}
	return b.String()
}

// Renderer renders the templates of one model, within one budget.
type Renderer struct {
	*Holes
	// Global gives the host's value for a name that no template has set, or nil.
	Global func(name string) Value
	// OnMacro, unless it is nil, is told of each macro that is called.
	OnMacro func(*Macro)
	// OnUndefined, unless it is nil, is told of each bare name that is called and means nothing.
	OnUndefined func(name string)
	// Package is that of the macro being run, and Start and End the place of the template's tag that has led there.
	Package    string
	Start, End int
	// ToldTime is true once a template has asked for the date, and Raised once one has raised an error in this round.
	ToldTime, Raised bool

	chooser      *branch.Chooser
	firstNegated map[string]bool
	// comparedEach is true once a value that stands for each item of a list has been compared.
	comparedEach bool
	// source is the text of the template or macro being run. file has it too, if it is a macro of the project.
	source string
	file   *source.File
	scope  *scope
	// out takes the text of a macro or a block, and latest is the last that has been finished. While out is nil, text goes to fragments.
	out, latest *written
	fragments   Output
	// returned is what the macro being run has returned, and jump the break or continue that is under way.
	returned     Value
	jump         string
	depth, steps int
}

type scope struct {
	names  []string
	values []Value
	outer  *scope
}

func (s *scope) get(name string) Value {
	for ; s != nil; s = s.outer {
		if at := slices.Index(s.names, name); at >= 0 {
			return s.values[at]
		}
	}
	return nil
}

func (s *scope) set(name string, value Value) {
	if at := slices.Index(s.names, name); at >= 0 {
		s.values[at] = value
	} else {
		s.names, s.values = append(s.names, name), append(s.values, value)
	}
}

// Guard runs work, and gives an error if that goes past a limit.
func (r *Renderer) Guard(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case limit:
			r.chooser, r.out, r.file, r.returned, r.jump, r.Package, r.depth = nil, nil, nil, nil, "", "", 0
			err = errors.New(string(cause))
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

var errTooManyWays = errors.New(source.TooManyWays)

// Ways renders a template in each way that its unknown conditions may go. The first takes each of them to hold.
// A way that raises an error counts only if all do.
func (r *Renderer) Ways(t *Template) (ways []Output, err error) {
	var raising []Output
	seen, complete := map[string]bool{}, true
	round := func() {
		r.Raised = false
		rendered := r.Render(t)
		if text := rendered.String(); r.Raised {
			raising = append(raising, rendered)
		} else if !seen[text] {
			seen[text], ways = true, append(ways, rendered)
		}
	}
	restart := func() { seen, ways = map[string]bool{}, nil }
	r.chooser, r.firstNegated = &branch.Chooser{}, map[string]bool{}
	err = r.Guard(func() { complete = r.chooser.Rounds(round, restart) })
	r.chooser = nil
	if ways == nil && raising != nil {
		ways = raising[:1]
	}
	if err == nil && !complete {
		err = errTooManyWays
	}
	return ways, err
}

// Render renders a template once. It must be called within Ways or Guard.
func (r *Renderer) Render(t *Template) Output {
	outer := *r
	r.source, r.file, r.scope, r.out, r.fragments = t.source, nil, &scope{}, nil, nil
	r.run(t.body)
	rendered := r.fragments
	r.source, r.scope, r.out, r.fragments, r.Start, r.End = outer.source, outer.scope, outer.out, outer.fragments, outer.Start, outer.End
	r.file, r.returned, r.jump = outer.file, nil, ""
	return rendered
}

// Expand renders a text that may hold Jinja. If it is one {{ expression }}, the result keeps its type.
func (r *Renderer) Expand(text string) Value {
	if !HasTags(text) {
		return String(text)
	}
	r.Spend(len(text))
	t, fault := Parse(text)
	if fault != nil {
		return r.Unknown(text)
	}
	if len(t.body) == 1 && t.body[0].keyword == output {
		outer := r.scope
		r.scope = &scope{}
		defer func() { r.scope = outer }()
		return r.evaluate(t.body[0].value)
	}
	return String(r.Render(t).String())
}

// Spend counts work on some bytes against the budget.
func (r *Renderer) Spend(bytes int) {
	r.steps += 1 + bytes/bytesPerStep
	if r.steps > maxSteps || bytes < 0 {
		panic(limit("this template takes more than 4 million steps, or expands to more than 64 MB"))
	}
}

func (r *Renderer) enter() {
	r.Spend(0)
	r.depth++
	if r.depth > maxDepth {
		panic(limit("macros and expressions are nested more than 400 levels deep"))
	}
}

func (r *Renderer) write(text string, s *statement) {
	r.Spend(len(text))
	switch {
	case r.out != nil:
		r.out.add(text, s, r.file, r.latest)
	case s.keyword != "" && r.latest != nil && r.latest.runs != nil && r.latest.String() == text:
		r.fragments = append(r.fragments, r.latest.fragments(s)...)
	case text != "":
		r.fragments = append(r.fragments, Fragment{Text: text, Start: s.start, End: s.end})
	}
}

func (r *Renderer) run(body []*statement) {
	r.enter()
	for _, s := range body {
		if r.returned != nil || r.jump != "" {
			break
		}
		if r.out == nil {
			r.Start, r.End = s.start, s.end
		}
		r.execute(s)
	}
	r.depth--
}

func (r *Renderer) execute(s *statement) {
	switch s.keyword {
	case "":
		r.write(r.source[s.start:s.end], s)
	case output, "print":
		r.write(r.evaluate(s.value).String(), s)
	case "do":
		r.evaluate(s.value)
	case "if":
		r.condition(s)
	case "for":
		r.loop(s)
	case "break", "continue":
		r.jump = s.keyword
	case "set":
		if s.value != nil {
			r.assign(s.target, r.evaluate(s.value))
		} else {
			r.assign(s.target, r.filtered(s))
		}
	case "filter":
		r.write(r.filtered(s).String(), s)
	case "macro":
		r.scope.set(s.name, r.closure(s))
	case "call":
		r.write(r.call(s.value, r.closure(s)).String(), s)
	case "with":
		r.within(func() {
			r.bind(s.parameters, Args{})
			r.run(s.body)
		})
	case "block", "autoescape":
		r.run(s.body)
	}
}

// within runs work in a scope of its own.
func (r *Renderer) within(work func()) {
	r.scope = &scope{outer: r.scope}
	work()
	r.scope = r.scope.outer
}

func (r *Renderer) capture(body []*statement) String {
	outer, captured := r.out, &written{}
	r.out = captured
	r.run(body)
	r.out = outer
	if r.returned == nil {
		r.latest = captured
	}
	r.Spend(len(captured.runs))
	return String(captured.String())
}

// filtered gives the text of a block after its filters.
func (r *Renderer) filtered(s *statement) (value Value) {
	r.within(func() {
		r.scope.set(blockName, r.capture(s.body))
		value = r.evaluate(s.filter)
	})
	return value
}

func (r *Renderer) assign(target *expression, value Value) {
	switch target.kind {
	case nameOf:
		r.scope.set(target.name, value)
	case attributeOf:
		if namespace, ok := r.evaluate(target.operands[0]).(*Dict); ok {
			namespace.Set(String(target.name), value)
		}
	case tupleOf:
		items := r.items(value)
		for i, part := range target.operands {
			if len(items) == len(target.operands) {
				r.assign(part, items[i])
			} else {
				r.assign(part, r.Unknown(part.text))
			}
		}
	}
}

// loop runs once over what is not known. An item that may pass the loop's condition counts.
func (r *Renderer) loop(s *statement) {
	items := slices.Clone(r.items(r.evaluate(s.value)))
	if s.filter != nil {
		r.within(func() {
			items = slices.DeleteFunc(items, func(item Value) bool {
				r.assign(s.target, item)
				truth, known := Truth(r.evaluate(s.filter))
				return known && !truth
			})
		})
	}
	for i, item := range items {
		r.within(func() {
			r.scope.set("loop", &loopState{items: items, at: i})
			r.assign(s.target, item)
			r.run(s.body)
		})
		jump := r.jump
		r.jump = ""
		if jump == "break" || r.returned != nil {
			break
		}
	}
	if len(items) == 0 {
		r.run(s.otherwise)
	}
}

// loopState is the variable loop.
type loopState struct {
	items []Value
	at    int
}

func (*loopState) String() string { return "<loop>" }

func (l *loopState) Attribute(name string) Value {
	left := len(l.items) - l.at
	switch name {
	case "index":
		return Int(l.at + 1)
	case "index0":
		return Int(l.at)
	case "revindex":
		return Int(left)
	case "revindex0":
		return Int(left - 1)
	case "first":
		return Bool(l.at == 0)
	case "last":
		return Bool(left == 1)
	case "length":
		return Int(len(l.items))
	case "previtem":
		return Args{List: l.items}.At(l.at - 1)
	case "nextitem":
		return Args{List: l.items}.At(l.at + 1)
	case "cycle":
		return Function(func(a Args) Value { return a.At(l.at % max(1, len(a.List))) })
	}
	return nil
}

// closure gives a macro that sees the variables around its definition.
func (r *Renderer) closure(s *statement) Function {
	m, outer := &Macro{Package: r.Package, source: r.source, file: r.file, definition: s}, r.scope
	return func(a Args) Value { return r.invoke(m, outer, a) }
}

// Function gives a macro as a value.
func (r *Renderer) Function(m *Macro) Function {
	return func(a Args) Value {
		if r.OnMacro != nil {
			r.OnMacro(m)
		}
		return r.invoke(m, nil, a)
	}
}

func (r *Renderer) invoke(m *Macro, around *scope, a Args) Value {
	caller, file, outer, pkg := r.source, r.file, r.scope, r.Package
	r.source, r.file, r.scope, r.Package = m.source, m.file, &scope{outer: around}, m.Package
	r.bind(m.definition.parameters, a)
	text := r.capture(m.definition.body)
	result := Or(r.returned, text)
	r.source, r.file, r.scope, r.Package, r.returned = caller, file, outer, pkg, nil
	return result
}

// bind gives parameters their arguments, and what is left over to varargs, kwargs and caller.
func (r *Renderer) bind(parameters []parameter, a Args) {
	for i, p := range parameters {
		value := a.At(i, p.name)
		if value == nil && p.fallback != nil {
			value = r.evaluate(p.fallback)
		}
		r.scope.set(p.name, Or(value, Undefined{p.name}))
	}
	rest := &Dict{}
	for key, value := range a.Named.All {
		if key == String("caller") {
			r.scope.set("caller", value)
		} else if !slices.Contains(r.scope.names, key.String()) {
			rest.Set(key, value)
		}
	}
	if !slices.Contains(r.scope.names, "kwargs") {
		r.scope.set("kwargs", rest)
	}
	r.scope.set("varargs", &List{Items: a.List[min(len(parameters), len(a.List)):], Tuple: true})
}
