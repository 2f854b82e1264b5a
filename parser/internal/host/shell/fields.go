package shell

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// fields gives the arguments that words come to.
func (c *script) fields(words []*syntax.Word) []text.Text {
	var fields []text.Text
	for _, w := range words {
		if w == nil || len(w.Parts) == 0 {
			continue
		}
		only := w.Parts[0]
		quoted, isQuoted := only.(*syntax.DblQuoted)
		if isQuoted && len(quoted.Parts) == 1 {
			only = quoted.Parts[0]
		}
		if p, ok := only.(*syntax.ParamExp); ok && len(w.Parts) == 1 {
			if elements, ok := c.elements(p); ok {
				fields = append(fields, elements...)
				continue
			}
		}
		value := c.word(w)
		_, isParameter := only.(*syntax.ParamExp)
		_, isSubstitution := only.(*syntax.CmdSubst)
		switch {
		case strings.Contains(w.Lit(), "{"):
			fields = append(fields, c.braces(value)...)
		case isQuoted || !isParameter && !isSubstitution || isSQL(value.S):
			// SQL stays whole even without quotes, as whoever left them out meant it to.
			fields = append(fields, value)
		default:
			fields = append(fields, splitWords(value)...)
		}
	}
	return fields
}

func splitWords(t text.Text) []text.Text {
	var words []text.Text
	at := 0
	for word := range strings.FieldsSeq(t.S) {
		at += strings.Index(t.S[at:], word)
		words = append(words, t.Slice(at, at+len(word)))
		at += len(word)
	}
	return words
}

func joinWords(words []text.Text) text.Text {
	var b text.Builder
	for i, word := range words {
		if i > 0 {
			b.Put(" ", word.Span(0, 0))
		}
		b.Append(word)
	}
	return b.Text()
}

func isSQL(s string) bool { return host.LooksLikeSQL(s) || strings.HasPrefix(s, contentOf) }

// braces expands a word with one {a,b} or {1..7}.
func (c *script) braces(word text.Text) []text.Text {
	before, rest, _ := strings.Cut(word.S, "{")
	inside, after, _ := strings.Cut(rest, "}")
	choices := strings.Split(inside, ",")
	if from, to, ok := strings.Cut(inside, ".."); ok {
		choices = c.braceRange(from, to)
	} else if len(choices) == 1 {
		return []text.Text{word}
	}
	words := make([]text.Text, len(choices))
	for i, choice := range choices {
		c.env.Spend(len(word.S))
		words[i] = text.At(before+choice+after, word.Whole())
	}
	return words
}

// braceRange expands {1..7}, {07..01} or {1..7..2}.
func (c *script) braceRange(from, rest string) []string {
	to, step, _ := strings.Cut(rest, "..")
	step = strings.TrimPrefix(cmp.Or(step, "1"), "-")
	first, _ := strconv.Atoi(from)
	if last, _ := strconv.Atoi(to); last < first {
		step = "-" + step
	}
	width := 0
	if len(from) > 1 && from[0] == '0' || len(to) > 1 && to[0] == '0' {
		width = max(len(from), len(to))
	}
	return c.sequence(from, step, to, width)
}

// sequence counts from one number to another. A count that is long or not known is one mark.
func (c *script) sequence(from, by, to string, width int) []string {
	first, firstErr := strconv.ParseInt(from, 10, 32)
	step, stepErr := strconv.ParseInt(by, 10, 32)
	last, lastErr := strconv.ParseInt(to, 10, 32)
	if firstErr != nil || stepErr != nil || lastErr != nil || step == 0 || (last-first)/step >= branch.MaxRoundsOfLoop {
		return []string{c.env.Unknown(from + ".." + to)}
	}
	var numbers []string
	for n := first; step > 0 && n <= last || step < 0 && n >= last; n += step {
		numbers = append(numbers, fmt.Sprintf("%0*d", width, n))
	}
	return numbers
}
