package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// The characters that a backslash escapes in each kind of text. In a bare word it escapes any.
const (
	escapedBare    = ""
	escapedQuoted  = "$`\"\\\n"
	escapedHeredoc = "$`\\\n"
)

func (c *script) word(w *syntax.Word) text.Text {
	if w == nil {
		return text.Text{}
	}
	return c.parts(w.Parts, escapedBare)
}

func (c *script) parts(parts []syntax.WordPart, escaped string) text.Text {
	c.enter()
	defer c.leave()
	var b text.Builder
	for _, part := range parts {
		before := b.Len()
		switch part := part.(type) {
		case *syntax.Lit:
			c.literal(&b, part, escaped)
		case *syntax.SglQuoted:
			start, end := c.bounds(part)
			start += strings.IndexByte(c.src.S[start:end], '\'') + 1
			b.Copy(&c.src, start, end-1)
		case *syntax.DblQuoted:
			b.Append(c.parts(part.Parts, escapedQuoted))
		case *syntax.ParamExp:
			b.Insert(c.parameter(part), c.span(part))
		case *syntax.CmdSubst:
			c.substitution(&b, part)
		case *syntax.ArithmExp:
			if n, ok := c.arithmetic(part.X); ok {
				b.Put(strconv.Itoa(n), c.span(part))
			} else {
				b.Put(c.env.Unknown(c.source(part)), c.span(part))
			}
		default:
			b.Put(c.env.Unknown(c.source(part)), c.span(part))
		}
		c.env.Spend(b.Len() - before)
	}
	return b.Text()
}

func (c *script) literal(b *text.Builder, lit *syntax.Lit, escaped string) {
	done, end := c.bounds(lit)
	if escaped == escapedHeredoc {
		end = c.heredocEnd(lit)
	}
	for i := done; i+1 < end; i++ {
		if next := c.src.S[i+1]; c.src.S[i] == '\\' && (escaped == escapedBare || strings.IndexByte(escaped, next) >= 0) {
			b.Copy(&c.src, done, i)
			if next != '\n' {
				b.Put(c.src.S[i+1:i+2], c.src.Span(int32(i), int32(i+2)))
			}
			done, i = i+2, i+1
		}
	}
	b.Copy(&c.src, done, end)
}

// heredocEnd is the end of a literal in a here-document, whose own end may take in the closing word.
func (c *script) heredocEnd(lit *syntax.Lit) int {
	start, end := c.bounds(lit)
	if strings.HasSuffix(c.src.S[start:end], lit.Value[strings.LastIndexByte(lit.Value, '\n')+1:]) && !strings.HasSuffix(lit.Value, "\n") && lit.Value != "" {
		return end
	}
	return start + strings.LastIndexByte(c.src.S[start:end], '\n') + 1
}

func (c *script) substitution(b *text.Builder, s *syntax.CmdSubst) {
	// Whoever writes `order` inside a string of SQL means the name, and has forgotten the backslashes.
	start, end := c.bounds(s)
	if name := strings.Trim(c.source(s), "`"); s.Backquotes && !strings.ContainsAny(name, " $/") && c.functions[name] == nil && c.inSQL(start) {
		b.Copy(&c.src, start, end)
		return
	}
	c.substituting++
	printed := c.block(s.Stmts).printed
	c.substituting--
	if trimmed := strings.TrimRight(printed.S, "\n"); trimmed != "" {
		b.Insert(printed.Slice(0, len(trimmed)), c.span(s))
	}
}

// inSQL reports whether an offset follows what a name in SQL follows, and not an assignment.
func (c *script) inSQL(at int) bool {
	return at > 0 && strings.IndexByte(" \t\n,.(", c.src.S[at-1]) >= 0
}

// variable gives the value of a variable, or its mark.
func (c *script) variable(name string, span source.Span) text.Text {
	if mark := "${" + name + "}"; vars.HasMark(mark) {
		return text.At(mark, span)
	}
	if given, ok := c.env.Given(name); ok {
		return text.At(given, span)
	}
	if value, ok := c.scope.Get(name); ok {
		return *value
	}
	if _, inCall := c.scope.Get("#"); inCall && name != "0" && lex.IsDigit(name[0]) {
		return text.Text{}
	}
	return text.At(c.env.Unknown(name), span)
}

// elements gives the words of "$@" or "${array[@]}", if they are known.
func (c *script) elements(p *syntax.ParamExp) ([]text.Text, bool) {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return nil, false
	}
	name, index := "", p.Param.Value
	if w, ok := p.Index.(*syntax.Word); ok {
		name, index = p.Param.Value, w.Lit()
	}
	if index != "@" && index != "*" {
		return nil, false
	}
	return c.array(name)
}

