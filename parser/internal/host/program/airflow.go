package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// defineDAG makes a DAG the current one. Its value is the Dict of its arguments. name is its id, if they give none.
func (r *Reader) defineDAG(call *pyeval.Call, name *pyeval.Value) *pyeval.Value {
	arguments := call.Named.With(dictOf("dag_id", cmp.Or(call.Arg(0, "dag_id"), name, &pyeval.Value{Name: "dag_id"})))
	if schedule := call.Arg(2); schedule != nil { // it follows the id and the description
		arguments = arguments.With(dictOf("schedule", schedule))
	}
	r.dag, r.Env.Schedule = arguments, scheduleOf(arguments)
	return arguments
}

func scheduleOf(dag *pyeval.Value) rundate.Schedule {
	schedule := cmp.Or(dag.Get("schedule"), dag.Get("schedule_interval"), dag.Get("timetable"))
	switch {
	case schedule == nil && dag != nil && dag.Name != "", replacesDates(dag):
		return rundate.UnknownSchedule
	case schedule == nil, schedule.Is(pyeval.None), schedule.Is(pyeval.List): // daily, by hand, or by datasets
		return ""
	case schedule.Is(pyeval.String):
		return rundate.Schedule(schedule.Str())
	case schedule.Is(pyeval.Duration):
		if days, fixed := schedule.Length.Days(); fixed {
			return rundate.Every(days)
		}
	}
	return rundate.UnknownSchedule
}

// replacesDates reports whether a DAG has a macro of its own under the name of one of Airflow's dates.
func replacesDates(dag *pyeval.Value) bool {
	macros := dag.Get("user_defined_macros")
	return macros.Is(pyeval.Dict) && slices.ContainsFunc(macros.Keys, func(name string) bool {
		_, _, isDate := rundate.Schedule("").Variable(name)
		return isDate
	})
}

// runDecorated carries out a function's @dag, and its @task.bash, which runs what it returns.
func (r *Reader) runDecorated(f *interp.Function, body func() *pyeval.Value) *pyeval.Value {
	runsResult := false
	for _, decorator := range f.Decorators {
		switch {
		case decorator.Path == "task.bash":
			runsResult = true
		case decorator.Method == "dag":
			r.defineDAG(decorator, nameOf(f))
		}
	}
	result := body()
	if runsResult && result != nil {
		r.bash(result, &host.Connection{Values: map[string]string{}}, f.Span())
		return nil
	}
	return result
}

func nameOf(f *interp.Function) *pyeval.Value { return pyeval.NewString(text.At(f.Name(), f.Span())) }

func isOperator(call *pyeval.Call) bool {
	name := strings.ToLower(strings.TrimSuffix(call.Path, ".partial"))
	return strings.HasSuffix(name, "operator") || strings.HasSuffix(name, "transfer") || strings.HasSuffix(name, "sqlsensor") ||
		call.Named.Get("python_callable") != nil || call.Arg(-1, "hql", "sql", "bash_command") != nil && (strings.Contains(name, "operator") || isTask(call)) ||
		strings.HasPrefix(call.Method, "expand") && call.Receiver.Get(mappedClass) != nil
}

// mappedClass is the key under which the value of Operator.partial() has the operator's name.
const mappedClass = "__class__"

// operator reads an Airflow task. Its DAG gives it its dates, its default arguments and more params.
func (r *Reader) operator(call *pyeval.Call) *pyeval.Value {
	switch {
	case call.Method == "partial":
		class := strings.TrimSuffix(call.Path, ".partial")
		class = pyeval.LastPart(class)
		return call.Named.With(dictOf(mappedClass, pyeval.NewString(text.Text{S: class})))
	case call.Receiver.Get(mappedClass) != nil:
		return r.expand(call)
	}
	dag, outer := r.dagOf(call), r.Env.Schedule
	r.Env.Schedule = scheduleOf(dag)
	if call.Named.Get("dag") == nil && host.ContainsAny(r.Source.S, ".add_task(", ".add_tasks(") { // it is given its DAG later
		r.Env.Schedule = rundate.UnknownSchedule
	}
	defer func() { r.Env.Schedule = outer }()
	defaults := dag.Get("default_args")
	task := *call
	task.Named = r.withDefaults(call)
	// Whoever triggers a run may add params.
	params := merged(dag.Get("params"), defaults.Get("params"), call.Named.Get("params"))
	params.Name, params.Items = "params", slices.Clone(params.Items)
	for i, v := range params.Items {
		if isBlank(v) {
			params.Items[i] = r.param(v)
		}
	}
	task.Named = task.Named.With(dictOf("params", params))
	return r.defineTask(call, task.Named, func() {
		r.found.Within(func() bool { return false }, func() { r.task(&task) }) // a DAG has an order of its own
	})
}

// param gives the value of a parameter that whoever triggers a run may set.
func (r *Reader) param(fallback *pyeval.Value) *pyeval.Value {
	given := &pyeval.Value{Name: "params"}
	if isBlank(fallback) {
		return given
	}
	return r.OrDefault(given, fallback)
}

