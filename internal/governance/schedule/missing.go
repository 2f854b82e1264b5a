package schedule

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/lineage"
)

// Missing is a reader that does not wait for its table's writer.
type Missing struct {
	Table  string `json:"table"`
	Reader Place  `json:"reader"`
	Writer Place  `json:"writer"`
	// Guessed is true if the reader is given an order that could not be followed, and so may wait after all.
	Guessed lineage.Guess `json:"certain,omitempty"`
}

// Place is a line of a statement, with the task that runs it.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Task is dag.task.
	Task string `json:"task"`
}

// missing compares each read by a task with the tasks that write its table. Waiting for any one of those is
// enough, since the others may be backfills. In a cycle, some reader must come first, so none is reported there.
func (p *plan) missing(wanted func(table string) bool, cycles [][]string) []Missing {
	cycleOf := map[string]int{}
	for i, cycle := range cycles {
		for _, table := range cycle {
			cycleOf[table] = i + 1
		}
	}
	found := []Missing{}
	for i := range p.jobs {
		reader := &p.jobs[i]
		tasks := p.tasksOf(reader)
		if tasks == nil || !wanted(reader.target) {
			continue
		}
		for _, read := range reader.reads {
			if read.Uncertain || read.Own {
				continue
			}
			for _, table := range p.stored([]string{read.Name}) {
				if table == reader.target || cycleOf[table] > 0 && cycleOf[table] == cycleOf[reader.target] {
					continue
				}
				if writer, mayWait := p.unawaited(tasks, table); writer != nil {
					at := p.place(reader, int(read.Line))
					if catalog.IsPath(table) { // the files of the table that is read
						table = read.Name
					}
					found = append(found, Missing{Table: table, Reader: at, Writer: p.place(writer, writer.line), Guessed: lineage.Guess(mayWait)})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b Missing) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Reader.File, b.Reader.File), cmp.Compare(a.Reader.Task, b.Reader.Task), a.Reader.Line-b.Reader.Line)
	})
	return slices.CompactFunc(found, func(a, b Missing) bool {
		return a.Table == b.Table && a.Reader.File == b.Reader.File && a.Reader.Task == b.Reader.Task
	})
}

// unawaited gives a scheduled writer of a table if some tasks are seen to wait for none. mayWait is true if not all of their order is known.
func (p *plan) unawaited(readers []int, table string) (writer *job, mayWait bool) {
	writing := map[int]bool{}
	writers := slices.Clone(p.writers[table])
	for _, link := range p.graph.LinksTo(table) { // a job that fills its folder writes it too
		if link.SharesFiles() {
			writers = append(writers, p.writers[link.From]...)
		}
	}
	for _, position := range writers {
		for _, t := range p.tasksOf(&p.jobs[position]) {
			writer, writing[t] = cmp.Or(writer, &p.jobs[position]), true
		}
	}
	if writer == nil {
		return nil, false
	}
	search := graph.NewSearch(readers...)
	for node := range search.Nodes {
		if writing[node] {
			return nil, false
		}
		mayWait = mayWait || node < len(p.tasks) && p.tasks[node].Unordered
		search.Add(p.after[node]...)
	}
	return writer, mayWait
}

func (p *plan) place(j *job, line int) Place {
	t := p.tasks[p.tasksOf(j)[0]]
	return Place{File: j.file, Line: line, Task: t.DAG + "." + t.ID}
}
