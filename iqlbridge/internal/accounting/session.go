package accounting

import (
	"context"
	"errors"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// session is some jobs with their data.
type session struct {
	*jobs
	store     store
	described map[string]*rowflow.Table
	// exact is true if the store is a copy of PostgreSQL's tables, whose decimals must keep all their digits.
	exact bool
}

func openSession(ctx context.Context, js *jobs, data Data, emit sqlgen.Engine) (*session, error) {
	opened, err := data.open(ctx, emit)
	if err != nil {
		return nil, err
	}
	if err := opened.survey(ctx, js.tablesRead()); err != nil {
		return nil, errors.Join(err, opened.close())
	}
	return &session{jobs: js, store: opened, described: map[string]*rowflow.Table{}}, nil
}

func (s *session) describe(ctx context.Context, table *catalog.Table) (described *rowflow.Table, err error) {
	if s.described[table.Name] == nil {
		s.described[table.Name], err = s.store.describe(ctx, table)
	}
	return s.described[table.Name], err
}

func (s *session) contents(table string) (rowflow.Write, bool) {
	for _, j := range s.all {
		if w, ok := j.contents[table]; ok {
			return w, true
		}
	}
	return rowflow.Write{}, false
}

// settle binds the jobs again with the columns that the data and the jobs upstream give to tables
// without DDL, until no more are learnt. Binding makes new writes, so the pipelines are laid out anew each time.
func (s *session) settle(ctx context.Context, layOut func() ([]*pipeline, error)) ([]*pipeline, error) {
	for {
		pipelines, err := layOut()
		if err != nil {
			return nil, err
		}
		learnt := map[string]bool{}
		for _, p := range pipelines {
			if err := p.learn(ctx, learnt); err != nil {
				return nil, err
			}
		}
		if len(learnt) == 0 {
			return pipelines, nil
		}
		s.bind(slices.DeleteFunc(slices.Clone(s.all), func(j *job) bool { return !j.touches(learnt) }))
	}
}

func (j *job) touches(tables map[string]bool) bool {
	for _, w := range j.writes {
		for _, scan := range w.scans {
			if tables[scan.Table.Name] {
				return true
			}
		}
		if tables[w.TargetName()] {
			return true
		}
	}
	return false
}

func (p *pipeline) learn(ctx context.Context, learnt map[string]bool) error {
	for _, w := range p.writes() {
		for _, scan := range w.scans {
			table := scan.Table
			if !table.Open || p.columns[table.Name] != nil {
				continue
			}
			columns, err := p.columnsOf(ctx, table, p.supplies[w.Write.Write][table.Name])
			if err != nil {
				return err
			} else if len(columns) > 0 && !slices.Contains(columns, catalog.Rest) {
				p.columns[table.Name], learnt[table.Name] = columns, true
			}
		}
	}
	return nil
}

// columnsOf names a table's columns as its first writer does, unless the data has other names for them.
func (p *pipeline) columnsOf(ctx context.Context, table *catalog.Table, from supply) (columns []string, err error) {
	if len(from.writes) > 0 {
		for _, column := range from.writes[0].Columns {
			columns = append(columns, column.Name)
		}
	}
	data := p.store
	if printed, ok := data.(*elsewhere); ok {
		data = printed.sample
	}
	if stored := data != nil && data.find(table.Name) == nil; !stored || columns != nil && table.Kind == catalog.Derived {
		return columns, nil
	}
	described, err := p.describe(ctx, table)
	if err != nil {
		return nil, err
	}
	if stored := fieldNames(described.Fields); !slices.Equal(slices.Sorted(slices.Values(stored)), slices.Sorted(slices.Values(columns))) {
		return stored, nil
	}
	return columns, nil
}

// translate builds the pipeline's queries. A table that is named in whole is not looked through, and keeps all its partitions.
func (p *pipeline) translate(ctx context.Context, whole string) (*batch, error) {
	built, err := rowflow.Build(rowflow.Options{Engine: p.store.engine(), Exact: p.exact, WholeTables: whole != "", Supply: func(reader rowflow.Write, table *catalog.Table) (rowflow.Supply, error) {
		if w, spelledOut := p.contents(table.Name); spelledOut {
			return rowflow.Supply{Writes: []rowflow.Write{w}}, nil
		}
		from := p.supplies[reader.Write][table.Name]
		result := rowflow.Supply{Writes: flowWrites(from.writes), Traced: p.traced && table.Name != whole}
		var err error
		if from.stored {
			result.Stored, err = p.describe(ctx, table)
		}
		return result, err
	}}, flowWrites(p.roots)...)
	return &batch{Flow: built}, err
}

func flowWrites(writes []*write) []rowflow.Write {
	list := make([]rowflow.Write, len(writes))
	for i, w := range writes {
		list[i] = w.Write
	}
	return list
}

const collationNote = "MySQL's collations are not applied: but for LIKE, text that differs in case, accents or trailing spaces is taken to differ"

// remarks gathers what is to be said about the writes of some pipelines.
func (s *session) remarks(pipelines ...*pipeline) (notes []string, diagnostics []source.Diagnostic) {
	var writes []*write
	notes = []string{}
	for _, p := range pipelines {
		for _, w := range p.writes() {
			writes, notes = append(writes, w), append(notes, p.notes[w.Write.Write]...)
			if dialect.Of(w.Statement.Dialect).Values.Collations {
				notes = append(notes, collationNote)
			}
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes), s.diagnostics(writes)
}

// dataNotes is what is to be said about the tables that have been read.
func (s *session) dataNotes() []string {
	if data, ok := s.store.(database); ok {
		return data.Notes
	}
	return nil
}

// pipelineTo lays out the one pipeline that fills a table.
func (s *session) pipelineTo(target string) ([]*pipeline, error) {
	writers, err := s.writersOf(target)
	if err != nil {
		return nil, err
	}
	last, err := lasting(writers)
	if err != nil {
		return nil, err
	} else if len(last.writes) == 0 {
		return nil, errors.New("no query fills " + writers[0].TargetName() + ": it is only loaded or emptied")
	}
	p, err := s.pipeline(last.writes, true)
	return []*pipeline{p}, err
}
