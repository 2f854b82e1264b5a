package explorer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// index holds each different column once, with the tables that have it: millions of columns have far fewer names.
type index struct {
	// comments has one for each of the graph's TableNames.
	comments []described
	columns  []indexedColumn
	// fields are those of the declared structs.
	fields map[indexedKey]bool
}

// described is a comment, as written and in lower case.
type described struct{ comment, folded string }

func describe(comment string) described { return described{comment, strings.ToLower(comment)} }

// indexedColumn is a column, or a key as column:$.key.
type indexedColumn struct {
	name string
	described
	// tables are positions in the graph's TableNames.
	tables []int32
}

type indexedKey struct {
	table int32
	name  string
}

func keyName(column string, path keypath.Path) string { return column + ":" + path.Shown().String() }

func (s *Snapshot) buildIndex() (*index, error) {
	names := s.graph.TableNames()
	x, positions := &index{comments: make([]described, len(names)), fields: map[indexedKey]bool{}}, map[[2]string]int{}
	for i, name := range names {
		t := s.graph.ReadTable(name)
		if t == nil {
			return nil, cmp.Or(s.Err(), Refuse(NotFound, "the graph lacks the table %s; scan again", name))
		}
		if t.Declared != nil {
			x.comments[i] = describe(strings.Clone(t.Declared.Comment))
		}
		for j, column := range t.Columns {
			key := [2]string{column}
			if t.Declared != nil && j < len(t.Declared.Columns) {
				key[1] = t.Declared.Columns[j].Comment
				x.addFields(int32(i), column, "", t.Declared.Columns[j].Type)
			}
			at, known := positions[key]
			if !known {
				key = [2]string{strings.Clone(key[0]), strings.Clone(key[1])} // or they would keep the table's whole record alive
				at, positions[key] = len(x.columns), len(x.columns)
				x.columns = append(x.columns, indexedColumn{name: key[0], described: describe(key[1])})
			}
			x.columns[at].tables = append(x.columns[at].tables, int32(i))
		}
	}
	return x, s.Err()
}

// addFields adds the struct fields within a value of a type, which lies at a path in a column.
func (x *index) addFields(table int32, column string, path keypath.Path, t *ast.Type) {
	if t == nil {
		return
	}
	if t.Element != nil {
		x.addFields(table, column, path+keypath.Any, t.Element)
	}
	for _, field := range t.Fields {
		if inner, fits := path.Join(keypath.Key(field.Name)); fits && field.Name != "" {
			x.fields[indexedKey{table: table, name: keyName(column, inner)}] = true
			x.addFields(table, column, inner, field.Type)
		}
	}
}

// indexKeys lists the declared fields, the keys that are tagged, and those that statements read or fill. It goes through every file's facts.
func (s *Snapshot) indexKeys() ([]indexedColumn, error) {
	x, err := s.index.wait()
	if err != nil {
		return nil, err
	}
	keys := maps.Clone(x.fields)
	add := func(n graph.Node) {
		if n.Path.Shown() == "" {
			return
		}
		if table, known := slices.BinarySearch(s.graph.TableNames(), n.Table); known {
			keys[indexedKey{table: int32(table), name: keyName(n.Column, n.Path)}] = true
		}
	}
	for _, d := range s.declaredTags() {
		if d.Pattern.Path != "" && glob.Literal(d.Pattern.Name) {
			for _, table := range s.graph.Matching(d.Pattern.Table) {
				if t := s.graph.Table(table); t != nil && t.Position(d.Pattern.Name) >= 0 {
					add(graph.Node{Table: table, Column: d.Pattern.Name, Path: t.FoldFields(d.Pattern.Name, d.Pattern.Path)})
				}
			}
		}
	}
	for _, file := range s.graph.Files() {
		for _, w := range s.graph.ReadFacts(file.Name).Writes {
			for _, c := range append(slices.Clip(w.Columns), facts.Column{Sources: w.Rows}) {
				for _, from := range c.Sources {
					add(graph.Node{Table: from.Table, Column: from.Column, Path: from.Path})
					add(graph.Node{Table: w.Target, Column: c.Name, Path: from.Into})
				}
			}
		}
	}
	tables := map[string][]int32{}
	for key := range keys {
		tables[key.name] = append(tables[key.name], key.table)
	}
	var list []indexedColumn
	for name, having := range tables {
		list = append(list, indexedColumn{name: name, tables: having})
	}
	return list, s.Err()
}
