package accounting

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// measure is one thing that a ledger sums up. Its values are always counted.
type measure struct {
	name string
	// value is counted, and has its least and greatest found if it is ranged.
	value          sqlgen.Value
	written        string
	extent         sqlgen.Extent
	summed, ranged bool
	// identifier is listed, if it has any SQL.
	identifier sqlgen.Value
	// tentative is true for text that is summed because it was asked for. If it holds no number, the sum is left out.
	tentative bool
	// fails holds where a value is lost on its way to being a number, or is "".
	fails string
}

var (
	noPlace        source.Span
	identifierName = regexp.MustCompile(`(^|[_ ])(id|key|sk|no|code)$`)
	derivedMeasure = regexp.MustCompile(`(?s)^\s*([\pL_][\pL\d_ ]*?)\s*=([^=].*|)$`)
)

// defaultMeasures gives each column the summaries that suit its type. Adding up keys would mean nothing.
func defaultMeasures(s *rowflow.Source, unit string) (list []measure) {
	names := fieldNames(s.Fields)
	for i, f := range s.Fields {
		kind := f.Value.Type.Kind
		isKey := identifierName.MatchString(f.Name) || slices.ContainsFunc(s.Keys, func(key []string) bool { return slices.Contains(key, f.Name) })
		m := measure{name: names[i], value: f.Value}
		switch {
		case f.Name == unit:
			continue
		case kind.Numeric() && !isKey:
			m = summedField(m.name, f)
		case kind == sqlgen.Date || kind == sqlgen.Timestamp:
			m.ranged = true
		case kind < sqlgen.Array && kind != sqlgen.Null:
			m.identifier = f.Value
		}
		list = append(list, m)
	}
	return list
}

func sumsOf(measures []measure) (sums []measure) {
	for _, m := range measures {
		if m.summed {
			m.ranged = false
			sums = append(sums, m)
		}
	}
	return sums
}

func summedField(name string, f rowflow.Field) measure {
	if f.Extent.Known {
		return measure{name: name, value: f.Value, extent: f.Extent, summed: true, ranged: true}
	}
	return summed(name, f.Value, f.Written)
}

func summed(name string, v sqlgen.Value, written string) measure {
	m := measure{name: name, value: sqlgen.Summable(v), written: written, summed: true, ranged: true}
	if m.value != v {
		m.fails = sqlgen.All(v.SQL+" IS NOT NULL", m.value.SQL+" IS NULL")
	}
	return m
}

// askedMeasure reads COLUMN or NAME=EXPRESSION.
func askedMeasure(scope columnScope, asked string) (measure, error) {
	name, text := "", asked
	if parts := derivedMeasure.FindStringSubmatch(asked); parts != nil {
		name, text = parts[1], parts[2]
	}
	x, err := scope.value(text)
	if err != nil {
		return measure{}, err
	}
	if name == "" {
		name = x.Name
		if name == "" {
			name = strings.TrimSpace(asked)
		}
	}
	e, v := scope.engine, x.Value
	var m measure
	switch kind := v.Type.Kind; {
	case kind.Numeric():
		m = summedField(name, x.Field)
	case kind == sqlgen.Bool || kind == sqlgen.Null:
		m = summed(name, e.Convert(v, sqlgen.Type{Kind: sqlgen.Int}, noPlace), "")
	case kind == sqlgen.Text || kind == sqlgen.Unknown:
		m = summed(name, e.Convert(v, sqlgen.Type{Kind: sqlgen.Double}, noPlace), e.Show(v))
		m.fails = sqlgen.All(v.SQL+" IS NOT NULL", m.value.SQL+" IS NULL")
		if kind == sqlgen.Text {
			m.identifier, m.tentative = v, true
		}
	default:
		m = measure{name: name, value: v, ranged: kind < sqlgen.Array}
	}
	if failures := slices.DeleteFunc(append(x.failures, m.fails), func(s string) bool { return s == "" }); len(failures) > 0 {
		m.fails = sqlgen.Any(failures...)
	}
	return m, nil
}

// choices is the measures and the unit that were asked for. Each applies to the tables that have its columns.
type choices struct {
	measures []string
	sumsOnly bool
	by       string
	// applied holds those that some table has, and columns all the columns that the tables have.
	applied map[string]bool
	columns []string
}

// of gives a source's measures and its unit, whose SQL is "" if it has none.
func (c *choices) of(s *rowflow.Source, scope columnScope) (list []measure, unit rowflow.Field, err error) {
	c.columns = append(c.columns, fieldNames(s.Fields)...)
	applies := func(flag, text string, failure error) bool {
		if _, other := errors.AsType[noColumnError](failure); failure != nil && !other && err == nil {
			err = fmt.Errorf("%s %s: %w", flag, text, failure)
		}
		c.applied[flag+text] = c.applied[flag+text] || failure == nil
		return failure == nil
	}
	if c.by != "" {
		if x, failure := scope.value(c.by); applies("--by", c.by, failure) {
			unit = x.Field
		}
	}
	if len(c.measures) == 0 && c.sumsOnly {
		return sumsOf(defaultMeasures(s, unit.Name)), unit, err
	}
	if len(c.measures) == 0 {
		return defaultMeasures(s, unit.Name), unit, err
	}
	for _, asked := range c.measures {
		m, failure := askedMeasure(scope, asked)
		i := slices.IndexFunc(list, func(other measure) bool { return other.name == m.name })
		if failure == nil && i >= 0 && list[i] != m {
			failure = fmt.Errorf("another measure of %s is also called %s", s.Table, m.name)
		}
		if applies("--measure", asked, failure) && i < 0 {
			list = append(list, m)
		}
	}
	return list, unit, err
}

// check fails if something that was asked for fits no table.
func (c *choices) check() error {
	slices.Sort(c.columns)
	columns := slices.Compact(c.columns)
	for _, asked := range c.measures {
		switch {
		case c.applied["--measure"+asked]:
		case derivedMeasure.MatchString(asked):
			return fmt.Errorf("--measure %s: no one table has all of these columns; a measure is worked out from the rows of a table, before any join", asked)
		default:
			return fmt.Errorf("--measure %s: no table that is read has this column%s", asked, hint(strings.ToLower(asked), columns))
		}
	}
	if c.by != "" && !c.applied["--by"+c.by] {
		return fmt.Errorf("--by %s: no table that is read has this column%s", c.by, hint(strings.ToLower(c.by), columns))
	}
	return nil
}
