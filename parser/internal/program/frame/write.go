package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// output has the methods that make a view of a frame or start to save it, or returns nil.
func (f *Frame) output(c *call) *value {
	w := &writer{options: options{Session: f.Session}, frame: f}
	name := c.Arg(0, "name", "table", "viewName")
	switch c.Method {
	case "write", "writeStream":
		if c.Method == "writeStream" {
			w.set("mode", pyeval.NewString(text.Text{S: "append"}))
		}
		if c.Arg(0, "connection_type") != nil {
			return f.dynamicWrite(f, c.Arg(0, "connection_type"), c.Arg(1, "connection_options"), c.Arg(2, "format"), c)
		}
		return w.object()
	case "writeTo":
		w.target = cmp.Or(name, &value{})
		return w.object()
	case "mergeInto":
		return f.mergeInto(c)
	case "createOrReplaceTempView", "createTempView", "registerTempTable", "createGlobalTempView", "createOrReplaceGlobalTempView":
		at := f.in.Place(c.Span)
		written := f.in.Render(cmp.Or(name, &value{}), at).S
		if strings.Contains(c.Method, "Global") {
			written = "global_temp." + written
		}
		f.view(text.At(written, at), f, at)
		return none
	}
	return nil
}

// writer is a DataFrameWriter, a DataStreamWriter or, if it has a target, a DataFrameWriterV2.
// Its methods change it, as Spark's do, so what it now is lies in a variable.
type writer struct {
	options
	frame  *Frame
	target *value
	key    string
}

var writerMethods = strings.Fields(`mode format option options partitionBy bucketBy sortBy clusterBy outputMode trigger queryName saveAsTable insertInto save
	parquet orc csv json text jdbc toTable start foreachBatch`)

func (w *writer) object() *value {
	w.key = "writer" + branch.Instance + w.in.Number()
	v := pyeval.NewObject(w)
	w.in.Scope.Init(w.key, v)
	return v
}

// Attribute implements pyeval.Object.
func (w *writer) Attribute(read *call) *value {
	if w.in.JVM {
		return w.Method(read)
	}
	if slices.Contains(writerMethods, read.Method) || w.target != nil {
		return w.in.BoundMethod(read)
	}
	return nil
}

// Method implements pyeval.Object.
func (w *writer) Method(c *call) *value {
	if w.key == "" {
		w.object()
	}
	now, _ := pyeval.As[*writer](w.in.Pick(w.key))
	next := *now
	if next.configure(c) {
		w.in.Scope.Set(w.key, pyeval.NewObject(&next))
		return pyeval.NewObject(w)
	}
	next.setAll(c.Named)
	if !next.save(c) {
		return nil
	}
	if c.Method == "foreachBatch" || c.Method == "foreach" {
		next.set("handled", pyeval.NewBool(true))
		w.in.Scope.Set(w.key, pyeval.NewObject(&next))
		return pyeval.NewObject(w)
	}
	return &value{Name: c.Method}
}

// save carries out the call that ends a writer, and reports whether it is one.
func (w *writer) save(c *call) bool {
	name := cmp.Or(c.Arg(0, "name", "tableName", "path"), w.target)
	switch method := c.Method; {
	case method == "saveAsTable" || method == "toTable" || method == "table":
		w.set("format", c.Arg(1))
		w.set("mode", c.Arg(2))
		w.saveTable(cmp.Or(name, &value{}), c)
	case method == "insertInto":
		overwrites, _ := w.in.Truth(cmp.Or(c.Arg(1, "overwrite"), none))
		w.insert(w.in.Render(cmp.Or(name, &value{}), c.Span).S, overwrites || w.word("mode") == "overwrite", "", c)
	case w.target != nil && (method == "create" || method == "replace" || method == "createOrReplace"):
		w.saveTable(w.target, c)
	case w.target != nil && (method == "append" || method == "overwrite" || method == "overwritePartitions"):
		w.insert(w.in.Render(w.target, c.Span).S, false, " BY NAME", c)
	case method == "foreachBatch":
		w.in.Invoke(cmp.Or(c.Arg(0, "func"), &value{}), c, w.frame.value, &value{Name: "batch_id"})
	case method == "foreach":
		w.frame.action(c.Send(nil, method, w.rowHandler(c)))
	case method == "jdbc":
		w.set("url", c.Arg(0))
		w.set("dbtable", cmp.Or(c.Arg(1, "table"), &value{Name: "table"}))
		w.savePath(nil, c)
	case slices.Contains(fileFormats, method):
		w.set("format", pyeval.NewString(text.Text{S: method}))
		w.set("mode", c.Arg(1))
		w.savePath(name, c)
	case method == "save" || method == "start":
		w.set("format", c.Arg(1))
		w.savePath(name, c)
	default:
		return false
	}
	return true
}

