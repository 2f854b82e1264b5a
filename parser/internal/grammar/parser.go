// Package grammar parses SQL by recursive descent, steered by a dialect.Grammar.
//
// It accepts the union of kindred grammars wherever that is unambiguous, and
// never backtracks: the lexer pairs parentheses, so that one look past a pair
// settles what is inside it.
package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Input is SQL whose variables have been filled in as far as they can be.
type Input struct {
	Text    text.Text
	Holes   text.Holes
	Dialect *dialect.Spec
	// Parameter gives the value of :name, as text that may hold holes. It may be nil.
	Parameter func(name string, span source.Span) string
	// nested is true inside the string of an EXECUTE IMMEDIATE.
	nested bool
	// body is the routine or the DO block that the text belongs to, or nil.
	body *body
	// quoteDepth counts the strings that it lies in.
	quoteDepth int
	// afterListing is true if it lies in a string of a script that has a SHOW or its like.
	afterListing bool
	// outerConstants are the variables of the script around the string that it lies in.
	outerConstants map[string]string
}

// Output is the statements of an Input. Its diagnostics are not yet located.
type Output struct {
	Statements  []ast.Statement
	Diagnostics []source.Diagnostic
	// Branches are the positions in Statements at which an IF, a loop or their like starts or ends.
	Branches []int
	// Recycle is as in ast.Script.
	Recycle func()
}

type parser struct {
	Input
	Output
	*scratch
	nodes
	folded strings.Builder

	src  string
	pos  int
	kind lex.Kind // of tokens[pos]

	// first is the statement's first token, and tables are the names seen since.
	first  int
	tables []ast.TableName
	// depth and links are what the statement has used of its limits.
	depth, links int
	// itemDepth is the depth in parentheses of the select item being read, or -1.
	itemDepth int
	// inPipeline is true in a statement of a Databricks pipeline, where live.t means t.
	inPipeline bool
	// constants are the session variables whose values are known strings.
	constants map[string]string
	procedure procedure
	script    script
	// into is the INTO clause of the statement's SELECT, or nil.
	into *destination
	// descriptor is the first column that a DESCRIPTOR of the present table function names, or nil.
	descriptor *ast.Ident
	// tops has the count of each SELECT TOP.
	tops map[ast.QueryBody]ast.Expr
	// searchPath is the last USE that a setting has made, or nil.
	searchPath *ast.Use
	// foreignKeys and defaults are those of the statement so far.
	foreignKeys []ast.ForeignKey
	defaults    []ast.ColumnDefault
	// retention is as in ast.Inert.
	retention *int
	// output is where psql has been told to send results, or nil.
	output *ast.Output
	// resumeAt is where the next statement starts, if this one has gone on past a semicolon. It is otherwise 0.
	resumeAt int
	// dataFollows is true after a COPY whose rows come next in the text.
	dataFollows bool
}

// scratch is the working memory that one parse hands on to the next.
type scratch struct {
	tokens     []lex.Token
	exprStack  []ast.Expr
	itemStack  []ast.SelectItem
	identStack []ast.Ident
}

var scratches = sync.Pool{New: func() any { return &scratch{tokens: make([]lex.Token, 0, 1024)} }}

// Parse reads every statement. One that cannot be read becomes an ast.Failed.
func Parse(in Input) Output {
	p := &parser{Input: in, src: in.Text.S, scratch: scratches.Get().(*scratch)}
	defer scratches.Put(p.scratch)
	p.constants = maps.Clone(in.outerConstants)
	if spare, ok := spareNodes.Get().(*nodes); ok {
		p.nodes = *spare
	}
	p.Recycle = p.recycle
	lexer := lex.Lexer{Lexing: in.Dialect.Lexing, Src: p.src}
	for lexer.Skip(); lexer.Pos < len(p.src); lexer.Skip() {
		if p.clientCommand(&lexer) {
			continue
		}
		p.upToDelimiter(&lexer)
		lexer.Pos, p.resumeAt = max(lexer.Pos, p.resumeAt), 0
		p.skipData(&lexer)
		isBetweenBlocks := len(p.script.open) == 0 && !p.script.declaring
		if p.script.task != nil && isBetweenBlocks {
			Schedule(p.Statements[min(*p.script.task, len(p.Statements)):], p.script.taskName)
			p.script.task, p.script.taskName = nil, ast.TableName{}
		}
		if p.script.away && isBetweenBlocks {
			p.leaveSchema()
		}
	}
	p.endProcedure()
	return p.Output
}

