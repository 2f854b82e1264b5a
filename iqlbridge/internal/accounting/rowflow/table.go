package rowflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// pushScope hands a partition filter to the table that it reads, if nothing lies
// between but joins. padded is true if an outer join may put NULLs in its place.
func (l *lowerer) pushScope(n rel.Node, e rel.Expr) (pushed, padded bool) {
	switch n := n.(type) {
	case *rel.TableScan:
		pushed = loss.Within(e, n.Cols) && !l.options.WholeTables
		if pushed {
			l.scopes[n] = append(l.scopes[n], e)
		}
	case *rel.Generate:
		return l.pushScope(n.Input, e)
	case *rel.Project:
		if n.Extends {
			return l.pushScope(n.Input, e)
		}
	case *rel.Join:
		side, pads := n.Left, n.Kind == ast.Right || n.Kind == ast.Full
		if !loss.Within(e, rel.Outputs(side)) {
			side, pads = n.Right, n.Kind == ast.Left || n.Kind == ast.Full
		}
		if !pads || rejectsNull(e) {
			pushed, padded = l.pushScope(side, e)
			padded = padded || pads
		}
	}
	return pushed, padded
}

func rejectsNull(e rel.Expr) bool {
	op, ok := e.(*rel.Operation)
	if !ok || !slices.Contains([]ast.Op{ast.OpEq, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe, ast.OpBetween, ast.OpIn, ast.OpLike}, op.Op) {
		return false
	}
	_, plain := op.Args[0].(*rel.ColumnRef)
	return plain
}

func (l *lowerer) scan(n *rel.TableScan) rows {
	supply, err := l.options.Supply(l.write, n.Table)
	if err != nil {
		sqlgen.Refuse(n.Span, "%v", err)
	}
	if len(supply.Writes) == 0 {
		return rows{op: l.source(n, supply.Stored, func() []string { return l.scopeTests(n) }).op}
	}
	var parts []result
	for _, w := range supply.Writes {
		parts = append(parts, l.compute(w))
	}
	if supply.Stored != nil {
		parts = append(parts, l.source(n, supply.Stored, func() []string { return append(l.scopeTests(n), l.notOverwritten(n, supply.Writes, parts)...) }))
		l.Sources[len(l.Sources)-1].Remainder = true
	}
	united := l.unite(parts)
	if !supply.Traced {
		united.rel.Stored, united.readAside = true, true
		computed := &Table{SQL: united.rel.Name, Fields: withValues(united.fields, fieldValues(united.fields))}
		return rows{op: l.source(n, computed, func() []string { return l.scopeTests(n) }).op}
	}
	r := rows{op: united.op}
	fields := l.declare(n, withValues(united.fields, fieldValues(united.fields)))
	l.divert(&r, l.countFailures(n, fields, r.rel))
	l.bindFields(n, withValues(fields, l.columns(&r, fieldNames(fields), fieldValues(fields))))
	l.confine(&r, l.scopes[n], n.Cols)
	return r
}

func (l *lowerer) scopeTests(n *rel.TableScan) (tests []string) {
	for _, e := range l.scopes[n] {
		tests = append(tests, l.translator.Condition(e))
	}
	return tests
}

// notOverwritten leaves out the stored partitions that some writes, whose rows are written, replace.
func (l *lowerer) notOverwritten(n *rel.TableScan, writes []Write, written []result) (tests []string) {
	for i, w := range writes {
		var same []string
		var stored, filled []sqlgen.Value
		for j, column := range w.Columns {
			switch position := n.Table.Column(column.Name); {
			case position < 0 || !w.Overwrite:
			case column.Static:
				same = append(same, l.translator.Compare(l.value(n.Cols[position], n.Span), ast.OpNullSafeEq, l.translator.Expr(column.Values[0]), n.Span))
			case n.Table.Columns[position].Partition:
				stored, filled = append(stored, l.value(n.Cols[position], n.Span)), append(filled, written[i].fields[j].Value)
			}
		}
		if len(stored) > 0 {
			written[i].rel.Stored, written[i].readAside = true, true
			same = append(same, l.partitionName(stored)+" IN (SELECT "+l.partitionName(filled)+" FROM "+written[i].rel.Name+")")
		}
		if len(same) > 0 {
			tests = append(tests, "NOT "+sqlgen.All(same...))
		}
	}
	return tests
}

func (l *lowerer) partitionName(values []sqlgen.Value) string {
	var parts []string
	for _, v := range values {
		parts = append(parts, "'/'", "coalesce("+l.engine.Show(v)+", '')")
	}
	return l.engine.Concat(parts...)
}

// mostWholeDigits gives a size to a decimal of PostgreSQL that has none, so that a NaN fails to fit it.
const mostWholeDigits = 1000

