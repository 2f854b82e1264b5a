package partitions

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Purge is a statement that deletes rows of a lasting table.
type Purge struct {
	facts.Place
	// Arm tells apart the purges of one DELETE, whose OR tests several columns.
	Arm   int
	Table string
	// Filter is a datefilter.Term over the partition columns, which holds for every row that is deleted.
	Filter string
	// Partial is true if it tests other columns too, and so may leave some rows of a partition.
	Partial bool
	// Undated is true if it names partitions, and does not say which days they hold.
	Undated bool
	// Columns are all that it tests.
	Columns []string
	// Refilled is true if a later statement of its file writes the table, as a job does that reloads some days.
	Refilled bool
}

// Purges lists a script's DELETEs, TRUNCATEs, deleting MERGEs and rewrites with fewer days, from one table each.
func Purges(script *rel.Script) (list []Purge) {
	filled := map[string]bool{}
	for _, statement := range slices.Backward(script.Statements) {
		if inert, ok := statement.Syntax.(*ast.Inert); ok && inert.Verb != "drop" { // such as ADD PARTITION or MSCK REPAIR
			for _, name := range inert.Tables {
				filled[name.Name] = true
			}
		}
		for _, write := range statement.Writes {
			if write.Target == nil || write.Target.Temporary {
				continue
			}
			bare := catalog.ParseName(write.Target.Name).Table
			if write.Kind != rel.WriteDelete {
				if purge, ok := (&walker{script: script, statement: statement, write: write}).rewritePurge(); ok {
					purge.Refilled = filled[bare]
					list = append(list, purge)
				}
				filled[bare] = true
				list = append(list, mergePurges(script, statement, write)...)
				continue
			}
			for _, purge := range slices.Backward((&walker{script: script, statement: statement, write: write}).purges()) {
				purge.Refilled = filled[bare]
				list = append(list, purge)
				for _, table := range alsoEmptied(statement, write, purge) {
					purge.Table, purge.Refilled = table, filled[catalog.ParseName(table).Table]
					list = append(list, purge)
				}
			}
		}
	}
	slices.Reverse(list)
	return list
}

// mergePurges lists the DELETE clauses of a MERGE that test its target's columns. Each takes only the rows that its match picks.
func mergePurges(script *rel.Script, statement *rel.Statement, write *rel.Write) (list []Purge) {
	syntax, ok := statement.Syntax.(*ast.Merge)
	if !ok || write.Kind != rel.WriteMerge {
		return nil
	}
	scan, conditions := scanOf(write.Input, write.Target), write.Conditions
	for _, clause := range syntax.Clauses {
		var tests []rel.Expr
		if clause.Condition != nil && len(conditions) > 0 {
			tests, conditions = []rel.Expr{conditions[0]}, conditions[1:]
		}
		if joined, ok := write.Input.(*rel.Join); ok && clause.Match == ast.Matched && joined.On != nil && rel.Contains(joined.On, isDate) {
			tests = append(tests, joined.On)
		}
		if clause.Action != ast.MergeDelete || scan == nil || tests == nil {
			continue
		}
		filter := &rel.Filter{Span: clause.Span, Input: write.Input, Condition: &rel.Operation{Op: ast.OpAnd, Args: tests}}
		purge := (&walker{script: script, statement: statement, write: write}).purgeBy(filter, scan)
		purge.Partial, purge.Refilled = true, len(write.Columns) > 0
		if len(purge.Columns) > 0 {
			list = append(list, purge)
		}
	}
	return list
}

// rewritePurge describes a statement that replaces a table with those of its own rows that pass a test of one date.
func (w *walker) rewritePurge() (Purge, bool) {
	replaces := w.write.Kind == rel.WriteCreate || w.write.Overwrite && len(w.write.Partitions)+len(w.write.Conditions) == 0
	if !replaces || w.write.Input == nil {
		return Purge{}, false
	}
	kept, scan := pickedRows(w.write.Input, w.write.Target)
	if scan == nil || kept.Input != scan || !rel.Contains(kept.Condition, isDate) {
		return Purge{}, false
	}
	left := &rel.Filter{Span: kept.Span, Input: scan, Condition: &rel.Operation{Op: ast.OpNot, Args: []rel.Expr{kept.Condition}}}
	purge := w.purgeBy(left, scan)
	// With dynamic partitions, an overwrite spares those that it has no rows for.
	purge.Partial = w.write.Kind != rel.WriteCreate
	return purge, len(purge.Columns) == 1
}

// alsoEmptied lists the other tables that a TRUNCATE ... CASCADE empties.
func alsoEmptied(statement *rel.Statement, write *rel.Write, purge Purge) (tables []string) {
	if syntax, ok := statement.Syntax.(*ast.Delete); !ok || !syntax.Cascade || write.Input != nil {
		return nil
	}
	for _, cascade := range statement.Cascades {
		if cascade.Table != purge.Table && !slices.Contains(tables, cascade.Table) {
			tables = append(tables, cascade.Table)
		}
	}
	return tables
}

// pickedRows finds the WHERE of a DELETE and the scan of its table, past a LIMIT and any tables that it is joined to. The scan may be nil.
func pickedRows(input rel.Node, table *catalog.Table) (*rel.Filter, *rel.TableScan) {
	for n := input; ; n = rel.Inputs(n)[0] {
		switch n := n.(type) {
		case *rel.Limit, *rel.Sort, *rel.Project:
		case *rel.Filter:
			return n, scanOf(n.Input, table)
		default:
			return nil, nil
		}
	}
}

