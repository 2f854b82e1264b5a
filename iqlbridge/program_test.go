package iqlbridge_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/iqlbridge"
)

func loadProgram(t failer, text string) *iqlbridge.Program {
	t.Helper()
	program, err := iqlbridge.LoadProgram("test.bx", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return program
}

// database is a connection whose errors fail the test.
type database struct {
	*sql.DB
	t *testing.T
}

func openSQLite(t *testing.T) database {
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return database{db, t}
}

func (d database) run(statement string) {
	d.t.Helper()
	if _, err := d.Exec(statement); err != nil {
		d.t.Fatalf("%v\n%s", err, statement)
	}
}

func (d database) install(program *iqlbridge.Program, opts iqlbridge.CompileOptions) {
	d.t.Helper()
	script, err := program.Compile(opts)
	if err != nil {
		d.t.Fatal(err)
	}
	d.run(script)
}

// rows gives the result of a query in sorted order, with - for null: "a,1 b,-".
func (d database) rows(query string) string {
	d.t.Helper()
	rows, err := d.Query(query)
	if err != nil {
		d.t.Fatalf("%v\n%s", err, query)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	cells, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			d.t.Fatal(err)
		}
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = cell.String
			if !cell.Valid {
				texts[i] = "-"
			}
		}
		lines = append(lines, strings.Join(texts, ","))
	}
	if err := rows.Err(); err != nil {
		d.t.Fatal(err)
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func (d database) expect(table, want string) {
	d.t.Helper()
	if got := d.rows("SELECT * FROM " + table); got != want {
		d.t.Errorf("%s holds %q, want %q", table, got, want)
	}
}

func (d database) rejects(statement, reason string) {
	d.t.Helper()
	if _, err := d.Exec(statement); err == nil || !strings.Contains(err.Error(), reason) {
		d.t.Errorf("%s: the error is %v, want %q", statement, err, reason)
	}
}

// shareRides plays the example through on the databases of the two companies and the mediator.
func shareRides(metro, coast, hub database) {
	metro.run(`INSERT INTO metro_areas VALUES ('p1', 'north'), ('p2', 'south')`)
	metro.run(`INSERT INTO metro_fleet VALUES ('m1', 'p1', NULL, 'ann'), ('m2', 'p2', 7, 'bo'), ('m3', 'depot', NULL, 'cy')`)
	coast.run(`INSERT INTO coast_idle VALUES ('c1', 'bay')`)
	hub.expect("all_cars", "coast,c1,bay,- metro,m1,north,- metro,m2,south,7")

	hub.run(`UPDATE all_cars SET request = 9 WHERE request IS NULL`)
	metro.expect("metro_fleet", "m1,p1,9,ann m2,p2,7,bo m3,depot,-,cy")
	coast.expect("coast_idle", "")
	coast.expect("coast_busy", "c1,bay,9")

	hub.rejects(`UPDATE all_cars SET area = 'east'`, "the CHECK on line 22 does not give this row")
	hub.rejects(`INSERT INTO all_cars VALUES ('other', 'o1', 'bay', NULL)`, "no branch for this company")
	hub.rejects(`INSERT INTO all_cars VALUES ('metro', 'm3', 'north', 1)`, "the view hides")
	coast.expect("coast_busy", "c1,bay,9")
	hub.expect("all_cars", "coast,c1,bay,9 metro,m1,north,9 metro,m2,south,7")

	metro.run(`UPDATE metro_areas SET area = 'west' WHERE position = 'p1'`)
	coast.run(`UPDATE coast_cars SET request = NULL`)
	hub.rejects(`UPDATE all_cars SET company = 'coast' WHERE car = 'm2'`, "still gives the row that was removed")
	hub.rejects(`DELETE FROM all_cars`, "still gives the row that was removed")
	metro.rejects(`DELETE FROM metro_cars`, "still gives the row that was removed")
	hub.expect("all_cars", "coast,c1,bay,- metro,m1,west,9 metro,m2,south,7")
	coast.expect("coast_idle", "c1,bay")
	coast.expect("coast_busy", "")

	hub.run(`DELETE FROM all_cars WHERE company = 'coast'`)
	metro.expect("metro_fleet", "m1,p1,9,ann m2,p2,7,bo m3,depot,-,cy")
	coast.expect("coast_cars", "")
}

// guardChecked tries each way around a CHECK of the table that an UPDATE writes.
func guardChecked(db database, engine string) {
	db.install(loadProgram(db.t, `CREATE TABLE s (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE r (id INT PRIMARY KEY, a INT);
		CREATE TABLE both_parts (k INT PRIMARY KEY, x INT, y INT); CREATE TABLE branches (k INT PRIMARY KEY, x INT, y INT);
		CREATE TABLE writable (k INT PRIMARY KEY, x INT); CREATE TABLE fixed (k INT PRIMARY KEY, y INT); CREATE TABLE above (k INT PRIMARY KEY, x INT, y INT);
		VSPLIT VIEW both_parts WITH k, x, y { UPDATE id, a, b IN SOURCE s WITH k, x, y IN VIEW both_parts }
			k, y { CHECK VIEW both_parts EQUALS SELECT id AS k, b AS y FROM s }
		HSPLIT VIEW branches ON y 0 { UPDATE id, a IN SOURCE r WITH k, x IN VIEW branches }
			1 { VSPLIT VIEW branches WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW branches } k { CHECK VIEW branches EQUALS SELECT id AS k FROM s } }
		UPDATE id, a IN SOURCE s WITH k, x IN VIEW writable; CHECK VIEW fixed EQUALS SELECT id AS k, a AS y FROM s;
		VSPLIT VIEW above WITH k, y { UPDATE k, y IN SOURCE fixed WITH k, y IN VIEW above } k, x { UPDATE k, x IN SOURCE writable WITH k, x IN VIEW above }`),
		iqlbridge.CompileOptions{Engine: engine})
	db.run(`INSERT INTO s VALUES (1, 10, 100), (2, 20, 200)`)
	for _, change := range []string{
		"UPDATE both_parts SET y = 0", "UPDATE both_parts SET k = k + 5", "DELETE FROM both_parts WHERE k = 2", "INSERT INTO both_parts VALUES (3, 0, 0)",
		"UPDATE branches SET y = 0", "DELETE FROM above", "UPDATE above SET x = 0, y = 0",
	} {
		db.rejects(change, "the CHECK on line")
	}
	db.run("UPDATE both_parts SET x = x + 1")
	db.expect("s", "1,11,100 2,21,200")
}

// followForeignKeys writes through a view whose child comes before its parent, in the file and in the program.
func followForeignKeys(db database, engine string) {
	db.install(loadProgram(db.t, `CREATE TABLE seat (id INT PRIMARY KEY, "row""" INT, FOREIGN KEY (id) REFERENCES guest (id));
		CREATE TABLE guest (id INT PRIMARY KEY, age INT); CREATE TABLE seats (id INT PRIMARY KEY, "row""" INT);
		CREATE TABLE party (id INT PRIMARY KEY, "row""" INT, age INT);
		UPDATE id, "row""" IN SOURCE seat WITH id, "row""" IN VIEW seats
		VSPLIT VIEW party WITH id, "row""" { UPDATE id, "row""" IN SOURCE seats WITH id, "row""" IN VIEW party }
			id, age { UPDATE id, age IN SOURCE guest WITH id, age IN VIEW party }`), iqlbridge.CompileOptions{Engine: engine})
	db.run("INSERT INTO party VALUES (1, 7, 30), (2, 8, 40); UPDATE party SET id = 3 WHERE id = 2; DELETE FROM party WHERE id = 1")
	db.expect("seat", "3,8")
	db.expect("guest", "3,40")

	// Rows of one statement refer to each other, in no order.
	db.install(loadProgram(db.t, `CREATE TABLE person (id INT PRIMARY KEY, boss INT REFERENCES person (id));
		CREATE TABLE staff (id INT PRIMARY KEY, boss INT);
		UPDATE id, boss IN SOURCE person WITH id, boss IN VIEW staff`), iqlbridge.CompileOptions{Engine: engine})
	db.run("INSERT INTO staff VALUES (3, 2), (5, 4), (2, 1), (4, 3), (1, NULL)")
	db.rejects("DELETE FROM staff WHERE id IN (2, 4, 5)", "constraint")
	db.expect("staff", "1,- 2,1 3,2 4,3 5,4")
	db.run("DELETE FROM staff WHERE id > 1")
	db.expect("person", "1,-")
}

func TestChecksAndForeignKeysOnSQLite(t *testing.T) {
	db := openSQLite(t)
	db.run("PRAGMA foreign_keys = ON")
	guardChecked(db, "sqlite")
	db.rejects("INSERT OR REPLACE INTO branches VALUES (1, 0, 0)", "still gives the row")
	followForeignKeys(db, "sqlite")
}

func TestQuotesInsideNames(t *testing.T) {
	db := openSQLite(t)
	db.install(loadProgram(t, strings.ReplaceAll(`CREATE TABLE "s""" ("k~" INT, "a""b" INT, PRIMARY KEY ("k~")); CREATE TABLE v (k INT PRIMARY KEY, "x""" INT);
		CHECK VIEW v EQUALS SELECT "k~" AS k, "s"""."a""b" AS "x""" FROM "s"""`, "~", "`")), iqlbridge.CompileOptions{Engine: "sqlite"})
	db.run(`INSERT INTO "s""" VALUES (1, 2)`)
	db.expect("v", "1,2")

	db.install(loadProgram(t, strings.ReplaceAll(`CREATE TABLE ~a~~b~ (k INT PRIMARY KEY); CREATE TABLE w (k INT PRIMARY KEY);
		UPDATE k IN SOURCE ~a~~b~ WITH k IN VIEW w`, "~", "`")), iqlbridge.CompileOptions{Engine: "sqlite"})
	db.run("INSERT INTO w VALUES (7)")
	db.expect("\"a`b\"", "7")
}

func TestRidesOnSQLite(t *testing.T) {
	for _, recursive := range []string{"OFF", "ON"} {
		db, program := openSQLite(t), loadProgram(t, fixture(t, "rides/rides.bx"))
		db.run("PRAGMA recursive_triggers = " + recursive)
		db.install(program, iqlbridge.CompileOptions{Engine: "sqlite"})
		db.install(program, iqlbridge.CompileOptions{Engine: "sqlite"})
		shareRides(db, db, db)
	}
}

// A view that was recomputed would lose a row planted behind the triggers' backs.
func TestOneRowUpdatesAreIncremental(t *testing.T) {
	db := openSQLite(t)
	db.install(loadProgram(t, fixture(t, "rides/rides.bx")), iqlbridge.CompileOptions{Engine: "sqlite"})
	db.run(`INSERT INTO metro_areas VALUES ('p1', 'north'); INSERT INTO metro_fleet VALUES ('m1', 'p1', NULL, 'ann');
		DROP TRIGGER "bx:metro_cars:view:after_insert"; INSERT INTO metro_cars VALUES ('planted', 'x', 0)`)
	db.run(`UPDATE metro_fleet SET request = 1; UPDATE metro_areas SET area = 'west'; UPDATE all_cars SET request = 2 WHERE car = 'm1'`)
	db.expect("metro_cars", "m1,west,2 planted,x,0")
}

// OR FAIL keeps what a statement did before it failed, the mark of a busy view included.
func TestTriggersOutliveOrFail(t *testing.T) {
	db := openSQLite(t)
	db.install(loadProgram(t, `CREATE TABLE s (id INT PRIMARY KEY, a INT NOT NULL); CREATE TABLE v (k INT PRIMARY KEY, x INT);
		UPDATE id, a IN SOURCE s WITH k, x IN VIEW v`), iqlbridge.CompileOptions{Engine: "sqlite"})
	db.run("INSERT INTO v VALUES (1, 1)")
	db.rejects("UPDATE OR FAIL v SET x = NULL", "NOT NULL")
	time.Sleep(2 * time.Millisecond) // SQLite's clock counts milliseconds
	db.run("INSERT INTO s VALUES (2, 2)")
	db.expect("v", "1,1 2,2")
}

func TestTablesInDatabases(t *testing.T) {
	db := openSQLite(t)
	db.install(loadProgram(t, `CREATE TABLE ods.s (id BIGINT, "order" STRING, PRIMARY KEY (id)); CREATE TABLE pub.v (k BIGINT PRIMARY KEY, x STRING);
		CHECK VIEW pub.v EQUALS SELECT ods.s.id AS k, "order" AS x FROM ods.s`), iqlbridge.CompileOptions{Engine: "sqlite"})
	db.run(`INSERT INTO "ods.s" VALUES (1, '007')`)
	db.expect(`"pub.v"`, "1,007")
}

func BenchmarkOneRowUpdate(b *testing.B) {
	script, err := loadProgram(b, fixture(b, "rides/rides.bx")).Compile(iqlbridge.CompileOptions{Engine: "sqlite"})
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			db, _ := sql.Open("sqlite3", ":memory:")
			defer db.Close()
			db.SetMaxOpenConns(1)
			if _, err := db.Exec(fmt.Sprintf(`CREATE TABLE metro_fleet (car TEXT PRIMARY KEY, position TEXT, request INTEGER, driver TEXT);
				CREATE TABLE metro_areas (position TEXT PRIMARY KEY, area TEXT);
				WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO metro_fleet SELECT i, i, NULL, '' FROM n;
				INSERT INTO metro_areas SELECT position, 'north' FROM metro_fleet;`, size) + script); err != nil {
				b.Fatal(err)
			}
			for i := 0; b.Loop(); i++ {
				if _, err := db.Exec(`UPDATE all_cars SET request = ?1 WHERE company = 'metro' AND car = '500'`, i); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestIllBehavedPrograms(t *testing.T) {
	const tables = `CREATE TABLE s (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE r (id INT PRIMARY KEY, a INT, b INT);
		CREATE TABLE v (k INT PRIMARY KEY, x INT, y INT); CREATE TABLE loose (k INT);` + "\n"
	const whole = `UPDATE id, a, b IN SOURCE s WITH k, x, y IN VIEW v`
	for program, want := range map[string]string{
		`VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v } y { UPDATE b IN SOURCE r WITH y IN VIEW v }`:           `3:74 missing-key: this part lacks the key of v (k)`,
		`VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v }`:                                                       `3:1 uncovered-column: this VSPLIT leaves y`,
		`VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v } k, y { UPDATE id, a IN SOURCE s WITH k, y IN VIEW v }`: `3:92 written-twice: s.a is written twice`,
		`UPDATE id, a, a IN SOURCE s WITH k, x, y IN VIEW v`:                                                                             `3:15 written-twice`,
		`UPDATE id, a IN SOURCE s WITH k, x IN VIEW v`:                                                                                   `3:1 uncovered-column`,
		`UPDATE a, id, b IN SOURCE s WITH k, x, y IN VIEW v`:                                                                             `3:1 missing-key`,
		`UPDATE id IN SOURCE s WITH k, x, y IN VIEW v`:                                                                                   `3:1 column-count`,
		`UPDATE id, a, c IN SOURCE s WITH k, x, y IN VIEW v`:                                                                             `3:15 unknown-column`,
		`UPDATE id IN SOURCE s WITH k IN VIEW loose`:                                                                                     `2:66 missing-key`,
		`UPDATE k, x, y IN SOURCE v WITH k, x, y IN VIEW v`:                                                                              `3:1 cycle`,
		`HSPLIT VIEW v ON x 1 { ` + whole + ` } 1.0 { ` + whole + ` }`:                                                                   `3:77 overlapping-branches`,
		`HSPLIT VIEW v ON x OTHERWISE { ` + whole + ` } OTHERWISE { ` + whole + ` }`:                                                     `3:85 overlapping-branches`,
		`HSPLIT VIEW v ON x 1 { UPDATE id, b IN SOURCE s WITH k, y IN VIEW r }`:                                                          `3:67 wrong-view`,
		`HSPLIT VIEW v ON x OTHERWISE { UPDATE id, b IN SOURCE s WITH k, y IN VIEW v }`:                                                  `3:32 uncovered-column`,
		`CHECK VIEW v EQUALS SELECT id AS k, a AS x FROM s`:                                                                              `3:1 uncovered-column`,
		`CHECK VIEW v EQUALS SELECT id AS k, a AS x, b AS y FROM nope`:                                                                   `3:57 unknown-table`,
		`CHECK VIEW v EQUALS SELECT id AS k, a AS x, nope AS y FROM s`:                                                                   `3:45 unknown-column`,
		`CHECK VIEW v EQUALS SELECT s.id AS k, a AS x, r.b AS y FROM s JOIN r ON s.id = r.id`:                                            `3:39 ambiguous-column`,
		`CHECK VIEW v EQUALS SELECT id AS k FROM s WHERE )`:                                                                              `3:49 syntax`,
		`VSPLIT VIEW v k`: `3:15 syntax: expected "WITH"`,
	} {
		if _, err := iqlbridge.LoadProgram("test.bx", []byte(tables+program)); !strings.HasPrefix(faultOf(err), want) {
			t.Errorf("%s: %s, want %s", program, faultOf(err), want)
		}
	}
}
