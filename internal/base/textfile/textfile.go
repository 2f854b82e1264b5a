// Package textfile decodes text as people save it: in UTF-8, UTF-16 or UTF-32,
// in GBK, or in Latin-1.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ErrBinary says that a file is not text in any encoding that Decode knows.
var ErrBinary = errors.New("this is a binary file, not text")

// MaxSize is the size of the largest file of SQL that is read.
const MaxSize = 256 << 20

// ErrTooLarge says that a file is larger than MaxSize.
var ErrTooLarge = fmt.Errorf("the file is larger than %d MB", MaxSize>>20)

// sampleSize is how many bytes decide whether a file is UTF-16, or binary.
const sampleSize = 4096

// Decode gives data as valid UTF-8, without a byte order mark or the marks that
// old editors leave at the end. Line endings stay as they are.
func Decode(data []byte) (string, error) {
	from := wideEncoding(data)
	if from == nil && isBinary(data) {
		return "", ErrBinary
	}
	if from == nil && !utf8.Valid(data) {
		from = narrowEncoding(data)
	}
	if from != nil {
		var err error
		data, err = from.NewDecoder().Bytes(data)
		if err != nil || isBinary(data) {
			return "", ErrBinary
		}
	}
	return strings.TrimRight(strings.TrimLeft(string(data), "\ufeff"), "\x1a\x00"), nil
}

// wideEncoding recognises UTF-16 and UTF-32. Without a byte order mark, UTF-16
// shows in the zero bytes of its ASCII characters, which all fall on one side.
func wideEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	sample := data[:min(len(data), sampleSize)]
	if bytes.IndexByte(sample, 0) < 0 || len(data)%2 != 0 {
		return nil
	}
	var zeros [2]int
	for i, c := range sample {
		if other := sample[i^1]; c == 0 && (other >= ' ' || other == '\n') {
			zeros[i%2]++
		}
	}
	switch least := len(sample) / 16; {
	case zeros[1] > least && zeros[1] > 4*zeros[0]:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > least && zeros[0] > 4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// isBinary allows a few control characters, since Hive's field separator is one.
func isBinary(data []byte) bool {
	sample := data[:min(len(data), sampleSize)]
	if trimmed := bytes.TrimRight(sample, "\x00"); len(sample) == len(data) && bytes.HasSuffix(trimmed, []byte("\n")) {
		sample = trimmed // padding
	}
	zeros, controls := 0, 0
	for _, c := range sample {
		switch {
		case c >= ' ':
		case c == 0:
			zeros++
		case c < '\t' || '\r' < c && c != '\x1a' && c != '\x1b':
			controls++
		}
	}
	return zeros*1000 > len(sample) || controls > 3 && controls*20 > len(sample)
}
