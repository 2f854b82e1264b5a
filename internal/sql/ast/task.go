package ast

// Task is one task of a scheduler's DAG. Its statements have its position, from 1, in their Header.
type Task struct {
	Span
	// DAG and ID hold a variable where they are not known.
	DAG, ID string
	Owner   string
	// After lists the tasks of the same file that must end first, by position from 0.
	After []int
	// Unordered is true if it is given an order that could not be followed.
	Unordered bool
	// Awaits lists the tasks of other DAGs that it waits for. One without an ID is a whole DAG.
	Awaits []TaskName
	// Senses has the texts by which a sensor says which table, partition or file it waits for.
	Senses []string
	// Starts lists the DAGs that it triggers.
	Starts []string
	// Outlets are the datasets that it updates, and Inlets those on which its DAG is scheduled.
	Outlets, Inlets []string
	// Runs has the path of each file that it runs, as in Invocation.
	Runs []string
}

// TaskName names a task in any file.
type TaskName struct{ DAG, ID string }
