package program

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/recent"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/frame"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
)

// This file tells, without parsing, the few programs that are worth going through.

// IsJVM is true for a file of Scala or Java.
func IsJVM(name string) bool { return interp.LanguageOf(name) != syntax.Python }

// IsSparkJob is true for one that speaks of Spark, and for where a program of Scala starts, which may leave Spark to other files.
func IsSparkJob(name, code string) bool {
	return interp.LanguageOf(name) == syntax.Scala && hasMain(code) || IsJVM(name) && host.ContainsAny(code, frame.Engine, "Spark", "DataFrame", "GlueContext")
}

func hasMain(code string) bool { return host.ContainsAny(code, " main(", "extends App") }

// Matters reports whether the file being read may run SQL, work on DataFrames or order tasks, by itself or through what it imports.
func Matters(found *host.Found, code string) bool {
	if onlyTests(found.File(), code) {
		return false
	}
	if glances.Get(code).mayHoldSQL {
		return true
	}
	if IsJVM(found.File()) {
		return hasMain(code)
	}
	definesDAG := strings.Contains(code, "airflow") && host.ContainsAny(code, "DAG(", "@dag")
	return definesDAG || mayNameData(code) || importsSQL(found, found.File(), code, map[string]bool{})
}

// onlyTests is true for a file of pytest's or unittest's that holds no SQL. It is no job, and would import all the code that it tests.
func onlyTests(name, code string) bool {
	isFramework := func(i imported) bool {
		top, _, _ := strings.Cut(i.module, ".")
		return top == "pytest" || top == "unittest"
	}
	return testFile.Matches(name) && slices.ContainsFunc(glances.Get(code).imports, isFramework) && !host.HasStatement(code)
}

// mayHoldSQL is false for most code.
func mayHoldSQL(code string) bool {
	return host.HasStatement(code) || frame.MayUse(code) || host.ContainsAny(strings.ToLower(code),
		".sql(", " sql(", "sql=", "sql =", "hql", ".sql'", `.sql"`, ".sql ", "hive -", `"hive"`, "'hive'", "beeline", "spark-sql", "mysql -", "bash_command",
		"sqoop", "datax", "seatunnel", ".sh ", ".sh'", `.sh"`, "notebook.run(", "sparksubmit", "task.bash", "tohive", "tobigquery", "bigquerydelete", "delete_table(", "delete_dataset(", "_from_uri(", "sourceuris", "s3_key=", "execute_sql(") ||
		strings.Contains(code, ".py") && host.ContainsAny(code, "subprocess", "system(", "SSHOperator")
}

var importLine = dialect.NewPattern(`^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t(]+(\w*)|import[ \t]+([\w.]+))`)

// mostImported caps the modules that are looked into for one file.
const mostImported = 50

// glance is what the text of a program shows.
type glance struct {
	mayHoldSQL bool
	imports    []imported
}

// imported is a module, with the first name that is taken from it, or "".
type imported struct{ module, member string }

// glances are kept by the text, since a module is looked into for each file that imports it.
var glances = recent.Cache[glance]{Limit: 4 << 20, Load: func(code string) (glance, int) {
	g := glance{mayHoldSQL: mayHoldSQL(code)}
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "import ") {
			continue
		}
		if m := importLine().FindStringSubmatch(line); m != nil {
			g.imports = append(g.imports, imported{module: m[1] + m[3], member: m[2]})
		}
	}
	return g, len(code)
}}

// importsSQL reports whether code imports, at any depth, a module of the repository that may hold SQL, and so may give its functions their arguments.
func importsSQL(found *host.Found, file, code string, seen map[string]bool) bool {
	return slices.ContainsFunc(glances.Get(code).imports, func(i imported) bool {
		module, ok := interp.OpenModule(found, file, i.module)
		if i.member != "" && (!ok || strings.HasSuffix(module.Name, "__init__.py")) {
			if inner, isModule := interp.OpenModule(found, file, i.module+"."+i.member); isModule {
				module = inner
			}
		}
		if module.Name == "" || seen[module.Name] || len(seen) > mostImported {
			return false
		}
		seen[module.Name] = true
		return glances.Get(module.Text).mayHoldSQL || importsSQL(found, module.Name, module.Text, seen)
	})
}
