package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// storageClause reads a clause that says where or how rows are stored, and reports whether there was one.
func (p *parser) storageClause(t *ast.CreateTable) bool {
	switch {
	case p.words("location"):
		t.Location = p.path()
	case p.words("options", "tblproperties", "with serdeproperties"):
		p.storageOptions(t)
	case p.kind == lex.With && p.peek(1) == lex.LParen:
		p.next()
		p.storageOptions(t)
	case p.words("stored as inputformat"):
		if format := location.FormatOfClass(p.stringOrVariable()); format != "" {
			setFormat(t, format)
		}
	case p.words("outputformat", "inputdriver", "outputdriver"):
		p.stringOrVariable()
	case p.words("using"):
		t.Provider = p.formatName()
		t.Layout = location.LayoutOf(t.Provider)
	case p.words("stored as", "stored by"):
		setFormat(t, location.FormatOfClass(p.formatName()))
	case p.words("row format serde"):
		t.Layout = location.LayoutOfSerDe(p.stringOrVariable())
	case p.words("row format delimited"):
		t.Layout = p.delimited()
	default:
		return false
	}
	return true
}

// setFormat takes the kind of file. Within a text file, it is ROW FORMAT that says how a line is read.
func setFormat(t *ast.CreateTable, format string) {
	switch {
	case format != location.Text:
		t.Layout = location.LayoutOf(format)
	case t.Layout.Format == "":
		t.Layout = location.HiveText
	}
}

func (p *parser) formatName() string {
	if p.kind == lex.String {
		return strings.ToLower(p.stringValue())
	}
	parts := p.dotted()
	return parts[len(parts)-1].Name
}

func (p *parser) delimited() ast.Layout {
	layout := location.HiveText
	for {
		switch {
		case p.words("fields terminated by"):
			layout.Delimiter = p.stringOrVariable()
		case p.words("escaped by", "collection items terminated by", "map keys terminated by", "lines terminated by", "null defined as"):
			p.stringOrVariable()
		default:
			return layout
		}
	}
}

// rowFormat passes over a ROW FORMAT clause, and reports whether there was one.
func (p *parser) rowFormat() bool {
	if !p.atWords("row format") || !p.storageClause(&ast.CreateTable{}) {
		return false
	}
	if p.words("with serdeproperties") {
		p.skipGroup()
	}
	return true
}

// storageOptions takes the owner, the retention, and what bears on files, from a list of options. It keeps no other, since some are passwords.
func (p *parser) storageOptions(t *ast.CreateTable) {
	open := p.pos
	p.skipGroup()
	end := p.pos

	for i := open + 1; i < end-1; i++ {
		if before := p.kindAt(i - 1); before != lex.LParen && before != lex.Comma {
			continue
		}
		p.seek(i + 1)
		p.accept(lex.Eq)
		key := strings.Trim(strings.ToLower(p.textAt(i)), "'\"`")
		if (key == "partitioned_by" || key == "partitioning") && p.words("array") {
			t.PartitionBy = p.partitionArray()
		}
		if p.kind != lex.String && !p.atFragment() {
			continue
		}
		switch key {
		case "format":
			if p.standard() {
				setFormat(t, location.FormatOfClass(p.stringOrVariable()))
			}
		case "path", "location", "external_location":
			t.Location = p.path()
		case "hbase.table.name":
			storeInHBase(t, p.stringOrVariable())
		case "hbase.columns.mapping":
			if t.Location == "" && t.Name.Name != "" { // unless another is named, Hive uses the table's own name
				storeInHBase(t, strings.TrimPrefix(strings.TrimPrefix(t.Name.Database+"."+t.Name.Name, "default."), "."))
			}
		case "partition.retention.period":
			t.RetentionDays = daysOf(p.stringOrVariable())
		case "owner", "table.owner", "data_owner":
			t.Owner = p.stringOrVariable()
		case "sep", "delimiter", "field.delim", "separatorchar":
			t.Layout.Delimiter = p.stringOrVariable()
		case "parquet.column.index.access", "orc.force.positional.evolution":
			t.Layout = ast.Layout{}
		}
	}
	p.seek(end)
}

