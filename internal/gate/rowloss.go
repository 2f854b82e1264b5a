package gate

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// rowLosses compares the unaccounted losses of each accounted table whose jobs,
// or the jobs beside them that may take their rejects, have changed.
func (c *comparison) rowLosses() (list []fault) {
	var tables []string
	for _, pattern := range c.head.config.Gate.Accounted {
		tables = append(tables, c.head.graph.Matching(pattern)...)
	}
	for _, table := range slices.Compact(slices.Sorted(slices.Values(tables))) {
		files := slices.Compact(slices.Sorted(slices.Values(append(c.base.jobsAround(table), c.head.jobsAround(table)...))))
		if !slices.ContainsFunc(files, c.isChanged) {
			continue
		}
		for _, f := range fresh(c.base.losses(table, files), c.head.losses(table, files)) {
			f.at = c.blameLoss(f.victim, files)
			list = append(list, f)
		}
	}
	return list
}

// jobsAround lists the files that write a table, those of the views that they read, and those that read what they read.
func (s *side) jobsAround(table string) (files []string) {
	search := graph.NewSearch(table)
	for name := range search.Nodes {
		t := s.graph.Table(name)
		if t == nil {
			continue
		}
		if name != table {
			files = append(files, t.Files(facts.Reads)...)
		}
		if name == table || t.IsView() {
			for _, w := range s.graph.Writers(name) {
				files = append(files, w.File)
				search.Add(tablesOf(w.Write)...)
			}
		}
	}
	return files
}

func (s *side) losses(table string, files []string) (list []fault) {
	scripts := make([]*rel.Script, len(files))
	for i, file := range files {
		scripts[i] = s.scripts.Get(file)
	}
	for _, l := range loss.Find(scripts...) {
		if l.Target == table && !l.Accounted && l.Kind != loss.FanOut {
			victim := Place{File: l.File.Name, Line: l.Line()}
			list = append(list, fault{key: table + " " + l.Description, victim: victim,
				message: fmt.Sprintf("%s loses rows that no other write takes, at %s: %s", table, victim, l.Description)})
		}
	}
	return list
}

// blameLoss looks also at the jobs that may have taken the lost rows before.
func (c *comparison) blameLoss(victim Place, files []string) Place {
	if at, ok := c.onChange(victim); ok {
		return at
	}
	for _, p := range c.pairs {
		if p.base != nil && slices.Contains(files, p.base.file) && (p.head == nil || p.head.rows != p.base.rows) {
			at, _ := c.onChange(c.whereWas(placeOf(p.base.file, p.base.Place)))
			return at
		}
	}
	return c.blame(victim)
}
