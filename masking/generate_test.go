package masking_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

const warehouseConfig = `
database: shop
tags:
  pii.phone:
    columns: [shop.users.tel, "shop.events.body:$.user.phone", "shop.events.contact:$.phone", "shop.events.extras:$.phone", "shop.events.calls:$[*].phone"]
masks:
  - {tag: pii.phone, method: show_last_4}
  - {column: shop.users.name, method: redact}
  - {column: shop.users.email, method: hash}
  - {column: shop.users.card, method: show_first_4}
  - {column: shop.users.born, method: year}
  - {column: shop.users.secret, method: nullify}
  - {column: shop.users.nick, method: custom, expression: "concat(substr({col}, 1, 1), '.')"}
roles:
  eu:
    grants:
      - {table: "shop.*", except: [shop.orders]}
      - {table: shop.orders, rows: {region: [EU, UK]}}
  odd:
    grants:
      - {table: shop.orders, rows: {region: ['it''s \', "${x}", "') OR ('1' = '1"]}}
`

func warehouseDDL(dialect parser.Dialect) []string {
	text, nested := "VARCHAR(200)", ""
	if dialect == parser.Spark {
		text, nested = "STRING", ", contact STRUCT<phone: STRING, city: STRING>, extras MAP<STRING, STRING>, calls ARRAY<STRUCT<phone: STRING, n: INT>>"
	}
	body := "TEXT"
	if dialect == parser.Postgres {
		body = "jsonb"
	}
	phones := "(who, phone) AS SELECT id, lower(tel) AS low"
	if dialect == parser.Trino { // its views have no list of columns
		phones = "AS SELECT id AS who, lower(tel) AS phone"
	}
	typed := strings.NewReplacer("TEXT", text).Replace
	return []string{
		typed("CREATE TABLE users (id INT, tel TEXT, name TEXT, email TEXT, card TEXT, born DATE, secret TEXT, nick TEXT, city TEXT)"),
		typed("CREATE TABLE orders (id INT, buyer INT, region TEXT, total INT)"),
		typed("CREATE TABLE events (id INT, body " + body + nested + ")"),
		"CREATE VIEW phones " + phones + " FROM users WHERE tel IS NOT NULL",
		"CREATE VIEW buyers AS SELECT p.phone, o.region, o.total FROM phones p JOIN orders o ON o.buyer = p.who",
	}
}

func warehouse(t testing.TB, dialect parser.Dialect) *masking.Policy {
	return newProject(t, map[string]string{
		"bloodline.yaml": "dialect: " + string(dialect) + warehouseConfig,
		"ddl.sql":        strings.Join(warehouseDDL(dialect), ";\n"),
	}).load(t)
}

// generator writes queries over the warehouse that Spark and MariaDB both run. Each has the text
// columns a and b and the number n, and has one result whatever order its rows are read in.
type generator struct {
	*rand.Rand
	ctes []string
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 5))}
	var with []string
	for i := range g.IntN(3) {
		with = append(with, fmt.Sprintf("c%d AS (%s)", i, g.query(1)))
		g.ctes = append(g.ctes, fmt.Sprint("c", i))
	}
	body := "SELECT * FROM " + g.relation(g.IntN(4)) + " q"
	if g.IntN(2) == 0 {
		body = g.query(1 + g.IntN(3))
	}
	if with == nil {
		return body
	}
	return "WITH " + strings.Join(with, ", ") + " " + body
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) relation(depth int) string {
	if len(g.ctes) > 0 && g.IntN(4) == 0 {
		return g.pick(g.ctes...)
	}
	return "(" + g.query(depth) + ")"
}

func (g *generator) leaf() string {
	column := func() string {
		return g.pick("tel", "name", "email", "card", "secret", "nick", "city", "city", "concat(born, '')")
	}
	switch g.IntN(8) {
	case 0:
		return "SELECT phone AS a, " + g.pick("region AS b, total AS n FROM buyers", "'k' AS b, who AS n FROM phones")
	case 1, 2, 3:
		return "SELECT region AS a, 'k' AS b, buyer AS n FROM orders" + g.pick("", "", " WHERE region = 'EU'", " WHERE total > 10")
	case 4:
		return "SELECT " + column() + " AS a, city AS b, id AS n FROM (SELECT * FROM users) u"
	}
	return "SELECT " + column() + " AS a, " + column() + " AS b, id AS n FROM users"
}