// declare converts fields to the types in the table's DDL.
func (l *lowerer) declare(n *rel.TableScan, fields []Field) []Field {
	fields = slices.Clone(fields)
	names := make([]string, len(n.Table.Columns))
	for i, column := range n.Table.Columns {
		names[i] = column.Name
	}
	declared := positions(names)
	for i, field := range fields {
		position, has := declared[field.Name]
		if !has {
			continue
		}
		v, to := field.Value, sqlgen.TypeOf(n.Table.Columns[position].Type)
		if to.Kind == sqlgen.Unknown && l.engine == sqlgen.Postgres && v.Type.Kind == sqlgen.Decimal && v.Type.Size == 0 {
			to = sqlgen.Type{Kind: sqlgen.Decimal, Size: v.Type.Scale + mostWholeDigits, Scale: v.Type.Scale}
		}
		if to.Kind == sqlgen.Int { // a table holds what it holds; wrapping it around would only hide that
			to.Size = 0
		}
		if to.Kind == sqlgen.Unknown { // the column was learnt from the data
			continue
		}
		if field.Extent.Fits(to) {
			fields[i].Value = l.engine.Unchecked(v, to)
			continue
		}
		fields[i].Extent = sqlgen.Extent{}
		hasNoCast := to.Kind == sqlgen.Date || to.Kind == sqlgen.Array || to.Kind == sqlgen.Timestamp && v.Type.Kind != sqlgen.Int
		if v.Type.Kind.Numeric() && hasNoCast && !l.engine.Native() {
			v = sqlgen.Of(sqlgen.Text, l.engine.Show(v)) // so 45296 in a column of dates fails as "n/a" would
			fields[i].Raw, fields[i].Written = v, ""
		}
		switch {
		case sqlgen.IsObject(n.Table.Columns[position].Type) && v.Type.Kind != sqlgen.Other && !l.engine.Native():
			fields[i].Value = l.engine.Object(v, to)
		case v.Type.Kind == sqlgen.Unknown || to.Kind == sqlgen.Other && !l.engine.Native():
			fields[i].Value.Type = to
		case to.Kind == sqlgen.Text && field.Written != "":
			fields[i].Value = sqlgen.Of(sqlgen.Text, field.Written)
		case to.Kind == sqlgen.Text && v.Type.Kind == sqlgen.Double && l.engine == sqlgen.Postgres:
			fields[i].Value = l.engine.Plain(v.SQL, to)
		case to.Kind == sqlgen.Text && v.Type.Kind == sqlgen.Double && l.options.Exact:
			sqlgen.Refuse(n.Span, "only PostgreSQL knows how it writes the doubles of %s", field.Name)
		case to.Kind != sqlgen.Other:
			fields[i].Value = l.translator.Checked(l.engine.ConvertStored(v, to, n.Span))
			if v.Type.Kind == sqlgen.Text && to.Kind.Numeric() {
				fields[i].Written = v.SQL
			}
		}
	}
	return fields
}

func (l *lowerer) bindFields(n *rel.TableScan, fields []Field) {
	names := fieldNames(fields)
	position, list := positions(names), strings.Join(names, ", ")
	for _, id := range n.Cols {
		if i, has := position[l.name(id)]; has {
			l.env[id] = fields[i].Value
		} else if l.write.Statement.Columns[id].Rest {
			l.absent[id] = []string{"the columns of ", n.Table.Name, " are not known; give its DDL with --schema"}
		} else {
			l.absent[id] = []string{"the data has no column ", l.name(id), " in ", n.Table.Name, "; it has ", list}
		}
	}
}

// source reads a table. scope gives the conditions on its rows, once its columns are bound.
func (l *lowerer) source(n *rel.TableScan, table *Table, scope func() []string) result {
	s := &Source{Table: n.Table.Name, Keys: n.Table.Keys, File: l.file, Span: n.Span, Branch: l.branch}
	if n.Syntax != nil {
		s.Alias = n.Syntax.Alias.Name.Name
	}
	var items []sqlgen.Item
	column := func(hint, sql string) string {
		items = append(items, sqlgen.Item{Name: l.Program.NewName(hint), SQL: sql})
		return items[len(items)-1].Name
	}
	for _, field := range l.declare(n, table.Fields) {
		converted := field.Value.SQL != field.Raw.SQL
		field.Value.SQL = column(field.Name, field.Value.SQL)
		if !converted {
			field.Raw.SQL = field.Value.SQL
		} else {
			field.Raw.SQL = column(field.Name+"_raw", field.Raw.SQL)
		}
		if field.Written != "" {
			field.Written = column(field.Name+"_text", field.Written)
		}
		s.Fields = append(s.Fields, field)
	}
	l.bindFields(n, s.Fields)
	hint, tests := n.Table.Name[strings.LastIndex(n.Table.Name, ".")+1:], scope()
	confined := func(r *sqlgen.Relation) *sqlgen.Relation {
		if len(tests) == 0 {
			return r
		}
		r.Scan = true
		return l.Program.Where(hint, r, sqlgen.All(tests...))
	}
	for _, e := range l.scopes[n] {
		s.Scope = append(s.Scope, l.text(e.Range()))
	}
	s.Rows = confined(l.Program.Add(hint, sqlgen.Select{Items: items, From: table.SQL}))
	s.Rows.Scan, s.Fields = true, l.Available(s.Fields)
	s.op = &op{source: s, key: sqlgen.Value{SQL: l.Program.NewName("row"), Type: table.RowID.Type}}
	s.table, s.whole = table, len(tests) == 0
	switch {
	case table.RowID.SQL != "":
		s.op.rel = confined(l.Program.Add(hint, sqlgen.Select{Items: append(slices.Clip(items), sqlgen.Item{Name: s.op.key.SQL, SQL: table.RowID.SQL}), From: table.SQL}))
	case l.engine.Native():
		s.op.key.Type.Kind, s.op.rel = sqlgen.Text, l.fingerprinted(s, hint)
	default:
		s.op.key.Type.Kind, s.weight = sqlgen.Int, s.op.key.SQL+"_weight"
		s.op.rel = l.Program.Extend(hint, s.Rows, sqlgen.Item{Name: s.op.key.SQL, SQL: "row_number() OVER ()"}, sqlgen.Item{Name: s.weight, SQL: "1"})
		s.op.rel.Stored, s.op.rel.Scan, s.op.rel.Number = true, true, s.op.key.SQL
	}
	l.Sources = append(l.Sources, s)
	r := rows{op: l.add(s.op)}
	l.divert(&r, l.countFailures(n, s.Fields, s.Rows))
	return result{op: r.op, fields: s.Fields}
}

