package graph

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Step is one hop of lineage, from a source to what it reaches. The end that
// was asked about is as it was given; the other has its key worked out.
type Step struct {
	From, To Node
	Kind     facts.Kind
	File     string
	facts.Place
	// Read is the key that the statement itself names on the source, and Into the one that it fills.
	Read, Into keypath.Path
	// Via and Copy are as in facts.Source.
	Via             string
	Copy, Uncertain bool
	// Alias is true if no statement makes it: its two ends are names for the same data.
	Alias bool
	// Tail and Head say which steps can come before and after it.
	Tail, Head Seam
	// Named is the column that the statement names, if From stands for all of a table's unknown columns.
	Named string
}

// Mode says which edges to follow.
type Mode uint8

// The modes.
const (
	// Origin follows the edges by which a value is copied or computed.
	Origin Mode = iota
	// Affect follows every edge. What decides a table's rows affects each of its columns.
	Affect
)

func (m Mode) follows(kind facts.Kind) bool { return m == Affect || kind.Origin() }

// Compare orders steps by their ends, and then by kind and place, a certain one first.
func (s Step) Compare(other Step) int {
	if c := cmp.Or(s.From.Compare(other.From), s.To.Compare(other.To)); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(s.Kind, other.Kind), cmp.Compare(s.File, other.File), cmp.Compare(s.Line, other.Line),
		facts.CompareFlags(s.Uncertain, other.Uncertain), cmp.Compare(s.Start, other.Start), cmp.Compare(s.Read, other.Read), cmp.Compare(s.Via, other.Via))
}

func sourceStep(file string, s *facts.Source) Step {
	return Step{
		From: Node{Table: s.Table, Column: s.Column, Path: s.Path}, Kind: s.Kind, File: file, Place: s.Place,
		Read: s.Path, Into: s.Into, Via: s.Via, Copy: s.Copy, Uncertain: s.Uncertain,
	}
}

// Upstream lists the steps that lead to a node. A table has steps from tables.
func (g *Graph) Upstream(n Node, mode Mode) []Step {
	return g.appendWritten(append(g.linkSteps(n, false), g.renameSteps(n, false)...), n, mode)
}

// appendWritten adds the steps by which statements write a node.
func (g *Graph) appendWritten(steps []Step, n Node, mode Mode) []Step {
	table := g.tables.Get(n.Table)
	for _, w := range g.Writers(n.Table) {
		before := len(steps)
		steps = g.stepsInto(steps, n, table, w, mode)
		g.setSeams(steps[before:], w)
	}
	return steps
}

// stepsInto adds the steps by which one write leads to a node.
func (g *Graph) stepsInto(steps []Step, n Node, table *Table, w Write, mode Mode) []Step {
	if n.Column == "" {
		for _, t := range w.Tables {
			if mode.follows(t.Kind) {
				steps = append(steps, tableStep(w, &t))
			}
		}
		return steps
	}
	columns, exact := g.writtenAs(w, table, n.Column)
	for _, c := range columns {
		for i := range c.Sources {
			if step, ok := stepInto(n, w.File, c, &c.Sources[i], exact); ok && mode.follows(step.Kind) {
				steps = append(steps, step)
			}
		}
	}
	if mode == Affect && (len(columns) > 0 || w.Kind != rel.WriteUpdate && w.Kind != rel.WriteGenerated) {
		steps = g.rowsInto(steps, n, w, map[string]bool{})
	}
	return steps
}

func tableStep(w Write, t *facts.TableSource) Step {
	return Step{From: Node{Table: t.Name}, To: Node{Table: w.Target}, Kind: t.Kind, File: w.File, Place: t.Place, Uncertain: t.Uncertain}
}

// writtenAs lists the columns of a write that may fill the named one. They are exact if they have its name.
func (g *Graph) writtenAs(w Write, target *Table, name string) (columns []*facts.Column, exact bool) {
	columns = w.in.written(w.Write, name)
	if len(columns) > 0 || !target.Open() && !target.scratch {
		return columns, true
	}
	for i := range w.Columns {
		c := &w.Columns[i]
		if c.Name == catalog.Rest && (!target.Declares(name) || target.scratch) || c.Name != catalog.Rest && mayBeMisnamed(c, target) && target.isUnfilled(name) {
			columns = append(columns, c)
		}
	}
	return columns, false
}

// mayBeMisnamed reports whether a value went by position into a table without DDL, under a name that no reader uses.
func mayBeMisnamed(c *facts.Column, target *Table) bool { return c.Guessed && !target.isRead(c.Name) }

// isUnfilled reports whether a misnamed value may really be in the column.
func (t *Table) isUnfilled(column string) bool {
	return column == catalog.Rest || t.isRead(column) || t.Declares(column) && !t.Declared.Columns[t.Position(column)].Partition
}

// stepInto makes the step from a source of column c to n. It returns false if the source fills another key.
func stepInto(n Node, file string, c *facts.Column, s *facts.Source, exact bool) (Step, bool) {
	step := sourceStep(file, s)
	step.To = n
	if !exact && c.Name == catalog.Rest && s.Column == catalog.Rest && s.Copy {
		step.From.Column = n.Column
	} else if !exact {
		step.Uncertain, step.Copy = true, false
		return step, true
	}
	_, below, overlaps := keypath.Overlap(s.Into, n.Path)
	if s.Copy {
		step.From.Path, _ = s.Path.Join(below)
	}
	return step, overlaps
}

