//go:build engines

package tags_test

import (
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/masking"
	"github.com/bloodline-sql/bloodline/tags"
)

var (
	pipelines = flag.Int("pipelines", 0, "how many pipelines each engine runs, in place of the few that CI does")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first pipeline")
)

// engine runs statements, and gives the columns and rows of the last.
type engine func(t *testing.T, statements ...string) (columns []string, rows [][]sql.NullString)

// tally counts the columns of the tables that the pipelines leave.
type tally struct{ marked, tagged, taggedWithoutMarker, surelyWithoutMarker, masked, refused int }

func TestEngineMarkersOnMariaDB(t *testing.T) {
	db := enginetest.StartMariaDB(t).Open(t, "")
	run := func(t *testing.T, statements ...string) (columns []string, rows [][]sql.NullString) {
		t.Helper()
		for _, statement := range statements {
			columns, rows = queryMariaDB(t, db, statement)
		}
		return columns, rows
	}
	run(t, "SET sql_mode = ''") // a file with other separators than expected is loaded all the same
	checkPipelines(t, run, "mysql", 40, func(t *testing.T, p *pipeline) {
		p.text = "VARCHAR(200)"
		p.generate(mariaDBSteps)
		run(t, "CREATE DATABASE "+p.db)
		t.Cleanup(func() { run(t, "DROP DATABASE "+p.db) })
	})
}

func queryMariaDB(t *testing.T, db *sql.DB, statement string) (columns []string, rows [][]sql.NullString) {
	t.Helper()
	result, err := db.Query(statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	defer result.Close()
	columns, _ = result.Columns()
	for result.Next() {
		row, cells := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := result.Scan(cells...); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	if err := result.Err(); err != nil {
		t.Fatal(err)
	}
	return columns, rows
}

func TestEngineMarkersOnSpark(t *testing.T) {
	spark := enginetest.StartSpark(t)
	run := func(t *testing.T, statements ...string) ([]string, [][]sql.NullString) {
		t.Helper()
		last := spark.MustRun(t, statements...)[len(statements)-1]
		return last.Columns, last.Rows
	}
	// Two databases in memory serve as real catalogs beside the session's.
	for _, catalog := range []string{"dev", "prod"} {
		run(t, "SET spark.sql.catalog."+catalog+"=org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog",
			"SET spark.sql.catalog."+catalog+".url=`jdbc:derby:memory:"+catalog+";create=true`",
			"SET spark.sql.catalog."+catalog+".driver=org.apache.derby.jdbc.EmbeddedDriver")
	}
	_, setting := run(t, "SET spark.sql.warehouse.dir")
	checkPipelines(t, run, "spark", 4, func(t *testing.T, p *pipeline) {
		p.text, p.warehouse = "VARCHAR(200)", strings.TrimPrefix(setting[0][1].String, "file:")
		p.generate(sparkSteps)
		run(t, "CREATE DATABASE "+p.db, "CREATE DATABASE dev."+p.db, "CREATE DATABASE prod."+p.db)
	})
}

// checkPipelines runs generated pipelines. Each column that then holds the marker must be tagged, and no masked query may return it.
func checkPipelines(t *testing.T, run engine, dialect string, few int, prepare func(*testing.T, *pipeline)) {
	var total tally
	count := few
	if *pipelines > 0 {
		count = *pipelines
	}
	for seed := *firstSeed; seed < *firstSeed+uint64(count); seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			dir, err := os.MkdirTemp("", "files") // in lower case, and open to the server
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(dir)
			p := &pipeline{Rand: rand.New(rand.NewPCG(seed, 0)), db: fmt.Sprint("p", seed), dir: dir}
			prepare(t, p)
			files := p.repository(dialect)
			defer func() {
				if t.Failed() {
					t.Log(files)
				}
			}()
			run(t, p.script()...)
			checkTables(t, run, p, scantest.New(t, files), &total)
		})
	}
	t.Logf("%d pipelines: %d columns held the marker; of %d tagged ones %d held none, %d of them tagged for certain; %d queries were masked and %d refused",
		count, total.marked, total.tagged, total.taggedWithoutMarker, total.surelyWithoutMarker, total.masked, total.refused)
	if total.marked < 2*count || total.masked < count {
		t.Error("the marker spread so little, or so much was refused, that the test proves nothing")
	}
}

func checkTables(t *testing.T, run engine, p *pipeline, project scantest.Project, total *tally) {
	report, err := tags.Propagate(project.Graph, tags.Options{Dir: project.Dir})
	if err != nil {
		t.Fatal(err)
	}
	policy, err := masking.Load(project.Graph, masking.Options{Dir: project.Dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range p.tables {
		columns, rows := run(t, "SELECT * FROM "+table)
		for i, column := range columns {
			holds := slices.ContainsFunc(rows, func(row []sql.NullString) bool { return strings.Contains(row[i].String, marker) })
			tagged, certain := tagOn(report, table, column)
			total.count(holds, tagged, certain)
			if holds && !tagged {
				t.Errorf("%s.%s holds the marker, and is not tagged", table, column)
			}
		}
		rewrite := policy.Mask("SELECT "+strings.Join(columns, ", ")+" FROM "+table, masking.Request{})
		if rewrite.Refused {
			total.refused++
			continue
		}
		total.masked++
		if _, rows := run(t, rewrite.SQL); strings.Contains(fmt.Sprint(rows), marker) {
			t.Errorf("%s returns the marker", rewrite.SQL)
		}
	}
}

// tagOn looks for a column under the names that the repository has for its table.
func tagOn(report *tags.Report, table, column string) (tagged, certain bool) {
	names := []string{table, strings.Replace(table, "20260301", "${today}", 1)}
	for _, found := range report.Tags {
		if slices.Contains(names, found.Table) && (found.Name == found.Table+"."+column || found.Name == found.Table+".*") {
			tagged, certain = true, certain || !bool(found.Guessed)
		}
	}
	return tagged, certain
}

func (total *tally) count(holds, tagged, certain bool) {
	if holds {
		total.marked++
	}
	if tagged {
		total.tagged++
	}
	if tagged && !holds {
		total.taggedWithoutMarker++
	}
	if certain && !holds {
		total.surelyWithoutMarker++
	}
}
