package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// lostKey is a key that a column used to hold.
type lostKey struct {
	graph.Node
	at Place
	// unsure is true if a value of unknown shape, or another job, may still supply it.
	unsure bool
}

// lostKeys finds the readers of a JSON or map key that is no longer written. They get NULL, and no engine complains.
func (c *comparison) lostKeys(retyped []string) (list []fault) {
	seen := map[Place]bool{}
	for _, lost := range append(c.unwrittenKeys(), c.undeclaredFields(retyped)...) {
		copies := c.copiesOf(lost.Node)
		for _, holder := range slices.SortedFunc(maps.Keys(copies.Depths), graph.Node.Compare) {
			for _, w := range c.head.graph.Readers(holder.Table) {
				read := findSource(w.Write, func(s *facts.Source) bool { return namesKey(s, holder) })
				if read == nil || seen[placeOf(w.File, read.Place)] {
					continue
				}
				victim := placeOf(w.File, read.Place)
				seen[victim] = true
				list = append(list, c.lostKeyFault(lost, copies.Path(holder), w.Target, victim))
			}
		}
	}
	return list
}

// copiesOf finds the columns to which a key is copied along with the value around it.
func (c *comparison) copiesOf(key graph.Node) graph.Reach {
	keepsKey := func(s graph.Step) bool { return s.Copy && s.To.Path != "" }
	return c.head.graph.Reach([]graph.Node{key}, graph.Walk{Down: true, Filter: keepsKey})
}

func (c *comparison) lostKeyFault(lost lostKey, copies []graph.Node, target string, victim Place) fault {
	f := fault{key: "key " + lost.String() + " for " + target, at: lost.at, victim: victim, unsure: lost.unsure}
	var names []string
	for _, n := range copies[1:] {
		names = append(names, n.Table+"."+n.Column)
		f.unsure = f.unsure || len(c.head.graph.Writers(n.Table)) > 1 || catalog.Unresolved(n.Table)
	}
	verb := "is no longer written"
	if f.unsure {
		verb = "may no longer be written"
	}
	f.message = fmt.Sprintf("%s %s, but %s still reads it at %s", lost, verb, subject(target), victim)
	if len(names) > 0 {
		f.message += ", by way of " + strings.Join(names, " → ")
	}
	return f
}

// namesKey reports whether a source reads a key, or one below it, by name.
func namesKey(s *facts.Source, key graph.Node) bool {
	if s.Table != key.Table || s.Column != key.Column {
		return false
	}
	_, unread, overlaps := keypath.Overlap(s.Path, key.Path)
	var last keypath.Path
	for rest := key.Path; rest != ""; {
		last, rest = rest.Cut()
	}
	return overlaps && unread == "" && strings.Contains(string(s.Path), string(last))
}

// unwrittenKeys lists the keys that a changed job built into a column, and builds no more.
func (c *comparison) unwrittenKeys() (list []lostKey) {
	for _, p := range c.pairs {
		if p.base == nil || p.head == nil {
			continue
		}
		if !slices.ContainsFunc(p.base.signed, holdsKeys) {
			continue
		}
		for i, column := range p.head.Columns {
			was, now := shapeOf(p.base.column(column.Name).values), shapeOf(p.head.signed[i].values)
			for _, key := range was.Lost(now) {
				at := c.blame(placeOf(p.head.file, column.Place), tablesOf(p.head.Write)...)
				unsure := now.MayHave(key) || len(c.head.graph.Writers(p.target)) > 1
				list = append(list, lostKey{Node: graph.Node{Table: p.target, Column: column.Name, Path: key}, at: at, unsure: unsure})
			}
		}
	}
	return list
}

func holdsKeys(c signedColumn) bool {
	return slices.ContainsFunc(c.values, func(v signature.Value) bool { return len(v.Shape.Keys) > 0 })
}

func shapeOf(values []signature.Value) (shape signature.Shape) {
	for _, value := range values {
		shape.Add("", value.Shape)
	}
	return shape
}

// undeclaredFields lists the fields that a struct column has lost. The binder reports those who read
// the field itself, but not those who read it from JSON that was made of the struct.
func (c *comparison) undeclaredFields(retyped []string) (list []lostKey) {
	for _, table := range retyped {
		for _, r := range c.retypedColumns(table) {
			if !r.now.Complex() {
				continue
			}
			now := signature.ShapeOfType(r.now)
			for _, key := range signature.ShapeOfType(r.was).Lost(now) {
				n := graph.Node{Table: table, Column: r.column}
				at, _ := c.declarationChange(n)
				n.Path = key
				for _, serialised := range c.asJSON(n) {
					list = append(list, lostKey{Node: serialised, at: at, unsure: now.MayHave(key) || len(c.head.graph.Writers(serialised.Table)) > 1})
				}
			}
		}
	}
	return list
}

// asJSON lists the JSON keys that to_json makes of a struct's field, or of a copy of it.
func (c *comparison) asJSON(field graph.Node) (keys []graph.Node) {
	for _, holder := range slices.SortedFunc(maps.Keys(c.copiesOf(field).Depths), graph.Node.Compare) {
		for _, step := range c.head.graph.Downstream(holder, graph.Origin) {
			via := facts.Functions(step.Via)
			_, below, _ := keypath.Overlap(step.Read, holder.Path)
			if below != "" && len(via) > 0 && function.Named(via[len(via)-1]).Key == function.Serialise {
				keys = append(keys, graph.Node{Table: step.To.Table, Column: step.To.Column, Path: step.Into + below})
			}
		}
	}
	return keys
}