func isBlank(v *pyeval.Value) bool { return v.Is(pyeval.None) || v.Is(pyeval.String) && v.Str() == "" }

// oneRendering renders a template, and gives each of its renderings in turn, over the runs of the statement.
func (r *Reader) oneRendering(t text.Text, values map[string]string) text.Text {
	texts := r.template(t, values)
	if !slices.ContainsFunc(texts, func(other text.Text) bool { return other.S != texts[0].S }) {
		return texts[0]
	}
	return texts[r.Scope.Choose(t.S, len(texts))]
}

func (r *Reader) dagOf(task *pyeval.Call) *pyeval.Value {
	if named := task.Named.Get("dag"); named.Is(pyeval.Dict) {
		return named
	}
	return r.dag
}

// withDefaults gives the arguments of a task, with those that its DAG gives to all.
func (r *Reader) withDefaults(task *pyeval.Call) *pyeval.Value {
	return merged(r.dagOf(task).Get("default_args"), task.Named.Get("default_args"), task.Named)
}

func dictOf(key string, value *pyeval.Value) *pyeval.Value {
	return &pyeval.Value{Kind: pyeval.Dict, Keys: []string{key}, Items: []*pyeval.Value{value}}
}

// merged joins those of some values that are Dicts. Later entries win.
func merged(dicts ...*pyeval.Value) *pyeval.Value {
	all := &pyeval.Value{Kind: pyeval.Dict}
	for _, dict := range dicts {
		if dict.Is(pyeval.Dict) {
			all = all.With(dict)
		}
	}
	return all
}

// expand reads each task of Operator.partial(...).expand(...).
func (r *Reader) expand(call *pyeval.Call) (mapped *pyeval.Value) {
	tasks := []*pyeval.Value{call.Receiver}
	combine := func(choices []*pyeval.Value) {
		var combined []*pyeval.Value
		for _, task := range tasks {
			for _, choice := range choices {
				r.Env.Spend(len(task.Items) * len(choices))
				combined = append(combined, merged(task, choice))
			}
		}
		tasks = combined
	}
	if call.Arg(0).Is(pyeval.List) { // expand_kwargs
		combine(call.Arg(0).Items)
	}
	for i, key := range call.Named.Keys {
		choices := []*pyeval.Value{dictOf(key, &pyeval.Value{Name: key})}
		if list := call.Named.Items[i]; list.Is(pyeval.List) {
			choices = nil
			for _, item := range list.Items {
				choices = append(choices, dictOf(key, item))
			}
		}
		combine(choices)
	}
	class := call.Receiver.Get(mappedClass).Str()
	for _, task := range tasks {
		mapped = r.operator(&pyeval.Call{Path: class, Method: class, Named: task, Span: call.Span})
	}
	return mapped
}

// task reads a task whose arguments are complete. It has a connection of its own.
func (r *Reader) task(call *pyeval.Call) {
	c := &host.Connection{Dialect: dialectIn(call.Method), Database: call.Arg(-1, "schema", "database").Str(), Values: map[string]string{}}
	if dialect.Of(cmp.Or(c.Dialect, dialectIn(call.Arg(-1, "conn_id").Str()))).Names.SearchPath {
		c.Database = "" // that names the database to connect to, and tables are named by their schema
	}
	if values := call.Named.Get("parameters"); values.Is(pyeval.Dict) {
		r.passParameters(c, values, call.Span)
	}
	for _, key := range []string{"params", "env", "environment", "hiveconfs"} {
		if values := call.Named.Get(key); values.Is(pyeval.Dict) {
			r.pass(c, values, call.Span)
		}
	}
	id := call.Arg(-1, "conn_id").Str()
	reach, isOther := otherEngine(call.Method + " " + id)
	switch command := call.Arg(-1, "bash_command", "command"); {
	case call.Named.Get("python_callable").Is(pyeval.Function):
		r.callable(call, c.Values)
	case r.upkeepTask(call, c), r.transfer(call, c):
	case command != nil:
		r.bash(command, c, call.Span)
	case call.Named.Get("application") != nil:
		r.submit(call, c)
	case isOther:
		r.dismiss(call, reach)
	case c.Dialect != "" && call.Named.Get("configuration").Get("query").Get("query") != nil:
		r.queryJob(call.Named.Get("configuration").Get("query"), c, call.Span)
	case c.Dialect != "" && call.Arg(-1, "destination_dataset_table").Is(pyeval.String) && call.Arg(-1, "sql", "bql").Is(pyeval.String):
		r.queryInto(call.Named.Get("destination_dataset_table").Str(), call.Arg(-1, "sql", "bql"), c, call.Span)
	case c.Dialect != "" && call.Arg(-1, "query") != nil:
		r.scripts(call.Arg(-1, "query"), c, call.Span)
	case call.Arg(-1, "hql", "sql") != nil:
		c.Dialect = cmp.Or(c.Dialect, dialectIn(id))
		r.scripts(call.Arg(-1, "hql", "sql"), c, call.Span)
	default:
		r.otherCall(call)
	}
}

