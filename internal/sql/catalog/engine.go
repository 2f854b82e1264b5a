package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// External is the catalog of another system whose engine is not known.
const External = "external"

var engines = strings.Fields(External + ` mysql postgres oracle sqlserver db2 teradata sybase clickhouse doris starrocks redshift snowflake
	vertica mongodb elasticsearch kafka redis hbase`)

// IsEngine reports whether a catalog is named for an engine outside the warehouse, as that of the far end of a transfer is.
func IsEngine(catalog string) bool { return slices.Contains(engines, catalog) }

// System is a database outside the warehouse. Its Catalog is "" for the warehouse itself.
type System struct{ Catalog, Database string }

var (
	jdbcEngine = regexp.MustCompile(`(?i)^jdbc:(\w+)`)
	// A password may hold a slash, so the host is looked for after any @.
	jdbcDatabase = regexp.MustCompile(`//(?:[^?;\s]*@)?[^/@]+/([^/?;\s@]+)(?:[/?;\s]|$)`)
	engineNames  = map[string]string{"postgresql": "postgres", "mariadb": "mysql", "jtds": "sqlserver", "mssql": "sqlserver", "rdbms": External, "jdbc": External}
	// usualSchemas are those of the engines whose tables are in a schema of the database.
	usualSchemas = map[string]string{"postgres": DefaultSchema, "redshift": DefaultSchema, "sqlserver": "dbo"}
	// ownEngines start the names of the engines and formats whose tables are the warehouse's.
	ownEngines = []string{"hive", "impala", "spark", "iceberg", "hudi", "paimon"}
)

// SystemOf gives the system of a JDBC URL. engine is used if the URL, which may be "", does not show one.
func SystemOf(engine, url string) System {
	if m := jdbcEngine.FindStringSubmatch(url); m != nil {
		engine = m[1]
	}
	engine = strings.ToLower(engine)
	s := System{Catalog: cmp.Or(engineNames[engine], engine, External), Database: DefaultDatabase}
	if m := jdbcDatabase.FindStringSubmatch(url); m != nil {
		s.Database = m[1]
	}
	s.Database = cmp.Or(usualSchemas[s.Catalog], s.Database)
	if slices.ContainsFunc(ownEngines, func(own string) bool { return strings.HasPrefix(engine, own) }) {
		s.Catalog = ""
	}
	return s
}
