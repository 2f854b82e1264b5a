package document

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

const (
	// MaxDepth is the deepest nesting that a document may have.
	MaxDepth = 200
	// DefaultMaxSize is the size in bytes above which a document is skipped.
	DefaultMaxSize = 64 << 20
	// valueCharge is what each value adds to a document's size, so that a
	// document of tiny values cannot take far more memory than the limit says.
	valueCharge = 32
)

// Place is a position in a file. Line and Column start at 1.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Malformed is the error for one document that cannot be read. Reading can go on after it.
type Malformed struct {
	Place
	Code    string
	Message string
}

func (m *Malformed) Error() string { return fmt.Sprintf("%s: %s", m.Place, m.Message) }

// Diagnostic returns the error as a warning: the run goes on without the document.
func (m *Malformed) Diagnostic() source.Diagnostic {
	return source.Diagnostic{File: m.File, Line: m.Line, Column: m.Column,
		Severity: source.Warning, Code: m.Code, Message: m.Message}
}

// input is a byte reader that knows its place and how much the document may still take.
type input struct {
	reader *bufio.Reader
	// window is the unread part of what reader has buffered.
	window []byte
	// Place is that of the next byte.
	Place
	// indenting holds while the line has had only white space.
	indenting bool
	afterCR   bool
	maxSize   int64
	budget    int64
	ended     bool
	// failure is the error, other than io.EOF, that ended the input.
	failure error
}

// peek returns the next byte, or false at the end.
func (in *input) peek() (byte, bool) {
	if len(in.window) == 0 && !in.refill() {
		return 0, false
	}
	return in.window[0], true
}

// refill takes whatever has arrived, so that a pipe is never waited on for more than is needed.
func (in *input) refill() bool {
	if in.ended {
		return false
	}
	if _, err := in.reader.Peek(1); err != nil {
		in.ended = true
		if !errors.Is(err, io.EOF) {
			in.failure = err
		}
		return false
	}
	// The window stays valid until the next read, which is the next refill.
	in.window, _ = in.reader.Peek(in.reader.Buffered())
	_, _ = in.reader.Discard(len(in.window))
	return true
}

// skip consumes the byte that peek returned. LF, CRLF and a lone CR end a line.
func (in *input) skip() {
	c := in.window[0]
	in.window = in.window[1:]
	in.budget--
	switch {
	case c == '\n' && in.afterCR:
	case c == '\n' || c == '\r':
		in.Line, in.Column, in.indenting = in.Line+1, 1, true
	case c&0xC0 != 0x80:
		in.Column++
		in.indenting = in.indenting && (c == ' ' || c == '\t')
	}
	in.afterCR = c == '\r'
}

// skipSpace returns the first byte that is not white space, without consuming it.
func (in *input) skipSpace() (byte, bool) {
	for {
		c, ok := in.peek()
		if !ok || !isSpace(c) {
			return c, ok
		}
		in.skip()
	}
}

// skipUntil consumes bytes up to the first that stop accepts, and reports whether there was one.
func (in *input) skipUntil(stop func(byte) bool) bool {
	for {
		c, ok := in.peek()
		if !ok || stop(c) {
			return ok
		}
		in.skip()
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (in *input) startDocument() { in.budget = in.maxSize }

// admit counts one more value against the limits on a document's size and depth.
func (in *input) admit(depth int) error {
	if depth > MaxDepth {
		return &Malformed{Place: in.Place, Code: source.CodeLimit, Message: fmt.Sprintf("the document nests more than %d levels deep", MaxDepth)}
	}
	in.budget -= valueCharge
	if in.budget < 0 {
		return in.tooLarge()
	}
	return nil
}

func (in *input) tooLarge() error {
	return &Malformed{
		Place:   in.Place,
		Code:    source.CodeLimit,
		Message: fmt.Sprintf("the document takes more than %d MiB; split it with --record, or raise --max-size", in.maxSize>>20),
	}
}

func syntaxError(at Place, message string) error {
	return &Malformed{Place: at, Code: source.CodeSyntax, Message: message}
}
