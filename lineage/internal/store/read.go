package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/mattn/go-sqlite3"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/parser"
)

// Reader reads a graph as it stood when it was opened. It implements graph.Store.
type Reader struct{ *database }

// Open opens a graph for reading.
func Open(path string) (*Reader, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoGraph
	}
	r, err := openReader(path, "mode=rw&_query_only=1&_busy_timeout=10000")
	if hasCode(err, sqlite3.ErrCantOpen, sqlite3.ErrReadonly) {
		// In a read-only folder SQLite cannot make the files that it shares with writers.
		return openReader(path, "mode=ro&immutable=1")
	}
	return r, err
}

func openReader(path, parameters string) (*Reader, error) {
	d, err := connect(path, parameters)
	if err != nil {
		return nil, err
	}
	err = d.script("BEGIN")
	if err == nil {
		err = d.checkFormat()
	}
	if err != nil {
		_ = d.Close() // the first error says more
		return nil, err
	}
	return &Reader{d}, nil
}

// Format gives the version of the format that the graph was stored in.
func (r *Reader) Format() int { return r.format }

// Meta returns a value that a scan has set, or "".
func (r *Reader) Meta(key string) (value string, err error) {
	err = r.row("SELECT value FROM meta WHERE key = ?", values{key}, &value)
	return value, err
}

// Files lists the scanned files, sorted by name.
func (r *Reader) Files() (list []graph.FileInfo, err error) {
	var f graph.FileInfo
	err = r.each("SELECT name, stamp, hash, statements, failed, edges FROM files ORDER BY name", nil,
		values{&f.Name, &f.Stamp, &f.Hash, &f.Statements, &f.Failed, &f.Edges}, func() error {
			list = append(list, f)
			return nil
		})
	return list, err
}

// FileHash returns the hash of a scanned file, and false for any other.
func (r *Reader) FileHash(file string) (string, bool, error) {
	var hash sql.NullString
	err := r.row("SELECT hash FROM files WHERE name = ?", values{file}, &hash)
	return hash.String, hash.Valid, err
}

// Facts returns nil for a file that was not scanned.
func (r *Reader) Facts(file string) (*facts.File, error) {
	return record(r.database, "SELECT facts FROM facts WHERE file = ?", file, (*facts.File).Describe)
}

// Checksums gives, for each file, its hash and the checksums that end its facts and its diagnostics.
func (r *Reader) Checksums() (map[string]string, error) {
	sums := map[string]string{}
	var file, sum string
	err := r.each(`SELECT file, hash || hex(substr(facts, -4)) || hex(substr(list, -4))
		FROM facts JOIN files ON name = file LEFT JOIN diagnostics USING (file)`, nil, values{&file, &sum}, func() error {
		sums[file] = sum
		return nil
	})
	return sums, err
}

// Entry returns nil for a name that no file mentions.
func (r *Reader) Entry(name string) (*facts.Entry, error) {
	return record(r.database, "SELECT entry FROM names WHERE name = ?", name, (*facts.Entry).Describe)
}

// Tables lists the tables and views, sorted.
func (r *Reader) Tables() ([]string, error) {
	return r.strings("SELECT name FROM names WHERE columns IS NOT NULL ORDER BY name")
}

// Unresolved lists the names that hold a variable, sorted.
func (r *Reader) Unresolved() ([]string, error) {
	return r.strings("SELECT name FROM names INDEXED BY names_unresolved WHERE instr(name, '${') > 0 ORDER BY name")
}

func (r *Reader) strings(query string) (list []string, err error) {
	var s string
	err = r.each(query, nil, values{&s}, func() error {
		list = append(list, s)
		return nil
	})
	return list, err
}

// Counts sums up the graph.
func (r *Reader) Counts() (c graph.Counts, err error) {
	err = r.row(`SELECT * FROM
		(SELECT count(*), coalesce(sum(statements), 0), coalesce(sum(failed), 0), coalesce(sum(edges), 0) FROM files),
		(SELECT count(columns), coalesce(sum(columns), 0) FROM names)`,
		nil, &c.Files, &c.Statements, &c.Failed, &c.Edges, &c.Tables, &c.Columns)
	return c, err
}

// Diagnostics lists the diagnostics of all the files, in order of place.
func (r *Reader) Diagnostics() ([]source.Diagnostic, error) {
	all := []source.Diagnostic{}
	var blob sql.RawBytes
	err := r.each("SELECT list FROM diagnostics ORDER BY file", nil, values{&blob}, func() error {
		var list []source.Diagnostic
		err := codec.Decode(blob, &list, facts.DescribeDiagnostics)
		all = append(all, list...)
		return err
	})
	return all, err
}

// ViewFile returns what is needed to parse a file that defines views. The content is nil for any other file.
func (r *Reader) ViewFile(file string) (content []byte, opts parser.Options, err error) {
	var options []byte
	err = r.row("SELECT content, options FROM views WHERE file = ?", values{file}, &content, &options)
	if err == nil && content != nil {
		err = r.explain(json.Unmarshal(options, &opts))
	}
	return content, opts, err
}

// Explain says what to do about an error that was found in a stored record.
func (r *Reader) Explain(err error) error { return r.explain(err) }
