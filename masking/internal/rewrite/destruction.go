package rewrite

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// This file refuses the writes by which masks or row filters would destroy data. What a role reads is
// masked and filtered, perhaps by way of an earlier request, so it may never take the place of protected rows.

// history is what the earlier statements of a script have done to each table, by its name.
type history struct {
	// created holds the tables that did not exist before the script.
	created map[string]bool
	// sources holds the tables that each was filled from, and altered those whose rows went through a mask or a filter.
	sources map[string]map[string]bool
	altered map[string]bool
}

func newHistory() history {
	return history{created: map[string]bool{}, sources: map[string]map[string]bool{}, altered: map[string]bool{}}
}

const helpUnmasked = "run it under a role that the masks except, or write to another table"

// checkDestruction judges a statement that has been rewritten with some changes, and adds it to the history.
func (r *rewriter) checkDestruction(st *rel.Statement, followed *taint.Result, changes []Change) {
	sources, altered := map[string]bool{}, len(changes) > 0
	for _, read := range followed.Reads {
		name := read.Table.Name
		if read.Syntax != nil && read.Syntax.TriggerRow { // the statement's own rows, whose sources count already
			continue
		}
		if isTargetRead(st, read) && slices.ContainsFunc(st.Writes, func(w *rel.Write) bool { return w.Target == read.Table }) {
			continue
		}
		sources[name] = true
		maps.Copy(sources, r.sources[name])
		altered = altered || r.altered[name]
	}
	r.checkRemovals(st)
	r.checkCascades(st)
	for _, w := range st.Writes {
		if w.Kind == rel.WriteDirectory {
			r.checkDirectory(w, followed)
		}
		if w.Target == nil {
			continue
		}
		name := w.Target.Name
		if !w.Target.Temporary && !r.created[name] && w.Kind != rel.WriteView && w.Kind != rel.WriteGenerated {
			r.checkWrite(st.Issuer(w), w, altered, sources[name])
		}
		if r.sources[name] == nil {
			r.sources[name] = map[string]bool{}
		}
		maps.Copy(r.sources[name], sources)
		r.altered[name] = r.altered[name] || altered
	}
	if create, ok := st.Syntax.(*ast.CreateTable); ok && !create.IfNotExists && !r.replacesDefinition(st) {
		if table := r.named(st, create.Name); table.Kind == catalog.Undeclared {
			r.created[table.Name] = true
		}
	}
}

func (r *rewriter) replacesDefinition(st *rel.Statement) bool {
	create, ok := st.Syntax.(*ast.CreateTable)
	return ok && screen.ReplacesDefinition(r.script.File, st, create.Name)
}

// checkRemovals refuses to drop a protected table, which is how a masked copy would come to take its name.
func (r *rewriter) checkRemovals(st *rel.Statement) {
	var names []ast.TableName
	switch syntax := st.Syntax.(type) {
	case *ast.Drop:
		names = syntax.Tables
	case *ast.CreateTable:
		if !syntax.Temporary && syntax.Query == nil && r.replacesDefinition(st) { // with a query, it is a write
			names = append(names, syntax.Name)
		}
	}
	for _, name := range names {
		table := r.named(st, name)
		if table.View == nil && !r.created[table.Name] && !r.isTemporary(name) && r.protects(table) {
			r.refuseReplacing(name.Span, table)
		}
	}
}

// checkCascades refuses a change that a foreign key carries on to protected rows or values.
func (r *rewriter) checkCascades(st *rel.Statement) {
	for _, cascade := range st.Cascades {
		table := r.lookup(cascade.Table)
		protection := r.Role.Of(table)
		setsMasked := slices.ContainsFunc(cascade.Columns, func(column string) bool { return protection.On(table, column) != nil })
		if !r.created[table.Name] && (protection.Rows != nil || setsMasked || cascade.Columns == nil && protection.Masks(table)) {
			refuse(st.Span, codeProtectedWrite, fmt.Sprintf("a foreign key carries this change on to %s, which is masked or filtered for this role", table.Name),
				"run it under a role that the masks except")
		}
	}
}

