package accounting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// Options say what to account for.
type Options struct {
	Data     Data
	Target   string
	Measures []string
	SumsOnly bool
	By       string
	MaxLoss  []string
	Rejects  string
}

// InvalidError says that no SQL can be written, because the jobs have errors.
type InvalidError struct{ Diagnostics []source.Diagnostic }

func (*InvalidError) Error() string { return "the SQL has errors" }

// invalid returns an *InvalidError if any of some diagnostics is an error.
func invalid(diagnostics []source.Diagnostic) error {
	if source.HasError(diagnostics) {
		return &InvalidError{diagnostics}
	}
	return nil
}

// Account lists the losses of some jobs and, if there is data, draws up their ledgers.
func Account(ctx context.Context, list []Job, opts Options) (*Accounts, error) {
	js := newJobs(list)
	if !opts.Data.given() {
		if len(opts.Measures)+len(opts.MaxLoss) > 0 || opts.By+opts.Rejects != "" {
			return nil, errors.New("--measure, --by, --max-loss and --rejects need rows to look at; give --data or --engine spark")
		}
		return js.static(opts.Target)
	}
	a, err := prepareAudit(ctx, js, opts, "")
	if faulty, ok := errors.AsType[*InvalidError](err); ok {
		return &Accounts{
			Losses: js.lossesOf(js.asked()).published(), Ledgers: []Ledger{}, Joins: []Join{}, Errors: []ValueError{},
			Notes: []string{"no ledgers were drawn up, because the SQL has errors"}, Diagnostics: faulty.Diagnostics,
		}, nil
	} else if err != nil {
		return nil, err
	}
	defer a.store.close()
	err = a.rejects.open()
	for _, p := range a.parts {
		if err == nil {
			err = p.run(ctx, a.store)
		}
	}
	if err := a.rejects.close(err); err != nil {
		return nil, err
	}
	return a.conclude(len(opts.Measures) > 0), nil
}

// AccountSQL writes, for an engine, the queries that Account would run.
func AccountSQL(ctx context.Context, list []Job, engine string, opts Options) (string, error) {
	if len(opts.MaxLoss) > 0 || opts.Rejects != "" {
		return "", errors.New("--max-loss and --rejects need the queries to be run, and --emit only prints them")
	}
	a, err := prepareAudit(ctx, newJobs(list), opts, sqlgen.Engine(cmp.Or(engine, "?")))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for i, p := range a.parts {
		if i > 0 {
			out.WriteString("\n")
		}
		p.print(&out)
	}
	return out.String(), a.store.close()
}

func (js *jobs) static(target string) (*Accounts, error) {
	writes := js.asked()
	if target != "" {
		writers, err := js.writersOf(target)
		if diagnostics := js.diagnostics(nil, target); err != nil && source.HasError(diagnostics) {
			return &Accounts{Losses: []Loss{}, Notes: []string{err.Error()}, Diagnostics: diagnostics}, nil
		} else if err != nil {
			return nil, err
		}
		writes = js.upstream(writers)
	}
	diagnostics := js.diagnostics(writes, target)
	return &Accounts{Passed: !source.HasError(diagnostics), Losses: js.lossesOf(writes).published(), Notes: []string{}, Diagnostics: diagnostics}, nil
}

// audit is the queries that draw up all the ledgers, and what they have found.
type audit struct {
	*session
	parts       []*part
	writes      []*write
	limits      limits
	rejects     *rejects
	skipped     []string
	notes       []string
	diagnostics []source.Diagnostic
}

// part is the ledgers of one pipeline.
type part struct {
	*batch
	books  []*book
	misses []missBook
	joins  *joinCounts
	faults map[rowflow.Fault]int
	// aboutText holds the faults that say that a measure is not a number, each with a test of whether the measure has no number at all.
	aboutText map[rowflow.Fault]func() bool
}

func prepareAudit(ctx context.Context, js *jobs, opts Options, emit sqlgen.Engine) (a *audit, err error) {
	a = &audit{rejects: &rejects{dir: opts.Rejects, taken: map[string]bool{}}}
	a.limits, err = parseLimits(opts.MaxLoss)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkRejectsFolder(opts.Rejects, opts.Data.Location), js.unreadable(opts.Target)); err != nil {
		return nil, err
	}
	a.session, err = openSession(ctx, js, opts.Data, emit)
	if err != nil {
		return nil, err
	}
	if err := a.prepare(ctx, opts); err != nil {
		return nil, errors.Join(err, a.store.close())
	}
	return a, nil
}

// unreadable fails if a statement that matters could not be analysed: no data would mend that.
func (js *jobs) unreadable(target string) error {
	diagnostics := js.diagnostics(nil, target)
	if slices.ContainsFunc(diagnostics, source.Diagnostic.Fails) {
		return &InvalidError{diagnostics}
	}
	return nil
}

