package dialect

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// All lists the dialects. A dialect comes after those whose clues it refines,
// since detection tries the later ones first.
var All = []*Spec{hive, spark, databricks, mysql, postgres, redshift, trino, athena, snowflake, bigquery, flink, doris, starrocks}

// The dialects that are fixed by where their SQL is found, or where it is sent.
var (
	// Default reads the SQL that neither its file nor the configuration gives a dialect.
	Default = hive
	// OfDataFrames reads notebooks, and the SQL that a program gives to its session of DataFrames.
	OfDataFrames = spark
	// OfDatabricksNotebooks takes its place in the notebooks that Databricks saves.
	OfDatabricksNotebooks = databricks
	// OfPathways reads the SQL within IQL pathways and BX programs.
	OfPathways = spark
	// OfRanger writes the expressions of Ranger's policies.
	OfRanger = hive
)

// Find returns the dialect of a name, or nil.
func Find(name ast.Dialect) *Spec {
	for _, spec := range All {
		if spec.Name == name {
			return spec
		}
	}
	return nil
}

// Of returns the dialect of a name, or Default if there is none.
func Of(name ast.Dialect) *Spec {
	if spec := Find(name); spec != nil {
		return spec
	}
	return Default
}

// Detect returns the last dialect of All that fits, or nil.
func Detect(fits func(*Spec) bool) *Spec {
	for _, spec := range slices.Backward(All) {
		if fits(spec) {
			return spec
		}
	}
	return nil
}

// NameOrNone gives the name of a dialect, or "" for nil.
func (s *Spec) NameOrNone() ast.Dialect {
	if s == nil {
		return ""
	}
	return s.Name
}

// ServesAs reports whether a connector for some engine, named as its catalog is, may lead to this dialect's.
func (s *Spec) ServesAs(engine string) bool {
	return slices.Contains([]ast.Dialect{s.Name, s.Family, s.Clients.Protocol}, ast.Dialect(engine))
}

// List gives the names of the dialects.
func List() []string {
	names := make([]string, len(All))
	for i, spec := range All {
		names[i] = string(spec.Name)
	}
	return names
}

// Choices lists the names for a message, as in "a, b or c".
func Choices() string {
	names := List()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
