package gate

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file finds the shifts of values that are known by their position alone: the fields of a file, parameters, and the rows that a program takes.

// displacedInputs finds the unedited loads and inserts of parameters into a table whose columns have changed places.
func (c *comparison) displacedInputs() (list []fault) {
	for _, table := range c.tables {
		was, now := displaced(c.base.graph.Lookup(table), c.head.graph.Lookup(table))
		if was == "" {
			continue
		}
		for _, w := range c.head.graph.Writers(table) {
			victim := placeOf(w.File, w.Place)
			if _, edited := c.onChange(victim); edited || c.head.isMigration(w.File) || !c.fillsByPositionAlone(w, was) {
				continue
			}
			at, _ := c.reordering(table, map[string]bool{})
			message := fmt.Sprintf("%s has %s where it had %s, but is still filled by position at %s", table, now, was, victim)
			list = append(list, fault{key: "place of " + table + "." + was, at: cmp.Or(at, c.blame(victim, table)), victim: victim, message: message, unsure: true})
		}
	}
	return list
}

// displaced gives the first column that has lost its place to another, where one of the two has only moved. It gives "" for none.
func displaced(base, head *catalog.Table) (was, now string) {
	if base == nil || head == nil || base.Open || head.Open {
		return "", ""
	}
	for i := range min(len(base.Columns), len(head.Columns)) {
		was, now = base.Columns[i].Name, head.Columns[i].Name
		if was != now && !base.Columns[i].Partition && (head.Column(was) >= 0 || base.Column(now) >= 0) {
			return was, now
		}
	}
	return "", ""
}

func (c *comparison) fillsByPositionAlone(w graph.Write, column string) bool {
	if w.Kind == rel.WriteLoad {
		statement := c.head.texts.Get(w.File).Slice(w.Span)
		return !hasWord(statement, column) && !slices.ContainsFunc([]string{"parquet", "orc", "avro", "json"}, func(format string) bool {
			return hasWord(statement, format) || c.head.graph.Lookup(w.Target).Layout.Format == format
		})
	}
	return w.Positional && !slices.ContainsFunc(w.Columns, func(written facts.Column) bool { return len(written.Sources) > 0 })
}

// displacedFields finds the fields that a job writes into a folder, and that a table over it now takes for other columns.
func (c *comparison) displacedFields() (list []fault) {
	seen, tables := map[[2]string]bool{}, slices.Clone(c.tables)
	for _, file := range c.files { // the order of a folder's fields is no change to its columns
		for _, w := range c.head.graph.Facts(file).Writes {
			if w.Directory != "" && w.Target != "" {
				tables = append(tables, w.Target)
			}
		}
	}
	for _, table := range tables {
		for _, link := range slices.Concat(c.head.graph.LinksFrom(table), c.head.graph.LinksTo(table)) {
			before := c.base.graph.LinksFrom(link.From)
			i := slices.IndexFunc(before, func(was *graph.Link) bool { return was.To == link.To })
			if i < 0 || seen[[2]string{link.From, link.To}] || !link.SharesFiles() || !catalog.IsPath(link.From) || catalog.IsPath(link.To) {
				continue
			}
			seen[[2]string{link.From, link.To}] = true
			for _, w := range c.head.graph.Writers(link.From) {
				list = append(list, c.displacedField(w, before[i], link)...)
			}
		}
	}
	return list
}

func (c *comparison) displacedField(w graph.Write, before, after *graph.Link) []fault {
	target := c.head.graph.Lookup(after.To)
	for _, field := range w.Columns {
		was, now := before.Counterparts(field.Name), after.Counterparts(field.Name)
		stray := slices.IndexFunc(now, func(to graph.Counterpart) bool {
			return to.Column != field.Name && !slices.ContainsFunc(was, func(old graph.Counterpart) bool { return old.Column == to.Column })
		})
		if len(was) != 1 || stray < 0 || target == nil || target.Column(was[0].Column) < 0 {
			continue
		}
		victim, unsure, verb := placeOf(w.File, field.Place), after.Uncertain || len(now) > 1 || now[stray].Guessed, "goes"
		if unsure {
			verb = "may go"
		}
		message := fmt.Sprintf("values shift in %s by way of its files, at %s: %s %s into %s instead of %s", after.To, victim, field.Name, verb, now[stray].Column, was[0].Column)
		at, _ := c.reordering(after.To, map[string]bool{})
		return []fault{{key: after.To + "." + now[stray].Column, at: cmp.Or(at, c.blame(victim, after.To)), victim: victim, message: message, unsure: unsure}}
	}
	return c.reorderedFields(w, after)
}

// reorderedFields is for files whose fields cannot be matched with a table's columns, as when a delimiter is not known.
func (c *comparison) reorderedFields(w graph.Write, link *graph.Link) []fault {
	for _, was := range c.base.graph.Writers(link.From) {
		if was.File != c.baseName(w.File) || len(was.Columns) != len(w.Columns) || !catalog.SameColumns(c.base.graph.Lookup(link.To), c.head.graph.Lookup(link.To)) {
			continue
		}
		for i, field := range w.Columns {
			hasMoved := was.Columns[i].Name != field.Name && slices.ContainsFunc(was.Columns, func(old facts.Column) bool { return old.Name == field.Name })
			if hasMoved && len(link.Counterparts(field.Name)) > 1 && c.isEditedLine(w.File, int(field.Line)) {
				victim := placeOf(w.File, field.Place)
				message := fmt.Sprintf("values may shift in %s by way of its files, at %s: %s is written where %s was", link.To, victim, field.Name, was.Columns[i].Name)
				return []fault{{key: link.To + " field " + field.Name, at: c.blame(victim), victim: victim, message: message, unsure: true}}
			}
		}
	}
	return nil
}

// narrowedRows finds the unedited statements that hand all of a table's columns to a program, or to a table without DDL, and now have fewer.
func (c *comparison) narrowedRows(gone graph.Node, at Place) (list []fault) {
	for _, w := range c.head.graph.Readers(gone.Table) {
		victim := placeOf(w.File, w.Place)
		isExport := w.Kind == rel.WriteInsert && c.head.graph.Lookup(w.Target) == nil
		isFetch := w.Kind == rel.WriteQuery && w.Target == "" && path.Ext(w.File) == ".py"
		if _, edited := c.onChange(victim); edited || !isExport && !isFetch {
			continue
		}
		wasWider := func(was graph.Write) bool {
			return was.File == c.baseName(w.File) && was.Start == w.Start && len(was.Columns) > len(w.Columns)
		}
		if slices.ContainsFunc(c.base.graph.Readers(gone.Table), wasWider) {
			message := fmt.Sprintf("%s is gone, but %s takes the whole row and may expect it at %s", gone, cmp.Or(w.Target, "a program"), victim)
			list = append(list, fault{key: "row of " + gone.String() + " for " + w.Target, at: at, victim: victim, message: message, unsure: true})
		}
	}
	return list
}
