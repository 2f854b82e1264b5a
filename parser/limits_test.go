package parser_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/parser"
)

var dialects = []parser.Dialect{parser.Hive, parser.Spark, parser.MySQL}

func codes(script *parser.Script) (list []string) {
	for _, d := range script.Diagnostics() {
		if !slices.Contains(list, d.Code) {
			list = append(list, d.Code)
		}
	}
	return list
}

func expectLimit(t *testing.T, name, content string, dialect parser.Dialect) *parser.Script {
	t.Helper()
	script := parser.Parse(name, []byte(content), parser.Options{Dialect: dialect})
	if got := codes(script); !slices.Contains(got, "limit") || slices.Contains(got, "internal") {
		t.Errorf("%s (%s) %.50q: got %v, want a limit", name, dialect, content, got)
	}
	return script
}

const million = 1_000_000

// deep is past every limit on nesting and on chains.
const deep = 15_000

func TestDeepSQLIsALimitAndTheNextStatementIsRead(t *testing.T) {
	t.Parallel()
	nest := func(open, inside, closing string) string {
		return strings.Repeat(open, deep) + inside + strings.Repeat(closing, deep)
	}
	for _, sql := range []string{
		"SELECT " + strings.Repeat("(", million),
		strings.Repeat("(", million),
		"SELECT " + nest("f(", "1", ")"),
		"SELECT 1 FROM " + nest("(", "t", ")"),
		"SELECT 1 FROM " + nest("(SELECT 1 FROM ", "t", ") x"),
		"SELECT " + nest("CASE WHEN a THEN ", "1", " END"),
		"SELECT " + nest("NOT ", "a", ""),
		"SELECT " + nest("- ", "a", ""),
		"SELECT " + nest("a + ", "a", ""),
		"SELECT 1 FROM t" + nest(" JOIN t", "", ""),
	} {
		for _, dialect := range dialects {
			if n := expectLimit(t, "job.sql", sql+"; SELECT 1", dialect).Statements(); n != 2 {
				t.Errorf("%s %.50q: %d statements, want 2", dialect, sql, n)
			}
		}
	}
	for _, dialect := range dialects[:2] {
		expectLimit(t, "job.sql", "SELECT "+strings.Repeat("a[", million), dialect)
		expectLimit(t, "job.sql", "CREATE TABLE t (a "+nest("array<", "int", ">")+")", dialect)
	}
}

func TestDeepHostsAreALimit(t *testing.T) {
	t.Parallel()
	open := strings.Repeat("(", million)
	closed := open + strings.Repeat(")", million)
	for _, file := range [][2]string{
		{"job.sh", `hive -e "SELECT ` + open + `"`},
		{"job.sh", "hive -e " + strings.Repeat("$( ", million)},
		{"job.sh", "hive -e $((" + open},
		{"job.sh", "hive -e " + strings.Repeat("${a:-", million)},
		{"job.sh", "hive; " + strings.Repeat("{ ", million)},
		{"job.sh", "hive" + strings.Repeat(" | a", deep)},
		{"job.sh", "a='eval \"$a\"'; eval \"$a\"; hive"},
		{"job.py", `spark.sql("SELECT ` + open + `")`},
		{"job.py", "spark.sql(" + open},
		{"job.py", "spark.sql(" + closed + ")"},
		{"job.py", "spark.sql(" + strings.Repeat("-", million) + "1)"},
		{"job.py", `spark.sql(f"SELECT {` + closed + `}")`},
		{"job.sql", "SELECT {{ " + closed[million-10_000:million+10_000] + " }}"},
		{"job.sql", strings.Repeat("{% if true %}", deep)},
		{"job.sql", "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"},
		{"job.sql", "-- Databricks notebook source\nSELECT " + open},
		{"job.ipynb", strings.Repeat("[", million)},
		{"job.ipynb", `{"cells": [{"cell_type": "code", "source": "%%sql\nSELECT ` + open + `"}]}`},
		{"columns.json", strings.Repeat(`{"a":`, million)},
		{"log.csv", "sql\nSELECT " + open},
	} {
		expectLimit(t, file[0], file[1], "")
	}
}

