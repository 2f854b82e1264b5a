package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Node is a table if Column is "", and otherwise a column or a key within one.
type Node struct {
	Table, Column string
	Path          keypath.Path
}

// String gives db.table, db.table.column or db.table.column:$.key.
func (n Node) String() string {
	if n.Column == "" {
		return n.Table
	}
	if path := n.Path.Shown(); path != "" {
		return n.Table + "." + n.Column + ":" + path.String()
	}
	return n.Table + "." + n.Column
}

// Compare orders nodes by table, column and key.
func (n Node) Compare(other Node) int {
	if c := strings.Compare(n.Table, other.Table); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(n.Column, other.Column), cmp.Compare(n.Path, other.Path))
}

// NotFoundError says that a name is not in the graph.
type NotFoundError struct {
	Name string
	// Near lists the names that may have been meant.
	Near []string
}

func (e *NotFoundError) Error() string {
	message := fmt.Sprintf("there is no table or column %q in the graph", e.Name)
	if len(e.Near) > 0 {
		message += "; did you mean " + strings.Join(e.Near, " or ") + "?"
	}
	return message
}

// Find resolves a name as a user writes it: in any letter case, and without the database if that is "default".
// Of the tables of that name in several catalogs, it gives the one that is called just so, or else the first.
func (g *Graph) Find(written string) (Node, error) {
	nodes, err := g.FindAll(written)
	if err != nil {
		return Node{}, err
	}
	return nodes[0], nil
}

// FindAll is Find for the table in every catalog, if the name gives none.
func (g *Graph) FindAll(written string) (nodes []Node, err error) {
	name, key, hasKey := strings.Cut(strings.TrimSpace(written), ":$")
	name = strings.ReplaceAll(name, "`", "")
	path, valid := keypath.Parse("$" + key)
	if !valid {
		return nil, fmt.Errorf("%q is not a key; write one as db.table.column:$.user.phone", "$"+key)
	}
	var near []string
	for _, full := range catalog.Spellings(catalog.Fold(name)) {
		if !hasKey {
			for _, t := range g.tablesCalled(full) {
				nodes = append(nodes, Node{Table: t.Name})
			}
		}
		for dot := strings.LastIndex(full, "."); dot > 0 && nodes == nil; dot = strings.LastIndex(full[:dot], ".") {
			column := full[dot+1:]
			for _, t := range g.tablesCalled(full[:dot]) {
				if column != "" && (t.MayHave(column) || slices.Contains(g.FormerColumns(t.Name), column)) {
					nodes = append(nodes, Node{Table: t.Name, Column: column, Path: t.FoldFields(column, path)})
				} else {
					near = append(near, t.NearColumns(column)...)
				}
			}
		}
		if nodes != nil {
			return nodes, nil
		}
	}
	if near == nil {
		near = g.near(strings.ToLower(name))
	}
	return nil, cmp.Or(g.Err(), error(&NotFoundError{Name: written, Near: near}))
}

// tablesCalled lists the tables that a name stands for, with the one that is called just so first.
func (g *Graph) tablesCalled(name string) (tables []*Table) {
	if t := g.Table(name); t != nil {
		tables = append(tables, t)
	}
	for _, other := range g.matchingExactly(name) {
		if other != name {
			tables = append(tables, g.Table(other))
		}
	}
	return tables
}

// near suggests tables, and columns of tables, for a name whose table is misspelt.
func (g *Graph) near(name string) []string {
	const most = 3
	var near []string
	if dot := strings.LastIndex(name, "."); dot > 0 {
		for _, table := range suggest.Near(name[:dot], g.TableNames(), most) {
			for _, column := range suggest.Near(name[dot+1:], g.tables.Get(table).Columns, 1) {
				near = append(near, table+"."+column)
			}
		}
	}
	if near == nil {
		near = suggest.Near(name, g.TableNames(), most)
	}
	return near
}

// NearColumns gives the full names of the columns that a misspelt one may have meant.
func (t *Table) NearColumns(column string) (near []string) {
	for _, other := range suggest.Near(column, t.Columns, 3) {
		near = append(near, t.Name+"."+other)
	}
	return near
}

// FoldFields puts the steps of a path that name struct fields in lower case, as the graph has them.
func (t *Table) FoldFields(column string, path keypath.Path) keypath.Path {
	var of *ast.Type
	if column != catalog.Rest && t.Declares(column) {
		of = t.Declared.Columns[t.Position(column)].Type
	}
	var folded keypath.Path
	for path != "" && of.Complex() {
		var step keypath.Path
		step, path = path.Cut()
		if name, named := step.Name(); named && of.Is("struct") {
			step = keypath.Key(strings.ToLower(name))
			of, _ = of.Field(strings.ToLower(name))
		} else if named && of.Is("array") { // a field of each element
			step, path, of = keypath.Any, step+path, of.Element
		} else {
			of = of.Element
		}
		folded += step
	}
	return folded + path
}
