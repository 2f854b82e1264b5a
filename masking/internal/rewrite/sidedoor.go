package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/origin"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// This file closes the ways to protected values that do not pass through a read of their column.

// checkFileNames refuses a statement that may see a masked partition column in the path of a file.
func (r *rewriter) checkFileNames(st *rel.Statement) {
	for _, scan := range screen.ShownPartitions(st) {
		for _, column := range screen.PartitionColumns(scan.Table) {
			if r.Role.Of(scan.Table).On(scan.Table, column) != nil {
				refuse(st.Span, codeSideDoor, fmt.Sprintf("%s gives the paths of the files of %s, which may spell out the values of a masked partition column",
					st.Calling(function.ShowsFiles).Name, scan.Table.Name), "")
			}
		}
	}
}

// checkSystemTables refuses those that hold values from other tables, as statistics, partitions and logs do.
func checkSystemTables(st *rel.Statement, followed *taint.Result) {
	for _, read := range followed.Reads {
		if screen.HoldsOthersValues(read.Table, st.Dialect) {
			refuse(read.At, codeSideDoor, fmt.Sprintf("%s may hold values of any table, as statistics, partitions and logs do", read.Table.Name), "")
		}
	}
}

// checkInspection refuses to show statistics or partitions that hold protected values. No mask can be put on those.
func (r *rewriter) checkInspection(st *rel.Statement) {
	query := screen.Inspected(r.script.File, st, r.Bind)
	if query == nil {
		return
	}
	opts := r.Options
	opts.Post = false
	if shown := Script(query, opts); shown.Edited || source.HasError(shown.Diagnostics) {
		refuse(st.Span, codeSideDoor, "this shows values that are, or may be, masked or filtered for this role", "query the table instead")
	}
}

// checkForeignKeys refuses a key with protected values at either end, since it tests one end for the values of the other.
func (r *rewriter) checkForeignKeys(st *rel.Statement) {
	opts := r.Options
	opts.Post = false
	for _, step := range append([]*rel.Statement{st}, st.Steps...) {
		queries, ok := screen.Referenced(cmp.Or(step.File, r.script.File), step, r.Bind)
		if !ok {
			refuse(st.Span, screen.CodeUnverifiable, "what a foreign key refers to cannot be read", "")
		}
		child, altered := screen.AlteredTable(step)
		for _, query := range queries {
			parent := Script(query, opts)
			if parent.Edited || source.HasError(parent.Diagnostics) || altered && r.protects(r.named(step, child)) {
				refuse(st.Span, codeSideDoor, "a foreign key would test for values that are, or may be, masked or filtered for this role", "")
			}
		}
	}
}

// checkEmbeddedCalls refuses a definition that has the engine call a routine which would need masks.
func (r *rewriter) checkEmbeddedCalls(st *rel.Statement) {
	opts := r.Options
	opts.Post = false
	for _, step := range append([]*rel.Statement{st}, st.Steps...) {
		for _, call := range screen.Embedded(cmp.Or(step.File, r.script.File), step, r.Bind) {
			if source.HasError(Script(call, opts).Diagnostics) {
				name := strings.TrimSuffix(strings.TrimPrefix(call.File.Text, "SELECT "), "()")
				refuse(st.Span, codeSideDoor, "this has the engine call "+name+", which may read values that are masked or filtered for this role", "")
			}
		}
	}
}

