package grammar

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the statements and commands of PostgreSQL, Trino and their kin that neither query nor define tables.

// standardStatement reads the statement that a verb starts. It returns nil if Hive's grammar serves for it.
func (p *parser) standardStatement(verb string) ast.Statement {
	if !p.standard() {
		return nil
	}

	switch verb {
	case "set":
		p.words("session", "local")
		if p.Dialect.Names.SearchPath && p.words("search_path", "schema") {
			return p.setSearchPath()
		}
		return p.inert()
	case "reset":
		if p.Dialect.Names.SearchPath && p.words("search_path", "all") {
			p.searchPath = &ast.Use{Header: p.header()}
			return p.searchPath
		}
		return p.inert()
	case "import":
		if p.words("foreign schema") {
			return p.importSchema()
		}
		return p.inert()
	case "copy":
		return p.copyRows()
	case "unload":
		return p.unload()
	case "prepare":
		if p.atWords("transaction") {
			return p.inert()
		}
		p.ident()
		p.skipOptionalGroup()
		p.expectWords("as", "from")
		return p.nestedStatement()
	case "declare":
		for p.kind != lex.EOF && !p.accept(lex.For) {
			p.next()
		}
		return p.dataStatement()
	case "explain":
		return p.explain()
	case "begin", "end", "savepoint", "release", "discard", "listen", "notify", "unlisten", "checkpoint", "cluster", "reindex", "reassign",
		"security", "deallocate", "close", "move", "fetch", "load", "cancel", "analyse", "attach", "detach":
		return p.inert()
	}
	return nil
}

func (p *parser) nestedStatement() ast.Statement {
	p.enter()
	defer p.leave()
	return p.statement()
}

// explain reads EXPLAIN ANALYZE as the statement that it runs.
func (p *parser) explain() ast.Statement {
	start := p.pos
	runs := p.words("analyze", "analyse")
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		p.skipGroup()
		for i := start; i < p.pos; i++ {
			runs = runs || (p.wordAt(i, "analyze") || p.wordAt(i, "analyse")) && p.kindAt(i+1) != lex.False && !p.wordAt(i+1, "off")
		}
	}
	p.words("verbose")
	if runs {
		return p.nestedStatement()
	}
	return p.inert()
}

// setSearchPath reads what follows SET search_path.
func (p *parser) setSearchPath() ast.Statement {
	use := p.searchPathValue()
	use.Header, p.searchPath = p.header(), use
	return use
}

func (p *parser) searchPathValue() *ast.Use {
	if !p.accept(lex.To) {
		p.accept(lex.Eq)
	}
	if p.words("default", "from current") {
		return &ast.Use{}
	}
	var names []string
	for more := true; more; more = p.accept(lex.Comma) {
		names = append(names, p.aliasName().Name)
	}
	return p.useFirstOf(names)
}

// useFirstOf makes the first of some schemas current, and has the others searched. Those of the engine and of the user are left out.
func (p *parser) useFirstOf(names []string) *ast.Use {
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || name == "$user" || name == "${user}" || name == p.Dialect.Names.BuiltinDatabase || name == p.Dialect.Names.TemporaryDatabase
	})
	if len(names) == 0 {
		return &ast.Use{}
	}
	return &ast.Use{Database: names[0], Path: names[1:]}
}

// setConfig reads SELECT set_config('search_path', '...', false), as pg_dump writes it. It returns nil for any other statement.
func (p *parser) setConfig() ast.Statement {
	i := p.pos + 1
	if p.wordAt(i, p.Dialect.Names.BuiltinDatabase) {
		i += 2
	}
	if !p.wordAt(i, "set_config") || i+8 != len(p.tokens)-1 || p.textAt(i+2) != "'search_path'" || p.kindAt(i+4) != lex.String {
		return nil
	}
	value := strings.ToLower(lex.StringValue(p.textAt(i+4), &p.Dialect.Lexing))
	p.seek(i + 8)
	p.searchPath = p.useFirstOf(strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' || r == '"' }))
	p.searchPath.Header = p.header()
	return p.searchPath
}

// metaCommand reads one of psql's commands, which end with their line, if the lexer is at one.
func (p *parser) metaCommand(lexer *lex.Lexer) bool {
	start := lexer.Pos
	if p.src[start] != '\\' || !lexer.MetaCommands {
		return false
	}
	end := lex.LineEnd(p.src, start)
	line := lex.Lexer{Lexing: lexer.Lexing, Src: p.src[:end], Pos: start + 1}
	command := strings.ToLower(line.PeekWord())
	if command == "copy" && isWholeArgument(p.src, start, end) {
		end, line.Src = len(p.src), p.src
	}
	lexer.Pos = end
	switch command {
	case "copy":
		p.upToDelimiter(&line)
		p.skipData(lexer)
		return true
	case "if", "elif", "else", "endif":
		p.Branches = append(p.Branches, len(p.Statements))
	case "o", "out":
		p.output = outputOf(p.src[start+1+len(command) : end])
	}
	p.Statements = append(p.Statements, &ast.Inert{Header: ast.Header{Span: p.Text.Span(int32(start), int32(end))}, Verb: `\` + command})
	return true
}

// isWholeArgument reports whether a text starts with a \copy that its first line leaves unfinished. After psql -c, it takes all of the text.
func isWholeArgument(src string, start, end int) bool {
	line := src[start:end]
	return strings.TrimSpace(src[:start]) == "" && (strings.Count(line, "(") > strings.Count(line, ")") || !copyDirection.Matches(line))
}

var copyDirection = dialect.NewPattern(`(?i)\b(?:from|to)\s+\S`)

// skipData passes over the rows of a COPY, if one has just been read.
func (p *parser) skipData(lexer *lex.Lexer) {
	if p.dataFollows {
		lexer.SkipData()
	}
	p.dataFollows = false
}
