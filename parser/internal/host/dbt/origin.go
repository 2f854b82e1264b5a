package dbt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// All that a macro or an ephemeral model writes is placed at the model's tag, since a span is in one file.
// This file finds the line that a diagnostic at such a tag is about.

// Origins makes the Origin of a model's file.
func Origins(run ast.Invocation) func(source.Diagnostic) string {
	return func(d source.Diagnostic) string {
		for _, statement := range run.Compiled.Statements {
			if statement.Origins == nil {
				continue
			}
			offset := offsetOfName(&statement, d)
			if d.Code == source.CodeSyntax {
				offset = offsetOfFault(&statement, d, dialect.Of(run.Dialect))
			}
			if origin := statement.OriginAt(offset); origin.File != "" {
				return "this is written at " + origin.File + ":" + strconv.Itoa(origin.Line)
			}
		}
		return ""
	}
}

var nameInMessage = dialect.NewPattern(`"([^"]+)"`)

// offsetOfName finds the first use, in what the tag of a diagnostic has written, of the name that it quotes. It gives -1 for none.
func offsetOfName(statement *ast.Rendering, d source.Diagnostic) int {
	name := nameInMessage().FindStringSubmatch(d.Message)
	if name == nil {
		return -1
	}
	start := 0
	for part, at := range statement.Parts {
		if part.Variable != "" {
			continue
		}
		if at.Start == d.Span.Start && hasWord(part.Text, name[1]) {
			return start
		}
		start += len(part.Text)
	}
	return -1
}

func hasWord(s, word string) bool {
	words := strings.FieldsFunc(s, func(r rune) bool { return r < 0x80 && !lex.IsWordByte(byte(r)) })
	last := word[strings.LastIndexByte(word, '.')+1:]
	return slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(other, last) })
}

// offsetOfFault parses a statement by itself, and gives the offset in its text of the same syntax error, or -1.
func offsetOfFault(statement *ast.Rendering, d source.Diagnostic, spec *dialect.Spec) int {
	var sql text.Builder
	var start int32
	for part := range statement.Parts {
		if part.Variable != "" {
			sql.Put("unknown", source.Span{Start: start, End: start})
			continue
		}
		sql.Put(part.Text, source.Span{Start: start, End: start})
		start += int32(len(part.Text))
	}
	for _, fault := range grammar.Parse(grammar.Input{Text: sql.Text(), Dialect: spec}).Diagnostics {
		if fault.Message == d.Message {
			return int(fault.Span.Start)
		}
	}
	return -1
}
