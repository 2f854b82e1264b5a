package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
)

// Copy is some columns of PostgreSQL's tables, as they were at one moment.
type Copy struct {
	// Dataset is a SQLite database without tables, to work out expressions.
	*Dataset
	// Tables have the Values of the columns that were copied. The SQL of a column is a plain name.
	Tables map[string]*Description
	// Texts holds the texts of those Values.
	Texts *columnar.Store
}

// Copy reads tables into memory. isRead is asked about the SQL of each table and column. The error is
// columnar.ErrUnfit if they take more than room, or if SQLite has no exact form for one of their values.
func (d *Dataset) Copy(ctx context.Context, tables map[string]*Description, isRead func(sql string) bool, room int) (*Copy, error) {
	c := &Copy{Dataset: &Dataset{Engine: SQLite, Name: d.Name}, Tables: map[string]*Description{}}
	if err := c.fill(ctx, d, tables, isRead, room); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// copySettings give every query the same rows, and values in the forms that a receiver reads.
const copySettings = "BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; SET LOCAL jit = off"

func (c *Copy) fill(ctx context.Context, server *Dataset, tables map[string]*Description, isRead func(sql string) bool, room int) (err error) {
	if err := c.connectSQLite(ctx, "file::memory:?mode=memory"); err != nil {
		return err
	}
	c.Texts, err = columnar.NewStore(c.Conn, room)
	if err != nil {
		return err
	}
	if _, err := server.Conn.ExecContext(ctx, copySettings); err != nil {
		return err
	}
	defer func() { _, _ = server.Conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") }() // nothing was to be kept
	var copies []*tableCopy
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if !isRead(tables[name].SQL) {
			continue
		}
		t, err := c.plan(ctx, server, tables[name], isRead)
		if err != nil {
			return err
		}
		copies, c.Tables[name] = append(copies, t), t.Description
	}
	for _, t := range copies { // all are known to fit, but for their texts
		if err := t.fetch(ctx, server); err != nil {
			return err
		}
	}
	return nil
}

// tableCopy is a table that is being copied.
type tableCopy struct {
	*Description
	// items read the columns on the server, each for one of the receivers.
	items     []string
	receivers []*receiver
}

// plan has the server count a table's rows, and reserves room for them.
func (c *Copy) plan(ctx context.Context, server *Dataset, stored *Description, isRead func(sql string) bool) (*tableCopy, error) {
	t := &tableCopy{Description: &Description{SQL: stored.SQL, Columns: slices.Clone(stored.Columns), RowID: "copiedrow"}}
	for i, column := range stored.Columns {
		t.Columns[i].SQL = "copied" + strconv.Itoa(i)
		if !isRead(column.SQL) {
			continue
		}
		r := newReceiver(&t.Columns[i], c.Texts)
		if r == nil {
			return nil, columnar.ErrUnfit
		}
		t.items, t.receivers = append(t.items, column.SQL), append(t.receivers, r)
	}
	rowSize := columnar.SizeOf(max(1, len(t.items)))
	tooMany := c.Texts.Room()/rowSize + 1
	err := server.Conn.QueryRowContext(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT FROM %s LIMIT %d) AS some_rows", t.SQL, tooMany)).Scan(&t.Rows)
	if err != nil {
		return nil, err
	}
	return t, c.Texts.Reserve(t.Rows * rowSize)
}

func (t *tableCopy) fetch(ctx context.Context, server *Dataset) error {
	if len(t.items) == 0 {
		return nil
	}
	for _, r := range t.receivers {
		r.Values = new(columnar.NewColumn(t.Rows))
	}
	query := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(t.items, ", "), t.SQL, t.Rows+1)
	// database/sql would make an interface of each value.
	return server.Conn.Raw(func(driver any) error {
		conn, ok := driver.(*stdlib.Conn)
		if !ok {
			return errors.New("the connection is not to PostgreSQL")
		}
		return t.receive(conn.Conn().PgConn().ExecParams(ctx, query, nil, nil, nil, nil))
	})
}

// receive fails unless it gets as many rows as were counted. A view may give others each time.
func (t *tableCopy) receive(result *pgconn.ResultReader) error {
	row, fits := 0, true
	for fits && result.NextRow() {
		fits = row < t.Rows && t.put(row, result.Values())
		row++
	}
	_, err := result.Close()
	if err == nil && (!fits || row != t.Rows) {
		return columnar.ErrUnfit
	}
	return err
}

func (t *tableCopy) put(row int, values [][]byte) (fits bool) {
	for i, r := range t.receivers {
		if !r.put(row, values[i]) {
			return false
		}
	}
	return true
}