func (c *script) parameter(p *syntax.ParamExp) text.Text {
	span := c.span(p)
	unknown := func() text.Text { return text.At(c.env.Unknown(c.source(p)), span) }
	if elements, ok := c.elements(p); ok {
		return joinWords(elements)
	}
	if p.Param == nil || p.Param.Value == "" || p.Excl || p.Length {
		return unknown()
	}
	name := p.Param.Value
	if p.Index != nil {
		i, ok := c.arithmetic(p.Index)
		if !ok {
			return unknown()
		}
		name = elementName(name, i)
	}
	value := c.variable(name, span)
	if p.Slice == nil && p.Repl == nil && p.Exp == nil {
		return value
	}
	if changed, ok := c.modify(p, name, value); ok {
		return changed
	}
	return unknown()
}

// modify works out ${x:-default}, ${x//-/}, ${x:0:7} and their kin.
func (c *script) modify(p *syntax.ParamExp, name string, value text.Text) (text.Text, bool) {
	date, isDate := c.env.DateOf(value.S)
	fixed := !vars.HasMark(value.S)
	switch {
	case p.Repl != nil:
		old, replacement, count := c.word(p.Repl.Orig).S, c.word(p.Repl.With), 1
		if p.Repl.All {
			count = -1
		}
		if changed, ok := rundate.Replace(date, old, replacement.S, count); isDate && ok {
			return text.At(c.env.Date(name, changed), c.span(p)), true
		}
		if old != "" && !strings.ContainsAny(old, "*?[") && !c.env.IsUnknown(value.S) && !isDate && !vars.MayCutMark(value.S, old) {
			c.env.Spend(strings.Count(value.S, old) * (len(replacement.S) + vars.StepCost))
			return value.Replace(old, replacement, count), true
		}
	case p.Slice != nil:
		start, startKnown := c.arithmetic(p.Slice.Offset)
		length, lengthKnown := c.arithmetic(p.Slice.Length)
		if p.Slice.Length == nil {
			length = len(value.S) + len(date.Pattern)
		}
		if !startKnown || !lengthKnown || start < 0 || length < 0 {
			break
		}
		if part, ok := rundate.Slice(date, start, start+length); isDate && ok {
			return text.At(c.env.Date(name, part), c.span(p)), true
		}
		return value.Slice(min(start, len(value.S)), min(start+length, len(value.S))), fixed
	default:
		return c.expansion(p.Exp, name, value)
	}
	return value, false
}

var fixedDay = regexp.MustCompile(`^(19|20)\d\d-?[01]\d-?[0-3]\d$`)

func (c *script) expansion(e *syntax.Expansion, name string, value text.Text) (text.Text, bool) {
	switch op := strings.TrimPrefix(e.Op.String(), ":"); op {
	case "-", "=":
		if fallback := c.word(e.Word); value.S == "" || c.env.IsUnknown(value.S) && fallback.S != "" {
			if value.S != "" && fixedDay.MatchString(fallback.S) { // no scheduler runs a job for the same day every time
				fallback = text.At(c.env.Mark(ast.TemplatePart{Variable: name, Text: fallback.S}), c.span(e.Word))
			}
			value = fallback
		}
		if op == "=" {
			c.set(name, func() text.Text { return value })
		}
		return value, true
	case "+":
		return c.word(e.Word), value.S != ""
	case "?", "^", "^^", ",", ",,":
		return value, true
	}
	return value, false
}

// arithmetic works out sums and products of whole numbers. A missing expression is 0.
func (c *script) arithmetic(e syntax.ArithmExpr) (n int, ok bool) {
	c.enter()
	defer c.leave()
	switch e := e.(type) {
	case nil:
		return 0, true
	case *syntax.Word:
		s := c.word(e).S
		if syntax.ValidName(s) {
			s = c.variable(s, c.span(e)).S
		}
		n, err := strconv.ParseInt(s, 10, 32)
		return int(n), err == nil
	case *syntax.ParenArithm:
		return c.arithmetic(e.X)
	case *syntax.UnaryArithm:
		n, ok = c.arithmetic(e.X)
		return -n, ok && e.Op == syntax.Minus
	case *syntax.BinaryArithm:
		x, xKnown := c.arithmetic(e.X)
		y, yKnown := c.arithmetic(e.Y)
		n, ok = map[syntax.BinAritOperator]int{syntax.Add: x + y, syntax.Sub: x - y, syntax.Mul: x * y}[e.Op]
		return n, ok && xKnown && yKnown
	}
	return 0, false
}
