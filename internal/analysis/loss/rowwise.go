package loss

import (
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (a *analysis) limit(n *rel.Limit) shape {
	s := a.shape(n.Input)
	switch {
	case n.Sample:
		a.report(Limit, Sampled, n.Span, "TABLESAMPLE drops rows of "+s.name)
	case n.Count == nil:
		a.report(Limit, Beyond, n.Span, "OFFSET "+a.text(n.Offset)+" drops rows of "+s.name)
	default:
		a.report(Limit, Beyond, n.Span, "LIMIT "+a.text(n.Count)+" drops rows of "+s.name)
		if a.text(n.Count) == "1" {
			s.keys = [][]rel.ColID{{}}
		}
	}
	*a.draws++
	chosen := "limit " + strconv.Itoa(*a.draws)
	s.signature, s.paths = digest("limit", a.text(n.Count), s.signature), narrowed(s.paths, fact(chosen))
	return s
}

func (a *analysis) generate(n *rel.Generate) shape {
	s, call := a.shape(n.Input), a.text(n.Call)
	for _, column := range n.Columns {
		a.terms[column.ID] = opaque(call + "." + a.statement.Columns[column.ID].Name)
	}
	if n.Script {
		a.report(Generate, Script, n.Span, "a TRANSFORM script may drop or add rows of "+s.name)
		return regrouped(s.name, digest("script", a.file.Slice(n.Span), s.signature))
	}
	if !n.Multiplies {
		return s
	}
	takesList := len(n.Call.Args) > 0 && n.Call.Def.Output != function.Stacked && n.Call.Def.Output != function.Sequence
	if !n.Outer && takesList && !isFilledList(n.Call.Args[0]) {
		list := a.term(n.Call.Args[0])
		size := term{text: shorten("size(" + list.text + ")"), whole: true}
		zero := &rel.Literal{Kind: ast.Int, Value: "0"}
		filled := and(not(list.null), size.against(above, zero))
		a.report(Generate, Empty, n.Span, call+" without OUTER drops rows whose value is empty or NULL").
			of(s.paths, filled, or(list.null, size.against(equal, zero)))
		s.paths = narrowed(s.paths, filled)
	}
	s = regrouped(s.name, digest("generate", call, s.signature), s)
	for i := range s.paths {
		s.paths[i].partial = false
	}
	return s
}

func isFilledList(e rel.Expr) bool {
	call, ok := e.(*rel.Call)
	return ok && (call.Def == function.Array || call.Def == function.Map) && len(call.Args) > 0
}