// rewriteExplained masks the statement that an EXPLAIN is about, as a script of its own.
func (r *rewriter) rewriteExplained(st *rel.Statement) {
	at, ok := screen.Explained(r.script.File, st)
	if !ok {
		return
	}
	text, opts := r.script.File.Slice(at), r.Options
	opts.Post, opts.Database = false, st.Namespace.String()
	inner := Script(r.Bind(text, st.Namespace.String()), opts)
	if i := slices.IndexFunc(inner.Diagnostics, func(d source.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		refuse(at, inner.Diagnostics[i].Code, inner.Diagnostics[i].Message, inner.Diagnostics[i].Help)
	}
	if inner.Edited && !r.editor.Replace(at, sqltext.Plain(inner.SQL)) {
		refuse(at, codeCannotRewrite, "this text is run more than once, and would need other masks each time", "")
	}
	for _, change := range inner.Changes {
		change.At = at
		r.Changes = append(r.Changes, change)
	}
}

// The statements without a plan that are known to neither show nor destroy data. screen has judged those that inspect.
var (
	harmlessVerbs = strings.Fields(`analyze begin cache check checksum clear close comment commit compute deallocate declare deny desc describe
		exit explain flush get grant help invalidate iterate leave list lock msck notee open optimize quit refresh release reload repair reset resignal revoke
		rollback savepoint set show signal start tee uncache unlock use xa`)
	harmlessDefinition = dialect.NewPattern(`(?i)^((create|alter)\s+(database|schema|namespace)|(create|drop)\s+(role|user)|` +
		`drop\s+(temporary\s+)?(function|macro|procedure|index)|delete\s+(jar|file|archive)s?)\b`)
	addsPartitions = dialect.NewPattern(`(?i)^alter\s+table\s+\S+\s+(add\s+(if\s+not\s+exists\s+)?partition|recover\s+partitions|set\s+tblproperties|touch)\b`)
	loadsCode      = dialect.NewPattern(`(?i)^add\s+(jar|file|archive)s?\b`)
	// onTable finds the table of a statement whose parser keeps no name.
	onTable = dialect.NewPattern("(?is)^(?:(?:alter|vacuum|restore|reorg|fsck\\s+repair)\\s+(?:table\\s+|view\\s+)?(?:if\\s+exists\\s+)?|" +
		"create\\s+(?:unique\\s+|fulltext\\s+|spatial\\s+)?index\\s+\\S+\\s+on\\s+(?:table\\s+)?)([\\w`.]+)")
	namesAnotherObject = dialect.NewPattern(`(?i)^alter\s+(table|view)\b`)
)

// checkInert refuses a statement without a plan unless it is known to be harmless.
func (r *rewriter) checkInert(st *rel.Statement) {
	inert, ok := st.Syntax.(*ast.Inert)
	if !ok || slices.Contains(harmlessVerbs, inert.Verb) {
		return
	}
	text := r.script.File.Slice(st.Span)
	table := onTable().FindStringSubmatch(text)
	switch {
	case harmlessDefinition.Matches(text), addsPartitions.Matches(text):
	case loadsCode.Matches(text):
		r.caution(st.Span, codeRawValues, "this loads code, and what that reads is not masked", "")
	case table == nil, inert.Verb == "alter" && !namesAnotherObject.Matches(text):
		refuse(st.Span, screen.CodeUnverifiable, fmt.Sprintf("this %s is not known to leave protected values hidden and whole", strings.ToUpper(inert.Verb)), "")
	default:
		if target := screen.FirstTable(r.Bind("SELECT 1 FROM "+table[1], st.Namespace.String())); target.Name == "" || r.protects(target) {
			refuse(st.Span, codeProtectedWrite, fmt.Sprintf("%s is masked or filtered for this role, and this %s could remove its rows or show its values",
				table[1], strings.ToUpper(inert.Verb)), "")
		}
	}
}

// warnOfCopies points out the columns that hold values of a masked column and have no mask of their own.
func (r *rewriter) warnOfCopies(st *rel.Statement, followed *taint.Result) {
	if !slices.ContainsFunc(followed.Reads, func(read *taint.Read) bool { return len(r.Copies(read.Table.Name).Rules) > 0 }) {
		return
	}
	warned := map[string]bool{}
	walker := origin.New(r.script, st, origin.Options{Wary: true})
	for _, w := range st.Writes {
		reading := walker.Reading(w)
		for _, o := range slices.Concat(append(reading.Columns, reading.Rows)...) {
			scan, ok := o.Node.(*rel.TableScan)
			if !ok || warned[o.Table+"."+o.Column] || r.altered[o.Table] && r.made.filled(scan.Table) {
				continue
			}
			if copied := r.unmaskedCopy(scan.Table, o.Column, o.Path); copied != nil {
				warned[o.Table+"."+o.Column] = true
				r.caution(st.Span, codeUnmaskedCopy, fmt.Sprintf("%s.%s holds values from %s, and the mask at %s does not follow copies",
					o.Table, o.Column, copied.Hit.Path()[0].Node, copied.Entry.At.Place()), "tag the column and mask the tag, or add a mask for this copy")
			}
		}
	}
}

// unmaskedCopy returns a rule that would hold for a key of a column if masks followed copies, unless another hides as much.
func (r *rewriter) unmaskedCopy(table *catalog.Table, column string, key keypath.Path) *policy.Rule {
	masks := r.Role.Of(table).On(table, column)
	for _, rule := range r.Copies(table.Name).On(table, column) {
		_, _, isRead := keypath.Overlap(rule.Path, key)
		hidden := slices.ContainsFunc(masks, func(mask policy.Rule) bool {
			narrower, _, overlaps := keypath.Overlap(mask.Path, rule.Path)
			return overlaps && narrower == ""
		})
		if isRead && !hidden {
			return &rule
		}
	}
	return nil
}

// checkFolders refuses to write over the files of a protected table, or to bring them into a table that is not protected.
func (r *rewriter) checkFolders(st *rel.Statement) {
	if r.TablesAt == nil {
		return
	}
	fillsProtected := slices.ContainsFunc(st.Writes, func(w *rel.Write) bool { return w.Target != nil && r.protects(w.Target) })
	for _, storage := range st.Storage {
		if storage.Table == "" || !storage.Written && (fillsProtected || !catalog.IsPath(storage.Table) && r.protects(r.lookup(storage.Table))) {
			continue
		}
		for _, name := range r.TablesAt(storage.Location) {
			switch table := r.lookup(name); {
			case !r.protects(table):
			case !storage.Written:
				refuse(storage.Span, screen.CodeUnverifiable, "these are the files of "+name+", and no mask or filter would follow them", "read the table itself")
			case r.Role.Of(table).Rows != nil || !r.isOwnOutput(r.Role.Of(table)):
				refuse(storage.Span, codeProtectedWrite, "this writes over the files of "+name+", which is masked or filtered for this role", helpUnmasked)
			}
		}
	}
}

// checkSharedRows refuses to let a table that is not protected share the rows of one that is, as a parent, a partition or a foreign table does.
func (r *rewriter) checkSharedRows(st *rel.Statement) {
	for _, step := range append([]*rel.Statement{st}, st.Steps...) {
		for _, pair := range sharingRows(step.Syntax) {
			a, b := r.named(step, pair.Parent), r.named(step, pair.Child)
			if r.protects(b) {
				a, b = b, a
			}
			if r.protects(a) && !r.protects(b) {
				refuse(st.Span, codeSideDoor, fmt.Sprintf("this lets %s share the rows of %s, and no mask or filter would follow them", b.Name, a.Name),
					"run it under a role that the masks except, and scan again")
			}
		}
	}
}

func sharingRows(statement ast.Statement) (pairs []ast.Inheritance) {
	switch st := statement.(type) {
	case *ast.AlterTable:
		return st.Attaches
	case *ast.CreateTable:
		for _, parent := range st.Parents {
			pairs = append(pairs, ast.Inheritance{Parent: parent, Child: st.Name})
		}
		if other := cmp.Or(st.StandsFor, st.OptionsOf); other != nil {
			pairs = append(pairs, ast.Inheritance{Parent: *other, Child: st.Name})
		}
	}
	return pairs
}
