package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// optionGrammar says which options of a program take a value.
type optionGrammar struct {
	// short are the letters that take the rest of their word, or else the next word.
	short string
	// attached are the letters that take only the rest of their word, as mysql's -p does.
	attached string
	// switches, unless it is "", are the only letters that may stand before another in one word.
	switches string
	// long are the names that take a value after = or in the next word. They may have one dash or two.
	long []string
}

// option has a name without its dashes, or is an operand if the name is "".
type option struct {
	name  string
	value text.Text
}

func (g optionGrammar) parse(args []text.Text) (options []option) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if len(arg.S) < 2 || arg.S[0] != '-' {
			options = append(options, option{value: arg})
			continue
		}
		found, wantsNext := g.read(arg)
		if wantsNext && len(args) > 0 {
			found.value, args = args[0], args[1:]
		}
		options = append(options, found)
	}
	return options
}

// read gives the last option in a word, and reports whether its value is the next word.
func (g optionGrammar) read(arg text.Text) (found option, wantsNext bool) {
	written, _, joined := strings.Cut(arg.S, "=")
	name := strings.ReplaceAll(strings.TrimLeft(written, "-"), "_", "-")
	if isLong := slices.Contains(g.long, name); isLong || arg.S[1] == '-' {
		if joined {
			return option{name: name, value: arg.Slice(len(written)+1, len(arg.S))}, false
		}
		return option{name: cmp.Or(name, "-")}, isLong
	}
	for i := 1; i < len(arg.S); i++ {
		letter := arg.S[i : i+1]
		if takesValue := strings.Contains(g.short, letter); takesValue || strings.Contains(g.attached, letter) {
			return option{name: letter, value: arg.Slice(i+1, len(arg.S))}, takesValue && i+1 == len(arg.S)
		}
		if g.switches != "" && !strings.Contains(g.switches, letter) {
			break
		}
	}
	return option{name: arg.S}, false // switches, which keep their dash
}
