package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// utility gives what one of the common text tools prints, and reports whether the command is one.
func (c *script) utility(cmd command) (printed text.Text, ok bool) {
	operands := operandsOf(cmd)
	input := *cmp.Or(cmd.input, &text.Text{})
	switch cmd.name {
	case "echo":
		words := cmd.args
		for len(words) > 0 && len(words[0].S) > 1 && words[0].S[0] == '-' && strings.Trim(words[0].S[1:], "neE") == "" {
			words = words[1:]
		}
		printed = joinWords(words)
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
		for _, file := range operands {
			c.write(file.S, input, cmd.args[0].S == "-a")
		}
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
		return text.At(c.seq(cmd.args), cmd.span), true
	case "expr":
		return text.At(c.env.NumberText("output of expr", c.expr(cmd.args)), cmd.span), true
	case "cut":
		return c.cut(cmd, input)
	case "date", "gdate":
		return text.At(c.date(cmd.args), cmd.span), true
	}
	return printed, false
}

func operandsOf(cmd command) []text.Text {
	return slices.DeleteFunc(slices.Clone(cmd.args), func(t text.Text) bool {
		return strings.HasPrefix(t.S, "-") && !strings.Contains(t.S, " ")
	})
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
		if !strings.Contains(printed.S, "%s") || strings.Contains(printed.S, "%0") {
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

// seq prints a range of numbers.
func (c *script) seq(args []text.Text) string {
	var bounds []string
	for _, arg := range args {
		if arg.S != "-w" {
			bounds = append(bounds, arg.S)
		}
	}
	switch len(bounds) {
	case 1:
		bounds = []string{"1", "1", bounds[0]}
	case 2:
		bounds = []string{bounds[0], "1", bounds[1]}
	}
	if len(bounds) != 3 {
		return c.env.Unknown("output of seq")
	}
	width := 0
	if slices.ContainsFunc(args, func(arg text.Text) bool { return arg.S == "-w" }) {
		width = max(len(bounds[0]), len(bounds[2]))
	}
	return strings.Join(c.sequence(bounds[0], bounds[1], bounds[2], width), "\n")
}

// cut knows cut -c FROM-TO of a date.
func (c *script) cut(cmd command, input text.Text) (text.Text, bool) {
	options := optionGrammar{short: "cb"}.parse(cmd.args)
	date, isDate := c.env.DateOf(strings.TrimSpace(input.S))
	if !isDate || len(options) != 1 || options[0].name != "c" && options[0].name != "b" {
		return input, false
	}
	from, to, _ := strings.Cut(options[0].value.S, "-")
	start, startErr := strconv.Atoi(cmp.Or(from, "1"))
	end, endErr := strconv.Atoi(to)
	part, ok := rundate.Slice(date, start-1, end)
	return text.At(c.env.Date("date", part), cmd.span), ok && startErr == nil && endErr == nil
}
