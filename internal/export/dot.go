package export

import (
	"bufio"
	"fmt"
	"html"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// DOT writes the graph for Graphviz. At the level of columns, each table is a card with a port for each of them.
func (e *Exporter) DOT(out *bufio.Writer) error {
	shape := "shape=box, style=rounded"
	if e.Level == Columns {
		shape = "shape=plain"
	}
	fmt.Fprintf(out, "digraph lineage {\n  rankdir=LR;\n  node [%s];\n", shape)
	for t := range e.tables {
		if e.Level == Columns {
			fmt.Fprintf(out, "  %s [label=<%s>];\n", report.DOTString(t.Name), card(t))
		} else {
			fmt.Fprintf(out, "  %s;\n", report.DOTString(t.Name))
		}
	}
	file, drawn := "", map[string]bool{}
	for x := range e.edges(e.Level) {
		if x.file != file {
			file, drawn = x.file, map[string]bool{}
		}
		if arrow := e.arrow(x); !drawn[arrow] {
			drawn[arrow] = true
			fmt.Fprintln(out, arrow)
		}
	}
	_, err := out.WriteString("}\n")
	return err
}

func (e *Exporter) arrow(x edge) string {
	label, style := x.kind.String(), ""
	if x.uncertain {
		label += " (a guess)"
	}
	if !x.kind.Origin() {
		style = ", style=dashed"
	}
	return fmt.Sprintf("  %s -> %s [label=%s%s];", e.end(x.from), e.end(x.to), report.DOTString(label), style)
}

// end names a node and its port. Ports are numbered, since a name could be taken for a point of the compass.
func (e *Exporter) end(n graph.Node) string {
	name := report.DOTString(n.Table)
	if e.Level == Tables {
		return name
	}
	if t := e.Graph.Table(n.Table); t != nil && t.Position(n.Column) >= 0 {
		return fmt.Sprintf("%s:c%d", name, t.Position(n.Column))
	}
	return name + ":title"
}

func card(t *graph.Table) string {
	var out strings.Builder
	fmt.Fprintf(&out, `<table border="0" cellborder="1" cellspacing="0"><tr><td port="title" bgcolor="gray90"><b>%s</b></td></tr>`, cardText(t.Name))
	for i, name := range t.Columns {
		fmt.Fprintf(&out, `<tr><td port="c%d" align="left">%s</td></tr>`, i, cardText(name))
	}
	return out.String() + "</table>"
}

// cardEscapes are for what Graphviz reads in a label beside XML: its own \N and the like, and the end of a CDATA section.
var cardEscapes = strings.NewReplacer(`\`, `\\`, "]", "&#93;", "\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD")

func cardText(s string) string { return cardEscapes.Replace(html.EscapeString(report.Plain(s))) }
