package dataset

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
)

// Description says how to read a table's rows.
type Description struct {
	// SQL is the table's name in a FROM clause.
	SQL     string
	Columns []Column
	// RowID is an integer that tells the rows apart, or "".
	RowID string
	// Rows is their number if the table has been surveyed, or else 0.
	Rows int
}

// Column is one column of a table.
type Column struct {
	// Name is in lower case.
	Name string
	// Type is as Hive writes it, and fits every value that SQL gives. A decimal has 0 for "any number of digits".
	Type string
	// SQL reads it so that text compares byte by byte, whatever the column's collation.
	SQL string
	// Written reads a fraction as its CSV file has it, or is "". A double holds only 15 digits.
	Written string
	// Varied is true if PostgreSQL's statistics say that few rows share a value.
	Varied bool
	// Extent is known only on SQLite, and only if the dataset Surveys.
	Extent Extent
	// Values is what SQL gives for each row, in order of RowID. It is nil unless the Extent is known and there was Room.
	Values *columnar.Column
}

// Describe finds a table's columns and their types. keeps, which is asked only if there is Room, says which to keep as Values.
func (d *Dataset) Describe(ctx context.Context, database, name string, keeps func(column string) bool) (*Description, error) {
	quoted, err := d.Table(ctx, database, name)
	if err != nil {
		return nil, err
	}
	t := d.tables[slices.IndexFunc(d.tables, func(t *table) bool { return t.sql == quoted })]
	description := &Description{SQL: quoted, Columns: slices.Clone(t.loaded)}
	if d.Engine == Postgres {
		description.Columns, err = d.postgresColumns(ctx, quoted)
	} else {
		err = d.describeSQLite(ctx, description, keeps)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the columns of %s in %s: %w", t, d.Name, err)
	}
	return description, nil
}

// rowID picks a name for SQLite's row number that no column hides. A view has none.
func (d *Dataset) rowID(ctx context.Context, t *Description) string {
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		hidden := slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Name == name })
		if found, err := d.exists(ctx, t.SQL, name+" IS NOT NULL"); !hidden && found && err == nil {
			return name
		}
	}
	return ""
}

func (d *Dataset) exists(ctx context.Context, table, condition string) (found bool, err error) {
	err = d.Conn.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM "+table+" WHERE "+condition+")").Scan(&found)
	return found, err
}

// declared lists a table's columns with the engine's own names for their types.
func (d *Dataset) declared(ctx context.Context, query, table string) ([]Column, error) {
	rows, err := d.Conn.QueryContext(ctx, query, table)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var columns []Column
	for rows.Next() {
		var name, declared string
		if err := rows.Scan(&name, &declared); err != nil {
			return nil, err
		}
		columns = append(columns, Column{Name: strings.ToLower(name), Type: strings.ToLower(declared), SQL: Quote(name)})
	}
	if len(columns) == 0 {
		return nil, errors.Join(errors.New("it has none"), rows.Err())
	}
	return columns, rows.Err()
}

// sqliteForms are the types that a column of SQLite may turn out to have, narrowest first, each with a test
// for a value that does not fit. Text sorts after every number.
var sqliteForms = []struct{ name, misfit, read string }{
	{name: "bigint", misfit: "+%[1]s <> +CAST(%[1]s AS INTEGER)", read: "CAST(%s AS INTEGER)"},
	{name: "double", misfit: "+%[1]s >= ''", read: "CAST(%s AS REAL)"},
	{name: "string", misfit: "", read: "(CAST(%s AS TEXT) COLLATE BINARY)"},
}

// describeSQLite looks at the values, since SQLite lets any column hold anything. A loaded CSV file has its columns already.
func (d *Dataset) describeSQLite(ctx context.Context, t *Description, keeps func(column string) bool) (err error) {
	loaded := t.Columns != nil
	if !loaded {
		t.Columns, err = d.declared(ctx, "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden <> 1", dialect.Standard.UnquoteName(t.SQL))
		if err != nil {
			return err
		}
	}
	t.RowID = d.rowID(ctx, t)
	if d.Surveys && t.RowID != "" {
		if err := d.findExtents(ctx, t, keeps); err != nil {
			return err
		}
	}
	if loaded {
		return nil
	}
	const most = 200 // SQLite limits the depth of an expression
	for some := range slices.Chunk(t.Columns, most) {
		if err := d.findForms(ctx, t.SQL, some); err != nil {
			return err
		}
	}
	castValues(t.Columns)
	return nil
}

