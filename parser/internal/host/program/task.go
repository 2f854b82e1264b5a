package program

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// isTask is true for the making of a task of any class, such as a sensor.
func isTask(call *pyeval.Call) bool {
	return call.Named.Get("task_id") != nil && call.Method != "" && unicode.IsUpper(rune(call.Method[0]))
}

// defineTask notes a task, goes through its work, and gives its value. arguments are those of the call, with the DAG's defaults.
func (r *Reader) defineTask(call *pyeval.Call, arguments *pyeval.Value, work func()) *pyeval.Value {
	dag := r.dagOf(call)
	if !r.found.Defining() || dag == nil && !r.imports.airflow {
		work()
		return nil
	}
	group := cmp.Or(r.groupOf(arguments.Get("task_group")), r.group)
	task := ast.Task{
		Span:    call.Span,
		DAG:     r.shown(cmp.Or(dag.Get("dag_id"), &pyeval.Value{Name: "dag_id"}), call.Span),
		ID:      group.prefix() + r.shown(cmp.Or(arguments.Get("task_id"), call.Arg(0), &pyeval.Value{Name: "task_id"}), call.Span),
		Outlets: r.texts(arguments.Get("outlets"), call.Span),
		Starts:  r.texts(arguments.Get("trigger_dag_id"), call.Span),
		Awaits:  r.awaited(arguments, call.Span),
	}
	if owner := arguments.Get("owner").Str(); owner != "airflow" && r.Env.IsKnown(owner) { // Airflow's default names nobody
		task.Owner = owner
	}
	if schedule := dag.Get("schedule"); schedule.Is(pyeval.List) {
		task.Inlets = r.texts(schedule, call.Span)
	}
	if strings.HasSuffix(call.Method, "Sensor") && task.Awaits == nil {
		task.Senses = r.sensed(call)
	}
	number := r.found.Tasks.Define(task)
	r.found.Tasks.SetTriggerRule(number, strings.ToLower(r.shown(cmp.Or(arguments.Get("trigger_rule"), &pyeval.Value{}), call.Span)))
	value := r.nodeValue(&node{task: number}, "task_id", task.ID, call.Span)
	group.add(number)
	for _, argument := range slices.Concat(call.Args, call.Named.Items) {
		r.takeResults(argument, value)
	}
	r.found.InTask(number, work)
	return value
}

// shown gives a value as text, with a variable for what is not known.
func (r *Reader) shown(v *pyeval.Value, span source.Span) string {
	return secret.Hide(r.Env.Show(r.Render(v, span).S))
}

// texts gives a value, or the items of a list at any depth.
func (r *Reader) texts(v *pyeval.Value, span source.Span) (list []string) {
	for _, item := range flattened(v) {
		list = append(list, r.shown(item, span))
	}
	return list
}

func flattened(v *pyeval.Value) (items []*pyeval.Value) {
	if v == nil || v.Is(pyeval.None) {
		return nil
	}
	if !v.Is(pyeval.List) {
		return []*pyeval.Value{v}
	}
	for _, item := range v.Items {
		items = append(items, flattened(item)...)
	}
	return items
}

// awaited gives what an ExternalTaskSensor waits for.
func (r *Reader) awaited(arguments *pyeval.Value, span source.Span) (names []ast.TaskName) {
	for _, dag := range r.texts(arguments.Get("external_dag_id"), span) {
		for _, key := range []string{"external_task_id", "external_task_ids", "external_task_group_id"} {
			for _, id := range r.texts(arguments.Get(key), span) {
				names = append(names, ast.TaskName{DAG: dag, ID: id})
			}
		}
		if names == nil {
			names = []ast.TaskName{{DAG: dag}}
		}
	}
	return names
}

// sensed gives the arguments by which a sensor may say what it waits for.
func (r *Reader) sensed(call *pyeval.Call) (texts []string) {
	for i, key := range call.Named.Keys {
		value := call.Named.Items[i]
		if schema := call.Named.Get("schema"); key == "table" && schema.Is(pyeval.String) && !strings.Contains(value.Str(), ".") {
			texts = append(texts, r.shown(schema, call.Span)+"."+r.shown(value, call.Span))
		} else if key != "task_id" && !secret.IsName(key) && (value.Is(pyeval.String) || value.Is(pyeval.List)) {
			texts = append(texts, r.texts(value, call.Span)...)
		}
	}
	return texts
}

// callDecorated calls a function, which makes a task if it has @task, and a group if it has @task_group.
func (r *Reader) callDecorated(f *interp.Function, call *pyeval.Call, body func() *pyeval.Value) (result *pyeval.Value) {
	invoke := func() { result = body() }
	for _, decorator := range f.Decorators {
		options := &pyeval.Call{Args: decorator.Args, Span: call.Span}
		switch kind, _, _ := strings.Cut(strings.TrimPrefix(decorator.Path, "dag."), "."); {
		case kind == "task" && r.imports.airflow:
			options.Named, options.Args = dictOf("task_id", nameOf(f)).With(decorator.Named), call.All()
			task := r.defineTask(options, r.withDefaults(options), invoke)
			return resultOf(task, result)
		case kind == "task_group" && r.imports.airflow:
			outer := r.group
			options.Named = dictOf("group_id", nameOf(f)).With(decorator.Named)
			group := r.entered(r.defineGroup(options))
			invoke()
			r.group = outer
			if result == nil || result.Is(pyeval.None) {
				return group
			}
			return result
		}
	}
	invoke()
	return result
}

// resultOf gives what a task returns, as a value that also stands for the task. Either may be nil.
func resultOf(task, result *pyeval.Value) *pyeval.Value {
	if task == nil || result == nil || result.Is(pyeval.Unknown) || result.Is(pyeval.None) {
		return cmp.Or(task, result)
	}
	both := *result
	both.Task = task.Task
	return &both
}

func (r *Reader) nodeValue(n *node, attribute, id string, span source.Span) *pyeval.Value {
	r.nodes = append(r.nodes, n)
	value := dictOf(attribute, pyeval.NewString(text.At(id, span)))
	value.Kind, value.Task = pyeval.Task, len(r.nodes)
	return value
}
