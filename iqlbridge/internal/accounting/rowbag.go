package accounting

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
)

// rowBag gathers rows of one table from all the references to it, so that none is
// counted twice. Equal rows cannot be told apart: the nth best fate that any
// reference has for them is taken as that of the nth copy.
type rowBag struct {
	table   string
	columns []string
	readers int
	rows    map[string]*equalRows
	// settled holds the rows by step, once all have been read.
	settled map[string][]map[string]Value
}

type equalRows struct {
	values map[string]Value
	// steps holds, for each reference, the step of each copy.
	steps map[int][]string
}

// reader takes the rows of one reference.
func (b *rowBag) reader(fields []rowflow.Field) func(step string, c *cells) {
	names, reference := fieldNames(fields), b.readers
	b.readers++
	if b.rows == nil {
		b.rows = map[string]*equalRows{}
	}
	for _, name := range names {
		if !slices.Contains(b.columns, name) {
			b.columns = append(b.columns, name)
		}
	}
	return func(step string, c *cells) {
		values := map[string]Value{}
		for i, v := range c.values(fields) {
			values[names[i]] = v
		}
		var content []byte
		for _, name := range b.columns {
			content = fmt.Appendf(content, "%d%q", values[name].form, values[name].text)
		}
		equal := b.rows[string(content)]
		if equal == nil {
			equal = &equalRows{values: values, steps: map[int][]string{}}
			b.rows[string(content)] = equal
		}
		equal.steps[reference] = append(equal.steps[reference], step)
	}
}

func (e *equalRows) farthest() (best []string) {
	for _, steps := range e.steps {
		slices.Sort(steps)
		slices.Reverse(steps)
		for i, step := range steps {
			if i == len(best) {
				best = append(best, step)
			}
			best[i] = max(best[i], step)
		}
	}
	return best
}

// pool lists the rows that got as far as one step.
func (b *rowBag) pool(step string) Pool {
	if b.settled == nil {
		b.settled = map[string][]map[string]Value{}
		for _, equal := range b.rows {
			for _, step := range equal.farthest() {
				b.settled[step] = append(b.settled[step], equal.values)
			}
		}
	}
	rows := append([]map[string]Value{}, b.settled[step]...)
	slices.SortFunc(rows, func(x, y map[string]Value) int {
		for _, name := range b.columns {
			if order := compareValues(x[name], y[name]); order != 0 {
				return order
			}
		}
		return 0
	})
	return Pool{Table: b.table, Columns: append([]string{}, b.columns...), Rows: rows}
}
