package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// pipeline holds the datasets that Lakeflow's decorators declare. Each is the frame that a function returns.
type pipeline struct {
	datasets []*dataset
	// sinks has the call that declares each sink, by its name.
	sinks map[string]*call
	// batchSinks has the functions that are given each batch, by the names of their sinks.
	batchSinks map[string]*interp.Function
}

type dataset struct {
	// load is the function that gives its rows, and decorators are that function's.
	load       *value
	decorators []*call
	// declaration is the decorator that makes it a table, a view or a flow.
	declaration *call
	name        string
	done        bool
}

func isPipelineCall(c *call) bool {
	name := cmp.Or(c.Library, c.Path)
	return strings.HasPrefix(name, "dlt.") || strings.HasPrefix(name, "pyspark.pipelines.") || strings.HasPrefix(name, "dp.")
}

var declarations = strings.Fields("table create_table materialized_view view create_view temporary_view append_flow foreach_batch_sink")

func (s *Session) defineDataset(f *interp.Function) {
	at := slices.IndexFunc(f.Decorators, func(d *call) bool { return isPipelineCall(d) && slices.Contains(declarations, d.Method) })
	if at >= 0 {
		s.declareDataset(f, f.Decorators[at])
	}
}

// calledDecorator declares a dataset without the @, as in dlt.table(name="a")(load) or dlt.table(load).
func (s *Session) calledDecorator(c *call) *value {
	declaration := *c
	declaration.Args = nil
	declare := func(inner *call) *value {
		function := cmp.Or(inner.Arg(0, "query_function"), &value{})
		if f, isOwn := pyeval.As[*interp.Function](function); isOwn && f.Value() == function {
			s.declareDataset(f, &declaration)
		} else { // such as a partial function, or a method
			s.runDataset(&dataset{load: function, declaration: &declaration, name: s.datasetName(&declaration, function.Name)})
		}
		return function
	}
	if c.Arg(0, "query_function").Is(pyeval.Function) {
		return declare(c)
	}
	declaration.Args = c.Args
	return pyeval.NewFunction(declare)
}

// datasetName gives the name that a declaration has, or else that of its function.
func (s *Session) datasetName(declaration *call, function string) string {
	if name := cmp.Or(declaration.Named.Get("target"), declaration.Arg(0, "name")); name != nil {
		return s.in.Render(name, declaration.Span).S
	}
	return cmp.Or(function, s.found.Env.Unknown("name"))
}

func (s *Session) declareDataset(f *interp.Function, declaration *call) {
	d := &dataset{load: f.Value(), decorators: f.Decorators, declaration: declaration, name: s.datasetName(declaration, f.Name())}
	if d.declaration.Method == "foreach_batch_sink" {
		s.batchSinks[d.name] = f
		return
	}
	s.datasets = append(s.datasets, d)
	// One that a function or a loop declares must see the variables as they now are.
	if s.in.IsNested() {
		s.runDataset(d)
	}
}

// RunPipeline goes through the datasets that nothing has read so far.
func (s *Session) RunPipeline() {
	for i := 0; i < len(s.datasets); i++ {
		s.runDataset(s.datasets[i])
	}
}

func (s *Session) runDataset(d *dataset) {
	if d.done {
		return
	}
	d.done = true
	c := d.declaration
	s.in.Scope.Each(func() {
		f := s.frameOf(s.in.Invoke(d.load, c), c)
		for _, decorator := range d.decorators {
			if isPipelineCall(decorator) && strings.HasSuffix(decorator.Method, "_or_drop") {
				f = f.expecting(decorator)
			}
		}
		w := &writer{options: options{Session: s}, frame: f}
		w.set("partitionby", c.Named.Get("partition_cols"))
		switch at := s.in.Place(c.Span); {
		case strings.HasSuffix(c.Method, "view") && c.Method != "materialized_view":
			s.view(text.At(d.name, at), f, at)
		case c.Method == "append_flow" && s.batchSinks[d.name] != nil:
			s.in.Invoke(s.batchSinks[d.name].Value(), c, f.value, &value{Name: "batch_id"})
		case c.Method == "append_flow" && s.sinks[d.name] != nil:
			w.toSink(s.sinks[d.name], c)
		case c.Method == "append_flow":
			w.insert(d.name, false, " BY NAME", c)
		default:
			w.saveTable(pyeval.NewString(text.At(d.name, at)), c)
		}
	})
}

// toSink saves to what create_sink has declared.
func (w *writer) toSink(sink, c *call) {
	w.set("format", sink.Arg(1, "format"))
	w.setAll(sink.Arg(2, "options"))
	if table := w.text(c, "tablename").S; table != "" {
		w.insert(table, false, " BY NAME", c)
		return
	}
	w.savePath(cmp.Or(w.values["path"], &value{Name: "path"}), c)
}

