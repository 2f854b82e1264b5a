package interp

import (
	"slices"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows collected rows into the objects and closures that hold them. After
//
//	rates = dict(table.collect())
//	convert = udf(lambda currency: rates[currency])
//
// the results of convert come from table too.

// takenRows is RowsOf for values that have been taken out of DataFrames. It leaves out the DataFrames themselves, and what functions close over.
func (in *Interpreter) takenRows(values []*value) (rows []pyeval.Data) {
	for _, v := range values {
		switch {
		case in.Scope.Accumulates(v):
		case v.Is(pyeval.Function):
			rows = append(rows, v.Rows...)
		case len(v.Items) > 0:
			in.Enter()
			rows = slices.Concat(rows, v.Rows, in.takenRows(v.Items))
			in.Leave()
		default:
			rows = append(rows, in.RowsOf(v)...)
		}
	}
	return rows
}

// carry notes the rows of what is put into a field.
func (o *instance) carry(values []*value) {
	in := o.class.in
	if !in.HasRows {
		return
	}
	if rows := in.takenRows(values); rows != nil {
		o.carried = in.RowsOf(&value{Rows: o.carried}, &value{Rows: rows})
	}
}

// Carried implements pyeval.Carrier.
func (o *instance) Carried() []pyeval.Data { return o.carried }

// Carried implements pyeval.Carrier.
func (c *class) Carried() []pyeval.Data { return c.carried }

// Carried implements pyeval.Carrier.
func (r *record) Carried() []pyeval.Data { return r.in.takenRows([]*value{r.in.Current(r.fields)}) }

// Carried implements pyeval.Carrier. It looks at the variables that the function closes over, and at those of the functions among them.
func (f *Function) Carried() (rows []pyeval.Data) {
	in := f.scope.module.in
	if !in.HasRows {
		return nil
	}
	functions := []*Function{f}
	for i := 0; i < len(functions); i++ {
		rows = append(rows, in.takenRows(functions[i].defaultValues())...)
		for _, name := range in.freeNames(functions[i].node) {
			values := in.visible(functions[i].scope, name)
			rows = append(rows, in.takenRows(values)...)
			for _, v := range values {
				if other, ok := pyeval.As[*Function](v); ok && !slices.Contains(functions, other) {
					functions = append(functions, other)
				}
			}
		}
	}
	return rows
}

// defaultValues lists the defaults that are variables, as in "lambda key, rates=rates: ...". It runs no code.
func (f *Function) defaultValues() (values []*value) {
	in := f.scope.module.in
	for _, p := range f.node.Parameters() {
		if given := f.defaults[p]; given != nil {
			values = append(values, in.Settled(given))
		} else if p.Kid(0).Is(syntax.Name) {
			values = append(values, in.visible(f.scope, p.Kids[0].Name)...)
		}
	}
	return values
}

// freeNames lists the names in a function that are not its parameters, or those of the functions in it.
func (in *Interpreter) freeNames(definition *syntax.Node) []string {
	u := in.use(definition)
	if u.free != nil {
		return u.free
	}
	names, parameters := []string{}, map[string]bool{}
	definition.Contains(func(n *syntax.Node) bool {
		if n.Is(syntax.Name) {
			names = append(names, n.Name)
		} else if n.Is(syntax.Parameter) {
			parameters[n.Name] = true
		}
		return false
	})
	slices.Sort(names)
	u.free = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return parameters[name] })
	return u.free
}

// visible gives all the values of the variable or the field that a name means in a scope. It runs no code.
func (in *Interpreter) visible(from *scope, name string) []*value {
	for s := from; s != nil; s = s.parent {
		key := s.keys[name]
		if key == "" && s.self != nil {
			key = s.self.fields.keys[name]
		}
		if key != "" {
			values := in.Scope.All(key)
			for i, v := range values {
				values[i] = in.Settled(v)
			}
			return values
		}
	}
	return nil
}
