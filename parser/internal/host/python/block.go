package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// magic is the keyword of a line that is a notebook's own command.
const magic = "%"

// statement is a simple statement, or the head of a compound one with its block.
type statement struct {
	// keyword is "" for a simple statement, and is left out of code.
	keyword string
	code    pyeval.Code
	body    []*statement
	// line is the text of a magic.
	line text.Text
	// sql is the answer of showsSQL, once it is known.
	sql *bool
}

// showsSQL reports whether there is SQL, or a call that takes some, in the statement or its block.
func (s *statement) showsSQL() bool {
	if s.sql == nil {
		s.sql = new(s.keyword == magic || MayHoldSQL(s.code.String()) || slices.ContainsFunc(s.body, (*statement).showsSQL))
	}
	return *s.sql
}

var assignedMagic = dialect.NewPattern(`^\w+(?:\s*,\s*\w+)*[ \t]*=[ \t]*[!%]`)

// IsMagic reports whether a text starts with a line of IPython's own, such as !ls, %sql or x = !ls.
func IsMagic(line string) bool {
	const enough = 80
	line = line[:min(len(line), enough)]
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!") || strings.ContainsAny(line, "!%") && assignedMagic.Matches(line)
}

// LogicalLineEnd finds the end of a line, and of those that a backslash joins to it.
func LogicalLineEnd(s string, at int) int {
	end := lex.LineEnd(s, at)
	for strings.HasSuffix(s[at:end], `\`) && end < len(s) {
		end = lex.LineEnd(s, end+1)
	}
	return end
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
	enclosing := func(indent int) *statement {
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		return open[len(open)-1].owner
	}
	lost = -1
	for at := 0; at < len(src.S); at++ {
		line := strings.TrimLeft(src.S[at:], " \t")
		indent := len(src.S) - at - len(line)
		if IsMagic(line) { // a notebook's own commands
			end := LogicalLineEnd(src.S, at)
			owner := enclosing(indent)
			owner.body = append(owner.body, &statement{keyword: magic, line: src.Slice(at+indent, end)})
			at = end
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
		owner := enclosing(indent)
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
