package grammar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the queries and expressions of Snowflake. Its other statements are in stage.go.

func (stages) atClause(p *parser) bool {
	switch p.lowerAt(p.pos) {
	case "at", "before", "changes", "match_condition":
		return p.peek(1) == lex.LParen
	case "sample":
		return p.peek(1) == lex.LParen || p.peek(2) == lex.LParen
	case "start":
		return p.peek(1) == lex.With
	case "connect":
		return p.peek(1) == lex.By
	case "directed":
		return p.peek(1) == lex.Join
	}
	return p.atAsOfJoin()
}

// tableOption passes over time travel.
func (stages) tableOption(p *parser) bool {
	if p.peek(1) != lex.LParen || !p.atAnyWords("at", "before", "changes") && (p.kind != lex.End || p.peek(3) != lex.FatArrow) {
		return false
	}
	p.next()
	p.skipGroup()
	return true
}

// stagedSample reads SAMPLE or TABLESAMPLE.
func (p *parser) stagedSample(start int, input ast.Relation) ast.Relation {
	if p.peek(1) != lex.LParen && p.peek(2) != lex.LParen || !p.words("sample", "tablesample") {
		return input
	}
	p.words("bernoulli", "row", "system", "block")
	p.skipGroup()
	if p.words("repeatable", "seed") {
		p.skipGroup()
	}
	return &ast.Sample{Span: p.since(start), Input: input}
}

// hierarchy reads START WITH and CONNECT BY, in either order, and a WHERE after them.
func (p *parser) hierarchy(s *ast.Select) {
	for p.words("start with", "connect by") {
		s.Hierarchy = append(s.Hierarchy, p.exprList()...)
	}
	if s.Hierarchy != nil && s.Where == nil {
		s.Where = p.where()
	}
}

func (stages) relation(p *parser, start int) ast.Relation {
	wrapped := p.kind == lex.Table && p.peek(1) == lex.LParen
	switch {
	case p.atStage() || p.kind == lex.String:
		return p.stagedFiles(start)
	case p.peek(1) == lex.LParen && p.atAnyWords("directory", "semantic_view"):
		name := p.ident().Name
		p.skipGroup()
		return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, name)})
	case p.kind == lex.Variable, p.kind == lex.Word && p.textAt(p.pos) == "$1", wrapped && p.wordAt(p.pos+2, "result_scan"):
		return p.earlierResult(start)
	case wrapped && (p.peek(2) == lex.String || p.peek(2) == lex.Variable || p.peek(2) == lex.Colon || p.peek(2) == lex.Question):
		p.tokens[p.pos].Kind, p.kind = lex.Identifier, lex.Identifier
		return p.table(start)
	case wrapped && !p.opensQuery(p.pos+1):
		p.seek(p.pos + 2)
		function := p.functionInFrom()
		p.expect(lex.RParen)
		return p.sampled(start, p.finishTableFunction(start, function))
	case p.peek(1) == lex.LParen && p.atWords("flatten"):
		return p.sampled(start, p.finishTableFunction(start, p.functionInFrom()))
	}
	return nil
}

func (p *parser) functionInFrom() *ast.TableFunction {
	start := p.pos
	parts := p.dotted()
	if len(parts) == 3 && parts[1].Name == "information_schema" { // each database has the same functions
		parts = parts[1:]
	}
	name := joinNames(parts)
	if p.accept(lex.Bang) {
		name += "." + p.ident().Name
	}
	call := p.arguments(start, name)
	if call.Name == "flatten" {
		p.flattenArguments(call)
	}
	if p.accept(lex.Over) { // it deals the rows out to the function
		window := p.window()
		call.Args = slices.Concat(call.Args, window.PartitionBy)
		for _, key := range window.OrderBy {
			call.Args = append(call.Args, key.Expr)
		}
	}
	return &ast.TableFunction{Call: call}
}

// flattenArguments leaves FLATTEN one argument, the value at its path. Its name then says how it is flattened.
func (p *parser) flattenArguments(call *ast.Call) {
	options := map[string]ast.Expr{}
	for i, arg := range call.Args {
		name := [...]string{"input", "path", "outer", "recursive", "mode"}[min(i, 4)]
		if named, ok := arg.(*ast.NamedArgument); ok {
			name, arg = named.Name, named.Value
		}
		options[name] = arg
	}
	mayHold := func(option string) bool {
		literal, constant := options[option].(*ast.Literal)
		return options[option] != nil && (!constant || literal.Value != "false")
	}
	input := options["input"]
	if input == nil {
		p.fail(source.CodeSyntax, "FLATTEN needs an INPUT", "")
	}
	if path := options["path"]; path != nil {
		read := &ast.Call{Span: call.Span, Name: "get_path", Args: []ast.Expr{input, path}}
		stages{}.finishCall(p, read)
		input = read
	}
	if mayHold("recursive") { // a value may then come from any depth
		input = &ast.Operation{Span: call.Span, Op: ast.OtherOp("recursive"), Args: []ast.Expr{input}}
	}
	call.Name, call.Args = "flatten_rows", []ast.Expr{input}
	if mayHold("outer") {
		call.Name = "flatten_outer"
	}
}

