package accounting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// WhyOptions say which rows to explain.
type WhyOptions struct {
	Data    Data
	Target  string
	Row     string
	Affect  bool
	Missing string
}

// inquiry is the queries that answer one question, and the way to the answer once they have run.
type inquiry struct {
	*batch
	store  store
	answer *Explanation
	finish func()
}

// Why finds the source rows behind some output rows, or what became of some input rows.
func Why(ctx context.Context, list []Job, opts WhyOptions) (*Explanation, error) {
	q, err := prepareInquiry(ctx, newJobs(list), opts, "")
	if faulty, ok := errors.AsType[*InvalidError](err); ok {
		return &Explanation{Pools: []Pool{}, Notes: []string{}, Diagnostics: faulty.Diagnostics}, nil
	} else if err != nil {
		return nil, err
	}
	defer q.store.close()
	if err := q.run(ctx, q.store); err != nil {
		return nil, err
	}
	q.finish()
	return q.answer, nil
}

// WhySQL writes, for an engine, the queries that Why would run.
func WhySQL(ctx context.Context, list []Job, engine string, opts WhyOptions) (string, error) {
	q, err := prepareInquiry(ctx, newJobs(list), opts, sqlgen.Engine(cmp.Or(engine, "?")))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if opts.Missing == "" {
		q.Steps = nil // no query gives any
	}
	q.print(&out)
	return out.String(), q.store.close()
}

func prepareInquiry(ctx context.Context, js *jobs, opts WhyOptions, emit sqlgen.Engine) (*inquiry, error) {
	if opts.Affect && opts.Missing != "" {
		return nil, errors.New("--mode chooses the rows behind an output, and does not go with --missing")
	}
	if err := js.unreadable(opts.Target); err != nil {
		return nil, err
	}
	s, err := openSession(ctx, js, opts.Data, emit)
	if err != nil {
		return nil, err
	}
	// The question is put to each output in turn, until one has what it names.
	var first error
	for i := 0; i < max(1, len(s.outputs(opts.Target))); i++ {
		q, err := s.inquire(ctx, i, opts)
		if err == nil {
			return q, nil
		}
		first = cmp.Or(first, err)
		if _, other := errors.AsType[noColumnError](err); !other && !errors.Is(err, errNotRead) {
			first = err
			break
		}
	}
	return nil, errors.Join(first, s.store.close())
}

// outputs lists the writes that a question could be about: first those whose rows go no farther, and of those the last.
func (s *session) outputs(target string) []*write {
	if target != "" {
		return nil
	}
	read := maps.Clone(s.viewsRead)
	writes := slices.DeleteFunc(s.asked(), func(w *write) bool {
		return w.Kind == rel.WriteUpdate || w.Kind == rel.WriteDelete || w.Kind == rel.WriteGenerated || w.Input == nil
	})
	for _, w := range writes {
		for _, scan := range w.scans {
			read[scan.Table.Name] = read[scan.Table.Name] || scan.Table.Name != w.TargetName()
		}
	}
	var final, inner []*write
	for _, w := range slices.Backward(writes) {
		if read[w.TargetName()] {
			inner = append(inner, w)
		} else {
			final = append(final, w)
		}
	}
	return append(final, inner...)
}

func (s *session) inquire(ctx context.Context, output int, opts WhyOptions) (*inquiry, error) {
	pipelines, err := s.settle(ctx, func() ([]*pipeline, error) {
		outputs := s.outputs(opts.Target)
		switch {
		case opts.Target != "":
			return s.pipelineTo(opts.Target)
		case output >= len(outputs):
			return nil, cmp.Or(invalid(s.diagnostics(nil)), errors.New("there is no query or INSERT whose rows could be explained"))
		case outputs[output].Kind == rel.WriteInsert:
			return s.pipelineTo(outputs[output].TargetName())
		}
		p, err := s.pipeline(outputs[output:output+1], true)
		return []*pipeline{p}, err
	})
	if err != nil {
		return nil, err
	}
	p := pipelines[0]
	root := p.roots[len(p.roots)-1]
	q := &inquiry{store: s.store, answer: &Explanation{Target: root.TargetName(), File: root.File.Name, Line: root.File.Line(root.Start)}}
	q.answer.Notes, q.answer.Diagnostics = s.remarks(p)
	if err := invalid(q.answer.Diagnostics); err != nil {
		return nil, err
	}
	ask, missing := q.askSources, ""
	if opts.Missing != "" {
		missing, err = q.findRead(p, opts.Missing)
		if err != nil {
			return nil, err
		}
		ask = func(p *pipeline, opts WhyOptions) error { return q.askMissing(p, missing, opts) }
	}
	q.batch, err = p.translate(ctx, missing)
	if err != nil {
		return nil, err
	}
	q.answer.Notes = append(q.answer.Notes, slices.Concat(s.dataNotes(), q.notes())...)
	return q, q.compose(root, func() error {
		if err := ask(p, opts); err != nil {
			return err
		}
		counts := newCounter(q.Program)
		counts.addFaults(slices.DeleteFunc(q.Faults, func(f rowflow.Fault) bool { return stopsTheQuery(f) == nil }), func(f rowflow.Fault, _ int) error { return stopsTheQuery(f) })
		q.queries = append(q.queries, counts.queries()...)
		return nil
	})
}