// findForms gives each column the narrowest form that fits it. Mostly all are as declared, and one pass shows that.
func (d *Dataset) findForms(ctx context.Context, table string, columns []Column) error {
	tests := []string{"FALSE"}
	for _, c := range columns {
		if misfit := sqliteForms[narrowestForm(c.Type)].misfit; misfit != "" && !c.Extent.Known {
			tests = append(tests, fmt.Sprintf(misfit, c.SQL))
		}
	}
	mixed, err := d.exists(ctx, table, strings.Join(tests, " OR "))
	if err != nil {
		return err
	}
	for i, c := range columns {
		for _, form := range sqliteForms[narrowestForm(c.Type):] {
			misfits := form.name == "bigint" && c.Extent.Scale > 0
			if mixed && form.misfit != "" && !c.Extent.Known {
				misfits, err = d.exists(ctx, table, fmt.Sprintf(form.misfit, c.SQL))
				if err != nil {
					return err
				}
			}
			if !misfits {
				columns[i].Type, columns[i].SQL = form.name, fmt.Sprintf(form.read, c.SQL)
				break
			}
		}
	}
	return nil
}

// narrowestForm follows SQLite's rules of affinity.
func narrowestForm(declared string) int {
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	switch {
	case holds("int"):
		return 0
	case holds("char", "clob", "text", "date", "time"):
		return 2
	case holds("real", "floa", "doub"): //nolint:misspell // SQLite's own rule
		return 1
	}
	return 0
}

// postgresForms gives Hive's name for each type of PostgreSQL, and the way to read it. Any other is read as text.
var postgresForms = map[string][2]string{
	"int2": {"bigint", "CAST(%s AS bigint)"}, "int4": {"bigint", "CAST(%s AS bigint)"}, "int8": {"bigint", "%s"},
	"float4": {"double", "CAST(CAST(%s AS numeric) AS double precision)"}, "float8": {"double", "%s"},
	"numeric": {"decimal", "%s"}, "money": {"decimal", "CAST(%s AS numeric)"},
	"bool": {"boolean", "%s"}, "date": {"date", "%s"},
	"timestamp": {"timestamp", "%s"}, "timestamptz": {"timestamp", "(%s AT TIME ZONE 'UTC')"},
	"_text": {"array<string>", "%s"}, "_varchar": {"array<string>", "CAST(%s AS text[])"},
	"_int4": {"array<bigint>", "CAST(%s AS bigint[])"}, "_int8": {"array<bigint>", "%s"},
}

func (d *Dataset) postgresColumns(ctx context.Context, table string) ([]Column, error) {
	columns, err := d.declared(ctx, `
		SELECT a.attname, coalesce(base.typname, t.typname)
		FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
		WHERE a.attrelid = CAST(CAST($1 AS text) AS regclass) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`, table)
	if err != nil {
		return nil, err
	}
	varied, err := d.variedColumns(ctx, table)
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		columns[i].Varied = varied[c.Name]
		form, known := postgresForms[c.Type]
		if !known {
			form = [2]string{"string", `(CAST(%s AS text) COLLATE "C")`}
		}
		columns[i].Type, columns[i].SQL = form[0], fmt.Sprintf(form[1], c.SQL)
	}
	return columns, d.sizeDecimals(ctx, table, columns)
}

// sizeDecimals gives each decimal column the digits that it declares. If it declares none, each value has
// its own scale, and the column gets the greatest. In a table with a NaN, which fits no size, columns keep only their scale.
func (d *Dataset) sizeDecimals(ctx context.Context, table string, columns []Column) error {
	sized, err := d.declared(ctx, `
		SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
		WHERE attrelid = CAST(CAST($1 AS text) AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table)
	if err != nil || len(sized) != len(columns) {
		return cmp.Or(err, errors.New("they changed while they were read"))
	}
	isNaN := []string{"FALSE"}
	for _, c := range sized {
		if sizedNumeric.MatchString(c.Type) {
			isNaN = append(isNaN, c.SQL+" = 'NaN'")
		}
	}
	mayHaveNaN := true
	if !d.ToBeCopied {
		mayHaveNaN, err = d.exists(ctx, table, strings.Join(isNaN, " OR "))
		if err != nil {
			return err
		}
	}
	for i, c := range columns {
		switch digits := sizedNumeric.FindStringSubmatch(sized[i].Type); {
		case c.Type != "decimal":
		case digits != nil && mayHaveNaN:
			columns[i].Type = "decimal(0," + digits[2] + ")"
		case digits != nil:
			columns[i].Type = "decimal(" + digits[1] + "," + digits[2] + ")"
		default:
			var scale sql.NullInt64
			if err := d.Conn.QueryRowContext(ctx, "SELECT max(scale("+c.SQL+")) FROM "+table).Scan(&scale); err != nil {
				return err
			}
			columns[i].Type = "decimal(0," + strconv.FormatInt(scale.Int64, 10) + ")"
		}
	}
	return nil
}

var sizedNumeric = regexp.MustCompile(`^numeric\((\d+),(\d+)\)$`)

// variedColumns finds the columns with more than one value to five rows. A negative n_distinct is such a ratio.
func (d *Dataset) variedColumns(ctx context.Context, table string) (map[string]bool, error) {
	rows, err := d.Conn.QueryContext(ctx, `
		SELECT s.attname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = c.relname
		WHERE c.oid = CAST(CAST($1 AS text) AS regclass) AND s.n_distinct < -0.2`, table)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	varied := map[string]bool{}
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		varied[strings.ToLower(name)] = true
	}
	return varied, rows.Err()
}
