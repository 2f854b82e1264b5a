// Package glob matches the names of tables, columns and tags against the
// patterns of the configuration. A star matches any run of characters, dots
// included; ?, [ab] and {a,b} work as in a shell; letter case does not count.
package glob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Match reports whether a pattern matches the whole of a name.
func Match(pattern, name string) bool {
	// The library takes a slash for a separator, which in a name it is not.
	plain := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "\x00") }
	pattern, name = plain(pattern), plain(name)
	return pattern == name || !Literal(pattern) && doublestar.MatchUnvalidated(pattern, name)
}

// Any reports whether any of the patterns matches.
func Any(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// Literal reports whether a pattern matches only itself.
func Literal(pattern string) bool { return !strings.ContainsAny(pattern, "*?[{") }

// MatchTable is Match for a table, given with its catalog if that is known. A pattern without a catalog means
// the table in every catalog, and may leave out the database "default". One with a catalog also matches a table
// whose catalog is not known, if it spells the table out. Data at a path matches under any format.
func MatchTable(pattern, table string) bool {
	name := catalog.ParseName(table)
	if Match(pattern, name.Short()) || catalog.IsDefault(name.Database) && Match(pattern, name.Table) {
		return true
	}
	if !name.IsPath() && strings.Count(pattern, ".") < 2 {
		return false
	}
	wanted := catalog.ParseName(pattern)
	switch {
	case name.IsPath():
		return wanted.IsPath() && Match(catalog.PathName("", wanted.Table).Table, name.Table)
	case wanted.Catalog == "" || !Match(wanted.Short(), name.Short()):
		return false
	case name.Catalog == "" || catalog.Unresolved(name.Catalog):
		return wanted.Catalog == "*" || Literal(wanted.Short())
	}
	return Match(wanted.Catalog, name.Catalog)
}

// MatchDotted is MatchTable for a pattern that may go on to a column.
func MatchDotted(pattern, table, column string) bool {
	name := catalog.ParseName(table)
	if Match(pattern, name.Short()+"."+column) || catalog.IsDefault(name.Database) && Match(pattern, name.Table+"."+column) {
		return true
	}
	parsed, err := ParseColumn(pattern)
	return err == nil && parsed.Matches(table, column)
}

// Column is a pattern for columns, or for one key within them.
type Column struct {
	// Table and Name are patterns in lower case.
	Table, Name string
	Path        keypath.Path
}

// ParseColumn reads db.table.column or db.table.column:$.key.
func ParseColumn(pattern string) (Column, error) {
	name, key, _ := strings.Cut(strings.TrimSpace(pattern), ":$")
	name = strings.ToLower(strings.ReplaceAll(name, "`", ""))
	path, valid := keypath.Parse("$" + key)
	dot := strings.LastIndex(name, ".")
	if !valid || dot <= 0 || dot == len(name)-1 {
		return Column{}, fmt.Errorf("%q is not a column; write db.table.column, or db.table.column:$.key for a key", pattern)
	}
	return Column{name[:dot], name[dot+1:], path}, nil
}

// Matches reports whether the pattern names the column, or a key within it.
func (c Column) Matches(table, column string) bool {
	return Match(c.Name, column) && MatchTable(c.Table, table)
}

// MayOverlap reports whether two patterns could match one dotted name. It errs towards yes.
func MayOverlap(a, b string) bool {
	left, right := strings.Split(strings.ToLower(a), "."), strings.Split(strings.ToLower(b), ".")
	if len(left) != len(right) {
		return endsAgree(strings.ToLower(a), strings.ToLower(b))
	}
	return slices.EqualFunc(left, right, endsAgree)
}

func endsAgree(a, b string) bool {
	if Literal(a) || Literal(b) {
		return Match(a, b) || Match(b, a)
	}
	head := func(s string) string { return s[:strings.IndexAny(s, "*?[{")] }
	tail := func(s string) string { return s[strings.LastIndexAny(s, "*?]}")+1:] }
	return (strings.HasPrefix(head(a), head(b)) || strings.HasPrefix(head(b), head(a))) &&
		(strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a)))
}
