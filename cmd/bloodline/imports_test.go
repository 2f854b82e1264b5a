package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/bloodline-sql/bloodline/"

// layers lists folders from the bottom up. A package may import only from its own layer or a lower one.
var layers = [][]string{
	{"internal/base"},
	{"internal/sql"},
	{"internal/analysis", "parser"},
	{"internal/graph", "plan"},
	{"iqlbridge", "lineage"},
	{"internal/export", "internal/project"},
	{"internal/governance", "lineage/scan"},
	{"internal/drift", "internal/gate", "masking", "tags", "ttl"},
	{"internal/unused"},
	{"internal/explorer"},
	{"internal/cli"},
	{"cmd"},
	{"internal/testkit"}, // last, so that only tests can import it
}

// placeOf gives the deepest listed folder that holds a package, and its layer.
func placeOf(pkg string) (folder string, layer int) {
	for i, folders := range layers {
		for _, candidate := range folders {
			if strings.HasPrefix(pkg+"/", candidate+"/") && len(candidate) > len(folder) {
				folder, layer = candidate, i
			}
		}
	}
	return folder, layer
}

// listed gives a list that `go list` knows, for each package of the module.
func listed(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	lists := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		words := strings.Fields(line)
		lists[words[0]] = words[1:]
	}
	return lists
}

func TestImportsPointDownwards(t *testing.T) {
	imports := listed(t, "Imports")
	used := map[string]bool{}
	for pkg, paths := range imports {
		folder, layer := placeOf(pkg)
		if folder == "" {
			t.Errorf("%s is in no layer; move it, or add its folder to the layers", pkg)
			continue
		}
		used[folder] = true
		for _, path := range paths {
			_, ours := imports[path]
			if _, higher := placeOf(path); ours && higher > layer {
				t.Errorf("%s imports %s, which is in a higher layer", pkg, path)
			}
		}
	}
	for _, folder := range slices.Concat(layers...) {
		if !used[folder] {
			t.Errorf("there is no package in %s", folder)
		}
	}
}

func TestOnlyTheMySQLReaderImportsTiDB(t *testing.T) {
	for name, imports := range listed(t, "Imports") {
		if uses := slices.ContainsFunc(imports, func(path string) bool { return strings.Contains(path, "pingcap") }); uses != (name == "parser/internal/mysql") {
			t.Errorf("%s imports TiDB: %v", name, uses)
		}
	}
}
