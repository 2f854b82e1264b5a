package tagging

import (
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// OnUnscanned lists the tags that a table may have although no scanned file names it: a query may
// read bak.staff_20240131, which a job writes as bak.staff_${day}, or sales.o in a catalog that is new.
func (r *Result) OnUnscanned(name catalog.Name) (hits []*Hit) {
	g, table := r.graph, name.String()
	add := func(from *Hit, n graph.Node, gap string) {
		n.Table = table
		hits = append(hits, &Hit{Tag: from.Tag, Node: n, From: from, File: from.File, Place: from.Place, Gap: gap, rule: from.rule})
	}
	for _, namesake := range g.Names().Namesakes(name) {
		for _, h := range r.On(namesake) {
			add(h, h.Node, "a table of the same name in another catalog")
		}
	}
	for _, link := range g.LinksTo(table) {
		for _, h := range r.On(link.From) {
			gap := describe("another name for the table", &graph.Step{File: link.File, Place: link.Place})
			add(h, h.Node, gap)
			if g.IsGuessed(h.Node) { // its real name may be any
				add(h, graph.Node{Column: catalog.Rest}, gap)
			}
		}
	}
	for _, d := range r.Declarations {
		if glob.MatchTable(d.Pattern.Table, table) && (d.Pattern.Name == "" || glob.Literal(d.Pattern.Name)) {
			node := graph.Node{Table: table, Column: d.Pattern.Name, Path: d.Pattern.Path}
			hits = append(hits, &Hit{Tag: d.Tag, Node: node, File: d.At.File, rule: r.Rules.Of(d.Tag)})
		}
	}
	return hits
}
