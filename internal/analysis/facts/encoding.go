package facts

import (
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// This file and declaration.go fix the layout of stored records. Once released,
// a change to either needs a new format version in the store. Records of every released format must still
// decode, so add a field behind a new flag, or at the end of a record behind More.

// Describe lays out a file's facts.
func (f *File) Describe(c *codec.Codec) {
	codec.String(c, &f.Name)
	codec.List(c, &f.Writes, (*Write).describe)
	codec.List(c, &f.Gaps, (*Gap).describe)
	codec.List(c, &f.Missing, (*Missing).describe)
	codec.List(c, &f.Reads, (*Read).describe)
	codec.List(c, &f.Fills, func(fill *Fill, c *codec.Codec) {
		codec.String(c, &fill.Table)
		codec.String(c, &fill.Test)
	})
	if c.More() { // format 1 ends here
		codec.List(c, &f.Storage, (*Storage).describe)
		codec.List(c, &f.Renames, (*Rename).describe)
		codec.List(c, &f.Tasks, describeTask)
	}
	if c.More() {
		codec.List(c, &f.Hints, func(hint *Hint, c *codec.Codec) {
			codec.String(c, &hint.Table)
			codec.Int(c, &hint.Line)
		})
	}
	if c.More() {
		codec.Int(c, &f.Wording)
	}
}

func (s *Storage) describe(c *codec.Codec) {
	codec.Int(c, &s.Start)
	codec.Int(c, &s.End)
	codec.Int(c, &s.Line)
	for _, text := range []*string{&s.Table, &s.Database, &s.Location, &s.Layout.Format, &s.Layout.Delimiter} {
		codec.String(c, text)
	}
	codec.Flags(c, &s.OfPartition, &s.Written)
	codec.Strings(c, &s.Columns)
}

func describeTask(t *Task, c *codec.Codec) {
	codec.Int(c, &t.Start)
	codec.Int(c, &t.End)
	for _, text := range []*string{&t.DAG, &t.ID, &t.Owner} {
		codec.String(c, text)
	}
	codec.Flags(c, &t.Unordered)
	codec.List(c, &t.After, func(position *int, c *codec.Codec) { codec.Int(c, position) })
	codec.List(c, &t.Awaits, func(name *ast.TaskName, c *codec.Codec) {
		codec.String(c, &name.DAG)
		codec.String(c, &name.ID)
	})
	for _, list := range []*[]string{&t.Senses, &t.Starts, &t.Outlets, &t.Inlets, &t.Runs} {
		codec.Strings(c, list)
	}
}

func (r *Rename) describe(c *codec.Codec) {
	codec.Int(c, &r.Start)
	codec.Int(c, &r.End)
	codec.Int(c, &r.Line)
	for _, text := range []*string{&r.Table, &r.Column, &r.To} {
		codec.String(c, text)
	}
}

func (r *Read) describe(c *codec.Codec) {
	r.Place.describe(c)
	codec.String(c, &r.Table)
	codec.Strings(c, &r.Columns)
	codec.String(c, &r.Filter)
	codec.String(c, &r.Target)
	codec.Flags(c, &r.InView, &r.Staged, &r.Outside)
	if r.Outside {
		codec.Optional(c, &r.LookbackDays, func(days *int, c *codec.Codec) { codec.Int(c, days) })
	}
}

func (p *Place) describe(c *codec.Codec) {
	length := p.End - p.Start
	codec.Int(c, &p.Start)
	codec.Int(c, &length)
	codec.Int(c, &p.Line)
	if c.Reading() {
		p.End = p.Start + length
	}
}

func (w *Write) describe(c *codec.Codec) {
	w.Place.describe(c)
	codec.String(c, &w.Kind)
	codec.String(c, &w.Target)
	codec.String(c, &w.Directory)
	ordered, scheduled := w.Order != nil, w.Task != 0
	codec.Flags(c, &w.Guessed, &w.Overwrite, &w.Positional, &w.RowsIncomplete, &ordered, &scheduled)
	if scheduled {
		codec.Int(c, &w.Task)
	}
	if ordered {
		codec.Strings(c, &w.Order)
	}
	codec.List(c, &w.Columns, (*Column).describe)
	codec.List(c, &w.Rows, (*Source).describe)
	codec.List(c, &w.Tables, (*TableSource).describe)
}

func (column *Column) describe(c *codec.Codec) {
	column.Place.describe(c)
	codec.String(c, &column.Name)
	codec.String(c, &column.From)
	codec.Flags(c, &column.Guessed, &column.Incomplete)
	codec.List(c, &column.Sources, (*Source).describe)
}

func (s *Source) describe(c *codec.Codec) {
	s.Place.describe(c)
	codec.String(c, &s.Table)
	codec.String(c, &s.Column)
	codec.String(c, &s.Path)
	codec.String(c, &s.Into)
	codec.String(c, &s.Via)
	codec.Int(c, &s.Kind)
	codec.Flags(c, &s.Copy, &s.Uncertain)
}

func (t *TableSource) describe(c *codec.Codec) {
	t.Place.describe(c)
	codec.String(c, &t.Name)
	codec.Int(c, &t.Kind)
	codec.Flags(c, &t.Uncertain, &t.Own)
	if t.Own {
		codec.Int(c, &t.Since)
	}
}

func (g *Gap) describe(c *codec.Codec) {
	g.Place.describe(c)
	codec.String(c, &g.Code)
	codec.String(c, &g.Message)
	codec.Strings(c, &g.Tables)
	codec.Strings(c, &g.Targets)
	codec.Flags(c, &g.AnyTable)
}

func (m *Missing) describe(c *codec.Codec) {
	m.Place.describe(c)
	codec.Strings(c, &m.Tables)
	codec.String(c, &m.Column)
}

// DescribeDiagnostics lays out a list of diagnostics.
func DescribeDiagnostics(list *[]source.Diagnostic, c *codec.Codec) {
	codec.List(c, list, func(d *source.Diagnostic, c *codec.Codec) {
		for _, text := range []*string{&d.File, &d.Code, &d.Message, &d.Help, &d.Excerpt} {
			codec.String(c, text)
		}
		codec.String(c, &d.Severity)
		codec.Int(c, &d.Line)
		codec.Int(c, &d.Column)
		codec.Int(c, &d.Caret)
		codec.Int(c, &d.Span.Start)
		codec.Int(c, &d.Span.End)
	})
}

// Describe lays out an entry.
func (e *Entry) Describe(c *codec.Codec) {
	codec.String(c, &e.Name)
	codec.List(c, &e.Declarations, func(d *Declared, c *codec.Codec) {
		codec.String(c, &d.File)
		codec.Bytes(c, &d.Packed)
	})
	codec.List(c, &e.Mentions, func(m *Mention, c *codec.Codec) {
		codec.String(c, &m.File)
		codec.Int(c, &m.Roles)
		codec.Strings(c, &m.Read)
		codec.Strings(c, &m.Written)
	})
}
