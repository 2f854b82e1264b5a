package frame

import (
	"cmp"
	"maps"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// options are the settings of a reader or a writer, by their names in lower case. The format, the mode and the like are among them.
type options struct {
	*Session
	values map[string]*value
}

// set changes a setting, and leaves the copies of these options as they are.
func (o *options) set(name string, v *value) {
	if v == nil || v.Is(pyeval.None) {
		return
	}
	o.values = maps.Clone(o.values)
	if o.values == nil {
		o.values = map[string]*value{}
	}
	o.values[strings.ToLower(name)] = v
}

func (o *options) setAll(dicts ...*value) {
	for _, dict := range dicts {
		if dict.Is(pyeval.Dict) {
			for i, key := range dict.Keys {
				o.set(key, dict.Items[i])
			}
		}
	}
}

// configure carries out a call that only changes a setting, and reports whether it is one.
func (o *options) configure(c *call) bool {
	switch c.Method {
	case "option", "tableProperty":
		o.set(c.Arg(0, "key").Str(), c.Arg(1, "value"))
	case "options":
		o.setAll(c.Arg(0), c.Named)
	case "format", "using":
		o.set("format", c.Arg(0, "source", "provider"))
	case "mode", "outputMode":
		o.set("mode", c.Arg(0, "saveMode"))
	case "schema":
		o.set("schema", c.Arg(0, "schema"))
	case "partitionBy", "partitionedBy":
		o.set("partitionby", pyeval.NewList(c.Args...))
	case "queryName":
		o.set("queryname", c.Arg(0, "queryName"))
	case "bucketBy", "sortBy", "clusterBy", "trigger":
	default:
		return false
	}
	return true
}

// word gives a setting that is one of a few words, in lower case, or "".
func (o *options) word(name string) string {
	v := o.values[name]
	if v.Is(pyeval.Bool) && v.Int != 0 {
		return "true"
	}
	word := cmp.Or(o.found.Env.Guess(v.Str()), className(v))
	return strings.ToLower(pyeval.LastPart(word))
}

// text gives the first of some settings that there is, or "".
func (o *options) text(c *call, names ...string) text.Text {
	for _, name := range names {
		if v := o.values[name]; v != nil {
			return o.in.Render(v, c.Span)
		}
	}
	return text.Text{}
}

var fileFormats = strings.Fields("parquet orc csv json text textFile xml avro")

// tableOptions are the settings by which connectors name a table.
var tableOptions = strings.Fields(`dbtable table collection topic subscribe es.resource spark.mongodb.collection spark.mongodb.read.collection
	spark.mongodb.write.collection dynamodb.input.tablename dynamodb.output.tablename streamname`)

// remoteTable gives the name of the table in another system, or "". A pattern of Kafka's topics may be any that fits.
func (o *options) remoteTable(c *call) text.Text {
	if pattern := o.text(c, "subscribepattern"); pattern.S != "" {
		fixed := pattern.S[:strings.IndexAny(pattern.S+"*", `.*+?[(\|^`)]
		return text.At(fixed+o.found.Env.Unknown("topic"), c.Span)
	}
	return o.text(c, tableOptions...)
}

// remote gives the table or the query in another system that the settings name, if they name one.
func (o *options) remote(c *call) (transfer.End, bool) {
	format := o.word("format")
	table := o.remoteTable(c)
	end := transfer.End{Table: table.S, Query: o.text(c, "query")}
	if end.Table == "" && end.Query.S == "" {
		return end, false
	}
	if strings.HasPrefix(strings.TrimSpace(end.Table), "(") {
		start := strings.IndexByte(table.S, '(') + 1
		end.Table, end.Query = "", table.Slice(start, strings.LastIndexByte(table.S, ')'))
		if at := o.in.Place(c.Span); at != c.Span {
			end.Query = text.At(end.Query.S, at)
		}
	}
	if !catalog.IsEngine(format) && format != "postgresql" && format != "bigquery" {
		format = ""
	}
	end.System = transfer.SystemOf(format, o.text(c, "url").S)
	if end.Database == catalog.DefaultDatabase {
		end.Database = cmp.Or(o.text(c, "database").S, end.Database)
	}
	end.Database = cmp.Or(o.text(c, "keyspace", "sfschema").S, end.Database)
	return end, true
}

// tableForPath takes the argument of load or save, which may be nil, for a table where the connector does.
func (o *options) tableForPath(path *value) {
	if o.word("format") == "bigquery" {
		o.set("table", path)
	}
}

// location reads the argument of load or save: the name of a table, or a path.
func (o *options) location(path *value, c *call) transfer.End {
	written, format := o.in.Render(path, c.Span).S, cmp.Or(o.word("format"), "parquet")
	if (format == "iceberg" || format == "delta" || format == "hive") && tableName.Matches(written) && !strings.Contains(written, "/") {
		return transfer.End{Table: written}
	}
	if format == "cloudfiles" {
		format = o.word("cloudfiles.format")
	}
	if format == "textfile" {
		format = location.Text
	}
	if !plainName.Matches(format) || location.LayoutOf(format).Format == "" {
		format = "parquet"
	}
	return transfer.End{Path: written, Format: format}
}
