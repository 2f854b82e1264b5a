// Package vars fills variables into SQL.
//
// A value that is not fixed, such as the run date, travels through shell,
// Python and Jinja as a mark: a short piece of text that an Env can look up.
// Session.Expand, the last step before parsing, turns marks into the grammar's holes.
package vars

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// The limits of expansion.
const (
	// MaxNesting caps variables that lead to variables, and calls that lead to calls.
	MaxNesting = 40
	// MaxGrowth caps the text that variables and templates add to one file.
	MaxGrowth = 64 << 20
	// StepCost is what one step of a template or script counts against MaxGrowth.
	StepCost = 16
)

// markPrefix makes a mark read as a variable to a shell as well.
const markPrefix = "${__mark"

// Env is what is known of the variables of one file.
type Env struct {
	given map[string]ast.TemplatePart
	// hasNamespaces is true if any of the given names has one.
	hasNamespaces bool

	marks text.Holes
	known map[markKey]string
	// tidied holds the answers of tidy.
	tidied map[string]string
	spent  int
	// arguments holds the marks of the unknown values that a program is given from outside.
	arguments map[string]bool
	// when lists the conditions that the run date meets wherever the program now is.
	when []*rundate.Term

	// Schedule is that of the Airflow task whose templates are being read.
	Schedule rundate.Schedule
	// HasCallers is true if the program is also read with the arguments of its callers.
	HasCallers bool
	// Forced names the user's variables that are never in conflict.
	Forced []string
	// Conflicts lists the variables to which the user and the file give different values.
	Conflicts []Conflict
	// OwnValuesWin settles each of those for the file.
	OwnValuesWin bool
}

type markKey struct {
	variable, example string
	date, estimate    ast.RunDate
}

// NewEnv takes the values that win over all others: a Text, or a RunDate. Going
// through the file a few times, at its size as written, does not count as growth.
func NewEnv(given map[string]ast.TemplatePart, size int) *Env {
	const passes = 4
	e := &Env{spent: -passes * size, given: given, marks: text.Holes{}, known: map[markKey]string{}, tidied: map[string]string{}, arguments: map[string]bool{}}
	for name := range given {
		e.hasNamespaces = e.hasNamespaces || strings.Contains(name, ":")
	}
	return e
}

// containers are the objects through which templates and scripts reach their parameters.
var containers = [...]string{
	"hivevar:", "hiveconf:", "env:", "system:", "spark:", "sparkconf:", "var:", "VAR:",
	"params.", "var.value.", "var.json.", "dag_run.conf.", "self.", "args.",
}

// Bare gives a variable's name without its namespace.
func Bare(name string) string {
	for _, container := range containers {
		if bare, ok := strings.CutPrefix(name, container); ok {
			return bare
		}
	}
	return name
}

// Given returns the value that the user gave a variable.
func (e *Env) Given(name string) (string, bool) {
	key, ok := e.keyOf(name)
	if !ok {
		return "", false
	}
	if part := e.given[key]; part.RunDate != nil {
		return e.Date(Bare(name), *part.RunDate), true
	}
	return e.given[key].Text, true
}

// keyOf finds the name under which the user has given a variable.
func (e *Env) keyOf(name string) (string, bool) {
	if len(e.given) == 0 {
		return "", false
	}
	if len(name) <= shortName && !e.hasNamespaces && !strings.ContainsAny(name, ".:(") { // most names have no other spelling
		_, ok := e.given[name]
		return name, ok
	}
	bare := Bare(name)
	keys := [...]string{name, bare, "", "", shortened(name), ast.XComKey(name)}
	if e.hasNamespaces {
		keys[2], keys[3] = "hivevar:"+bare, "hiveconf:"+bare
	}
	for _, key := range keys { // the command line wins, however the configuration spells the name
		if slices.Contains(e.Forced, key) {
			return key, true
		}
	}
	for _, key := range keys {
		if _, ok := e.given[key]; ok {
			return key, true
		}
	}
	return "", false
}

// givenInAnyCase is Given for a name that differs from just one of the user's in letter case.
func (e *Env) givenInAnyCase(name string) (string, bool) {
	var matches []string
	for key := range e.given {
		if strings.EqualFold(key, Bare(name)) {
			matches = append(matches, key)
		}
	}
	if len(matches) != 1 {
		return "", false
	}
	return e.Given(matches[0])
}

// nameless stands for a value that no variable holds. Without a name it would be taken for empty text.
const nameless = "computed value"

// Unknown returns the mark of a variable without a value.
func (e *Env) Unknown(name string) string {
	return e.Mark(ast.TemplatePart{Variable: cmp.Or(name, nameless)})
}

// Date returns the mark of a run date.
func (e *Env) Date(name string, date ast.RunDate) string {
	return e.Mark(ast.TemplatePart{Variable: cmp.Or(name, nameless), RunDate: &date})
}

