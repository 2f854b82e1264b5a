// Package dataset opens the rows behind --data: a folder of CSV files, a SQLite
// file or a PostgreSQL database. The user's data is only ever read.
package dataset

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Engine is the database that runs queries on a dataset.
type Engine string

// The engines. CSV files are loaded into a private SQLite database.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
)

// Dataset is an open source of rows. It is not safe for concurrent use.
type Dataset struct {
	Engine Engine
	// Conn is the one connection, so that loaded and temporary tables stay in sight.
	Conn *sql.Conn
	// Name says where the data is, without any password.
	Name string
	// KeepText, if it is set before a CSV file is loaded, keeps the text of its
	// fractions in columns of their own: see Column.Written.
	KeepText bool
	// Surveys asks Describe for each Column.Extent, which holds only for the rows as they are now.
	Surveys bool
	// Room is the bytes that surveys may still keep, as Column.Values.
	Room int
	// ToBeCopied spares Describe a search of PostgreSQL's rows for NaNs. It takes any decimal to have them.
	ToBeCopied bool
	// Notes say what was made of doubtful rows in the CSV files loaded so far.
	Notes []string

	db     *sql.DB
	tables []*table
	// version is SQLite's count of the changes that others had made when the data was opened.
	version int
}

// table is one table of the dataset.
type table struct {
	// database and name are in lower case. A table without a database stands for its name in any.
	database, name string
	// visible is true if the engine would find it by its bare name.
	visible bool
	sql     string
	// csvPath is the file that is still to be loaded, or "".
	csvPath string
	// loaded holds the columns of a CSV file that has been loaded.
	loaded []Column
}

func (t *table) String() string { return strings.TrimPrefix(t.database+"."+t.name, ".") }

// namedTable makes a table of a file's or a SQLite table's name: `table` or `db.table`.
func namedTable(name string) *table {
	t := &table{name: strings.ToLower(name), visible: true, sql: Quote(name)}
	if database, bare, qualified := strings.Cut(t.name, "."); qualified {
		t.database, t.name, t.visible = database, bare, database == "default"
	}
	return t
}

// Quote writes an identifier for SQLite or PostgreSQL.
func Quote(name string) string { return dialect.Standard.Name(name) }

// Open opens a folder of table.csv or db.table.csv files, one such file, a SQLite
// file or a postgres:// URL.
func Open(ctx context.Context, location string) (*Dataset, error) {
	d := &Dataset{Engine: SQLite, Name: location}
	if err := d.open(ctx, location); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the data in %s: %w", d.Name, err), d.Close())
	}
	return d, nil
}

func (d *Dataset) open(ctx context.Context, location string) error {
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		d.Name = scheme + "://..."
		if scheme != "postgres" && scheme != "postgresql" {
			return errors.New("expected a folder of CSV files, a SQLite file or a postgres:// URL")
		}
		return d.openPostgres(ctx, location)
	}
	info, err := os.Stat(location)
	switch {
	case err != nil:
		return errors.Unwrap(err)
	case info.IsDir() || isCSV(location):
		return d.openCSV(ctx, location, info.IsDir())
	}
	return d.openSQLite(ctx, location)
}

func (d *Dataset) connect(ctx context.Context, db *sql.DB) (err error) {
	d.db = db
	d.Conn, err = db.Conn(ctx)
	return err
}

// Close releases the connection, and with it any loaded CSV.
func (d *Dataset) Close() error {
	var err error
	if d.Conn != nil {
		err = d.Conn.Close()
	}
	if d.db != nil {
		err = errors.Join(err, d.db.Close())
	}
	return err
}

// Table returns the quoted name by which SQL on Conn reads a table, loading it
// first if it is a CSV file. The database may be "".
func (d *Dataset) Table(ctx context.Context, database, name string) (string, error) {
	t, err := d.find(&table{database: strings.ToLower(database), name: strings.ToLower(name)})
	if err != nil {
		return "", err
	}
	if t.csvPath != "" {
		if err := d.load(ctx, t); err != nil {
			return "", err
		}
		t.csvPath = ""
	}
	return t.sql, nil
}

// ErrNoTable is the cause of the error for a table that the data lacks.
var ErrNoTable = errors.New("no table")

// Find reports, without loading it, why a table cannot be read, or returns nil.
func (d *Dataset) Find(database, name string) error {
	_, err := d.find(&table{database: strings.ToLower(database), name: strings.ToLower(name)})
	return err
}

// find prefers the exact name, then a table that needs no database. Only a name
// without a database may mean a table in some other one.
func (d *Dataset) find(wanted *table) (*table, error) {
	for _, matches := range []func(*table) bool{
		func(t *table) bool { return t.database == wanted.database },
		func(t *table) bool { return t.visible },
		func(*table) bool { return wanted.database == "" || wanted.database == "default" },
	} {
		found := slices.DeleteFunc(slices.Clone(d.tables), func(t *table) bool { return t.name != wanted.name || !matches(t) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has more than one table that could be %s: %s and %s", d.Name, wanted, found[0], found[1])
		}
	}
	names := make([]string, len(d.tables))
	for i, t := range d.tables {
		names[i] = t.String()
	}
	hint := strings.TrimSuffix("; "+suggest.Hint(wanted.String(), names), "; ")
	return nil, fmt.Errorf("%s has %w %s%s", d.Name, ErrNoTable, wanted, hint)
}
