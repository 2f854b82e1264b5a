package pyeval

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Render gives the text of a value. What has no place in the file is put at span.
func (e *Evaluator) Render(v *Value, span source.Span) text.Text {
	switch v.Kind {
	case String:
		return v.Text
	case None:
		return text.At("None", span)
	case Bool:
		return text.At([...]string{"False", "True"}[v.Int], span)
	case Int:
		return text.At(strconv.Itoa(v.Int), span)
	case Date:
		return text.At(e.Env.Date(v.Name, v.Date()), span)
	case Hosted:
		if shown := v.Object.Method((&Call{Span: span}).Send(v, Show)); shown.Is(String) {
			return shown.Text
		}
	case List:
		// As a tuple is written: the way in which lists get into an IN.
		e.Enter()
		defer e.Leave()
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			items[i] = e.Render(item, span).S
			if item.Is(String) {
				items[i] = "'" + items[i] + "'"
			}
			e.Env.Spend(len(items[i]))
		}
		return text.At("("+strings.Join(items, ", ")+")", span)
	}
	mark := e.Env.Unknown(v.Name)
	if v.isOutside() {
		mark = e.Env.Argument(v.Name)
	}
	if v.date != nil {
		mark = e.Env.Estimate(mark, *v.date)
	}
	e.noteRows(mark, v.Rows)
	return text.At(mark, span)
}

