package grammar

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Stumble is a statement that could not be read, from its First token to the one At which that showed.
type Stumble struct {
	*Input
	Tokens    []lex.Token
	First, At int
}

func (s Stumble) text(i int) string { return s.Text.S[s.Tokens[i].Start:s.Tokens[i].End] }

// isFragment reports whether a token is one variable, which may stand for any piece of SQL.
func (s Stumble) isFragment(i int) bool {
	word := s.text(i)
	return s.Tokens[i].Flags&lex.Templated != 0 && text.HoleEnd(word, 0) == len(word) && s.Holes[word[2:len(word)-1]].RunDate == nil
}

// AfterPreamble returns the token that starts a statement after a variable that starts it, as in "${settings} INSERT ...", or 0.
func (s Stumble) AfterPreamble() int {
	if next := s.First + 1; s.isFragment(s.First) && s.Tokens[next].Kind.IsWord() && startsStatement(s.text(next)) {
		return next
	}
	return 0
}

// Break returns the token at which another statement seems to start without a
// semicolon before it, or 0. Its first word may have been taken for an alias.
func (s Stumble) Break() int {
	for i := s.At; i > s.First && i >= s.At-1; i-- {
		token := s.Tokens[i]
		if token.Flags&lex.LineStart == 0 || token.Depth > 0 || !token.Kind.IsWord() || s.Tokens[i+1].Kind == lex.EOF {
			continue
		}
		switch verb := strings.ToLower(s.text(i)); verb {
		case "select", "with":
			// What is missing before a query may be UNION ALL, unless the two are set apart.
			between := s.Text.S[s.Tokens[i-1].End:token.Start]
			if max(strings.Count(between, "\n"), strings.Count(between, "\r")) > 1 || !slices.ContainsFunc(s.Tokens[s.First:i], isSelect) {
				return i
			}
		case "show", "desc", "describe", "msck", "analyze":
			return i
		default:
			if startsStatement(verb) {
				return i
			}
		}
	}
	return 0
}

func isSelect(token lex.Token) bool { return token.Kind == lex.Select }

// MissingSemicolon is the warning for a Break that has proved right.
func (s Stumble) MissingSemicolon(at int) source.Diagnostic {
	return source.Diagnostic{
		Severity: source.Warning, Code: "missing-semicolon", Span: s.Text.Span(s.Tokens[at].Start, s.Tokens[at].End),
		Message: "a new statement is taken to start here, though no semicolon ends the one before",
		Help:    "add the semicolon; an engine that is given the whole file would stop here",
	}
}

// Excuse turns a syntax error into a warning if an unbound variable at that place may hold the missing SQL.
func (s Stumble) Excuse(d *source.Diagnostic) (excused bool) {
	for i := s.At; i > s.First && i >= s.At-1 && d.Code == source.CodeSyntax; i-- {
		if !s.isFragment(i) || i < s.At && takesOneWord(s.Tokens[i-1].Kind) {
			continue
		}
		*d = source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: s.Text.Span(s.Tokens[i].Start, s.Tokens[i].End),
			Message: "a part of this statement is in the variable " + s.text(i) + ", whose value is not known", Help: helpBind,
		}
		return true
	}
	return false
}

const helpBind = "give it a value with --var, or under vars in bloodline.yaml"

// takesOneWord reports whether a variable after a token is a plain value or name.
func takesOneWord(kind lex.Kind) bool {
	return lex.Plus <= kind && kind <= lex.Ge && kind != lex.Star || kind == lex.Dot || kind == lex.Limit
}

// UpTo runs work on the tokens as if the statement ended before the one at end.
func UpTo(tokens *[]lex.Token, end int, work func()) {
	all, next := *tokens, (*tokens)[end]
	all[end], *tokens = lex.Token{Kind: lex.EOF, Start: next.Start, End: next.Start}, all[:end+1]
	defer func() { all[end], *tokens = next, all }()
	work()
}
