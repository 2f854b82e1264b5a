package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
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
	query := p.finishQuery(start, with, at, body)
	return &ast.QueryStatement{Header: p.header(), Query: query}
}

func (p *parser) insert(with *ast.With, from ast.Relation) ast.Statement {
	insert := &ast.Insert{With: with}
	for more := true; more; more = from != nil && p.kind == lex.Insert {
		start := p.pos
		arm := p.insertTarget()
		if at := p.pos; from != nil && p.atSelect() {
			arm.Query = p.finishQuery(at, nil, at, p.selectBlock(from))
		} else {
			arm.Query = p.query()
		}
		arm.Span = p.since(start)
		insert.Arms = append(insert.Arms, arm)
	}
	insert.Header = p.header()
	return insert
}

func (p *parser) insertTarget() *ast.InsertArm {
	upsert := p.atWords("upsert")
	p.next()
	p.words("with schema evolution")
	arm := &ast.InsertArm{Replaces: upsert, Overwrite: p.words("overwrite")}
	if !arm.Overwrite && p.atFragment() && p.peek(1).IsName() {
		p.next() // INTO or OVERWRITE
	} else if !p.accept(lex.Into) && !arm.Overwrite {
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
	p.accept(lex.Table)
	name := p.tableName()
	arm.Table = &name
	for {
		switch {
		case p.kind == lex.Partition:
			arm.Partition = p.partitionSpec()
		case p.kind == lex.With && p.peek(1) == lex.LParen:
			p.next()
			p.skipGroup()
		case p.kind == lex.LParen && !p.opensQuery(p.pos):
			arm.Columns = p.identList()
		case p.kind == lex.LBracket:
			p.impalaHint()
		case p.words("by name"):
			arm.ByName = true
		case p.words("replace where"):
			arm.Overwrite, arm.ReplaceWhere = true, p.expr()
		case !p.words("if not exists"):
			return arm
		}
	}
}

// impalaHint passes over [SHUFFLE] and its kin.
func (p *parser) impalaHint() {
	if p.accept(lex.LBracket) {
		p.ident()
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
	table := &ast.Table{Name: p.tableName()}
	table.Alias = p.alias()
	table.Span = p.since(start)
	return table
}

func (p *parser) assignments() []ast.Assignment {
	var list []ast.Assignment
	for more := true; more; more = p.accept(lex.Comma) {
		start := p.pos
		column := p.columnRef()
		p.expect(lex.Eq)
		value := p.orDefault(p.expr())
		list = append(list, ast.Assignment{Span: p.since(start), Column: column, Value: value})
	}
	return list
}

func (p *parser) where() ast.Expr {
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
	update.Where = p.where()
	update.Header = p.header()
	return update
}

func (p *parser) deleteRows(with *ast.With) ast.Statement {
	p.expect(lex.From)
	del := &ast.Delete{With: with, From: p.target(), Where: p.where()}
	del.Header = p.header()
	return del
}

func (p *parser) truncate() ast.Statement {
	p.accept(lex.Table)
	name := p.tableName()
	partial := p.partitionSpec() != nil
	if p.words("columns") {
		partial = true
		p.identList()
	}
	p.words("force")
	return &ast.Delete{Header: p.header(), From: &ast.Table{Span: name.Span, Name: name}, Truncate: true, Partial: partial}
}

func (p *parser) merge(with *ast.With) ast.Statement {
	p.words("with schema evolution")
	p.expect(lex.Into)
	merge := &ast.Merge{With: with, Target: p.target()}
	p.expect(lex.Using)
	merge.Source = p.relationPrimary()
	p.expect(lex.On)
	merge.On = p.condition()
	for more := true; more; more = p.kind == lex.When {
		merge.Clauses = append(merge.Clauses, p.mergeClause())
	}
	merge.Header = p.header()
	return merge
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
	case p.accept(lex.Delete):
		c.Action = ast.MergeDelete
	case p.acceptPair(lex.Update, lex.Set):
		c.Star = p.accept(lex.Star)
		if !c.Star {
			c.Set = p.assignments()
		}
	case p.accept(lex.Insert):
		c.Action = ast.MergeInsert
		c.Star = p.accept(lex.Star)
		if c.Star {
			break
		}
		if p.kind == lex.LParen {
			c.Columns = p.identList()
		}
		c.Values = p.values().Rows[0]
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
