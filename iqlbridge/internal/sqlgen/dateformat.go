package sqlgen

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

func (t *Translator) formatDate(c *rel.Call) Value {
	return t.formatTime(t.as(t.Expr(c.Args[0]), Timestamp, c.Span), c)
}

// formatDateAs translates a call of one argument that is short for date_format with a pattern.
func (t *Translator) formatDateAs(c *rel.Call, pattern string) Value {
	spelledOut := *c
	spelledOut.Args = []rel.Expr{c.Args[0], &rel.Literal{Span: c.Span, Kind: ast.String, Value: pattern}}
	return t.formatDate(&spelledOut)
}

// patternPiece is a text in quotes, a field, or a text that needs no quotes.
var patternPiece = regexp.MustCompile(`'[^']+'|y+|M+|d+|E+|H+|m+|s+|[^A-Za-z'#{}\[\]]+`)

// formatTime writes a timestamp in the pattern that is a call's second argument.
func (t *Translator) formatTime(v Value, c *rel.Call) Value {
	e, pattern := t.Engine, t.constant(c.Args[1], "the pattern of "+c.Name)
	refuse := func() { e.cannot(c.Span, c.Name+" with the pattern "+pattern) }
	if t.spec().Dates.Notation != datefmt.Java {
		refuse()
	}
	if e.Native() {
		return Of(Text, "date_format("+v.SQL+", "+e.Quote(pattern)+")")
	}
	if sql := e.formatNumbers(v.SQL, pattern); sql != "" {
		return Of(Text, sql)
	}
	pieces := patternPiece.FindAllString(pattern, -1)
	if strings.Join(pieces, "") != pattern || strings.Contains(pattern, "''") {
		refuse()
	}
	for i, piece := range pieces {
		pieces[i] = e.formatPiece(v.SQL, piece)
		if pieces[i] == "" {
			refuse()
		}
	}
	return Of(Text, "CASE WHEN "+v.SQL+" IS NOT NULL THEN "+e.Concat(pieces...)+" END")
}

// formatNumbers is the engine's own formatting, or "" for a pattern with more than padded numbers and punctuation.
func (e Engine) formatNumbers(timestamp, pattern string) string {
	notation, template := datefmt.ToChar, "to_char($1, $2)"
	if e == SQLite {
		notation, template = datefmt.Strftime, "strftime($2, $1)"
	}
	converted, ok := datefmt.Convert(pattern, notation)
	if !ok {
		return ""
	}
	return fill(template, timestamp, e.Quote(converted))
}

// formatPiece writes one patternPiece, or gives "".
func (e Engine) formatPiece(timestamp, piece string) string {
	part := func(name string) string { return fill(functions[name][0].template(e), timestamp) }
	named := func(number string, count int, name func(n int) string) string {
		choice := "CASE " + number
		for n := 1; n <= count; n++ {
			text := name(n)
			if len(piece) <= len("Jan") {
				text = text[:len("Jan")]
			}
			choice += " WHEN " + strconv.Itoa(n) + " THEN " + e.Text(text).SQL
		}
		return choice + " END"
	}
	switch piece {
	case "yy":
		return "substr(" + e.formatNumbers(timestamp, "yyyy") + ", 3)"
	case "M", "d", "H", "m", "s":
		return e.Show(e.Plain(e.formatNumbers(timestamp, piece+piece), Type{Kind: Int}))
	case "MMM", "MMMM":
		return named(part("month"), 12, func(n int) string { return time.Month(n).String() })
	case "E", "EE", "EEE", "EEEE":
		return named(part("dayofweek"), 7, func(n int) string { return time.Weekday(n - 1).String() })
	}
	if strings.ContainsAny(piece[:1], "yMdEHms") {
		return e.formatNumbers(timestamp, piece)
	}
	return e.Text(strings.Trim(piece, "'")).SQL
}
