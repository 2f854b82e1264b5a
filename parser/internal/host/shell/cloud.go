package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the options of snowsql, snow and bq, and the loads that curl sends.

var snowGrammar = optionGrammar{
	short: "qfDdsaurwcohpM",
	long: strings.Fields(`query filename variable dbname database schemaname schema accountname account username user rolename role warehouse
connection option host port config authenticator private-key-path private-key-file format password token`),
}

func (c *script) snowOptions(s *session, args []text.Text) {
	var database string
	for _, o := range snowGrammar.parse(args) {
		switch o.name {
		case "q", "query":
			s.execute(o.value)
		case "f", "filename":
			s.execute(c.file(o.value))
		case "D", "variable":
			c.define(s, "", o.value.S)
		case "d", "dbname", "database":
			database = o.value.S
		case "s", "schemaname", "schema":
			s.Database = o.value.S
		}
	}
	if database != "" {
		s.Database = database + "." + cmp.Or(s.Database, catalog.DefaultSchema)
	}
}

var bqGrammar = optionGrammar{
	short: "nF",
	long: strings.Fields(`project-id dataset-id location format destination-table parameter max-rows label job-id flagfile view schema source-format
destination-format field-delimiter skip-leading-rows compression description time-partitioning-field time-partitioning-type time-partitioning-expiration
clustering-fields schema-update-option maximum-bytes-billed max-bad-records null-marker quote encoding expiration display-name schedule target-dataset`),
}

// bqOptions reads the commands of bq that move data, each as the SQL that does the same.
func (c *script) bqOptions(s *session, cmd command) {
	s.reads = false
	var operands []text.Text
	flags := map[string]text.Text{}
	for _, o := range bqGrammar.parse(cmd.args) {
		switch o.name {
		case "":
			operands = append(operands, o.value)
		case "parameter": // name:type:value
			if parts := strings.SplitN(o.value.S, ":", 3); len(parts) == 3 {
				c.define(s, "", parts[0]+"="+parts[2])
			}
		default:
			flags[o.name] = o.value
		}
	}
	if dataset := strings.ReplaceAll(flags["dataset-id"].S, ":", "."); dataset != "" {
		s.Database = dataset
	}
	if _, dry := flags["dry-run"]; dry || len(operands) == 0 {
		return
	}
	sql := func(format string, values ...any) text.Text { return text.At(fmt.Sprintf(format, values...), cmd.span) }
	isSet := func(flag string) bool {
		_, set := flags[flag]
		return set
	}
	verb, rest := operands[0].S, operands[1:]
	if made := bqTarget(verb, rest, flags); made != "" && slices.Contains(c.removed, made) { // bq makes what is not there
		s.execute(sql("CREATE %s IF NOT EXISTS %s", bqKind(made, verb != "mk" || isSet("t") || isSet("table")), quotedName(made)))
	}
	switch {
	case verb == "query":
		c.bqQuery(s, cmd, rest, flags["destination-table"])
	case verb == "cp" && len(rest) == 2:
		for from := range strings.SplitSeq(rest[0].S, ",") {
			s.execute(sql("INSERT INTO %s SELECT * FROM %s", quotedName(rest[1].S), quotedName(from)))
		}
	case verb == "load" && len(rest) >= 2:
		s.execute(text.At(LoadFromFiles(rest[0].S, cmp.Or(flags["source-format"].S, "CSV"), rest[1].S), cmd.span))
	case verb == "extract" && len(rest) == 2:
		s.execute(sql("EXPORT DATA OPTIONS (format = %s, uris = [%s]) AS SELECT * FROM %s",
			quotedText(cmp.Or(flags["destination-format"].S, "CSV")), quotedTexts(rest[1].S), quotedName(rest[0].S)))
	case (verb == "mk" || verb == "update") && flags["view"].S != "" && len(rest) == 1:
		c.afterHead(s, sql("CREATE OR REPLACE VIEW %s AS\n", quotedName(rest[0].S)), flags["view"])
	case verb == "update" && flags["time-partitioning-expiration"].S != "" && len(rest) == 1:
		s.execute(sql("ALTER TABLE %s SET OPTIONS (partition_expiration_days = %s)", quotedName(rest[0].S), expirationDays(flags["time-partitioning-expiration"].S)))
	case verb == "rm" && len(rest) == 1 && !slices.ContainsFunc(bqOtherObjects, isSet):
		if drop, isPartition := DropOfPartition(rest[0].S); isPartition {
			s.execute(text.At(drop, cmd.span))
		} else if !strings.Contains(rest[0].S, "$") { // __NULL__ and its like hold no day
			s.execute(sql("DROP %s %s", bqKind(rest[0].S, isSet("t") || isSet("table")), quotedName(rest[0].S)))
			c.removed = append(c.removed, rest[0].S)
		}
	case verb == "head" && len(rest) == 1:
		s.execute(sql("SELECT * FROM %s", quotedName(rest[0].S)))
	}
}

// LoadFromFiles gives the statement that does the same as a load job. uris has commas between them.
func LoadFromFiles(table, format, uris string) string {
	return fmt.Sprintf("LOAD DATA INTO %s FROM FILES (format = %s, uris = [%s])", quotedName(table), quotedText(format), quotedTexts(uris))
}

