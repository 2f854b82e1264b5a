package frame

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxSteps caps the steps that lead to one frame, one after another.
const maxSteps = 5_000

// Frame is a DataFrame.
type Frame struct {
	*Session
	node  *ast.Frame
	value *value
	index int
	// inputs are the frames that it is made from, and root the first source of all.
	inputs []*Frame
	root   *Frame
	// source is nil unless it is the result of a query.
	source *query
	// tables are those that its expressions name.
	tables []ast.TableName
	steps  int
	outer  correlation
	// foreign names the code that is not followed and has made it, or is "".
	foreign string
	// used is true once anything has taken it, and shown once all of it has been read.
	used, shown bool
	// hasTables is true if it reads a table that is known to be read, and isInherited if another file reports that.
	hasTables, isInherited bool
	// isVague is true if it holds a value that is not known, and isCut if a loop of too many rounds has had a part in it.
	isVague, isCut bool
	// selectedAs gives the spelling with which each column was last selected. Frames share it, so it is never changed.
	selectedAs map[string]spelling
	// shape is its columns, once they have been asked for.
	shape *ast.Shape
}

// query is the SQL that a frame starts from.
type query struct {
	sql text.Text
	// database is as in Rows.
	database string
	// piece is nil until it is on a connection.
	piece *host.Piece
	// kept is true if it is a statement of its own too.
	kept bool
	// views are the frames of the temporary views that it may read. They are only noted in a loop whose rounds cannot be counted.
	views []*Frame
	// tables are those that it names, and failed is true if it does not parse.
	tables []ast.TableName
	failed bool
}

func (f *Frame) number() string { return strconv.Itoa(f.index) }

func (s *Session) newFrame(node *ast.Frame, inputs ...*Frame) *Frame {
	f := &Frame{Session: s, node: node, inputs: inputs, index: len(s.frames), isInherited: s.found.Inheriting(), isCut: s.in.Scope.IsOverlong()}
	f.value, f.root = pyeval.NewObject(f), f
	for _, input := range slices.Backward(inputs) {
		f.root, f.steps, input.used = input.root, max(f.steps, input.steps+1), true
		f.hasTables, f.isVague = f.hasTables || input.hasTables, f.isVague || input.isVague
		f.isCut = f.isCut || input.isCut
	}
	for _, input := range inputs[:len(inputs)-len(node.Refers)] {
		node.Inputs, f.outer = append(node.Inputs, input.node), f.outer.with(input.outer)
	}
	f.noteSelected()
	if f.steps > maxSteps {
		panic(vars.Exceeded("a DataFrame is made in more than " + strconv.Itoa(maxSteps) + " steps"))
	}
	s.found.Env.Spend(16 * vars.StepCost)
	s.frames, s.in.HasRows = append(s.frames, f), true
	return f
}

// Rows gives the result of a query that has gone to another engine. It is read again only if its rows are written somewhere.
// database is the one that its connection has started in, or "", and choosing is as in Add.
func (s *Session) Rows(sql text.Text, database string, choosing []pyeval.Data, c *call) pyeval.Data {
	key := database + ";" + sql.S
	if s.fetched[key] == nil {
		s.fetched[key] = s.newSource(sql, c)
		s.fetched[key].source.database = database
	}
	return s.fetched[key].filteredByDriver(choosing, c)
}

func (s *Session) newSource(sql text.Text, c *call) *Frame {
	f := s.newFrame(&ast.Frame{Span: s.in.Place(c.Span), Step: ast.FrameQuery, Source: &ast.FrameSource{}})
	f.source, f.used, f.shown, f.isVague = &query{sql: sql}, true, true, !s.found.Env.IsKnown(sql.S)
	return f
}

// read makes the frame of a query.
func (s *Session) read(sql text.Text, on *host.Connection, c *call) *Frame {
	f := s.newSource(sql, c)
	f.used, f.shown, f.hasTables = false, false, true
	f.attach(on, false)
	if len(s.views) > 0 && s.in.Scope.Repeating() > 0 {
		f.source.views = s.viewsIn(sql.S)
	}
	s.isUsed = true
	return f
}

// attach puts a frame's query on a connection, where it will be parsed in its turn.
func (f *Frame) attach(on *host.Connection, doubtful bool) {
	q, into := f.source, f.node.Source
	q.piece = f.found.Add(q.sql, on, doubtful)
	q.piece.Lower = func(statement, after ast.Statement) []ast.Statement {
		read, isQuery := statement.(*ast.QueryStatement)
		if !isQuery {
			if into.Query == nil {
				_, q.failed = statement.(*ast.Failed)
				q.tables = statement.Mentions()
			}
			return []ast.Statement{statement}
		}
		into.Query, into.After, q.tables, q.failed = read.Query, after, read.Tables, false
		if q.kept {
			return []ast.Statement{statement}
		}
		return nil
	}
}

// Or implements pyeval.Data.
func (f *Frame) Or(data pyeval.Data, forced bool) pyeval.Data {
	other, ok := data.(*Frame)
	if !ok || other.root != f.root && !forced {
		return nil
	}
	return other.or(f)
}

// or gives a frame that may be this one or an earlier one, which may be nil.
func (f *Frame) or(earlier *Frame) *Frame {
	switch {
	case earlier == nil || earlier == f:
		return f
	case earlier.node.Step == ast.FrameEither && slices.Contains(earlier.inputs, f):
		return earlier
	case f.node.Step == ast.FrameEither && slices.Contains(f.inputs, earlier):
		return f
	}
	return f.newFrame(&ast.Frame{Span: earlier.node.Span, Step: ast.FrameEither}, earlier, f)
}

