package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// statement is a simple statement, or the head of a compound one with its block.
type statement struct {
	// keyword is "" for a simple statement, and is left out of code.
	keyword string
	code    pyeval.Code
	body    []*statement
	// sql is the answer of showsSQL, once it is known.
	sql *bool
}

// showsSQL reports whether there is SQL, or a call that takes some, in the statement or its block.
func (s *statement) showsSQL() bool {
	if s.sql == nil {
		s.sql = new(MayHoldSQL(s.code.String()) || slices.ContainsFunc(s.body, (*statement).showsSQL))
	}
	return *s.sql
}

var compound = []string{"def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally", "match", "case"}

// parse cuts source into statements, nested by their indentation. It also returns
// the offset of a bracket that is never closed, after which it is lost, or -1.
func parse(src *text.Text) (statements []*statement, lost int) {
	type level struct {
		indent int
		owner  *statement
	}
	root := &statement{}
	open := []level{{-1, root}}
	lost = -1
	for at := 0; at < len(src.S); at++ {
		line := strings.TrimLeft(src.S[at:], " \t")
		indent := len(src.S) - at - len(line)
		if strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!") { // a notebook's own commands
			at = lex.LineEnd(src.S, at)
			continue
		}
		code, end, closed := pyeval.Scan(src, at, func(rest string) bool { return rest[0] == '\n' })
		if !closed && end == len(src.S) {
			lost = at
		}
		at = end
		if len(code.Tokens) == 0 || !closed {
			continue
		}
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		owner := open[len(open)-1].owner
		if code.At(0) == "async" {
			code = code.From(1)
		}
		if colon := code.Find(":"); colon > 0 && slices.Contains(compound, code.At(0)) && code.At(1) != "=" && code.At(1) != "." {
			head := &statement{keyword: code.At(0), code: code.Cut(1, colon)}
			owner.body = append(owner.body, head)
			open, owner, code = append(open, level{indent, head}), head, code.From(colon+1)
		}
		for _, simple := range code.Split(";") {
			owner.body = append(owner.body, &statement{code: simple})
		}
	}
	return root.body, lost
}
