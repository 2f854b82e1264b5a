package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

// ordering collects the order that a file gives to its Airflow tasks.
type ordering struct {
	// nodes are what values stand for, by their Task less 1.
	nodes []*node
	// group is the one whose block is being gone through, or nil.
	group *node
	// orders has the earlier and the later node of each. One that is not known is nil.
	orders [][2]*node
}

// node is a task or, if task is 0, a group.
type node struct {
	task    int32
	id      string
	parent  *node
	members []int32
}

func (n *node) prefix() string {
	if n == nil || n.id == "" {
		return ""
	}
	return n.id + "."
}

func (n *node) add(task int32) {
	for group := n; group != nil; group = group.parent {
		group.members = append(group.members, task)
	}
}

func (n *node) tasks() []int32 {
	if n.task > 0 {
		return []int32{n.task}
	}
	return n.members
}

// orderingCalls are Airflow's functions, classes and methods that bear on the order.
var orderingCalls = map[string]func(*Reader, *pyeval.Call) *pyeval.Value{
	"set_downstream": func(r *Reader, call *pyeval.Call) *pyeval.Value {
		return r.order(call.Receiver, call.Arg(0, "task_or_task_list"))
	},
	"set_upstream": func(r *Reader, call *pyeval.Call) *pyeval.Value {
		return r.order(call.Arg(0, "task_or_task_list"), call.Receiver)
	},
	"cross_downstream": func(r *Reader, call *pyeval.Call) *pyeval.Value {
		return r.order(call.Arg(0, "from_tasks"), call.Arg(1, "to_tasks"))
	},
	"set_dependency": func(r *Reader, call *pyeval.Call) *pyeval.Value {
		return r.order(r.taskCalled(call.Arg(0)), r.taskCalled(call.Arg(1)))
	},
	"get_task":     func(r *Reader, call *pyeval.Call) *pyeval.Value { return r.taskCalled(call.Arg(0, "task_id")) },
	"chain":        (*Reader).chain,
	"chain_linear": (*Reader).chain,
	"TaskGroup":    (*Reader).defineGroup,
	"Label":        (*Reader).label,
	"Dataset":      dataset,
	"Asset":        dataset,
}

// dataset is a list of its name, so that one and several are scheduled on alike.
func dataset(_ *Reader, call *pyeval.Call) *pyeval.Value {
	return &pyeval.Value{Kind: pyeval.List, Items: flattened(call.Arg(0, "uri", "name"))}
}

// label stands between two tasks, as a task that does nothing would.
func (r *Reader) label(call *pyeval.Call) *pyeval.Value {
	return r.nodeValue(&node{id: labelID}, "label", "", call.Span)
}

const labelID = "\x00label"

func (r *Reader) defineGroup(call *pyeval.Call) *pyeval.Value {
	group := &node{parent: cmp.Or(r.groupOf(call.Named.Get("parent_group")), r.group)}
	group.id = strings.TrimSuffix(group.parent.prefix(), ".")
	if prefixed, known := r.Truth(cmp.Or(call.Named.Get("prefix_group_id"), pyeval.NewBool(true))); prefixed || !known {
		group.id = group.parent.prefix() + r.shown(cmp.Or(call.Arg(0, "group_id"), &pyeval.Value{Name: "group_id"}), call.Span)
	}
	return r.nodeValue(group, "group_id", group.id, call.Span)
}

func (r *Reader) nodeOf(v *pyeval.Value) *node {
	if v == nil || v.Task == 0 {
		return nil
	}
	return r.nodes[v.Task-1]
}

func (r *Reader) groupOf(v *pyeval.Value) *node {
	if n := r.nodeOf(v); n != nil && n.task == 0 {
		return n
	}
	return nil
}

// entered takes the value of a with statement. If that is a group, the tasks that follow are in it.
func (r *Reader) entered(v *pyeval.Value) *pyeval.Value {
	r.group = cmp.Or(r.groupOf(v), r.group)
	return v
}

