package scan

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/analysis/origin"
	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// analysis is what one file adds to the store.
type analysis struct {
	packed   *store.File
	mentions map[string]*facts.Mention
	err      error
}

// analyse binds and traces files on all cores, and stores them in order.
func (s *scanner) analyse(ctx context.Context, files []*file) error {
	return parallel.Ordered(ctx, len(files), func(i int) analysis { return s.analyseFile(files[i]) }, func(i int, a analysis) error {
		s.progress(Progress{Stage: "analysing", Done: i + 1, Total: len(files)})
		if a.err != nil {
			return a.err
		}
		for name, mention := range a.mentions {
			e := s.index.edit(name)
			e.Mentions = append(e.Mentions, *mention)
		}
		return s.writer.Put(a.packed)
	})
}

func (s *scanner) analyseFile(f *file) (a analysis) {
	content, hash, err := s.content(f)
	info := graph.FileInfo{Name: f.name, Stamp: f.stamp, Hash: hash}
	if hash != f.hash { // edited since it was declared: the next scan must redo it
		info.Stamp, info.Hash = 0, "edited during the scan"
	}
	tables := &link.Recorder{Source: s.index}
	opts := s.options(f.name, tables)
	if steps := s.migrations.of(f.name); steps != nil {
		opts.Migration, tables.Source = true, steps.catalog(s, f)
	}
	parsed := s.parse(f.name, content, err)
	script := load.Plans(plan.Build(parsed, opts))
	defer load.Recycle(parsed, script)
	found, diagnostics := origin.File(script)
	partitions.Add(found, script)
	if s.takesValues(f.name, content, parsed) {
		found.Wording = int64(script.Wording())
	}
	if watcher, ok := s.fsys.(load.Watcher); ok && load.Tree(parsed).Next == nil {
		watcher.Watch(script, found)
	}
	info.Statements = len(script.Statements)
	for part := parsed.Next(); part != nil; part = part.Next() {
		more := load.Plans(plan.Build(part, opts))
		further, remarks := origin.File(more)
		partitions.Add(further, more)
		found.Append(further)
		diagnostics, script.Sightings = append(diagnostics, remarks...), append(script.Sightings, more.Sightings...)
		info.Statements += len(more.Statements)
		load.Recycle(part, more)
	}
	info.Failed = countFailed(found)
	for i := range found.Writes {
		if w := &found.Writes[i]; w.Target != "" {
			info.Edges += w.Edges()
		}
	}
	coverage := coverageOf(found, tables)
	a.mentions = s.mentions(f, script, found, tables)
	a.packed = store.Pack(info, coverage, found, slices.Sorted(maps.Keys(a.mentions)), source.Sort(diagnostics))
	if slices.ContainsFunc(script.Statements, isLoadedLater) {
		a.err = a.packed.KeepContent(load.Keepable(f.name, content, parsed, s.complete(s.contexts[f.name], f.name).Options(s.config.For(f.name))))
	} else if !load.Tree(parsed).Plain {
		s.costly.release(f.name, s.contexts[f.name])
	}
	return a
}

// takesValues reports whether other files or the configuration may put text into a file's SQL.
func (s *scanner) takesValues(name string, content []byte, parsed *parser.Script) bool {
	isFound := func(included ast.Inclusion) bool { return included.Text != "" }
	if slices.ContainsFunc(load.Tree(parsed).Inclusions, isFound) || s.contexts[name].RunBy != nil {
		return true
	}
	for variable, value := range s.config.For(name).Vars {
		if value.RunDate == "" && bytes.Contains(content, []byte(variable)) {
			return true
		}
	}
	return false
}

func countFailed(found *facts.File) (count int) {
	for _, gap := range found.Gaps {
		if gap.Failed() {
			count++
		}
	}
	return count
}

// isLoadedLater reports whether other files need a statement's text: that of a lasting view or routine.
func isLoadedLater(statement *rel.Statement) bool {
	switch syntax := statement.Syntax.(type) {
	case *ast.CreateView:
		return !syntax.Temporary || syntax.Name.Database != ""
	case *ast.CreateRoutine:
		return !syntax.Temporary
	}
	return false
}