// isTemporary reports whether a name is one that the script has given to a temporary table or view.
func (r *rewriter) isTemporary(name ast.TableName) bool {
	return r.temporaries[name.Database+"."+name.Name]
}

// refuseReplacing only warns a job that makes its own output again: all that is protected there, it has put there itself.
func (r *rewriter) refuseReplacing(at rel.Span, table *catalog.Table) {
	protection := r.Role.Of(table)
	if protection.Rows != nil || !r.isOwnOutput(protection) {
		refuse(at, codeProtectedWrite, fmt.Sprintf("%s is masked or filtered for this role, which therefore cannot replace its rows: "+
			"masks would be stored over real values, or rows would be lost", table.Name), helpUnmasked)
	}
	r.caution(at, codeMaskedWrite, fmt.Sprintf("this job fills %s, and would now replace what that holds with masked values", table.Name), helpUnmasked)
}

func (r *rewriter) isOwnOutput(protection *policy.Protection) bool {
	return !slices.ContainsFunc(protection.Rules, func(rule policy.Rule) bool { return !rule.Inherited() || rule.Hit.File != r.script.File.Name })
}

// checkWrite judges a write to a table that may hold rows already. altered is true if its input went through a mask or a filter.
func (r *rewriter) checkWrite(st *rel.Statement, w *rel.Write, altered, readsItself bool) {
	target := w.Target
	if w.Kind == rel.WriteCreate { // what counts is the table that it replaces
		target = r.lookup(target.Name)
	}
	columns := r.replacedColumns(st, w)
	// Where a table has a key, as in Hudi, even a plain INSERT may replace rows. UPDATE and DELETE read their target only to pick its rows.
	mayReplace := (columns != nil || r.protects(target)) && w.Kind != rel.WriteUpdate && w.Kind != rel.WriteDelete
	if altered && readsItself && mayReplace {
		refuse(w.Span, codeProtectedWrite, fmt.Sprintf("this writes masked or filtered rows back to %s, which they are read from", target.Name), helpUnmasked)
	}
	if altered && deletes(st, w) && !shrinksWithItsInput(st, w) {
		refuse(w.Span, codeProtectedWrite, fmt.Sprintf("with masks or row filters, this could delete rows of %s that it would otherwise keep", target.Name), helpUnmasked)
	}
	if columns == nil {
		return
	}
	holds := func(p *policy.Protection) bool {
		return slices.ContainsFunc(columns, func(column string) bool {
			return column == catalog.Rest && p.Masks(target) || p.On(target, column) != nil
		})
	}
	switch protection := r.Role.Of(target); {
	case target.View != nil && w.Kind == rel.WriteInsert:
		refuse(w.Span, codeProtectedWrite, fmt.Sprintf("%s is a view, and the rows that this replaces may be those of a protected table", target.Name), "write to the table")
	case protection.Rows != nil || holds(protection):
		r.refuseReplacing(w.Span, target)
	case !altered:
	case holds(r.Copies(target.Name)) && !r.isOwnOutput(r.Copies(target.Name)):
		refuse(w.Span, codeProtectedWrite, fmt.Sprintf("%s holds copies of protected values, and this would store masks over them", target.Name), helpUnmasked)
	default:
		r.remark(source.Warning, w.Span, codeMaskedWrite, fmt.Sprintf("this changes the rows of %s by what is left after masks or row filters", target.Name), "")
	}
}

func deletes(st *rel.Statement, w *rel.Write) bool {
	merge, ok := st.Syntax.(*ast.Merge)
	return w.Kind == rel.WriteDelete || ok && slices.ContainsFunc(merge.Clauses, func(c ast.MergeClause) bool { return c.Action == ast.MergeDelete })
}

