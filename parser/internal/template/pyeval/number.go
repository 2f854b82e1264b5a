package pyeval

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has the functions of numbers by which programs make names, as in f"p{share * 100:03.0f}".

// layoutSpec takes a specification apart: its filler, side, zero, width, digits after the point and type.
var layoutSpec = dialect.NewPattern(`^:(?:(.)?([<>]))?(0)?(\d{0,2})(?:\.(\d))?([sdf%]?)$`)

// laidOut renders a constant with the width and the digits that a specification asks for.
func (e *Evaluator) laidOut(v *Value, spec string, span source.Span) text.Text {
	written, m := e.Render(v, span), layoutSpec().FindStringSubmatch(spec)
	number, _, isNumber := fractions(v, NewInt(0))
	if m == nil && isNumber {
		return text.At(e.Env.Unknown(written.S+spec), span)
	} else if m == nil {
		return written
	}
	filler, side := cmp.Or(m[1], m[3], " "), m[2]
	width, _ := strconv.Atoi(m[4])
	digits, err := strconv.Atoi(m[5])
	switch {
	case err != nil || !isNumber:
	case m[6] == "%":
		written = text.At(strconv.FormatFloat(100*number, 'f', digits, 64)+"%", span)
	default:
		written = text.At(strconv.FormatFloat(number, 'f', digits, 64), span)
	}
	if len(written.S) >= width {
		return written
	}
	padding := text.At(strings.Repeat(filler, width-len(written.S)), span)
	if side == ">" || side == "" && (isNumber || filler == "0") {
		return text.Join(padding, written)
	}
	return text.Join(written, padding)
}

// numberFunction calls round, chr, ord or format on constants, or returns nil.
func (e *Evaluator) numberFunction(call *Call) *Value {
	first := call.Arg(0)
	if !isFixed(first) {
		return nil
	}
	number, _, isNumber := fractions(first, NewInt(0))
	switch letters := []rune(first.Str()); {
	case call.Method == "round" && isNumber && len(call.All()) == 1 && math.Abs(number) < math.MaxInt32:
		return NewInt(int(math.RoundToEven(number)))
	case call.Method == "chr" && first.Is(Int):
		return NewString(text.At(string(rune(first.Int)), call.Span))
	case call.Method == "ord" && len(letters) == 1:
		return NewInt(int(letters[0]))
	case call.Method == "format" && call.Path == "format":
		return NewString(e.formatted(first, ":"+call.Arg(1).Str(), call.Span))
	}
	return nil
}
