package accounting

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// The generator writes queries over tables of three columns, a, b and s, that mean the same in
// SQLite, PostgreSQL and Spark. Beside the text it works the commoner operators out row by
// row, so that each input row's fate is known by other means than those under test.

const null = -99

// columnsOfRow has s as a number, which stands for the letter of that position.
type columnsOfRow [3]int

var columnNames = [3]string{"a", "b", "s"}

func literal(column, value int) string {
	switch {
	case value == null:
		return "NULL"
	case column == 2:
		return "'" + string(rune('p'+value)) + "'"
	}
	return strconv.Itoa(value)
}

// origin is one row of one reference to a table. The row's measure, m, is two to the power of
// its position, so a sum says exactly which rows were added up.
type origin struct{ reference, row int }

type modelRow struct {
	values  columnsOfRow
	origins []origin
}

type relation struct {
	sql  string
	rows []modelRow
}

type generator struct {
	*rand.Rand
	tables [3][]columnsOfRow
	// references lists the tables read, and fates says where each of their rows has last been dropped.
	references []int
	fates      map[origin]string
	ctes       []string
	// modelled stays true while the model covers every operator, and selective turns true
	// with one that leaves some used rows out of an origin-pool.
	modelled, selective bool
	// ties is true if an operator chooses among equal rows, as each engine may in its own way.
	ties bool
	// beyondSQLite allows the operators that SQLite itself lacks.
	beyondSQLite bool
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 8)), fates: map[origin]string{}, modelled: true}
	for i := range g.tables {
		for range g.IntN(9) {
			var row columnsOfRow
			for c := range row {
				row[c] = g.value(c)
				if g.IntN(5) == 0 {
					row[c] = null
				}
			}
			if n := len(g.tables[i]); n > 0 && g.IntN(4) == 0 {
				row = g.tables[i][g.IntN(n)]
			}
			g.tables[i] = append(g.tables[i], row)
		}
	}
	return g
}

func (g *generator) value(column int) int {
	if column == 2 {
		return g.IntN(3)
	}
	return g.IntN(4) - 1
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) query(depth int) relation {
	r := g.relation(depth)
	if len(g.ctes) > 0 {
		r.sql = "WITH " + strings.Join(g.ctes, ",\n") + "\n" + r.sql
	}
	g.drop(r.rows, "used")
	return r
}

func (g *generator) drop(rows []modelRow, fate string) {
	for _, row := range rows {
		for _, o := range row.origins {
			g.fates[o] = fate
		}
	}
}

func (g *generator) relation(depth int) relation {
	if depth == 0 {
		return g.scan()
	}
	operator := pick(g, g.filter, g.filter, g.join, g.join, g.join, g.union, g.group, g.exists, g.other, g.other, g.other)
	return operator(func() relation { return g.relation(max(g.IntN(depth), g.IntN(depth))) })
}

func (g *generator) scan() relation {
	table, reference := g.IntN(len(g.tables)), len(g.references)
	g.references = append(g.references, table)
	r := relation{sql: fmt.Sprintf("SELECT a, b, s FROM t%d r%d", table, reference)}
	for i, values := range g.tables[table] {
		r.rows = append(r.rows, modelRow{values, []origin{{reference, i}}})
	}
	return r
}

// truth has SQL's three values, in the order in which AND is the least and OR the greatest.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func known(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// test is a condition on a row x and a row y.
type test struct {
	sql string
	of  func(x, y columnsOfRow) truth
}

func compare(x int, op string, y int) truth {
	if x == null || y == null {
		return unknown
	}
	return known(map[string]bool{"=": x == y, "<>": x != y, "<": x < y, ">=": x >= y}[op])
}

// test reads x alone.
func (g *generator) test(depth int) test {
	c := g.IntN(3)
	switch op, v := pick(g, "=", "<>", "<>", "<", ">=", ">="), g.value(c); g.IntN(3 + 3*min(depth, 1)) {
	case 0:
		return test{"x." + columnNames[c] + " IS NOT NULL", func(x, _ columnsOfRow) truth { return known(x[c] != null) }}
	case 1, 2:
		return test{"x." + columnNames[c] + " " + op + " " + literal(c, v), func(x, _ columnsOfRow) truth { return compare(x[c], op, v) }}
	case 3:
		t := g.test(depth - 1)
		return test{"NOT (" + t.sql + ")", func(x, y columnsOfRow) truth { return yes - t.of(x, y) }}
	case 4:
		return both(g.test(depth-1), g.test(depth-1))
	}
	l, r := g.test(depth-1), g.test(depth-1)
	return test{"(" + l.sql + " OR " + r.sql + ")", func(x, y columnsOfRow) truth { return max(l.of(x, y), r.of(x, y)) }}
}

