//go:build engines

// These tests are of pages that could mislead.

package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/explorer"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

// serve scans some files, and opens a page of their explorer. A file sizes.csv gives the sizes.
func (p *tab) serve(files map[string]string, hash string) explorer.Options {
	p.Helper()
	opts := explorer.Options{Root: scantest.New(p.T, files).Dir}
	if files["sizes.csv"] != "" {
		opts.SizesPath = filepath.Join(opts.Root, "sizes.csv")
	}
	p.open(listen(p.T, opts) + hash)
	return opts
}

// repeat joins the texts that a format gives for 0 to n-1.
func repeat(n int, format, separator string) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(texts, separator)
}

func rawValues(p *tab) {
	const verdict = "#masked .verdict"
	p.visit("#/playground?role=analyst&timing=post&sql=SELECT user_id FROM dwd.users WHERE tel LIKE '138%25'")
	p.shows(verdict, "Sees raw values")
	p.mentions("#masked .raw", "dwd.users.tel: the masks go on outputs")
	p.click(`[data-key="timing="]`)
	p.shows(verdict, "as analyst must run it")
	p.visit("#/playground?role=dpo&sql=SELECT tel FROM dwd.users")
	p.shows(verdict, "Sees raw values")
	p.mentions("#masked .raw", "dwd.users.tel: dpo is excepted from its mask (tagged pii.phone")
	p.visit("#/playground?role=support&sql=SELECT name, tel FROM dwd.users")
	p.shows("#masked .raw strong", "dwd.users.name")
	p.visit("#/playground?role=dpo&sql=SELECT user_id FROM dwd.users")
	p.shows(verdict, "Nothing protected is touched")
}

func resultAndDiagnostics(p *tab) {
	p.visit("#/playground?sql=SELECT o.id, u.id FROM ods.orders o JOIN ods.users u ON u.id = o.user_id")
	p.shows(`[data-table="result"] .row .text`, "id|id (2)")
	p.until(`all(".lines .edge").map((e) => e.dataset.edge.split(">", 2).join(">")).join(" ")`, "ods.orders.id>result.id ods.users.id>result.id (2)")
	p.paste("#sql", repeat(60, "SELECT 1 FROM no.t%d;", "\n")+"\nSELECT FROM;")
	p.shows(".remarks .notice.error .place", "line 61")
	p.until(`all(".remarks .notice.warning").length`, "60")
}

// longPath has 900 steps, through three tables, beside one that is not on the path.
func longPath(p *tab) {
	opts := p.serve(map[string]string{"job.sql": "CREATE TABLE a.src (v INT, other INT);" +
		"CREATE TABLE b.wide AS SELECT " + repeat(300, "v AS c%d", ", ") + " FROM a.src;" +
		"CREATE TABLE c.copy AS SELECT * FROM b.wide; CREATE TABLE d.last AS SELECT * FROM c.copy;" +
		"CREATE TABLE b.apart AS SELECT other FROM a.src;"}, "#/graph?name=a.src.v&depth=3")
	check := func() {
		p.until(`all(".card.dim").map((e) => e.dataset.table)`, "b.apart")
		p.shows(".card .rest.lit", "286 more, 286 on the path|286 more, 286 on the path|286 more, 286 on the path")
		p.until(`all('.edge.lit[data-edge^="c.copy."]').length > 0`, "true")
		p.mentions(".toolbar", "900 steps")
	}
	check()
	p.mentions(".reach summary", "900 more columns in 3 tables. 501 of its 900 steps are drawn.")
	p.visit("#/graph?name=a.src.v&depth=0&limit=1")
	p.shows(".reach li", "b.wide 300 columns|c.copy 300 columns, not drawn|d.last 300 columns, not drawn")
	url, _ := writeReport(p.T, opts, 300)
	p.open(url + "#/graph?name=a.src.v&depth=3")
	check()
}

func editedFile(p *tab) {
	const job = "CREATE TABLE a.t (x INT, y INT);\nCREATE TABLE a.u AS SELECT\n  abs(x) +\n  sign(y) AS v FROM a.t;\nINSERT INTO a.u SELECT exp(y) FROM a.t;\n"
	dir := p.serve(map[string]string{"job.sql": ""}, "#/graph").Root
	p.mentions("main", "The graph has no tables")
	p.rescan(dir, map[string]string{"job.sql": job})
	p.until(cards, "a.t a.u")

	p.click(`[data-name="a.u.v"]`)
	p.click(".steps li:last-child a")
	p.shows(".dock mark", "exp(y)")
	p.shows(".steps .line-number", ":3|:4|:5")
	copiedBeforeOpening := p.eval(`one(".dock a.place").href`)
	p.click(".dock a.place")
	p.shows("dialog[open] mark", "exp(y)")
	copied := p.eval("location.href")

	p.rescan(dir, map[string]string{"job.sql": "-- one more line\n" + job})
	p.shows("dialog[open] .place", "job.sql:6")
	p.shows("dialog[open] mark", "exp(y)")
	p.shows(".dock .place", "job.sql:6")
	p.shows(".dock mark", "exp(y)")
	p.open(copied)
	p.shows("dialog[open] mark", "exp(y)")
	p.open(copiedBeforeOpening)
	p.mentions("dialog[open] .notice", "The file has changed")
	p.shows("dialog[open] mark", "")

	p.open(copied)
	p.rescan(dir, map[string]string{"job.sql": strings.Replace(job, "exp(y)", "7", 1)})
	p.mentions("dialog[open] .notice", "The file has changed")
	p.mentions(".remarks", "The step that this link names is not in")
	p.shows("mark", "")
}

