package grammar

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file follows the rows that psql or COPY sends to a file, a program or variables.

// sendCommand splits a command that ends a query into its name and its argument, past any options in parentheses.
var sendCommand = dialect.NewPattern(`^\\(\w+)\s*(?:\([^)]*\))?\s*(.*)`)

// sentByPsql applies the command that ends a statement, at the cursor, or else the last \o.
func (p *parser) sentByPsql(statement ast.Statement) ast.Statement {
	var command, argument string
	if at := int(p.tokens[p.pos].Start); strings.HasPrefix(p.src[at:], `\g`) {
		parts := sendCommand().FindStringSubmatch(p.src[at:lex.LineEnd(p.src, at)])
		command, argument = parts[1], strings.TrimSpace(parts[2])
	}
	query, isQuery := statement.(*ast.QueryStatement)
	switch {
	case command == "gexec":
		p.dynamic("psql runs the result of this query as SQL", "")
	case command == "gset" && isQuery:
		return p.psqlVariables(query.Query, argument)
	case command == "gset" && statement.Head().Returning != nil:
		p.Statements = append(p.Statements, statement)
		return p.psqlVariables(statement.Head().Returning, argument)
	case isQuery:
		query.Output = cmp.Or(outputOf(argument), p.output)
	}
	return statement
}

// psqlVariables makes the assignment of \gset, which names each variable for its column.
func (p *parser) psqlVariables(query *ast.Query, prefix string) ast.Statement {
	assign := &ast.Assign{Header: p.header(), Query: query}
	block, isSelect := query.Body.(*ast.Select)
	if !isSelect {
		p.dynamic("psql puts this result in variables whose names are not known", "")
	}
	for _, item := range block.Items {
		name := ""
		switch e := item.Expr.(type) {
		case *ast.Star:
			p.dynamic("psql puts this result in variables whose names are not known", "name the columns")
		case *ast.ColumnRef:
			name = e.Parts[len(e.Parts)-1].Name
		case *ast.Call:
			name = e.Name
		}
		if len(item.Aliases) > 0 {
			name = item.Aliases[0].Name
		}
		assign.Names = append(assign.Names, ast.ClientVariable(strings.ToLower(prefix)+name))
	}
	return assign
}

// outputOf reads the argument of \o or \g: a file, or a bar and a program. It gives nil for none.
func outputOf(argument string) *ast.Output {
	argument = strings.TrimSpace(argument)
	if program, piped := strings.CutPrefix(argument, "|"); piped {
		file, layout := fileOfProgram(program, true)
		return &ast.Output{Path: file, Layout: layout}
	}
	file := strings.Trim(argument, "'; ")
	if file == "" || strings.HasPrefix(file, "/dev/") || strings.HasPrefix(file, "-") {
		return nil
	}
	if name, isVariable := strings.CutPrefix(file, ":"); isVariable {
		file = "${" + strings.Trim(name, `'"`) + "}"
	}
	return &ast.Output{Path: file}
}

// copyingPrograms leave each value in its column.
var copyingPrograms = strings.Fields("cat tee gzip gunzip zcat pigz bzip2 bzcat xz xzcat zstd zstdcat head tail iconv aws gsutil curl wget hdfs hadoop")

// fileOfProgram finds the file that a command of the shell reads or writes. If it names none or several, that may be any.
func fileOfProgram(command string, writes bool) (file string, layout ast.Layout) {
	var files []string
	for step := range strings.SplitSeq(command, "|") {
		words := strings.Fields(strings.NewReplacer(">", " ", "<", " ", `"`, "", "'", "").Replace(step))
		if len(words) == 0 {
			continue
		}
		if !slices.Contains(copyingPrograms, path.Base(words[0])) {
			layout = location.Opaque
		}
		for _, word := range words[1:] {
			if strings.ContainsAny(word, "/.") && !strings.HasPrefix(word, "-") {
				files = append(files, word)
			}
		}
	}
	last := command[strings.LastIndexByte(command, '|')+1:]
	switch {
	case len(files) == 1, len(files) > 1 && writes && strings.Contains(last, ">"):
		return location.WithoutCredentials(files[len(files)-1]), layout
	default:
		return "${program}", location.Opaque
	}
}
