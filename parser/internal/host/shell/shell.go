// Package shell finds the SQL that a shell script runs. It follows variables,
// functions, loops and every branch that may be taken, and runs nothing.
package shell

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/base/source"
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
}

type state struct {
	found     *host.Found
	env       *vars.Env
	scope     branch.Scope[*text.Text]
	exported  map[string]bool
	functions map[string]*function
	declared  []*function
	// written holds the files that the script itself has filled, by path.
	written map[string]text.Text
	// filtered holds the files whose content has passed through the script.
	filtered map[string]bool
	// depth counts the commands around this one, and evals the texts of code.
	depth, evals int
	// substituting counts the commands around this one that take its output.
	substituting int
}

type function struct {
	in              *script
	body            *syntax.Stmt
	called, running bool
}

func mentionsSQL(code string) bool {
	return host.HasStatement(code) ||
		host.ContainsAny(strings.ToLower(code), "hive", "beeline", "sql", "maria", "impala", ".hql", ".ddl", ".q")
}

// Read adds the SQL of a script to found.
func Read(found *host.Found, code text.Text) {
	if !mentionsSQL(code.S) {
		return
	}
	s := newState(found)
	found.Guard(code.Span(0, 0), func() {
		s.eval(code)
		// A function that nothing here calls may be called by a script that sources this one.
		for i := 0; i < len(s.declared); i++ {
			if f := s.declared[i]; !f.called {
				s.call(f, nil, false)
			}
		}
	})
	if s.scope.Overflowed && len(found.Pieces) > 0 {
		found.TooManyBranches(code.Span(0, 0))
	}
}

// Run adds the SQL of one command whose words are known.
func Run(found *host.Found, words []text.Text, span source.Span) {
	if len(words) > 0 {
		(&script{state: newState(found)}).run(words, nil, span)
	}
}

func newState(found *host.Found) *state {
	s := &state{
		found: found, env: found.Env, exported: map[string]bool{}, functions: map[string]*function{},
		written: map[string]text.Text{}, filtered: map[string]bool{},
	}
	s.scope.Vague = func(t *text.Text) bool { return s.env.IsUnknown(t.S) }
	s.scope.Same = func(a, b *text.Text) bool { return a.S == b.S }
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
	code = code.WithUnixLines()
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
		c.found.Faults = append(c.found.Faults, source.Diagnostic{
			Severity: source.Error, Code: source.CodeSyntax, Span: c.src.Span(int32(at), int32(at)),
			Message: "the shell cannot read this: " + message, Help: "any SQL from here on is not analysed",
		})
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
	return regexp.MustCompile(`^(?:(?:hivevar|hiveconf):[\w.]+|\w+\.[\w.]+)$`)
})

func (s *state) enter() {
	s.env.Spend(vars.StepCost)
	s.depth++
	if s.depth > maxDepth {
		panic(errTooDeep)
	}
}

func (s *state) leave() { s.depth-- }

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

// call goes through a function, and returns what it prints.
func (s *state) call(f *function, args []text.Text, argsKnown bool) (printed text.Text) {
	if f.running {
		return printed
	}
	f.called, f.running = true, true
	s.env.Spend(s.scope.Len())
	s.scope.Local(func(name string) bool { return !isPositional(name) }, func() {
		for _, name := range s.scope.Names() {
			if isPositional(name) {
				s.scope.Set(name)
			}
		}
		if argsKnown {
			s.setArray("", args)
		}
		printed = f.in.statement(f.body, nil).printed
	})
	f.running = false
	return printed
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
