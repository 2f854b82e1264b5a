// Package shell finds the SQL that a shell script runs. It follows variables,
// functions, loops and every branch that may be taken, and runs nothing.
package shell

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxDepth caps the nesting of commands.
const maxDepth = 5000

var errTooDeep = vars.Exceeded("the script is nested too deeply")

// script is one text of shell code. The text of an eval is another, with the same state.
type script struct {
	*state
	src text.Text
	// printing counts the known bytes that the rounds of loops have printed.
	printing int
}

type state struct {
	found     *host.Found
	env       *vars.Env
	scope     branch.Scope[*text.Text]
	exported  map[string]bool
	functions map[string]*function
	declared  []*function
	// removed lists what bq rm has dropped, as it names them.
	removed []string
	// written holds the files that the script itself has filled, by path.
	written map[string]*writtenFile
	// filtered holds the files whose content has passed through the script.
	filtered map[string]bool
	// depth counts the commands around this one, and evals the texts of code.
	depth, evals int
	// substituting counts the commands around this one that take its output or its status, and testing only the latter.
	substituting, testing int
	// assigning is the variable whose value is being worked out, or "".
	assigning string
	// locals are the local variables of the function being gone through, or nil outside one.
	locals map[string]bool
	// exportsAll is true after set -a.
	exportsAll bool
	jumps
	results
}

// jumps note the state in which return, break and continue are reached. Each is nil where it has no meaning.
type jumps struct{ returns, breaks, continues func() }

type function struct {
	name, file      string
	in              *script
	body            *syntax.Stmt
	called, running bool
}

func mentionsSQL(code string) bool {
	return host.HasStatement(code) ||
		host.ContainsAny(strings.ToLower(code), "hive", "beeline", "sql", "maria", "impala", "trino", "presto", "athena", "bq ", "snow ", "_stream_load", ".hql", ".ddl", ".q", "sqoop", "datax", "seatunnel")
}

// Read adds the SQL of a script to found.
func Read(found *host.Found, code text.Text) {
	ReadRun(found, code, &ast.Invocation{ArgsUnknown: true})
}

// ReadRun is Read for a script with the arguments and the environment of a run.
func ReadRun(found *host.Found, code text.Text, run *ast.Invocation) {
	s := newState(found)
	for name, value := range found.Values(run) {
		s.export(name, text.Text{S: value})
	}
	var args []text.Text
	for _, arg := range run.Args {
		args = append(args, text.Text{S: s.env.Join(arg)})
	}
	s.setArguments(args, !run.ArgsUnknown)
	pieces := len(found.Pieces)
	fault := vars.Catch(code.Span(0, 0), func() { found.Within(s.scope.IsSure, func() { s.readAll(code) }) })
	if fault != nil && mentionsSQL(code.S) {
		found.Fault(*fault)
	}
	if s.scope.Overflowed && len(found.Pieces) > pieces {
		found.TooManyBranches(code.Span(0, 0))
	}
}

func (s *state) readAll(code text.Text) {
	s.eval(code)
	// A function that nothing here calls may be called by a script that sources this one.
	for i := 0; i < len(s.declared); i++ {
		if f := s.declared[i]; !f.called && f.file == s.found.File() && !slices.Contains(s.found.Elsewhere, f.name) {
			s.call(f, nil, false)
		}
	}
	// SQL that is saved, and not seen to be run, is for someone to run.
	for _, name := range slices.Sorted(maps.Keys(s.written)) {
		if file := s.written[name]; !file.read && host.IsSQLFile(name) && host.LooksLikeSQL(file.S) {
			s.found.Add(file.Text, &host.Connection{Values: map[string]string{}}, true)
		}
	}
}

// Run adds the SQL of one command whose words are known.
func Run(found *host.Found, words []text.Text, span source.Span) {
	if len(words) > 0 {
		c := &script{state: newState(found)}
		c.eachValue(func() { c.run(words, nil, span) })
	}
}

