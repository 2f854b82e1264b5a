// Package metastore reads tables from an export of a Hive metastore, of
// information_schema or of a cloud catalog, and from dbt's catalog.json.
package metastore

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
)

// The names under which exports have each fact, the likeliest first.
var (
	databaseKeys = []string{"tableschema", "databasename", "dbname", "database", "db", "schemaname", "schema", "namespace", "库名", "数据库", "数据库名"}
	tableKeys    = []string{"tablename", "tblname", "table", "tbl", "表名"}
	columnKeys   = []string{"columnname", "colname", "column", "fieldname", "field", "col", "字段名", "列名", "name"}
	typeKeys     = []string{"fulldatatype", "columntype", "datatype", "typename", "coltype", "typetext", "type", "字段类型", "数据类型", "类型"}
	positionKeys = []string{"ordinalposition", "integeridx", "position", "columnposition", "columnindex", "ordinal", "index", "idx", "序号"}
	commentKeys  = []string{"columncomment", "colcomment", "comment", "description", "remarks", "字段注释", "注释"}
	// A flag holds unless it is empty or says no. An index holds if it is there at all, even as 0.
	partitionFlags   = []string{"ispartition", "ispartitioncolumn", "ispartitionkey", "ispartitioningcolumn", "partitionkey", "partitioncolumn", "partition", "partitioned", "是否分区"}
	partitionIndexes = []string{"partitionindex", "partitionordinalposition"}
)

// Export collects the tables of one file.
type Export struct {
	tables []*table
	byName map[[2]string]*table
	types  map[string]*ast.Type
	// Faults are the rows that name no table or no column and, after Statements, those whose place is not clear.
	Faults []source.Diagnostic
	// unclear is true once a flag has been reported.
	unclear bool
}

type table struct {
	name    ast.TableName
	comment string
	columns []column
}

type column struct {
	ast.ColumnDef
	// position is -1 if the export gives none.
	position           int
	partition, primary bool
}

// Add takes in a row for one column, a table with its columns, or an object that
// holds any of these. It reports whether the record is of such a form.
func (e *Export) Add(r *records.Record) bool {
	if !isRow(r) {
		return e.nested(r, nil, 0)
	}
	database := r.String(databaseKeys...)
	if !r.Has(databaseKeys...) && r.Has(columnKeys[:len(columnKeys)-1]...) {
		database = r.String("name") // as the metastore's DBS has it
	}
	name := r.String(tableKeys...)
	if name == "" || r.String(columnKeys...) == "" {
		e.Faults = append(e.Faults, source.Diagnostic{
			Severity: source.Error, Code: source.CodeUnreadable, Span: r.Span, Message: "this row lacks the name of its table or of its column",
		})
		return true
	}
	t := e.table(r.Span, database, name)
	t.comment = cmp.Or(t.comment, r.String("tablecomment"))
	e.column(t, r, "", false)
	return true
}

func isRow(r *records.Record) bool {
	return r.Has(tableKeys...) && r.Has(columnKeys...) && !r.Has(columnListKeys...)
}

// table finds or starts a table. Its name may include the database.
func (e *Export) table(at source.Span, database, name string) *table {
	if e.byName == nil {
		e.byName, e.types = map[[2]string]*table{}, map[string]*ast.Type{}
	}
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(database+"."+name, "`", "")), ".")
	key := [2]string(parts[len(parts)-2:])
	if e.byName[key] == nil {
		e.byName[key] = &table{name: ast.TableName{Span: at, Database: key[0], Name: key[1]}}
		e.tables = append(e.tables, e.byName[key])
	}
	return e.byName[key]
}

// column adds a column. name is for a record that does not give its own.
func (e *Export) column(t *table, r *records.Record, name string, partition bool) {
	c := column{ColumnDef: e.definition(r.Span, cmp.Or(r.String(columnKeys...), name), r.String(typeKeys...)), position: -1}
	if position, err := strconv.ParseFloat(r.String(positionKeys...), 32); err == nil && position >= 0 && position <= math.MaxInt32 {
		c.position = int(position)
	}
	c.Comment, c.NotNull = r.String(commentKeys...), strings.EqualFold(r.String("isnullable"), "no")
	c.Defaulted = c.NotNull // an export need not list defaults
	c.primary = strings.EqualFold(r.String("columnkey"), "pri")
	c.partition = partition || e.isYes(r, partitionFlags) || isNumber(r.String(partitionIndexes...)) ||
		strings.EqualFold(r.String("extrainfo"), "partition key")
	if c.Name.Name != "" {
		t.columns = append(t.columns, c)
	}
}

