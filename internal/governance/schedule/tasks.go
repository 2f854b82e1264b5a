package schedule

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// plan is the order that the scheduler is given, over the tasks of all files.
type plan struct {
	*survey
	tasks []*task
	// first has the position of each file's first task, and running those of the tasks that run each file.
	first   map[string]int
	running map[string][]int
	// dags has a node for each DAG. A node that is no task stands for its start, or its end.
	starts, ends map[string]int
	// after lists, for each node, those that must end before it starts.
	after [][]int
}

type task struct {
	*facts.Task
	file string
}

func newPlan(s *survey, links load.Links) *plan {
	p := &plan{survey: s, first: map[string]int{}, running: map[string][]int{}, starts: map[string]int{}, ends: map[string]int{}}
	for _, file := range slices.Sorted(maps.Keys(s.tasks)) {
		p.first[file] = len(p.tasks)
		for i := range s.tasks[file] {
			p.tasks = append(p.tasks, &task{Task: &s.tasks[file][i], file: file})
		}
	}
	p.after = make([][]int, len(p.tasks))
	for i, t := range p.tasks {
		for _, file := range links.Reached(t.file, t.Runs...) {
			p.running[file] = append(p.running[file], i)
		}
		for _, earlier := range t.After {
			p.order(p.first[t.file]+earlier, i)
		}
		p.order(p.node(p.starts, t.DAG), i)
		p.order(i, p.node(p.ends, t.DAG))
	}
	p.orderDAGs()
	p.orderSensors()
	return p
}

func (p *plan) order(earlier, later int) { p.after[later] = append(p.after[later], earlier) }

// node gives the node that stands for a name, and makes it if need be.
func (p *plan) node(nodes map[string]int, name string) int {
	if _, made := nodes[name]; !made {
		nodes[name] = len(p.after)
		p.after = append(p.after, nil)
	}
	return nodes[name]
}

// orderDAGs adds the orders between DAGs: by a sensor on a task, by a trigger and by datasets.
func (p *plan) orderDAGs() {
	byDAG, datasets := map[string][]int{}, map[string]int{}
	for i, t := range p.tasks {
		byDAG[t.DAG] = append(byDAG[t.DAG], i)
	}
	vague := slices.DeleteFunc(slices.Collect(maps.Keys(byDAG)), func(dag string) bool { return !catalog.Unresolved(dag) })
	dagsCalled := func(name string) []string {
		candidates := append(slices.Clone(vague), name)
		if catalog.Unresolved(name) {
			candidates = slices.Collect(maps.Keys(byDAG))
		}
		return slices.DeleteFunc(candidates, func(dag string) bool { return !catalog.MayEqual(dag, name) })
	}
	for i, t := range p.tasks {
		for _, awaited := range t.Awaits {
			for _, dag := range dagsCalled(awaited.DAG) {
				p.await(i, byDAG[dag], dag, awaited.ID)
			}
		}
		for _, name := range t.Starts {
			for _, dag := range dagsCalled(name) {
				p.order(i, p.node(p.starts, dag))
			}
		}
		for _, dataset := range t.Outlets {
			p.order(i, p.node(datasets, dataset))
		}
		for _, dataset := range t.Inlets {
			p.order(p.node(datasets, dataset), p.node(p.starts, t.DAG))
		}
	}
}

// await puts a sensor after the tasks of a DAG that have an id, or lie in a group of that id. No id is the whole DAG.
func (p *plan) await(sensor int, tasks []int, dag, id string) {
	if id == "" {
		p.order(p.node(p.ends, dag), sensor)
		return
	}
	for _, i := range tasks {
		if other := p.tasks[i].ID; catalog.MayEqual(other, id) || strings.HasPrefix(other, id+".") {
			p.order(i, sensor)
		}
	}
}

// orderSensors puts a sensor after the writers of each table that it names, in a query, a partition's name or a path.
func (p *plan) orderSensors() {
	if len(p.tasks) == 0 {
		return
	}
	byLastPart := map[string][]string{}
	for _, table := range p.graph.TableNames() {
		last := strings.ToLower(lastPart(catalog.ParseName(table).Table))
		byLastPart[last] = append(byLastPart[last], table)
	}
	isTable := func(name string) bool { return !catalog.IsPath(name) || len(p.graph.LinksFrom(name)) > 0 }
	for i, t := range p.tasks {
		named := false
		for _, name := range namesIn(strings.ToLower(strings.Join(t.Senses, " "))) {
			named = named || slices.ContainsFunc(byLastPart[name.Table], isTable)
			meant := slices.DeleteFunc(slices.Clone(byLastPart[name.Table]), func(table string) bool {
				return name.Database != "" && !catalog.IsPath(table) && !catalog.MayEqual(catalog.ParseName(table).Database, name.Database)
			})
			for _, table := range p.stored(meant) {
				for _, writer := range p.writers[table] {
					p.after[i] = append(p.after[i], p.tasksOf(&p.jobs[writer])...)
				}
			}
		}
		// A sensor on a name or a folder that is no known table's may wait for any.
		t.Unordered = t.Unordered || !named && slices.ContainsFunc(t.Senses, func(sensed string) bool { return strings.ContainsAny(sensed, "/$") })
	}
}

// namesIn gives each word of a text as a table's name, with the database that a dot joins to it.
func namesIn(text string) (names []catalog.Name) {
	isSeparator := func(r rune) bool { return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for dotted := range strings.FieldsFuncSeq(text, isSeparator) {
		database := ""
		for word := range strings.SplitSeq(dotted, ".") {
			names, database = append(names, catalog.Name{Database: database, Table: word}), word
		}
	}
	return names
}

// lastPart gives a name, or the last folder of a path before those of partitions and files such as _SUCCESS.
func lastPart(path string) string {
	for _, part := range slices.Backward(strings.Split(path, "/")) {
		if part != "" && !strings.Contains(part, "=") && !strings.HasPrefix(part, "_") {
			return part
		}
	}
	return path
}

// tasksOf lists the tasks that run a job.
func (p *plan) tasksOf(j *job) []int {
	if j.task > 0 && int(j.task) <= len(p.survey.tasks[j.file]) {
		return []int{p.first[j.file] + int(j.task) - 1}
	}
	return p.running[j.file]
}
