package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// dataStatement reads a query or a change of rows, any of which may start with WITH.
func (p *parser) dataStatement() ast.Statement {
	start := p.pos
	with := p.with()
	at := p.pos
	var body ast.QueryBody
	switch {
	case p.has(dialect.Stages) && p.atAnyWords("insert all", "insert first", "insert overwrite all", "insert overwrite first"):
		return p.multiTableInsert()
	case p.kind == lex.Insert, p.kind == lex.Word && p.atWords("upsert"):
		return p.insert(with, nil)
	case p.accept(lex.Update):
		return p.update(with)
	case p.accept(lex.Delete):
		return p.deleteRows(with)
	case p.words("merge"):
		return p.merge(with)
	case p.accept(lex.From):
		from := p.relations()
		if p.kind == lex.Insert {
			return p.insert(with, from)
		}
		body = p.fromFirst(at, from)
	default:
		body = p.queryPrimary()
	}
	return p.queryStatement(p.finishQuery(start, with, at, body))
}

func (p *parser) insert(with *ast.With, from ast.Relation) ast.Statement {
	insert := &ast.Insert{With: with}
	for more := true; more; more = from != nil && p.kind == lex.Insert {
		start := p.pos
		arm := p.insertTarget()
		if at := p.pos; from != nil && p.atSelect() {
			arm.Query = p.finishQuery(at, nil, at, p.selectBlock(from))
		} else {
			arm.Query = p.insertedRows()
		}
		if p.standard() && p.words("on conflict") {
			p.onConflict(arm)
		}
		arm.Span = p.since(start)
		insert.Arms = append(insert.Arms, arm)
	}
	var target ast.Relation
	if arm := insert.Arms[0]; arm.Table != nil && p.kind == lex.Word {
		target = &ast.Table{Span: arm.Table.Span, Name: *arm.Table, Alias: ast.Alias{Name: ast.Ident{Name: arm.Alias}}}
	}
	return p.returning(insert, target, nil)
}

func (p *parser) insertTarget() *ast.InsertArm {
	upsert := p.atWords("upsert")
	p.next()
	evolves := p.words("with schema evolution")
	p.words("once")
	arm := &ast.InsertArm{Replaces: upsert, Evolves: evolves, Overwrite: p.words("overwrite")}
	if !arm.Overwrite && p.atFragment() && p.peek(1).IsName() {
		p.next() // INTO or OVERWRITE
	} else if !p.accept(lex.Into) && !arm.Overwrite && !p.has(dialect.NestedData) {
		p.unexpected("INTO or OVERWRITE")
	}
	if arm.Overwrite && p.words("local directory", "directory") {
		files := &ast.CreateTable{Layout: location.HiveText}
		if p.kind == lex.String || p.atFragment() {
			files.Location = p.path()
		}
		p.tableClauses(files)
		arm.Directory, arm.Layout = files.Location, files.Layout
		return arm
	}
	if p.has(dialect.KeyModels) && p.peek(2) == lex.String && p.peek(3) == lex.Eq && p.words("files") {
		arm.Directory, arm.Layout = p.namedFiles()
		return arm
	}
	p.accept(lex.Table)
	name := p.tableName()
	arm.Table = &name
	for {
		switch {
		case p.has(dialect.KeyModels) && p.modelTargetOption():
		case p.kind == lex.Partition:
			arm.Partition = p.partitionSpec()
		case p.kind == lex.With && p.peek(1) == lex.LParen:
			p.next()
			p.skipGroup()
		case p.kind == lex.LParen && !p.opensQuery(p.pos):
			arm.Columns = p.columnList()
		case p.kind == lex.As && p.peek(1).IsName() && !reserved(p.peek(1)) && p.peek(1) != lex.With:
			p.next()
			arm.Alias = p.ident().Name
		case p.words("overriding system value", "overriding user value"):
		case p.words("replace using"):
			arm.Replaces = true
			p.skipGroup()
		case p.words("replace on"):
			arm.ReplaceWhere = p.replaceCondition()
		case p.kind == lex.LBracket:
			p.impalaHint()
		case p.words("by name"):
			arm.ByName = true
		case p.words("replace where"):
			arm.Overwrite, arm.ReplaceWhere = true, p.replaceCondition()
		case !p.words("if not exists"):
			return arm
		}
	}
}

// impalaHint passes over [SHUFFLE] and its kin.
func (p *parser) impalaHint() {
	if p.accept(lex.LBracket) {
		p.ident()
		for p.has(dialect.KeyModels) && p.kind != lex.RBracket && p.kind != lex.EOF && p.kind != lex.Select {
			p.next()
		}
		p.expect(lex.RBracket)
	}
}

