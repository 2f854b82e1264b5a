package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate/usage"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// outline is what the rules need of a file's plans. It is small enough to keep for every file of a
// large change, so that each is bound once, where the plans themselves would not fit in memory.
type outline struct {
	statements []statement
	writes     []*write
	// declares says what the file leaves of each table that it defines, alters or drops.
	declares map[string]declares
	// gapWords has the text of each statement that was not analysed, by its start, without layout or comments.
	gapWords map[int32]string
	clashes  []rel.Clash
	usage.Usage
	routines []usage.Routine
	// retentions are its statements that set how long the engine keeps a table's partitions.
	retentions []retentionChange
	// attaches holds the tables to which it adds partitions whose files come from elsewhere.
	attaches map[string]bool
	// removesRows is true if a statement deletes rows or partitions.
	removesRows bool
	// droppedContainers has the place of the DROP of each database or catalog that the file does not create again.
	droppedContainers map[container]Place
	// maintains has the place of a statement that refreshes or repairs each table, or adds partitions to it.
	maintains map[string]Place
	// buildsOn has the place of a CREATE TABLE that is LIKE each table, or has a foreign key to it.
	buildsOn map[string]Place
	// cascades holds the tables that it drops with CASCADE, which takes the foreign keys to them along.
	cascades map[string]bool
	altered  map[graph.Node]alteredColumn
}

type retentionChange struct {
	table string
	at    Place
}

// statement is the place of one statement.
type statement struct {
	source.Span
	first, last int
	movesRows   bool
	dialect     ast.Dialect
	// defines is the view or the routine that it defines, or "".
	defines string
	// rollback is as in rel.Statement, and scheduled as in ast.Header.
	rollback, scheduled bool
}

type declares struct {
	defined, dropped bool
	// renamed is true if it is dropped only by getting another name.
	renamed bool
	// replaces is true if its definition takes the place of any other: it is a view's, says OR REPLACE, or comes after a DROP.
	replaces bool
	// columns are those of its definition, or nil if they are not all known.
	columns []string
	line    int
	// drop is the statement that drops or renames it last.
	drop Place
}

// outlineFiles makes the outlines of some files, of both sides, on all cores.
func (c *comparison) outlineFiles(files []string) {
	sides := []*side{c.base, c.head}
	parallel.Each(2*len(files), func(i int) { sides[i%2].outline(files[i/2]) })
}

// findDeclarers goes by the outlines, since the graph knows only the last of a series of migrations to declare anything.
func (c *comparison) findDeclarers() {
	c.declarers = map[string][]string{}
	for _, file := range c.files {
		for table := range c.head.outline(file).declares {
			c.declarers[table] = append(c.declarers[table], file)
		}
	}
}

// outline is empty for a file that the side lacks.
func (s *side) outline(file string) *outline { return s.outlines.Get(file) }