func both(l, r test) test {
	return test{l.sql + " AND " + r.sql, func(x, y columnsOfRow) truth { return min(l.of(x, y), r.of(x, y)) }}
}

// link relates x and y.
func (g *generator) link(ops ...string) test {
	c, op := g.IntN(3), pick(g, ops...)
	d := g.IntN(2)
	if c == 2 {
		d = 2
	}
	t := test{"x." + columnNames[c] + " " + op + " y." + columnNames[d], func(x, y columnsOfRow) truth { return compare(x[c], op, y[d]) }}
	if g.IntN(4) == 0 {
		return both(t, g.test(0))
	}
	return t
}

func (g *generator) filter(input func() relation) relation {
	in, t := input(), g.test(2)
	parts := map[truth][]modelRow{}
	for _, row := range in.rows {
		verdict := t.of(row.values, row.values)
		parts[verdict] = append(parts[verdict], row)
	}
	g.drop(parts[no], "filter/false")
	g.drop(parts[unknown], "filter/null")
	return relation{"SELECT a, b, s FROM (" + in.sql + ") x\nWHERE " + t.sql, parts[yes]}
}

func (g *generator) join(input func() relation) relation {
	left, right, kind := input(), input(), pick(g, "INNER", "INNER", "LEFT", "RIGHT", "FULL")
	rare := "<"
	if kind == "FULL" { // PostgreSQL has only full joins on equalities
		rare = "="
	}
	on := g.link("=", "=", "=", rare)
	r := relation{sql: fmt.Sprintf("SELECT x.a, y.b, coalesce(x.s, y.s) AS s FROM (%s) x\n%s JOIN (%s) y ON %s", left.sql, kind, right.sql, on.sql)}
	pair := func(x, y modelRow) {
		values := columnsOfRow{x.values[0], y.values[1], x.values[2]}
		if values[2] == null {
			values[2] = y.values[2]
		}
		r.rows = append(r.rows, modelRow{values, slices.Concat(x.origins, y.origins)})
	}
	none, matchedLeft, matchedRight := modelRow{values: columnsOfRow{null, null, null}}, map[int]bool{}, map[int]bool{}
	for i, x := range left.rows {
		for j, y := range right.rows {
			if on.of(x.values, y.values) == yes {
				pair(x, y)
				matchedLeft[i], matchedRight[j] = true, true
			}
		}
		if !matchedLeft[i] && (kind == "LEFT" || kind == "FULL") {
			pair(x, none)
		}
	}
	for j, y := range right.rows {
		if !matchedRight[j] && (kind == "RIGHT" || kind == "FULL") {
			pair(none, y)
		}
	}
	g.drop(slices.Concat(left.rows, right.rows), "join/unmatched") // those that go on get a later fate
	return r
}

func (g *generator) union(input func() relation) relation {
	left, right := input(), input()
	return relation{"SELECT * FROM (" + left.sql + ") x\nUNION ALL SELECT * FROM (" + right.sql + ") y", slices.Concat(left.rows, right.rows)}
}

func (g *generator) group(input func() relation) relation {
	in := input()
	r := relation{sql: "SELECT a, count(*) AS b, max(s) AS s FROM (" + in.sql + ") x GROUP BY a"}
	for _, row := range in.rows {
		i := slices.IndexFunc(r.rows, func(group modelRow) bool { return group.values[0] == row.values[0] })
		if i < 0 {
			i, r.rows = len(r.rows), append(r.rows, modelRow{values: columnsOfRow{row.values[0], 0, null}})
		}
		group := &r.rows[i]
		group.values[1], group.values[2], group.origins = group.values[1]+1, max(group.values[2], row.values[2]), slices.Concat(group.origins, row.origins)
	}
	g.selective = true
	return r
}

func (g *generator) exists(input func() relation) relation {
	left, right, on, negated := input(), input(), g.link("=", "=", "<"), g.IntN(2) == 0
	word := "EXISTS"
	if negated {
		word = "NOT EXISTS"
	}
	r := relation{sql: fmt.Sprintf("SELECT a, b, s FROM (%s) x\nWHERE %s (SELECT 1 FROM (%s) y WHERE %s)", left.sql, word, right.sql, on.sql)}
	g.drop(slices.Concat(left.rows, right.rows), "join/unmatched")
	var shutOut, shutting []modelRow
	for _, x := range left.rows {
		partners := slices.DeleteFunc(slices.Clone(right.rows), func(y modelRow) bool { return on.of(x.values, y.values) != yes })
		switch {
		case negated && len(partners) > 0:
			shutOut, shutting = append(shutOut, x), append(shutting, partners...)
		case negated || len(partners) > 0:
			for _, y := range partners {
				x.origins = slices.Concat(x.origins, y.origins)
			}
			r.rows = append(r.rows, x)
		}
	}
	g.drop(shutOut, "join/matched")
	g.drop(shutting, "used")
	g.selective = g.selective || negated
	return r
}