var decoratedName = dialect.NewPattern(`^(.+?)\$((?:\d|\$\{|\{\{).*)$`)

// DropOfPartition gives the statement that deletes what a name such as t$20240131 stands for. It reports false for the name of a whole table.
func DropOfPartition(name string) (string, bool) {
	m := decoratedName().FindStringSubmatch(name)
	if m == nil {
		return "", false
	}
	return "ALTER TABLE " + quotedName(m[1]) + ` DROP PARTITION ("` + m[2] + `")`, true
}

// bqOtherObjects are the flags with which bq rm removes something other than a table or a dataset.
var bqOtherObjects = strings.Fields("m model routine j job connection transfer-config reservation reservation-assignment capacity-commitment")

// bqKind gives the word of SQL for what a name stands for. One without a dot is a dataset's, unless it is known to be a table's.
func bqKind(name string, isTable bool) string {
	if isTable || strings.Contains(name[strings.LastIndexByte(name, ':')+1:], ".") {
		return "TABLE"
	}
	return "SCHEMA"
}

// bqTarget gives the table that a command makes or fills, or "".
func bqTarget(verb string, operands []text.Text, flags map[string]text.Text) string {
	switch {
	case verb == "query":
		return flags["destination-table"].S
	case verb == "cp" && len(operands) == 2:
		return operands[1].S
	case (verb == "load" || verb == "mk" && flags["view"].S == "") && len(operands) > 0:
		return operands[0].S
	}
	return ""
}

// expirationDays turns seconds into whole days, or into NULL if partitions are kept for ever or for a time that is not known.
func expirationDays(seconds string) string {
	const secondsInDay = 24 * 60 * 60
	count, err := strconv.Atoi(seconds)
	if err != nil || count <= 0 {
		return "NULL"
	}
	return strconv.Itoa(max(1, count/secondsInDay))
}

func (c *script) bqQuery(s *session, cmd command, words []text.Text, destination text.Text) {
	var query text.Text
	for i, word := range words {
		if i > 0 {
			word = text.Join(text.At(" ", word.Whole()), word)
		}
		query = text.Join(query, word)
	}
	if len(words) == 0 || len(words) == 1 && words[0].S == "-" {
		if cmd.input == nil {
			return
		}
		query = *cmd.input
	}
	if destination.S == "" {
		s.execute(query)
		return
	}
	c.afterHead(s, text.At("INSERT INTO "+quotedName(destination.S)+" BY NAME\n", destination.Whole()), query)
}

// leadingStatements are those that a query may have before it, and that so stand before its head too.
var leadingStatements = dialect.NewPattern(`(?is)^(?:\s*(?:(?:--|#)[^\n]*\n|/\*.*?\*/|(?:create\s+temp|declare\s|set\s)(?:""".*?"""|'''.*?'''|[^;])*;))*`)

// afterHead runs a query, which may be the content of a file, as the rest of a statement.
func (c *script) afterHead(s *session, head, query text.Text) {
	whole := func(query text.Text) {
		start := len(leadingStatements().FindString(query.S))
		s.execute(text.Join(query.Slice(0, start), head, query.Slice(start, len(query.S))))
	}
	file, isFile := strings.CutPrefix(strings.TrimRight(query.S, "; \n"), contentOf)
	if !isFile {
		whole(query)
		return
	}
	if included, found := c.found.Open(file); found {
		c.found.Include(included, query.Whole(), whole)
	}
	s.execute(query) // the file is read in its own right, or leaves a gap
}

func quotedName(name string) string { return "`" + strings.ReplaceAll(name, "`", "") + "`" }

func quotedText(value string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value) + "'"
}

// quotedTexts quotes each of a list of values with commas between them.
func quotedTexts(list string) string { return strings.ReplaceAll(quotedText(list), ",", "', '") }

// servedAt gives the first dialect that listens on a port for the clients of another, or "".
func servedAt(port string) ast.Dialect {
	for _, spec := range dialect.All {
		if port != "" && spec.Clients.Port == port {
			return spec.Name
		}
	}
	return ""
}

var (
	curlGrammar   = optionGrammar{short: "TuHXd", long: strings.Fields("upload-file user header request data")}
	streamLoadURL = dialect.NewPattern(`/api/([^/\s]+)/([^/\s]+)/_stream_load`)
)

// streamLoad reads curl -T file .../api/db/table/_stream_load, by which a file is loaded into Doris or StarRocks.
func (c *script) streamLoad(cmd command) {
	if cmd.name != "curl" {
		return
	}
	var file string
	var target []string
	for _, o := range curlGrammar.parse(cmd.args) {
		if o.name == "T" || o.name == "upload-file" {
			file = o.value.S
		} else if m := streamLoadURL().FindStringSubmatch(o.value.S); m != nil {
			target = m
		}
	}
	if target == nil || file == "" {
		return
	}
	engine := dialect.Detect(func(spec *dialect.Spec) bool { return spec.Grammar.Extension == dialect.KeyModels })
	load := fmt.Sprintf("LOAD LABEL stream (DATA INFILE (%s) INTO TABLE %s.%s)", quotedText(file), quotedName(target[1]), quotedName(target[2]))
	c.found.Add(text.At(load, cmd.span), &host.Connection{Dialect: engine.Name}, false)
}
