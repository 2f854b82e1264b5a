package iqlbridge_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/iqlbridge"
)

// lens is a program for the view v, with its query written independently. Every column
// is an integer, and the first is the key.
type lens struct {
	// columns lists those of each table.
	columns          map[string]string
	program, meaning string
	readOnly         bool
}

var lenses = map[string]lens{
	"update": {
		columns: map[string]string{"s": "id a hidden", "v": "k x"},
		program: `UPDATE a, id IN SOURCE s WITH x, k IN VIEW v`,
		meaning: `SELECT id, a FROM s`,
	},
	"two updates": {
		columns: map[string]string{"s": "id a", "r": "id b", "v": "k x y"},
		program: `VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v } k, y { UPDATE id, b IN SOURCE r WITH k, y IN VIEW v }`,
		meaning: `SELECT id, a, b FROM s JOIN r USING (id)`,
	},
	"update and check": {
		columns: map[string]string{"s": "id a place", "r": "place town", "v": "k x y"},
		program: `VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v }
			k, y { CHECK VIEW v EQUALS SELECT id AS k, town AS y FROM s, r WHERE s.place = r.place; }`,
		meaning: `SELECT id, a, town FROM s JOIN r USING (place)`,
	},
	"check of what is written": {
		columns: map[string]string{"s": "id a", "v": "k x"},
		program: `VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v } k { CHECK VIEW v EQUALS SELECT id AS k FROM s WHERE a > 0 }`,
		meaning: `SELECT id, a FROM s WHERE a > 0`,
	},
	"branches": {
		columns: map[string]string{"s": "id a", "r": "id a b", "q": "id a", "v": "k x y"},
		program: `HSPLIT VIEW v ON y null { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v } 1 { UPDATE id, a IN SOURCE q WITH k, x IN VIEW v }
			OTHERWISE { UPDATE id, a, b IN SOURCE r WITH k, x, y IN VIEW v }`,
		meaning: `SELECT id, a, NULL FROM s UNION ALL SELECT id, a, 1 FROM q UNION ALL SELECT id, a, b FROM r WHERE b <> 1`,
	},
	"nested": {
		columns: map[string]string{"s": "id a", "r": "id", "q": "id b", "v": "k x y"},
		program: `VSPLIT VIEW v WITH k, x { UPDATE id, a IN SOURCE s WITH k, x IN VIEW v }
			k, y { HSPLIT VIEW v ON y 0 { UPDATE id IN SOURCE r WITH k IN VIEW v } OTHERWISE { UPDATE id, b IN SOURCE q WITH k, y IN VIEW v } }`,
		meaning: `SELECT id, a, 0 FROM s JOIN r USING (id) UNION ALL SELECT id, a, b FROM s JOIN q USING (id) WHERE b IS NULL OR b <> 0`,
	},
	"view of a view": {
		columns: map[string]string{"s": "id a", "r": "id a", "w": "k x y", "v": "k p q"},
		program: `HSPLIT VIEW w ON y 1 { UPDATE id, a IN SOURCE s WITH k, x IN VIEW w } 2 { UPDATE id, a IN SOURCE r WITH k, x IN VIEW w }
			UPDATE k, y, x IN SOURCE w WITH k, p, q IN VIEW v`,
		meaning: `SELECT id, 1, a FROM s UNION ALL SELECT id, 2, a FROM r`,
	},
	"two views of one table": {
		columns: map[string]string{"s": "id a b", "u": "k x", "w": "k y", "v": "k x y"},
		program: `UPDATE id, a IN SOURCE s WITH k, x IN VIEW u; UPDATE id, b IN SOURCE s WITH k, y IN VIEW w
			VSPLIT VIEW v WITH k, x { UPDATE k, x IN SOURCE u WITH k, x IN VIEW v } k, y { UPDATE k, y IN SOURCE w WITH k, y IN VIEW v }`,
		meaning: `SELECT id, a, b FROM s`,
	},
	"outer join and subquery": {
		columns: map[string]string{"s": "id a", "r": "id b", "q": "id c", "v": "k x"}, readOnly: true,
		program: `CHECK VIEW v EQUALS SELECT s.id AS k, b AS x FROM s LEFT JOIN r ON r.id = a WHERE NOT EXISTS (SELECT 1 FROM q WHERE c = s.id)`,
		meaning: `SELECT id, (SELECT b FROM r WHERE r.id = a) FROM s WHERE id NOT IN (SELECT c FROM q WHERE c IS NOT NULL)`,
	},
	"groups": {
		columns: map[string]string{"s": "id a b", "v": "k x"}, readOnly: true,
		program: `CHECK VIEW v EQUALS SELECT a AS k, sum(b) AS x FROM s WHERE a IS NOT NULL GROUP BY a`,
		meaning: `SELECT a, sum(b) FROM s WHERE a IS NOT NULL GROUP BY a`,
	},
	"top two": {
		columns: map[string]string{"s": "id a", "v": "k x"}, readOnly: true,
		program: `CHECK VIEW v EQUALS SELECT id AS k, a AS x FROM s ORDER BY id LIMIT 2`,
		meaning: `SELECT id, a FROM s ORDER BY id LIMIT 2`,
	},
}

