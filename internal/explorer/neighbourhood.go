package explorer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Question asks for the neighbourhood of a name.
type Question struct {
	// Name is a table, a column or a key; "" is all of a small graph, or some of a large one.
	Name string
	// Column is the column or key whose path is wanted, if that is not Name.
	Column               string
	Upstream, Downstream bool
	Mode                 graph.Mode
	// Depth is the hops to take from Name's table. Limit is the most tables that these add, and again the most that the path adds.
	Depth, Limit int
	// Expand adds some more neighbours of a table each time that it names it.
	Expand []Expansion
}

// Expansion is one more hop from a table.
type Expansion struct {
	Table string
	Down  bool
}

// Neighbourhood is the tables around a name, and the path of a column through them.
type Neighbourhood struct {
	// Table is the one in the middle, or "" for the whole graph.
	Table  string `json:"table"`
	Column *Ref   `json:"column"`
	// Path lists all the columns and keys that Column reaches in Tables, itself among them. Edges are hops between them.
	Path []Ref `json:"path"`
	// Reach is nil without a Column.
	Reach *Reach `json:"reach"`
	Diagram
	Gaps Gaps `json:"gaps"`
}

// The bounds of a neighbourhood.
const (
	// wholeGraph is the most tables that are drawn all at once.
	wholeGraph = 60
	// fanOut is how many neighbours of one table a hop adds.
	fanOut       = 8
	linksPerPair = 20
)

// survey gathers one neighbourhood.
type survey struct {
	graph *graph.Graph
	Question
	shown map[string]bool
	// onPath holds the tables that the column reaches, shown or not.
	onPath map[string]bool
	steps  map[Expansion][]graph.Step
}

func (s *Snapshot) newSurvey(q Question) *survey {
	return &survey{graph: s.graph, Question: q, shown: map[string]bool{}, onPath: map[string]bool{}, steps: map[Expansion][]graph.Step{}}
}

// Neighbourhood waits only briefly for the tags.
func (s *Snapshot) Neighbourhood(ctx context.Context, q Question) (*Neighbourhood, error) {
	centre, column, err := s.resolve(q)
	if err != nil {
		return nil, err
	}
	v, n := s.newSurvey(q), &Neighbourhood{Table: centre, Path: []Ref{}, Diagram: Diagram{Edges: []Edge{}}}
	if centre != "" {
		v.surround(centre)
	} else if q.Depth > 0 || column.Table == "" {
		for _, name := range s.graph.TableNames() {
			v.shown[name] = true
		}
	}
	var trails []trail
	if column.Table != "" {
		v.shown[column.Table] = true
		trails = v.trace(column)
		v.showPath(trails)
	}
	for _, e := range q.Expand {
		if s.graph.Table(e.Table) != nil || v.shown[e.Table] { // a link may be older than the graph
			v.shown[e.Table] = true
			v.hop(e, fanOut)
		}
	}
	if column.Table != "" {
		n.Gaps = s.gapsOf(v.light(n, column, trails))
	} else {
		n.Gaps = s.gapsOf(v.tableGaps())
	}
	s.draw(&n.Diagram, v)
	s.addVersions(&n.Diagram)
	ctx, cancel := context.WithTimeout(ctx, briefly/5)
	defer cancel()
	s.addTags(ctx, &n.Diagram)
	return n, nil
}

// resolve finds the table in the middle and the column to follow. Either may be empty.
func (s *Snapshot) resolve(q Question) (centre string, column graph.Node, err error) {
	if names := s.graph.TableNames(); q.Name == "" && len(names) > wholeGraph {
		example, _ := s.graph.Find(cmp.Or(q.Column, s.example())) // a graph without edges has none
		centre = cmp.Or(example.Table, names[0])
	}
	for i, name := range []string{q.Name, q.Column} {
		if name == "" {
			continue
		}
		found, err := s.find(name)
		if _, missing := errors.AsType[*graph.NotFoundError](err); missing {
			return "", column, Refuse(NotFound, "%s", err.Error())
		} else if err != nil {
			return "", column, Refuse(Invalid, "%s", err.Error())
		}
		if i == 0 {
			centre = found.Table
		} else if found.Column == "" {
			return "", column, Refuse(Invalid, "%s is a table, and not a column", name)
		}
		if found.Column != "" {
			column = found
		}
	}
	return centre, column, nil
}