// mentions lists what a file does with each name.
func (s *scanner) mentions(f *file, script *rel.Script, found *facts.File, tables *link.Recorder) map[string]*facts.Mention {
	m := mentioner{file: f.name, tables: tables, mentions: map[string]*mention{}}
	if s.migrations.has(f) { // columns are counted against the outcome, not against this step
		m.tables = &link.Recorder{Source: s.index}
	}
	for _, d := range f.declared {
		m.add(d.name, facts.Declares)
	}
	for i := range found.Tasks {
		for _, awaited := range found.Tasks[i].Awaits {
			list := m.add(facts.Awaited, facts.LooksUp)
			list.Written = append(list.Written, awaited.DAG)
		}
	}
	for _, d := range script.Declarations {
		if d.Annotated() {
			list := m.add(facts.Annotated, facts.LooksUp)
			list.Written = append(list.Written, d.Name)
		}
	}
	m.identities(script, found)
	m.owners(script, found)
	m.farEnds(script)
	for _, name := range f.needs {
		m.add(name, facts.Needs)
	}
	for i := range found.Writes {
		m.write(&found.Writes[i])
	}
	for i := range found.Reads {
		m.add(found.Reads[i].Table, facts.LooksUp)
	}
	for _, gap := range found.Gaps {
		for _, name := range gap.Tables {
			m.add(name, facts.InGap)
		}
		if gap.AnyTable {
			m.add(facts.AnyTable, facts.InGap)
		}
	}
	for _, name := range slices.Concat(tables.LookedUp(), m.tables.LookedUp()) {
		m.add(name, facts.LooksUp)
	}
	all := make(map[string]*facts.Mention, len(m.mentions))
	for name, mention := range m.mentions {
		mention.Read, mention.Written = own(mention.Read), own(mention.Written)
		all[name] = &mention.Mention
	}
	return all
}

// own sorts names and copies them, so that they do not hold a whole file's text.
func own(names []string) []string {
	slices.Sort(names)
	var copies []string
	for _, name := range slices.Compact(names) {
		copies = append(copies, strings.Clone(name))
	}
	return copies
}

type mentioner struct {
	file     string
	tables   *link.Recorder
	mentions map[string]*mention
}

type mention struct {
	facts.Mention
	// declares is made on first use.
	declares func(column string) bool
}

func (m *mentioner) add(name string, role facts.Role) *mention {
	found := m.mentions[name]
	if found == nil {
		found = &mention{Mention: facts.Mention{File: m.file}}
		m.mentions[name] = found
	}
	found.Roles |= role
	if found.declares == nil && role&(facts.Reads|facts.Writes) != 0 {
		found.declares = columnTest(m.tables.Lookup(name))
	}
	return found
}

// identities lists what the file says of which tables are the same: their catalogs, folders and new names.
func (m *mentioner) identities(script *rel.Script, found *facts.File) {
	for _, sighting := range script.Sightings {
		if script.Names.Matters(sighting) {
			list := m.add(facts.Sighted, facts.LooksUp)
			list.Written = append(list.Written, facts.PackSighting(sighting))
		} else {
			m.add(sighting.Short(), facts.CreatesWithoutCatalog)
		}
	}
	for i, storage := range found.Storage {
		list := m.add(facts.Stored, facts.LooksUp)
		list.Written = append(list.Written, facts.StorageKey{Position: i, Table: storage.Table, Location: storage.Location}.Pack())
	}
	for _, rename := range found.Renames {
		m.add(rename.Table, facts.Renames)
		if rename.Column == "" {
			m.add(rename.To, facts.Renames)
		}
	}
}

func columnTest(table *catalog.Table) func(string) bool {
	const wide = 64
	switch {
	case table == nil:
		return func(string) bool { return false }
	case len(table.Columns) <= wide:
		return func(name string) bool { return table.Column(name) >= 0 }
	}
	names := make(map[string]bool, len(table.Columns))
	for _, c := range table.Columns {
		names[c.Name] = true
	}
	return func(name string) bool { return names[name] }
}

func (m *mentioner) write(w *facts.Write) {
	read := func(sources []facts.Source) {
		for i := range sources {
			if from := m.add(sources[i].Table, facts.Reads); !from.declares(sources[i].Column) {
				from.Read = append(from.Read, sources[i].Column)
			}
		}
	}
	for _, t := range w.Tables {
		m.add(t.Name, facts.Reads)
		if t.Own {
			m.add(t.Name, facts.ReadsOwn)
			list := m.add(facts.Scratch, facts.LooksUp)
			list.Written = append(list.Written, t.Name)
		}
	}
	read(w.Rows)
	for i := range w.Columns {
		read(w.Columns[i].Sources)
	}
	if w.Target == "" {
		return
	}
	target := m.add(w.Target, facts.Writes)
	for i := range w.Columns {
		if name := w.Columns[i].Name; !target.declares(name) {
			target.Written = append(target.Written, name)
		}
	}
}
