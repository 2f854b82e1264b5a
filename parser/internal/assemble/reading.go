package assemble

import (
	"slices"
	"sort"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/querylog"
	"github.com/bloodline-sql/bloodline/parser/internal/mysql"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
)

// codeNotSQL is for a string that looked like SQL, and turned out not to be SQL that we read.
const codeNotSQL = "unrecognised-sql"

// reading is what one dialect makes of the pieces of a connection.
type reading struct {
	grammar.Output
	dialect  *dialect.Spec
	session  *vars.Session
	unbound  []ast.Unbound
	failures int
	// changed is the last statement that has changed the session.
	changed ast.Statement
	// blocks counts the blocks so far, beside the main one.
	blocks ast.Block
}

// bestReading reads pieces in the dialect of their engine, or else the configured one, or else the one that fits.
func (a *assembler) bestReading(engine ast.Dialect, pieces []host.Piece) *reading {
	if own := dialect.Of(a.Dialect); engine != "" && own.Clients.Protocol == engine { // the client may be talking to either
		return a.better(a.read(own, pieces), []*dialect.Spec{dialect.Of(engine)}, pieces)
	}
	if engine != "" {
		return a.read(dialect.Of(engine), pieces)
	}
	if a.Dialect == "" {
		if shown := wouldBeMisread(pieces); shown != nil {
			return a.better(a.read(shown, pieces), []*dialect.Spec{dialect.Default}, pieces)
		}
	}
	first := a.read(dialect.Of(a.Dialect), pieces)
	if !slices.ContainsFunc(first.Diagnostics, mayFitAnotherDialect) {
		return first
	}
	best := a.better(first, fallbacks(first.dialect, pieces), pieces)
	if a.Dialect == "" {
		return best
	}
	for i, d := range first.Diagnostics {
		if best.failures == 0 && d.Fails() {
			first.Diagnostics[i].Help = source.HelpOtherDialect + best.dialect.Title + "; say so with --dialect, or under overrides in bloodline.yaml"
		}
	}
	return first
}

// fallbacks lists the dialects to try on pieces that one cannot read: first any of which they are typical.
func fallbacks(failed *dialect.Spec, pieces []host.Piece) []*dialect.Spec {
	typical := dialect.Detect(func(spec *dialect.Spec) bool {
		return spec.Family != failed.Family && slices.ContainsFunc(pieces, func(p host.Piece) bool { return spec.Clues.Typical.Matches(p.Text.S) })
	})
	if typical == nil {
		return failed.Fallbacks()
	}
	return append([]*dialect.Spec{typical}, failed.Fallbacks()...)
}

// mayFitAnotherDialect is false for a limit, and for full-width punctuation: a dialect
// with wide names would take "a，b" for one name, which is no reason to choose it.
func mayFitAnotherDialect(d source.Diagnostic) bool {
	return d.Code != source.CodeLimit && d.Help != grammar.HelpASCII
}

// better tries other dialects for as long as there are failures, and returns the first reading with the fewest.
func (a *assembler) better(first *reading, others []*dialect.Spec, pieces []host.Piece) *reading {
	best := first
	for _, other := range others {
		if best.failures == 0 || other == first.dialect {
			continue
		}
		if next := a.read(other, pieces); next.failures < best.failures {
			best = next
		}
	}
	return best
}

// wouldBeMisread finds a dialect whose syntax the pieces hold, and the default dialect would accept with another meaning.
func wouldBeMisread(pieces []host.Piece) *dialect.Spec {
	return dialect.Detect(func(spec *dialect.Spec) bool {
		return slices.ContainsFunc(pieces, func(p host.Piece) bool { return spec.Clues.WouldBeMisread(p.Text.S) })
	})
}

var parsers = [...]func(grammar.Input) grammar.Output{
	dialect.CommonParser: grammar.Parse,
	dialect.TiDBParser:   mysql.Parse,
}

func (a *assembler) read(spec *dialect.Spec, pieces []host.Piece) *reading {
	r := &reading{dialect: spec, session: a.env.NewSession()}
	a.readOn(r, pieces, false)
	return r
}

