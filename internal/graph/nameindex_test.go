package graph

import (
	"fmt"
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
		byTable := newNameIndex(unresolved)
		wantNames := map[string][]string{}
		for _, name := range unresolved {
			matches := regexp.MustCompile("^" + strings.NewReplacer(`\$\{x\}`, ".*", `\$\{y\}`, ".*").Replace(regexp.QuoteMeta(name)) + "$").MatchString
			want := slices.DeleteFunc(slices.Clone(tables), func(table string) bool { return !matches(table) })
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

func TestEndIndexLeavesOutNoNameThatMayBeTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "é", "${x}"}), 1, 3), func(parts []string) string { return strings.Join(parts, "") })
		name := rapid.Map(rapid.SliceOfN(part, 1, 3), func(parts []string) string { return strings.Join(parts, ".") })
		names := rapid.SliceOfN(name, 20, 60).Draw(t, "names")
		index := newEndIndex(names)
		for _, one := range names {
			found := index.candidates(catalog.ParseName(one))
			for _, other := range names {
				if catalog.ParseName(one).MayBe(catalog.ParseName(other)) && !slices.Contains(found, other) {
					t.Fatalf("%s may be %s, which is not among %q", one, other, found)
				}
			}
		}
	})
}

func TestEndIndexNarrowsByAnyEnd(t *testing.T) {
	for _, shape := range []string{"d.t%d_${day}", "${db}.t%d", "${db}.t%d_${day}", "${env}_d%d.${t}"} {
		var names []string
		for i := range 900 {
			names = append(names, fmt.Sprintf(shape, 100+i))
		}
		if got := newEndIndex(names).candidates(catalog.ParseName(names[7])); !slices.Equal(got, names[7:8]) {
			t.Errorf("%s has %d candidates", names[7], len(got))
		}
	}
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
