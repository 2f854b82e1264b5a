package csvfile

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

func decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("this is a workbook or an archive; save the sheet as CSV")
	}
	return textfile.Decode(data)
}

// scanner splits text into records. A copy of it is a bookmark.
type scanner struct {
	file      string
	rest      string
	line      int
	separator byte
	// single is true if fields are in single quotes, as Beeline writes them. It escapes no quote inside one.
	single bool
}

// nextFilled reads the next record that is not blank.
func (s *scanner) nextFilled(buffer []Field) (row Row, ok bool, err error) {
	for s.rest != "" {
		row, err = s.next(buffer)
		if err != nil || !blank(row.Fields) {
			return row, err == nil, err
		}
		buffer = row.Fields
	}
	return Row{}, false, nil
}

// blank holds for an empty line and for a spreadsheet's empty row, quoted or
// not. A lone "" is a value: it is how a one-column file writes the empty string.
func blank(fields []Field) bool {
	if len(fields) == 1 {
		return fields[0].Null()
	}
	return !slices.ContainsFunc(fields, func(f Field) bool { return f.Text != "" })
}

func (s *scanner) next(buffer []Field) (Row, error) {
	row := Row{Line: s.line, Fields: buffer[:0]}
	for {
		field, err := s.field()
		if err != nil {
			return row, err
		}
		row.Fields = append(row.Fields, field)
		if s.rest == "" {
			return row, nil
		}
		if s.rest[0] != s.separator {
			s.rest = strings.TrimPrefix(strings.TrimPrefix(s.rest, "\r"), "\n")
			s.line++
			return row, nil
		}
		s.rest = s.rest[1:]
	}
}

// singleQuoted reads a field that ends at the first quote before the next field, or before the end of a line.
func (s *scanner) singleQuoted() (Field, error) {
	for end := 1; end < len(s.rest); end++ {
		after := s.rest[end+1:]
		ends := after == "" || after[0] == '\n' || after[0] == '\r' || strings.HasPrefix(after, string(s.separator)+"'")
		if s.rest[end] == '\'' && ends {
			text := s.rest[1:end]
			s.rest, s.line = after, s.line+strings.Count(text, "\n")
			return Field{Text: text, Exact: text, Quoted: text != "NULL"}, nil
		}
	}
	return Field{}, &Error{s.file, s.line, "a quote opens here and is never closed"}
}

func (s *scanner) field() (Field, error) {
	if s.single && strings.HasPrefix(s.rest, "'") {
		return s.singleQuoted()
	}
	if !strings.HasPrefix(strings.TrimLeft(s.rest, " "), `"`) {
		exact := s.untilBreak()
		return Field{Text: strings.TrimSpace(exact), Exact: exact}, nil
	}
	s.rest = strings.TrimLeft(s.rest, " ")
	end := 1
	for {
		quote := strings.IndexByte(s.rest[end:], '"')
		if quote < 0 {
			return Field{}, &Error{s.file, s.line, "a quote opens here and is never closed"}
		}
		end += quote + 1
		if !strings.HasPrefix(s.rest[end:], `"`) {
			break
		}
		end++
	}
	text := strings.ReplaceAll(strings.ReplaceAll(s.rest[1:end-1], `""`, `"`), "\r\n", "\n")
	s.rest = s.rest[end:]
	if strings.TrimSpace(s.untilBreak()) != "" {
		return Field{}, &Error{s.file, s.line, `text follows a closing quote; write a quote inside a field as ""`}
	}
	s.line += strings.Count(text, "\n") + strings.Count(text, "\r")
	return Field{Text: text, Exact: text, Quoted: true}, nil
}

func (s *scanner) untilBreak() string {
	end := 0
	for end < len(s.rest) && s.rest[end] != s.separator && s.rest[end] != '\n' && s.rest[end] != '\r' {
		end++
	}
	text := s.rest[:end]
	s.rest = s.rest[end:]
	return text
}
