package jinja

import (
	"strconv"
	"strings"
	gotemplate "text/template/parse"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// goAction matches a tag that only Go's templates have, such as {{.schema}} or {{if eq .env "dev"}}.
var goAction = dialect.NewPattern(`\{\{-?\s*(?:(?:if|range|or)\s[^{}]*?[\s(])?(?:(?:if|range|or)\s+)?\.[A-Za-z_]`)

// mostGoActions keeps the parser of Go's templates, which recurses, from running out of stack.
const mostGoActions = 100_000

// fromGo writes one of Go's templates, as sql-runner and Helm take them, in Jinja. Any other text is given back as it is.
func fromGo(t *text.Text) *text.Text {
	if !goAction().MatchString(t.S) || strings.Count(t.S, "{{") > mostGoActions {
		return t
	}
	tree := gotemplate.New("sql")
	tree.Mode = gotemplate.SkipFuncCheck
	if _, err := tree.Parse(t.S, "", "", map[string]*gotemplate.Tree{}); err != nil || tree.Root == nil {
		return t // the SQL's own parser will point at the first tag
	}
	w := goWriter{in: t}
	w.list(tree.Root)
	written := w.out.Text()
	return &written
}

type goWriter struct {
	in  *text.Text
	out text.Builder
}

// tag writes a tag that stands for the action around a node.
func (w *goWriter) tag(at gotemplate.Node, tag string) {
	inside := int(at.Position())
	start := max(0, strings.LastIndex(w.in.S[:inside], "{{"))
	end := inside + strings.Index(w.in.S[inside:], "}}") + len("}}")
	w.out.Put(tag, w.in.Span(int32(start), int32(end)))
}

func (w *goWriter) list(list *gotemplate.ListNode) {
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *gotemplate.TextNode:
			w.out.Copy(w.in, int(n.Pos), int(n.Pos)+len(n.Text))
		case *gotemplate.ActionNode:
			if len(n.Pipe.Decl) > 0 {
				w.tag(n, "{% set "+goValue(n.Pipe.Decl[0])+" = "+goValue(n.Pipe)+" %}")
			} else {
				w.tag(n, "{{ "+goValue(n.Pipe)+" }}")
			}
		case *gotemplate.IfNode:
			w.block(&n.BranchNode, "{% if "+goValue(n.Pipe)+" %}", "{% endif %}")
		case *gotemplate.WithNode:
			w.block(&n.BranchNode, "{% if "+goValue(n.Pipe)+" %}{% set item = "+goValue(n.Pipe)+" %}", "{% endif %}")
		case *gotemplate.RangeNode:
			w.block(&n.BranchNode, goLoop(n.Pipe), "{% endfor %}")
		case *gotemplate.TemplateNode:
			w.tag(n, "{% include "+strconv.Quote(n.Name)+" %}")
		}
	}
}

func (w *goWriter) block(n *gotemplate.BranchNode, head, end string) {
	w.tag(n, head)
	w.list(n.List)
	if n.ElseList != nil {
		w.tag(n, "{% else %}")
		w.list(n.ElseList)
	}
	w.tag(n, end)
}

// goLoop writes the head of range, range $v := or range $i, $v :=.
func goLoop(pipe *gotemplate.PipeNode) string {
	head := "{% for item in " + goValue(pipe) + " %}"
	if names := pipe.Decl; len(names) > 0 {
		head += "{% set " + goValue(names[len(names)-1]) + " = item %}"
	}
	if len(pipe.Decl) == 2 {
		head += "{% set " + goValue(pipe.Decl[0]) + " = loop.index0 %}"
	}
	return head
}

func goValue(n gotemplate.Node) string {
	switch n := n.(type) {
	case *gotemplate.PipeNode:
		var piped []string
		for _, command := range n.Cmds {
			piped = []string{goCommand(command, piped)}
		}
		return piped[0]
	case *gotemplate.DotNode:
		return "item"
	case *gotemplate.FieldNode, *gotemplate.VariableNode:
		return strings.TrimLeft(n.String(), "$.")
	case *gotemplate.StringNode:
		return strconv.Quote(n.Text)
	}
	return n.String()
}

var goOperators = map[string]string{"and": " and ", "or": " or ", "lt": " < ", "le": " <= ", "gt": " > ", "ge": " >= "}

// goCommand writes a value or a call. What is piped into a call is its last argument.
func goCommand(command *gotemplate.CommandNode, piped []string) string {
	name := goValue(command.Args[0])
	var args []string
	for _, arg := range command.Args[1:] {
		args = append(args, goValue(arg))
	}
	args = append(args, piped...)
	switch {
	case len(args) == 0:
		return name
	case goOperators[name] != "":
		return "(" + strings.Join(args, goOperators[name]) + ")"
	case name == "not":
		return "(not " + args[0] + ")"
	case name == "eq" && len(args) > 1:
		return goEquals(args[0], args[1:])
	case name == "ne" && len(args) == 2:
		return "(not " + goEquals(args[0], args[1:]) + ")"
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// goEquals compares a flag as text, since that is what the configuration gives.
func goEquals(value string, others []string) string {
	tests := make([]string, len(others))
	for i, other := range others {
		tests[i] = value + " == " + other
		if other == "true" || other == "false" {
			tests[i] = "(" + value + "|string|lower) == '" + other + "'"
		}
	}
	return "(" + strings.Join(tests, " or ") + ")"
}
