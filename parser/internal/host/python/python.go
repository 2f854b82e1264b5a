// Package python finds the SQL in Python source. It follows strings through
// variables, formats, functions, loops and branches, and runs nothing.
package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxCalls caps the calls that are followed one inside another.
const maxCalls = 8

// baseBudget, and a little for each byte, is the number of steps spent on code that has no SQL in sight.
const baseBudget = 20_000

// Reader holds the state of one module, or of all the Python cells of a notebook.
type Reader struct {
	*pyeval.Evaluator
	*program
	// OnMagic, unless it is nil, is given each line that is a notebook's own command.
	OnMagic func(line text.Text)

	functions []*function
	// returned collects the results of the function being gone through, and globals the names that it declares global.
	returned []*pyeval.Value
	globals  []string
	jumps
	// decorators are those above the definition that comes next.
	decorators []pyeval.Code
	// candidates look like SQL, and are analysed in the end if they reach no engine.
	candidates []text.Text
	// depth counts the module's functions around this place. Each of shadowed brings back a variable that they hide.
	depth    int
	shadowed []func()
	// attributes holds, by their names, the values that are given to attributes from outside their objects.
	attributes map[string][]*pyeval.Value
}

// program is the state that a module shares with those that it imports.
type program struct {
	found *host.Found
	// spark is the session of spark.sql, and cursor that of a database driver.
	spark, cursor *host.Connection
	imports       imports
	modules       map[string]*Reader
	// withSQL holds the names of the functions that may lead to SQL.
	withSQL   map[string]bool
	defined   map[*pyeval.Value]*function
	calls     int
	dismissed []text.Text
	frames    []*frame
	// dag holds the arguments of the latest Airflow DAG, or is nil.
	dag *pyeval.Value
	ordering
	// arguments are those of the command line, or nil if they are not known, and options those that argparse is told of.
	arguments []*pyeval.Value
	options   []*pyeval.Call
}

// jumps note the state in which return, break and continue are reached. Each is nil where it has no meaning.
type jumps struct{ returns, breaks, continues func() }

// NewReader makes a reader whose spark.sql calls share a session with whatever else uses spark.
func NewReader(found *host.Found, spark *host.Connection) *Reader {
	return newReader(&program{found: found, spark: spark, cursor: &host.Connection{Mixed: true}, modules: map[string]*Reader{}, withSQL: map[string]bool{}, defined: map[*pyeval.Value]*function{}})
}

func newReader(p *program) *Reader {
	r := &Reader{Evaluator: pyeval.New(p.found.Env), program: p, attributes: map[string][]*pyeval.Value{}}
	r.Builtin, r.OnCall, r.OnShift = r.builtin, r.call, r.shift
	r.Decide = func(condition string) bool { return r.Scope.Choose(condition, 2) == 0 }
	return r
}

// MayHoldSQL is false for most Python, which then need not be read.
func MayHoldSQL(code string) bool {
	return host.HasStatement(code) || host.ContainsAny(strings.ToLower(code),
		".sql(", " sql(", "sql=", "sql =", "hql", ".sql'", `.sql"`, ".sql ", "hive -", `"hive"`, "'hive'", "beeline", "spark-sql", "mysql -", "bash_command",
		"sqoop", "datax", "seatunnel", ".sh ", ".sh'", `.sh"`, "notebook.run(", "sparksubmit", "task.bash", "tohive") ||
		host.ContainsAny(code, ".saveAsTable(", ".insertInto(", ".writeTo(", ".toTable(") || host.ContainsAny(code, ".table(", ".read.") && strings.Contains(code, sessionName) ||
		strings.Contains(code, ".py") && host.ContainsAny(code, "subprocess.", "os.system", "SSHOperator")
}

// Read goes through a module or a cell.
func (r *Reader) Read(code text.Text) {
	code = code.WithUnixLines()
	statements, lost := parse(&code)
	r.Budget += baseBudget + 4*len(code.S)
	r.found.Guard(code.Span(0, 0), func() { r.found.Within(r.Scope.IsSure, func() { r.block(statements, false) }) })
	if lost >= 0 && MayHoldSQL(code.S[lost:]) {
		r.found.Fault(source.Diagnostic{
			Severity: source.Error, Code: source.CodeSyntax, Span: code.Span(int32(lost), int32(lost)),
			Message: "a bracket or a quote in this Python statement is never closed", Help: "any SQL from here on is not analysed",
		})
	}
}

// Finish goes through the functions that nothing is known to call, and adds the SQL that has reached no engine.
func (r *Reader) Finish() {
	r.found.IsSure = func() bool { return false }
	r.found.Guard(source.Span{}, func() {
		for i := 0; i < len(r.functions); i++ {
			if f := r.functions[i]; f.handedOn || !f.called && f.file == r.found.File() && !slices.Contains(r.found.Elsewhere, f.code.At(0)) {
				r.invoke(f, nil)
			}
		}
		r.addCandidates()
		r.settleOrder()
	})
	if r.Scope.Overflowed && len(r.found.Pieces) > 0 {
		r.found.TooManyBranches(r.found.Pieces[0].Text.Span(0, 0))
	}
}
