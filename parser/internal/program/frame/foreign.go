package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has what is not followed: the rows that a program takes out of Spark, and the code that is not in the repository.

// opaque gives a frame each of whose columns may come from any of some others'. names may be nil.
func (s *Session) opaque(inputs []*Frame, names []ast.Ident, c *call) *Frame {
	return s.build(c).step(&ast.Frame{Step: ast.FrameOpaque, Names: names}, inputs...)
}

// literal gives a frame of rows that the program makes itself. Without names, it may have any columns.
func (s *Session) literal(names []ast.Ident, c *call) *Frame {
	b := s.build(c)
	sel := &ast.Select{Span: b.at}
	s.isUsed = true
	for _, name := range names {
		sel.Items = append(sel.Items, ast.SelectItem{Span: b.at, Expr: &ast.Parameter{Span: b.at, Name: name.Name}, Aliases: []ast.Ident{name}})
	}
	if names == nil {
		sel.Items = []ast.SelectItem{{Span: b.at, Expr: &ast.Star{Span: b.at, Of: &ast.Parameter{Span: b.at, Name: "rows"}}}}
	}
	return b.step(&ast.Frame{Step: ast.FrameQuery, Source: &ast.FrameSource{Query: &ast.Query{Span: b.at, Body: sel}}})
}

// fromRows is createDataFrame. schema may be nil.
func (s *Session) fromRows(data, schema *value, c *call) *Frame {
	b := s.build(c)
	names := b.schemaNames(schema)
	if names == nil && data.Is(pyeval.List) && len(data.Items) > 0 {
		names = b.namesIn(data.Items[0])
	}
	if rows := framesIn(s.in.RowsOf(data)); rows != nil {
		return s.opaque(rows, names, c)
	}
	f := s.literal(names, c)
	f.foreign = unknownOrigin(data)
	return f
}

// unknownOrigin names the code that is not followed and has made a whole collection of rows, or gives "".
func unknownOrigin(data *value) string {
	if data.Is(pyeval.List) && len(data.Items) == 1 && data.Items[0].Has(pyeval.Many) {
		data = data.Items[0]
	}
	if !data.Is(pyeval.Unknown) {
		return ""
	}
	origin := cmp.Or(data.Origin, data.Name, "a value")
	if host.ContainsAny(origin, "parallelize(", "emptyRDD") {
		return ""
	}
	return shortened(origin)
}

// namesIn gives the columns that a row has by itself, or nil.
func (b *builder) namesIn(row *value) []ast.Ident {
	switch {
	case row.Is(pyeval.Dict) && row.Name == "":
		return b.idents(row.Keys)
	case row.IsCounted():
		names := make([]string, len(row.Items))
		for i := range names {
			names[i] = "_" + decimal(i+1)
		}
		return b.idents(names)
	case row.IsFixed():
		return b.idents([]string{"value"})
	}
	return b.idents(interp.Fields(row))
}

// frameOf reads an argument that must be a DataFrame. One from code that is not followed
// may come from any column that the code was given or, if it was given none, from any table.
func (s *Session) frameOf(v *value, c *call) *Frame {
	v = s.confirmed(v)
	if f, ok := pyeval.As[*Frame](v); ok {
		return f
	}
	if v == nil {
		v = &value{}
	}
	var f *Frame
	name := cmp.Or(v.Origin, v.Name, "a value")
	rows := framesIn(s.in.RowsOf(v))
	switch {
	case v.Is(pyeval.Never) || v.Has(pyeval.Alternative):
		return s.literal(nil, c)
	case rows != nil || s.Reach == Uncalled:
		f = s.opaque(rows, nil, c)
	default:
		f = s.read(text.At("SELECT * FROM "+s.found.Env.Unknown(cmp.Or(v.Name, name)), s.in.Place(c.Span)), s.spark, c)
		f.hasTables = false
	}
	f.foreign = shortened(name)
	return f
}

