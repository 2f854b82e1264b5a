package accounting

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// part is the ledgers of one pipeline.
type part struct {
	*batch
	pipeline *pipeline
	// filled is true once its books are.
	filled bool
	// root is where a refusal is placed that has no place of its own.
	root *write
	// sharesWork is true if its queries are run on PostgreSQL. Those that are printed stay apart, to be read.
	sharesWork bool
	books      []*book
	misses     []missBook
	joins      *joinCounts
	faults     map[rowflow.Fault]int
	// aboutText holds the faults that say that a measure is not a number, each with a test of whether the measure has no number at all.
	aboutText map[rowflow.Fault]func() bool
}

// newPart opens the books of a pipeline.
func newPart(ctx context.Context, p *pipeline, asked *choices) (*part, error) {
	b, err := p.translate(ctx, "")
	if err != nil {
		return nil, err
	}
	opened := &part{batch: b, pipeline: p, root: p.roots[0], joins: &joinCounts{map[int]*Join{}}, faults: map[rowflow.Fault]int{}, aboutText: map[rowflow.Fault]func() bool{}}
	return opened, refusedAt(opened.root, func() error {
		for _, s := range b.Sources {
			measures, unit, err := asked.of(s, p.scopeOf(s))
			if err != nil {
				return err
			}
			book := newBook(s, opened.root.TargetName(), measures, unit, opened.joins)
			opened.books = append(opened.books, book)
			opened.addFailures(book)
		}
		opened.addMisses()
		return nil
	})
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

func (p *part) countFault(f rowflow.Fault, rows int) error {
	p.faults[f] = rows
	return stopsTheQuery(f)
}

// writeQueries writes the SQL by which an engine fills the books.
func (p *part) writeQueries(rejects *rejects) error {
	return p.compose(p.root, func() error {
		outcome, counts := p.Settle(), newCounter(p.Program)
		for _, b := range p.books {
			fates := outcome.Sources[b.source]
			p.queries = append(p.queries, newLedgerSQL(b, p.Program).queries(fates)...)
			if rejects.dir != "" {
				p.queries = append(p.queries, rejects.query(p.batch, b.source, fates))
			}
		}
		for _, m := range p.misses {
			p.queries = append(p.queries, newLedgerSQL(m.book, p.Program).misses(m.miss))
		}
		for _, side := range outcome.Sides {
			p.joins.add(rowflow.Partners{Step: side})
		}
		joins := counts
		if slices.ContainsFunc(p.Sources, (*rowflow.Source).Condensed) { // faults are counted row by row
			joins = newCounter(p.Program)
			joins.condensed = true
		}
		for _, fates := range outcome.Joins {
			joins.addJoin(fates, p.joins)
		}
		if joins != counts {
			p.queries = append(p.queries, joins.queries()...)
		}
		counts.addFaults(p.Faults, p.countFault)
		p.queries = append(p.queries, counts.queries()...)
		if p.sharesWork {
			p.shareWork()
		}
		return nil
	})
}

// fillInMemory fills the books without queries. If it is not done, they are left empty: the rows
// do not fit, or a value is refused, of which writeQueries gives the place.
func (p *part) fillInMemory(ctx context.Context, data database) (done bool, err error) {
	var stop error
	refusal := sqlgen.Try(func() {
		err = data.hold(ctx, func(store *columnar.Store) error {
			return p.InMemory(ctx, store, func(m *rowflow.Memory) { stop = p.fillFrom(m) })
		})
	})
	if refusal == nil && !errors.Is(err, columnar.ErrUnfit) {
		return true, errors.Join(stop, data.failed(err))
	}
	clear(p.joins.joins)
	clear(p.faults)
	for _, b := range p.books {
		b.empty()
	}
	for _, m := range p.misses {
		m.empty()
	}
	return false, nil
}

func (p *part) fillFrom(m *rowflow.Memory) error {
	for _, f := range p.Faults {
		if p.Program.RefusalOf(f.When) != nil {
			continue
		}
		if rows := m.Count(f); rows > 0 {
			if err := p.countFault(f, rows); err != nil {
				return err
			}
		}
	}
	sources, joins := m.Settle()
	for _, partners := range joins {
		p.joins.add(partners)
	}
	for _, b := range p.books {
		ledger := ledgerInMemory{book: b, memory: m, rows: sources[b.source]}
		ledger.drawUp()
	}
	for _, each := range p.misses {
		ledger := ledgerInMemory{book: each.book, memory: m, rows: m.Missed(each.miss), partial: true}
		ledger.drawUp()
	}
	return nil
}
