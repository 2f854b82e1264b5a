// Package partitions finds, for each scan of a partitioned table, the columns that a
// statement needs from it and a condition that the partitions which matter must meet.
//
// Both flow from the write down to the scans. The condition is a list of things
// that hold for every row that can affect the result. It may name columns from
// elsewhere in the plan, which stand for some value; they are solved away at the scan. Take
//
//	SELECT c.page FROM orders o JOIN clicks c ON c.dt >= date_sub(o.dt, 7)
//	WHERE o.dt >= date_sub(current_date, 1)
//
// The filter and the join each add a condition, so both reach the scan of clicks:
//
//	c.dt >= date_sub(o.dt, 7)  and  o.dt >= date_sub(run, 1)
//
// There o.dt is foreign, and solve must remove it. An equation for it would be
// substituted, but there is only a lower bound. date_sub rises with its first argument,
// so the smallest o.dt lets the most rows through, and relax puts the bound in its place:
//
//	c.dt >= date_sub(date_sub(run, 1), 7)
//
// That is the filter that is stored, and datefilter finds its look-back of 8 days. A test
// that cannot be solved becomes true, so a filter may let too much through but never too little.
package partitions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

type term = datefilter.Term

// Add puts a script's reads, and the partitions that it fills, into its facts.
func Add(file *facts.File, script *rel.Script) {
	// A temporary view counts where it is used. One that no statement uses may be read from code.
	// So may those that lie too deep below it to be opened.
	used, unopened := map[*catalog.Table]bool{}, map[string]bool{}
	staged := stagedGuarantees(script)
	for _, statement := range slices.Backward(script.Statements) {
		writes, before := statement.Writes, len(file.Reads)
		if statement.Moved != nil {
			writes = []*rel.Write{statement.Moved}
		}
		for _, write := range writes {
			target := write.Target
			if write.Kind == rel.WriteGenerated || target != nil && target.Temporary && target.View != nil && !unopened[target.Name] && isUsed(target, used, file) {
				continue
			}
			for _, view := range statement.Unopened {
				unopened[view] = true
				file.Reads = append(file.Reads, facts.Read{Place: facts.PlaceIn(script.File, write.Span), Table: view, Target: target.Name, InView: true})
			}
			w := &walker{script: script, statement: statement, write: write, used: used, staged: staged}
			if err := w.run(file); err != nil {
				file.Gaps = append(file.Gaps, facts.Gap{
					Place: facts.PlaceIn(script.File, statement.Span), Gap: rel.Gap{Code: source.CodeInternal, Message: err.Error(), AnyTable: true},
				})
			}
		}
		if statement.Returning != nil {
			addReturned(file.Reads[before:], &walker{script: script, statement: statement, write: statement.Returning, used: used, staged: staged})
		}
	}
	slices.SortStableFunc(file.Reads, func(a, b facts.Read) int { return cmp.Or(int(a.Start-b.Start), cmp.Compare(a.Table, b.Table)) })
}

// addReturned adds the columns of a RETURNING list to its statement's own reads, whose rows it gives back.
func addReturned(reads []facts.Read, list *walker) {
	returned := &facts.File{}
	_ = list.run(returned) // the same tables have just been walked, and any failure reported
	for _, more := range returned.Reads {
		for i := range reads {
			if reads[i].Table == more.Table {
				reads[i].Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(reads[i].Columns, more.Columns))))
			}
		}
	}
}

func isUsed(view *catalog.Table, used map[*catalog.Table]bool, file *facts.File) bool {
	return used[view] && !slices.ContainsFunc(file.Gaps, func(gap facts.Gap) bool {
		return gap.AnyTable || slices.ContainsFunc(gap.Tables, func(name string) bool { return name == view.Name || strings.HasSuffix(name, "."+view.Name) })
	})
}

