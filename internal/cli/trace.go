package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/lineage"
)

func (a *app) traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace NAME",
		Short: "Follow a table, a column or a key through the graph",
		Long: `Show where a table (db.table), a column (db.table.column) or a key
(db.table.column:$.a.b) comes from or, with --down, where it goes.

The mode origin follows the values that are copied or computed. The mode affect
also follows conditions, window keys, filters, joins, groups and sorts.`,
		Example: `  bloodline trace ads.customer_profile.city
  bloodline trace 'ods.events.body:$.user.email' --down
  bloodline trace dws.order_daily --mode affect --format mermaid`,
		Args: cobra.ExactArgs(1),
	}
	var opts lineage.TraceOptions
	cmd.Flags().BoolVar(&opts.Down, "down", false, "go downstream, to what is built from it")
	cmd.Flags().IntVar(&opts.Depth, "depth", 0, "take at most `N` hops (default: any number)")
	mode := choiceFlag(cmd, "mode", "origin", "which edges to follow", "origin", "affect")
	format := formatFlag(cmd, "csv", "markdown", "dot", "mermaid")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		opts.Mode = lineage.Mode(mode.value)
		if opts.Depth < 0 {
			return errors.New("--depth cannot be negative")
		}
		project, g, err := a.projectGraph()
		if err != nil {
			return err
		}
		trace, err := g.Trace(args[0], opts)
		if err != nil {
			return err
		}
		owned := ownedTrace{Trace: trace}
		if opts.Down {
			owned = withOwners(trace, inner(g), ownership.New(inner(g), project.Config, project.Root))
		}
		switch format.value {
		case "json":
			return owned.writeJSON(a.stdout)
		case "dot":
			traceDiagram(trace).DOT(a.stdout)
		case "mermaid":
			traceDiagram(trace).Mermaid(a.stdout)
		case "text":
			err = errors.Join(a.drawTrace(g, trace, opts), owned.printOwners(a.stdout))
		default:
			err = traceTable(trace).Write(a.stdout, format.value)
		}
		a.noteGaps(trace.Gaps)
		return err
	}
	return cmd
}

func (a *app) noteGaps(gaps []lineage.Gap) {
	const shown = 5
	if len(gaps) == 0 {
		return
	}
	_ = a.stdout.Flush() // so that the note follows the answer; Main reports a failure
	fmt.Fprintf(a.stderr, "\nnote: there may be more, by way of %s:\n", report.Count(len(gaps), "place"))
	for _, gap := range gaps[:min(len(gaps), shown)] {
		fmt.Fprintln(a.stderr, report.Plain(fmt.Sprintf("  %s:%d: %s", gap.File, gap.Line, gap.Message)))
	}
	if len(gaps) > shown {
		fmt.Fprintln(a.stderr, "  --format json lists them all")
	}
}

// drawTrace draws one tree for the start in each catalog.
func (a *app) drawTrace(g *lineage.Graph, trace *lineage.Trace, opts lineage.TraceOptions) error {
	if trace.Starts == nil {
		traceTree(trace, opts).Draw(a.stdout)
	}
	for _, start := range trace.Starts {
		n, err := inner(g).Find(start)
		if err != nil {
			return err
		}
		n.Table = inner(g).Names().Full(n.Table)
		one, err := g.Trace(n.String(), opts)
		if err != nil {
			return err
		}
		traceTree(one, opts).Draw(a.stdout)
	}
	return nil
}

// traceTree draws what lies beyond each node once, where the fewest hops reach it.
func traceTree(trace *lineage.Trace, opts lineage.TraceOptions) *report.Tree {
	t := &treeBuilder{depths: map[string]int{trace.Start: 0}, hops: map[string][]hop{}, drawn: map[string]bool{}, onPath: map[string]bool{}}
	for _, node := range trace.Nodes {
		t.depths[node.Name] = node.Depth
	}
	for _, edge := range trace.Edges {
		near, far := edge.To, edge.From
		if opts.Down {
			near, far = far, near
		}
		t.hops[near] = append(t.hops[near], hop{far, edge})
	}
	root := &report.Tree{Label: trace.Start}
	t.grow(root, trace.Start)
	if len(root.Children) == 0 {
		nothing := "(nothing upstream)"
		if opts.Down {
			nothing = "(nothing downstream)"
		}
		if opts.Mode == lineage.Origin {
			nothing = strings.TrimSuffix(nothing, ")") + " by origin; --mode affect also follows filters and conditions)"
		}
		root.Add(nothing)
	}
	return root
}

type hop struct {
	far  string
	edge lineage.Edge
}

type treeBuilder struct {
	depths        map[string]int
	hops          map[string][]hop
	drawn, onPath map[string]bool
}

func (t *treeBuilder) grow(tree *report.Tree, name string) {
	t.drawn[name], t.onPath[name] = true, true
	defer delete(t.onPath, name)
	for _, h := range t.hops[name] {
		child := tree.Add(fmt.Sprintf("%s  %s%s  %s:%d", h.far, h.edge.Kind, guessNote(h.edge.Guessed), h.edge.File, h.edge.Line))
		switch {
		case t.onPath[h.far]:
			child.Label += "  (cycle)"
		case !t.drawn[h.far] && t.depths[h.far] == t.depths[name]+1:
			t.grow(child, h.far)
		case t.drawn[h.far] && len(t.hops[h.far]) > 0:
			child.Label += "  (see above)"
		case len(t.hops[h.far]) > 0:
			child.Label += "  (see below)"
		}
	}
}

func traceTable(trace *lineage.Trace) *report.Table {
	table := &report.Table{Header: strings.Fields("from to kind file line certain")}
	for _, e := range trace.Edges {
		table.Add(e.From, e.To, string(e.Kind), e.File, fmt.Sprint(e.Line), fmt.Sprint(!e.Guessed))
	}
	return table
}

func traceDiagram(trace *lineage.Trace) report.Diagram {
	diagram, seen := report.Diagram{Marked: append([]string{trace.Start}, trace.Starts...)}, map[report.Arrow]bool{}
	for _, e := range trace.Edges {
		weak := e.Kind != lineage.Identity && e.Kind != lineage.Transformation && e.Kind != lineage.Aggregation
		if arrow := (report.Arrow{From: e.From, To: e.To, Label: string(e.Kind) + guessNote(e.Guessed), Weak: weak}); !seen[arrow] {
			seen[arrow], diagram.Arrows = true, append(diagram.Arrows, arrow)
		}
	}
	return diagram
}
