package shell

import (
	"cmp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the options of psql, of Trino's client and of the AWS CLI.

var psqlGrammar = optionGrammar{
	short: "cdfvhpULoFRPT",
	long:  strings.Fields("command dbname file set variable host port username log-file output field-separator record-separator pset table-attr"),
}

var searchPathOption = dialect.NewPattern(`search_path=([^\s&'"]+)`)

// psqlOptions leaves out the database that it connects to: names start at the schema.
func (c *script) psqlOptions(s *session, args []text.Text) {
	for _, o := range psqlGrammar.parse(args) {
		switch o.name {
		case "c", "command":
			s.execute(o.value)
		case "f", "file":
			if o.value.S != "-" && o.value.S != "/dev/stdin" {
				s.execute(c.file(o.value))
			}
		case "o", "output":
			s.output = o.value.S
		case "v", "set", "variable":
			c.define(s, "", o.value.S)
		}
	}
	if m := searchPathOption().FindStringSubmatch(c.environment(false)["PGOPTIONS"]); m != nil {
		s.Database = m[1]
	}
}

var trinoGrammar = optionGrammar{
	short: "ef",
	long: strings.Fields(`execute file catalog schema server user source session session-user client-tags client-info output-format timezone
		access-token keystore-path keystore-password truststore-path truststore-password extra-credential client-request-timeout`),
}

func (c *script) trinoOptions(s *session, args []text.Text) {
	var catalog string
	for _, o := range trinoGrammar.parse(args) {
		switch o.name {
		case "e", "execute":
			s.execute(o.value)
		case "f", "file":
			s.execute(c.file(o.value))
		case "catalog":
			catalog = o.value.S
		case "schema":
			s.Database = o.value.S
		}
	}
	if catalog != "" {
		s.Database = catalog + "." + cmp.Or(s.Database, "default")
	}
}

var (
	awsGrammar     = optionGrammar{long: strings.Fields("query-string query-execution-context sql sqls")}
	athenaDatabase = dialect.NewPattern(`Database"?\s*[=:]\s*"?([^\s,"]+)`)
)

// awsOptions reads athena start-query-execution, and redshift-data's execute-statement and batch-execute-statement.
func (c *script) awsOptions(s *session, args []text.Text) {
	s.reads = false
	inList := false
	for _, o := range awsGrammar.parse(args) {
		inList = o.name == "sqls" || inList && o.name == ""
		switch {
		case o.name == "query-execution-context":
			if m := athenaDatabase().FindStringSubmatch(o.value.S); m != nil {
				s.Database = m[1]
			}
		case o.name != "query-string" && o.name != "sql" && !inList:
		case strings.HasPrefix(o.value.S, "file://"):
			s.execute(c.file(o.value.Slice(len("file://"), len(o.value.S))))
		default:
			s.execute(o.value)
		}
	}
}
