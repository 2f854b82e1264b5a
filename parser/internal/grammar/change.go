package grammar

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the parts of a change of rows that dialects add to Hive's.

// insertedRows reads the query of an INSERT, or DEFAULT VALUES.
func (p *parser) insertedRows() *ast.Query {
	start := p.pos
	if p.words("default values") {
		return &ast.Query{Span: p.since(start), Body: &ast.Values{Span: p.since(start), Rows: [][]ast.Expr{nil}}}
	}
	if p.kind == lex.Values && p.has(dialect.NestedData) {
		rows := p.values()
		return &ast.Query{Span: rows.Span, Body: rows}
	}
	query := p.query()
	if p.kind == lex.As && p.kindAt(start) == lex.LParen { // REPLACE ON names its source
		source := &ast.Derived{Query: query, Alias: p.alias()}
		source.Span = p.since(start)
		return &ast.Query{Span: source.Span, Body: p.selectAll(start, source)}
	}
	return query
}

// replaceCondition reads a condition that a query in parentheses may follow, which is then no list of arguments.
func (p *parser) replaceCondition() (condition ast.Expr) {
	end := p.pos + 1
	for p.kindAt(end) != lex.EOF && (!p.opensQuery(end) || operators[p.kindAt(end-1)].level != levelNone || p.kindAt(end-1) == lex.Exists) && p.kindAt(end) != lex.Select {
		if p.kindAt(end) == lex.LParen {
			end = int(p.tokens[end].Match)
		}
		end++
	}
	end = min(end, len(p.tokens)-1)
	UpTo(&p.tokens, end, func() { condition = p.expr() })
	p.seek(p.pos)
	return condition
}

// onConflict reads what follows ON CONFLICT.
func (p *parser) onConflict(arm *ast.InsertArm) {
	if p.words("on constraint") {
		p.ident()
	}
	p.skipOptionalGroup()
	p.where() // it only picks the index
	if p.words("do nothing") {
		return
	}
	p.expectWords("do update set")
	arm.NewRow, arm.OnDuplicate = "excluded", p.assignments()
	arm.ReplaceWhere = p.where()
}

// beside joins a target to the tables after the FROM of an UPDATE or the USING of a DELETE.
func (p *parser) beside(start int, target ast.Relation) ast.Relation {
	keyword := p.tokenSpan(p.pos - 1)
	others := p.relations()
	return &ast.Join{Span: p.since(start), Keyword: keyword, Kind: ast.Cross, Left: target, Right: others}
}

// returning ends a change of rows. Its RETURNING list, if it has one, is a query of from and where.
func (p *parser) returning(change ast.Statement, from ast.Relation, where ast.Expr) ast.Statement {
	var query *ast.Query
	if start := p.pos; p.Dialect.Grammar.Returning && p.words("returning") {
		block := &ast.Select{Items: p.selectItems(), From: from, Where: where}
		block.Span = p.since(start)
		query = &ast.Query{Span: block.Span, Body: block}
		p.intoClause()
	}
	*change.Head() = p.header()
	if query != nil && p.into != nil && p.into.variables != nil && p.kind == lex.EOF {
		p.Statements = append(p.Statements, change)
		return p.assignRows(p.into.variables, query)
	}
	change.Head().Returning = query
	return change
}

// assignedKeys reads the subscripts, and any fields after them, on the left of an assignment.
func (p *parser) assignedKeys() (keys []ast.Expr) {
	for p.kind == lex.LBracket || p.kind == lex.Dot {
		if p.accept(lex.Dot) {
			p.ident()
			continue
		}
		keys = append(keys, p.subscript(p.pos, p.literal(p.pos, ast.Null, "")))
	}
	return keys
}

// rowAssignment reads (a, b) = (x, y) or (a, b) = (SELECT ...), as one assignment for each column.
func (p *parser) rowAssignment() (list []ast.Assignment) {
	start := p.pos
	columns := p.columnList()
	p.expect(lex.Eq)
	row := p.expr()
	values := p.spread(row)
	for i, column := range columns {
		value := row
		if query, ok := row.(*ast.Subquery); ok {
			picked := *query
			picked.Column, value = i+1, &picked
		} else if len(values) == len(columns) {
			value = p.orDefault(values[i])
		}
		list = append(list, ast.Assignment{Span: p.since(start), Column: &ast.ColumnRef{Span: column.Span, Parts: []ast.Ident{column}}, Value: value})
	}
	return list
}

// mergeStar reads * or * EXCEPT (...), and reports whether there was one.
func (p *parser) mergeStar(c *ast.MergeClause) bool {
	if p.kind != lex.Star {
		return false
	}
	c.Except = p.star(p.pos, nil).(*ast.Star).Except
	return true
}

