package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

type function struct {
	*statement
	method, called, running bool
	// returnsKnown is true if something is known of what it returns.
	returnsKnown bool
}

func (r *Reader) define(s *statement, method bool) {
	f := &function{statement: s, method: method}
	r.functions = append(r.functions, f)
	name := s.code.At(0)
	if method {
		name = "self." + name
	}
	r.Scope.Set(name, &pyeval.Value{Kind: pyeval.Function, Call: func(call *pyeval.Call) *pyeval.Value { return r.invoke(f, call) }})
}

// invoke goes through a function. Without a call, its parameters are not known.
func (r *Reader) invoke(f *function, call *pyeval.Call) *pyeval.Value {
	if f.running || r.calls >= maxCalls || f.code.At(1) != "(" || call != nil && f.called && !r.matters(f, call) {
		return nil
	}
	outer := r.returned
	f.called, f.running, r.returned = true, true, nil
	r.calls++
	r.Scope.Local(func(name string) bool { return strings.HasPrefix(name, "self.") }, func() {
		parameters := f.code.Group(1).Split(",")
		if f.method && len(parameters) > 0 && (parameters[0].At(0) == "self" || parameters[0].At(0) == "cls") {
			parameters = parameters[1:]
		}
		r.Bind(parameters, call)
		r.block(f.body, false)
	})
	results := slices.DeleteFunc(r.returned, r.Scope.Vague)
	f.running, f.returnsKnown, r.returned = false, len(results) > 0, outer
	r.calls--
	if len(results) == 0 {
		return nil
	}
	return results[r.chooser.Choose(f.code.At(0), len(results))]
}

// matters reports whether another call may show something new.
func (r *Reader) matters(f *function, call *pyeval.Call) bool {
	args := slices.Concat(call.Args, call.Named.Items)
	if r.OverBudget() && !f.showsSQL() {
		return slices.ContainsFunc(args, func(v *pyeval.Value) bool { return v.Is(pyeval.File) || host.LooksLikeSQL(v.Str()) })
	}
	return f.returnsKnown || slices.ContainsFunc(args, func(v *pyeval.Value) bool { return !v.Is(pyeval.Unknown) })
}

// task calls the function of a PythonOperator as Airflow would.
func (r *Reader) task(call *pyeval.Call) {
	rendered := func(v *pyeval.Value) *pyeval.Value {
		if v.Is(pyeval.String) && !host.LooksLikeSQL(v.Str()) {
			return pyeval.NewString(r.template(v.Text, nil)[0])
		}
		return v
	}
	inner := &pyeval.Call{Named: &pyeval.Value{Kind: pyeval.Dict}, Span: call.Span}
	add := func(name string, v *pyeval.Value) {
		inner.Named.Keys, inner.Named.Items = append(inner.Named.Keys, name), append(inner.Named.Items, v)
	}
	for _, name := range strings.Fields("ds ds_nodash prev_ds yesterday_ds next_ds tomorrow_ds execution_date logical_date data_interval_start data_interval_end") {
		add(name, pyeval.AirflowValue(r.Env, name, call.Span))
	}
	if args := call.Named.Get("op_args"); args.Is(pyeval.List) {
		for _, arg := range args.Items {
			inner.Args = append(inner.Args, rendered(arg))
		}
	} else if args != nil {
		inner.Named.Name = "op_args"
	}
	if args := call.Named.Get("op_kwargs"); args.Is(pyeval.Dict) {
		for i, key := range args.Keys {
			add(key, rendered(args.Items[i]))
		}
	} else if args != nil {
		inner.Named.Name = "op_kwargs" // so that no default is believed
	}
	if params := call.Named.Get("params"); params != nil {
		add("params", params)
	}
	call.Named.Get("python_callable").Call(inner)
}
