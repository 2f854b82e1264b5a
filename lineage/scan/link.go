package scan

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// viewDepth is far enough to find the date filters of real views. A deeper one only makes the retention advice more cautious.
const viewDepth = 12

func (s *scanner) options(name string, tables catalog.Source) plan.Options {
	opts := load.PlanOptions(s.config, s.config.For(name), tables)
	opts.ViewDepth = viewDepth
	return opts
}

// declarations frees the script; do not use it afterwards.
func (s *scanner) declarations(name string, script *parser.Script, tables catalog.Source) []declared {
	bound := load.Plans(plan.Declare(script, s.options(name, tables)))
	defer load.Recycle(script, bound)
	return pack(bound.Declared())
}

func pack(declarations []catalog.Declaration) []declared {
	list := make([]declared, len(declarations))
	for i := range declarations {
		list[i] = declared{strings.Clone(declarations[i].Name), facts.Pack(&declarations[i])}
	}
	return list
}

// declareAlone finds what a file declares when it sees no other table, and which tables it would need.
func (s *scanner) declareAlone(f *file, script *parser.Script) {
	recorder := &link.Recorder{Source: s.index.named(catalog.Map{})}
	f.declared, f.linked = s.declarations(f.name, script, recorder), true
	for _, name := range recorder.LookedUp() {
		f.needs = append(f.needs, strings.Clone(name))
	}
}

// linker brings the catalog up to date.
type linker struct {
	*scanner
	// redo holds the files whose stored analysis has been dropped.
	redo map[string]bool
	// before holds the old table for each name whose declarations may have changed.
	before map[string]*catalog.Table
	// pending are the files that are still to be declared alone, and linked those that have been.
	pending, linked []*file
}

// link settles the catalog, drops the stored analysis of every file that the
// changes reach, and returns those of them that are to be analysed again.
func (s *scanner) link(ctx context.Context, changed []*file, removed []string) ([]*file, error) {
	l := &linker{scanner: s, redo: map[string]bool{}, before: map[string]*catalog.Table{}}
	for _, name := range removed {
		l.invalidate(name)
	}
	for _, f := range changed {
		l.invalidate(f.name)
	}
	l.settle(ctx)
	// What a mere reader declares cannot have changed, so it keeps that and loses the rest.
	for name, before := range l.before {
		if sameMeaning(before, l.index.Lookup(name)) {
			continue
		}
		for _, reader := range l.index.entry(name).Files(facts.LooksUp) {
			l.reanalyse(reader)
		}
	}
	slices.SortFunc(l.linked, func(a, b *file) int { return cmp.Compare(a.name, b.name) })
	return l.linked, cmp.Or(ctx.Err(), l.index.err)
}

// settle declares the pending files, and every file that needs what they declare.
func (l *linker) settle(ctx context.Context) {
	for len(l.pending) > 0 && ctx.Err() == nil {
		wave := l.pending
		l.pending, l.linked = nil, append(l.linked, wave...)
		parallel.Each(len(wave), func(i int) {
			if f := wave[i]; !f.linked && !l.migrations.has(f) {
				l.declareAlone(f, l.reparse(f))
			}
		})
		for _, f := range wave {
			if steps := l.migrations.of(f.name); steps != nil && f == steps.last() {
				steps.declareAlone(l.scanner)
			}
			l.publish(f, f.declared)
		}
	}
	files := slices.DeleteFunc(slices.Clone(l.linked), func(f *file) bool { return len(f.needs) == 0 })
	units := make([]link.Unit, len(files))
	for i, f := range files {
		units[i].Needs = f.needs
		for _, d := range f.declared {
			units[i].Declares = append(units[i].Declares, d.name)
		}
	}
	link.Run(units, func(i int) func() bool {
		f := files[i]
		if ctx.Err() != nil {
			return func() bool { return false }
		}
		var fresh []declared
		if steps := l.migrations.of(f.name); steps != nil {
			fresh = steps.declare(l.scanner)
		} else {
			fresh = l.declarations(f.name, l.reparse(f), &link.Recorder{Source: l.index})
		}
		return func() bool {
			changed := !slices.EqualFunc(f.declared, fresh, func(a, b declared) bool { return bytes.Equal(a.Packed, b.Packed) })
			l.publish(f, fresh)
			return changed
		}
	})
}

