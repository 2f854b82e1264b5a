// Package python finds the SQL in Python source. It follows strings through
// variables, formats, functions, loops and branches, and runs nothing.
package python

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxCalls caps the calls that are followed one inside another.
const maxCalls = 8

// baseBudget, and a little for each byte, is the number of steps spent on code that has no SQL in sight.
const baseBudget = 100_000

// Reader holds the state of one module, or of all the Python cells of a notebook.
type Reader struct {
	*pyeval.Evaluator
	found *host.Found
	// spark is the session of spark.sql, and cursor that of a database driver.
	spark, cursor *host.Connection
	imports       imports
	functions     []*function
	calls         int
	// returned collects the results of the function being gone through.
	returned []*pyeval.Value
	// chooser settles the inline conditions of the statement being gone through.
	chooser *branch.Chooser
	// candidates look like SQL, and are analysed in the end if they reach no engine.
	candidates, dismissed []text.Text
	frames                []*frame
	// defaults are the values of a notebook's widgets.
	defaults map[string]string
}

// NewReader makes a reader whose spark.sql calls share a session with whatever else uses spark.
func NewReader(found *host.Found, spark *host.Connection) *Reader {
	r := &Reader{Evaluator: pyeval.New(found.Env), found: found, spark: spark, cursor: &host.Connection{Mixed: true}, defaults: map[string]string{}}
	r.Builtin, r.OnCall = r.builtin, r.call
	r.Decide = func(condition pyeval.Code) bool { return r.chooser.Choose(condition.String(), 2) == 0 }
	return r
}

// MayHoldSQL is false for most Python, which then need not be read.
func MayHoldSQL(code string) bool {
	return host.HasStatement(code) || host.ContainsAny(strings.ToLower(code),
		".sql(", " sql(", "sql=", "sql =", "hql", ".sql'", `.sql"`, ".sql ", "hive -", `"hive"`, "'hive'", "beeline", "spark-sql", "mysql -", "bash_command") ||
		host.ContainsAny(code, ".saveAsTable(", ".insertInto(", ".writeTo(", ".toTable(") || strings.Contains(code, ".table(") && strings.Contains(code, sessionName)
}

// Read goes through a module or a cell.
func (r *Reader) Read(code text.Text) {
	code = code.WithUnixLines()
	statements, lost := parse(&code)
	r.Budget += baseBudget + 4*len(code.S)
	r.chooser = &branch.Chooser{}
	r.found.Guard(code.Span(0, 0), func() { r.block(statements, false) })
	if lost >= 0 && MayHoldSQL(code.S[lost:]) {
		r.found.Faults = append(r.found.Faults, source.Diagnostic{
			Severity: source.Error, Code: source.CodeSyntax, Span: code.Span(int32(lost), int32(lost)),
			Message: "a bracket or a quote in this Python statement is never closed", Help: "any SQL from here on is not analysed",
		})
	}
}

// Finish goes through the functions that nothing has called, and adds the SQL that has reached no engine.
func (r *Reader) Finish() {
	r.found.Guard(source.Span{}, func() {
		for i := 0; i < len(r.functions); i++ {
			if f := r.functions[i]; !f.called {
				r.invoke(f, nil)
			}
		}
		r.addCandidates()
	})
	if r.Scope.Overflowed && len(r.found.Pieces) > 0 {
		r.found.TooManyBranches(r.found.Pieces[0].Text.Span(0, 0))
	}
}

// block goes through statements, and reports whether the code after them can be reached.
func (r *Reader) block(statements []*statement, inClass bool) (goesOn bool) {
	r.Enter()
	defer r.Leave()
	goesOn = true
	for i, s := range statements {
		switch s.keyword {
		case "":
			goesOn = r.simple(s.code, inClass) && goesOn
		case "def":
			r.define(s, inClass)
		case "class":
			r.block(s.body, true)
		case "if":
			goesOn = r.condition(statements[i:]) && goesOn
		case "elif":
		case "else":
			if i == 0 || statements[i-1].keyword != "if" && statements[i-1].keyword != "elif" {
				r.block(s.body, false)
			}
		case "for":
			r.loop(s)
		case "while":
			r.forgetCounters(s.body)
			r.block(s.body, false)
		case "with":
			r.with(s.code)
			r.block(s.body, false)
		case "except", "case":
			r.branches([][]*statement{nil, s.body})
		default:
			r.block(s.body, false)
		}
	}
	return goesOn
}

