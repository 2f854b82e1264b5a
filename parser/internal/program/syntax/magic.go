package syntax

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// magicLine matches a line of IPython's own, such as !ls, %sql or x = !ls, with those that a backslash joins to it.
var magicLine = dialect.NewPattern(`(?m)^[ \t]*((?:\w+(?:[ \t]*,[ \t]*\w+)*[ \t]*=[ \t]*)?(?:![^=\n]|%%?[A-Za-z])(?:.*\\\n)*.*)`)

// maskMagics gives the source with a name of the same length in place of each such line.
func (v *pythonConverter) maskMagics() []byte {
	input := []byte(v.source)
	for _, m := range magicLine().FindAllStringSubmatchIndex(v.source, -1) {
		start, end := m[2], m[3]
		if endsOuterCode(v.source[start:end]) {
			continue
		}
		if v.magics == nil {
			v.magics = map[int32]int32{}
		}
		v.magics[int32(start)] = int32(end)
		copy(input[start:end], strings.Repeat("_", end-start))
	}
	return input
}

// endsOuterCode is true for a line that closes a string or a bracket which it did not open, and so is part of something else.
func endsOuterCode(line string) bool {
	return strings.Count(line, `"""`)%2 == 1 || strings.Count(line, "'''")%2 == 1 || strings.Count(line, ")") > strings.Count(line, "(")
}
