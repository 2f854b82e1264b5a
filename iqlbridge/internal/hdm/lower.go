package hdm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/relational"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// maxInlined caps how often, in all, a construct that lives only inside a pathway is repeated.
const maxInlined = 200_000

// maxViewChain is how many views may rest on one another before one is materialised. The
// plan of a view holds all those below it, so a longer chain would take quadratic time.
const maxViewChain = 32

// lowering makes a table of each construct of each schema.
type lowering struct {
	*loader
	statements []ast.Statement
	// names holds the table names of each schema, by scheme.
	names  map[string]map[string]string
	shapes map[*Construct]*relational.Shape
	// refilled holds the schemas that a second definition writes to, whose tables cannot be views.
	refilled map[string]bool
	inlined  int
	// depths counts the views in the longest chain that ends in each, by database and name.
	depths map[[2]string]int
}

// Lower turns the file into SQL statements. Data that the file spells out is a
// table; a SQL extent or an add step is a view, and what a pathway keeps or renames
// is a view that copies it. A del step gives nothing.
func (m *Model) Lower() ([]ast.Statement, []source.Diagnostic) {
	l := &lowering{
		loader: &loader{Model: m, diagnostics: slices.Clone(m.Warnings)},
		names:  map[string]map[string]string{}, shapes: map[*Construct]*relational.Shape{}, refilled: map[string]bool{},
		depths: map[[2]string]int{},
	}
	for _, p := range m.Pathways {
		l.refilled[p.To.Name] = p.Meets != nil
	}
	for _, schema := range m.Declared {
		for _, c := range schema.Constructs() {
			l.declaration(schema, c)
		}
	}
	for _, p := range m.Pathways {
		l.pathway(p)
	}
	return l.statements, l.diagnostics
}

