package export

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// exportID marks a file as such an export, which may be replaced: "BLDX".
const exportID = "BLDX"

// Database is an export to SQLite that is being written. Nothing is at its path until Finish.
// Rows are inserted on a goroutine of their own, while the next are worked out.
type Database struct {
	path, draft string
	db          *sql.DB
	tx          *sql.Tx
	// filling has the batch that each table's next row joins, and full those that wait to be inserted.
	filling   map[string]*batch
	full      chan *batch
	inserting sync.WaitGroup
	// insertErr is the inserting goroutine's until that has ended.
	err, insertErr error
}

// values are a row's cells, of whatever types database/sql takes.
type values = []any

// batch gathers rows, since one INSERT of many costs far less than many of one.
type batch struct {
	shape
	cells values
}

// shape is what the INSERT of a batch depends on.
type shape struct {
	table       string
	width, rows int
}

const batchRows, waitingBatches = 200, 64

// CreateDatabase starts an export. It replaces an earlier export, and no other file.
func CreateDatabase(path string) (*Database, error) {
	if err := checkReplaceable(path); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	d := &Database{path: path, draft: draft.Name(), filling: map[string]*batch{}, full: make(chan *batch, waitingBatches)}
	absolute, err := filepath.Abs(d.draft)
	d.check(errors.Join(err, draft.Chmod(0o644), draft.Close()))
	d.db, err = sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: filepath.ToSlash(absolute), RawQuery: "_mutex=no"}).String())
	if d.check(err) {
		d.db.SetMaxOpenConns(1)
		_, err = d.db.Exec(sqliteSchema)
	}
	if d.check(err) {
		d.tx, err = d.db.Begin()
	}
	if !d.check(err) {
		return nil, d.Finish()
	}
	d.inserting.Go(d.insertAll)
	return d, nil
}

func checkReplaceable(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to lose, and making the draft reports any other fault
	}
	defer file.Close()
	header := make([]byte, 72)
	n, _ := file.Read(header)
	if info, err := file.Stat(); err != nil || info.IsDir() || n > 0 && string(header[68:]) != exportID {
		return fmt.Errorf("%s exists and is not an earlier export, so it was left alone; name another file", path)
	}
	return nil
}

func (d *Database) check(err error) bool {
	d.err = cmp.Or(d.err, err)
	return d.err == nil
}

// Fail makes Finish give up the export, if err is not nil.
func (d *Database) Fail(err error) { d.check(err) }

func (d *Database) add(table string, cells ...any) {
	b := d.filling[table]
	if b == nil {
		b = &batch{shape: shape{table: table, width: len(cells)}, cells: make(values, 0, batchRows*len(cells))}
		d.filling[table] = b
	}
	b.cells, b.rows = append(b.cells, cells...), b.rows+1
	if b.rows == batchRows {
		delete(d.filling, table)
		d.full <- b
	}
}

func (d *Database) insertAll() {
	inserts := map[shape]*sql.Stmt{}
	for b := range d.full {
		if d.insertErr == nil && inserts[b.shape] == nil {
			row := ",(?" + strings.Repeat(",?", b.width-1) + ")"
			inserts[b.shape], d.insertErr = d.tx.Prepare("INSERT INTO " + b.table + " VALUES " + strings.Repeat(row, b.rows)[1:])
		}
		if d.insertErr == nil {
			_, d.insertErr = inserts[b.shape].Exec(b.cells...)
		}
	}
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// Finish puts the export in its place or, if anything failed, removes it.
func (d *Database) Finish() error {
	for _, b := range d.filling {
		d.full <- b
	}
	close(d.full)
	d.inserting.Wait()
	if d.check(d.insertErr) {
		_, d.err = d.tx.Exec(sqliteIndexes)
	}
	if d.tx != nil {
		d.check(d.tx.Commit())
	}
	if d.db != nil {
		d.check(d.db.Close())
	}
	if d.err == nil {
		d.check(os.Rename(d.draft, d.path))
	}
	if d.err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", d.path, d.err), os.Remove(d.draft))
	}
	return nil
}

// number spares database/sql from finding out by reflection what a pointer holds.
func number(n *int) any {
	if n == nil {
		return nil
	}
	return int64(*n)
}
