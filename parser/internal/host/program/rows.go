package program

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows the rows that a program fetches, to where it writes them.

var (
	returnsRows = dialect.NewPattern(`(?i)^[\s(]*(?:select|with)\s`)
	// writtenValues finds the target of a write, and the part of the statement that gives its values.
	writtenValues = dialect.NewPattern(`(?is)^\s*(?:(?:insert|replace)\s+(?:ignore\s+)?(?:into|overwrite)\s+(?:table\s+)?([^\s(]+\s*(?:\([^()]*\))?)(.*?)(?:\bfrom\b|$)|update\s+(\S+)\s+set\b(.*?)(?:\bwhere\b|$))`)
)

const cursorKey = branch.Instance + "cursor"

// fetched gives the result of a call that runs a query, which the cursor then has too. For any other statement it is prepare.
func (r *Reader) fetched(sql text.Text, call *pyeval.Call) *pyeval.Value {
	if !returnsRows.Matches(sql.S) {
		r.feed(sql, call)
		return r.prepare(sql, call)
	}
	result := &pyeval.Value{Name: call.Text}
	if !strings.Contains(strings.ToLower(sql.S), "information_schema.") { // those rows only describe tables
		result.Rows = []pyeval.Data{r.frames.Rows(sql, databaseFor(call), r.choosing(sql.S, call), call)}
	}
	if cursor := strings.TrimSuffix(call.Path, "."+call.Method); strings.HasPrefix(call.Method, "execute") {
		r.Scope.Set(cursor+cursorKey, result)
		if call.Receiver.Is(pyeval.Unknown) && call.Receiver.Name == cursor && call.Receiver.Library == "" && !strings.ContainsAny(cursor, ".([") {
			r.SetVariable(cursor, false, &pyeval.Value{Name: cursor, Object: call.Receiver.Object, Rows: result.Rows})
		}
	}
	return result
}

// prepared is a statement of JDBC that is given its parameters one by one. It marks a value of which nothing else is known.
type prepared struct {
	sql text.Text
	// key is the variable that has the rows which its parameters have come from.
	key string
}

// Attribute implements pyeval.Object.
func (*prepared) Attribute(*pyeval.Call) *pyeval.Value { return nil }

// Method implements pyeval.Object.
func (*prepared) Method(*pyeval.Call) *pyeval.Value { return nil }

// prepare gives the result of prepareStatement, or nil for any other call.
func (r *Reader) prepare(sql text.Text, call *pyeval.Call) *pyeval.Value {
	if call.Method != "prepareStatement" {
		return nil
	}
	return &pyeval.Value{Name: call.Text, Object: &prepared{sql: sql, key: "parameters" + branch.Instance + r.Number()}}
}

// usePrepared notes the rows among the parameters of a statement, and writes them when it is run.
func (r *Reader) usePrepared(statement *prepared, call *pyeval.Call) {
	given := &pyeval.Value{Name: "parameters", Rows: r.RowsOf(append(r.Scope.All(statement.key), call.Args...)...)}
	switch {
	case given.Rows == nil:
	case strings.HasPrefix(call.Method, "set"):
		r.Scope.Set(statement.key, given)
	case strings.HasPrefix(call.Method, "execute"):
		r.feed(statement.sql, call.Send(nil, call.Method, given))
	}
}

// fetch is fetchall and its kin. It returns nil if the cursor has run no query that is known.
func (r *Reader) fetch(call *pyeval.Call) *pyeval.Value {
	if rows := r.RowsOf(r.Scope.All(strings.TrimSuffix(call.Path, "."+call.Method) + cursorKey)...); rows != nil {
		return &pyeval.Value{Name: call.Text, Rows: rows}
	}
	return nil
}

// feed looks for fetched rows among the values that a statement writes, in its text or in its parameters.
func (r *Reader) feed(sql text.Text, call *pyeval.Call) {
	if r.RowsOf(call.All()...) == nil {
		return
	}
	m := writtenValues().FindStringSubmatch(sql.S)
	if m == nil {
		return
	}
	given := []*pyeval.Value{pyeval.NewString(text.Text{S: m[2] + m[4]})}
	if strings.ContainsAny(m[2]+m[4], "%?:") {
		given = append(given, parametersOf(sql.S, call)...)
	}
	if rows := r.RowsOf(given...); rows != nil {
		r.frames.Feed(rows, inDatabase(m[1]+m[3], call), r.driver(), call)
	}
}

// choosing lists the fetched rows among the values in a statement's conditions. call may be nil.
func (r *Reader) choosing(sql string, call *pyeval.Call) []pyeval.Data {
	if call == nil || !r.HasRows {
		return nil
	}
	return r.frames.Choosing(sql, parametersOf(sql, call))
}

// parametersOf lists the arguments of a call that may fill the placeholders of its SQL.
func parametersOf(sql string, call *pyeval.Call) (parameters []*pyeval.Value) {
	for _, arg := range call.All() {
		if arg.Str() != sql && !arg.Is(pyeval.Hosted) && arg.Name != strings.TrimSuffix(call.Path, "."+call.Method) {
			parameters = append(parameters, arg)
		}
	}
	return parameters
}
