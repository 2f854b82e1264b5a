package sqltext

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// Dialect writes SQL for one engine.
type Dialect struct{ *dialect.Spec }

// Name quotes a name.
func (d Dialect) Name(name string) string { return d.Quoting.Folded(name) }

// Column quotes a column's name as the engine knows it.
func (d Dialect) Column(column catalog.Column) string {
	if d.Binding.QuotesKeepCase && column.Spelling != "" {
		return d.Quoting.Name(column.Spelling)
	}
	return d.Name(column.Name)
}

// TableName quotes each part of db.table or catalog.db.table.
func (d Dialect) TableName(name string) string {
	parts := catalog.ParseName(name).Parts()
	for i, part := range parts {
		parts[i] = d.Name(part)
	}
	return strings.Join(parts, ".")
}

// Literal quotes a string.
func (d Dialect) Literal(value string) string { return d.Quoting.Literal(value) }

var number = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// RowFilter writes the condition that keeps a table's granted rows.
func (d Dialect) RowFilter(filter policy.RowFilter, table *catalog.Table) (Text, error) {
	all := make([]string, len(filter))
	for i, scopes := range filter {
		either := make([]string, len(scopes))
		for j, scope := range scopes {
			var tests []string
			for _, column := range scope.Columns() {
				test, err := d.oneOf(table, column, scope[column])
				if err != nil {
					return Text{}, err
				}
				tests = append(tests, test)
			}
			either[j] = strings.Join(tests, " AND ")
		}
		all[i] = strings.Join(either, " OR ")
		if len(either) > 1 && len(filter) > 1 {
			all[i] = "(" + all[i] + ")"
		}
	}
	return Plain(strings.Join(all, " AND ")).guarded(true), nil
}

func (d Dialect) oneOf(table *catalog.Table, column string, values []string) (string, error) {
	var of *ast.Type
	if at := table.Column(column); at >= 0 {
		of = table.Columns[at].Type
	} else if !table.Open || strings.Contains(column, "${") {
		return "", fmt.Errorf("a grant limits the rows of %s by the column %q, which it does not have", table.Name, column)
	}
	list := make([]string, len(values))
	for i, value := range values {
		truth := (of.Is("boolean") || of.Is("bool") || d.Values.TinyintIsBoolean && of.Is("tinyint")) && (strings.EqualFold(value, "true") || strings.EqualFold(value, "false"))
		switch {
		// Compared with text, a number is rounded to a double, or the text is taken for 0.
		case truth || policy.Numeric(of) && number.MatchString(value):
			list[i] = value
		case policy.Numeric(of):
			return "", fmt.Errorf("a grant limits %s.%s to %q, which is not a number", table.Name, column, value)
		default:
			list[i] = d.Literal(value)
		}
	}
	if len(list) == 0 {
		return "1 = 0", nil
	}
	among := " IN (" + strings.Join(list, ", ") + ")"
	quoted := d.Name(column)
	if at := table.Column(column); at >= 0 {
		quoted = d.Column(table.Columns[at])
	}
	test := quoted + among
	// A collation may take 'eu' for 'EU'. The plain test stays, since an index can serve it.
	if policy.IgnoresCase(of) || d.Masks.InheritedCollations && policy.Textual(of) || d.Values.Collations && (of == nil || policy.Textual(of)) {
		if d.Masks.Exactly == "" {
			return "", fmt.Errorf("a grant limits the rows of %s by %s, whose collation takes different values for the same", table.Name, column)
		}
		test += " AND " + fill(d.Masks.Exactly, quoted) + among
	}
	return test, nil
}