// template works out a string, with the fields in it.
func (e *Evaluator) template(n *syntax.Node) *Value {
	if only := n.Kid(0); len(n.Kids) == 1 && only.Is(syntax.Literal) && only.Text != "" && !strings.Contains(only.Text, `\`) {
		e.Env.Spend(len(only.Text))
		return NewString(e.Source.Slice(int(only.Start), int(only.End)))
	}
	var b text.Builder
	for _, part := range n.Kids {
		switch {
		case part.Kind == syntax.Field:
			span := e.Span(part)
			b.Insert(e.formatted(e.Evaluate(part.Kids[0]), part.Name, span), span)
		case part.Has(syntax.Escaped) && strings.Contains(part.Text, `\`):
			b.Append(unescape(new(e.Source.Slice(int(part.Start), int(part.End)))))
		default:
			b.Copy(e.Source, int(part.Start), int(part.End))
		}
	}
	e.Env.Spend(b.Cost())
	return NewString(b.Text())
}

func unescape(t *text.Text) text.Text {
	var b text.Builder
	done := 0
	for i := 0; i+1 < len(t.S); i++ {
		if t.S[i] != '\\' {
			continue
		}
		value, width := "", 2
		if t.S[i+1] == '\'' || t.S[i+1] == '"' {
			value = t.S[i+1 : i+2]
		} else if t.S[i+1] != '\n' {
			r, _, rest, err := strconv.UnquoteChar(t.S[i:], 0)
			if err != nil {
				continue
			}
			value, width = string(r), len(t.S)-i-len(rest)
		}
		b.Copy(t, done, i)
		b.Put(value, t.Span(int32(i), int32(i+width)))
		done, i = i+width, i+width-1
	}
	b.Copy(t, done, len(t.S))
	return b.Text()
}

// fields fills in the braces of str.format.
func (e *Evaluator) fields(t *text.Text, value func(expression Code) *Value) text.Text {
	var b text.Builder
	s, done := t.S, 0
	for i := 0; i < len(s); i++ {
		switch end := vars.MarkEnd(s, i); {
		case end > 0:
			i = end - 1
		case strings.HasPrefix(s[i:], "{{"), strings.HasPrefix(s[i:], "}}"):
			b.Copy(t, done, i+1)
			done, i = i+2, i+1
		case s[i] == '{':
			code, stop, closed := Scan(t, i+1, func(rest string) bool {
				return rest[0] == '}' || rest[0] == ':' || rest[0] == '!' && !strings.HasPrefix(rest, "!=")
			})
			width := strings.IndexByte(s[stop:], '}')
			e.Env.Spend(stop - i + max(width, 0))
			if !closed || width < 0 {
				e.Env.Spend(len(s) - stop)
				continue
			}
			span := t.Span(int32(i), int32(stop+width+1))
			b.Copy(t, done, i)
			cost := b.Cost()
			b.Insert(e.formatted(value(code), s[stop:stop+width], span), span)
			e.Env.Spend(b.Cost() - cost)
			done, i = stop+width+1, stop+width
		}
	}
	b.Copy(t, done, len(s))
	e.Env.Spend(len(s))
	return b.Text()
}

// formatted renders a value by a specification such as "!r", ":02d" or ":%Y%m%d".
func (e *Evaluator) formatted(v *Value, spec string, span source.Span) text.Text {
	padded := strings.HasPrefix(spec, ":02") || strings.HasPrefix(spec, ":0>2")
	date, isDate := e.Env.DateOf(v.Str())
	switch {
	case v.Is(Date) && strings.HasPrefix(spec, ":"):
		return e.Render(e.strftime(v, spec[1:], v.Name, span), span)
	case isFixedDate(v) && strings.HasPrefix(spec, ":"):
		return e.Render(e.Send((&Call{Span: span}).Send(v, "strftime", NewString(text.Text{S: spec[1:]}))), span)
	case isDate && padded && len(date.Pattern) == 1:
		part, _ := e.Env.Part(v.Str())
		return e.dateText(part.Variable, date, date.Pattern+date.Pattern, span).Text
	case isFixed(v) && strings.HasPrefix(spec, ":"):
		return e.laidOut(v, spec, span)
	case spec == "!r" && !v.Is(Int) && !v.Is(List):
		return text.At("'"+e.Render(v, span).S+"'", span)
	}
	return e.Render(v, span)
}

// format is str.format.
func (e *Evaluator) format(t *text.Text, call *Call) *Value {
	next := 0
	if e.JVM && !strings.Contains(t.S, "{0}") {
		return e.percentFormat(t, NewList(call.Args...))
	}
	return NewString(e.fields(t, func(field Code) *Value {
		digits, name, _ := strings.Cut(field.String(), ".")
		if position, err := strconv.Atoi(digits); err == nil && call.Arg(position) != nil && name != "" { // 0.name would be read as a number
			value := call.Arg(position)
			for step := range strings.SplitSeq(name, ".") {
				value = e.attribute(value, step, Site{text: value.Name + "." + step, span: field.Span()})
			}
			return value
		}
		position, err := strconv.Atoi(field.At(0))
		if len(field.Tokens) == 0 {
			position, err = next, nil
			next++
		}
		if err == nil {
			if call.Arg(position) != nil {
				return e.within(call.Arg(position), field.From(1))
			}
			return &Value{Name: strconv.Itoa(position)}
		}
		return e.named(call.Named, field)
	}))
}

// named looks a field up among keyword arguments. The user's value for its name wins.
func (e *Evaluator) named(arguments *Value, field Code) *Value {
	name, value := field.At(0), arguments.Get(field.At(0))
	if value == nil && (arguments.Name == "locals()" || arguments.Name == "globals()" || arguments.Name == "vars()") {
		return e.Eval(field)
	}
	if value == nil {
		value = &Value{Rows: e.UnlistedRows(arguments)}
	}
	return e.within(e.nameAfter(name, e.preferred(name, value, field.Span())), field.From(1))
}

// within follows the .name and [key] after the first word of a field.
func (e *Evaluator) within(value *Value, steps Code) *Value {
	for i := 0; i+1 < len(steps.Tokens); i += 2 {
		site := Site{text: value.Name + steps.Cut(0, i+2).String(), span: steps.Span()}
		if steps.At(i) == "." {
			value = e.attribute(value, steps.At(i+1), site)
			continue
		}
		value = e.subscript(value, NewString(text.Text{S: steps.At(i + 1)}), value.Name, site)
		i++
	}
	return value
}

// percentFormat is the operator % on a string.
func (e *Evaluator) percentFormat(t *text.Text, arguments *Value) *Value {
	positional := arguments.Items
	if !arguments.Is(List) {
		positional = []*Value{arguments}
	}
	var b text.Builder
	s, done := t.S, 0
	for i := 0; i+1 < len(s); i++ {
		if s[i] != '%' {
			continue
		}
		key, at := Code{}, i+1
		if s[at] == '(' {
			key, at, _ = Scan(t, at+1, func(rest string) bool { return !lex.IsWordByte(rest[0]) })
			at++
		}
		flags := min(at, len(s))
		for at < len(s) && (lex.IsDigit(s[at]) || s[at] == '.') {
			at++
		}
		if at >= len(s) || strings.IndexByte("%sdifr", s[at]) < 0 {
			continue
		}
		value := &Value{Name: s[i : at+1]}
		switch {
		case s[at] == '%':
			value = NewString(text.Text{S: "%"})
		case len(key.Tokens) > 0:
			value = e.named(arguments, key)
		case len(positional) > 0:
			value, positional = positional[0], positional[1:]
		}
		spec := ":" + s[flags:at]
		if s[at] == 'r' {
			spec = "!r"
		} else if spec == ":" {
			spec = ""
		}
		span := t.Span(int32(i), int32(at+1))
		b.Copy(t, done, i)
		cost := b.Cost()
		b.Insert(e.formatted(value, spec, span), span)
		e.Env.Spend(b.Cost() - cost)
		done, i = at+1, at
	}
	b.Copy(t, done, len(s))
	e.Env.Spend(len(s))
	return NewString(b.Text())
}

func (e *Evaluator) dateText(name string, date ast.RunDate, pattern string, span source.Span) *Value {
	date.Pattern = pattern
	return NewString(text.At(e.Env.Date(name, date), span))
}

func (e *Evaluator) strftime(date *Value, format, name string, span source.Span) *Value {
	written, ok := rundate.Strftime(date.Date(), format)
	if !ok {
		return &Value{Name: name}
	}
	return e.dateText(name, written, written.Pattern, span)
}
