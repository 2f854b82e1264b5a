package gate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// definedTask is a scheduler's task, with its file.
type definedTask struct {
	*facts.Task
	file string
}

// tasksByDAG gathers the tasks of the changed files.
func (c *comparison) tasksByDAG(s *side) map[string][]definedTask {
	byDAG := map[string][]definedTask{}
	for _, file := range c.files {
		tasks := s.graph.Facts(file).Tasks
		for i := range tasks {
			byDAG[tasks[i].DAG] = append(byDAG[tasks[i].DAG], definedTask{Task: &tasks[i], file: file})
		}
	}
	return byDAG
}

// answering finds a task that ends a sensor's wait: that of its id, one in a group of that id, or any if it waits for the whole DAG.
func answering(tasks []definedTask, awaited ast.TaskName) (definedTask, bool) {
	at := slices.IndexFunc(tasks, func(t definedTask) bool {
		return awaited.ID == "" || catalog.MayEqual(t.ID, awaited.ID) || strings.HasPrefix(t.ID, awaited.ID+".")
	})
	if at < 0 {
		return definedTask{}, false
	}
	return tasks[at], true
}

// lostTasks finds the sensors that wait for a task or a DAG which the change removes. A file that did not change may define it
// too, and so may code that is not followed, so these are warnings.
func (c *comparison) lostTasks() (list []fault) {
	before, after := c.tasksByDAG(c.base), c.tasksByDAG(c.head)
	for file, dags := range c.head.graph.ListedByFile(facts.Awaited) {
		if !slices.ContainsFunc(dags, func(dag string) bool { return before[dag] != nil }) {
			continue
		}
		for _, sensor := range c.head.graph.Facts(file).Tasks {
			for _, awaited := range sensor.Awaits {
				was, existed := answering(before[awaited.DAG], awaited)
				if _, exists := answering(after[awaited.DAG], awaited); exists || !existed || catalog.Unresolved(awaited.DAG+was.ID) {
					continue
				}
				name := strings.TrimSuffix(awaited.DAG+"."+awaited.ID, ".")
				victim := Place{File: file, Line: c.head.texts.Get(file).Line(sensor.Start)}
				at := c.whereWas(Place{File: was.file, Line: c.base.texts.Get(was.file).Line(was.Start)})
				message := fmt.Sprintf("%s is gone, but the sensor %s still waits for it at %s", name, sensor.ID, victim)
				list = append(list, fault{key: "task " + name + " for " + sensor.ID, at: at, victim: victim, message: message})
			}
		}
	}
	return list
}

// sensorsOf finds the sensors that wait for a table which is gone. They are known only by their words, and so these are warnings.
func (c *comparison) sensorsOf(table string, at Place) (list []fault) {
	for _, sensor := range c.sensors()[catalog.ParseName(table).Short()] {
		victim := Place{File: sensor.file, Line: c.head.texts.Get(sensor.file).Line(sensor.Start)}
		message := fmt.Sprintf("%s is gone, but the sensor %s still waits for it at %s", table, sensor.ID, victim)
		list = append(list, fault{key: "table " + table + " for " + sensor.ID, at: at, victim: victim, message: message, unsure: true})
	}
	return list
}

// findSensors gathers the head's sensors by the tables, with their databases, that they may name.
func (c *comparison) findSensors() map[string][]definedTask {
	byTable := map[string][]definedTask{}
	for _, file := range slices.Sorted(maps.Keys(c.head.checksums)) {
		if path.Ext(file) != ".py" {
			continue
		}
		tasks := c.head.graph.Facts(file).Tasks
		for i := range tasks {
			for _, table := range sensedTables(tasks[i].Senses) {
				byTable[table] = append(byTable[table], definedTask{Task: &tasks[i], file: file})
			}
		}
	}
	return byTable
}

// sensedTables reads a sensor's arguments as names: "ods.orders", "ods.orders/dt=…", or a database and a table one after the other.
func sensedTables(arguments []string) (tables []string) {
	previous := ""
	for _, argument := range arguments {
		name, _, _ := strings.Cut(strings.ToLower(argument), "/")
		if strings.Contains(name, ".") {
			tables = append(tables, catalog.ParseName(name).Short())
		} else if previous != "" {
			tables = append(tables, previous+"."+name, name+"."+previous)
		}
		previous = name
	}
	return slices.Compact(slices.Sorted(slices.Values(tables)))
}
