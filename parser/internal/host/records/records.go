// Package records reads the rows of a CSV, JSON or JSON Lines file in one way,
// with the place of each value.
package records

import (
	"errors"
	"iter"
	"path"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Record is a row of a CSV file, or a JSON object. It is good until the next is read.
type Record struct {
	// Span is where it starts.
	Span source.Span
	// Object is not there for a row of CSV.
	Object jsontext.Value

	columns map[string]int
	members []jsontext.Value
	cells   []csvfile.Field
	file    *text.Text
}

// key leaves out case and punctuation: "TBL_NAME" is "tblname".
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Of makes a record of a JSON value. One that is no object has no fields.
func Of(object jsontext.Value) *Record {
	r := &Record{Span: object.Start(), Object: object, columns: map[string]int{}}
	for name, member := range object.Members() {
		r.columns[key(name)], r.members = len(r.members), append(r.members, member)
	}
	return r
}

// find gives the position of the first of the keys that the record has, or -1.
func (r *Record) find(keys []string) int {
	for _, key := range keys {
		if i, ok := r.columns[key]; ok {
			return i
		}
	}
	return -1
}

// Has reports whether there is a field of any of these names, which are
// written in lower case and without punctuation.
func (r *Record) Has(keys ...string) bool { return r.find(keys) >= 0 }

// Member returns the JSON value of the first such field.
func (r *Record) Member(keys ...string) jsontext.Value {
	if i := r.find(keys); i >= 0 && r.members != nil {
		return r.members[i]
	}
	return jsontext.Value{}
}

// String returns the first such field. It is "" if there is none, or that is NULL.
func (r *Record) String(keys ...string) string {
	i := r.find(keys)
	switch {
	case i < 0:
		return ""
	case r.members != nil:
		return strings.TrimSpace(r.members[i].Scalar())
	case !r.cells[i].Quoted && (r.cells[i].Text == "NULL" || r.cells[i].Text == `\N`):
		return ""
	}
	return strings.TrimSpace(r.cells[i].Text)
}

// Text is String with the places of the text in the file.
func (r *Record) Text(keys ...string) text.Text {
	if r.members != nil {
		return r.Member(keys...).Text()
	}
	value := r.String(keys...)
	if value == "" {
		return text.Text{}
	}
	// The row is at most this long: every character may be written twice.
	start, length := int(r.Span.Start), 0
	for _, cell := range r.cells {
		length += 2*len(cell.Text) + len(`"", `)
	}
	row := r.file.Slice(start, min(len(r.file.S), start+length))
	if r.cells[r.find(keys)].Quoted {
		row = row.Replace(`""`, text.Text{S: `"`}, -1)
		row = row.Replace("\r\n", text.Text{S: "\n"}, -1)
	}
	if at := strings.Index(row.S, value); at >= 0 {
		return row.Slice(at, at+len(value))
	}
	return text.At(value, r.Span)
}

// Handles reports whether a file's name marks it as CSV or JSON.
func Handles(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv", ".json", ".jsonl", ".ndjson":
		return true
	}
	return false
}

// Rows yields records, and a diagnostic in place of each that cannot be read.
type Rows = iter.Seq2[*Record, *source.Diagnostic]

// Read yields the rows of CSV, the items of a JSON array, or each JSON document that has a line or the file to itself.
func Read(file *source.File) Rows {
	whole := text.Whole(file.Text)
	start := strings.TrimSpace(file.Text)
	if strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") || strings.Contains(strings.ToLower(path.Ext(file.Name)), "json") {
		return readJSON(&whole)
	}
	return readCSV(&whole)
}

func readJSON(file *text.Text) Rows {
	return func(yield func(*Record, *source.Diagnostic) bool) {
		if hasLines(file) {
			readLines(file, yield)
			return
		}
		root, fault := jsontext.Parse("the file", file, 0, len(file.S))
		switch {
		case fault == nil && root.IsArray():
			for _, item := range root.Items() {
				if !yield(Of(item), nil) {
					return
				}
			}
		case fault == nil:
			yield(Of(root), nil)
		case strings.TrimSpace(file.S) != "":
			yield(nil, fault)
		}
	}
}

// hasLines reports whether the first line of a file is a document by itself, and more follows.
func hasLines(file *text.Text) bool {
	start := len(file.S) - len(strings.TrimLeft(file.S, " \t\r\n"))
	end := lex.LineEnd(file.S, start)
	if strings.TrimSpace(file.S[end:]) == "" {
		return false
	}
	_, fault := jsontext.Parse("", file, start, end)
	return fault == nil
}

func readLines(file *text.Text, yield func(*Record, *source.Diagnostic) bool) {
	for start, end := 0, 0; start < len(file.S); start = end + 1 {
		end = lex.LineEnd(file.S, start)
		if strings.TrimSpace(file.S[start:end]) == "" {
			continue
		}
		if value, fault := jsontext.Parse("this line", file, start, end); fault != nil && !yield(nil, fault) || fault == nil && !yield(Of(value), nil) {
			return
		}
	}
}

func readCSV(file *text.Text) Rows {
	return func(yield func(*Record, *source.Diagnostic) bool) {
		lines := lineCursor{text: file.S, line: 1}
		fail := func(err error) {
			fault := &source.Diagnostic{Severity: source.Error, Code: source.CodeUnreadable, Message: err.Error()}
			if cause, ok := errors.AsType[*csvfile.Error](err); ok {
				fault.Span, fault.Message = lines.seek(cause.Line), cause.Message
			}
			yield(nil, fault)
		}
		table, err := csvfile.Parse("", []byte(file.S))
		if err != nil {
			fail(err)
			return
		}
		record := &Record{file: file, columns: map[string]int{}}
		for i, name := range table.Header {
			record.columns[key(name[strings.LastIndexByte(name, '.')+1:])] = i // Beeline writes t.tbl_name
		}
		for row, err := range table.Rows() {
			if err != nil {
				fail(err)
				continue
			}
			record.Span, record.cells = lines.seek(row.Line), row.Fields
			if !yield(record, nil) {
				return
			}
		}
	}
}

// lineCursor finds the starts of lines that are asked for in order.
type lineCursor struct {
	text     string
	line, at int
}

func (c *lineCursor) seek(line int) source.Span {
	for ; c.line < line && c.at < len(c.text); c.line++ {
		c.at = lex.LineEnd(c.text, c.at)
		if strings.HasPrefix(c.text[c.at:], "\r\n") {
			c.at++
		}
		c.at = min(c.at+1, len(c.text))
	}
	return source.Span{Start: int32(c.at), End: int32(c.at)}
}
