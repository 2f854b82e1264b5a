// Package binder turns syntax trees into logical plans. It resolves every name
// against scopes and the catalog, and says so wherever it has to guess.
package binder

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/migration"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Options say what a script is bound against.
type Options struct {
	Catalog  catalog.Source
	Database string
	// DefaultCatalog holds unless Catalog has its own.
	DefaultCatalog string
	Functions      function.Rules
	// DeclareOnly skips the statements that leave nothing in the catalog.
	DeclareOnly bool
	// Migration says that the script may redefine what the catalog holds.
	Migration bool
	// ViewDepth is as in plan.Options.
	ViewDepth int
}

// session is the state that passes from one statement of a file to the next.
type session struct {
	// frameColumns counts the columns of each step of a DataFrame that has been bound.
	frameColumns int

	Options
	script      *ast.Script
	names       *catalog.Names
	diagnostics []source.Diagnostic
	// local holds the tables that this file has made or altered so far.
	local    map[string]*catalog.Table
	declared map[string]*catalog.Declaration
	// notes holds the file's own so far.
	notes map[string]*catalog.Table
	// rollbacks are the file's, and forward is set while one of them is bound.
	rollbacks migration.Rollbacks
	forward   *forward
	// found holds the catalog's answers. It may unpack a table anew each time, and views that read each other are told by address.
	found map[string]*catalog.Table
	// undeclared holds one stand-in for each table without DDL, which is warned of once.
	undeclared map[string]*catalog.Table
	digest     string
	// annotated is true if the file holds catalog.TagMark anywhere.
	annotated bool
	// routines counts the definitions of routines so far, and plans the plans.
	routines, plans int
	connection
	*nodes
}

// connection is the state that ends with an ast.Unit.
type connection struct {
	unit        int
	dialect     *dialect.Spec
	namespace   catalog.Namespace
	temporaries map[string]*catalog.Table
	variables   map[string][]*assignment
	// filled holds the tables that the file has written so far.
	filled map[string]bool
	// staged holds the writes to each temporary table, by its name, and stagedByGaps the tables of the gaps that may have written it.
	staged       map[string][]*rel.Write
	stagedByGaps map[string][]string
	// dropped has the block in which each table was dropped, until it is made again.
	dropped map[string]ast.Block
	// input is the path of the rows on the standard input, and outputs get the rows of each query.
	input   string
	outputs []ast.Output
	// moments holds the session as it was after each statement that changed it, if it has DataFrames.
	moments map[ast.Statement]moment
	// flatViews is true if only the columns of its temporary views are wanted. A program may stack hundreds.
	flatViews bool
	// assumed is true if nothing has named the dialect.
	assumed bool
	// regexColumns is true once a setting has made backticked names patterns.
	regexColumns bool
}

func newSession(script *ast.Script, opts Options) *session {
	s := &session{
		Options: opts, script: script, diagnostics: slices.Clone(script.Diagnostics),
		local: map[string]*catalog.Table{}, declared: map[string]*catalog.Declaration{}, undeclared: map[string]*catalog.Table{},
	}
	s.rollbacks = migration.RollbacksOf(script.File)
	s.annotated = strings.Contains(script.File.Text, catalog.TagMark)
	if s.Catalog == nil {
		s.Catalog = catalog.Map{}
	}
	s.nodes, _ = spareNodes.Get().(*nodes)
	s.names = catalog.NamesOf(s.Catalog).WithDefault(opts.DefaultCatalog)
	return s
}

// connect starts on a unit, and gives the namespace that it starts in.
func (s *session) connect(number int, unit *ast.Unit) catalog.Namespace {
	start := link.StartOf(unit, s.Database)
	s.connection = connection{
		unit: number, dialect: dialect.Of(unit.Dialect), assumed: unit.Assumed, outputs: unit.Outputs, input: unit.Input, namespace: start,
		temporaries: map[string]*catalog.Table{}, variables: map[string][]*assignment{},
	}
	if connected, ok := s.Catalog.(catalog.Connected); ok {
		maps.Copy(s.temporaries, connected.Temporaries)
	}
	if unit.HasFrames {
		s.flatViews = s.DeclareOnly
		s.noteMoment(nil)
	}
	return start
}

