// Package interp goes through programs in Python, Scala and Java without running them: their statements,
// functions, classes and modules. Each variable holds all the values that it may have; see package branch.
// What the program does to the world outside it is for the Host to say.
package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

type value = pyeval.Value

// Host says what matters in a program.
type Host interface {
	// MayMatter reports whether code, by its text alone, may run SQL or work on DataFrames.
	MayMatter(code string) bool
	// Intercept is offered each call of a library's function. It may return nil.
	Intercept(call *pyeval.Call) *value
	// Kept is told of each value that is assigned or returned.
	Kept(v *value)
	// Imported is told of each import, with the full name of what it takes.
	Imported(name string)
	// Importing runs the code of another module.
	Importing(work func())
	// Defined is told of a function that has decorators from libraries, and gives what takes its place, or nil.
	Defined(f *Function) *value
	// Invoking runs the body of such a function. call is nil if nothing is known to call it.
	Invoking(f *Function, call *pyeval.Call, body func() *value) *value
	// Within runs a with statement, which calls enter for each of its values.
	Within(work func(enter func(*value)))
	// Magic is given each line that is a notebook's own command.
	Magic(line text.Text)
}

// baseBudget, and a little for each byte, is the number of steps spent on code that has no SQL in sight.
const baseBudget = 50_000

// importsBudget is as far as the bytes of other modules raise it.
const importsBudget = 150_000

// These are the steps after which calls that have been followed before are followed no more: for the program
// itself, and at the least for each function that nothing calls.
const (
	mainAllowance  = 300_000
	leastAllowance = 2_000
	// barrenAllowance takes the place of mainAllowance for as long as a program of Python has met no SQL and no DataFrame.
	// The frameworks of the JVM often take longer to start.
	barrenAllowance = 80_000
	// stepsPerPiece are added for each statement that the file's own code finds, since a DAG may make hundreds of tasks.
	stepsPerPiece = 200
	// overrun, beside half the allowance, is left for the calls that are under way by then.
	overrun = 10_000
)

// Interpreter holds the state of one program, or of all the cells of a notebook, with the modules that it imports.
type Interpreter struct {
	*pyeval.Evaluator
	found *host.Found
	host  Host
	// main is the file being read, in each of its languages, and scope the innermost block at this place.
	main  map[syntax.Language]*module
	scope *scope
	// modules are by the name of their file, and packages index those of Scala and Java.
	modules  map[string]*module
	packages map[string]map[string]ast.Inclusion
	// opened has the answers of OpenModule, which is asked again for each name that is imported.
	opened map[importOf]ast.Inclusion
	// active are the calls around this place, outermost first.
	active []*activation
	// functions are those of main, and uses says what has become of each definition.
	functions []*Function
	classes   []*class
	uses      map[*syntax.Node]*use
	// mattering holds the names of the functions that may lead to SQL, and waiting those that would if a name did.
	mattering map[string]bool
	waiting   map[string][]string
	// extensions are Scala's implicit classes, conversions its implicit functions, and givens its implicit values.
	extensions  []*class
	conversions []*Function
	givens      []given
	// makers are the implicit defs and lazy vals.
	makers []*Function
	// strays holds, by their names, the numbers and dates that are given to attributes of objects that are not known.
	strays map[string][]*value
	// ceiling is the step at which the allowance of within ends, and isCut is true once a call has been left out for that.
	ceiling int
	isCut   bool
	// isShallow is true in a function that nothing calls, and where the program cannot start.
	isShallow bool
	// managed is the innermost with statement that is being entered.
	managed managed
	// discarded is the latest call whose result is not used.
	discarded discarded
	// definitions are those of the named functions, in any module, that mattering has yet to take in.
	definitions []*syntax.Node
	// origin is the call in main that has led to code of another module, and reached the latest statement of main.
	origin, reached source.Span
}

// New makes an interpreter that has read nothing yet.
func New(found *host.Found, h Host) *Interpreter {
	in := &Interpreter{
		Evaluator: pyeval.New(found.Env), found: found, host: h,
		main: map[syntax.Language]*module{}, modules: map[string]*module{}, packages: map[string]map[string]ast.Inclusion{},
		opened: map[importOf]ast.Inclusion{},
		uses:   map[*syntax.Node]*use{}, mattering: map[string]bool{}, waiting: map[string][]string{}, strays: map[string][]*value{},
	}
	in.Program, in.Budget = in, baseBudget
	in.Decide = func(condition string) bool { return in.Scope.Choose(condition, 2) == 0 }
	in.enter(in.mainIn(syntax.Python).scope, &text.Text{})
	return in
}

func (in *Interpreter) mainIn(language syntax.Language) *module {
	if in.main[language] == nil {
		in.main[language] = in.newModule(in.found.File(), language)
		in.main[language].isMain = true
	}
	return in.main[language]
}

// enter moves to a scope and the text of its code, and returns the way back.
func (in *Interpreter) enter(s *scope, code *text.Text) (leave func()) {
	outer, outerCode, jvm, java := in.scope, in.Source, in.JVM, in.Java
	in.scope, in.Source = s, code
	in.JVM, in.Java = s.module.language != syntax.Python, s.module.language == syntax.Java
	return func() { in.scope, in.Source, in.JVM, in.Java = outer, outerCode, jvm, java }
}

// Read goes through a file or a cell.
func (in *Interpreter) Read(code text.Text, language syntax.Language) {
	in.guard(code.Span(0, 0), func() {
		in.found.Within(in.Scope.IsSure, func() { in.readInto(in.mainIn(language), code) })
	})
}

