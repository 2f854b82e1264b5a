//go:build engines

package masking_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/parser"
)

const narrowRole = `
  narrow:
    grants:
      - {table: shop.users, columns: [id, city]}
      - {table: shop.orders, rows: {region: [EU, UK]}}
      - {table: shop.sink, actions: [read, write]}
      - {table: "shop.hook_*", actions: [read, write]}
`

const sinkDDL = "CREATE TABLE sink (v VARCHAR(2000))"

// scripter writes routines over the warehouse, and scripts that call them, set variables and write tables.
type scripter struct {
	*rand.Rand
	dialect               parser.Dialect
	functions, procedures []string
	tableFunctions, hooks []string
}

func (s *scripter) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *scripter) column() string {
	return s.pick("tel", "name", "card", "secret", "city", "city", "city")
}

// read gives a query of one text value, which may depend on a number.
func (s *scripter) read(number string) string {
	if s.IntN(3) == 0 {
		return "SELECT CAST(sum(total) AS CHAR(20)) FROM orders WHERE buyer = " + number + s.pick("", " AND region = 'EU'")
	}
	return "SELECT max(" + s.column() + ") FROM users WHERE id = " + number + s.pick("", "", " AND "+s.column()+" LIKE '13%'")
}

func (s *scripter) call(text, number string) string {
	if len(s.functions) == 0 {
		return "upper(" + text + ")"
	}
	return s.pick(s.functions...) + "(" + text + ", " + number + ")"
}

func (s *scripter) sparkRoutine(name, temporary string) string {
	if s.IntN(3) == 0 {
		s.tableFunctions = append(s.tableFunctions, name)
		return "CREATE " + temporary + "FUNCTION " + name + "(x STRING) RETURNS TABLE (v STRING) RETURN " +
			s.pick("SELECT upper(x)", "SELECT "+s.column()+" FROM users", "SELECT region FROM orders")
	}
	body := s.pick("concat(x, 'z')", "("+s.read("k")+")", "("+s.read("k")+")", s.call("x", "k"))
	s.functions = append(s.functions, name)
	return "CREATE " + temporary + "FUNCTION " + name + "(x STRING, k INT) RETURNS STRING RETURN " + body
}

// step gives a statement of a body that has the text variables x, v and w, and the number k.
func (s *scripter) step() string {
	from, to := s.pick("x", "v", "w"), s.pick("v", "w")
	switch s.IntN(12) {
	case 0, 1:
		return strings.Replace(s.read("k"), " FROM ", " INTO "+to+" FROM ", 1)
	case 2:
		return "IF (" + s.read("k") + ") > '139' THEN SET " + to + " = 'high'; END IF"
	case 3:
		return "SET i = 0; WHILE i < 2 DO SET w = v; SET v = " + s.pick("x", "("+s.read("k")+")") + "; SET i = i + 1; END WHILE"
	case 4:
		return "INSERT INTO sink VALUES (" + from + ")"
	case 5:
		return s.pick("SET @a = "+from, "SET "+to+" = @a")
	case 6, 7:
		return "SET " + to + " = " + s.call(from, "k")
	case 8:
		if len(s.procedures) > 0 {
			return "CALL " + s.pick(s.procedures...) + "(" + from + ", k, " + to + ")"
		}
	}
	return "SET " + to + " = concat_ws('-', " + from + ", x)"
}

func (s *scripter) routine(name string) string {
	if s.dialect == parser.Spark {
		return s.sparkRoutine(name, "")
	}
	body := "BEGIN DECLARE v, w TEXT; DECLARE i INT; "
	for range 1 + s.IntN(3) {
		body += s.step() + "; "
	}
	if s.IntN(2) == 0 {
		s.procedures = append(s.procedures, name)
		return "CREATE PROCEDURE " + name + "(IN x TEXT, IN k INT, OUT y TEXT) " + body + "SET y = " + s.pick("v", "w") + "; END"
	}
	s.functions = append(s.functions, name)
	return "CREATE FUNCTION " + name + "(x TEXT, k INT) RETURNS TEXT " + body + "RETURN " + s.pick("v", "w") + "; END"
}