// Bind binds every statement of a script. One that fails leaves a gap.
func Bind(script *ast.Script, opts Options) *rel.Script {
	var ordinals map[ast.TableName]int
	if script.Reread != nil {
		ordinals, script = viewOrdinals(script), reread(script, opts)
	}
	s := newSession(script, opts)
	bound := &rel.Script{File: script.File, Tasks: script.Tasks, Recycle: s.recycle}
	bound.Sightings = link.Sightings(script, opts.Database, s.names)
	s.names = s.names.With(bound.Sightings)
	bound.Names = s.names
	views := 0
	for i, unit := range script.Units {
		start := s.connect(i, unit)
		bound.Connection = catalog.Connection{Temporaries: s.temporaries}
		needed := s.neededStatements(unit.Statements)
		for position, statement := range unit.Statements {
			if failed, ok := statement.(*ast.Failed); ok && failed.IfKnown && !opts.DeclareOnly {
				bound.Hints = append(bound.Hints, s.hints(failed)...)
				statement = s.knownOnly(failed)
			}
			if statement == nil {
				continue
			}
			if view, isView := statement.(*ast.CreateView); isView && ordinals != nil {
				views = ordinals[view.Name]
			}
			use, isUse := statement.(*ast.Use)
			if isUse || !opts.DeclareOnly || position < needed && declares(statement) {
				bound.Statements = append(bound.Statements, s.bind(statement, views))
			}
			s.namespace = s.namespace.After(statement, start)
			if unit.HasFrames {
				s.noteMoment(statement)
			}
			if isUse && use.Database != "" {
				bound.Connection.Database = s.namespace.String()
			}
			if _, isView := statement.(*ast.CreateView); isView {
				views++
			}
		}
	}
	s.leaveRollback()
	for _, d := range s.declarations() {
		if d.Table != nil && !d.Table.IsTable() {
			bound.Routines = append(bound.Routines, d)
		} else {
			bound.Declarations = append(bound.Declarations, d)
		}
	}
	bound.Diagnostics = source.Sort(s.diagnostics)
	return bound
}

func declares(statement ast.Statement) bool {
	switch st := statement.(type) {
	case *ast.CreateTable, *ast.CreateView, *ast.AlterTable, *ast.Drop, *ast.Set, *ast.CreateRoutine:
		return true
	case *ast.Inert:
		return st.Collation != nil || st.Retention != nil
	}
	return evolves(statement)
}

// neededStatements counts those of a unit that are worth declaring. Temporary views after the last other declaration are not.
func (s *session) neededStatements(statements []ast.Statement) int {
	if !s.flatViews {
		return len(statements)
	}
	for position, statement := range slices.Backward(statements) {
		view, isView := statement.(*ast.CreateView)
		if declares(statement) && (!isView || !isLocal(view) || view.Query == nil) {
			return position + 1
		}
	}
	return 0
}

// bailout is the one panic that the binder raises on purpose: the statement fails.
type bailout struct{ source.Diagnostic }

