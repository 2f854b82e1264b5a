package program

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file follows a file of SQL through the calls by which Scala and Java read it.

var (
	// fileOpeners take a path, or the name of a resource.
	fileOpeners = strings.Fields("fromFile fromResource getResourceAsStream getResource File FileInputStream FileReader")
	// fileWrappers take an open file, and give it or its content in another form.
	fileWrappers = strings.Fields(`fromFile fromInputStream fromURL readString readAllBytes readAllLines readFileToString toString String
		FileInputStream FileReader InputStreamReader BufferedReader`)
)

// opensFile reports whether a call gives a file of SQL, or its content.
func opensFile(call *pyeval.Call) bool {
	first := call.Arg(0)
	if first.Is(pyeval.File) {
		return slices.Contains(fileWrappers, call.Method)
	}
	isPath := strings.HasSuffix(call.Path, "Paths.get") || strings.HasSuffix(call.Path, "Path.of")
	return (isPath || slices.Contains(fileOpeners, call.Method)) && host.IsSQLFile(first.Str())
}

func (r *Reader) jvmFile(given *pyeval.Value, call *pyeval.Call) *pyeval.Value {
	if given.Is(pyeval.File) {
		return given
	}
	name := given.Text
	if strings.Contains(call.Method, "Resource") && strings.HasPrefix(name.S, "/") { // that is the root of the resources, not of the disk
		name = name.Slice(1, len(name.S))
	}
	return &pyeval.Value{Kind: pyeval.File, Text: r.located(name)}
}
