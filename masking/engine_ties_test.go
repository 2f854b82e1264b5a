//go:build engines

package masking_test

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/masking"
)

var tiedSchemas = flag.Int("tied-schemas", 4, "how many schemas of tied tables to try on PostgreSQL")

// tiedSchema is tables with foreign keys, partitions and new names. Each has a trigger for each event, which writes a log of its own.
type tiedSchema struct {
	random     *rand.Rand
	name       string
	statements []string
	// tables are the present names, and logs those of the logs.
	tables, logs []string
}

func (s *tiedSchema) add(format string, values ...any) {
	s.statements = append(s.statements, fmt.Sprintf(format, values...))
}

func (s *tiedSchema) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

func newTiedSchema(seed int) *tiedSchema {
	s := &tiedSchema{random: rand.New(rand.NewPCG(uint64(seed), 0)), name: fmt.Sprint("s", seed)}
	s.add("CREATE SCHEMA %s", s.name)
	var parents []string
	for i := range 5 {
		table := fmt.Sprintf("%s.t%d", s.name, i)
		s.addTable(table, parents)
		if s.random.IntN(3) == 0 {
			s.add("ALTER TABLE %s RENAME TO renamed%d", table, i)
			renamed := fmt.Sprintf("%s.renamed%d", s.name, i)
			s.tables[slices.Index(s.tables, table)], table = renamed, renamed
			s.addTriggers(table, "UPDATE")
		}
		parents = append(parents, table)
	}
	return s
}

func (s *tiedSchema) addTable(table string, parents []string) {
	action := func() string { return s.pick("CASCADE", "CASCADE", "SET NULL", "NO ACTION") }
	reference := ""
	if len(parents) > 0 {
		reference = fmt.Sprintf("REFERENCES %s ON DELETE %s ON UPDATE %s", s.pick(parents...), action(), action())
	}
	columns := s.pick("id int PRIMARY KEY, ref int "+reference, "id int PRIMARY KEY "+reference+", ref int")
	made := []string{table}
	if s.random.IntN(3) == 0 {
		s.add("CREATE TABLE %s (%s) PARTITION BY RANGE (id)", table, columns)
		s.add("CREATE TABLE %[1]s_low PARTITION OF %[1]s FOR VALUES FROM (0) TO (3)", table)
		s.add("CREATE TABLE %[1]s_high PARTITION OF %[1]s DEFAULT", table)
		made = append(made, table+"_low", table+"_high")
	} else {
		s.add("CREATE TABLE %s (%s)", table, columns)
	}
	s.add("INSERT INTO %s VALUES (1, 1), (2, 2), (3, 3)", table)
	for _, name := range made {
		s.addTriggers(name, "INSERT", "UPDATE", "DELETE", "TRUNCATE")
	}
	s.tables = append(s.tables, made...)
}

func (s *tiedSchema) addTriggers(table string, events ...string) {
	for _, event := range events {
		log, level := table+"_on_"+strings.ToLower(event), "ROW"
		if event == "TRUNCATE" {
			level = "STATEMENT"
		}
		s.add("CREATE TABLE %s (n int)", log)
		s.add("CREATE FUNCTION %[1]s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO %[1]s VALUES (1); RETURN NULL; END $$", log)
		s.add("CREATE TRIGGER g%d AFTER %s ON %s FOR EACH %s EXECUTE FUNCTION %s()", len(s.logs), event, table, level, log)
		s.logs = append(s.logs, log)
	}
}

// logsFilledBy runs a change and takes it back. It returns false if a constraint forbids the change.
func (s *tiedSchema) logsFilledBy(t *testing.T, db *sql.DB, change string) (logs []string, ok bool) {
	tx, err := db.Begin()
	must(t, err)
	defer func() { must(t, tx.Rollback()) }()
	if _, err := tx.Exec(change); err != nil {
		return nil, false
	}
	var tests []string
	for _, log := range s.logs {
		tests = append(tests, fmt.Sprintf("(SELECT min('%[1]s') FROM %[1]s)", log))
	}
	var filled string
	must(t, tx.QueryRow("SELECT concat_ws(' ', "+strings.Join(tests, ", ")+")").Scan(&filled))
	return strings.Fields(filled), true
}

// TestEngineTies checks that a change needs the right to write the log of every trigger that PostgreSQL fires for it.
func TestEngineTies(t *testing.T) {
	db := enginetest.StartPostgres(t).CreateDatabase(t, "ties")
	var ran, fired, needless int
	for seed := range *tiedSchemas {
		s := newTiedSchema(seed)
		script := strings.Join(s.statements, ";\n")
		_, err := db.Exec(script)
		must(t, err)
		p := newProject(t, map[string]string{"bloodline.yaml": "dialect: postgres", "schema.sql": script})
		p.scan(t)
		policy := p.load(t)
		for range 25 {
			change := fmt.Sprintf(s.pick("DELETE FROM %s", "DELETE FROM %s WHERE id = 1", "UPDATE %s SET id = 7 WHERE id = 1", "UPDATE %s SET ref = 2",
				"TRUNCATE %s", "TRUNCATE %s CASCADE", "INSERT INTO %s VALUES (4, 1)", "INSERT INTO %s VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET id = 0"), s.pick(s.tables...))
			logs, ok := s.logsFilledBy(t, db, change)
			if !ok {
				continue
			}
			needs := policy.Permissions(change, masking.Request{}).Tables
			needs = slices.DeleteFunc(needs, func(need masking.TableAccess) bool { return !slices.Contains(s.logs, need.Table) })
			for _, log := range logs {
				if !slices.ContainsFunc(needs, func(need masking.TableAccess) bool { return need.Table == log }) {
					t.Errorf("seed %d: %s writes %s, and is not said to", seed, change, log)
				}
			}
			ran, fired, needless = ran+1, fired+len(logs), needless+len(needs)-len(logs)
		}
	}
	if fired <= ran {
		t.Errorf("%d changes fired only %d triggers", ran, fired)
	}
	t.Logf("%d changes fired %d triggers; %d more were listed", ran, fired, needless)
}