// storeInHBase gives a table the folder of an HBase table. Each table over that maps its cells to columns in its own way.
func storeInHBase(t *ast.CreateTable, name string) {
	if !strings.Contains(name, ":") {
		name = "default:" + name
	}
	t.Location, t.Layout = "hbase:/hbase/data/"+strings.Replace(name, ":", "/", 1), location.Opaque
}

// path reads a path, without any user and password in it.
func (p *parser) path() string { return location.WithoutCredentials(p.stringOrVariable()) }

// relocating passes over the rest of a statement, and notes each folder that it gives to a table or database.
func (p *parser) relocating(owner ast.Relocation) *ast.Inert {
	start := p.pos
	var relocations []ast.Relocation
	var retention *int
	for p.kind != lex.EOF {
		at := p.pos
		var clauses ast.CreateTable
		switch {
		case p.kind == lex.Partition:
			owner.OfPartition = true
			p.next()
		case p.atWords("location") && (p.peek(1) == lex.String || p.tokens[p.pos+1].Flags&lex.Templated != 0):
			p.storageClause(&clauses)
		case p.peek(1) == lex.LParen && p.words("serdeproperties", "tblproperties"):
			p.storageOptions(&clauses)
		default:
			p.next()
		}
		if clauses.RetentionDays > 0 && owner.Table.Name != "" {
			retention = &clauses.RetentionDays
		}
		if clauses.Location != "" {
			owner.Span, owner.Path = p.since(at), clauses.Location
			relocations = append(relocations, owner)
		}
	}
	p.seek(start)
	inert := p.inert()
	inert.Relocations, inert.Retention = relocations, retention
	return inert
}

// otherObject passes over the creation, change or drop of an object that holds no rows. A database may have a folder.
func (p *parser) otherObject() ast.Statement {
	// Where names start at the schema, a database is what the client connects to.
	isCatalog := p.atWords("catalog") || p.atWords("database") && (p.Dialect.Names.SearchPath || p.has(dialect.Stages))
	isExternal := p.wordAt(p.pos-1, "external") && p.Dialect.Names.SearchPath
	if p.atWords("database role") || !p.words("database", "schema", "namespace", "catalog") {
		return p.inert()
	}
	p.words("if not exists")
	name, ok := p.looseTableName(p.pos)
	if !ok {
		return p.inert()
	}
	switch {
	case isCatalog && p.words("rename to", "rename"):
		return p.aboutCatalog(name, p.routineName().Name)
	case p.words("rename to", "rename"):
		return p.renameSchema(name)
	case isExternal && p.kind == lex.From:
		return p.externalSchema(name)
	}
	if isCatalog {
		return p.aboutCatalog(name, "")
	}
	inert := p.relocating(ast.Relocation{Table: name, OfDatabase: true})
	inert.Catalog, inert.Database = name.Database, name.Name
	return inert
}

// fileRead describes a call of read_files or cloud_files. It returns nil for any other function.
func (p *parser) fileRead(call *ast.Call) *ast.FileRead {
	if call.Name != "read_files" && call.Name != "cloud_files" || len(call.Args) == 0 {
		return nil
	}
	read := &ast.FileRead{}
	path, delimiter := "${path}", ""
	for i, arg := range call.Args {
		option := [...]string{"path", "format", ""}[min(i, 2)]
		if named, ok := arg.(*ast.NamedArgument); ok {
			option, arg = strings.ToLower(named.Name), named.Value
		}
		value, constant := p.constantString(arg)
		switch {
		case !constant:
		case option == "path":
			path = location.WithoutCredentials(value)
		case option == "format":
			read.Layout = location.LayoutOf(strings.ToLower(value))
		case option == "schema":
			read.Schema = value
		case option == "sep", option == "delimiter":
			delimiter = value
		}
	}
	if delimiter != "" {
		read.Layout.Delimiter = delimiter
	}
	name := catalog.PathName(read.Layout.Format, path)
	read.Name = ast.TableName{Span: call.Span, Database: name.Database, Name: name.Table}
	p.tables = append(p.tables, read.Name)
	return read
}
