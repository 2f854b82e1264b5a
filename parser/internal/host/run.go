package host

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/secret"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// One file bears on another in two directions. What a file is given, it learns from
// the Invocations of its callers, so that its SQL is reported at its own lines. What
// it leaves behind, its caller learns by reading it too, with Include and Inherit.

// Hand notes a run, and reports whether its file is read too.
func (f *Found) Hand(run ast.Invocation) (followed bool) {
	f.handed++
	if f.keepsBack() {
		return true
	}
	f.Runs = append(f.Runs, run)
	if f.task > 0 {
		f.Tasks.noteRun(f.task, run.Path)
	}
	return f.followed[run.Path]
}

// Invocation describes a run of a file on a connection.
func (f *Found) Invocation(file string, c *Connection) ast.Invocation {
	run := ast.Invocation{Path: f.Env.Show(file), Dialect: c.Dialect, Values: map[string][]ast.TemplatePart{}, Schedule: string(f.Env.Schedule)}
	before := c.sessionState()
	if vars.HasMark(c.Database) {
		before = "USE " + c.Database + ";\n" + before
	} else {
		run.Database = c.Database
	}
	if before != "" {
		run.Before = f.export(before)
	}
	for name, value := range c.Values {
		run.Partial = run.Partial || !f.Env.IsKnown(value)
		if !secret.IsName(name) && (!f.Env.IsUnknown(value) || f.Env.HasEstimate(value)) {
			run.Values[name] = f.export(value)
		}
	}
	f.Env.Spend(vars.StepCost*(1+len(c.Values)) + len(before))
	return run
}

// export takes a value out of this file, without any password in it.
func (f *Found) export(value string) []ast.TemplatePart {
	return f.Env.Split(secret.Hide(f.Env.Restrict(text.Text{S: value}).S))
}

// Run notes that the host runs a file of SQL.
func (f *Found) Run(file string, c *Connection, span source.Span) {
	f.Require(f.Invocation(file, c), span)
}

// Require notes a run, and leaves a gap unless its file is read too.
func (f *Found) Require(run ast.Invocation, span source.Span) {
	if !f.Hand(run) {
		f.Fault(source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: span,
			Message: "this runs " + run.Path + ", which matches none of the files that are analysed",
			Help:    "analyse that file too, or bind the variables in its path; until then, this may read or write any table",
		})
	}
}

// Start notes that the host starts a program. Its arguments are not known if args is nil.
func (f *Found) Start(file string, args []text.Text, environment map[string]string) {
	run := f.Invocation(file, &Connection{Values: environment})
	run.Kind = ast.RunsProgram
	f.Hand(f.WithArgs(run, args, args != nil))
}

// StartFound notes that the host starts a job file of the repository, which takes no arguments.
func (f *Found) StartFound(name string, values map[string]string) {
	run := f.Invocation(name, &Connection{Values: values})
	run.Kind, run.Found = ast.RunsProgram, true
	f.Hand(f.WithArgs(run, nil, false))
}

// WithArgs gives a run its arguments.
func (f *Found) WithArgs(run ast.Invocation, args []text.Text, known bool) ast.Invocation {
	run.ArgsUnknown, run.Partial = !known, run.Partial || !known
	for i, arg := range args {
		value := arg.S
		if i > 0 && (secret.IsName(args[i-1].S) || args[i-1].S == "-p" && !f.Env.MayBound(value)) {
			value = f.Env.Unknown("password")
		}
		run.Partial = run.Partial || !f.Env.IsKnown(arg.S)
		run.Args = append(run.Args, f.export(value))
	}
	return run
}

// Source runs a file of SQL within a session, which keeps its USE, SET and temporary objects.
func (f *Found) Source(file string, c *Connection, span source.Span) {
	run := f.Invocation(file, c)
	if included, ok := f.Open(file); ok {
		run.Path, run.Found = included.Name, true
		f.Inherit(func() { f.Include(included, span, func(sql text.Text) { f.Add(sql, c, false) }) })
	}
	f.Require(run, span)
}

// Open finds a file that this one includes, trying each suffix on its path.
func (f *Found) Open(file string, suffixes ...string) (ast.Inclusion, bool) {
	return f.OpenFrom(f.File(), file, suffixes...)
}

// OpenFrom is Open for a file that another includes.
func (f *Found) OpenFrom(from, file string, suffixes ...string) (ast.Inclusion, bool) {
	wanted := ast.Wanted{From: from, Path: f.Env.Show(f.Env.Guess(file)), Suffixes: suffixes}
	if f.repository == nil || strings.HasPrefix(path.Base(wanted.Path), "${") && path.Ext(wanted.Path) == "" {
		return ast.Inclusion{}, false
	}
	included := f.repository.Open(wanted)
	if !slices.ContainsFunc(f.Inclusions, func(i ast.Inclusion) bool { return i.From == wanted.From && i.Path == wanted.Path }) {
		f.Inclusions = append(f.Inclusions, included)
	}
	return included, included.Name != ""
}

// Include hands read the text of another file, all of which is placed at span. A file that is already being read is passed over.
func (f *Found) Include(included ast.Inclusion, span source.Span, read func(text.Text)) {
	if slices.Contains(f.files, included.Name) {
		return
	}
	f.Env.Spend(len(included.Text))
	f.files = append(f.files, included.Name)
	defer func() { f.files = f.files[:len(f.files)-1] }()
	read(text.At(included.Text, span))
}

// Inherit runs work whose SQL is another file's to report. It returns whether there was any.
func (f *Found) Inherit(work func()) (foundWork bool) {
	before := f.inherited
	f.inheriting++
	defer func() { f.inheriting-- }()
	work()
	return f.inherited > before
}

// Inheriting reports whether this place is within Inherit.
func (f *Found) Inheriting() bool { return f.inheriting > 0 }

// keepsBack is Inheriting, and counts the thing that is kept back.
func (f *Found) keepsBack() bool {
	if f.Inheriting() {
		f.inherited++
	}
	return f.Inheriting()
}

// NoteCall adds a function to those that a run of an included file has gone through.
func (f *Found) NoteCall(file, function string) {
	if f.Inheriting() {
		return
	}
	i := slices.IndexFunc(f.Runs, func(run ast.Invocation) bool {
		return run.Path == file && run.Functions != nil
	})
	if i < 0 {
		i, f.Runs = len(f.Runs), append(f.Runs, ast.Invocation{Path: file, Kind: ast.Includes, Found: true})
	}
	if at, found := slices.BinarySearch(f.Runs[i].Functions, function); !found {
		f.Runs[i].Functions = slices.Insert(f.Runs[i].Functions, at, function)
	}
}

// File is the name of the file whose text is being read.
func (f *Found) File() string { return f.files[len(f.files)-1] }

// Values brings the values of a run into this file.
func (f *Found) Values(run *ast.Invocation) map[string]string {
	values := make(map[string]string, len(run.Values))
	for _, name := range slices.Sorted(maps.Keys(run.Values)) {
		values[name] = f.Env.Join(run.Values[name])
	}
	return values
}

// Connect starts the session in which a run's SQL is read.
func (f *Found) Connect(run *ast.Invocation) *Connection {
	c := &Connection{Dialect: run.Dialect, Database: run.Database, Values: f.Values(run), Outputs: run.Outputs}
	if run.Before != nil {
		f.add(text.At(f.Env.Join(run.Before), source.Span{}), c, false).Inherited = true
	}
	return c
}
