package graph

import "github.com/bloodline-sql/bloodline/internal/sql/catalog"

// Synonym says that a column holds the very data of another, with no statement between them.
type Synonym struct {
	// Column is catalog.Rest for any that is not known by name.
	Column string
	Of     Node
	// Reshaped is true if it may hold only a part of the other's values, or more.
	Reshaped bool
}

// Synonyms lists the other names of a table's columns: before or after a rename, in a table
// that shares its files, or under a vague name. The table need not be in the graph.
func (g *Graph) Synonyms(table string) (list []Synonym) {
	t := g.tables.Get(table)
	others := g.OtherNames(table)
	if !t.renamed && len(g.LinksTo(table)) == 0 {
		return nil
	}
	columns := t.Columns
	if t.Open() {
		columns = append([]string{catalog.Rest}, columns...)
	}
	for _, column := range columns {
		start := Node{Table: table, Column: column}
		for _, other := range others {
			list = append(list, Synonym{Column: column, Of: Node{Table: other, Column: column}})
		}
		starts := []Node{start}
		for _, other := range others {
			starts = append(starts, Node{Table: other, Column: column})
		}
		search := NewSearch[synonym]()
		for _, n := range starts {
			search.Add(synonym{arrival: arrival{node: n}})
		}
		for at := range search.Nodes {
			if search.Depths[at] > 0 {
				list = append(list, Synonym{Column: column, Of: at.node, Reshaped: at.reshaped})
			}
			search.Add(g.synonymsBefore(at)...)
		}
	}
	return list
}

type synonym struct {
	arrival
	reshaped bool
}

func (g *Graph) synonymsBefore(at synonym) (before []synonym) {
	for _, step := range g.linkSteps(at.node, false) {
		if step.Head.Meets(at.seam) {
			before = append(before, synonym{arrival: arrival{node: step.From, seam: step.Tail}, reshaped: at.reshaped || !step.Copy})
		}
	}
	for _, r := range g.Renames(at.node.Table) {
		old, renamed := dottedNode(r.Table, r.Column), dottedNode(r.Table, r.To)
		other := synonym{arrival: arrival{node: old}, reshaped: at.reshaped || old.Path != ""}
		switch at.node.Column {
		case renamed.Column:
		case old.Column:
			other.node = renamed
		default:
			continue
		}
		if r.Column != "" {
			before = append(before, other)
		}
	}
	return before
}
