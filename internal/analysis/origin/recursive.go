package origin

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// recursion holds the origins of a recursive CTE's columns, which only ever grow.
type recursion struct {
	columns [][]origin
	// current is true while the fixed point is being found, and once it has been.
	current bool
}

func (w *Walker) cteColumn(def *rel.CTE, position int) []origin {
	w.indexPlan(def.Input)
	if position >= len(def.Cols) {
		return []origin{{column: unresolved}}
	}
	if !def.Recursive {
		return w.column(def.Cols[position])
	}
	r := w.recursion[def]
	if r == nil {
		if w.recursion == nil {
			w.recursion = map[*rel.CTE]*recursion{}
		}
		r = &recursion{columns: make([][]origin, len(def.Cols))}
		w.recursion[def] = r
	}
	if !r.current {
		r.current = true
		w.solve(def, r)
	}
	return r.columns[position]
}

// solve walks a recursive CTE to a fixed point of its origins.
func (w *Walker) solve(def *rel.CTE, r *recursion) {
	// A value needs a round for each column that it moves through. What still
	// grows after that is nesting itself, and is widened to whole columns so that it ends.
	exactRounds := len(def.Cols) + 4
	for round, grew := 0, true; grew; round++ {
		grew = false
		w.forget(def)
		for i, id := range def.Cols {
			known, found := r.columns[i], w.column(id)
			start := len(w.stack)
			w.push(known)
			for _, o := range found {
				if _, has := slices.BinarySearchFunc(known, o, compare); !has {
					w.stack = append(w.stack, o)
				}
			}
			if round >= exactRounds {
				widen(w.stack[start+len(known):])
			}
			r.columns[i] = w.remember(start)
			grew = grew || !slices.EqualFunc(known, r.columns[i], func(a, b origin) bool { return compare(a, b) == 0 })
		}
	}
}

// forget drops what was worked out within a CTE from an earlier round's origins.
func (w *Walker) forget(def *rel.CTE) {
	for id := def.First; id < def.End; id++ {
		w.columns[id].known = false
	}
	for inner, r := range w.recursion {
		if inner != def && inner.First >= def.First && inner.End <= def.End {
			r.current = false
		}
	}
}
