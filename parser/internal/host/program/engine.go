package program

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/recent"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/program/frame"
	"github.com/bloodline-sql/bloodline/parser/internal/template/jinja"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// onlyShows reports whether a function, named in lower case, looks at text without running it.
func onlyShows(path string) bool {
	if method := pyeval.LastPart(path); runsSQL(method) { // logistics.execute is no log
		path = method
	}
	path = strings.ReplaceAll(path, "catalog", "")
	return strings.HasPrefix(path, "re.") || strings.HasPrefix(path, "log") ||
		host.ContainsAny(path+"(", "print", "logg", "log.", "error", "exception", "warn", "assert", "add_argument", ".write(", ".append(", "swith(")
}

// dialectIn finds the engine that the name of a module or an operator speaks of.
func dialectIn(name string) ast.Dialect {
	name = strings.ToLower(name)
	return dialect.Detect(func(spec *dialect.Spec) bool { return spec.Clients.IsModule != nil && spec.Clients.IsModule(name) }).NameOrNone()
}

// imports are what a module's imports say of the engines that it uses.
type imports struct {
	dialects         []ast.Dialect
	foreign, airflow bool
	// reach is how far the names in SQL for a foreign engine reach.
	reach host.Reach
	// seen holds the parts of the modules' names so far.
	seen map[string]bool
}

func (i *imports) add(module string) {
	if i.seen == nil {
		i.seen = map[string]bool{}
	}
	for name := range strings.SplitSeq(module, ".") {
		if i.seen[name] {
			continue
		}
		i.seen[name] = true
		of := moduleNames.Get(strings.Clone(name)) // the key must not keep its whole file
		if of.dialect != "" && !slices.Contains(i.dialects, of.dialect) {
			i.dialects = append(i.dialects, of.dialect)
		}
		if of.isOtherEngine && name != "aws" {
			i.foreign, i.reach = true, max(i.reach, of.reach)
		}
		i.airflow = i.airflow || name == "airflow"
	}
}

// moduleName is what one part of a module's name says.
type moduleName struct {
	dialect       ast.Dialect
	isOtherEngine bool
	reach         host.Reach
}

// moduleNames are kept, since the jobs of a repository import the same few hundred.
var moduleNames = recent.Cache[moduleName]{Limit: 1 << 16, Load: func(name string) (moduleName, int) {
	reach, isOther := otherEngine(name)
	return moduleName{dialect: dialectIn(name), isOtherEngine: isOther, reach: reach}, len(name)
}}

// otherEngine is host.OtherEngine for the engines that have no dialect.
func otherEngine(name string) (host.Reach, bool) {
	reach, isOther := host.OtherEngine(name)
	if isOther && dialectIn(name) != "" {
		_, isOther = host.OtherEngine(strings.ReplaceAll(strings.ToLower(name), string(dialectIn(name)), ""))
	}
	return reach, isOther
}

// drivers lists the engines that a cursor may belong to. Spark is not among them, since it is reached by spark.sql.
func (i *imports) drivers() []ast.Dialect {
	return slices.DeleteFunc(slices.Clone(i.dialects), func(d ast.Dialect) bool { return d == dialect.OfDataFrames.Name })
}

func (r *Reader) driver() ast.Dialect {
	if drivers := r.imports.drivers(); len(drivers) == 1 {
		return drivers[0]
	}
	return ""
}

// guess adds SQL whose engine is known from the name of the call that runs it, or from the imports at best. It reports whether that engine's SQL is read.
// call may be nil.
func (r *Reader) guess(sql text.Text, executed bool, call *pyeval.Call) bool {
	if r.imports.foreign && len(r.imports.dialects) == 0 {
		r.foreignSQL(sql, r.imports.reach)
		return false
	}
	drivers := r.imports.drivers()
	if len(drivers) == 0 && len(r.imports.dialects) == 1 && !executed {
		r.found.Add(sql, r.spark, true)
		return true
	}
	r.frames.Add(sql, r.cursor(call), !executed || r.imports.foreign || len(drivers) == 0, r.choosing(sql.S, call), call)
	return true
}

func (r *Reader) builtin(name string, span source.Span) *pyeval.Value {
	if r.JVM {
		return r.frames.Bare(name, span)
	}
	if r.imports.airflow {
		return pyeval.AirflowValue(r.Env, name, span)
	}
	return nil
}

