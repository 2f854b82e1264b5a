//go:build engines

package cli

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

// The SQL that ttl emits must remove data, and leave the rows of every job as they were.
func TestEngineJobsGiveTheSameRowsAfterTheAdviceIsApplied(t *testing.T) {
	const ddl = "CREATE TABLE kept (id int, amount int, note string, spare string, dt string) USING parquet PARTITIONED BY (dt)"
	jobs := []string{
		"SELECT id, amount FROM kept WHERE dt >= date_sub('${day}', 6) ORDER BY 1",
		"SELECT id, note FROM kept WHERE dt >= date_sub('${day}', 2) ORDER BY 1",
		"SELECT id, note FROM kept WHERE dt = '2026-02-19' ORDER BY 1",
	}
	dir := t.TempDir()
	scantest.Write(t, dir, map[string]string{
		"bloodline.yaml": "dialect: spark\nvars: {day: {run_date: yyyy-MM-dd}}", "ddl.sql": ddl, "jobs.sql": strings.Join(jobs, ";\n"),
	})
	cmd := exec.CommandContext(t.Context(), "bash", "-c", "bloodline scan >&2 && bloodline ttl --emit spark --run-date 2026-03-01 --since 2026-02-01")
	cmd.Dir = dir
	emitted, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var queries []string
	for _, day := range []string{"2026-03-01", "2026-03-02"} {
		for _, job := range jobs {
			queries = append(queries, strings.ReplaceAll(job, "${day}", day))
		}
	}
	spark := enginetest.StartSpark(t)
	spark.MustRun(t, ddl, "INSERT INTO kept SELECT id, id, 'note', 'spare', string(date_add('2026-02-17', int(id))) FROM range(0, 14, 1, 1)")
	before := spark.MustRun(t, queries...)
	spark.MustRun(t, strings.Split(strings.TrimSuffix(string(emitted), ";\n"), ";\n")...)
	if after := spark.MustRun(t, queries...); !reflect.DeepEqual(after, before) {
		t.Errorf("after\n%s\nthe jobs give %v, and not %v", emitted, after, before)
	}
	// From 23 February to 2 March, and the pinned day. Notes stay from 27 February, and spare from the run date.
	left := spark.MustRun(t, "SELECT concat_ws(' ', count(*), count(note), count(spare)) FROM kept")[0].Rows[0][0].String
	if left != "9 5 2" {
		t.Errorf("the rows, notes and spare values that are left: %s", left)
	}
}
