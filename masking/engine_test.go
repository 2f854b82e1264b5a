//go:build engines

package masking_test

import (
	"crypto/sha256"
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

const null = "NULL"

var scripts = flag.Int("scripts", 1200, "how many random scripts to run on MariaDB; Spark gets a hundredth")

type result struct {
	columns []string
	rows    []string
}

func (r result) sorted() []string { return slices.Sorted(slices.Values(r.rows)) }

func joinRow(values []sql.NullString) string {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = v.String
		if !v.Valid {
			cells[i] = null
		}
	}
	return strings.Join(cells, "|")
}

// engine is a running server with the policy of the tables in it.
type engine struct {
	dialect parser.Dialect
	policy  *masking.Policy
	try     func(t *testing.T, statement string) (result, error)
}

func (e *engine) run(t *testing.T, statements ...string) (last result) {
	t.Helper()
	for _, statement := range statements {
		var err error
		last, err = e.try(t, statement)
		if err != nil {
			t.Fatalf("%v\n%s", err, statement)
		}
	}
	return last
}

func (e *engine) mask(t *testing.T, statement string, timing masking.Timing) string {
	t.Helper()
	w := e.policy.Mask(statement, masking.Request{Role: "eu", Timing: timing, Dialect: e.dialect})
	if w.Refused || slices.ContainsFunc(w.Diagnostics, func(d parser.Diagnostic) bool { return d.Code == "timing" }) {
		t.Fatalf("%v\n%s", w.Diagnostics, statement)
	}
	return w.SQL
}

func startSpark(t *testing.T) *engine {
	spark := enginetest.StartSpark(t)
	return &engine{dialect: parser.Spark, try: func(t *testing.T, statement string) (result, error) {
		answer := spark.Run(t, statement)[0]
		r := result{columns: answer.Columns}
		for _, row := range answer.Rows {
			r.rows = append(r.rows, joinRow(row))
		}
		return r, answer.Err
	}}
}

func startMariaDB(t *testing.T) *engine {
	return onDatabase(parser.MySQL, enginetest.StartMariaDB(t).Open(t, ""), strings.NewReplacer())
}

// startPostgres lets schemas stand for the other engines' databases.
func startPostgres(t *testing.T) *engine {
	db := enginetest.StartPostgres(t).CreateDatabase(t, "masks")
	db.SetMaxOpenConns(1)
	return onDatabase(parser.Postgres, db, strings.NewReplacer("CREATE DATABASE ", "CREATE SCHEMA ", "USE ", "SET search_path TO "))
}

func onDatabase(dialect parser.Dialect, db *sql.DB, respell *strings.Replacer) *engine {
	return &engine{dialect: dialect, try: func(_ *testing.T, statement string) (r result, err error) {
		statement = respell.Replace(statement)
		rows, err := db.Query(statement)
		if err != nil {
			return r, err
		}
		defer rows.Close()
		r.columns, err = rows.Columns()
		if err != nil {
			return r, err
		}
		values, into := make([]sql.NullString, len(r.columns)), make([]any, len(r.columns))
		for i := range values {
			into[i] = &values[i]
		}
		for rows.Next() {
			if err := rows.Scan(into...); err != nil {
				return r, err
			}
			r.rows = append(r.rows, joinRow(values))
		}
		return r, rows.Err()
	}}
}

// person is a row of users. "" is NULL.
type person struct{ tel, name, email, card, born, secret, nick, city string }

var people = []person{
	{"13800001111", "Ann Lee", "ann@example.com", "4111222233334444", "1990-05-17", "s1", "annie", "Oslo"},
	{"13900001111", "张三丰", "bo@example.org", "41119", "1985-12-31", "s2", "bo", "Oslo"},
	{"1234", "😀é", "", "4111", "", "s3", "", "Rome"},
	{"", "", "ann@example.com", "", "2001-01-01", "", "cy", "Lima"},
	{"电话号码一二三四五", "Ann Lee", "x", "卡号卡号卡号", "1990-11-02", "s5", "dee", "Rome"},
}

func crosses(s string) string { return strings.Repeat("x", len([]rune(s))) }

func lastFour(s string) string {
	if r := []rune(s); len(r) > 4 {
		return crosses(string(r[4:])) + string(r[len(r)-4:])
	}
	return crosses(s)
}

