package assemble

import (
	"slices"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
)

// lower puts the statements of a DataFrame in the place of the SQL that stands for one of its ends.
// It reports false if the piece is another file's, and leaves nothing here.
func (r *reading) lower(out *grammar.Output, piece *host.Piece) bool {
	var lowered []ast.Statement
	for _, statement := range out.Statements {
		for _, made := range piece.Lower(statement, r.changed) {
			if piece.Inherited && !ast.ChangesSession(made) {
				continue
			}
			if gap, isGap := made.(*ast.Failed); isGap && made != statement {
				r.Diagnostics = append(r.Diagnostics, source.Diagnostic{Severity: source.Warning, Code: gap.Code, Span: gap.Span, Message: gap.Message})
			}
			lowered = append(lowered, made)
		}
	}
	out.Statements = lowered
	return lowered != nil || !piece.Inherited
}

// noteChanges looks at the statements from a position on.
func (r *reading) noteChanges(from int) {
	for _, statement := range r.Statements[from:] {
		if ast.ChangesSession(statement) {
			r.changed = statement
		}
	}
}

// probe is the session of a connection, as far as a program has got.
type probe struct {
	reading
	prober ast.Prober
	// pieces counts those of the file that have been looked at.
	pieces int
}

// rereader reads a program again with the columns of its tables. A scan asks for that at
// each of its stages, and most often with the same tables, so the latest reading is kept.
type rereader struct {
	in      Input
	lock    sync.Mutex
	probers ast.Probers
	script  *ast.Script
}

func (r *rereader) read(probers ast.Probers) *ast.Script {
	r.lock.Lock()
	earlier, script := r.probers, r.script
	r.lock.Unlock()
	if script != nil && probers.Repeat(earlier) {
		return script
	}
	script = scriptWith(r.in, probers)
	script.Recycle = nil // later stages share the script, and through its parser this would keep the whole interpreter alive
	r.lock.Lock()
	r.probers, r.script = probers, script
	r.lock.Unlock()
	return script
}

// shapes makes host.Found.Shape. Without a catalog, it notes that the file must be read again with one.
func (a *assembler) shapes() func(*host.Connection, *ast.Frame) ast.Shape {
	probes := map[*host.Connection]*probe{}
	return func(c *host.Connection, frame *ast.Frame) ast.Shape {
		if a.probers == nil {
			a.script.Reread = (&rereader{in: a.Input}).read
			return ast.Shape{Open: true}
		}
		p := probes[c]
		if p == nil {
			p = &probe{reading: reading{dialect: dialect.Of(c.Dialect), session: a.env.NewSession()}}
			p.prober = a.probers.Open(&ast.Unit{Dialect: c.Dialect, Database: grammar.Fold(c.Database), HasFrames: true})
			probes[c] = p
		}
		var fresh []host.Piece
		for _, piece := range a.found.Pieces[min(p.pieces, len(a.found.Pieces)):] {
			if piece.Connection == c {
				fresh = append(fresh, *piece)
			}
		}
		done := len(p.Statements)
		a.readOn(&p.reading, fresh, true)
		p.pieces = len(a.found.Pieces)
		p.prober.Run(slices.Clone(p.Statements[done:]))
		return p.prober.Shape(frame)
	}
}
