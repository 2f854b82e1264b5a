package iqlbridge

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/bx"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// Program is a .bx file whose views are all well behaved. It is safe for concurrent use.
type Program struct {
	program  *bx.Program
	warnings []parser.Diagnostic
}

// LoadProgram reads a .bx file and checks it. Any error is an [*Error] that gives the reasons.
func LoadProgram(name string, content []byte) (*Program, error) {
	file, diagnostics := decode(name, content)
	if diagnostics != nil {
		return nil, &Error{diagnostics}
	}
	program, diagnostics := bx.Load(file)
	if program == nil {
		return nil, &Error{diagnostics}
	}
	if faults := unresolvedColumns(program); len(faults) > 0 {
		return nil, &Error{source.Sort(append(diagnostics, faults...))}
	}
	return &Program{program: program, warnings: diagnostics}, nil
}

// unresolvedColumns binds the queries of the CHECKs. SQLite would install a trigger that
// names a missing column, and then fail every write.
func unresolvedColumns(program *bx.Program) (faults []parser.Diagnostic) {
	script := parser.Script(ast.Wrap(sqlpart.Script(program.File, program.Lower(false), nil)))
	for _, d := range plan.Build(&script, plan.Options{}).Diagnostics() {
		if d.Code == source.CodeUnknownColumn || d.Code == source.CodeAmbiguousColumn {
			d.Severity = source.Error
			faults = append(faults, d)
		}
	}
	return faults
}

// Warnings returns the remarks that do not make the program ill behaved.
func (p *Program) Warnings() []parser.Diagnostic { return slices.Clone(p.warnings) }

// View is a table that a program defines.
type View struct {
	Name    string       `json:"name"`
	Columns []ViewColumn `json:"columns"`
}

// ViewColumn says how one column of a view can be written.
type ViewColumn struct {
	Name string `json:"name"`
	// Writable is true if a change can be accepted, and Partly if that is so for some rows only.
	Writable bool `json:"writable"`
	Partly   bool `json:"partly,omitempty"`
	// Writes are the source attributes that take its value, as table.column.
	Writes []string `json:"writes"`
}

// Views lists the views, each after those that it reads.
func (p *Program) Views() []View {
	views := []View{}
	for _, access := range p.program.Access() {
		if name := access.Column.Table.Name(); len(views) == 0 || views[len(views)-1].Name != name {
			views = append(views, View{Name: name})
		}
		column := ViewColumn{
			Name:     access.Column.Name,
			Writable: access.Writable != bx.ReadOnly,
			Partly:   access.Writable == bx.InSomeRows,
			Writes:   []string{},
		}
		for _, attribute := range access.Writes {
			column.Writes = append(column.Writes, attribute.Table.Name()+"."+attribute.Name)
		}
		view := &views[len(views)-1]
		view.Columns = append(view.Columns, column)
	}
	return views
}

// view finds a view by its name. "" is the last.
func (p *Program) view(name string) (*bx.View, error) {
	var names []string
	for _, view := range slices.Backward(p.program.Views) {
		if name == "" || strings.EqualFold(view.Name(), name) {
			return view, nil
		}
		names = append(names, view.Name())
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s defines no view", p.program.File.Name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("%s has no view %s; it has %s", p.program.File.Name, name, strings.Join(names, ", "))
}

// Derive returns a view's query as one SELECT, with its columns in declared order and
// with names as the file wrote them. "" is the last of [Program.Views].
func (p *Program) Derive(view string) (string, error) {
	found, err := p.view(view)
	if err != nil {
		return "", err
	}
	return p.program.Derive(found), nil
}

// CompileOptions say what to compile for.
type CompileOptions struct {
	// Engine is "sqlite" or "postgres".
	Engine string
	// Sites, if there are any, gives the postgres:// URL of the database that holds each view.
	// The script is then for one of them, and has the postgres_fdw connector to the others.
	Sites map[string]string
	// At is a view of the database that the script is for. The default is the last view.
	At string
}

// Compile returns a script that creates missing source tables, creates and fills the
// views, and installs the triggers that keep both in step.
func (p *Program) Compile(opts CompileOptions) (string, error) {
	at, err := p.view(opts.At)
	switch {
	case err != nil:
		return "", err
	case len(opts.Sites) == 0 && opts.At == "":
		return p.program.Compile(opts.Engine)
	case opts.Engine != "postgres":
		return "", errors.New("only the engine postgres can connect databases")
	}
	urls := map[*bx.View]string{}
	for _, name := range slices.Sorted(maps.Keys(opts.Sites)) {
		view, err := p.view(cmp.Or(name, `""`))
		if err != nil {
			return "", err
		}
		urls[view] = opts.Sites[name]
	}
	return p.program.CompileSite(urls, at)
}
