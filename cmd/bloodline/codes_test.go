package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	codeName = regexp.MustCompile(`^[cC]ode([A-Z]|$)`)
	codeText = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)
	codeRow  = regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|")
)

func TestTheTableOfCodesIsWhole(t *testing.T) {
	page, err := os.ReadFile("../../docs/diagnostics.md")
	if err != nil {
		t.Fatal(err)
	}
	reported := reportedCodes(t)
	for _, row := range codeRow.FindAllStringSubmatch(string(page), -1) {
		if !reported[row[1]] {
			t.Errorf("docs/diagnostics.md lists %s twice, or nothing reports it", row[1])
		}
		delete(reported, row[1])
	}
	for code := range reported {
		t.Errorf("docs/diagnostics.md does not list %s", code)
	}
}

// reportedCodes finds each text that is given to a constant, field or parameter which is named as a code.
func reportedCodes(t *testing.T) map[string]bool {
	codes := map[string]bool{}
	note := func(name, value ast.Expr) {
		literal, ok := value.(*ast.BasicLit)
		if !ok || !codeName.MatchString(lastName(name)) {
			return
		}
		if text, _ := strconv.Unquote(literal.Value); codeText.MatchString(text) {
			codes[text] = true
		}
	}
	for _, files := range sourceByFolder(t) {
		parameters := parametersByFunction(files)
		for _, file := range files {
			ast.Inspect(file, func(node ast.Node) bool {
				switch n := node.(type) {
				case *ast.ValueSpec:
					for i := range min(len(n.Names), len(n.Values)) {
						note(n.Names[i], n.Values[i])
					}
				case *ast.AssignStmt:
					for i := range min(len(n.Lhs), len(n.Rhs)) {
						note(n.Lhs[i], n.Rhs[i])
					}
				case *ast.KeyValueExpr:
					note(n.Key, n.Value)
				case *ast.CallExpr:
					for _, names := range parameters[lastName(n.Fun)] {
						for i := range min(len(names), len(n.Args)) {
							note(names[i], n.Args[i])
						}
					}
				}
				return true
			})
		}
	}
	return codes
}

// sourceByFolder parses the module's Go files, less its tests.
func sourceByFolder(t *testing.T) map[string][]*ast.File {
	folders := map[string][]*ast.File{}
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		folders[filepath.Dir(path)] = append(folders[filepath.Dir(path)], file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return folders
}

// parametersByFunction gives the names of the string parameters of each function or method. Any other is "_".
func parametersByFunction(files []*ast.File) map[string][][]*ast.Ident {
	parameters := map[string][][]*ast.Ident{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok {
				continue
			}
			var names []*ast.Ident
			for _, field := range function.Type.Params.List {
				for _, name := range field.Names {
					if lastName(field.Type) != "string" {
						name = ast.NewIdent("_")
					}
					names = append(names, name)
				}
			}
			parameters[function.Name.Name] = append(parameters[function.Name.Name], names)
		}
	}
	return parameters
}

// lastName gives "c" for c and for a.b.c.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
