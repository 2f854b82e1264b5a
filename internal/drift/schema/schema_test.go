package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
)

func profileOf(documents string, overrides map[string]bool) *Profile {
	profile := NewProfile(nil, overrides)
	reader := document.NewReader("x.txt", strings.NewReader(documents), document.Options{})
	for doc, err := reader.Next(); !errors.Is(err, io.EOF); doc, err = reader.Next() {
		if err == nil {
			profile.Add(doc)
		}
	}
	return profile
}

func lines(count int, line func(i int) string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}

func outline(g *Graph) string {
	var out []string
	g.Walk(func(path string, n *Node) {
		line := fmt.Sprintf("%s %s %s %.2g %s %s", path, n.Type(), n.Presence(), n.Present.Share(), n.Siblings(), n.Identifier)
		if n.Repeats.Held {
			line += " repeats"
		}
		out = append(out, strings.Join(strings.Fields(line), " "))
	})
	return strings.Join(out[1:], "; ")
}

// word spells a number in letters, so that it does not look like an id.
func word(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

var learnCases = []struct{ name, documents, want string }{
	{"JSON", `{"a":1,"b":[{"id":1},{"id":2}],"c":null,"m":[[1]]} {"a":1.5,"b":[],"c":"x","d":true,"m":[[2]]}`,
		"$.a number mandatory 1; $.b object mandatory 1 unordered id repeats; $.b[*].id integer mandatory 1; " +
			"$.c string|null mandatory 1; $.d boolean optional 0.5; $.m array mandatory 1 unordered repeats; $.m[*] integer mandatory 1 repeats"},
	{"XML", `<a k="1"><b>x</b><b>y</b><c><d/><e/></c></a><a><b>z</b><c><e/><d/></c></a>`,
		"$.a object mandatory 1 ordered; $.a.@k integer optional 0.5; $.a.b string mandatory 1 repeats; " +
			"$.a.c object mandatory 1 unordered; $.a.c.d null mandatory 1; $.a.c.e null mandatory 1"},
	{"a long list has one vote", `{"l":[` + strings.Repeat("{},", 99) + `{}]}` + strings.Repeat(`{"l":[{"a":1}]}`, 19),
		"$.l object mandatory 1 unordered repeats; $.l[*].a integer mandatory 0.95"},
	{"entry errors", strings.Repeat(`{"a":1}`, 98) + `{"a":"1"}{"b":1}`, "$.a integer mandatory 0.99; $.b integer rare 0.01"},
	{"ids as keys", lines(30, func(i int) string { return fmt.Sprintf(`{"m":{"%d":{"n":1},"%d":{"n":2}}}`, 1000+i, 2000+i) }),
		"$.m object mandatory 1 map; $.m.* object mandatory 1 unordered; $.m.*.n integer mandatory 1"},
	{"endless words as keys", lines(5000, func(i int) string { return `{"m":{"` + word(i) + `":1}}` }),
		"$.m object mandatory 1 map; $.m.* integer mandatory 1"},
	{"fixed numbered keys", strings.Repeat(`{"200":1,"404":1,"500":1}`, 5),
		"$.200 integer mandatory 1; $.404 integer mandatory 1; $.500 integer mandatory 1"},
}

func TestLearn(t *testing.T) {
	for _, c := range learnCases {
		if got := outline(profileOf(c.documents, nil).Learn(DefaultThresholds())); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestOverridesDecideMaps(t *testing.T) {
	g := profileOf(`{"a":{"x":1},"b":{"101":1,"102":1,"103":1}}`, map[string]bool{"$.a": true, "$.b": false}).Learn(DefaultThresholds())
	if !g.Root.Children["a"].IsMap() || g.Root.Children["b"].IsMap() {
		t.Errorf("got %s", outline(g))
	}
}

func TestStrayKeysTakeBoundedRoom(t *testing.T) {
	profile := profileOf(lines(20_000, func(i int) string { return `{"a":1,"b":2,"` + word(i+100) + `":3}` }), nil)
	g := profile.Learn(DefaultThresholds())
	if size := profile.Root.size(); size > 2*crowd || profile.Overflowed || g.Root.IsMap() || !g.Root.Children["a"].Mandatory {
		t.Errorf("%d nodes; overflowed %t; map %t", size, profile.Overflowed, g.Root.IsMap())
	}
}

func TestBaselineHoldsNoValues(t *testing.T) {
	file, err := profileOf(strings.Repeat(`{"mail":"kim@example.com","pin":7391}`, 9), nil).Learn(DefaultThresholds()).Encode()
	if err != nil || bytes.Contains(file, []byte("kim")) || bytes.Contains(file, []byte("7391")) {
		t.Errorf("%s %v", file, err)
	}
}

func TestVersion1BaselineOpens(t *testing.T) {
	file, err := os.ReadFile("../../../fixtures/drift/v1/baseline.json")
	if err != nil {
		t.Fatal(err)
	}
	g, err := Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	order := g.Root.Children["order"]
	if g.Record != "order" || !order.Order.Precedes("placed", "line") || order.Children["note"].Presence() != optional ||
		!order.Children["line"].Repeats.Held || order.Children["line"].Identifier != "@sku" {
		t.Errorf("got %s", outline(g))
	}
	for edit, want := range map[[2]string]string{
		{`"version":1`, `"version":3`}:       "upgrade bloodline",
		{`drift baseline`, `other`}:          "not a bloodline drift baseline",
		{`"optional"`, `"sometimes"`}:        `node $.order.note: presence "sometimes"`,
		{`"integer"`, `"int"`}:               `there is no type "int"`,
		{`"share":1`, `"share":7`}:           "out of range",
		{`"$.order.note"`, `"$.other.note"`}: "its parent is not listed",
		{`"repeatable"`, `"repeating"`}:      `unknown field "repeating"`,
		{"\n]}", "\n"}:                       "line 12",
	} {
		if _, err := Decode(bytes.Replace(file, []byte(edit[0]), []byte(edit[1]), 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", edit, err, want)
		}
	}
}

// FuzzFile checks that whatever is learned can be written and read back unchanged.
func FuzzFile(f *testing.F) {
	for _, c := range learnCases {
		f.Add(c.documents[:min(len(c.documents), 300)])
	}
	f.Add(`{"":1,"*":{"a'b\\":[[],[{"x.y":1}]]}}`)
	f.Fuzz(func(t *testing.T, documents string) {
		learned := profileOf(documents, nil).Learn(DefaultThresholds())
		file, err := learned.Encode()
		if err != nil {
			t.Fatal(err)
		}
		reopened, err := Decode(file)
		if err != nil {
			t.Fatalf("%v\n%s", err, file)
		}
		var want, got []string
		learned.Walk(func(path string, n *Node) { want = append(want, path, n.Type(), n.Presence(), n.Siblings()) })
		reopened.Walk(func(path string, n *Node) { got = append(got, path, n.Type(), n.Presence(), n.Siblings()) })
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	})
}
