package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Addend is a number that is to be added up.
type Addend struct {
	Value
	// Written is the text that it was read from, or "".
	Written string
	Extent  Extent
}

// Extent is what all the numbers of a stored column have in common, if that is Known.
type Extent struct {
	Known bool
	// Whole and Scale are the most digits before and after the point. Together they fit a double.
	Whole, Scale int
	// Negatives and Nulls are false if there are none.
	Negatives, Nulls bool
}

// Fits reports whether a cast to a type would change none of the numbers.
func (x Extent) Fits(t Type) bool {
	switch t.Kind {
	case Int:
		return x.Known && x.Scale == 0 && t.Size == 0
	case Decimal:
		return x.Known && x.Scale <= t.Scale && (t.Size == 0 || x.Whole <= t.Size-t.Scale)
	}
	return x.Known && t.Kind == Double
}

// MayBeNegative is false if no number is.
func (x Extent) MayBeNegative() bool { return !x.Known || x.Negatives }

// MayBeNull is false if every row has a number.
func (x Extent) MayBeNull() bool { return !x.Known || x.Nulls }

// limbs counts a number in units of the last digit that any has. It rounds by arithmetic, which is far quicker than round.
func (x Extent) limbs(number Value) []Limb {
	units := number.SQL
	switch {
	case number.Type.Kind == Int:
	case x.Negatives:
		units = fmt.Sprintf("CAST(%[1]s * 1e%[2]d + CASE WHEN %[1]s < 0 THEN -0.5 ELSE 0.5 END AS INTEGER)", units, x.Scale)
	default:
		units = fmt.Sprintf("CAST(%s * 1e%d + 0.5 AS INTEGER)", units, x.Scale)
	}
	if x.Whole+x.Scale > limbDigits {
		return halves(units, int32(-x.Scale))
	}
	return []Limb{{SQL: units, Exponent: int32(-x.Scale), When: ""}}
}

// Limb is one part of a number. The number is the total of each limb times ten to its Exponent.
type Limb struct {
	SQL      string
	Exponent int32
	// When, unless it is "", is false for the rows whose limb is nothing. It spares working the limb out.
	When string
}

// SumWhere adds up a value over the rows that pass some tests, any of which may be "".
func (e Engine) SumWhere(sql string, tests ...string) string {
	tests = slices.DeleteFunc(tests, func(test string) bool { return test == "" })
	if len(tests) == 0 {
		return "sum(" + sql + ")"
	}
	return fill(e.pick("sum($1) FILTER (WHERE $2)", "sum($1) FILTER (WHERE $2)", "sum(CASE WHEN $2 THEN $1 END)"), sql, All(tests...))
}

// Split extends a relation so that each of some numbers in it is a few limbs, which the engine adds up without error.
func (p *Program) Split(r *Relation, numbers []Addend) (*Relation, [][]Limb) {
	limbs := make([][]Limb, len(numbers))
	var stages [3][]Item
	for i, n := range numbers {
		switch {
		case p.Engine != SQLite:
			limbs[i] = []Limb{{SQL: p.Engine.exactNumber(n.Value, n.Written), Exponent: 0, When: ""}}
		case n.Extent.Known:
			limbs[i] = n.Extent.limbs(n.Value)
		case n.Type.Kind == Int:
			limbs[i] = halves(n.SQL, 0)
		default: // most amounts are a whole number of millionths; the others go digit by digit
			millionths, text, digits := p.NewName("millionths"), p.NewName("text"), p.NewName("digits")
			stages[0] = append(stages[0], Item{Name: millionths, SQL: fill(
				"CASE WHEN abs($1) < 1e9 AND round($1 * 1e6) / 1e6 = $1 AND coalesce(length($2), 0) <= 16 THEN CAST(round($1 * 1e6) AS INTEGER) END",
				n.SQL, cmp.Or(n.Written, "NULL"))})
			stages[1] = append(stages[1], Item{Name: text, SQL: "CASE WHEN " + millionths + " IS NULL THEN " + exactText(n) + " END"})
			stages[2] = append(stages[2], Item{Name: digits, SQL: "CASE WHEN " + text + " IS NOT NULL THEN " + paddedDigits(text) + " END"})
			limbs[i] = append(halves(millionths, -6), digitLimbs(digits, n.SQL)...)
		}
	}
	for _, items := range stages {
		if len(items) > 0 {
			r.Fenced = true
			r = p.Extend("digits", r, items...)
			r.Fenced = true
		}
	}
	return r, limbs
}

