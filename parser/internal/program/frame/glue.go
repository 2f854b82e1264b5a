package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has AWS Glue. A DynamicFrame is a Frame with some more methods.

// transforms gives the method that each of Glue's classes applies.
var transforms = map[string]string{
	"ApplyMapping": "apply_mapping", "SelectFields": "select_fields", "DropFields": "drop_fields", "RenameField": "rename_field", "Filter": "filter", "Map": "map",
	"Join": "join", "ResolveChoice": "resolveChoice", "DropNullFields": "cache", "Unbox": "unbox", "UnnestFrame": "unnest", "Relationalize": "relationalize", "Spigot": "cache",
	"SplitFields": "split_fields", "SplitRows": "split_rows", "Union": "unionByName",
}

// glue calls one of Glue's functions, or returns nil.
func (s *Session) glue(c *call, owner string) *value {
	name := c.Method
	if strings.HasPrefix(name, "from_") {
		name = owner + "_" + name
	}
	name = strings.Replace(name, "_data_frame", "_dynamic_frame", 1)
	switch name {
	case "create_dynamic_frame_from_catalog":
		return s.catalogFrame(c.Arg(0, "database", "name_space"), c.Arg(1, "table_name"), c).value
	case "getCatalogSource":
		return s.catalogFrame(c.Arg(0, "database"), c.Arg(1, "tableName"), c).value
	case "create_dynamic_frame_from_options":
		return s.dynamicRead(s.connection(c.Arg(0, "connection_type"), c.Arg(1, "connection_options"), c.Arg(2, "format")), c).value
	case "write_dynamic_frame_from_options":
		return s.dynamicWrite(s.frameOf(c.Arg(0, "frame"), c), c.Arg(1, "connection_type"), c.Arg(2, "connection_options"), c.Arg(3, "format"), c)
	case "write_dynamic_frame_from_jdbc_conf":
		return s.dynamicWrite(s.frameOf(c.Arg(0, "frame"), c), nil, c.Arg(2, "connection_options"), nil, c)
	case "write_dynamic_frame_from_catalog":
		w := &writer{options: options{Session: s}, frame: s.frameOf(c.Arg(0, "frame"), c)}
		w.insert(s.catalogName(c.Arg(1, "database", "name_space"), c.Arg(2, "table_name"), c), false, " BY NAME", c)
		return none
	case "getSource", "getSourceWithFormat":
		return s.dynamicRead(s.endpoint(c), c).value
	case "getSink", "getSinkWithFormat":
		return pyeval.NewObject(&sink{options: s.endpoint(c)})
	case "getJDBCSink":
		return pyeval.NewObject(&sink{options: s.connection(nil, c.Arg(1, "options"), nil)})
	case "getCatalogSink":
		return pyeval.NewObject(&sink{options: options{Session: s}, table: s.catalogName(c.Arg(0, "database"), c.Arg(1, "tableName"), c)})
	case "JsonOptions":
		if written := c.Arg(0); written.Is(pyeval.String) {
			return pyeval.FromJSON(written.Text)
		}
		return c.Arg(0)
	case "fromDF", "DynamicFrame":
		if c.Arg(0, "dataframe") != nil {
			return s.frameOf(c.Arg(0, "dataframe"), c).value
		}
	case "DynamicFrameCollection":
		if frames := c.Arg(0, "dynamic_frames"); frames.Is(pyeval.Dict) {
			return s.collectionOf(frames)
		}
	case "forEachBatch":
		if handler := c.Arg(1, "batch_function"); handler.Is(pyeval.Function) {
			s.in.Invoke(handler, c, s.frameOf(c.Arg(0, "frame"), c).value, &value{Name: "batch_id"})
			return none
		}
	case "process_rows":
		if strings.Contains(owner, "EvaluateDataQuality") {
			return s.frameOf(c.Arg(0, "frame"), c).checked(c)
		}
	case "apply":
		if owner == "EvaluateDataQuality" { // its rows are about the rules
			f := s.frameOf(c.Arg(0, "frame"), c)
			s.show(f, s.in.Place(c.Span))
			return s.literal(nil, c).value
		}
		if frames, ok := pyeval.As[*collection](c.Arg(0, "dfc")); ok && owner == "SelectFromCollection" {
			return frames.Method(c.Send(nil, "select", cmp.Or(c.Arg(1, "key"), &value{})))
		}
		if transforms[owner] != "" {
			return s.transform(c, transforms[owner])
		}
	}
	return nil
}

