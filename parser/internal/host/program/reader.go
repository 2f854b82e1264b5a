// Package program finds the SQL and the DataFrames in Python, Scala and Java. Package interp goes
// through the code; this one knows the engines, Airflow and the command line that the code reaches.
package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/frame"
	"github.com/bloodline-sql/bloodline/parser/internal/program/interp"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Reader holds the state of one program, or of all the cells of a notebook that hold code.
type Reader struct {
	*interp.Interpreter
	// OnMagic, unless it is nil, is given each line that is a notebook's own command.
	OnMagic func(line text.Text)

	found *host.Found
	// spark is the session of spark.sql, and cursors are those of the database drivers.
	spark   *host.Connection
	cursors map[cursorOf]*host.Connection
	frames  *frame.Session
	imports imports
	// candidates look like SQL, and are analysed in the end if they reach no engine and are not among the dismissed.
	candidates, dismissed []text.Text
	// deleted lists the tables that the program has deleted without SQL.
	deleted []string
	// looked has the answers of looksLikeSQL.
	looked map[string]bool
	// dag holds the arguments of the latest Airflow DAG, or is nil.
	dag *pyeval.Value
	ordering
	// arguments are those of the command line, or nil if they are not known, and options those that argparse is told of.
	arguments []*pyeval.Value
	options   []*pyeval.Call
}

// NewReader makes a reader whose spark.sql calls share a session with whatever else uses spark.
func NewReader(found *host.Found, spark *host.Connection) *Reader {
	r := &Reader{found: found, spark: spark, cursors: map[cursorOf]*host.Connection{}, looked: map[string]bool{}}
	r.Interpreter = interp.New(found, hooks{r})
	r.Builtin, r.OnCall, r.OnAttribute, r.OnShift = r.builtin, r.call, r.attribute, r.shift
	found.Way = r.Scope.Way
	r.frames = frame.New(r.Interpreter, found, spark)
	r.Scope.StartLoop = r.frames.StartLoop
	r.frames.RunSQL, r.frames.Driver = r.sparkSQL, r.driver
	return r
}

// ReadFile goes through a program, as a run starts it.
func ReadFile(found *host.Found, file text.Text, run *ast.Invocation) {
	r := NewReader(found, found.Connect(&ast.Invocation{Dialect: dialect.OfDataFrames.Name, Before: run.Before}))
	r.Start(run)
	r.Read(file, interp.LanguageOf(found.File()))
	r.Finish()
}

// BeforeSQL must be called before SQL is added to the session of Spark from outside the program.
func (r *Reader) BeforeSQL() { r.frames.SyncViews() }

// Finish goes through the functions that nothing is known to call, and adds the SQL that has reached no engine.
func (r *Reader) Finish() {
	r.found.IsSure = func() bool { return false }
	r.found.Guard(source.Span{}, func() {
		r.frames.RunPipeline()
		if testFile.Matches(r.found.File()) {
			r.DismissEach(isUnitTest)
		}
		r.Interpreter.Finish(func(f *interp.Function) bool {
			r.frames.Reach = r.reachOf(f)
			return r.frames.Reach != frame.Uncalled
		})
		r.frames.Reach = frame.Called
	})
	r.found.Guard(source.Span{}, func() {
		r.frames.Finish()
		r.addCandidates()
		r.settleOrder()
	})
	if r.Scope.Overflowed && len(r.found.Pieces) > 0 {
		r.found.TooManyBranches(r.found.Pieces[0].Text.Span(0, 0))
	}
}

var (
	entryName      = dialect.NewPattern(`(?i)^(?:main|run|execute|handler|lambda_handler|entry_?point|launch|start|etl|job|process|model)$`)
	entryParameter = dialect.NewPattern(`(?i)spark|session|context|ctx|^sc$|^arg[sv]$|event|conf|dbutils|^ds$|^dt$|date|day|env`)
	entryDecorator = dialect.NewPattern(`command|task|flow|asset|^op$|^job$|route|main|^dag$|callback`)
	testFile       = dialect.NewPattern(`(?:^|/)(?:test_[^/]*|[^/]*_tests?|conftest)\.py$`)
	testName       = dialect.NewPattern(`^(?:test|set_?[uU]p|tear_?[dD]own)`)
)

// isUnitTest is true for a function that only pytest or unittest runs. It is no job, and would go through all the code that it tests again.
func isUnitTest(f *interp.Function) bool {
	return testName.Matches(f.Name()) || slices.ContainsFunc(f.Decorators, func(d *pyeval.Call) bool { return d.Method == "fixture" })
}

// reachOf says whether a function that nothing in the repository calls may be where the program is started.
func (r *Reader) reachOf(f *interp.Function) frame.Reach {
	isDeclared := slices.ContainsFunc(f.Decorators, func(d *pyeval.Call) bool { return entryDecorator.Matches(d.Method) })
	takesOnlySettings := !slices.ContainsFunc(f.Required(), func(name string) bool {
		return !entryParameter.Matches(name) && f.TypeOf(name) != "SparkSession"
	})
	switch {
	case f.IsMain() || isDeclared || r.IsStarted(f):
		return frame.Called
	case entryName.Matches(f.Name()) && (takesOnlySettings || !r.frames.HasWritten()):
		return frame.MayStart
	case takesOnlySettings && f.Name() != "" && !strings.HasPrefix(f.Name(), "_") && !r.frames.HasWritten() && r.found.Elsewhere == nil:
		return frame.MayStart
	}
	return frame.Uncalled
}

// hooks is a Reader as the interpreter sees it.
type hooks struct{ *Reader }

func (hooks) MayMatter(code string) bool { return mayHoldSQL(code) }

func (h hooks) Intercept(call *pyeval.Call) *pyeval.Value {
	if call.Method == pyeval.Subscript { // plumbum gives a command its arguments so, as in local["hive"]["-e", sql]
		h.consider(call.Args)
	}
	return h.frames.Intercept(call)
}

func (h hooks) Kept(v *pyeval.Value) { h.consider([]*pyeval.Value{v}) }

func (h hooks) Imported(name string) { h.imports.add(name) }

func (h hooks) Importing(work func()) {
	dag, schedule, reach := h.dag, h.Env.Schedule, h.frames.Reach
	h.frames.Reach = frame.Called
	work()
	h.dag, h.Env.Schedule, h.frames.Reach = dag, schedule, reach
}

func (h hooks) Defined(f *interp.Function) *pyeval.Value {
	return h.frames.Defined(f)
}

func (h hooks) Invoking(f *interp.Function, call *pyeval.Call, body func() *pyeval.Value) *pyeval.Value {
	run := func() *pyeval.Value { return h.runDecorated(f, body) }
	if call == nil {
		return run()
	}
	return cmp.Or(h.callDecorated(f, call, run), &pyeval.Value{Name: call.Text})
}

func (h hooks) Within(work func(enter func(*pyeval.Value))) {
	outer := h.group
	work(func(v *pyeval.Value) { h.entered(v) })
	h.group = outer
}

func (h hooks) Magic(line text.Text) {
	if h.OnMagic != nil {
		h.OnMagic(line)
	}
}
