package parser_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser"
)

// TestGolden runs the cases in testdata/golden. Each takes file=NAME, dialect=NAME and any NAME=VALUE of a variable.
//
//	outline  each statement with its place, its tables and the variables left in it
//	spans    each node with the text that it covers
//	errors   the diagnostics of each line, read as a file of its own
func TestGolden(t *testing.T) {
	datadriven.Walk(t, "testdata/golden", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			name, opts := "job.sql", parser.Options{Vars: map[string]parser.Variable{}}
			for _, arg := range d.CmdArgs {
				switch arg.Key {
				case "file":
					name = arg.Vals[0]
				case "dialect":
					opts.Dialect = parser.Dialect(arg.Vals[0])
				default:
					opts.Vars[arg.Key] = parser.Variable{Value: arg.Vals[0]}
				}
			}
			var out strings.Builder
			switch d.Cmd {
			case "outline":
				out.WriteString(outline(parse(name, d.Input, opts)))
			case "spans":
				spans(&out, parse(name, d.Input, opts))
			case "errors":
				for line := range strings.Lines(d.Input) {
					fmt.Fprintln(&out, strings.TrimSpace(line))
					carets(&out, parse(name, line, opts))
				}
			default:
				t.Fatalf("unknown command %s", d.Cmd)
			}
			return out.String()
		})
	})
}

func parse(name, content string, opts parser.Options) *ast.Script {
	return ast.Open(ast.Handle(*parser.Parse(name, []byte(content), opts)))
}

// walk visits each node that a pointer leads to, parents first.
func walk(v reflect.Value, depth int, visit func(node ast.Node, depth int)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return
		}
		if node, ok := v.Interface().(ast.Node); ok && v.Kind() == reflect.Pointer {
			visit(node, depth)
			depth++
		}
		walk(v.Elem(), depth, visit)
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), depth, visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), depth, visit)
		}
	}
}

func kindOf(node ast.Node) string { return reflect.TypeOf(node).Elem().Name() }

func spans(out *strings.Builder, script *ast.Script) {
	walk(reflect.ValueOf(script.Units), 0, func(node ast.Node, depth int) {
		fmt.Fprintf(out, "%*s%s «%s»\n", 2*depth, "", kindOf(node), strings.ReplaceAll(script.File.Slice(node.Range()), "\n", "⏎"))
	})
}

func carets(out *strings.Builder, script *ast.Script) {
	for _, d := range script.Diagnostics {
		fmt.Fprintf(out, "%*s^ %s: %s", d.Column-1, "", d.Code, d.Message)
		if d.Help != "" {
			fmt.Fprintf(out, " (%s)", d.Help)
		}
		out.WriteByte('\n')
	}
}

func outline(script *ast.Script) string {
	var out strings.Builder
	for _, unit := range script.Units {
		fmt.Fprintln(&out, strings.TrimSpace(string(unit.Dialect)+" "+unit.Database))
		for _, statement := range unit.Statements {
			line, column := script.File.Position(statement.Range().Start)
			fmt.Fprintf(&out, "  %d:%d %s\n", line, column, strings.Join(describe(statement), " "))
		}
	}
	for _, run := range script.Runs {
		fmt.Fprintf(&out, "runs %s %s\n", run.Path, values(run))
	}
	for _, d := range script.Diagnostics {
		message, _, _ := strings.Cut(d.Message, ";")
		fmt.Fprintf(&out, "%d:%d %s: %s\n", d.Line, d.Column, d.Code, message)
	}
	return out.String()
}

func describe(statement ast.Statement) []string {
	words := []string{kindOf(statement)}
	for _, table := range statement.Mentions() {
		name := strings.TrimPrefix(table.Database+"."+table.Name, ".")
		if table.Guessed {
			name += "?"
		}
		words = append(words, name)
	}
	switch s := statement.(type) {
	case *ast.Use:
		words = append(words, s.Database)
	case *ast.Failed:
		if s.AnyTable {
			words = append(words, "or any table")
		}
	case *ast.CreateTable:
		for _, c := range s.Columns {
			words = append(words, c.Name.Name+":"+c.Type.String())
		}
		for _, c := range s.PartitionBy {
			words = append(words, "partition:"+c.Name.Name)
		}
	}
	walk(reflect.ValueOf(statement), 0, func(node ast.Node, _ int) {
		if template, ok := node.(*ast.Template); ok {
			words = append(words, parts(template.Parts))
		} else if literal, ok := node.(*ast.Literal); ok && literal.Kind == ast.String {
			words = append(words, "'"+literal.Value+"'")
		}
	})
	return words
}

// parts writes a run date as <pattern months days>, and any other variable as <name> or <name e.g. value>.
func parts(list []ast.TemplatePart) string {
	var out strings.Builder
	for _, part := range list {
		switch date := part.RunDate; {
		case part.Variable == "":
			out.WriteString(part.Text)
		case date != nil:
			offset := strings.NewReplacer(" +0m", "", " +0d", "").Replace(fmt.Sprintf(" %+dm %+dd", date.OffsetMonths, date.OffsetDays))
			out.WriteString("<" + date.Pattern + offset + ">")
		case part.Text != "":
			out.WriteString("<" + part.Variable + " e.g. " + part.Text + ">")
		default:
			out.WriteString("<" + part.Variable + ">")
		}
	}
	return out.String()
}

func values(run ast.Invocation) string {
	shown := map[string]string{}
	for name, value := range run.Values {
		shown[name] = parts(value)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", strings.TrimPrefix(fmt.Sprint(shown), "map"), run.Dialect, run.Database))
}
