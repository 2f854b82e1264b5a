package origin

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// walk finds the origins of each column of a write, and of its rows.
func (w *Walker) walk(write *rel.Write) (columns [][]origin, rows []origin, r *rowWalk) {
	columns = make([][]origin, len(write.Columns))
	for i, c := range write.Columns {
		w.exprs(c.Values)
		columns[i] = w.remember(0)
	}
	r = &rowWalk{Walker: w, visited: map[marker]bool{}}
	r.enter(marker{plan: write.Input})
	r.decideAll(write.Conditions, facts.Filter)
	for _, set := range columns {
		r.follow(set)
	}
	return columns, w.remember(0), r
}

// Write gives the lineage of one of the statement's writes.
func (w *Walker) Write(write *rel.Write) facts.Write {
	columns, rows, r := w.walk(write)
	out := facts.Write{
		Place: facts.PlaceIn(w.script.File, write.Span), Kind: write.Kind, Directory: write.Directory, Guessed: write.Guessed,
		Overwrite: write.Overwrite, Positional: write.Positional, Order: write.Order, Columns: make([]facts.Column, len(columns)),
	}
	if write.Target != nil {
		out.Target = write.Target.Name
		out.Guessed = out.Guessed || catalog.Unresolved(out.Target)
	}
	total := len(rows)
	for _, set := range columns {
		total += len(set)
	}
	var space []facts.Source
	if w.ReuseWrites {
		space = w.sources.Take(total)[:0]
	} else {
		space = make([]facts.Source, 0, total)
	}
	sources := func(set []origin, at rel.Span) (list []facts.Source, incomplete bool) {
		list = space[len(space):]
		for _, o := range set {
			incomplete = incomplete || o.column == unresolved
			if o.column >= 0 && o.kind != facts.Touch {
				o.uncertain = o.uncertain || out.Guessed
				list = append(list, w.source(o, at))
			}
		}
		space = space[:len(space)+len(list)]
		return slices.Clip(facts.SortSources(list)), incomplete
	}
	for i, c := range write.Columns {
		column := &out.Columns[i]
		*column = facts.Column{Place: w.place(c.Span), Name: c.Name, From: c.From, Guessed: c.Guessed}
		column.Sources, column.Incomplete = sources(columns[i], c.Span)
	}
	out.Rows, out.RowsIncomplete = sources(rows, write.Span)
	if w.Detailed {
		out.Tables = r.tables(append(columns, rows), out.Guessed)
	}
	return out
}

func (w *Walker) place(at rel.Span) facts.Place {
	if !w.Detailed {
		return facts.Place{Span: at}
	}
	return facts.PlaceIn(w.script.File, at)
}

// source turns an origin into a facts.Source. A column that is only copied gets the place of its reader.
func (w *Walker) source(o origin, reader rel.Span) facts.Source {
	return facts.Source{
		Table: tableOf(w.columns[o.column].node).Name, Column: cmp.Or(w.texts.get(o.member), w.statement.Columns[o.column].Name),
		Path: w.texts.path(o.path), Into: w.texts.path(o.into), Via: w.texts.get(o.via),
		Place: w.place(cmp.Or(o.at, reader)), Kind: o.kind, Copy: o.copy, Uncertain: o.uncertain,
	}
}

// tables sums up the edges that leave each table.
func (r *rowWalk) tables(sets [][]origin, guessed bool) []facts.TableSource {
	kinds := make(map[rel.Node]facts.Kind, len(r.leaves))
	for _, set := range sets {
		for _, o := range set {
			if o.column < 0 || o.kind == facts.Touch {
				continue
			}
			leaf := r.columns[o.column].node
			if kind, seen := kinds[leaf]; !seen || o.kind < kind {
				kinds[leaf] = o.kind
			}
		}
	}
	list := make([]facts.TableSource, len(r.leaves))
	for i, leaf := range r.leaves {
		kind, seen := kinds[leaf]
		if !seen {
			kind = facts.Join
		}
		if r.counted[leaf] {
			kind = min(kind, facts.Aggregation)
		}
		name := tableOf(leaf).Name
		scan, _ := leaf.(*rel.TableScan)
		list[i] = facts.TableSource{
			Name: name, Place: r.place(leaf.Range()), Kind: kind,
			Uncertain: guessed || scan != nil && scan.Guessed || catalog.Unresolved(name),
		}
	}
	return facts.SortTables(list)
}

// Origin is a source together with the very table reference that it is read at.
type Origin struct {
	facts.Source
	// Node is a *rel.TableScan or, with StopAtViews, perhaps a *rel.CTERef to a view. ID is one of its columns.
	Node rel.Node
	ID   rel.ColID
}

// Reading lists all that a write reads, for analyses that tell two references
// to one table apart. Unlike Write, it has the origins of the kind Touch too.
type Reading struct {
	// Columns has the origins of each of the write's columns.
	Columns [][]Origin
	Rows    []Origin
	// Leaves are the table references that are read, whether any column of them is or not.
	Leaves []rel.Node
	// Incomplete is true if something that could not be resolved is read too.
	Incomplete bool
}

// Reading walks one of the statement's writes.
func (w *Walker) Reading(write *rel.Write) Reading {
	columns, rows, r := w.walk(write)
	out := Reading{Columns: make([][]Origin, len(columns)), Leaves: r.leaves}
	for i, set := range columns {
		out.Columns[i] = w.export(set, write.Columns[i].Span, &out.Incomplete)
	}
	out.Rows = w.export(rows, write.Span, &out.Incomplete)
	return out
}

// Of gives the origins of an expression within a write that has been walked,
// and reports whether something that could not be resolved reaches it too.
func (w *Walker) Of(e rel.Expr) (origins []Origin, incomplete bool) {
	w.expr(e)
	origins = w.export(w.remember(0), e.Range(), &incomplete)
	return origins, incomplete
}

func (w *Walker) export(set []origin, reader rel.Span, incomplete *bool) []Origin {
	list := make([]Origin, 0, len(set))
	for _, o := range set {
		if o.column >= 0 {
			list = append(list, Origin{Source: w.source(o, reader), Node: w.columns[o.column].node, ID: o.column})
		}
		*incomplete = *incomplete || o.column == unresolved
	}
	return list
}
