// Package warehouse finds the SQL that reads a document's keys, in the lineage graph.
package warehouse

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/drift"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Lineage implements drift.Lineage.
type Lineage struct {
	Graph *graph.Graph
	Tags  *tagging.Result
}

// holder is a node that holds the part of the document at key, with its keys where they were.
type holder struct {
	node graph.Node
	key  keypath.Path
}

// maxHolders ends a cycle that nests a document in itself.
const maxHolders = 100_000

// KeyReads implements drift.Lineage.
func (l Lineage) KeyReads(column string) ([]drift.KeyRead, error) {
	start, err := l.Graph.Find(column)
	if err != nil {
		return nil, fmt.Errorf("--column: %w", err)
	}
	if start.Column == "" {
		return nil, fmt.Errorf("--column: %s is a table; name the column that holds the documents", start)
	}
	var reads []drift.KeyRead
	holders := graph.NewSearch(holder{node: start})
	for h := range holders.Nodes {
		for _, step := range l.Graph.Downstream(h.node, graph.Affect) {
			below, _, _ := keypath.Overlap(step.Read, h.node.Path)
			key, _ := h.key.Join(below)
			if step.Copy && len(holders.Depths) < maxHolders {
				holders.Add(holder{node: step.To, key: key})
			}
			// A later plain copy of a key names nothing, and so has nothing to fix.
			if named := below != "" || h.key == ""; named || !step.Copy {
				read := l.read(step, key)
				read.Unnamed = !named
				reads = append(reads, read)
			}
		}
		reads = append(append(reads, l.queryReads(h)...), l.gapReads(h)...)
	}
	return merge(reads), l.Graph.Err()
}

func (l Lineage) read(step graph.Step, key keypath.Path) drift.KeyRead {
	read := drift.KeyRead{Key: "$" + string(key), Column: step.To.String(), File: step.File, Line: int(step.Line), Tags: l.Tags.Names(step.To)}
	if !step.Copy {
		read.Doubt = "it uses the value in a way that is not followed"
	}
	reach := l.Graph.Reach([]graph.Node{step.To}, graph.Walk{Down: true, Mode: graph.Affect})
	if step.Kind.OfRows() {
		read.Column, read.Tags = step.To.Table, l.Tags.Names(graph.Node{Table: step.To.Table})
	} else {
		delete(reach.Depths, step.To)
	}
	for _, n := range slices.SortedFunc(maps.Keys(reach.Depths), graph.Node.Compare) {
		read.Downstream = append(read.Downstream, drift.Column{Name: n.String(), Tags: l.Tags.Names(n)})
	}
	return read
}

// queryReads lists the keys that bare queries read. They fill no column, but a change to the key still breaks them.
func (l Lineage) queryReads(h holder) (reads []drift.KeyRead) {
	for _, w := range l.Graph.Readers(h.node.Table) {
		add := func(sources []facts.Source) {
			for _, s := range sources {
				if below, _, _ := keypath.Overlap(s.Path, h.node.Path); w.Target == "" && s.Table == h.node.Table && s.Column == h.node.Column && below != "" {
					reads = append(reads, drift.KeyRead{Key: "$" + string(h.key+below), File: w.File, Line: int(s.Line), Tags: []string{}})
				}
			}
		}
		add(w.Rows)
		for _, c := range w.Columns {
			add(c.Sources)
		}
	}
	return reads
}

// gapReads lists the statements that were not analysed, and so may read any key of the holder.
func (l Lineage) gapReads(h holder) (reads []drift.KeyRead) {
	for _, gap := range l.Graph.UnanalysedOn(h.node.Table) {
		reads = append(reads, drift.KeyRead{Key: "$" + string(h.key), File: gap.File, Line: gap.Line, Doubt: "it was not analysed", Unnamed: true})
	}
	return reads
}

// merge joins the reads of one key at one place into one target, as a filter gives one for each column.
func merge(reads []drift.KeyRead) (merged []drift.KeyRead) {
	type identity struct {
		key, column, file string
		line              int
		unnamed           bool
	}
	position, listed := map[identity]int{}, map[int]map[string]bool{}
	for _, read := range reads {
		id := identity{key: read.Key, column: read.Column, file: read.File, line: read.Line, unnamed: read.Unnamed}
		i, seen := position[id]
		if !seen {
			i, position[id], listed[len(merged)] = len(merged), len(merged), map[string]bool{}
			merged = append(merged, read)
			merged[i].Downstream = []drift.Column{}
		}
		for _, c := range read.Downstream {
			if !listed[i][c.Name] {
				listed[i][c.Name], merged[i].Downstream = true, append(merged[i].Downstream, c)
			}
		}
	}
	return merged
}
