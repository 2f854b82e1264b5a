package relational

import (
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// Table is where the items of a construct are: whole in one column, or with a column for each end.
type Table struct {
	Name    ast.TableName
	Columns []string
	// Shape is that of an item.
	Shape *Shape
}

// translator turns one query into SQL. Every relation gets an alias of its own, so none hides another.
type translator struct {
	tables    func(construct int) Table
	variables map[int]value
	aliases   int
	// tooLong is the first run of operators that could not be kept flat.
	tooLong iql.Expr
}

// rows is a bag: a query whose columns are those of the shape, whatever their names.
type rows struct {
	body  ast.QueryBody
	shape *Shape
}

// Translate returns the query that fills some columns from an IQL query, and the shape of its items.
func Translate(query *iql.Query, columns []string, tables func(construct int) Table) (*ast.Query, *Shape, *iql.Error) {
	t := &translator{tables: tables, variables: map[int]value{}}
	result, shape := t.store(t.bag(query.Root), columns)
	if t.tooLong != nil {
		return nil, nil, iql.Errorf(query.File, t.tooLong.Range(), source.CodeLimit, "a run of more than %d operators cannot be analysed", maxRun)
	}
	return result, shape, nil
}

// Copy returns the query that fills some columns with the items of a table.
func Copy(at source.Span, from Table, columns []string) *ast.Query {
	t := &translator{}
	query, _ := t.store(t.stored(sqlpart.At(at), from), columns)
	return query
}

// Select returns the query that fills some columns from a SELECT, and the shape of its items.
// An edge's shape says how many columns the SELECT has. A node's is nil, and it may have any number.
func Select(query *ast.Query, shape *Shape, columns []string) (*ast.Query, *Shape) {
	t, at := &translator{}, sqlpart.At(query.Span)
	if shape != nil {
		return t.store(rows{body: query, shape: shape}, columns)
	}
	width, known := columnCount(query)
	switch {
	case !known:
		whole := scalar(at.Call("struct", &ast.Star{Span: query.Span}))
		return t.store(selectFrom(at, whole, at.Derived(query, t.alias())), columns)
	case width > 1:
		shape = TupleShape(make([]*Shape, width))
	}
	return t.store(rows{body: query, shape: shape}, columns)
}

func columnCount(body ast.QueryBody) (count int, known bool) {
	switch body := body.(type) {
	case *ast.Query:
		return columnCount(body.Body)
	case *ast.SetOp:
		return columnCount(body.Arms[0])
	case *ast.Values:
		return len(body.Rows[0]), true
	case *ast.Select:
		return len(body.Items), body.Transform == nil && !slices.ContainsFunc(body.Items, func(item ast.SelectItem) bool {
			_, isStar := item.Expr.(*ast.Star)
			return isStar || len(item.Aliases) > 1
		})
	}
	return 0, false
}

func (t *translator) alias() string {
	t.aliases++
	return "q" + strconv.Itoa(t.aliases)
}

func columnName(i int) string { return "c" + strconv.Itoa(i+1) }

// open puts a bag in a FROM clause, and returns the item that each row stands for.
func (t *translator) open(bag rows) (*ast.Derived, value) {
	at, alias := sqlpart.At(bag.body.Range()), t.alias()
	item := value{shape: bag.shape}
	names := make([]string, bag.shape.width())
	for i := range names {
		names[i] = columnName(i)
		item.columns = append(item.columns, at.Column(alias, names[i]))
	}
	return at.Derived(sqlpart.Query(bag.body), alias, names...), item
}

func selectOf(at sqlpart.At, item value, from ast.Relation) *ast.Select {
	s := &ast.Select{Span: source.Span(at), From: from}
	for i, column := range item.columns {
		s.Items = append(s.Items, sqlpart.Item(column, columnName(i)))
	}
	return s
}

func selectFrom(at sqlpart.At, item value, from ast.Relation) rows {
	return rows{body: selectOf(at, item, from), shape: item.shape}
}

func (t *translator) store(bag rows, columns []string) (*ast.Query, *Shape) {
	from, item := t.open(bag)
	parts, shape := []value{item}, item.shape
	if len(columns) > 1 {
		parts = item.components(len(columns))
		shapes := make([]*Shape, len(parts))
		for i, part := range parts {
			shapes[i] = part.shape
		}
		shape = TupleShape(shapes)
	}
	s := &ast.Select{Span: from.Span, From: from}
	for i, part := range parts {
		s.Items = append(s.Items, sqlpart.Item(part.packed(), columns[i]))
	}
	return sqlpart.Query(s), shape
}

func (t *translator) stored(at sqlpart.At, table Table) rows {
	alias, shapes := t.alias(), []*Shape{table.Shape}
	if len(table.Columns) > 1 {
		shapes = table.Shape.parts
	}
	item := value{shape: table.Shape}
	for i, column := range table.Columns {
		item.columns = append(item.columns, unpacked(at.Column(alias, column), shapes[i]).columns...)
	}
	return selectFrom(at, item, at.Table(table.Name, alias))
}