func (g *generator) value(of string, depth int) string {
	column := of + "." + g.pick("a", "b")
	switch g.IntN(14) {
	case 0:
		return "substr(" + column + ", 1, 3)"
	case 1:
		return "concat(" + column + ", 'zzzz')"
	case 2:
		return "coalesce(" + of + ".a, " + of + ".b)"
	case 3:
		return "CASE WHEN " + g.condition(of, 0) + " THEN 'yes' ELSE " + column + " END"
	case 4:
		return "(SELECT max(s.a) FROM " + g.relation(depth-1) + " s)"
	}
	return column
}

func (g *generator) condition(of string, depth int) string {
	column := of + "." + g.pick("a", "a", "b")
	switch choice := g.IntN(12); {
	case choice == 0 && depth > 0:
		return column + " IN (SELECT s.a FROM " + g.relation(depth-1) + " s)"
	case choice == 1 && depth > 0:
		return g.pick("", "NOT ") + "EXISTS (SELECT 1 FROM " + g.relation(depth-1) + " s WHERE s.n = " + of + ".n AND " + g.condition(g.pick("s", of), 0) + ")"
	case choice < 4:
		return "(" + g.condition(of, 0) + g.pick(" AND ", " OR ") + g.condition(of, 0) + ")"
	case choice < 7:
		return of + ".n" + g.pick(" = 1", " IN (1, 2)", " IN (2, 3, 5)")
	}
	return column + g.pick(" LIKE '13%'", " > '5'", " IS NOT NULL", " <> 'Ann Lee'", " = 'EU'", " IN ('EU', 'US', 'Oslo')")
}

func (g *generator) query(depth int) string {
	if depth <= 0 {
		return g.leaf()
	}
	from := " FROM " + g.relation(depth-1) + " x"
	switch g.IntN(10) {
	case 0, 1:
		join := g.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ") + g.relation(depth-1) + " y ON " + g.pick("x.n = y.n", "x.n = y.n", "x.a = y.a")
		return "SELECT * FROM (SELECT x.a, " + g.value("y", 0) + " AS b, " + g.pick("x", "y") + ".n" + from + join + " AND " + g.condition(g.pick("x", "y"), 0) + ") j"
	case 2:
		return "SELECT a, b, n" + from + g.pick(" UNION ", " UNION ALL ", " EXCEPT ", " INTERSECT ") + "SELECT a, b, n FROM " + g.relation(depth-1) + " y"
	case 3:
		return "SELECT * FROM (SELECT a, max(b) AS b, " + g.pick("count(*)", "count(DISTINCT b)") + " AS n" + from + " GROUP BY a) g"
	case 4:
		return "SELECT a, b, " + g.pick("rank() OVER (ORDER BY a)", "count(*) OVER (PARTITION BY b)", "count(*) OVER (PARTITION BY a)") + " AS n" + from
	case 5:
		return "SELECT * FROM (SELECT *" + from + " ORDER BY a DESC, b, n LIMIT 3) l"
	}
	return "SELECT " + g.pick("", "", "DISTINCT ") + g.value("x", depth) + " AS a, " + g.value("x", depth) + " AS b, n" + from + " WHERE " + g.condition("x", depth)
}

// A refusal is safe, but of no use. The engine tests check what these rewrites give.
func TestGeneratedQueriesAreRewritten(t *testing.T) {
	for _, dialect := range []parser.Dialect{parser.Hive, parser.Spark, parser.MySQL, parser.Postgres, parser.Redshift, parser.Trino} {
		policy := warehouse(t, dialect)
		for seed := range uint64(300) {
			for _, timing := range []masking.Timing{masking.Pre, masking.Post} {
				if w := policy.Mask(generate(seed), masking.Request{Role: "eu", Timing: timing}); w.Refused {
					t.Fatalf("%s, %s, seed %d: %s\n%s", dialect, timing, seed, w.Reason, generate(seed))
				}
			}
		}
	}
}