func (a *audit) prepare(ctx context.Context, opts Options) error {
	pipelines, err := a.settle(ctx, func() ([]*pipeline, error) {
		if opts.Target != "" {
			return a.pipelineTo(opts.Target)
		}
		return a.eachWrite()
	})
	if err != nil {
		return err
	}
	a.notes, a.diagnostics = a.remarks(pipelines...)
	if source.HasError(a.diagnostics) {
		return invalid(a.diagnostics)
	}
	asked := &choices{measures: opts.Measures, sumsOnly: opts.SumsOnly, by: opts.By, applied: map[string]bool{}}
	var tables []string
	for _, p := range pipelines {
		if err := a.addPart(ctx, p, asked); err != nil {
			return err
		}
		for _, b := range a.parts[len(a.parts)-1].books {
			tables = append(tables, b.source.Table)
		}
		if p.traced {
			a.writes = p.writes()
		} else {
			a.writes = append(a.writes, p.roots...)
		}
	}
	if len(tables) == 0 {
		return errors.New("there is nothing to account for: no query reads a table")
	}
	return cmp.Or(asked.check(), a.limits.resolve(tables))
}

// eachWrite lays out a pipeline for each write that takes rows from a table.
func (a *audit) eachWrite() (pipelines []*pipeline, err error) {
	a.skipped = nil
	for _, w := range a.asked() {
		switch {
		case w.Kind == rel.WriteUpdate || w.Kind == rel.WriteDelete || w.Kind == rel.WriteCopy:
			a.skipped = append(a.skipped, fmt.Sprintf("%s: %s has no ledger", w.place(), strings.ToUpper(string(w.Kind))))
		case len(w.scans) > 0 && w.Kind != rel.WriteGenerated:
			p, err := a.pipeline([]*write{w}, false)
			if err != nil {
				return nil, err
			}
			pipelines = append(pipelines, p)
		}
	}
	return pipelines, nil
}

func (a *audit) addPart(ctx context.Context, p *pipeline, asked *choices) error {
	b, err := p.translate(ctx, "")
	if err != nil {
		return err
	}
	return b.compose(p.roots[0], func() error { return a.addLedgers(p, b, asked) })
}

func (a *audit) addLedgers(p *pipeline, b *batch, asked *choices) error {
	added := &part{batch: b, joins: &joinCounts{map[int]*Join{}}, faults: map[rowflow.Fault]int{}, aboutText: map[rowflow.Fault]func() bool{}}
	outcome, counts := b.Settle(), newCounter(b.Program)
	for _, s := range b.Sources {
		measures, unit, err := asked.of(s, p.scopeOf(s))
		if err != nil {
			return err
		}
		book := newBook(s, p.roots[0].TargetName(), measures, unit, added.joins)
		added.books, b.queries = append(added.books, book), append(b.queries, newLedgerSQL(book, b.Program).queries(outcome.Sources[s])...)
		if a.rejects.dir != "" {
			b.queries = append(b.queries, a.rejects.query(b, s, outcome.Sources[s]))
		}
		added.addFailures(book)
	}
	added.addMisses()
	joins := counts
	if slices.ContainsFunc(b.Sources, (*rowflow.Source).Condensed) { // faults are counted row by row
		joins = newCounter(b.Program)
		joins.condensed = true
	}
	for _, fates := range outcome.Joins {
		joins.addJoin(fates, added.joins)
	}
	if joins != counts {
		b.queries = append(b.queries, joins.queries()...)
	}
	counts.addFaults(b.Faults, func(f rowflow.Fault, rows int) error {
		added.faults[f] = rows
		return stopsTheQuery(f)
	})
	b.queries, a.parts = append(b.queries, counts.queries()...), append(a.parts, added)
	return nil
}

// addFailures counts the values that a measure cannot add up.
func (p *part) addFailures(b *book) {
	for i, m := range b.measures {
		if s := b.source; m.fails != "" {
			f := rowflow.Fault{Kind: rowflow.FailedCast, File: s.File, Span: s.Span, Rows: s.Rows, When: m.fails,
				Reason: fmt.Sprintf("the measure %s of %s: a value is not a number that can be added up", m.name, s.Table)}
			p.Faults, p.aboutText[f] = append(p.Faults, f), func() bool { return b.holdsNoNumber(i) }
		}
	}
}

func (a *audit) conclude(measured bool) *Accounts {
	losses := a.lossesOf(a.writes)
	result := &Accounts{
		Passed: true, Losses: losses.published(), Ledgers: []Ledger{}, Joins: []Join{}, Errors: []ValueError{},
		Notes: slices.Concat(a.notes, a.skipped, a.dataNotes()), Diagnostics: a.diagnostics,
	}
	for _, p := range a.parts {
		for _, b := range p.books {
			l := b.close(p.Steps, losses.judge)
			l.Excess = a.limits.check(l, measured)
			if !b.source.Remainder || l.In.Rows > 0 || !l.Balanced {
				result.Ledgers, result.Passed = append(result.Ledgers, l), result.Passed && l.Balanced && l.Excess == nil
			}
		}
		result.Joins = append(result.Joins, p.joins.list(p.Steps)...)
		result.Notes = append(result.Notes, p.notes()...)
		for _, m := range p.misses {
			if miss := m.close(); miss.Rows > 0 {
				result.Misses = append(result.Misses, miss)
			}
		}
		for _, f := range p.Faults {
			found := ValueError{
				Kind:   string(f.Kind),
				File:   f.File.Name,
				Line:   f.File.Line(f.Span.Start),
				Reason: f.Reason,
				Rows:   p.faults[f],
			}
			if isText := p.aboutText[f]; found.Rows > 0 && (isText == nil || !isText()) && !slices.Contains(result.Errors, found) {
				result.Errors = append(result.Errors, found)
			}
		}
	}
	return result
}
