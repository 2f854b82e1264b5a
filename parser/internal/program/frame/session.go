// Package frame follows Spark's DataFrames, for every language that has them. Each step becomes an
// ast.Frame, and each write or action a statement of the program's session, among those of spark.sql.
package frame

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

type (
	value = pyeval.Value
	call  = pyeval.Call
)

var none = &value{Kind: pyeval.None}

// Reach says how surely the code being gone through is run.
type Reach uint8

// The reaches.
const (
	Called Reach = iota
	// MayStart is for a function that nothing calls, and that may be where the program is started. Its writes leave a gap too.
	MayStart
	// Uncalled is for any other function that nothing calls. It writes nothing.
	Uncalled
)

// Session is a program's session of Spark.
type Session struct {
	Reach Reach
	// RunSQL is the host's spark.sql.
	RunSQL func(*call) *value
	// Driver gives the engine that the program's cursors most likely reach, or "".
	Driver func() ast.Dialect

	in    *interp.Interpreter
	found *host.Found
	spark *host.Connection
	// frames are all that have been made, and writes counts the statements that save one.
	frames []*Frame
	writes int
	// emitted are the frames that have had a part in those statements.
	emitted []*Frame
	// stepsInRounds counts the steps that loops whose rounds cannot be counted have taken after their first.
	stepsInRounds int
	// foreignResults has the text of each call of a function that is imported and not found.
	foreignResults map[string]bool
	// isUsed is true once a frame of Spark's has been made, after which a bare col or lit is taken for Spark's.
	isUsed bool
	// views has the frame that each temporary view was last made from.
	views map[string]*Frame
	// registered has the function of each UDF that SQL may call, by its name in lower case.
	registered map[string]*value
	// fetched has the frame of each query that has gone to another engine.
	fetched map[string]*Frame
	// spellings gives the names that the program has given to columns, by their lower case.
	spellings map[string][]spelling
	// written gives the name of each reference to a column, with its capitals.
	written map[*ast.ColumnRef]string
	// lambdas counts the parameters of those around this place.
	lambdas int
	// patches are the methods that the program has added to the library's classes, by names such as DataFrame.tidy.
	patches map[string]*value
	pipeline
}

// New makes a session whose statements go to a connection.
func New(in *interp.Interpreter, found *host.Found, spark *host.Connection) *Session {
	return &Session{
		in: in, found: found, spark: spark, views: map[string]*Frame{}, fetched: map[string]*Frame{}, spellings: map[string][]spelling{}, patches: map[string]*value{},
		written: map[*ast.ColumnRef]string{}, foreignResults: map[string]bool{},
		pipeline: pipeline{sinks: map[string]*call{}, batchSinks: map[string]*interp.Function{}},
	}
}

// HasWritten reports whether any DataFrame has been saved so far.
func (s *Session) HasWritten() bool { return s.writes > 0 }

// marks are words that only programs with DataFrames have.
var marks = []string{
	".saveAsTable(", ".insertInto(", ".writeTo(", ".toTable(", ".mergeInto(", ".withColumn", ".selectExpr(", "TempView(", ".writeStream", ".readStream", ".createDataFrame(",
	"DeltaTable.", "_dynamic_frame", "create_data_frame", "DynamicFrame", "GlueContext", "@dlt.", "@dp.", ".to_sql(", ".to_table(", ".saveAsTextFile(", ".read_sql", ".read.", ".read()." + "table", ".write.", ".write().",
}

// MayUse reports whether code may read or write a DataFrame.
func MayUse(code string) bool {
	return host.ContainsAny(code, marks...) ||
		host.ContainsAny(code, ".table(", ".read\n", ".read ", ".read\\", ".read().", ".read()\n", ".read()\r", ".read(spark", ".write\n", ".write ", ".write\\") && host.ContainsAny(code, "spark", "Spark", "ontext")
}

