package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// eachStatement calls visit with the start and the end of each statement, its semicolon included.
func eachStatement(sql string, visit func(start, end int)) {
	lexer := lex.Lexer{Lexing: dialect.Default.Lexing, Src: sql}
	for lexer.Skip(); lexer.Pos < len(sql); lexer.Skip() {
		start := lexer.Pos
		verb := strings.ToLower(lexer.PeekWord())
		switch {
		case sql[start] == '!' || sql[start] == '\\':
			lexer.Pos = lex.LineEnd(sql, start)
		case verb == "set" || verb == "source" || verb == "add" || verb == "dfs":
			lexer.Raw()
		default:
			lexer.Statement(nil)
		}
		lexer.Pos = max(lexer.Pos, start+1)
		visit(start, lexer.Pos)
	}
}

// sourceCommand is a statement that runs another file.
type sourceCommand struct {
	path       string
	start, end int
	// isSQL is true if it is no command of a client, and the grammar would leave a gap for it.
	isSQL bool
}

var sourcePattern = dialect.NewPattern(`(?i)^(?:source|!run|!source|!load|\\\.|\\ir?|\\include(?:_relative)?)[ \t]+['"]?([^\s;'"]+)['"]?[ \t]*(?:[;\r\n]|$)`)

// executeFrom matches Snowflake's way to run a file by its path from the one that it stands in. A file on a stage need not be the repository's.
var executeFrom = dialect.NewPattern(`(?i)^execute\s+immediate\s+from\s+'([^'@\s]+)'`)

var beginsBlock = dialect.NewPattern(`(?i)\bbegin\b`)

var connectCommand = dialect.NewPattern(`(?im)^[ \t]*!connect[ \t]+["']?jdbc:\w+://[^/;\s]*/([\w${}]*)[^\r\n]*`)

// withoutConnects turns Beeline's !connect into a USE of the database in its URL.
func withoutConnects(sql text.Text) text.Text {
	if !strings.Contains(sql.S, "!connect") {
		return sql
	}
	for _, m := range connectCommand().FindAllStringSubmatch(sql.S, -1) {
		if m[1] != "" && m[1] != "default" {
			start := int32(strings.Index(sql.S, m[0]))
			sql = sql.Replace(m[0], text.At("USE "+m[1]+";", sql.Span(start, start)), 1)
		}
	}
	return sql
}

// sourceCommands finds Hive's and MySQL's source, Beeline's !run, psql's \i and Snowflake's EXECUTE IMMEDIATE FROM.
func sourceCommands(sql string) (commands []sourceCommand) {
	if !startsLine(sql, "source ") && !startsLine(sql, "SOURCE ") && !ContainsAny(sql, "!run", "!source", "!load", "IMMEDIATE FROM", "immediate from") && !startsLine(sql, `\. `) && !startsLine(sql, `\i`) {
		return nil
	}
	mayBeInBlock := false
	eachStatement(sql, func(start, end int) {
		if m := sourcePattern().FindStringSubmatch(sql[start:end]); m != nil {
			commands = append(commands, sourceCommand{path: m[1], start: start, end: end})
		}
		if m := executeFrom().FindStringSubmatch(sql[start:end]); m != nil {
			commands = append(commands, sourceCommand{path: m[1], start: start, end: end, isSQL: true})
			mayBeInBlock = mayBeInBlock || beginsBlock.Matches(sql[:start])
		}
	})
	// A template cannot be cut between its tags, nor a block before its END, so their files are taken to run at the end.
	if mayBeInBlock || strings.Contains(sql, "{%") {
		for i := range commands {
			commands[i].end, commands[i].isSQL = len(sql), false
		}
	}
	return commands
}

// startsLine reports whether a word stands at the start of a line, or after a semicolon.
func startsLine(sql, word string) bool {
	for at := 0; ; at++ {
		n := strings.Index(sql[at:], word)
		if n < 0 {
			return false
		}
		at += n
		if before := strings.TrimRight(sql[:at], " \t"); before == "" || strings.ContainsAny(before[len(before)-1:], ";\r\n") {
			return true
		}
	}
}

var (
	setsUp    = dialect.NewPattern(`(?i)^(?:use|\\?set|declare)\b`)
	temporary = dialect.NewPattern(`(?i)^(?:create\s+(?:or\s+replace\s+)?temp(?:orary)?\s+(?:view|table)\s+(?:if\s+not\s+exists\s+)?|cache\s+(?:lazy\s+)?table\s+)([^\s(]+)`)
	inserts   = dialect.NewPattern(`(?i)^insert\s+(?:into|overwrite)\s+(?:table\s+)?([^\s(]+)`)
)

// SessionState keeps the statements that later ones in a session depend on: USE, SET, and those that make or fill temporary objects.
func SessionState(sql string) string {
	var state strings.Builder
	var temporaries []string
	eachStatement(sql, func(start, end int) {
		const enough = 300
		head := sql[start:min(end, start+enough)]
		made, filled := temporary().FindStringSubmatch(head), inserts().FindStringSubmatch(head)
		if made != nil {
			temporaries = append(temporaries, strings.ToLower(made[1]))
		}
		if made != nil || setsUp.Matches(head) || filled != nil && slices.Contains(temporaries, strings.ToLower(filled[1])) {
			state.WriteString(strings.TrimSuffix(sql[start:end], ";") + "\n;\n")
		}
	})
	return state.String()
}

func (c *Connection) sessionState() string {
	for _, piece := range c.pending {
		c.state += SessionState(cmp.Or(piece.State, piece.Text.S))
	}
	c.pending = nil
	return c.state
}
