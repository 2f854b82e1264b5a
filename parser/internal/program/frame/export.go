package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has the reads and writes of RDDs and of pandas, whose steps are not followed.

// exportFormats gives the format of the files that each method writes.
var exportFormats = map[string]string{
	"saveAsTextFile": "text", "saveAsObjectFile": "text", "saveAsPickleFile": "text", "saveAsSequenceFile": "text",
	"to_csv": "csv", "to_parquet": "parquet", "to_json": "json", "to_orc": "orc", "to_delta": "delta",
}

// export saves rows that have been taken out of Spark's tables. It reports false for any other call.
func (s *Session) export(c *call) bool {
	if strings.HasPrefix(c.Library, "awswrangler.") {
		return s.wrangled(c)
	}
	format, target := exportFormats[c.Method], c.Arg(0, "path", "path_or_buf", "name")
	if format == "" && c.Method != "to_table" || !c.Receiver.Is(pyeval.Unknown) || target == nil {
		return false
	}
	inputs := framesIn(c.Receiver.Rows)
	mayBeBuffer := !target.Is(pyeval.String) && c.Method != "to_table" && format != "text"
	if mayBeBuffer || !slices.ContainsFunc(inputs, func(f *Frame) bool { return f.hasTables }) {
		return false
	}
	w := &writer{options: options{Session: s}, frame: s.opaque(inputs, nil, c)}
	if format == "" {
		w.set("mode", c.Arg(2, "mode"))
		w.saveTable(target, c)
	} else {
		w.set("format", pyeval.NewString(text.Text{S: format}))
		w.savePath(target, c)
	}
	return true
}

// wrangled is export for the functions of the AWS SDK for pandas, which are given the rows first.
func (s *Session) wrangled(c *call) bool {
	rows := c.Arg(0, "df")
	if !strings.HasPrefix(c.Method, "to_") && c.Method != "copy" || rows == nil || s.in.RowsOf(rows) == nil {
		return false
	}
	table, database := c.Named.Get("table"), c.Arg(-1, "database", "schema")
	if path := c.Arg(1, "path"); table == nil && exportFormats[c.Method] != "" && path != nil {
		return s.export(c.Send(&value{Rows: s.in.RowsOf(rows)}, c.Method, path))
	}
	target := s.in.Render(cmp.Or(table, &value{Name: "table"}), c.Span).S
	if database != nil {
		target = s.in.Render(database, c.Span).S + "." + target
	}
	s.Feed(s.in.RowsOf(rows), target, s.Driver(), c)
	return true
}

// looseRows reads a table, a query or files into the pandas of Spark, or text files into an RDD. It returns nil for any other call.
func (s *Session) looseRows(c *call, owner string) *value {
	first := c.Arg(0, "name", "path", "query")
	switch {
	case first == nil:
	case c.Library == "pyspark.pandas.read_table":
		return s.table(first, c).action(c.Send(nil, "pandas_api"))
	case c.Library == "pyspark.pandas.sql":
		if f, isFrame := pyeval.As[*Frame](s.Query(s.in.Render(first, c.Span), c)); isFrame {
			return f.action(c.Send(nil, "pandas_api"))
		}
	case strings.HasPrefix(c.Library, "pyspark.pandas.read_") && exportFormats["to_"+strings.TrimPrefix(c.Method, "read_")] != "":
		return s.looseFiles(strings.TrimPrefix(c.Method, "read_"), first, c)
	case c.Method == "textFile" && !strings.HasPrefix(owner, "read"):
		return s.looseFiles("text", first, c)
	}
	return nil
}

func (s *Session) looseFiles(format string, path *value, c *call) *value {
	files := &options{Session: s}
	files.set("format", pyeval.NewString(text.Text{S: format}))
	return files.readPaths([]*value{path}, c).action(c.Send(nil, "rdd"))
}
