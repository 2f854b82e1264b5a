// Package drift finds changes to the schema of JSON and XML documents, tells
// them from entry errors, and names the columns that they break.
package drift

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/drift/bayes"
	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

// Kind is a kind of change to a schema.
type Kind = bayes.Verdict

// The kinds of change.
const (
	Inserted      Kind = "inserted"
	Deleted       Kind = "deleted"
	Renamed       Kind = "renamed"
	Retyped       Kind = "retyped"
	Reordered     Kind = "reordered"
	NowOptional   Kind = "now_optional"
	NowMandatory  Kind = "now_mandatory"
	NowRepeatable Kind = "now_repeatable"
	NowSingle     Kind = "now_single"
	OrderLoosened Kind = "order_loosened"
	OrderFixed    Kind = "order_fixed"
	Undecided     Kind = "undecided"
)

// Change is one difference between a baseline and the documents.
type Change struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// To is the new path of a renamed node.
	To string `json:"to,omitempty"`
	// Suspected is what an undecided change may turn out to be.
	Suspected Kind `json:"suspected,omitempty"`
	// Was and Now are the types of a retyped node, or the orders of reordered children.
	Was string `json:"was,omitempty"`
	Now string `json:"now,omitempty"`
	// Share is how often the documents show the trait in question: being
	// present, repeated, of some type or out of order.
	Share         float64 `json:"share"`
	BaselineShare float64 `json:"baseline_share"`
	// Documents is how many documents the verdict rests on. In immediate mode
	// they are those from the likeliest start of the change to the decision.
	Documents int `json:"documents"`
	// Posterior, DecidedAt and Place come from the immediate mode. DecidedAt
	// numbers the deciding document among all that the state has seen.
	Posterior float64         `json:"posterior,omitempty"`
	DecidedAt int             `json:"decided_at,omitempty"`
	Place     *document.Place `json:"place,omitempty"`
	// Earlier marks a change that an earlier run decided, and that has not been accepted.
	Earlier bool `json:"earlier,omitempty"`
	Impact
}

func newChange(kind Kind, path string, base, seen schema.Rate) Change {
	return Change{Kind: kind, Path: path, Share: round(seen.Share()), BaselineShare: round(base.Share()),
		Documents: int(math.Round(seen.Trials)), Impact: noImpact()}
}

func (c Change) undecided() Change {
	c.Kind, c.Suspected = Undecided, c.Kind
	return c
}

func round(share float64) float64 { return math.Round(share*1e4) / 1e4 }

func sortChanges(changes []Change) {
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.DecidedAt, b.DecidedAt), cmp.Compare(a.Kind, b.Kind))
	})
}

func listOrder(order *schema.Order) string { return strings.Join(order.Names(), ", ") }

// watchesType reports whether a type that appears in a node, or vanishes from it, counts as a change.
func watchesType(n *schema.Node, t document.Type, format document.Format) bool {
	switch {
	case t == document.Null:
		return !n.Types[t].Held // values that stop being null break nothing
	case t == document.Integer && n.Types[document.Number].Held:
		return false
	case t == document.Integer || t == document.Number || t == document.Boolean:
		// Free text in XML may look like anything.
		return format == document.JSON || !n.Types[document.String].Held
	}
	return true
}

// judgesPresence is false for the children that stand for a map's values and a
// list's inner lists: that these are missing is data, or shows as a type.
func judgesPresence(name string) bool { return name != schema.AnyKey && name != schema.Inner }
