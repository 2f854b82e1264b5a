package dialect

import (
	goast "go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// mayName lists the files in which a dialect's name means something else, or is published.
var mayName = []string{
	"parser/internal/program/frame/", // the API of Spark, in which "spark" and "hive" name a library and a format

	"internal/sql/dialect/",
	"parser/parser.go",                      // the public constants
	"iqlbridge/internal/sqlgen/engine.go",   // engines that SQL is run on
	"internal/cli/rowinput.go",              // the same, as flags
	"internal/cli/bx_compile.go",            // the same
	"iqlbridge/program.go",                  // the same
	"iqlbridge/internal/bx/",                // the same
	"iqlbridge/internal/dataset/dataset.go", // the scheme of a URL
	"internal/testkit/",                     // the same, in tests
	"masking/ranger.go",                     // the name of a Ranger service
	"internal/cli/mask_ranger.go",           // the same, as a flag
	"parser/internal/host/job/oozie.go",     // the names of actions
	"internal/sql/catalog/engine.go",        // engines in JDBC URLs
	"parser/internal/host/notebook/",        // the names of magics
	"parser/internal/host/shell/shell.go",   // words that make a script worth reading
	"parser/internal/host/shell/program.go", // the names of launchers
	"parser/internal/host/dbt/target.go",    // the names of dbt's adapters
	"parser/internal/host/dbt/warehouse.go", // the same
}

// namedDialect returns the dialect that a node names, as a string or as a public constant, or "".
func namedDialect(node goast.Node) string {
	switch n := node.(type) {
	case *goast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil && Find(ast.Dialect(text)) != nil {
			return text
		}
	case *goast.SelectorExpr:
		if pkg, ok := n.X.(*goast.Ident); ok && pkg.Name == "parser" && Find(ast.Dialect(strings.ToLower(n.Sel.Name))) != nil {
			return n.Sel.Name
		}
	}
	return ""
}

func TestNoDialectIsNamedOutsideItsSpec(t *testing.T) {
	module := os.DirFS("../../..")
	checked := 0
	err := fs.WalkDir(module, ".", func(name string, _ fs.DirEntry, err error) error {
		exempt := slices.ContainsFunc(mayName, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if err != nil || exempt || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		content, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, content, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		goast.Inspect(file, func(node goast.Node) bool {
			if named := namedDialect(node); named != "" {
				t.Errorf("%s names %s; give its Spec a field for what differs", positions.Position(node.Pos()), named)
			}
			return true
		})
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestEachSpecIsComplete(t *testing.T) {
	for _, spec := range All {
		if Find(spec.Name) != spec || Find(spec.Family) == nil {
			t.Errorf("%s is listed twice, or its family is not listed", spec.Name)
		}
		if spec.Title == "" || spec.Quoting.NameQuote == "" || spec.Quoting.Escapes == nil || spec.Names.DefaultDatabase == "" || spec.Binding.ValuesPrefix == "" {
			t.Errorf("%s lacks a title, its quoting, a default database or the names of VALUES", spec.Name)
		}
	}
}
