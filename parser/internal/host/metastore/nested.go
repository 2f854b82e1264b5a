package metastore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
)

var (
	columnListKeys    = []string{"columns", "cols", "fields", "storagedescriptor", "sd"}
	partitionListKeys = []string{"partitionkeys", "partitioncolumns", "partitionedby", "partitionby", "partitions"}
	// wrappers are the keys that only say what is inside, and so name no database or table.
	wrappers = []string{"tables", "table", "tablelist", "databases", "schemas", "nodes", "sources", "data", "rows", "records"}
)

// maxDepth is how far inside a document tables are looked for.
const maxDepth = 6

// nested finds the tables in a JSON object. names are the keys and names that lead to it.
func (e *Export) nested(r *records.Record, names []string, depth int) (found bool) {
	if depth > maxDepth || !r.Object.IsObject() {
		return false
	}
	if e.described(r, names) || e.typeMap(r, names) {
		return true
	}
	if own := cmp.Or(r.String(databaseKeys...), r.String("name")); own != "" {
		names = append(slices.Clip(names), own)
	}
	for name, member := range r.Object.Members() {
		inner := names
		if member.IsObject() && !slices.Contains(wrappers, strings.ToLower(name)) {
			inner = append(slices.Clip(names), name)
		}
		// dbt's catalog has "metadata" and "errors" beside its tables.
		if member.IsObject() && (depth > 0 || name != "metadata") {
			found = e.nested(records.Of(member), inner, depth+1) || found
		}
		for _, item := range member.Items() {
			child := records.Of(item)
			found = isRow(child) && e.Add(child) || e.nested(child, inner, depth+1) || found
		}
	}
	return found
}

// described reads an object that names a table and lists its columns.
func (e *Export) described(r *records.Record, names []string) bool {
	columns := r.Member(columnListKeys...)
	if !r.Has("columns", "cols", "fields") {
		columns = records.Of(columns).Member(columnListKeys...)
	}
	about := r
	if metadata := records.Of(r.Member("metadata")); metadata.Has("schema") { // dbt's catalog
		about = metadata
	}
	if own := cmp.Or(about.String(tableKeys...), about.String("name")); own != "" && (len(names) == 0 || names[len(names)-1] != own) {
		names = append(slices.Clip(names), own)
	}
	if len(names) == 0 || !columns.IsArray() && !columns.IsObject() {
		return false
	}
	database := cmp.Or(about.String("schema"), about.String(databaseKeys...), strings.Join(names[:len(names)-1], "."))
	t := e.table(r.Span, database, names[len(names)-1])
	t.comment = cmp.Or(t.comment, about.String("tablecomment", "comment", "description"))
	e.columnList(t, columns, false)
	e.columnList(t, r.Member(partitionListKeys...), true)
	return true
}

// columnList reads a list of columns or of their names, or a map from names to columns or to types.
func (e *Export) columnList(t *table, list jsontext.Value, partition bool) {
	for _, item := range list.Items() {
		e.column(t, records.Of(item), item.Scalar(), partition)
	}
	for name, member := range list.Members() {
		if member.IsObject() {
			e.column(t, records.Of(member), name, partition)
		} else {
			t.columns = append(t.columns, column{ColumnDef: e.definition(member.Start(), name, member.Scalar()), position: -1, partition: partition})
		}
	}
}

var typeNames = strings.Fields(`string varchar char text tinyint smallint mediumint int long bigint float double real decimal numeric
	bool date time binary blob array map struct json enum`)

// typeMap reads the inner object of {"db.table": {"column": "type"}}.
func (e *Export) typeMap(r *records.Record, names []string) bool {
	typed := false
	for _, member := range r.Object.Members() {
		value := strings.ToLower(member.Text().S)
		if value == "" {
			return false
		}
		typed = typed || slices.ContainsFunc(typeNames, func(name string) bool { return strings.HasPrefix(value, name) })
	}
	if !typed || len(names) == 0 {
		return false
	}
	e.columnList(e.table(r.Span, "", strings.Join(names, ".")), r.Object, false)
	return true
}
