// Package loss lists, without any data, the places where a plan can lose or
// multiply rows, and decides which losses another write accounts for.
package loss

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Kind is the sort of step that loses or multiplies rows.
type Kind string

// The kinds. INTERSECT counts as Except, and a BX HSPLIT as Filter.
const (
	Filter   Kind = "filter"
	Join     Kind = "join"
	FanOut   Kind = "fan-out"
	Distinct Kind = "distinct"
	Except   Kind = "except"
	Limit    Kind = "limit"
	Generate Kind = "generate"
)

// Cause tells apart the ways in which steps of one Kind lose rows.
type Cause string

// The causes.
const (
	False       Cause = "false"
	Null        Cause = "null"
	NotInNull   Cause = "not-in-null"
	NoOtherwise Cause = "no-otherwise"
	Unmatched   Cause = "unmatched"
	Matched     Cause = "matched"
	OuterUndone Cause = "outer-join-undone"
	NoKey       Cause = "no-key"
	Duplicate   Cause = "duplicate"
	Beyond      Cause = "beyond-limit"
	Sampled     Cause = "sample"
	Empty       Cause = "empty"
	Script      Cause = "script"
)

// Loss is one place where rows on their way to one target can vanish or multiply.
type Loss struct {
	// Target is the table written, or "" for a bare query or a directory.
	Target string
	Write  *rel.Write
	Kind   Kind
	Cause  Cause
	// File holds Span. Inside a view it is the view's own file, and View names the view.
	File *source.File
	Span source.Span
	View string
	// Accounted is true if other writes take every row that is lost here. TakenBy names their targets.
	Accounted bool
	TakenBy   []string
	// TakenFrom is the table whose rows they take. At a join it may be either side's.
	TakenFrom string
	// Description names tables and columns in full, and does not change with layout, letter case or aliases.
	Description string
}

// Line is where the loss is in its File.
func (l Loss) Line() int { return l.File.Line(l.Span.Start) }

// Find lists the losses of scripts, in order of place. A write in one script can
// account for a loss in another. A statement that failed has no plan and so gives
// nothing: callers must report its Gap.
func Find(scripts ...*rel.Script) []Loss {
	b := &book{takers: map[string]*takers{}, claimsOn: map[string]int{}}
	for _, script := range scripts {
		read, replaced := temporariesRead(script), replacedWrites(script)
		for _, statement := range script.Statements {
			for _, write := range statement.Writes {
				// A temporary view is no destination: its losses are listed with its readers.
				if write.Kind != rel.WriteView || !read[write.Target.Name] {
					b.add(script.File, statement, write, replaced[write])
				}
			}
		}
	}
	losses := make([]Loss, len(b.claims))
	for i, c := range b.claims {
		losses[i] = c.Loss
		losses[i].TakenBy, losses[i].TakenFrom = b.settle(c)
		losses[i].Accounted = losses[i].TakenBy != nil
	}
	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Target, b.Target))
	})
	return losses
}

func temporariesRead(script *rel.Script) map[string]bool {
	read := map[string]bool{}
	for _, statement := range script.Statements {
		for _, write := range statement.Writes {
			rel.Walk(write, func(n rel.Node) {
				if ref, ok := n.(*rel.CTERef); ok && ref.Def.View != nil && ref.Def.View.Temporary {
					read[ref.Def.View.Name] = true
				}
			})
		}
	}
	return read
}

// book holds the losses of all the writes, and the rows that each write takes.
type book struct {
	claims []claim
	// takers and claimsOn go by the base of a path.
	takers   map[string]*takers
	claimsOn map[string]int
	draws    int
}

// claim is a loss with what is needed to settle it.
type claim struct {
	Loss
	// lost and kept divide the rows that reach the step, path by path.
	lost, kept []path
	// position counts the claims before it.
	position int
}

func (b *book) add(file *source.File, statement *rel.Statement, write *rel.Write, replaced bool) {
	input := write.Input
	switch write.Kind {
	case rel.WriteUpdate, rel.WriteDelete, rel.WriteGenerated: // these choose rows to change, and move none
		return
	case rel.WriteMerge:
		if join, ok := input.(*rel.Join); ok && (join.Kind == ast.Right || join.Kind == ast.Full) {
			input = join.Right
		}
	case rel.WriteInsert:
		if join, ok := input.(*rel.Join); ok { // an upsert's read of its target
			input = join.Left
		}
	}
	if input == nil {
		return
	}
	a := newAnalysis(file, statement, write, &b.draws)
	rows := a.shape(input)
	if view, ok := statement.Syntax.(*ast.CreateView); ok {
		for _, split := range view.OpenSplits {
			a.report(Filter, NoOtherwise, split.Span, "HSPLIT on "+split.Name+" has no OTHERWISE, so a row with any other value has nowhere to go")
		}
	}
	first := len(b.claims)
	for _, c := range a.claims {
		c.position = len(b.claims)
		b.claims = append(b.claims, c)
		for _, p := range c.lost {
			b.claimsOn[p.base]++
		}
	}
	if len(rows.paths) == 0 || replaced {
		return
	}
	for i, p := range rows.paths {
		if p.reaches == always { // a copy of the whole accounts for nothing
			continue
		}
		if b.takers[p.base] == nil {
			b.takers[p.base] = &takers{bySubject: map[string][]taker{}}
		}
		b.takers[p.base].add(taker{
			target:   cmp.Or(a.target, write.Directory, bareQuery),
			takes:    p.reaches,
			position: first + i*len(a.claims)/len(rows.paths),
		})
	}
}
