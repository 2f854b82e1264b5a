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
	if err := a.fillFromCopy(ctx, cmp.Or(opts.Data.room, usualRoom)); err != nil {
		return nil, err
	}
	err = a.rejects.open()
	for _, p := range a.parts {
		if err == nil && !p.filled {
			err = a.fill(ctx, p)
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
	chosen      *choices
	parts       []*part
	writes      []*write
	limits      limits
	rejects     *rejects
	skipped     []string
	notes       []string
	diagnostics []source.Diagnostic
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
	if emit == "" && opts.Rejects == "" {
		opts.Data.needs = js.mayRead(opts)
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

// mayRead guesses from a column's name whether a ledger reads it. It bears only on speed.
func (js *jobs) mayRead(opts Options) func(column string) bool {
	texts := append([]string{opts.By}, opts.Measures...)
	for _, w := range js.asked() {
		texts = append(texts, w.File.Slice(w.Statement.Span))
	}
	named := map[string]bool{}
	for _, text := range slices.Compact(texts) {
		for _, word := range sqlgen.Words(strings.ToLower(text)) {
			named[word] = true
		}
	}
	return func(column string) bool {
		measured := len(opts.Measures) == 0 && (!opts.SumsOnly || !identifierName.MatchString(column))
		return measured || named[column]
	}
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
	a.chosen = &choices{measures: opts.Measures, sumsOnly: opts.SumsOnly, by: opts.By, applied: map[string]bool{}}
	var tables []string
	for _, p := range pipelines {
		opened, err := a.openPart(ctx, p)
		if err != nil {
			return err
		}
		a.parts = append(a.parts, opened)
		for _, b := range opened.books {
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
	return cmp.Or(a.chosen.check(), a.limits.resolve(tables))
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

// openPart writes a part's queries at once, unless they may not be needed.
func (a *audit) openPart(ctx context.Context, p *pipeline) (*part, error) {
	opened, err := newPart(ctx, p, a.chosen)
	if err != nil {
		return nil, err
	}
	data, isDatabase := a.store.(database)
	opened.sharesWork = isDatabase && data.engine() == sqlgen.Postgres
	if _, held := a.heldData(); held {
		return opened, nil
	}
	return opened, opened.writeQueries(a.rejects)
}

// heldData gives the data if its ledgers are drawn up in memory, as far as they fit.
func (a *audit) heldData() (data database, held bool) {
	data, held = a.store.(database)
	return data, held && data.room > 0
}

func (a *audit) fill(ctx context.Context, p *part) error {
	if data, held := a.heldData(); held {
		done, err := p.fillInMemory(ctx, data)
		if done {
			return err
		}
		if err := p.writeQueries(a.rejects); err != nil {
			return err
		}
	}
	return p.run(ctx, a.store)
}

func (a *audit) conclude(measured bool) *Accounts {
	losses := a.lossesOf(a.writes)
	result := &Accounts{
		Passed: true, Losses: losses.published(), Ledgers: []Ledger{}, Joins: []Join{}, Errors: []ValueError{},
		Notes: append([]string{}, slices.Concat(a.notes, a.skipped, a.dataNotes())...), Diagnostics: a.diagnostics,
	}
	for _, p := range a.parts {
		for _, b := range p.books {
			l := b.close(p.Steps, losses.judge)
			l.Excess = a.limits.check(l, measured)
			result.Notes = append(result.Notes, b.notes()...)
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