func newState(found *host.Found) *state {
	s := &state{
		found: found, env: found.Env, exported: map[string]bool{}, functions: map[string]*function{},
		written: map[string]*writtenFile{}, filtered: map[string]bool{}, results: results{saved: map[string][]result{}, descriptors: map[string]string{}},
	}
	s.scope.Env = s.env
	s.scope.Rules = branch.Rules[*text.Text]{
		Same:      func(a, b *text.Text) bool { return a.S == b.S },
		IsUnknown: func(t *text.Text) bool { return s.env.IsUnknown(t.S) },
		Unknown:   func(name string) *text.Text { return &text.Text{S: s.env.Unknown(name)} },
		MayBound:  func(t *text.Text) bool { return s.env.MayBound(t.S) },
		Either: func(name string, unknown, other *text.Text) (*text.Text, bool) {
			either, ok := s.env.Either(name, unknown.S, other.S)
			return new(replaced(*other, either)), ok
		},
	}
	return s
}

// eval parses code and goes through it. The commands before a syntax error still count.
func (s *state) eval(code text.Text) (printed text.Text) {
	s.evals++
	if s.evals > vars.MaxNesting {
		panic(errTooDeep)
	}
	defer func() { s.evals-- }()
	s.env.Spend(len(code.S))
	code = withoutCommentedOptions(code.WithUnixLines())
	c := &script{state: s, src: s.markSchedulerDates(&code)}
	var statements []*syntax.Stmt
	var failure error
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(c.src.S)) {
		failure = err
		if err != nil {
			break
		}
		statements = append(statements, statement)
	}
	printed = c.block(statements).printed
	if failure != nil {
		c.reportSyntax(failure, statements)
	}
	return printed
}

func (c *script) reportSyntax(failure error, read []*syntax.Stmt) {
	at, unread := 0, 0
	if len(read) > 0 {
		_, unread = c.bounds(read[len(read)-1])
	}
	message := failure.Error()
	if parseError, ok := errors.AsType[syntax.ParseError](failure); ok {
		at, message = int(parseError.Pos.Offset()), parseError.Text
	} else if languageError, ok := errors.AsType[syntax.LangError](failure); ok {
		at = int(languageError.Pos.Offset())
	}
	if strings.HasPrefix(message, "nesting is deeper") { // the parser's own limit
		panic(errTooDeep)
	}
	if mentionsSQL(c.src.S[unread:]) {
		at = min(at, len(c.src.S))
		c.found.Fault(source.Diagnostic{
			Severity: source.Error, Code: source.CodeSyntax, Span: c.src.Span(int32(at), int32(at)),
			Message: "the shell cannot read this: " + message, Help: "any SQL from here on is not analysed",
		})
		c.found.Mention(c.src.Slice(unread, len(c.src.S)), host.AnyName, "a part of a script that the shell cannot read")
	}
}

// markSchedulerDates does what DolphinScheduler does before the shell sees a
// script, and hides ${hivevar:x} and ${a.b}, which are meant for someone else.
func (s *state) markSchedulerDates(code *text.Text) text.Text {
	var b text.Builder
	done := 0
	for at := 0; at < len(code.S); at++ {
		if code.S[at] != '$' || at > 0 && code.S[at-1] == '\\' {
			continue
		}
		date, length, ok := rundate.Dolphin(code.S[at:])
		var mark string
		switch end := text.HoleEnd(code.S, at); {
		case ok:
			mark = s.env.Date(code.S[at+2:at+length-1], date)
		case length > 0:
			mark = s.env.Unknown(code.S[at+2 : at+length-1])
		case end > 0 && foreignVariable().MatchString(code.S[at+2:end-1]):
			length, mark = end-at, s.env.Unknown(code.S[at+2:end-1])
			if date, ok := rundate.System(code.S[at+2 : end-1]); ok {
				mark = s.env.Date(code.S[at+2:end-1], date)
			}
		default:
			continue
		}
		b.Copy(code, done, at)
		b.Put(mark, code.Span(int32(at), int32(at+length)))
		done, at = at+length, at+length-1
	}
	b.Copy(code, done, len(code.S))
	return b.Text()
}

var foreignVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:hivevar|hiveconf|env|var|VAR):[a-zA-Z_][\w.]*|\w+\.[\w.]+|(?:coord|wf):\w+\(.*)$`)
})

func (s *state) enter() {
	s.env.Spend(vars.StepCost)
	s.depth++
	if s.depth > maxDepth {
		panic(errTooDeep)
	}
}

func (s *state) exit() { s.depth-- }

func (c *script) bounds(n syntax.Node) (start, end int) {
	start = min(int(n.Pos().Offset()), len(c.src.S))
	return start, max(start, min(int(n.End().Offset()), len(c.src.S)))
}

func (c *script) span(n syntax.Node) source.Span {
	start, end := c.bounds(n)
	return c.src.Span(int32(start), int32(end))
}

func (c *script) source(n syntax.Node) string {
	start, end := c.bounds(n)
	return c.src.S[start:end]
}

// call goes through a function.
func (s *state) call(f *function, args []text.Text, argsKnown bool) outcome {
	if f.running {
		return outcome{}
	}
	if f.file != s.found.File() {
		s.found.NoteCall(f.file, f.name)
	}
	f.called, f.running = true, true
	defer func() { f.running = false }()
	return s.frame(args, argsKnown, func() outcome { return f.in.statement(f.body, nil) })
}

// frame runs code that has arguments and local variables of its own.
func (s *state) frame(args []text.Text, argsKnown bool, body func() outcome) (result outcome) {
	outer, locals := s.locals, map[string]bool{}
	s.locals = locals
	defer func() { s.locals = outer }()
	s.scope.Local(func(name string) bool { return !isPositional(name) && !locals[name] }, func() {
		s.setArguments(args, argsKnown)
		result = s.returning(body)
	})
	return result
}

// returning runs code that return may leave.
func (s *state) returning(body func() outcome) (result outcome) {
	outer, returned := s.jumps, false
	defer func() { s.jumps = outer }()
	s.scope.Block(func(leave func()) bool {
		s.jumps = jumps{returns: func() { returned = true; leave() }}
		result = body()
		return !result.ends
	})
	if returned {
		return outcome{printed: result.printed}
	}
	return outcome{printed: result.printed, status: result.status, ends: result.exits, exits: result.exits}
}

func (s *state) setArguments(args []text.Text, known bool) {
	s.env.Spend(s.scope.Len())
	for _, name := range s.scope.Names() {
		if isPositional(name) {
			s.scope.Set(name)
		}
	}
	if known {
		s.setArray("", args)
	}
}

func isPositional(name string) bool { return name == "#" || name != "" && name[0] <= '9' }

// The elements of an array are the variables name[0], name[1]... and their
// count is name#. The positional parameters are the array "".
func elementName(array string, i int) string {
	if array == "" {
		return strconv.Itoa(i + 1)
	}
	return array + "[" + strconv.Itoa(i) + "]"
}

func (s *state) setArray(name string, elements []text.Text) {
	s.env.Spend(vars.StepCost * len(elements))
	for i := range elements {
		s.scope.Set(elementName(name, i), &elements[i])
	}
	s.scope.Set(name+"#", &text.Text{S: strconv.Itoa(len(elements))})
}

func (s *state) array(name string) (elements []text.Text, ok bool) {
	count, ok := s.scope.Get(name + "#")
	if !ok {
		return nil, false
	}
	n, _ := strconv.Atoi(count.S)
	for i := range n {
		if element, ok := s.scope.Get(elementName(name, i)); ok {
			s.env.Spend(len(element.S) + vars.StepCost)
			elements = append(elements, *element)
		}
	}
	return elements, true
}
