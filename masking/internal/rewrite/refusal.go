package rewrite

import (
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// made holds the tables and views that a script has made so far, and that hold only what its role may see.
type made struct {
	file   *source.File
	before catalog.Source
	tables map[*catalog.Table]bool
	// reads has the table that each reference in the script's own text means, from its first definition of a routine on.
	reads map[*ast.Table]*catalog.Table
}

func newMade(script *rel.Script, before catalog.Source) *made {
	return &made{file: script.File, before: before, tables: map[*catalog.Table]bool{}}
}

func (m *made) options(role *policy.Role) taint.Options {
	return taint.Options{Role: role, File: m.file, Filled: m.filled, Rewritten: m.rewritten}
}

func (m *made) filled(table *catalog.Table) bool { return m.tables[table] }

// note records what a statement creates. A permanent table that another file declares may already exist, with raw values.
func (m *made) note(st *rel.Statement) {
	m.noteReads(st)
	for _, w := range st.Writes {
		if w.Kind != rel.WriteView && w.Kind != rel.WriteCreate {
			continue
		}
		create, isTable := st.Issuer(w).Syntax.(*ast.CreateTable)
		known := m.before.Lookup(w.Target.Name)
		m.tables[w.Target] = w.Target.Temporary || known == nil && !isTable ||
			isTable && !create.IfNotExists && known != nil && known.File == m.file.Name
	}
}

// checkDefinitions refuses a script that gives a protected name another meaning. The
// engine may keep the old one, as with IF NOT EXISTS, or keep the old values under new names.
func (r *rewriter) checkDefinitions(st *rel.Statement, followed *taint.Result) {
	// The error of a key that cannot be added shows a value.
	if alter, ok := st.Syntax.(*ast.AlterTable); ok && (slices.ContainsFunc(alter.Changes, mayUnmask) || len(alter.Keys) > 0) {
		if table := r.named(st, alter.Name); r.protects(table) {
			refuse(alter.Name.Span, codeProtectedWrite, fmt.Sprintf("%s is protected from this role, and a change to its columns could take their masks off", table.Name), "")
		}
	}
	for _, read := range followed.Reads {
		table := read.Table
		if table.Temporary || table.Kind == catalog.Undeclared {
			continue
		}
		known := r.Tables.Lookup(table.Name)
		switch {
		case known == nil || known == table:
		case known.View != nil && table.View != nil && known.View.Digest == table.View.Digest:
		case known.View == nil && table.View == nil && (!r.protects(known) || catalog.SameColumns(known, storedPart(read, known))):
		default:
			refuse(read.At, codeCannotRewrite, fmt.Sprintf("this script defines %s otherwise than %s does, and it cannot be told which the engine will use", table.Name, known.File),
				"run the definition by itself, and scan again")
		}
	}
}

// storedPart gives the table of a read without the columns that a change feed adds after those that are known.
func storedPart(read *taint.Read, known *catalog.Table) *catalog.Table {
	if read.Syntax == nil || !read.Syntax.Changes && read.Syntax.Name.Name != catalog.Changelog {
		return read.Table
	}
	stored := *read.Table
	stored.Columns = stored.Columns[:min(len(stored.Columns), len(known.Columns))]
	return &stored
}

// mayUnmask is false only for a new column that is not computed from the others.
func mayUnmask(c ast.ColumnChange) bool { return c.Kind != ast.AddColumn || c.Column.Generated != nil }

// named finds a table as it stood before the script.
func (r *rewriter) named(st *rel.Statement, name ast.TableName) *catalog.Table {
	return r.lookup(r.script.NameOf(st, name))
}

func (r *rewriter) noteTemporaries(st *rel.Statement) {
	note := func(name ast.TableName, exists bool) { r.temporaries[name.Database+"."+name.Name] = exists }
	switch syntax := st.Syntax.(type) {
	case *ast.CreateTable:
		note(syntax.Name, syntax.Temporary)
	case *ast.CreateView:
		note(syntax.Name, syntax.Temporary)
	case *ast.AlterTable:
		if syntax.RenameTo != nil {
			note(syntax.Name, false)
		}
	case *ast.Drop:
		for _, name := range syntax.Tables {
			note(name, false)
		}
	case *ast.Use:
		clear(r.temporaries) // a temporary table may belong to its database
	}
}

func (r *rewriter) lookup(name string) *catalog.Table {
	if table := r.Tables.Lookup(name); table != nil {
		return table
	}
	return &catalog.Table{Name: name, Open: true}
}

func (r *rewriter) protects(table *catalog.Table) bool {
	protection := r.Role.Of(table)
	return protection.Rows != nil || protection.Masks(table)
}

const addDDL = "name the columns, or add the table's DDL to the repository or with --schema"

// checkUndeclared refuses a name without DDL that may be a way into something protected which cannot be masked there.
func (r *rewriter) checkUndeclared(st *rel.Statement, read *taint.Read) {
	written := catalog.Written(read.Syntax.Name)
	if parent := st.Namespace.Complete(written.Parent()); written.Catalog != "" && r.protects(r.lookup(r.script.Names.Of(parent))) {
		refuse(read.At, codeUnknownColumns, fmt.Sprintf("this may be a branch, or the metadata, of the protected table %s", parent), "")
	}
	for _, name := range r.script.Names.Namesakes(catalog.ParseName(read.Table.Name)) {
		if view := r.lookup(name); view.View != nil && r.Role.Restricted() {
			refuse(read.At, codeUnknownColumns, fmt.Sprintf("this may be the view %s, or one like it in another catalog, which cannot be looked into", r.script.Names.Full(name)),
				"name it with its catalog, or add its definition")
		}
	}
}

// protectedWithin gives a test for the reads of protected tables that lie anywhere inside a view.
func (r *rewriter) protectedWithin(view *rel.CTE) func(*taint.Read) bool {
	inside := map[*rel.CTE]bool{view: true}
	rel.Walk(&rel.Write{Input: view.Input}, func(n rel.Node) {
		if ref, ok := n.(*rel.CTERef); ok {
			inside[ref.Def] = true
		}
	})
	return func(read *taint.Read) bool {
		return inside[read.Within] && (read.Protection.Rows != nil || slices.ContainsFunc(read.Sources, isSeen))
	}
}

// checkUnknowns refuses a statement that uses columns of which nothing is known.
func (r *rewriter) checkUnknowns(st *rel.Statement, followed *taint.Result) {
	for _, read := range followed.Reads {
		if read.Table.View != nil && read.View == nil && read.Table.File != r.script.File.Name {
			refuse(read.At, codeUnknownColumns, fmt.Sprintf("the view %s cannot be looked into: its query is not known, or reads the view itself", read.Table.Name), "")
		}
		if read.Table.Kind == catalog.Undeclared && read.Syntax != nil {
			r.checkUndeclared(st, read)
		}
		if read.View != nil && read.View.Several && slices.ContainsFunc(followed.Reads, r.protectedWithin(read.View)) {
			refuse(read.At, codeCannotRewrite, fmt.Sprintf("the view %s is defined in several ways and reads protected data, and it cannot be told which definition is in force", read.Table.Name),
				"keep one definition, or list their files under migrations")
		}
		if catalog.Unresolved(read.Table.Name) {
			refuse(read.At, source.CodeUnboundVariable, fmt.Sprintf("this reads %s, which could be any table", read.Table.Name), "give the variable a value under vars in bloodline.yaml")
		}
		if slices.ContainsFunc(read.Sources, func(s *taint.Source) bool { return s.Seen && s.Column == catalog.Rest }) {
			refuse(read.At, codeUnknownColumns, fmt.Sprintf("a star reads the columns of %s, which are not known and may be protected", read.Table.Name), addDDL)
		}
	}
	if s := followed.Unresolved; s != nil && s.Seen {
		refuse(followed.Reads[0].At, codeUnknownColumns, fmt.Sprintf("a view reads the column %q, which its tables do not declare", s.Column), "bring their DDL up to date")
	}
}

// checkTargets refuses to change the rows of a protected table. A target cannot be masked, and
// how many rows change tells what they hold. An INSERT, or a MERGE that looks at nothing protected, is safe.
func (r *rewriter) checkTargets(st *rel.Statement, followed *taint.Result) {
	for _, w := range st.Writes {
		if w.Kind != rel.WriteUpdate && w.Kind != rel.WriteDelete {
			continue
		}
		// A view that is emptied without a WHERE is not looked into, so it may hold anything.
		if r.protects(w.Target) || w.Target.View != nil && (w.Input == nil || r.protectsAny(followed)) {
			refuse(w.Span, codeProtectedWrite, fmt.Sprintf("%s is masked or filtered for this role, which therefore cannot %s its rows", w.Target.Name, w.Kind), "")
		}
	}
	for _, read := range followed.Reads {
		if isTargetRead(st, read) && (read.Protection.Rows != nil || slices.ContainsFunc(read.Sources, isSeen) || read.View != nil && r.protectsAny(followed)) {
			refuse(read.At, codeProtectedWrite, fmt.Sprintf("this statement reads protected values or rows of %s where no mask can be put", read.Table.Name), "")
		}
	}
}

// isTargetRead reports whether a read is of the rows that the statement changes, or is otherwise only implied.
func isTargetRead(st *rel.Statement, read *taint.Read) bool {
	merge, _ := st.Syntax.(*ast.Merge)
	return read.Syntax == nil || merge != nil && read.Syntax == merge.Target
}

func isSeen(s *taint.Source) bool { return s.Seen }

// protectsAny reports whether any view of a statement reads a protected table.
func (r *rewriter) protectsAny(followed *taint.Result) bool {
	return slices.ContainsFunc(followed.Reads, func(read *taint.Read) bool { return read.Within != nil && r.protects(read.Table) })
}