// Attribute implements pyeval.Object.
func (s *Session) Attribute(read *call) *value {
	switch read.Method {
	case "read", "readStream", "sqlContext", "_jsparkSession", "spark_session", "sparkSession", "newSession", "getOrCreate", "emptyDataFrame", "builder", "enableHiveSupport":
		return s.Method(read)
	case "tvf":
		return pyeval.NewObject(&generators{Session: s})
	case "table", "sql":
		return s.in.BoundMethod(read)
	}
	return nil
}

// Method implements pyeval.Object.
func (s *Session) Method(c *call) *value {
	switch c.Method {
	case pyeval.IsInstance:
		return pyeval.NewBool(slices.Contains(sessionTypes, c.Args[0].Str()))
	case "sql":
		return s.RunSQL(c)
	case "table":
		if name := c.Arg(0, "tableName"); name != nil {
			return s.table(name, c).value
		}
	case "read", "readStream":
		return s.newReader()
	case "sqlContext", "_jsparkSession", "spark_session", "sparkSession", "newSession", "getOrCreate", "builder", "enableHiveSupport", "appName", "master", "config":
		return pyeval.NewObject(s)
	case "createDataFrame", "createDataset":
		return s.fromRows(c.Arg(0, "data"), c.Arg(1, "schema"), c).value
	case "emptyDataFrame":
		return s.literal(nil, c).value
	case "emptyDataset":
		return s.literal(s.build(c).schemaNames(c.Arg(0)), c).value
	case "range":
		return s.literal(s.build(c).idents([]string{"id"}), c).value
	}
	return nil
}

var (
	sessionName = dialect.NewPattern(`(?i)(?:spark\w*|(?:sql|hive)_?(?:context|ctx)|\bsession|\bss)(?:\(\))?[\s\\]*\.\s*\w+$`)
	readerName  = dialect.NewPattern(`\.\s*read(?:Stream)?(?:\(\))?[\s\\]*\.\s*\w+$`)
	isQuery     = dialect.NewPattern(`(?i)^(?:\s|\(|--.*\n|/\*(?s:.*?)\*/|\$\{\w+\}\s*\n)*(?:(?:select|with|from|values|table)\b|\$\{\w+\}\s*$)`)
	// describes is for the statements whose rows come from the catalog, and not from a table.
	describes      = dialect.NewPattern(`(?i)^\s*(?:show|desc|describe|explain)\s`)
	sessionMethods = []string{"table", "createDataFrame", "createDataset", "range", "emptyDataset", "readStream"}
	sessionTypes   = []string{"SparkSession", "SQLContext", "HiveContext", "DatabricksSession", "GlueContext"}
)

// Intercept is offered each call of a function that the program does not define. It returns nil for those that are not Spark's.
func (s *Session) Intercept(c *call) *value {
	name := cmp.Or(c.Library, c.Path)
	owner := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, "."+c.Method), "()"), ".builder")
	owner = strings.TrimSpace(pyeval.LastPart(owner))
	switch {
	case c.Method == pyeval.Store:
		return s.patch(c)
	case c.Method == pyeval.StoreItem || c.Method == pyeval.Subscript:
		return nil
	case c.Method == "listColumns" && owner == "catalog" && len(c.All()) > 0:
		return s.listColumns(c)
	case c.Method == interp.OfType:
		if slices.Contains(sessionTypes, c.Args[0].Str()) {
			return pyeval.NewObject(s)
		}
		if c.Args[0].Str() == "Encoder" && interp.Fields(c.Arg(1)) != nil {
			return s.recordType(c.Send(nil, "product", c.Args[1]))
		}
		return nil
	case slices.Contains(sessionTypes, owner) && c.Method != "builder" || c.Method == "builder" && owner == "SparkSession":
		return pyeval.NewObject(s)
	case owner == "Window" || owner == "W" && c.Library == "":
		return (&window{Session: s}).Method(c)
	case owner == "DataFrame" && strings.HasPrefix(c.Library, "pyspark") && len(c.Args) > 0 && c.Method != owner,
		owner == "Dataset" && s.in.Java && len(c.Args) > 0 && isOurs(c.Args[0]),
		owner == "Column" && len(c.Args) > 1 && c.Method != owner:
		unbound := c.Send(c.Args[0], c.Method, c.Args[1:]...)
		unbound.Named = c.Named
		return s.in.Send(unbound)
	}
	for _, library := range []func(*call, string) *value{s.function, s.typeFunction, s.deltaTable, s.glue, s.pipelineFunction, s.looseRows} {
		if result := library(c, owner); result != nil {
			return result
		}
	}
	return nil
}

