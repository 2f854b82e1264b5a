package drift

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/drift/document"
	"github.com/bloodline-sql/bloodline/internal/drift/schema"
)

func summary(changes []Change) string {
	var lines []string
	for _, c := range changes {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(c.Kind, " ", c.Suspected, " ", c.Path, " ", c.To, " ", c.Was, " ", c.Now)), " "))
	}
	return strings.Join(lines, "; ")
}

// TestEachKind also accepts each change, after which the same producer must raise nothing.
func TestEachKind(t *testing.T) {
	for _, format := range []document.Format{document.JSON, document.XML} {
		source := producer{rand.New(rand.NewPCG(1, 1)), format, 0}
		baseline := learn(t, source.documents(event(), 300))
		for _, p := range plants {
			if p.xmlOnly && format != document.XML {
				continue
			}
			changed := event()
			p.apply(changed)
			for _, mode := range []Mode{Periodic, Immediate} {
				outcome := check(t, baseline, mode, source.documents(changed, 120))
				if len(outcome.Changes) != 1 || !p.matches(outcome.Changes[0], format) {
					t.Errorf("%s, %s, %s: got %s", p.name, format, mode, summary(outcome.Changes))
				}
				if again := check(t, reopen(t, outcome.Updated), Periodic, source.documents(changed, 120)); again.Decided() > 0 {
					t.Errorf("%s, %s, %s: once accepted, got %s", p.name, format, mode, summary(again.Changes))
				}
			}
		}
	}
}

// having returns total documents, of which some have the key a.
func having(some, total int) string {
	return strings.Repeat(`{"id":1,"a":1}`, some) + strings.Repeat(`{"id":1}`, total-some)
}

func TestPeriodicBands(t *testing.T) {
	for _, c := range []struct {
		learned, some, total int
		want                 string
	}{
		{1000, 90, 100, ""},
		{1000, 89, 100, "undecided now_optional $.a"},
		{1000, 71, 100, "undecided now_optional $.a"},
		{1000, 70, 100, "now_optional $.a"},
		{1000, 30, 100, "now_optional $.a"},
		{1000, 29, 100, "undecided deleted $.a"},
		{1000, 3, 100, "undecided deleted $.a"},
		{1000, 2, 100, "deleted $.a"},
		{1000, 0, 19, "undecided deleted $.a"},
		{500, 35, 100, ""},
		{500, 95, 100, "now_mandatory $.a"},
		{500, 5, 100, "undecided deleted $.a"},
		{50, 0, 40, ""},
		{50, 0, 400, "deleted $.a"},
		{10, 0, 5000, "undecided deleted $.a"},
		{0, 2, 100, ""},
		{0, 20, 100, "inserted $.a"},
		{0, 5, 5, "undecided inserted $.a"},
	} {
		if got := summary(check(t, learn(t, having(c.learned, 1000)), Periodic, having(c.some, c.total)).Changes); got != c.want {
			t.Errorf("learned at %d‰, now in %d of %d: got %q, want %q", c.learned, c.some, c.total, got, c.want)
		}
	}
}

// numbered writes 100 documents from a template in which # is a different number each time.
func numbered(template string) string {
	var out strings.Builder
	for i := range 100 {
		out.WriteString(strings.ReplaceAll(template, "#", fmt.Sprint(1000+37*i)))
	}
	return out.String()
}

