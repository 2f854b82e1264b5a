package frame

import (
	"iter"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows a value that a program takes out of a DataFrame, and pastes into SQL:
//
//	latest = logins.first()["email"]
//	spark.sql(f"SELECT id, '{latest}' AS contact FROM users")
//
// The string would seem to be a constant, so it is joined with a subquery of the rows that it has come from.

// computed reads the SQL of a column.
func (b *builder) computed(v *value) *Column {
	column := b.expression(v)
	if v.Is(pyeval.String) && !namesItself(column.expr) {
		column.expr = b.withPastedRows(column.expr, v)
		column.needs = b.needs
	}
	return column
}

// withPastedRows adds to an expression the rows of any values in its SQL. A condition stays as it is beside them, so that it still bounds ttl.
func (b *builder) withPastedRows(expr ast.Expr, sql *value) ast.Expr {
	rows := union(b.in.RowsOf(sql), b.rowsOfUDFs(sql.Str()))
	if rows == nil {
		return expr
	}
	x, isOperation := expr.(*ast.Operation)
	if isOperation && !slices.Contains(arithmetic, x.Op) {
		return b.operation(ast.OpAnd, expr, b.apply("function", b.fromDriver(rows)))
	}
	return b.apply("function", expr, b.fromDriver(rows))
}

var arithmetic = []ast.Op{ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpMod, ast.OpNeg, ast.OpConcat}

// filteredByDriver gives the rows of a query as some values that are pasted into its conditions choose them.
func (f *Frame) filteredByDriver(rows []pyeval.Data, c *call) *Frame {
	if rows == nil {
		return f
	}
	b := f.build(c)
	return f.filtered(b, b.choiceBy(rows))
}

// choiceBy is a condition that depends on some rows, in any dialect.
func (b *builder) choiceBy(rows []pyeval.Data) ast.Expr {
	return b.operation(ast.OpNot, b.operation(ast.OpIsNull, b.fromDriver(rows)))
}

// Add adds a statement. If it writes, the rows choosing, which have given some values in its conditions, decide what it writes.
func (s *Session) Add(sql text.Text, on *host.Connection, doubtful bool, choosing []pyeval.Data, c *call) {
	if choosing == nil || !changesRows(sql.S) {
		s.found.Add(sql, on, doubtful)
		return
	}
	b := s.build(c)
	condition := b.choiceBy(choosing)
	chooser := b.refers[0]
	ancestry := chooser.ancestry()
	chooser.used, s.emitted = true, append(s.emitted, chooser)
	attachAll(ancestry, on)
	s.found.Add(sql, on, doubtful).Lower = func(statement, _ ast.Statement) []ast.Statement {
		if restrict(statement, condition) {
			statement.Head().Tables = slices.Concat(statement.Head().Tables, tablesOf(ancestry))
		}
		return []ast.Statement{statement}
	}
}

// restrict adds a condition to a statement. It reports false if that is of a kind which chooses no rows.
func restrict(statement ast.Statement, condition ast.Expr) bool {
	switch st := statement.(type) {
	case *ast.Insert:
		for _, arm := range st.Arms {
			restrictQuery(arm.Query, condition)
		}
	case *ast.CreateTable:
		restrictQuery(st.Query, condition)
	case *ast.CreateView:
		restrictQuery(st.Query, condition)
	case *ast.Update:
		st.Where = both(st.Where, condition)
	case *ast.Delete:
		st.Where = both(st.Where, condition)
	case *ast.Merge:
		st.On = both(st.On, condition)
	default:
		return false
	}
	return true
}

// restrictQuery does the same for a query, which may be nil.
func restrictQuery(query *ast.Query, condition ast.Expr) {
	if query == nil {
		return
	}
	if own, isSelect := query.Body.(*ast.Select); isSelect {
		own.Where = both(own.Where, condition)
		return
	}
	at := query.Span
	rows := &ast.Derived{Span: at, Query: &ast.Query{Span: at, Body: query.Body}, Alias: ast.Alias{Name: ast.Ident{Span: at, Name: "chosen"}}}
	query.Body = &ast.Select{Span: at, Items: []ast.SelectItem{{Span: at, Expr: &ast.Star{Span: at}}}, From: rows, Where: condition}
}

// both joins two conditions, of which the first may be nil.
func both(own, more ast.Expr) ast.Expr {
	if own == nil {
		return more
	}
	return &ast.Operation{Span: own.Range(), Op: ast.OpAnd, Args: []ast.Expr{own, more}}
}

// clause is the part of a statement that a word stands in.
type clause uint8

const (
	// writtenValues are those of VALUES and SET, and all before the first clause.
	writtenValues clause = iota
	selectList
	// choosingClause is one whose values stay as they are, since ttl must see what a partition is compared with.
	choosingClause
)

var clauses = map[string]clause{
	"values": writtenValues, "set": writtenValues, "select": selectList,
	"from": choosingClause, "where": choosingClause, "on": choosingClause, "having": choosingClause, "qualify": choosingClause,
	"group": choosingClause, "order": choosingClause, "limit": choosingClause, "matched": choosingClause,
}

// wordsOf gives each token of some SQL with its clause.
func wordsOf(sql string) iter.Seq2[lex.Token, clause] {
	return func(yield func(lex.Token, clause) bool) {
		open := []clause{writtenValues} // one for each open parenthesis
		for lexer := (lex.Lexer{Src: sql}); lexer.Pos < len(sql); {
			token, depth := lexer.Next(), len(open)-1
			starts, isKeyword := clauses[strings.ToLower(sql[token.Start:token.End])]
			switch {
			case token.Kind == lex.LParen:
				open = append(open, open[depth])
			case token.Kind == lex.RParen && depth > 0:
				open = open[:depth]
			case isKeyword:
				open[depth] = starts
			case !yield(token, open[depth]):
				return
			}
		}
	}
}

// changesRows reports whether some SQL may write, even if it starts as a query does, as with WITH.
func changesRows(sql string) bool {
	for token := range wordsOf(sql) {
		if slices.Contains(writingWords, strings.ToLower(sql[token.Start:token.End])) {
			return true
		}
	}
	return false
}

var writingWords = strings.Fields("insert into create update delete merge")

func (s *Session) rowsOfWord(word string) []pyeval.Data {
	if !vars.HasMark(word) {
		return nil
	}
	return s.in.RowsOf(pyeval.NewString(text.Text{S: word}))
}

// Choosing lists the rows of the values in the conditions of a driver's SQL. If it has placeholders there, the parameters count too.
func (s *Session) Choosing(sql string, parameters []*value) (rows []pyeval.Data) {
	given := s.in.RowsOf(parameters...)
	if given == nil && s.rowsOfWord(sql) == nil {
		return nil
	}
	for token, in := range wordsOf(sql) {
		word := sql[token.Start:token.End]
		if in != choosingClause {
			continue
		}
		rows = union(rows, s.rowsOfWord(word))
		if word != "" && word != "::" && strings.ContainsAny(word[:1], "%?:") {
			rows = union(rows, given)
		}
	}
	return rows
}

// withDriverRows joins each such value in the select lists of some SQL. It also gives the rows of those that choose its rows.
func (s *Session) withDriverRows(sql text.Text, c *call) (_ text.Text, choosing []pyeval.Data) {
	if s.rowsOfWord(sql.S) == nil && s.rowsOfUDFs(sql.S) == nil {
		return sql, nil
	}
	var result text.Builder
	done := 0
	for token, in := range wordsOf(sql.S) {
		captured := s.rowsOfUDF(sql.S, token)
		rows := union(s.rowsOfWord(sql.S[token.Start:token.End]), captured)
		if rows == nil || in == writtenValues && captured == nil {
			continue
		}
		if in == choosingClause || captured == nil && !isOperand(sql.S, token) {
			choosing = union(choosing, rows)
			continue
		}
		view, _ := s.ViewOf(s.opaque(framesIn(rows), s.build(c).idents([]string{"value"}), c).value, c)
		at := sql.Span(token.Start, token.End)
		if captured != nil {
			done = addArgument(&result, &sql, done, token, "(SELECT value FROM "+view+")")
			continue
		}
		result.Copy(&sql, done, int(token.Start))
		result.Put("concat(", at)
		result.Copy(&sql, int(token.Start), int(token.End))
		result.Put(", (SELECT value FROM "+view+"))", at)
		done = int(token.End)
	}
	result.Copy(&sql, done, len(sql.S))
	return result.Text(), choosing
}

// isOperand reports whether an expression may take the place of a token in a select list.
// Outside quotes it may also be a name or several columns, unless an operator or an alias shows that it is not.
func isOperand(sql string, token lex.Token) bool {
	before, after := strings.TrimSpace(sql[:token.Start]), strings.TrimSpace(sql[token.End:])
	switch {
	case isTypedLiteral(before):
		return false
	case token.Kind == lex.String:
		return true
	case before == "" || after == "" || strings.HasSuffix(before, ".") || after[0] == '.' || after[0] == '(':
		return false
	}
	const signs = "+-*/%<>="
	return strings.ContainsAny(before[len(before)-1:], signs+"(") || strings.ContainsAny(after[:1], signs+")") || strings.EqualFold(after[:min(len(after), 3)], "as ")
}

// isTypedLiteral reports whether the SQL before a string makes it one such as DATE '...', where no expression may stand.
func isTypedLiteral(before string) bool {
	words := strings.Fields(strings.ToLower(before[max(0, len(before)-20):]))
	return len(words) > 0 && slices.Contains([]string{"date", "timestamp", "interval"}, strings.TrimLeft(words[len(words)-1], "(,"))
}
