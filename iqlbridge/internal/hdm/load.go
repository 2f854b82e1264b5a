package hdm

import (
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/parser"
)

const (
	// maxTables caps the constructs of all schemas together, since each pathway copies its source's.
	maxTables = 500_000
	// maxEdgeWidth caps the nodes under one edge, since edges between edges can double them.
	maxEdgeWidth = 200
	maxErrors    = 50
)

// Load reads a file and checks each step against the schema at that point. The
// model is nil if there is an error. vars are for the lineage of SQL extents; Data has its own.
func Load(file *source.File, vars map[string]parser.Variable) (*Model, []source.Diagnostic) {
	blocks, err := parse(file)
	if diagnostic, failed := iql.Diagnostic(err); failed {
		return nil, []source.Diagnostic{diagnostic}
	}
	l := &loader{Model: &Model{File: file, schemas: map[string]*Schema{}}}
	for _, b := range blocks {
		if b.target.Text == "" {
			l.declare(b)
		}
	}
	l.readSQL(vars)
	for _, b := range blocks {
		if b.target.Text != "" && l.tables <= maxTables && len(l.diagnostics) < maxErrors {
			l.follow(b)
		}
	}
	if len(l.diagnostics) > 0 {
		return nil, source.Sort(l.diagnostics)
	}
	if l.Last == nil {
		l.Last = newSchema("a file without schemas", source.Span{})
	}
	return l.Model, source.Sort(l.Warnings)
}

type loader struct {
	*Model
	diagnostics []source.Diagnostic
	tables      int
}

func (l *loader) report(err *iql.Error) {
	if err != nil {
		l.diagnostics = append(l.diagnostics, err.Diagnostic)
	}
}

func (m *Model) errorf(span source.Span, code, format string, args ...any) *iql.Error {
	return iql.Errorf(m.File, span, code, format, args...)
}

func (m *Model) warning(span source.Span, code, format string, args ...any) *iql.Error {
	warning := m.errorf(span, code, format, args...)
	warning.Severity = source.Warning
	return warning
}

func (l *loader) declare(b *block) {
	if l.schemas[b.name.Text] != nil {
		l.report(l.errorf(b.name.Span, CodeDuplicate, "the schema %s is declared twice", b.name.Text))
		return
	}
	schema := newSchema(b.name.Text, b.span)
	l.applyAll(schema, b.steps)
	for _, step := range b.steps {
		if c := step.Construct; c != nil {
			c.Home, c.SQL = schema, b.sql[step]
		}
	}
	l.schemas[schema.Name], l.Last, l.Declared = schema, schema, append(l.Declared, schema)
}

func (l *loader) follow(b *block) {
	from := l.schemas[b.name.Text]
	if from == nil {
		err := l.errorf(b.name.Span, CodeUnknownSchema, "no schema or earlier pathway gives the schema %s", b.name.Text)
		err.Help = suggest.Hint(b.name.Text, l.SchemaNames())
		l.report(err)
		return
	}
	l.tables += len(from.names) + len(from.constraints)
	if l.tables > maxTables {
		l.report(l.errorf(b.span, source.CodeLimit, "the schemas hold more than %d constructs in all", maxTables))
		return
	}
	pathway := &Pathway{Span: b.span, From: from, Meets: l.schemas[b.target.Text], Steps: b.steps}
	pathway.To = from.copyAs(b.target.Text, pathway)
	errorsBefore := len(l.diagnostics)
	l.applyAll(pathway.To, b.steps)
	if pathway.Meets != nil && len(l.diagnostics) == errorsBefore {
		l.report(l.sameConstructs(pathway))
	}
	l.schemas[b.target.Text], l.Last, l.Pathways = pathway.To, pathway.To, append(l.Pathways, pathway)
}

func (l *loader) applyAll(schema *Schema, steps []*Step) {
	for _, step := range steps {
		if len(l.diagnostics) < maxErrors {
			l.report(l.apply(schema, step))
		}
	}
}

// sameConstructs checks a pathway that leads to a schema which exists already, as a reverse does.
func (l *loader) sameConstructs(p *Pathway) *iql.Error {
	expected, reached := p.Meets.bySchemes(), p.To.bySchemes()
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		if reached[name] == nil {
			return l.errorf(p.Span, CodeSchemaMismatch, "the schema %s has %s, but this pathway does not give it", p.To.Name, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		if expected[name] == nil {
			return l.errorf(p.Span, CodeSchemaMismatch, "this pathway leaves %s, which the schema %s does not have", name, p.To.Name)
		}
	}
	return nil
}

// SchemaNames lists the schemas, declared or reached.
func (m *Model) SchemaNames() []string { return slices.Sorted(maps.Keys(m.schemas)) }

// Schema finds a schema by name. It returns nil if there is none.
func (m *Model) Schema(name string) *Schema { return m.schemas[name] }

// Find resolves a scheme, written in file, to a construct of a schema.
func (m *Model) Find(file *source.File, schema *Schema, scheme iql.Scheme) (*Construct, *iql.Error) {
	ends, err := m.findEnds(file, schema, scheme)
	if err != nil {
		return nil, err
	}
	if c := schema.byKey[keyOf(scheme.Name, ends)]; c != nil {
		return c, nil
	}
	if named := schema.edgesNamed[scheme.Name]; len(ends) == 0 && named.count == 1 {
		return m.Constructs[named.idSum], nil
	}
	err = iql.Errorf(file, scheme.Span, CodeUnknownConstruct, "there is no %s at this point in %s", spaced(scheme), schema.Name)
	var near, sameName []string
	for _, c := range schema.Constructs() {
		near = append(near, spaced(schema.SchemeOf(c)))
		if schema.names[c] == scheme.Name && len(sameName) == 0 {
			sameName = near[len(near)-1:]
		}
	}
	err.Help = suggest.Hint(spaced(scheme), near)
	if err.Help == "" && scheme.Name != unnamed && len(sameName) > 0 {
		err.Help = "did you mean " + sameName[0] + "?"
	}
	return nil, err
}

func (m *Model) findEnds(file *source.File, schema *Schema, scheme iql.Scheme) ([]*Construct, *iql.Error) {
	var ends []*Construct
	for _, name := range scheme.Ends {
		end, err := m.Find(file, schema, name)
		if err != nil {
			return nil, err
		}
		ends = append(ends, end)
	}
	return ends, nil
}

// Bind points a query's references at the constructs of a schema.
func (m *Model) Bind(schema *Schema, query *iql.Query) *iql.Error {
	if query == nil {
		return nil
	}
	for _, ref := range query.Refs {
		c, err := m.Find(query.File, schema, ref.Scheme)
		if err != nil {
			return err
		}
		if ref.Arity > 0 && len(c.Ends) > 0 && ref.Arity != len(c.Ends) {
			return iql.Errorf(query.File, ref.Span, iql.CodeType,
				"the items of %s have %d components, but the pattern has %d", spaced(ref.Scheme), len(c.Ends), ref.Arity)
		}
		ref.Construct = c.ID
	}
	return nil
}