func (p *parser) partitionSpec() []ast.PartitionValue {
	if !p.accept(lex.Partition) {
		return nil
	}
	p.expect(lex.LParen)
	var spec []ast.PartitionValue
	for more := true; more; more = p.accept(lex.Comma) {
		entry := ast.PartitionValue{Column: p.aliasName()}
		if p.accept(lex.Eq) {
			entry.Value = p.orDefault(p.expr())
		}
		spec = append(spec, entry)
	}
	p.expect(lex.RParen)
	return spec
}

// target reads the table that a statement changes, with its alias.
func (p *parser) target() *ast.Table {
	start := p.pos
	p.skipOnly()
	table := &ast.Table{Name: p.tableName()}
	p.accept(lex.Star)
	if p.has(dialect.KeyModels) {
		p.namedPartitions()
	}
	table.Alias = p.alias()
	table.Span = p.since(start)
	return table
}

func (p *parser) assignments() []ast.Assignment {
	var list []ast.Assignment
	for more := true; more; more = p.accept(lex.Comma) {
		start := p.pos
		if p.kind == lex.LParen {
			list = append(list, p.rowAssignment()...)
			continue
		}
		column := p.columnRef()
		keys := p.assignedKeys()
		p.expect(lex.Eq)
		value := p.orDefault(p.expr())
		if keys != nil {
			value = p.operation(start, ast.OtherOp("set element"), append(keys, value)...)
		}
		list = append(list, ast.Assignment{Span: p.since(start), Column: column, Value: value})
	}
	return list
}

func (p *parser) where() ast.Expr {
	if at := p.pos; p.words("where current of") {
		p.ident()
		return &ast.Parameter{Span: p.since(at), Name: "cursor"}
	}
	if p.accept(lex.Where) || p.atFragment() {
		return p.condition()
	}
	return nil
}

func (p *parser) update(with *ast.With) ast.Statement {
	start := p.pos
	update := &ast.Update{With: with, From: p.extendRelation(start, p.target(), true)}
	p.expect(lex.Set)
	update.Set = p.assignments()
	if (p.standard() || p.has(dialect.KeyModels)) && p.accept(lex.From) {
		update.From, update.OnlyFirst = p.beside(start, update.From), true
	}
	update.Where = p.where()
	return p.returning(update, update.From, update.Where)
}

func (p *parser) deleteRows(with *ast.With) ast.Statement {
	if !p.accept(lex.From) && !p.Dialect.Grammar.LooseSelectLists {
		p.unexpected(lex.From.String())
	}
	start := p.pos
	del := &ast.Delete{With: with, From: p.target()}
	for i := start; i < p.pos; i++ {
		del.Partial = del.Partial || p.kindAt(i) == lex.Partition || p.wordAt(i, "partitions") && p.kindAt(i-1) != lex.Dot && i > start
	}
	if (p.standard() || p.has(dialect.KeyModels)) && p.accept(lex.Using) {
		del.From = p.beside(start, del.From)
	}
	del.Where = p.where()
	if p.has(dialect.KeyModels) {
		del.Ordering = p.ordering(nil)
	}
	return p.returning(del, del.From, del.Where)
}

func (p *parser) truncate() ast.Statement {
	p.words("materialized view", "table")
	p.words("if exists")
	p.skipOnly()
	cascade := p.wordAt(len(p.tokens)-2, "cascade")
	name := p.tableName()
	for p.accept(lex.Star); p.standard() && p.accept(lex.Comma); p.accept(lex.Star) {
		p.Statements = append(p.Statements, &ast.Delete{Header: p.header(), From: &ast.Table{Span: name.Span, Name: name}, Truncate: true, Cascade: cascade})
		p.skipOnly()
		name = p.tableName()
	}
	p.words("restart identity", "continue identity")
	p.words("cascade", "restrict")
	partial := p.has(dialect.KeyModels) && p.namedPartitions() || p.partitionSpec() != nil
	if p.words("columns") {
		partial = true
		p.identList()
	}
	p.words("force")
	return &ast.Delete{Header: p.header(), From: &ast.Table{Span: name.Span, Name: name}, Truncate: true, Partial: partial, Cascade: cascade}
}

