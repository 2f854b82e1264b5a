package hdm

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/dataset"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// ErrNoData means that an extent lies outside the file, and no data was given.
var ErrNoData = errors.New("give --data, a folder of CSV files, a SQLite file or a postgres:// URL")

// Data reads the extents that a file does not spell out. The zero value has none.
type Data struct {
	set  *dataset.Dataset
	vars map[string]string
}

// OpenData opens the rows at a location, which may be "". vars fill in the variables of SQL extents.
func OpenData(ctx context.Context, location string, vars map[string]string) (*Data, error) {
	if location == "" {
		return &Data{}, nil
	}
	set, err := dataset.Open(ctx, location)
	return &Data{set: set, vars: vars}, err
}

// Close releases the data.
func (d *Data) Close() error {
	if d.set == nil {
		return nil
	}
	return d.set.Close()
}

func (d *Data) read(ctx context.Context, c *Construct) ([]iql.Tuple, error) {
	switch {
	case d.set == nil:
		return nil, ErrNoData
	case c.SQL == nil:
		return d.table(ctx, c)
	}
	query, err := d.retarget(ctx, c.SQL)
	if err != nil {
		return nil, err
	}
	_, rows, err := d.query(ctx, query)
	if err == nil && len(rows) > 0 && len(c.Ends) > 0 && len(rows[0]) != c.width {
		err = fmt.Errorf("the SELECT must give %d columns, one for each node that the edge links, but it gives %d", c.width, len(rows[0]))
	}
	return rows, err
}

// retarget makes a SELECT read the tables by the names that the data has for them.
func (d *Data) retarget(ctx context.Context, extent *SQLExtent) (string, error) {
	extent, err := extent.withValues(d.vars)
	if err != nil {
		return "", err
	}
	edits := sqlpart.DropDatabases(extent.Query)
	for _, table := range sqlpart.Tables(extent.Query) {
		name, err := d.set.Table(ctx, table.Name.Database, table.Name.Name)
		if err != nil {
			return "", err
		}
		edits = append(edits, sqlpart.Retarget(table, name))
	}
	start := extent.statement.Start
	return sqlpart.Apply(extent.Text[start-extent.Span.Start:extent.statement.End-extent.Span.Start], start, edits), nil
}

// table reads the table of a construct's name: its columns by name if it has them all, or else in order.
func (d *Data) table(ctx context.Context, c *Construct) ([]iql.Tuple, error) {
	name, err := d.set.Table(ctx, graphName(c.Home.Name), TableName(c.Scheme))
	if err != nil {
		return nil, err
	}
	header, rows, err := d.query(ctx, "SELECT * FROM "+name)
	if err != nil {
		return nil, err
	}
	var positions []int
	for _, column := range columnNames(c.Scheme) {
		positions = append(positions, slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(name, column) }))
	}
	if slices.Contains(positions, -1) {
		return rows, nil
	}
	for i, row := range rows {
		rows[i] = make(iql.Tuple, len(positions))
		for j, position := range positions {
			rows[i][j] = row[position]
		}
	}
	return rows, nil
}

func (d *Data) query(ctx context.Context, query string) (header []string, tuples []iql.Tuple, err error) {
	rows, err := d.set.Conn.QueryContext(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, nil, err
	}
	cells, targets := make([]cell, len(types)), make([]any, len(types))
	for i, column := range types {
		header, targets[i] = append(header, column.Name()), &cells[i]
		if d.set.Engine == dataset.Postgres {
			cells[i].postgresType = column.DatabaseTypeName()
		}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, nil, err
		}
		tuple := make(iql.Tuple, len(cells))
		for i := range cells {
			tuple[i] = cells[i].value
		}
		tuples = append(tuples, tuple)
	}
	return header, tuples, rows.Err()
}

// cell turns what a driver gives into a value.
type cell struct {
	postgresType string
	value        iql.Value
}

var _ sql.Scanner = (*cell)(nil)

func (c *cell) Scan(raw any) (err error) {
	switch raw := raw.(type) {
	case nil:
		c.value = iql.Null{}
	case bool:
		c.value = iql.Bool(raw)
	case int64:
		c.value = iql.Int(raw)
	case float64:
		bits := 64
		if c.postgresType == "FLOAT4" {
			bits = 32
		}
		c.value, err = iql.ParseNumber(strconv.FormatFloat(raw, 'g', -1, bits))
	case time.Time:
		c.value = iql.String(strings.TrimSuffix(raw.UTC().Format("2006-01-02 15:04:05.999999999"), " 00:00:00"))
	case []byte:
		return c.Scan(string(raw))
	case string:
		c.value = iql.String(raw)
		if c.postgresType == "NUMERIC" {
			c.value, err = iql.ParseNumber(raw)
		}
	default:
		c.value = iql.String(fmt.Sprint(raw))
	}
	return err
}
