// Package mysql parses MySQL. It is the only package that imports TiDB's parser.
//
// That parser keeps no ends of nodes, gives up on a whole input at its first
// error, and lacks DELIMITER, routines and parts of MySQL 8. So our lexer cuts
// the script into statements, and those into pieces that TiDB reads one at a
// time: a SELECT block, an UPDATE, a DELETE or a list of expressions. TiDB gives
// the shape of each piece, and our tokens give its names, values and spans.
package mysql

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

type parser struct {
	grammar.Input
	grammar.Output
	routine
	src string
	// tokens are those of one statement, and pos is the first that has not been read.
	tokens []lex.Token
	pos    int
	// first is where the statement starts, after the heads of any blocks, and tables are the names seen since.
	first  int
	tables []ast.TableName
	depth  int
	// piece is what TiDB's tree is being converted for.
	piece *piece
	// into is where the query sends its rows, if it has an INTO.
	into *destination
	// foreignKeys are those of the CREATE TABLE or ALTER TABLE so far.
	foreignKeys []ast.ForeignKey
	// callsRoutine is true if the statement calls a function that the engine does not supply.
	callsRoutine bool
	// newRow is how ON DUPLICATE KEY UPDATE speaks of the row that was to be inserted.
	newRow *rowAlias

	database string
	// strings holds what each variable has been set to since it was last prepared.
	strings map[string][]ast.Expr
	// preparations holds the statements that each PREPARE has read, by its name.
	preparations map[string][]ast.Statement
	// prepared is true inside the string of a PREPARE.
	prepared bool
}

// Parse reads every statement. One that cannot be read becomes an ast.Failed.
func Parse(in grammar.Input) grammar.Output {
	return (&parser{Input: in}).script()
}

func (p *parser) script() grammar.Output {
	p.src, p.strings, p.preparations = p.Text.S, map[string][]ast.Expr{}, map[string][]ast.Statement{}
	lexer := lex.Lexer{Lexing: p.Dialect.Lexing, Src: p.src}
	for lexer.Skip(); lexer.Pos < len(p.src); lexer.Skip() {
		if p.clientCommand(&lexer) {
			continue
		}
		p.tokens = lexer.Statement(p.tokens[:0])
		for p.pos = 0; p.kind() != lex.EOF; {
			p.guarded()
		}
		p.followSQLMode(&lexer)
		if len(p.blocks) == 0 || lexer.Delimiter != "" && strings.HasPrefix(p.src[p.tokens[p.last()].Start:], lexer.Delimiter) {
			p.leaveRoutine()
		}
	}
	if p.definition != nil { // its END is missing
		p.leaveRoutine()
	}
	return p.Output
}

// followSQLMode makes "text" a name after a SET of sql_mode to ANSI or ANSI_QUOTES, and a string after one to other modes.
func (p *parser) followSQLMode(lexer *lex.Lexer) {
	if p.kindAt(0) != lex.Set || p.word(1) == "global" {
		return
	}
	for i := 1; i < p.last(); i++ {
		if !strings.HasSuffix(strings.ToLower(p.text(i)), "sql_mode") || p.kindAt(i+1) != lex.Eq || p.kindAt(i) == lex.Variable && !strings.HasPrefix(p.text(i), "@@") {
			continue
		}
		modes := strings.ToLower(p.src[p.tokens[i+1].End:p.tokens[p.last()].Start])
		keepsOthers := strings.Contains(modes, "sql_mode")
		lexer.QuotesNames = strings.Contains(modes, "ansi") && !strings.Contains(modes, "replace") || keepsOthers && lexer.QuotesNames
		return
	}
}

// clientCommand reads one of the mysql client's own commands, which end with their line.
func (p *parser) clientCommand(lexer *lex.Lexer) bool {
	verb := lexer.PeekWord()
	if len(verb) > len("delimiter") || p.src[lexer.Pos] != '\\' && verb == "" {
		return false
	}
	verb = strings.ToLower(verb)
	if verb != "" && verb != "delimiter" && verb != "source" && verb != "use" && verb != "tee" && verb != "notee" && verb != "system" {
		return false
	}
	start, end := lexer.Pos, lex.LineEnd(p.src, lexer.Pos)
	argument := strings.TrimSpace(p.src[start+len(verb) : end])
	if strings.HasPrefix(argument, ":") { // a label
		return false
	}
	switch semicolon := strings.IndexByte(argument, ';'); {
	case verb == "delimiter" && argument != "":
		lexer.Delimiter = strings.Trim(strings.Fields(argument)[0], `'"`)
		if lexer.Delimiter == ";" {
			lexer.Delimiter = ""
		}
		p.leaveRoutine()
	case verb == "use" && (semicolon >= 0 || argument == "" || lexer.Delimiter != "" && strings.Contains(argument, lexer.Delimiter)):
		return false
	case verb == "use":
		line := lex.Lexer{Lexing: lexer.Lexing, Src: p.src[:end], Pos: start}
		p.tokens, p.pos = line.Statement(p.tokens[:0]), 0
		p.guarded()
	default:
		if semicolon >= 0 {
			end = start + strings.IndexByte(p.src[start:], ';')
		}
		p.Statements = append(p.Statements, &ast.Inert{Header: ast.Header{Span: p.Text.Span(int32(start), int32(end))}, Verb: verb})
	}
	lexer.Pos = end
	return true
}

// failure is the panic that abandons a statement.
type failure struct {
	source.Diagnostic
	anyTable bool
	// at is the token at fault.
	at int
}

