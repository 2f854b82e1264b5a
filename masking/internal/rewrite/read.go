package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// reference is one table name in a FROM clause. The arms of a multi-insert each read it.
type reference struct {
	*taint.Read
	sources []*taint.Source
	cols    []rel.ColID
}

func (e *edition) references(within *rel.CTE) (list []*reference) {
	bySyntax := map[*ast.Table]*reference{}
	for _, read := range e.reads[within] {
		if read.Syntax == nil {
			continue
		}
		ref := bySyntax[read.Syntax]
		if ref == nil {
			ref = &reference{Read: read}
			bySyntax[read.Syntax], list = ref, append(list, ref)
		}
		ref.sources, ref.cols = append(ref.sources, read.Sources...), append(ref.cols, read.Cols...)
	}
	return list
}

// masks reports whether a reference needs masks of its own. A variable may name any column, and so may a name whose letter case counts.
func (e *edition) masks(ref *reference) bool {
	return e.atReads && slices.ContainsFunc(ref.sources, func(s *taint.Source) bool {
		return s.Column != catalog.Rest && (s.Seen || e.flow.Variable != nil || e.caseMatters)
	})
}

// rewriteReads edits the table references of a statement, or of one view within it. names are all those in that text.
func (e *edition) rewriteReads(editor *sqltext.Editor, within *rel.CTE, names []ast.TableName) {
	for _, ref := range e.references(within) {
		var body sqltext.Text
		if ref.View != nil {
			body = e.inlined(ref.Read)
		}
		if body.SQL != "" || ref.Protection.Rows != nil || e.masks(ref) {
			if ref.Routine != nil {
				refuseWithinRoutine(ref)
			}
			e.rewriteRead(editor, ref, body, e.aliasFor(editor, ref, names))
		}
	}
}

// rewriteRead puts a subquery in the place of a reference. body is the query of a view that is inlined.
func (e *edition) rewriteRead(editor *sqltext.Editor, ref *reference, body sqltext.Text, alias string) {
	t := ref.Syntax
	if t.Options && (body.SQL != "" || len(t.Alias.Columns) > 0) {
		refuse(ref.At, codeCannotRewrite, fmt.Sprintf("the options of this read of %s cannot be kept around its masks", ref.Table.Name), "move them, or the column list, to a subquery")
	}
	// Samples, hints and time travel belong to the table, and so go inside with it.
	at := t.Name.Span
	if t.Options {
		at = t.Span
	}
	text := editor.Render(at)
	if body.SQL != "" {
		text = body.Between("(", ")")
	}
	if ref.Protection.Rows != nil || e.masks(ref) {
		if body.SQL != "" {
			text = text.Between("", " "+alias)
		}
		text = sqltext.Join("", e.selectList(ref).Between("(SELECT ", " FROM "), text, e.where(ref), sqltext.Plain(")"))
	}
	if !t.Unaliased && (t.Options || t.Alias.Name.Name == "") {
		text = text.Between("", " "+alias)
	}
	if keyword := tableKeyword().FindStringSubmatch(editor.File.Slice(rel.Span{Start: max(0, at.Start-64), End: at.Start})); keyword != nil {
		at.Start, text = at.Start-int32(len(keyword[1])), text.Between("SELECT * FROM ", "")
	}
	e.replace(editor, at, text)
}

// tableKeyword finds the start of `TABLE t`, which takes no subquery. It must not be the end of a comment.
var tableKeyword = dialect.NewPattern(`(?i)(?:^|[\s(;])(table[ \t]+)$`)

// aliasFor names the subquery that replaces a reference. That is the table's own name,
// unless a db.table.column must be respelt or another table has the same one.
func (e *edition) aliasFor(editor *sqltext.Editor, ref *reference, names []ast.TableName) string {
	t := ref.Syntax
	if t.Alias.Name.Name != "" {
		return editor.File.Slice(t.Alias.Name.Span)
	}
	var uses []rel.Span
	clash := slices.ContainsFunc(names, func(n ast.TableName) bool {
		return n.Name == t.Name.Name && (n.Database != t.Name.Database || n.Catalog != t.Name.Catalog)
	})
	withDatabase := false
	for _, q := range e.st.Wording.Qualifiers {
		if q.Table == t {
			uses, withDatabase = append(uses, q.Span), withDatabase || q.WithDatabase
		}
	}
	if !withDatabase && (!clash || !e.sharesName(ref)) {
		return e.bareName(editor.File, t.Name)
	}
	alias := e.dialect.Name(e.freshAlias(strings.ReplaceAll(ref.Table.Name, ".", "_"), editor.File))
	for _, at := range uses {
		e.replace(editor, at, sqltext.Plain(alias))
	}
	return alias
}

// sharesName reports whether another table is read under the same name as this one.
func (e *edition) sharesName(ref *reference) bool {
	return slices.ContainsFunc(e.reads[ref.Within], func(other *taint.Read) bool {
		return other.Syntax != nil && other.Table.Name != ref.Table.Name && other.Syntax.Alias.Name.Name == "" && other.Syntax.Name.Name == ref.Syntax.Name.Name
	})
}