func (p *parser) merge(with *ast.With) ast.Statement {
	evolves := p.words("with schema evolution")
	if !p.accept(lex.Into) && !p.has(dialect.NestedData) {
		p.unexpected(lex.Into.String())
	}
	merge := &ast.Merge{With: with, Evolves: evolves, Target: p.target()}
	p.expect(lex.Using)
	start := p.pos
	merge.Source = p.relationPrimary()
	if p.standard() && !p.Dialect.Grammar.LooseJoins {
		merge.Source = p.extendRelation(start, merge.Source, false)
	}
	p.expect(lex.On)
	merge.On = p.condition()
	if at := p.pos; p.words("remove duplicates") { // Redshift's short form, which takes all the source's columns
		merge.Clauses = []ast.MergeClause{{Span: p.since(at), Match: ast.NotMatched, Action: ast.MergeInsert, Star: true}}
	}
	for merge.Clauses == nil || p.kind == lex.When {
		merge.Clauses = append(merge.Clauses, p.mergeClause())
	}
	both := &ast.Join{Span: p.since(start), Keyword: merge.On.Range(), Kind: ast.Full, Left: merge.Source, Right: merge.Target, On: merge.On}
	return p.returning(merge, both, nil)
}

func (p *parser) mergeClause() (c ast.MergeClause) {
	start := p.pos
	p.expect(lex.When)
	switch {
	case p.words("not matched by source"):
		c.Match = ast.NotMatchedBySource
	case p.words("not matched by target", "not matched"):
		c.Match = ast.NotMatched
	default:
		p.expectWords("matched")
	}
	if p.accept(lex.And) {
		c.Condition = p.expr()
	}
	p.expect(lex.Then)
	switch {
	case p.words("do nothing"): // an update of no columns
	case p.accept(lex.Delete):
		c.Action = ast.MergeDelete
	case p.words("update all by name"):
		c.Star = true
	case p.words("insert all by name"):
		c.Action, c.Star = ast.MergeInsert, true
	case p.acceptPair(lex.Update, lex.Set):
		c.Star = p.mergeStar(&c)
		if !c.Star {
			c.Set = p.assignments()
		}
	case p.accept(lex.Insert):
		c.Action = ast.MergeInsert
		c.Star = p.mergeStar(&c)
		if c.Star {
			break
		}
		if p.kind == lex.LParen {
			c.Columns = p.columnList()
		}
		p.words("overriding system value", "overriding user value")
		c.Row = p.words("row")
		if !c.Row && !p.words("default values") {
			c.Values = p.values().Rows[0]
		}
	default:
		p.unexpected("UPDATE SET, INSERT or DELETE")
	}
	c.Span = p.since(start)
	return c
}

func (p *parser) load() ast.Statement {
	p.expectWords("data local inpath", "data inpath")
	load := &ast.Load{Path: p.path(), Overwrite: p.words("overwrite")}
	if p.atFragment() {
		p.next() // OVERWRITE, or nothing
	}
	p.expectWords("into table")
	load.Table = p.tableName()
	load.Partition = p.partitionSpec()
	for p.words("inputformat", "serde") {
		p.stringValue()
	}
	load.Header = p.header()
	return load
}

// copyInto reads Databricks' COPY INTO, whose source is always files.
func (p *parser) copyInto() ast.Statement {
	p.expect(lex.Into)
	load := &ast.Load{Table: p.tableName()}
	reshaped := false
	for p.kind != lex.EOF {
		switch {
		case load.Path == "" && (p.kind == lex.String || p.atFragment()) && p.kindAt(p.pos-1) == lex.From:
			load.Path = p.path()
		case p.words("fileformat"):
			p.accept(lex.Eq)
			load.Layout = location.LayoutOf(p.formatName())
		default:
			reshaped = reshaped || p.kind == lex.Select
			p.next()
		}
	}
	if reshaped { // any column of the files may go anywhere
		load.Layout = location.Opaque
	}
	load.Header = p.header()
	return load
}

func (p *parser) importTable() ast.Statement {
	if !p.words("external table", "table") {
		p.unsupported("IMPORT without a table name")
	}
	load := &ast.Load{Table: p.tableName(), Partition: p.partitionSpec()}
	p.expect(lex.From)
	load.Path = p.path()
	if p.words("location") {
		p.stringOrVariable()
	}
	load.Header = p.header()
	return load
}

func (p *parser) exportTable() ast.Statement {
	p.expect(lex.Table)
	from := p.tableName()
	p.partitionSpec()
	p.expect(lex.To)
	directory := p.path()
	if p.words("for replication", "for metadata replication") {
		p.skipGroup()
	}
	return &ast.CopyTable{Header: p.header(), From: from, Directory: directory}
}
