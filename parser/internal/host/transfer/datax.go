package transfer

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
)

// readDataX adds the transfer from each reader to its writer, and reports whether there was any.
func readDataX(found *host.Found, root *setting, c *host.Connection) (read bool) {
	for _, content := range root.get("job").get("content").items() {
		reader, writer := content.get("reader"), content.get("writer")
		for _, from := range dataXEnds(reader, true) {
			for _, to := range dataXEnds(writer, false) {
				if from.Path != "" && from.Columns == nil {
					from.Columns = positions(len(to.Columns))
				}
				Copy(found, c, from, to, writer.get("name").value.Whole())
				read = true
			}
		}
	}
	return read
}

// dataXEnds lists what a plugin reads or writes. There is always one end at least.
func dataXEnds(plugin *setting, reads bool) (ends []End) {
	name := strings.ToLower(plugin.get("name").value.S)
	engine := strings.TrimSuffix(strings.TrimSuffix(name, "reader"), "writer")
	parameter := plugin.get("parameter")
	columns := dataXColumns(parameter.get("column"))
	for _, path := range parameter.get("path", "object").strings() {
		ends = append(ends, End{Path: path, Columns: columns})
	}
	for _, connection := range append(parameter.get("connection").items(), parameter) {
		system := SystemOf(engine, connection.get("jdbcUrl").first())
		system.Database = cmp.Or(connection.get("selectedDatabase", "database", "dbName").value.S, system.Database)
		for _, query := range connection.get("querySql", "hiveSql").items() {
			ends = append(ends, End{System: system, Query: query.value})
		}
		for _, table := range connection.get("table", "collectionName", "index", "topic").strings() {
			ends = append(ends, End{System: system, Table: table, Columns: columns, Where: parameter.get("where").value})
		}
	}
	switch {
	case ends != nil:
		return ends
	case engine == "stream" && !reads: // it only prints
		return []End{{}}
	}
	return []End{{System: SystemOf(engine, ""), Table: engine, Columns: columns}}
}

// dataXColumns reads a list of names, or of objects that each have a position, a name or a constant.
func dataXColumns(list *setting) []string {
	var columns []string
	for _, column := range list.items() {
		switch index := column.get("index").value.S; {
		case column.inside == nil:
			columns = append(columns, column.value.S)
		case index != "":
			columns = append(columns, "_c"+index)
		default:
			columns = append(columns, cmp.Or(column.get("name").value.S, "NULL"))
		}
	}
	return columnList(columns)
}