var (
	layout = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\{#.*?#\}|\s+`)
	// modelConfig is dbt's. It is no part of the model's query, and its hooks are statements of their own.
	modelConfig = regexp.MustCompile(`^\{\{-?config\(.*?\)-?\}\}`)
)

func gapWordsOf(text string) string {
	words := layout.ReplaceAllString(strings.ToLower(text), "")
	return cmp.Or(modelConfig.ReplaceAllString(words, ""), words)
}

func (s *side) loadOutline(file string) (*outline, int) {
	found, o := s.graph.Facts(file), s.observed[file]
	if o == nil {
		script, _ := s.bind(file)
		return newOutline(script, found), 0
	}
	for _, w := range o.writes { // the scan has reused the memory of the facts that it showed
		w.Write = &found.Writes[w.position]
	}
	return o, 0
}

// observe outlines a file while the scan has its plans, which spares binding it again.
func (s *side) observe(script *rel.Script, found *facts.File) {
	o := newOutline(script, found)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observed[found.Name] = o
}

func newOutline(script *rel.Script, found *facts.File) *outline {
	file := found.Name
	o := &outline{writes: signedWrites(script, found), declares: map[string]declares{}, gapWords: map[int32]string{}, droppedContainers: map[container]Place{}}
	o.maintains, o.buildsOn, o.altered = map[string]Place{}, map[string]Place{}, map[graph.Node]alteredColumn{}
	o.Usage, o.attaches, o.cascades = usage.Of(script), map[string]bool{}, map[string]bool{}
	drops, replaced := map[string]Place{}, map[string]bool{} // by the table's bare name
	for _, bound := range script.Statements {
		at := placeOf(file, facts.PlaceIn(script.File, bound.Span))
		o.statements = append(o.statements, statement{
			Span:      bound.Span,
			first:     at.Line,
			last:      script.File.Line(max(bound.Start, bound.End-1)),
			dialect:   bound.Dialect,
			defines:   definedBy(script, bound),
			scheduled: bound.Syntax.Head().Scheduled,
			rollback:  bound.Rollback,
			movesRows: slices.ContainsFunc(bound.Writes, movesRows),
		})
		if bound.Rollback {
			continue
		}
		for _, view := range bound.DroppedViews {
			drops[bareName(view)] = at
		}
		o.removesRows = o.removesRows || slices.ContainsFunc(bound.Writes, func(w *rel.Write) bool { return w.Kind == rel.WriteDelete })
		o.clashes = append(o.clashes, bound.Clashes...)
		o.routines = append(o.routines, usage.Routines(script, bound)...)
		o.noteDefinition(script, bound, at)
		switch syntax := bound.Syntax.(type) {
		case *ast.CreateTable:
			replaced[syntax.Name.Name] = syntax.Replaces
		case *ast.Merge:
			o.removesRows = o.removesRows || slices.ContainsFunc(syntax.Clauses, func(c ast.MergeClause) bool { return c.Action == ast.MergeDelete })
		case *ast.Drop, *ast.AlterTable:
			for _, name := range syntax.Mentions() {
				drops[name.Name] = at
			}
		case *ast.Inert:
			o.removesRows = o.removesRows || syntax.Purge != nil
			if table := cmp.Or(syntax.Extended, syntax.Maintained); table != nil {
				o.maintains[script.NameOf(bound, *table)] = at
			}
			if syntax.Extended != nil {
				o.attaches[script.NameOf(bound, *syntax.Extended)] = true
			}
			if syntax.Retention != nil {
				o.retentions = append(o.retentions, retentionChange{table: script.NameOf(bound, syntax.Tables[0]), at: at})
			}
			o.noteContainer(script, bound, syntax, at)
		}
	}
	for _, d := range script.Declarations {
		left := declares{defined: d.Table != nil, dropped: d.Dropped, drop: drops[bareName(d.Name)]}
		left.renamed = slices.ContainsFunc(found.Renames, func(r facts.Rename) bool { return r.Table == d.Name && r.Column == "" })
		if t := d.Table; t != nil && !t.Open && !t.Restated {
			left.columns, left.line, left.replaces = t.ColumnNames(), t.Line, t.View != nil || left.drop.File != "" || replaced[bareName(d.Name)]
		}
		o.declares[d.Name] = left
	}
	for _, gap := range found.Gaps {
		o.gapWords[gap.Start] = gapWordsOf(script.File.Slice(gap.Span))
	}
	return o
}

// noteDefinition takes in what a CREATE, an ALTER or a DROP does beside declaring its table.
func (o *outline) noteDefinition(script *rel.Script, bound *rel.Statement, at Place) {
	switch syntax := bound.Syntax.(type) {
	case *ast.CreateTable:
		for _, model := range modelsOf(syntax) {
			o.buildsOn[script.NameOf(bound, model)] = at
		}
	case *ast.AlterTable:
		o.noteAlterations(script.NameOf(bound, syntax.Name), syntax, at)
	case *ast.Drop:
		for _, name := range syntax.Mentions() {
			o.cascades[script.NameOf(bound, name)] = syntax.Cascade
		}
	}
}

// modelsOf lists the tables that a definition needs, but does not read.
func modelsOf(syntax *ast.CreateTable) (names []ast.TableName) {
	if syntax.Like != nil {
		names = append(names, *syntax.Like)
	}
	for _, column := range syntax.Columns {
		if column.Like != nil {
			names = append(names, *column.Like)
		}
	}
	for _, key := range syntax.ForeignKeys {
		names = append(names, key.Parent)
	}
	return names
}

func definedBy(script *rel.Script, bound *rel.Statement) string {
	switch syntax := bound.Syntax.(type) {
	case *ast.CreateView:
		return script.NameOf(bound, syntax.Name)
	case *ast.CreateRoutine:
		return catalog.RoutineName(script.NameOf(bound, syntax.Name), syntax.Kind)
	}
	return ""
}

// bareName gives a table's name without its database.
func bareName(table string) string { return catalog.ParseName(table).Table }

// statementAt gives the statement at a place. Where there is none, it gives one that is just that line.
func (o *outline) statementAt(at Place) statement {
	onLine := func(s statement) bool { return s.first <= at.Line && at.Line <= s.last }
	i := slices.IndexFunc(o.statements, func(s statement) bool { return onLine(s) && s.holds(at) })
	if i < 0 {
		i = slices.IndexFunc(o.statements, onLine)
	}
	if i < 0 {
		return statement{first: at.Line, last: at.Line}
	}
	return o.statements[i]
}

func (s statement) holds(at Place) bool { return s.Start < at.within && at.within <= s.End }