// earlierResult reads RESULT_SCAN or the $1 of a chain of statements. Only the statement just before this one is followed.
func (p *parser) earlierResult(start int) ast.Relation {
	isLast := p.kind == lex.Word || p.wordAt(p.pos+4, "last_query_id") && p.peek(6) == lex.RParen || p.peek(4) == lex.RParen
	if p.accept(lex.Table) {
		p.skipGroup()
	} else {
		p.next()
	}
	const unknown = "this reads the result of a statement that is only known when it runs"
	var earlier ast.Statement
	if isLast && len(p.Statements) > 0 && !p.script.declaring {
		earlier = p.Statements[len(p.Statements)-1]
	}
	switch earlier := earlier.(type) {
	case *ast.QueryStatement:
		p.tables = append(p.tables, earlier.Tables...)
		derived := &ast.Derived{Query: earlier.Query, Alias: p.alias()}
		derived.Span = p.since(start)
		return derived
	case *ast.Inert, *ast.Load, *ast.Insert, *ast.Update, *ast.Delete, *ast.Merge: // names or counts
	case nil, *ast.Assign, *ast.Use, *ast.CreateRoutine: // a cursor is declared before the listing that it goes through
		if !p.script.declaring && !p.script.lists && !p.afterListing || !isLast {
			p.dynamic(unknown, "")
		}
	default:
		p.dynamic(unknown, "")
	}
	return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "result_scan")})
}

func (stages) primary(p *parser) ast.Expr {
	start, next := p.pos, p.peek(1)
	switch {
	case p.kind == lex.LBracket:
		return p.arrayElements(start)
	case p.kind == lex.Stray && p.textAt(start) == "{":
		return p.objectLiteral()
	case p.kind != lex.Word:
	case p.atWords("connect_by_root"), p.atWords("prior") && (next == lex.Word || next == lex.QuotedName) && p.inHierarchy():
		p.next()
		return p.operation(start, ast.OtherOp(p.lowerAt(start)), p.binary(levelUnary))
	case next == lex.Word && p.peek(2) == lex.Arrow && p.peek(3) != lex.Gt: // a parameter with its type
		params := p.idents.List(p.ident())
		p.next()
		return p.lambda(start, params)
	case p.peek(2) == lex.String && p.peek(3) == lex.RParen && p.words("getvariable"):
		p.next()
		name := Fold(p.stringValue())
		p.next()
		return &ast.Parameter{Span: p.since(start), Name: "$" + name}
	case next == lex.Dot && p.wordAt(p.lastPart(), "nextval"):
		p.dotted()
		return p.plainCall(start, "seq8")
	case p.atMethod():
		model := joinNames(p.dotted())
		p.next()
		return p.call(start, model+"."+p.ident().Name)
	case p.atAnyWords("sqlrowcount", "sqlerrm", "sqlcode", "sqlstate", "sqlfound", "sqlnotfound", "sqlid", "activity_count") && next != lex.Dot && len(p.script.open) > 0:
		return &ast.Parameter{Span: p.tokenSpan(start), Name: p.ident().Name}
	}
	return nil
}

// lastPart finds the last token of the dotted name at the cursor.
func (p *parser) lastPart() int {
	last := p.pos
	for p.kindAt(last+1) == lex.Dot {
		last += 2
	}
	return last
}

// atMethod reports whether the cursor is at model!method(...).
func (p *parser) atMethod() bool {
	last := p.lastPart()
	return p.kindAt(last+1) == lex.Bang && p.kindAt(last+2) == lex.Word && p.kindAt(last+3) == lex.LParen
}

// inHierarchy reports whether CONNECT BY stands a little before the cursor.
func (p *parser) inHierarchy() bool {
	const reach = 200
	for i := p.pos - 1; i > max(p.first, p.pos-reach) && p.kindAt(i) != lex.Select; i-- {
		if p.kindAt(i) == lex.By && p.wordAt(i-1, "connect") {
			return true
		}
	}
	return false
}

// objectLiteral reads {'a': x, 'b': y} or {*}.
func (p *parser) objectLiteral() ast.Expr {
	start := p.pos
	p.next()
	call := &ast.Call{Name: "object_construct"}
	for more := p.textAt(p.pos) != "}"; more; more = p.accept(lex.Comma) {
		if at := p.pos; p.kind == lex.String {
			call.Args = append(call.Args, p.stringExpr(at, ast.String, p.stringValue()))
			p.expect(lex.Colon)
		}
		call.Args = append(call.Args, p.expr())
	}
	if p.textAt(p.pos) != "}" {
		p.unexpected(`"}"`)
	}
	p.next()
	call.Span = p.since(start)
	stages{}.finishCall(p, call)
	return call
}

