package grammar

import (
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// extension has the hooks by which a dialect.Extension adds to the common grammar. Each is tried before the
// common forms at its place. One that finds nothing of its own leaves the cursor where it is, and returns false or nil.
type extension interface {
	// control reads the head or the end of a block, or a statement that it adds to the output itself.
	control(p *parser) bool
	// statement reads what follows the first word of a statement.
	statement(p *parser, verb string) ast.Statement
	// create reads what follows CREATE and the common words after it.
	create(p *parser, temporary bool) ast.Statement
	// objectWord passes over a word that may stand before TABLE or VIEW.
	objectWord(p *parser) bool
	// atOtherObject reports whether the cursor is at a kind of object that holds no rows.
	atOtherObject(p *parser) bool
	columnOption(p *parser, c *ast.ColumnDef) bool
	// tableClause reads a clause after the columns of a table or a view.
	tableClause(p *parser, t *ast.CreateTable) bool
	// alteration reads as much of one action of ALTER TABLE as bears on lineage.
	alteration(p *parser, a *ast.AlterTable) bool
	// relation reads an item of FROM, which starts at the token start.
	relation(p *parser, start int) ast.Relation
	// tableOption passes over what may follow the name or the alias of a table in FROM.
	tableOption(p *parser) bool
	// atClause reports whether the cursor is at a word that starts a clause, and so is no alias.
	atClause(p *parser) bool
	// primary reads a value that starts with a name, a bracket or a brace.
	primary(p *parser) ast.Expr
	// arguments pushes the first arguments of a call, and reports whether they are all.
	arguments(p *parser, call *ast.Call) bool
	// finishCall turns a whole call into the form that the catalogue knows.
	finishCall(p *parser, call *ast.Call)
}

var extensions = [...]extension{
	dialect.NoExtension: noExtension{},
	dialect.Streams:     streams{},
	dialect.KeyModels:   keyModels{},
	dialect.Stages:      stages{},
	dialect.NestedData:  nestedData{},
}

func (p *parser) extension() extension { return extensions[p.Dialect.Grammar.Extension] }

// has is for the places where an extension differs by a word or two, which no hook is worth.
func (p *parser) has(e dialect.Extension) bool { return p.Dialect.Grammar.Extension == e }

// noExtension adds nothing. An extension that lacks some hooks embeds it.
type noExtension struct{}

func (noExtension) control(*parser) bool                       { return false }
func (noExtension) statement(*parser, string) ast.Statement    { return nil }
func (noExtension) create(*parser, bool) ast.Statement         { return nil }
func (noExtension) objectWord(*parser) bool                    { return false }
func (noExtension) atOtherObject(*parser) bool                 { return false }
func (noExtension) columnOption(*parser, *ast.ColumnDef) bool  { return false }
func (noExtension) tableClause(*parser, *ast.CreateTable) bool { return false }
func (noExtension) alteration(*parser, *ast.AlterTable) bool   { return false }
func (noExtension) relation(*parser, int) ast.Relation         { return nil }
func (noExtension) tableOption(*parser) bool                   { return false }
func (noExtension) atClause(*parser) bool                      { return false }
func (noExtension) primary(*parser) ast.Expr                   { return nil }
func (noExtension) arguments(*parser, *ast.Call) bool          { return false }
func (noExtension) finishCall(*parser, *ast.Call)              {}
