package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file sorts the statements that move no data, and so have no plan. Some of them show data all the same.

var (
	// readsData finds a query, or a call that may hide one, within a statement that was passed over.
	readsData = dialect.NewPattern(`(?i)\bselect\b|\(\s*table\b|\bload_file\b`)
	// changesLexing finds the settings after which quotes, comments or names are read another way.
	changesLexing = dialect.NewPattern(`(?i)\b(sql_mode|escapedStringLiterals|caseSensitive|variable\.substitute|standard_conforming_strings\s*(=|to)\s*.?(off|false|no|0)|catalog|gbk|gb18030|big5|sjis|cp932)\b`)
	// runsCode finds the settings that run a statement or load a class.
	runsCode = dialect.NewPattern(`(?i)^set\s+statement\b|\.hooks?\s*=|\binit_connect\b`)
	// analysesTable is the one form of ANALYZE that runs no other statement.
	analysesTable = dialect.NewPattern(`(?i)^analyze\s+((local|no_write_to_binlog)\s+)?tables?\b`)
	anyCall       = dialect.NewPattern("[\\w`]\\s*\\(")
)

var commands = []string{"!", "dfs", "source", "system", "execute", "compile", "fetch", "load", "import", "binlog", "install"}

func (s *screener) inert(st *rel.Statement, verb string) {
	text := s.file.Slice(st.Span)
	switch {
	case slices.Contains(commands, verb) || strings.HasPrefix(verb, `\`):
		s.fault(st.Span, CodeUnverifiable, "what this command runs cannot be seen", "")
	case (verb == "set" || verb == "use") && changesLexing.Matches(text):
		s.fault(st.Span, CodeUnverifiable, "this changes how the engine reads the statements after it", "")
	case verb == "set" && (runsCode.Matches(text) || dialect.Of(st.Dialect).Binding.SettingsTakeExpressions && anyCall.Matches(text)),
		verb == "analyze" && !analysesTable.Matches(text):
		s.fault(st.Span, CodeUnverifiable, "this runs a statement or a function that is not analysed", "")
	case verb == "grant" || verb == "revoke" || verb == "deny":
	case slices.Contains(inspectingVerbs, verb):
		if !showsNoData.Matches(text) && inspect(text) == nil && explained().FindString(text) == "" {
			s.fault(st.Span, CodeUnverifiable, "this may show the values in tables, in a way that is not analysed", "")
		}
	default:
		s.passedOver(st)
	}
}

func (s *screener) passedOver(st *rel.Statement) {
	if readsData.Matches(s.file.Slice(st.Span)) {
		s.fault(st.Span, CodeUnverifiable, "this holds a query that is not analysed", "")
	}
}

var inspectingVerbs = []string{"show", "describe", "desc", "explain", "checksum", "msck", "repair"}

// pattern compiles a pattern for a whole statement. In it a space is any white space, NAME a dotted name, and SPEC a PARTITION clause.
func pattern(text string) dialect.Pattern {
	const name = "(?:(?:[\\w\\pL]+|`[^`]+`)\\.)*(?:[\\w\\pL]+|`[^`]+`)"
	text = strings.NewReplacer("\n", "", "\t", "", " ", `\s+`, "NAME", name, "SPEC", `(?:\s+partition\s*\([^()]*\))`).Replace(text)
	return dialect.NewPattern(`(?is)^(?:` + text + `)$`)
}

// showsNoData matches what shows only names, definitions and settings. A parenthesis could start a call or a subquery.
var showsNoData = pattern(`show (?:(?:full|global|session|extended|all|user|system|formatted|current|materialized) )*
	(?:tables|views|databases|schemas|namespaces?|catalogs?|columns|fields|create|functions|index|indexes|keys|tblproperties|table status|variables|
	status|warnings|errors|grants?|roles?|privileges|engines|collations?|character set|charset|triggers|events|procedures?|function|plugins|conf|
	volumes)\b[^(]*|show table extended (?:(?:in|from) NAME )?like '[^']*'|
	(?:describe|desc|explain) (?:(?:database|schema|namespace|function|procedure|catalog|detail) (?:extended )?[^(]*|(?:table )?NAME(?: NAME)?)|
	(?:describe|desc) query (?:select|with)\b.*`)

// inspection is a statement that shows some of a table's values.
type inspection struct {
	table string
	// column is "*" for all of them, and "" for none but the partition columns.
	column     string
	partitions bool
}

var (
	showsPartitions = pattern(`show partitions (NAME)SPEC?(?: (?:where|order by|limit) [^()]*)?|
	show table extended like '?(NAME)'?SPEC|(?:describe|desc) (?:table )?(NAME)SPEC|
	(?:msck(?: repair)?|repair) table (NAME)(?: (?:add|drop|sync) partitions)?`)
	showsStatistics = pattern(`(?:describe|desc) (?:table )?(?:extended|formatted) (?:table )?(NAME)(?: (NAME))?(SPEC)?(?: (NAME))?(?: as json)?`)
	showsAnything   = pattern(`(?:(?:describe|desc) history|checksum table) (NAME)(?: (?:quick|extended|limit \d+))?`)
	// explained matches up to the statement that an EXPLAIN is about. A plan shows partitions and estimates, and MySQL's the values of a row.
	explained = dialect.NewPattern(`(?is)^(?:explain|describe|desc)(?:\s+(?:extended|formatted|cost|codegen|logical|analyze|dependency|authorization|` +
		`cbo|ast|locks|vectorization|partitions|format\s*=\s*\w+))*\s+(\(|(?:select|with|from|insert|update|delete|merge|replace|values)\b)`)
)

// inspect returns nil for a statement that is no inspection.
func inspect(text string) *inspection {
	if parts := showsAnything().FindStringSubmatch(text); parts != nil {
		return &inspection{table: parts[1], column: "*"}
	}
	if parts := showsPartitions().FindStringSubmatch(text); parts != nil {
		return &inspection{table: strings.Join(parts[1:], ""), partitions: true}
	}
	if parts := showsStatistics().FindStringSubmatch(text); parts != nil {
		column := parts[2] + parts[4]
		if strings.EqualFold(parts[2], "as") && strings.EqualFold(parts[4], "json") {
			column = ""
		}
		return &inspection{table: parts[1], column: column, partitions: parts[3] != ""}
	}
	return nil
}

// Binder binds text in a given current database.
type Binder func(sql, database string) *rel.Script

// Explained returns the place of the statement that an EXPLAIN is about, or false for any other statement.
func Explained(file *source.File, st *rel.Statement) (rel.Span, bool) {
	inert, ok := st.Syntax.(*ast.Inert)
	if !ok || !slices.Contains(inspectingVerbs, inert.Verb) {
		return rel.Span{}, false
	}
	at := explained().FindStringSubmatchIndex(file.Slice(st.Span))
	if at == nil {
		return rel.Span{}, false
	}
	return rel.Span{Start: st.Start + int32(at[2]), End: st.End}, true
}

// Inspected binds a query that shows as much as an inspection does: SELECT c FROM t for the
// statistics of t.c. It returns nil for a statement that shows no values.
func Inspected(file *source.File, st *rel.Statement, bind Binder) *rel.Script {
	inert, ok := st.Syntax.(*ast.Inert)
	if !ok || !slices.Contains(inspectingVerbs, inert.Verb) {
		return nil
	}
	found := inspect(file.Slice(st.Span))
	if found == nil {
		return nil
	}
	tableOf := func(name string) *catalog.Table {
		return FirstTable(bind("SELECT 1 FROM "+name, st.Namespace.String()))
	}
	// Older Hive joins the column to its table with a dot.
	if dot := strings.LastIndex(found.table, "."); dot > 0 && found.column == "" && !found.partitions && tableOf(found.table).Kind == catalog.Undeclared &&
		tableOf(found.table[:dot]).Kind != catalog.Undeclared {
		found.table, found.column = found.table[:dot], found.table[dot+1:]
	}
	var columns []string
	if found.column != "" {
		columns = append(columns, found.column)
	}
	if found.partitions {
		for _, name := range PartitionColumns(tableOf(found.table)) {
			if name != catalog.Rest {
				name = dialect.Of(st.Dialect).Quoting.Folded(name)
			}
			columns = append(columns, name)
		}
	}
	if columns == nil {
		return nil
	}
	return bind("SELECT "+strings.Join(columns, ", ")+" FROM "+found.table, st.Namespace.String())
}

// FirstTable finds the first table that a script scans. If there is none, it gives one without DDL.
func FirstTable(script *rel.Script) *catalog.Table {
	var table *catalog.Table
	for _, st := range script.Statements {
		for _, write := range st.Writes {
			rel.Walk(write, func(n rel.Node) {
				if scan, ok := n.(*rel.TableScan); ok && table == nil {
					table = scan.Table
				}
			})
		}
	}
	return cmp.Or(table, &catalog.Table{Open: true})
}
