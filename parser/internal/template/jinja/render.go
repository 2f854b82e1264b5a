// Package jinja renders the Jinja in SQL as far as it can without Airflow or
// dbt. What it cannot work out becomes a variable without a value, and where it
// cannot tell which way a condition goes, it gives a text for each way.
package jinja

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

type renderer struct {
	*pyeval.Evaluator
	template *text.Text
	passed   map[string]string
	chooser  branch.Chooser
	out      *text.Builder
	// returned is what the macro being rendered has returned, if it has.
	returned *pyeval.Value
}

// Render gives the texts that a template may come to, and reports whether they
// take in every branch. passed are the values from whatever runs the template.
// It panics with vars.Exceeded past a limit.
func Render(env *vars.Env, template *text.Text, passed map[string]string) (texts []text.Text, complete bool) {
	if s := template.S; !strings.Contains(s, "{{") && !strings.Contains(s, "{%") && !strings.Contains(s, "{#") {
		return []text.Text{*template}, true
	}
	template = fromGo(template)
	nodes := parse(template, env.Spend)
	if len(nodes) == 1 && nodes[0].end-nodes[0].start == len(template.S) {
		return []text.Text{*template}, true
	}
	r := &renderer{template: template, passed: passed}
	complete = r.chooser.Rounds(func() {
		r.Evaluator = pyeval.New(env)
		r.Jinja, r.Builtin, r.OnCall = true, r.builtin, r.dbtFunction
		r.Decide = func(condition string) bool { return r.chooser.Choose(condition, 2) == 0 }
		rendered := r.capture(nodes)
		if !slices.ContainsFunc(texts, func(t text.Text) bool { return t.S == rendered.S }) {
			texts = append(texts, rendered)
		}
	}, func() { texts = nil })
	return texts, complete
}

func (r *renderer) capture(nodes []*node) text.Text {
	outer := r.out
	r.out = &text.Builder{}
	defer func() { r.out = outer }()
	r.render(nodes)
	return r.out.Text()
}

func (r *renderer) render(nodes []*node) {
	r.Enter()
	defer r.Leave()
	for _, n := range nodes {
		if r.returned != nil {
			return
		}
		r.Env.Spend(n.end - n.start + 1)
		span := r.template.Span(int32(n.start), int32(n.end))
		switch n.keyword {
		case "":
			r.out.Copy(r.template, n.start, n.end)
		case output:
			r.write(r.Eval(n.code), span)
		case "if":
			r.condition(n)
		case "for":
			r.loop(n)
		case "set":
			r.set(n)
		case "macro":
			r.Scope.Set(n.code.At(0), r.macro(n))
		case "do":
			r.Eval(n.code)
		case "include":
			r.write(&pyeval.Value{Name: "include " + n.code.String()}, span)
		case "with":
			for _, assignment := range n.code.Split(",") {
				r.set(&node{code: assignment})
			}
			r.render(n.body)
		case "raw", "filter", "block", "autoescape", "snapshot":
			r.render(n.body)
		case "call": // its body is taken for a statement of its own
			r.render(n.body)
			r.out.Put(";", span)
		}
	}
}

func (r *renderer) write(value *pyeval.Value, span source.Span) {
	rendered := r.Render(value, span)
	r.Env.Spend(len(rendered.S))
	r.out.Insert(rendered, span)
}

// condition renders the arm that holds, or one of those that may.
func (r *renderer) condition(n *node) {
	var possible [][]*node
	var key strings.Builder
	settled := false
	for arm := n; arm != nil && !settled; arm = arm.next {
		truth, known := true, true
		if arm.keyword != "else" {
			truth, known = r.Truth(r.Eval(arm.code))
		}
		if truth || !known {
			possible, settled = append(possible, arm.body), known
		}
		if !known {
			key.WriteString(arm.code.String())
		}
	}
	if !settled {
		possible = append(possible, nil)
	}
	if len(possible) == 1 {
		r.render(possible[0])
	} else {
		r.render(possible[r.chooser.Choose(key.String(), len(possible))])
	}
}

func (r *renderer) loop(n *node) {
	outer, _ := r.Scope.Get("loop")
	ran := false
	r.Loop(n.code, func(i, count int) {
		ran = true
		r.Scope.Set("loop", &pyeval.Value{
			Kind: pyeval.Dict,
			Keys: []string{"index", "index0", "first", "last", "length"},
			Items: []*pyeval.Value{
				pyeval.NewInt(i + 1), pyeval.NewInt(i), pyeval.NewBool(i == 0), pyeval.NewBool(i == count-1), pyeval.NewInt(count),
			},
		})
		r.render(n.body)
	})
	if outer != nil {
		r.Scope.Set("loop", outer)
	}
	if !ran && n.next != nil {
		r.render(n.next.body)
	}
}

func (r *renderer) set(n *node) {
	if at := n.code.Find("="); at >= 0 {
		r.Assign(n.code.Cut(0, at), r.Eval(n.code.From(at+1)))
	} else {
		r.Set(n.code.At(0), pyeval.NewString(r.capture(n.body)))
	}
}

func (r *renderer) macro(n *node) *pyeval.Value {
	return pyeval.NewFunction(func(call *pyeval.Call) (result *pyeval.Value) {
		r.Local(func() {
			if n.code.At(1) == "(" {
				parameters := n.code.Group(1).Split(",")
				r.Bind(parameters, call)
				r.Scope.Set("varargs", pyeval.NewList(call.Args[min(len(parameters), len(call.Args)):]...))
				r.Scope.Set("kwargs", call.Named)
			}
			result = pyeval.NewString(r.capture(n.body))
		})
		result, r.returned = cmp.Or(r.returned, result), nil
		return result
	})
}

func (r *renderer) builtin(name string, span source.Span) *pyeval.Value {
	for _, key := range [...]string{name, vars.Bare(name)} {
		if value, ok := r.passed[key]; ok {
			return pyeval.NewString(text.At(value, span))
		}
	}
	return pyeval.AirflowValue(r.Env, name, span)
}

// dbtFunction reads a model that has not been compiled as well as it can.
func (r *renderer) dbtFunction(call *pyeval.Call) *pyeval.Value {
	say := func(s string) *pyeval.Value { return pyeval.NewString(text.At(s, call.Span)) }
	first, last := call.Arg(0).Str(), call.Arg(len(call.Args)-1).Str()
	switch {
	case call.Path == "return":
		r.returned = cmp.Or(call.Arg(0), say(""))
		return say("")
	case call.Path == "config" || call.Path == "log" || call.Path == "print":
		return say("")
	case first == "":
	case call.Path == "ref":
		return say(last)
	case call.Path == "source":
		return say(first + "." + last)
	case call.Path == "var" || call.Path == "env_var":
		if value := r.Lookup(first, call.Span); value != nil {
			return value
		}
		return r.OrDefault(&pyeval.Value{Name: first, Outside: true}, call.Arg(1, "default"))
	}
	return nil
}
