package rowflow

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

func (l *lowerer) generate(n *rel.Generate) rows {
	r := l.lower(n.Input)
	gives := n.Call.Def.Output
	switch {
	case n.Call.Def == function.JSONTuple:
		l.project(&r, n.Columns)
	case gives == function.Stacked && len(n.Columns) > 0 && rel.CallOf(n.Columns[0].Expr, function.StackedColumn) != nil:
		l.stack(&r, n)
	case (gives == function.Elements || gives == function.NumberedElements) && len(n.Call.Args) == 1:
		l.explode(&r, n)
	default:
		sqlgen.Refuse(n.Span, "the generator %s cannot be expressed on %s", strings.Replace(generatorName(n), "script", "TRANSFORM", 1), l.engine.Title())
	}
	return r
}

func generatorName(n *rel.Generate) string { return strings.TrimSuffix(n.Call.Name, "_outer") }

// explode gives a row for each element of a list, or each entry of a map.
func (l *lowerer) explode(r *rows, n *rel.Generate) {
	whole := l.columns(r, []string{"list"}, l.translate(r, n.Call.Args[0]))[0]
	l.Program.Require(whole.SQL)
	position, made := sqlgen.Of(sqlgen.Int, l.Program.NewName("pos")), n.Columns
	if n.Call.Def.Output == function.NumberedElements {
		l.env[made[0].ID], made = position, made[1:]
	}
	// SQLite and PostgreSQL explode the keys of a map, and then look each value up.
	list, byKeys := whole, !l.engine.Native() && whole.Type.Kind == sqlgen.Other && len(made) == 2
	var valueID rel.ColID
	if byKeys {
		list = l.columns(r, []string{"keys"}, []sqlgen.Value{l.engine.Keys(whole)})[0]
		valueID, made = made[1].ID, made[:1]
	}
	if !l.engine.Native() && (list.Type.Kind != sqlgen.Array || len(made) != 1) {
		sqlgen.Refuse(n.Span, "%s of %s cannot be expressed on %s", generatorName(n), list.Type.Kind, l.engine.Title())
	}
	names := []string{position.SQL}
	for _, column := range made {
		v := sqlgen.Of(list.Type.Element, l.Program.NewName(l.name(column.ID)))
		if v.Type.Kind == sqlgen.Unknown {
			v.Type = l.declaredType(column.ID)
		}
		l.env[column.ID], names = v, append(names, v.SQL)
	}
	var ifEmpty *Step
	if !n.Outer {
		ifEmpty = l.keyedByColumns(l.step(loss.Generate, loss.Empty, n.Span, l.text(n.Call.Args[0].Range())+" is empty or NULL"), n.Call.Args, rel.Outputs(n.Input))
	}
	l.addExplode(r, list, names, ifEmpty)
	if byKeys {
		key := l.env[made[0].ID]
		value := l.orDefer(n.Call.Args[0], func() sqlgen.Value {
			return l.translator.Checked(l.translator.ValueAt(whole, key, l.declaredType(valueID), n.Span))
		})
		typedKey := l.engine.Convert(key, l.declaredType(made[0].ID), n.Span) // JSON has only text for keys
		ids := []rel.ColID{made[0].ID, valueID}
		l.bind(ids, l.columns(r, l.names(ids), []sqlgen.Value{typedKey, value}))
	}
}

func (l *lowerer) declaredType(id rel.ColID) sqlgen.Type {
	return sqlgen.TypeOf(l.write.Statement.Columns[id].Type)
}

// stack explodes the numbers of its rows, and then chooses each column's value by the number.
func (l *lowerer) stack(r *rows, n *rel.Generate) {
	number := func(i int) rel.Expr { return &rel.Literal{Span: n.Span, Kind: ast.Int, Value: strconv.Itoa(i)} }
	count, err := strconv.Atoi(l.text(n.Call.Args[0].Range()))
	if err != nil || count >= len(n.Call.Args) {
		sqlgen.Refuse(n.Span, "stack must be given a number of rows, and values for them")
	}
	numbers := rel.NewCall(n.Span, function.Named("array"))
	for i := range count {
		numbers.Args = append(numbers.Args, number(i))
	}
	list := l.columns(r, []string{"list"}, l.translate(r, numbers))[0]
	position := sqlgen.Of(sqlgen.Int, l.Program.NewName("pos"))
	l.addExplode(r, list, []string{position.SQL, l.Program.NewName("number")}, nil)
	// The position goes by the first column's id until the columns are bound.
	row := &rel.ColumnRef{Span: n.Span, ID: n.Columns[0].ID}
	l.env[row.ID] = position
	columns := make([]rel.Projection, len(n.Columns))
	for i, column := range n.Columns {
		choice := &rel.Case{Span: n.Span, Operand: row}
		for j, value := range rel.CallOf(column.Expr, function.StackedColumn).Args {
			choice.Whens = append(choice.Whens, rel.When{Condition: number(j), Result: value})
		}
		columns[i] = rel.Projection{ID: column.ID, Expr: choice}
	}
	l.project(r, columns)
}

// addExplode gives a row for each element of a list. The first of the names is for its position. Without ifEmpty, every row is kept.
func (l *lowerer) addExplode(r *rows, list sqlgen.Value, names []string, ifEmpty *Step) {
	o := &op{kind: opExplode, inputs: []*op{r.op}, key: sqlgen.Of(sqlgen.Text, l.Program.NewName("key")), pairings: r.pairings + 1}
	for _, name := range names {
		o.items = append(o.items, sqlgen.Item{Name: name, SQL: list.SQL})
	}
	o.sides[0].unmatched = ifEmpty
	o.elements = l.elements(r.rel, list.SQL, names, ifEmpty == nil)
	exploded := sqlgen.Select{Items: append(sqlgen.Keep(r.rel.Columns()...), o.elements.Items...), From: o.elements.From}
	key := sqlgen.Item{Name: o.key.SQL, SQL: l.pairKey(r.key, sqlgen.Of(sqlgen.Int, names[0]))}
	o.rel = l.Program.Extend("explode", l.Program.Add("explode", exploded), key)
	o.rel.Stored = true
	r.op = l.add(o)
}

// elements selects a row for each element of a list. The first of the names is for its position.
func (l *lowerer) elements(input *sqlgen.Relation, list string, names []string, outer bool) sqlgen.Select {
	items, join, view := sqlgen.Keep(names...), " JOIN ", " LATERAL VIEW "
	if outer {
		join, view = " LEFT JOIN ", " LATERAL VIEW OUTER "
	}
	from := view + "posexplode(" + list + ") element AS " + strings.Join(names, ", ")
	switch l.engine {
	case sqlgen.SQLite:
		from, items[0].SQL, items[1].SQL = join+"json_each("+list+") element", "element.key", "element.value"
	case sqlgen.Postgres:
		from, items[0].SQL, items[1].SQL = join+"unnest("+list+") WITH ORDINALITY element(item, n) ON TRUE", "element.n - 1", "element.item"
	}
	return sqlgen.Select{Items: items, From: input.Name + from}
}
