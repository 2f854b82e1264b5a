// Package iqlbridge reads two kinds of data integration that are not SQL: HDM
// schemas with the IQL pathways that transform them (.iql), and BX programs that
// define updatable views (.bx).
//
// [Parse] lowers either to a script that is planned and traced like any SQL file.
// [LoadPathways] gives a file to evaluate, trace, check and reverse, and
// [LoadProgram] one to derive queries from and compile to triggers.
//
// [Account] and [Why] follow rows through the plans of SQL, IQL and BX alike: where
// each input row went, and where an output row came from.
package iqlbridge

import (
	"path/filepath"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/bx"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/hdm"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
	"github.com/bloodline-sql/bloodline/parser"
)

// Error is a fault in a file or in a query. Any other error is one of the data or of an argument.
type Error struct {
	// Diagnostics are in order of place, and at least one is an error.
	Diagnostics []parser.Diagnostic
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}

// published turns a fault at a place into an *Error.
func published(err error) error {
	if diagnostic, ok := iql.Diagnostic(err); ok {
		return &Error{[]parser.Diagnostic{diagnostic}}
	}
	return err
}

// ParseOptions say how to lower a file.
type ParseOptions struct {
	// PutEdges adds to a BX program the writes that run from each view back to its sources.
	PutEdges bool
	// Vars are the variables of a pathway's SQL extents.
	Vars map[string]parser.Variable
}

// Handles reports whether a file is one for [Parse], going by its name.
func Handles(name string) bool { return hasExtension(name, ".iql") || hasExtension(name, ".bx") }

func hasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}

// Parse lowers a file to a SQL script whose spans lie in that file. A name that ends in .bx
// is a BX program's, and any other a pathway's. Parse never fails: a file with errors
// becomes one failed statement that may touch any table.
func Parse(name string, content []byte, opts ParseOptions) *parser.Script {
	file, diagnostics := decode(name, content)
	var statements []ast.Statement
	if diagnostics == nil {
		statements, diagnostics = lower(file, opts)
	}
	tree := sqlpart.Script(file, statements, diagnostics)
	if source.HasError(diagnostics) {
		tree = sqlpart.Rejected(file, diagnostics)
	}
	script := parser.Script(ast.Wrap(tree))
	return &script
}

func lower(file *source.File, opts ParseOptions) ([]ast.Statement, []source.Diagnostic) {
	if hasExtension(file.Name, ".bx") {
		program, diagnostics := bx.Load(file)
		if program == nil {
			return nil, diagnostics
		}
		return program.Lower(opts.PutEdges), diagnostics
	}
	model, diagnostics := hdm.Load(file, opts.Vars)
	if model == nil {
		return nil, diagnostics
	}
	return model.Lower()
}

// decode gives diagnostics only if the content is not text.
func decode(name string, content []byte) (*source.File, []source.Diagnostic) {
	text, err := textfile.Decode(content)
	file := source.NewFile(name, text)
	if err != nil {
		return file, []source.Diagnostic{file.Locate(source.Diagnostic{Severity: source.Error, Code: source.CodeSyntax, Message: err.Error()})}
	}
	return file, nil
}
