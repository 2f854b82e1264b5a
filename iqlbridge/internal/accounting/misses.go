package accounting

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
)

// missBook gathers the rows that an outer join keeps without a partner.
type missBook struct {
	*book
	step *rowflow.Step
}

// addMisses totals each outer join's misses, by the sums of the first table among them that has any.
func (p *part) addMisses() {
	books := map[*rowflow.Source]*book{}
	for _, b := range p.books {
		books[b.source] = b
	}
	for _, miss := range p.Misses() {
		b := newBook(nil, "", nil, rowflow.Field{}, nil)
		for _, s := range miss.Sources {
			sums := slices.DeleteFunc(slices.Clone(books[s].measures), func(m measure) bool { return !m.summed })
			for i := range sums {
				sums[i].extent.Nulls = true // an earlier outer join may have padded them
			}
			if len(sums) > 0 {
				b = newBook(s, "", sums, books[s].unit, nil)
				break
			}
		}
		p.misses = append(p.misses, missBook{book: b, step: miss.Step})
		p.queries = append(p.queries, newLedgerSQL(b, p.Program).misses(miss))
	}
}

func (m missBook) close() Miss {
	p := publisher{measures: m.measures, split: m.split()}
	miss := Miss{
		Step:       publishStep(m.step),
		Side:       m.step.Side,
		Input:      m.step.Input,
		Columns:    m.names(),
		Totals:     p.totals(m.steps[m.step.Code()]),
		KeyColumns: append([]string{}, m.step.KeyNames...),
		Keys:       m.keysOf(m.step, p),
	}
	if m.source != nil {
		miss.Table = m.source.Table
	}
	if m.split() {
		miss.By = cmp.Or(m.unit.Name, "unit")
	}
	return miss
}
