package ast

// Dialect names a flavour of SQL.
type Dialect string

// The dialects.
const (
	Hive  Dialect = "hive"
	Spark Dialect = "spark"
	MySQL Dialect = "mysql"
)

// Valid reports whether the dialect is a known one.
func (d Dialect) Valid() bool { return d == Hive || d == Spark || d == MySQL }
