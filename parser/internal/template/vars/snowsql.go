package vars

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	// ampersand matches &{name}, <% name %> and &name, and a doubled ampersand, which stands for itself.
	ampersand = dialect.NewPattern(`&&|&\{(\w+)\}|<%\s*([\w.]+)\s*%>|&([A-Za-z_]\w*)`)
	defines   = dialect.NewPattern(`(?im)^[ \t]*!define[ \t]+(\w+)[ \t]*=[ \t]*["']?([^\r\n;"']*)`)
)

// WithoutAmpersands writes the variables of Snowflake's clients as ${name}, and carries out each !define.
// Within a string, &name is one only if it has a value or starts the string, since URLs and prose have ampersands too.
func (s *Session) WithoutAmpersands(in text.Text, settings dialect.Lexing) text.Text {
	if !strings.Contains(in.S, "&") && !strings.Contains(in.S, "<%") {
		return in
	}
	for _, m := range defines().FindAllStringSubmatch(in.S, -1) {
		// A value that is at fault is reported where it is used.
		_ = Catch(in.Whole(), func() { s.bind(m[1] + "=" + m[2]) })
	}
	var out text.Builder
	lexer, token, done := lex.Lexer{Lexing: settings, Src: in.S}, lex.Token{}, 0
	for _, m := range ampersand().FindAllStringSubmatchIndex(in.S, -1) {
		start, end := m[0], m[1]
		for int(token.End) <= start && lexer.Pos < len(in.S) {
			token = lexer.Next()
		}
		name := strings.Trim(in.S[start:end], "&{}<%> \t\r\n")
		isBare, isQuoted := m[6] >= 0, token.Kind == lex.String || token.Kind == lex.QuotedName
		if name == "" || isBare && isQuoted && start != int(token.Start)+1 && !s.has(name) {
			continue
		}
		out.Copy(&in, done, start)
		out.Put("${"+strings.TrimPrefix(name, "ctx.env.")+"}", in.Span(int32(start), int32(end)))
		done = end
	}
	out.Copy(&in, done, len(in.S))
	return out.Text()
}

func (s *Session) has(name string) (found bool) {
	// A value that is at fault is reported where it is used.
	_ = Catch(source.Span{}, func() { _, found = s.resolve(reference{name: name}) })
	return found
}
