package accounting

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// elsewhere is an engine that queries are only printed for. Its tables are taken to be as their
// DDL says, or else as in the sample, which may be nil, or else to have the columns that the jobs name.
type elsewhere struct {
	target sqlgen.Engine
	sample store
	named  map[string][]string
}

func (e *elsewhere) engine() sqlgen.Engine { return e.target }
func (e *elsewhere) find(string) error     { return nil }

func (e *elsewhere) survey(ctx context.Context, tables map[string][]string) error {
	e.named = tables
	if e.sample != nil {
		return e.sample.survey(ctx, tables)
	}
	return nil
}

func (e *elsewhere) run(context.Context, sqlgen.Script, func(int, []sql.NullString) error) error {
	return errors.ErrUnsupported
}

func (e *elsewhere) close() error {
	if e.sample != nil {
		return e.sample.close()
	}
	return nil
}

func (e *elsewhere) describe(ctx context.Context, table *catalog.Table) (*rowflow.Table, error) {
	var fields []rowflow.Field
	switch {
	case table.Kind == catalog.Undeclared && e.sample != nil && e.sample.find(table.Name) == nil:
		sampled, err := e.sample.describe(ctx, table)
		if err != nil {
			return nil, err
		}
		fields = sampled.Fields
	case table.Open:
		for _, name := range e.named[table.Name] {
			fields = append(fields, field(name, "", sqlgen.Type{}))
		}
	default:
		for _, column := range table.Columns {
			fields = append(fields, field(column.Name, "", sqlgen.TypeOf(column.Type)))
		}
	}
	return tableOn(e.target, table.Name, fields)
}

// tableOn names a table and its fields as an engine would have them.
func tableOn(e sqlgen.Engine, name string, fields []rowflow.Field) (*rowflow.Table, error) {
	quoted, err := tableName(e, name)
	if err != nil {
		return nil, err
	}
	table := &rowflow.Table{SQL: quoted}
	for _, f := range fields {
		if e.Native() && unsafeInShell.MatchString(f.Name) {
			return nil, fmt.Errorf("the column name %q cannot be passed to the shell of %s", f.Name, e.Title())
		}
		column, t := e.Name(f.Name), f.Value.Type
		if e == sqlgen.Postgres && t.Kind > sqlgen.Null && t.Kind <= sqlgen.Array {
			column = e.Plain(column, t).SQL
			if t.Kind == sqlgen.Text {
				column = e.Bytewise(column)
			}
		}
		table.Fields = append(table.Fields, field(f.Name, column, t))
	}
	return table, nil
}

// unsafeInShell matches what the shells of Spark and Hive act on even between backticks.
var unsafeInShell = regexp.MustCompile(`[;'"\\\r\n]|\$\{|--|/\*`)

func tableName(e sqlgen.Engine, table string) (string, error) {
	database, name := splitName(table)
	switch {
	case catalog.Unresolved(table):
		return "", fmt.Errorf("the name %s holds a variable; give it a value with --var", table)
	case e.Native() && unsafeInShell.MatchString(table):
		return "", fmt.Errorf("the table name %q cannot be passed to the shell of %s", table, e.Title())
	case database == "" || database == "default":
		return e.Name(name), nil
	case e == sqlgen.SQLite:
		return e.Name(table), nil
	}
	return e.Name(database) + "." + e.Name(name), nil
}