// Mark returns the mark of a variable, or the text of a literal part.
func (e *Env) Mark(part ast.TemplatePart) string {
	if part.Variable == "" {
		return part.Text
	}
	tidied, seen := e.tidied[part.Variable]
	if !seen {
		tidied = e.tidy(part.Variable)
		e.tidied[part.Variable] = tidied
	}
	key := markKey{variable: tidied, example: part.Text}
	if part.RunDate != nil {
		key.date = *part.RunDate
	}
	if part.Estimate != nil {
		key.estimate = *part.Estimate
	}
	mark, ok := e.known[key]
	if !ok {
		mark = markPrefix + strconv.Itoa(len(e.known)) + "}"
		part.Variable = key.variable
		e.known[key], e.marks[mark[2:len(mark)-1]] = mark, part
	}
	return mark
}

// longestName leaves room in a hole's key for a number. A longer name ends in a checksum, to stay apart from others.
const longestName = text.MaxKey - 20

const shortName = 60

// shortened gives the start of a long name, by which a configuration may also bind it.
func shortened(name string) string {
	if len(name) <= shortName {
		return name
	}
	return strings.TrimSpace(strings.ToValidUTF8(name[:shortName], ""))
}

// tidy makes the source of an expression fit to be the name of a hole.
func (e *Env) tidy(name string) string {
	name = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune("{}$'\"`\\;", r) {
			return -1
		}
		return r
	}, secret.Hide(e.Show(name)))), " ")
	if len(name) > longestName {
		return fmt.Sprintf("%s#%08x", strings.ToValidUTF8(name[:longestName-len("#12345678")], ""), crc32.ChecksumIEEE([]byte(name)))
	}
	if name == "" {
		return "value"
	}
	return name
}

// Rename gives a value that is one mark the name of the variable that now holds
// it, so that messages speak of what the user can bind. Other values stay as they are.
func (e *Env) Rename(value, name string) string {
	part, ok := e.Part(value)
	if !ok {
		return value
	}
	if part.RunDate == nil && part.Text == "" && IsName(part.Variable) && !strings.Contains(part.Variable, ".") {
		return value // it comes from another variable, which is the one to bind
	}
	part.Variable = name
	renamed := e.Mark(part)
	if e.arguments[value] {
		e.arguments[renamed] = true
	}
	return renamed
}

// MarkEnd returns the offset just past the mark at s[at:], or -1 if there is none.
func MarkEnd(s string, at int) int {
	if !strings.HasPrefix(s[at:], markPrefix) {
		return -1
	}
	return text.HoleEnd(s, at)
}

// HasMark reports whether any of s is not fixed.
func HasMark(s string) bool { return strings.Contains(s, markPrefix) }

// MayCutMark reports whether a search for part in s could land inside a mark.
func MayCutMark(s, part string) bool {
	return HasMark(s) && strings.Contains(markPrefix, strings.TrimRight(part, "0123456789}"))
}

// Part describes a value that is exactly one mark.
func (e *Env) Part(s string) (ast.TemplatePart, bool) {
	if MarkEnd(s, 0) != len(s) {
		return ast.TemplatePart{}, false
	}
	part, ok := e.marks[s[2:len(s)-1]]
	return part, ok
}

// IsUnknown reports whether nothing at all is known of a value.
func (e *Env) IsUnknown(s string) bool {
	part, ok := e.Part(s)
	return ok && part.RunDate == nil && part.Text == ""
}

// DateOf returns the run date that a value is, if it is one.
func (e *Env) DateOf(s string) (ast.RunDate, bool) {
	if part, ok := e.Part(s); ok && part.RunDate != nil {
		return *part.RunDate, true
	}
	return ast.RunDate{}, false
}

// Split takes a value out of this Env, and Join brings one in.
func (e *Env) Split(s string) []ast.TemplatePart {
	if parts := e.marks.Split(s); parts != nil {
		return parts
	}
	return []ast.TemplatePart{{Text: s}}
}

// Join is the reverse of Split.
func (e *Env) Join(parts []ast.TemplatePart) string {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(e.Mark(part))
	}
	return b.String()
}

// Show writes each mark in s as ${name}.
func (e *Env) Show(s string) string {
	if !HasMark(s) {
		return s
	}
	return ast.ShowParts(e.Split(s))
}

// Exceeded is the panic that ends the expansion of a file or a variable. Catch stops it.
type Exceeded string

// Spend counts bytes of work, and panics once there have been too many.
func (e *Env) Spend(bytes int) {
	e.spent += bytes
	if e.spent > MaxGrowth || bytes < 0 {
		panic(Exceeded("variables, loops and templates expand to more than " + strconv.Itoa(MaxGrowth>>20) + " MB"))
	}
}

// Catch runs work, and returns a diagnostic if that goes past a limit.
func Catch(span source.Span, work func()) (fault *source.Diagnostic) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Exceeded:
			fault = &source.Diagnostic{Severity: source.Error, Code: source.CodeLimit, Span: span, Message: string(cause)}
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}
