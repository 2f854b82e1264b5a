package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	// launchers start the command that follows their own options.
	launchers = dialect.NewPattern(`^(?:sudo|su|nohup|exec|env|command|nice|timeout|flock|setsid|docker|docker-compose|kubectl|ssh|sshpass|xargs|kerberos-run-command` +
		`|(?:ba|k|z|da)?sh|python[\d.]*|spark\d*-submit|pyspark|\$\{(?i:\w*(?:python|spark_?submit)\w*)\})$`)
	// profiles set up the machine, and not the job.
	profiles = dialect.NewPattern(`^/etc/(?:profile|bash|environment$|init\.d/|rc\.d/|(?:hadoop|hive|spark)\d*/)|(?:^|/)(?:\.\w*(?:profile|rc)|activate|conda\.sh|bigdata_env)$`)
)

func isScript(name string) bool {
	extension := path.Ext(name)
	return extension == ".sh" || extension == ".bash" || extension == ".ksh" || extension == ".py"
}

// nameOf gives the name of the program that a word starts.
func (c *script) nameOf(word string) string { return path.Base(c.env.Show(c.env.Guess(word))) }

// isWorker reports whether a program is one whose arguments are understood.
func isWorker(name string) bool {
	return clientOf(name) != nil || importerOf(name) != nil || transfer.ToolOf(name) != transfer.None
}

// takesCommand reports whether a client has a -c of its own, which is then not the one of su.
func takesCommand(name string) bool {
	engine := clientOf(name)
	return engine != nil && engine.Clients.Options == dialect.PsqlOptions
}

// launched finds the command that another one starts.
func (c *script) launched(cmd command) outcome {
	if cmd.name == "xargs" && (c.runOnSQL(cmd) || c.runOnFiles(cmd)) {
		return c.unknownOutput(cmd)
	}
	for i, arg := range cmd.args {
		first, _, several := strings.Cut(strings.TrimSpace(arg.S), " ")
		name, previous := c.nameOf(first), ""
		if i > 0 {
			previous = cmd.args[i-1].S
		}
		switch {
		case previous == "--py-files" || previous == "--files":
		case several && (isWorker(name) || isScript(name) || isShellCode(cmd.name, previous, arg.S)):
			defer c.inheritResults()()
			return c.subshell(func() outcome { return outcome{printed: c.eval(arg)} })
		case several:
		case cmd.name == "env" && strings.Contains(arg.S, "="):
			variable, _, _ := strings.Cut(arg.S, "=")
			defer c.export(variable, arg.Slice(len(variable)+1, len(arg.S)))()
		case isWorker(name) && (takesCommand(name) || !c.namesClient(cmd.args[i+1:])), isScript(name): // in "sudo -u hive hive", the first is a user
			return c.run(cmd.args[i:], cmd.input, cmd.span)
		case handlesFiles(name) && !runsPython(cmd.name) && cmd.name != "xargs":
			return c.run(cmd.args[i:], cmd.input, cmd.span)
		case c.otherEngine(name, cmd):
			return c.unknownOutput(cmd)
		}
	}
	if cmd.name == "ssh" { // to a program that is not known
		c.passResults(cmd)
	}
	if cmd.input != nil && !isSQL(cmd.input.S) && (strings.HasSuffix(cmd.name, "sh") || cmd.name == "su") {
		return c.subshell(func() outcome { return outcome{printed: c.eval(*cmd.input)} })
	}
	c.client(cmd)
	return c.unknownOutput(cmd)
}

func runsPython(launcher string) bool {
	return host.ContainsAny(strings.ToLower(launcher), "python", "spark")
}

// isShellCode reports whether a launcher hands an argument to a shell.
func isShellCode(launcher, previous, arg string) bool {
	return !isSQL(arg) && !strings.Contains(launcher, "python") && (launcher == "ssh" || strings.HasPrefix(previous, "-") && strings.HasSuffix(previous, "c"))
}

func (c *script) namesClient(args []text.Text) bool {
	if len(args) == 0 {
		return false
	}
	return clientOf(c.nameOf(args[0].S)) != nil && !strings.HasPrefix(args[0].S, "-") || args[0].S == "bash" || args[0].S == "sh" || args[0].S == "-c"
}

