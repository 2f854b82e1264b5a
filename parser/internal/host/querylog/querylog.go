// Package querylog reads the queries that an engine has logged.
package querylog

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
)

// The names under which logs have each fact, the likeliest first.
var (
	sqlKeys = []string{
		"sql", "sqltext", "querytext", "querystring", "statementtext", "querysampletext", "querysql", "sqlstatement",
		"query", "statement", "stmt", "hql", "argument",
	}
	databaseKeys = []string{"currentdatabase", "defaultdatabase", "currentschema", "schemaname", "schema", "databasename", "dbname", "database", "db"}
)

// Log collects the queries of one file. One that is repeated counts at its first place.
type Log struct {
	Found *host.Found
	seen  map[[2]string]bool
}

// Add takes in a record, and reports whether it has a field for SQL.
func (l *Log) Add(r *records.Record) bool {
	if !r.Has(sqlKeys...) || r.Member(sqlKeys...).IsObject() {
		return false
	}
	if l.seen == nil {
		l.seen = map[[2]string]bool{}
	}
	database := r.String(databaseKeys...)
	// MySQL's general log also has rows for connecting and quitting.
	if command := strings.ToLower(r.String("commandtype")); r.Has("argument") && command != "" && command != "query" && command != "execute" {
		return true
	}
	if key := [2]string{database, r.String(sqlKeys...)}; key[1] != "" && !l.seen[key] {
		l.seen[key] = true
		// Logs hold mistyped and cut-off queries too, so one that cannot be read is no error.
		l.Found.Pieces = append(l.Found.Pieces, &host.Piece{
			Text: r.Text(sqlKeys...), Connection: &host.Connection{Database: database}, Doubtful: true, Rendered: true, Logged: true,
		})
	}
	return true
}

// AsHistory keeps a logged statement from changing the catalog, since what it did may have been undone since.
func AsHistory(statement ast.Statement) ast.Statement {
	switch st := statement.(type) {
	case *ast.CreateTable:
		if st.Query != nil || st.Temporary {
			st.Restated = true
			return st
		}
	case *ast.CreateView:
		if st.Temporary {
			return st
		} else if st.Query != nil {
			return &ast.QueryStatement{Header: st.Header, Query: st.Query}
		}
	case *ast.AlterTable, *ast.Drop:
	default:
		return statement
	}
	return &ast.Inert{Header: ast.Header{Span: statement.Range()}}
}
