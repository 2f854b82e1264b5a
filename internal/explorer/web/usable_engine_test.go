//go:build engines

// These tests are of what must be easy to read and to find, and of state that must not be lost.

package web_test

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/explorer"
)

var widths = []int{1440, 960, 390}

// illegible lists what is cut short, lies beyond the window's edge, or is too small to read.
const illegible = `[
	...all("html, main, nav, .panel, .dock header, .steps ul, .card .head, .card .row").filter((e) => e.scrollWidth > e.clientWidth + 1),
	...all(".top nav a, .top .search, #theme, .toolbar > *, .dock .place, .panel header > *").filter((e) => e.getBoundingClientRect().right > innerWidth),
	...all(".card .line").filter((e) => parseFloat(getComputedStyle(e).fontSize) * e.getBoundingClientRect().height / e.offsetHeight < 11),
	...all(".card").filter((card, i, list) => list.slice(0, i).some((other) => {
		const [a, b] = [card.getBoundingClientRect(), other.getBoundingClientRect()];
		return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
	})),
].map((e) => e.tagName + "." + e.className + " " + e.textContent.slice(0, 60)).join("\n")`

func longNames(p *tab) {
	const (
		stem   = "wmf_product_analytics.unique_devices_by_country_and_access_method_per_project_"
		column = "the_estimate_of_unique_devices_with_the_offset_for_fresh_sessions"
		file   = "jobs/analytics/unique_devices/per_project_family/by_country_and_access_method/load_the_daily_and_monthly_tables.sql"
	)
	sql := fmt.Sprintf("CREATE TABLE %s0 (%s INT) PARTITIONED BY (dt STRING);\n", stem, column)
	for i := range 9 {
		sql += fmt.Sprintf("CREATE TABLE %[1]s%[2]d AS SELECT %[3]s FROM %[1]s%[4]d, no.ddl;\n", stem, i+1, column, i)
	}
	p.serve(map[string]string{file: sql, "bloodline.yaml": fmt.Sprintf("tags: {pii: {columns: [%s0.%s]}}", stem, column)}, "#/graph?name="+stem+"1."+column)
	p.until(`all(".card").every((card) => card.dataset.table.endsWith(card.querySelector(".text").textContent))`, "true")
	p.shows(".dock .place", file+":2")
	p.mentions(".unseen", "out of view")
	for _, width := range widths {
		p.resize(width, 800)
		for _, page := range []string{"", "graph?name=" + stem + "1." + column, "tables", "tags", "ttl", "unused", "coverage", "playground"} {
			p.visit("#/" + page)
			p.until(illegible, "")
		}
	}
	const light = `Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) > 128`
	before := p.eval(light)
	p.click("#theme")
	p.until("!("+light+")", before)
}

func findingNames(p *tab) {
	p.serve(map[string]string{
		"bloodline.yaml": "tags: {pii: {columns: [raw.people.tel]}}",
		"job.sql": `CREATE TABLE ods.addresses (place STRUCT<city: STRING, zip: STRING>, body STRING);
			CREATE TABLE a.mail AS SELECT get_json_object(body, '$.user.eMail') AS m FROM ods.addresses;
			CREATE TABLE raw.people (tel STRING); INSERT INTO a.open SELECT tel FROM raw.people; INSERT INTO a.open SELECT FROM raw.people WHERE;
			INSERT INTO a.unseen SELECT FROM raw.people WHERE;
			CREATE TABLE hub.h (v INT);` + repeat(120, "CREATE TABLE many.t%03d AS SELECT v FROM hub.h;", ""),
	}, "")
	for query, first := range map[string]string{
		"ods.addresses.place:$.city": "ods.addresses.place:$.city", "zip addresses": "ods.addresses.place:$.zip",
		"email": "ods.addresses.body:$.user.eMail", "body ods": "ods.addresses.body", "ods body": "ods.addresses.body",
	} {
		p.search(query, first)
	}
	p.search("many.t", "many.t000")
	p.until(`(one("#matches").scrollTo(0, 1e6), all("#matches li").length)`, "120")
	p.search("many", "many")
	p.press(keyEnter)
	p.mentions(".pager", "1–50 of 120 names")

	// A new page of a list starts at its top, and Back returns to where one was.
	p.click(`[data-key="Next"]`)
	p.shows(".tables tr:first-child .name", "many.t050")
	p.until(`one(".tables").getBoundingClientRect().top > 0`, "true")
	p.back()
	p.until(`one('[data-key="Next"]').getBoundingClientRect().bottom < innerHeight + 1`, "true")

	// The room that upstream has no use for goes downstream.
	p.visit("#/graph?name=hub.h.v&depth=0")
	p.until(`all(".card").length`, "25")

	p.visit("#/tags")
	p.click(`.tagged td > a[href$="a.open.*"]`)
	p.shows(".dock h2", "a.open.*")
	p.back()
	p.click(`.tagged td > a[href$="a.unseen.*"]`)
	p.shows(".dock h2", "a.unseen.*")
	p.mentions(".remarks", "There may be more")
}

