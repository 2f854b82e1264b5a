package graph

// Example names a column that is worth tracing, or returns "" if it finds none.
// It looks at a few tables only, and picks the column with the longest history.
func (g *Graph) Example() string {
	const tables, columns = 8, 12
	var best Node
	longest, tried := 0, 0
	for _, name := range g.TableNames() {
		if len(g.Writers(name)) == 0 {
			continue
		}
		table := g.tables.Get(name)
		for _, column := range table.Columns[:min(len(table.Columns), columns)] {
			start := Node{Table: name, Column: column}
			if depth := g.history(start); depth > longest {
				best, longest = start, depth
			}
		}
		tried++
		if tried == tables {
			break
		}
	}
	return best.String()
}

// history counts the writes on the longest way to a column, among its nearest sources. It leaves out shared folders, which are slow to match.
func (g *Graph) history(column Node) (longest int) {
	const mostNodes = 50
	search := NewSearch(column)
	for n := range search.Nodes {
		longest = search.Depths[n]
		for _, step := range g.appendWritten(nil, n, Origin) {
			if len(search.Depths) < mostNodes {
				search.Add(step.From)
			}
		}
	}
	return longest
}
