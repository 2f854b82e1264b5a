// Package host describes the SQL that is found inside shell scripts, Python and notebooks.
package host

import (
	"maps"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Connection is how a host reaches an engine. Pieces that share one share USE, SET and temporary views.
type Connection struct {
	// Dialect is "" if the host does not show which engine it is.
	Dialect  ast.Dialect
	Database string
	// Mixed is true if the pieces may go to different engines, and Likely is the one to try first.
	Mixed  bool
	Likely ast.Dialect
	// Values are the variables that the host passes. They may hold marks.
	Values map[string]string
}

// Piece is text that a host hands to an engine at once.
type Piece struct {
	Text       text.Text
	Connection *Connection
	// Doubtful is true if it only looks like SQL, and was not seen to reach an engine.
	Doubtful bool
	// Rendered is true if another tool has filled in its variables, and Logged if it comes from a query log.
	Rendered, Logged bool
	// Sure is true if it runs whenever its script does, and not under a branch or in a loop.
	Sure bool
	// Superseded is true for a query that a later piece holds whole.
	Superseded bool
	// Unfollowed is true if it stands for the saving of a DataFrame, and tells only where that goes.
	Unfollowed bool
	// Values are those of the connection at the time.
	Values map[string]string
}

// Found collects what the hosts of one file find.
type Found struct {
	Env    *vars.Env
	Pieces []*Piece
	Runs   []ast.Invocation
	// Faults are the places where SQL may have been missed. Each leaves a gap.
	Faults []source.Diagnostic

	followed map[string]bool
}

// NewFound takes the paths of the runs whose files are read too.
func NewFound(env *vars.Env, followed []string) *Found {
	f := &Found{Env: env, followed: make(map[string]bool, len(followed))}
	for _, path := range followed {
		f.followed[path] = true
	}
	return f
}

// Hand notes a run, and reports whether its file is read too.
func (f *Found) Hand(run ast.Invocation) (followed bool) {
	f.Runs = append(f.Runs, run)
	return f.followed[run.Path]
}

// Add notes a piece of SQL.
func (f *Found) Add(sql text.Text, c *Connection, doubtful bool) *Piece {
	f.Env.Spend(len(sql.S) + vars.StepCost*(1+len(c.Values)))
	piece := &Piece{Text: sql, Connection: c, Doubtful: doubtful, Values: maps.Clone(c.Values)}
	f.Pieces = append(f.Pieces, piece)
	return piece
}

// Run notes that the host runs a file of SQL.
func (f *Found) Run(path string, c *Connection, span source.Span) {
	run := ast.Invocation{Path: f.Env.Show(path), Dialect: c.Dialect, Values: map[string][]ast.TemplatePart{}}
	if !vars.HasMark(c.Database) {
		run.Database = c.Database
	}
	for name, value := range c.Values {
		if !f.Env.IsUnknown(value) {
			run.Values[name] = f.Env.Split(value)
		}
	}
	f.Env.Spend(vars.StepCost * (1 + len(c.Values)))
	if !f.Hand(run) {
		f.Faults = append(f.Faults, source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: span,
			Message: "this runs " + run.Path + ", which matches none of the files that are analysed",
			Help:    "analyse that file too, or bind the variables in its path; until then, this may read or write any table",
		})
	}
}

// Guard runs a host, and turns a limit that it passes into a fault.
func (f *Found) Guard(span source.Span, work func()) {
	if fault := vars.Catch(span, work); fault != nil {
		f.Faults = append(f.Faults, *fault)
	}
}

// TooManyBranches notes that a variable had more values than are followed.
func (f *Found) TooManyBranches(span source.Span) {
	f.Faults = append(f.Faults, source.Diagnostic{
		Severity: source.Warning, Code: source.CodeDynamicSQL, Span: span,
		Message: "conditions put this SQL together in too many ways; only some of them are analysed",
	})
}
