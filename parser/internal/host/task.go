package host

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Tasks collects a file's tasks, which are numbered from 1. Code is often gone through more than once, and each task still counts once.
type Tasks struct {
	// triggerRules has, by position, the rule that says when a task starts.
	triggerRules map[int]string

	List    []ast.Task
	numbers map[taskPlace]int32
}

type taskPlace struct {
	ast.TaskName
	ast.Span
}

// Define gives the number of a task, and adds it if it is new.
func (t *Tasks) Define(task ast.Task) int32 {
	at := taskPlace{TaskName: ast.TaskName{DAG: task.DAG, ID: task.ID}, Span: task.Span}
	if t.numbers[at] == 0 {
		if t.numbers == nil {
			t.numbers = map[taskPlace]int32{}
		}
		t.List = append(t.List, task)
		t.numbers[at] = int32(len(t.List))
	}
	return t.numbers[at]
}

// At gives the task of a number.
func (t *Tasks) At(number int32) *ast.Task { return &t.List[number-1] }

// Order makes one task wait for another.
func (t *Tasks) Order(earlier, later int32) {
	if earlier != later {
		t.At(later).After = append(t.At(later).After, int(earlier)-1)
	}
}

func (t *Tasks) noteRun(number int32, path string) {
	if task := t.At(number); !slices.Contains(task.Runs, path) {
		task.Runs = append(task.Runs, path)
	}
}

// Finish gives the tasks, with each order once.
func (t *Tasks) Finish() []ast.Task {
	for i := range t.List {
		slices.Sort(t.List[i].After)
		t.List[i].After = slices.Compact(t.List[i].After)
		switch task, rule := &t.List[i], t.triggerRules[i]; {
		case strings.Contains(rule, "always"), strings.Contains(rule, "dummy"):
			task.After = nil
		case strings.Contains(rule, "one_") && !strings.Contains(rule, "none_") && len(task.After) > 1: // it is not known which it waits for
			task.After, task.Unordered = nil, true
		}
	}
	return t.List
}

// InTask runs work, all of whose SQL and runs belong to a task. Within another task, they stay that one's.
func (f *Found) InTask(number int32, work func()) {
	if f.task == 0 {
		f.task = number
		defer func() { f.task = 0 }()
	}
	work()
}

// Defining reports whether a task that is made here is one of this file's DAGs: it is not while
// another module's own code is gone through, nor within the work of a task.
func (f *Found) Defining() bool { return f.task == 0 && !f.Inheriting() }

// SetTriggerRule notes which of the tasks before it a task waits for.
func (t *Tasks) SetTriggerRule(task int32, rule string) {
	if t.triggerRules == nil {
		t.triggerRules = map[int]string{}
	}
	t.triggerRules[int(task)-1] = rule
}