func (l lens) tables() []string { return slices.Sorted(maps.Keys(l.columns)) }

func (l lens) definition(table, name string) string {
	return "CREATE TABLE " + name + " (" + strings.Replace(strings.ReplaceAll(l.columns[table]+" ", " ", " INT NULL,"), "NULL", "NOT NULL", 1) +
		" PRIMARY KEY (" + strings.Fields(l.columns[table])[0] + "));\n"
}

func (l lens) text() string {
	text := l.program
	for _, table := range l.tables() {
		text = l.definition(table, table) + text
	}
	return text
}

// randomChange returns a statement with %s for its table.
func (l lens) randomChange(r *rand.Rand, table string) string {
	columns := strings.Fields(l.columns[table])
	value := func(column string) string {
		if column == columns[0] {
			return fmt.Sprint(r.IntN(5))
		}
		return pick(r, "0", "1", "2", "3", "NULL")
	}
	where := " WHERE " + columns[0] + pick(r, " = ", " = ", " > ") + value(columns[0])
	switch column := pick(r, columns...); r.IntN(6) {
	case 0:
		return "DELETE FROM %s" + where
	case 1, 2:
		return "UPDATE %s SET " + column + " = " + value(column) + where
	}
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = value(column)
	}
	return "INSERT INTO %s VALUES (" + strings.Join(values, ", ") + ")"
}

func (l lens) state(db database) map[string]string {
	state := map[string]string{}
	for _, table := range l.tables() {
		state[table] = db.rows("SELECT * FROM " + table)
	}
	return state
}

// obeyLaws makes random changes to the view and to its sources, and checks the laws after each.
func (l lens) obeyLaws(t *testing.T, db database, engine string, changes int) {
	program := loadProgram(t, l.text())
	derived, err := program.Derive("v")
	if err != nil {
		t.Fatal(err)
	}
	db.install(program, iqlbridge.CompileOptions{Engine: engine})
	db.run(l.definition("v", "wanted"))
	r, accepted := rand.New(rand.NewPCG(7, 7)), 0
	for range changes {
		table := pick(r, append(l.tables(), "v")...)
		change, before := l.randomChange(r, table), l.state(db)
		_, err := db.Exec(fmt.Sprintf(change, table))
		after := l.state(db)
		fail := func(law string) {
			t.Fatalf("%s after %s (%v)\nbefore %v\nafter  %v", law, fmt.Sprintf(change, table), err, before, after)
		}
		switch {
		case err != nil && !maps.Equal(before, after):
			fail("a rejected change had an effect")
		case err != nil && !strings.Contains(strings.ToLower(err.Error()), "unique") && !strings.Contains(err.Error(), "rejects the change"):
			fail("a change failed for no good reason")
		case after["v"] != db.rows(l.meaning) || after["v"] != db.rows(derived):
			fail("the view differs from its query")
		case table == "v" && err == nil:
			db.run(fmt.Sprintf(change, "wanted"))
			if after["v"] != db.rows("SELECT * FROM wanted") {
				fail("PutGet fails")
			}
			if after["v"] != before["v"] {
				accepted++
			} else if !maps.Equal(before, after) {
				fail("GetPut fails")
			}
		}
		columns := strings.Fields(l.columns["v"])
		db.run(fmt.Sprintf("UPDATE v SET %s = %[1]s, %s = %[2]s; DELETE FROM wanted; INSERT INTO wanted SELECT * FROM v", columns[0], columns[1]))
		if !maps.Equal(after, l.state(db)) {
			fail("putting the same view back changed the data")
		}
	}
	if (accepted == 0) != l.readOnly {
		t.Errorf("%d changes to the view were accepted", accepted)
	}
}

func TestGetPutAndPutGetOnSQLite(t *testing.T) {
	for name, l := range lenses {
		t.Run(name, func(t *testing.T) { l.obeyLaws(t, openSQLite(t), "sqlite", 250) })
	}
}