// nameTables gives a name that several constructs would share to the first that has it as its own.
func (l *lowering) nameTables(schema *Schema) map[string]string {
	constructs := schema.Constructs()
	borrowsName := func(c *Construct) int {
		if schema.names[c] == unnamed {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(constructs, func(a, b *Construct) int { return borrowsName(a) - borrowsName(b) })
	names, taken := map[string]string{}, uniqueNames{}
	for _, c := range constructs {
		scheme := schema.SchemeOf(c)
		name := taken.claim(TableName(scheme))
		names[scheme.String()] = name
		if name != TableName(scheme) {
			l.report(l.warning(c.Span, CodeDuplicate, "%s.%s is taken, so the table of %s is %[1]s.%[4]s",
				graphName(schema.Name), TableName(scheme), spaced(scheme), name))
		}
	}
	return names
}

func (l *lowering) table(schema *Schema, c *Construct) relational.Table {
	if l.names[schema.Name] == nil {
		l.names[schema.Name] = l.nameTables(schema)
	}
	scheme := schema.SchemeOf(c)
	name := ast.TableName{Database: graphName(schema.Name), Name: l.names[schema.Name][scheme.String()]}
	return relational.Table{Name: name, Columns: columnNames(scheme), Shape: l.shapes[c]}
}

// endShape is the shape that an edge's ends give its items.
func endShape(c *Construct) *relational.Shape {
	if len(c.Ends) == 0 {
		return nil
	}
	parts := make([]*relational.Shape, len(c.Ends))
	for i, end := range c.Ends {
		parts[i] = endShape(end)
	}
	return relational.TupleShape(parts)
}

// translate returns nil after an error.
func (l *lowering) translate(c *Construct, columns []string, tables func(*Construct) relational.Table) *ast.Query {
	query, shape, err := relational.Translate(c.Query, columns, func(id int) relational.Table { return tables(l.Constructs[id]) })
	l.shapes[c] = shape
	if err != nil {
		l.shapes[c] = endShape(c)
	}
	l.report(err)
	return query
}

func (l *lowering) declaration(schema *Schema, c *Construct) {
	table := l.table(schema, c)
	var query *ast.Query
	switch {
	case c.SQL != nil:
		query, l.shapes[c] = relational.Select(c.SQL.Query, endShape(c), table.Columns)
	case c.Query != nil:
		query = l.translate(c, table.Columns, func(used *Construct) relational.Table { return l.table(schema, used) })
	default:
		l.shapes[c] = endShape(c)
	}
	if c.SQL != nil || len(referenced(c.Query)) > 0 {
		l.define(schema, c.Span, table, query)
		return
	}
	at := sqlpart.At(c.Span)
	table.Name.Span = c.Span
	l.statements = append(l.statements, &ast.CreateTable{
		Header: at.Header(table.Name, nil), Name: table.Name, Columns: columnDefs(at, table.Columns), Restated: c.Query == nil, Contents: query,
	})
}

func columnDefs(at sqlpart.At, names []string) []ast.ColumnDef {
	defs := make([]ast.ColumnDef, len(names))
	for i, name := range names {
		defs[i] = ast.ColumnDef{Span: source.Span(at), Name: at.Ident(name)}
	}
	return defs
}

func (l *lowering) define(schema *Schema, span source.Span, table relational.Table, query *ast.Query) {
	if query == nil {
		return
	}
	at := sqlpart.At(span)
	table.Name.Span = source.Span{Start: span.Start, End: span.Start}
	if schema.Via != nil && schema.Via.Meets != nil {
		l.statements = append(l.statements, at.Insert(table.Name, table.Columns, query))
		return
	}
	depth := 1
	for _, read := range sqlpart.Tables(query) {
		depth = max(depth, l.depths[[2]string{read.Name.Database, read.Name.Name}]+1)
	}
	l.depths[[2]string{table.Name.Database, table.Name.Name}] = depth % maxViewChain
	l.statements = append(l.statements, &ast.CreateView{
		Header: at.Header(table.Name, query), Name: table.Name, Materialized: l.refilled[schema.Name] || depth == maxViewChain,
		Columns: columnDefs(at, table.Columns), Query: query,
	})
}

// pathway defines the tables of the target. A construct that is added and then
// deleted is in neither schema, so it is a CTE of each query that rests on it.
func (l *lowering) pathway(p *Pathway) {
	renamedAt := map[*Construct]source.Span{}
	for _, step := range p.Steps {
		if step.Primitive == renameNode || step.Primitive == renameEdge {
			renamedAt[step.Construct] = step.Span
		}
	}
	for _, c := range p.To.Constructs() {
		if p.From.Has(c) {
			span, table := cmp.Or(renamedAt[c], p.Span), l.table(p.To, c)
			l.define(p.To, span, table, relational.Copy(span, l.table(p.From, c), table.Columns))
		}
	}
	tableOf := func(c *Construct) relational.Table {
		switch {
		case p.From.Has(c):
			return l.table(p.From, c)
		case p.To.Has(c):
			return l.table(p.To, c)
		}
		name := ast.TableName{Name: TableName(c.Scheme) + "_" + strconv.Itoa(c.ID)}
		return relational.Table{Name: name, Columns: columnNames(c.Scheme), Shape: l.shapes[c]}
	}
	passing := map[int]*ast.CTE{}
	for _, step := range p.Steps {
		if step.Primitive != addNode && step.Primitive != addEdge {
			continue
		}
		table := tableOf(step.Construct)
		switch query := l.translate(step.Construct, table.Columns, tableOf); {
		case query == nil:
		case p.To.Has(step.Construct):
			query.With = l.with(step, passing)
			l.define(p.To, step.Span, table, query)
		default:
			passing[step.Construct.ID] = &ast.CTE{Span: step.Span, Name: sqlpart.At(step.Span).Ident(table.Name.Name), Query: query}
		}
	}
}

// with lists, oldest first, those of the CTEs that a step's query rests on.
func (l *lowering) with(step *Step, ctes map[int]*ast.CTE) *ast.With {
	needed := map[int]bool{}
	for queue := []*iql.Query{step.Query}; len(queue) > 0 && l.inlined <= maxInlined; queue = queue[1:] {
		for _, id := range referenced(queue[0]) {
			if ctes[id] != nil && !needed[id] {
				needed[id], queue = true, append(queue, l.Constructs[id].Query)
			}
		}
	}
	if len(needed) == 0 {
		return nil
	}
	l.inlined += len(needed)
	if l.inlined > maxInlined {
		l.report(l.errorf(step.Span, source.CodeLimit, "too many steps rest on constructs that are deleted later; split the pathway"))
	}
	with := &ast.With{Span: step.Span}
	for _, id := range slices.Sorted(maps.Keys(needed)) {
		with.CTEs = append(with.CTEs, ctes[id])
	}
	return with
}
