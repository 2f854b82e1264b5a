package transfer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// readSeaTunnel makes a temporary view of each source and transform, and copies one to each sink. It reports whether there was a sink.
func readSeaTunnel(found *host.Found, root *setting, c *host.Connection) bool {
	sinks := plugins(root.get("sink", "output"))
	if sinks == nil {
		return false
	}
	last, count := "", 0
	define := func(plugin *setting, query text.Text) {
		count++
		last = cmp.Or(plugin.get("plugin_output", "result_table_name").value.S, "step"+strconv.Itoa(count))
		found.Add(text.Join(text.At("CREATE TEMPORARY VIEW "+quote(last)+" AS ", plugin.value.Whole()), query), c, true).Transfer = true
	}
	for _, source := range plugins(root.get("source", "input")) {
		define(source, seaTunnelSource(source))
	}
	for _, transform := range plugins(root.get("transform", "filter")) {
		define(transform, seaTunnelTransform(transform, inputsOf(transform, last)[0]))
	}
	for _, sink := range sinks {
		for _, input := range inputsOf(sink, last) {
			to := seaTunnelEnd(sink)
			if m := insertHead().FindStringSubmatch(to.Query.S); m != nil {
				to = End{System: to.System, Table: m[1], Columns: columnList(strings.Split(m[2], ","))}
			}
			Copy(found, c, End{Query: text.At("SELECT * FROM "+quote(input), sink.value.Whole())}, to, sink.value.Whole())
		}
	}
	return true
}

var insertHead = dialect.NewPattern(`(?is)^\s*(?:insert|replace|upsert|merge|update)\s+(?:ignore\s+)?(?:into\s+)?([^\s(]+)\s*(?:\(([^)]*)\))?`)

// plugins lists the plugins of a section, each under its name.
func plugins(section *setting) []*setting {
	for _, plugin := range section.inside {
		plugin.key = strings.ToLower(cmp.Or(plugin.get("plugin_name").value.S, plugin.key))
	}
	return section.inside
}

func inputsOf(plugin *setting, previous string) []string {
	if named := plugin.get("plugin_input", "source_table_name").strings(); named != nil {
		return named
	}
	return []string{previous}
}

func seaTunnelEnd(plugin *setting) End {
	engine := strings.TrimSuffix(plugin.key, "-cdc")
	e := End{
		System: SystemOf(engine, plugin.get("url", "base-url").value.S),
		Table:  plugin.get("table_name", "table", "table_path", "table.identifier", "table-names", "collection", "index", "topic").first(),
		Query:  plugin.get("query", "sql", "pre_sql").value,
	}
	e.Database = cmp.Or(plugin.get("database", "namespace").value.S, e.Database)
	if engine == "console" || engine == "assert" {
		return End{}
	}
	if e.isEmpty() {
		e.Path = plugin.get("path").value.S
	}
	if e.isEmpty() {
		e.Table = engine
	}
	return e
}

func seaTunnelSource(plugin *setting) text.Text {
	e := seaTunnelEnd(plugin)
	e.Columns = columnList(plugin.get("read_columns").strings())
	if e.Columns == nil {
		for i, field := range plugin.get("schema").get("fields").inside {
			column := quote(field.key)
			if e.Path != "" {
				column = "_c" + strconv.Itoa(i) + " AS " + column
			}
			e.Columns = append(e.Columns, column)
		}
	}
	var partitions []string
	for _, partition := range plugin.get("read_partitions").strings() {
		var tests []string
		for level := range strings.SplitSeq(partition, "/") {
			key, value, _ := strings.Cut(level, "=")
			tests = append(tests, PartitionValue(key, value))
		}
		partitions = append(partitions, strings.Join(tests, " AND "))
	}
	e.Where = text.Text{S: strings.Join(partitions, " OR ")}
	return e.Select(plugin.value.Whole())
}

// seaTunnelTransform gives the query of a transform. One that is not known is taken to compute its new fields from all the others.
func seaTunnelTransform(plugin *setting, input string) text.Text {
	if query := plugin.get("query", "sql").value; query.S != "" {
		return query.Replace(" dual", text.Text{S: " " + quote(input)}, 1)
	}
	items := columnList(plugin.get("include_fields").strings())
	switch plugin.key {
	case "filter":
		if items == nil {
			items = columnList(plugin.get("fields").strings())
		}
	case "fieldmapper":
		for _, field := range plugin.get("field_mapper").inside {
			items = append(items, quote(field.key)+" AS "+quote(field.value.S))
		}
	case "copy":
		items = []string{"*"}
		for _, field := range plugin.get("fields").inside {
			items = append(items, quote(field.value.S)+" AS "+quote(field.key))
		}
	default:
		items = []string{"*"}
		for _, field := range plugin.get("output_fields").strings() {
			items = append(items, "concat(*) AS "+quote(field))
		}
	}
	return End{Table: quote(input), Columns: items}.Select(plugin.value.Whole())
}