// bareName gives a table's name without its database, in its written letter case, which counts in MySQL.
func (e *edition) bareName(file *source.File, name ast.TableName) string {
	written := file.Slice(name.Span)
	if e.dialect.Binding.QuotesKeepCase && !strings.HasSuffix(written, `"`) {
		return e.dialect.Name(name.Name)
	}
	written = strings.TrimRight(written, "`\"")
	if start := len(written) - len(name.Name); start >= 0 && strings.EqualFold(written[start:], name.Name) {
		return e.dialect.Quoting.Name(written[start:])
	}
	return e.dialect.Name(name.Name)
}

func (e *edition) where(ref *reference) sqltext.Text {
	if ref.Protection.Rows == nil {
		return sqltext.Text{}
	}
	condition, err := e.dialect.RowFilter(ref.Protection.Rows, ref.Table)
	if err != nil {
		refuse(ref.At, codeCannotRewrite, err.Error(), "correct the grant in bloodline.yaml")
	}
	e.note(Change{At: ref.At, Kind: "row_filter", Name: ref.Table.Name, Reason: "the role is granted the rows where " + condition.SQL})
	if e.dialect.Masks.ErrorsQuoteValues || e.st.Calling(function.SideEffect) != nil {
		// The engine may merge the two queries, and evaluate the outer one's conditions on rows that the filter drops.
		return condition.Between(" WHERE ", e.dialect.Masks.Fence)
	}
	return condition.Between(" WHERE ", "")
}

// selectList gives a table's columns in order. It masks all the protected ones, and not only
// those in use, so that nothing raw is within reach if the engine resolves a name otherwise.
func (e *edition) selectList(ref *reference) sqltext.Text {
	if !e.masks(ref) {
		return sqltext.Plain("*")
	}
	if ref.Table.Open && slices.ContainsFunc(e.script.Diagnostics, func(d source.Diagnostic) bool {
		return d.Code == source.CodeAmbiguousColumn && e.st.Start <= d.Span.Start && d.Span.End <= e.st.End
	}) {
		refuse(ref.At, codeUnknownColumns, fmt.Sprintf("it cannot be told which columns belong to %s", ref.Table.Name), "qualify them, or add the table's DDL")
	}
	items, listed := make([]sqltext.Text, 0, len(ref.cols)), make(map[string]bool, len(ref.cols))
	for i, id := range ref.cols {
		column := e.st.Columns[id]
		if !ref.Table.Open {
			column.Name = ref.Table.Columns[i%len(ref.Table.Columns)].Name
		}
		if !column.Rest && !listed[column.Name] && !slices.Contains(e.dialect.Binding.PseudoColumns, column.Name) {
			listed[column.Name], items = true, append(items, e.selectItem(ref, column))
		}
	}
	return sqltext.Join(", ", items...)
}

func (e *edition) selectItem(ref *reference, column rel.Column) sqltext.Text {
	name := e.dialect.Name(column.Name)
	if at := ref.Table.Column(column.Name); e.caseMatters && at >= 0 {
		name = e.dialect.Column(ref.Table.Columns[at])
	}
	value := sqltext.Value{Operand: sqltext.Plain(name), Type: column.Type}
	var sources []*taint.Source
	for _, s := range ref.sources {
		if s.Column == column.Name {
			sources = append(sources, s)
			value.Parts, value.Keys = append(value.Parts, sqltext.Part{Path: s.Rule.Path, Mask: s.Mask}), append(value.Keys, s.Keys...)
		}
	}
	// An array that is read only beside its protected key would lose the rest to a needless mask.
	unneeded := e.flow.Variable == nil && !e.caseMatters && !slices.ContainsFunc(sources, isSeen)
	if sources == nil || unneeded && slices.ContainsFunc(sources, e.losesArray(column.Type)) {
		return value.Operand
	}
	for _, s := range sources {
		if loss := e.dialect.Loses(column.Type, s.Rule.Path); loss == sqltext.UnreadKeys && s.Enclosed || loss == sqltext.Elements && s.Seen {
			e.warnOfLoss(ref.At, s)
		}
		if s.Seen || e.flow.Variable != nil {
			e.note(Change{At: ref.At, Kind: "mask", Name: sourceName(s), Method: value.MethodAt(s.Rule.Path), Reason: s.Rule.Reason()})
		}
	}
	return e.mask(ref.At, value).Between("", " AS "+value.Operand.SQL)
}

func (e *edition) losesArray(of *ast.Type) func(*taint.Source) bool {
	return func(s *taint.Source) bool { return e.dialect.Loses(of, s.Rule.Path) == sqltext.Elements }
}

var (
	quotedCapitals = dialect.NewPattern(`"[^"\n]*\p{Lu}[^"\n]*"`)
	quotedSmalls   = dialect.NewPattern(`"[^"\n]*\p{Ll}[^"\n]*"`)
)

// hasCasedNames reports whether the engine may tell apart names of the statement that differ only in letter case, as the plan does not.
func (e *edition) hasCasedNames() bool {
	if !e.dialect.Binding.QuotesKeepCase {
		return false
	}
	cased := quotedCapitals
	if e.dialect.Quoting.Capitals {
		cased = quotedSmalls
	}
	return cased.Matches(e.script.File.Slice(e.st.Span)) || slices.ContainsFunc(e.flow.Reads, func(read *taint.Read) bool {
		return read.View != nil && cased.Matches(read.View.File.Text) ||
			slices.ContainsFunc(read.Table.Columns, func(c catalog.Column) bool { return c.Spelling != "" })
	})
}
