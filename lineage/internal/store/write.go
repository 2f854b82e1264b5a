package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mattn/go-sqlite3"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/parser"
)

// Writer changes a graph within one transaction, and reads its own changes.
type Writer struct{ Reader }

// Begin opens a graph for writing, and makes it if need be. While another scan
// holds it, Begin waits, and calls waiting once.
func Begin(ctx context.Context, path string, waiting func()) (*Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("making the folder of the graph: %w", err)
	}
	for told := false; ; told = true {
		w, err := begin(path)
		if !hasCode(err, sqlite3.ErrBusy, sqlite3.ErrLocked) {
			return w, err
		}
		if !told {
			waiting()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func begin(path string) (*Writer, error) {
	d, err := connect(path, "mode=rwc&_busy_timeout=200")
	if err != nil {
		return nil, err
	}
	w := &Writer{Reader{database: d}}
	if err := w.lock(); err != nil {
		_ = d.Close() // the first error says more
		return nil, err
	}
	return w, nil
}

// lock checks the file before it changes so much as its journal mode, and again once no one else can.
func (w *Writer) lock() error {
	if err := w.checkFormat(); err != nil && !errors.Is(err, ErrNoGraph) {
		return err
	}
	if err := w.script(`PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
		PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 0; BEGIN IMMEDIATE`); err != nil {
		return err
	}
	switch err := w.checkFormat(); {
	case err == nil:
		return w.checkRecords()
	case !errors.Is(err, ErrNoGraph):
		return err
	}
	w.format, w.checked = formatVersion, true
	w.edited.Store(true)
	return w.script(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;%s", applicationID, formatVersion, schema))
}

// Commit makes the changes last.
func (w *Writer) Commit() error {
	if w.edited.Load() {
		if err := w.writeSeal(); err != nil {
			return err
		}
	}
	return w.script("COMMIT")
}

// Clear forgets every file. What is stored from then on has the present format.
func (w *Writer) Clear() error {
	w.format, w.checked = formatVersion, true
	w.edited.Store(true)
	return w.script(fmt.Sprintf(`DROP TABLE files; DROP TABLE facts; DROP TABLE diagnostics; DROP TABLE views; DROP TABLE names;
		PRAGMA user_version = %d;%s`, formatVersion, schema))
}

// SetMeta keeps a value beside the graph.
func (w *Writer) SetMeta(key, value string) error {
	return w.exec("INSERT OR REPLACE INTO meta VALUES (?, ?)", values{key, value})
}

// File is the analysis of one file, packed and ready to store.
type File struct {
	info                      graph.FileInfo
	names, facts, diagnostics []byte
	view                      []byte
	coverage                  Coverage
}

func describeNames(names *[]string, c *codec.Codec) { codec.Strings(c, names) }

// Pack prepares a file for Put. names lists the entries that mention it.
func Pack(info graph.FileInfo, coverage Coverage, found *facts.File, names []string, diagnostics []source.Diagnostic) *File {
	f := &File{info: info, coverage: coverage, names: codec.Encode(&names, describeNames), facts: codec.Encode(found, (*facts.File).Describe)}
	if len(diagnostics) > 0 {
		f.diagnostics = codec.Encode(&diagnostics, facts.DescribeDiagnostics)
	}
	return f
}

// KeepContent stores the file itself too, so that its views can be read without it.
func (f *File) KeepContent(content []byte, opts parser.Options) error {
	options, err := json.Marshal(opts)
	f.view = codec.Encode(&viewFile{name: f.info.Name, options: options, content: content}, (*viewFile).describe)
	return err
}

// Put adds a file that the graph does not hold.
func (w *Writer) Put(f *File) error {
	name := f.info.Name
	err := w.exec("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values{
		name, f.info.Stamp, f.info.Hash, f.info.Statements, f.info.Failed, f.info.Edges,
		f.coverage.Certain, f.coverage.Guessed, f.coverage.Unknown, f.coverage.UnreadFiles,
	})
	if err == nil {
		err = w.exec("INSERT INTO facts VALUES (?, ?, ?)", values{name, f.names, f.facts})
	}
	if err == nil && f.diagnostics != nil {
		err = w.exec("INSERT INTO diagnostics VALUES (?, ?)", values{name, f.diagnostics})
	}
	if err == nil && f.view != nil {
		err = w.exec("INSERT INTO views VALUES (?, '', ?)", values{name, f.view})
	}
	return err
}

// Names lists the entries that mention a file.
func (w *Writer) Names(file string) (names []string, err error) {
	blob, err := w.blob("SELECT names FROM facts WHERE file = ?", file)
	if blob != nil {
		err = w.explain(codec.Decode(blob, &names, describeNames))
	}
	return names, err
}

// Delete removes a file, but not the entries that mention it.
func (w *Writer) Delete(file string) error {
	for _, rows := range []string{"files WHERE name", "facts WHERE file", "diagnostics WHERE file", "views WHERE file"} {
		if err := w.exec("DELETE FROM "+rows+" = ?", values{file}); err != nil {
			return err
		}
	}
	return nil
}

// Restamp notes that a file was touched, and is the same.
func (w *Writer) Restamp(file string, stamp int64) error {
	return w.exec("UPDATE files SET stamp = ? WHERE name = ?", values{stamp, file})
}

// DeleteEntry removes a name from the index.
func (w *Writer) DeleteEntry(name string) error {
	return w.exec("DELETE FROM names WHERE name = ?", values{name})
}

// PutEntry adds a packed entry that the index does not hold.
func (w *Writer) PutEntry(name string, packed []byte, columns int, isTable bool) error {
	return w.exec("INSERT INTO names VALUES (?, ?, ?)", values{name, sql.NullInt64{Int64: int64(columns), Valid: isTable}, packed})
}

// Coverage is as in package scan.
type Coverage struct{ Certain, Guessed, Unknown, UnreadFiles int }
