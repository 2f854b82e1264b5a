package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/template/jinja"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// isOtherEngine reports whether a name, in lower case, speaks of an engine whose SQL is not ours.
func isOtherEngine(name string) bool {
	return host.ContainsAny(name, "postgres", "psycopg", "pg8000", "asyncpg", "sqlite", "oracle", "mssql", "snowflake", "bigquery",
		"redshift", "athena", "duckdb", "clickhouse", "presto", "trino", "cassandra", "vertica", "teradata", "flink")
}

// onlyShows reports whether a function, named in lower case, looks at text without running it.
func onlyShows(path string) bool {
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
}

func (i *imports) add(code pyeval.Code) {
	for _, token := range code.Tokens {
		if dialect := dialectIn(token.Text); dialect != "" && !slices.Contains(i.dialects, dialect) {
			i.dialects = append(i.dialects, dialect)
		}
		i.foreign = i.foreign || isOtherEngine(strings.ToLower(token.Text))
		i.airflow = i.airflow || token.Text == "airflow"
	}
}

// guess adds SQL whose engine is known from the imports at best.
func (r *Reader) guess(sql text.Text, executed bool) {
	if r.imports.foreign && len(r.imports.dialects) == 0 {
		return
	}
	// Spark is reached by spark.sql, so a cursor belongs to any other engine that there is.
	drivers := slices.DeleteFunc(slices.Clone(r.imports.dialects), func(d ast.Dialect) bool { return d == dialect.OfDataFrames.Name })
	switch {
	case len(drivers) == 1:
		r.cursor.Likely = drivers[0]
	case len(drivers) == 0 && len(r.imports.dialects) == 1 && !executed:
		r.found.Add(sql, r.spark, true)
		return
	}
	r.found.Add(sql, r.cursor, !executed || r.imports.foreign || len(drivers) == 0)
}

func (r *Reader) builtin(name string, span source.Span) *pyeval.Value {
	if r.imports.airflow {
		return pyeval.AirflowValue(r.Env, name, span)
	}
	return nil
}

