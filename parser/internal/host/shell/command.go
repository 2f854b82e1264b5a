package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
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
	if len(call.Args) == 0 {
		c.assign(call.Assigns, false)
		return result
	}
	ends := true
	c.eachValue(func() {
		fields := c.words(call.Args)
		for _, a := range call.Assigns {
			if a.Name != nil {
				defer c.export(a.Name.Value, c.word(a.Value))()
			}
		}
		if len(fields) > 0 {
			result = c.redirect(s, c.run(fields, c.input(s, piped), c.span(call)))
		}
		ends = ends && result.ends
	})
	result.ends = ends
	return result
}

// words is fields, but keeps each argument of a test whole, as whoever left out the quotes meant it.
func (c *script) words(args []*syntax.Word) (words []text.Text) {
	if name := args[0].Lit(); name != "[" && name != "test" {
		return c.fields(args)
	}
	for _, arg := range args {
		words = append(words, c.word(arg))
	}
	return words
}

// export gives one command a variable, and returns the function that takes it back.
func (s *state) export(name string, value text.Text) (restore func()) {
	wasExported, restoreValue := s.exported[name], s.scope.Save(name)
	s.exported[name] = true
	s.scope.Set(name, &value)
	return func() {
		s.exported[name] = wasExported
		restoreValue()
	}
}

// eachValue runs work for each value of its variables, unless whatever takes its output or its status is doing that already.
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
			file := c.word(r.Word)
			piped = new(c.content(file))
			c.printed = append(c.printed, c.savedIn(file.S)...)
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
	if written := c.written[file.S]; written != nil {
		written.read = true
		return written.Text
	}
	return text.At(contentOf+file.S, file.Whole())
}

// redirect sends what a command prints to a file, if it says so.
func (c *script) redirect(s *syntax.Stmt, result outcome) outcome {
	for _, r := range s.Redirs {
		descriptor := "1"
		if r.N != nil {
			descriptor = r.N.Value
		}
		opens := isBareExec(s)
		if !slices.Contains(outputOperators, r.Op) || descriptor != "1" && !opens {
			continue
		}
		file := c.word(r.Word).S
		target := file
		if r.Op == syntax.DplOut {
			target = c.descriptors[file]
		}
		if opens {
			c.descriptors[descriptor] = target
			continue
		}
		c.write(file, result.printed, r.Op == syntax.AppOut || r.Op == syntax.AppAll)
		if target != "" {
			c.redirectResults(target)
		}
		result.printed = text.Text{}
	}
	return result
}

var outputOperators = []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.DplOut, syntax.RdrAll, syntax.AppAll}

// isBareExec reports whether a statement only opens files for the rest of the script.
func isBareExec(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
}

// processFile runs the commands of <(...) or >(...), and gives the file that stands for them.
func (c *script) processFile(p *syntax.ProcSubst) string {
	file := "/dev/fd/" + strconv.Itoa(int(p.Pos().Offset()))
	outer := c.looped
	if p.Op == syntax.CmdOut {
		c.looped = slices.Concat(outer, c.printed[c.taken:])
	}
	defer func() { c.looped = outer }()
	defer c.takeResults()()
	printed := c.subshell(func() outcome { return c.block(p.Stmts) }).printed
	c.written[file] = &writtenFile{Text: printed, read: true}
	c.redirectResults(file)
	return file
}

// writtenFile is a file that the script has filled.
type writtenFile struct {
	text.Text
	read bool
}

func (s *state) write(file string, content text.Text, appends bool) {
	var b text.Builder
	old := s.written[file]
	switch {
	case old == nil:
	case appends:
		b.Append(old.Text)
	case !old.read && host.LooksLikeSQL(old.S): // another branch has written it, and may be the one that runs
		b.Append(old.Text)
		b.Put("\n;\n", content.Span(0, 0))
	}
	b.Append(s.env.Restrict(content))
	s.env.Spend(b.Cost())
	s.written[file] = &writtenFile{Text: b.Text()}
}

func (c *script) run(fields []text.Text, input *text.Text, span source.Span) outcome {
	cmd := command{name: c.nameOf(fields[0].S), args: fields[1:], input: input, span: span}
	if f := c.functions[fields[0].S]; f != nil && !f.running {
		return c.call(f, cmd.args, true)
	}
	if result, ok := c.builtin(cmd); ok {
		return result
	}
	if clientOf(cmd.name) == nil && (!launchers.Matches(cmd.name) || strings.HasPrefix(cmd.name, "python")) {
		c.passResults(cmd)
	}
	if printed, ok := c.utility(cmd); ok {
		return outcome{printed: printed}
	}
	switch tool := transfer.ToolOf(cmd.name); {
	case tool != transfer.None:
		c.transfer(tool, cmd)
	case launchers.Matches(cmd.name):
		return c.launched(cmd)
	case clientOf(cmd.name) == nil && (isScript(cmd.name) || strings.HasPrefix(fields[0].S, "./")):
		return c.start(fields[0], cmd)
	default:
		c.client(cmd)
	}
	return c.unknownOutput(cmd)
}

func (c *script) unknownOutput(cmd command) outcome {
	return outcome{printed: text.At(c.env.Unknown("output of "+cmd.name), cmd.span)}
}
