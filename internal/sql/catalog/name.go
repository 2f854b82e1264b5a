package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// DefaultDatabase may be left out of a name that a user types.
const DefaultDatabase = "default"

// DefaultSchema takes its place in PostgreSQL and its kin.
const DefaultSchema = "public"

// IsDefault reports whether a database may be left out of a name that a user types.
func IsDefault(database string) bool { return database == DefaultDatabase || database == DefaultSchema }

// Name is a table's name in its parts. For data at a path, Database is the format and Table the path.
type Name struct {
	// Catalog is "" if it is not known, and Database is "" for a temporary view.
	Catalog, Database, Table string
}

// ParseName cuts table, db.table, catalog.db.table or format./path into its parts.
func ParseName(text string) Name {
	first, rest, qualified := cutPart(text)
	if !qualified {
		return Name{Table: text}
	}
	name := Name{Database: first, Table: rest}
	for !name.IsPath() {
		database, table, more := cutPart(name.Table)
		if !more {
			break
		}
		name = Name{Catalog: joinParts(name.Catalog, name.Database), Database: database, Table: table}
	}
	return name
}

// cutPart cuts at the first dot that is outside a variable.
func cutPart(text string) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		if text[i] == '.' {
			return text[:i], text[i+1:], true
		}
		if strings.HasPrefix(text[i:], "${") {
			i += max(0, strings.IndexByte(text[i:], '}'))
		}
	}
	return text, "", false
}

func joinParts(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "." + second
}

// Short gives db.table.
func (n Name) Short() string { return joinParts(n.Database, n.Table) }

// String gives catalog.db.table, or db.table if the catalog is not known.
func (n Name) String() string { return joinParts(n.Catalog, n.Short()) }

// Parts lists the parts that are there, from the left.
func (n Name) Parts() []string {
	return slices.DeleteFunc([]string{n.Catalog, n.Database, n.Table}, func(part string) bool { return part == "" })
}

var (
	fileFormats = []string{"parquet", "orc", "avro", "json", "csv", "text", "xml", "binaryfile"}
	// tableFormats are common names of catalogs too, so iceberg.a.b is no path.
	tableFormats = []string{"delta", "iceberg", "hudi", "paimon"}
)

// IsPath reports whether it names data at a path, as parquet./data/x and csv.${file} do.
func (n Name) IsPath() bool {
	if n.Database == "" || n.Catalog != "" {
		return false
	}
	if hasFixedSlash(n.Table) {
		return true
	}
	_, _, dotted := cutPart(n.Table)
	startsWithVariable := strings.HasPrefix(n.Table, "${")
	if slices.Contains(fileFormats, n.Database) {
		return dotted || startsWithVariable
	}
	return slices.Contains(tableFormats, n.Database) && startsWithVariable && !dotted
}

// PathName names the data at a path. A format that is not known is called "files".
func PathName(format, path string) Name {
	name := Name{Database: format, Table: foldPath(path)}
	if format == "" {
		name.Database = "files"
	}
	if !name.IsPath() {
		name.Table = "./" + name.Table
	}
	return name
}

// foldPath puts a path in lower case, as all names are, and drops the slashes at its end.
func foldPath(path string) string {
	path = strings.ToLower(path)
	if trimmed := strings.TrimRight(path, "/"); strings.Contains(trimmed, "/") && !strings.HasSuffix(trimmed, ":") {
		return trimmed
	}
	return path
}

// IsPath reports whether a table's name is that of data at a path.
func IsPath(name string) bool { return ParseName(name).IsPath() }

// consumers is the database that the readers outside a repository have their nodes in.
const consumers = "consumer."

var notInAName = regexp.MustCompile(`[^\p{L}\p{N}_-]+`)

// ConsumerName gives the node of a dashboard, an export or a user.
func ConsumerName(name string) string {
	return consumers + notInAName.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "_")
}

// IsConsumer reports whether a table's name is that of a consumer.
func IsConsumer(name string) bool { return strings.HasPrefix(name, consumers) }

// Fold puts a name in lower case, but for the variables in it.
func Fold(name string) string {
	if !Unresolved(name) {
		return strings.ToLower(name)
	}
	var folded strings.Builder
	done := 0
	for _, at := range variable.FindAllStringIndex(name, -1) {
		folded.WriteString(strings.ToLower(name[done:at[0]]) + name[at[0]:at[1]])
		done = at[1]
	}
	return folded.String() + strings.ToLower(name[done:])
}

