package graph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Walk says how to walk the graph.
type Walk struct {
	Down bool
	Mode Mode
	// Depth is the most hops to take, and Limit the most nodes to reach; 0 is any number.
	Depth, Limit int
}

// Reach is what a walk found.
type Reach struct {
	// Depths has the fewest hops to each node; it is 0 for a start.
	Depths map[Node]int
	// Steps are sorted, and join nodes of Depths.
	Steps []Step
	// Unexpanded lists the nodes whose own steps were not all taken, because of Depth or Limit.
	Unexpanded []Node
}

// maxKeys is how many keys of one column a walk tells apart. A cycle that nests
// a value in itself would give ever more; past this they become the whole column.
const maxKeys = 2_048

// Keys counts the keys met in each column during a walk.
type Keys map[Node]int

// Admit counts a node that a walk has not met before, and returns it or its whole column.
func (k Keys) Admit(n Node) Node {
	if whole := (Node{Table: n.Table, Column: n.Column}); n.Path != "" {
		k[whole]++
		if k[whole] > maxKeys {
			return whole
		}
	}
	return n
}

// Far gives the end of a step that a walk arrives at.
func (w Walk) Far(s *Step) *Node {
	if w.Down {
		return &s.To
	}
	return &s.From
}

// Steps lists the steps that a walk takes from a node.
func (g *Graph) Steps(n Node, w Walk) []Step {
	if w.Down {
		return g.Downstream(n, w.Mode)
	}
	return g.Upstream(n, w.Mode)
}

// Reach walks breadth first from some nodes.
func (g *Graph) Reach(starts []Node, w Walk) Reach {
	r, keys := Reach{Depths: map[Node]int{}}, Keys{}
	for _, n := range starts {
		r.Depths[n] = 0
	}
	level := slices.Collect(maps.Keys(r.Depths))
	for depth := 1; len(level) > 0; depth++ {
		slices.SortFunc(level, Node.Compare) // repeatable, and kind to the cache
		if w.Depth > 0 && depth > w.Depth {
			r.Unexpanded = append(r.Unexpanded, level...)
			break
		}
		var next []Node
		for _, n := range level {
			cut := false
			for _, step := range g.Steps(n, w) {
				far := w.Far(&step)
				if _, seen := r.Depths[*far]; !seen {
					*far = keys.Admit(*far)
				}
				if _, seen := r.Depths[*far]; !seen && w.Limit > 0 && len(r.Depths) >= w.Limit {
					cut = true
					continue
				} else if !seen {
					r.Depths[*far], next = depth, append(next, *far)
				}
				r.Steps = append(r.Steps, step)
			}
			if cut {
				r.Unexpanded = append(r.Unexpanded, n)
			}
		}
		level = next
	}
	slices.SortFunc(r.Steps, Step.Compare)
	return r
}

// Doubt is a place where lineage may go on in a way that is not known.
type Doubt struct {
	File    string
	Line    int
	Message string
}

// Compare orders doubts by place.
func (d Doubt) Compare(other Doubt) int {
	return cmp.Or(cmp.Compare(d.File, other.File), d.Line-other.Line, cmp.Compare(d.Message, other.Message))
}

// NotAnalysed is the doubt that a gap leaves.
func NotAnalysed(file string, gap *facts.Gap) Doubt {
	return Doubt{file, int(gap.Line), "a statement that was not analysed: " + gap.Message}
}

// Incomplete is the doubt that a column, or what decides a write's rows, leaves if it is incomplete.
func Incomplete(file string, at facts.Place) Doubt {
	return Doubt{file, int(at.Line), "a name or variable that could not be resolved"}
}

// Doubts lists the statements that could add to what a walk found.
func (g *Graph) Doubts(r Reach, w Walk) []Doubt {
	found := map[Doubt]bool{}
	tables := map[string]bool{facts.AnyTable: true}
	for n := range r.Depths {
		tables[n.Table] = true
		if !w.Down {
			g.incompleteWrites(n, w.Mode, found)
		}
	}
	for _, name := range g.Unresolved() {
		if catalog.CouldBeAnything(name) {
			g.unresolvedUses(name, w.Down, found)
		} else if gaps := g.Gaps(name); len(gaps) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(tables)), catalog.Pattern(name)) {
			tables[name] = true
		}
	}
	for table := range tables {
		for _, gap := range g.Gaps(table) {
			if w.Down || gap.AnyTable || slices.Contains(gap.Targets, table) {
				found[NotAnalysed(gap.File, gap.Gap)] = true
			}
		}
		if w.Down {
			g.incompleteReads(table, w.Mode, found)
		}
	}
	return slices.SortedFunc(maps.Keys(found), Doubt.Compare)
}

func (g *Graph) incompleteWrites(n Node, mode Mode, found map[Doubt]bool) {
	for _, w := range g.Writers(n.Table) {
		if w.RowsIncomplete && mode == Affect {
			found[Incomplete(w.File, w.Place)] = true
		}
		for _, c := range g.files.Get(w.File).written(w.Write, n.Column) {
			if c.Incomplete {
				found[Incomplete(w.File, c.Place)] = true
			}
		}
	}
}

func (g *Graph) incompleteReads(table string, mode Mode, found map[Doubt]bool) {
	for _, w := range g.Readers(table) {
		i := slices.IndexFunc(w.Columns, func(c facts.Column) bool { return c.Incomplete })
		if w.Target != "" && i >= 0 {
			found[Incomplete(w.File, w.Columns[i].Place)] = true
		} else if w.Target != "" && w.RowsIncomplete && mode == Affect {
			found[Incomplete(w.File, w.Place)] = true
		}
	}
}

func (g *Graph) unresolvedUses(name string, down bool, found map[Doubt]bool) {
	uses, verb := g.Writers(name), "writes"
	if down {
		uses, verb = g.Readers(name), "reads"
	}
	for _, w := range uses {
		found[Doubt{w.File, int(w.Line), "a statement that " + verb + " " + name + ", which could be any table"}] = true
	}
}