func scanOf(n rel.Node, table *catalog.Table) *rel.TableScan {
	switch n := n.(type) {
	case *rel.TableScan:
		if n.Table.Name == table.Name {
			return n
		}
	case *rel.Join:
		return cmp.Or(scanOf(n.Left, table), scanOf(n.Right, table))
	}
	return nil
}

// purges describes a DELETE or a TRUNCATE.
func (w *walker) purges() []Purge {
	if w.write.Input == nil {
		purge := Purge{Place: facts.PlaceIn(w.script.File, w.write.Span), Table: w.write.Target.Name, Filter: datefilter.True.String()}
		syntax, ok := w.statement.Syntax.(*ast.Delete)
		if !ok {
			return nil
		}
		purge.Undated = syntax.Partial
		return []Purge{purge}
	}
	filter, scan := pickedRows(w.write.Input, w.write.Target)
	if scan == nil {
		return nil
	}
	// A purge in batches picks its rows by a query on its own table.
	if batch, ok := filter.Condition.(*rel.Subquery); ok && batch.Kind == ast.SubqueryAny && batch.Op == ast.OpEq {
		if inner, itself := pickedRows(batch.Plan, w.write.Target); itself != nil {
			filter, scan = inner, itself
		}
	}
	whole := w.purgeBy(filter, scan)
	if isText(filter.Condition) {
		return []Purge{w.ofPartitionID(whole, filter.Condition, scan.Table)}
	}
	either, ok := filter.Condition.(*rel.Operation)
	if !ok || either.Op != ast.OpOr || len(whole.Columns) < 2 {
		return []Purge{whole}
	}
	return w.purgesByArm(filter, either.Args, scan)
}

func isText(e rel.Expr) bool {
	switch e := e.(type) {
	case *rel.Literal:
		return e.Kind == ast.String
	case *rel.Template:
		return e.Quoted
	}
	return false
}

// ofPartitionID dates the purge of a partition that is named by its time alone, as in t$20240131.
func (w *walker) ofPartitionID(purge Purge, id rel.Expr, table *catalog.Table) Purge {
	at := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Partition })
	if at < 0 {
		purge.Undated = true
		return purge
	}
	const hourly, daily = "yyyyMMddHH", "yyyyMMdd"
	value, pattern := w.value(id), daily
	switch value.Op {
	case "date_format":
		pattern = value.Args[1].Text
	case datefilter.Text:
		pattern = hourly[:min(len(value.Text), len(hourly))]
	}
	column := table.Columns[at].Name
	own := datefilter.Apply("date_format", datefilter.Leaf(datefilter.Column, column), datefilter.Leaf(datefilter.Text, pattern))
	purge.Filter, purge.Columns = datefilter.Apply("=", own, value).String(), []string{column}
	return purge
}

// purgesByArm takes "dt < x OR is_test" for two DELETEs, of which the first is sure to take whole days.
// Arms that test the same columns stay together.
func (w *walker) purgesByArm(filter *rel.Filter, arms []rel.Expr, scan *rel.TableScan) (list []Purge) {
	for i, arm := range arms {
		only, write := *filter, *w.write
		only.Condition = arm
		if write.Input == rel.Node(filter) {
			write.Input = &only
		}
		purge := (&walker{script: w.script, statement: w.statement, write: &write}).purgeBy(&only, scan)
		purge.Arm = i
		alike := slices.IndexFunc(list, func(other Purge) bool { return slices.Equal(other.Columns, purge.Columns) })
		if alike < 0 {
			list = append(list, purge)
			continue
		}
		list[alike].Filter = datefilter.Either(datefilter.Parse(list[alike].Filter), datefilter.Parse(purge.Filter)).String()
		list[alike].Partial = list[alike].Partial || purge.Partial
	}
	return list
}

// purgeBy describes the deletion of the rows of a scan that pass a filter.
func (w *walker) purgeBy(filter *rel.Filter, scan *rel.TableScan) Purge {
	purge := Purge{Place: facts.PlaceIn(w.script.File, w.write.Span), Table: w.write.Target.Name}
	w.needed, w.dated = make([]bool, len(w.statement.Columns)), make([]bool, len(w.statement.Columns))
	w.used = map[*catalog.Table]bool{}
	w.survey(filter)
	rel.Contains(filter.Condition, func(part rel.Expr) bool {
		if ref, ok := part.(*rel.ColumnRef); ok && slices.Contains(scan.Cols, ref.ID) && !slices.Contains(purge.Columns, w.statement.Columns[ref.ID].Name) {
			purge.Columns = append(purge.Columns, w.statement.Columns[ref.ID].Name)
		}
		return false
	})
	syntax, _ := w.statement.Syntax.(*ast.Delete)
	purge.Partial = !w.isPurge() || syntax != nil && syntax.Partial
	purge.Filter = w.condition(filter.Condition, true).MapTests(func(test *term) *term {
		named := test.Replace(func(t *term) *term {
			if column := partitionColumn(scan, rel.ColID(t.ID)); t.Op == datefilter.Slot && column != "" {
				return datefilter.Leaf(datefilter.Column, column)
			}
			return nil
		})
		if named.Has(datefilter.Slot) {
			return datefilter.True
		}
		return named
	}).String()
	return purge
}
