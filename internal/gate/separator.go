package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

var splitters = []string{"split", "split_part", "string_to_array", "substring_index", "regexp_split_to_array", "regexp_split_to_table", "str_to_map", "strtok"}

// changedSeparators finds the unedited statements that split a text whose items are now joined with another separator.
func (c *comparison) changedSeparators() (list []fault) {
	for _, p := range c.pairs {
		if p.base == nil || p.head == nil {
			continue
		}
		for i, column := range p.head.Columns {
			was, now := separatorOf(p.base.column(column.Name)), separatorOf(p.head.signed[i])
			if was == "" || now == "" || was == now {
				continue
			}
			n := graph.Node{Table: p.target, Column: column.Name}
			for _, victim := range c.splitsOf(n) {
				message := fmt.Sprintf("%s is now joined with %q and not %q, but is still split as before at %s", n, now, was, victim)
				list = append(list, fault{key: "separator of " + n.String(), at: c.blame(placeOf(p.head.file, column.Place)), victim: victim, message: message, unsure: true})
			}
		}
	}
	return list
}

func separatorOf(column signedColumn) string {
	if len(column.values) == 0 {
		return ""
	}
	return column.values[0].Shape.Separator
}

func (c *comparison) splitsOf(column graph.Node) (places []Place) {
	splits := func(name string) bool { return slices.Contains(splitters, strings.ToLower(name)) }
	for _, holder := range slices.SortedFunc(maps.Keys(c.wholeCopiesOf(column).Depths), graph.Node.Compare) {
		for _, w := range c.head.graph.Readers(holder.Table) {
			read := findSource(w.Write, func(s *facts.Source) bool {
				return s.Table == holder.Table && s.Column == holder.Column && slices.ContainsFunc(facts.Functions(s.Via), splits)
			})
			if read != nil && !c.isEditedLine(w.File, int(read.Line)) {
				places = append(places, placeOf(w.File, read.Place))
			}
		}
	}
	return places
}