// copyRows reads COPY table FROM, and COPY table or (query) TO. It keeps none of the options, some of which are secrets.
func (p *parser) copyRows() ast.Statement {
	start := p.pos
	var query *ast.Query
	if p.kind == lex.LParen {
		query = p.parenQuery()
	} else {
		p.words("binary")
		load := &ast.Load{Table: p.tableName()}
		if p.kind == lex.LParen {
			load.Columns = p.identList()
		}
		if p.accept(lex.From) {
			p.dataFollows = p.atWords("stdin")
			load.Path, load.Layout = p.copiedFile()
			load.Header = p.header()
			return load
		}
		query = p.selectColumns(start, load.Table, load.Columns)
	}
	p.expect(lex.To)
	return p.export(query)
}

func (p *parser) selectColumns(start int, table ast.TableName, columns []ast.Ident) *ast.Query {
	block := p.selectAll(start, &ast.Table{Span: table.Span, Name: table})
	if columns != nil {
		block.Items = nil
	}
	for _, column := range columns {
		block.Items = append(block.Items, ast.SelectItem{Span: column.Span, Expr: &ast.ColumnRef{Span: column.Span, Parts: []ast.Ident{column}}})
	}
	return &ast.Query{Span: block.Span, Body: block}
}

// export reads where COPY or UNLOAD sends a query's rows.
func (p *parser) export(query *ast.Query) ast.Statement {
	path, layout := p.copiedFile()
	if path == "" {
		return &ast.QueryStatement{Header: p.header(), Query: query}
	}
	return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{{Span: p.since(p.first), Directory: path, Layout: layout, Query: query}}}
}

// copiedFile reads to the end of the statement. The path is "" for a client's stream.
func (p *parser) copiedFile() (path string, layout ast.Layout) {
	var ofProgram ast.Layout
	switch writes := p.kindAt(p.pos-1) == lex.To; {
	case p.peek(1) == lex.String && p.words("program"):
		path, ofProgram = fileOfProgram(p.stringOrVariable(), writes)
	case p.kind == lex.String || p.atFragment():
		path = p.path()
		if strings.HasPrefix(path, "s3://") && strings.TrimRight(path, "_-") != path { // it is how the names of the files start
			path += "*"
		}
	case p.kind == lex.EOF:
		p.unexpected("a file")
	}
	for ; p.kind != lex.EOF; p.next() {
		word := strings.ToLower(strings.Trim(p.textAt(p.pos), "'"))
		switch {
		case p.kind == lex.Unclosed, p.kind == lex.Select, p.kind == lex.Insert:
			p.unexpected("the end of the statement")
		case word == "csv", word == "parquet", word == "json", word == "avro", word == "orc":
			layout = location.LayoutOf(word)
		case word == "delimiter" && p.peek(1) == lex.String && layout.Format == "csv":
			layout.Delimiter = lex.StringValue(p.textAt(p.pos+1), &p.Dialect.Lexing)
		}
	}
	return path, cmp.Or(ofProgram, layout)
}

// unload reads UNLOAD (query) TO, whose query Redshift has in a string.
func (p *parser) unload() ast.Statement {
	var query *ast.Query
	if p.acceptPair(lex.LParen, lex.String) {
		out := p.parseString(p.pos-1, nil)
		p.Diagnostics = append(p.Diagnostics, out.Diagnostics...)
		if len(out.Statements) != 1 {
			p.dynamic("UNLOAD is not given exactly one query", "")
		}
		inner, isQuery := out.Statements[0].(*ast.QueryStatement)
		if !isQuery {
			p.seek(len(p.tokens) - 1)
			return out.Statements[0]
		}
		query, p.tables = inner.Query, inner.Tables
		p.expect(lex.RParen)
	} else {
		query = p.parenQuery()
	}
	p.expect(lex.To)
	return p.export(query)
}

// ParseReturning reads the tokens from start on as the RETURNING list of a change to some rows. It returns nil if they are none.
func ParseReturning(in Input, tokens []lex.Token, start int, from ast.Relation, where ast.Expr) (query *ast.Query) {
	p := &parser{Input: in, src: in.Text.S, scratch: &scratch{tokens: tokens}, first: start, itemDepth: -1}
	defer func() {
		if recover() != nil || p.kind != lex.EOF {
			query = nil
		}
	}()
	p.seek(start + 1)
	block := &ast.Select{Items: p.selectItems(), From: from, Where: where}
	block.Span = p.since(start)
	return &ast.Query{Span: block.Span, Body: block}
}
