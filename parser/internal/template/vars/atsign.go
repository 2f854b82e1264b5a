package vars

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	// tableAfterAt matches the part of FROM @project.@dataset.t that is before the table's own name.
	tableAfterAt = dialect.NewPattern("(?i)\\b(?:from|join|into|table|view|update|exists|using|merge)\\s+(?:`?@\\w+`?\\.)+")
	atQualifier  = dialect.NewPattern("@(\\w+)`?\\.")
)

// WithoutAtSigns writes as ${name} each @name that stands for a database, as it does for OHDSI's SqlRender.
// No engine takes a parameter there, but for Snowflake, where it is a stage.
func WithoutAtSigns(in text.Text, settings dialect.Lexing) text.Text {
	if settings.Stages || !strings.Contains(in.S, "@") {
		return in
	}
	databases := map[string]bool{}
	for _, table := range tableAfterAt().FindAllString(in.S, -1) {
		if strings.Count(table, "@") == strings.Count(table, "`@") { // `@a`.t is a name that an engine takes
			continue
		}
		for _, m := range atQualifier().FindAllStringSubmatch(table, -1) {
			databases[m[1]] = true
		}
	}
	if len(databases) == 0 {
		return in
	}
	var out text.Builder
	lexer, token, done := lex.Lexer{Lexing: settings, Src: in.S}, lex.Token{}, 0
	for _, m := range atQualifier().FindAllStringSubmatchIndex(in.S, -1) {
		start, end, name := m[0], m[3], in.S[m[2]:m[3]]
		for int(token.End) <= start && lexer.Pos < len(in.S) {
			token = lexer.Next()
		}
		if databases[name] && token.Kind != lex.String {
			out.Copy(&in, done, start)
			out.Put("${"+name+"}", in.Span(int32(start), int32(end)))
			done = end
		}
	}
	out.Copy(&in, done, len(in.S))
	return out.Text()
}