// start notes a call of another script. One that is handed SQL is gone through
// here, like a function, so that the SQL is reported where it was written.
func (c *script) start(file text.Text, cmd command) outcome {
	handsSQL := slices.ContainsFunc(cmd.args, func(arg text.Text) bool { return host.LooksLikeSQL(arg.S) })
	if handsSQL && path.Ext(cmd.name) != ".py" {
		if included, ok := c.found.Open(file.S); ok {
			c.found.Hand(ast.Invocation{Path: included.Name, Kind: ast.Inlines, Found: true})
			var printed text.Text
			c.found.Include(included, cmd.span, func(code text.Text) {
				printed = c.subshell(func() outcome {
					return c.frame(cmd.args, true, func() outcome { return outcome{printed: c.eval(code)} })
				}).printed
			})
			return outcome{printed: printed}
		}
	}
	args := append([]text.Text{}, cmd.args...)
	if handsSQL || slices.ContainsFunc(args, func(arg text.Text) bool { return arg.S == c.env.Unknown("@") || arg.S == c.env.Unknown("*") }) {
		args = nil
	}
	c.found.Start(file.S, args, c.environment(false))
	c.client(cmd)
	return c.unknownOutput(cmd)
}

// sourceFile reads another file as part of this one. Its functions and variables
// count here; the SQL that it runs by itself is reported in its own file.
func (c *script) sourceFile(cmd command) {
	if len(cmd.args) == 0 {
		return
	}
	file := cmd.args[0]
	if written := c.written[file.S]; written != nil {
		if c.env.IsUnknown(written.S) { // source <(grep days= settings.ini)
			c.doubtAll()
		}
		c.eval(written.Text)
		return
	}
	included, found := c.found.Open(file.S)
	if found {
		c.include(included, cmd)
	}
	isGuess := !c.env.IsKnown(path.Base(file.S))
	if isGuess || !found && !profiles.Matches(c.env.Show(file.S)) {
		c.doubtAll()
	}
}

// doubtAll notes that settings have been loaded which are not known, and may replace any name, number or date.
func (s *state) doubtAll() {
	s.scope.Doubt(func(name string, value *text.Text) bool {
		return syntax.ValidName(name) && value.S != "" && !strings.ContainsAny(value.S, " \t\n/")
	})
}

func (c *script) include(included ast.Inclusion, cmd command) {
	before := map[string][]*text.Text{}
	for _, name := range c.scope.Names() {
		before[name] = c.scope.All(name)
	}
	read := func(code text.Text) {
		if len(cmd.args) > 1 {
			c.frame(cmd.args[1:], true, func() outcome { return outcome{printed: c.eval(code)} })
		} else {
			c.returning(func() outcome { return outcome{printed: c.eval(code)} })
		}
	}
	if !c.found.Inherit(func() { c.found.Include(included, cmd.span, read) }) {
		return
	}
	// The file is read again by itself, with the values that it started from here.
	c.scope.Local(func(string) bool { return false }, func() {
		for _, name := range c.scope.Names() {
			c.scope.Set(name, before[name]...)
		}
		c.scope.Each(func() {
			run := c.found.Invocation(included.Name, &host.Connection{Values: c.environment(true)})
			args, known := c.array("")
			if len(cmd.args) > 1 {
				args, known = cmd.args[1:], true
			}
			run.Kind, run.Found = ast.Includes, true
			c.found.Hand(c.found.WithArgs(run, args, known))
		})
	})
}

// transfer notes a command that copies data between systems.
func (c *script) transfer(tool transfer.Tool, cmd command) {
	if tool == transfer.Sqoop {
		transfer.ReadSqoop(c.found, cmd.args, cmd.span)
		return
	}
	file, values := transfer.JobOf(tool, cmd.args)
	if written := c.written[file]; written != nil {
		transfer.ReadJob(c.found, written.Text, values)
	} else if file != "" {
		run := c.found.Invocation(file, &host.Connection{Values: values})
		run.Kind = ast.RunsProgram
		c.found.Require(run, cmd.span)
	}
}
