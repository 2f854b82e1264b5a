package graph

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

func TestIndexesAgreeWithMatchingEveryPair(t *testing.T) {
	names := func(t *rapid.T, pieces ...string) []string {
		name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5), func(parts []string) string { return strings.Join(parts, "") })
		return slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(name, 0, 30).Draw(t, "names"))))
	}
	rapid.Check(t, func(t *rapid.T) {
		tables := names(t, "a", "b", "_", "é", "*")
		unresolved := slices.DeleteFunc(names(t, "a", "b", "_", "é", "*", "${x}", "${y}"), func(name string) bool { return !catalog.Unresolved(name) })
		byTable, byName := newNameIndex(unresolved), newTableIndex(tables)
		wantNames := map[string][]string{}
		for _, name := range unresolved {
			matches := regexp.MustCompile("^" + strings.NewReplacer(`\$\{x\}`, ".*", `\$\{y\}`, ".*").Replace(regexp.QuoteMeta(name)) + "$").MatchString
			want := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return !matches(table) })
			if got := byName.matching(name); !slices.Equal(got, want) {
				t.Fatalf("%s may be %q, want %q", name, got, want)
			}
			for _, table := range want {
				if !catalog.CouldBeAnything(name) {
					wantNames[table] = append(wantNames[table], name)
				}
			}
		}
		for _, table := range tables {
			if got := byTable.matching(table); !slices.Equal(got, wantNames[table]) {
				t.Fatalf("%s may be named %q, want %q", table, got, wantNames[table])
			}
		}
	})
}

func TestSearchFindsShortestPaths(t *testing.T) {
	successors := map[string][]string{"a": {"c", "b"}, "b": {"d", "a"}, "c": {"e"}, "e": {"d"}, "x": {"a"}}
	search := NewSearch("a")
	search.Order = strings.Compare
	var order []string
	for n := range search.Nodes {
		order = append(order, n)
		search.Add(successors[n]...)
	}
	if got := strings.Join(order, ""); got != "abcde" {
		t.Errorf("visited %s", got)
	}
	if got := strings.Join(search.Path("d"), ""); got != "abd" || search.Depths["d"] != 2 || search.Path("x") != nil {
		t.Errorf("the path to d is %s, at depth %d", got, search.Depths["d"])
	}
}