func (s *Session) transform(c *call, method string) *value {
	f := s.frameOf(c.Arg(0, "frame", "frame1"), c)
	sent := c.Send(f.value, method, c.Args[min(1, len(c.Args)):]...)
	sent.Named = c.Named
	if method == "join" {
		sent.Args = []*value{cmp.Or(c.Arg(2, "keys1"), none), cmp.Or(c.Arg(3, "keys2"), none), s.frameOf(c.Arg(1, "frame2"), c).value}
	}
	if method == "unionByName" {
		sent.Args = []*value{s.frameOf(c.Arg(1, "frame2"), c).value}
	}
	return f.Method(sent)
}

func (s *Session) catalogName(database, table *value, c *call) string {
	part := func(v *value) string { return quoted(s.in.Render(cmp.Or(v, &value{}), c.Span).S) }
	return part(database) + "." + part(table)
}

func (s *Session) catalogFrame(database, table *value, c *call) *Frame {
	f := s.table(pyeval.NewString(text.At(s.catalogName(database, table, c), c.Span)), c)
	predicate := cmp.Or(c.Arg(-1, "push_down_predicate", "pushDownPredicate"), c.Named.Get("additional_options").Get("catalogPartitionPredicate"))
	if predicate.Str() == "" || s.in.IsUnknown(predicate) {
		return f
	}
	b := s.build(c)
	return f.filtered(b, b.condition(predicate))
}

// connection gives the settings of a source or a sink. Each argument may be nil.
func (s *Session) connection(kind, settings, format *value) options {
	o := options{Session: s}
	o.setAll(settings)
	o.set("format", kind)
	o.set("format", format)
	if format.Str() == "glueparquet" {
		o.set("format", pyeval.NewString(text.Text{S: "parquet"}))
	}
	return o
}

// endpoint reads the arguments of getSource, getSink and their kin. Python gives the settings as keywords.
func (s *Session) endpoint(c *call) options {
	return s.connection(c.Arg(0, "connectionType", "connection_type"), cmp.Or(c.Arg(1, "options", "connectionOptions"), c.Named), c.Arg(3, "format"))
}

func (s *Session) dynamicRead(o options, c *call) *Frame {
	if end, ok := o.remote(c); ok {
		return o.readRemote(end, c)
	}
	return o.readPaths(s.build(c).flat([]*value{cmp.Or(o.values["paths"], o.values["path"], &value{Name: "paths"})}), c)
}

func (s *Session) dynamicWrite(f *Frame, kind, settings, format *value, c *call) *value {
	w := &writer{options: s.connection(kind, settings, format), frame: f}
	w.savePath(cmp.Or(w.values["path"], &value{Name: "path"}), c)
	return f.value
}

// sink is what getSink gives.
type sink struct {
	options
	table string
}

// Attribute implements pyeval.Object.
func (*sink) Attribute(*call) *value { return nil }

// Method implements pyeval.Object.
func (k *sink) Method(c *call) *value {
	switch c.Method {
	case "setCatalogInfo":
		k.table = k.catalogName(c.Arg(0, "catalogDatabase"), c.Arg(1, "catalogTableName"), c)
	case "setFormat":
		k.set("format", c.Arg(0, "format"))
	case "writeFrame", "writeDynamicFrame":
		f := k.frameOf(c.Arg(0, "dynamic_frame"), c)
		w := &writer{options: k.options, frame: f}
		if k.table == "" {
			w.savePath(cmp.Or(k.values["path"], &value{Name: "path"}), c)
		} else {
			w.insert(k.table, false, " BY NAME", c)
		}
	default:
		return nil
	}
	return none
}

