// Package notebook cuts the notebooks of Jupyter, Databricks and Zeppelin into
// cells, and hands each to the reader of its language.
package notebook

import (
	"maps"
	"path"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/program"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// reader goes through the cells of one notebook, which share their variables and their session.
type reader struct {
	found   *host.Found
	program *program.Reader
	spark   *host.Connection
	// sql is where %sql cells go.
	sql *host.Connection
	// databricks is true if a magic with one % is for the whole cell.
	databricks bool
	// doubtful is true if %sql cells may be for an engine of another kind.
	doubtful bool
}

// Is reports whether a file is a notebook.
func Is(name, content string) bool {
	return isDatabricks(content) || isZeppelin(name, content) || strings.EqualFold(path.Ext(name), ".ipynb")
}

// Read adds the SQL of a notebook, as a run gives it its variables and its session.
func Read(found *host.Found, file text.Text, run *ast.Invocation) {
	spark := found.Connect(run)
	spark.Dialect = dialect.OfDataFrames.Name
	if isDatabricks(file.S) || strings.Contains(file.S, "application/vnd.databricks.") {
		spark.Dialect = dialect.OfDatabricksNotebooks.Name
	}
	r := &reader{found: found, program: program.NewReader(found, spark), spark: spark, sql: spark}
	r.program.OnMagic = r.lineMagic
	r.program.Start(run)
	r.read(file)
	r.program.Finish()
}

func (r *reader) read(file text.Text) {
	switch name := r.found.File(); {
	case isDatabricks(file.S):
		r.readDatabricks(file)
	case isZeppelin(name, file.S):
		r.readZeppelin(file)
	case strings.EqualFold(path.Ext(name), ".ipynb"):
		r.readJupyter(file)
	default:
		r.code(file, languageOf(path.Ext(name)), "")
	}
}

// language is one whose cells are handled in one way.
type language uint8

const (
	// other is code that is not read, such as R.
	other language = iota
	prose
	sqlCode
	pythonCode
	scalaCode
	shellCode
)

// languageOf reads the name of a kernel, a magic, an interpreter or an extension.
func languageOf(name string) language {
	name = strings.ToLower(strings.TrimLeft(name, "."))
	switch {
	case host.IsOtherEngine(name), engineOf(name) != nil:
		return other
	case host.ContainsAny(name, "python", "pyspark") || name == "py" || name == "local":
		return pythonCode
	case host.ContainsAny(name, "sql", "hive", "impala", "jdbc"):
		return sqlCode
	}
	switch name {
	case "scala", "spark", "spark2", "spark.spark", "livy.spark":
		return scalaCode
	case "sh", "bash", "system", "sx", "!":
		return shellCode
	case "md", "md-sandbox", "markdown", "html", "latex", "svg", "angular", "configure", "writefile", "file", "fs", "pip", "conda", "dep", "spark.dep", "spark.conf":
		return prose
	}
	return other
}

// engineOf finds the engine that a magic or an interpreter names, if a session of Spark could not read its SQL.
func engineOf(name string) *dialect.Spec {
	name = strings.ToLower(name)
	return dialect.Detect(func(spec *dialect.Spec) bool {
		return spec.Lexing.QuotesNames && (spec.Clients.IsModule(name) || spec.Clients.Programs.Matches(name))
	})
}

// cell reads one cell. own is the notebook's language, which a first line such as %sql overrides.
func (r *reader) cell(cell text.Text, own language) {
	start := len(cell.S) - len(strings.TrimLeft(cell.S, " \t\r\n"))
	line := cell.S[start:lex.LineEnd(cell.S, start)]
	if !strings.HasPrefix(line, "%") {
		r.code(cell, own, "")
		return
	}
	words := strings.Fields(line)
	name := strings.ToLower(strings.TrimLeft(words[0], "%"))
	rest, body := cell.Slice(start+len(words[0]), len(cell.S)), cell.Slice(start+len(line), len(cell.S))
	switch {
	case name == "run" && r.databricks:
		r.run(rest)
	case !strings.HasPrefix(line, "%%") && own == pythonCode && !r.databricks && (name != "sql" || len(words) > 1):
		r.code(cell, own, "")
	case name == "time" || name == "timeit" || name == "capture" || name == "prun" || name == "pretty":
		r.cell(body, own)
	case !strings.HasPrefix(line, "%%") || host.StartsStatement(rest.S[:len(line)-len(words[0])]):
		r.code(rest, languageOf(name), name)
	case name == "spark":
		r.code(body, sparkMagicLanguage(words), name)
	case name == "script" && len(words) > 1:
		r.code(body, languageOf(path.Base(words[1])), words[1])
	default:
		r.code(body, languageOf(name), name)
	}
}

// sparkMagicLanguage reads the options of sparkmagic's %%spark.
func sparkMagicLanguage(words []string) language {
	line := strings.ReplaceAll(strings.Join(words, " "), "=", " ")
	switch {
	case host.ContainsAny(line, "-c sql", "--context sql"):
		return sqlCode
	case strings.Contains(line, "scala"):
		return scalaCode
	case strings.Contains(line, "-l r"):
		return other
	}
	return pythonCode
}

// code reads a text in a language. name is how the notebook calls that, or "".
func (r *reader) code(code text.Text, in language, name string) {
	switch reach, isEngine := host.OtherEngine(name); {
	case isEngine:
		r.found.Mention(code, reach, "SQL for "+name+", which is not read")
	case engineOf(name) != nil:
		c := &host.Connection{Dialect: engineOf(name).Name, Values: map[string]string{}}
		r.found.Guard(code.Span(0, 0), func() { r.found.Add(code, c, false) })
	case in == sqlCode:
		r.addSQL(code)
	case in == shellCode:
		shell.Read(r.found, code)
	case in == pythonCode:
		r.program.Read(code, syntax.Python)
	case in == scalaCode:
		r.program.Read(code, syntax.Scala)
	case in == other && host.LooksLikeSQL(code.S):
		r.found.Mention(code, host.AnyName, "SQL for an engine that is not read")
	case in == other:
		r.found.MentionStrings(code, "a cell in a language that is not read")
	}
}

func (r *reader) addSQL(sql text.Text) {
	r.found.Guard(sql.Span(0, 0), func() {
		r.program.BeforeSQL()
		r.found.Add(sql, r.sql, r.doubtful)
	})
}

// lineMagic reads a line of a Python cell that starts with ! or %, perhaps after an assignment.
func (r *reader) lineMagic(line text.Text) {
	at := strings.IndexAny(line.S, "!%")
	r.program.Forget(line.S[:at])
	line = line.Slice(at, len(line.S))
	name, _, _ := strings.Cut(strings.TrimLeft(line.S, "%"), " ")
	rest := line.Slice(strings.Index(line.S, name)+len(name), len(line.S))
	switch in := languageOf(name); {
	case line.S[0] == '!':
		shell.Read(r.found, r.program.Interpolate(line.Slice(len(line.S)-len(strings.TrimLeft(line.S, "!")), len(line.S))))
	case name == "run":
		r.run(rest)
	case name == "time" || name == "timeit" || name == "prun":
		r.program.Read(rest.Slice(len(rest.S)-len(strings.TrimLeft(rest.S, " ")), len(rest.S)), syntax.Python)
	case in == shellCode:
		shell.Read(r.found, r.program.Interpolate(rest))
	case in == sqlCode && host.StartsStatement(rest.S):
		sql := r.program.Interpolate(rest)
		r.addSQL(sql.Replace("\\\n", text.Text{S: "\n"}, -1))
	}
}

var (
	runTarget = dialect.NewPattern(`^\s*(?:-\w+\s+)*(?:"([^"]*)"|'([^']*)'|(\S+))`)
	runValue  = dialect.NewPattern(`\$(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))`)
)

// run carries out %run. The other notebook's variables, functions, USE and temporary views count here.
func (r *reader) run(arguments text.Text) {
	m := runTarget().FindStringSubmatch(arguments.S)
	if m == nil {
		return
	}
	file, span := m[1]+m[2]+m[3], arguments.Whole()
	for _, value := range runValue().FindAllStringSubmatch(arguments.S, -1) {
		r.spark.Values[value[1]] = value[2] + value[3] + value[4]
	}
	own := r.spark.Values
	r.spark.Values = r.program.Variables()
	maps.Copy(r.spark.Values, own)
	run := r.found.Invocation(file, r.spark)
	r.spark.Values = own
	run.Kind, run.ArgsUnknown = ast.Includes, true
	if included, ok := r.found.Open(file, host.NotebookSuffixes...); ok {
		run.Path, run.Found = included.Name, true
		databricks := r.databricks
		r.found.Inherit(func() { r.found.Include(included, span, r.read) })
		r.databricks = databricks
	} else {
		r.program.DoubtAll()
	}
	r.found.Require(run, span)
}
