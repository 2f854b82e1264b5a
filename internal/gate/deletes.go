package gate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// This file finds the statements that delete a table's rows, by any of its names.

// purgesOf lists the statements that delete from a table.
func (s *side) purgesOf(table string) (list []purge) {
	files := slices.Clone(s.graph.Mentioning(table, facts.LooksUp|facts.Writes))
	// A TRUNCATE that cascades does not name the table, but looks up its ties.
	if t := s.graph.Lookup(table); t != nil && dialect.Of(t.Dialect).Routines.CascadesFire {
		files = append(files, s.graph.Mentioning(catalog.TiesName(table), facts.LooksUp)...)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		// What else fills a folder is often out of sight, so a command that deletes one is never sure to do harm.
		byCommand := catalog.IsPath(table) && slices.Contains(s.graph.Mentioning(catalog.PurgedFolders, facts.LooksUp), file)
		if byCommand && len(s.tablesAt(table)) > 0 { // it is judged as that table's
			continue
		}
		for _, p := range s.purges.Get(file) {
			if p.Table == table {
				p.Partial = p.Partial || byCommand
				list = append(list, purge{Purge: p, file: file})
			}
		}
	}
	return list
}

// vaguePurges lists what deletes from a name such as ${db}.orders, as it would from a table that the name may stand for.
func (s *side) vaguePurges(table string) (list []purge) {
	if len(s.graph.Unresolved()) == 0 || s.graph.Lookup(table) == nil {
		return nil
	}
	for _, name := range s.graph.NamesFor(table) {
		if !catalog.Unresolved(name) {
			continue
		}
		for _, vague := range s.purgesOf(name) {
			list = append(list, s.asPurgesOf(table, vague)...)
		}
	}
	return list
}

// asPurgesOf binds a purge again, with a table in place of the name that it gives.
func (s *side) asPurgesOf(table string, other purge) (list []purge) {
	tables := catalog.Layered{Top: catalog.Map{other.Table: s.graph.Lookup(table)}, Base: s.graph}
	for _, p := range partitions.Purges(s.bindAgainst(other.file, tables)) {
		if p.Place == other.Place && p.Arm == other.Arm && p.Table == table {
			list = append(list, purge{Purge: p, file: other.file, as: other.Table})
		}
	}
	return list
}

// purgesOfChildren lists what deletes from a table's partitions or heirs by their own names, as purges of some of its own rows.
func (c *comparison) purgesOfChildren(s *side, table string) (list []purge) {
	for _, child := range s.tiedTo(table, catalog.PartitionedInto, catalog.InheritedBy) {
		for _, p := range s.purgesOf(child) {
			p.Table, p.Partial, p.Undated = table, true, len(p.Columns) == 0
			list = append(list, p)
		}
	}
	if s == c.base {
		return list
	}
	return append(list, c.droppedChildren()[table]...)
}

// findDroppedChildren gives, by parent, the new DROPs of partitions and heirs.
func (c *comparison) findDroppedChildren() map[string][]purge {
	drops := map[string][]purge{}
	for _, file := range c.files {
		declared := c.head.outline(file).declares
		for _, child := range slices.Sorted(maps.Keys(declared)) {
			now := declared[child]
			if !now.dropped || now.renamed || c.base.outline(c.baseName(file)).declares[child].dropped || c.base.graph.Lookup(child) == nil {
				continue
			}
			at := facts.Place{Span: c.head.outline(file).statementAt(now.drop).Span, Line: int32(now.drop.Line)}
			for _, parent := range c.head.tiedTo(child, catalog.PartitionOf, catalog.HeirOf) {
				drops[parent] = append(drops[parent], purge{Purge: partitions.Purge{Place: at, Table: parent, Undated: true}, file: file})
			}
		}
	}
	return drops
}

// tiedTo lists the tables that ties of some kinds lead to from a table, at any distance.
func (s *side) tiedTo(table string, kinds ...catalog.TieKind) (tables []string) {
	if len(s.graph.LinksFrom(table))+len(s.graph.LinksTo(table)) == 0 && s.graph.Lookup(table) != nil { // parents and children share their rows
		return nil
	}
	search := graph.NewSearch(table)
	for name := range search.Nodes {
		for _, tie := range s.graph.Lookup(catalog.TiesName(name)).Notes().Ties {
			if slices.Contains(kinds, tie.Kind) && !search.Has(tie.Table) {
				search.Add(tie.Table)
				tables = append(tables, tie.Table)
			}
		}
	}
	return tables
}

// loadPurges binds a file only if it may delete rows: if its outline says so or, where it has none yet, if it has a word for that.
func (s *side) loadPurges(file string) ([]partitions.Purge, int) {
	o := s.observed[file]
	deletes := o != nil && o.removesRows || o == nil && speaksOfPurging(s.text(file))
	if !deletes && !slices.ContainsFunc(s.graph.Facts(file).Writes, copiesItself) {
		return nil, 0
	}
	return partitions.Purges(s.bindAgainst(file, s.graph)), 0
}

func copiesItself(w facts.Write) bool { return len(w.Tables) == 1 && w.Tables[0].Name == w.Target }

var removesFiles = regexp.MustCompile(`\brmr?\s`)

func speaksOfPurging(text string) bool {
	text = strings.ToLower(text)
	removes := strings.Contains(text, "drop") || strings.Contains(text, "detach")
	return removesFiles.MatchString(text) || strings.Contains(text, "delete") || strings.Contains(text, "truncate") || removes && strings.Contains(text, "partition")
}