// attribute looks at one that the evaluator does not know. In Scala it may be a call, as in rows.toDF.
func (r *Reader) attribute(read *pyeval.Call) *pyeval.Value {
	if r.JVM && (read.Method == "toDF" || read.Method == "toDS") {
		return r.frames.Unknown(read)
	}
	if r.JVM && (read.Method == "!" || read.Method == "!!") { // scala.sys.process
		r.shellCommand(read.Receiver, read.Span)
	}
	return r.frames.Writer(read)
}

// call looks at a call that the evaluator does not know.
func (r *Reader) call(call *pyeval.Call) *pyeval.Value {
	path, first := strings.ToLower(call.Path), call.Arg(0)
	if module, _, _ := strings.Cut(call.Library, "."); module == "os" || module == "subprocess" || module == "commands" { // however it is imported
		path = strings.ToLower(call.Library)
	}
	if result := r.frames.Unknown(call); result != nil {
		return result
	}
	if result := r.document(call); result != nil {
		return result
	}
	if len(path) > len(call.Method)+maxReceiver {
		path = strings.ToLower(call.Method)
	}
	switch {
	case call.Method == "open" && first != nil, (call.Method == "read_text" || call.Method == "open") && call.Receiver.Is(pyeval.String):
		if call.Receiver.Is(pyeval.String) {
			first = call.Receiver
		}
		return &pyeval.Value{Kind: pyeval.File, Text: r.located(r.Render(first, call.Span))}
	case r.JVM && opensFile(call):
		return r.jvmFile(first, call)
	case call.Method == "ExcelWriter" && call.Arg(0, "path") != nil:
		return call.Arg(0, "path")
	case path == "os.path.join" && len(call.Args) > 0:
		return pyeval.NewString(r.join(call.Args, "/", call.Span))
	case call.Method == "as_completed" && first != nil:
		return first
	case call.Method == "DAG":
		return r.defineDAG(call, nil)
	case r.imports.airflow && orderingCalls[call.Method] != nil:
		return orderingCalls[call.Method](r, call)
	case call.Method == "Param":
		return r.param(call.Arg(0, "default"))
	case call.Method == "add_argument":
		r.options = append(r.options, call)
	case call.Method == "parse_known_args":
		return pyeval.NewList(r.parseArguments(call), &pyeval.Value{})
	case call.Method == "parse_args":
		return r.parseArguments(call)
	case call.Path == "exec" || call.Path == "execfile" || call.Path == "globals().update" || call.Path == "locals().update":
		r.DoubtAll()
	case strings.HasSuffix(path, "notebook.run") && first != nil:
		r.runNotebook(call)
	case isOperator(call):
		return r.operator(call)
	case isTask(call):
		return r.defineTask(call, r.withDefaults(call), func() { r.engineCall(call, path) })
	default:
		if !onlyShows(path) {
			results := r.handOn(call)
			r.loseOrder(call)
			r.release(call)
			if results != nil {
				return results
			}
		}
		if result := r.engineCall(call, path); result != nil {
			return result
		}
		return r.frames.Tentative(call)
	}
	return nil
}

// engineCall looks at a call that may hand SQL to an engine. path is its name in lower case.
func (r *Reader) engineCall(call *pyeval.Call, path string) *pyeval.Value {
	if result, ok := r.destinationCall(call); ok {
		return result
	}
	if statement, isPrepared := pyeval.As[*prepared](call.Receiver); isPrepared {
		r.usePrepared(statement, call)
	}
	if call.Method == "connect" || call.Method == "cursor" {
		if connection := r.connected(call); connection != nil {
			return connection
		}
	}
	first := call.Arg(0)
	switch reach, isOther := otherEngine(path); {
	case strings.Contains(path, "widgets."):
		return r.widget(call)
	case strings.HasSuffix(path, "conf.set") && first.Is(pyeval.String) && call.Arg(1) != nil:
		r.setSetting(first.Str(), call)
	case strings.HasSuffix(path, "conf.get") && first.Is(pyeval.String) && r.Scope.All(first.Str()+settingKey) != nil:
		return r.Pick(first.Str() + settingKey)
	case isOther:
		r.dismiss(call, reach)
	case call.Method == "sql" && call.Arg(0, "sqlQuery") != nil && (call.Receiver != nil || slices.Contains(r.imports.dialects, dialect.OfDataFrames.Name)):
		return r.sparkSQL(call)
	case strings.HasPrefix(path, "subprocess."), path == "os.system", path == "os.popen", strings.HasPrefix(path, "commands."), call.Method == "exec_command":
		r.shellCommand(call.Arg(0, "args", "command", "cmd"), call.Span)
		if input := call.Named.Get("input"); input != nil {
			r.consider([]*pyeval.Value{input})
		}
	case call.Method == "create_subprocess_exec":
		r.shellCommand(pyeval.NewList(call.Args...), call.Span)
	case strings.HasPrefix(call.Method, "fetch") && len(call.Args) <= 1 && !first.Is(pyeval.String):
		return r.fetch(call)
	case !onlyShows(path):
		return r.otherCall(call)
	}
	return nil
}

