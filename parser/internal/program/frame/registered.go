package frame

import (
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file follows collected rows through the UDFs that SQL calls by name. After
//
//	rates = dict(table.collect())
//	spark.udf.register("rate", lambda currency: rates[currency])
//
// rate(currency) comes from table too.

func (s *Session) register(name string, function *value) {
	if s.registered == nil {
		s.registered = map[string]*value{}
	}
	if wrapped, ok := pyeval.As[*udf](function); ok {
		function = wrapped.body
	}
	s.registered[strings.ToLower(name)] = function
}

// rowsOfUDFs lists the rows that the UDFs in some SQL close over.
func (s *Session) rowsOfUDFs(sql string) (rows []pyeval.Data) {
	if s.registered == nil {
		return nil
	}
	for token := range wordsOf(sql) {
		rows = union(rows, s.rowsOfUDF(sql, token))
	}
	return rows
}

// rowsOfUDF is rowsOfUDFs for one token. It gives nil unless that is the name in a call.
func (s *Session) rowsOfUDF(sql string, token lex.Token) []pyeval.Data {
	function := s.registered[strings.ToLower(sql[token.Start:token.End])]
	if function == nil || !strings.HasPrefix(strings.TrimSpace(sql[token.End:]), "(") {
		return nil
	}
	return s.in.RowsOf(function)
}

// addArgument copies SQL from an offset up to the parenthesis after a function's name, and adds a first argument. It gives the new offset.
func addArgument(result *text.Builder, sql *text.Text, done int, name lex.Token, argument string) int {
	opened := int(name.End) + strings.IndexByte(sql.S[name.End:], '(') + 1
	if !strings.HasPrefix(strings.TrimSpace(sql.S[opened:]), ")") {
		argument += ", "
	}
	result.Copy(sql, done, opened)
	result.Put(argument, sql.Span(name.Start, name.End))
	return opened
}
