// Package sqlgen writes a plan's expressions as SQL for another engine, keeping
// the meaning that they have in Hive and Spark. It translates from a list for
// each engine, and refuses the rest by name.
package sqlgen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Engine is a database that SQL is written for.
type Engine string

// The engines.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
	Spark    Engine = "spark"
	Hive     Engine = "hive"
)

// Native reports whether the engine already has Hive's functions and rules.
func (e Engine) Native() bool { return e == Spark || e == Hive }

// Title is the engine's name for people.
func (e Engine) Title() string {
	return map[Engine]string{SQLite: "SQLite", Postgres: "PostgreSQL", Spark: "Spark", Hive: "Hive"}[e]
}

// Settings are the statements that must run before any other.
func (e Engine) Settings() []string {
	switch e {
	case Spark: // with ANSI mode on, a failed cast would stop the run
		return []string{"SET spark.sql.ansi.enabled = false"}
	case Postgres: // it has no statistics on the steps of a query, and guesses too few rows
		return []string{"SET enable_nestloop = off", "SET jit = off", "SET work_mem = '64MB'", "SET standard_conforming_strings = on", "SET DateStyle = ISO"}
	}
	return nil
}

// Refusal says what cannot be expressed. Translation panics with one, which its caller recovers.
type Refusal struct {
	What string
	// At is empty if the place is not known.
	At source.Span
	// File holds At, and is set once the refusal is deferred.
	File *source.File
}

// Refuse abandons a translation.
func Refuse(at source.Span, format string, args ...any) {
	panic(&Refusal{What: fmt.Sprintf(format, args...), At: at})
}

// Try runs a translation, and returns its refusal or nil.
func Try(translate func()) (refusal *Refusal) {
	defer func() {
		if failure := recover(); failure != nil {
			var refused bool
			refusal, refused = failure.(*Refusal)
			if !refused {
				panic(failure)
			}
		}
	}()
	translate()
	return nil
}

func (e Engine) cannot(at source.Span, what string) {
	Refuse(at, "%s cannot be expressed on %s", what, e.Title())
}

// pick chooses by engine; Spark and Hive share the last.
func (e Engine) pick(sqlite, postgres, native string) string {
	switch e {
	case SQLite:
		return sqlite
	case Postgres:
		return postgres
	}
	return native
}

func (e Engine) quoting() dialect.Quoting {
	if e.Native() {
		return dialect.Of(ast.Dialect(e)).Quoting
	}
	return dialect.Standard
}

// Name quotes an identifier.
func (e Engine) Name(name string) string { return e.quoting().Name(name) }

// Quote writes a string literal.
func (e Engine) Quote(text string) string { return e.quoting().ScriptLiteral(text) }

// Concat joins strings, and is NULL if any is.
func (e Engine) Concat(parts ...string) string {
	if len(parts) == 1 {
		return parts[0]
	} else if e.Native() {
		return "concat(" + strings.Join(parts, ", ") + ")"
	}
	return "(" + strings.Join(parts, " || ") + ")"
}

// Same is an equality under which NULL equals NULL, in a form that the engine can join on.
func (e Engine) Same(a, b string) string {
	return fill(e.pick("($1 IS $2)", "(ARRAY[$1] = ARRAY[$2])", "($1 <=> $2)"), a, b)
}

// Probe marks the side of a join condition that looks the other up. On SQLite it
// drops the column's affinity, which could forbid an index on the other side.
func (e Engine) Probe(sql string) string { return e.pick("+", "", "") + sql }

// Bytewise makes a string compare and sort byte by byte.
func (e Engine) Bytewise(sql string) string {
	if e == Postgres {
		return "((" + sql + `) COLLATE "C")`
	}
	return sql
}

// Digest is the MD5 of a string, in hexadecimal.
func (e Engine) Digest(sql string) string { return e.pick("hive_md5(", "md5(", "md5(") + sql + ")" }

// True is a condition that always holds.
const True = "1 = 1"

// All joins conditions with AND.
func All(conditions ...string) string {
	if len(conditions) == 0 {
		return True
	}
	return chain(conditions, " AND ")
}

// Any joins conditions with OR.
func Any(conditions ...string) string { return chain(conditions, " OR ") }

// chain halves a long list, since engines limit the depth of an expression.
func chain(list []string, operator string) string {
	switch {
	case len(list) == 1:
		return list[0]
	case len(list) > 32:
		list = []string{chain(list[:len(list)/2], operator), chain(list[len(list)/2:], operator)}
	}
	return "(" + strings.Join(list, operator) + ")"
}

// longestSQL bounds one expression: templates repeat their arguments, so nesting multiplies.
const longestSQL = 1 << 20

// fill replaces $1 to $9 in a template.
func fill(template string, args ...string) string {
	pairs := make([]string, 0, 2*len(args))
	for i, arg := range args {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), arg)
	}
	sql := strings.NewReplacer(pairs...).Replace(template)
	if len(sql) > longestSQL {
		Refuse(source.Span{}, "an expression is too long, or nested too deeply, to be translated: its SQL would take over %d MB", longestSQL>>20)
	}
	return sql
}
