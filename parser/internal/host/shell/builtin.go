package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// builtin carries out one of the shell's own commands, and reports whether the command is one.
func (c *script) builtin(cmd command) (result outcome, ok bool) {
	switch cmd.name {
	case "exit":
		result.ends, result.exits = true, true
	case "return":
		result = c.leave(c.returns)
	case "break":
		result = c.leave(c.breaks)
	case "continue":
		result = c.leave(c.continues)
	case "[":
		result.status = new(c.testWords(cmd.args[:max(len(cmd.args)-1, 0)]))
	case "test":
		result.status = new(c.testWords(cmd.args))
	case "eval":
		result.printed = c.evalWords(cmd.args)
	case "source", ".":
		c.sourceFile(cmd)
	case "read", "unset", "mapfile", "readarray":
		c.read(cmd)
	case "getopts":
		result.status = new(c.getopts(cmd.args))
	case "shift":
		c.shift(cmd.args)
	case "set":
		if len(cmd.args) > 0 && cmd.args[0].S == "--" {
			c.setArguments(cmd.args[1:], !slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return c.env.IsUnknown(arg.S) }))
		}
		c.exportsAll = c.exportsAll || len(cmd.args) > 0 && cmd.args[0].S == "-a"
	default:
		return result, false
	}
	return result, true
}

// leave goes to the end of a function or a loop. to is nil outside one.
func (s *state) leave(to func()) outcome {
	if to != nil {
		to()
	}
	return outcome{ends: true}
}

func (c *script) evalWords(words []text.Text) text.Text {
	code := joinWords(words)
	if at := strings.Index(code.S, contentOf); at >= 0 && strings.HasPrefix(code.S, "echo") {
		return text.At(strings.Trim(code.S[at:], `"`), code.Whole()) // eval "echo \"$(cat job.sql)\""
	}
	if !c.env.IsUnknown(code.S) {
		return c.eval(code)
	}
	if c.substituting == 0 {
		c.doubtAll()
	}
	return code
}

// read sets variables to what is not known, but for a here-document read whole.
func (c *script) read(cmd command) {
	whole := cmd.input != nil && slices.ContainsFunc(cmd.args, func(t text.Text) bool { return strings.HasPrefix(t.S, "-") && strings.Contains(t.S, "d") })
	for _, arg := range cmd.args {
		switch {
		case !syntax.ValidName(arg.S):
		case whole:
			c.scope.Set(arg.S, cmd.input)
		default:
			c.scope.Set(arg.S, c.scope.Unknown(arg.S))
			c.scope.Set(arg.S + "#")
		}
	}
}

func (c *script) shift(operands []text.Text) {
	args, known := c.array("")
	count := 1
	if len(operands) > 0 {
		var err error
		count, err = strconv.Atoi(operands[0].S)
		known = known && err == nil && count >= 0
	}
	if known {
		c.setArguments(args[min(count, len(args)):], true)
	} else {
		c.setArguments(nil, false)
	}
}

// getopts takes the next option, if the script's arguments are known.
func (c *script) getopts(operands []text.Text) rundate.Test {
	if len(operands) < 2 {
		return rundate.Undecided
	}
	letters, into := operands[0].S, operands[1].S
	args, known := c.array("")
	next := 0
	if index, ok := c.scope.Get("OPTIND"); ok {
		next, _ = strconv.Atoi(index.S)
		next = max(next-1, 0)
	}
	if known && (next >= len(args) || !strings.HasPrefix(args[next].S, "-") && c.env.IsKnown(args[next].S)) {
		return rundate.Decided(false)
	}
	if !known || len(args[next].S) < 2 || args[next].S[0] != '-' || len(args[next].S) > 2 && !strings.Contains(letters, args[next].S[1:2]+":") {
		c.scope.Set(into, c.scope.Unknown(into))
		c.scope.Set("OPTARG")
		return rundate.Undecided
	}
	arg := args[next]
	value := arg.Slice(2, len(arg.S))
	if value.S == "" && strings.Contains(letters, arg.S[1:]+":") && next+1 < len(args) {
		next++
		value = args[next]
	}
	c.scope.Set(into, new(arg.Slice(1, 2)))
	c.scope.Set("OPTARG", &value)
	c.scope.Set("OPTIND", &text.Text{S: strconv.Itoa(next + 2)})
	return rundate.Decided(true)
}
