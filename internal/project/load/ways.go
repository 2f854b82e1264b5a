package load

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser"
)

// This file bounds the ways in which a program is run, which multiply along a chain of scripts.

// leastWays is how many runs a program may always have. A larger repository allows as many as it has written.
const leastWays = 500

func (links Links) count() (n int) {
	for _, list := range links {
		n += len(list)
	}
	return n
}

// joinWays leaves each caller one run of a program that has too many, with the values on which its runs agree.
func (links Links) joinWays(most int) {
	ways := links.countWays()
	hasTooMany := func(file string) bool { return ways[file] > most }
	for caller, list := range links {
		var kept []Link
		joined := map[string]int{} // positions in kept
		for _, link := range list {
			run := open(link.Run)
			if run.Kind != ast.RunsProgram || !slices.ContainsFunc(link.Files, hasTooMany) {
				kept = append(kept, link)
				continue
			}
			valueless := run
			valueless.Values, valueless.Args = nil, nil
			key := keyOf(valueless)
			if i, seen := joined[key]; seen {
				kept[i].Run = parser.Run(ast.WrapInvocation(agreed(open(kept[i].Run), run)))
			} else {
				joined[key], kept = len(kept), append(kept, link)
			}
		}
		links[caller] = kept
	}
}

// countWays counts the different runs of each program.
func (links Links) countWays() map[string]int {
	type way struct{ file, run string }
	ways, seen := map[string]int{}, map[way]bool{}
	for _, list := range links {
		for _, link := range list {
			if open(link.Run).Kind != ast.RunsProgram {
				continue
			}
			key := keyOf(open(link.Run))
			for _, file := range link.Files {
				if !seen[way{file, key}] {
					seen[way{file, key}] = true
					ways[file]++
				}
			}
		}
	}
	return ways
}

func keyOf(run ast.Invocation) string {
	key, _ := json.Marshal(run) // plain data, which cannot fail
	return string(key)
}

// agreed gives a run in which each value and argument that differs between two is unknown.
func agreed(a, b ast.Invocation) ast.Invocation {
	values := map[string][]ast.TemplatePart{}
	maps.Copy(values, a.Values)
	maps.Copy(values, b.Values)
	for name := range values {
		if !reflect.DeepEqual(a.Values[name], b.Values[name]) {
			values[name] = []ast.TemplatePart{{Variable: name}}
		}
	}
	a.Values, a.Partial = values, true
	if len(a.Args) != len(b.Args) {
		a.Args, a.ArgsUnknown = nil, true
	}
	a.Args = slices.Clone(a.Args)
	for i := range a.Args {
		if !reflect.DeepEqual(a.Args[i], b.Args[i]) {
			a.Args[i] = []ast.TemplatePart{{Variable: strconv.Itoa(i + 1)}}
		}
	}
	return a
}
