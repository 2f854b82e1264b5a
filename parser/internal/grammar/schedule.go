package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// Schedule marks statements as ones that the engine keeps, and runs again and again, as a job that may have a name.
func Schedule(statements []ast.Statement, job ast.TableName) {
	name := strings.ToLower(strings.TrimPrefix(job.Database+"."+job.Name, "."))
	for _, statement := range statements {
		head := statement.Head()
		head.Scheduled, head.Job = true, name
	}
}

// cronJob reads SELECT cron.schedule([name,] times, command), of pg_cron, as the statements of its command. It reports whether that was there.
func (p *parser) cronJob() bool {
	const firstArgument = 5
	start := p.pos
	if !p.wordAt(start+1, "cron") || !p.wordAt(start+3, "schedule") {
		return false
	}
	command := start + firstArgument
	for p.kindAt(command) == lex.String && p.kindAt(command+1) == lex.Comma {
		command += 2
	}
	if p.kindAt(command) != lex.String || p.kindAt(command+1) != lex.RParen || p.kindAt(command+2) != lex.EOF {
		return false
	}
	job := p.parseString(command, nil)
	var name ast.TableName
	if isNamed := command == start+firstArgument+4; isNamed {
		name.Name = strings.Trim(p.textAt(start+firstArgument), "'")
	}
	Schedule(job.Statements, name)
	p.include(job)
	p.seek(command + 2)
	return true
}
