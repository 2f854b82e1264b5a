package shell

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file reads the commands that drop or create a database, as the SQL that they send.

var (
	// adminGrammar differs from that of the client in that -e and -D take no value.
	adminGrammar    = optionGrammar{short: "huPSci", attached: "p#", long: mysqlGrammar.long}
	databaseGrammar = optionGrammar{short: "hpUODElT", long: strings.Fields("host port username maintenance-db owner tablespace encoding locale template")}
)

func (c *script) administer(cmd command) {
	switch cmd.name {
	case "mysqladmin", "mariadb-admin":
		words := operandsBy(adminGrammar, cmd)
		for i := 1; i < len(words); i++ {
			if verb := words[i-1]; verb == "drop" || verb == "create" {
				c.sendAs(dialect.MySQLOptions, verb+" database "+quotedName(words[i]), cmd)
			}
		}
	case "dropdb", "createdb":
		if words := operandsBy(databaseGrammar, cmd); len(words) > 0 {
			c.sendAs(dialect.PsqlOptions, strings.TrimSuffix(cmd.name, "db")+` database "`+words[0]+`"`, cmd)
		}
	}
}

func operandsBy(grammar optionGrammar, cmd command) (words []string) {
	for _, o := range grammar.parse(cmd.args) {
		if o.name == "" {
			words = append(words, o.value.S)
		}
	}
	return words
}

// sendAs adds a statement in the first dialect whose client takes some kind of options.
func (c *script) sendAs(options dialect.Options, sql string, cmd command) {
	engine := dialect.Detect(func(spec *dialect.Spec) bool { return spec.Clients.Options == options })
	c.found.Add(text.At(sql, cmd.span), &host.Connection{Dialect: engine.NameOrNone()}, false)
}