const totalOrder = "a NULLS FIRST, b DESC NULLS LAST, s NULLS FIRST"

// Each template reads its first input as <x> and any second as <y>.
var (
	templatesWithTies = []string{
		"SELECT DISTINCT a, b, s FROM <x>",
		"SELECT * FROM <x> UNION SELECT * FROM <y>",
		"SELECT * FROM <x> EXCEPT SELECT * FROM <y>",
		"SELECT a, 1 AS b, s FROM <x> INTERSECT SELECT a, 1, s FROM <y>",
		"SELECT a, b, s FROM <x> ORDER BY " + totalOrder + " LIMIT 3 OFFSET 1",
		"SELECT a, b, s FROM (SELECT x.*, row_number() OVER (PARTITION BY a ORDER BY " + totalOrder + ") AS n FROM <x>) z WHERE n = 1",
		"SELECT a, lag(b) OVER (PARTITION BY s ORDER BY " + totalOrder + ") AS b, s FROM <x>",
	}
	templates = []string{
		"SELECT a, b, s FROM <x> WHERE a IN (SELECT b FROM <y>)",
		"SELECT a, b, s FROM <x> WHERE a NOT IN (SELECT b FROM <y>)",
		"SELECT a, b, s FROM <x> WHERE a NOT IN (SELECT y.b FROM <y> WHERE y.s = x.s)",
		"SELECT a, b, s FROM <x> WHERE b = 1 OR EXISTS (SELECT 1 FROM <y> WHERE y.a = x.a)",
		"SELECT a, b, s FROM <x> WHERE a >= (SELECT min(b) + 1 FROM <y>)",
		"SELECT a, (SELECT count(*) FROM <y> WHERE y.a = x.b) AS b, s FROM <x>",
		"SELECT a, b, s FROM <x> WHERE b < (SELECT max(y.b) FROM <y> WHERE y.s = x.s)",
		"SELECT sum(a) AS a, count(DISTINCT b) AS b, min(s) AS s FROM <x>",
		"SELECT sum(a) AS a, count(b) AS b, s FROM <x> GROUP BY s HAVING count(*) > 1",
		"SELECT a, sum(b) OVER (PARTITION BY s ORDER BY a NULLS FIRST) AS b, s FROM <x>",
		"SELECT a, b, s FROM (SELECT x.*, rank() OVER (ORDER BY b DESC NULLS LAST) AS n FROM <x>) z WHERE n <= 2",
		"SELECT x.a, y.b, x.s FROM <x>, <y> WHERE x.a + 1 = y.a AND y.b <> 0",
		"SELECT x.a, y.b, y.s FROM <x> LEFT JOIN <y> ON x.s = y.s WHERE y.b >= 0",
		"SELECT CASE WHEN a > 0 THEN b ELSE -a END AS a, 2 AS b, s FROM <x>",
		"SELECT x.a, y.b, x.s FROM <shared> x JOIN <shared> y ON x.a = y.b",
		"SELECT * FROM <shared> x WHERE a > 0 UNION ALL SELECT * FROM <shared> y WHERE b > 0",
		"SELECT a, b, s FROM <shared> x WHERE NOT EXISTS (SELECT 1 FROM <shared> y WHERE y.a > x.a)",
	}
	templatesBeyondSQLite = []string{
		"SELECT * FROM <x> EXCEPT ALL SELECT * FROM <y>",
		"SELECT a, 1 AS b, s FROM <x> INTERSECT ALL SELECT a, 1, s FROM <y>",
		"SELECT a, sum(b) AS b, s FROM <x> GROUP BY GROUPING SETS ((a, s), (a))",
	}
)

// other applies an operator that the model lacks.
func (g *generator) other(input func() relation) relation {
	options := slices.Concat(templates, templatesWithTies)
	if g.beyondSQLite {
		options = append(options, templatesBeyondSQLite...)
	}
	sql := pick(g, options...)
	g.modelled, g.ties = false, g.ties || !slices.Contains(templates, sql)
	var pairs []string
	for _, name := range []string{"x", "y"} {
		if strings.Contains(sql, "<"+name+">") {
			pairs = append(pairs, "<"+name+">", "("+input().sql+")\n"+name)
		}
	}
	if strings.Contains(sql, "<shared>") {
		body := input().sql
		name := "c" + strconv.Itoa(len(g.ctes))
		g.ctes, pairs = append(g.ctes, name+" AS ("+body+")"), append(pairs, "<shared>", name)
	}
	return relation{sql: strings.NewReplacer(pairs...).Replace(sql)}
}
