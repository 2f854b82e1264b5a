//go:build engines

package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/explorer/web"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

const (
	litPath = `all(".row.lit[data-name]").map((e) => e.dataset.name).sort().join(" ")`
	cards   = `all(".card").map((e) => e.dataset.table).sort().join(" ")`
	focused = `document.activeElement.dataset.key`
)

func TestEnginePages(t *testing.T) {
	shop := scannedShop(t)
	url := listen(t, shop)
	inShop := func(test func(*tab)) func(*tab) {
		return func(p *tab) {
			p.open(url)
			test(p)
		}
	}
	tests := map[string]func(*tab){
		"search, path and SQL":    inShop(searchPathAndSQL),
		"controls":                inShop(controls),
		"keyboard":                inShop(keyboard),
		"lists":                   inShop(lists),
		"teams":                   inShop(teams),
		"playground":              inShop(playground),
		"raw values":              inShop(rawValues),
		"result and diagnostics":  inShop(resultAndDiagnostics),
		"playground state":        inShop(playgroundState),
		"dialog and focus":        inShop(dialogAndFocus),
		"report":                  func(p *tab) { report(p, shop) },
		"markup in names":         markupInNames,
		"wide table and new scan": wideTableAndNewScan,
		"long path":               longPath,
		"edited file":             editedFile,
		"savings":                 savings,
		"coverage":                coverage,
		"no SQL in a report":      noSQLInReport,
		"long names":              longNames,
		"finding names":           findingNames,
		"kinds of name":           kindsOfName,
	}
	for name, start := range browsers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newTab(t, start(t))
			for _, name := range slices.Sorted(maps.Keys(tests)) {
				p.run(name, tests[name])
			}
		})
	}
}

