package link

// Components finds the strongly connected components of a graph given as lists
// of successors, by Tarjan's method. Each comes after all those that it reaches.
// It keeps its own stack, since a chain of jobs may be very long.
func Components(graph [][]int) [][]int {
	const done = int(^uint(0) >> 1)
	type frame struct{ vertex, next, order int }
	var components [][]int
	var open []int
	var calls []frame
	low, count := make([]int, len(graph)), 0
	enter := func(v int) {
		count++
		low[v] = count
		open = append(open, v)
		calls = append(calls, frame{vertex: v, order: count})
	}
	for root := range graph {
		if low[root] == 0 {
			enter(root)
		}
		for len(calls) > 0 {
			f := &calls[len(calls)-1]
			v := f.vertex
			if f.next < len(graph[v]) {
				if w := graph[v][f.next]; low[w] == 0 {
					enter(w)
				} else {
					low[v] = min(low[v], low[w])
					f.next++
				}
				continue
			}
			if low[v] == f.order {
				first := len(open) - 1
				for ; open[first] != v; first-- {
					low[open[first]] = done
				}
				low[v] = done
				components, open = append(components, append([]int(nil), open[first:]...)), open[:first]
			}
			calls = calls[:len(calls)-1]
		}
	}
	return components
}
