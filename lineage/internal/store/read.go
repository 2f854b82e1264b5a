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
type Reader struct {
	*database
	// seal is nil if the graph has none. sealing is true while one is made, and checked once every record has been.
	seal             seal
	sealing, checked bool
}

// Open opens a graph for reading.
func Open(path string) (*Reader, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoGraph
	}
	// SQLite shares two more files with writers. Those that a reader of a read-only graph made would lock its owner out.
	log, logErr := os.Stat(path + "-wal")
	mode := "mode=rw&_query_only=1&_busy_timeout=10000"
	if !mayWrite(path) && logErr != nil {
		mode = alone
	}
	r, err := openReader(path, mode)
	cannotShare := hasCode(err, sqlite3.ErrCantOpen, sqlite3.ErrReadonly, sqlite3.ErrFull, sqlite3.ErrIoErr)
	if cannotShare && (logErr != nil || log.Size() == 0) { // in a read-only folder, or on a full disk
		return openReader(path, alone)
	}
	return r, err
}

// alone reads the graph's own file, and makes no other.
const alone = "mode=ro&immutable=1"

func openReader(path, parameters string) (*Reader, error) {
	d, err := connect(path, parameters)
	if err != nil {
		return nil, err
	}
	r := &Reader{database: d}
	err = d.script("BEGIN")
	if err == nil {
		err = d.checkFormat()
	}
	if err == nil {
		err = r.readSeal()
	}
	if err != nil {
		_ = d.Close() // the first error says more
		return nil, err
	}
	return r, nil
}

// Format gives the version of the format that the graph was stored in.
func (r *Reader) Format() int { return r.format }

// Meta returns a value that a scan has set, or "".
func (r *Reader) Meta(key string) (value string, err error) {
	err = r.row("SELECT value FROM meta WHERE key = ?", values{key}, &value)
	var sum checksum
	sum.add(value)
	return value, r.verify("meta "+key, sum, err)
}

// Files lists the scanned files, sorted by name.
func (r *Reader) Files() (list []graph.FileInfo, err error) {
	var f graph.FileInfo
	var sum checksum
	err = r.each("SELECT name, stamp, hash, statements, failed, edges FROM files ORDER BY name", nil,
		values{&f.Name, &f.Stamp, &f.Hash, &f.Statements, &f.Failed, &f.Edges}, func() error {
			list = append(list, f)
			sum.add(f.Name, f.Hash)
			sum.addNumbers(f.Stamp, int64(f.Statements), int64(f.Failed), int64(f.Edges))
			return nil
		})
	return list, r.verify("files", sum, err)
}

// FileHash returns the hash of a scanned file, and false for any other.
func (r *Reader) FileHash(file string) (string, bool, error) {
	var hash sql.NullString
	err := r.row("SELECT hash FROM files WHERE name = ?", values{file}, &hash)
	return hash.String, hash.Valid, err
}

// Facts returns nil for a file that was not scanned.
func (r *Reader) Facts(file string) (*facts.File, error) {
	return record(r, factsByFile, file, (*facts.File).Describe)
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
	return record(r, entriesByName, name, (*facts.Entry).Describe)
}

// Tables lists the tables and views, sorted.
func (r *Reader) Tables() ([]string, error) {
	return r.sealedNames("tables", "SELECT name FROM names WHERE columns IS NOT NULL ORDER BY name")
}

// Unresolved lists the names that hold a variable, sorted.
func (r *Reader) Unresolved() ([]string, error) {
	return r.sealedNames("unresolved", "SELECT name FROM names INDEXED BY names_unresolved WHERE instr(name, '${') > 0 ORDER BY name")
}

func (r *Reader) sealedNames(key, query string) ([]string, error) {
	list, err := r.strings(query)
	var sum checksum
	sum.add(list...)
	return list, r.verify(key, sum, err)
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
	if err != nil || r.format == 1 {
		return c, err
	}
	err = r.row("SELECT coalesce(sum(certain), 0), coalesce(sum(guessed), 0), coalesce(sum(unknown), 0), coalesce(sum(unread), 0) FROM files",
		nil, &c.Certain, &c.Guessed, &c.Unknown, &c.UnreadFiles)
	return c, err
}

// Diagnostics lists the diagnostics of all the files, in order of place.
func (r *Reader) Diagnostics() ([]source.Diagnostic, error) {
	all := []source.Diagnostic{}
	err := r.eachDiagnosticList(func(blob []byte) error {
		var list []source.Diagnostic
		err := codec.Decode(blob, &list, facts.DescribeDiagnostics)
		all = append(all, list...)
		return err
	})
	return all, err
}

func (r *Reader) eachDiagnosticList(visit func(blob []byte) error) error {
	var file string
	var blob sql.RawBytes
	var sum checksum
	err := r.each("SELECT file, list FROM diagnostics ORDER BY file", nil, values{&file, &blob}, func() error {
		sum.add(file)
		return visit(blob)
	})
	return r.verify("diagnostics", sum, err)
}

// viewFile is a file that defines views, with the JSON of the options that it is read by.
type viewFile struct {
	name             string
	options, content []byte
}

func (v *viewFile) describe(c *codec.Codec) {
	codec.String(c, &v.name)
	codec.Bytes(c, &v.options)
	codec.Bytes(c, &v.content)
}

// ViewFile returns what is needed to parse a file that defines views. The content is nil for any other file.
func (r *Reader) ViewFile(file string) (content []byte, opts parser.Options, err error) {
	found := &viewFile{}
	if r.format < 2 {
		err = r.row("SELECT content, options FROM views WHERE file = ?", values{file}, &found.content, &found.options)
	} else {
		found, err = record(r, viewsByFile, file, (*viewFile).describe)
	}
	if err != nil || found == nil || found.content == nil {
		return nil, opts, err
	}
	err = json.Unmarshal(found.options, &opts)
	return found.content, opts, r.explain(err)
}

// Explain says what to do about an error that was found in a stored record.
func (r *Reader) Explain(err error) error { return r.explain(err) }