// runNotebook is dbutils.notebook.run, whose arguments become the widgets of the notebook.
func (r *Reader) runNotebook(call *pyeval.Call) {
	notebook, ok := r.found.Open(r.Render(call.Arg(0), call.Span).S, host.NotebookSuffixes...)
	if !ok {
		return
	}
	c := &host.Connection{Values: map[string]string{}}
	if arguments := call.Arg(2, "arguments"); arguments.Is(pyeval.Dict) {
		r.pass(c, arguments, call.Span)
	}
	run := r.found.Invocation(notebook.Name, c)
	run.Kind, run.Found, run.ArgsUnknown = ast.RunsProgram, true, true
	r.found.Hand(run)
}

// maxReceiver is the longest text before a method that is taken for a name. Beyond it are arguments.
const maxReceiver = 40

func (r *Reader) join(values []*pyeval.Value, separator string, span source.Span) text.Text {
	var b text.Builder
	for i, value := range values {
		if i > 0 {
			b.Put(separator, span)
		}
		b.Append(r.Render(value, span))
	}
	r.Env.Spend(b.Len())
	return b.Text()
}

func (r *Reader) sparkSQL(call *pyeval.Call) *pyeval.Value {
	sql := call.Arg(0, "sqlQuery", "sqlText")
	showsSpark := slices.Contains(r.imports.dialects, dialect.OfDataFrames.Name) || strings.Contains(strings.ToLower(call.Path), frame.Engine) || call.Receiver.Is(pyeval.Hosted)
	switch {
	case sql == nil:
		return nil
	case r.imports.foreign && !showsSpark:
		r.dismiss(call, r.imports.reach)
		return nil
	case dialect.Of(r.driver()).Family != dialect.OfDataFrames.Family && !showsSpark && !host.ContainsAny(call.Path, "ontext", "ctx"): // such as Snowpark's
		return r.otherCall(call.Send(call.Receiver, "execute", call.Args...))
	}
	for _, values := range []*pyeval.Value{call.Named, call.Arg(1, "args")} {
		if values.Is(pyeval.Dict) {
			r.pass(r.spark, values, call.Span)
			for i, v := range values.Items {
				if name, ok := r.frames.ViewOf(v, call); ok {
					r.spark.Values[values.Keys[i]] = name
				}
			}
		}
	}
	if sql.Is(pyeval.File) {
		return r.sparkFile(sql, call)
	}
	isSpark := len(r.imports.dialects) > 0 || call.Receiver.Is(pyeval.Hosted) || dialectIn(call.Path) != "" || strings.Contains(call.Path, "ontext")
	if !isSpark && !host.LooksLikeSQL(sql.Str()) {
		return nil
	}
	written := r.Render(sql, call.Span)
	result := r.frames.Query(written, call)
	r.feed(written, call)
	return result
}

// sparkFile runs a file of SQL. It gives a DataFrame if that is one query in the repository, and otherwise nil.
func (r *Reader) sparkFile(file *pyeval.Value, call *pyeval.Call) *pyeval.Value {
	content, found := r.contentOf(file)
	content = strings.TrimRight(content, "; \t\r\n")
	if !found || strings.Contains(content, ";") || !frame.IsQuery(content) {
		r.runFile(file, *r.spark, call.Span)
		return nil
	}
	outer := r.spark.Values
	r.spark.Values = maps.Clone(outer)
	defer func() { r.spark.Values = outer }()
	r.pass(r.spark, file, call.Span)
	isFollowed := r.found.Hand(r.found.Invocation(file.Text.S, r.spark))
	return r.frames.QueryElsewhere(content, isFollowed, call)
}

