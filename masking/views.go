package masking

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/parser"
)

// Views writes a CREATE VIEW for each table or view that the request's role is granted and may
// not see whole: it has the granted columns and rows, masked. A role without any
// grant gets one for each that is masked. The view of db.table is db.table_role
// or, if database is not "", database.db_table. Change.Line counts the lines of the result.
func (p *Policy) Views(database string, r Request) *Rewrite {
	role, diagnostics := p.admit(r)
	if role != nil {
		diagnostics = append(diagnostics, p.trust(role, r)...)
	}
	if source.HasError(diagnostics) {
		return (&Rewrite{}).concluded(diagnostics)
	}
	v := &viewWriter{Policy: p, role: role, request: r, database: database, taken: map[string]bool{}}
	diagnostics = append(diagnostics, p.guarded(r, v.writeAll)...)
	v.result.SQL = v.sql.String()
	return v.result.concluded(diagnostics)
}

type viewWriter struct {
	*Policy
	role     *policy.Role
	request  Request
	database string
	// taken holds the names of the views so far.
	taken  map[string]bool
	sql    strings.Builder
	lines  int
	result Rewrite
}

func (v *viewWriter) remark(severity parser.Severity, code, message, help string) {
	v.result.Diagnostics = append(v.result.Diagnostics, v.request.remark(severity, code, message, help))
}

// candidates lists the tables of the graph, and those that a mask or a grant names outright.
func (v *viewWriter) candidates() (names []string) {
	if v.graph != nil {
		names = slices.Clone(v.graph.TableNames())
	}
	var patterns []string
	for _, e := range v.role.Entries {
		patterns = append(patterns, e.Column.Table)
	}
	for _, g := range v.role.Grants {
		patterns = append(patterns, strings.ToLower(g.Table))
	}
	for _, pattern := range patterns {
		switch {
		case pattern == "":
		case glob.Literal(pattern):
			name := catalog.Namespace{Database: catalog.DefaultDatabase}.Complete(catalog.ParseName(pattern))
			names = append(names, v.names().Of(name))
		case v.graph == nil:
			v.remark(source.Warning, codeNoGraph, fmt.Sprintf("without a graph, the tables that match %s cannot be listed", pattern), "run 'bloodline scan'")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (v *viewWriter) names() *catalog.Names { return catalog.NamesOf(v.tables(v.request)) }

func (v *viewWriter) writeAll() {
	for _, name := range v.candidates() {
		grants := v.role.Granted(name, policy.Read)
		if len(v.role.Grants) == 0 {
			grants = []policy.Grant{{}}
		}
		if grants == nil || catalog.Unresolved(name) || catalog.IsPath(name) {
			continue
		}
		table := v.tables(v.request).Lookup(name)
		if table != nil && !table.Open {
			v.write(table, grants)
		} else if protection := v.role.Named(name); protection.Rows != nil || protection.Masks(&catalog.Table{Name: name, Open: true}) {
			v.remark(source.Warning, source.CodeUnknownTable, fmt.Sprintf("%s is protected but gets no view, since its columns are not known", name), "add its DDL")
		}
	}
}

func (v *viewWriter) write(table *catalog.Table, grants []policy.Grant) {
	r := v.request
	if r.Dialect == "" {
		r.Dialect = parser.Dialect(v.config.For(table.File).Dialect)
	}
	quote := sqltext.Dialect{Spec: dialect.Of(ast.Dialect(r.Dialect))}
	var columns []string
	for _, c := range table.Columns {
		if slices.ContainsFunc(grants, func(g policy.Grant) bool { return g.Covers(c.Name) }) {
			columns = append(columns, quote.Column(c))
		}
	}
	protection := v.role.Of(table)
	narrowed := len(columns) < len(table.Columns)
	if columns == nil || !narrowed && table.View == nil && protection.Rules == nil && protection.Rows == nil {
		return
	}
	r.File, r.Timing = table.Name+".sql", Pre
	query := v.rewrite("SELECT "+strings.Join(columns, ", ")+"\nFROM "+quote.TableName(v.names().Full(table.Name)), v.role, r)
	for _, d := range query.Diagnostics {
		if d.Severity == source.Error {
			v.remark(d.Severity, d.Code, "in the view of "+table.Name+": "+d.Message, d.Help)
		}
	}
	if len(query.Changes) == 0 && !narrowed {
		return
	}
	if v.lines > 0 {
		v.sql.WriteString("\n")
		v.lines++
	}
	for _, change := range query.Changes {
		change.Line = v.lines + 1
		v.result.Changes = append(v.result.Changes, change)
	}
	statement := "CREATE OR REPLACE VIEW " + quote.TableName(v.viewName(v.names().Full(table.Name))) + " AS\n" + query.SQL + ";\n"
	v.sql.WriteString(statement)
	v.lines += strings.Count(statement, "\n")
}

func (v *viewWriter) viewName(table string) string {
	plain := func(s string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(" .-:/`${}\r\n", r) {
				return '_'
			}
			return r
		}, strings.ToLower(s))
	}
	name := table + "_masked"
	if v.database != "" {
		name = plain(v.database) + "." + plain(table)
	} else if v.role.Name != "" {
		name = table + "_" + plain(v.role.Name)
	}
	// An earlier run's view may be replaced; a table may not.
	if existing := v.tables(v.request).Lookup(v.names().Of(catalog.ParseName(name))); v.taken[name] || existing != nil && existing.View == nil {
		v.remark(source.Error, codeRequest, fmt.Sprintf("the view of %s would be called %s, and that name is taken", table, name), "choose another database for the views")
	}
	v.taken[name] = true
	return name
}
