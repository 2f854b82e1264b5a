package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// rejections finds the queries that group or sort in a way which the engine refuses.
func (c *comparison) rejections(s *side) (list []fault) {
	for _, file := range c.files {
		if !load.Handles(file) { // SQL among settings or in a program's mapping file may be for an engine that allows it
			continue
		}
		for _, r := range s.outline(file).Rejections {
			w, victim := writeAt(s.graph.Facts(file), r.Start), placeOf(file, r.Place)
			found := fault{key: r.Key + " for " + w.Target, victim: victim, message: fmt.Sprintf("%s %s, at %s", subject(w.Target), r.Reason, victim)}
			if s == c.head {
				found.at = c.blameShape(victim, w)
			}
			list = append(list, found)
		}
	}
	return list
}

// lostPartitions finds the PARTITION clauses that name a column by which the table is not partitioned.
func (c *comparison) lostPartitions() []fault {
	files, lost := c.writersOfChanged(func(was, now catalog.Column) bool { return was.Partition && !now.Partition })
	clauses := func(s *side) (list []fault) {
		for _, file := range files {
			for _, p := range s.outline(file).PlainPartitions {
				node, victim := graph.Node{Table: p.Table, Column: p.Column}, placeOf(file, p.Place)
				message := fmt.Sprintf("%s is not partitioned by %s, but a PARTITION clause names it at %s", p.Table, p.Column, victim)
				f := fault{key: "partition " + node.String(), victim: victim, message: message}
				switch {
				case s == c.base:
				case lost[node]:
					f.at, _ = c.declarationChange(node)
				case p.Declared && c.base.graph.Lookup(p.Table) != nil:
					f.at = c.blame(victim, p.Table)
				default:
					continue
				}
				list = append(list, f)
			}
		}
		return list
	}
	return fresh(clauses(c.base), clauses(c.head))
}

// missingValues finds the writes that give no value to a NOT NULL column without a default.
func (c *comparison) missingValues() []fault {
	files, tightened := c.writersOfChanged(func(was, now catalog.Column) bool { return now.Required() && !was.Required() })
	omissions := func(s *side) (list []fault) {
		for _, file := range files {
			for _, o := range s.outline(file).Omissions {
				node, victim := graph.Node{Table: o.Table, Column: o.Column}, placeOf(file, o.Place)
				message := fmt.Sprintf("%s is NOT NULL and has no default, but a job gives it no value at %s", node, victim)
				f := fault{key: "value for " + node.String(), victim: victim, message: message}
				if s.graph.Lookup(catalog.RoutineName(o.Table, ast.InsertTrigger)) != nil {
					f.warnOnly("its trigger may")
				}
				switch {
				case s == c.base:
				case tightened[node]:
					f.at, _ = c.declarationChange(node)
				default:
					f.at = c.blame(victim, o.Table)
				}
				list = append(list, f)
			}
		}
		return list
	}
	return fresh(omissions(c.base), omissions(c.head))
}

// writersOfChanged finds the columns whose declaration has changed in some way; a new one was the zero Column. It lists the
// changed files with the writers of those columns' tables, whose facts need not change with a constraint or a partitioning.
func (c *comparison) writersOfChanged(differs func(was, now catalog.Column) bool) (files []string, columns map[graph.Node]bool) {
	files, columns = slices.Clone(c.files), map[graph.Node]bool{}
	for _, name := range c.tables {
		base, head := c.base.graph.Lookup(name), c.head.graph.Lookup(name)
		if base == nil || head == nil {
			continue
		}
		before := inPlaceOf(head.Columns, base.Columns)
		for i, column := range head.Columns {
			if differs(before[i], column) {
				columns[graph.Node{Table: name, Column: column.Name}] = true
				files = append(files, c.head.graph.Mentioning(name, facts.Writes)...)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), columns
}

// inPlaceOf gives, for each of some columns, the old one of its name, or the zero Column. Most are where they were.
func inPlaceOf(now, was []catalog.Column) []catalog.Column {
	if slices.EqualFunc(now, was, func(a, b catalog.Column) bool { return a.Name == b.Name }) {
		return was
	}
	byName := make(map[string]catalog.Column, len(was))
	for _, column := range was {
		byName[column.Name] = column
	}
	old := make([]catalog.Column, len(now))
	for i, column := range now {
		old[i] = byName[column.Name]
	}
	return old
}
