package explorer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Tags says how far each tag has spread.
type Tags struct {
	Tags []Tag `json:"tags"`
	Gaps Gaps  `json:"gaps"`
	// Diagnostics warn of declarations that match nothing.
	Diagnostics []source.Diagnostic `json:"diagnostics"`
}

// Tag sums up one tag. Names counts its tables, columns and keys.
type Tag struct {
	Name      string `json:"name"`
	Names     int    `json:"names"`
	Tables    int    `json:"tables"`
	Declared  int    `json:"declared"`
	Uncertain int    `json:"uncertain"`
	// Masks lists the methods of the masks that name it.
	Masks     []string `json:"masks"`
	Databases []Share  `json:"databases"`
}

// Share is how many of a tag's names are in one database.
type Share struct {
	Name  string `json:"name"`
	Names int    `json:"names"`
}

// Tagged is one name that has a tag.
type Tagged struct {
	Name   string   `json:"name"`
	Owners []string `json:"owners,omitempty"`
	// Doubt is "" unless the name is only possibly tagged.
	Doubt string `json:"doubt,omitempty"`
	// Via is a shortest path from a declared name to this one, both included.
	Via []Hop `json:"via"`
	// Skipped counts the hops that are left out of the middle of a long Via.
	Skipped int `json:"skipped,omitempty"`
}

// Hop is a name on a tag's path, with the place that declares the tag there or fills it.
type Hop struct {
	Name string `json:"name"`
	// Tag differs along a path if one tag becomes another.
	Tag string `json:"tag"`
	// Kind is that of the edge, or "declared".
	Kind string `json:"kind"`
	// Certain is false from the first guess or gap on.
	Certain bool   `json:"certain"`
	Place   *Place `json:"place"`
}

type spread struct {
	*tagging.Result
	summary Tags
	// byTag has the certain hits first, and of those the nearest to a declaration.
	byTag map[string][]*tagging.Hit
}

const mostWarnings = 50

// longestVia keeps the size of a report linear in that of a chain of tables.
const longestVia = 12

func (s *Snapshot) spreadTags() (*spread, error) {
	result, err := tagging.Propagate(s.graph, s.project.Config, s.files())
	if err != nil {
		return nil, err
	}
	x := &spread{Result: result, summary: Tags{Tags: []Tag{}, Gaps: s.gapsOf(result.Gaps), Diagnostics: firstDiagnostics(result.Warnings, mostWarnings)}, byTag: map[string][]*tagging.Hit{}}
	for _, name := range s.tagNames() {
		x.byTag[name] = nil
	}
	for _, hit := range result.Listed() {
		list := x.byTag[hit.Tag]
		if len(list) == 0 || refOf(list[len(list)-1].Node) != refOf(hit.Node) { // a list and its elements have one name
			x.byTag[hit.Tag] = append(list, hit)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(x.byTag)) {
		slices.SortStableFunc(x.byTag[name], func(a, b *tagging.Hit) int {
			return cmp.Or(facts.CompareFlags(a.Gap != "", b.Gap != ""), cmp.Compare(a.Hops, b.Hops))
		})
		x.summary.Tags = append(x.summary.Tags, s.sumUpTag(name, x.byTag[name]))
	}
	x.On("") // builds its index now, and not during a request
	return x, nil
}

// sumUpTag lists databases in the order that the tag reaches them.
func (s *Snapshot) sumUpTag(name string, hits []*tagging.Hit) Tag {
	tag, tables, databases := Tag{Name: name, Names: len(hits), Databases: []Share{}}, map[string]bool{}, map[string]int{}
	for _, hit := range hits {
		database := databaseOf(hit.Node.Table)
		if _, known := databases[database]; !known {
			databases[database], tag.Databases = len(tag.Databases), append(tag.Databases, Share{Name: database})
		}
		tag.Databases[databases[database]].Names++
		tables[hit.Node.Table] = true
		if hit.From == nil {
			tag.Declared++
		}
		if hit.Gap != "" {
			tag.Uncertain++
		}
	}
	for _, mask := range s.project.Config.Masks {
		if mask.Tag != "" && glob.Match(mask.Tag, name) && !slices.Contains(tag.Masks, mask.Method) {
			tag.Masks = append(tag.Masks, mask.Method)
		}
	}
	tag.Tables, tag.Masks = len(tables), report.List(tag.Masks)
	return tag
}

// Tags lists the tags by name.
func (s *Snapshot) Tags(ctx context.Context) (Tags, error) {
	x, err := s.tags.get(ctx)
	if err != nil {
		return Tags{}, err
	}
	return x.summary, nil
}

// Tagged lists the names that have a tag, the declared ones first.
func (s *Snapshot) Tagged(ctx context.Context, tag string, p Paging) (Page[Tagged], error) {
	x, err := s.tags.get(ctx)
	if err != nil {
		return Page[Tagged]{}, err
	}
	hits, known := x.byTag[tag]
	if !known {
		return Page[Tagged]{}, Refuse(NotFound, "there is no tag %q", tag)
	}
	return paged(hits, p, func(*tagging.Hit) bool { return true }, func(hit *tagging.Hit) string { return hit.Node.String() }, s.tagged), nil
}

// isTagged reports whether a table or a column has a tag. Until the tags are spread, it reports false.
func (s *Snapshot) isTagged(n graph.Node) bool {
	ctx, cancel := context.WithTimeout(context.Background(), briefly)
	defer cancel()
	x, err := s.tags.get(ctx)
	return err == nil && slices.ContainsFunc(x.On(n.Table), func(hit *tagging.Hit) bool { return hit.Node.Column == n.Column })
}

func (s *Snapshot) tagged(hit *tagging.Hit) Tagged {
	t := Tagged{Name: hit.Node.String(), Owners: s.owners().Of(hit.Node.Table), Doubt: hit.Gap}
	path := hit.Path()
	if len(path) > longestVia {
		t.Skipped = len(path) - longestVia
		path = slices.Delete(path, longestVia/2, longestVia/2+t.Skipped)
	}
	for _, step := range path {
		hop := Hop{Name: step.Node.String(), Tag: step.Tag, Kind: "declared", Certain: step.Gap == "", Place: s.lineOf(step.File, int(step.Line))}
		if step.From != nil {
			hop.Kind, hop.Place = step.Kind.String(), new(s.versioned(spanned(step.File, step.Place)))
		}
		t.Via = append(t.Via, hop)
	}
	return t
}
