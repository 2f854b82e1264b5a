package program

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var transferClass = dialect.NewPattern(`^(\w+?)To([A-Z]\w*?)(?:Operator|Transfer|TransferOperator)$`)

// transfer reads an operator that copies between systems, and reports whether the task is one.
func (r *Reader) transfer(call *pyeval.Call, c *host.Connection) bool {
	if call.Method == "SqoopOperator" {
		r.sqoop(call, c)
		return true
	}
	var from, to string
	if m := transferClass().FindStringSubmatch(call.Method); m != nil {
		from, to = strings.ToLower(m[1]), strings.ToLower(m[2])
	} else if call.Method == "GenericTransfer" {
		from, to = engineOfConnection(call.Named.Get("source_conn_id").Str()), engineOfConnection(call.Named.Get("destination_conn_id").Str())
	}
	source := transfer.End{System: systemOf(from), Path: r.argument(call, "s3_key").S, Query: r.argument(call, "sql", "hql", "query")}
	if from == "" || source.Query.S == "" && source.Path == "" {
		return false
	}
	target := transfer.End{System: systemOf(to), Table: r.argument(call, to+"_table", "destination_table", "table", "table_name").S}
	if schema := r.argument(call, "schema").S; schema != "" && source.Query.S == "" && target.Table != "" && !strings.Contains(target.Table, ".") {
		target.Table = schema + "." + target.Table // files have no schema, so it is the target's
	}
	if target.Table == "" {
		target.Path = cmp.Or(r.argument(call, "destination_filepath", "filename", "s3_key").S, to)
	}
	if partition := call.Named.Get("partition"); partition.Is(pyeval.Dict) {
		for i, key := range partition.Keys {
			target.Partition = append(target.Partition, transfer.PartitionValue(key, r.Render(partition.Items[i], call.Span).S))
		}
	}
	c.Dialect = dialect.Default.Name
	if host.IsSQLFile(source.Query.S) {
		included, ok := r.found.Open(source.Query.S)
		r.found.Run(source.Query.S, c, call.Span)
		if !ok {
			return true
		}
		source.Query = text.At(included.Text, call.Span)
	}
	r.dismissed = append(r.dismissed, source.Query)
	transfer.Copy(r.found, c, source, target, call.Span)
	return true
}

// systemOf gives the zero System for the warehouse itself.
func systemOf(engine string) transfer.System {
	if system := transfer.SystemOf(engine, ""); system.Catalog != "" {
		return system
	}
	return transfer.System{}
}

// engineOfConnection guesses an engine from the id of an Airflow connection.
func engineOfConnection(id string) string {
	if engine := dialectIn(id); engine != "" {
		return string(engine)
	}
	return "jdbc"
}

// argument gives the text of the first of some keyword arguments, or none.
func (r *Reader) argument(call *pyeval.Call, names ...string) text.Text {
	value := call.Arg(-1, names...)
	if value == nil || value.Is(pyeval.None) {
		return text.Text{}
	}
	return r.Render(value, call.Span)
}

func (r *Reader) sqoop(call *pyeval.Call, c *host.Connection) {
	options := transfer.SqoopOptions{}
	arguments := merged(call.Named, call.Named.Get("extra_import_options"), call.Named.Get("extra_export_options"), call.Named.Get("extra_options"))
	for i, key := range arguments.Keys {
		if value := arguments.Items[i]; !value.Is(pyeval.None) && !value.Is(pyeval.Dict) && !value.Is(pyeval.List) {
			options[strings.ReplaceAll(key, "_", "-")] = r.template(r.Render(value, call.Span), c.Values)[0]
		}
	}
	delete(options, "schema")
	r.dismissed = append(r.dismissed, options["query"])
	options.Add(r.found, cmp.Or(options["cmd-type"].S, "import"), call.Span)
}
