package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

type function struct {
	*statement
	// file is the one that defines it.
	file                    string
	decorators              []pyeval.Code
	method, called, running bool
	// nested is true if another function defines it, and handedOn if code that is not followed may call it.
	nested, handedOn bool
	// locals are its own variables.
	locals []string
	// call is the one that it is running for, and reentered is true while a call of itself is gone through.
	call      *pyeval.Call
	reentered bool
}

func (r *Reader) define(s *statement, method bool) {
	f := &function{statement: s, file: r.found.File(), decorators: r.decorators, method: method, nested: r.depth > 0, locals: localsOf(s)}
	r.functions, r.decorators = append(r.functions, f), nil
	name := s.code.At(0)
	r.withSQL[name] = r.withSQL[name] || r.leadsToSQL(s)
	if method {
		name = "self." + name
	}
	value := &pyeval.Value{Kind: pyeval.Function, Call: func(call *pyeval.Call) *pyeval.Value { return r.callDecorated(f, call) }}
	r.defined[value] = f
	r.Scope.Set(name, value)
}

func (f *function) name() *pyeval.Value {
	return pyeval.NewString(text.At(f.code.At(0), f.code.Span()))
}

// invoke goes through a function. Without a call, its parameters are not known.
func (r *Reader) invoke(f *function, call *pyeval.Call) *pyeval.Value {
	if f.running {
		r.reenter(f, call)
	}
	if f.running || r.calls >= maxCalls || f.code.At(1) != "(" || call != nil && f.called && !r.matters(f, call) {
		return nil
	}
	if f.file != r.found.File() {
		r.found.NoteCall(f.file, f.code.At(0))
	}
	runsResult := r.decorate(f)
	results := r.body(f, call)
	if runsResult {
		for _, command := range results {
			r.bash(command, &host.Connection{Values: map[string]string{}}, f.code.Span())
		}
	}
	if len(results) == 0 || runsResult {
		return nil
	}
	return results[r.Scope.Choose("result of "+f.code.At(0), len(results))]
}

// body goes through a function's statements, and lists what it may return.
func (r *Reader) body(f *function, call *pyeval.Call) []*pyeval.Value {
	returned, globals, outer := r.returned, r.globals, r.jumps
	running, shadowed := f.running, r.shadowed
	f.called, f.running, f.call, r.returned, r.globals = true, true, call, nil, nil
	r.calls++
	r.depth++
	defer func() {
		f.running, r.returned, r.globals, r.jumps, r.shadowed = running, returned, globals, outer, shadowed
		r.calls--
		r.depth--
	}()
	r.Local(func(name string) bool { return strings.HasPrefix(name, "self.") || slices.Contains(r.globals, name) }, func() {
		r.enterScope(f)
		parameters := f.code.Group(1).Split(",")
		if f.method && len(parameters) > 0 && (parameters[0].At(0) == "self" || parameters[0].At(0) == "cls") {
			parameters = parameters[1:]
		}
		r.Bind(parameters, call)
		r.Scope.Block(func(leave func()) bool {
			r.jumps = jumps{returns: leave}
			return r.block(f.body, false)
		})
	})
	return r.returned
}

// matters reports whether another call is worth going through.
func (r *Reader) matters(f *function, call *pyeval.Call) bool {
	return !r.OverBudget() || r.withSQL[f.code.At(0)] ||
		slices.ContainsFunc(slices.Concat(call.Args, call.Named.Items), func(v *pyeval.Value) bool { return v.Is(pyeval.File) || host.LooksLikeSQL(v.Str()) })
}

// partial is functools.partial. The function may be one that is not known, such as an operator.
func (r *Reader) partial(outer *pyeval.Call) *pyeval.Value {
	target := outer.Arg(0)
	return &pyeval.Value{Kind: pyeval.Function, Call: func(inner *pyeval.Call) *pyeval.Value {
		call := &pyeval.Call{
			Path: target.Name, Method: target.Name[strings.LastIndexByte(target.Name, '.')+1:],
			Args: slices.Concat(outer.Args[1:], inner.Args), Named: outer.Named.With(inner.Named), Span: inner.Span,
		}
		call.Named.Name += inner.Named.Name
		if target.Is(pyeval.Function) {
			return target.Call(call)
		}
		return r.call(call)
	}}
}
