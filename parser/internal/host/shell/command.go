package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// contentOf and a path stand for the content of a file that the script did not
// write. It is the command with which Hive and MySQL would read that file.
const contentOf = "source "

// command is a simple command with its words worked out.
type command struct {
	name string
	args []text.Text
	// input is nil if nothing is fed to it.
	input *text.Text
	span  source.Span
}

func (c *script) simple(s *syntax.Stmt, call *syntax.CallExpr, piped *text.Text) (result outcome) {
	c.assign(call.Assigns, len(call.Args) > 0)
	if len(call.Args) == 0 {
		return result
	}
	c.eachValue(func() {
		if fields := c.fields(call.Args); len(fields) > 0 {
			result = c.redirect(s, c.run(fields, c.input(s, piped), c.span(call)))
		}
	})
	return result
}

// eachValue runs work for each value of its variables, unless whatever takes its output is doing that already.
func (c *script) eachValue(work func()) {
	if c.substituting > 0 {
		work()
	} else {
		c.scope.Each(work)
	}
}

// input gives what a command's redirections, or else a pipe, feed to it.
func (c *script) input(s *syntax.Stmt, piped *text.Text) *text.Text {
	for _, r := range s.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			piped = new(c.heredoc(r))
		case syntax.WordHdoc:
			piped = new(c.word(r.Word))
		case syntax.RdrIn:
			piped = new(c.content(c.word(r.Word)))
		}
	}
	return piped
}

func (c *script) heredoc(r *syntax.Redirect) text.Text {
	if r.Hdoc == nil || len(r.Hdoc.Parts) == 0 {
		return text.Text{}
	}
	if lit, ok := r.Hdoc.Parts[0].(*syntax.Lit); ok && strings.ContainsAny(c.source(r.Word), `'"\`) {
		start, _ := c.bounds(lit)
		return c.src.Slice(start, c.heredocEnd(lit))
	}
	return c.parts(r.Hdoc.Parts, escapedHeredoc)
}

// content reads a file into the script, which may then fill its own variables in.
func (c *script) content(file text.Text) text.Text {
	c.filtered[file.S] = true
	return c.file(file)
}

func (c *script) file(file text.Text) text.Text {
	if written, ok := c.written[file.S]; ok {
		return written
	}
	return text.At(contentOf+file.S, file.Whole())
}

// redirect sends what a command prints to a file, if it says so.
func (c *script) redirect(s *syntax.Stmt, result outcome) outcome {
	for _, r := range s.Redirs {
		if r.N != nil && r.N.Value != "1" || r.Op != syntax.RdrOut && r.Op != syntax.AppOut && r.Op != syntax.DplOut {
			continue
		}
		file := c.word(r.Word).S
		if r.Op == syntax.AppOut {
			result.printed = text.Join(c.written[file], result.printed)
		}
		c.env.Spend(len(result.printed.S))
		c.written[file], result.printed = result.printed, text.Text{}
	}
	return result
}

func (c *script) run(fields []text.Text, input *text.Text, span source.Span) outcome {
	cmd := command{name: path.Base(c.env.Show(fields[0].S)), args: fields[1:], input: input, span: span}
	if f := c.functions[fields[0].S]; f != nil && !f.running {
		return outcome{printed: c.call(f, cmd.args, true)}
	}
	switch cmd.name {
	case "exit", "return":
		return outcome{ends: true}
	case "eval":
		return outcome{printed: c.evalWords(cmd.args)}
	case "read", "unset", "getopts":
		c.read(cmd)
		return outcome{}
	case "shift":
		if args, ok := c.array(""); ok && len(args) > 0 {
			c.scope.Set(elementName("", len(args)-1))
			c.setArray("", args[1:])
		}
		return outcome{}
	case "sudo", "su", "nohup", "exec", "env", "command", "nice", "timeout", "docker", "docker-compose", "kubectl", "ssh", "bash", "sh", "xargs", "kerberos-run-command":
		return c.wrapped(cmd)
	}
	printed, ok := c.utility(cmd)
	if !ok {
		c.client(cmd)
		printed = text.At(c.env.Unknown("output of "+cmd.name), span)
	}
	return outcome{printed: printed}
}

func (c *script) evalWords(words []text.Text) text.Text {
	code := joinWords(words)
	if at := strings.Index(code.S, contentOf); at >= 0 && strings.HasPrefix(code.S, "echo") {
		return text.At(strings.Trim(code.S[at:], `"`), code.Whole()) // eval "echo \"$(cat job.sql)\""
	}
	if !c.env.IsUnknown(code.S) {
		return c.eval(code)
	}
	return code
}

// wrapped finds the command that another one starts.
func (c *script) wrapped(cmd command) outcome {
	foreign := slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return !strings.Contains(arg.S, " ") && isOtherEngine(path.Base(arg.S)) })
	for i, arg := range cmd.args {
		first, _, several := strings.Cut(strings.TrimSpace(arg.S), " ")
		switch isClient := clientOf(path.Base(c.env.Show(first))) != nil; {
		case several && (isClient || i > 0 && cmd.args[i-1].S == "-c" && !foreign):
			return outcome{printed: c.eval(arg)}
		case isClient && !namesClient(c.env, cmd.args[i+1:]): // in "sudo -u hive hive", the first is a user
			return c.run(cmd.args[i:], cmd.input, cmd.span)
		}
	}
	if !foreign {
		c.client(cmd) // as in sh run_sql.sh "$sql"
	}
	return outcome{printed: text.At(c.env.Unknown("output of "+cmd.name), cmd.span)}
}

func namesClient(env *vars.Env, args []text.Text) bool {
	if len(args) == 0 {
		return false
	}
	isClient := clientOf(path.Base(env.Show(args[0].S))) != nil
	return isClient && !strings.HasPrefix(args[0].S, "-") || args[0].S == "bash" || args[0].S == "sh"
}

// read sets variables to what is not known, but for a here-document read whole.
func (c *script) read(cmd command) {
	whole := cmd.input != nil && slices.ContainsFunc(cmd.args, func(t text.Text) bool { return strings.HasPrefix(t.S, "-") && strings.Contains(t.S, "d") })
	for _, arg := range cmd.args {
		if syntax.ValidName(arg.S) && whole {
			c.scope.Set(arg.S, cmd.input)
		} else if syntax.ValidName(arg.S) {
			c.scope.Set(arg.S)
		}
	}
}
