package gate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
)

// listedPurges finds the edited lines of a list, such as "dwd.orders 30", that a script names which deletes from tables that are not known.
func (c *comparison) listedPurges() (list []fault) {
	lists := slices.DeleteFunc(slices.Sorted(maps.Keys(c.touched)), func(file string) bool {
		_, scanned := c.head.checksums[file]
		return scanned || !c.head.has(file)
	})
	if len(lists) == 0 {
		return nil
	}
	for _, script := range c.head.purgersOfUnknownTables() {
		for _, file := range lists {
			if strings.Contains(c.head.text(script), path.Base(file)) {
				list = append(list, c.listedTables(file, script)...)
			}
		}
	}
	return list
}

func (s *side) purgersOfUnknownTables() (files []string) {
	for _, name := range s.graph.Unresolved() {
		for _, file := range s.graph.Mentioning(name, facts.LooksUp|facts.Writes) {
			if slices.ContainsFunc(s.purges.Get(file), func(p partitions.Purge) bool { return p.Table == name && !p.Refilled }) {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (c *comparison) listedTables(file, script string) (list []fault) {
	for _, h := range c.edit(file).hunks {
		for line := h.head; line < h.head+h.added; line++ {
			table := c.tableNamedIn(c.head.texts.Get(file).LineText(line))
			if table == "" {
				continue
			}
			if readers := retention.Readers(c.head.graph, c.dates, table); len(readers) > 0 {
				f := readFault(readers[0], fmt.Sprintf("%s may now delete other partitions of %s, which %s reads", script, table, subject(readers[0].Target)))
				f.key, f.at, f.unsure = "listed purge of "+table, Place{File: file, Line: line}, true
				list = append(list, f)
			}
		}
	}
	return list
}

// tableNamedIn gives the first table that a line of a list names, with its database or not, or "".
func (c *comparison) tableNamedIn(line string) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t,;|:=\"'", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), isSeparator) {
		if c.head.graph.Table(word) != nil {
			return word
		}
		if tables := c.namesakes()[word]; len(tables) > 0 {
			return tables[0]
		}
	}
	return ""
}
