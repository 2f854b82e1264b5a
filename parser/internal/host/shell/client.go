package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
	"mvdan.cc/sh/v3/syntax"
)

var (
	clientVariable = dialect.NewPattern(`^\$\{(\w+?)(?:_?(?:cmd|bin|cli|client|exec|exe|command|conn|path))?\}$`)
	jdbcURL        = dialect.NewPattern(`^jdbc:\w+://[^/;]*/([^;?#]*)[^?#]*(?:\?([^#]*))?(?:#(.*))?`)
	// holdsOptions matches the names of variables that stand for options, and not for a database.
	holdsOptions = dialect.NewPattern(`(?i)opt|arg|conn|param|flag|auth|cred|login|conf|user|pass|pwd|host|port|socket|[@*]`)
)

// onlyShows reports whether a name is that of a program that logs or searches text.
func onlyShows(name string) bool {
	name = strings.ToLower(name)
	return !host.ContainsAny(name, "run", "exec") &&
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

// StartsClient reports whether text is a command line that gives a SQL client some option. The client
// must be its first word unless it also holds a statement, since a message may quote a command.
func StartsClient(command string) bool {
	const longestHead = 300
	head := command[:min(len(command), longestHead)]
	if !strings.Contains(head, " -") || host.LooksLikeSQL(command) {
		return false
	}
	words := strings.Fields(head)
	for i := 1; i < len(words); i++ {
		if words[i][0] == '-' && clientOf(path.Base(words[i-1])) != nil {
			return i == 1 || host.HasStatement(command)
		}
	}
	return false
}

// importerOf knows the programs that load files without SQL.
func importerOf(name string) *dialect.Spec {
	return dialect.Detect(func(spec *dialect.Spec) bool { return spec.Clients.Importers.Matches(name) })
}

// session is what the arguments of a client say.
type session struct {
	host.Connection
	// scripts are SQL, or contentOf a file, in the order in which they run. The first few only set the session up.
	scripts []text.Text
	setups  int
	// reads is true if the client will run its standard input.
	reads bool
	// output is the file that an option sends its results to, or "".
	output string
}

func (s *session) execute(sql text.Text) { s.scripts, s.reads = append(s.scripts, sql), false }

func (s *session) setUp(sql text.Text) {
	s.scripts = slices.Insert(s.scripts, s.setups, sql)
	s.setups++
}

// client notes the SQL that a command is given.
func (c *script) client(cmd command) {
	c.readFiles(cmd)
	c.removeFiles(cmd)
	c.compiledProgram(cmd)
	c.streamLoad(cmd)
	c.administer(cmd)
	engine, isAWS := clientOf(cmd.name), false
	if cmd.name == "aws" && len(cmd.args) > 0 {
		engine = clientOf("aws " + cmd.args[0].S)
		isAWS = engine != nil
	}
	importer := importerOf(cmd.name)
	if importer != nil {
		engine = importer
	}
	known := engine != nil
	if !known && (c.otherEngine(cmd.name, cmd) || onlyShows(cmd.name)) {
		return
	}
	s := &session{Connection: host.Connection{Dialect: engine.NameOrNone(), Values: map[string]string{}}, reads: true}
	switch {
	case !known:
		c.otherOptions(s, cmd.args)
	case importer != nil:
		c.importOptions(s, cmd)
	case isAWS:
		c.awsOptions(s, cmd.args)
	case engine.Clients.Options == dialect.PsqlOptions:
		c.psqlOptions(s, cmd.args)
	case engine.Clients.Options == dialect.TrinoOptions:
		c.trinoOptions(s, cmd.args)
	case engine.Clients.Options == dialect.SnowOptions:
		c.snowOptions(s, cmd.args)
	case engine.Clients.Options == dialect.BqOptions:
		c.bqOptions(s, cmd)
	case engine.Clients.Options == dialect.MySQLOptions:
		c.mysqlOptions(s, cmd.args)
	case strings.Contains(cmd.name, "impala"):
		c.impalaOptions(s, cmd.args)
	case engine.Clients.Options == dialect.HiveOptions:
		c.hiveOptions(s, cmd.args)
	}
	if cmd.input != nil && s.reads && (known || host.LooksLikeSQL(cmd.input.S)) {
		s.scripts = append(s.scripts, *cmd.input)
	}
	for name, value := range c.environment(false) {
		s.Values["env:"+name] = value
	}
	if known && !s.reads {
		c.feedResults(s)
	}
	if len(s.scripts) > 0 {
		defer c.noteResult(s, len(c.found.Runs))
	}
	for i, sql := range s.scripts {
		file, isFile := strings.CutPrefix(strings.TrimRight(sql.S, "; \n"), contentOf)
		if isFile && !strings.ContainsAny(file, ";\n") {
			c.runFile(file, s, i < len(s.scripts)-1, cmd)
		} else {
			c.found.Add(sql, &s.Connection, !known)
		}
	}
}

// otherEngine leaves a gap for the tables that a client of another engine names, and reports whether the command is one.
func (c *script) otherEngine(name string, cmd command) bool {
	reach, isOther := host.OtherEngine(name)
	if !isOther {
		return false
	}
	texts := cmd.args
	if cmd.input != nil {
		texts = append(slices.Clip(texts), *cmd.input)
	}
	for _, t := range texts {
		if host.HasStatement(t.S) {
			c.found.Mention(t, reach, "SQL for "+name+", which is not read")
		}
	}
	return true
}

// runFile notes a run of a file of SQL. Through envsubst, sed or eval, that may see any variable of the script.
func (c *script) runFile(file string, s *session, moreFollows bool, cmd command) {
	given := s.Values
	s.Values = c.environment(c.filtered[file])
	for name, value := range given {
		if !strings.HasPrefix(name, "env:") {
			s.Values[name] = value
		}
	}
	if moreFollows {
		c.found.Source(file, &s.Connection, cmd.span)
	} else {
		c.found.Run(file, &s.Connection, cmd.span)
	}
	s.Values = given
}

// environment gives the exported variables, or all of them, but for those that hold SQL.
func (s *state) environment(all bool) map[string]string {
	values := map[string]string{}
	s.env.Spend(s.scope.Len())
	for _, name := range s.scope.Names() {
		if !s.exported[name] && !all || !syntax.ValidName(name) {
			continue
		}
		if value, ok := s.scope.Get(name); ok && !isSQL(value.S) {
			values[name] = value.S
		}
	}
	return values
}

func (c *script) define(s *session, namespace, assignment string) {
	if key, given, ok := strings.Cut(assignment, "="); ok {
		bare := vars.Bare(key)
		s.Values[namespace+bare] = c.env.Rename(given, bare)
	}
}

// hiveGrammar serves Hive's own client, Beeline and spark-sql.
var hiveGrammar = optionGrammar{
	short: "efidunpwah", switches: "Sv",
	long: strings.Fields("define hivevar hiveconf conf database service master name queue jars packages deploy-mode property-file properties-file"),
}

func (c *script) hiveOptions(s *session, args []text.Text) {
	for _, o := range hiveGrammar.parse(args) {
		switch o.name {
		case "e":
			s.execute(o.value)
		case "f":
			if o.value.S != "/dev/stdin" {
				s.execute(c.file(o.value))
			}
		case "i":
			s.setUp(c.file(o.value))
		case "d", "define", "hivevar":
			c.define(s, "hivevar:", o.value.S)
		case "hiveconf", "conf":
			c.define(s, "hiveconf:", o.value.S)
		case "database":
			s.Database = o.value.S
		case "u":
			c.connectTo(s, o.value.S)
		}
	}
}

// connectTo reads jdbc:hive2://host/database;session?hiveconfs#hivevars.
func (c *script) connectTo(s *session, url string) {
	m := jdbcURL().FindStringSubmatch(url)
	if m == nil {
		return
	}
	if m[1] != "default" {
		s.Database = m[1]
	}
	for i, namespace := range []string{"hiveconf:", "hivevar:"} {
		for assignment := range strings.SplitSeq(m[2+i], ";") {
			c.define(s, namespace, assignment)
		}
	}
}

var impalaGrammar = optionGrammar{
	short: "iqfdousbQt",
	long:  strings.Fields("impalad query query-file database var output-file output-delimiter user kerberos-service-name query-option config-file ca-cert protocol"),
}

func (c *script) impalaOptions(s *session, args []text.Text) {
	for _, o := range impalaGrammar.parse(args) {
		switch o.name {
		case "q", "query":
			s.execute(o.value)
		case "f", "query-file":
			if o.value.S != "-" {
				s.execute(c.file(o.value))
			}
		case "d", "database":
			s.Database = o.value.S
		case "o", "output-file":
			s.output = o.value.S
		case "var":
			c.define(s, "", o.value.S)
		}
	}
}

var mysqlGrammar = optionGrammar{
	short: "eDhuPS", attached: "p#",
	long: strings.Fields(`execute database host user port socket protocol default-character-set character-sets-dir init-command delimiter
		defaults-file defaults-extra-file defaults-group-suffix login-path connect-timeout max-allowed-packet net-buffer-length
		select-limit max-join-size prompt tee bind-address default-auth plugin-dir compression-algorithms server-public-key-path histignore
		ssl-ca ssl-capath ssl-cert ssl-cipher ssl-key ssl-crl ssl-crlpath ssl-mode tls-version tls-ciphersuites load-data-local-dir`),
}

func (c *script) mysqlOptions(s *session, args []text.Text) {
	for _, o := range mysqlGrammar.parse(args) {
		switch o.name {
		case "e", "execute":
			s.execute(o.value)
		case "P", "port":
			s.Dialect = cmp.Or(servedAt(o.value.S), s.Dialect)
		case "tee":
			s.output = o.value.S
		case "init-command":
			s.setUp(o.value)
		case "D", "database":
			s.Database = o.value.S
		case "":
			if !vars.HasMark(o.value.S) || s.Database == "" && !holdsOptions.Matches(c.env.Show(o.value.S)) {
				s.Database = o.value.S
			}
		}
	}
}

var (
	importGrammar = optionGrammar{
		short: "chuPS", attached: "p#",
		long: slices.Concat(mysqlGrammar.long, strings.Fields(`columns ignore-lines use-threads lines-terminated-by
			fields-terminated-by fields-enclosed-by fields-optionally-enclosed-by fields-escaped-by`)),
	}
)

// importOptions reads mysqlimport as the LOAD DATA that it sends for each file, into the table that the file is named for.
func (c *script) importOptions(s *session, cmd command) {
	s.reads = false
	var operands []text.Text
	var fields, columns string
	for _, o := range importGrammar.parse(cmd.args) {
		switch o.name {
		case "":
			if len(operands) > 0 || !vars.HasMark(o.value.S) || !holdsOptions.Matches(c.env.Show(o.value.S)) {
				operands = append(operands, o.value)
			}
		case "c", "columns":
			columns = " (" + o.value.S + ")"
		case "fields-terminated-by":
			fields = " FIELDS TERMINATED BY '" + strings.ReplaceAll(o.value.S, "'", "''") + "'"
		}
	}
	if len(operands) == 0 {
		return
	}
	s.Database = operands[0].S
	for _, file := range operands[1:] {
		table, _, _ := strings.Cut(path.Base(file.S), ".")
		table = strings.ReplaceAll(table, "*", c.env.Unknown("table"))
		s.execute(text.At("LOAD DATA INFILE "+quotedText(file.S)+" INTO TABLE "+quotedName(table)+fields+columns, cmd.span))
	}
}

// otherOptions looks for SQL among the arguments of a command that may be a team's own wrapper.
func (c *script) otherOptions(s *session, args []text.Text) {
	for i, arg := range args {
		switch {
		case host.LooksLikeSQL(arg.S):
			s.scripts = append(s.scripts, arg)
		case StartsClient(arg.S):
			c.subshell(func() outcome { return outcome{printed: c.eval(arg)} })
		case c.written[arg.S] != nil && host.IsSQLFile(arg.S) && slices.ContainsFunc(args, func(t text.Text) bool { return t.S == "-f" || t.S == "--file" }):
			s.scripts = append(s.scripts, c.file(arg))
		case i > 0 && (args[i-1].S == "-hivevar" || args[i-1].S == "--hivevar"):
			c.define(s, "hivevar:", arg.S)
		case i > 0 && args[i-1].S == "-f" && host.IsSQLFile(arg.S) && slices.ContainsFunc(args, func(t text.Text) bool { return strings.HasSuffix(t.S, "-hivevar") }):
			s.scripts = append(s.scripts, c.file(arg))
		}
	}
}
