package vars

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// isLiteralByDefault reports whether a token may hold $x or {x} by the dialect's own rules: as a parameter, a hidden column, or an array.
func isLiteralByDefault(settings dialect.Lexing, token, previous lex.Token) bool {
	switch token.Kind {
	case lex.Variable:
		return settings.TaggedDollars
	case lex.Word:
		return settings.Stages
	case lex.QuotedName:
		return settings.DollarNames
	case lex.String:
		compared := lex.Eq <= previous.Kind && previous.Kind <= lex.Ge || previous.Kind == lex.Between || previous.Kind == lex.And
		return settings.OpenOperators && !compared
	}
	return false
}

// psql carries out \set, and replaces :name, :'name' and :"name". It reports whether it has dealt with the token.
func (x *Expansion) psql(lexer *lex.Lexer, token *lex.Token) bool {
	start := int(token.Start)
	switch token.Kind {
	case lex.LBracket:
		x.brackets++
	case lex.RBracket:
		x.brackets--
	case lex.EOF:
		x.brackets = 0
		if x.dataFollows {
			lexer.SkipData()
		}
		x.dataFollows = false
	case lex.Word:
		x.dataFollows = x.dataFollows || lex.Spells(x.in.S[start:token.End], "stdin")
	case lex.Colon:
		return x.brackets <= 0 && x.interpolate(lexer, token)
	case lex.Stray:
		command := strings.ToLower(lexer.PeekWord())
		if x.in.S[start] != '\\' || command == "copy" {
			return false
		}
		end := lex.LineEnd(x.in.S, start)
		if command == "set" {
			x.psqlSet(lexer.Pos+len(command), end)
		}
		lexer.Pos, token.Kind = end, lex.EOF
		return true
	}
	return false
}

// interpolate replaces the variable that starts at a colon, and turns the token into what stands in its place.
func (x *Expansion) interpolate(lexer *lex.Lexer, colon *lex.Token) bool {
	s, at := x.in.S, int(colon.Start)
	if at+1 == len(s) || at > 0 && (s[at-1] == '\'' || s[at-1] == '"') {
		return false
	}
	if quote := s[at+1]; quote == '\'' || quote == '"' {
		end := nameEnd(s, at+2)
		if end == len(s) || s[end] != quote || !IsName(s[at+2:end]) {
			return false
		}
		x.replace(at, at+1, "")
		x.substitute(at+2, reference{end: end, name: s[at+2 : end]}, s[at+1:end+1])
		lexer.Pos, colon.Kind = end+1, lex.String
		return true
	}
	end := nameEnd(s, at+1)
	if !IsName(s[at+1 : end]) {
		return false
	}
	colon.Kind = lex.Word
	return x.substitute(at, reference{end: end, name: s[at+1 : end]}, "")
}

var psqlArgument = dialect.NewPattern("'(?:[^'\\\\]|\\\\.|'')*'|`[^`]*`|:'\\w+'|:\\w+|[^\\s'`]+")

// psqlSet gives a variable the value that its arguments make when they are joined.
func (x *Expansion) psqlSet(start, end int) {
	arguments := psqlArgument().FindAllString(x.in.S[start:end], -1)
	if len(arguments) == 0 {
		return
	}
	name := arguments[0]
	var value strings.Builder
	for _, argument := range arguments[1:] {
		switch {
		case argument[0] == '\'':
			value.WriteString(lex.Unquote(argument, true))
		case argument[0] == '`': // the output of a command
			value.WriteString(x.session.env.Unknown(name))
		case strings.HasPrefix(argument, ":'"):
			value.WriteString("'${" + strings.Trim(argument, ":'") + "}'")
		case argument[0] == ':' && IsName(argument[1:]):
			value.WriteString("${" + argument[1:] + "}")
		default:
			value.WriteString(argument)
		}
	}
	span := x.in.Span(int32(start), int32(end))
	x.lastFilled = filling{}
	if fault := Catch(span, func() { x.session.bind(name + "=" + value.String()) }); fault != nil {
		x.Faults = append(x.Faults, *fault)
	}
}