// halves splits an integer, since SQLite's sum stops at 64 bits.
func halves(sql string, exponent int32) []Limb {
	return []Limb{{
		SQL:      sql + " % 1000000000",
		Exponent: exponent,
		When:     "",
	}, {
		SQL:      sql + " / 1000000000",
		Exponent: exponent + limbDigits,
		When:     sql + " NOT BETWEEN -999999999 AND 999999999",
	}}
}

// SQLite has no decimal type, so numbers are added up nine digits at a time.
const (
	limbDigits     = 9
	wholeDigits    = 27
	fractionDigits = 18
)

// exactText writes a number's digits for SQLite, from its text if there is one: a double holds only 15 of them.
func exactText(n Addend) string {
	sql := fill("printf('%.*f', max(0, $2 - length(ltrim(CAST($1 AS INTEGER), '-0'))), $1)", n.SQL, strconv.Itoa(doubleDigits))
	if n.Written != "" {
		sql = fill("CASE WHEN $1 GLOB '*[eE]*' OR $1 GLOB '*.$3*' THEN $2 ELSE trim($1) END", n.Written, sql, strings.Repeat("?", keptDigits(n.Type)+1))
	}
	return "CASE WHEN " + n.SQL + " IS NOT NULL THEN ltrim(" + sql + ", '+-') END"
}

func keptDigits(t Type) int {
	if t.Kind == Decimal {
		return min(t.Scale, fractionDigits)
	}
	return fractionDigits
}

// paddedDigits lines up the digits of an exactText.
func paddedDigits(text string) string {
	return fill("(substr('$2' || substr($1, 1, instr($1 || '.', '.') - 1), -$3) || substr(substr($1, instr($1 || '.', '.') + 1) || '$2', 1, $4))",
		text, strings.Repeat("0", wholeDigits), strconv.Itoa(wholeDigits), strconv.Itoa(fractionDigits))
}

func digitLimbs(digits, number string) []Limb {
	var limbs []Limb
	for start := 0; start < wholeDigits+fractionDigits; start += limbDigits {
		limbs = append(limbs, Limb{
			SQL:      fmt.Sprintf("sign(%s) * CAST(substr(%s, %d, %d) AS INTEGER)", number, digits, start+1, limbDigits),
			Exponent: int32(wholeDigits - start - limbDigits),
			When:     digits + " IS NOT NULL",
		})
	}
	return limbs
}

// Summable is NULL for a double that no engine could add up exactly: NaN, an infinity or one of more than 20 digits.
func Summable(v Value) Value {
	if v.Type.Kind == Double {
		v.SQL = fill("CASE WHEN abs($1) < 1e20 THEN $1 END", v.SQL)
	}
	return v
}

// exactNumber converts a number to a type that an engine other than SQLite adds up without error.
func (e Engine) exactNumber(v Value, written string) string {
	switch {
	case v.Type.Kind == Double && written != "":
		return fill("CASE WHEN $1 IS NOT NULL THEN "+e.pick("", "round(CAST($2 AS numeric), 18)", "CAST($2 AS DECIMAL(38,18))")+" END", v.SQL, written)
	case v.Type.Kind == Double && e == Postgres:
		return e.round(v.SQL, doubleDigits)
	case v.Type.Kind == Double:
		return e.fixedPoint(v.SQL)
	case v.Type.Kind == Unknown && e.Native():
		return "CAST(" + v.SQL + " AS DECIMAL(38,15))"
	case e.Native():
		return "CAST(" + v.SQL + " AS DECIMAL(38," + strconv.Itoa(v.Type.Scale) + "))"
	}
	return v.SQL
}
