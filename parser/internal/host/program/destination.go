package program

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the calls of drivers that name their target outside the SQL.

// destinationCall reports whether a call is one of those, and gives its result.
func (r *Reader) destinationCall(call *pyeval.Call) (*pyeval.Value, bool) {
	switch call.Method {
	case "execute_insert", "add_insert": // PyFlink's
		return nil, r.insertRows(call, call.Arg(0, "table_path"))
	case "write_pandas": // Snowflake's
		return nil, r.insertRows(call, call.Arg(2, "table_name"))
	case "load_table_from_dataframe": // BigQuery's
		r.makeAgain(call.Arg(1, "destination").Str(), &host.Connection{Dialect: r.driver()}, call.Span)
		return nil, r.insertRows(call, call.Arg(1, "destination"))
	}
	i := slices.IndexFunc(r.imports.dialects, func(d ast.Dialect) bool { return dialect.Of(d).Clients.JobsHaveTargets })
	if i < 0 {
		return nil, false
	}
	engine := r.imports.dialects[i]
	switch call.Method {
	case "QueryJobConfig":
		return merged(call.Named), true
	case "query", "query_and_wait":
		return nil, r.queryWithDestination(call, engine)
	case "copy_table":
		return nil, r.copyTables(call.Arg(0, "sources"), call.Arg(1, "destination"), engine, call)
	case "create_table":
		r.makeAllAgain(&host.Connection{Dialect: engine}, call.Span)
	}
	return nil, r.upkeepCall(call, engine)
}

func (r *Reader) insertRows(call *pyeval.Call, table *pyeval.Value) bool {
	rows := r.RowsOf(append(slices.Clone(call.All()), call.Receiver)...)
	if rows == nil || table == nil {
		return false
	}
	r.frames.Feed(rows, inDatabase(r.Render(table, call.Span).S, call), r.driver(), call)
	return true
}

// jobConfig finds the variable that holds a query's settings, whose attributes may have been assigned since.
var jobConfig = dialect.NewPattern(`(?:\bjob_config\s*=|,)\s*([\w.]+)\s*[,)]`)

func (r *Reader) queryWithDestination(call *pyeval.Call, engine ast.Dialect) bool {
	query, table := call.Arg(0, "query"), call.Arg(1, "job_config").Get("destination")
	if variable := jobConfig().FindStringSubmatch(call.Text); variable != nil {
		table = cmp.Or(r.Lookup(variable[1]+".destination", call.Span), table)
	}
	if table == nil || table.Is(pyeval.None) || !returnsRows.Matches(query.Str()) {
		return false
	}
	r.queryInto(r.Render(table, call.Span).S, query, &host.Connection{Dialect: engine}, call.Span)
	return true
}

func (r *Reader) copyTables(from, to *pyeval.Value, engine ast.Dialect, call *pyeval.Call) bool {
	if from == nil || to == nil {
		return false
	}
	sources := []*pyeval.Value{from}
	if from.Is(pyeval.List) {
		sources = from.Items
	}
	for _, table := range sources {
		query := text.At("SELECT * FROM `"+r.Render(table, call.Span).S+"`", call.Span)
		r.queryInto(r.Render(to, call.Span).S, pyeval.NewString(query), &host.Connection{Dialect: engine}, call.Span)
	}
	return true
}