func searchPathAndSQL(p *tab) {
	p.search("customer_pro", "ads.customer_profile")
	p.press(keyEnter)
	p.shows(".toolbar h1", "ads.customer_profile")
	p.click(`[data-name="ads.customer_profile.phone_hash"]`)
	const path = "ads.customer_profile.phone_hash dwd.users.tel ods.addresses.contact_phone ods.users.phone"
	p.until(litPath, path)
	p.until(`all(".card.dim").map((e) => e.dataset.table).sort().join(" ")`, "dws.user_daily dws.user_spend_30d dws.user_totals")
	p.until(`all(".card").every((card, i, list) => !i || card.getBoundingClientRect().x >= list[i - 1].getBoundingClientRect().x) && all(".card").at(-1).dataset.table`, "ads.customer_profile")
	p.shows(".dock mark", "sha2(u.tel, 256)")
	p.shows(".dock .place", "jobs/ads/customer_profile.sql:6")

	p.click(`[data-edge^="ods.users.phone>"] .target`)
	p.shows(".dock .place", "jobs/dwd/users.sql:13")
	p.mentions(".dock mark", "phone")
	p.reload()
	p.until(litPath, path)
	p.until(`all(".edge.selected").map((e) => e.dataset.edge.split(">")[0])`, "ods.users.phone")
	p.until(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`, "true")
}

func controls(p *tab) {
	p.visit("#/graph?name=dwd.users.tel&depth=0")
	p.click(`[data-key="direction=down"]`)
	p.until(litPath, "ads.customer_profile.contact:$.phone ads.customer_profile.phone_hash dwd.users.tel")
	p.click(`[data-key="direction=up"]`)
	p.until(litPath, "dwd.users.tel ods.addresses.contact_phone ods.users.phone")
	p.click(`[data-key="mode=affect"]`)
	p.until(litPath+`.includes("ods.users.is_test")`, "true")
	p.mentions(".legend", "filter")
	p.until(`new Set(["transformation", "filter"].map((kind) => getComputedStyle(all(".lines ." + kind + " .line")[0]).strokeDasharray)).size`, "2")

	p.visit("#/graph?name=dwd.users&depth=0")
	p.until(cards, "dwd.users")
	p.shows(".expand.up", "+2")
	p.click(".expand.up")
	p.until(cards, "dwd.users ods.addresses ods.users")
	p.click(`[data-edge^="ods.addresses>"] .target`)
	p.mentions(".dock mark", "ods.addresses")
	p.eval("history.go(-2)")
	p.until(cards, "dwd.users")

	p.visit("#/graph?name=dwd.user")
	p.mentions("[role=alert]", "did you mean dwd.users")
}

func keyboard(p *tab) {
	p.press("/dwd.users" + keyEnter)
	p.shows(".toolbar h1", "dwd.users")
	for range 40 {
		p.press(keyTab)
		if p.eval(focused) == "table dwd.users" {
			break
		}
	}
	p.press(keyDown + keyDown + keyEnter)
	p.until(litPath, "ads.customer_profile.name dwd.users.name ods.users.full_name")
	p.until(focused, "column dwd.users.name")
	p.press(keyLeft)
	p.until(focused, "column ods.users.full_name")
	p.press(keyEscape)
	p.until(litPath, "")
	p.shows(".dock", "")
}

func lists(p *tab) {
	p.shows(".tile.good strong", "100%")
	p.click(`[data-page="tags"]`)
	p.click(`[data-key="tag pii.hashed"]`)
	p.shows(".via .name", "ods.addresses.contact_phone|dwd.users.tel|ads.customer_profile.phone_hash")
	p.click(".via li:last-child a.place")
	p.shows("dialog[open] mark", "sha2(u.tel, 256)")
	p.press(keyEscape)
	p.until("location.hash", "#/tags?tag=pii.hashed")

	p.click(`[data-page="ttl"]`)
	p.shows(".ttl tbody tr:first-child .saving", "361 days")
	p.click(".filter-box input")
	p.press("ods.orders")
	p.shows(".ttl .name", "ods.orders")
	p.until(`Math.round(90 * all(".ttl .read")[0].getBoundingClientRect().width / all(".ttl .kept")[0].getBoundingClientRect().width)`, "7")
	p.click(".ttl a.place")
	p.shows("dialog[open] mark", "FROM ods.orders")

	p.visit("#/coverage")
	p.mentions(".notice.good", "Nothing to fix")
}

// teams goes from an owner to its tables, and on to a consumer and to what is unused.
func teams(p *tab) {
	p.click(`[data-page=""]`)
	p.click(`.owners a[href$="crm"]`)
	p.shows(".tables .name", "ads.customer_profile|ads.win_back")
	p.click(".active-filter")
	p.click(`[data-key="kind=consumer"]`)
	p.click(".tables .name")
	p.shows(".toolbar .owner", "@shop/finance")
	p.shows(`.card[data-kind="consumer"] .label`, "consumer · a readerrevenue_board")
	p.visit("#/unused?q=payment_rejects")
	p.shows(".unused td", "dwd.payment_rejects|unused table|@shop/sales|jobs/dwd/payments.sql:6")
	p.visit("#/unused?kind=columns&q=dim.products")
	p.shows(".unused .some", "brand, list_price")
	p.visit("#/ttl?q=dwd.payment_rejects")
	p.shows(".ttl .owner", "@shop/sales")
	p.visit("#/tags?tag=pii.hashed")
	p.mentions(".tagged .owner", "@shop/crm")
}

func playground(p *tab) {
	p.click(`[data-page="playground"]`)
	p.mentions(".editor .sql", "FROM ads.")
	p.paste("#sql", "SELECT '名' AS n, upper(tel) AS t FROM dwd.users")
	p.until(cards, "dwd.users result")
	p.mentions("#masked", "repeat('x'")
	p.click(`[data-edge^="dwd.users.tel>"] .target`)
	p.shows(".editor mark", "upper(tel)")

	p.choose("#role", "support")
	p.shows("#permissions header .badge", "denied for support")
	p.choose("#role", "dpo")
	p.shows("#permissions header .badge", "allowed for dpo")
	p.shows("#masked .sql", "SELECT '名' AS n, upper(tel) AS t FROM dwd.users")

	p.reload()
	p.shows("#permissions header .badge", "allowed for dpo")
	p.click("#sql")
	p.press(" WHERE )")
	p.mentions(".remarks .notice.error", "expected an expression")
	p.mentions("#masked", "Refused")
}

func writeReport(t *testing.T, opts explorer.Options, limit int) (url string, snapshot *explorer.Snapshot) {
	t.Helper()
	snapshot, err := explorer.Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { snapshot.Close() })
	digest, err := snapshot.Digest(t.Context(), "", limit)
	if err != nil {
		t.Fatal(err)
	}
	var page bytes.Buffer
	path := filepath.Join(t.TempDir(), "report.html")
	if err := web.WriteReport(&page, digest); err != nil || os.WriteFile(path, page.Bytes(), 0o666) != nil {
		t.Fatal("writing the report:", err)
	}
	return "file://" + path, snapshot
}

func report(p *tab, opts explorer.Options) {
	t := p.T
	url, snapshot := writeReport(t, opts, 300)
	p.open(url)
	p.shows(".tile.good strong", "100%")
	p.search("full_name", "ods.users.full_name")
	p.press(keyEnter)
	p.until(litPath, "ads.customer_profile.name dwd.users.name ods.users.full_name")
	p.shows(".dock .place", "jobs/dwd/users.sql:10")
	p.visit("#/tags?tag=pii.name")
	p.shows(".tagged td > .name", "ods.users.full_name|dwd.users.name|ads.customer_profile.name")
	p.search("city place", "ods.addresses.place:$.city")
	p.press(keyEscape)
	teams(p)
	p.visit("#/ttl?status=unknown&q=dwd")
	p.shows(".ttl .name", "dwd.payment_rejects")
	p.until(`performance.getEntriesByType("resource").filter((r) => !r.name.startsWith("data:")).length`, "0")

	// The report walks the graph by itself, and must light the columns that the server does.
	all, _ := snapshot.Neighbourhood(t.Context(), explorer.Question{})
	want := map[string]map[string]bool{}
	for _, table := range all.Tables {
		for _, column := range table.Columns {
			for mode, word := range map[graph.Mode]string{graph.Origin: "origin", graph.Affect: "affect"} {
				name := table.Name + "." + column.Name
				n, _ := snapshot.Neighbourhood(t.Context(), explorer.Question{Name: name, Upstream: true, Downstream: true, Mode: mode, Limit: 100})
				lit := map[string]bool{}
				for _, ref := range n.Path {
					lit[ref.Table+"."+ref.Column] = true
				}
				want["depth=5&mode="+word+"&name="+name] = lit
			}
		}
	}
	text, _ := json.Marshal(want)
	if differences := p.eval(`import("backend.js").then(({ backend }) => Promise.all(Object.entries(` + string(text) + `).map(async ([query, want]) => {
		const got = new Set((await backend.graph(new URLSearchParams(query))).path.map((ref) => ref.table + "." + ref.column));
		const differing = [...got.symmetricDifference(new Set(Object.keys(want)))];
		return differing.length ? query + ": " + differing.map((name) => (got.has(name) ? "+" : "-") + name) + "\n" : "";
	}))).then((lines) => lines.join(""))`); differences != "" || len(want) < 100 {
		t.Errorf("of %d paths, these differ:\n%s", len(want), differences)
	}

	url, _ = writeReport(t, opts, 3)
	p.open(url + "#/graph")
	p.mentions(".remarks", "that this report leaves out")
	p.visit("#/graph?name=ods.refunds")
	p.mentions("[role=alert]", "not in this report's graph")
}

func markupInNames(p *tab) {
	t := p.T
	const script, image = "</script><script>console.error(1)</script>", "<img src=x onerror=console.error(2)>"
	dir := scantest.New(t, map[string]string{
		"bloodline.yaml": fmt.Sprintf("tags: {%q: {columns: [a.__proto__.v]}, __proto__: {columns: [a.__proto__.v]}}", image),
		image + ".sql": fmt.Sprintf("CREATE TABLE a.__proto__ (v STRING COMMENT '%[2]s') PARTITIONED BY (dt STRING);\n"+
			"CREATE TABLE a.`%[2]s` AS SELECT concat(v, '%[2]s') AS `%[1]s` FROM a.__proto__;\nSELECT `%[1]s` FROM a.__proto__;", script, image),
	}).Dir
	opts := explorer.Options{Root: dir}
	file, _ := writeReport(t, opts, 300)
	for _, url := range []string{listen(t, opts), file} {
		p.open(url)
		p.search("<script>", "a."+image+"."+script)
		p.press(keyEnter)
		p.shows(`.row[aria-pressed="true"] .text`, script)
		p.shows(".dock .place", image+".sql:2")
		if url != file {
			p.shows(".dock mark", "concat(v, '"+image+"')")
		}
		for page, text := range map[string]string{"": image, "tags": script, "tags?tag=__proto__": script, "ttl": image, "coverage": script, "tables": image, "unused": image, "graph?table=a.__proto__": image} {
			p.visit("#/" + page)
			p.mentions("main", text)
			p.until(`all("body img, body script").length`, "0")
		}
	}
}

func wideTableAndNewScan(p *tab) {
	t := p.T
	columns := make([]string, 200)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%03d INT", i)
	}
	dir := scantest.New(t, map[string]string{"a.sql": "CREATE TABLE a.wide (" + strings.Join(columns, ", ") + "); CREATE TABLE b.copy AS SELECT * FROM a.wide;"}).Dir
	p.open(listen(t, explorer.Options{Root: dir}) + "#/graph?name=a.wide")
	p.shows(".centre .rest", "186 more columns")
	p.click(".centre .rest")
	p.click(".dock input")
	p.press("c187")
	p.click(".columns a")
	p.until(litPath, "a.wide.c187 b.copy.c187")
	p.click(`[data-key="table b.copy"]`)
	p.shows(".columns li:first-child a.lit .text", "c187")
	p.until(`all(".columns a.lit").length`, "1")
	p.click(".dock input")
	p.press("c18")
	p.eval(`one(".viewport").dispatchEvent(new WheelEvent("wheel", { deltaX: 70, deltaY: 20 }))`)
	const spot = `[one('[data-table="a.wide"]').getBoundingClientRect().x, one(".dock input").value, all(".columns a").length, document.activeElement.dataset.key]`
	before := p.eval(spot)

	scantest.Write(t, dir, map[string]string{"b.sql": "CREATE TABLE c.last AS SELECT c187 FROM b.copy;\nINSERT INTO c.last SELECT FROM a.wide WHERE;"})
	p.mentions(".banner", "b.sql is new") // by the timer alone
	p.rescan(dir, nil)
	p.until(litPath, "a.wide.c187 b.copy.c187 c.last.c187")
	p.until(spot, before)
	p.shows(".banner", "")
	p.mentions(".remarks", "There may be more")
	p.click(`[data-page="coverage"]`)
	p.shows(".cause .title strong", "syntax")
	p.shows(".findings .place", "b.sql:2")
}
