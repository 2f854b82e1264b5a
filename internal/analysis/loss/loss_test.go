package loss_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

const tables = `
CREATE TABLE t (id INT NOT NULL, k STRING, x INT, y DOUBLE, tags ARRAY<STRING>) PARTITIONED BY (dt STRING, region STRING);
CREATE TABLE ref (k STRING NOT NULL, price INT, PRIMARY KEY (k));
CREATE TABLE loose (k STRING, price INT);`

func find(t *testing.T, sql string) []loss.Loss {
	t.Helper()
	known := plan.NewCatalog([]*parser.Script{parser.Parse("ddl.sql", []byte(tables), parser.Options{})}, plan.Options{})
	p := plan.Build(parser.Parse("job.sql", []byte(sql), parser.Options{Dialect: parser.Spark}), plan.Options{Catalog: known})
	for _, d := range p.Diagnostics() {
		if d.Severity == "error" {
			t.Fatal(d)
		}
	}
	return loss.Find(rel.Open(rel.Handle(*p)))
}

func TestLosses(t *testing.T) {
	datadriven.RunTest(t, "testdata/losses", func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		for _, l := range find(t, d.Input) {
			fmt.Fprintf(&out, "%d %s/%s", l.Line(), l.Kind, l.Cause)
			if l.Accounted {
				fmt.Fprintf(&out, " taken by %s", strings.Join(l.TakenBy, ", "))
			}
			if d.Cmd == "describe" {
				fmt.Fprintf(&out, ": %s", l.Description)
			}
			out.WriteByte('\n')
		}
		return out.String()
	})
}

func TestDescriptionsIgnoreLayoutAndAliases(t *testing.T) {
	a := find(t, "INSERT INTO o SELECT a.id FROM t a JOIN loose b ON a.k = b.k WHERE a.x > 0 AND y < 1 LIMIT 5")
	b := find(t, "\n\ninsert into o\nselect ID from T\n  inner join (select k as code from loose) l\n  on (code=t.k)\nwhere y<1 and X>0 -- why\nlimit 5")
	if len(a) != 5 || len(b) != 5 {
		t.Fatalf("got %d and %d losses, want 5", len(a), len(b))
	}
	for i := range a {
		if a[i].Description != b[i].Description || a[i].Target != "default.o" {
			t.Errorf("%s: %q became %q", a[i].Target, a[i].Description, b[i].Description)
		}
	}
}

func TestDeepSharingStaysSmall(t *testing.T) {
	sql := "WITH c0 AS (SELECT x FROM t)"
	for i := 1; i <= 60; i++ {
		sql += fmt.Sprintf(", c%d AS (SELECT a.x + b.x AS x FROM c%d a LEFT JOIN c%[2]d b ON a.x = b.x WHERE a.x > %[1]d)", i, i-1)
	}
	if got := len(find(t, sql+" SELECT * FROM c60")); got < 120 {
		t.Errorf("got %d losses, want a filter and a fan-out at each of 60 levels", got)
	}
}

func TestAComplementIsFoundAmongThousandsOfReaders(t *testing.T) {
	var sql strings.Builder
	sql.WriteString("INSERT INTO good SELECT id FROM t WHERE y > 0;\n")
	for i := range 2000 {
		fmt.Fprintf(&sql, "INSERT INTO o%d SELECT id FROM t WHERE x = %[1]d;\n", i)
	}
	losses := find(t, sql.String()+"INSERT INTO bad SELECT id FROM t WHERE y <= 0 OR y IS NULL")
	for _, l := range losses {
		want := map[string]string{"default.good": "default.bad", "default.bad": "default.good"}[l.Target]
		if got := strings.Join(l.TakenBy, ","); want != "" && !strings.Contains(got, want) || want == "" && l.Accounted {
			t.Fatalf("the loss at line %d is taken by %q, want %q", l.Line(), got, want)
		}
	}
}

func TestManyArmsCostLinearWork(t *testing.T) {
	allocations := func(arms int) float64 {
		list := make([]string, arms)
		for i := range list {
			list[i] = fmt.Sprint("SELECT id FROM t WHERE x = ", i)
		}
		return testing.AllocsPerRun(1, func() {
			if got := len(find(t, "INSERT INTO o "+strings.Join(list, " UNION ALL "))); got != 2*arms {
				t.Errorf("got %d losses in %d arms", got, arms)
			}
		})
	}
	if half, whole := allocations(1000), allocations(2000); whole > 2.2*half {
		t.Errorf("%.0f allocations for 1,000 arms, and %.0f for 2,000", half, whole)
	}
}

func TestChoicesBuiltOnChoicesStaySmall(t *testing.T) {
	sql := "WITH c0 AS (SELECT id, 'a' AS k FROM t)"
	for i := 1; i <= 60; i++ {
		sql += fmt.Sprintf(", c%d AS (SELECT id, CASE WHEN id > %[1]d THEN k ELSE k END AS k FROM c%d)", i, i-1)
	}
	if got := find(t, sql+" SELECT * FROM c60 WHERE k = 'b'"); len(got) == 0 || got[0].Cause != loss.False {
		t.Errorf("got %+v, want the filter", got)
	}
}