func savings(p *tab) {
	p.serve(map[string]string{
		"bloodline.yaml": "vars: {d: {run_date: yyyy-MM-dd}}\nttl: {retention: {a.big: 20, a.short: 3}}",
		"sizes.csv":      "name,bytes_per_day\na.big,10\na.short.v,1\na.short.idle,100\n",
		"job.sql": `CREATE TABLE a.big (v INT, w INT) PARTITIONED BY (dt STRING);
			CREATE TABLE a.short (v INT, idle INT) PARTITIONED BY (dt STRING);
			CREATE TABLE a.next (v INT, w INT) PARTITIONED BY (dt STRING);
			INSERT OVERWRITE TABLE a.next PARTITION (dt = '${d}') SELECT v, w FROM a.big WHERE dt >= date_sub('${d}', 9);
			SELECT v FROM a.next WHERE dt = '${d}';
			SELECT v FROM a.next WHERE dt IN ('2020-01-01', '2020-02-01');
			SELECT v FROM a.short WHERE dt >= date_sub('${d}', 6);`,
	}, "#/ttl")
	p.mentions(".heading", "saves about 400 B")
	p.shows(".ttl .saving", "300 B|100 B|")
	p.shows(".too-short .badge", "too short")
	p.shows(".too-short + .of-columns .part", "300 B of that")
	p.mentions(".of-columns", "only to fill unread columns")
	p.shows(".pinned", "+ dt=2020-01-01, dt=2020-02-01")
	p.click(`[data-key="status=too_short"]`)
	p.shows(".subtotal", "These tables save 300 B, and those that are not listed here 100 B.")
}

func coverage(p *tab) {
	dir := p.serve(map[string]string{
		"ddl.sql": "CREATE TABLE users (id INT);",
		"job.sql": "CREATE TABLE a.t AS SELECT id FROM ods.users;\nSELECT nope FROM a.t;\nSELECT 1 FROM x.one;\nSELECT 1 FROM x.two;",
		"run.py":  `query = "SELECT id, FROM a.t WHERE and"`,
		"one.sql": "-- hive -f one.sql -d source=a.t\nSELECT 1 FROM ${source};",
		"two.sql": "-- hive -f two.sql -d source=a.u\nSELECT 1 FROM ${source};",
	}, "#/coverage").Root
	p.mentions(".tile.error", "100%of 1 written column; 1 error")
	p.until(`all(".tile.good").length`, "0")
	p.mentions(`[data-key="cause unrecognised-sql"] .fix`, "list the file under exclude")
	p.mentions(`[data-key="cause example-value"] .fix`, "Where files differ")
	p.click("#proposals button")
	p.mentions("#proposals pre", `database: "ods"`)
	p.mentions("#proposals pre", `vars: {source: "a.u"}`)
	p.click(`[data-key="cause unknown-table"]`)
	p.mentions(".advice", "default.users has DDL; if that is this table, set its database")
	p.mentions(".advice", "add its CREATE TABLE")

	p.click(`[data-key="cause unknown-column"]`)
	p.shows(".active-filter", "Causeunknown-column")
	p.rescan(dir, map[string]string{"job.sql": "SELECT 1 FROM ods.users;", "bloodline.yaml": "overrides: [{files: ddl.sql, database: ods}]"})
	p.mentions(".notice.good", "Nothing of the cause unknown-column is left")
	p.mentions(".findings", "example-value")
	p.click("#proposals button")
	p.until(`["source", "database"].map((word) => texts("#proposals pre").includes(word))`, "true,false")
}

func noSQLInReport(p *tab) {
	opts := explorer.Options{Root: scantest.New(p.T, map[string]string{
		"bloodline.yaml": "tags: {pii: {columns: [a.t.v]}}\noverrides: [{files: m.sql, dialect: mysql}, {files: c.sql, dialect: spark}]",
		"a.sql": `CREATE TABLE a.t (v STRING) PARTITIONED BY (dt STRING) LOCATION '/hush/t'; CREATE TABLE a.u (v STRING);
			INSERT INTO a.u SELECT v FROM a.t WHERE v = 'x' 'hush one' 'hush two' LIMIT 'hush three';
			INSERT INTO a.u SELECT v FROM a.t GROUP "hush \" four";
			INSERT INTO a.u SELECT v FROM a.t ORDER 90210;
			SELECT nope FROM a.t;`,
		"b.sql":  "-- hive -f b.sql -d who=hush5\nSELECT v FROM a.t WHERE v = '${who}';",
		"c.sql":  "CREATE TABLE a.w AS SELECT concat(v, 'hush seven') FROM a.t; INSERT INTO a.u SELECT 'hush eight FROM a.t",
		"m.sql":  "INSERT INTO a.u SELECT v FROM a.t GROUP 'hush nine'; INSERT INTO a.u SELECT v FROM a.t WHERE v = 1 x'90210a';",
		"run.py": `query = "SELECT v FROM a.t GROUP 'hush six'"`,
	}).Dir}
	url, _ := writeReport(p.T, opts, 300)
	page, err := os.ReadFile(strings.TrimPrefix(url, "file://"))
	_, data, _ := strings.Cut(string(page), "<body>")
	if literals := regexp.MustCompile(`.{0,60}(hush|90210).{0,20}`).FindAllString(data, 5); err != nil || literals != nil {
		p.Errorf("the report holds %q, or cannot be read: %v", literals, err)
	}
	p.open(url + "#/coverage")
	p.mentions(".findings", `found "…"`)
	p.mentions(".findings", `no column "nope"`)
	p.visit("#/tags")
	p.click(`.tagged td > a[href*="concat"]`)
	p.until(litPath, "a.t.v a.w.concat(v, '…1')")
}