func kindsOfName(p *tab) {
	p.serve(map[string]string{
		"bloodline.yaml": "dialect: spark",
		"job.sql": "CREATE TABLE dev.sales.o (id INT); CREATE TABLE prod.sales.o (id INT) LOCATION '/lake/o';\n" +
			"INSERT INTO prod.sales.o SELECT id FROM parquet.`/landing/orders.v2`; INSERT INTO dev.sales.o SELECT id FROM mysql.shop.o, stage_${env}.o2;",
		"job.py": "# Copies the orders.\nspark.sql('INSERT INTO dev.sales.o SELECT id FROM prod.sales.o')",
	}, "")
	p.mentions(".databases strong", "dev.sales|prod.sales|parquet|shop|stage_${env}")
	p.visit("#/graph?name=prod.sales.o&table=prod.sales.o")
	p.shows(`[data-kind="path"] .label`, "parquet · a path/landing/orders.v2")
	p.shows(".facts dd", "prod|/lake/o|job.sql:1|job.sql:2")
	p.visit("#/graph?name=dev.sales.o&table=dev.sales.o")
	p.until(`all(".card").map((e) => e.dataset.kind).sort()`, "external,path,table,table,vague")
	p.shows(`[data-kind="external"] .database`, "shop · in mysql")
	p.click(`.facts a[href*="job.py"]`)
	p.shows("dialog[open] .comment", "# Copies the orders.")
}

func playgroundState(p *tab) {
	const sql = "SELECT user_id\n\nFROM dwd.users"
	p.click(`[data-page="playground"]`)
	p.choose("#role", "analyst")
	p.paste("#sql", sql)
	p.click(`[data-page="tags"]`) // before the pause in typing
	p.click(`[data-page="playground"]`)
	p.until(`[one("#sql").value, one("#role").value]`, sql+",analyst")

	p.shows("#masked .sql-line", "SELECT user_id||FROM dwd.users")
	p.until(`(getSelection().selectAllChildren(one("#masked .sql")), String(getSelection()).trim())`, sql)
	p.click("#masked .copy")
	p.shows("#masked .copy", "Copied")
	p.paste("#sql", "")
	p.pressWithControl("v")
	p.until(`one("#sql").value`, sql)
}

func dialogAndFocus(p *tab) {
	p.click(`[data-page="ttl"]`)
	p.click(".ttl a.place")
	p.mentions("dialog[open] mark", "FROM")
	p.press(keyEscape)
	p.until("[location.hash, document.activeElement.className]", "#/ttl,place")
	p.back()
	p.shows("h1", "shop")

	p.visit("#/graph?name=dwd.users.tel")
	p.click(".steps li:last-child a")
	step := p.eval(focused)
	p.press("/ads" + keyEscape)
	p.until(focused, step)
	p.press("/ods")
	p.until(`one("#search").value`, "ods")
	p.press(keyEscape + keyEscape)
	p.shows(".dock", "")
	p.until(focused, "column dwd.users.tel")
	p.press(keyUp)
	p.until(`document.activeElement.closest(".card").dataset.table`, "dwd.users")
}

var (
	screenshots = flag.String("screenshots", "", "save pictures of every page in `DIR`")
	pictured    = flag.String("project", "", "the scanned `DIR` to take pictures of")
	traced      = flag.String("column", "", "the `COLUMN` whose path the pictures show")
)

// TestEngineScreenshots also checks that each page is legible.
func TestEngineScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("give -screenshots, -project and -column")
	}
	address, column := listen(t, explorer.Options{Root: *pictured}), url.QueryEscape(*traced)
	table := column[:len(column)-len(filepath.Ext(column))]
	pages := map[string]string{
		"overview": "", "graph": "graph?name=" + table + "&table=" + table, "path": "graph?name=" + column, "tables": "tables", "tags": "tags",
		"ttl": "ttl", "unused": "unused", "coverage": "coverage", "playground": "playground?role=analyst",
	}
	for name, start := range browsers {
		t.Run(name, func(t *testing.T) {
			p := newTab(t, start(t))
			p.open(address + "#/graph")
			for _, width := range widths {
				p.resize(width, 900)
				for page, hash := range pages {
					p.visit("#/none")
					p.visit("#/" + hash)
					p.until(`all(".working, .sql:empty").length`, "0")
					if faults := p.eval(illegible); faults != "" {
						t.Errorf("%s at %d px:\n%s", page, width, faults)
					}
					for _, theme := range []string{"light", "dark"} {
						p.eval(fmt.Sprintf("document.documentElement.style.colorScheme = %q", theme))
						p.screenshot(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s-%s.png", name, width, theme, page)))
					}
				}
			}
		})
	}
}

func (p *tab) screenshot(path string) {
	var picture struct{ Data []byte }
	p.send("browsingContext.captureScreenshot", object{}, &picture)
	if err := os.WriteFile(path, picture.Data, 0o666); err != nil {
		p.Fatal(err)
	}
}