// patch adds a method to DataFrame or Column. It returns nil if a call sets any other attribute.
func (s *Session) patch(c *call) *value {
	class := className(c.Receiver)
	if class != "DataFrame" && class != "Column" || !c.Args[1].Is(pyeval.Function) {
		return nil
	}
	s.patches[class+"."+c.Args[0].Str()] = c.Args[1]
	return none
}

// Unknown looks at a call that nothing else knows. It returns nil unless that has to do with DataFrames.
func (s *Session) Unknown(c *call) *value {
	isExported := s.export(c)
	if isExported {
		return none
	}
	receiver := c.Receiver
	isForeign := receiver.Is(pyeval.Unknown) || receiver.Is(pyeval.None)
	switch {
	case c.Method == "register" && len(c.Args) > 1 && strings.Contains(c.Path, "udf"):
		s.register(c.Args[0].Str(), c.Args[1])
		return s.newUDF(c.Args[1], c.Args[0].Str(), s.build(c).resultType(c.Arg(2, "returnType")))
	case c.Method == "setCurrentDatabase" && c.Arg(0, "dbName") != nil:
		s.found.Add(text.Join(text.At("USE ", c.Span), s.in.Render(c.Arg(0, "dbName"), c.Span)), s.spark, false)
		return none
	case c.Method == "registerDataFrameAsTable" && len(c.All()) == 2:
		return s.frameOf(c.Arg(0, "df"), c).output(c.Send(nil, "registerTempTable", c.Arg(1, "tableName")))
	case c.Method == "to_sql" && c.Arg(0, "name") != nil:
		s.toSQL(c)
		return none
	case c.Method == "toDF" && receiver.Is(pyeval.List), c.Method == "toDS" && receiver.Is(pyeval.List):
		return s.fromRows(receiver, pyeval.NewList(s.build(c).flat(c.Args)...), c).value
	case !isForeign:
	case strings.Contains(c.Path, "read") && readerName.Matches(c.Path):
		return s.newReader().Object.Method(c)
	case slices.Contains(sessionMethods, c.Method) && sessionName.Matches(c.Path) && !s.isOtherSession(c):
		if result := s.Method(c); result != nil {
			return result
		}
	case (c.Method == "toDF" || c.Method == "toDS") && receiver.Rows != nil:
		return s.fromRows(receiver, cmp.Or(s.onlySchema(c), pyeval.NewList(s.build(c).flat(c.Args)...)), c).value
	}
	if isForeign && s.showsFrame(c) || receiver != nil && c.Method == "saveAsTable" {
		return s.unknownMethod(c)
	}
	s.noteForeignResult(c)
	return s.foreignCall(c)
}

// listColumns describes the columns of a table. Spark's descriptions have a name, as fields do.
func (s *Session) listColumns(c *call) *value {
	name := c.Arg(0, "tableName")
	if s.in.JVM || name == nil {
		return nil
	}
	if database := c.Arg(1, "dbName"); database != nil {
		name = pyeval.NewString(text.Join(s.in.Render(database, c.Span), text.At(".", c.Span), s.in.Render(name, c.Span)))
	}
	return s.table(name, c).fields(c, func(name *value, of *ast.Type) *value {
		return pyeval.NewObject(&field{name: name, of: s.in.Send(c.Send(s.typeValue(of, c), "simpleString"))})
	})
}

