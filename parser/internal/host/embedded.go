// Package host describes the SQL that is found inside shell scripts, Python and notebooks.
package host

import (
	"maps"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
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
	// User is who a log says has run the SQL.
	User string
	// Values are the variables that the host passes. They may hold marks.
	Values map[string]string
	// Outputs get the rows of its queries.
	Outputs []ast.Output
	// Input is the path of the rows on its standard input, or "".
	Input string

	// state is the SQL that has set the session up so far, and pending are the pieces that are not yet in it.
	state   string
	pending []*Piece
	// unbroken are the latest pieces, between which the host has run nothing else. runs counts the runs before them.
	unbroken []*Piece
	runs     int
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
	// Lower is set if it is one end of a DataFrame, and gives what takes the place of each of its statements.
	// after is the last statement before it that changed the session.
	Lower func(statement, after ast.Statement) []ast.Statement
	// State is the SQL that sets up the session as it does, if its Text does not. Vague is true if its DataFrame holds a value that is not known.
	State string
	Vague bool
	// Transfer is true if each catalog that it names is another system.
	Transfer bool
	// Inherited is true if it is another file's, and counts here only for the state that it leaves in the session.
	Inherited bool
	// Values are those of the connection at the time, and Schedule that of its Airflow task.
	Values   map[string]string
	Schedule rundate.Schedule
	// Task and Way are as in ast.Header.
	Task int32
	Way  *ast.Way
}

// Found collects what the hosts of one file find.
type Found struct {
	Env    *vars.Env
	Pieces []*Piece
	Runs   []ast.Invocation
	// Faults are the places where SQL may have been missed. Each leaves a gap.
	Faults []source.Diagnostic
	// Remarks leave no gap, and Unbound are the variables without a value that are in no piece.
	Remarks []source.Diagnostic
	Unbound []ast.Unbound
	// Shape gives the columns of a DataFrame, after the pieces that its connection has had so far.
	Shape func(c *Connection, frame *ast.Frame) ast.Shape
	// Way is nil unless a program is being read.
	Way func() *ast.Way
	// Mentions are the texts that are not read, and may touch the tables that they name.
	Mentions []*ast.Failed
	// Inclusions are the files that have been asked for.
	Inclusions ast.Inclusions
	// Elsewhere lists the functions that the files which include this one go through themselves.
	Elsewhere []string

	// Tasks are those of the DAGs that the file defines.
	Tasks *Tasks

	// IsSure reports whether the place being read is reached whenever the file runs.
	IsSure func() bool

	// task is the one whose work is being read, as in ast.Header.
	task       int32
	followed   map[string]bool
	repository ast.Repository
	// files are the names of the file being read, and of those that it has included around this place.
	files []string
	// inheriting counts the calls of Inherit around this place, and inherited the work that they have kept back.
	inheriting, inherited int
	// handed counts the runs so far, and latest is the connection of the last piece.
	handed int
	latest *Connection
}

// NewFound takes a file's name, the paths of its runs whose files are read too, and its repository, which may be nil.
func NewFound(env *vars.Env, name string, followed []string, repository ast.Repository) *Found {
	f := &Found{Env: env, followed: make(map[string]bool, len(followed)), repository: repository, files: []string{name}}
	f.IsSure = func() bool { return true }
	for _, path := range followed {
		f.followed[path] = true
	}
	return f
}

// Add notes a piece of SQL, and follows the source commands in it. It returns the last piece that it makes.
func (f *Found) Add(sql text.Text, c *Connection, doubtful bool) *Piece {
	sql = withoutConnects(sql)
	done := 0
	for _, command := range sourceCommands(sql.S) {
		upTo := command.end
		if command.isSQL {
			upTo = command.start
		}
		f.add(sql.Slice(done, upTo), c, doubtful)
		f.Source(command.path, c, sql.Span(int32(command.start), int32(command.end)))
		done = command.end
	}
	if done > 0 {
		sql = sql.Slice(done, len(sql.S))
	}
	return f.add(sql, c, doubtful)
}

func (f *Found) add(sql text.Text, c *Connection, doubtful bool) *Piece {
	const keeping = 3072 // a piece is parsed, bound and kept, so a loop may make only some twenty thousand
	f.Env.Spend(len(sql.S) + keeping + vars.StepCost*len(c.Values))
	piece := &Piece{
		Text: f.Env.Restrict(sql), Connection: c, Doubtful: doubtful,
		Values: maps.Clone(c.Values), Schedule: f.Env.Schedule, Inherited: f.keepsBack(), Sure: f.IsSure(), Task: f.task,
	}
	if f.Way != nil {
		piece.Way = f.Way()
	}
	f.noteBreak(c)
	f.Pieces, c.pending, c.unbroken = append(f.Pieces, piece), append(c.pending, piece), append(c.unbroken, piece)
	return piece
}

// noteBreak keeps a connection from relying on its earlier pieces once other SQL has run, which may have filled a table that they emptied.
func (f *Found) noteBreak(c *Connection) {
	if c.runs != f.handed || f.latest != c {
		for _, piece := range c.unbroken {
			piece.Sure = false
		}
		c.unbroken = nil
	}
	c.runs, f.latest = f.handed, c
}

// Within runs work under a further condition for IsSure.
func (f *Found) Within(isSure func() bool, work func()) {
	outer := f.IsSure
	f.IsSure = func() bool { return outer() && isSure() }
	defer func() { f.IsSure = outer }()
	work()
}

// Fault notes a place where SQL may have been missed.
func (f *Found) Fault(d source.Diagnostic) {
	if !f.keepsBack() {
		f.Faults = append(f.Faults, d)
	}
}

// Guard runs a host, and turns a limit that it passes into a fault.
func (f *Found) Guard(span source.Span, work func()) {
	if fault := vars.Catch(span, work); fault != nil {
		f.Fault(*fault)
	}
}

// TooManyBranches notes that a variable had more values than are followed.
func (f *Found) TooManyBranches(span source.Span) {
	f.Fault(source.Diagnostic{
		Severity: source.Warning, Code: source.CodeDynamicSQL, Span: span,
		Message: source.TooManyWays,
	})
}
