package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file has the statements that give other names to all the tables of a schema.

// copiesSchema copies any table of one schema to any of another, since which there are is only known when it runs.
// Their columns go by name. Between whole databases, it leaves a gap.
func (p *parser) copiesSchema(from, to ast.TableName, isSchema bool) {
	anyTableOf := func(name ast.TableName) ast.TableName {
		if isSchema {
			return ast.TableName{Span: name.Span, Catalog: name.Database, Database: name.Name, Name: "${table}"}
		}
		return ast.TableName{Span: name.Span, Catalog: name.Name, Database: "${schema}", Name: "${table}"}
	}
	from, to = anyTableOf(from), anyTableOf(to)
	header := ast.Header{Span: p.since(p.first), Tables: []ast.TableName{from, to}}
	if isSchema {
		p.Statements = append(p.Statements, &ast.CopyTable{Header: header, From: from, To: &to})
		return
	}
	const message = "this copies every table of a database, and they are not followed one by one"
	p.Diagnostics = append(p.Diagnostics, source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Span: header.Span, Message: message})
	p.Statements = append(p.Statements, &ast.Failed{Header: header, Code: source.CodeDynamicSQL, Message: message, Targets: []ast.TableName{to}})
}

// renameSchema reads the new name after ALTER SCHEMA ... RENAME.
func (p *parser) renameSchema(name ast.TableName) ast.Statement {
	renamed := p.routineName()
	renamed.Database = name.Database
	p.copiesSchema(name, renamed, true)
	return p.renamedDatabase(name, renamed)
}

func (p *parser) renamedDatabase(name, renamed ast.TableName) *ast.Inert {
	inert := p.inert()
	inert.Catalog, inert.Database, inert.RenamedTo = name.Database, name.Name, renamed.Name
	return inert
}

// aboutCatalog passes over the rest of a statement that creates, alters or drops a catalog.
func (p *parser) aboutCatalog(name ast.TableName, renamedTo string) *ast.Inert {
	inert := p.inert()
	inert.Catalog, inert.RenamedTo = name.Name, renamedTo
	return inert
}

// importSchema reads what follows IMPORT FOREIGN SCHEMA. The remote one is taken for the repository's of that name.
func (p *parser) importSchema() ast.Statement {
	remote := p.routineName()
	for p.kind != lex.EOF && !p.accept(lex.Into) {
		p.next()
	}
	local := p.routineName()
	if local.Name != remote.Name {
		p.copiesSchema(remote, local, true)
	}
	return p.inert()
}

// externalSchema reads the rest of Redshift's CREATE EXTERNAL SCHEMA, which is another name for a database or a schema elsewhere.
func (p *parser) externalSchema(local ast.TableName) ast.Statement {
	start, remote := p.pos, local
	for p.kind != lex.EOF {
		if p.peek(1) == lex.String && p.words("database", "schema") {
			remote.Name = strings.ToLower(p.stringValue())
		} else {
			p.next()
		}
	}
	p.seek(start)
	if remote.Name != local.Name {
		p.copiesSchema(remote, local, true)
	}
	inert := p.inert()
	inert.Database = local.Name
	return inert
}
