// Package transfer reads the jobs that copy data between the warehouse and other
// systems: those of Sqoop, DataX and SeaTunnel. Each becomes an ordinary INSERT,
// in which the far end is in a catalog named for its engine, as mysql.shop.orders is.
package transfer

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Tool is a program that runs transfers.
type Tool uint8

// The tools.
const (
	None Tool = iota
	Sqoop
	DataX
	SeaTunnel
)

var toolName = dialect.NewPattern(`(?i)^(?:\$\{\w*?)?(?:(sqoop)|(datax|addax)|(?:start-)?(seatunnel)(?:-[\w.-]+)?)(?:\.py|\.sh|\.cmd|(?:_?(?:cmd|bin|py|exec))?\})?$`)

// ToolOf knows the tools by the name of their command, or of a variable that holds it.
func ToolOf(name string) Tool {
	m := toolName().FindStringSubmatch(name)
	if m == nil {
		return None
	}
	return Sqoop + Tool(slices.IndexFunc(m[1:], func(group string) bool { return group != "" }))
}

// JobOf finds the job file among the arguments of DataX or SeaTunnel, with the values that they give its variables.
func JobOf(tool Tool, args []text.Text) (file string, values map[string]string) {
	values = map[string]string{}
	previous := ""
	for _, arg := range args {
		switch {
		case strings.Contains(arg.S, "-D") && tool == DataX:
			for _, m := range definition().FindAllStringSubmatch(arg.S, -1) {
				values[m[1]] = strings.Trim(m[2], `'"`)
			}
		case previous == "-i" || previous == "--variable":
			name, value, _ := strings.Cut(arg.S, "=")
			values[name] = value
		case tool == SeaTunnel && (previous == "-c" || previous == "--config"), tool == DataX && !strings.HasPrefix(arg.S, "-") && !strings.HasPrefix(previous, "--"):
			file = arg.S
		case strings.HasPrefix(arg.S, "--config="):
			file = arg.S[len("--config="):]
		}
		previous = arg.S
	}
	return file, values
}

var definition = dialect.NewPattern(`-D([\w.]+)=('[^']*'|"[^"]*"|\S*)`)

// ReadJob adds the transfers of a job of DataX or SeaTunnel, and reports whether the text is one.
func ReadJob(found *host.Found, file text.Text, values map[string]string) bool {
	if !IsJob(file.S) {
		return false
	}
	root := parseSettings(&file)
	c := &host.Connection{Dialect: dialect.Default.Name, Values: values}
	return readDataX(found, root, c) || readSeaTunnel(found, root, c)
}

var (
	dataXPlugin = dialect.NewPattern(`"name"\s*:\s*"\w+(?:reader|writer)"`)
	sinkSection = dialect.NewPattern(`(?m)^[\s{]*"?(?:sink|output)"?\s*[:=]?\s*[{\[]`)
)

// IsJob reports whether a text looks like a job of DataX or SeaTunnel.
func IsJob(s string) bool {
	return strings.Contains(s, `"reader"`) && dataXPlugin.Matches(s) ||
		(strings.Contains(s, "source") && strings.Contains(s, "sink") || strings.Contains(s, "input") && strings.Contains(s, "_table_name")) && sinkSection.Matches(s)
}

// System is a database outside the warehouse. The zero value is the warehouse.
type System catalog.System

// SystemOf is catalog.SystemOf.
func SystemOf(engine, url string) System { return System(catalog.SystemOf(engine, url)) }

func quote(name string) string {
	return dialect.Default.Quoting.Name(strings.Trim(name, " \t\r\n`\"[]"))
}

// Table gives the full name of one of the system's tables.
func (s System) Table(name string) string {
	if s == (System{}) {
		return name
	}
	parts := splitName(name)
	if len(parts) == 1 {
		parts = []string{s.Database, parts[0]}
	}
	full := quote(parts[len(parts)-2]) + "." + quote(parts[len(parts)-1])
	if s.Catalog == "" {
		return full
	}
	return quote(s.Catalog) + "." + full
}

var namePart = dialect.NewPattern(`(?:\$\{[^}]*\}|\{\{.*?\}\}|[^.])+|^$`)

func splitName(name string) []string {
	if parts := namePart().FindAllString(name, -1); parts != nil {
		return parts
	}
	return []string{name}
}

// Qualify gives each table in SQL for the system its full name.
func (s System) Qualify(sql text.Text) text.Text {
	if s == (System{}) {
		return sql
	}
	// Templates have not been rendered yet, and a name of the same length stands in for each.
	plain := template().ReplaceAllStringFunc(sql.S, func(tag string) string { return strings.Repeat("x", len(tag)) })
	var places []source.Span
	for _, statement := range grammar.Parse(grammar.Input{Text: text.Whole(plain), Dialect: dialect.Default}).Statements {
		for _, name := range statement.Mentions() {
			if name.Database != "" || !definesCTE(plain, name.Name) {
				places = append(places, name.Span)
			}
		}
	}
	slices.SortFunc(places, func(a, b source.Span) int { return int(a.Start - b.Start) })
	var b text.Builder
	done := 0
	for _, at := range slices.Compact(places) {
		b.Copy(&sql, done, int(at.Start))
		b.Put(s.Table(sql.S[at.Start:at.End]), sql.Span(at.Start, at.End))
		done = int(at.End)
	}
	b.Copy(&sql, done, len(sql.S))
	return b.Text()
}

var (
	template = dialect.NewPattern(`\{\{.*?\}\}`)
	cte      = dialect.NewPattern(`(?i)(\w+)\s+as\s*\(`)
)

func definesCTE(sql, name string) bool {
	return slices.ContainsFunc(cte().FindAllStringSubmatch(sql, -1), func(m []string) bool { return strings.EqualFold(m[1], name) })
}

