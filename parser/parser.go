// Package parser reads the SQL of each [Dialect], from plain files or from the
// scripts and notebooks that hold it. It never runs any of it.
package parser

import (
	"errors"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/assemble"
)

// Dialect names a flavour of SQL.
type Dialect string

// The dialects. Each of Hive and Spark also accepts the other's syntax.
const (
	Hive       Dialect = "hive"
	Spark      Dialect = "spark"
	MySQL      Dialect = "mysql"
	Databricks Dialect = "databricks"
	Postgres   Dialect = "postgres"
	Redshift   Dialect = "redshift"
	Trino      Dialect = "trino"
	Athena     Dialect = "athena"
	Snowflake  Dialect = "snowflake"
	BigQuery   Dialect = "bigquery"
	Flink      Dialect = "flink"
	Doris      Dialect = "doris"
	StarRocks  Dialect = "starrocks"
)

// Diagnostic is one remark about a place in a file.
type Diagnostic = source.Diagnostic

// Span is a range of bytes in a file, once it has been decoded to UTF-8.
type Span = source.Span

// Severity says how much a diagnostic matters: "error", "warning" or "note".
type Severity = source.Severity

// Variable is the value of a variable such as ${name}.
type Variable struct {
	Value string
	// RunDate is a Java pattern such as yyyy-MM-dd. If it is set, the variable
	// stands for the day that the job runs for, moved by OffsetDays.
	RunDate    string
	OffsetDays int
	// Shared lets another value count too, if a script gives one, or SET another number or
	// date. The file is then read with each, and there is a warning.
	Shared bool `json:",omitempty"`
	// LatestPartition makes it the newest partition of the table that it is compared with.
	LatestPartition bool `json:",omitempty"`
}

// Options say how to read a file.
type Options struct {
	// Dialect is for the SQL whose engine the file does not show. If it is "",
	// that SQL is read as Hive, or as MySQL if it fits that better.
	Dialect Dialect
	// Vars win over any value that the file itself gives, unless they are Shared.
	Vars map[string]Variable
	// RunBy are the runs of this file by others. It is read with the values of each.
	RunBy []Run
	// Followed lists the Paths of this file's own Runs that the caller reads too.
	// Any other run is reported, since its SQL is unknown.
	Followed []string
	// Repository has the files that this one may include, as with source, import or %run. It may be nil.
	Repository *Repository `json:",omitempty"`
	// Discovered is true for a file that is read because [Concerns] holds for it.
	Discovered bool `json:",omitempty"`
	// Listed is true for a file that is said to be a catalog or a query log. If it is not understood, it may read any table.
	Listed bool `json:",omitempty"`
	// Encoding is that of a file which is not Unicode, such as "gbk". Without it, that is guessed.
	Encoding string `json:",omitempty"`
	// InParts leaves most queries of a long log to [Script.Next], so that they need not all be held at once.
	InParts bool `json:"-"`
}

// Script is a parsed file.
type Script ast.Handle

func (s *Script) tree() *ast.Script { return ast.Open(ast.Handle(*s)) }

// Diagnostics returns the remarks about the file, in order of place.
func (s *Script) Diagnostics() []Diagnostic { return append([]Diagnostic{}, s.tree().Diagnostics...) }

// Next parses the next part of a file that is read InParts, or returns nil after the last. Later parts hold only queries.
func (s *Script) Next() *Script {
	if s.tree().Next == nil {
		return nil
	}
	return new(Script(ast.Wrap(s.tree().Next())))
}

// Statements returns the number of statements, those that failed included.
func (s *Script) Statements() int {
	n := 0
	for _, unit := range s.tree().Units {
		n += len(unit.Statements)
	}
	return n
}

// Handles reports whether a file's name marks it as one that may hold SQL: a
// SQL file, a shell script, Python or a notebook. Letter case does not count.
func Handles(name string) bool { return assemble.HoldsCode(name) }

// MayConcern reports whether [Concerns] can hold for a file of this name. It is false for documents and data.
func MayConcern(name string) bool { return assemble.MayMatter(name) }

// Concerns reports whether a file that [Handles] passes over may yet touch a table, as a
// scheduler's job, a transfer, settings that hold SQL, or code in another language may.
func Concerns(name string, content []byte) bool {
	decoded, err := textfile.Decode(content)
	return err == nil && MayConcern(name) && assemble.Matters(name, decoded)
}

// Parse reads a file. The extension of its name says whether it is a shell
// script, Python, a notebook, or CSV or JSON (a catalog, a query log or dbt's
// manifest); any other file is plain SQL. Parse never fails: what it cannot
// read becomes a diagnostic, and it reads on.
func Parse(name string, content []byte, opts Options) *Script {
	return new(Script(ast.Wrap(parse(name, content, opts))))
}

func parse(name string, content []byte, opts Options) *ast.Script {
	if len(content) > textfile.MaxSize {
		return ast.Unread(name, textfile.ErrTooLarge)
	}
	decoded, err := textfile.DecodeAs(content, opts.Encoding)
	if opts.Listed && errors.Is(err, textfile.ErrBinary) {
		err = errors.New("it is neither text nor a whole gzip of text")
	}
	if err != nil {
		return ast.Unread(name, err)
	}
	in := assemble.Input{File: source.NewFile(name, decoded), Followed: opts.Followed, Given: make(map[string]ast.TemplatePart, len(opts.Vars))}
	in.Dialect = dialect.Find(ast.Dialect(opts.Dialect)).NameOrNone()
	in.Discovered, in.Listed, in.InParts = opts.Discovered, opts.Listed, opts.InParts
	if opts.Repository != nil {
		in.Repository = opts.Repository.tree()
	}
	for name, v := range opts.Vars {
		part := ast.TemplatePart{Text: v.Value}
		if v.RunDate != "" {
			part.RunDate = &ast.RunDate{Pattern: v.RunDate, OffsetDays: v.OffsetDays}
		}
		if v.LatestPartition {
			part.RunDate = new(ast.LatestPartition)
		}
		in.Given[name] = part
		if !v.Shared {
			in.Forced = append(in.Forced, name)
		}
	}
	for _, run := range opts.RunBy {
		in.RunBy = append(in.RunBy, run.tree())
	}
	return assemble.Script(in)
}
