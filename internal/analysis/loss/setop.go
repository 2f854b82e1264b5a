package loss

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (a *analysis) setOp(n *rel.SetOp) shape {
	arms, parts := make([]shape, len(n.Arms)), []string{string(n.Kind)}
	var names []string
	named := map[string]bool{}
	for i, arm := range n.Arms {
		arms[i] = a.shape(arm)
		parts = append(parts, arms[i].signature, a.texts(n.Inputs[i]))
		if name := arms[i].name; !named[name] {
			names, named[name] = append(names, name), true
		}
	}
	word := strings.ToUpper(string(n.Kind))
	if n.Kind != ast.Union {
		return a.compareRows(n, arms, word)
	}
	s := regrouped(shorten(strings.Join(names, " and ")), digest(parts...), arms...)
	for i, id := range n.Cols {
		t := opaque(a.statement.Columns[id].Name)
		if !slices.ContainsFunc(n.Inputs, func(cols []rel.ColID) bool { return possible(a.column(cols[i]).null) }) {
			t.null = never
		}
		a.terms[id] = t
	}
	if n.All {
		return s
	}
	return a.distinct(s, n.Cols, OperatorSpan(n, 1, a.file), word)
}

// compareRows reads EXCEPT and INTERSECT, each of which takes what the other leaves.
func (a *analysis) compareRows(n *rel.SetOp, arms []shape, word string) shape {
	s := arms[0]
	for i, id := range n.Cols {
		a.terms[id] = a.column(n.Inputs[0][i])
	}
	for i := 1; i < len(arms); i++ {
		test := digest(a.texts(n.Inputs[0]), arms[i].signature, a.texts(n.Inputs[i]))
		kept, cause, which := fact(test), Unmatched, " that are not in "
		if n.Kind == ast.Except {
			kept, cause, which = not(kept), Matched, " that are in "
		}
		a.report(Except, cause, OperatorSpan(n, i, a.file), word+" drops rows of "+s.name+which+arms[i].name).of(s.paths, kept, not(kept))
		s.signature, s.paths = digest(word, test, s.signature), narrowed(s.paths, kept)
	}
	s.keys, s.outer = nil, nil
	if !n.All {
		s.keys = [][]rel.ColID{n.Cols}
	}
	return s
}