// rowHandler gives the function that a stream's foreach runs on each row. It may be given an object whose method process is that.
func (w *writer) rowHandler(c *call) *value {
	handler := cmp.Or(c.Arg(0, "f"), &value{})
	if !handler.Is(pyeval.Hosted) {
		return handler
	}
	return pyeval.NewFunction(func(row *call) *value { return w.in.Send(c.Send(handler, "process", row.Args...)) })
}

func (w *writer) insert(table string, overwrites bool, how string, c *call) {
	head, at := "INSERT INTO ", w.in.Place(c.Span)
	if overwrites {
		head = "INSERT OVERWRITE TABLE "
	}
	evolves := w.word("mergeschema") == "true"
	w.emitAs(w.frame, w.spark, text.At(head+table+how+standIn, at), at, true, func(statement ast.Statement, query *ast.Query) ast.Statement {
		if insert, ok := statement.(*ast.Insert); ok {
			insert.Arms[0].Query, insert.Arms[0].Evolves = query, evolves
		}
		return statement
	}).Transfer = w.values["dbtable"] != nil
}

func (w *writer) saveTable(name *value, c *call) {
	b := w.build(c)
	table, mode := w.in.Render(name, c.Span).S, w.word("mode")
	if mode == "append" || w.values["replacewhere"] != nil || w.word("partitionoverwritemode") == "dynamic" {
		w.insert(table, false, " BY NAME", c)
		return
	}
	head := "CREATE TABLE "
	if mode == "ignore" || w.values["mode"] != nil && !slices.Contains([]string{"overwrite", "error", "errorifexists"}, mode) { // it may only be added to
		head += "IF NOT EXISTS "
	}
	head += table
	if format := w.word("format"); plainName.Matches(format) && format != "hive" && w.values["format"].IsFixed() {
		head += " USING " + format
	}
	var partitions []string
	for _, key := range b.flat([]*value{cmp.Or(w.values["partitionby"], pyeval.NewList())}) {
		expr := b.column(key)
		if transform, ok := expr.(*ast.Call); ok && len(transform.Args) > 0 { // days(ts)
			expr = transform.Args[len(transform.Args)-1]
		}
		if _, isPattern := expr.(*ast.ColumnPattern); !isPattern {
			partitions = append(partitions, quoted(nameOf(expr)))
		}
	}
	if partitions != nil {
		head += " PARTITIONED BY (" + strings.Join(partitions, ", ") + ")"
	}
	head += w.locationClause(w.text(c, "path").S)
	w.emit(w.frame, w.spark, text.At(head+" AS"+standIn, b.at), b.at, true)
}

// locationClause gives that of a CREATE TABLE, or "" if the path tells nothing.
func (s *Session) locationClause(path string) string {
	if s.isAnything(path) || strings.ContainsAny(path, `'\`) {
		return ""
	}
	return " LOCATION '" + path + "'"
}

// savePath saves to files or to another system. path may be nil.
func (w *writer) savePath(path *value, c *call) {
	w.tableForPath(path)
	if end, ok := w.remote(c); ok && end.Table != "" {
		w.saveRemote(end, c)
		return
	}
	path = cmp.Or(path, w.values["path"])
	if path == nil || path.Is(pyeval.None) {
		w.saveUnnamed(c)
		return
	}
	end := w.location(path, c)
	if end.Path == "" {
		w.insert(end.Table, false, " BY NAME", c)
		return
	}
	files, _ := end.Files()
	if end.Format == "csv" || end.Format == location.Text {
		w.insert(files, false, "", c)
	} else {
		w.insert(files, false, " BY NAME", c)
	}
}

// saveRemote saves to a table of another system, between the statements that the connector is told to run there.
func (w *writer) saveRemote(end transfer.End, c *call) {
	w.runThere(end.System, "preactions", c)
	w.set("dbtable", pyeval.NewBool(true))
	w.insert(end.System.Table(end.Table), false, " BY NAME", c)
	w.runThere(end.System, "postactions", c)
}

func (w *writer) runThere(system transfer.System, option string, c *call) {
	if sql := w.text(c, option); sql.S != "" && w.Reach != Uncalled {
		w.found.Add(system.Qualify(sql), &host.Connection{Mixed: true}, false).Transfer = true
	}
}

// saveUnnamed ends a writer that names neither a table nor a path.
func (w *writer) saveUnnamed(c *call) {
	at, format := w.in.Place(c.Span), w.word("format")
	switch {
	case w.values["handled"] != nil: // a function has had each batch
	case format == "memory" && w.values["queryname"] != nil:
		w.view(text.At(w.text(c, "queryname").S, at), w.frame, at)
	case format == "console" || format == "noop" || format == "memory":
		w.show(w.frame, at)
	default: // the target is among settings that are not known, or not understood
		w.insert(w.found.Env.Unknown("target of "+c.Method), false, " BY NAME", c)
	}
}