func (s *Session) onlySchema(c *call) *value {
	if len(c.All()) == 1 && !c.All()[0].Is(pyeval.String) {
		return c.All()[0]
	}
	return nil
}

// isOtherSession is true for a session such as Snowpark's, whose tables are not Spark's.
func (s *Session) isOtherSession(c *call) bool {
	return c.Method != "table" && c.Method != "createDataFrame" && !strings.Contains(strings.ToLower(c.Path), "spark")
}

// Query gives the result of spark.sql.
func (s *Session) Query(sql text.Text, c *call) *value {
	sql, choosing := s.withDriverRows(s.pipelineSQL(sql), c)
	s.SyncViews()
	if !isQuery.Matches(sql.S) || choosing != nil && changesRows(sql.S) {
		s.Add(sql, s.spark, false, choosing, c)
		if describes.Matches(sql.S) {
			return s.literal(nil, c).value
		}
		return s.opaque(nil, nil, c).value
	}
	return s.read(sql, s.spark, c).filteredByDriver(choosing, c).value
}

// IsQuery reports whether some SQL gives rows.
func IsQuery(sql string) bool { return isQuery.Matches(sql) }

// QueryElsewhere gives the frame of a query that another file holds. isReported is true if that file is analysed too.
func (s *Session) QueryElsewhere(sql string, isReported bool, c *call) *value {
	s.SyncViews()
	f := s.read(text.At(sql, s.in.Place(c.Span)), s.spark, c)
	f.used, f.shown = isReported, isReported
	return f.value
}

// ViewOf makes a temporary view of a value that is a DataFrame, and gives its name. A Column gives its own.
func (s *Session) ViewOf(v *value, c *call) (name string, ok bool) {
	if column, isColumn := pyeval.As[*Column](v); isColumn {
		return quoted(nameOf(column.expr)), true
	}
	f, isFrame := pyeval.As[*Frame](v)
	if !isFrame {
		return "", false
	}
	name = "dataframe_" + f.number()
	s.view(text.At(name, c.Span), f, s.in.Place(c.Span))
	return name, true
}

const viewKey = branch.Instance + "view"

// view makes a temporary view. Which frame it holds is a variable, since branches may differ in that.
func (s *Session) view(name text.Text, f *Frame, at source.Span) {
	key := strings.ToLower(name.S)
	s.views[key] = f
	s.in.Scope.Set(key+viewKey, f.value)
	head := "CREATE OR REPLACE TEMPORARY VIEW "
	if bare, isGlobal := strings.CutPrefix(name.S, "global_temp."); isGlobal {
		head, name = "CREATE OR REPLACE GLOBAL TEMPORARY VIEW ", name.Slice(len(name.S)-len(bare), len(name.S))
	}
	piece := s.emit(f, s.spark, text.Join(text.At(head, at), name, text.At(" AS"+standIn, at)), at, false)
	piece.State = head + name.S + " AS SELECT * FROM " + s.found.Env.Unknown(name.S)
	if f.source != nil {
		piece.State = head + name.S + " AS " + f.source.sql.S
	}
}

// SyncViews makes each temporary view again that a branch has left holding another frame, or one of several.
func (s *Session) SyncViews() {
	for _, name := range slices.Sorted(maps.Keys(s.views)) {
		var either *Frame
		for _, v := range s.in.Scope.All(name + viewKey) {
			if f, ok := pyeval.As[*Frame](v); ok {
				either = f.or(either)
			}
		}
		if either != nil && either != s.views[name] {
			s.view(text.At(name, either.node.Span), either, either.node.Span)
		}
	}
}

// Finish notes the frames that nothing is seen to use, since code that is not followed may read them.
func (s *Session) Finish() {
	for _, f := range s.frames {
		if !f.used && !f.isInherited && f.hasTables {
			s.show(f, f.node.Span)
		}
	}
}

func quoted(name string) string { return dialect.OfDataFrames.Quoting.Name(name) }

// Engine is the word by which programs speak of the library of DataFrames.
const Engine = "spark"