// variantPath reads the :a.b[0]."c" after a value. It stops before a subscript that is no constant.
func (p *parser) variantPath(start int, base ast.Expr) ast.Expr {
	at := p.pos
	var path keypath.Path
	for n := 0; ; n++ {
		p.link(n)
		switch next := p.peek(1); {
		case (p.kind == lex.Colon || p.kind == lex.Dot) && next == lex.QuotedName:
			path += keypath.Key(lex.UnquoteName(p.textAt(p.pos + 1)))
		case (p.kind == lex.Colon || p.kind == lex.Dot) && next.IsWord():
			if p.tokens[p.pos+1].Flags&lex.Templated != 0 {
				path += keypath.Any
			} else {
				path += keypath.Key(p.textAt(p.pos + 1))
			}
		case p.kind == lex.LBracket && next == lex.Number && p.peek(2) == lex.RBracket:
			position, _ := strconv.Atoi(p.textAt(p.pos + 1)) // any other number is no element's
			path += keypath.Index(position)
			p.next()
		default:
			return p.plainCall(start, "json_extract", base, p.literal(at, ast.String, path.String()))
		}
		p.seek(p.pos + 2)
	}
}

func (stages) arguments(p *parser, call *ast.Call) bool {
	switch call.Name {
	case "dateadd", "timeadd", "timestampadd", "datediff", "timediff", "timestampdiff", "date_part", "date_trunc", "extract":
		if !p.kind.IsName() && p.kind != lex.String || p.peek(1) != lex.Comma && p.peek(1) != lex.From || p.atFragment() {
			return false
		}
		p.pushExpr(p.shortUnit())
		p.next()
	case "last_day", "previous_day", "next_day":
		p.pushExpr(p.expr())
		if !p.accept(lex.Comma) {
			return true
		}
		if call.Name == "last_day" {
			p.pushExpr(p.shortUnit())
			return true
		}

	}
	return false
}

// shortUnit reads a unit of time as a word or a string, and spells it out.
func (p *parser) shortUnit() ast.Expr {
	start := p.pos
	word := p.aliasName().Name
	return p.literal(start, ast.String, cmp.Or(abbreviatedUnit(word), word))
}

func (stages) finishCall(_ *parser, call *ast.Call) {
	switch call.Name {
	case "get_path", "json_extract_path_text": // the path lacks its $
		if len(call.Args) != 2 {
			return
		}
		if path, ok := call.Args[1].(*ast.Literal); ok && path.Kind == ast.String {
			if path.Value != "" && !strings.HasPrefix(path.Value, "[") {
				path.Value = "." + path.Value
			}
			path.Value = "$" + strings.ReplaceAll(path.Value, ":", ".")
		}
	case "object_construct", "object_construct_keep_null":
		if len(call.Args) == 0 {
			return
		}
		if _, isStar := call.Args[0].(*ast.Star); isStar {
			call.Name = "object_of_columns"
		}
	}
}

// multiTableInsert reads INSERT ALL and INSERT FIRST. Each target takes its values from the one query at the end.
func (p *parser) multiTableInsert() ast.Statement {
	p.next()
	overwrite := p.words("overwrite")
	onlyFirst := p.words("first")
	p.accept(lex.All)
	insert, rows := &ast.Insert{}, &ast.Derived{}
	var tested []ast.Expr
	var condition ast.Expr
	for p.kind == lex.When || p.kind == lex.Else || p.kind == lex.Into {
		p.link(len(insert.Arms))
		start := p.pos
		switch {
		case p.accept(lex.When):
			own := p.expr()
			p.expect(lex.Then)
			condition = own
			if onlyFirst && tested != nil {
				condition = p.both(start, p.operation(start, ast.OtherOp("none of"), tested...), own)
			}
			tested = append(tested, own)
		case p.accept(lex.Else):
			condition = p.operation(start, ast.OtherOp("none of"), tested...)
		}
		arm := p.intoArm(rows, condition)
		arm.Overwrite = overwrite
		insert.Arms = append(insert.Arms, arm)
	}
	if insert.Arms == nil {
		p.unexpected("INTO or WHEN")
	}
	rows.Query = p.query()
	rows.Span = rows.Query.Span
	insert.Header = p.header()
	return insert
}

// intoArm reads INTO t (columns) VALUES (values), of which both lists may be left out.
func (p *parser) intoArm(rows ast.Relation, condition ast.Expr) *ast.InsertArm {
	start := p.pos
	p.expect(lex.Into)
	arm := &ast.InsertArm{Table: new(p.tableName())}
	if p.kind == lex.LParen && !p.opensQuery(p.pos) {
		arm.Columns = p.identList()
	}
	block := p.selectAll(start, rows)
	if p.kind == lex.Values {
		block = p.selectValues(start, p.values().Rows[0]...).Body.(*ast.Select)
		for i := range block.Items { // they have no place for an alias, so none must be wanted
			item := &block.Items[i]
			item.Aliases = []ast.Ident{{Span: item.Span, Name: cmp.Or(writtenName(*item), "column"+strconv.Itoa(i+1))}}
		}
	}
	block.From, block.Where = rows, condition
	arm.Span, arm.Query = p.since(start), &ast.Query{Span: block.Span, Body: block}
	return arm
}