// shortened gives code as a message shows it. If it is long, the arguments of its last call are left out, and then its start.
func shortened(code string) string {
	const longest = 60
	code = strings.Join(strings.Fields(secret.Hide(code)), " ")
	depth := 0
	for at := len(code) - 1; at > 0 && len(code) > longest && strings.HasSuffix(code, ")"); at-- {
		depth += strings.Count(code[at:at+1], ")") - strings.Count(code[at:at+1], "(")
		if depth == 0 {
			code = code[:at] + "(...)"
			break
		}
	}
	if len(code) > longest {
		return "..." + strings.ToValidUTF8(code[len(code)-longest:], "")
	}
	return code
}

// ownMethods are those that only DataFrames have.
var ownMethods = strings.Fields(`withColumn withColumns withColumnRenamed withColumnsRenamed selectExpr createOrReplaceTempView createTempView registerTempTable
	createGlobalTempView createOrReplaceGlobalTempView writeTo unionByName dropDuplicates crossJoin mergeInto toDF toPandas repartition`)

// sharedMethods are those that other things have too.
var sharedMethods = strings.Fields("select filter where join groupBy agg drop union unionAll orderBy sort")

var writerName = dialect.NewPattern(`\.\s*write(Stream)?(?:\(\))?[\s\\]*\.\s*\w+$`)

// isOurs is true for a DataFrame or a Column.
func isOurs(v *value) bool {
	_, isFrame := pyeval.As[*Frame](v)
	return isFrame || isColumn(v)
}

// showsFrame reports whether a call shows that its receiver, which is not known, is a DataFrame.
func (s *Session) showsFrame(c *call) bool {
	switch {
	case slices.Contains(writerMethods, c.Method):
		return c.Method == "saveAsTable" || c.Method == "insertInto" || strings.Contains(c.Path, "write") && writerName.Matches(c.Path)
	case c.Method == "toDF" && strings.Contains(c.Path, "parallelize"), c.Method == "repartition" && c.Receiver.Rows != nil:
		return false
	case slices.Contains(ownMethods, c.Method):
		return true
	}
	return c.Receiver.Library == "" && slices.Contains(sharedMethods, c.Method) && slices.ContainsFunc(s.build(c).flat(c.All()), isOurs)
}

// unknownMethod calls a method of a DataFrame that is not known.
func (s *Session) unknownMethod(c *call) *value {
	origin := *c.Receiver
	if slices.Contains(writerMethods, c.Method) {
		origin.Name = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(origin.Name, "()"), "Stream"), "write"), ". \\\n")
		return (&writer{options: options{Session: s}, frame: s.frameOf(&origin, c)}).Method(c)
	}
	sent := *c
	sent.Receiver = s.confirmed(&origin)
	if _, isGrouped := pyeval.As[*groups](sent.Receiver); !isGrouped {
		sent.Receiver = s.frameOf(sent.Receiver, c).value
	}
	return sent.Receiver.Object.Method(&sent)
}

var (
	saves = dialect.NewPattern(`(?i)write|save|upsert|merge|insert|publish|persist|export|store|append|overwrite|sink`)
	// savesItself is for the methods that connectors add to a DataFrame, such as saveToEs.
	savesItself = dialect.NewPattern(`^(?:save|write|upsert)[A-Z_]`)
	tableName   = dialect.NewPattern(`^(?:[A-Za-z_]|\$\{\w+\})(?:\w|\$\{\w+\})*(?:\.(?:\w|\$\{\w+\})+){1,2}$`)
)

