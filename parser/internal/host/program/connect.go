package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

// This file follows the database that a driver is told to start in.

// startsIn is that database. It marks the connection and its cursors, of which nothing else is known.
type startsIn string

// Attribute implements pyeval.Object.
func (startsIn) Attribute(*pyeval.Call) *pyeval.Value { return nil }

// Method implements pyeval.Object.
func (startsIn) Method(*pyeval.Call) *pyeval.Value { return nil }

// connected gives the result of a driver's connect, or of cursor on that. It returns nil if the database is not named.
func (r *Reader) connected(call *pyeval.Call) *pyeval.Value {
	database, _ := pyeval.As[startsIn](call.Receiver)
	if call.Method == "connect" && call.Library != "" {
		database = startsIn(r.databaseOf(call))
	}
	if database == "" {
		return nil
	}
	return &pyeval.Value{Name: call.Text, Object: database}
}

// databaseOf reads the arguments of connect. It gives "" unless they are known.
func (r *Reader) databaseOf(call *pyeval.Call) string {
	engine := dialectIn(call.Library)
	database, schema := call.Arg(-1, "database", "db"), call.Named.Get("schema")
	isName := func(v *pyeval.Value) bool { return v.Is(pyeval.String) && v.IsFixed() }
	switch names := dialect.Of(engine).Names; {
	case engine == "" || names.SearchPath: // there a database is not part of a table's name
		return ""
	case schema == nil && isName(database) && names.DefaultDatabase == catalog.DefaultSchema:
		return database.Str() + "." + catalog.DefaultSchema
	case schema == nil && isName(database):
		return database.Str()
	case isName(schema) && isName(database):
		return database.Str() + "." + schema.Str()
	case isName(schema):
		return schema.Str()
	}
	return ""
}

// databaseFor finds the database of the connection that a call is made on, or is given. call may be nil.
func databaseFor(call *pyeval.Call) string {
	if call == nil {
		return ""
	}
	for _, v := range append(slices.Clone(call.All()), call.Receiver) {
		if database, ok := pyeval.As[startsIn](v); ok {
			return string(database)
		}
	}
	return ""
}

// inDatabase puts before the name of a table the schema that a call gives, or else the database of its connection.
func inDatabase(table string, call *pyeval.Call) string {
	database := cmp.Or(call.Named.Get("schema").Str(), databaseFor(call))
	if database == "" || strings.Contains(table, ".") || vars.HasMark(table) {
		return table
	}
	return database + "." + table
}

// cursorOf tells the sessions of drivers apart. engine is "" unless the program has several, and the call names one.
type cursorOf struct {
	engine   ast.Dialect
	database string
}

// cursor gives the session in which a call runs its SQL. call may be nil.
func (r *Reader) cursor(call *pyeval.Call) *host.Connection {
	key := cursorOf{database: databaseFor(call)}
	if drivers := r.imports.drivers(); len(drivers) > 1 && call != nil {
		words := strings.ReplaceAll(call.Path, "_", ".") // as in report_mysql_cursor
		if named := cmp.Or(dialectIn(call.Path), dialectIn(words)); slices.Contains(drivers, named) {
			key.engine = named
		}
	}
	if r.cursors[key] == nil {
		r.cursors[key] = &host.Connection{Mixed: true, Database: key.database}
	}
	c := r.cursors[key]
	c.Likely = cmp.Or(key.engine, r.driver(), c.Likely)
	return c
}
