package dataset

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Extent is what all the numbers of a column have in common. Most columns hold short numbers,
// which need no check against their declared type and can be added up as plain integers.
type Extent struct {
	// Known is false for a column that holds text, or a number with more digits than a double is sure to hold.
	Known bool
	// Whole and Scale are the most digits before and after the point.
	Whole, Scale int
	// Negatives and Nulls are false if there are none.
	Negatives, Nulls bool
}

const doubleDigits = 15

// exceeded is a condition for the rows in which a column lies outside its extent. Text sorts after every number.
func (e Extent) exceeded(c Column) string {
	limit := "0" + strings.Repeat("9", e.Whole) // the greatest number within it
	if e.Scale > 0 {
		limit += "." + strings.Repeat("9", e.Scale)
	}
	least, half := "0", "0.5"
	if e.Negatives {
		least, half = "-"+limit, "CASE WHEN $ < 0 THEN -0.5 ELSE 0.5 END"
	}
	rounded := "CAST($ AS INTEGER)"
	if e.Scale > 0 { // arithmetic is far quicker than round
		rounded = fmt.Sprintf("CAST($ * 1e%[1]d + %[2]s AS INTEGER) / 1e%[1]d", e.Scale, half)
	}
	test := "+$ NOT BETWEEN " + least + " AND " + limit + " OR +$ IS NOT +" + rounded
	if !e.Nulls {
		test += " OR $ IS NULL"
	}
	test = strings.ReplaceAll(test, "$", c.SQL)
	if c.Written != "" {
		test += fmt.Sprintf(" OR length(%s) > %d", c.Written, doubleDigits+1)
	}
	return "(" + test + ")"
}

// including widens an extent to hold a value as the driver gives it.
func (e Extent) including(value any) Extent {
	var number float64
	switch v := value.(type) {
	case nil:
		e.Nulls = true
		return e
	case int64:
		number = float64(v)
	case float64:
		number = v
	default:
		return Extent{}
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(number), 'f', -1, 64), ".")
	e.Whole = max(e.Whole, len(strings.TrimPrefix(whole, "0")))
	e.Scale = max(e.Scale, len(fraction))
	e.Negatives = e.Negatives || number < 0
	if e.Whole+e.Scale > doubleDigits {
		return Extent{}
	}
	return e
}

// findExtents surveys the columns that are declared as numbers, in one pass over a SQLite table.
func (d *Dataset) findExtents(ctx context.Context, t *Description) error {
	var numbers []*Column
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Type != "string" && sqliteForms[narrowestForm(c.Type)].misfit != "" {
			c.Extent.Known = true
			numbers = append(numbers, c)
		}
	}
	const most = 50 // each widening compiles the tests anew
	for some := range slices.Chunk(numbers, most) {
		for from, more := int64(math.MinInt64), true; more; {
			var err error
			some = slices.DeleteFunc(slices.Clone(some), func(c *Column) bool { return !c.Extent.Known })
			if from, more, err = d.widen(ctx, t, some, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// widen finds the first row, from a given one on, that exceeds the extents of some columns, and widens them to hold it.
func (d *Dataset) widen(ctx context.Context, t *Description, columns []*Column, from int64) (row int64, found bool, err error) {
	if len(columns) == 0 {
		return 0, false, nil
	}
	values, exceeds := make([]any, len(columns)), make([]bool, len(columns))
	items, targets := []string{t.RowID}, []any{&row}
	var tests []string
	for i, c := range columns {
		tests = append(tests, c.Extent.exceeded(*c))
		items = append(items, "+"+c.SQL, tests[i]+" IS TRUE")
		targets = append(targets, &values[i], &exceeds[i])
	}
	rows, err := d.Conn.QueryContext(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s >= ? AND (%s) ORDER BY 1 LIMIT 1",
		strings.Join(items, ", "), t.SQL, t.RowID, strings.Join(tests, " OR ")), from)
	if err != nil {
		return 0, false, err
	}
	defer rows.Close()
	if !rows.Next() {
		return 0, false, rows.Err()
	}
	if err := rows.Scan(targets...); err != nil {
		return 0, false, err
	}
	for i, c := range columns {
		if !exceeds[i] {
			continue
		}
		wider := c.Extent.including(values[i])
		if wider == c.Extent { // it was written with too many digits
			wider = Extent{}
		}
		c.Extent = wider
	}
	return row, true, nil
}