// expecting drops the rows that fail an expectation, or any of several.
func (f *Frame) expecting(c *call) *Frame {
	conditions := []*value{cmp.Or(c.Arg(1, "inv", "condition"), &value{})}
	if all := c.Arg(0, "expectations"); all.Is(pyeval.Dict) {
		conditions = all.Items
	}
	for _, condition := range conditions {
		b := f.build(c)
		f = f.filtered(b, b.condition(condition))
	}
	return f
}

// pipelineTable gives the name by which a table of a pipeline is read, and first goes through the dataset of that name.
func (s *Session) pipelineTable(name text.Text) text.Text {
	if len(s.datasets) == 0 {
		return name
	}
	if strings.HasPrefix(strings.ToLower(name.S), "live.") {
		name = name.Slice(len("live."), len(name.S))
	}
	for _, d := range slices.Clone(s.datasets) {
		if strings.EqualFold(d.name, name.S) {
			s.runDataset(d)
		}
	}
	return name
}

var liveName = dialect.NewPattern(`(?i)\blive\.`)

// pipelineSQL is pipelineTable for each dataset that a query may name.
func (s *Session) pipelineSQL(sql text.Text) text.Text {
	if len(s.datasets) == 0 {
		return sql
	}
	for _, at := range slices.Backward(liveName().FindAllStringIndex(sql.S, -1)) {
		sql = text.Join(sql.Slice(0, at[0]), sql.Slice(at[1], len(sql.S)))
	}
	for _, d := range slices.Clone(s.datasets) {
		if hasName(sql.S, d.name) {
			s.runDataset(d)
		}
	}
	return sql
}

// hasName reports whether some SQL has a name, other than as a part of a longer word.
func hasName(sql, name string) bool {
	parts := strings.Split(strings.ToLower(sql), strings.ToLower(name))
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		if (before == "" || !lex.IsWordByte(before[len(before)-1])) && (after == "" || !lex.IsWordByte(after[0])) {
			return true
		}
	}
	return false
}

// pipelineFunction calls one of Lakeflow's functions, or returns nil.
func (s *Session) pipelineFunction(c *call, _ string) *value {
	if !isPipelineCall(c) {
		return nil
	}
	if slices.Contains(declarations, c.Method) {
		return s.calledDecorator(c)
	}
	switch c.Method {
	case "read", "read_stream", "readStream":
		return s.table(cmp.Or(c.Arg(0, "name"), &value{}), c).value
	case "create_sink":
		s.sinks[s.in.Render(cmp.Or(c.Arg(0, "name"), &value{}), c.Span).S] = c
		return none
	case "apply_changes", "create_auto_cdc_flow", "apply_changes_from_snapshot", "create_auto_cdc_from_snapshot_flow":
		s.applyChanges(c)
		return none
	}
	return nil
}

// changes reads the source of applyChanges: a table, or a function that gives the next snapshot with its version.
func (s *Session) changes(source *value, c *call) *Frame {
	if !source.Is(pyeval.Function) {
		return s.table(source, c)
	}
	next := s.in.Invoke(source, c, &value{Name: "version"})
	if next.Is(pyeval.List) && len(next.Items) > 0 {
		next = next.Items[0]
	}
	return s.frameOf(next, c)
}

// applyChanges keeps the latest row of each key.
func (s *Session) applyChanges(c *call) {
	f := s.changes(cmp.Or(c.Arg(1, "source"), &value{}), c)
	b := s.build(c)
	if order := c.Arg(3, "sequence_by"); order != nil {
		f = b.step(&ast.Frame{Step: ast.FrameOrder, Ordering: ast.Ordering{OrderBy: b.order([]*value{order})}}, f)
	}
	if deletes := c.Named.Get("apply_as_deletes"); deletes != nil && !deletes.Is(pyeval.None) {
		f = f.filtered(b, b.operation(ast.OpNot, b.condition(deletes)))
	}
	f = b.step(&ast.Frame{Step: ast.FrameDistinct, Keys: b.items(b.flat([]*value{cmp.Or(c.Arg(2, "keys"), &value{})}))}, f)
	var periods []*value
	if kind, _ := c.Named.Get("stored_as_scd_type").AsInt(); kind == 2 {
		periods = []*value{pyeval.NewString(text.At("__START_AT", b.at)), pyeval.NewString(text.At("__END_AT", b.at))}
		order := cmp.Or(c.Arg(3, "sequence_by"), pyeval.NewInt(0)) // a snapshot's version comes from no column
		f = f.set(b, periods, []*value{order, order})
	}
	if kept := c.Named.Get("column_list"); kept.Is(pyeval.List) {
		f = b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(slices.Concat(kept.Items, periods))}, f)
	} else if dropped := c.Named.Get("except_column_list"); dropped.Is(pyeval.List) {
		f = f.without(b, dropped.Items)
	}
	(&writer{options: options{Session: s}, frame: f}).saveTable(cmp.Or(c.Arg(0, "target"), &value{}), c)
}