// replacedColumns lists the columns whose present values a write may replace or remove. catalog.Rest is all of them.
func (r *rewriter) replacedColumns(st *rel.Statement, w *rel.Write) (columns []string) {
	all := []string{catalog.Rest}
	addAssigned := func(assignments []ast.Assignment) {
		for _, a := range assignments {
			for _, part := range a.Column.Parts { // one of them is the column, between its table and its fields
				columns = append(columns, part.Name)
			}
		}
	}
	switch syntax := st.Syntax.(type) {
	case *ast.CreateTable:
		if !r.replacesDefinition(st) {
			return nil
		}
	case *ast.CreateView:
		return nil
	case *ast.Update:
		addAssigned(syntax.Set)
		return columns
	case *ast.Merge:
		for _, clause := range syntax.Clauses {
			if clause.Action == ast.MergeDelete || clause.Action == ast.MergeUpdate && clause.Star {
				return all
			}
			addAssigned(clause.Set)
		}
		return columns
	case *ast.Insert:
		addAssigned(syntax.Arms[0].OnDuplicate)
		if columns != nil {
			return columns
		}
	}
	if w.Kind == rel.WriteCopy && r.lookup(w.Target.Name).Kind == catalog.Undeclared && !r.protects(r.lookup(w.Target.Name)) {
		return nil // a new name
	}
	if w.Overwrite || w.Upserts || w.Kind != rel.WriteInsert && w.Kind != rel.WriteLoad {
		return all
	}
	return nil
}

// shrinksWithItsInput reports whether a write picks its rows only by their having a match, so that with less to match it picks fewer.
func shrinksWithItsInput(st *rel.Statement, w *rel.Write) bool {
	if merge, ok := st.Syntax.(*ast.Merge); ok && slices.ContainsFunc(merge.Clauses, func(c ast.MergeClause) bool { return c.Match == ast.NotMatchedBySource }) {
		return false
	}
	shrinks := !slices.ContainsFunc(w.Conditions, mayGrow)
	rel.Walk(w, func(n rel.Node) {
		switch n := n.(type) {
		case *rel.TableScan, *rel.CTERef, *rel.Project, *rel.Distinct, *rel.Values:
		case *rel.Filter:
			shrinks = shrinks && !mayGrow(n.Condition)
		case *rel.Join:
			matches := n == w.Input && w.Kind == rel.WriteMerge || n.Kind == ast.Inner || n.Kind == ast.Cross || n.Kind == ast.Semi
			shrinks = shrinks && matches && (n.On == nil || !mayGrow(n.On))
		default:
			shrinks = false
		}
	})
	return shrinks
}

// mayGrow reports whether a condition could pass more rows when subqueries lose rows, or values are masked.
func mayGrow(condition rel.Expr) bool {
	switch e := condition.(type) {
	case *rel.Subquery:
		return e.Kind != ast.SubqueryExists && (e.Kind != ast.SubqueryAny || e.Op != ast.OpEq)
	case *rel.Operation:
		if e.Op == ast.OpAnd || e.Op == ast.OpOr {
			return slices.ContainsFunc(e.Args, mayGrow)
		}
		if e.Op == ast.OpNe || e.Op == ast.OpNot || e.Op == ast.OpIsNull {
			return true
		}
	}
	return rel.Contains(condition, func(part rel.Expr) bool { _, ok := part.(*rel.Subquery); return ok })
}

// checkDirectory refuses to write files where those of a table that is read lie.
func (r *rewriter) checkDirectory(w *rel.Write, followed *taint.Result) {
	for _, read := range followed.Reads {
		if read.Table.Location != "" && w.Directory != "" && r.protects(read.Table) && foldersOverlap(read.Table.Location, w.Directory) {
			refuse(w.Span, codeProtectedWrite, fmt.Sprintf("this writes over the files of %s, which is masked or filtered for this role", read.Table.Name), helpUnmasked)
		}
	}
}

var fileSystem = dialect.NewPattern(`^\w+:(//[^/]*)?`)

func foldersOverlap(a, b string) bool {
	folder := func(location string) string {
		return strings.TrimSuffix(path.Clean("/"+fileSystem().ReplaceAllString(location, "")), "/") + "/"
	}
	return strings.HasPrefix(folder(a), folder(b)) || strings.HasPrefix(folder(b), folder(a))
}