// dynamicStep has the steps of a DynamicFrame, or returns nil.
func (f *Frame) dynamicStep(b *builder) *Frame {
	c := b.call
	paths := b.flat([]*value{cmp.Or(c.Arg(0, "paths"), none)})
	switch c.Method {
	case "getDynamicFrame", "getFrame", "getDataFrame":
		return f
	case "mergeDynamicFrame":
		return b.step(&ast.Frame{Step: ast.FrameByName}, f, f.frameOf(c.Arg(0, "stage_dynamic_frame"), c))
	case "select_fields", "selectFields":
		return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(paths)}, f)
	case "drop_fields", "dropFields":
		return f.without(b, paths)
	case "rename_field", "renameField":
		old, fresh := cmp.Or(c.Arg(0, "oldName", "old_name"), &value{}), cmp.Or(c.Arg(1, "newName", "new_name"), &value{})
		if isFieldPath(old.Str()) || isFieldPath(fresh.Str()) {
			return f.moved(b, old, fresh)
		}
		return f.projection(f.build(c.Send(f.value, "withColumnRenamed", withoutBackticks(old), withoutBackticks(fresh))))
	case "apply_mapping", "applyMapping":
		return f.mapped(b, c.Arg(0, "mappings"))
	case "join":
		right, _ := pyeval.As[*Frame](c.Arg(2, "frame2"))
		lefts, rights := b.flat([]*value{cmp.Or(c.Arg(0, "paths1"), none)}), b.flat([]*value{cmp.Or(c.Arg(1, "paths2"), none)})
		var equalities []*value
		for i := range min(len(lefts), len(rights)) {
			equalities = append(equalities, f.in.Send(c.Send(f.own(lefts[i], c), "==", right.own(rights[i], c))))
		}
		return f.join(b, right, pyeval.NewList(equalities...), nil)
	}
	return nil
}

func isFieldPath(name string) bool {
	return strings.Contains(name, ".") && !strings.Contains(name, "`")
}

func withoutBackticks(name *value) *value {
	if !name.Is(pyeval.String) {
		return name
	}
	return pyeval.NewString(name.Text.Replace("`", text.Text{}, -1))
}

// moved renames a field out of a struct, or into one. The struct that loses it is taken to keep it, which errs on the safe side.
func (f *Frame) moved(b *builder, old, fresh *value) *Frame {
	own := f.build(b.call)
	expr := own.column(old)
	outer, _, intoStruct := strings.Cut(fresh.Str(), ".")
	if intoStruct {
		expr = own.apply("update_fields", &ast.ColumnPattern{Span: b.at, Name: strings.ToLower(outer)}, expr)
		fresh = pyeval.NewString(text.At(outer, b.at))
	}
	return f.set(b, []*value{fresh}, []*value{own.done(expr)})
}

// mapped is ApplyMapping, each of whose entries has a source, perhaps its type, a target and its type.
func (f *Frame) mapped(b *builder, mappings *value) *Frame {
	isSound := func(entry *value) bool { return entry.IsCounted() && len(entry.Items) >= 3 }
	if !mappings.IsCounted() || slices.ContainsFunc(mappings.Items, func(entry *value) bool { return !isSound(entry) }) {
		return f.opaque([]*Frame{f}, nil, b.call)
	}
	var targets []mapping
	for _, entry := range mappings.Items {
		parts := entry.Items
		column := parts[0]
		if len(parts) == 4 && parts[1].Str() != parts[3].Str() {
			own := f.build(b.call)
			column = own.done(&ast.Cast{Span: b.at, Expr: own.column(column), Type: own.typeOf(parts[3])})
		}
		targets = append(targets, mapping{column: column, target: parts[len(parts)-2]})
	}
	return b.step(&ast.Frame{Step: ast.FrameSelect, Items: b.items(b.nested(targets))}, f)
}

type mapping struct{ column, target *value }

// nested names some columns. Those with targets such as a.b and a.c become the fields of a struct a.
func (b *builder) nested(all []mapping) (columns []*value) {
	fields, places := map[string][]mapping{}, map[string]int{}
	var structs []string
	for _, m := range all {
		outer, inner, isField := strings.Cut(m.target.Str(), ".")
		if !isField || !plainName.Matches(outer) {
			columns = append(columns, b.named(m.column, m.target))
			continue
		}
		if fields[outer] == nil {
			structs, places[outer] = append(structs, outer), len(columns)
			columns = append(columns, nil)
		}
		fields[outer] = append(fields[outer], mapping{column: m.column, target: pyeval.NewString(text.At(inner, b.at))})
	}
	for _, name := range structs {
		own := b.build(b.call.Send(nil, "struct", b.nested(fields[name])...))
		columns[places[name]] = b.named(own.done(own.sqlFunction()), pyeval.NewString(text.At(name, b.at)))
	}
	return columns
}
