package macro

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

var (
	percentField = dialect.NewPattern(`%(?:\((\w+)\))?(-?)(0?)(\d*)(?:\.(\d\d?))?([sdifr%])`)
	braceField   = dialect.NewPattern(`\{\{|\}\}|\{(\w*)(?:\.([\w.]+))?(?:![rs])?(?::(?:(.?)([<>^]))?(0?)(\d*)(?:\.(\d\d?))?([sdf]?))?\}`)
)

// percentFormat is Python's % on a string.
func (r *Renderer) percentFormat(format string, operand Value) Value {
	a := Args{List: []Value{operand}}
	if list, ok := operand.(*List); ok && list.Tuple {
		a.List = list.Items
	}
	a.Named, _ = operand.(*Dict)
	next := 0
	return String(percentField().ReplaceAllStringFunc(format, func(field string) string {
		match := percentField().FindStringSubmatch(field)
		key, left, zero, width, precision, verb := match[1], match[2], match[3], match[4], match[5], match[6]
		if verb == "%" {
			return "%"
		}
		value := a.Named.Get(key)
		if key == "" {
			value = a.At(next)
			next++
		}
		align := byte('>')
		if left != "" {
			align = '<'
		}
		return r.field(value, fieldFormat{align: align, fill: zero, width: width, precision: precision, verb: verb})
	}))
}

// braceFormat is Python's str.format.
func (r *Renderer) braceFormat(format string, a Args) Value {
	next := 0
	return String(braceField().ReplaceAllStringFunc(format, func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		match := braceField().FindStringSubmatch(field)
		key, path := match[1], match[2]
		position, err := strconv.Atoi(key)
		if key == "" {
			position = next
			next++
		} else if err != nil {
			position = -1
		}
		value := a.At(position, key)
		if path != "" && value != nil {
			value = r.follow(value, String(path))
		}
		align := ">"
		if is[String](value) {
			align = "<"
		}
		return r.field(value, fieldFormat{align: cmp.Or(match[4], align)[0], fill: match[3] + match[5], width: match[6], precision: match[7], verb: match[8]})
	}))
}

type fieldFormat struct {
	align                        byte
	fill, width, precision, verb string
}

func (r *Renderer) field(value Value, f fieldFormat) string {
	if value == nil {
		return r.Unknown("format").Hole
	}
	text := value.String()
	r.Spend(len(text))
	switch x, isNumber := asFloat(value); {
	case isVague(value):
		return text
	case f.verb == "r":
		text = repr(value)
	case f.verb == "f" && isNumber:
		digits, _ := strconv.Atoi(cmp.Or(f.precision, "6"))
		text = strconv.FormatFloat(x, 'f', digits, 64)
	case f.verb == "d" && isNumber:
		text = strconv.Itoa(int(x))
	}
	width, _ := strconv.Atoi(f.width)
	return string(r.pad(text, f.align, cmp.Or(f.fill, " "), width))
}

func (r *Renderer) pad(s string, align byte, fill string, width int) String {
	missing := max(0, width-utf8.RuneCountInString(s))
	r.Spend(missing)
	r.Spend(missing * len(fill))
	before := 0
	switch align {
	case '>':
		before = missing
	case '^':
		before = missing / 2
	}
	return String(strings.Repeat(fill, before) + s + strings.Repeat(fill, missing-before))
}
