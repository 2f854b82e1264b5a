package graph

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file is the one rule for what lineage may be missing. Trace, tags, ttl, masking and the gate all ask here.
//
//   - A statement that was not analysed may read each table that it names, and may write each of its targets.
//   - A name with a variable, such as ods.${t}, may be any table that it matches (see unresolved.go).
//   - A name that is nothing but variables may be any table at all, and so may what dynamic SQL touches.
//     A query of such a path may read any table's files.

// Gap is a place where lineage may go on in a way that is not known.
type Gap struct {
	File    string
	Line    int
	Message string
}

// Compare orders gaps by place.
func (g Gap) Compare(other Gap) int {
	return cmp.Or(cmp.Compare(g.File, other.File), g.Line-other.Line, cmp.Compare(g.Message, other.Message))
}

// NotAnalysed is the gap that a failed or dynamic statement leaves.
func NotAnalysed(file string, statement *facts.Gap) Gap {
	return Gap{File: file, Line: int(statement.Line), Message: "a statement that was not analysed: " + statement.Message}
}

// Incomplete is the gap that a column, or what decides a write's rows, leaves if it is incomplete.
func Incomplete(file string, at facts.Place) Gap {
	return Gap{File: file, Line: int(at.Line), Message: "a name or variable that could not be resolved"}
}

// Touch is a gap's use of one name: by a statement that was not analysed, or through a variable.
type Touch struct {
	// Gap is at the start of the statement, and At is the name itself if its place is known.
	Gap
	At facts.Place
	// Name is a table, an unresolved name, or facts.AnyTable.
	Name          string
	Reads, Writes bool
	// Unanalysed is the statement if it was not analysed, and Write is what it does if it was.
	Unanalysed *facts.Gap
	Write      *facts.Write
}

// AnyTable reports whether it may touch any table at all.
func (t Touch) AnyTable() bool {
	readsFiles := t.Reads && (t.Write == nil || t.Write.Kind != rel.WriteLoad)
	return catalog.CouldBeAnything(t.Name) || readsFiles && isAnyPath(t.Name)
}

// isAnyPath reports whether a name is that of files at a path which is nothing but variables.
func isAnyPath(name string) bool {
	parts := catalog.ParseName(name)
	return parts.IsPath() && catalog.Unresolved(name) && len(location.Parse(parts.Table).Segments) == 0
}

// WritesToAnyPath lists the statements that write files to a path which is nothing but variables.
func (g *Graph) WritesToAnyPath() (gaps []Gap) {
	for _, name := range g.Unresolved() {
		if isAnyPath(name) {
			for _, w := range g.Writers(name) {
				gaps = append(gaps, Gap{File: w.File, Line: int(w.Line), Message: "a statement that writes " + name + ", which could be any folder"})
			}
		}
	}
	return gaps
}

// UnresolvedUses lists the reads and writes of unresolved names by a file's analysed statements.
func UnresolvedUses(f *facts.File) []Touch {
	var touches []Touch
	for i := range f.Writes {
		w := &f.Writes[i]
		for _, read := range w.Tables {
			if catalog.Unresolved(read.Name) {
				gap := unresolvedGap(f.Name, w.Place, "reads", read.Name)
				touches = append(touches, Touch{Gap: gap, At: read.Place, Name: read.Name, Reads: true, Write: w})
			}
		}
		if catalog.Unresolved(w.Target) {
			gap := unresolvedGap(f.Name, w.Place, "writes", w.Target)
			touches = append(touches, Touch{Gap: gap, At: w.Place, Name: w.Target, Writes: true, Write: w})
		}
	}
	return touches
}

// UnanalysedUses lists the names that a file's other statements may touch.
func UnanalysedUses(f *facts.File) []Touch {
	var touches []Touch
	for i := range f.Gaps {
		statement := &f.Gaps[i]
		if statement.AnyTable {
			touches = append(touches, unanalysedTouch(f.Name, statement, facts.AnyTable))
		}
		for _, name := range statement.Tables {
			touches = append(touches, unanalysedTouch(f.Name, statement, name))
		}
	}
	return touches
}

// GuessedScans lists a file's scans whose table's name rests on a guess, under the name with its variables.
// The graph has edges for the guess, but advice to delete data must allow for its being wrong.
func GuessedScans(f *facts.File) []Touch {
	var touches []Touch
	for _, read := range f.Reads {
		if catalog.Unresolved(read.Table) {
			gap := unresolvedGap(f.Name, read.Place, "reads", read.Table)
			touches = append(touches, Touch{Gap: gap, At: read.Place, Name: read.Table, Reads: true})
		}
	}
	return touches
}

// Shown gives an unresolved name as it was written, without the mark that says that its database may be any.
func Shown(name string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(name, facts.AnyTable), "."), "a table named by a variable")
}