// walker walks one write.
type walker struct {
	script    *rel.Script
	statement *rel.Statement
	write     *rel.Write
	// used collects the views that are read.
	used map[*catalog.Table]bool

	staged map[stagedKey]func() []*term
	// staging names the table whose guarantees are being found. A table of that name which it reads is an earlier one.
	staging string

	// needed marks the columns that something above uses, and dated those that may have to do with a partition.
	needed, dated []bool
	surveyed      map[rel.Node]bool
	// partitioned counts the ways to a scan that may have partitions. unpartitioned has the CTEs and the sides of joins
	// that have none, and so need no conditions.
	partitioned   int
	unpartitioned map[rel.Node]bool
	// entered holds, for each CTE and condition, the columns for which it has been walked.
	entered map[*rel.CTE]map[string][]bool
	// converted holds the answers of conditions, since each side of a join asks about the other. It is nil until dated is settled.
	converted map[rel.Expr][]*term
	// guaranteed holds what is known of each CTE's rows, and effort counts the nodes that finding such things has cost.
	guaranteed map[*rel.CTE][]*term
	effort     int
	// opened lists the results of the scalar subqueries that now stand as columns.
	opened []rel.ColID
	// view is the reference through which the walk has left the file, or nil.
	view *rel.CTERef
	// conjuncts are the subqueries that stand alone in a WHERE.
	conjuncts []*rel.Subquery
	reads     []facts.Read
	// scans are those of partitioned tables in the file itself, and unused the select items that only copy a column and are not needed.
	scans  []*rel.TableScan
	unused []*rel.ColumnRef
}

func (w *walker) run(file *facts.File) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error while finding the partitions that this statement reads: %v", cause)
		}
	}()
	w.surveyWrite()
	w.addFills(file)
	if w.partitioned == 0 || w.isPurge() {
		return nil
	}
	w.write.EachExpr(func(e rel.Expr) { w.needStandalone(e, w.write.Input, nil) })
	if w.write.Input != nil {
		w.visit(w.write.Input, nil)
	}
	file.Reads = append(file.Reads, w.merged()...)
	file.Reads = append(file.Reads, w.onlyNamed()...)
	return nil
}

func (w *walker) surveyWrite() {
	marks := make([]bool, 2*len(w.statement.Columns))
	w.needed, w.dated = marks[:len(marks)/2], marks[len(marks)/2:]
	if w.write.Input != nil {
		w.survey(w.write.Input)
	}
	w.write.EachExpr(func(e rel.Expr) { w.surveyExpr(e) })
	w.converted = map[rel.Expr][]*term{}
}

// isPurge reports whether the write only deletes whole partitions. It does the same whichever of them are left.
func (w *walker) isPurge() bool {
	filter, ok := w.write.Input.(*rel.Filter)
	if !ok || w.write.Kind != rel.WriteDelete {
		return false
	}
	scan, ok := filter.Input.(*rel.TableScan)
	return ok && !rel.Contains(filter.Condition, func(part rel.Expr) bool {
		switch part := part.(type) {
		case *rel.ColumnRef:
			return w.partitionOf(scan, part.ID) == ""
		case *rel.Subquery:
			return !isOneValue(part, scan)
		case *rel.Member, *rel.Unknown:
			return true
		}
		return false
	})
}

// onlyReads reports whether an expression reads nothing but columns that pass a test.
func onlyReads(e rel.Expr, allowed func(rel.ColID) bool) bool {
	return !rel.Contains(e, func(part rel.Expr) bool {
		switch part := part.(type) {
		case *rel.ColumnRef:
			return !allowed(part.ID)
		case *rel.Subquery, *rel.Member, *rel.Unknown:
			return true
		}
		return false
	})
}

// partitionColumn names a scan's column if it is a partition column.
func partitionColumn(scan *rel.TableScan, id rel.ColID) string {
	if len(scan.Cols) == 0 {
		return ""
	}
	if i := int(id - scan.Cols[0]); i >= 0 && i < len(scan.Table.Columns) && scan.Table.Columns[i].Partition {
		return scan.Table.Columns[i].Name
	}
	return ""
}

