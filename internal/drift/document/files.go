package document

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// extensions are those of the files taken from a folder. Part files often have none.
var extensions = []string{".json", ".jsonl", ".ndjson", ".xml", ".html", ".htm", ".ris", ".nbib", ".log", ".txt", ""}

// Files expands folders into the document files below them, in name order, and
// also returns the files passed over for their extension. Names that start with
// "." or "_" are left out, as Hive and Spark leave them out.
func Files(paths []string) (files, passedOver []string, err error) {
	for _, path := range paths {
		if path == Stdin {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		root := path + string(filepath.Separator) // follows a link to a folder
		err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			hidden := err == nil && name != root && strings.ContainsAny(entry.Name()[:1], "._")
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err != nil || hidden || entry.IsDir():
			case slices.Contains(extensions, extension(name)):
				files = append(files, name)
			default:
				passedOver = append(passedOver, name)
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return files, passedOver, nil
}

func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

func holdsLines(name string) bool {
	return extension(name) == ".jsonl" || extension(name) == ".ndjson"
}

const bufferSize = 64 << 10

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)["']`)

// newInput unpacks and decodes a file to UTF-8, and tells its format from its first character.
func newInput(name string, raw io.Reader, maxSize int64) (*input, Format) {
	if name == Stdin {
		name = "<stdin>"
	}
	reader, err := decode(bufio.NewReaderSize(raw, bufferSize))
	in := &input{reader: reader, Place: Place{File: filepath.ToSlash(name), Line: 1, Column: 1}, indenting: true, maxSize: cmp.Or(maxSize, DefaultMaxSize)}
	in.ended, in.failure = err != nil, err
	if c, _ := in.skipSpace(); c == '<' && !holdsLines(name) || c != '{' && c != '[' && extension(name) == ".xml" {
		return in, XML
	}
	return in, JSON
}

func decode(reader *bufio.Reader) (*bufio.Reader, error) {
	if hasPrefix(reader, "\x1f\x8b") {
		unpacked, err := gzip.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = bufio.NewReaderSize(unpacked, bufferSize)
	}
	switch {
	case hasPrefix(reader, "\xff\xfe"), hasPrefix(reader, "\xfe\xff"):
		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
		return bufio.NewReaderSize(utf16.NewDecoder().Reader(reader), bufferSize), nil
	case hasPrefix(reader, "\xef\xbb\xbf"):
		_, err := reader.Discard(3)
		return reader, err
	case !hasPrefix(reader, "<?"):
		return reader, nil
	}
	var head []byte
	for err := error(nil); err == nil && len(head) < 256 && !bytes.HasSuffix(head, []byte(">")); {
		head, err = reader.Peek(len(head) + 1)
	}
	match := declaredEncoding.FindSubmatch(head)
	if match == nil || bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		return reader, nil // a declaration readable as ASCII is not in UTF-16, whatever it says
	}
	encoding, err := htmlindex.Get(string(match[1]))
	if err != nil {
		return nil, errors.New("unknown encoding " + string(match[1]))
	}
	return bufio.NewReaderSize(encoding.NewDecoder().Reader(reader), bufferSize), nil
}

func hasPrefix(reader *bufio.Reader, prefix string) bool {
	head, _ := reader.Peek(len(prefix))
	return string(head) == prefix
}
