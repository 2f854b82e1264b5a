package explorer

import (
	"context"
	"errors"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Diagram is some tables, with the edges between them.
type Diagram struct {
	Tables []*Card `json:"tables"`
	// Links join tables, and Edges columns.
	Links []Edge `json:"links"`
	Edges []Edge `json:"edges"`
	// Truncated is true if a limit left out links or edges.
	Truncated bool `json:"truncated"`
	// TagsMissing says why the cards have no tags, or is "". It is "pending" while they are being spread.
	TagsMissing string `json:"tags_missing,omitempty"`
}

// Card is a table with its columns.
type Card struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Database is the start of Name, and Catalog is the one that it is in, whether or not Name has that.
	Database string `json:"database"`
	Catalog  string `json:"catalog,omitempty"`
	// Location is the folder that its DDL gives it.
	Location string `json:"location,omitempty"`
	View     bool   `json:"view"`
	// Open is true if it may have columns that are not listed.
	Open    bool   `json:"open"`
	Comment string `json:"comment,omitempty"`
	// Owner is Owners as one text.
	Owner  string   `json:"owner,omitempty"`
	Owners []string `json:"owners,omitempty"`
	// Writers are the first of the statements that write it, in jobs and programs.
	Writers Page[Place] `json:"writers"`
	// Place is its DDL.
	Place   *Place   `json:"place,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Columns []Column `json:"columns"`
	// MoreUpstream and MoreDownstream count its neighbours that the diagram lacks.
	MoreUpstream   int `json:"more_upstream"`
	MoreDownstream int `json:"more_downstream"`
}

// Column is a column of a card. Its tags include those on its keys.
type Column struct {
	Name      string   `json:"name"`
	Type      string   `json:"type,omitempty"`
	Comment   string   `json:"comment,omitempty"`
	Partition bool     `json:"partition,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

// Edge is one hop. What decides a table's rows leads to the table itself.
type Edge struct {
	From    Ref    `json:"from"`
	To      Ref    `json:"to"`
	Kind    string `json:"kind"`
	Certain bool   `json:"certain"`
	Place   Place  `json:"place"`
}

func edgeOf(step graph.Step) Edge {
	if step.Kind.OfRows() {
		step.To = graph.Node{Table: step.To.Table}
	}
	return Edge{From: refOf(step.From), To: refOf(step.To), Kind: step.Kind.String(), Certain: !step.Uncertain, Place: spanned(step.File, step.Place)}
}

// edgeSet keeps edges in the order that they came, without repeats.
type edgeSet struct {
	list []Edge
	seen map[Edge]bool
}

func newEdgeSet() *edgeSet { return &edgeSet{[]Edge{}, map[Edge]bool{}} }

func (s *edgeSet) add(e Edge) {
	if !s.seen[e] {
		s.seen[e], s.list = true, append(s.list, e)
	}
}

// cardOf shows a table, which is declared unless that is nil.
func cardOf(name string, declared *catalog.Table, columns []string) *Card {
	card := &Card{
		Name: name, Database: databaseOf(name), Open: declared == nil || declared.Open,
		Columns: make([]Column, len(columns)), Writers: Page[Place]{Items: []Place{}},
	}
	for i, column := range columns {
		card.Columns[i].Name = column
	}
	if declared == nil {
		return card
	}
	card.View, card.Comment, card.Location = declared.View != nil, declared.Comment, secret.Hide(declared.Location)
	if declared.File != "" {
		card.Place = &Place{File: declared.File, Line: declared.Line, Scanned: true}
	}
	for i, c := range firstOf(declared.Columns, len(columns)) {
		card.Columns[i] = Column{Name: c.Name, Type: c.Type.String(), Comment: c.Comment, Partition: c.Partition}
	}
	return card
}

func (s *Snapshot) card(name string) *Card {
	t := s.graph.Table(name)
	card := cardOf(name, nil, nil)
	if t != nil {
		card = cardOf(name, t.Declared, t.Columns)
		card.Owner, card.Owners = s.owners().Text(name), s.owners().Of(name)
	}
	card.Kind, card.Catalog = s.kindOf(name), catalog.ParseName(s.graph.Names().Full(name)).Catalog
	return card
}

func (s *Snapshot) writersOf(table string) Page[Place] {
	const most = 10
	var places []Place
	for _, w := range s.graph.Writers(table) {
		places = append(places, Place{File: w.File, Line: int(w.Line), Scanned: true})
	}
	places = slices.Compact(places)
	return Page[Place]{Total: len(places), Items: firstOf(places, most)}
}

// addVersions gives every place in a diagram the version of its file.
func (s *Snapshot) addVersions(d *Diagram) {
	for _, edges := range [][]Edge{d.Links, d.Edges} {
		for i := range edges {
			edges[i].Place = s.versioned(edges[i].Place)
		}
	}
	for _, card := range d.Tables {
		if card.Place != nil {
			card.Place = new(s.versioned(*card.Place))
		}
		for i, place := range card.Writers.Items {
			card.Writers.Items[i] = s.versioned(place)
		}
	}
}

// addTags puts the tags on a diagram's cards, if they are spread by the time that ctx ends.
func (s *Snapshot) addTags(ctx context.Context, d *Diagram) {
	spread, err := s.tags.get(ctx)
	if errors.Is(err, ErrPending) {
		d.TagsMissing = "pending"
		return
	} else if err != nil {
		d.TagsMissing = err.Error()
		return
	}
	for _, card := range d.Tables {
		tagCard(card, spread.On(card.Name))
	}
}

func tagCard(card *Card, hits []*tagging.Hit) {
	byColumn := map[string][]string{}
	for _, hit := range hits {
		byColumn[hit.Node.Column] = append(byColumn[hit.Node.Column], hit.Tag)
	}
	card.Tags = slices.Compact(byColumn[""])
	if len(byColumn[catalog.Rest]) > 0 && !slices.ContainsFunc(card.Columns, func(c Column) bool { return c.Name == catalog.Rest }) {
		card.Columns = append(card.Columns, Column{Name: catalog.Rest})
	}
	for i := range card.Columns {
		card.Columns[i].Tags = slices.Compact(byColumn[card.Columns[i].Name])
	}
}

// sourceEdge is edgeOf for a source as its statement has it.
func sourceEdge(file string, from *facts.Source, to graph.Node) Edge {
	to.Path = from.Into
	return edgeOf(graph.Step{
		From: graph.Node{Table: from.Table, Column: from.Column, Path: from.Path}, To: to,
		Kind: from.Kind, File: file, Place: from.Place, Uncertain: from.Uncertain,
	})
}
