package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the operators and the client's methods that delete or fill BigQuery's tables without SQL, each as the SQL that does the same.

// upkeepTask reports whether a task is such an operator.
func (r *Reader) upkeepTask(call *pyeval.Call, c *host.Connection) bool {
	switch call.Method {
	case "BigQueryDeleteTableOperator", "BigQueryTableDeleteOperator":
		return r.deleteTable(call.Named.Get("deletion_dataset_table"), c, call)
	case "BigQueryDeleteDatasetOperator":
		return r.deleteDataset(call.Named.Get("dataset_id"), call.Named.Get("project_id"), c, call)
	case "GCSToBigQueryOperator", "GoogleCloudStorageToBigQueryOperator":
		var uris []string
		for _, object := range r.rendered(call.Named.Get("source_objects"), call.Span) {
			uris = append(uris, "gs://"+r.argument(call, "bucket").S+"/"+object)
		}
		return r.loadTable(call.Named.Get("destination_project_dataset_table").Str(), uris, r.argument(call, "source_format").S, c, call)
	case "BigQueryInsertJobOperator":
		job := call.Named.Get("configuration").Get("load")
		return r.loadTable(r.destinationOf(job, call.Span), r.rendered(job.Get("sourceUris"), call.Span), job.Get("sourceFormat").Str(), c, call)
	case "BigQueryCreateEmptyTableOperator", "BigQueryCreateExternalTableOperator", "BigQueryCreateTableOperator":
		r.makeAllAgain(c, call.Span)
	case "BigQueryToBigQueryOperator":
		return r.copyTables(call.Named.Get("source_project_dataset_tables"), call.Named.Get("destination_project_dataset_table"), c.Dialect, call)
	}
	return false
}

// upkeepCall reports whether a call is such a method.
func (r *Reader) upkeepCall(call *pyeval.Call, engine ast.Dialect) bool {
	c := &host.Connection{Dialect: engine}
	switch call.Method {
	case "delete_table":
		return r.deleteTable(call.Arg(0, "table", "table_id"), c, call)
	case "delete_dataset":
		return r.deleteDataset(call.Arg(0, "dataset", "dataset_id"), nil, c, call)
	case "load_table_from_uri":
		return r.loadTable(call.Arg(1, "destination").Str(), r.rendered(call.Arg(0, "source_uris"), call.Span), "", c, call)
	}
	return false
}

func (r *Reader) deleteTable(table *pyeval.Value, c *host.Connection, call *pyeval.Call) bool {
	if !table.Is(pyeval.String) {
		return false
	}
	statement, isPartition := shell.DropOfPartition(table.Str())
	if !isPartition {
		statement = "DROP TABLE " + backquoted(table.Str())
		r.deleted = append(r.deleted, table.Str())
	}
	r.found.Add(text.At(statement, call.Span), c, false)
	return true
}

func (r *Reader) deleteDataset(dataset, project *pyeval.Value, c *host.Connection, call *pyeval.Call) bool {
	if !dataset.Is(pyeval.String) {
		return false
	}
	name := strings.TrimPrefix(project.Str()+"."+dataset.Str(), ".")
	r.found.Add(text.At("DROP SCHEMA "+backquoted(name), call.Span), c, false)
	return true
}

func (r *Reader) loadTable(table string, uris []string, format string, c *host.Connection, call *pyeval.Call) bool {
	if table == "" || uris == nil {
		return false
	}
	r.makeAgain(table, c, call.Span)
	name := partitionDecorator().ReplaceAllString(table, "")
	r.found.Add(text.At(shell.LoadFromFiles(name, cmp.Or(format, "CSV"), strings.Join(uris, ",")), call.Span), c, false)
	return true
}

// makeAgain notes that a job makes its target if that is not there, as it is not after the program has deleted it.
func (r *Reader) makeAgain(table string, c *host.Connection, span source.Span) {
	if slices.Contains(r.deleted, table) {
		r.found.Add(text.At("CREATE TABLE IF NOT EXISTS "+backquoted(table), span), c, false)
	}
}

// makeAllAgain is for a call that creates a table from an object which is not followed, and so may make any of those.
func (r *Reader) makeAllAgain(c *host.Connection, span source.Span) {
	for _, table := range r.deleted {
		r.makeAgain(table, c, span)
	}
}

// rendered gives the text of a value, or of each item of a list.
func (r *Reader) rendered(v *pyeval.Value, span source.Span) (texts []string) {
	for _, item := range flattened(v) {
		texts = append(texts, r.Render(item, span).S)
	}
	return texts
}

func backquoted(name string) string {
	return "`" + strings.NewReplacer("`", "", ":", ".").Replace(name) + "`"
}