// publish replaces a file's declarations in the catalog.
func (l *linker) publish(f *file, fresh []declared) {
	for _, d := range f.declared {
		l.withdraw(d.name, f.name)
	}
	for _, d := range fresh {
		e := l.withdraw(d.name, f.name)
		e.Declarations = append(e.Declarations, facts.Declared{File: f.name, Packed: d.Packed})
	}
	f.declared = fresh
}

// withdraw takes a file's declaration out of an entry. Whatever needs that name must then be declared again.
func (l *linker) withdraw(name, file string) *entry {
	e := l.index.edit(name)
	if _, seen := l.before[name]; !seen && !l.index.cold {
		l.before[name] = l.index.Lookup(name)
		l.invalidateAll(e.Files(facts.Needs))
	}
	e.Declarations = slices.DeleteFunc(e.Declarations, func(d facts.Declared) bool { return d.File == file })
	return e
}

func (l *linker) invalidateAll(files []string) {
	for _, name := range files {
		l.invalidate(name)
	}
}

// invalidate drops all that is stored of a file, and queues it unless it is gone.
func (l *linker) invalidate(file string) {
	if l.redo[file] {
		return
	}
	l.redo[file] = true
	if f := l.files[file]; f != nil {
		l.pending = append(l.pending, f)
	}
	if l.index.cold {
		return
	}
	if steps := l.migrations.of(file); steps != nil {
		l.invalidateAll(steps.names())
	}
	l.forget(file, func(e *entry, roles facts.Role) {
		if roles&facts.Declares != 0 {
			l.withdraw(e.Name, file)
		}
	})
}

// reanalyse drops a file's facts, and keeps its declarations.
func (l *linker) reanalyse(file string) {
	f := l.files[file]
	if l.redo[file] || f == nil {
		return
	}
	l.redo[file], l.linked = true, append(l.linked, f)
	l.forget(file, func(e *entry, roles facts.Role) {
		if roles&facts.Declares != 0 {
			f.declared = append(f.declared, declared{name: e.Name})
		}
		if roles&facts.Needs != 0 {
			f.needs = append(f.needs, e.Name)
		}
	})
}

// forget deletes a file from the store, and its mention from each entry, which it shows to visit.
func (l *linker) forget(file string, visit func(*entry, facts.Role)) {
	names, err := l.writer.Names(file)
	l.index.err = cmp.Or(l.index.err, err, l.writer.Delete(file))
	for _, name := range names {
		e := l.index.edit(name)
		if i := slices.IndexFunc(e.Mentions, func(m facts.Mention) bool { return m.File == file }); i >= 0 {
			roles := e.Mentions[i].Roles
			e.Mentions = slices.Delete(e.Mentions, i, i+1)
			visit(e, roles)
		}
	}
}

// sameMeaning reports whether binding against either table gives the same facts.
func sameMeaning(a, b *catalog.Table) bool {
	if a == nil || b == nil {
		return a == b
	}
	if (a.View == nil) != (b.View == nil) || a.View != nil && (a.View.Digest != b.View.Digest || a.View.Ordinal != b.View.Ordinal) {
		return false
	}
	if a.Routine != nil && b.Routine != nil && (a.Routine.Digest != b.Routine.Digest || a.Routine.Ordinal != b.Routine.Ordinal) {
		return false
	}
	if a.Note != nil && !reflect.DeepEqual(a.Note, b.Note) {
		return false
	}
	if a.Layout != b.Layout || a.Location != b.Location || !slices.EqualFunc(a.Others, b.Others, sameMeaning) || !maps.EqualFunc(a.Before, b.Before, sameMeaning) {
		return false
	}
	return a.File == b.File && a.Kind == b.Kind && catalog.SameColumns(a, b) && slices.EqualFunc(a.Keys, b.Keys, slices.Equal)
}
