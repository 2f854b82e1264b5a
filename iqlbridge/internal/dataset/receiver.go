package dataset

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
)

// receiver fills a column's Values and Extent from the text that PostgreSQL sends.
type receiver struct {
	*Column
	texts *columnar.Store
	kind  columnar.Kind
	// parse gives the bits of a value that is not NULL, unless SQLite has no exact form for it.
	parse func(text []byte) (bits uint64, fits bool)
}

// newReceiver returns nil for a type that cannot be copied.
func newReceiver(c *Column, texts *columnar.Store) *receiver {
	r := &receiver{Column: c, texts: texts}
	switch name, _, _ := strings.Cut(c.Type, "("); name {
	case "bigint":
		r.kind, r.parse, c.Extent.Known = columnar.Integer, r.integer, true
	case "decimal":
		r.kind, r.parse, c.Extent.Known = columnar.Real, r.decimal, true
	case "double":
		r.kind, r.parse = columnar.Real, double
	case "boolean":
		r.kind, r.parse = columnar.Integer, boolean
	case "date", "timestamp":
		r.kind, r.parse = columnar.Text, r.moment
	case "string":
		r.kind, r.parse = columnar.Text, r.text
	default:
		return nil
	}
	return r
}

func (r *receiver) put(row int, text []byte) (fits bool) {
	if text == nil {
		r.Extent.Nulls = true
		return true
	}
	r.Values.Kinds[row] = r.kind
	r.Values.Bits[row], fits = r.parse(text)
	return fits
}

func (r *receiver) integer(text []byte) (bits uint64, fits bool) {
	units, _, fits := r.digits(text)
	return uint64(units), fits
}

// decimal gives the nearest double: both sides of its division are exact.
func (r *receiver) decimal(text []byte) (bits uint64, fits bool) {
	units, scale, fits := r.digits(text)
	return math.Float64bits(float64(units) / math.Pow10(scale)), fits
}

// digits reads -12.50 as -125 with the scale 1, and widens the Extent to hold it. NaN does not fit.
func (r *receiver) digits(text []byte) (units int64, scale int, fits bool) {
	negative := text[0] == '-'
	if negative {
		text = text[1:]
	}
	units, whole := appendDigits(0, text)
	rest := text[whole:]
	if text[0] == '0' { // of 0.5, say
		whole = 0
	}
	if len(rest) > 0 {
		if rest[0] != '.' {
			return 0, 0, false
		}
		for rest[len(rest)-1] == '0' {
			rest = rest[:len(rest)-1]
		}
		units, scale = appendDigits(units, rest[1:])
	}
	e := &r.Extent
	e.Whole, e.Scale = max(e.Whole, whole), max(e.Scale, scale)
	if negative {
		units, e.Negatives = -units, true
	}
	return units, scale, e.Whole+e.Scale <= doubleDigits
}

// appendDigits extends a number by the digits that a text starts with, and counts them.
func appendDigits(number int64, text []byte) (extended int64, count int) {
	for i, digit := range text {
		if digit < '0' || digit > '9' {
			return number, i
		}
		number = 10*number + int64(digit-'0')
	}
	return number, len(text)
}

func double(text []byte) (bits uint64, fits bool) {
	number, err := strconv.ParseFloat(string(text), 64)
	return math.Float64bits(number), err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

func boolean(text []byte) (bits uint64, fits bool) {
	if string(text) == "t" {
		return 1, true
	}
	return 0, true
}

// moment takes the years from 1 to 9999, whose texts sort as they do. Others are longer, end in BC, or are "infinity".
func (r *receiver) moment(text []byte) (bits uint64, fits bool) {
	const afterYear = len("2006")
	if len(text) < len(time.DateOnly) || text[afterYear] != '-' || bytes.HasSuffix(text, []byte("BC")) {
		return 0, false
	}
	return r.text(text)
}

func (r *receiver) text(text []byte) (bits uint64, fits bool) {
	bits, err := r.texts.KeepText(text)
	return bits, err == nil && utf8.Valid(text)
}