// pass adds the entries of a dictionary to the values of a connection.
func (r *Reader) pass(c *host.Connection, values *pyeval.Value, span source.Span) {
	for i, key := range values.Keys {
		if value := values.Items[i]; !slices.ContainsFunc([]pyeval.Kind{pyeval.Unknown, pyeval.List, pyeval.Dict, pyeval.Hosted}, value.Is) {
			c.Values[key] = r.oneRendering(r.Render(value, span), nil).S
		}
	}
}

func (r *Reader) template(t text.Text, values map[string]string) []text.Text {
	texts, _ := jinja.Render(r.Env, &t, values)
	return texts
}

func (r *Reader) runFile(file *pyeval.Value, c host.Connection, span source.Span) {
	c.Values = maps.Clone(c.Values)
	r.pass(&c, file, span)
	r.found.Run(file.Text.S, &c, r.Place(span))
}

func (r *Reader) shellCommand(command *pyeval.Value, span source.Span) {
	if command.Is(pyeval.String) {
		shell.Read(r.found, command.Text)
	} else if command.Is(pyeval.List) {
		var words []text.Text
		for _, item := range command.Items {
			words = append(words, r.Render(item, span))
		}
		shell.Run(r.found, words, span)
	}
}

// handedCommands reads the command lines of SQL clients in a value that unknown code is given, and may well run. It reports whether the value is one.
func (r *Reader) handedCommands(v *pyeval.Value) bool {
	isCommand := func(item *pyeval.Value) bool { return shell.StartsClient(item.Str()) }
	r.Env.Spend(len(v.Items))
	for _, item := range append([]*pyeval.Value{v}, v.Items...) {
		if isCommand(item) {
			shell.Read(r.found, item.Text)
		}
	}
	return isCommand(v)
}

// runners start the names of the methods that run SQL.
var runners = []string{"execute", "read_sql", "run", "query", "sql_query", "add_insert_sql", "read_gbq", "get_pandas_df", "get_records"}

func runsSQL(method string) bool {
	return slices.ContainsFunc(runners, func(start string) bool { return strings.HasPrefix(method, start) })
}

// otherCall takes SQL among the arguments of any call for SQL that is run. It returns nil unless that is a query.
func (r *Reader) otherCall(call *pyeval.Call) (rows *pyeval.Value) {
	executed := runsSQL(call.Method)
	if name := call.Arg(0, "table_name"); call.Method == "read_sql_table" && name != nil {
		table := r.Render(name, call.Span).S
		if schema := call.Arg(2, "schema"); schema.Is(pyeval.String) {
			table = schema.Str() + "." + table
		}
		call = call.Send(nil, "read_sql", pyeval.NewString(text.At("SELECT * FROM "+table, call.Span)))
	}
	r.noteNamedData(call)
	for _, arg := range call.All() {
		switch {
		case arg.Is(pyeval.File) && executed && host.IsSQLFile(arg.Text.S):
			r.runFile(arg, host.Connection{Database: databaseFor(call), Values: map[string]string{}}, call.Span)
		case r.handedCommands(arg):
		case r.looksLikeSQL(arg.Str()):
			if r.guess(r.withParameters(arg, call), executed, call) {
				rows = r.fetched(arg.Text, call)
			}
		case executed && host.HasStatement(arg.Str()):
			r.found.Mention(arg.Text, host.AnyName, "text that may be SQL, and is not read")
		case r.JVM && arg.Is(pyeval.String) && !call.Receiver.Is(pyeval.String):
			r.found.Mention(arg.Text, host.Qualified, "an argument of code that is not followed")
		default:
			r.consider([]*pyeval.Value{arg})
		}
	}
	return rows
}

var changesNothing = dialect.NewPattern(`(?i)log|print|dump|display|write|send|push|execute`)

// release notes that a function which is not known may fill the lists and dictionaries that it is given.
func (r *Reader) release(call *pyeval.Call) {
	if call.Receiver == nil || call.Receiver.Is(pyeval.Unknown) {
		for _, arg := range call.Args {
			r.Release(arg)
			if len(r.Current(arg).Items) > 0 && r.IsDiscarded(call) && !changesNothing.Matches(call.Path) {
				r.Doubt(arg)
			}
		}
	}
}
