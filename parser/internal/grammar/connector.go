package grammar

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// This file finds the table or the topic in another system that a table's options say it really is.
// All the tables that stand for one are given the same folder, and so share their rows. No address or account is kept.

const topicFolder, remoteFolder = "kafka://kafka/", "jdbc://jdbc/"

// quotedOptions reads a list of 'name' = 'value'. Some values are secrets, so the caller keeps only those that it knows.
func (p *parser) quotedOptions() map[string]string {
	open := p.pos
	p.skipGroup()
	options := map[string]string{}
	for i := open + 1; i+2 < p.pos; i++ {
		if p.kindAt(i+1) == lex.Eq && p.kindAt(i+2) == lex.String {
			options[strings.ToLower(strings.Trim(p.textAt(i), `'"`))] = lex.StringValue(p.textAt(i+2), &p.Dialect.Lexing)
		}
	}
	return options
}

// connector reads the options of one of Flink's tables.
func (p *parser) connector(t *ast.CreateTable, options map[string]string) {
	first := func(names ...string) string {
		for _, name := range names {
			if value := cmp.Or(options[name], options["connector."+name]); value != "" {
				return value
			}
		}
		return ""
	}
	t.RetentionDays = daysOf(options["partition.expiration-time"])
	engine, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(first("connector", "type")), "upsert-"), "-")
	table := first("table-name", "table.identifier", "catalog-table", "hive_sync.table", "collection", "index", "table")
	switch {
	case first("topic", "topics", "topic-pattern") != "" || engine == "kafka":
		t.Layout = messageLayout(first("value.format", "format", "format.type"))
		p.standsForTopic(t, engine, first("topic", "topics"))
	case engine == "hbase" && table != "":
		storeInHBase(t, table)
	case table != "":
		database := first("schema-name", "database-name", "catalog-database", "hive_sync.db", "hive-database", "database")
		p.standsFor(t, catalog.SystemOf(engine, first("url")), database, table)
	case t.Location != "" && t.Layout.Format == "":
		t.Layout = location.LayoutOf(engine)
	}
}

// standsForTopic ties a table to a topic. A list or a pattern of topics may be any of them.
func (p *parser) standsForTopic(t *ast.CreateTable, engine, topic string) {
	if topic == "" || strings.Contains(topic, ";") {
		t.Location = topicFolder + "${topic}"
		return
	}

	t.Location = topicFolder + topic
	if !strings.Contains(topic, ".") {
		p.noteCounterpart(t, ast.TableName{Catalog: engine, Database: catalog.DefaultDatabase, Name: Fold(topic)})
	}
}

// messageLayout gives the layout of a format such as json, avro-confluent or canal-json.
func messageLayout(format string) ast.Layout {
	if format == "raw" {
		return location.Opaque
	}
	return location.LayoutOf(location.FormatOfClass(format))
}

var namePattern = dialect.NewPattern(`[\\\[(.*+?|].*`)

// standsFor ties a table to one of another system. A name that is a regular expression may be any that starts as it does.
func (p *parser) standsFor(t *ast.CreateTable, system catalog.System, database, table string) {
	if before, after, qualified := strings.Cut(table, "."); qualified && !strings.HasPrefix(after, "*") && !strings.HasPrefix(after, "+") {
		database, table = strings.TrimSuffix(before, `\`), after
	}
	fixed := func(name string) string {
		return Fold(namePattern().ReplaceAllLiteralString(strings.Trim(name, "`\""), "${shard}"))
	}
	name := ast.TableName{Catalog: system.Catalog, Database: fixed(cmp.Or(database, system.Database)), Name: fixed(table)}
	if engine := dialect.Find(ast.Dialect(system.Catalog)); engine != nil && engine.Grammar.Extension == dialect.KeyModels {
		name.Catalog = "" // it is a warehouse, whose own SQL names its tables so
	}
	if t.Location == "" {
		t.Location, t.Layout = remoteFolder+name.Database+"/"+name.Name, location.Inherited
	}
	p.noteCounterpart(t, name)
}

func (p *parser) noteCounterpart(t *ast.CreateTable, name ast.TableName) {
	name.Span, name.Foreign = t.Name.Span, name.Catalog != ""
	t.StandsFor = &name
	p.tables = append(p.tables, name)
}

// foreignOptions reads the OPTIONS of one of PostgreSQL's foreign tables, which name a table on its server or a file.
func (p *parser) foreignOptions(t *ast.CreateTable) {
	open := p.pos
	p.skipOptionalGroup()
	options := map[string]string{}
	for i := open + 1; i < p.pos; i++ {
		if p.kindAt(i) == lex.String {
			options[strings.Trim(strings.ToLower(p.textAt(i-1)), `"`)] = lex.StringValue(p.textAt(i), &p.Dialect.Lexing)
		}
	}
	if options["filename"]+options["program"] != "" {
		t.Location, t.Layout = location.WithoutCredentials(options["filename"]), ast.Layout{}
		if t.Location == "" {
			t.Location, t.Layout = fileOfProgram(options["program"], false)
		}
		return
	}
	remote, layout := t.Name, location.Inherited
	remote.Database = Fold(cmp.Or(options["schema_name"], options["schema"], options["dbname"], options["database"], remote.Database))
	remote.Name = Fold(cmp.Or(options["table_name"], options["table"], remote.Name))
	for i := p.first; i < open; i++ {
		if p.wordAt(i, "column_name") && p.kindAt(i+1) == lex.String { // a column has another name there
			layout = location.Opaque
		}
	}
	TieToRemote(t, remote, layout)
}

// TieToRemote makes a table another name for one on another server, which is taken for the repository's table of that name.
func TieToRemote(t *ast.CreateTable, remote ast.TableName, layout ast.Layout) {
	if remote.Database != t.Name.Database || remote.Name != t.Name.Name {
		t.Location, t.Layout, t.StandsFor = remoteFolder+remote.Database+"/"+remote.Name, layout, &remote
	}
}

// daysOf gives the whole days in a duration such as '7 d' or '48h', or 0.
func daysOf(duration string) int {
	unit := strings.TrimLeft(duration, "0123456789 ")
	count, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(duration, unit)))
	if err != nil {
		return 0
	}
	switch abbreviatedUnit(strings.ToLower(unit)) {
	case "day":
		return count
	case "hour":
		return count / 24
	}
	return 0
}
