package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// unknownReaders finds what may still read a column, table or file that is gone.
func (c *comparison) unknownReaders() []fault {
	var list []fault
	for _, change := range c.changes {
		if change.Change == Removed && !c.isDropped(change.Table) && c.head.graph.Table(change.Table) != nil {
			readers := c.uncertainReaders(change.node, change.Place)
			if readers == nil {
				readers = c.narrowedRows(change.node, change.Place)
			}
			list = append(list, readers...)
		}
	}
	return slices.Concat(list, unsure(c.drops()), unsure(c.lostFiles()), unsure(c.calls()), unsure(c.reinterpretations()), c.unreadDrops())
}

// uncertainReaders finds the gaps and the outside readers that may use a table or column which is gone.
// They make one fault, which cites the likeliest.
func (c *comparison) uncertainReaders(gone graph.Node, at Place) []fault {
	var first fault
	places := map[Place]bool{}
	add := func(victim Place, who string) {
		if c.hasRunBefore(victim, at) {
			return
		}
		if len(places) == 0 {
			first = fault{key: gone.String(), at: at, victim: victim, message: fmt.Sprintf("%s is gone, but %s at %s", gone, who, victim), unsure: true}
		}
		places[victim.WholeLine()] = true
	}
	c.namingReaders(gone, add)
	c.anyTableReaders(gone, add)
	switch len(places) {
	case 0:
		return nil
	case 1:
	default:
		first.message += ", and so may " + report.Count(len(places)-1, "other")
	}
	return []fault{first}
}

const unanalysedUse = "a statement that was not analysed may use it"

// namingReaders visits the uncertain readers that name the table, or an unresolved name that fits it.
func (c *comparison) namingReaders(gone graph.Node, add func(victim Place, who string)) {
	g := c.head.graph
	for _, name := range slices.Concat(g.NamesFor(gone.Table), c.otherNames(gone.Table)) {
		for _, w := range g.Readers(name) {
			if place, ok := readThrough(w, name, gone); ok && w.Kind != rel.WriteCopy { // a rename takes whatever is there
				add(placeOf(w.File, place), subject(w.Target)+" may use it as "+name)
			}
		}
	}
	for _, touch := range g.UnanalysedOn(gone.Table) {
		if gone.Column == "" || c.mayUse(touch, gone.Column) {
			add(placeOf(touch.File, touch.At), unanalysedUse)
		}
	}
	for _, w := range g.Readers(gone.Table) {
		if gone.Column != "" && c.handsToProgram(w, gone) {
			add(placeOf(w.File, w.Place), "a program that reads the whole table may use it")
		}
		if model := c.pythonModelOf(w); gone.Column != "" && c.head.words.Get(model)[gone.Column] {
			add(Place{File: model, Line: c.head.lineOfWord(model, gone.Column)}, "a model in Python may use it")
		}
		if gone.Column != "" && c.head.selectsByVariable(w) {
			add(placeOf(w.File, w.Place), subject(w.Target)+" may select it through a variable")
		}
		if gone.Column != "" && c.consumesWhole(w, gone) {
			add(placeOf(w.File, w.Place), w.Target+" reads the whole table and may use it")
		}
	}
	if exported, ok := c.exportOf(gone.Table); ok {
		add(exported, "readers outside the repository may use it, as ttl.exported says")
	}
}

// selectsByVariable reports whether a select item is a variable without a value, as in SELECT ${columns}.
func (s *side) selectsByVariable(w graph.Write) bool {
	return slices.ContainsFunc(w.Columns, func(column facts.Column) bool {
		if !column.Incomplete || len(column.Sources) > 0 {
			return false
		}
		item := s.texts.Get(w.File).Slice(column.Span)
		return strings.IndexAny(item, "${") == 0 && !strings.Contains(strings.ToLower(item), " as ")
	})
}

// otherNames lists the undeclared names that may stand for a table: in any database if its DDL names none,
// on the server at the far end of a transfer, or by a wildcard.
func (c *comparison) otherNames(table string) (names []string) {
	name := catalog.ParseName(table)
	for _, other := range c.namesakes()[name.Table] {
		mayBe := name.Database == catalog.DefaultDatabase || catalog.ParseName(other).Database == name.Database && c.isOfEngine(table, catalog.ParseName(other).Catalog)
		if mayBe && other != table && c.head.graph.Lookup(other) == nil && c.base.graph.Lookup(other) == nil {
			names = append(names, other)
		}
	}
	for _, wildcard := range c.namesakes()["*"] {
		if glob.Match(wildcard, table) {
			names = append(names, wildcard)
		}
	}
	return names
}

// isOfEngine reports whether a table was declared in the dialect that the catalog of a transfer is named for.
func (c *comparison) isOfEngine(table, engine string) bool {
	was := c.base.graph.Lookup(table)
	return was != nil && engine != "" && dialect.Of(was.Dialect).ServesAs(engine)
}

