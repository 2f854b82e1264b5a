package accounting

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// supply is where the rows of a table come from, as if the jobs were run on the data as it is.
type supply struct {
	writes []*write
	// stored is true if some of the rows that the data holds are still there after the writes.
	stored bool
}

// pipeline is some writes to one target, and those upstream that are run to feed them.
type pipeline struct {
	*session
	roots []*write
	// traced is true if rows are followed through the jobs upstream. Otherwise those are run only where they must be.
	traced   bool
	supplies map[*rel.Write]map[string]supply
	// failures holds why a write cannot be run; a write that is being looked into would need its own rows.
	failures map[*write]error
	notes    map[*rel.Write][]string
}

var errCycle = errors.New("its jobs read what they write")

func (s *session) pipeline(roots []*write, traced bool) (*pipeline, error) {
	p := &pipeline{
		session: s, roots: roots, traced: traced,
		supplies: map[*rel.Write]map[string]supply{}, failures: map[*write]error{}, notes: map[*rel.Write][]string{},
	}
	for _, w := range roots {
		if err := p.resolve(w); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// resolve finds a supply for each table that a write reads.
func (p *pipeline) resolve(w *write) error {
	if err, seen := p.failures[w]; seen {
		return err
	}
	p.failures[w], p.supplies[w.Write.Write] = errCycle, map[string]supply{}
	var err error
	for _, scan := range w.scans {
		p.supplies[w.Write.Write][scan.Table.Name], err = p.choose(w, scan.Table.Name)
		if err != nil {
			if _, placed := errors.AsType[placedError](err); !placed {
				err = placedError{fmt.Errorf("%s: %w", w.place(), err)}
			}
			break
		}
	}
	p.failures[w] = err
	return err
}

// placedError already says which statement it is about.
type placedError struct{ error }

func (e placedError) Unwrap() error { return e.error }

func (p *pipeline) choose(reader *write, table string) (supply, error) {
	if _, spelledOut := p.contents(table); spelledOut {
		return supply{}, nil
	}
	missing := p.store.find(table)
	var earlier, others []*write
	for _, w := range p.writers[table] {
		switch {
		case w.Kind == rel.WriteView || w.Kind == rel.WriteGenerated:
		case w.job == reader.job && w.position < reader.position:
			earlier = append(earlier, w)
		case w.job != reader.job && !w.Target.Temporary && (missing != nil || p.traced && (!w.job.Related || reader.job.Related && p.onlyRelated())):
			others = append(others, w)
		}
	}
	if len(earlier) > 0 {
		return p.run(earlier, missing)
	}
	computed, err := p.run(others, missing)
	note := func(text string) {
		p.notes[reader.Write.Write] = append(p.notes[reader.Write.Write], table+" "+text)
	}
	switch {
	case missing == nil && err != nil:
		note("is read as stored, and not followed upstream: " + err.Error())
		return supply{stored: true}, nil //nolint:nilerr // the note reports it
	case missing == nil || len(others) == 0:
	case errors.Is(err, errCycle):
		return supply{}, missing
	case err != nil && !p.traced:
		return supply{}, fmt.Errorf("%w\nNor can it be made from the data: %s", missing, err.Error())
	case err == nil && !p.traced:
		note("is not in the data, and is made by " + others[0].place())
	}
	return computed, err
}

func (p *pipeline) onlyRelated() bool {
	return !slices.ContainsFunc(p.all, func(j *job) bool { return !j.Related })
}

// run supplies a table from its writes. missing says why the data lacks the table, or is nil.
func (p *pipeline) run(writes []*write, missing error) (supply, error) {
	s, err := lasting(writes)
	if err != nil {
		return s, err
	}
	for _, w := range s.writes {
		if err := p.resolve(w); err != nil {
			return s, err
		}
	}
	s.stored = s.stored && missing == nil
	if !s.stored && len(s.writes) == 0 {
		if missing != nil {
			return s, missing
		}
		return s, fmt.Errorf("%s is emptied, and nothing fills it", writes[0].TargetName())
	}
	return s, nil
}

// lasting picks the writes to one table whose rows are still there when all have run.
func lasting(writes []*write) (supply, error) {
	s := supply{stored: true}
	var emptiedBy *write
	for _, w := range writes {
		if err := checkLasting(w, s.writes); err != nil {
			return s, err
		}
		switch {
		case !empties(w):
			s.writes = slices.DeleteFunc(s.writes, func(earlier *write) bool {
				return w.Overwrite && earlier.job == w.job && loss.SamePartition(earlier.Write.Write, w.Write.Write)
			})
		case emptiedBy != nil && emptiedBy.job != w.job:
			return s, fmt.Errorf("%s and %s both replace all of %s, and it cannot be told which runs last", emptiedBy.place(), w.place(), w.TargetName())
		default:
			s.writes, s.stored, emptiedBy = slices.DeleteFunc(s.writes, func(earlier *write) bool { return earlier.job == w.job }), false, w
		}
		if w.Kind == rel.WriteLoad { // the data is taken to hold what is loaded
			s.stored = true
		} else if w.Kind != rel.WriteDelete {
			s.writes = append(s.writes, w)
		}
	}
	return s, nil
}

func checkLasting(w *write, earlier []*write) error {
	switch {
	case w.Kind == rel.WriteUpdate || w.Kind == rel.WriteMerge || w.Kind == rel.WriteCopy || w.Kind == rel.WriteDelete && !empties(w):
		return placedError{fmt.Errorf("%s: the rows of %s cannot be followed through %s", w.place(), w.TargetName(), strings.ToUpper(string(w.Kind)))}
	case w.Overwrite && !empties(w) && slices.ContainsFunc(earlier, func(e *write) bool { return e.job == w.job && (isDynamic(w) || isDynamic(e)) }):
		return placedError{fmt.Errorf("%s: only the data decides which of the partitions written earlier this replaces, so its rows cannot be followed", w.place())}
	}
	return nil
}

func isStatic(c rel.WriteColumn) bool { return c.Static }

func isDynamic(w *write) bool {
	return slices.ContainsFunc(w.Columns, func(c rel.WriteColumn) bool {
		i := w.Target.Column(c.Name)
		return !c.Static && i >= 0 && w.Target.Columns[i].Partition
	})
}

var partitionClause = regexp.MustCompile(`(?i)\bpartition\b`)

// empties reports whether none of the rows that a table had before a write are left after it.
func empties(w *write) bool {
	switch w.Kind {
	case rel.WriteCreate, rel.WriteView:
		return true
	case rel.WriteDelete:
		statement, ok := w.Statement.Syntax.(*ast.Delete)
		return ok && statement.Truncate && !partitionClause.MatchString(w.File.Slice(w.Statement.Span))
	case rel.WriteInsert:
		return w.Overwrite && !slices.ContainsFunc(w.Columns, isStatic) && !isDynamic(w) || isNew(w)
	}
	return false
}

// isNew reports whether a write is the first to a table that its job has just made.
func isNew(w *write) bool {
	for _, statement := range slices.Backward(w.job.bound.Statements[:w.position]) {
		switch syntax := statement.Syntax.(type) {
		case *ast.CreateTable:
			if !syntax.IfNotExists && !syntax.Restated && names(syntax.Name, w.Target) {
				return syntax.Query == nil
			}
		case *ast.Drop:
			if slices.ContainsFunc(syntax.Tables, func(name ast.TableName) bool { return names(name, w.Target) }) {
				return true
			}
		}
		if slices.ContainsFunc(statement.Writes, func(other *rel.Write) bool { return other.Target != nil && other.Target.Name == w.Target.Name }) {
			return false
		}
	}
	return false
}

func names(written ast.TableName, table *catalog.Table) bool {
	database, name := splitName(table.Name)
	return written.Name == name && (written.Database == "" || written.Database == database)
}

// writes lists the roots and all that is run to feed them, upstream first.
func (p *pipeline) writes() (list []*write) {
	seen := map[*write]bool{}
	var visit func(*write)
	visit = func(w *write) {
		if !seen[w] {
			seen[w] = true
			for _, scan := range w.scans {
				for _, upstream := range p.supplies[w.Write.Write][scan.Table.Name].writes {
					visit(upstream)
				}
			}
			list = append(list, w)
		}
	}
	for _, w := range p.roots {
		visit(w)
	}
	return list
}
