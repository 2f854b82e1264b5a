package pyeval

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// pattern is a regular expression that has been compiled.
type pattern struct {
	*Evaluator
	written *Value
}

func (p *pattern) Attribute(read *Call) *Value {
	if read.Method == "match" || read.Method == "fullmatch" || read.Method == "search" || read.Method == "matches" {
		return p.BoundMethod(read)
	}
	return nil
}

func (p *pattern) Method(call *Call) *Value {
	apply := func(function string, args ...*Value) *Value {
		return p.patternFunction(call.Send(nil, function, append([]*Value{p.written}, args...)...))
	}
	// ifFound gives the Option of a part of a match.
	ifFound := func(function string, part func(*match) *Value) *Value {
		found := apply(function, call.Arg(0))
		if m, ok := As[*match](found); ok {
			return some(part(m))
		}
		return found
	}
	switch call.Method {
	case "replaceAllIn", "replaceFirstIn":
		return apply(strings.TrimSuffix(call.Method, "In"), call.Arg(1), call.Arg(0))
	case "unapplySeq":
		return ifFound("fullmatch", func(m *match) *Value { return NewList(m.groups[1:]...) })
	case "findFirstIn":
		return ifFound("search", func(m *match) *Value { return m.groups[0] })
	case "findAllMatchIn":
		return apply("finditer", call.Arg(0))
	case "findAllIn":
		if found := apply("finditer", call.Arg(0)); found != nil {
			return p.mapped(found.Items, func(m *Value) *Value { return m.Object.Attribute(call.Send(m, "matched")) })
		}
	case "findFirstMatchIn":
		return ifFound("search", func(m *match) *Value { return NewObject(m) })
	}
	return apply(call.Method, call.Args...)
}

// match is what a search has found.
type match struct {
	groups []*Value
	// named is a Dict of the groups that have names.
	named *Value
}

func newMatch(found *regexp2.Match, call *Call) *match {
	m := &match{named: &Value{Kind: Dict}}
	for i, group := range found.Groups() {
		m.groups = append(m.groups, NewString(text.At(group.String(), call.Span)))
		if group.Name != strconv.Itoa(i) {
			m.named.Keys, m.named.Items = append(m.named.Keys, group.Name), append(m.named.Items, m.groups[i])
		}
	}
	return m
}

func (m *match) Attribute(read *Call) *Value {
	if read.Method == "matched" {
		return m.groups[0]
	}
	return nil
}

func (m *match) Method(call *Call) *Value {
	switch n, isNumber := cmp.Or(call.Arg(0), NewInt(0)).AsInt(); {
	case call.Method == "groups":
		return NewList(m.groups[1:]...)
	case (call.Method == "group" || call.Method == Subscript) && isNumber:
		return NewList(m.groups...).item(n)
	case call.Method == "group" || call.Method == Subscript:
		return m.named.Get(call.Arg(0).Str())
	case call.Method == "groupdict":
		return m.named
	}
	return nil
}

var groupReference = dialect.NewPattern(`\\(\d)|\\g<(\w+)>`)

// longestMatch ends a search that backtracks without end.
const longestMatch = 100 * time.Millisecond

// patternFunction calls a function of Python's re on constants, or returns nil. Its first argument is the pattern.
func (e *Evaluator) patternFunction(call *Call) *Value {
	if first := call.Arg(0); call.Method == "escape" && first.Is(String) && isFixed(first) {
		return NewString(text.At(regexp2.Escape(first.Str()), call.Span))
	}
	call = withInlineFlags(call)
	written, subject := call.Arg(0), call.Arg(1)
	replaces := call.Method == "sub" || strings.HasPrefix(call.Method, "replace")
	if replaces {
		subject = call.Arg(2)
	}
	switch {
	case !written.Is(String) || !isFixed(written) || len(call.Named.Keys) > 0 || len(call.Args) > 2 && !replaces || len(call.Args) > 3:
		return nil
	case call.Method == "compile" && subject == nil:
		return NewObject(&pattern{Evaluator: e, written: written})
	case !subject.Is(String) || !isFixed(subject):
		return nil
	}
	expression := written.Str()
	switch call.Method {
	case "match":
		expression = `\A(?:` + expression + ")"
	case "fullmatch", "matches":
		expression = `\A(?:` + expression + `)\z`
	}
	e.Env.Spend(64 * vars.StepCost)
	compiled, err := regexp2.Compile(expression, regexp2.RE2)
	if err != nil {
		return nil
	}
	compiled.MatchTimeout = longestMatch
	if replaces {
		return e.replaced(compiled, subject, call)
	}
	return e.searched(compiled, subject.Str(), call)
}