func (s *session) bind(statement ast.Statement, viewOrdinal int) (bound *rel.Statement) {
	bound = &rel.Statement{Span: statement.Range(), Syntax: statement, Dialect: s.dialect.Name, Unit: s.unit, Namespace: s.namespace}
	bound.Rollback = s.rollbacks.Hold(bound.Span)
	if bound.Rollback {
		s.enterRollback()
	} else {
		s.leaveRollback()
	}
	b := &binder{session: s, out: bound, viewOrdinal: viewOrdinal, plan: s.newPlan()}
	b.site = site{file: s.script.File, dialect: s.dialect, namespace: s.namespace, temporaries: s.temporaries}
	start := b.site
	b.borrowScratch()
	defer b.returnScratch()
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		failure, planned := cause.(bailout)
		if !planned {
			failure.Diagnostic = source.Diagnostic{
				Code: source.CodeInternal, Span: bound.Span,
				Message: fmt.Sprintf("internal error while analysing this statement: %v", cause),
				Help:    source.HelpInternal,
			}
		}
		s.report(source.Error, failure.Diagnostic)
		bound.Writes, bound.Columns, bound.Empties, bound.Steps = nil, nil, nil, nil
		bound.Gap = s.gap(&ast.Failed{
			Header: ast.Header{Tables: statement.Mentions()}, Targets: targetsOf(statement),
			Code: failure.Code, Message: failure.Message, AnyTable: b.invocations > 0,
		}, start)
	}()
	b.statement(statement)
	b.finishCalls()
	if bound.Rollback {
		bound.Renames, bound.Owners = nil, nil
	}
	return bound
}

func (s *session) newPlan() int {
	s.plans++
	return s.plans
}

func (s *session) report(severity source.Severity, d source.Diagnostic) {
	d.Severity = severity
	s.diagnostics = append(s.diagnostics, s.script.File.Locate(d))
}

func (b *binder) statement(statement ast.Statement) {
	switch st := statement.(type) {
	case *ast.Use:
	case *ast.Inert:
		b.relocate(st.Relocations)
		b.noteCollation(st.Collation)
		if st.Retention != nil {
			b.addNote(catalog.RetentionName(b.qualify(st.Tables[0], b.site)), catalog.Note{Retention: st.Retention})
		}
		if st.Moved != nil && b.find(st.Tables[0], b.site) != nil {
			b.out.Moved = b.resultWrite(st.Span, rel.WriteQuery, b.query(st.Moved, nil))
		}
		if st.Extended != nil { // the lookup lets the graph find this file by the table
			b.find(*st.Extended, b.site)
		}
		if st.Expects != nil {
			b.expect(st.Expects)
		}
		if st.Maintained != nil { // likewise
			b.find(*st.Maintained, b.site)
		}
		if st.Purge != nil { // likewise
			b.find(st.Purge.Tables[0], b.site)
			if catalog.Written(st.Purge.Tables[0]).IsPath() {
				b.lookup(catalog.PurgedFolders)
			}
		}
	case *ast.Failed:
		b.out.Gap = b.gap(st, b.site)
		b.noteFilesOf(st)
	case *ast.Set:
		b.applySetting(st)
	case *ast.QueryStatement:
		b.bareQuery(st)
	case *ast.Consume:
		b.consume(st)
	case *ast.Assign:
		b.assign(st)
	case *ast.Insert, *ast.Update, *ast.Delete, *ast.Merge:
		e := b.change(st, nil)
		if query := st.Head().Returning; query != nil && b.site.frame == nil {
			b.out.Returning = b.resultWrite(query.Span, rel.WriteQuery, b.query(query, e))
		}
	case *ast.Load:
		b.load(st)
		b.fireTriggers(st, b.out.Writes)
	case *ast.CopyTable:
		b.copyTable(st)
	case *ast.CreateTable:
		b.createTable(st)
	case *ast.CreateView:
		b.createView(st)
	case *ast.AlterTable:
		b.alterTable(st)
		if st.Owner != "" {
			b.out.Owners = append(b.out.Owners, rel.Owned{Table: b.table(st.Name).Name, Owner: st.Owner})
		}
	case *ast.Drop:
		b.drop(st)
	case *ast.CreateRoutine:
		b.createRoutine(st)
	case *ast.CallProcedure:
		b.callProcedure(st)
	default:
		b.fail(statement.Range(), source.CodeUnsupported, "this kind of statement cannot be analysed")
	}
}

func (s *session) applySetting(st *ast.Set) {
	switch st.Key {
	case "hive.support.quoted.identifiers":
		s.regexColumns = isWord(st.Value, "none")
	case "spark.sql.parser.quotedregexcolumnnames":
		s.regexColumns = isWord(st.Value, "true")
	}
}
