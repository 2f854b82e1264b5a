package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Arrow is one edge of a diagram. A weak one is dashed.
type Arrow struct {
	From, To, Label string
	Weak            bool
}

// Diagram is a small graph that flows from left to right.
type Diagram struct {
	// Marked nodes stand out, and are drawn even if no arrow touches them.
	Marked []string
	Arrows []Arrow
}

// DOTString quotes text for Graphviz, as a name or as a label.
func DOTString(s string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(Plain(s)) + `"`
}

// DOT writes the diagram for Graphviz.
func (d Diagram) DOT(w io.Writer) {
	fmt.Fprintln(w, "digraph lineage {\n  rankdir=LR;\n  node [shape=box, style=rounded];")
	for _, name := range d.Marked {
		fmt.Fprintf(w, "  %s [style=\"rounded,bold\"];\n", DOTString(name))
	}
	for _, a := range d.Arrows {
		style := ""
		if a.Weak {
			style = ", style=dashed"
		}
		fmt.Fprintf(w, "  %s -> %s [label=%s%s];\n", DOTString(a.From), DOTString(a.To), DOTString(a.Label), style)
	}
	fmt.Fprintln(w, "}")
}

// mermaidString quotes text for Mermaid, with all that it could take for markup as numeric entities.
func mermaidString(s string) string {
	var out strings.Builder
	for _, r := range Plain(s) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ._-,", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return `"` + out.String() + `"`
}

// Mermaid writes the diagram as a Mermaid flowchart.
func (d Diagram) Mermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	ids := map[string]string{}
	id := func(name string) string {
		if ids[name] == "" {
			ids[name] = fmt.Sprint("n", len(ids))
			fmt.Fprintf(w, "  %s[%s]\n", ids[name], mermaidString(name))
		}
		return ids[name]
	}
	for _, name := range d.Marked {
		fmt.Fprintf(w, "  style %s stroke-width:3px\n", id(name))
	}
	for _, a := range d.Arrows {
		line := "-->"
		if a.Weak {
			line = "-.->"
		}
		if a.Label != "" {
			line += "|" + mermaidString(a.Label) + "|"
		}
		fmt.Fprintf(w, "  %s %s %s\n", id(a.From), line, id(a.To))
	}
}