// upToDelimiter reads a statement, with the heads of any blocks before it.
func (p *parser) upToDelimiter(lexer *lex.Lexer) {
	p.tokens = lexer.Statement(p.tokens[:0])
	for p.seek(0); p.kind != lex.EOF; {
		if cut := p.guarded(); cut && p.kind == lex.Set {
			lexer.Pos = int(p.tokens[p.pos].Start) // a setting, whose value is not SQL
			return
		}
	}
}

// standard reports whether the dialect has the forms of ISO SQL in place of Hive's.
func (p *parser) standard() bool { return p.Dialect.Grammar.Standard }

// ParseRange reads tokens[start:end] as one statement, or returns nil.
func ParseRange(in Input, tokens []lex.Token, start, end int) (statement ast.Statement) {
	p := &parser{Input: in, src: in.Text.S, scratch: &scratch{tokens: tokens[:end+1]}, first: start, itemDepth: -1}
	closing := tokens[end]
	tokens[end].Kind = lex.EOF
	defer func() {
		tokens[end] = closing
		if recover() != nil || p.kind != lex.EOF {
			statement = nil
		}
	}()
	p.seek(start)
	return p.dataStatement()
}

// failure is the panic that abandons a statement.
type failure struct {
	source.Diagnostic
	anyTable bool
}

// guarded reads one statement, or the head of a block. It reports whether the next one follows without a semicolon.
func (p *parser) guarded() (cut bool) {
	f := p.attempt()
	if f == nil {
		return false
	}
	stumble := Stumble{Input: &p.Input, Tokens: p.tokens, First: p.first, At: min(p.pos, len(p.tokens)-1)}
	if next := stumble.AfterPreamble(); next > 0 {
		UpTo(&p.tokens, next, func() { p.abandon(*f) })
		p.seek(next)
		return true
	}
	if next := stumble.Break(); next > 0 && f.Code == source.CodeSyntax {
		UpTo(&p.tokens, next, func() {
			p.seek(p.first)
			cut = p.attempt() == nil
		})
		if cut {
			p.Diagnostics = append(p.Diagnostics, stumble.MissingSemicolon(next))
			p.seek(next)
			return true
		}
	}
	f.anyTable = stumble.Excuse(&f.Diagnostic) || f.anyTable
	p.abandon(*f)
	return false
}

func (p *parser) attempt() (f *failure) {
	p.first, p.tables, p.depth, p.links, p.itemDepth, p.inPipeline = p.pos, nil, 0, 0, -1, false
	p.exprStack, p.itemStack, p.identStack = p.exprStack[:0], p.itemStack[:0], p.identStack[:0]
	p.into, p.foreignKeys, p.defaults, p.retention = nil, nil, nil, nil
	done := len(p.Statements)
	defer func() {
		switch cause := recover().(type) {
		case nil:
			return
		case failure:
			f = &cause
		default:
			f = &failure{Diagnostic: Internal(cause, p.tokenSpan(p.first))}
		}
		p.Statements = p.Statements[:done]
	}()
	if p.control() {
		p.Branches = append(p.Branches, len(p.Statements))
		return nil
	}
	statement := p.statement()
	if p.kind != lex.EOF {
		p.unexpected("the end of the statement")
	}
	if p.Dialect.Lexing.MetaCommands {
		statement = p.sentByPsql(statement)
	}
	p.Statements = append(p.Statements, statement)
	return nil
}

// Internal describes a panic.
func Internal(cause any, span source.Span) source.Diagnostic {
	return source.Diagnostic{
		Severity: source.Error, Code: source.CodeInternal, Span: span,
		Message: fmt.Sprintf("the parser broke down on this statement: %v", cause),
		Help:    source.HelpInternal,
	}
}

func (p *parser) abandon(f failure) {
	p.seek(len(p.tokens) - 1)
	failed := Gap(&p.Input, p.tokens[p.first:], f.Diagnostic)
	failed.AnyTable = failed.AnyTable || f.anyTable
	p.Statements = append(p.Statements, failed)
	p.Diagnostics = append(p.Diagnostics, f.Diagnostic)
}

