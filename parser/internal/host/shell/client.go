package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	clientVariable = dialect.NewPattern(`^\$\{(\w+?)(?:_?(?:cmd|bin|cli|client|exec|exe|command|conn|path))?\}$`)
	jdbcDatabase   = dialect.NewPattern(`^jdbc:\w+://[^/;]*/(\w+)`)
)

// isOtherEngine reports whether a name is that of a program whose SQL is not ours.
func isOtherEngine(name string) bool {
	name = strings.ToLower(name)
	return name == "bq" || name == "aws" || host.ContainsAny(name, "psql", "sqlite", "sqlplus", "sqlcmd", "isql", "clickhouse", "snowsql",
		"vsql", "db2", "presto", "trino", "duckdb", "cqlsh", "sqoop", "gcloud", "influx", "flink")
}

// onlyShows reports whether a name is that of a program that logs or searches text.
func onlyShows(name string) bool {
	name = strings.ToLower(name)
	return name == "[" || name == "test" || !host.ContainsAny(name, "run", "exec") &&
		host.ContainsAny(name, "log", "info", "warn", "err", "debug", "print", "echo", "msg", "mail", "grep", "awk", "curl")
}

// clientOf knows the programs that run SQL, and variables such as $HIVE_CMD that hold them.
func clientOf(name string) *dialect.Spec {
	name = strings.ToLower(name)
	if m := clientVariable().FindStringSubmatch(name); m != nil {
		return dialect.Detect(func(spec *dialect.Spec) bool { return spec.Clients.Variables.Matches(m[1]) })
	}
	if extension := path.Ext(name); extension == ".exe" || extension == ".cmd" || extension == ".sh" {
		name = strings.TrimSuffix(name, extension)
	}
	return dialect.Detect(func(spec *dialect.Spec) bool { return spec.Clients.Programs.Matches(name) })
}

// session is what the arguments of a client say.
type session struct {
	host.Connection
	// scripts are SQL, or contentOf a file, in the order in which they run.
	scripts []text.Text
	// reads is true if the client will run its standard input.
	reads bool
}

// client notes the SQL that a command is given.
func (c *script) client(cmd command) {
	engine := clientOf(cmd.name)
	known := engine != nil
	if !known && (isOtherEngine(cmd.name) || onlyShows(cmd.name)) {
		return
	}
	s := &session{Connection: host.Connection{Dialect: engine.NameOrNone(), Values: map[string]string{}}, reads: true}
	switch {
	case !known:
		c.otherOptions(s, cmd.args)
	case engine.Clients.Options == dialect.MySQLOptions:
		mysqlOptions(s, cmd.args)
	case engine.Clients.Options == dialect.HiveOptions:
		c.hiveOptions(s, cmd)
	}
	if cmd.input != nil && s.reads && (known || host.LooksLikeSQL(cmd.input.S)) {
		s.scripts = append(s.scripts, *cmd.input)
	}
	for _, sql := range s.scripts {
		if file, ok := strings.CutPrefix(strings.TrimRight(sql.S, "; \n"), contentOf); ok && !strings.ContainsAny(file, ";\n") {
			c.runFile(file, s.Connection, cmd)
		} else {
			c.found.Add(sql, &s.Connection, !known)
		}
	}
}

// runFile notes a run of another file. That sees the environment, and perhaps,
// through envsubst, sed or eval, any variable of the script.
func (c *script) runFile(file string, connection host.Connection, cmd command) {
	values := map[string]string{}
	c.env.Spend(vars.StepCost * c.scope.Len())
	for _, name := range c.scope.Names() {
		if !c.exported[name] && !c.filtered[file] || isPositional(name) {
			continue
		}
		if value, ok := c.scope.Get(name); ok && !isSQL(value.S) {
			values[name] = value.S
		}
	}
	for name, value := range connection.Values {
		values[name] = value
	}
	connection.Values = values
	c.found.Run(file, &connection, cmd.span)
}

// option splits "--name=value", or takes the next argument for the value.
func option(args []text.Text, i int) (name string, value text.Text, next int) {
	name, _, joined := strings.Cut(args[i].S, "=")
	switch {
	case joined && strings.HasPrefix(name, "--"):
		return name, args[i].Slice(len(name)+1, len(args[i].S)), i
	case i+1 < len(args):
		return args[i].S, args[i+1], i + 1
	}
	return args[i].S, text.Text{}, i
}

func (c *script) hiveOptions(s *session, cmd command) {
	for i := 0; i < len(cmd.args); i++ {
		name, value, next := option(cmd.args, i)
		if cmd.name == "impala-shell" {
			name = map[string]string{"-q": "-e", "--query": "-e", "-f": "-f", "-d": "-database", "--var": "-d"}[name]
		}
		switch strings.Replace(name, "--", "-", 1) {
		case "-e":
			s.scripts, s.reads = append(s.scripts, value), false
		case "-f":
			if value.S != "/dev/stdin" {
				s.scripts, s.reads = append(s.scripts, c.file(value)), false
			}
		case "-i":
			s.scripts = slices.Insert(s.scripts, 0, c.file(value))
		case "-d", "-define", "-hivevar", "-hiveconf", "-conf":
			if key, given, ok := strings.Cut(value.S, "="); ok {
				s.Values[vars.Bare(key)] = c.env.Rename(given, vars.Bare(key))
			}
		case "-database":
			s.Database = value.S
		case "-u":
			if m := jdbcDatabase().FindStringSubmatch(value.S); m != nil && m[1] != "default" {
				s.Database = m[1]
			}
		default:
			if arg := cmd.args[i]; strings.HasPrefix(arg.S, "-e") && isSQL(arg.S[2:]) {
				s.scripts, s.reads = append(s.scripts, arg.Slice(2, len(arg.S))), false
			}
			continue
		}
		i = next
	}
}

func mysqlOptions(s *session, args []text.Text) {
	for i := 0; i < len(args); i++ {
		name, value, next := option(args, i)
		arg := args[i]
		switches := len(arg.S) - len(strings.TrimLeft(arg.S, "-BNsvrtfqAEH"))
		switch {
		case name == "--execute", switches > 0 && arg.S[switches:] == "e":
			s.scripts, s.reads, i = append(s.scripts, value), false, next
		case switches > 0 && strings.HasPrefix(arg.S[switches:], "e") && !strings.HasPrefix(arg.S, "--"):
			s.scripts, s.reads = append(s.scripts, arg.Slice(switches+1, len(arg.S))), false
		case name == "-D", name == "--database":
			s.Database, i = value.S, next
		case strings.HasPrefix(arg.S, "-D"):
			s.Database = arg.S[2:]
		case slices.Contains([]string{"-h", "-u", "-P", "-S", "--host", "--user", "--port", "--socket"}, name):
			i = next
		case !strings.HasPrefix(arg.S, "-") && !vars.HasMark(arg.S):
			s.Database = arg.S
		}
	}
}

// otherOptions looks for SQL among the arguments of a command that may be a team's own wrapper.
func (c *script) otherOptions(s *session, args []text.Text) {
	for i, arg := range args {
		switch {
		case host.LooksLikeSQL(arg.S):
			s.scripts = append(s.scripts, arg)
		case i > 0 && (args[i-1].S == "-hivevar" || args[i-1].S == "--hivevar"):
			c.hiveOptions(s, command{args: args[i-1 : i+1]})
		case i > 0 && args[i-1].S == "-f" && host.IsSQLFile(arg.S) && slices.ContainsFunc(args, func(t text.Text) bool { return strings.HasSuffix(t.S, "-hivevar") }):
			s.scripts = append(s.scripts, c.file(arg))
		}
	}
}