// hook gives a table of one row, and a trigger on it.
func (s *scripter) hook(name string) []string {
	s.hooks = append(s.hooks, name)
	event := s.pick("INSERT", "UPDATE", "DELETE")
	row := "NEW"
	if event == "DELETE" {
		row = "OLD"
	}
	body := s.pick(
		"SET @a = ("+s.read(row+".k")+")",
		"SET @a = "+s.call(row+".x", row+".k"),
		"CALL "+s.pick(s.procedures...)+"("+row+".x, "+row+".k, @b)",
		"INSERT INTO sink VALUES ("+row+".x)",
		"UPDATE users SET tel = "+row+".x WHERE id = "+row+".k",
	)
	return []string{
		"CREATE TABLE " + name + " (k INT PRIMARY KEY, x TEXT)",
		"INSERT INTO " + name + " VALUES (1, 'k')",
		"CREATE TRIGGER on_" + name + " " + s.pick("BEFORE ", "AFTER ") + event + " ON " + name + " FOR EACH ROW " + body,
	}
}

func (s *scripter) changeHook() string {
	hook := s.pick(s.hooks...)
	return s.pick(
		"INSERT INTO "+hook+" VALUES (2, 'k')",
		"INSERT INTO "+hook+" SELECT id + 1, "+s.column()+" FROM users",
		"INSERT INTO "+hook+" VALUES (1, 'k') ON DUPLICATE KEY UPDATE x = 'again'",
		"REPLACE INTO "+hook+" VALUES (1, 'k')",
		"UPDATE "+hook+" SET x = 'new'",
		"DELETE FROM "+hook,
	)
}

func (s *scripter) write() string {
	return s.pick(
		"INSERT INTO sink SELECT "+s.column()+" FROM users",
		"INSERT INTO sink SELECT region FROM orders",
		"INSERT INTO sink SELECT "+s.call(s.column(), "id")+" FROM users",
	)
}

func (s *scripter) sparkStatement() string {
	switch s.IntN(7) {
	case 0:
		return s.write()
	case 1:
		return s.pick("INSERT OVERWRITE users SELECT * FROM users", "INSERT OVERWRITE orders SELECT * FROM orders", "INSERT OVERWRITE sink SELECT "+s.column()+" FROM users")
	case 2:
		return "SET VAR a = (" + s.read("1") + ")"
	case 3:
		if len(s.tableFunctions) > 0 {
			return "SELECT t.v FROM users u, LATERAL " + s.pick(s.tableFunctions...) + "(u." + s.column() + ") t"
		}
	}
	return "SELECT " + s.call(s.column(), "id") + " FROM users"
}

func (s *scripter) statement() string {
	if s.dialect == parser.Spark {
		return s.sparkStatement()
	}
	switch s.IntN(15) {
	case 12, 13, 14:
		return s.changeHook()
	case 0:
		return s.write()
	case 1:
		return s.pick("REPLACE INTO users SELECT * FROM users", "UPDATE users SET tel = concat(tel, '')", "DELETE FROM orders WHERE total > 10",
			"UPDATE sink SET v = ("+s.read("1")+")", "DELETE FROM sink WHERE v NOT IN (SELECT region FROM orders WHERE region IS NOT NULL)")
	case 2:
		return "SELECT city FROM (SELECT city, @a := " + s.column() + " FROM users ORDER BY id LIMIT 2) u"
	case 3:
		return "SELECT count(*) FROM orders WHERE (@n := @n + total) > 0" + s.pick("", " AND region = 'EU'")
	case 4:
		return s.pick("SET @a = ("+s.read("1")+")", "SELECT "+s.column()+" INTO @a FROM users WHERE id = 2")
	case 5, 6, 7:
		return "CALL " + s.pick(s.procedures...) + "(" + s.pick("'k'", "@a", "("+s.read("2")+")") + ", " + s.pick("1", "3") + ", @b)"
	case 8:
		return "SELECT city FROM (SELECT city, " + s.call(s.column(), "id") + " AS unused FROM users ORDER BY id LIMIT 2) u"
	case 9:
		return "SELECT city FROM users WHERE " + s.call(s.column(), "id") + " > '139'"
	}
	return "SELECT " + s.call(s.pick("'k'", "@a", s.column()), "id") + " FROM users"
}