func (p *parser) header() ast.Header { return ast.Header{Span: p.since(p.first), Tables: p.tables} }

func (p *parser) seek(pos int) { p.pos, p.kind = pos, p.tokens[pos].Kind }

func (p *parser) next() {
	if p.kind != lex.EOF {
		p.seek(p.pos + 1)
	}
}

// kindAt is the kind of any token, or EOF past the end.
func (p *parser) kindAt(i int) lex.Kind {
	if i < len(p.tokens) {
		return p.tokens[i].Kind
	}
	return lex.EOF
}

func (p *parser) peek(ahead int) lex.Kind { return p.kindAt(p.pos + ahead) }

func (p *parser) textAt(i int) string { return p.src[p.tokens[i].Start:p.tokens[i].End] }

func (p *parser) accept(kind lex.Kind) bool {
	if p.kind != kind {
		return false
	}
	p.next()
	return true
}

// acceptPair takes two tokens or none.
func (p *parser) acceptPair(first, second lex.Kind) bool {
	if p.kind != first || p.peek(1) != second {
		return false
	}
	p.seek(p.pos + 2)
	return true
}

func (p *parser) expect(kind lex.Kind) {
	if !p.accept(kind) {
		p.unexpected(kind.String())
	}
}

// wordAt reports whether a token is the given word, which is in lower case.
func (p *parser) wordAt(i int, word string) bool {
	return p.kindAt(i).IsWord() && lex.Spells(p.textAt(i), word)
}

// matchWords returns how many tokens spell the phrase at the cursor, or 0.
func (p *parser) matchWords(phrase string) int {
	const caseBit = 0x20
	if !p.kind.IsWord() || phrase == "" || p.src[p.tokens[p.pos].Start]|caseBit != phrase[0]|caseBit {
		return 0
	}
	// Most phrases that start with the right letter have a first word of another length.
	if length := len(p.textAt(p.pos)); length > len(phrase) || length < len(phrase) && phrase[length] != ' ' {
		return 0
	}
	n := 0
	for word := range strings.SplitSeq(phrase, " ") {
		if !p.wordAt(p.pos+n, word) {
			return 0
		}
		n++
	}
	return n
}

func (p *parser) atWords(phrase string) bool { return p.matchWords(phrase) > 0 }

func (p *parser) atAnyWords(phrases ...string) bool { return slices.ContainsFunc(phrases, p.atWords) }

// words takes the first of the phrases that stands at the cursor.
func (p *parser) words(phrases ...string) bool {
	if !p.kind.IsWord() {
		return false
	}
	for _, phrase := range phrases {
		if n := p.matchWords(phrase); n > 0 {
			p.seek(p.pos + n)
			return true
		}
	}
	return false
}

func (p *parser) expectWords(phrases ...string) {
	if !p.words(phrases...) {
		p.unexpected(strings.ToUpper(strings.Join(phrases, ", ")))
	}
}

// afterGroup is the index of the token that follows the pair opened at i.
func (p *parser) afterGroup(i int) int { return int(p.tokens[i].Match) + 1 }

// skipGroup passes over a pair of parentheses that holds nothing of interest.
func (p *parser) skipGroup() {
	if p.kind != lex.LParen {
		p.unexpected(lex.LParen.String())
	}
	p.seek(int(p.tokens[p.pos].Match))
	p.expect(lex.RParen)
}

func (p *parser) skipOptionalGroup() {
	if p.kind == lex.LParen {
		p.skipGroup()
	}
}

// touches reports whether nothing stands between a token and the one before it.
func (p *parser) touches(i int) bool { return p.tokens[i-1].End == p.tokens[i].Start }

func (p *parser) tokenSpan(i int) source.Span { return p.Text.Span(p.tokens[i].Start, p.tokens[i].End) }

// since is the span from a token to the last one taken.
func (p *parser) since(start int) source.Span {
	if p.pos <= start {
		return p.Text.Span(p.tokens[start].Start, p.tokens[start].Start)
	}
	return p.Text.Span(p.tokens[start].Start, p.tokens[p.pos-1].End)
}
