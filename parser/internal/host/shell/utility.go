package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// utility gives what one of the common text tools prints, and reports whether the command is one.
func (c *script) utility(cmd command) (printed text.Text, ok bool) {
	operands := slices.DeleteFunc(slices.Clone(cmd.args), func(t text.Text) bool {
		return strings.HasPrefix(t.S, "-") && !strings.Contains(t.S, " ")
	})
	input := *cmp.Or(cmd.input, &text.Text{})
	switch cmd.name {
	case "echo":
		printed = joinWords(operands)
		if len(cmd.args) > 0 && cmd.args[0].S == "-e" {
			printed = withLineBreaks(printed)
		}
		return text.Join(printed, text.At("\n", printed.Span(int32(len(printed.S)), int32(len(printed.S))))), true
	case "printf":
		return c.printf(cmd), true
	case "cat":
		for _, file := range operands {
			input = text.Join(input, c.content(file))
		}
		return input, true
	case "tee":
		return input, true
	case "envsubst":
		return c.env.Substitute(&input, func(name string) (text.Text, bool) {
			value, ok := c.scope.Get(name)
			return *cmp.Or(value, &text.Text{}), ok
		}), true
	case "sed":
		return c.sed(cmd, operands), true
	case "tr":
		if len(cmd.args) == 2 && cmd.args[0].S == "-d" && len(cmd.args[1].S) == 1 {
			return c.replaceAll(input, cmd.args[1].S, text.Text{}), true
		}
	case "seq":
		if len(operands) == 2 && len(cmd.args) == 2 {
			return text.At(strings.Join(c.sequence(operands[0].S, operands[1].S), "\n"), cmd.span), true
		}
	case "date", "gdate":
		return text.At(c.date(cmd.args), cmd.span), true
	}
	return printed, false
}

func withLineBreaks(t text.Text) text.Text { return t.Replace(`\n`, text.Text{S: "\n"}, -1) }

// printf knows %s and %d.
func (c *script) printf(cmd command) text.Text {
	args, into := cmd.args, ""
	if len(args) > 1 && args[0].S == "-v" {
		args, into = args[2:], args[1].S
	}
	if len(args) == 0 {
		return text.Text{}
	}
	printed := withLineBreaks(args[0])
	printed = printed.Replace("%d", text.Text{S: "%s"}, -1)
	for _, arg := range args[1:] {
		c.env.Spend(len(printed.S))
		if !strings.Contains(printed.S, "%s") {
			printed = text.At(c.env.Unknown("output of printf"), cmd.span)
			break
		}
		printed = printed.Replace("%s", arg, 1)
	}
	if into == "" {
		return printed
	}
	c.set(into, func() text.Text { return printed })
	return text.Text{}
}

// sed knows substitutions of plain text. A file passes through, to be read where it lies.
func (c *script) sed(cmd command, operands []text.Text) text.Text {
	input := cmd.input
	if n := len(operands); input == nil && n > 1 {
		input, operands = new(c.content(operands[n-1])), operands[:n-1]
	}
	unknown := text.At(c.env.Unknown("output of sed"), cmd.span)
	if input == nil {
		return unknown
	}
	result := *input
	for _, program := range operands {
		parts := strings.Split(program.S, program.S[min(1, len(program.S)):min(2, len(program.S))])
		if len(parts) != 4 || parts[0] != "s" {
			return unknown
		}
		old := strings.ReplaceAll(parts[1], `\`, "")
		switch {
		case strings.HasPrefix(result.S, contentOf):
			if name := strings.Trim(c.env.Show(old), "${}"); name != old {
				c.set(name, func() text.Text { return text.At(parts[2], program.Whole()) })
			}
		case strings.ContainsAny(old, "*[^") || old == "":
			return unknown
		default:
			result = c.replaceAll(result, old, text.At(parts[2], program.Whole()))
		}
	}
	return result
}

func (c *script) replaceAll(t text.Text, old string, replacement text.Text) text.Text {
	date, isDate := c.env.DateOf(strings.TrimSpace(t.S))
	if changed, ok := rundate.Replace(date, old, replacement.S, -1); isDate && ok {
		return text.At(c.env.Date("date", changed), t.Whole())
	}
	if isDate || vars.MayCutMark(t.S, old) {
		return text.At(c.env.Unknown("output of date"), t.Whole())
	}
	c.env.Spend(len(t.S) + strings.Count(t.S, old)*(len(replacement.S)+vars.StepCost))
	return t.Replace(old, replacement, -1)
}

// date gives the mark for what the command date prints.
func (c *script) date(args []text.Text) string {
	var format, when string
	for i := 0; i < len(args); i++ {
		switch arg := args[i].S; {
		case strings.HasPrefix(arg, "+"):
			format = arg[1:]
		case arg == "-I" || arg == "--iso-8601":
			format = "%F"
		case (arg == "-d" || arg == "--date") && i+1 < len(args):
			i++
			when = args[i].S
		case strings.HasPrefix(arg, "-d"), strings.HasPrefix(arg, "--date="):
			when = strings.TrimPrefix(strings.TrimPrefix(arg, "--date="), "-d")
		case strings.HasPrefix(arg, "-v") && len(arg) > 3: // BSD: -v-1d
			when += arg[2:len(arg)-1] + cmp.Or(map[byte]string{'d': "day", 'w': "week", 'm': "month", 'y': "year", 'H': "hour"}[arg[len(arg)-1]], "?")
		case arg != "-u" && arg != "--utc":
			return c.env.Unknown("output of date")
		}
	}
	date, known := c.moment(when)
	pattern, ok := datefmt.FromStrftime(format)
	if !known || !ok {
		return c.env.Unknown("output of date")
	}
	date.Pattern = pattern
	return c.env.Date("date", date)
}

// moment reads the argument of date -d, which may hold one date that is itself relative.
func (c *script) moment(when string) (date ast.RunDate, ok bool) {
	var relative strings.Builder
	based := false
	for _, part := range c.env.Split(when) {
		switch {
		case part.Variable == "":
			relative.WriteString(part.Text)
		case part.RunDate == nil || based || !datefmt.IsWholeDate(part.RunDate.Pattern):
			return date, false
		default:
			date, based = *part.RunDate, true
		}
	}
	months, days, ok := rundate.Relative(relative.String())
	if !ok {
		return date, false
	}
	return rundate.Shift(date, months, days)
}