// ancestry lists a frame and all that it is made from, each once.
func (f *Frame) ancestry() []*Frame {
	all, seen := []*Frame{f}, map[*Frame]bool{f: true}
	for i := 0; i < len(all); i++ {
		for _, input := range all[i].inputs {
			if !seen[input] {
				seen[input], all = true, append(all, input)
			}
		}
	}
	return all
}

// standIn ends the SQL of a statement whose query is a frame.
const standIn = " SELECT 1"

// emit adds a statement whose query is a frame. Until it is lowered, a stand-in has that place. saves is true if it writes something that lasts.
func (s *Session) emit(f *Frame, on *host.Connection, sql text.Text, at source.Span, saves bool) *host.Piece {
	return s.emitAs(f, on, sql, at, saves, func(statement ast.Statement, query *ast.Query) ast.Statement {
		switch st := statement.(type) {
		case *ast.QueryStatement:
			st.Query = query
		case *ast.CreateTable:
			st.Query = query
		case *ast.CreateView:
			st.Query = query
		case *ast.Insert:
			st.Arms[0].Query = query
		}
		return statement
	})
}

// emitAs is emit, with the way to put the query into the statement.
func (s *Session) emitAs(f *Frame, on *host.Connection, sql text.Text, at source.Span, saves bool, complete func(ast.Statement, *ast.Query) ast.Statement) *host.Piece {
	f.used = true
	if saves && s.Reach == Uncalled {
		s.show(f, at)
		return &host.Piece{}
	}
	ancestry, reach := f.ancestry(), s.Reach
	s.found.Env.Spend(vars.StepCost * 4 * len(ancestry))
	attachAll(ancestry, on)
	if saves {
		s.writes, s.emitted = s.writes+1, append(s.emitted, f)
	}
	piece := s.found.Add(sql, on, false)
	piece.Vague = f.isVague
	piece.Lower = func(statement, _ ast.Statement) []ast.Statement {
		head := statement.Head()
		targets, reads, doubt := slices.Clone(head.Tables), tablesOf(ancestry), doubtOf(ancestry)
		head.Span, head.Tables = at, slices.Concat(targets, reads)
		lowered := []ast.Statement{complete(statement, &ast.Query{Span: at, Body: f.node})}
		if saves && reach == MayStart {
			doubt = cmp.Or(doubt, "nothing is seen to call the function that saves this DataFrame, though the program may be started there")
		}
		code := source.CodeDynamicSQL
		if f.isCut {
			code, doubt = source.CodeLimit, "this DataFrame is made in a loop of too many rounds to follow them all"
		}
		if saves && doubt != "" {
			lowered = append(lowered, &ast.Failed{Header: ast.Header{Span: at, Tables: head.Tables}, Code: code, Message: doubt, Targets: targets})
		}
		return lowered
	}
	return piece
}

// attachAll puts on a connection the queries of those frames that are on none.
func attachAll(frames []*Frame, on *host.Connection) {
	for _, f := range frames {
		if f.source != nil && f.source.piece == nil {
			f.attach(on, true)
		}
	}
}

func tablesOf(frames []*Frame) (tables []ast.TableName) {
	for _, f := range frames {
		tables = append(tables, f.tables...)
		if f.source != nil {
			tables = append(tables, f.source.tables...)
		}
	}
	return tables
}

// doubtOf says why the lineage of the last of some frames may be incomplete, or gives "".
func doubtOf(frames []*Frame) string {
	for _, f := range frames {
		if f.foreign != "" {
			return "this DataFrame comes from " + f.foreign + ", which is not followed"
		}
		if f.source != nil && f.source.failed {
			return "this DataFrame comes from a query that cannot be read"
		}
	}
	return ""
}

// show notes that all of a frame is read.
func (s *Session) show(f *Frame, at source.Span) {
	switch {
	case f.shown && !f.isInherited || !f.hasTables:
	case f.source != nil && !f.source.piece.Inherited:
		f.source.kept = true
	default:
		s.emit(f, s.spark, text.At(standIn, at), at, false)
	}
	f.used, f.shown = true, f.shown || !s.found.Inheriting()
}

// columnsOf gives what is known of the columns of a frame.
func (f *Frame) columnsOf() *ast.Shape {
	if f.shape == nil && f.Reach == Uncalled && !f.hasTables { // it is neither saved nor shown, so it is not worth reading the file again for
		return &ast.Shape{Open: true}
	}
	if f.shape == nil {
		f.found.Env.Spend(vars.StepCost * 16)
		f.shape = new(f.found.Shape(f.spark, f.node))
		f.found.Env.Spend(vars.StepCost * 4 * len(f.shape.Columns))
	}
	return f.shape
}

// fields lists its columns, each as describe gives it. Those that it may or may not have stand for many.
func (f *Frame) fields(c *call, describe func(name *value, of *ast.Type) *value) *value {
	shape, list := f.columnsOf(), pyeval.NewList()
	f.used = true
	for _, column := range shape.Columns {
		name := cmp.Or(f.spellingOf(column.Name), column.Key, column.Name)
		item := describe(pyeval.NewString(text.At(name, c.Span)), column.Type)
		if shape.Doubtful[column.Name] {
			item = item.WithTraits(pyeval.Many)
		}
		list.Items = append(list.Items, item)
	}
	if shape.Open {
		list.Items = append(list.Items, describe(pyeval.NewString(text.At(f.found.Env.Unknown(ast.OtherColumns), c.Span)), nil).WithTraits(pyeval.Many))
	}
	f.found.Env.Spend(vars.StepCost * len(list.Items))
	return list
}

func (f *Frame) names(c *call) *value {
	return f.fields(c, func(name *value, _ *ast.Type) *value { return name })
}
