package grammar

import (
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// setCatalog tells the statement SET CATALOG x from a setting of that name.
var setCatalog = regexp.MustCompile(`^(?i)catalog\s+[^=\s;]`)

// clientCommand reads a command whose text is not SQL, if the lexer is at one.
func (p *parser) clientCommand(lexer *lex.Lexer) bool {
	if p.standard() && (p.src[lexer.Pos] != '!' || !p.has(dialect.Stages)) {
		return p.metaCommand(lexer)
	}
	start := lexer.Pos
	verb := "!"
	if p.src[start] != '!' {
		verb = lexer.PeekWord()
		if len(verb) > len("delete") {
			return false
		}
		verb = p.fold(verb)
	}
	lexer.Pos += len(verb)
	rest := lexer.Pos
	lexer.Skip()
	object := lexer.PeekWord()
	setsCatalog := verb == "set" && setCatalog.MatchString(p.src[lexer.Pos:])
	lexer.Pos = start
	if setsCatalog || !p.isClientCommand(verb, object) {
		return false
	}
	var end int
	if verb == "!" {
		// Beeline's commands end with the line.
		for end = start; end < len(p.src) && strings.IndexByte(";\r\n", p.src[end]) < 0; {
			end++
		}
		lexer.Pos = end
	} else {
		end = lexer.Raw()
	}
	header := ast.Header{Span: p.Text.Span(int32(start), int32(end))}
	if key, value, ok := strings.Cut(p.src[rest:end], "="); ok && verb == "set" {
		key = strings.ToLower(strings.Trim(key, " \t\r\n`"))
		p.Statements = append(p.Statements, &ast.Set{Header: header, Key: key, Value: strings.TrimSpace(value)})
		switch key {
		case "hive.support.quoted.identifiers", "spark.sql.ansi.doublequotedidentifiers":
			value = strings.TrimSpace(value)
			lexer.QuotesNames = lex.Spells(value, "standard") || lex.Spells(value, "true")
		}
	} else {
		p.Statements = append(p.Statements, &ast.Inert{Header: header, Verb: verb})
	}
	return true
}

func (p *parser) isClientCommand(verb, object string) bool {
	switch verb {
	case "!", "dfs", "reset", "source":
		return true
	case "set":
		object = strings.ToLower(object)
		_, declared := p.constants[object+declaredMark]
		return object != "var" && object != "variable" && !declared
	case "add", "list", "delete":
		resource := strings.TrimSuffix(strings.ToLower(object), "s")
		return resource == "jar" || resource == "file" || resource == "archive"
	}
	return false
}

func (p *parser) statement() ast.Statement {
	if p.kind == lex.Select && p.Dialect.Names.SearchPath {
		if use := p.setConfig(); use != nil {
			return use
		}
		if p.cronJob() {
			return p.inert()
		}
		if alter := p.addColumnByCall(); alter != nil {
			return alter
		}
	}
	switch p.kind {
	case lex.Select, lex.With, lex.From, lex.Insert, lex.Update, lex.Delete, lex.LParen, lex.Values, lex.Table, lex.Map, lex.Reduce:
		return p.dataStatement()
	}
	if p.tokens[p.pos].Flags&lex.Templated != 0 {
		p.dynamic("the statement starts with "+p.textAt(p.pos)+", whose value is not known", helpBind)
	}
	if !p.kind.IsWord() {
		p.unexpected("a statement")
	}
	verb := p.lowerAt(p.pos)
	if verb == "merge" || verb == "upsert" {
		return p.dataStatement()
	}
	p.next()
	if statement := p.extension().statement(p, verb); statement != nil {
		return statement
	}
	if statement := p.standardStatement(verb); statement != nil {
		return statement
	}
	if statement := p.definition(verb); statement != nil {
		return statement
	}
	switch verb {
	case "use":
		return p.use()
	case "set":
		if p.peek(1) != lex.Eq && p.words("catalog") {
			return p.useCatalog()
		}
		return p.set()
	case "declare":
		return p.declare()
	case "execute":
		return p.execute()
	case "prepare":
		p.ident()
		p.expect(lex.From)
		return p.dataStatement()
	case "apply":
		p.expectWords("changes")
		return p.applyChanges()
	case "call":
		return p.callProcedure()
	case "repl":
		p.seek(p.pos - 1)
		panic(failure{anyTable: true, Diagnostic: source.Diagnostic{
			Severity: source.Error, Code: source.CodeUnsupported, Span: p.tokenSpan(p.pos),
			Message: "REPL is not supported, so what it reads and writes is not known",
		}})
	case "msck", "repair":
		return p.repair()
	case "analyze", "refresh", "optimize", "vacuum":
		return p.maintenance(verb)
	case "show", "describe", "desc", "explain", "uncache", "clear", "grant", "revoke",
		"deny", "lock", "unlock", "commit", "rollback", "start", "abort", "kill", "reload", "comment",
		"invalidate", "compute", "compile", "exit", "quit", "reset", "fsck", "reorg", "disable", "enable",
		"restore", "convert", "generate", "remove", "list", "sync", "undrop":
		return p.inert()
	}
	p.seek(p.pos - 1)
	p.unexpected("a statement such as SELECT, INSERT or CREATE")
	return nil
}

// definition reads the statements that define, fill or empty tables. It returns nil for any other verb.
func (p *parser) definition(verb string) ast.Statement {
	switch verb {
	case "create", "replace":
		return p.create()
	case "alter":
		return p.alter()
	case "drop":
		return p.drop()
	case "cache":
		return p.cache()
	case "truncate":
		return p.truncate()
	case "load":
		return p.load()
	case "copy":
		return p.copyInto()
	case "import":
		return p.importTable()
	case "export":
		return p.exportTable()
	}
	return nil
}

// inert passes over the rest of a statement that moves no data. It will not
// pass over a write that only lacks a semicolon before it.
func (p *parser) inert() *ast.Inert {
	verb := p.lowerAt(p.first)
	for ; p.kind != lex.EOF; p.next() {
		inList := p.pos > p.first && p.kindAt(p.pos-1) == lex.Comma || p.pos == p.first+1 // as of privileges
		newLine := p.tokens[p.pos].Flags&lex.LineStart != 0 && verb != "explain" && (!inList || verb != "grant" && verb != "revoke")
		if p.kind == lex.Unclosed || newLine && (p.atWords("insert into") || p.atWords("insert overwrite") ||
			verb != "show" && (p.atWords("create table") || p.atWords("create external")) || p.atWords("use") && p.peek(1).IsName() || p.kind == lex.Select && p.tokens[p.pos].Depth == 0 && verb != "grant" && verb != "revoke") {
			p.unexpected("the end of the statement")
		}
	}
	inert := &ast.Inert{Header: p.header(), Verb: verb}
	if verb == "create" || verb == "alter" {
		inert.Collation = DefaultCollation(&p.Input, p.tokens[p.first:])
	}
	return inert
}

func (p *parser) use() ast.Statement {
	if p.peek(1).IsName() || p.peek(1) == lex.String {
		if p.words("catalog") {
			return p.useCatalog()
		}
		p.words("database", "schema", "namespace")
	}
	start := p.pos
	parts := p.dotted()
	database := p.TableName(p.since(start), parts)
	use := &ast.Use{Header: p.header(), Database: p.databaseName(database.Name), Guessed: database.Guessed}
	use.Catalog = catalog.Name{Database: database.Catalog, Table: database.Database}.Short()
	return use
}

// useCatalog reads the name after USE CATALOG or SET CATALOG, which go to that catalog's default database.
func (p *parser) useCatalog() ast.Statement {
	start := p.pos
	part := p.aliasName()
	name := p.TableName(p.since(start), []ast.Ident{part})
	return &ast.Use{Header: p.header(), Catalog: name.Name, Database: p.Dialect.Names.DefaultDatabase, Guessed: name.Guessed}
}