// values works out an expression for each value of its variables, and each way of its inline conditions.
func (r *Reader) values(work func() *pyeval.Value) (values []*pyeval.Value) {
	outer := r.chooser
	r.chooser = &branch.Chooser{}
	r.chooser.Rounds(func() { values = append(values, r.Scope.Collect(work)...) })
	r.chooser = outer
	return values
}

func (r *Reader) evaluate(code pyeval.Code) []*pyeval.Value {
	return r.values(func() *pyeval.Value { return r.Eval(code) })
}

func (r *Reader) simple(code pyeval.Code, inClass bool) (goesOn bool) {
	switch code.At(0) {
	case "import", "from":
		r.imports.add(code)
	case "raise", "continue", "break":
		return false
	case "return", "yield":
		values := r.evaluate(code.From(1))
		r.consider(values)
		r.returned = append(r.returned, values...)
		return code.At(0) == "yield"
	case "assert", "pass", "del", "global", "@", "print":
	default:
		r.assignment(code, inClass)
	}
	return !strings.HasPrefix(code.String(), "sys.exit(") && code.At(0) != "exit"
}

func (r *Reader) assignment(code pyeval.Code, inClass bool) {
	at := code.Find("=", "+=", "-=", "%=", "*=", "lambda")
	if at <= 0 || code.At(at) == "lambda" {
		r.evaluate(code)
		return
	}
	target, expression := code.Cut(0, at), code.From(at+1)
	if annotation := target.Find(":"); annotation > 0 {
		target = target.Cut(0, annotation)
	}
	if again := expression.Find("=", "lambda"); expression.At(again) == "=" { // a = b = value
		r.Enter()
		r.assignment(expression, inClass)
		r.Leave()
		expression = expression.Cut(0, again)
	}
	values := r.values(func() *pyeval.Value {
		if op := strings.TrimSuffix(code.At(at), "="); op != "" {
			return r.Binary(op, r.Eval(target), r.Eval(expression), code)
		}
		return r.Eval(expression)
	})
	r.consider(values)
	r.Assign(target, values...)
	if inClass {
		r.Set("self."+target.String(), values...)
	}
}

func (r *Reader) with(items pyeval.Code) {
	for _, item := range items.Split(",") {
		if as := item.Find("as"); as > 0 {
			r.Assign(item.From(as+1), r.evaluate(item.Cut(0, as))...)
		} else {
			r.evaluate(item)
		}
	}
}

// condition goes through the arms of the if statement that chain starts with.
func (r *Reader) condition(chain []*statement) bool {
	var ways [][]*statement
	for i, arm := range chain {
		if i > 0 && arm.keyword != "elif" && arm.keyword != "else" {
			break
		}
		mayHold, mayFail := arm.keyword == "else", false
		if !mayHold {
			r.values(func() *pyeval.Value {
				value := r.Eval(arm.code)
				truth, known := r.Truth(value)
				mayHold, mayFail = mayHold || truth || !known, mayFail || !truth || !known
				return value
			})
		}
		if mayHold {
			ways = append(ways, arm.body)
		}
		if !mayFail {
			return r.branches(ways)
		}
	}
	return r.branches(append(ways, nil))
}

func (r *Reader) branches(ways [][]*statement) bool {
	return r.Scope.Branches(len(ways), func(i int) bool { return r.block(ways[i], false) })
}

func (r *Reader) loop(s *statement) {
	ran := false
	r.values(func() *pyeval.Value {
		r.Loop(s.code, s.showsSQL(), func(_, count int) {
			ran = true
			if count == 1 {
				r.forgetCounters(s.body)
			}
			r.block(s.body, false)
		})
		return &pyeval.Value{}
	})
	if !ran { // the list may be filled in ways that are not followed
		r.Assign(s.code.Cut(0, max(0, s.code.Find("in"))), &pyeval.Value{})
		r.block(s.body, false)
	}
}

// forgetCounters unsets the numbers and dates that a loop of unknown length changes.
func (r *Reader) forgetCounters(body []*statement) {
	r.Enter()
	defer r.Leave()
	for _, s := range body {
		r.forgetCounters(s.body)
		if at := s.code.Find("=", "+=", "-="); at > 0 && s.keyword == "" {
			name := s.code.Cut(0, at).String()
			value, _ := r.Scope.Get(name)
			if _, isDate := r.Env.DateOf(value.Str()); isDate || value.Is(pyeval.Date) || value.Is(pyeval.Int) {
				r.Scope.Set(name)
			}
		}
	}
}
