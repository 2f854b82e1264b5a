package graph

import (
	"cmp"
	"slices"
)

// Seam is what one end of a step knows of the steps that can meet it there. The zero value meets any.
//
// Most paths through a node are real, but two kinds are not. A job that empties a table reads back only
// its own writes. And two names that each overlap a third need not overlap each other.
type Seam struct {
	// file, first and end are a run of one file's writes: those that a scratch read sees, or the one that fills a scratch table.
	file       string
	first, end int32
	link       linkKind
}

// Meets reports whether what arrives at a node by this, a step's Head, can leave it by another's Tail.
func (s Seam) Meets(tail Seam) bool {
	if s.link != 0 && s.link == tail.link {
		return false
	}
	return s.file == "" || tail.file == "" || s.file == tail.file && tail.first <= s.first && s.first < tail.end
}

// Compare gives seams an order.
func (s Seam) Compare(other Seam) int {
	return cmp.Or(cmp.Compare(s.link, other.link), cmp.Compare(s.file, other.file), cmp.Compare(s.first, other.first), cmp.Compare(s.end, other.end))
}

// setSeams marks the ends of some steps, which one write makes, that lie on scratch tables.
func (g *Graph) setSeams(steps []Step, w Write) {
	if len(steps) == 0 {
		return
	}
	_, fillsScratch := slices.BinarySearch(g.scratchTables(), w.Target)
	for i := range steps {
		step := &steps[i]
		if fillsScratch && step.To.Table == w.Target {
			step.Head = Seam{file: w.File, first: w.position, end: w.position + 1}
		}
		if !w.readsOwn {
			continue
		}
		if read := tableSource(w.Write, step.From.Table); read != nil && read.Own {
			step.Tail = Seam{file: w.File, first: read.Since, end: w.position}
		}
	}
}