// foreignCall looks at a call of code that is not followed, which may be given Columns or frames. It returns nil unless it gives a Column.
func (s *Session) foreignCall(c *call) *value {
	b := s.build(c)
	args := b.flat(opened(c.All()))
	if column, isColumn := pyeval.As[*Column](c.Receiver); isColumn {
		if result := column.Method(c); result != nil && c.Receiver.Is(pyeval.Unknown) {
			return result
		}
		args = append([]*value{c.Receiver}, args...)
	}
	if w, isWriter := pyeval.As[*writer](c.Receiver); isWriter && plainName.Matches(c.Method) && !strings.HasPrefix(c.Method, "_") {
		s.foreignWrite([]*Frame{w.frame}, args, c) // a connector has added the method
		return c.Receiver
	}
	if f, isFrame := pyeval.As[*Frame](c.Receiver); isFrame && savesItself.Matches(c.Method) {
		s.foreignWrite([]*Frame{f}, args, c)
		return nil
	}
	if !slices.ContainsFunc(args, isOurs) {
		return nil
	}
	var frames []*Frame
	var operands []ast.Expr
	takesColumn := false
	for _, arg := range args {
		if f, isFrame := pyeval.As[*Frame](arg); isFrame {
			frames = append(frames, f)
		} else if isColumn(arg) {
			operands, takesColumn = append(operands, b.value(arg)), true
		} else if plainName.Matches(arg.Str()) { // it may name a column
			operands = append(operands, &ast.ColumnPattern{Span: b.at, Name: strings.ToLower(arg.Str())})
		}
	}
	if c.Receiver.Is(pyeval.List) || c.Receiver.Is(pyeval.Dict) || c.Receiver.Is(pyeval.String) || slices.Contains(harmless, c.Method) || strings.Contains(strings.ToLower(c.Path), "log") {
		return nil
	}
	for _, f := range frames {
		s.show(f, b.at)
	}
	if frames != nil && saves.Matches(c.Method) && (c.Receiver == nil || c.Method != "append") {
		s.foreignWrite(frames, args, c)
	}
	if frames != nil || !takesColumn || strings.HasPrefix(c.Method, "__") {
		return nil
	}
	column := &Column{Session: s, needs: b.needs, expr: b.apply("function", operands...), foreign: c.Method}
	return &value{Name: c.Text, Object: column, Rows: s.in.RowsOf(c.Receiver)}
}

var harmless = strings.Fields("print println isinstance type id len str repr hasattr getattr require assert")

// foreignWrite leaves a gap where code that is not followed seems to save frames.
func (s *Session) foreignWrite(frames []*Frame, args []*value, c *call) {
	target := s.found.Env.Unknown("target of " + c.Method)
	if at := slices.IndexFunc(args, func(v *value) bool { return tableName.Matches(v.Str()) }); at >= 0 {
		target = args[at].Str()
	}
	f := s.opaque(frames, nil, c)
	f.foreign = c.Method
	s.emit(f, s.spark, text.At("INSERT INTO "+target+standIn, f.node.Span), f.node.Span, true)
}

// blindStep has the steps that run code which is not followed on the rows, or returns nil.
func (f *Frame) blindStep(b *builder) *Frame {
	c := b.call
	switch c.Method {
	case "mapInPandas", "mapInArrow":
		f.dismiss(c.Arg(0, "func"))
		return f.opaque(f.withCaptured(c), b.schemaNames(c.Arg(1, "schema")), c)
	case "map", "flatMap", "mapPartitions":
		return f.opaque(f.withCaptured(c), f.mappedNames(b), c)
	case "describe", "summary", "freqItems", "transpose", "unnest", "spigot":
		return f.opaque([]*Frame{f}, nil, c)
	case "toJSON":
		return f.opaque([]*Frame{f}, b.idents([]string{"value"}), c)
	}
	return nil
}

// withCaptured lists the frame, and those whose rows the function that a call runs on it closes over.
func (f *Frame) withCaptured(c *call) []*Frame {
	return framesIn(f.in.RowsOf(f.value, c.Arg(0, "func", "f")))
}

// mappedNames finds the columns of Dataset.map, by calling its function on a row that is not known.
func (f *Frame) mappedNames(b *builder) []ast.Ident {
	function := b.call.Arg(0, "f")
	if b.call.Method != "map" || !function.Is(pyeval.Function) || !f.in.JVM {
		f.dismiss(function)
		return nil
	}
	row := f.in.Invoke(function, b.call, &value{Name: "row"})
	if row.Is(pyeval.List) && len(row.Items) < 2 { // no tuple, but a collection
		return nil
	}
	return b.namesIn(row)
}

