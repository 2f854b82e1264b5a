package retention

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Size is what one day of a table or column takes. Days is how many are stored, or 0 if that was not given.
type Size struct {
	BytesPerDay float64
	Days        int
}

// ReadSizes reads a CSV of sizes, by the full name of a table or column. A name that is not in the graph gets a warning.
func ReadSizes(path string, g *graph.Graph) (sizes map[string]Size, warnings []source.Diagnostic, err error) {
	file, err := csvfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	nameAt, databaseAt := file.Column("name", "table", "table_name"), file.Column("database", "db", "schema", "table_schema")
	columnAt, daysAt := file.Column("column", "column_name"), file.Column("days", "days_stored")
	bytesAt := file.Column("bytes_per_day", "bytes", "daily_bytes", "size")
	if nameAt < 0 && columnAt < 0 || bytesAt < 0 {
		return nil, nil, &csvfile.Error{File: path, Line: file.HeaderLine, Message: fmt.Sprintf(
			"the header needs a name (or table and column) and bytes_per_day, but has: %s", strings.Join(file.Header, ", "))}
	}
	sizes, lines := map[string]Size{}, map[string]int{}
	for row, err := range file.Rows() {
		if err != nil {
			return nil, nil, err
		}
		fail := func(format string, text string) error {
			return &csvfile.Error{File: path, Line: row.Line, Message: fmt.Sprintf(format, text)}
		}
		var size Size
		var ok bool
		size.BytesPerDay, ok = parseBytes(row.Text(bytesAt))
		if !ok {
			return nil, nil, fail("%q is not a size; write a number of bytes, or one such as 1.5 GB", row.Text(bytesAt))
		}
		size.Days, err = strconv.Atoi(strings.TrimSuffix(row.Text(daysAt), ".0"))
		if row.Text(daysAt) != "" && (err != nil || size.Days < 0) {
			return nil, nil, fail("%q is not a number of days", row.Text(daysAt))
		}
		node, err := g.Find(strings.Trim(row.Text(databaseAt)+"."+row.Text(nameAt)+"."+row.Text(columnAt), "."))
		if err != nil {
			warnings = append(warnings, source.Diagnostic{File: path, Line: row.Line, Column: 1, Severity: source.Warning, Code: source.CodeUnknownTable, Message: err.Error()})
			continue
		}
		if first, seen := lines[node.String()]; seen {
			return nil, nil, fail("%s already has a size, on line "+strconv.Itoa(first), node.String())
		}
		sizes[node.String()], lines[node.String()] = size, row.Line
	}
	return sizes, warnings, nil
}

var (
	sizeForm      = dialect.NewPattern(`^([0-9.,' _\x{a0}\x{202f}]+(?:E\+?[0-9]+)?) ?(?:([KMGTP])(I?))?B?$`)
	groupedDigits = dialect.NewPattern(`^[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?$`)
	dottedDigits  = dialect.NewPattern(`^[1-9][0-9]{0,2}((\.[0-9]{3}){2,}(,[0-9]+)?|(\.[0-9]{3})+,[0-9]+)$`)
)

// parseBytes reads a size as spreadsheets write it: 1500000, 1,500,000, 1.500.000, 1.5E+06, 1,5 MB or 1.4 MiB.
func parseBytes(text string) (float64, bool) {
	parts := sizeForm().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return 0, false
	}
	digits := strings.NewReplacer("'", "", " ", "", "_", "", "\u00a0", "", "\u202f", "").Replace(parts[1])
	switch {
	case groupedDigits.Matches(digits):
		digits = strings.ReplaceAll(digits, ",", "")
	case dottedDigits.Matches(digits), parts[2] == "" && groupedDigits.Matches(strings.ReplaceAll(digits, ".", ",")): // no size has a part of a byte
		digits = strings.ReplaceAll(digits, ".", "")
	}
	n, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	step := 1000.0
	if parts[3] != "" {
		step = 1024
	}
	for i := 0; parts[2] != "" && i <= strings.Index("KMGTP", parts[2]); i++ {
		n *= step
	}
	return n, err == nil
}
