package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// Gap stands in for a statement that could not be read. It finds the tables
// by the words before them, and errs towards finding too many. The tokens end in an EOF.
func Gap(in *Input, tokens []lex.Token, cause source.Diagnostic) *ast.Failed {
	p := &parser{Input: *in, src: in.Text.S, scratch: &scratch{tokens: tokens}}
	failed := &ast.Failed{Code: cause.Code, Message: cause.Message}
	failed.Span = in.Text.Span(tokens[0].Start, tokens[max(0, len(tokens)-2)].End)
	inFrom := map[uint16]bool{} // by depth: whether a comma leads to another table
	seen := map[ast.TableName]bool{}
	for i, token := range tokens {
		reads, writes := p.leadsToTable(i, inFrom)
		// After a stray quote, what reads as a string may be SQL that names tables.
		if token.Kind == lex.Unclosed && !failed.AnyTable {
			failed.AnyTable = p.mayHideTables(i)
		}
		if token.Kind == lex.String || token.Kind == lex.QuotedName {
			p.addQuotedTables(failed, i)
		}
		if !reads && !writes {
			continue
		}
		name, ok := p.looseTableName(i + 1)
		if !ok && p.kindAt(i) != lex.Comma && p.kindAt(i) != lex.LParen && p.kindAt(i+1) == lex.String {
			name, ok = p.quotedTableName(i + 1)
		}
		if ok && namesTable(name.Name) && p.kind == lex.LParen {
			name, ok = p.quotedTableName(p.pos + 1)
			failed.AnyTable = failed.AnyTable || !ok
		}
		if !ok {
			continue
		}
		if writes {
			failed.Targets = append(failed.Targets, name)
		}
		key := name
		key.Span = source.Span{}
		if !seen[key] {
			seen[key] = true
			failed.Tables = append(failed.Tables, name)
		}
	}
	return failed
}

var sqlInQuotes = dialect.NewPattern(`(?i)\b(?:from|join|into|table|update)\s`)

// addQuotedTables adds the tables of SQL that stands within quotes, by design or after a stray one.
func (p *parser) addQuotedTables(failed *ast.Failed, i int) {
	token := p.tokens[i]
	if token.End-token.Start < 2 || !sqlInQuotes.Matches(p.textAt(i)) {
		return
	}
	in := p.Input
	quote := max(1, len(lex.DollarTag(p.textAt(i))))
	in.Text = in.Text.Slice(int(token.Start)+quote, int(token.End)-quote)
	lexer := lex.Lexer{Lexing: in.Dialect.Lexing, Src: in.Text.S}
	for lexer.Pos < len(in.Text.S) {
		inner := Gap(&in, lexer.Statement(nil), source.Diagnostic{})
		failed.Tables, failed.Targets = append(failed.Tables, inner.Tables...), append(failed.Targets, inner.Targets...)
	}
}

func (p *parser) mayHideTables(i int) bool {
	for j := range i + 1 {
		if kind := p.kindAt(j); kind == lex.String || kind == lex.QuotedName || kind == lex.Unclosed {
			if s := strings.ToLower(p.textAt(j)); strings.Contains(s, "from") || strings.Contains(s, "join") {
				return true
			}
		}
	}
	return false
}

func (p *parser) leadsToTable(i int, inFrom map[uint16]bool) (reads, writes bool) {
	depth := p.tokens[i].Depth
	before := lex.EOF
	if i > 0 {
		before = p.kindAt(i - 1)
	}
	switch p.kindAt(i) {
	case lex.From, lex.Join, lex.Using:
		inFrom[depth] = true
		return true, before == lex.Delete
	case lex.Comma:
		return inFrom[depth], false
	case lex.LParen:
		inFrom[depth+1] = inFrom[depth] && (before == lex.From || before == lex.Join || before == lex.Comma || before == lex.LParen)
		return inFrom[depth+1], false
	case lex.Select, lex.Where, lex.Group, lex.Order, lex.Set, lex.Having, lex.Values:
		inFrom[depth] = false
	case lex.Like:
		return p.wordAt(0, "create") && depth == 0, false
	case lex.Update:
		inFrom[depth] = i == 0
		return false, i == 0 || before == lex.RParen
	case lex.Into:
		return false, true
	case lex.Insert, lex.Delete:
		return false, p.has(dialect.NestedData) && p.kindAt(i+1) != lex.Into
	case lex.Table, lex.View:
		return before != lex.Lateral, before != lex.Lateral && before != lex.LParen
	case lex.Word:
		return p.wordAt(i, "straight_join") || p.wordAt(i, "clone") || p.wordAt(i, "only"),
			p.wordAt(i, "overwrite") || p.wordAt(i, "merge") && p.kindAt(i+1) != lex.Into && p.has(dialect.NestedData) || i == 0 && (p.wordAt(i, "truncate") || p.wordAt(i, "copy") && p.kindAt(1) != lex.Into)
	}
	return false, false
}

func (p *parser) looseTableName(i int) (ast.TableName, bool) {
	if i >= len(p.tokens) {
		return ast.TableName{}, false
	}
	p.seek(i)
	p.words("if not exists", "if exists")
	if !p.kind.IsName() || p.peek(1) != lex.Dot && (reserved(p.kind) || p.kind == lex.Table || p.kind == lex.Values ||
		p.kind == lex.Lateral || p.kind == lex.With || p.atWords("directory") || p.atWords("local directory")) {
		return ast.TableName{}, false
	}
	start := p.pos
	if p.Dialect.Names.Hyphens {
		parts := p.objectName()
		return p.TableName(p.since(start), parts), true
	}
	parts := []ast.Ident{p.plainIdent()}
	for len(parts) < 4 && p.kind == lex.Dot && p.peek(1).IsName() {
		p.next()
		parts = append(parts, p.plainIdent())
	}
	return p.TableName(p.since(start), parts), true
}

func (p *parser) quotedTableName(i int) (ast.TableName, bool) {
	if p.kindAt(i) != lex.String {
		return ast.TableName{}, false
	}
	written := strings.ToLower(lex.StringValue(p.textAt(i), &p.Dialect.Lexing))
	if p.kindAt(i+1) == lex.Dot && p.kindAt(i+2) == lex.String { // "db"."table"
		written += "." + strings.ToLower(lex.StringValue(p.textAt(i+2), &p.Dialect.Lexing))
	}
	return p.TableName(p.tokenSpan(i), []ast.Ident{{Name: strings.ReplaceAll(written, "`", ""), Quoted: true}}), true
}
