// Package querylog reads the queries that an engine has logged.
package querylog

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// The names under which logs have each fact, the likeliest first.
var (
	sqlKeys = []string{
		"sql", "sqltext", "querytext", "querystring", "statementtext", "querysampletext", "querysql", "sqlstatement",
		"query", "statement", "stmt", "hql", "argument",
	}
	databaseKeys = []string{"currentdatabase", "defaultdatabase", "currentschema", "schemaname", "schema", "databasename", "dbname", "database", "db"}
	userKeys     = []string{"user", "username", "useremail", "usename", "executedby", "executedas", "requestuser", "userhost"}
	timeKeys     = strings.Fields(`starttime querystarttime querystart eventtime submittime submittedat submissiondatetime createtime createdat
		creationtime created executedat executiontime ranat runat logtime querytime timestamp time ts datetime date rundate day endtime`)
)

// Log collects the queries of one file. Those of one shape that one user has run count once.
type Log struct {
	Env    *vars.Env
	shapes map[shapeKey]*shape
	order  []*shape
}

type shapeKey struct{ text, database, user string }

// Add takes in a record, and reports whether it has a field for SQL.
func (l *Log) Add(r *records.Record) bool {
	if !r.Has(sqlKeys...) || r.Member(sqlKeys...).IsObject() {
		return false
	}
	// MySQL's general log also has rows for connecting and quitting.
	if command := strings.ToLower(r.String("commandtype")); r.Has("argument") && command != "" && command != "query" && command != "execute" {
		return true
	}
	sql := r.String(sqlKeys...)
	if sql == "" {
		return true
	}
	outline, dates := outlineOf(sql)
	key := shapeKey{text: outline, database: r.String(databaseKeys...), user: userOf(r)}
	if l.shapes[key] == nil {
		if l.shapes == nil {
			l.shapes = map[shapeKey]*shape{}
		}
		l.shapes[key] = &shape{shapeKey: key}
		l.order = append(l.order, l.shapes[key])
	}
	l.shapes[key].add(dates, dayOf(r.String(timeKeys...)), func() text.Text { return withLineBreaks(r.Text(sqlKeys...)) })
	return true
}

// Pieces gives the queries that stand for all that were logged.
func (l *Log) Pieces() (pieces []*host.Piece) {
	for _, s := range l.order {
		for _, sql := range s.queries(l.Env) {
			// Logs hold mistyped and cut-off queries too, so one that cannot be read is no error.
			connection := &host.Connection{Database: s.database, User: s.user}
			pieces = append(pieces, &host.Piece{Text: sql, Connection: connection, Doubtful: true, Rendered: !vars.HasMark(sql.S), Logged: true})
		}
	}
	return pieces
}

// withLineBreaks undoes the escapes of a log that keeps each query on one line, as mysql --batch does.
// It knows one by an escape outside any quotes, which is no SQL.
func withLineBreaks(sql text.Text) text.Text {
	if !strings.Contains(sql.S, `\`) || strings.Contains(sql.S, "\n") || !escapeOutsideQuotes().MatchString(sql.S) {
		return sql
	}
	var b text.Builder
	done := 0
	for _, at := range escape().FindAllStringIndex(sql.S, -1) {
		b.Copy(&sql, done, at[0])
		b.Put(unescaped.Replace(sql.S[at[0]:at[1]]), sql.Span(int32(at[0]), int32(at[1])))
		done = at[1]
	}
	b.Copy(&sql, done, len(sql.S))
	return b.Text()
}

var (
	escapeOutsideQuotes = dialect.NewPattern(`^(?:[^'"\\]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*\\[nrt]`)
	escape              = dialect.NewPattern(`\\[nrt\\]`)
	unescaped           = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\\`, `\`)
	writingWords        = strings.Fields("insert create merge update delete into alter drop")
)

// OnlyReads is true for a text that surely is no more than one query.
func OnlyReads(sql string) bool {
	if strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";") {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(sql), func(r rune) bool { return r < 0x80 && !isWord(byte(r)) }) {
		if slices.Contains(writingWords, word) {
			return false
		}
	}
	return true
}

// userOf says who ran a query. MySQL's logs have "user[user] @ host []".
func userOf(r *records.Record) string {
	user, _, _ := strings.Cut(r.String(userKeys...), "[")
	return strings.TrimSpace(user)
}

// AsHistory keeps a logged statement from changing the catalog, since what it did may have been undone since.
// The result of a query goes to its user, if that is known.
func AsHistory(statement ast.Statement, user string) ast.Statement {
	switch st := statement.(type) {
	case *ast.QueryStatement:
		st.User = user
		return st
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
	case *ast.Failed: // what it names is no sure guide to what it has read
		st.Tables = append(st.Tables, ast.TableName{Span: st.Span, Database: "${database}", Name: "${table}"})
		return st
	case *ast.AlterTable, *ast.Drop:
	default:
		return statement
	}
	return &ast.Inert{Header: ast.Header{Span: statement.Range()}}
}
