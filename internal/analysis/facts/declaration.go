package facts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Scripts gives the parsed form of a file that defines views or routines, or nil if it cannot be had.
type Scripts func(file string) *ast.Script

// Pack stores a declaration. A view's query is not in it, but is parsed again from its file.
func Pack(d *catalog.Declaration) Declared {
	return Declared{File: d.File, Packed: codec.Encode(d, (&packer{}).declaration)}
}

// Unpack gives back what Pack stored.
func (d Declared) Unpack(scripts Scripts) (catalog.Declaration, error) {
	var declaration catalog.Declaration
	err := codec.Decode(d.Packed, &declaration, (&packer{scripts: scripts}).declaration)
	return declaration, err
}

type packer struct {
	scripts Scripts
	// temporaries are those that views have referred to so far. Each is stored once.
	temporaries []*catalog.Table
}

func (p *packer) declaration(d *catalog.Declaration, c *codec.Codec) {
	codec.String(c, &d.Name)
	codec.String(c, &d.File)
	codec.Int(c, &d.Span.Start)
	codec.Int(c, &d.Span.End)
	codec.Flags(c, &d.Dropped)
	codec.Optional(c, &d.Table, p.table)
	codec.List(c, &d.Changes, describeChange)
	describeKeys(c, &d.Keys)
	if c.More() { // format 1 ends here
		codec.List(c, &d.Earlier, func(t **catalog.Table, c *codec.Codec) { codec.Optional(c, t, p.table) })
	}
}

func describeKeys(c *codec.Codec, keys *[][]string) {
	codec.List(c, keys, func(key *[]string, c *codec.Codec) { codec.Strings(c, key) })
}

func describeChange(change *ast.ColumnChange, c *codec.Codec) {
	codec.Int(c, &change.Kind)
	for _, text := range []*string{&change.Old, &change.After, &change.Column.Name.Name, &change.Column.Comment} {
		codec.String(c, text)
	}
	inputs := catalog.InputsOf(change.Column.Generated)
	generated := len(inputs) > 0
	codec.Flags(c, &change.First, &change.Column.NotNull, &generated, &change.Column.Defaulted, &change.KeepsNotNull)
	describeType(c, &change.Column.Type)
	if generated {
		codec.List(c, &inputs, describeInput)
	}
	if generated && c.Reading() {
		change.Column.Generated = catalog.Expression(inputs)
	}
}

func describeInput(input *catalog.Input, c *codec.Codec) {
	codec.String(c, &input.Column)
	codec.String(c, &input.Path)
}

func (p *packer) table(t *catalog.Table, c *codec.Codec) {
	codec.String(c, &t.Name)
	codec.String(c, &t.Comment)
	codec.String(c, &t.File)
	codec.Int(c, &t.Line)
	codec.Int(c, &t.Kind)
	located, materialized, laidOut := t.Location != "", t.Materialized != nil, t.Layout != ast.Layout{}
	isRoutine, expires, hasDialect, spelt := t.Routine != nil, t.RetentionDays > 0, t.Dialect != "", t.Spelling != ""
	isNote, collated := t.Note != nil, t.Collation != ""
	codec.Flags(c, &t.Open, &t.Temporary, &t.Restated, &located, &materialized, &laidOut, &isRoutine, &expires, &hasDialect, &spelt, &isNote, &collated)
	if isNote {
		codec.Optional(c, &t.Note, describeNote)
	}
	if collated {
		codec.String(c, &t.Collation)
	}
	if spelt {
		codec.String(c, &t.Spelling)
	}
	if hasDialect {
		codec.String(c, &t.Dialect)
	}
	if expires {
		codec.Int(c, &t.RetentionDays)
	}
	if isRoutine {
		codec.Optional(c, &t.Routine, describeRoutine)
	}
	if isRoutine && c.Reading() && t.Routine != nil {
		t.Routine.Load = func() (*ast.CreateRoutine, *source.File) {
			return findDefinition[*ast.CreateRoutine](p.scripts(t.File), t.Routine.Ordinal)
		}
	}
	if laidOut {
		codec.String(c, &t.Layout.Format)
		codec.String(c, &t.Layout.Delimiter)
	}
	if located {
		codec.String(c, &t.Location)
	}
	codec.List(c, &t.Columns, func(column *catalog.Column, c *codec.Codec) {
		codec.String(c, &column.Name)
		codec.String(c, &column.Comment)
		codec.Int(c, &column.Line)
		generated := len(column.Inputs) > 0
		coarse := column.SpanDays > 0
		spelt := column.Spelling != ""
		codec.Flags(c, &column.Partition, &column.NotNull, &generated, &coarse, &spelt, &column.Virtual, &column.Defaulted, &column.Evolved)
		if spelt {
			codec.String(c, &column.Spelling)
		}
		if coarse {
			codec.Int(c, &column.SpanDays)
		}
		describeType(c, &column.Type)
		if generated {
			codec.List(c, &column.Inputs, describeInput)
		}
	})
	describeKeys(c, &t.Keys)
	codec.Optional(c, &t.View, p.view)
	if materialized {
		codec.Optional(c, &t.Materialized, p.view)
	}
	if view := cmp.Or(t.View, t.Materialized); c.Reading() && view != nil {
		view.Load = func() (*ast.CreateView, *source.File) {
			return findDefinition[*ast.CreateView](p.scripts(t.File), view.Ordinal)
		}
	}
}

