package shell

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// commentedOption matches comments that come between a continued line and an option.
var commentedOption = dialect.NewPattern(`\\\n((?:[ \t]*#.*\n)+)[ \t]*--?[A-Za-z]`)

// withoutCommentedOptions reads a command that has one of its lines commented out as its author means it.
// The shell would end the command at the comment, and fail on the next option, so the script cannot stay as it is.
func withoutCommentedOptions(code text.Text) text.Text {
	if !strings.Contains(code.S, "\\\n") {
		return code
	}
	matches := commentedOption().FindAllStringSubmatchIndex(code.S, -1)
	if matches == nil {
		return code
	}
	var b text.Builder
	done := 0
	for _, m := range matches {
		b.Copy(&code, done, m[2])
		done = m[3]
	}
	b.Copy(&code, done, len(code.S))
	return b.Text()
}
