package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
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
	// The facts of a writer need not change with the partitioning.
	files, lost := slices.Clone(c.files), map[graph.Node]bool{}
	for _, name := range c.tables {
		was, now := c.base.graph.Lookup(name), c.head.graph.Lookup(name)
		if was == nil || now == nil {
			continue
		}
		for _, column := range was.Columns {
			if i := now.Column(column.Name); column.Partition && i >= 0 && !now.Columns[i].Partition {
				lost[graph.Node{Table: name, Column: column.Name}] = true
				files = append(files, c.head.graph.Mentioning(name, facts.Writes)...)
			}
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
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