// action has the methods that bring rows to the driver, or returns nil.
func (f *Frame) action(c *call) *value {
	at := f.in.Place(c.Span)
	switch c.Method {
	case "printSchema", "explain", "isStreaming", "isLocal", "storageLevel", "inputFiles":
		f.used = true
		return &value{Name: c.Text}
	case "count", "isEmpty":
		counted, _ := pyeval.As[*Frame]((&groups{input: f}).Method(c.Send(nil, "count")))
		if f.source != nil {
			counted.used = true
			counted = f
		}
		f.show(counted, at)
		return &value{Name: c.Text}
	case "show", "display":
		f.show(f, at)
		return none
	case "collect", "collectAsList", "first", "head", "take", "takeAsList", "tail", "toPandas", "toArrow", "toLocalIterator", "pandas_api", "to_pandas_on_spark",
		"rdd", "javaRDD", "toJavaRDD", "approxQuantile", "corr", "cov", "reduce":
		f.show(f, at)
		return &value{Name: c.Text, Rows: []pyeval.Data{f}}
	case "foreach", "foreachPartition":
		f.show(f, at)
		if c.Arg(0, "f") != nil {
			f.in.Invoke(c.Arg(0, "f"), c, &value{Name: "row", Rows: []pyeval.Data{f}})
		}
		return none
	}
	return nil
}

// Feed notes that values which have come from frames or queries are written to a table. target has its name, and perhaps its columns.
func (s *Session) Feed(rows []pyeval.Data, target string, likely ast.Dialect, c *call) {
	f := s.opaque(framesIn(rows), nil, c)
	on := &host.Connection{Dialect: likely, Database: databaseOf(f.ancestry())}
	if on.Database != "" && !strings.Contains(target, ".") && !strings.Contains(target, "${") {
		target = dialect.Of(likely).Names.DefaultDatabase + "." + target
	}
	if slices.ContainsFunc(f.ancestry(), func(earlier *Frame) bool {
		return earlier.source != nil && earlier.source.piece != nil && earlier.source.piece.Connection == s.spark
	}) {
		on = s.spark
	}
	reach := s.Reach
	s.Reach = Called // the SQL of a function that nothing calls counts, and so must what it writes
	s.emit(f, on, text.At("INSERT INTO "+target+standIn, f.node.Span), f.node.Span, true)
	s.Reach = reach
}

// databaseOf gives the database in which all the queries among some frames have run, or "" if they differ.
func databaseOf(frames []*Frame) string {
	var databases []string
	for _, f := range frames {
		if f.source != nil && !slices.Contains(databases, f.source.database) {
			databases = append(databases, f.source.database)
		}
	}
	if len(databases) != 1 {
		return ""
	}
	return databases[0]
}

// toSQL is pandas' to_sql.
func (s *Session) toSQL(c *call) {
	target := s.in.Render(c.Arg(0, "name"), c.Span).S
	if schema := c.Arg(2, "schema"); schema != nil && !schema.Is(pyeval.None) {
		target = s.in.Render(schema, c.Span).S + "." + target
	}
	rows := s.in.RowsOf(c.Receiver)
	if rows == nil {
		unknown := s.opaque(nil, nil, c)
		unknown.foreign, rows = "pandas", []pyeval.Data{unknown}
	}
	s.Feed(rows, target, s.Driver(), c)
}

// noteForeignResult notes a call of a function that is imported and not found, or of a method of such a class.
func (s *Session) noteForeignResult(c *call) {
	isImported := c.Library != "" && !interp.IsWellKnown(c.Library)
	if isImported || c.Receiver.Is(pyeval.Unknown) && s.isForeignObject(c.Receiver) {
		s.foreignResults[c.Text] = true
	}
}

func (s *Session) isForeignResult(v *value) bool {
	return v.Is(pyeval.Unknown) && s.foreignResults[cmp.Or(v.Origin, v.Name)]
}

var construction = dialect.NewPattern(`^(?:new\s+)?(?:\w+\.)*[A-Z]\w*\(`)

func (s *Session) isForeignObject(v *value) bool {
	return s.isForeignResult(v) && construction.Matches(cmp.Or(v.Origin, v.Name))
}
