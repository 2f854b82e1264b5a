package explorer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/origin"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Trial is SQL to analyse against the graph. It is never run or stored.
type Trial struct {
	SQL     string `json:"sql"`
	Dialect string `json:"dialect"`
	Role    string `json:"role"`
	Timing  string `json:"timing"`
}

// Outcome is what a trial's SQL does, needs and becomes.
type Outcome struct {
	// Lineage stops at views, as the graph does, so that every place is in the SQL itself.
	Lineage     Diagram          `json:"lineage"`
	Diagnostics []Finding        `json:"diagnostics"`
	Permissions *masking.Access  `json:"permissions"`
	Mask        *masking.Rewrite `json:"mask"`
	// Raw lists the protected columns whose raw values the masked SQL still sees.
	Raw []Exposure `json:"raw"`
}

// trialFile is the file name of a trial's SQL.
const trialFile = "-"

// The bounds of an outcome.
const (
	trialDiagnostics = 500
	trialColumns     = 1_000
)

// Try analyses a trial.
func (s *Snapshot) Try(ctx context.Context, t Trial) (*Outcome, error) {
	if t.Dialect != "" && dialect.Find(ast.Dialect(t.Dialect)) == nil {
		return nil, Refuse(Invalid, "there is no dialect %q; choose "+dialect.Choices(), t.Dialect)
	}
	if !slices.Contains([]masking.Timing{"", masking.Pre, masking.Post}, masking.Timing(t.Timing)) {
		return nil, Refuse(Invalid, "there is no timing %q; choose pre or post", t.Timing)
	}
	policy, err := s.currentPolicy(ctx)
	if err != nil {
		return nil, err
	}
	request := masking.Request{Role: t.Role, Timing: masking.Timing(t.Timing), Dialect: parser.Dialect(t.Dialect), File: trialFile}
	o := &Outcome{Diagnostics: []Finding{}, Permissions: policy.Permissions(t.SQL, request), Mask: policy.Mask(t.SQL, request)}
	o.Raw = exposures(policy, t.SQL, request, o.Mask)

	settings := s.project.Config.With(t.Dialect, nil).For(trialFile)
	parsed := parser.Parse(trialFile, []byte(t.SQL), settings.ParserOptions())
	script := load.Plans(plan.Build(parsed, load.PlanOptions(s.project.Config, settings, s.graph)))
	file, diagnostics := origin.File(script)
	for _, d := range firstDiagnostics(diagnostics, trialDiagnostics) {
		o.Diagnostics = append(o.Diagnostics, findingOf(d))
	}
	o.Lineage = s.drawWrites(file.Writes)
	ctx, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	s.addTags(ctx, &o.Lineage)
	return o, nil
}

// currentPolicy loads the policy again when the sources have changed, since it then refuses what it would have allowed.
func (s *Snapshot) currentPolicy(ctx context.Context) (*masking.Policy, error) {
	s.staleness(ctx)
	s.mu.Lock()
	if s.policy == nil {
		s.policy = &task[*masking.Policy]{work: func() (*masking.Policy, error) {
			return masking.Load(s.handle, masking.Options{Dir: s.project.Root, ConfigPath: s.opts.ConfigPath, GraphPath: s.project.GraphPath})
		}}
	}
	policy := s.policy
	s.mu.Unlock()
	return policy.get(ctx)
}

// sketch gathers the diagram of some writes.
type sketch struct {
	snapshot *Snapshot
	Diagram
	cards        map[string]*Card
	links, edges *edgeSet
}

func (s *Snapshot) drawWrites(writes []facts.Write) Diagram {
	k := &sketch{snapshot: s, Diagram: Diagram{Tables: []*Card{}}, cards: map[string]*Card{}, links: newEdgeSet(), edges: newEdgeSet()}
	for i := range writes {
		w := &writes[i]
		target := cmp.Or(w.Target, w.Directory, "result")
		if w.Kind == rel.WriteQuery && k.cards[target] != nil {
			target = fmt.Sprintf("result %d", i+1)
		}
		if !k.admits(target) {
			break
		}
		k.cards[target].Open = w.Kind == rel.WriteInsert && k.cards[target].Open
		k.drawWrite(w, target)
	}
	k.Links, k.Edges = k.links.list, k.edges.list
	return k.Diagram
}

// admits adds the card of a table, and reports whether there was room.
func (k *sketch) admits(table string) bool {
	if k.cards[table] == nil && len(k.cards) < wholeGraph {
		k.cards[table] = k.snapshot.card(table)
		k.Tables = append(k.Tables, k.cards[table])
	}
	k.Truncated = k.Truncated || k.cards[table] == nil
	return k.cards[table] != nil
}

func (k *sketch) drawWrite(w *facts.Write, target string) {
	for _, t := range w.Tables {
		if k.admits(t.Name) {
			k.links.add(Edge{Ref{Table: t.Name}, Ref{Table: target}, t.Kind.String(), !t.Uncertain, spanned(trialFile, t.Place)})
		}
	}
	connect := func(sources []facts.Source, column string) {
		for i := range sources {
			if from := &sources[i]; len(k.edges.list) == 2*pathEdges {
				k.Truncated = true
			} else if k.admits(from.Table) {
				k.cards[from.Table].include(from.Column)
				k.edges.add(sourceEdge(trialFile, from, graph.Node{Table: target, Column: column}))
			}
		}
	}
	seen := map[string]int{}
	for _, c := range firstOf(w.Columns, trialColumns) {
		name := c.Name
		seen[name]++
		if seen[name] > 1 && w.Kind == rel.WriteQuery { // a result may have two columns of one name
			name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		k.cards[target].include(name)
		connect(c.Sources, name)
	}
	k.Truncated = k.Truncated || len(w.Columns) > trialColumns
	connect(w.Rows, "")
}

func (c *Card) include(column string) {
	if !slices.ContainsFunc(c.Columns, func(other Column) bool { return other.Name == column }) {
		c.Columns = append(c.Columns, Column{Name: column})
	}
}
