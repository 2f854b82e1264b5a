package cli

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

// repeated joins n copies of a pattern, in which %[1]d is the copy's number and %[2]d the one before.
func repeated(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(pattern, i+1, i)
	}
	return strings.Join(parts, separator)
}

// TestLargeStatementsAreQuickInEveryCommand allows several times the CPU that any of
// them needs. A cost that is quadratic, let alone exponential, is far past that.
func TestLargeStatementsAreQuickInEveryCommand(t *testing.T) {
	const allowed = 10 * time.Second
	analyses := []string{
		"lineage job.sql", "plan job.sql", "gate --base HEAD", "scan --strict", "trace t.tel --down --mode affect", "tags", "ttl",
		"permissions job.sql", "mask job.sql", "mask job.sql --timing post", "account job.sql", "export --format openlineage", "report --out report.html",
	}
	for name, c := range map[string]struct {
		query    func() string
		commands []string
	}{
		"a diamond of 60 CTEs": {func() string {
			return "WITH c0 AS (SELECT id, tel FROM t WHERE dt = '2024-01-01'), " +
				repeated(60, "c%[1]d AS (SELECT a.id, coalesce(a.tel, b.tel) AS tel FROM c%[2]d a JOIN c%[2]d b ON a.id = b.id)", ",\n") + " SELECT * FROM c60"
		}, append([]string{"account job.sql --data data", "why job.sql --data data --row id=1"}, analyses...)},
		"5,000 UNION arms": {func() string { return repeated(5000, "SELECT id, tel FROM t WHERE id = %[1]d", "\nUNION ALL ") }, analyses},
		"20,000 ORs":       {func() string { return "SELECT id, tel FROM t WHERE " + repeated(20_000, "id = %[1]d", "\nOR ") }, analyses},
		"10,000 columns": {func() string {
			return "SELECT * FROM (SELECT " + repeated(10_000, "concat(tel, %[1]d) AS c%[1]d", ",\n") + " FROM t) x"
		}, analyses},
		"50 MB of VALUES": {func() string {
			return "SELECT * FROM (VALUES " + repeated(400_000, "(%[1]d, '"+strings.Repeat("text ", 23)+"')", ",\n") + ") v (id, tel)"
		}, []string{"scan --strict"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			scantest.Write(t, dir, map[string]string{
				"bloodline.yaml": "tags: {pii: {columns: [t.tel]}}\nmasks: [{column: default.t.tel, method: redact}]\ngate: {accounted: [default.o]}",
				"ddl.sql":        "CREATE TABLE t (id INT, tel STRING) PARTITIONED BY (dt STRING)",
				"data/t.csv":     "id,tel,dt\n1,a,2024-01-01\n",
			})
			run := func(program string, args ...string) time.Duration {
				ctx, cancel := context.WithTimeout(t.Context(), 10*allowed)
				defer cancel()
				var stderr bytes.Buffer
				cmd := exec.CommandContext(ctx, program, args...)
				cmd.Dir, cmd.Stderr = dir, &stderr
				if cmd.Run() != nil {
					t.Fatalf("%v: %v\n%.500s", args, cmd.ProcessState, &stderr)
				}
				return cmd.ProcessState.UserTime()
			}
			run("sh", "-c", "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm base")
			scantest.Write(t, dir, map[string]string{"job.sql": "CREATE TABLE o AS " + c.query()})
			for _, command := range c.commands {
				if took := run("bloodline", strings.Fields(command)...); took > allowed {
					t.Errorf("%s took %v", command, took)
				}
			}
		})
	}
}

func TestLongChainsDeepLoopsAndManyVagueNamesAreQuick(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scantest.Write(t, dir, map[string]string{
		"views.sql": "CREATE TABLE v0 (a INT);" + repeated(1500, "CREATE VIEW v%[1]d AS SELECT a + 1 AS a FROM v%[2]d;", "\n"),
		"staged.sql": "CREATE TEMPORARY VIEW s0 AS SELECT a FROM d.t1 WHERE dt = current_date;" +
			repeated(1500, "CREATE TEMPORARY VIEW s%[1]d AS SELECT a FROM s%[2]d;", "\n") + "INSERT INTO d.o SELECT a FROM s1500",
		"loops.sh":  `for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do hive -e "SELECT $a + $b + $c FROM v0"; done; done; done`,
		"vague.sql": repeated(4000, "CREATE TABLE d.t%[1]d (a INT) PARTITIONED BY (dt STRING); SELECT a FROM ${db}.x%[1]d_${day};", "\n"),
	})
	for _, c := range []struct{ command, want string }{
		{"lineage views.sql", "the view default.v1449 lies too deep"}, {"scan", "loops and templates expand"},
		{"ttl", "d.t4000"}, {"trace d.o.a", "d.t1.a"},
	} {
		cmd := exec.CommandContext(t.Context(), "bloodline", append(strings.Fields(c.command), "--format", "json")...)
		cmd.Dir = dir
		output, err := cmd.Output()
		if took := cmd.ProcessState.UserTime(); err != nil || took > 6*time.Second || !bytes.Contains(output, []byte(c.want)) {
			t.Errorf("%s took %v: %v\n%.300s", c.command, took, err, output)
		}
	}
}