// Spellings lists the names that a user may mean by one: itself, and itself in the default database.
func Spellings(typed string) []string {
	return []string{typed, DefaultDatabase + "." + typed, DefaultSchema + "." + typed}
}

// versionPrefixes start the names that Iceberg puts after a table's own, to read or write another version of its rows.
var versionPrefixes = []string{"branch_", "tag_", "snapshot_id_", "at_timestamp_"}

// Changelog is the name that Iceberg puts after a table's own, to read the changes to its rows.
const Changelog = "changes"

// Versioned gives the table of which this may be a branch, a tag or the changelog, as db.t.branch_x is of db.t.
// Only the catalog can tell: main.hr.branch_offices is a table by itself.
func (n Name) Versioned() (table Name, ok bool) {
	isPrefix := func(prefix string) bool { return strings.HasPrefix(n.Table, prefix) }
	if n.Database == "" || n.Table != Changelog && !slices.ContainsFunc(versionPrefixes, isPrefix) {
		return n, false
	}
	return n.Parent(), true
}

// Parent gives the name without its last part, read as a table's.
func (n Name) Parent() Name { return ParseName(joinParts(n.Catalog, n.Database)) }

// Unresolved reports whether a table's name holds a variable, as "ods.${t}" does.
func Unresolved(name string) bool { return strings.Contains(name, "${") }

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

// hasFixedSlash reports whether a text has a slash outside its variables. It is asked of every name, so it allocates nothing.
func hasFixedSlash(text string) bool {
	for {
		slash := strings.IndexByte(text, '/')
		if slash < 0 {
			return false
		}
		open := strings.Index(text[:slash], "${")
		if open < 0 {
			return true
		}
		_, after, closed := strings.Cut(text[open:], "}")
		if !closed {
			return true
		}
		text = after
	}
}

func withoutVariables(text string) string {
	if !Unresolved(text) {
		return text
	}
	return strings.Join(FixedParts(text), "")
}

// CouldBeAnything reports whether a name is nothing but variables, as "${src}" and "${db}.${t}" are.
func CouldBeAnything(name string) bool {
	return Unresolved(name) && strings.Trim(withoutVariables(name), ".") == ""
}

// Glob puts a star in place of each variable of a name.
func Glob(unresolved string) string { return strings.Join(FixedParts(unresolved), "*") }

// FixedParts gives the texts before, between and after the variables of a name.
func FixedParts(name string) (parts []string) {
	for {
		before, inside, opened := strings.Cut(name, "${")
		_, after, closed := strings.Cut(inside, "}")
		if !opened || !closed {
			return append(parts, name)
		}
		parts, name = append(parts, before), after
	}
}

// MayEqual reports whether two texts can be made the same by giving their variables values.
func MayEqual(a, b string) bool {
	if !Unresolved(a) {
		a, b = b, a
	}
	if !Unresolved(a) {
		return a == b
	}
	if strings.HasPrefix(a, "${") && strings.IndexByte(a, '}') == len(a)-1 { // one variable may be anything
		return true
	}
	fixed := FixedParts(a)
	head, tail := fixed[0], fixed[len(fixed)-1]
	if Unresolved(b) {
		// What lies between the first variable and the last of one text fits in a variable of the other.
		other := FixedParts(b)
		otherHead, otherTail := other[0], other[len(other)-1]
		return (strings.HasPrefix(head, otherHead) || strings.HasPrefix(otherHead, head)) &&
			(strings.HasSuffix(tail, otherTail) || strings.HasSuffix(otherTail, tail))
	}
	if len(fixed) == 1 { // the variable is not closed
		return a == b
	}
	rest, ok := strings.CutPrefix(b, head)
	for _, middle := range fixed[1 : len(fixed)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, middle)
		}
	}
	return ok && strings.HasSuffix(rest, tail)
}

// MayBe reports whether two names can be those of one table, whatever their variables and unknown catalogs hold.
func (n Name) MayBe(other Name) bool {
	if n.Catalog != "" && other.Catalog != "" && !MayEqual(n.Catalog, other.Catalog) {
		return false
	}
	if n.Database == "" || other.Database == "" { // a variable at the start may hold the database
		return MayEqual(n.Short(), other.Short())
	}
	return MayEqual(n.Database, other.Database) && MayEqual(n.Table, other.Table)
}
