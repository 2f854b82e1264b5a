package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// createRule reads a rule of PostgreSQL as a trigger, whose function has the rule's
// statements as its body. A rule on SELECT is the query of a view.
func (p *parser) createRule() ast.Statement {
	rule := p.aliasName().Name
	events := p.triggerEvents(lex.To)
	start := p.pos
	table := p.tableName()
	for p.kind != lex.EOF && (p.tokens[p.pos].Depth > 0 || !p.atWords("do")) {
		p.next()
	}
	p.expectWords("do also", "do instead", "do")
	switch {
	case p.words("nothing"):
		return p.inert()
	case len(events) == 0:
		query := p.query()
		return &ast.CreateView{Header: p.header(), Name: table, Query: query}
	}
	function := table
	function.Name = "rule " + rule + " on " + table.Name
	p.ruleBody(&ast.CreateRoutine{Header: p.header(), Name: function, Block: true, ForTriggers: true})
	rows := &ast.Table{Span: table.Span, Name: table, TriggerRow: true}
	return p.defineTrigger(function.Name, table, events, p.callOnRows(start, start, catalog.Written(function).String(), rows))
}

// ruleBody reads one statement, or several in parentheses.
func (p *parser) ruleBody(routine *ast.CreateRoutine) {
	from, to := int(p.tokens[p.pos].Start), int(p.tokens[len(p.tokens)-1].Start)
	if p.kind == lex.LParen {
		from, to = from+1, p.closingParenthesis()
		p.resumeAt = to + 1
	}
	if p.quoteDepth >= maxQuoteDepth {
		p.tooDeep()
	}
	p.seek(len(p.tokens) - 1)
	p.Statements = append(p.Statements, routine)
	p.procedure = procedure{definition: routine, first: len(p.Statements)}
	inner := p.Input
	inner.body, inner.quoteDepth = p.routineBody(routine, routineOptions{language: "plpgsql"}), p.quoteDepth+1
	inner.Text = p.Text.Slice(from, to)
	body := Parse(inner)
	p.include(body)
	for _, statement := range body.Statements {
		if head := statement.Head(); head.Returning != nil { // the client may get those rows
			p.Statements = append(p.Statements, &ast.QueryStatement{Header: ast.Header{Span: head.Span, Tables: head.Tables}, Query: head.Returning})
		}
	}
	p.finishRoutine(inner.body)
}

// closingParenthesis finds the place in the text of the one that matches the cursor's, past any semicolons.
func (p *parser) closingParenthesis() int {
	lexer := lex.Lexer{Lexing: p.Dialect.Lexing, Src: p.src, Pos: int(p.tokens[p.pos].End)}
	for depth := 1; lexer.Pos < len(p.src); {
		token := lexer.Next()
		switch token.Kind {
		case lex.LParen:
			depth++
		case lex.RParen:
			depth--
		}
		if depth == 0 {
			return int(token.Start)
		}
	}
	p.seek(len(p.tokens) - 1)
	p.unexpected(`")"`)
	return 0
}