func (r *Reader) taskCalled(id *pyeval.Value) *pyeval.Value {
	r.Env.Spend(len(r.nodes))
	for i, n := range slices.Backward(r.nodes) {
		if n.task > 0 && r.found.Tasks.At(n.task).ID == id.Str() {
			return &pyeval.Value{Kind: pyeval.Task, Task: i + 1}
		}
	}
	return &pyeval.Value{}
}

func (r *Reader) shift(left, right *pyeval.Value, rightwards bool) {
	if rightwards {
		r.order(left, right)
	} else {
		r.order(right, left)
	}
}

// chain orders its arguments. Of two lists in a row, each item waits only for its like, except in chain_linear.
func (r *Reader) chain(call *pyeval.Call) *pyeval.Value {
	if call.Named.Name != "" { // it has more arguments than are known
		r.orders = append(r.orders, [2]*node{})
	}
	for i := 1; i < len(call.Args); i++ {
		earlier, later := call.Args[i-1], call.Args[i]
		if call.Method != "chain" || !earlier.Is(pyeval.List) || !later.Is(pyeval.List) || len(earlier.Items) != len(later.Items) {
			r.order(earlier, later)
			continue
		}
		for j := range earlier.Items {
			r.order(earlier.Items[j], later.Items[j])
		}
	}
	return nil
}

// order makes some tasks wait for others.
func (r *Reader) order(earlier, later *pyeval.Value) *pyeval.Value {
	if !r.found.Defining() || len(r.nodes) == 0 {
		return nil
	}
	for _, first := range r.nodesIn(earlier) {
		for _, second := range r.nodesIn(later) {
			r.Env.Spend(vars.StepCost)
			r.orders = append(r.orders, [2]*node{first, second})
		}
	}
	return &pyeval.Value{Kind: pyeval.None}
}

// loseOrder notes that the tasks among the arguments of a call that is not known may be given an order there.
func (r *Reader) loseOrder(call *pyeval.Call) {
	for _, arg := range slices.Concat(call.Args, call.Named.Items) {
		for _, item := range flattened(arg) {
			if item.Is(pyeval.Task) {
				r.order(&pyeval.Value{}, item)
			}
		}
	}
}

// nodesIn gives the nodes that an operand stands for, with nil for what is not known. A DAG, as in dag >> task, is none.
func (r *Reader) nodesIn(v *pyeval.Value) (nodes []*node) {
	if r.nodeOf(v) != nil {
		return []*node{r.nodeOf(v)}
	}
	for _, item := range flattened(v) {
		if item.Get("dag_id") == nil && !item.Is(pyeval.Int) {
			nodes = append(nodes, r.nodeOf(item))
		}
	}
	return nodes
}

// takeResults puts a task after those whose results are in one of its arguments.
func (r *Reader) takeResults(argument, task *pyeval.Value) {
	if n := r.nodeOf(argument); n != nil && n.task > 0 {
		r.order(argument, task)
	} else if argument.Is(pyeval.List) || argument.Is(pyeval.Dict) && argument.Get("dag_id") == nil {
		r.Env.Spend(len(argument.Items))
		for _, item := range argument.Items {
			r.takeResults(item, task)
		}
	}
}

// settleOrder orders the tasks, once every group has all its members.
func (r *Reader) settleOrder() {
	for _, pair := range r.orders {
		if earlier, later := pair[0], pair[1]; later != nil && later.id == labelID && earlier != nil {
			later.members = append(later.members, earlier.tasks()...)
		}
	}
	lost := false
	for _, pair := range r.orders {
		switch earlier, later := pair[0], pair[1]; {
		case later == nil:
			lost = true
		case later.id == labelID:
		default:
			for _, task := range later.tasks() {
				r.wait(task, earlier)
			}
		}
	}
	// A task that is not known may be any of the file's.
	for i := 0; lost && i < len(r.found.Tasks.List); i++ {
		r.found.Tasks.List[i].Unordered = true
	}
}

func (r *Reader) wait(task int32, earlier *node) {
	if earlier == nil {
		r.found.Tasks.At(task).Unordered = true
		return
	}
	r.Env.Spend(len(earlier.tasks()))
	for _, first := range earlier.tasks() {
		r.found.Tasks.Order(first, task)
	}
}