// End is where a transfer reads or writes: a table, a path or, for reading, a query.
type End struct {
	System
	Table, Path string
	// Format is that of the files at Path, or "" for text.
	Format string
	// Layout says how files are written to Path, as a clause of Hive's INSERT.
	Layout string
	Query  text.Text
	// Columns are in the order in which they are copied, and nil for all. Those of a path are expressions over _c0, _c1 and so on.
	Columns []string
	// Partition has a "key = value" for each partition column that is fixed.
	Partition []string
	// Where filters the rows that are read.
	Where text.Text
}

func (e End) isEmpty() bool { return e.Table == "" && e.Path == "" && e.Query.S == "" }

// Files gives the name of the data at the end's Path, and the tests of the partition that the path names.
func (e End) Files() (table string, partition []string) {
	folder, partition := splitPartitions(e.Path)
	return cmp.Or(e.Format, "text") + "." + quote(folder), partition
}

// Select gives the query of all that is read from the end.
func (e End) Select(at source.Span) text.Text {
	if e.Query.S != "" {
		query := e.Query.Slice(0, len(strings.TrimRight(e.Query.S, "; \t\r\n")))
		return e.Qualify(query.Replace("$CONDITIONS", text.Text{S: "1=1"}, -1))
	}
	from := e.System.Table(e.Table)
	conditions := slices.Clone(e.Partition)
	if e.Path != "" {
		from, conditions = e.Files()
	}
	if strings.TrimSpace(e.Where.S) != "" {
		conditions = append(conditions, "("+e.Qualify(e.Where).S+")")
	}
	query := "SELECT " + cmp.Or(strings.Join(e.Columns, ", "), "*") + " FROM " + from
	if conditions != nil {
		query += " WHERE " + strings.Join(conditions, " AND ")
	}
	return text.At(query, at)
}

// Copy adds the statement that copies from one end to another. If an end is missing, the other is still read.
func Copy(found *host.Found, c *host.Connection, from, to End, at source.Span) {
	if from.isEmpty() {
		from = End{System: SystemOf(from.Catalog, ""), Table: "source", Columns: from.Columns}
	}
	head := "INSERT INTO " + to.System.Table(to.Table)
	if to.Partition != nil {
		head += " PARTITION (" + strings.Join(to.Partition, ", ") + ")"
	}
	switch {
	case to.isEmpty():
		head = ""
	case to.Path != "":
		head = "INSERT OVERWRITE DIRECTORY '" + strings.ReplaceAll(to.Path, "'", "") + "' " + to.Layout
	case to.Columns != nil:
		head += " (" + strings.Join(to.Columns, ", ") + ")"
	case from.Columns == nil && from.Query.S == "" && from.Path == "":
		head += " BY NAME"
	}
	found.Add(text.Join(text.At(head+" ", at), from.Select(at)), c, true).Transfer = true
}

// Remove adds the statement that drops what lies at a path, if that is a known folder, or partitions of one.
func Remove(found *host.Found, at string, span source.Span) {
	folder, _ := splitPartitions(at)
	last := path.Base(at)
	isOneFile := !partitionLevel.Matches(last) && (strings.Contains(last, ".") || strings.HasPrefix(last, "_"))
	if !IsFolder(found, at) || !found.Env.IsKnown(folder) || isOneFile {
		return
	}
	table, tests := End{Path: at}.Files()
	statement := "ALTER TABLE " + table + " DROP PARTITION (" + cmp.Or(strings.Join(tests, ", "), "TRUE") + ")"
	found.Add(text.At(statement, span), &host.Connection{Dialect: dialect.Default.Name}, true)
}

// IsFolder reports whether a path is fixed enough to tell whose files lie there.
func IsFolder(found *host.Found, path string) bool {
	folder, _ := splitPartitions(found.Env.Show(path))
	isFixed := func(segment string) bool { return !location.IsWild(segment) }
	return strings.Contains(folder, "/") && !strings.ContainsAny(folder, " \n") && slices.ContainsFunc(location.Parse(folder).Segments, isFixed)
}

// splitPartitions cuts a path such as /data/t/dt=1/* into the folder of a table and the tests of its partition.
func splitPartitions(path string) (folder string, tests []string) {
	levels := strings.Split(strings.TrimRight(path, "/*"), "/")
	first := slices.IndexFunc(levels, partitionLevel.Matches)
	if first <= 0 {
		return strings.Join(levels, "/"), nil
	}
	for _, level := range levels[first:] {
		if key, value, _ := strings.Cut(level, "="); partitionLevel.Matches(level) && !strings.ContainsAny(value, "*?[,") {
			tests = append(tests, PartitionValue(key, value))
		}
	}
	return strings.Join(levels[:first], "/"), tests
}

var partitionLevel = dialect.NewPattern(`^\w+=`)

// PartitionValue writes one entry of End.Partition.
func PartitionValue(key, value string) string {
	return quote(key) + " = '" + strings.Trim(value, `'" `) + "'"
}

// positions names the first n columns of a path.
func positions(n int) []string {
	var names []string
	for i := range n {
		names = append(names, "_c"+strconv.Itoa(i))
	}
	return names
}

var plainName = dialect.NewPattern(`^\s*[\x60"\[]?[\pL_][\pL\d_]*[\x60"\]]?\s*$`)

// columnList quotes the names among some columns, and gives nil for all of them.
func columnList(columns []string) (list []string) {
	for _, column := range columns {
		switch {
		case strings.TrimSpace(column) == "*" || column == "":
			return nil
		case plainName.Matches(column) && !strings.EqualFold(column, "null"):
			column = quote(column)
		}
		list = append(list, column)
	}
	return list
}