// guarded reads one statement, or the head of a block.
func (p *parser) guarded() {
	start, done := p.pos, len(p.Statements)
	f := p.attempt()
	if f == nil {
		return
	}
	again := func() bool {
		p.pos, p.Statements = start, p.Statements[:done]
		return p.attempt() == nil
	}
	abandon := func() {
		failed := grammar.Gap(&p.Input, p.tokens[start:], f.Diagnostic)
		failed.AnyTable = failed.AnyTable || f.anyTable
		p.Statements, p.Diagnostics = append(p.Statements[:done], failed), append(p.Diagnostics, f.Diagnostic)
		p.pos = p.last()
	}
	stumble := grammar.Stumble{Input: &p.Input, Tokens: p.tokens, First: start, At: f.at}
	if next := stumble.AfterPreamble(); next > 0 {
		grammar.UpTo(&p.tokens, next, abandon)
		return
	}
	if next := stumble.Break(); next > 0 && f.Code == source.CodeSyntax {
		whole := false
		grammar.UpTo(&p.tokens, next, func() { whole = again() })
		if whole {
			p.Diagnostics = append(p.Diagnostics, stumble.MissingSemicolon(next))
			return
		}
	}
	if f.Code != source.CodeSyntax || !p.quotesToNames(start) || !again() {
		f.anyTable = stumble.Excuse(&f.Diagnostic) || f.anyTable
		abandon()
	}
}

func (p *parser) attempt() (f *failure) {
	p.callsRoutine = false
	p.first, p.tables, p.depth, p.piece, p.into, p.newRow = p.pos, nil, 0, nil, nil, nil
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			f = &cause
		default:
			f = &failure{Diagnostic: grammar.Internal(cause, p.tokenSpan(p.first))}
		}
	}()
	if p.control() {
		p.Branches = append(p.Branches, len(p.Statements))
		return nil
	}
	p.checkTokens(p.last())
	p.statement()
	p.pos = p.last()
	return nil
}

// quotesToNames reads "text" as the mode ANSI_QUOTES does, and reports whether there was any.
func (p *parser) quotesToNames(start int) (changed bool) {
	for i := start; i < len(p.tokens); i++ {
		if token := &p.tokens[i]; token.Kind == lex.String && p.src[token.Start] == '"' {
			token.Kind, changed = lex.QuotedName, true
		}
	}
	return changed
}

// checkTokens finds the faults, from the cursor to end, that would mislead any later step.
func (p *parser) checkTokens(end int) {
	for i := p.pos; i < end; i++ {
		if p.tokens[i].Depth > grammar.MaxDepth {
			p.tooDeep(i)
		}
	}
	open := 0
	for i := p.pos; i < end; i++ {
		switch token := p.tokens[i]; {
		case token.Kind == lex.Unclosed:
			p.fail(i, source.CodeSyntax, "this quote or comment is never closed", "")
		case token.Kind == lex.LParen && int(token.Match) == p.last():
			p.fail(i, source.CodeSyntax, "this parenthesis is never closed", "")
		case token.Kind == lex.LParen:
			open++
		case token.Kind == lex.RParen:
			open--
			if open < 0 {
				p.fail(i, source.CodeSyntax, "this parenthesis closes nothing", "")
			}
		}
	}
}

func (p *parser) add(statement ast.Statement) { p.Statements = append(p.Statements, statement) }

// header is that of a statement which runs to the delimiter.
func (p *parser) header() ast.Header {
	return ast.Header{Span: p.span(p.first, p.last()), Tables: p.tables}
}

func (p *parser) statement() {
	if p.tokens[p.pos].Flags&lex.Templated != 0 {
		p.dynamic("the statement starts with "+p.text(p.pos)+", whose value is not known", "give it a value with --var, or under vars in bloodline.yaml")
	}
	switch verb := p.word(p.pos); verb {
	case "", "select", "with", "table", "values", "insert", "replace", "update", "delete":
		p.add(p.dataStatement())
	case "create":
		p.create()
	case "alter":
		p.alter()
	case "rename":
		p.rename()
	case "drop":
		p.drop()
	case "truncate":
		p.pos++
		p.words("table")
		name := p.tableName()
		p.expectEnd(p.last())
		p.add(&ast.Delete{Header: p.header(), From: &ast.Table{Span: name.Span, Name: name}, Truncate: true})
	case "load":
		p.load()
	case "use":
		p.pos++
		name := p.TableName(p.tokenSpan(p.pos), []ast.Ident{p.ident()})
		p.expectEnd(p.last())
		p.database = name.Name
		p.add(&ast.Use{Header: p.header(), Database: name.Name, Guessed: name.Guessed})
	default:
		if !p.procedural(verb) {
			p.inert()
		}
	}
}

var inertVerbs = words(`analyze begin binlog cache change check checksum commit deallocate desc describe execute exit explain flush grant help install kill
	lock optimize purge quit release repair reset revoke rollback savepoint show shutdown start stop uninstall unlock xa
	alter create drop rename set load`)

// inert passes over a statement that moves no data. It will not pass over a write that only lacks a semicolon before it.
func (p *parser) inert() {
	verb := p.word(p.first)
	if !inertVerbs[verb] {
		p.pos = p.first
		p.unexpected("a statement such as SELECT, INSERT or CREATE")
	}
	if verb != "explain" && verb != "grant" && verb != "revoke" && verb != "show" {
		p.refuseStatements(p.first+1, p.last())
	}
	p.add(&ast.Inert{Header: p.header(), Verb: verb})
}

// refuseStatements fails if a line in a range that is passed over starts a statement of its own.
func (p *parser) refuseStatements(start, end int) {
	for i := start; i < end; i = p.after(i) {
		if p.tokens[i].Flags&lex.LineStart == 0 {
			continue
		}
		switch p.word(i) {
		case "select", "insert", "create", "update", "delete", "replace":
			p.pos = i
			p.expectEnd(end)
		}
	}
}