// rowsInto adds the steps to n from what decides a write's rows. A table that it
// reads no column of, as with count(*), passes on what decides its own rows.
func (g *Graph) rowsInto(steps []Step, n Node, w Write, seen map[string]bool) []Step {
	for i := range w.Rows {
		step := sourceStep(w.File, &w.Rows[i])
		step.To = n
		steps = append(steps, step)
	}
	for _, t := range w.Tables {
		if !seen[t.Name] && readsRowsOnly(w.Write, t.Name) {
			seen[t.Name] = true
			for _, earlier := range g.Writers(t.Name) {
				if earlier.Kind != rel.WriteUpdate {
					steps = g.rowsInto(steps, n, earlier, seen)
				}
			}
		}
	}
	return steps
}

func readsRowsOnly(w *facts.Write, table string) bool {
	from := func(s facts.Source) bool { return s.Table == table }
	return !slices.ContainsFunc(w.Rows, from) && !slices.ContainsFunc(w.Columns, func(c facts.Column) bool { return slices.ContainsFunc(c.Sources, from) })
}

// Downstream lists the steps that lead from a node. A table has steps to tables.
func (g *Graph) Downstream(n Node, mode Mode) []Step {
	steps := g.ToAliases(n)
	for _, w := range g.Readers(n.Table) {
		steps = append(steps, g.Through(w, n, mode)...)
	}
	return steps
}

// ToAliases is the part of Downstream that no statement makes.
func (g *Graph) ToAliases(n Node) []Step {
	return append(g.linkSteps(n, true), g.renameSteps(n, true)...)
}

// Through is the part of Downstream that one of the Readers of a node's table makes.
func (g *Graph) Through(w Write, n Node, mode Mode) (steps []Step) {
	if w.Target == "" {
		return nil
	}
	if n.Column != "" {
		g.usesOf(w, n, func(u use) {
			if mode.follows(u.source.Kind) {
				steps = g.stepsFrom(steps, n, w, u)
			}
		})
	} else if t := tableSource(w.Write, n.Table); mode.follows(t.Kind) {
		steps = append(steps, tableStep(w, t))
	}
	g.setSeams(steps, w)
	return steps
}

// usesOf visits the uses that a write may make of a column. It loads the column's table only for a star.
func (g *Graph) usesOf(w Write, n Node, visit func(use)) {
	if n.Column == catalog.Rest {
		table := g.tables.Get(n.Table)
		eachUse(w.Write, func(u use) {
			if u.source.Table == n.Table && !table.Declares(u.source.Column) {
				visit(u)
			}
		})
		return
	}
	w.in.uses(w.Write, n.Table, n.Column, visit)
	if !w.in.hasStar {
		return
	}
	// A job that makes a table anew may give it other columns than the definition that the graph has.
	if table := g.tables.Get(n.Table); table.Open() && !table.Declares(n.Column) || w.readsOwn {
		w.in.uses(w.Write, n.Table, catalog.Rest, visit)
	}
}

func (g *Graph) stepsFrom(steps []Step, n Node, w Write, u use) []Step {
	s := u.source
	_, below, overlaps := keypath.Overlap(s.Path, n.Path)
	if !overlaps {
		return steps
	}
	step := sourceStep(w.File, s)
	step.From, step.Uncertain = n, s.Uncertain || n.Column == catalog.Rest && s.Column != catalog.Rest
	if n.Column == catalog.Rest && s.Column != catalog.Rest {
		step.Named = s.Column
	}
	if u.column == nil {
		return g.rowsFrom(steps, step, w, map[string]bool{})
	}
	step.To = (Node{Table: w.Target, Column: u.column.Name, Path: s.Into})
	if s.Copy {
		step.To.Path, _ = s.Into.Join(below)
	}
	if s.Column == catalog.Rest && u.column.Name == catalog.Rest && s.Copy {
		step.To.Column = n.Column
		return append(steps, step)
	}
	steps = append(steps, step)
	if !u.column.Guessed || u.column.Name == catalog.Rest {
		return steps
	}
	if target := g.tables.Get(w.Target); target.Open() && mayBeMisnamed(u.column, target) {
		for _, name := range target.Columns {
			if target.isUnfilled(name) && len(w.in.written(w.Write, name)) == 0 {
				step.To, step.Uncertain, step.Copy = Node{Table: w.Target, Column: name}, true, false
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// rowsFrom is the mirror of rowsInto: it adds a copy of step for each column whose rows a write decides.
func (g *Graph) rowsFrom(steps []Step, step Step, w Write, seen map[string]bool) []Step {
	target := g.tables.Get(w.Target)
	reach := func(column string) {
		step.To = Node{Table: w.Target, Column: column}
		steps = append(steps, step)
	}
	if w.Kind == rel.WriteUpdate {
		for _, c := range w.Columns {
			reach(c.Name)
		}
		return steps
	}
	for _, column := range target.Columns {
		reach(column)
	}
	if target.MayHave(catalog.Rest) || len(target.Columns) == 0 {
		reach(catalog.Rest)
	}
	if !seen[w.Target] {
		seen[w.Target] = true
		for _, later := range g.Readers(w.Target) {
			if later.Target != "" && readsRowsOnly(later.Write, w.Target) {
				steps = g.rowsFrom(steps, step, later, seen)
			}
		}
	}
	return steps
}
