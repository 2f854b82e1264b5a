package explorer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// Reach sums up all that a column reaches, whether or not it is drawn.
type Reach struct {
	// Columns and Steps count the whole path. The column itself is not among Columns.
	Columns int `json:"columns"`
	Steps   int `json:"steps"`
	// Tables has the nearest first.
	Tables Page[Reached] `json:"tables"`
	// Complete is false if the walk was stopped, so that any other table may be on the path too.
	Complete bool `json:"complete"`
}

// Reached is a table on a path, with the number of its columns that are on it.
type Reached struct {
	Name    string `json:"name"`
	Columns int    `json:"columns"`
}

// The bounds of a path.
const (
	// walkedNodes is the most columns and keys that one walk finds.
	walkedNodes = 50_000
	// pathEdges is how many edges one walk draws, beside one for each further pair of tables.
	pathEdges     = 500
	reachedTables = 1_000
)

// trail is what one walk from a column has found. Its steps have the nearest first.
type trail struct {
	graph.Reach
	walk graph.Walk
}

// trace walks as the trace command does, in each direction that is asked for.
func (v *survey) trace(column graph.Node) (trails []trail) {
	for _, walk := range v.walks() {
		walk.Limit = walkedNodes
		t := trail{Reach: v.graph.Reach([]graph.Node{column}, walk), walk: walk}
		t.Steps = t.nearestFirst()
		trails = append(trails, t)
	}
	return trails
}

// nearestFirst orders the steps by depth. Within one, values come first, so that a limit cuts what only decides rows.
func (t trail) nearestFirst() []graph.Step {
	back := graph.Walk{Down: !t.walk.Down}
	byDepth := map[int][]graph.Step{}
	for _, step := range t.Steps {
		depth := t.Depths[*back.Far(&step)]
		byDepth[depth] = append(byDepth[depth], step)
	}
	ordered := t.Steps[:0]
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		level := byDepth[depth]
		slices.SortStableFunc(level, func(a, b graph.Step) int { return facts.CompareFlags(a.Kind.OfRows(), b.Kind.OfRows()) })
		ordered = append(ordered, level...)
	}
	return ordered
}

// showPath adds up to Limit tables of the trails. These take turns, so that one with few tables leaves its room to the other.
func (v *survey) showPath(trails []trail) {
	waiting := make([][]string, len(trails))
	for i, t := range trails {
		for j := range t.Steps {
			table := t.walk.Far(&t.Steps[j]).Table
			if !v.onPath[table] && !v.shown[table] {
				waiting[i] = append(waiting[i], table)
			}
			v.onPath[table] = true
		}
	}
	room := v.Limit
	for turn := range v.Limit {
		for _, tables := range waiting {
			if turn < len(tables) && room > 0 {
				v.shown[tables[turn]] = true
				room--
			}
		}
	}
}

// light fills in the path of a column through the tables that are shown, and lists the statements that may add to it.
func (v *survey) light(n *Neighbourhood, column graph.Node, trails []trail) []graph.Gap {
	var gaps []graph.Gap
	all, drawn, lit := newEdgeSet(), newEdgeSet(), map[Ref]bool{refOf(column): true}
	for _, t := range trails {
		gaps = append(gaps, v.graph.GapsAround(maps.Keys(t.Depths), t.walk)...)
		v.drawTrail(t, all, drawn)
		for node := range t.Depths {
			if v.shown[node.Table] {
				lit[refOf(node)] = true
			}
		}
	}
	n.Column, n.Edges = new(refOf(column)), drawn.list
	n.Path = slices.SortedFunc(maps.Keys(lit), func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Key, b.Key))
	})
	n.Reach = reachOf(column, trails)
	n.Reach.Steps = len(all.list)
	n.Truncated = len(drawn.list) < len(all.list) || !n.Reach.Complete
	return sortGaps(gaps)
}

// drawTrail adds a trail's edges to all, and those that there is room for to drawn.
func (v *survey) drawTrail(t trail, all, drawn *edgeSet) {
	most, joined := len(drawn.list)+pathEdges, map[[2]string]bool{}
	for _, step := range t.Steps {
		edge, pair := edgeOf(step), [2]string{step.From.Table, step.To.Table}
		all.add(edge)
		if v.shown[pair[0]] && v.shown[pair[1]] && (len(drawn.list) < most || !joined[pair]) {
			drawn.add(edge)
			joined[pair] = true
		}
	}
}

func reachOf(start graph.Node, trails []trail) *Reach {
	reach := &Reach{Complete: true}
	seen := map[graph.Node]bool{{Table: start.Table, Column: start.Column}: true}
	columns, depths := map[string]int{}, map[string]int{}
	for _, t := range trails {
		reach.Complete = reach.Complete && len(t.Unexpanded) == 0
		for node, depth := range t.Depths {
			if nearest, known := depths[node.Table]; !known || depth < nearest {
				depths[node.Table] = depth
			}
			column := graph.Node{Table: node.Table, Column: node.Column}
			if !seen[column] {
				seen[column] = true
				columns[node.Table]++
				reach.Columns++
			}
		}
	}
	tables := slices.SortedFunc(maps.Keys(columns), func(a, b string) int { return cmp.Or(depths[a]-depths[b], cmp.Compare(a, b)) })
	reach.Tables = Page[Reached]{Total: len(tables), Items: []Reached{}}
	for _, name := range firstOf(tables, reachedTables) {
		reach.Tables.Items = append(reach.Tables.Items, Reached{Name: name, Columns: columns[name]})
	}
	return reach
}
