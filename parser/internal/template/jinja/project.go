package jinja

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Host gives a template the names and functions of its project. Each method returns nil for what it does not know.
type Host interface {
	Name(name string) *pyeval.Value
	Call(in Context, call *pyeval.Call) *pyeval.Value
}

// Context is a rendering that is under way.
type Context interface {
	Invoke(m *Macro, call *pyeval.Call) *pyeval.Value
	// Expand renders a text that holds Jinja itself.
	Expand(template string) *pyeval.Value
	// Variable gives a variable that the user may bind, and that is otherwise its default, which may be nil.
	Variable(name string, fallback *pyeval.Value) *pyeval.Value
}

// Macro is a macro's definition. It can be invoked in any rendering.
type Macro struct {
	template *text.Text
	node     *node
}

// Macros gives those that a file defines, by name.
func Macros(content string) map[string]*Macro {
	template, macros := new(text.Whole(content)), map[string]*Macro{}
	for _, n := range parse(template, func(int) {}) {
		if n.keyword == "macro" {
			macros[n.code.At(0)] = &Macro{template: template, node: n}
		}
	}
	return macros
}

// Block is a part of a file, as that of a snapshot is.
type Block struct{ Name, Template string }

// Blocks lists the blocks of a kind at the top of a file.
func Blocks(content, keyword string) (blocks []Block) {
	for _, n := range parse(new(text.Whole(content)), func(int) {}) {
		if n.keyword == keyword && len(n.body) > 0 {
			blocks = append(blocks, Block{Name: n.code.At(0), Template: content[n.end:n.body[len(n.body)-1].end]})
		}
	}
	return blocks
}

// RenderIn is Render for a template of a project.
func RenderIn(host Host, env *vars.Env, template string) (texts []string, complete bool) {
	r := &renderer{host: host}
	complete = r.chooser.Rounds(func() {
		r.Evaluator, r.returned = pyeval.New(env), nil
		r.Jinja, r.OnCall = true, r.hostCall
		r.Builtin = func(name string, _ source.Span) *pyeval.Value { return host.Name(name) }
		r.Decide = func(condition string) bool { return r.chooser.Choose(condition, 2) == 0 }
		if rendered := r.Expand(template).Str(); !slices.Contains(texts, rendered) {
			texts = append(texts, rendered)
		}
	}, func() { texts = nil })
	return texts, complete
}

func (r *renderer) hostCall(call *pyeval.Call) *pyeval.Value {
	if value := r.host.Call(r, call); value != nil {
		return value
	}
	return r.dbtFunction(call)
}

// Expand implements Context.
func (r *renderer) Expand(template string) *pyeval.Value {
	outer := r.template
	r.template = new(text.Whole(template))
	defer func() { r.template = outer }()
	return pyeval.NewString(r.capture(parse(r.template, r.Env.Spend)))
}

// Variable implements Context.
func (r *renderer) Variable(name string, fallback *pyeval.Value) *pyeval.Value {
	if given, ok := r.Env.Given(name); ok {
		return pyeval.NewString(text.Whole(given))
	}
	return cmp.Or(fallback, &pyeval.Value{Name: name, Outside: true})
}

// Invoke implements Context.
func (r *renderer) Invoke(m *Macro, call *pyeval.Call) (result *pyeval.Value) {
	outer := r.template
	r.template = m.template
	r.Local(func() {
		if m.node.code.At(1) == "(" {
			parameters := m.node.code.Group(1).Split(",")
			r.Bind(parameters, call)
			r.Scope.Set("varargs", &pyeval.Value{Kind: pyeval.List, Items: call.Args[min(len(parameters), len(call.Args)):]})
			r.Scope.Set("kwargs", call.Named)
		}
		result = pyeval.NewString(r.capture(m.node.body))
	})
	result = cmp.Or(r.returned, result)
	r.template, r.returned = outer, nil
	return result
}

// callBlock renders {% call macro() %}. Outside a project, its body is taken for a statement of its own.
func (r *renderer) callBlock(n *node, span source.Span) {
	if r.host == nil {
		r.render(n.body)
		r.out.Put(";", span)
		return
	}
	body := &Macro{template: r.template, node: &node{body: n.body}}
	r.Scope.Set("caller", &pyeval.Value{Kind: pyeval.Function, Call: func(call *pyeval.Call) *pyeval.Value { return r.Invoke(body, call) }})
	if n.code.At(0) == "statement" { // dbt runs it, and writes nothing
		r.hostCall(&pyeval.Call{Path: "run_query", Args: []*pyeval.Value{pyeval.NewString(r.capture(n.body))}})
		return
	}
	r.write(r.Eval(n.code), span)
}
