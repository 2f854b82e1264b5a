//go:build engines

package masking_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

// testPre checks that a rewritten query gives on the raw data what the query itself gives on masked data.
func (e *engine) testPre(t *testing.T) {
	queries := []string{
		"SELECT * FROM users",
		"SELECT shop.users.tel, upper(shop.users.name) FROM shop.users WHERE tel LIKE 'x%' OR tel LIKE '138%'",
		"SELECT tel, count(*), (SELECT sum(total) FROM orders) FROM users GROUP BY tel",
		"SELECT u.name, o.region FROM users u LEFT JOIN orders o ON o.buyer = u.id",
		"WITH users AS (SELECT card FROM users) SELECT card FROM users UNION SELECT phone FROM phones",
		"WITH orders AS (SELECT 1 AS one) SELECT * FROM buyers, orders",
	}
	if e.dialect == parser.Spark {
		queries = append(queries, "SELECT struct(*) AS s, d FROM users LATERAL VIEW explode(array(tel, card)) t AS d")
	}
	var want []result
	e.run(t, "USE seen")
	for _, query := range queries {
		want = append(want, e.run(t, strings.ReplaceAll(query, "shop.", "seen.")))
	}
	e.run(t, "USE shop")
	for i, query := range queries {
		rewritten := e.mask(t, query, masking.Pre)
		got := e.run(t, rewritten)
		names := strings.ReplaceAll(strings.Join(want[i].columns, "|"), "seen.", "shop.")
		if !slices.Equal(got.sorted(), want[i].sorted()) || strings.Join(got.columns, "|") != names {
			t.Errorf("%s\ngot  %v\nwant %v", rewritten, got, want[i])
		}
	}
	got, seen := e.run(t, e.mask(t, "SELECT * FROM users ORDER BY id", masking.Post)), want[0]
	if !slices.Equal(got.rows, seen.sorted()) || !slices.Equal(got.columns, seen.columns) {
		t.Errorf("every method, with post:\ngot  %v\nwant %v", got, seen)
	}
}

// expect runs a query under a timing, and checks its rows in order, and that its columns keep their names.
func (e *engine) expect(t *testing.T, timing masking.Timing, query string, want ...string) {
	t.Helper()
	rewritten := e.mask(t, query, timing)
	got := e.run(t, rewritten)
	if !slices.Equal(got.rows, want) {
		t.Errorf("%s\ngot  %q\nwant %q", rewritten, got.rows, want)
	}
	if timing == masking.Post {
		if names := e.run(t, query).columns; !slices.Equal(got.columns, names) {
			t.Errorf("%s\ngot the names %q\nwant %q", rewritten, got.columns, names)
		}
	}
}

func (e *engine) testPost(t *testing.T) {
	const masked = "xxxxxxx1111"
	post := func(query string, want ...string) { t.Helper(); e.expect(t, masking.Post, query, want...) }
	post("SELECT DISTINCT tel FROM users WHERE id < 3", masked, masked)
	post("SELECT u.TEL, count(*), sum(u.id) + 1 FROM users u WHERE id < 4 GROUP BY 1 ORDER BY tel DESC LIMIT 2", masked+"|1|3", masked+"|1|2")
	post("SELECT name, id * 10 AS n FROM users WHERE id < 4 ORDER BY 0 - n, born", "xx|30", "xxx|20", "xxxxxxx|10")
	post("SELECT substr(tel, 1, 4), concat(tel, 'zzzz'), CASE WHEN tel LIKE '138%' THEN 1 ELSE 0 END, year(born) FROM users WHERE id = 1",
		"xxxx|xxxxxxxxxxxxxxx|NULL|NULL")
	post("SELECT count(DISTINCT tel), max(secret) FROM users", "4|NULL")
	post("SELECT a.tel, b.tel, a.id FROM users a JOIN users b ON a.tel = b.tel WHERE a.id < 3 ORDER BY b.id DESC", masked+"|"+masked+"|2", masked+"|"+masked+"|1")
	post("SELECT * FROM (SELECT id, tel FROM users) a JOIN orders o ON o.buyer = a.id ORDER BY o.total DESC LIMIT 1", "1|"+masked+"|3|1|EU|30")
	post("WITH u AS (SELECT * FROM users) SELECT city FROM u WHERE id = 1 UNION ALL SELECT tel FROM u WHERE id = 2 ORDER BY 1", masked, "xxxx")
	post("SELECT phone, (SELECT max(total) FROM orders) FROM phones WHERE who = 1", "xxxxxxxxxxx|30")
}

