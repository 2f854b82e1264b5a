// Package store keeps a graph in SQLite. Its layout is private and versioned.
//
// Facts are packed, one blob for each file, and an index with one row for each
// table's name says which files to unpack. The database is in WAL mode and a
// scan is one transaction, so readers see the old graph or the new one.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/mattn/go-sqlite3"

	"github.com/bloodline-sql/bloodline/internal/base/codec"
)

const (
	// applicationID marks a file as a graph: "BLDL".
	applicationID = 0x424c444c
	// formatVersion counts changes to the schema below and to the layout of any blob.
	// Format 2 adds to the blobs and the files of format 1, packs the files of views, and has a seal. Both are read as they are.
	formatVersion = 2
)

const schema = `
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
	name TEXT PRIMARY KEY, stamp INTEGER NOT NULL, hash TEXT NOT NULL,
	statements INTEGER NOT NULL, failed INTEGER NOT NULL, edges INTEGER NOT NULL,
	certain INTEGER NOT NULL, guessed INTEGER NOT NULL, unknown INTEGER NOT NULL, unread INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE facts (file TEXT PRIMARY KEY, names BLOB NOT NULL, facts BLOB NOT NULL);
CREATE TABLE diagnostics (file TEXT PRIMARY KEY, list BLOB NOT NULL);
CREATE TABLE views (file TEXT PRIMARY KEY, options TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE names (name TEXT NOT NULL, columns INTEGER, entry BLOB NOT NULL); -- columns is NULL for a name that is no table
CREATE INDEX names_by_name ON names (name, columns);
CREATE INDEX names_unresolved ON names (name) WHERE instr(name, '${') > 0;
`

// ErrNoGraph says that nothing has been scanned yet.
var ErrNoGraph = errors.New("there is no graph yet; run 'bloodline scan' first")

// database is one connection, within one transaction. It is safe for concurrent use.
type database struct {
	path string
	pool *sql.DB
	// format is the version that the file has.
	format int
	// edited is true once a statement has changed it.
	edited atomic.Bool
	// mu is held for the whole of each statement.
	mu       sync.Mutex
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	// failure is that of a change. SQLite may then have ended the transaction, so that a further change would last by itself.
	failure error
}

func connect(path, parameters string) (*database, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &database{path: path, prepared: map[string]*sql.Stmt{}}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(absolute), RawQuery: parameters + "&_mutex=no"}
	d.pool, err = sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, d.explain(err)
	}
	d.conn, err = d.pool.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(d.explain(err), d.pool.Close())
	}
	return d, nil
}

// Close ends the transaction; one that was not committed leaves no trace.
func (d *database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var errs []error
	for query, statement := range d.prepared {
		errs = append(errs, statement.Close())
		delete(d.prepared, query)
	}
	if err := d.conn.Close(); !errors.Is(err, sql.ErrConnDone) {
		errs = append(errs, err)
	}
	return errors.Join(append(errs, d.pool.Close())...)
}

// checkFormat returns ErrNoGraph for an empty database, and refuses one that this release cannot read.
func (d *database) checkFormat() error {
	var application, version, tables int
	err := d.row(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`, nil, &application, &version, &tables)
	switch {
	case err != nil:
		return err
	case application == 0 && tables == 0:
		return ErrNoGraph
	case application != applicationID:
		return fmt.Errorf("%s is a SQLite database, but not a Bloodline graph; it was left alone, so name another file with --db", d.path)
	case version > formatVersion:
		return fmt.Errorf("%s was written by a newer version of Bloodline (format %d, and this one reads up to %d); "+
			"upgrade, or delete it and scan again", d.path, version, formatVersion)
	}
	d.format = version
	return nil
}

func hasCode(err error, codes ...sqlite3.ErrNo) bool {
	cause, ok := errors.AsType[sqlite3.Error](err)
	for _, code := range codes {
		if ok && cause.Code == code {
			return true
		}
	}
	return false
}

// explain says what went wrong with the file, and what to do.
func (d *database) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case hasCode(err, sqlite3.ErrCorrupt, sqlite3.ErrNotADB), errors.Is(err, codec.ErrDamaged):
		return fmt.Errorf("the graph %s is corrupt (%w); it was left alone, so delete it and scan again", d.path, err)
	case hasCode(err, sqlite3.ErrFull, sqlite3.ErrIoErr):
		return fmt.Errorf("the graph %s is unchanged, because of a disk error (is the disk full?): %w", d.path, err)
	}
	return fmt.Errorf("the graph %s: %w", d.path, err)
}

// values are the arguments of a statement, of whatever types database/sql takes.
type values = []any

func (d *database) statement(query string) (*sql.Stmt, error) {
	statement, ok := d.prepared[query]
	if ok {
		return statement, nil
	}
	statement, err := d.conn.PrepareContext(context.Background(), query)
	if err == nil {
		d.prepared[query] = statement
	}
	return statement, err
}

func (d *database) exec(query string, args values) error {
	d.edited.Store(true)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure != nil {
		return d.failure
	}
	statement, err := d.statement(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	d.failure = d.explain(err)
	return d.failure
}

// script runs several statements.
func (d *database) script(statements string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, err := d.conn.ExecContext(context.Background(), statements)
	return d.explain(err)
}

// each fills columns from each row of a query in turn, and calls visit, which must not use the database.
func (d *database) each(query string, args, columns values, visit func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	statement, err := d.statement(query)
	if err != nil {
		return d.explain(err)
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return d.explain(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		err = rows.Scan(columns...)
		if err == nil {
			err = visit()
		}
	}
	return d.explain(errors.Join(err, rows.Err()))
}

// row fills columns from a query's row, and leaves them alone if there is none.
func (d *database) row(query string, args values, columns ...any) error {
	return d.each(query, args, columns, func() error { return nil })
}

// blob gives the blob that a query finds for a key, or nil. It is a copy, so that it can be unpacked while others use the database.
func (d *database) blob(query, key string) (blob []byte, err error) {
	err = d.row(query, values{key}, &blob)
	return blob, err
}
