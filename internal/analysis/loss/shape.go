package loss

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// shape is what is known of the rows of one node.
type shape struct {
	// signature is the same for nodes that have the same rows, and name says whose rows they are.
	signature, name string
	paths           []path
	// keys are sets of columns on which no two rows agree. An empty set means at most one row.
	keys [][]rel.ColID
	// outer lists the outer joins whose unmatched rows are still among these.
	outer []outerJoin
}

// path says which rows of a table, or of a grouping or the like, reach a node.
type path struct {
	base    string
	reaches *formula
	// partial is true if taking these rows would not make up for a loss at the
	// node: they are only one arm of a union, or were merged with others.
	partial bool
}

func narrowed(paths []path, by *formula) []path {
	result := make([]path, len(paths))
	for i, p := range paths {
		result[i] = path{base: p.base, reaches: and(p.reaches, by), partial: p.partial}
	}
	return result
}

// regrouped is the shape of rows that are made from others, and so start a path of their own.
func regrouped(name, signature string, from ...shape) shape {
	s := shape{signature: signature, name: name, paths: []path{{base: signature, reaches: always}}}
	for _, input := range from {
		for _, p := range input.paths {
			s.paths = append(s.paths, path{base: p.base, reaches: p.reaches, partial: true})
		}
	}
	const most = 1000 // a CTE that is read twice at each of many levels has too many
	s.paths = s.paths[:min(len(s.paths), most)]
	return s
}

// unique reports whether no two rows agree on all the columns.
func unique(s shape, cols []rel.ColID) bool {
	return slices.ContainsFunc(s.keys, func(key []rel.ColID) bool {
		return !slices.ContainsFunc(key, func(id rel.ColID) bool { return !slices.Contains(cols, id) })
	})
}