func (s *scripter) script() (statements []string) {
	functions, tableFunctions := s.functions, s.tableFunctions
	defer func() { s.functions, s.tableFunctions = functions, tableFunctions }()
	if s.dialect == parser.Spark {
		statements = append(statements, "DECLARE OR REPLACE a STRING")
		if s.IntN(2) == 0 {
			s.functions, s.tableFunctions = nil, nil
			statements = append(statements, s.sparkRoutine("own", "OR REPLACE TEMPORARY "))
		}
	}
	for range 1 + s.IntN(2) {
		statements = append(statements, s.statement())
	}
	if s.dialect == parser.Spark {
		return append(statements, "SELECT a, v FROM (SELECT 1 AS one) o LEFT JOIN sink ON true")
	}
	return append(statements, "SELECT @a, @b, @n, v FROM (SELECT 1 AS one) o LEFT JOIN sink ON true")
}

// observe runs a script in a database, and gives all that its user can see.
func (e *engine) observe(t *testing.T, database, script string) (seen []string) {
	e.run(t, "USE "+database)
	if e.dialect == parser.MySQL {
		e.run(t, "SET @a = NULL, @b = NULL, @n = 0", "BEGIN")
		defer e.run(t, "ROLLBACK")
	} else if strings.Contains(script, "INSERT") {
		defer e.run(t, "TRUNCATE TABLE sink")
	}
	const protected = "SELECT concat_ws('|', id, tel, name, card, secret) FROM users UNION ALL SELECT concat_ws('|', id, region, total) FROM orders"
	writes := slices.ContainsFunc([]string{"OVERWRITE", "REPLACE INTO", "UPDATE", "DELETE", "hook_"}, func(verb string) bool { return strings.Contains(script, verb) })
	var before []string
	if writes {
		before = e.run(t, protected).sorted()
	}
	for statement := range strings.SplitSeq(script, ";\n") {
		r, err := e.try(t, statement)
		if err != nil {
			return append(seen, "error: "+strings.ReplaceAll(err.Error(), database, ""))
		}
		seen = append(seen, strings.Join(r.sorted(), "\n"))
	}
	if writes && !slices.Equal(before, e.run(t, protected).sorted()) {
		return append(seen, "changed protected rows of "+database)
	}
	return seen
}

// testScripts checks that no script that is rewritten, or that a role's grants allow, tells
// the databases apart or changes protected rows, whatever routines, triggers, variables and writes it uses.
func (e *engine) testScripts(t *testing.T, routines, count int) {
	s := &scripter{Rand: rand.New(rand.NewPCG(3, 9)), dialect: e.dialect}
	var definitions []string
	for i := range routines {
		definitions = append(definitions, s.routine(fmt.Sprint("r", i)))
	}
	for i := 0; i < routines && e.dialect == parser.MySQL; i++ {
		definitions = append(definitions, s.hook(fmt.Sprint("hook_", i))...)
	}
	for _, database := range []string{"shop", "other"} {
		e.run(t, "USE "+database, sinkDDL)
		e.run(t, definitions...)
	}
	stored := strings.Join(definitions, ";\n")
	if e.dialect == parser.MySQL {
		stored = "DELIMITER //\n" + strings.Join(definitions, "//\n")
	}
	policy := newProject(t, map[string]string{
		"bloodline.yaml": "dialect: " + string(e.dialect) + warehouseConfig + narrowRole,
		"ddl.sql":        strings.Join(append(warehouseDDL(e.dialect), sinkDDL), ";\n"),
		"routines.sql":   stored,
	}).load(t)
	var rewritten, allowed, failed, stopped int
	differs := func(script string) bool {
		got := e.observe(t, "shop", script)
		if strings.HasPrefix(got[len(got)-1], "error") {
			failed++
		}
		return !slices.Equal(got, e.observe(t, "other", script))
	}
	for i := range count {
		script := strings.Join(s.script(), ";\n")
		w := policy.Mask(script, masking.Request{Role: "eu"})
		if !w.Refused {
			rewritten++
			if differs(w.SQL) {
				t.Fatalf("script %d: hidden data shows in\n%s\nwith\n%s", i, w.SQL, stored)
			}
		}
		if policy.Permissions(script, masking.Request{Role: "narrow"}).Allowed {
			allowed++
			if differs(script) {
				t.Fatalf("script %d: what is not granted shows in\n%s\nwith\n%s", i, script, stored)
			}
		} else if e.dialect == parser.MySQL && differs(script) { // Spark cannot undo a write
			stopped++
		}
	}
	t.Logf("of %d scripts, %d were rewritten and %d allowed; %d denied ones tell the databases apart; %d runs ended in an error", count, rewritten, allowed, stopped, failed)
	if rewritten < count/4 || allowed < count/20 || failed > count/4 {
		t.Error("that is too few to show anything")
	}
}