// call looks at a call that the evaluator does not know.
func (r *Reader) call(call *pyeval.Call) *pyeval.Value {
	path, first := strings.ToLower(call.Path), call.Arg(0)
	if call.Receiver.Is(pyeval.Frame) {
		return r.frameMethod(call)
	}
	if r.saveUnknown(call) {
		return nil
	}
	if frame := r.tableFrame(call); frame != nil {
		return frame
	}
	if len(path) > len(call.Method)+maxReceiver {
		path = strings.ToLower(call.Method)
	}
	switch {
	case call.Method == "open" && first != nil, call.Method == "read_text" && call.Receiver.Is(pyeval.String):
		if first == nil {
			first = call.Receiver
		}
		return &pyeval.Value{Kind: pyeval.File, Text: r.Render(first, call.Span)}
	case path == "os.path.join" && len(call.Args) > 0:
		return pyeval.NewString(r.join(call.Args, "/", call.Span))
	case call.Named.Get("python_callable").Is(pyeval.Function):
		r.task(call)
	case strings.Contains(path, "widgets."):
		return r.widget(call)
	case strings.HasSuffix(path, "conf.set") && first.Is(pyeval.String) && call.Arg(1) != nil:
		r.spark.Values[first.Str()] = r.Render(call.Arg(1), call.Span).S
	case isOtherEngine(path):
		r.dismiss(call)
	case call.Method == "sql" && call.Arg(0, "sqlQuery") != nil && (call.Receiver != nil || slices.Contains(r.imports.dialects, dialect.OfDataFrames.Name)):
		return r.sparkSQL(call)
	case call.Arg(-1, "hql", "sql", "bash_command") != nil && strings.Contains(path, "operator"):
		r.operator(call)
	case strings.HasPrefix(path, "subprocess."), path == "os.system", path == "os.popen", strings.HasPrefix(path, "commands."):
		r.shellCommand(first, call.Span)
	case !onlyShows(path):
		r.otherCall(call)
	}
	return nil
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

// widget follows Databricks' widgets. A default is only an example of what a job will pass.
func (r *Reader) widget(call *pyeval.Call) *pyeval.Value {
	name := call.Arg(0, "name").Str()
	switch {
	case name == "":
	case call.Method == "get":
		if given, ok := r.Env.Given(name); ok {
			return pyeval.NewString(text.At(given, call.Span))
		}
		return pyeval.NewString(text.At(r.Env.Mark(ast.TemplatePart{Variable: name, Text: r.defaults[name]}), call.Span))
	case !vars.HasMark(call.Arg(1, "defaultValue").Str()):
		r.defaults[name] = call.Arg(1, "defaultValue").Str()
		r.spark.Values[name] = r.Env.Mark(ast.TemplatePart{Variable: name, Text: r.defaults[name]})
	}
	return nil
}

func (r *Reader) sparkSQL(call *pyeval.Call) *pyeval.Value {
	if r.imports.foreign && !slices.Contains(r.imports.dialects, dialect.OfDataFrames.Name) && !strings.Contains(strings.ToLower(call.Path), sessionName) {
		r.dismiss(call)
		return nil
	}
	sql := call.Arg(0, "sqlQuery")
	for _, values := range []*pyeval.Value{call.Named, call.Arg(1, "args")} {
		if values.Is(pyeval.Dict) {
			r.pass(r.spark, values, call.Span)
		}
	}
	if sql.Is(pyeval.File) {
		r.runFile(sql, *r.spark, call.Span)
		return nil
	}
	isSpark := len(r.imports.dialects) > 0 || dialectIn(call.Path) != "" || strings.Contains(call.Path, "ontext")
	if !isSpark && !host.LooksLikeSQL(sql.Str()) {
		return nil
	}
	return r.newFrame(r.Render(sql, call.Span))
}

// pass adds the entries of a dictionary to the values of a connection.
func (r *Reader) pass(c *host.Connection, values *pyeval.Value, span source.Span) {
	for i, key := range values.Keys {
		if value := values.Items[i]; !slices.ContainsFunc([]pyeval.Kind{pyeval.Unknown, pyeval.List, pyeval.Dict, pyeval.Frame}, value.Is) {
			c.Values[key] = r.template(r.Render(value, span), nil)[0].S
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
	r.found.Run(file.Text.S, &c, span)
}

// operator reads an Airflow task, which has a connection of its own.
func (r *Reader) operator(call *pyeval.Call) {
	c := &host.Connection{Dialect: dialectIn(call.Method), Database: call.Arg(-1, "schema", "database").Str(), Values: map[string]string{}}
	if c.Dialect == "" {
		id := strings.ToLower(call.Arg(-1, "conn_id").Str())
		c.Dialect = dialectIn(id)
		if isOtherEngine(id) {
			r.dismiss(call)
			return
		}
	}
	for _, key := range []string{"params", "hiveconfs", "parameters", "env"} {
		if values := call.Named.Get(key); values.Is(pyeval.Dict) {
			r.pass(c, values, call.Span)
		}
	}
	if command := call.Named.Get("bash_command"); command != nil {
		for _, script := range r.template(r.Render(command, call.Span), c.Values) {
			shell.Read(r.found, script)
		}
		return
	}
	scripts := []*pyeval.Value{call.Arg(-1, "hql", "sql")}
	if scripts[0].Is(pyeval.List) {
		scripts = scripts[0].Items
	}
	for _, sql := range scripts {
		switch {
		case sql.Is(pyeval.File):
			r.runFile(sql, *c, call.Span)
		case host.IsSQLFile(sql.Str()):
			r.found.Run(sql.Str(), c, call.Span)
		case c.Dialect != "" || host.LooksLikeSQL(sql.Str()):
			r.found.Add(r.Render(sql, call.Span), c, c.Dialect == "")
		}
	}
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

// otherCall takes SQL among the arguments of any call for SQL that is run.
func (r *Reader) otherCall(call *pyeval.Call) {
	executed := strings.HasPrefix(call.Method, "execute") || strings.HasPrefix(call.Method, "read_sql") || strings.HasPrefix(call.Method, "run")
	for _, arg := range slices.Concat(call.Args, call.Named.Items) {
		switch {
		case arg.Is(pyeval.File) && executed && host.IsSQLFile(arg.Text.S):
			r.runFile(arg, host.Connection{Values: map[string]string{}}, call.Span)
		case host.LooksLikeSQL(arg.Str()):
			r.guess(arg.Text, executed)
		default:
			r.consider([]*pyeval.Value{arg})
		}
	}
}