// readOn adds some pieces to a reading. moreFollow is true if others may be added later.
func (a *assembler) readOn(r *reading, pieces []host.Piece, moreFollow bool) {
	spec, session := r.dialect, r.session
	for i, piece := range pieces {
		session.Passed = piece.Values
		if spec.Lexing.Ampersands && !piece.Rendered {
			piece.Text = session.WithoutAmpersands(piece.Text, spec.Lexing)
		}
		if !piece.Rendered {
			piece.Text = vars.WithoutAtSigns(piece.Text, spec.Lexing)
		}
		expansion := session.Verbatim(&piece.Text)
		if !piece.Rendered {
			expansion.Expand(spec.Lexing, i+1 < len(pieces) || moreFollow)
		}
		in := grammar.Input{Text: expansion.Text, Holes: session.Holes, Dialect: spec, Parameter: expansion.Parameter}
		out := parsers[spec.Grammar.Parser](in)
		a.script.Recycle = out.Recycle // of several, one is enough
		r.add(out, expansion, &piece)
	}
}

func (r *reading) add(out grammar.Output, expansion *vars.Expansion, piece *host.Piece) {
	defer r.noteChanges(len(r.Statements))
	if piece.Transfer {
		for _, statement := range out.Statements {
			markForeign(statement.Mentions())
		}
	}
	if piece.Lower != nil && !r.lower(&out, piece) {
		return
	}
	if piece.Inherited { // its own file reports its faults
		r.Statements = append(r.Statements, slices.DeleteFunc(out.Statements, func(s ast.Statement) bool {
			_, failed := s.(*ast.Failed)
			return failed
		})...)
		return
	}
	failures := 0
	for i, d := range out.Diagnostics {
		if !d.Fails() {
			continue
		}
		failures++
		if piece.Doubtful && d.Code != source.CodeLimit {
			out.Diagnostics[i].Severity, out.Diagnostics[i].Code = source.Warning, codeNotSQL
			out.Diagnostics[i].Message = "this text looks like SQL but cannot be read: " + d.Message
		}
	}
	for i, statement := range out.Statements {
		if piece.Logged {
			out.Statements[i] = querylog.AsHistory(statement, piece.Connection.User)
		}
		if failed, ok := statement.(*ast.Failed); ok && piece.Doubtful && failed.Code == source.CodeSyntax {
			failed.Code = codeNotSQL
		}
	}
	for _, fault := range expansion.Faults {
		if i := statementAt(out.Statements, fault.Span); i >= 0 {
			s := out.Statements[i]
			out.Statements[i] = &ast.Failed{Header: ast.Header{Span: s.Range(), Tables: s.Mentions()}, Code: fault.Code, Message: fault.Message, AnyTable: true}
		}
	}
	for _, use := range expansion.Unbound {
		// A variable in a setting or in the path of a jar has no bearing on lineage.
		if i := statementAt(out.Statements, use.Span); i < 0 || !isSetting(out.Statements[i]) {
			r.unbound = append(r.unbound, use)
		}
	}
	r.numberBlocks(out, piece)
	for _, statement := range out.Statements {
		statement.Head().Task, statement.Head().Way = piece.Task, piece.Way
	}
	r.failures += failures
	r.Diagnostics = append(append(r.Diagnostics, out.Diagnostics...), expansion.Faults...)
	if r.Statements == nil {
		r.Statements = out.Statements
	} else {
		r.Statements = append(r.Statements, out.Statements...)
	}
}

// numberBlocks says which of a piece's statements run together.
func (r *reading) numberBlocks(out grammar.Output, piece *host.Piece) {
	next := func() ast.Block {
		r.blocks++
		return ast.FirstBranch + r.blocks
	}
	block, branches := ast.MainBlock, out.Branches
	switch {
	case piece.Sure:
	case piece.Lower != nil: // it stands alone, and a number would only keep the rounds of a retry from being seen as one
		block = ast.UnknownBlock
	default:
		block = next()
	}
	for i, statement := range out.Statements {
		for len(branches) > 0 && branches[0] <= i {
			block, branches = next(), branches[1:]
		}
		statement.Head().Block = block
	}
}

func markForeign(names []ast.TableName) {
	for i := range names {
		names[i].Foreign = names[i].Catalog != ""
	}
}

// statementAt finds the statement that holds a span, or returns -1.
func statementAt(statements []ast.Statement, span source.Span) int {
	holds := func(s ast.Statement) bool { return s.Range().Start <= span.Start && span.End <= s.Range().End }
	i := sort.Search(len(statements), func(i int) bool { return statements[i].Range().End >= span.End })
	if i < len(statements) && holds(statements[i]) {
		return i
	}
	// A host may put its statements together out of order, but not many of them.
	const few = 1000
	return slices.IndexFunc(statements[:min(len(statements), few)], holds)
}

func isSetting(statement ast.Statement) bool {
	switch statement.(type) {
	case *ast.Set, *ast.Inert:
		return true
	}
	return false
}