// fingerprinted keys rows by their content and, among equal rows, by number. Spark
// and Hive compute a relation anew for each use, and read rows in no fixed order.
func (l *lowerer) fingerprinted(s *Source, hint string) *sqlgen.Relation {
	parts := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		v := field.Raw
		if l.engine == sqlgen.Hive && v.Type.Kind >= sqlgen.Array { // which Hive cannot cast to a string
			v.SQL = "hash(" + v.SQL + ")"
		}
		parts[i] = "coalesce(md5(CAST(" + v.SQL + " AS STRING)), '-')"
	}
	content := l.Program.NewName("content")
	hashed := l.Program.Extend(hint, s.Rows, sqlgen.Item{Name: content, SQL: "md5(" + l.engine.Concat(parts...) + ")"})
	copyNumber := "CAST(row_number()" + sqlgen.Over([]string{content}, []string{content}, "") + " AS STRING)"
	return l.Program.Extend(hint, hashed, sqlgen.Item{Name: s.op.key.SQL, SQL: l.engine.Concat(content, copyNumber)})
}

// listed translates VALUES whose rows read a table, or the row of an enclosing query, as a union of one-row queries.
func (l *lowerer) listed(n *rel.Values) rows {
	arms, values := make([]rows, len(n.Rows)), make([][]sqlgen.Value, len(n.Rows))
	for i, row := range n.Rows {
		arms[i] = l.constants(&rel.Values{Span: n.Span, Rows: [][]rel.Expr{nil}})
		values[i] = l.columns(&arms[i], l.names(n.Cols), l.translate(&arms[i], row...))
	}
	l.correlateAlike(arms)
	return l.uniteArms(arms, values, n.Cols)
}

func (l *lowerer) constants(n *rel.Values) rows {
	if slices.ContainsFunc(slices.Concat(n.Rows...), func(e rel.Expr) bool { return loss.HasSubquery(e) || l.readsOuter(e) }) {
		return l.listed(n)
	}
	key := sqlgen.Of(sqlgen.Int, l.Program.NewName("row"))
	arms := make([]sqlgen.Select, len(n.Rows))
	for i := range arms {
		arms[i].Items = []sqlgen.Item{{Name: key.SQL, SQL: strconv.Itoa(i + 1)}}
	}
	for j, id := range n.Cols {
		values := make([]sqlgen.Value, len(n.Rows))
		for i, row := range n.Rows {
			values[i] = l.translator.Expr(row[j])
		}
		texts, common := l.translator.Unify(values, n.Span)
		l.env[id] = sqlgen.Value{SQL: l.Program.NewName(l.name(id)), Type: common}
		for i := range arms {
			arms[i].Items = append(arms[i].Items, sqlgen.Item{Name: l.env[id].SQL, SQL: texts[i]})
		}
	}
	return rows{op: l.add(&op{rel: l.Program.Add("values", arms...), key: key})}
}

func (l *lowerer) reference(n *rel.CTERef) rows {
	if n.Def.Recursive {
		sqlgen.Refuse(n.Span, "the recursive CTE %s cannot be followed row by row", n.Def.Name)
	}
	def, seen := l.shared[n.Def]
	if seen {
		def = l.copy(def)
	} else {
		file, dialect, domain := l.file, l.translator.Dialect, l.domain
		l.domain = nil
		if n.Def.View != nil {
			l.file, l.translator.Dialect = n.Def.File, n.Def.View.View.Dialect
		}
		def.op = l.lower(n.Def.Input).op
		def.fields = l.fields(n.Def.Cols, n)
		l.shared[n.Def], l.file, l.translator.Dialect, l.domain = def, file, dialect, domain
	}
	l.bind(n.Cols, fieldValues(def.fields))
	return rows{op: def.op}
}

func (l *lowerer) fields(ids []rel.ColID, at rel.Node) []Field {
	fields := make([]Field, len(ids))
	for i, id := range ids {
		fields[i] = Field{Name: l.name(id), Value: l.value(id, at.Range())}
	}
	return fields
}
