package binder

import (
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// The limits are far above real use. They turn runaway growth, such as stars
// that double at each level, into a quick diagnostic.
const (
	maxWidth     = 100_000   // columns of one select list or FROM clause
	maxColumns   = 5_000_000 // columns made in one statement
	maxViewDepth = 2_000     // views within views
)

// binder binds one statement.
type binder struct {
	*session
	out     *rel.Statement
	scratch *scratch
	// site is where the text being bound was written: in the statement, or in a view that it reads.
	site        site
	viewOrdinal int
	// views and assigned hold the views and variables bound so far.
	views    map[*catalog.Table]*rel.CTE
	assigned map[boundQuery]*rel.CTE
	// viewShapes holds the columns of each of those.
	viewShapes map[*rel.CTE][]column
	reading
	// replaying is true while something is bound for a second time, when its effects have been noted already.
	replaying bool
	// setInPassing holds the statement's own @name := value, which count from its end.
	setInPassing map[string][]*assignment
	// plan numbers the plan that is being bound. Columns of one cannot be named in another.
	plan int
	// running are the calls that are being bound, outermost first, and invocations counts all so far.
	running     []*frame
	invocations int
	// placed holds the nodes and expressions whose spans are in the right file.
	placed map[any]bool
	// inserting is true in an INSERT, whose select list may say DEFAULT.
	inserting bool
	// inserted holds an upsert's new values by column, while its UPDATE part is bound.
	inserted map[string]rel.Expr
	// newRow is the name that qualifies them, or "".
	newRow string
	// targets are the references to the tables that it changes, which no CTE can hide.
	targets map[*ast.Table]bool
	// pipeInput is what enters the pipe step that is being bound.
	pipeInput *scope
	// frames is the state of the DataFrame that is being bound, or nil.
	frames *frames
	// anchors maps the set operation that starts a recursive CTE to that CTE.
	anchors map[*ast.SetOp]*cteEntry
	// usedTemporaries are the temporary objects that the statement itself names.
	usedTemporaries map[string]*catalog.Table
	// argumentNames lists the columns that each aggregate or window function names.
	argumentNames map[rel.ColID][]string
	// exprCount counts the expression nodes bound so far, those of shared aliases each time.
	exprCount int
	// splicedItems is true once a select list has held a variable, which may stand for columns of any names.
	splicedItems bool
}

// site is what the meaning of a name depends on, beside its scope.
type site struct {
	file        *source.File
	dialect     *dialect.Spec
	namespace   catalog.Namespace
	temporaries map[string]*catalog.Table
	// depth counts the views entered. Their faults are reported where they are made, not here.
	depth int
	// inView is true within the query of a lasting view.
	inView bool
	// routine is the one whose body holds the text, or nil. frame is nil unless that body is bound for a call.
	routine *ast.CreateRoutine
	frame   *frame
}

func (b *binder) remark(severity source.Severity, at rel.Span, code, message, help string) {
	if b.site.depth == 0 {
		b.report(severity, source.Diagnostic{Span: at, Code: code, Message: message, Help: help})
	}
}

func (b *binder) fail(at rel.Span, code, message string) {
	if b.site.frame != nil {
		at, message = b.out.Span, "in a routine that this statement calls: "+message
	} else if b.site.depth > 0 {
		at, message = b.out.Span, "in a view that this statement reads: "+message
	}
	panic(bailout{source.Diagnostic{Span: at, Code: code, Message: message}})
}

func (b *binder) newColumn(name string, of *ast.Type, rest bool) rel.ColID {
	if len(b.out.Columns) >= maxColumns {
		b.fail(b.out.Span, source.CodeLimit, fmt.Sprintf("the statement has more than %d intermediate columns", maxColumns))
	}
	b.out.Columns = append(b.out.Columns, rel.Column{Name: name, Type: of, Rest: rest})
	return b.nextID() - 1
}

func (b *binder) nextID() rel.ColID { return rel.ColID(len(b.out.Columns)) }

func (b *binder) checkWidth(at rel.Span, width int) {
	if width > maxWidth {
		b.fail(at, source.CodeLimit, fmt.Sprintf("this gives more than %d columns", maxWidth))
	}
}

// define gives an expression a column of its own.
func (b *binder) define(name string, e rel.Expr) rel.Projection {
	return rel.Projection{Span: e.Range(), ID: b.newColumn(name, b.typeOf(e), false), Expr: e}
}

func (b *binder) write(w *rel.Write) {
	b.out.Writes = append(b.out.Writes, w)
	switch {
	case w.Target == nil:
	case w.Target.View == nil && w.Input != nil:
		put(&b.filled, w.Target.Name, true)
		if w.Target.Temporary {
			put(&b.staged, w.Target.Name, append(b.staged[w.Target.Name], w))
		}
	case w.Target.View != nil && w.Kind != rel.WriteView && w.Kind != rel.WriteCopy:
		b.writeThrough(w)
	}
}

// put sets an entry of a map that is made on first use.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func isWord(text, word string) bool {
	return strings.EqualFold(strings.Trim(text, " \t'\""), word)
}

func ref(at rel.Span, id rel.ColID) *rel.ColumnRef { return &rel.ColumnRef{Span: at, ID: id} }

func text(at rel.Span, value string) *rel.Literal {
	return &rel.Literal{Span: at, Kind: ast.String, Value: value}
}

func null(at rel.Span) *rel.Literal { return &rel.Literal{Span: at, Kind: ast.Null} }

func operation(at rel.Span, op ast.Op, args ...rel.Expr) rel.Expr {
	if len(args) == 1 && (op == ast.OpAnd || op == ast.OpOr) {
		return args[0]
	}
	return &rel.Operation{Span: at, Op: op, Args: args}
}
