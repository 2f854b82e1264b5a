//go:build engines

package gate_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/gate"
	"github.com/bloodline-sql/bloodline/internal/project/git"
	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

var (
	warehouses = flag.Int("warehouses", 2, "how many generated warehouses to mutate")
	perHouse   = flag.Int("mutations", 6, "how many mutations to try on each")
	firstSeed  = flag.Uint64("seed", 0, "the seed of the first warehouse")
)

// outcome is what one run of a warehouse gave: the first error, or the values of each relation by column.
type outcome struct {
	err    error
	values map[string]map[string][]string
}

func run(t *testing.T, spark *enginetest.Spark, w *warehouse) outcome {
	spark.MustRun(t, "DROP DATABASE IF EXISTS dw CASCADE", "DROP DATABASE IF EXISTS ods CASCADE", "CREATE DATABASE ods", "CREATE DATABASE dw")
	o := outcome{values: map[string]map[string][]string{}}
	keep := func(name string, result enginetest.SparkResult) {
		o.values[name] = map[string][]string{}
		for i, column := range result.Columns {
			values := []string{}
			for _, row := range result.Rows {
				if row[i].Valid {
					values = append(values, row[i].String)
				}
			}
			slices.Sort(values)
			o.values[name][column] = values
		}
	}
	for _, step := range w.files() {
		result := spark.Run(t, step.sql)[0]
		if result.Err != nil && step.name != "" { // a table that is loaded from outside is no job of the repository
			return outcome{err: fmt.Errorf("%s: %w", step.name, result.Err)}
		}
		if step.shows != "" {
			keep(step.shows, result)
		}
	}
	for _, r := range w.relations {
		if r.form != loaded && r.form != report {
			result := spark.Run(t, "SELECT * FROM "+r.name)[0]
			// What is gone does no harm unless a job reads it. A view that cannot be read has failed.
			if result.Err != nil && !strings.Contains(result.Err.Error(), "TABLE_OR_VIEW_NOT_FOUND") {
				return outcome{err: fmt.Errorf("%s: %w", r.name, result.Err)}
			}
			keep(r.name, result)
		}
	}
	return o
}

// The effects of a mutation.
const (
	fails    = "makes a job fail"
	moves    = "moves values"
	empties  = "empties a report's column"
	alters   = "alters values"
	harmless = "is harmless"
)

func effect(w *warehouse, before, after outcome) string {
	if after.err != nil {
		return fails
	}
	worst := harmless
	for _, r := range w.relations {
		for column, was := range before.values[r.name] {
			now, stays := after.values[r.name][column]
			if !stays || slices.Equal(was, now) {
				continue
			}
			for other, values := range after.values[r.name] {
				arrived := func(value string) bool {
					return slices.Contains(values, value) && !slices.Contains(before.values[r.name][other], value)
				}
				if slices.ContainsFunc(was, arrived) {
					return moves
				}
			}
			if r.form == report && len(now) == 0 {
				worst = empties
			} else if worst == harmless {
				worst = alters
			}
		}
	}
	return worst
}

func (r repository) show(w *warehouse) {
	for _, folder := range []string{"ddl", "jobs", "cleanup.sql"} {
		r.must(os.RemoveAll(filepath.Join(r.dir, folder)))
	}
	files := map[string]string{"bloodline.yaml": "dialect: spark\n"}
	for _, f := range w.files() {
		if f.name != "" {
			files[f.name] = f.sql + ";\n"
		}
	}
	scantest.Write(r, r.dir, files)
}

// TestEngineMutations runs mutated warehouses on Spark. A mutation that breaks one must give a finding, and a harmless one no error.
func TestEngineMutations(t *testing.T) {
	spark, tally := enginetest.StartSpark(t), map[string]int{}
	for n := range uint64(*warehouses) {
		seed := *firstSeed + n
		r, original := newRepository(t), newWarehouse(seed)
		r.show(original)
		r.commit("")
		before := run(t, spark, original)
		r.must(before.err)
		for k := range uint64(*perHouse) {
			w := newWarehouse(seed)
			name := w.mutate(seed<<16 + k)
			after := run(t, spark, w)
			r.show(w)
			verdict, err := gate.Run(t.Context(), gate.Options{Base: "main", Scan: scan.Options{Dir: r.dir}})
			r.must(err)
			answer := "an error"
			if len(verdict.Findings) == 0 {
				answer = "no finding"
			} else if verdict.Passed {
				answer = "a warning"
			}
			did := effect(w, before, after)
			tally[did+": "+answer]++
			if did == harmless && !verdict.Passed || did != harmless && did != alters && len(verdict.Findings) == 0 {
				diff, _ := git.In(t.Context(), r.dir).Output("diff", "--unified=20")
				t.Errorf("seed %d, mutation %d (%s) %s, and gave %s\n%v\n%s\n%s", seed, k, name, did, answer, after.err, describeFindings(verdict), diff)
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%4d %s", tally[line], line)
	}
}