func unresolvedGap(file string, at facts.Place, verb, name string) Gap {
	message := "a statement that " + verb + " " + Shown(name)
	if catalog.CouldBeAnything(name) {
		message += ", which could be any table"
	}
	return Gap{File: file, Line: int(at.Line), Message: message}
}

func unanalysedTouch(file string, statement *facts.Gap, name string) Touch {
	return Touch{
		Gap:        NotAnalysed(file, statement),
		At:         statement.Place,
		Name:       name,
		Reads:      true,
		Writes:     name == facts.AnyTable || slices.Contains(statement.Targets, name),
		Unanalysed: statement,
	}
}

// UnanalysedNaming lists the statements that were not analysed and that spell out a name.
func (g *Graph) UnanalysedNaming(name string) []Touch {
	var touches []Touch
	for _, file := range g.tables.Get(name).Files(facts.InGap) {
		statements := g.Facts(file).Gaps
		for i := range statements {
			statement := &statements[i]
			if name == facts.AnyTable && statement.AnyTable || slices.Contains(statement.Tables, name) {
				touches = append(touches, unanalysedTouch(file, statement, name))
			}
		}
	}
	return touches
}

// UnanalysedOn lists the statements that were not analysed and that name a table, or an
// unresolved name that matches it. It leaves out those of OnAnyTable.
func (g *Graph) UnanalysedOn(table string) []Touch {
	touches := g.UnanalysedNaming(table)
	for _, name := range g.filledNames.Get(table) {
		touches = append(touches, g.UnanalysedNaming(name)...)
	}
	return touches
}

// OnAnyTable lists the gaps that may touch any table at all, in order of place.
func (g *Graph) OnAnyTable() []Touch { return g.onAnyTable() }

func (g *Graph) loadOnAnyTable() []Touch {
	var files []string
	for _, name := range g.Unresolved() {
		if catalog.CouldBeAnything(name) || isAnyPath(name) {
			files = append(files, g.tables.Get(name).Files(facts.Reads|facts.Writes|facts.InGap)...)
		}
	}
	slices.Sort(files)
	var touches []Touch
	for _, file := range slices.Compact(files) {
		f := g.Facts(file)
		for _, touch := range append(UnresolvedUses(f), UnanalysedUses(f)...) {
			if touch.AnyTable() {
				touches = append(touches, touch)
			}
		}
	}
	slices.SortStableFunc(touches, func(a, b Touch) int { return a.Compare(b.Gap) })
	return touches
}

// WritersOfAnyTable is OnAnyTable for those that may write, once for each statement.
func (g *Graph) WritersOfAnyTable() []Touch {
	writers := slices.DeleteFunc(slices.Clone(g.OnAnyTable()), func(t Touch) bool { return !t.Writes })
	return slices.CompactFunc(writers, func(a, b Touch) bool { return a.Gap == b.Gap && a.At == b.At })
}

// GapsAround lists the gaps that could add to the nodes that a walk found.
func (g *Graph) GapsAround(nodes iter.Seq[Node], w Walk) []Gap {
	found := map[Gap]bool{}
	addTouches := func(touches []Touch) {
		for _, touch := range touches {
			if w.Down && touch.Reads || !w.Down && touch.Writes {
				found[touch.Gap] = true
			}
		}
	}
	tables := map[string]bool{}
	for n := range nodes {
		tables[n.Table] = true
		if !w.Down {
			g.incompleteWrites(n, w.Mode, found)
		}
	}
	addTouches(g.OnAnyTable())
	for _, gap := range g.WritesToAnyPath() {
		found[gap] = true
	}
	for table := range tables {
		addTouches(g.UnanalysedOn(table))
		if w.Down {
			g.incompleteReads(table, w.Mode, found)
		}
	}
	return slices.SortedFunc(maps.Keys(found), Gap.Compare)
}

func (g *Graph) incompleteWrites(n Node, mode Mode, found map[Gap]bool) {
	for _, w := range g.Writers(n.Table) {
		if w.RowsIncomplete && mode == Affect {
			found[Incomplete(w.File, w.Place)] = true
		}
		for _, c := range w.in.written(w.Write, n.Column) {
			if c.Incomplete {
				found[Incomplete(w.File, c.Place)] = true
			}
		}
	}
}

func (g *Graph) incompleteReads(table string, mode Mode, found map[Gap]bool) {
	for _, w := range g.Readers(table) {
		if w.Target == "" {
			continue
		}
		i := slices.IndexFunc(w.Columns, func(c facts.Column) bool { return c.Incomplete })
		if i >= 0 {
			found[Incomplete(w.File, w.Columns[i].Place)] = true
		} else if w.RowsIncomplete && mode == Affect {
			found[Incomplete(w.File, w.Place)] = true
		}
	}
}
