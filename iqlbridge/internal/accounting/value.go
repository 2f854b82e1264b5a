package accounting

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// Value is one value of a row. The zero value is NULL.
type Value struct {
	form form
	text string
}

// form is how a value is written in JSON. Values sort by it first.
type form uint8

const (
	nullForm form = iota
	boolForm
	numberForm
	textForm
)

// valueOf reads what an engine showed of a value of some kind.
func valueOf(cell sql.NullString, kind sqlgen.Kind) Value {
	switch {
	case !cell.Valid:
		return Value{}
	case kind == sqlgen.Bool && (cell.String == "true" || cell.String == "false"):
		return Value{form: boolForm, text: cell.String}
	case kind.Numeric():
		const longest = 400 // a larger exponent is no double's, and would be dear to write out
		if n, err := decimal.NewFromString(strings.TrimSpace(cell.String)); err == nil && max(n.Exponent(), -n.Exponent()) < longest {
			return Value{form: numberForm, text: n.StringFixed(max(0, -n.Exponent()))}
		}
	}
	return Value{form: textForm, text: cell.String}
}

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return v.form == nullForm }

// IsNumber reports whether the value is a number.
func (v Value) IsNumber() bool { return v.form == numberForm }

// String writes the value without quotes.
func (v Value) String() string {
	if v.IsNull() {
		return "NULL"
	}
	return v.text
}

// MarshalJSON writes a number or a boolean bare, and NULL as null.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.form {
	case nullForm:
		return []byte("null"), nil
	case textForm:
		return json.Marshal(v.text)
	}
	return []byte(v.text), nil
}

func compareValues(a, b Value) int {
	if a.IsNumber() && b.IsNumber() && a.text != b.text {
		x, _ := strconv.ParseFloat(a.text, 64) // valueOf has checked both
		y, _ := strconv.ParseFloat(b.text, 64)
		if x != y {
			return cmp.Compare(x, y)
		}
		return cmp.Or(decimal.RequireFromString(a.text).Cmp(decimal.RequireFromString(b.text)), cmp.Compare(a.text, b.text))
	}
	return cmp.Or(cmp.Compare(a.form, b.form), cmp.Compare(a.text, b.text))
}

// cells is what is still to be read of one row of a result. Every query gives text.
type cells struct {
	rest []sql.NullString
	// err is the first cell that was not what it should be.
	err error
}

func (c *cells) next() sql.NullString {
	cell := c.rest[0]
	c.rest = c.rest[1:]
	return cell
}

// amount reads a sum, which is NULL if there was nothing to add up.
func (c *cells) amount() decimal.Decimal {
	n, err := decimal.NewFromString(cmp.Or(c.next().String, "0"))
	c.err = cmp.Or(c.err, err)
	return n
}

func (c *cells) count() int { return int(c.amount().IntPart()) }

// values reads a row that asStored has selected.
func (c *cells) values(fields []rowflow.Field) []Value {
	row := make([]Value, len(fields))
	for i, field := range fields {
		row[i] = valueOf(c.next(), field.Value.Type.Kind)
	}
	return row
}

// asStored selects fields as their table has them, so that a value which failed its cast still shows.
func asStored(e sqlgen.Engine, fields []rowflow.Field) []string {
	list := make([]string, len(fields))
	for i, field := range fields {
		list[i] = asText(e, cmp.Or(field.Written, e.Show(field.Raw))) + " AS " + field.Value.SQL + "_shown" + strconv.Itoa(i+1)
	}
	return list
}

func asText(e sqlgen.Engine, sql string) string {
	return e.Plain(sql, sqlgen.Type{Kind: sqlgen.Text}).SQL
}

// fieldNames numbers the repeats of a name.
func fieldNames(fields []rowflow.Field) []string {
	names, taken := make([]string, len(fields)), map[string]bool{}
	for i, field := range fields {
		names[i] = claimName(taken, field.Name)
	}
	return names
}

func claimName(taken map[string]bool, wanted string) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