// seen is the row as the role should see it, worked out without any SQL.
func (p person) seen() person {
	p.tel, p.name, p.secret = lastFour(p.tel), crosses(p.name), ""
	if r := []rune(p.card); len(r) > 4 {
		p.card = string(r[:4]) + crosses(string(r[4:]))
	} else {
		p.card = crosses(p.card)
	}
	if p.email != "" {
		p.email = fmt.Sprintf("%x", sha256.Sum256([]byte(p.email)))
	}
	if p.born != "" {
		p.born = p.born[:4] + "-01-01"
	}
	if p.nick != "" {
		p.nick = p.nick[:1] + "."
	}
	return p
}

func literal(s string) string {
	if s == "" {
		return null
	}
	return "'" + s + "'"
}

// fill makes the warehouse in a database. orders are rows of id, buyer, region and total.
func (e *engine) fill(t *testing.T, database string, users []person, orders []string) {
	var rows []string
	for i, p := range users {
		rows = append(rows, fmt.Sprintf("(%d, %s, %s, %s, %s, CAST(%s AS DATE), %s, %s, %s)", i+1,
			literal(p.tel), literal(p.name), literal(p.email), literal(p.card), literal(p.born), literal(p.secret), literal(p.nick), literal(p.city)))
	}
	e.run(t, "CREATE DATABASE "+database, "USE "+database)
	e.run(t, warehouseDDL(e.dialect)...)
	e.run(t, "INSERT INTO users VALUES "+strings.Join(rows, ", "), "INSERT INTO orders VALUES "+strings.Join(orders, ", "))
}

var (
	grantedOrders = []string{"(1, 1, 'EU', 10)", "(2, 2, 'UK', 20)", "(3, 1, 'EU', 30)", "(4, 9, 'UK', 5)"}
	otherOrders   = []string{"(5, 3, 'US', 40)", "(6, 1, NULL, 50)"}
)

// prepare makes three databases: shop; seen, which is shop as the role should see it; and other, which differs from shop only where that is hidden.
func (e *engine) prepare(t *testing.T) {
	e.policy = warehouse(t, e.dialect)
	var seen, other []person
	for i, p := range people {
		seen = append(seen, p.seen())
		scramble := func(s string, from, to int) string {
			r := []rune(s)
			if len(r) <= 4 {
				from, to = 0, 0
			}
			for j := from; j < len(r)-to; j++ {
				r[j] = rune('9' - (i*3+j)%10)
			}
			return string(r)
		}
		p.tel, p.name, p.card, p.secret = scramble(p.tel, 0, 4), scramble(p.name, 0, 0), scramble(p.card, 4, 0), strings.Repeat("z", i)
		if p.born != "" {
			p.born = fmt.Sprintf("%s-0%d-15", p.born[:4], 9-i)
		}
		if p.nick != "" {
			p.nick = p.nick[:1] + strings.Repeat("q", 5-i)
		}
		other = append(other, p)
	}
	e.fill(t, "seen", seen, grantedOrders)
	e.fill(t, "other", other, append([]string{"(7, 2, 'CN', 1)"}, grantedOrders...))
	e.fill(t, "shop", people, slices.Concat(grantedOrders, otherOrders))
}

func TestEngineMariaDB(t *testing.T) {
	e := startMariaDB(t)
	e.prepare(t)
	t.Run("pre", e.testPre)
	t.Run("post", e.testPost)
	t.Run("keys", e.testKeys)
	t.Run("writes and views", e.testWrites)
	t.Run("hidden data never shows", func(t *testing.T) { e.testHiddenData(t, 750) })
	t.Run("post keeps the rows", func(t *testing.T) { e.testPostRows(t, 1000) })
	t.Run("rows outside a scope never matter", func(t *testing.T) { e.testScopes(t, 2000) })
	t.Run("routines, variables and writes", func(t *testing.T) { e.testScripts(t, 40, *scripts) })
	t.Run("side doors", e.testSideDoors)
}

func TestEngineSpark(t *testing.T) {
	e := startSpark(t)
	e.prepare(t)
	t.Run("pre", e.testPre)
	t.Run("post", e.testPost)
	t.Run("keys", e.testKeys)
	t.Run("writes and views", e.testWrites)
	t.Run("hidden data never shows", func(t *testing.T) { e.testHiddenData(t, 8) })
	t.Run("routines, variables and writes", func(t *testing.T) { e.testScripts(t, 6, *scripts/100) })
	t.Run("side doors", e.testSideDoors)
}
