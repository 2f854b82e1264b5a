// Package notebook cuts Jupyter notebooks and Databricks' source files into
// cells, and hands each to the reader of its language.
package notebook

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/python"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// reader goes through the cells of one notebook, which share their variables and their session.
type reader struct {
	found  *host.Found
	python *python.Reader
	spark  *host.Connection
	// sql is where %sql cells go.
	sql *host.Connection
	// databricks is true if a magic with one % is for the whole cell.
	databricks bool
	// doubtful is true if %sql cells may be for an engine of another kind.
	doubtful bool
}

func newReader(found *host.Found) *reader {
	spark := &host.Connection{Dialect: dialect.OfDataFrames.Name, Values: map[string]string{}}
	return &reader{found: found, python: python.NewReader(found, spark), spark: spark, sql: spark}
}

// cell reads one cell. language is the notebook's own, which a first line such as %sql overrides.
func (r *reader) cell(cell text.Text, language string) {
	start := len(cell.S) - len(strings.TrimLeft(cell.S, " \t\r\n"))
	if line := cell.S[start:lex.LineEnd(cell.S, start)]; strings.HasPrefix(line, "%") {
		magic := strings.Fields(line)[0]
		switch name := strings.ToLower(strings.TrimLeft(magic, "%")); {
		case strings.HasPrefix(magic, "%%") && name != "time" && name != "capture":
			language, cell = name, cell.Slice(start+len(optionsOf(line)), len(cell.S))
		case language != "python" || r.databricks || name == "sql" && len(line) == len(magic):
			language, cell = name, cell.Slice(start+len(magic), len(cell.S))
		}
	}
	switch language {
	case "sql", "sparksql", "spark_sql", "hive":
		r.addSQL(cell)
	case "sh", "bash":
		shell.Read(r.found, cell)
	case "python", "pyspark", "py":
		r.python.Read(cell)
		r.lineMagics(cell)
	}
}

// optionsOf is the part of a cell's first line that is not SQL.
func optionsOf(line string) string {
	if magic := strings.Fields(line)[0]; host.StartsStatement(line[len(magic):]) {
		return magic
	}
	return line
}

func (r *reader) addSQL(sql text.Text) {
	r.found.Guard(sql.Span(0, 0), func() { r.found.Add(sql, r.sql, r.doubtful) })
}

// lineMagics reads the lines of a Python cell that start with ! or %sql.
func (r *reader) lineMagics(cell text.Text) {
	for at := 0; at < len(cell.S); at++ {
		end := lex.LineEnd(cell.S, at)
		for strings.HasSuffix(cell.S[at:end], `\`) && end < len(cell.S) {
			end = lex.LineEnd(cell.S, end+1)
		}
		line := strings.TrimLeft(cell.S[at:end], " \t")
		if strings.HasPrefix(line, "!") {
			shell.Read(r.found, cell.Slice(end-len(line)+1, end))
		} else if sql, ok := strings.CutPrefix(line, "%sql "); ok && host.StartsStatement(sql) {
			joined := cell.Slice(end-len(sql), end)
			r.addSQL(joined.Replace("\\\n", text.Text{S: "\n"}, -1))
		}
		at = end
	}
}

const databricksMark = " Databricks notebook source"

// IsDatabricks reports whether a file is a notebook that Databricks has saved as source.
func IsDatabricks(s string) bool {
	return strings.HasPrefix(s, "#"+databricksMark) || strings.HasPrefix(s, "--"+databricksMark)
}

// ReadDatabricks adds the SQL of a notebook for which IsDatabricks holds.
func ReadDatabricks(found *host.Found, file text.Text) {
	comment, language := "#", "python"
	if file.S[0] == '-' {
		comment, language = "--", "sql"
	}
	r := newReader(found)
	r.databricks = true
	var cell text.Builder
	for at := lex.LineEnd(file.S, 0); at < len(file.S); at++ {
		end := lex.LineEnd(file.S, at)
		rest, isComment := strings.CutPrefix(file.S[at:end], comment)
		switch {
		case isComment && strings.HasPrefix(rest, " COMMAND --"):
			r.cell(cell.Text(), language)
			cell = text.Builder{}
		case isComment && strings.HasPrefix(rest, " MAGIC"):
			cell.Copy(&file, end-len(strings.TrimPrefix(rest[len(" MAGIC"):], " ")), min(end+1, len(file.S)))
		case !isComment || !strings.HasPrefix(rest, " DBTITLE"):
			cell.Copy(&file, at, min(end+1, len(file.S)))
		}
		at = end
	}
	r.cell(cell.Text(), language)
	r.python.Finish()
}