func (q *inquiry) askSources(p *pipeline, opts WhyOptions) error {
	e := q.Program.Engine
	test, err := columnScope{
		engine:  e,
		dialect: p.roots[0].Statement.Dialect,
		table:   cmp.Or(q.answer.Target, "the query"),
		alias:   "",
		fields:  q.Fields,
	}.condition(opts.Row)
	if err != nil {
		return fmt.Errorf("--row %s: %w", opts.Row, err)
	}
	gather := func(into *rowBag, fields []rowflow.Field, about, from string) {
		read := into.reader(fields)
		q.queries = append(q.queries, query{about: []string{about}, sql: "SELECT " + strings.Join(asStored(e, fields), ", ") + " FROM " + from, read: func(c *cells) error {
			read(rowflow.Used, c)
			return nil
		}})
	}
	matched, pools := &rowBag{table: q.answer.Target}, map[string]*rowBag{}
	if len(q.Available(q.Fields)) == 0 && len(q.Fields) > 0 {
		q.Program.Require(q.Fields[0].Value.SQL)
	}
	gather(matched, q.Available(q.Fields), "The output rows that were chosen.", q.Output().Name+" WHERE "+test)
	picks := q.Picks(test, opts.Affect)
	for _, s := range q.Sources {
		if picks[s] != nil && len(s.Fields) > 0 {
			pools[s.Table] = cmp.Or(pools[s.Table], &rowBag{table: s.Table})
			gather(pools[s.Table], s.Fields, fmt.Sprintf("The rows of %s, as read at %s:%d, that lie behind them.", s.Table, s.File.Name, s.File.Line(s.Span.Start)), picks[s].Name)
		}
	}
	q.finish = func() {
		chosen := matched.pool(rowflow.Used)
		q.answer.Matched, q.answer.Pools = &chosen, []Pool{}
		for _, table := range slices.Sorted(maps.Keys(pools)) {
			if pool := pools[table].pool(rowflow.Used); len(pool.Rows) > 0 {
				q.answer.Pools = append(q.answer.Pools, pool)
			}
		}
	}
	return nil
}

var errNotRead = errors.New("--missing")

// findRead finds a table among those that a pipeline reads.
func (q *inquiry) findRead(p *pipeline, written string) (string, error) {
	read := map[string]bool{}
	for _, w := range p.writes() {
		for _, scan := range w.scans {
			read[scan.Table.Name] = true
		}
	}
	table, err := findName(written, slices.Sorted(maps.Keys(read)), cmp.Or(q.answer.Target, "the query")+" takes no rows from")
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNotRead, err)
	}
	return table, nil
}

func (q *inquiry) askMissing(p *pipeline, table string, opts WhyOptions) error {
	outcome, rows := q.Settle(), &rowBag{table: table}
	for _, s := range q.Sources {
		if s.Table != table {
			continue
		}
		test, err := p.scopeOf(s).condition(opts.Row)
		if err != nil {
			return fmt.Errorf("--row %s: %w", opts.Row, err)
		}
		fates, read := outcome.Sources[s], rows.reader(s.Fields)
		q.queries = append(q.queries, query{
			about: []string{fmt.Sprintf("The chosen rows of %s, as read at %s:%d, each with its step.", table, s.File.Name, s.File.Line(s.Span.Start))},
			sql:   fmt.Sprintf("SELECT %s AS step, %s FROM %s WHERE %s", stepOf(fates.Fate), strings.Join(asStored(q.Program.Engine, s.Fields), ", "), fates.Rows.Name, test),
			read:  func(c *cells) error { read(c.next().String, c); return nil },
		})
	}
	q.finish = func() {
		used := rows.pool(rowflow.Used)
		q.answer.Used, q.answer.Dropped = &used, []DroppedRows{}
		for _, step := range q.Steps {
			if pool := rows.pool(step.Code()); len(pool.Rows) > 0 {
				q.answer.Dropped = append(q.answer.Dropped, DroppedRows{Step: publishStep(step), Pool: pool})
			}
		}
	}
	return nil
}