func (e *engine) testKeys(t *testing.T) {
	const document = `{"kind": "say \\"hi\\" \\\\", "items": [{"sku": "a"}], "user": {"phone": "13800001111", "id": 7}}`
	if e.dialect == parser.MySQL {
		e.run(t, "INSERT INTO events VALUES (1, '"+document+"'), (2, 'phone 13800001111'), (3, NULL), (4, '{\"user\": {\"phone\": null}}')")
		for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
			e.expect(t, timing, "SELECT body FROM events ORDER BY id",
				`{"kind": "say \"hi\" \\", "items": [{"sku": "a"}], "user": {"phone": "xxxxxxx1111", "id": 7}}`, null, null, `{"user": {"phone": null}}`)
			e.expect(t, timing, "SELECT json_value(body, '$.user.phone'), json_value(body, '$.user.id') FROM events WHERE id = 1", "xxxxxxx1111|7")
		}
		e.expect(t, masking.Pre, "SELECT json_value(body, '$[0].user[0].phone') FROM events WHERE id = 1", "xxxxxxx1111")
		return
	}
	e.run(t, "INSERT INTO events VALUES (1, '"+document+`', named_struct('phone', '13800001111', 'city', 'Oslo'),
		map('phone', '13800001111', 'os', 'ios'), array(named_struct('phone', '13800001111', 'n', 2))), (2, NULL, NULL, NULL, NULL)`)
	for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
		e.expect(t, timing, "SELECT contact, extras, calls, body FROM events ORDER BY id",
			"{xxxxxxx1111, Oslo}|{phone -> xxxxxxx1111, os -> ios}|[{xxxxxxx1111, 2}]|NULL", "NULL|NULL|NULL|NULL")
		e.expect(t, timing, `SELECT get_json_object(body, '$.user.phone'), get_json_object(body, '$.items[0].sku'), kind, n, contact.phone, extras['os']
			FROM events LATERAL VIEW json_tuple(body, 'kind', 'user') j AS kind, u LATERAL VIEW json_tuple(u, 'id') k AS n WHERE id = 1`,
			`xxxxxxx1111|a|say "hi" \|7|xxxxxxx1111|ios`)
	}
	// Spark runs the rewrite for Hive too.
	hive := e.policy.Mask("SELECT extras['phone'], extras['os'], calls[0].n FROM events ORDER BY id", masking.Request{Dialect: parser.Hive})
	if got := e.run(t, hive.SQL).rows; !slices.Equal(got, []string{"xxxxxxx1111|ios|2", "NULL|NULL|NULL"}) {
		t.Errorf("%s\ngives %q", hive.SQL, got)
	}
	e.expect(t, masking.Post, "SELECT struct(*) AS s FROM (SELECT id, tel FROM users WHERE id = 1) t", "{1, xxxxxxx1111}")
}

func (e *engine) testWrites(t *testing.T) {
	e.run(t, e.mask(t, "CREATE TABLE copied AS SELECT id, tel, born FROM users WHERE id = 1", masking.Post))
	e.run(t, e.mask(t, "INSERT INTO copied SELECT id, tel, born FROM users WHERE id = 2", masking.Pre))
	if got := e.run(t, "SELECT * FROM copied").sorted(); !slices.Equal(got, []string{"1|xxxxxxx1111|1990-01-01", "2|xxxxxxx1111|1985-01-01"}) {
		t.Errorf("copied has %q", got)
	}

	views := e.policy.Views("", masking.Request{Role: "eu", Dialect: e.dialect})
	if views.Refused {
		t.Fatal(views.Reason)
	}
	e.run(t, strings.Split(strings.TrimSuffix(views.SQL, ";\n"), ";\n")...)
	for _, table := range []string{"users", "orders", "buyers"} {
		if got, want := e.run(t, "SELECT * FROM "+table+"_eu").sorted(), e.run(t, "SELECT * FROM seen."+table).sorted(); !slices.Equal(got, want) {
			t.Errorf("the view of %s has %q, want %q", table, got, want)
		}
	}

	e.run(t, `INSERT INTO orders VALUES (8, 1, 'it\'s \\', 1), (9, 1, concat('$', '{x}'), 1)`)
	odd := e.policy.Mask("SELECT id FROM orders ORDER BY id", masking.Request{Role: "odd", Dialect: e.dialect})
	if got := e.run(t, odd.SQL).rows; !slices.Equal(got, []string{"8", "9"}) {
		t.Errorf("%s\ngives %q", odd.SQL, got)
	}
}

func (e *engine) testSideDoors(t *testing.T) {
	e.run(t, "USE shop")
	if e.dialect == parser.Spark {
		const schema = "'user struct<phone:string,id:int>, kind string'"
		e.expect(t, masking.Pre, "SELECT from_json(body, "+schema+") FROM events WHERE id = 1", `{{xxxxxxx1111, 7}, say "hi" \}`)
		e.expect(t, masking.Pre, "SELECT variant_get(parse_json(body), '$.user.phone', 'string') FROM events WHERE id = 1", "xxxxxxx1111")
		e.testCollation(t, "STRING COLLATE UTF8_LCASE")
		return
	}
	for i, document := range []string{
		`{"user": {"phone": "13800001111", "phone": "13800002222"}}`,
		`{"user": {"id": 1}, "user": {"phone": "13800002222"}}`,
		`{"user": {"phone": "13800001111", "ph\\u006fne": "13800002222"}}`,
		`{"us\\u0065r": {"phone": "13800002222"}}`,
	} {
		e.run(t, fmt.Sprintf("INSERT INTO events VALUES (%d, '%s')", 10+i, document))
	}
	for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
		for _, row := range e.run(t, e.mask(t, "SELECT body FROM events WHERE id >= 10", timing)).rows {
			if strings.Contains(row, "1380") {
				t.Errorf("with %s, a key that is repeated or escaped shows: %s", timing, row)
			}
		}
	}
	e.testCollation(t, "VARCHAR(9)")
}

func (e *engine) testCollation(t *testing.T, columnType string) {
	ddl := "CREATE TABLE folded (id INT, region " + columnType + ")"
	e.run(t, ddl, "INSERT INTO folded VALUES (1, 'eu'), (2, 'EU '), (3, 'EU')")
	folded := *e
	folded.policy = newProject(t, map[string]string{
		"bloodline.yaml": "database: shop\ndialect: " + string(e.dialect) + "\nroles: {eu: {grants: [{table: shop.folded, rows: {region: [EU]}}]}}",
		"ddl.sql":        ddl,
	}).load(t)
	folded.expect(t, masking.Pre, "SELECT id FROM folded", "3")
}
