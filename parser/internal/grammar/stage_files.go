package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file reads the files in Snowflake's stages.

func (p *parser) atStage() bool {
	return p.kind == lex.Variable && p.src[p.tokens[p.pos].Start] == '@'
}

// stagePath reads @db.schema.stage/folder or a URL. A stage is known by its last name, so that each way to qualify it gives one path.
func (p *parser) stagePath() string {
	written := p.textAt(p.pos)
	if p.atStage() {
		p.next()
	} else {
		written = p.path()
	}
	stage, isStage := strings.CutPrefix(written, "@")
	if !isStage {
		return written
	}
	stage, folder, _ := strings.Cut(strings.ReplaceAll(stage, `"`, ""), "/")
	parts := splitName(Fold(stage))
	return strings.TrimSuffix("stage://stage/"+parts[len(parts)-1]+"/"+folder, "/")
}

// stagedFiles reads a stage in FROM, with its options.
func (p *parser) stagedFiles(start int) ast.Relation {
	name := catalog.PathName("", p.stagePath())
	if p.kind == lex.LParen && p.peek(2) == lex.FatArrow {
		p.skipGroup()
	}
	files := &ast.FileRead{Name: ast.TableName{Span: p.since(start), Database: name.Database, Name: name.Table}, Layout: location.Opaque}
	p.tables = append(p.tables, files.Name)
	return p.finishTableFunction(start, &ast.TableFunction{Call: p.plainCall(start, "read_files"), Files: files})
}

// copyStaged reads COPY INTO, in either direction.
func (p *parser) copyStaged() ast.Statement {
	if p.atWords("files") {
		return p.inert()
	}
	p.expect(lex.Into)
	arm, files := &ast.InsertArm{}, &ast.CreateTable{}
	if p.atStage() || p.kind == lex.String {
		arm.Directory = p.stagePath()
	} else {
		arm.Table = new(p.tableName())
		if p.kind == lex.LParen {
			arm.Columns = p.identList()
		}
	}
	switch {
	case !p.accept(lex.From) && arm.Table != nil:
		files.Location = "stage://stage/%" + arm.Table.Name
	case p.kind == lex.LParen && p.opensQuery(p.pos):
		arm.Query = p.parenQuery()
	case arm.Table == nil:
		arm.Query = p.wholeTable()
		arm.Query.Body.(*ast.Select).From.(*ast.Table).Unaliased = true
	default:
		p.oneOrSeveral(func() { files.Location = p.stagePath() })
	}
	for p.kind != lex.EOF {
		switch {
		case p.words("partition by"):
			p.constantExpr()
		case p.peek(1) == lex.Eq:
			p.property(files)
		case !p.accept(lex.Comma):
			p.expectWords("header")
		}
	}
	if arm.Query == nil {
		return &ast.Load{Header: p.header(), Table: *arm.Table, Columns: arm.Columns, Path: files.Location, Layout: files.Layout}
	}
	arm.Span, arm.Layout = p.since(p.first), files.Layout
	return &ast.Insert{Header: p.header(), Arms: []*ast.InsertArm{arm}}
}