func TestInterpretation(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"unlike values", `{"mail":"u#@x.org"}`, `{"zone":"#-#"}`, "deleted $.mail; inserted $.zone"},
		{"unlike words", `{"colour":"red"}`, `{"status":"new"}`, "deleted $.colour; inserted $.status"},
		{"other numbers", `{"id":#,"population":1#}`, `{"id":#,"area":2#}`, "inserted $.area; deleted $.population"},
		{"the same numbers", `{"population":1#}`, `{"people":1#}`, "renamed $.population $.people"},
		{"two flags", `{"member":true}`, `{"coastal":true}`, "inserted $.coastal; deleted $.member"},
		{"unlike places", `{"a":{"n":#},"b":{}}`, `{"a":{},"b":{"m":#}}`, "deleted $.a.n; inserted $.b.m"},
		{"two renames", `{"user_id":#,"order_id":#}`, `{"orderId":#,"userId":#}`, "renamed $.order_id $.orderId; renamed $.user_id $.userId"},
		{"JSON keys have no order", `{"a":1,"b":2}`, `{"b":2,"a":1}`, ""},
		{"whole numbers are numbers", `{"a":1.5}{"a":2}`, `{"a":2}{"a":3}{"a":0.5}`, ""},
		{"fractions are news", `{"a":1}`, `{"a":1.5}`, "retyped $.a integer number"},
		{"always null", `{"a":"x"}`, `{"a":null}`, "retyped $.a string null"},
		{"new keys of a map", `{"m":{"#":{"n":1}}}`, `{"m":{"9#":{"n":1}}}`, ""},
		{"inside a map", `{"m":{"#":{"n":#}}}`, `{"m":{"#":{"k":#}}}`, "renamed $.m.*.n $.m.*.k"},
		{"renamed map", `{"m":{"#":1}}`, `{"z":{"#":1}}`, "renamed $.m $.z"},
		{"inside nested lists", `{"m":[[{"a":1,"b":"x"}]]}`, `{"m":[[{"a":1}]]}`, "deleted $.m[*][*].b"},
		{"new attribute", `<a><p>5</p></a>`, `<a><p unit="kg">5</p></a>`, "inserted $.a.p.@unit"},
		{"element to attribute", `<a><id>#</id><b/></a>`, `<a id="#"><b/></a>`, "renamed $.a.id $.a.@id"},
		{"never seen together", `<a><x/><b/></a><a><x/><c/></a>`, `<a><x/><c/><b/></a><a><x/><b/></a><a><x/><c/></a>`, ""},
	} {
		for _, mode := range []Mode{Periodic, Immediate} {
			if got := summary(check(t, learn(t, numbered(c.before)), mode, numbered(c.after)).Changes); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", c.name, mode, got, c.want)
			}
		}
	}
}

func TestImmediateKeepsWatching(t *testing.T) {
	stream := having(500, 530) + having(300, 330)
	outcome := check(t, learn(t, having(100, 100)), Immediate, stream)
	if got := summary(outcome.Changes); got != "deleted $.a; inserted $.a; deleted $.a" {
		t.Fatalf("got %s", got)
	}
	if first := outcome.Changes[0]; first.Documents != first.DecidedAt-500 || first.Documents > 20 || first.Posterior < 0.99 {
		t.Errorf("got %s", show(first))
	}
}

func TestStateMakesManyRunsOne(t *testing.T) {
	source := producer{rand.New(rand.NewPCG(2, 2)), document.XML, 0.02}
	baseline, changed := learn(t, source.documents(event(), 300)), event()
	changed.at("user", "mail").name = "contact"
	changed.at("item").shuffled = true
	changed.at("time").value = oneOf("noon")
	insert(1)(changed)
	stream := source.documents(event(), 10) + source.documents(changed, 50)
	var state []byte
	var last Outcome
	for line := range strings.Lines(stream) {
		checker := newChecker(t, baseline, Immediate)
		if state != nil {
			if err := checker.Resume(state); err != nil {
				t.Fatal(err)
			}
		}
		read(t, line, checker.Add)
		last, state = checker.Finish(), must(checker.State(false))(t)
	}
	whole := check(t, baseline, Immediate, stream)
	if summary(last.Changes) != summary(whole.Changes) || whole.Decided() != 4 {
		t.Fatalf("one by one: %s\nat once: %s", summary(last.Changes), summary(whole.Changes))
	}
	for i, change := range whole.Changes {
		if got := last.Changes[i]; got.DecidedAt != change.DecidedAt || !got.Earlier {
			t.Errorf("got %s, want %s", show(got), show(change))
		}
	}
	if err := newChecker(t, learn(t, "<other/>"), Immediate).Resume(state); err == nil {
		t.Error("a state was taken for another baseline")
	}
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	return must(os.ReadFile("../../fixtures/" + name))(t)
}

func TestVersion1StateOpens(t *testing.T) {
	checker := newChecker(t, must(schema.Decode(fixture(t, "drift/v1/baseline.json")))(t), Immediate)
	if err := checker.Resume(fixture(t, "drift/v1/state.json")); err != nil {
		t.Fatal(err)
	}
	// The state holds ten documents of a reorder, and twelve more are too few on their own.
	read(t, strings.Repeat(`<order id="1"><customer>c1</customer><placed>2026-03-02</placed><line sku="S-1"><qty>1</qty></line></order>`, 12), checker.Add)
	if changes := decided(checker.Finish()); len(changes) != 1 || changes[0].Kind != Reordered || changes[0].DecidedAt <= 12 {
		t.Errorf("got %s", show(changes))
	}
}

