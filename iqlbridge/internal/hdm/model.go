// Package hdm reads schemas of the hypergraph data model and the pathways that
// transform them, and evaluates, traces, checks and reverses those pathways.
package hdm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
)

// Codes of diagnostics, beside those in packages source and iql.
const (
	CodeUnknownSchema    = "unknown-schema"
	CodeUnknownConstruct = "unknown-construct"
	CodeDuplicate        = "duplicate"
	CodeStillNeeded      = "still-needed"
	CodeSchemaMismatch   = "schema-mismatch"
	CodeConstraint       = "constraint"
	CodeNotRecoverable   = "not-recoverable"
	CodeDanglingEnd      = "dangling-end"
	CodeLapsedConstraint = "lapsed-constraint"
)

// unnamed stands in the place of the name of an edge that has none.
const unnamed = "_"

// Model is one file's schemas and pathways.
type Model struct {
	File *source.File
	// Constructs are indexed by ID. A construct's query uses only earlier ones.
	Constructs []*Construct
	// Declared are the schemas that the file spells out.
	Declared []*Schema
	Pathways []*Pathway
	// Last is the schema that the file ends in.
	Last *Schema

	// Warnings are what loading found that is not an error.
	Warnings []source.Diagnostic

	schemas     map[string]*Schema
	constraints []*Constraint
}

// Construct is a node or, if it has Ends, an edge. Its identity and its extent
// never change; its name belongs to each Schema that holds it.
type Construct struct {
	ID int
	// Span is its declaration or its add step.
	Span source.Span
	Ends []*Construct
	// Home is the schema that declares it, or nil if a step adds it.
	Home *Schema
	// Scheme is the name that it has at first.
	Scheme iql.Scheme
	// Query or SQL gives its extent. With neither, the extent is the table of its name.
	Query *iql.Query
	SQL   *SQLExtent

	// width is how many nodes its items are made of.
	width int
}

// Constraint is a named condition on the data.
type Constraint struct {
	Span  source.Span
	Name  string
	Query *iql.Query
}

// Pathway is a checked sequence of steps.
type Pathway struct {
	Span     source.Span
	From, To *Schema
	// Meets is the schema that already had the target's name, if there was one.
	Meets *Schema
	Steps []*Step
}

// Step is one primitive transformation.
type Step struct {
	Span      source.Span
	Primitive string
	Scheme    iql.Scheme
	NewScheme iql.Scheme
	// Name is that of a constraint.
	Name  string
	Query *iql.Query

	// Construct is what it adds, deletes or renames.
	Construct *Construct
	// inverse holds the steps that undo it, as text.
	inverse []string
}

// Schema is a set of named constructs and constraints.
type Schema struct {
	Name string
	Span source.Span
	// Via is the pathway that leads to it, or nil if it is declared.
	Via *Pathway

	names       map[*Construct]string
	byKey       map[constructKey]*Construct
	constraints map[string]*Constraint
	// lapsed holds the names of the constraints that went with a deleted construct.
	lapsed map[string]bool
	// uses counts the edges that need each construct.
	uses map[*Construct]int
	// edgesNamed counts and sums the IDs of the edges of each name: when there is one, the sum is its ID.
	edgesNamed map[string]tally
}

type tally struct{ count, idSum int }

// constructKey is what no two constructs of a schema may share. It holds the
// identities of the ends, so that renaming a node renames it in every edge.
type constructKey struct{ name, ends string }

func keyOf(name string, ends []*Construct) constructKey {
	var ids strings.Builder
	for _, end := range ends {
		fmt.Fprintf(&ids, "%d,", end.ID)
	}
	return constructKey{name: name, ends: ids.String()}
}

func newSchema(name string, span source.Span) *Schema {
	return &Schema{
		Name: name, Span: span, names: map[*Construct]string{}, byKey: map[constructKey]*Construct{},
		constraints: map[string]*Constraint{}, lapsed: map[string]bool{}, uses: map[*Construct]int{}, edgesNamed: map[string]tally{},
	}
}

func (s *Schema) copyAs(name string, via *Pathway) *Schema {
	return &Schema{
		Name: name, Span: via.Span, Via: via, names: maps.Clone(s.names), byKey: maps.Clone(s.byKey),
		constraints: maps.Clone(s.constraints), lapsed: maps.Clone(s.lapsed), uses: maps.Clone(s.uses), edgesNamed: maps.Clone(s.edgesNamed),
	}
}

func (s *Schema) put(c *Construct, name string) {
	s.names[c], s.byKey[keyOf(name, c.Ends)] = name, c
	s.count(c, 1)
}

func (s *Schema) remove(c *Construct) {
	s.count(c, -1)
	delete(s.byKey, keyOf(s.names[c], c.Ends))
	delete(s.names, c)
}

func (s *Schema) count(c *Construct, change int) {
	for _, end := range c.Ends {
		s.uses[end] += change
	}
	if name := s.names[c]; len(c.Ends) > 0 && name != unnamed {
		s.edgesNamed[name] = tally{count: s.edgesNamed[name].count + change, idSum: s.edgesNamed[name].idSum + change*c.ID}
	}
}

// Has reports whether the schema holds the construct.
func (s *Schema) Has(c *Construct) bool {
	_, ok := s.names[c]
	return ok
}

// Constructs lists the schema's constructs, oldest first.
func (s *Schema) Constructs() []*Construct {
	return slices.SortedFunc(maps.Keys(s.names), func(a, b *Construct) int { return a.ID - b.ID })
}

// SchemeOf returns the name that a construct has in the schema.
func (s *Schema) SchemeOf(c *Construct) iql.Scheme {
	scheme := iql.Scheme{Name: s.names[c]}
	for _, end := range c.Ends {
		scheme.Ends = append(scheme.Ends, s.SchemeOf(end))
	}
	return scheme
}

// bySchemes indexes the constructs by their names, to match them with another schema's.
func (s *Schema) bySchemes() map[string]*Construct {
	index := make(map[string]*Construct, len(s.names))
	for c := range s.names {
		index[s.SchemeOf(c).String()] = c
	}
	return index
}

// TableName is the name that a scheme has in the graph: its own, or its ends' joined by underscores.
func TableName(scheme iql.Scheme) string {
	if scheme.Name != unnamed {
		return graphName(scheme.Name)
	}
	ends := make([]string, len(scheme.Ends))
	for i, end := range scheme.Ends {
		ends[i] = TableName(end)
	}
	return strings.Join(ends, "_")
}

// graphName folds a name as the graph does, where a dot separates a database, a table and a column.
func graphName(name string) string { return strings.ReplaceAll(strings.ToLower(name), ".", "_") }

// spaced writes a scheme as people do.
func spaced(scheme iql.Scheme) string { return scheme.Join(", ") }
