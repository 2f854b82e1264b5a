package accounting

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// columnScope is the columns that an expression on the command line can read. The expression
// is parsed, bound and translated like any other, so none of its text reaches the engine as it is.
type columnScope struct {
	engine       sqlgen.Engine
	exact        bool
	dialect      ast.Dialect
	table, alias string
	fields       []rowflow.Field
}

func (p *pipeline) scopeOf(s *rowflow.Source) columnScope {
	return columnScope{
		engine:  p.store.engine(),
		exact:   p.exact,
		dialect: p.roots[0].Statement.Dialect,
		table:   s.Table,
		alias:   s.Alias,
		fields:  s.Fields,
	}
}

// noColumnError says that an expression is about some other table.
type noColumnError struct {
	column, table string
	columns       []string
}

func (e noColumnError) Error() string {
	return fmt.Sprintf("%s has no column %s; it has %s", e.table, e.column, strings.Join(e.columns, ", "))
}

// expression is a translated expression.
type expression struct {
	rowflow.Field
	// failures are the conditions under which a cast or a division in it fails.
	failures []string
}

// value translates an expression. Its Name is "" unless it is a plain column.
func (s columnScope) value(text string) (expression, error) {
	if i := slices.Index(fieldNames(s.fields), strings.ToLower(strings.TrimSpace(text))); i >= 0 {
		return expression{Field: s.fields[i]}, nil
	}
	var result expression
	err := s.translate(text, func(t *sqlgen.Translator, e rel.Expr) {
		t.OnFailure = func(f sqlgen.Failure) { result.failures = append(result.failures, f.When) }
		result.Value = t.Expr(e)
	})
	if i := slices.IndexFunc(s.fields, func(f rowflow.Field) bool { return f.Value == result.Value }); i >= 0 {
		result.Field = s.fields[i]
	}
	return result, err
}

func (s columnScope) condition(text string) (sql string, err error) {
	err = s.translate(text, func(t *sqlgen.Translator, e rel.Expr) { sql = t.Condition(e) })
	return sql, err
}

func (s columnScope) translate(text string, run func(*sqlgen.Translator, rel.Expr)) error {
	database, name := splitName(s.table)
	from := strings.TrimPrefix(sqlgen.Hive.Name(database)+".", "``.") + sqlgen.Hive.Name(name)
	project, err := s.bind(text, from)
	if _, other := errors.AsType[noColumnError](err); other && s.alias != "" {
		project, err = s.bind(text, from+" "+sqlgen.Hive.Name(s.alias))
	}
	if err != nil {
		return err
	}
	columns := rel.Outputs(project.Input)
	t := &sqlgen.Translator{Engine: s.engine, Exact: s.exact, Dialect: s.dialect, Column: func(ref *rel.ColumnRef) sqlgen.Value {
		return s.fields[slices.Index(columns, ref.ID)].Value
	}}
	if refusal := sqlgen.Try(func() { run(t, project.Items[0].Expr) }); refusal != nil {
		return errors.New(refusal.What)
	}
	return nil
}

func (s columnScope) bind(text, from string) (*rel.Project, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	table := &catalog.Table{Name: s.table, Kind: catalog.Declared}
	for _, name := range fieldNames(s.fields) {
		table.Columns = append(table.Columns, catalog.Column{Name: name})
	}
	tables := plan.Catalog(catalog.Wrap(catalog.Func(func(name string) *catalog.Table {
		named := *table
		named.Name = name
		return &named
	})))
	script := parser.Parse("expression.sql", []byte("SELECT ("+text+"\n) FROM "+from), parser.Options{Dialect: parser.Dialect(s.dialect)})
	bound := bindScript(script, plan.Options{Catalog: &tables})
	if len(bound.Statements) == 1 && len(bound.Statements[0].Missing) > 0 {
		return nil, noColumnError{column: bound.Statements[0].Missing[0].Column, table: s.table, columns: table.ColumnNames()}
	}
	if i := slices.IndexFunc(bound.Diagnostics, func(d source.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		if d := bound.Diagnostics[i]; d.Line <= strings.Count(text, "\n")+1 {
			return nil, errors.New(d.Message)
		}
		return nil, errors.New("it is not a whole expression")
	}
	if len(bound.Statements) == 1 && len(bound.Statements[0].Writes) == 1 {
		if project, ok := bound.Statements[0].Writes[0].Input.(*rel.Project); ok && len(project.Items) == 1 {
			if _, plain := project.Input.(*rel.TableScan); plain {
				return project, nil
			}
		}
	}
	return nil, errors.New("it must be one expression over the columns of a row, without aggregates")
}
