package catalog

import (
	"slices"
	"strings"
)

// External is the catalog of another system whose engine is not known.
const External = "external"

var engines = strings.Fields(External + ` mysql postgres oracle sqlserver db2 teradata sybase clickhouse doris starrocks redshift snowflake
	vertica mongodb elasticsearch kafka redis hbase`)

// IsEngine reports whether a catalog is named for an engine outside the warehouse, as that of the far end of a transfer is.
func IsEngine(catalog string) bool { return slices.Contains(engines, catalog) }
