package bx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// sqlite has neither procedures nor variables. A procedure is a view with an
// INSTEAD OF INSERT trigger, and the busy views are rows of a table, which a
// rejection rolls back with the rest. A statement with OR FAIL stops without rolling
// back, so a row counts only at the time in it, which stands still during a statement.
type sqlite struct{}

const busyTable = `"bx:busy"`

func (sqlite) begin() []string {
	return []string{"BEGIN", "CREATE TABLE IF NOT EXISTS " + busyTable + " (name TEXT, since REAL)"}
}

func (sqlite) prepare(ast.TableName) []string { return nil }

// table keeps db.table as one name, since a trigger cannot reach another database.
func (sqlite) table(name ast.TableName) string { return sqlpart.Quote(fullName(name)) }

// typeName avoids STRING, which SQLite would take for a numeric type.
func (sqlite) typeName(word string) string {
	return cmp.Or(map[string]string{"string": "TEXT", "binary": "BLOB"}[word], strings.ToUpper(word))
}

func (sqlite) cast(value, _ string) string { return value }
func (sqlite) same(a, b string) string     { return a + " IS " + b }
func (sqlite) sameKey(a, b string) string  { return a + " IS " + b }
func (sqlite) argument(name string) string { return "NEW." + name }

func (sqlite) exists(table string) string {
	return "EXISTS (SELECT 1 FROM sqlite_master WHERE name = " + quoteString(table) + ")"
}

func (sqlite) insist(condition, message string) []string {
	return []string{
		`CREATE TEMP TABLE "bx:guard" (failed, CONSTRAINT ` + sqlpart.Quote(message) + " CHECK (NOT failed))",
		`INSERT INTO "bx:guard" SELECT ` + condition,
		`DROP TABLE "bx:guard"`,
	}
}

func (sqlite) scratch(name string, columns []parameter) []string {
	return []string{"DROP TABLE IF EXISTS " + name, "CREATE TABLE " + name + " (" + declarations(columns) + ")"}
}

func (sqlite) procedure(name string, parameters []parameter, body []string) []string {
	nulls := joined(parameters, ", ", func(p parameter) string { return "NULL AS " + p.name })
	return []string{
		"DROP VIEW IF EXISTS " + quoted(name),
		"CREATE VIEW " + quoted(name) + " AS SELECT " + nulls + " WHERE 0",
		"CREATE TRIGGER " + quoted(name, "run") + " INSTEAD OF INSERT ON " + quoted(name) + " BEGIN\n" + statementList(body) + "END",
	}
}

func (sqlite) call(name string, _ []parameter, query string) string {
	return "INSERT INTO " + quoted(name) + " " + query
}

func (sqlite) reject(condition, message string) string {
	return "SELECT RAISE(ABORT, " + quoteString(message) + ") WHERE " + condition
}

func (sqlite) enter(view string) string {
	return "INSERT INTO " + busyTable + " VALUES (" + quoteString(view) + ", julianday('now'))"
}

func (sqlite) leave(view string) string {
	return "DELETE FROM " + busyTable + " WHERE name = " + quoteString(view)
}

func (sqlite) idle(view string) string {
	return "NOT EXISTS (SELECT 1 FROM " + busyTable + " WHERE name = " + quoteString(view) + " AND since = julianday('now'))"
}

func (sqlite) install(w watch) []string {
	var statements []string
	when := ""
	if w.when != "" {
		when = " WHEN " + w.when
	}
	for _, e := range events {
		for i, body := range [][]string{w.before(e), slices.Concat(w.after(e), w.finish)} {
			if timing := timings[i]; len(body) > 0 {
				statements = append(statements, fmt.Sprintf("CREATE TRIGGER %s %s %s ON %s%s BEGIN\n%sEND",
					triggerName(w, timing, e), timing, e.verb, w.table, when, statementList(body)))
			}
		}
	}
	return statements
}

var timings = []string{"BEFORE", "AFTER"}

func triggerName(w watch, timing string, e event) string {
	return quoted(w.name, strings.ToLower(timing+"_"+e.verb))
}

func (sqlite) uninstall(w watch) []string {
	var statements []string
	for _, e := range events {
		for _, timing := range timings {
			statements = append(statements, "DROP TRIGGER IF EXISTS "+triggerName(w, timing, e))
		}
	}
	return statements
}
