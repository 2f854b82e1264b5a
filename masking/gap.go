package masking

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/parser"
)

// This file judges the statements of the repository whose target could be any table. Tags cannot follow them.

const helpGap = "give its variables values, or exclude its file, and scan again"

// anyTableWrite is one of those statements.
type anyTableWrite struct {
	graph.Touch
	// traced lists the tags that it is known to read. possible adds those of the tables that a variable may make it read.
	traced, possible func() []string
}

func (w anyTableWrite) place() string { return fmt.Sprintf("%s:%d", w.File, w.Line) }

func (p *Policy) findGaps() (gaps []anyTableWrite) {
	if p.set.Tags == nil {
		return nil
	}
	var tables []string
	traced := sync.OnceValue(func() map[string][]*tagging.Hit { return p.set.Tags.Traced(tables...) })
	tracedOn := func(table string) []*tagging.Hit { return traced()[table] }
	for _, touch := range p.graph.WritersOfAnyTable() {
		if touch.Write != nil && len(touch.Write.Columns) == 0 { // it only removes rows
			continue
		}
		named := slices.DeleteFunc(sourcesOf(touch), catalog.CouldBeAnything)
		tables = append(append(tables, touch.Name), named...)
		gaps = append(gaps, anyTableWrite{
			Touch: touch,
			traced: sync.OnceValue(func() []string {
				return tagsCarried(touch, named, tracedOn)
			}),
			possible: sync.OnceValue(func() []string { return tagsCarried(touch, sourcesOf(touch), p.set.Tags.On) }),
		})
	}
	return gaps
}

func sourcesOf(touch graph.Touch) (tables []string) {
	if touch.Unanalysed != nil {
		return slices.DeleteFunc(slices.Clone(touch.Unanalysed.Tables), func(table string) bool { return table == touch.Name })
	}
	for _, read := range touch.Write.Tables {
		tables = append(tables, read.Name)
	}
	return tables
}

func tagsCarried(touch graph.Touch, sources []string, hitsOn func(table string) []*tagging.Hit) (tags []string) {
	var hits []*tagging.Hit
	for _, table := range sources {
		hits = append(hits, hitsOn(table)...)
	}
	if hits != nil && touch.Write != nil { // what an analysed statement takes of those has spread to its target
		hits = hitsOn(touch.Name)
	}
	for _, hit := range hits {
		tags = append(tags, hit.Tag)
	}
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

func (p *Policy) warnOfGaps(r Request) []parser.Diagnostic {
	var places []string
	for _, gap := range p.gaps {
		places = append(places, gap.place())
	}
	if places == nil {
		return nil
	}
	const shown = 3
	places = slices.Compact(places)
	message := "tags cannot be followed through statements that may write any table, such as at " + strings.Join(places[:min(shown, len(places))], ", ")
	return []parser.Diagnostic{r.remark(source.Warning, codeGap, message, helpGap)}
}

// refuseForGaps gives an error if a gap reads a masked tag, and could write one of the tables that a request reads, or one that fills them.
func (p *Policy) refuseForGaps(role *policy.Role, r Request, read []string) []parser.Diagnostic {
	if len(read) == 0 || role.TagEntry() == nil {
		return nil
	}
	upstream := sync.OnceValues(func() ([]string, bool) { return tagging.Upstream(p.graph, read...) })
	for _, gap := range p.gaps {
		tags, verb := gap.traced(), "reads"
		if r.Strict && !slices.ContainsFunc(tags, role.MasksTag) {
			tags, verb = gap.possible(), "may read"
		}
		masked := slices.IndexFunc(tags, role.MasksTag)
		if masked < 0 {
			continue
		}
		tables, fromAny := upstream()
		if fromAny || slices.ContainsFunc(tables, func(name string) bool { return mayWrite(gap.Write, p.graph.Lookup(name)) }) {
			message := fmt.Sprintf("the statement at %s %s %s and may write any table, so any column that this reads could hold it", gap.place(), verb, tags[masked])
			return []parser.Diagnostic{r.remark(source.Error, codeGap, message, helpGap)}
		}
	}
	return nil
}

// mayWrite reports whether the values of a write could fit a table. Either is nil if it is not known.
func mayWrite(w *facts.Write, table *catalog.Table) bool {
	if w == nil || w.Kind != rel.WriteInsert || table == nil || table.Open {
		return true
	}
	if slices.ContainsFunc(w.Columns, func(c facts.Column) bool { return c.Name == catalog.Rest || c.Incomplete }) {
		return true
	}
	width, required := max(len(w.Columns), len(w.Order)), 0
	for _, column := range table.Columns {
		if !column.Partition && !column.Virtual && len(column.Inputs) == 0 {
			required++
		}
	}
	switch {
	case table.View != nil: // the tables behind it are judged by themselves
		return false
	case table.Dialect != "": // an INSERT may leave columns out, or name them as a view does
		return width <= len(table.Columns)
	case w.Positional || len(w.Order) > 0:
		return required <= width && width <= len(table.Columns)
	}
	return slices.ContainsFunc(w.Columns, func(c facts.Column) bool { return table.Column(c.Name) >= 0 })
}

// tablesScanned lists the lasting tables that a script reads, within views and routines too.
func tablesScanned(script *rel.Script) (names []string) {
	for _, st := range script.Statements {
		for _, w := range st.Writes {
			rel.Walk(w, func(n rel.Node) {
				if scan, ok := n.(*rel.TableScan); ok && !scan.Table.Temporary {
					names = append(names, strings.Clone(scan.Table.Name))
				}
			})
		}
	}
	return names
}
