package keypath

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text, want string
		exact      bool
	}{
		{"$", "", true},
		{"$.user.Phone", "$.user.Phone", true},
		{`$['a']["b c"]."d.e"`, "$.a['b c']['d.e']", true},
		{"$.items[0].sku", "$.items[0].sku", true},
		{"$.[*].a.*", "$[*].a[*]", true},
		{"$.a[last]", "$.a[*]", true},
		{"$.a..b", "$.a", false},
		{"$**.b", "", false},
		{"$.a[?(@.x)]", "$.a", false},
		{"user", "", false},
	} {
		if got, exact := Parse(c.text); got.String() != c.want || exact != c.exact {
			t.Errorf("Parse(%q) = %q, %v; want %q, %v", c.text, got, exact, c.want, c.exact)
		}
	}
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b, restA, restB Path
		ok                 bool
	}{
		{"", ".a", "", ".a", true},
		{".a.b", ".a", ".b", "", true},
		{".a", ".ab", "", "", false},
		{".a", ".A", "", "", false},
		{"[*].x", "[2]", ".x", "", true},
		{"[1]", ".1", "", "", true},
		{"['a.b']", ".a", "", "", false},
	} {
		if restA, restB, ok := Overlap(c.a, c.b); restA != c.restA || restB != c.restB || ok != c.ok {
			t.Errorf("Overlap(%q, %q) = %q, %q, %v", c.a, c.b, restA, restB, ok)
		}
	}
}

func TestJoinIsBounded(t *testing.T) {
	deep := Path(strings.Repeat(".a", maxDepth))
	if got, ok := deep.Join(".b"); ok || got != deep {
		t.Errorf("got %q, %v", got, ok)
	}
}

func FuzzKeyRoundTrips(f *testing.F) {
	for _, seed := range []string{"a", "", "it's", `a\`, "a.b[0]", "电话"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		Parse(name)
		path := Key(name) + ".z"
		parsed, exact := Parse(path.String())
		step, rest := parsed.Cut()
		if got, _ := step.Name(); !exact || got != name || rest != ".z" {
			t.Errorf("%q came back as %q, then %q", name, got, rest)
		}
	})
}
