package accounting

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/shopspring/decimal"
)

// mostIdentifiers caps the set of a column's values.
const mostIdentifiers = 10

// summary is what is known of one measure over some rows. Summaries form a monoid, whose zero is the zero value.
type summary struct {
	count         int
	sum, negative decimal.Decimal
	min, max      Value
	// identifiers are the least values, sorted. One more than the cap is kept, to tell that there are more.
	identifiers []Value
}

func (s summary) plus(other summary) summary {
	s.count, s.sum, s.negative = s.count+other.count, s.sum.Add(other.sum), s.negative.Add(other.negative)
	if s.min.IsNull() || !other.min.IsNull() && compareValues(other.min, s.min) < 0 {
		s.min = other.min
	}
	if compareValues(other.max, s.max) > 0 {
		s.max = other.max
	}
	merged := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(s.identifiers, other.identifiers)), compareValues))
	s.identifiers = merged[:min(len(merged), mostIdentifiers+1)]
	return s
}

// tally sums up some rows: it has a summary for each measure, or none if it is zero.
type tally struct {
	rows      int
	summaries []summary
}

func (t tally) summary(i int) summary {
	if i < len(t.summaries) {
		return t.summaries[i]
	}
	return summary{}
}

func (t tally) plus(other tally) tally {
	result := tally{rows: t.rows + other.rows, summaries: make([]summary, max(len(t.summaries), len(other.summaries)))}
	for i := range result.summaries {
		result.summaries[i] = t.summary(i).plus(other.summary(i))
	}
	return result
}

// less takes away the parts that can be taken away: the counts and the sums.
func (t tally) less(other tally) tally {
	negated := tally{rows: -other.rows}
	for _, s := range other.summaries {
		negated.summaries = append(negated.summaries, summary{count: -s.count, sum: s.sum.Neg(), negative: s.negative.Neg()})
	}
	return t.plus(negated)
}

func (t tally) isZero() bool {
	return t.rows == 0 && !slices.ContainsFunc(t.summaries, func(s summary) bool { return s.count != 0 || !s.sum.IsZero() || !s.negative.IsZero() })
}

// byUnit holds a tally for each unit. Without units, the one key is NULL.
type byUnit map[Value]tally

func (b byUnit) add(other byUnit) {
	for unit, t := range other {
		b[unit] = b[unit].plus(t)
	}
}

func (b byUnit) total() (sum tally) {
	for _, t := range b {
		sum = sum.plus(t)
	}
	return sum
}

// publisher turns tallies into results.
type publisher struct {
	measures []measure
	split    bool
}

func number(d decimal.Decimal) json.Number { return json.Number(d.String()) }

func (p publisher) sums(t tally) map[string]json.Number {
	sums := map[string]json.Number{}
	for i, m := range p.measures {
		if m.summed {
			sums[m.name] = number(t.summary(i).sum)
		}
	}
	return sums
}

func (p publisher) tally(t tally) Totals {
	totals := Totals{Rows: t.rows, Measures: p.sums(t), Summaries: map[string]Summary{}}
	for i, m := range p.measures {
		s := t.summary(i)
		published := Summary{Count: s.count, Identifiers: s.identifiers[:min(len(s.identifiers), mostIdentifiers)], More: len(s.identifiers) > mostIdentifiers}
		if m.summed {
			published.Debit, published.Credit = number(s.sum.Sub(s.negative)), number(s.negative.Neg())
		}
		if !s.min.IsNull() {
			published.Min, published.Max = &s.min, &s.max
		}
		totals.Summaries[m.name] = published
	}
	return totals
}

func (p publisher) totals(b byUnit) Totals {
	totals := p.tally(b.total())
	for _, unit := range slices.SortedFunc(maps.Keys(b), compareValues) {
		if p.split && b[unit].rows != 0 {
			totals.Units = append(totals.Units, Unit{Unit: unit, Totals: p.tally(b[unit])})
		}
	}
	return totals
}