func (p *packer) view(v *catalog.View, c *codec.Codec) {
	codec.Int(c, &v.Ordinal)
	codec.String(c, &v.Dialect)
	codec.String(c, &v.Database)
	codec.String(c, &v.Digest)
	names := slices.Sorted(maps.Keys(v.Temporaries))
	codec.Strings(c, &names)
	if c.Reading() && len(names) > 0 {
		v.Temporaries = map[string]*catalog.Table{}
	}
	for _, name := range names {
		table := v.Temporaries[name]
		seen := slices.Index(p.temporaries, table)
		codec.Int(c, &seen)
		if seen >= 0 && seen < len(p.temporaries) {
			table = p.temporaries[seen]
		} else {
			codec.Optional(c, &table, p.table)
			p.temporaries = append(p.temporaries, table)
		}
		if c.Reading() {
			v.Temporaries[name] = table
		}
	}
}

func describeRoutine(r *catalog.Routine, c *codec.Codec) {
	codec.Int(c, &r.Ordinal)
	codec.String(c, &r.Dialect)
	codec.String(c, &r.Database)
	codec.String(c, &r.Digest)
}

func describeNote(note *catalog.Note, c *codec.Codec) {
	codec.List(c, &note.Ties, func(tie *catalog.Tie, c *codec.Codec) {
		codec.Int(c, &tie.Kind)
		codec.String(c, &tie.Table)
		codec.Strings(c, &tie.Key.Columns)
		codec.Strings(c, &tie.Key.ParentColumns)
		codec.Int(c, &tie.Key.OnDelete)
		codec.Int(c, &tie.Key.OnUpdate)
	})
	codec.List(c, &note.Collations, func(d *ast.DefaultCollation, c *codec.Codec) {
		for _, text := range []*string{&d.Collation, &d.Catalog, &d.Database, &d.Table, &d.Domain} {
			codec.String(c, text)
		}
		codec.Flags(c, &d.Overrides)
	})
	codec.Optional(c, &note.Retention, func(days *int, c *codec.Codec) { codec.Int(c, days) })
}

// findDefinition finds a statement of some type by the count of those before it.
func findDefinition[T ast.Statement](script *ast.Script, ordinal int) (none T, file *source.File) {
	if script == nil {
		return none, nil
	}
	for _, unit := range script.Units {
		for _, statement := range unit.Statements {
			if definition, ok := statement.(T); ok {
				ordinal--
				if ordinal < 0 {
					return definition, script.File
				}
			}
		}
	}
	return none, nil
}

// plainTypes are shared, so that reading a table does not allocate for each column. The commonest come first.
var plainTypes = []ast.Type{
	{Name: "string"}, {Name: "bigint"}, {Name: "int"}, {Name: "double"}, {Name: "timestamp"},
	{Name: "date"}, {Name: "boolean"}, {Name: "float"}, {Name: "tinyint"}, {Name: "smallint"},
}

func plainType(name string) *ast.Type {
	for i := range plainTypes {
		if plainTypes[i].Name == name {
			return &plainTypes[i]
		}
	}
	return nil
}

func describeType(c *codec.Codec, t **ast.Type) {
	var name string
	var detailed, collated bool
	if *t != nil {
		collated = (*t).Collation != ""
		name, detailed = (*t).Name, (*t).Params != "" || (*t).Complex() || len((*t).Fields) > 0
	}
	codec.String(c, &name)
	if name == "" {
		return
	}
	codec.Flags(c, &detailed, &collated)
	if c.Reading() {
		*t = plainType(name)
		if *t == nil || detailed || collated {
			*t = &ast.Type{Name: name}
		}
	}
	if collated {
		codec.String(c, &(*t).Collation)
	}
	if !detailed {
		return
	}
	codec.String(c, &(*t).Params)
	describeType(c, &(*t).Key)
	describeType(c, &(*t).Element)
	codec.List(c, &(*t).Fields, func(f *ast.TypeField, c *codec.Codec) {
		codec.String(c, &f.Name)
		codec.String(c, &f.Comment)
		describeType(c, &f.Type)
	})
}