// FuzzCheck runs any documents against any baseline, and saves and reopens all that results.
func FuzzCheck(f *testing.F) {
	f.Add(`{"a":{"b":[1]},"c":"x"}`, `{"a":[[{"b":1}]],"d":"x"}`)
	f.Add(`<a><b/><c k="1">x</c></a>`, `<a><c><d/></c><b/><b/></a>`)
	f.Fuzz(func(t *testing.T, before, after string) {
		profile := schema.NewProfile(nil, nil)
		source := Source{Files: []string{document.Stdin}, Stdin: strings.NewReader(strings.Repeat(before+"\n", 25))}
		must(source.Read(t.Context(), profile.Add))(t)
		baseline := reopen(t, profile.Learn(schema.DefaultThresholds()))
		for _, mode := range []Mode{Periodic, Immediate} {
			checker := newChecker(t, baseline, mode)
			source.Format, source.Stdin = baseline.Format, strings.NewReader(strings.Repeat(after+"\n", 25)+strings.Repeat(before+"\n", 25))
			must(source.Read(t.Context(), checker.Add))(t)
			reopen(t, checker.Finish().Updated)
			if mode == Immediate {
				if err := newChecker(t, baseline, mode).Resume(must(checker.State(false))(t)); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestOtherDatesOfTheSameRecordsAreNoRename(t *testing.T) {
	outcome := check(t, learn(t, numbered(`{"id":#,"born":"#-01-01"}`)), Periodic, numbered(`{"id":#,"died":"#-06-30"}`))
	if got := summary(outcome.Changes); got != "deleted $.born; inserted $.died" {
		t.Errorf("got %s", got)
	}
}

func TestSmallCountsAreRenamedOnlyToALikeName(t *testing.T) {
	documents := func(key string) string {
		return strings.Repeat(fmt.Sprintf(`{"%[1]s":1}{"%[1]s":2}{"%[1]s":5}`, key), 40)
	}
	for key, want := range map[string]string{"rating": "deleted $.qty; inserted $.rating", "quantity": "renamed $.qty"} {
		if got := summary(check(t, learn(t, documents("qty")), Periodic, documents(key)).Changes); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNumbersOfOverlappingRangesAreNoRename(t *testing.T) {
	documents := func(key string, least, count int) (text string) {
		for i := range 300 {
			text += fmt.Sprintf(`{"%s":%d}`, key, least+i*37%count)
		}
		return text
	}
	for _, count := range []int{50, 100} {
		baseline := learn(t, documents("born", 1900, count))
		if got := summary(check(t, baseline, Periodic, documents("died", 1900+count/5, count)).Changes); got != "deleted $.born; inserted $.died" {
			t.Errorf("other years: got %s", got)
		}
		if got := summary(check(t, baseline, Periodic, documents("year", 1900, count)).Changes); !strings.HasPrefix(got, "renamed $.born") {
			t.Errorf("the same years: got %s", got)
		}
	}
}

func TestValuesOfOneShapeMayStillBeNoRename(t *testing.T) {
	documents := func(format string) (text string) {
		for i := range 90 {
			text += strings.ReplaceAll(format, "#", fmt.Sprint(10+i))
		}
		return text
	}
	for _, test := range []struct{ before, after, want string }{
		{`{"order":"ORD-1#"}`, `{"bill":"INV-1#"}`, "deleted $.order"},
		{`{"order":"ORD-1#"}`, `{"sale":"ORD-2#"}`, "renamed $.order"},
		{`{"sent":"20#-01-02"}`, `{"born":"19#-01-02"}`, "deleted $.sent"},
		{`{"size":{"value":1#,"unit":"km"}}`, `{"mass":{"value":2#,"unit":"kg"}}`, "deleted $.size"},
		{`{"size":{"value":1#,"unit":"km"}}`, `{"length":{"value":2#,"unit":"km"}}`, "renamed $.size"},
		{`{"share":"1#%"}`, `{"growth":"2#%"}`, "deleted $.share"},
		{`{"cost":"$1,1#.50"}`, `{"refund":"$2,2#.50"}`, "deleted $.cost"},
		{`{"mass":1.#e-08}`, `{"width":2.#e-08}`, "deleted $.mass"},
		{`{"tax":0.0}{"tax":0.0}{"tax":1#.5}`, `{"fee":0.0}`, "deleted $.tax"},
	} {
		for _, mode := range []Mode{Periodic, Immediate} {
			if got := summary(check(t, learn(t, documents(test.before)), mode, documents(test.after)).Changes); !strings.Contains(got, test.want) {
				t.Errorf("%s, %s: got %s, want %s", test.after, mode, got, test.want)
			}
		}
	}
}

func TestRandomTokensAreRenamedOnlyIfTheyRecurOrShareAPrefixOrAName(t *testing.T) {
	forms := map[string]func(hash []byte) string{
		"MD5":        func(hash []byte) string { return fmt.Sprintf("%x", hash[:16]) },
		"short hash": func(hash []byte) string { return fmt.Sprintf("%x", hash[:4]) },
		"UUID": func(hash []byte) string {
			return fmt.Sprintf("%x-%x-%x-%x-%x", hash[:4], hash[4:6], hash[6:8], hash[8:10], hash[10:16])
		},
		"base64": base64.StdEncoding.EncodeToString,
		"base32": base32.StdEncoding.EncodeToString,
	}
	for name, form := range forms {
		documents := func(key, prefix, seed string) (text string) {
			for i := range 200 {
				hash := sha256.Sum256(fmt.Append(nil, seed, i))
				text += fmt.Sprintf(`{%q:%q}`, key, prefix+form(hash[:]))
			}
			return text
		}
		for _, test := range []struct{ key, prefix, seed, want string }{
			{"session", "", "new", "deleted $.etag; inserted $.session"},
			{"session", "", "old", "renamed $.etag"},
			{"body_etag", "", "new", "renamed $.etag"},
			{"session", "v1-", "new", "renamed $.etag"},
		} {
			baseline := learn(t, documents("etag", test.prefix, "old"))
			got := summary(check(t, baseline, Periodic, documents(test.key, test.prefix, test.seed)).Changes)
			if !strings.HasPrefix(got, test.want) {
				t.Errorf("%s, %+v: got %s", name, test, got)
			}
		}
		if got := summary(check(t, learn(t, documents("etag", "", "old")), Immediate, documents("session", "", "new")).Changes); strings.Contains(got, "renamed") {
			t.Errorf("%s, at once: got %s", name, got)
		}
	}
}

func TestRunsOfOneOrderRaiseNoAlarm(t *testing.T) {
	forms := []string{"<e><a/><b/><c/></e>", "<e><b/><a/><c/></e>", "<e><c/><b/><a/></e>", "<e><a/><c/><b/></e>"}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 4))
		feed := strings.Repeat(forms[0], 30)
		for range 1 + r.IntN(5) {
			feed += strings.Repeat(forms[r.IntN(len(forms))], 1+r.IntN(1<<r.IntN(9)))
		}
		if outcome := check(t, learn(t, feed), Immediate, feed); outcome.Decided() > 0 {
			t.Errorf("seed %d: got %s", seed, summary(outcome.Changes))
		}
	}
	baseline := learn(t, strings.Repeat(forms[0], 580)+strings.Repeat(forms[1], 20))
	if got := summary(check(t, baseline, Immediate, strings.Repeat(forms[1], 100)).Changes); got != "reordered $.e a, b, c b, a, c" {
		t.Errorf("an order that stays for longer than ever gives %q", got)
	}
}

func TestEachStyleOfTags(t *testing.T) {
	for _, style := range []struct{ record, field, gone string }{
		{"name\tn#\n\n", "city\tc\n", "city"},
		{"name n#\nage 3\n", "city c\n", "city"},
		{"001 #\n245 title\n", "100 author\n", "100"},
		{":20:REF#\n:60F:C\n-\n", ":25:ACC\n", "25"},
		{"Name: n#\n\n", "Zip Code: 1\n", "Zip Code"},
		{"BEGIN:VCARD\nFN:n#\n", "TEL;TYPE=work:1\n", "TEL"},
		{"=001  #\n=245  title\n", "=100  author\n", "100"},
		{"@title t#\n\n", "@year 1\n", "year"},
		{"[TI] t#\n\n", "[AU] a\n", "AU"},
		{"<TITLE>t#\n<YEAR>1\n", "<AUTHOR>a\n", "AUTHOR"},
		{"HDR|#|x\nOBX|2\n", "PID|1\n", "PID"},
		{".I #\n.T\nsome title\n", ".A\nan author\n", "A"},
		{"TY  - BOOK\nTI  - the year\n1999 and after\nER  -\n", "PY  - #\n", "PY"},
	} {
		outcome := check(t, learn(t, numbered(style.field+style.record)), Periodic, numbered(style.record))
		if got := summary(outcome.Changes); !strings.HasPrefix(got, "deleted $.record") || !strings.Contains(got, style.gone) || len(outcome.Changes) != 1 {
			t.Errorf("%q: got %s", style.record, got)
		}
	}
}

func TestMassRename(t *testing.T) {
	documents := func(key string) string {
		var members []string
		for i := range 200 {
			members = append(members, fmt.Sprintf(`"`+key+`":"v%[1]d"`, i))
		}
		return strings.Repeat("{"+strings.Join(members, ",")+"}", 30)
	}
	profile := schema.NewProfile(nil, map[string]bool{"$": false})
	read(t, documents("old_%d"), profile.Add)
	for _, prefix := range []string{"Old", "fresh"} {
		right := 0
		for _, c := range check(t, profile.Learn(schema.DefaultThresholds()), Periodic, documents(prefix+"%d")).Changes {
			if c.Kind == Renamed && strings.TrimPrefix(c.Path, "$.old_") == strings.TrimPrefix(c.To, "$."+prefix) {
				right++
			}
		}
		if right != 200 {
			t.Errorf("%s: %d of 200 renames were found", prefix, right)
		}
	}
}

// TestRunsRaiseNoAlarm checks feeds whose keys, types and lists come in runs against their own baselines.
func TestRunsRaiseNoAlarm(t *testing.T) {
	forms := []string{`{"id":1}`, `{"id":1,"a":1}`, `{"id":1,"a":null}`, `{"id":1,"a":"x"}`, `{"id":1,"a":[1]}`, `{"id":1,"b":{"c":1}}`, `{"b":{}}`}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 3))
		var feed strings.Builder
		for range 3 + r.IntN(10) {
			usual, other, mixed := forms[r.IntN(len(forms))], forms[r.IntN(len(forms))], r.IntN(3)
			for range 1 + r.IntN(1<<r.IntN(9)) {
				if r.IntN(6) < mixed {
					feed.WriteString(other)
				} else {
					feed.WriteString(usual)
				}
			}
		}
		if outcome := check(t, learn(t, feed.String()), Immediate, feed.String()); outcome.Decided() > 0 {
			t.Errorf("seed %d: got %s", seed, summary(outcome.Changes))
		}
	}
	sorted := having(0, 200) + having(100, 400)
	if got := summary(check(t, learn(t, sorted), Immediate, having(0, 600)).Changes); got != "deleted $.a" {
		t.Errorf("a key that stays away for longer than ever gives %q", got)
	}
}

func TestPagesAndTaggedRecords(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"TI  - On #\n  and on\nAU  - Ann\nAU  - Bo\nER  -\n\n", "TI  - On #\nER  -\n", "deleted $.record.AU"},
		{"ID   #\r\nDE   a@b.c\r\n//\r\n", "ID   #\r\nEM   a@b.c\r\n//\r\n", "renamed $.record.DE $.record.EM"},
		{"name: n#\nage: #\n", "name: n#\nage: old\n", "retyped $.record.age integer string"},
	} {
		if got := summary(check(t, learn(t, numbered(c.before)), Periodic, numbered(c.after)).Changes); got != c.want {
			t.Errorf("%q: got %q, want %q", c.before, got, c.want)
		}
	}
	page := learn(t, "<!doctype html><title>Tides</title><P class=note>High&nbsp;water<br><p>Wind").Root.Child("html")
	if p := page.Child("body").Child("p"); page.Child("head").Child("title") == nil || !p.Repeats.Held || p.Child("@class") == nil || p.Child("br") == nil {
		t.Errorf("the page was read as %s", show(page))
	}
}

func TestVersion2BaselineOpens(t *testing.T) {
	root := must(schema.Decode(fixture(t, "drift/v2/baseline.json")))(t).Root
	if runs := root.Child("size").Present.Runs; runs.LongestWith != 100 || root.Child("id").Values.Sample == (schema.Sample{}) {
		t.Errorf("got %s", show(root))
	}
}
