package graph

// Example names a column that is worth tracing, or returns "" if it finds none.
// It looks at a few tables only, and picks the column with the longest history.
func (g *Graph) Example() string {
	const tables, columns, nodes = 8, 12, 50
	var best Node
	longest, tried := 0, 0
	for _, name := range g.TableNames() {
		if len(g.Writers(name)) == 0 {
			continue
		}
		table := g.tables.Get(name)
		for _, column := range table.Columns[:min(len(table.Columns), columns)] {
			start := Node{Table: name, Column: column}
			for _, depth := range g.Reach([]Node{start}, Walk{Limit: nodes}).Depths {
				if depth > longest {
					best, longest = start, depth
				}
			}
		}
		tried++
		if tried == tables {
			break
		}
	}
	return best.String()
}