func TestGrowthIsALimit(t *testing.T) {
	t.Parallel()
	var sql, shell, python strings.Builder
	for i := range 60 {
		fmt.Fprintf(&sql, "SET v%d=${v%d}${v%d}xxxxxxxxxxxxxxxx;\n", i+1, i, i)
		shell.WriteString("v=\"$v$v-xxxxxxxxxxxxxxx\"\n")
		python.WriteString("v = v + v + 'xxxxxxxxxxxxxxxx'\n")
	}
	expectLimit(t, "job.sql", "SET v0=x;\n"+sql.String()+"SELECT ${v60}", "")
	expectLimit(t, "job.sh", "v=x\n"+shell.String()+`hive -e "$v"`, "")
	expectLimit(t, "job.py", "v = 'x'\n"+python.String()+"spark.sql(v)", "")
	expectLimit(t, "job.sql", strings.Repeat("{% for i in range(400) %}"+strings.Repeat(" ", 1000), 4), "")
}

func TestAVariableThatRefersToItselfIsALimit(t *testing.T) {
	for length := 1; length <= 64; length *= 4 {
		vars := map[string]parser.Variable{}
		for i := range length {
			vars["v"+strconv.Itoa(i)] = parser.Variable{Value: "${v" + strconv.Itoa((i+1)%length) + "}"}
		}
		if got := codes(parser.Parse("job.sql", []byte("SELECT ${v0}"), parser.Options{Vars: vars})); !slices.Equal(got, []string{"limit"}) {
			t.Errorf("a ring of %d: got %v", length, got)
		}
	}
}

func TestAHugeFileIsALimit(t *testing.T) {
	if got := codes(parser.Parse("dump.sql", make([]byte, textfile.MaxSize+1), parser.Options{})); !slices.Equal(got, []string{"limit"}) {
		t.Errorf("got %v", got)
	}
}

func TestLongFlatListsAreNoLimit(t *testing.T) {
	t.Parallel()
	const long = 20_000
	for _, sql := range []string{
		"SELECT 1 FROM t WHERE a = 0" + strings.Repeat(" OR a = 1", long),
		"SELECT 1 FROM t WHERE a IN (0" + strings.Repeat(", 1", long) + ")",
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", long),
		"INSERT INTO t VALUES (0)" + strings.Repeat(", (1)", long),
	} {
		for _, dialect := range dialects {
			if got := codes(parser.Parse("job.sql", []byte(sql), parser.Options{Dialect: dialect})); got != nil {
				t.Errorf("%s %.50q: got %v", dialect, sql, got)
			}
		}
	}
}

func TestAppendingInALoopCostsNoMoreThanItsResult(t *testing.T) {
	statement := "INSERT INTO t SELECT '" + strings.Repeat("x", 1_000) + "' FROM s"
	for name, script := range map[string]string{
		"job.sh": "for i in $(seq 400); do sql=\"$sql " + statement + "$i;\"; done; hive -e \"$sql\"",
		"add.sh": "for i in $(seq 400); do sql+=\"" + statement + "$i;\"; done; hive -e \"$sql\"",
		"job.py": "sql = ''\nfor i in range(400):\n    sql += f\"" + statement + "{i};\"\nspark.sql(sql)",
		"sum.py": "sql = ''\nfor i in range(400):\n    sql = f\"{sql}" + statement + "{i};\"\nspark.sql(sql)",
	} {
		parsed := parser.Parse(name, []byte(script), parser.Options{})
		failed := slices.ContainsFunc(parsed.Diagnostics(), parser.Diagnostic.Fails)
		if failed || parsed.Statements() < 400 {
			t.Errorf("%s: %d statements, and %v", name, parsed.Statements(), parsed.Diagnostics())
		}
	}
}
