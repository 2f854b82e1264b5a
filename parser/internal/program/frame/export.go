package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// This file has the reads and writes of RDDs and of pandas, whose steps are not followed.

// exportFormats gives the format of the files that each method writes.
var exportFormats = map[string]string{
	"saveAsTextFile": "text", "saveAsObjectFile": "text", "saveAsPickleFile": "text", "saveAsSequenceFile": "text",
	"to_csv": "csv", "to_parquet": "parquet", "to_json": "json", "to_orc": "orc", "to_delta": "delta",
	"to_excel": binary, "to_feather": binary, "to_pickle": binary, "to_hdf": binary, "to_stata": binary,
	"to_xml": "xml", "to_html": "text", "to_markdown": "text", "to_latex": "text", "to_string": "text",
	"write_csv": "csv", "write_parquet": "parquet", "write_json": "json", "write_ndjson": "json", "write_delta": "delta",
	"write_avro": "avro", "write_excel": binary, "write_ipc": binary,
}

// binary is Spark's name for files of a format that it cannot read.
const binary = "binaryfile"

// export saves rows that have been taken out of Spark's tables. It reports false for any other call.
func (s *Session) export(c *call) bool {
	if strings.HasPrefix(c.Library, "awswrangler.") {
		return s.wrangled(c)
	}
	if c.Library == "pyarrow.parquet.write_table" || c.Library == "pyarrow.parquet.write_to_dataset" {
		return s.export(c.Send(&value{Rows: s.in.RowsOf(c.Arg(0, "table"))}, "to_parquet", c.Arg(1, "where", "root_path")))
	}
	format := exportFormats[c.Method]
	if format == "" && c.Method != "to_table" || !c.Receiver.Is(pyeval.Unknown) {
		return false
	}
	inputs := framesIn(c.Receiver.Rows)
	target := exportTarget(c.Arg(0, "path", "path_or_buf", "path_or_buffer", "name", "excel_writer", "buf", "file", "target", "workbook"))
	if target == nil || !slices.ContainsFunc(inputs, func(f *Frame) bool { return f.hasTables }) {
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

// exportTarget gives the name or the path in what a save is given. It returns nil for none, and for a buffer or the console.
func exportTarget(given *value) *value {
	switch {
	case given.Is(pyeval.String):
		return given
	case given.Is(pyeval.File):
		return pyeval.NewString(given.Text)
	case !given.Is(pyeval.Unknown) || host.ContainsAny(cmp.Or(given.Origin, given.Name), "StringIO", "BytesIO", "stdout", "stderr"):
		return nil
	}
	return given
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