// addFills notes the values that the write gives to partition columns, as far as they show a pattern.
func (w *walker) addFills(file *facts.File) {
	target := w.write.Target
	if target == nil || target.Temporary {
		return
	}
	for _, name := range w.partitionsWritten(file) {
		for _, c := range w.write.Columns {
			if c.Name != name || len(c.Values) == 0 {
				continue
			}
			value := w.value(c.Values[0])
			if value.Op == datefilter.Slot && w.write.Input != nil {
				value = w.definition(w.write.Input, rel.ColID(value.ID))
			}
			if function.Named(value.Op).Has(function.Formats) && len(value.Args) == 2 && value.Has(datefilter.Slot) {
				value = datefilter.Apply("date_format", runDate, value.Args[1])
			}
			if !value.Has(datefilter.Slot) && !value.Has(datefilter.Unknown) && !value.Has(datefilter.Newest) {
				test := datefilter.Apply("=", datefilter.Leaf(datefilter.Column, c.Name), value)
				file.Fills = append(file.Fills, facts.Fill{Table: target.Name, Test: test.String()})
			}
		}
	}
}

// definition gives the value of a column that the top of a plan computes.
func (w *walker) definition(n rel.Node, id rel.ColID) *term {
	if project, ok := n.(*rel.Project); ok {
		if i := slices.IndexFunc(project.Items, func(item rel.Projection) bool { return item.ID == id }); i >= 0 {
			return w.value(project.Items[i].Expr)
		}
	}
	return slot(id)
}

// record notes a scan. If it lies in a view from elsewhere, the reference to that view stands for it.
func (w *walker) record(scan *rel.TableScan, filter *term, names []string, view *rel.CTERef) {
	at := scan.Span
	if view != nil {
		at = view.Span
	}
	read := facts.Read{Place: facts.PlaceIn(w.script.File, at), Table: scan.Table.Name, Columns: names, Filter: filter.String()}
	switch target := w.write.Target; {
	case target == nil:
	case target.Temporary:
		read.Staged = true
	default:
		read.Target, read.InView = target.Name, target.View != nil && w.write.Kind == rel.WriteView
	}
	if w.write.Outside && view == nil {
		read.Outside, read.LookbackDays = true, w.write.LookbackDays
	}
	if scan.Guessed {
		w.reads = append(w.reads, facts.Read{Place: read.Place, Table: w.writtenName(scan, view != nil), Target: read.Target})
	}
	if mayBePartitioned(scan.Table) {
		w.reads = append(w.reads, read)
	}
}

// writtenName gives a guessed table's name with its variables left in, since the guess may be wrong.
func (w *walker) writtenName(scan *rel.TableScan, inView bool) string {
	written := ""
	if !inView && scan.Syntax != nil && scan.Routine == nil {
		written = strings.ToLower(strings.ReplaceAll(w.script.File.Slice(scan.Syntax.Name.Span), "`", ""))
	}
	_, table, _ := strings.Cut(scan.Table.Name, ".")
	switch {
	case written == table: // the database comes from a USE
		return facts.AnyTable + "." + table
	case !catalog.Unresolved(written):
		return facts.AnyTable
	case !strings.Contains(written, "."):
		return facts.AnyTable + written
	}
	return written
}

// isFolder reports whether a table is data at a path. Any column of it may be a partition column of a table that is stored there.
func isFolder(table *catalog.Table) bool {
	return len(table.Columns) == 0 && catalog.IsPath(table.Name) && !catalog.Unresolved(table.Name)
}

func isPartitioned(table *catalog.Table) bool {
	return !table.Temporary && slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Partition })
}

// merged joins the reads that differ only in their columns.
func (w *walker) merged() (list []facts.Read) {
	type key struct {
		table, filter string
		at            int32
	}
	positions := map[key]int{}
	for _, read := range w.reads {
		k := key{table: read.Table, filter: read.Filter, at: read.Start}
		if i, seen := positions[k]; seen {
			list[i].Columns = slices.Compact(slices.Sorted(slices.Values(append(list[i].Columns, read.Columns...))))
		} else {
			positions[k], list = len(list), append(list, read)
		}
	}
	return list
}
