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

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/bloodline-sql/bloodline/internal/graph"
)

// sqliteSchema is public, and is described in docs/export.md. Only add to it.
const sqliteSchema = `
PRAGMA application_id = 0x424c4458; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE tables (name TEXT PRIMARY KEY, view INTEGER NOT NULL, open INTEGER NOT NULL, comment TEXT, file TEXT, line INTEGER, owner TEXT);
CREATE TABLE columns (name TEXT NOT NULL, table_name TEXT NOT NULL, column_name TEXT NOT NULL, position INTEGER NOT NULL,
	type TEXT, comment TEXT, partition_key INTEGER NOT NULL);
CREATE TABLE edges (source TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL,
	certain INTEGER NOT NULL, source_table TEXT NOT NULL, target_table TEXT NOT NULL);
CREATE TABLE gaps (file TEXT NOT NULL, line INTEGER NOT NULL, message TEXT NOT NULL);
CREATE TABLE tags (tag TEXT NOT NULL, name TEXT NOT NULL, table_name TEXT NOT NULL, declared INTEGER NOT NULL, certain INTEGER NOT NULL);
CREATE TABLE ttl (name TEXT NOT NULL, table_name TEXT NOT NULL, status TEXT NOT NULL, lookback_days INTEGER, ttl_days INTEGER,
	pinned TEXT, keep_latest INTEGER NOT NULL, file TEXT, line INTEGER, complete INTEGER NOT NULL);`

const sqliteIndexes = `
CREATE INDEX edges_by_source ON edges (source);
CREATE INDEX edges_by_target ON edges (target);
CREATE INDEX columns_by_table ON columns (table_name);`

// exportID marks a file as such an export, which may be replaced: "BLDX".
const exportID = "BLDX"

// Database is an export to SQLite that is being written. Nothing is at its path until Finish.
type Database struct {
	path, draft string
	db          *sql.DB
	tx          *sql.Tx
	batches     map[string]*batch
	err         error
}

// values are a row's cells, of whatever types database/sql takes.
type values = []any

// batch gathers rows, since one INSERT of many costs far less than many of one.
type batch struct {
	width  int
	cells  values
	insert *sql.Stmt
}

const batchRows = 200

// CreateDatabase starts an export. It replaces an earlier export, and no other file.
func CreateDatabase(path string) (*Database, error) {
	if err := checkReplaceable(path); err != nil {
		return nil, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	d := &Database{path: path, draft: draft.Name(), batches: map[string]*batch{}}
	absolute, err := filepath.Abs(d.draft)
	d.check(errors.Join(err, draft.Chmod(0o644), draft.Close()))
	d.db, err = sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: filepath.ToSlash(absolute)}).String())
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
	b := d.batches[table]
	if b == nil {
		b = &batch{width: len(cells)}
		d.batches[table] = b
	}
	b.cells = append(b.cells, cells...)
	if len(b.cells) == batchRows*b.width {
		d.flush(table, b)
	}
}

func (d *Database) flush(table string, b *batch) {
	rows := len(b.cells) / b.width
	if b.insert == nil || rows < batchRows {
		row := ",(?" + strings.Repeat(",?", b.width-1) + ")"
		var err error
		b.insert, err = d.tx.Prepare("INSERT INTO " + table + " VALUES " + strings.Repeat(row, rows)[1:])
		d.check(err)
	}
	if d.err == nil {
		_, d.err = b.insert.Exec(b.cells...)
	}
	b.cells = b.cells[:0]
}

func orNull[T comparable](value T) sql.Null[T] {
	var zero T
	return sql.Null[T]{V: value, Valid: value != zero}
}

// SQLite adds the tables, columns, edges and gaps to an export.
func (e *Exporter) SQLite(d *Database, ownerOf func(table string) string) {
	for t := range e.tables {
		var comment, file string
		var line int64
		if t.Declared != nil {
			comment, file, line = t.Declared.Comment, t.Declared.File, int64(t.Declared.Line)
		}
		d.add("tables", t.Name, t.IsView(), t.Open(), orNull(comment), orNull(file), orNull(line), orNull(ownerOf(t.Name)))
		for i, c := range columnsOf(t) {
			d.add("columns", graph.Node{Table: t.Name, Column: c.Name}.String(), t.Name, c.Name, i+1, orNull(c.Type), orNull(c.Comment), c.Partition)
		}
	}
	for found := range e.edges(e.Level) {
		d.add("edges", found.from.String(), found.to.String(), found.kind.String(), found.file, found.line, !found.uncertain, found.from.Table, found.to.Table)
	}
	for _, gap := range e.Gaps {
		d.add("gaps", gap.File, gap.Line, gap.Message)
	}
	d.check(e.Graph.Err())
}

// TagRow is a row of the table tags.
type TagRow struct {
	Tag, Name, Table  string
	Declared, Certain bool
}

// AddTag adds a tagged name.
func (d *Database) AddTag(r TagRow) { d.add("tags", r.Tag, r.Name, r.Table, r.Declared, r.Certain) }

// AdviceRow is a row of the table ttl, for a table or a column.
type AdviceRow struct {
	Name, Table, Status   string
	LookbackDays, TTLDays *int
	Pinned                []string
	KeepLatest            bool
	File                  string
	Line                  int
}

// AddAdvice adds a verdict. It counts as complete until MarkIncomplete.
func (d *Database) AddAdvice(r AdviceRow) {
	d.add("ttl", r.Name, r.Table, r.Status, r.LookbackDays, r.TTLDays, orNull(strings.Join(r.Pinned, " ")), r.KeepLatest, orNull(r.File), orNull(int64(r.Line)), true)
}

// MarkIncomplete says of all the advice that some statement may read any table.
func (d *Database) MarkIncomplete() { d.exec("UPDATE ttl SET complete = 0") }

func (d *Database) exec(statements string) {
	for table, b := range d.batches {
		if len(b.cells) > 0 && d.err == nil {
			d.flush(table, b)
		}
	}
	if d.err == nil {
		_, d.err = d.tx.Exec(statements)
	}
}

// Finish puts the export in its place or, if anything failed, removes it.
func (d *Database) Finish() error {
	if d.tx != nil {
		d.exec(sqliteIndexes)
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
