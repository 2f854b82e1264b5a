package accounting

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/dataset"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// Data says where the rows are. They are only ever read.
type Data struct {
	// Location is a folder of CSV files, a SQLite file or a postgres:// URL.
	Location string
	// Spark, in place of a Location, is the spark-sql program with any arguments. The rows are those of its catalog.
	Spark []string

	// shell stands in for the program.
	shell sparkShell
	// room stands in for usualRoom. If it is negative, no ledger is drawn up in memory.
	room int
	// needs is set if ledgers are to be drawn up in memory. It guesses whether they will read a column.
	needs func(column string) bool
}

// usualRoom is the bytes that may be kept of the tables, and again of the rows of each pipeline.
const usualRoom = 1 << 30

func (d Data) given() bool { return d.Location != "" || len(d.Spark) > 0 }

// store is the tables that queries are written for.
type store interface {
	engine() sqlgen.Engine
	// survey is told beforehand of every table that may be asked for, with the columns that the jobs name.
	survey(ctx context.Context, tables map[string][]string) error
	// find says why a table cannot be read, or returns nil.
	find(table string) error
	describe(ctx context.Context, table *catalog.Table) (*rowflow.Table, error)
	// run runs the queries of a script, which give nothing but text.
	run(ctx context.Context, script sqlgen.Script, each func(query int, row []sql.NullString) error) error
	close() error
}

// open opens the data. If emit names an engine, the queries will be printed for it and not run.
func (d Data) open(ctx context.Context, emit sqlgen.Engine) (store, error) {
	var opened store
	switch {
	case emit != "" && emit.Title() == "":
		return nil, fmt.Errorf("there is no engine %q; choose sqlite, postgres, spark or hive", emit)
	case d.Location != "" && len(d.Spark) > 0:
		return nil, errors.New("with Spark as the engine, the rows are those of its own catalog; leave out --data")
	case d.shell != nil:
		opened = &spark{shell: d.shell}
	case len(d.Spark) > 0:
		opened = &spark{shell: sparkProgram(d.Spark)}
	case d.Location != "":
		set, err := dataset.Open(ctx, d.Location)
		if err != nil {
			return nil, err
		}
		set.KeepText = emit == ""
		set.Surveys = emit == "" // printed SQL may be run on other rows
		if d.needs != nil && set.Engine == dataset.SQLite {
			set.Room = cmp.Or(d.room, usualRoom)
			if err := set.SetCache(ctx, dataset.ScanningCache); err != nil {
				return nil, errors.Join(err, set.Close())
			}
		}
		set.ToBeCopied = d.needs != nil && set.Engine == dataset.Postgres && d.room >= 0
		opened = database{Dataset: set, room: set.Room, needs: d.needs, descriptions: map[string]*dataset.Description{}}
	case emit == "":
		return nil, errors.New("there are no rows to look at; give --data or --engine spark")
	}
	if emit != "" && (opened == nil || opened.engine() != emit) {
		return &elsewhere{target: emit, sample: opened}, nil
	}
	return opened, nil
}

func splitName(table string) (database, name string) {
	if database, name, qualified := strings.Cut(table, "."); qualified {
		return database, name
	}
	return "", table
}

func field(name, sql string, t sqlgen.Type) rowflow.Field {
	v := sqlgen.Value{SQL: sql, Type: t}
	return rowflow.Field{Name: name, Value: v, Raw: v}
}

// database is SQLite or PostgreSQL.
type database struct {
	*dataset.Dataset
	// room is the bytes that the rows of one pipeline may take, if they can be held in memory.
	room  int
	needs func(column string) bool
	// descriptions holds those that have been asked for, by the table's name in the jobs.
	descriptions map[string]*dataset.Description
	// texts holds the texts of the columns in memory, if they were copied from PostgreSQL.
	texts *columnar.Store
}

func (database) survey(context.Context, map[string][]string) error { return nil }
func (d database) engine() sqlgen.Engine                           { return sqlgen.Engine(d.Engine) }
func (d database) find(table string) error                         { return d.Find(splitName(table)) }
func (d database) close() error                                    { return d.Close() }

func (d database) describe(ctx context.Context, table *catalog.Table) (*rowflow.Table, error) {
	schema, name := splitName(table.Name)
	described, err := d.Describe(ctx, schema, name, d.needs)
	if err != nil {
		return nil, err
	}
	d.descriptions[table.Name] = described
	return tableOf(described), nil
}

func tableOf(described *dataset.Description) *rowflow.Table {
	result := &rowflow.Table{SQL: described.SQL, RowID: sqlgen.Of(sqlgen.Int, described.RowID), Rows: described.Rows, Read: map[string]columnar.Column{}}
	for _, column := range described.Columns {
		f := field(column.Name, column.SQL, sqlgen.ParseType(column.Type))
		f.Written, f.Varied, f.Extent = column.Written, column.Varied, sqlgen.Extent(column.Extent)
		result.Fields = append(result.Fields, f)
		if column.Values != nil {
			result.Read[column.SQL] = *column.Values
		}
	}
	return result
}

func (d database) run(ctx context.Context, script sqlgen.Script, each func(int, []sql.NullString) error) (err error) {
	if d.Engine == dataset.SQLite {
		if err := errors.Join(sqlgen.SupplyFunctions(d.Conn), d.SetCache(ctx, dataset.SortingCache)); err != nil {
			return err
		}
	}
	// One transaction gives every query the same rows, and takes the temporary tables with it.
	tx, err := d.Conn.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // nothing is lost if this fails: nothing was to be kept
	for _, statement := range script.Setup {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return cmp.Or(ctx.Err(), d.failed(err))
		}
	}
	for i, query := range script.Queries {
		if err := d.query(ctx, tx, query, func(row []sql.NullString) error { return each(i, row) }); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

// hold runs some work on a store, in one transaction. The error is columnar.ErrUnfit if the columns that were read earlier are stale.
func (d database) hold(ctx context.Context, work func(*columnar.Store) error) error {
	if err := sqlgen.SupplyFunctions(d.Conn); err != nil {
		return err
	}
	// A sql.Tx would be rolled back from another goroutine when the context ends, while the store is using the connection.
	if _, err := d.Conn.ExecContext(ctx, "BEGIN"); err != nil {
		return err
	}
	defer func() { _, _ = d.Conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") }() // nothing was to be kept
	changed, err := d.Changed(ctx)
	if err != nil || changed {
		return cmp.Or(err, columnar.ErrUnfit)
	}
	store, err := columnar.NewStore(d.Conn, d.room)
	if err != nil {
		return err
	}
	if d.texts != nil {
		store.Inherit(d.texts)
	}
	return work(store)
}

func (d database) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s could not run the query on %s: %w", d.engine().Title(), d.Name, err)
}

func (d database) query(ctx context.Context, tx *sql.Tx, query string, each func([]sql.NullString) error) error {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return d.failed(err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return d.failed(err)
	}
	row := make([]sql.NullString, len(names))
	targets := make([]any, len(row)) // as Scan demands
	for i := range row {
		targets[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return d.failed(err)
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return d.failed(rows.Err())
}
