package shell

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// adminGrammar differs from that of the client in that -e and -D take no value.
var adminGrammar = optionGrammar{short: "huPSci", attached: "p#", long: mysqlGrammar.long}

// administer reads the commands of mysqladmin that drop or create a database, as the SQL that they send.
func (c *script) administer(cmd command) {
	if cmd.name != "mysqladmin" && cmd.name != "mariadb-admin" {
		return
	}
	engine := dialect.Detect(func(spec *dialect.Spec) bool {
		return spec.Clients.Importers != nil && spec.Clients.Options == dialect.MySQLOptions
	})
	connection := &host.Connection{Dialect: engine.NameOrNone()}
	operands := slices.DeleteFunc(adminGrammar.parse(cmd.args), func(o option) bool { return o.name != "" })
	for i := 1; i < len(operands); i++ {
		if verb := operands[i-1].value.S; verb == "drop" || verb == "create" {
			c.found.Add(text.At(verb+" database "+quotedName(operands[i].value.S), cmd.span), connection, false)
		}
	}
}