// find is the graph's Find, and also takes a table's * and any name that has a tag.
// A tag may be on a name that only a statement which was not analysed spells out.
func (s *Snapshot) find(name string) (graph.Node, error) {
	found, err := s.graph.Find(name)
	if err == nil {
		return found, nil
	}
	readings := []graph.Node{{Table: name}}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		readings = append(readings, graph.Node{Table: name[:dot], Column: name[dot+1:]})
	}
	for _, node := range readings {
		if node.Column == catalog.Rest && s.graph.Table(node.Table) != nil || s.isTagged(node) {
			return node, nil
		}
	}
	return found, err
}

func (v *survey) walks() (walks []graph.Walk) {
	if v.Upstream {
		walks = append(walks, graph.Walk{Mode: v.Mode})
	}
	if v.Downstream {
		walks = append(walks, graph.Walk{Mode: v.Mode, Down: true})
	}
	return walks
}

func (v *survey) stepsOf(e Expansion) []graph.Step {
	steps, known := v.steps[e]
	if !known {
		steps = v.graph.Steps(graph.Node{Table: e.Table}, graph.Walk{Down: e.Down, Mode: v.Mode})
		slices.SortFunc(steps, graph.Step.Compare)
		v.steps[e] = steps
	}
	return steps
}

// hidden lists, sorted, the neighbours of a table that are not shown.
func (v *survey) hidden(e Expansion) (tables []string) {
	for _, step := range v.stepsOf(e) {
		if far := (graph.Walk{Down: e.Down}).Far(&step).Table; !v.shown[far] {
			tables = append(tables, far)
		}
	}
	return slices.Compact(tables)
}

// hop shows some more neighbours of a table, those on the path first, and lists them.
func (v *survey) hop(e Expansion, most int) []string {
	var first, rest []string
	for _, table := range v.hidden(e) {
		if v.onPath[table] {
			first = append(first, table)
		} else {
			rest = append(rest, table)
		}
	}
	added := firstOf(append(first, rest...), most)
	for _, table := range added {
		v.shown[table] = true
	}
	return added
}

// surround shows a table and those around it, the nearest first.
func (v *survey) surround(centre string) {
	v.shown[centre] = true
	var level []Expansion
	for _, walk := range v.walks() {
		level = append(level, Expansion{centre, walk.Down})
	}
	for range v.Depth {
		var next []Expansion
		for range fanOut { // the tables of a level take turns, so that the limit falls evenly
			for _, e := range level {
				for _, table := range v.hop(e, min(1, v.Limit+1-len(v.shown))) {
					next = append(next, Expansion{table, e.Down})
				}
			}
		}
		level = next
	}
}

// tableGaps lists the statements that may add to the links of the tables that are shown.
func (v *survey) tableGaps() []graph.Gap {
	var tables []graph.Node
	for table := range v.shown {
		tables = append(tables, graph.Node{Table: table})
	}
	return v.gapsAround(tables)
}

func (v *survey) gapsAround(nodes []graph.Node) []graph.Gap {
	var gaps []graph.Gap
	for _, walk := range v.walks() {
		gaps = append(gaps, v.graph.GapsAround(slices.Values(nodes), walk)...)
	}
	return sortGaps(gaps)
}

func sortGaps(gaps []graph.Gap) []graph.Gap {
	slices.SortFunc(gaps, graph.Gap.Compare)
	return slices.Compact(gaps)
}

// draw gives a diagram the cards of the tables that are shown, and the links between them.
func (s *Snapshot) draw(d *Diagram, v *survey) {
	links := newEdgeSet()
	d.Tables = []*Card{}
	for _, name := range slices.Sorted(maps.Keys(v.shown)) {
		card, up := s.card(name), Expansion{Table: name}
		card.MoreUpstream, card.MoreDownstream = len(v.hidden(up)), len(v.hidden(Expansion{name, true}))
		card.Writers = s.writersOf(name)
		d.Tables = append(d.Tables, card)
		from := map[string]int{}
		for _, step := range v.stepsOf(up) {
			if !v.shown[step.From.Table] {
				continue
			}
			from[step.From.Table]++
			if from[step.From.Table] > linksPerPair {
				d.Truncated = true
			} else {
				links.add(edgeOf(step))
			}
		}
	}
	d.Links = links.list
}