// findNamesakes lists, by their bare names, the tables of other databases than the default. All wildcards are under "*".
func (c *comparison) findNamesakes() map[string][]string {
	tables := map[string][]string{}
	for _, table := range c.head.graph.TableNames() {
		switch name := catalog.ParseName(table); {
		case name.IsPath(), catalog.Unresolved(table):
		case strings.HasSuffix(name.Table, "*"):
			tables["*"] = append(tables["*"], table)
		case name.Database != catalog.DefaultDatabase:
			tables[name.Table] = append(tables[name.Table], table)
		}
	}
	return tables
}

// anyTableReaders visits those that may read any table at all, if they spell out what is gone.
// Without that test, one piece of dynamic SQL would draw a warning for every column that is ever dropped.
func (c *comparison) anyTableReaders(gone graph.Node, add func(victim Place, who string)) {
	for _, touch := range c.head.graph.OnAnyTable() {
		if !touch.Reads {
			continue
		}
		file := c.head.words.Get(touch.File)
		inFile := file[bareName(gone.Table)] && (gone.Column == "" || file[gone.Column])
		if touch.Unanalysed != nil {
			if inFile || file[gone.Column] && hasWord(c.head.texts.Get(touch.File).Slice(touch.Unanalysed.Span), gone.Column) {
				add(placeOf(touch.File, touch.At), unanalysedUse)
			}
			continue
		}
		named := findSource(touch.Write, func(s *facts.Source) bool { return s.Table == touch.Name && s.Column == gone.Column })
		if inFile || named != nil {
			add(placeOf(touch.File, touch.At), subject(touch.Write.Target)+" may use it as "+touch.Name)
		}
	}
}

// consumesWhole reports whether a consumer used to get a column by reading its whole table.
// One that names the column is sure to break, and is reported as that.
func (c *comparison) consumesWhole(w graph.Write, gone graph.Node) bool {
	if !catalog.IsConsumer(w.Target) || slices.ContainsFunc(c.head.graph.Facts(w.File).Missing, func(m facts.Missing) bool {
		return m.Column == gone.Column && w.Start <= m.Start && m.Start < w.End
	}) {
		return false
	}
	return slices.ContainsFunc(c.base.graph.Readers(gone.Table), func(was graph.Write) bool {
		isGone := func(s *facts.Source) bool { return s.Table == gone.Table && s.Column == gone.Column }
		return was.Target == w.Target && len(was.Columns) > 1 && findSource(was.Write, isGone) != nil
	})
}

var programExtensions = []string{".py", ".ipynb", ".scala", ".java"}

// handsToProgram reports whether a bare query used to give a column, without naming it, to code that is not followed.
// That is so for a DataFrame of the whole table, and for a star in a program that has the column's name elsewhere.
func (c *comparison) handsToProgram(w graph.Write, gone graph.Node) bool {
	if w.Target != "" || !slices.Contains(programExtensions, strings.ToLower(path.Ext(w.File))) {
		return false
	}
	gave := slices.ContainsFunc(c.base.graph.Facts(c.baseName(w.File)).Writes, func(was facts.Write) bool {
		return was.Target == "" && findSource(&was, func(s *facts.Source) bool { return s.Table == gone.Table && s.Column == gone.Column }) != nil
	})
	file := c.head.texts.Get(w.File)
	text := file.Slice(w.Span)
	if !gave || slices.ContainsFunc(c.head.graph.Facts(w.File).Missing, func(m facts.Missing) bool { return m.Column == gone.Column }) {
		return false
	}
	return !hasWord(text, "from") || strings.Contains(text, "*") && hasWord(file.Text, gone.Column)
}

// readThrough finds where a write uses, under an unresolved name, what is gone.
func readThrough(w graph.Write, name string, gone graph.Node) (facts.Place, bool) {
	found := findSource(w.Write, func(s *facts.Source) bool {
		return s.Table == name && (gone.Column == "" || s.Column == gone.Column || s.Column == catalog.Rest)
	})
	if found != nil {
		return found.Place, true
	}
	return w.Place, gone.Column == ""
}

// mayUse reports whether a statement that was not analysed, and names a table, may use one of its columns.
// One that failed shows all its text, so it can only do so by the name, a star or a variable.
func (c *comparison) mayUse(touch graph.Touch, column string) bool {
	text := c.head.texts.Get(touch.File).Slice(touch.Unanalysed.Span)
	return !touch.Unanalysed.Failed() || touch.Writes || hasWord(text, column) || strings.ContainsAny(text, "*${%")
}

// wordsOf gives the names in a text, in lower case.
func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

// hasWord reports whether a text has a name. One that needs quotes, such as "unit price", may stand anywhere.
func hasWord(text, name string) bool {
	return strings.Contains(strings.ToLower(text), name) && (!wordsOf(name)[name] || wordsOf(text)[name])
}

// exportOf finds the entry of ttl.exported that names a table.
func (c *comparison) exportOf(table string) (Place, bool) {
	for _, pattern := range c.head.config.TTL.Exported {
		if c.head.graph.Matches(pattern, table) {
			at := c.head.config.Locate(source.Diagnostic{}, "exported", pattern)
			return Place{File: at.File, Line: at.Line}, true
		}
	}
	return Place{}, false
}