// queryJob reads the query of one of BigQuery's jobs, which may name a table for its result.
func (r *Reader) queryJob(job *pyeval.Value, c *host.Connection, span source.Span) {
	r.queryInto(r.destinationOf(job, span), job.Get("query"), c, span)
}

// destinationOf gives the table that a job fills, or "".
func (r *Reader) destinationOf(job *pyeval.Value, span source.Span) string {
	var parts []string
	for _, key := range []string{"projectId", "datasetId", "tableId"} {
		if part := job.Get("destinationTable").Get(key); part != nil {
			parts = append(parts, r.Render(part, span).S)
		}
	}
	return strings.Join(parts, ".")
}

// queryInto adds a query whose result goes to a table, unless that is "".
func (r *Reader) queryInto(table string, query *pyeval.Value, c *host.Connection, span source.Span) {
	r.makeAgain(table, c, span)
	if table == "" || !returnsRows.Matches(query.Str()) {
		r.scripts(query, c, span)
		return
	}
	table = partitionDecorator().ReplaceAllString(strings.ReplaceAll(table, ":", "."), "")
	r.found.Add(text.Join(text.At("INSERT INTO `"+table+"` ", span), query.Text), c, false)
}

var partitionDecorator = dialect.NewPattern(`\$(?:\d|\{\{|\$\{).*`)

func (r *Reader) scripts(given *pyeval.Value, c *host.Connection, span source.Span) {
	scripts := []*pyeval.Value{given}
	if given.Is(pyeval.List) {
		scripts = given.Items
	}
	for _, sql := range scripts {
		switch {
		case sql.Is(pyeval.File):
			r.runFile(sql, *c, span)
		case host.IsSQLFile(sql.Str()):
			r.found.Run(sql.Str(), c, span)
		case c.Dialect != "" || host.LooksLikeSQL(sql.Str()):
			r.found.Add(r.Render(sql, span), c, c.Dialect == "")
		}
	}
}

// bash reads a templated shell command. The values of the connection serve as its params and as its environment.
func (r *Reader) bash(command *pyeval.Value, c *host.Connection, span source.Span) {
	if command.Is(pyeval.List) {
		r.shellCommand(command, span)
		return
	}
	run := r.found.Invocation("", c)
	run.ArgsUnknown = true
	for name, value := range c.Values {
		if r.Env.IsUnknown(value) { // left unset, it would pass for the way in which the job is told its run date
			run.Values[name] = r.Env.Split(r.Env.Unknown(name))
		}
	}
	for _, script := range r.template(r.Render(command, span), c.Values) {
		shell.ReadRun(r.found, script, &run)
	}
}

// submit reads a SparkSubmitOperator.
func (r *Reader) submit(call *pyeval.Call, c *host.Connection) {
	args := []text.Text{}
	switch given := call.Named.Get("application_args"); {
	case given.Is(pyeval.List):
		for _, arg := range given.Items {
			args = append(args, r.oneRendering(r.Render(arg, call.Span), c.Values))
		}
	case given != nil:
		args = nil
	}
	r.found.Start(r.Render(call.Named.Get("application"), call.Span).S, args, nil)
}

var contextDates = strings.Fields("ds ds_nodash prev_ds yesterday_ds next_ds tomorrow_ds execution_date logical_date data_interval_start data_interval_end")

// callable calls the function of a PythonOperator as Airflow would.
func (r *Reader) callable(call *pyeval.Call, params map[string]string) {
	rendered := func(v *pyeval.Value) *pyeval.Value {
		if v.Is(pyeval.String) && !host.LooksLikeSQL(v.Str()) {
			return pyeval.NewString(r.oneRendering(v.Text, params))
		}
		return v
	}
	inner := &pyeval.Call{Named: dictOf("params", call.Named.Get("params")), Span: call.Span}
	add := func(name string, v *pyeval.Value) {
		inner.Named.Keys, inner.Named.Items = append(inner.Named.Keys, name), append(inner.Named.Items, v)
	}
	for _, name := range contextDates {
		add(name, cmp.Or(pyeval.AirflowValue(r.Env, name, call.Span), &pyeval.Value{Name: name}))
	}
	if args := call.Named.Get("op_args"); args.Is(pyeval.List) {
		for _, arg := range args.Items {
			inner.Args = append(inner.Args, rendered(arg))
		}
	} else if args != nil {
		inner.Named.Name = "op_args"
	}
	if args := call.Named.Get("op_kwargs"); args.Is(pyeval.Dict) {
		for i, key := range args.Keys {
			add(key, rendered(args.Items[i]))
		}
	} else if args != nil {
		inner.Named.Name = "op_kwargs" // so that no default is believed
	}
	r.Apart(func() { r.Apply(call.Named.Get("python_callable"), inner) })
}