// guard runs the code at a place. If that passes a limit, it leaves a gap at the statement that has been reached.
func (in *Interpreter) guard(at source.Span, work func()) {
	in.reached = at
	if fault := vars.Catch(at, work); fault != nil {
		fault.Span = in.reached
		in.found.Fault(*fault)
	}
}

func (in *Interpreter) readInto(m *module, code text.Text) {
	code = code.WithUnixLines()
	file := syntax.Parse(m.language, code.S)
	if file.Refusal != "" {
		panic(vars.Exceeded(file.Refusal))
	}
	in.reportErrors(file, &code)
	if m.isMain {
		in.Budget = min(in.Budget+4*len(code.S), mainAllowance)
	} else { // a module is read again in each branch that is the first to need it
		in.Budget = max(in.Budget, min(in.Budget+4*len(code.S), importsBudget))
	}
	m.pkg = file.Package
	defer in.enter(m.scope, &code)()
	in.statements(file.Body.Kids, "")
}

// reportErrors leaves a gap at the first place that does not parse, unless nothing from there on can matter.
func (in *Interpreter) reportErrors(file *syntax.File, code *text.Text) {
	if len(file.Errors) == 0 {
		return
	}
	first := slices.MinFunc(file.Errors, func(a, b syntax.Range) int { return int(a.Start - b.Start) })
	line := strings.LastIndexByte(code.S[:first.Start], '\n') + 1
	if in.host.MayMatter(code.S[line:]) {
		in.found.Fault(source.Diagnostic{
			Severity: source.Error, Code: source.CodeSyntax, Span: code.Span(first.Start, first.Start),
			Message: "this " + [...]string{"Python", "Scala", "Java"}[file.Language] + " does not parse",
			Help:    "SQL and DataFrames from here on may be missed",
		})
		for _, broken := range file.Errors {
			in.found.Mention(code.Slice(int(broken.Start), int(broken.End)), host.AnyName, "code that does not parse")
		}
	}
}

// Place gives the place in the file being read that stands for a span: itself, or the call that has led into another module.
func (in *Interpreter) Place(span source.Span) source.Span {
	if in.scope.module.isMain || in.origin == (source.Span{}) {
		return span
	}
	return in.origin
}

// Finish goes through what the file defines and nothing is known to run. mayStart is told of each function, and says whether the program may start there.
func (in *Interpreter) Finish(mayStart func(*Function) bool) {
	for i := 0; i < len(in.classes); i++ {
		if c := in.classes[i]; c.node.Has(syntax.Singleton) {
			in.within(c.code.Span(c.node.Start, c.node.End), max(leastAllowance, (in.allowance()-in.Steps())/2), func() { c.singleton() })
		}
	}
	// Those that no other names come first, since they give the others their arguments.
	named := map[string]bool{}
	for _, f := range in.functions {
		f.node.Body().Contains(func(n *syntax.Node) bool {
			if (n.Is(syntax.Name) || n.Is(syntax.Attribute)) && n.Name != f.Name() {
				named[n.Name] = true
			}
			return false
		})
	}
	for _, early := range []func(*Function) bool{(*Function).IsMain, func(f *Function) bool { return f.Name() != "" && !named[f.Name()] }, nil} {
		for i := 0; i < len(in.functions); i++ {
			if f := in.functions[i]; (early == nil || early(f)) && in.isPending(f) {
				in.use(f.node).finished = true
				in.finish(f, mayStart(f))
			}
		}
	}
}

// finish goes through one such function. Unless the program may start there, it is of interest only for its own SQL.
func (in *Interpreter) finish(f *Function, mayStart bool) {
	allowance := max(leastAllowance, (in.Budget-in.Steps())/2)
	if mayStart && (f.IsMain() || f.scope.module.language == syntax.Python) { // the JVM starts nothing else
		allowance = max(allowance, (in.allowance()-in.Steps())/2)
	}
	if in.JVM && in.OverBudget() && !f.IsMain() && !in.matters(f.node) {
		return
	}
	in.isShallow = !mayStart
	in.within(f.Span(), allowance, func() { in.invokeAlone(f) })
	in.isShallow = false
}

func (in *Interpreter) allowance() int {
	if !in.HasRows && len(in.found.Pieces) == 0 && in.main[syntax.Scala] == nil && in.main[syntax.Java] == nil {
		return barrenAllowance
	}
	return mainAllowance
}

// excess counts the steps by which the present allowance has been passed.
func (in *Interpreter) excess() int {
	if in.Limit == 0 {
		return in.Steps() - in.allowance() - min(mainAllowance, stepsPerPiece*len(in.found.Pieces))
	}
	return in.Steps() - in.ceiling
}

// within gives work some steps. If it takes far more, it leaves a gap at a place.
func (in *Interpreter) within(at source.Span, allowance int, work func()) {
	in.ceiling = in.Steps() + allowance
	in.Limit = in.ceiling + min(allowance/2, baseBudget) + overrun
	if in.JVM && in.OverBudget() && allowance == leastAllowance { // a class may have hundreds of functions
		in.ceiling, in.Limit = in.Steps(), in.ceiling
	}
	in.guard(at, func() { in.Scope.Each(work) })
	in.Limit = 0
}

func (in *Interpreter) isPending(f *Function) bool {
	u := in.use(f.node)
	switch {
	case u.finished:
		return false
	case u.handedOn && in.matters(f.node):
		return true
	}
	return !u.called && !slices.Contains(in.found.Elsewhere, f.Name())
}