func (e *Export) definition(at source.Span, name, typeName string) ast.ColumnDef {
	parsed, known := e.types[typeName]
	if !known {
		parsed = grammar.ParseType(typeName)
		e.types[typeName] = parsed
	}
	return ast.ColumnDef{Span: at, Name: ast.Ident{Span: at, Name: strings.ToLower(strings.Trim(name, "`"))}, Type: parsed}
}

// The words of a flag, as spreadsheets in several languages write them. A number other than 0 is a position, and means yes.
var (
	yes = strings.Fields("y yes t true x ✓ partition wahr ja vrai oui verdadero sí si verdadeiro sim vero waar истина да 是")
	no  = append(strings.Fields(`n no f false null none nan - -- n/a na #n/a \n falsch nein faux non falso não nao onwaar ложь нет 否`), "")
)

// isYes reads a flag. A word that is not known is reported once, and taken for no.
func (e *Export) isYes(r *records.Record, keys []string) bool {
	flag := strings.ToLower(r.String(keys...))
	if number, err := strconv.ParseFloat(flag, 64); err == nil {
		return number > 0
	}
	message := fmt.Sprintf("%q is neither yes nor no, so it is not known whether this is a partition column", flag)
	if !slices.Contains(yes, flag) && !slices.Contains(no, flag) && !e.unclear {
		e.unclear = true
		e.Faults = append(e.Faults, source.Diagnostic{Severity: source.Error, Code: source.CodeUnreadable, Span: r.Span, Message: message, Help: "write true or false"})
	}
	return slices.Contains(yes, flag)
}

func isNumber(text string) bool {
	number, err := strconv.ParseFloat(text, 64)
	return err == nil && number >= 0
}

// Statements gives a CREATE TABLE for each table.
func (e *Export) Statements() []ast.Statement {
	statements := make([]ast.Statement, len(e.tables))
	for i, t := range e.tables {
		statements[i] = t.statement()
		e.checkOrder(t)
	}
	return statements
}

// checkOrder reports the first of a table's sorted columns whose place is not clear, since INSERT goes by place.
func (e *Export) checkOrder(t *table) {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return c.partition })
	for i := 1; i < len(columns); i++ {
		before, c, message := columns[i-1], columns[i], ""
		switch {
		case c.position < 0 || before.Name.Name == c.Name.Name:
			continue
		case before.position < 0:
			c, message = before, fmt.Sprintf("the position of %s is not a number", before.Name.Name)
		case before.position == c.position:
			message = fmt.Sprintf("%s has the same position as %s", c.Name.Name, before.Name.Name)
		default:
			continue
		}
		e.Faults = append(e.Faults, source.Diagnostic{
			Severity: source.Error, Code: source.CodeUnreadable, Span: c.Span,
			Message: message + ", so the order of the columns of " + t.name.Name + " is not known",
			Help:    "correct it; if this is a partition column, say so in a field is_partition",
		})
		return
	}
}

func (t *table) statement() *ast.CreateTable {
	st := &ast.CreateTable{
		Header: ast.Header{Span: t.name.Span, Tables: []ast.TableName{t.name}},
		Name:   t.name, Comment: t.comment, Restated: true, Exported: true,
	}
	t.sortColumns()
	var key []string
	seen := map[string]bool{}
	for _, c := range t.columns {
		if seen[c.Name.Name] {
			continue
		}
		seen[c.Name.Name], st.Columns = true, append(st.Columns, c.ColumnDef)
		if c.primary {
			key = append(key, c.Name.Name)
		}
	}
	for _, c := range t.columns {
		if c.partition {
			st.PartitionBy = append(st.PartitionBy, ast.ColumnDef{Span: c.Span, Name: c.Name})
		}
	}
	if key != nil {
		st.Keys = [][]string{key}
	}
	return st
}

// sortColumns goes by position. Partition columns come last if they have no
// positions, or are counted by themselves, as in Hive's metastore.
func (t *table) sortColumns() {
	taken := map[int]bool{}
	for _, c := range t.columns {
		taken[c.position] = taken[c.position] || !c.partition
	}
	apart := slices.ContainsFunc(t.columns, func(c column) bool { return c.partition && (c.position < 0 || taken[c.position]) })
	group := func(c column) int {
		if apart && c.partition {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(t.columns, func(a, b column) int { return cmp.Or(group(a)-group(b), cmp.Compare(a.position, b.position)) })
}
