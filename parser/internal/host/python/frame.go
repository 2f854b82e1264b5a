package python

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// sessionName is what programs call their session of DataFrames.
const sessionName = "spark"

// frame is a query whose result is known as a DataFrame.
type frame struct {
	query *host.Piece
	// changed is true once a step that is not followed has taken it, and so may read all of it.
	changed bool
}

func (r *Reader) newFrame(sql text.Text) *pyeval.Value {
	r.frames = append(r.frames, &frame{query: r.found.Add(sql, r.spark, false)})
	return &pyeval.Value{Kind: pyeval.Frame, Int: len(r.frames) - 1, Name: "DataFrame"}
}

var (
	isQuery     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:\s|\(|--.*\n)*(?:select|with)\s`) })
	readsTables = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)(?:spark\w*|(?:sql|hive)_?(?:context|ctx)|\.\s*read(?:stream)?\b.*)[\s\\]*\.\s*table$`)
	})
)

// tableFrame reads spark.table(name) and spark.read.table(name) as a query of the whole table.
func (r *Reader) tableFrame(call *pyeval.Call) *pyeval.Value {
	name := call.Arg(0, "tableName")
	if call.Method != "table" || name == nil || !readsTables().MatchString(call.Path) {
		return nil
	}
	table := r.Render(name, call.Span)
	return r.newFrame(text.Join(text.At("SELECT * FROM ", table.Span(0, 0)), table))
}

var (
	readsFiles  = dialect.NewPattern(`(?s)\.\s*read(?:Stream)?\b.*\.\s*(parquet|orc|csv|json|text|load)$`)
	writesFiles = dialect.NewPattern(`(?s)\.\s*write\b.*\.\s*(parquet|orc|csv|json|text|save)$`)
	givenFormat = dialect.NewPattern(`\.\s*format\(\s*["'](\w+)["']`)
	tableName   = dialect.NewPattern(`^\w+(?:\.\w+){1,2}$`)
)

// filesFrame reads spark.read.parquet(path) and its kin as a query of the files, or of the table that load names.
func (r *Reader) filesFrame(call *pyeval.Call) *pyeval.Value {
	first := call.Arg(0, "path")
	if !first.Is(pyeval.String) || !strings.Contains(call.Path, "read") || !readsFiles.Matches(call.Path) {
		return nil
	}
	if formatOf(call) == "iceberg" && tableName.Matches(first.Str()) {
		return r.newFrame(text.At("SELECT * FROM "+first.Str(), call.Span))
	}
	if files, ok := r.filesOf(call); ok {
		return r.newFrame(files.Select(call.Span))
	}
	return nil
}

// formatOf gives the format in which a call reads or writes a DataFrame.
func formatOf(call *pyeval.Call) string {
	if call.Method != "load" && call.Method != "save" {
		return call.Method
	}
	if m := givenFormat().FindStringSubmatch(call.Path); m != nil {
		return strings.ToLower(m[1])
	}
	return strings.ToLower(cmp.Or(call.Arg(1, "format").Str(), "parquet"))
}

// filesOf gives the files that such a call names, if it can be told which they are.
func (r *Reader) filesOf(call *pyeval.Call) (transfer.End, bool) {
	files := transfer.End{Path: call.Arg(0, "path").Str(), Format: formatOf(call)}
	return files, transfer.IsFolder(r.found, files.Path) && location.LayoutOf(files.Format).Format != ""
}

// saveHead gives the start of the statement that a call such as saveAsTable amounts to.
func (r *Reader) saveHead(call *pyeval.Call) (head string, temporary bool) {
	if strings.Contains(call.Path, "write") && writesFiles.Matches(call.Path) {
		if files, ok := r.filesOf(call); ok {
			table, _ := files.Files()
			if files.Format == "csv" || files.Format == location.Text {
				return "INSERT INTO " + table + " ", false
			}
			return "INSERT INTO " + table + " BY NAME ", false
		}
	}
	name := call.Arg(0, "name", "tableName")
	if name == nil {
		return "", false
	}
	switch call.Method {
	case "createOrReplaceTempView", "createTempView", "registerTempTable":
		return "CREATE TEMPORARY VIEW " + r.Render(name, call.Span).S + " AS ", true
	case "saveAsTable", "writeTo", "toTable":
		return "CREATE TABLE " + r.Render(name, call.Span).S + " AS ", false
	case "insertInto":
		return "INSERT INTO " + r.Render(name, call.Span).S + " ", false
	}
	return "", false
}

// frameMethod follows the result of a query into a view or a table, if nothing changes it on the way.
func (r *Reader) frameMethod(call *pyeval.Call) *pyeval.Value {
	f := r.frames[call.Receiver.Int]
	switch call.Method {
	case "cache", "persist", "repartition", "coalesce", "mode", "format", "option", "options", "partitionBy":
		return call.Receiver
	}
	if head, _ := r.saveHead(call); head != "" && isQuery().MatchString(f.query.Text.S) {
		f.query.Superseded = !f.changed
		r.found.Add(text.Join(text.At(head, f.query.Text.Span(0, 0)), f.query.Text), r.spark, false)
	} else if !r.saveUnknown(call) {
		f.changed, f.query.Superseded = true, false
	}
	return nil
}

// saveUnknown leaves a gap where a DataFrame that was not followed is saved, and reports whether the call saves one.
func (r *Reader) saveUnknown(call *pyeval.Call) bool {
	head, temporary := r.saveHead(call)
	if head == "" {
		return false
	}
	// With no query before it, a view can only be of files, and is like any table without DDL.
	if !temporary || len(r.frames) > 0 {
		at := call.Span
		at.Start = max(at.Start, at.End-1)
		r.found.Add(text.At(strings.Replace(head, "TEMPORARY ", "", 1)+"SELECT 1", at), r.spark, false).Unfollowed = true
	}
	return true
}
