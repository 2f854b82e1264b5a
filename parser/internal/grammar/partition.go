package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// dropPartitions reads ALTER TABLE ... DROP PARTITION (dt < '2024-01-01'), PARTITION (...).
// It changes no lineage, so a list that cannot be read fails nothing, and only gives no Purge.
func (p *parser) dropPartitions(table ast.TableName) ast.Statement {
	start := p.pos
	p.words("drop if exists", "drop")
	where := p.partitionTests()
	p.seek(start)
	inert := p.inert()
	if where != nil {
		inert.Purge = &ast.Delete{Header: inert.Header, From: &ast.Table{Span: table.Span, Name: table}, Where: where}
	}
	return inert
}

// NamedPurge stands for the loss of partitions whose names do not say which rows they hold.
func NamedPurge(header ast.Header, table ast.TableName) *ast.Delete {
	return &ast.Delete{Header: header, From: &ast.Table{Span: table.Span, Name: table}, Truncate: true, Partial: true}
}

// partitionTests gives the condition that some PARTITION clauses stand for, or nil.
func (p *parser) partitionTests() (where ast.Expr) {
	defer func() {
		cause := recover()
		if _, isSyntax := cause.(failure); cause != nil && !isSyntax {
			panic(cause)
		}
	}()
	start := p.pos
	var partitions []ast.Expr
	for p.accept(lex.Partition) {
		first := p.pos
		p.expect(lex.LParen)
		var tests []ast.Expr
		for more := true; more; more = p.accept(lex.Comma) {
			tests = append(tests, p.expr())
		}
		p.expect(lex.RParen)
		partitions = append(partitions, joined(p.since(first), ast.OpAnd, tests))
		p.accept(lex.Comma)
	}
	return joined(p.since(start), ast.OpOr, partitions)
}

func joined(at source.Span, op ast.Op, conditions []ast.Expr) ast.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &ast.Operation{Span: at, Op: op, Args: conditions}
}

// alterPartition reads ALTER TABLE ... PARTITION (...) and whatever follows.
func (p *parser) alterPartition(table ast.TableName) ast.Statement {
	start := p.pos
	where := p.partitionTests()
	renames := where != nil && p.atWords("rename to")
	p.seek(start)
	inert := p.relocating(ast.Relocation{Table: table})
	if renames {
		rows := &ast.Select{Span: inert.Span, From: &ast.Table{Span: table.Span, Name: table}, Where: where}
		rows.Items = []ast.SelectItem{{Span: table.Span, Expr: &ast.Star{Span: table.Span}}}
		inert.Moved = &ast.Query{Span: inert.Span, Body: rows}
	}
	return inert
}

// repair reads MSCK REPAIR TABLE, after its first word.
func (p *parser) repair() ast.Statement {
	var table *ast.TableName
	if p.words("repair table", "table") {
		table = p.unreadTable()
	}
	inert := p.inert()
	inert.Extended = table
	return inert
}

// maintenance reads REFRESH, ANALYZE, OPTIMIZE or VACUUM, after that word.
func (p *parser) maintenance(verb string) ast.Statement {
	var table *ast.TableName
	isPlainName := p.peek(1) == lex.Dot || p.peek(1) == lex.EOF && verb != "vacuum" && verb != "analyze" // and not an option
	if p.words("table", "materialized view concurrently", "materialized view") || isPlainName {
		table = p.unreadTable()
	}
	inert := p.inert()
	inert.Maintained = table
	return inert
}

// unreadTable reads the name of a table whose rows are not read, and that so is not among the statement's. It gives nil if no name follows.
func (p *parser) unreadTable() *ast.TableName {
	name, ok := p.looseTableName(p.pos)
	if !ok {
		return nil
	}
	return &name
}
