package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// maxInlined bounds the text of one view. Views that each read the one before twice double at each level.
const maxInlined = 1 << 20

// inlined gives a view's query with its reads rewritten, or nothing if the view can be read as it is.
func (e *edition) inlined(read *taint.Read) sqltext.Text {
	def := read.View
	text, done := e.views[def]
	if !done {
		text = e.inline(read)
		e.views[def] = text
	}
	return text
}

func (e *edition) inline(read *taint.Read) sqltext.Text {
	def := read.View
	if !e.needsInlining(def) {
		return sqltext.Text{}
	}
	cannot := func(why string) {
		refuse(read.At, codeCannotRewrite, fmt.Sprintf("the view %s reads protected data, and cannot be inlined because %s", def.Name, why), "")
	}
	syntax, file := def.View.View.Load()
	switch {
	case isHosted(file):
		cannot("it is written inside " + file.Name)
	case dialect.Of(def.View.View.Dialect).Family != e.dialect.Family:
		cannot("it is written in " + string(def.View.View.Dialect))
	}
	editor := &sqltext.Editor{File: file}
	e.qualify(editor, def, syntax)
	e.rewriteReads(editor, def, syntax.Tables)
	text := e.withNames(editor, def, syntax)
	if text.SQL == "" {
		cannot("its columns cannot be given their names")
	}
	if strings.Contains(text.SQL, "${") || strings.Contains(text.SQL, "{{") {
		cannot("its query has a variable")
	}
	if len(text.SQL) > maxInlined {
		refuse(read.At, source.CodeLimit, fmt.Sprintf("with the views that it reads inlined, %s is longer than %d bytes", def.Name, maxInlined), "")
	}
	e.note(Change{At: read.At, Kind: "inline", Name: def.Name, Reason: "the view reads protected data"})
	return text
}

func (e *edition) needsInlining(def *rel.CTE) bool {
	return slices.ContainsFunc(e.references(def), func(ref *reference) bool {
		// A view that this script redefines may be masked by then or may not, so its own text is used.
		redefined := def.File == e.script.File && slices.ContainsFunc(ref.sources, isSeen)
		return redefined || ref.Protection.Rows != nil || e.masks(ref) || ref.View != nil && e.inlined(ref.Read).SQL != ""
	})
}

// qualify gives each table of a view its database, so that it means the same
// under another current database, and beside a CTE or temporary view of its name.
func (e *edition) qualify(editor *sqltext.Editor, def *rel.CTE, syntax *ast.CreateView) {
	bound := map[rel.Span]*catalog.Table{}
	for _, read := range e.reads[def] {
		if read.Syntax != nil && read.Routine == nil {
			bound[read.Syntax.Name.Span] = read.Table
		}
	}
	ctes := map[rel.Span]bool{}
	rel.Walk(&rel.Write{Input: def.Input}, func(n rel.Node) {
		if ref, ok := n.(*rel.CTERef); ok && ref.Def.View == nil && ref.Syntax != nil && slices.Contains(syntax.Tables, ref.Syntax.Name) {
			ctes[ref.Syntax.Name.Span] = true
		}
	})
	names, home := e.script.Names, catalog.ParseNamespace(def.View.View.Database)
	// The catalog is spelt out only where the statement's own is another.
	home.Catalog = cmp.Or(home.Catalog, names.DefaultCatalog())
	elsewhere := home.Catalog != "" && home.Catalog != cmp.Or(e.st.Namespace.Catalog, names.DefaultCatalog())
	for _, name := range syntax.Tables {
		table, written := bound[name.Span], editor.File.Slice(name.Span)
		if table == nil && !ctes[name.Span] && name.Database == "" { // it is in a CTE that nothing reads
			table = e.Tables.Lookup(names.Of(home.Complete(catalog.Written(name))))
		}
		switch {
		case table == nil || table.Temporary || name.Start < syntax.Query.Start:
		case strings.Contains(written, "{"):
			e.replace(editor, name.Span, sqltext.Plain(e.dialect.TableName(names.Full(table.Name))))
		case elsewhere && name.Catalog == "":
			e.replace(editor, name.Span, sqltext.Plain(e.dialect.TableName(home.Complete(catalog.Written(name)).String())))
		case name.Database == "":
			e.replace(editor, name.Span, sqltext.Plain(e.dialect.Name(cmp.Or(catalog.ParseName(table.Name).Database, home.Database))+"."+written))
		}
	}
}

// withNames renders a view's query so that its columns have the view's names. It gives nothing if that cannot be done.
func (e *edition) withNames(editor *sqltext.Editor, def *rel.CTE, syntax *ast.CreateView) sqltext.Text {
	q := e.newQuery(editor, syntax.Query, def.Input)
	if len(syntax.Columns) == 0 && !slices.ContainsFunc(q.columns, func(c column) bool { return !c.named }) {
		return editor.Render(syntax.Query.Span)
	}
	if len(q.columns) != len(def.View.Columns) {
		return sqltext.Text{}
	}
	outer, ok := q.enclose(nil)
	if !ok {
		return sqltext.Text{}
	}
	items := make([]sqltext.Text, len(q.columns))
	for i, c := range def.View.Columns {
		items[i] = sqltext.Plain(outer.column(i) + " AS " + e.dialect.Name(c.Name))
	}
	outer.finish(items, "")
	return editor.Render(syntax.Query.Span)
}
