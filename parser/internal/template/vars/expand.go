package vars

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Expansion is SQL with its variables filled in.
type Expansion struct {
	Text text.Text
	// Unbound lists each place where a variable has no value, or only an example's.
	Unbound []ast.Unbound
	// Faults are the places where a limit was passed.
	Faults []source.Diagnostic

	session  *Session
	in       *text.Text
	settings dialect.Lexing
	examples map[string]string
	out      text.Builder
	// done is how much of the input is in out.
	done int
	// literalByDefault is true in a token where $x or {x} is a variable only if it has a value.
	literalByDefault bool
	// brackets counts the open subscripts, within which a colon makes a slice.
	brackets int
	// dataFollows is true in a COPY whose rows come next in the text.
	dataFollows bool
	// lastFilled spares a job, which names its run date again and again, from resolving it each time.
	lastFilled filling
}

// filling is a reference as it was written, and what took its place.
type filling struct{ written, value string }

// Verbatim starts an expansion, in which nothing is filled in yet.
func (s *Session) Verbatim(in *text.Text) *Expansion {
	return &Expansion{Text: *in, session: s, in: in}
}

// Expand fills in the variables outside comments, and carries out each SET as it comes.
// moreFollows is true if the session has later texts, which a SET in this one may bear on.
func (x *Expansion) Expand(settings dialect.Lexing, moreFollows bool) {
	in := x.in
	x.settings, x.session.separate = settings, settings.SeparateNamespaces
	mayInterpolate := settings.MetaCommands && strings.ContainsAny(in.S, `:\`)
	if !mayInterpolate && !mayHoldReference(in.S) && (!moreFollows || !strings.Contains(strings.ToLower(in.S), "set")) {
		return
	}
	lexer := lex.Lexer{Lexing: settings, Src: in.S}
	previous := lex.Token{Kind: lex.EOF}
	hasPatterns := strings.Contains(in.S, "DEFINE") || strings.Contains(in.S, "define")
	nextReference, plainEnd := -1, 0
	for lexer.Pos < len(in.S) {
		if lexer.Pos > plainEnd && previous.Kind != lex.EOF && !mayInterpolate {
			plainEnd = lexer.SkipPlain()
		}
		token := lexer.Next()
		start, end := int(token.Start), int(token.End)
		if nextReference < start {
			nextReference = indexOfReference(in.S, start)
		}
		if end <= nextReference && token.Kind != lex.Set && !mayInterpolate {
			previous = token
			continue
		}
		x.literalByDefault = isLiteralByDefault(settings, token, previous) || hasPatterns && previous.End == token.Start && isQuantifier(in.S[start:])
		switch {
		case mayInterpolate && x.psql(&lexer, &token):
		case token.Kind == lex.Set && previous.Kind == lex.EOF && settings.SetDefinesVariables:
			x.set(end, lexer.Raw())
			token.Kind = lex.EOF
		case token.Kind == lex.Percent && x.placeholder(start, previous):
		case token.Kind == lex.String:
			x.scan(start, end, in.S[start:end])
		default:
			x.scan(start, end, "")
		}
		lexer.Pos, previous = max(lexer.Pos, x.done), token
	}
	if x.done > 0 {
		x.out.Copy(in, x.done, len(in.S))
		x.Text = x.out.Text()
	}
}

var startsReference = func() (table [256]bool) {
	for _, c := range referenceStarts {
		table[c] = true
	}
	return table
}()

// indexOfReference finds, from an offset on, the first character that a reference can start with, or else the end.
func indexOfReference(s string, from int) int {
	for at := from; at < len(s); at++ {
		if startsReference[s[at]] {
			return at
		}
	}
	return len(s)
}

// mayHoldReference keeps plain SQL, JSON paths such as '$.a' included, from being lexed twice.
func mayHoldReference(s string) bool {
	return strings.IndexByte(s, '{') >= 0 ||
		followedBy(s, '$', func(c byte) bool { return c == '[' || lex.IsWordByte(c) }) ||
		followedBy(s, '%', func(c byte) bool { return c == '(' || c == 's' || c == 'd' })
}

func followedBy(s string, first byte, second func(byte) bool) bool {
	for {
		at := strings.IndexByte(s, first)
		if at < 0 || at == len(s)-1 {
			return false
		}
		s = s[at+1:]
		if second(s[0]) {
			return true
		}
	}
}

func (x *Expansion) set(start, end int) {
	if start >= end {
		return
	}
	x.scan(start, end, "")
	x.lastFilled = filling{}
	span := x.in.Span(int32(start), int32(end))
	// Whatever is at fault here has just been reported by scan.
	_ = Catch(span, func() { x.session.bind(x.in.S[start:end]) })
}

// placeholder replaces a %s that cannot be a remainder, and reports whether there was one.
func (x *Expansion) placeholder(at int, previous lex.Token) bool {
	s := x.in.S
	if nameEnd(s, at+1) != at+2 || s[at+1] != 's' && s[at+1] != 'd' {
		return false
	}
	switch previous.Kind {
	case lex.Word, lex.QuotedName, lex.Number, lex.RParen, lex.RBracket, lex.End:
		return false
	case lex.Eq, lex.Ne, lex.Lt, lex.Le, lex.Gt, lex.Ge, lex.Comma, lex.LParen, lex.Like, lex.Limit, lex.Offset, lex.Between:
		x.replace(at, at+2, "?")
	default:
		x.replace(at, at+2, x.unbound(ast.TemplatePart{Variable: s[at : at+2]}, x.in.Span(int32(at), int32(at+2))))
	}
	return true
}

// scan replaces the references that start in a token. quoted is the token if it is a string.
func (x *Expansion) scan(at, end int, quoted string) {
	s := x.in.S
	for at < end {
		at = indexOfReference(s[:end], at)
		if at == end {
			return
		}
		if x.settings.TaggedDollars && s[at] == '$' {
			if tag := lex.DollarTag(s[at:end]); tag != "" {
				at += len(tag)
				continue
			}
		}
		if ref, ok := referenceAt(s, at); ok && (quoted == "" || ref.end < end) && x.substitute(at, ref, quoted) {
			at = ref.end
		} else {
			at++
		}
	}
}

// substitute replaces one reference, unless it turns out not to be one.
func (x *Expansion) substitute(at int, ref reference, quoted string) bool {
	written, span := x.in.S[at:ref.end], x.in.Span(int32(at), int32(ref.end))
	value, replaced := "", true
	x.session.at = span
	if last := &x.lastFilled; written == last.written {
		x.replace(at, ref.end, last.value)
		return true
	}
	unbound := len(x.Unbound)
	fault := Catch(span, func() {
		filled, ok := x.value(written, ref)
		if !ok && ref.weak && (x.literalByDefault || !plausible(x.in.S, at, ref, quoted)) {
			replaced = false
			return
		}
		if !ok {
			value = x.unbound(x.session.describe(written, ref), span)
			return
		}
		value = x.finish(filled, span)
		if n := len(value); quoted != "" && n > 1 && value[0] == quoted[0] && value[n-1] == quoted[0] {
			value = value[1 : n-1] // both the value and its place have quotes
		}
	})
	if fault != nil {
		x.Faults = append(x.Faults, *fault)
		value = x.session.hole(ast.TemplatePart{Variable: Bare(ref.name)})
	}
	// Only a hole is remembered: it is short, has no quotes, and so is the same wherever it stands.
	if isHole := strings.HasPrefix(value, "${") && text.HoleEnd(value, 0) == len(value); isHole && !ref.weak && fault == nil && len(x.Unbound) == unbound {
		x.lastFilled = filling{written: written, value: value}
	}
	if replaced {
		x.replace(at, ref.end, value)
	}
	return replaced
}

// value resolves a reference. A variable that a host could not bind gets a second chance here.
func (x *Expansion) value(written string, ref reference) (string, bool) {
	if part, ok := x.session.env.Part(written); ok && part.RunDate != nil {
		return written, true
	} else if ok {
		ref.name = part.Variable
	}
	return x.session.resolve(ref)
}

// finish turns the marks and the references that are left in a value into holes.
func (x *Expansion) finish(value string, span source.Span) string {
	return replaceReferences(value, func(written string, ref reference) string {
		return x.unbound(x.session.describe(written, ref), span)
	})
}

func (x *Expansion) unbound(part ast.TemplatePart, span source.Span) string {
	if part.RunDate == nil {
		if x.examples == nil {
			x.examples = usageExamples(x.in.S, x.settings)
		}
		if part.Text == "" {
			part.Text = x.examples[Bare(part.Variable)]
		}
		x.Unbound = append(x.Unbound, ast.Unbound{Span: span, Name: x.session.env.tidy(part.Variable), Example: part.Text})
	}
	return x.session.hole(part)
}

func (x *Expansion) replace(start, end int, value string) {
	if x.done == 0 {
		x.out.Grow(len(x.in.S) + len(value))
	}
	x.out.Copy(x.in, x.done, start)
	x.out.Put(value, x.in.Span(int32(start), int32(end)))
	x.done = end
}

// Parameter gives the value of Spark's :name, which may be a hole.
func (x *Expansion) Parameter(name string, span source.Span) (value string) {
	fault := Catch(span, func() {
		filled, ok := x.session.resolve(reference{name: name})
		if !ok {
			filled = x.session.env.Unknown(name)
		}
		value = x.finish(filled, span)
	})
	if fault != nil {
		x.Faults = append(x.Faults, *fault)
	}
	return value
}

// isQuantifier reports whether a text starts as the {2} of a row pattern does.
func isQuantifier(s string) bool { return len(s) > 1 && s[0] == '{' && lex.IsDigit(s[1]) }