// withInlineFlags moves a last argument re.IGNORECASE into the pattern.
func withInlineFlags(call *Call) *Call {
	args := call.All()
	if len(args) < 2 || !args[0].Is(String) || args[len(args)-1] == nil {
		return call
	}
	if flags := args[len(args)-1].Library; flags != "re.I" && flags != "re.IGNORECASE" {
		return call
	}
	written := NewString(text.At("(?i)"+args[0].Str(), call.Span))
	return call.Send(nil, call.Method, append([]*Value{written}, args[1:len(args)-1]...)...)
}

func (e *Evaluator) replaced(compiled *regexp2.Regexp, subject *Value, call *Call) *Value {
	replacement, count := call.Arg(1).Str(), -1
	switch call.Method {
	case "sub":
		replacement = groupReference().ReplaceAllString(strings.ReplaceAll(replacement, "$", "$$"), "$${$1$2}")
	case "replaceFirst":
		count = 1
	}
	if call.Arg(1).Is(Function) {
		return e.replacedBy(compiled, subject.Str(), count, call)
	}
	if !call.Arg(1).Is(String) || !isFixed(call.Arg(1)) {
		return nil
	}
	e.Env.Spend((len(subject.Str()) + 1) * (len(replacement) + 1))
	result, err := compiled.Replace(subject.Str(), replacement, -1, count)
	if err != nil {
		e.Env.Spend(vars.MaxGrowth / 16)
		return nil
	}
	if result == subject.Str() {
		return subject
	}
	return NewString(text.At(result, subject.Text.Whole()))
}

// replacedBy puts the result of a function in the place of each match, or returns nil if one is not known.
func (e *Evaluator) replacedBy(compiled *regexp2.Regexp, subject string, count int, call *Call) *Value {
	known := true
	result, err := compiled.ReplaceFunc(subject, func(found regexp2.Match) string {
		part := e.Invoke(call.Arg(1), call, NewObject(newMatch(&found, call)))
		e.Env.Spend(len(part.Str()))
		known = known && part.Is(String) && isFixed(part)
		return part.Str()
	}, -1, count)
	if err != nil {
		e.Env.Spend(vars.MaxGrowth / 16)
	}
	if err != nil || !known {
		return nil
	}
	return NewString(text.At(result, call.Span))
}

func (e *Evaluator) searched(compiled *regexp2.Regexp, subject string, call *Call) *Value {
	say := func(s string) *Value { return NewString(text.At(s, call.Span)) }
	list, letters, done := NewList(), []rune(subject), 0
	found, err := compiled.FindStringMatch(subject)
	for ; found != nil; found, err = compiled.FindNextMatch(found) {
		e.step()
		m := newMatch(found, call)
		switch {
		case call.Method == "matches":
			return NewBool(true)
		case call.Method == "match" || call.Method == "fullmatch" || call.Method == "search":
			return NewObject(m)
		case call.Method == "finditer":
			list.Items = append(list.Items, NewObject(m))
		case call.Method == "split" && e.JVM && found.Index+found.Length == 0: // Java leaves no empty part before that
		case call.Method == "split" && len(m.groups) == 1:
			list.Items, done = append(list.Items, say(string(letters[done:found.Index]))), found.Index+found.Length
		case call.Method == "findall" && len(m.groups) <= 2:
			list.Items = append(list.Items, m.groups[len(m.groups)-1])
		case call.Method == "findall":
			list.Items = append(list.Items, NewList(m.groups[1:]...))
		default:
			return nil
		}
	}
	if err != nil {
		e.Env.Spend(vars.MaxGrowth / 16)
		return nil
	}
	switch call.Method {
	case "matches":
		return NewBool(false)
	case "match", "fullmatch", "search":
		return &Value{Kind: None}
	case "split":
		return list.With(NewList(say(string(letters[done:]))))
	case "findall", "finditer":
		return list
	}
	return nil
}

// wildcardFunction calls a function of Python's fnmatch, or returns nil.
func (e *Evaluator) wildcardFunction(call *Call) *Value {
	wildcard := call.Args[1]
	matches := func(name *Value) rundate.Test {
		found, err := path.Match(strings.ReplaceAll(wildcard.Str(), "[!", "[^"), name.Str())
		if err != nil || !isFixed(wildcard) || !isFixed(name) || strings.Contains(name.Str(), "/") {
			return rundate.Undecided
		}
		return rundate.Decided(found)
	}
	switch call.Method {
	case "fnmatch", "fnmatchcase":
		return tested(matches(call.Args[0]), call.Site())
	case "filter":
		return e.kept(NewList(e.argumentItems(call, 0)...), matches)
	}
	return nil
}
