// Package dialect holds all that differs from one flavour of SQL to another.
//
// Each dialect is one Spec, in a file of its own. Other packages ask a Spec
// what holds, and never which dialect it is.
package dialect

import (
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// Spec describes a dialect. It is never changed once the package is loaded.
type Spec struct {
	Name ast.Dialect
	// Title is the name for people.
	Title string
	// Family is shared by dialects that can read each other's SQL.
	Family ast.Dialect
	// OwnTables is true if its tables are its own, and not those of a metastore that other engines share.
	OwnTables bool

	Lexing  Lexing
	Quoting Quoting
	Names   Names
	Grammar Grammar
	Binding Binding
	Values  Values
	Dates   Dates
	// Functions are the names that mean something else than in the catalogue.
	Functions function.Overlay
	Routines  Routines
	Masks     Masks
	Retention Retention
	Clues     Clues
	Clients   Clients
}

// Lexing says how text is cut into tokens.
type Lexing struct {
	// NestedComments lets /* */ nest.
	NestedComments bool
	// HashComments makes # start a comment anywhere. Otherwise it does so only before a line or a statement.
	HashComments bool
	// SlashComments makes // start a comment at the start of a line.
	SlashComments bool
	// DashesNeedSpace makes -- within a statement start a comment only before a space.
	DashesNeedSpace bool
	// VersionedComments reads the inside of /*!50001 ... */ as SQL.
	VersionedComments bool
	// QuotesNames makes "text" a name, as the standard has it, instead of a string.
	QuotesNames bool
	// BackslashEscapes makes a backslash in a string escape the next character.
	BackslashEscapes bool
	// DoubledQuotes makes '' inside a string one quote, instead of the joint of two strings.
	DoubledQuotes bool
	// RawStrings reads r'text', in which nothing is escaped.
	RawStrings bool
	// DollarQuotes reads $$ ... $$ as a string.
	DollarQuotes bool
	// SlashesAnywhere makes // start a comment within a line too.
	SlashesAnywhere bool
	// TripleQuotes reads ”'text”' and """text""", the prefixes r and b before any string, and 0xFF.
	TripleQuotes bool
	// These seven need QuotesNames.
	//
	// Stages reads @stage/path and file:///path as one token each, $name as a variable, $1 as a column, and $$ ... $$ anywhere.
	Stages bool
	//
	// TaggedDollars reads $tag$ ... $tag$ as a string wherever it stands, and $1 as a parameter.
	TaggedDollars bool
	// EscapeStrings reads E'text', in which a backslash escapes.
	EscapeStrings bool
	// OpenOperators makes any run of signs one operator, such as ->> or @>.
	OpenOperators bool
	// HashNames lets a name start with #, which makes a table temporary.
	HashNames bool
	// DollarNames makes "$path" and "t$files" names, and not variables.
	DollarNames bool
	// MetaCommands reads psql's commands, which start with a backslash, and its :variables.
	MetaCommands bool

	// WideNames lets a bare name hold any character beyond ASCII, punctuation included.
	WideNames bool
	// HalfOpenRanges pairs the bracket of VALUES [(a), (b)) with its parenthesis.
	HalfOpenRanges bool
	// Ampersands makes &name and <% name %> variables, and !define give them values, as the engine's clients do.
	Ampersands bool
	// GoCommand makes \g and \G end a statement.
	GoCommand bool
	// SetDefinesVariables makes SET name=text give a value to ${name}.
	SetDefinesVariables bool
	// SeparateNamespaces keeps the variables of hivevar apart from the settings of hiveconf.
	SeparateNamespaces bool
}

// Names says how tables are named. Bloodline folds every name to lower case.
type Names struct {
	// DefaultDatabase holds the tables whose database is not given.
	DefaultDatabase string
	// OwnDefault is the engine's own name for it, if that is another.
	OwnDefault string
	// SplitsQuoted makes `db.table` a name of two parts.
	SplitsQuoted bool
	// CaseMayMatter is true if a server may take two spellings of a table's name for two tables.
	CaseMayMatter bool
	// Hyphens lets a bare part of a table's name hold them, and makes each dot within quotes part the name.
	Hyphens bool
	// Wildcards makes a name that ends in * stand for all the tables that start with the rest.
	Wildcards bool
	// SearchPath makes SET search_path choose the current database, and the others that are searched.
	SearchPath bool
	// BuiltinDatabase may stand before the engine's own functions and types, and TemporaryDatabase before temporary tables.
	BuiltinDatabase, TemporaryDatabase string
}

// Parser names the parser that reads a dialect.
type Parser uint8

// The parsers.
const (
	// CommonParser is the project's own grammar, which the flags of Grammar steer.
	CommonParser Parser = iota
	// TiDBParser is the adapter of TiDB's parser.
	TiDBParser
)

// Extension names a set of statements and clauses that the common parser reads through its hooks.
type Extension uint8

// The extensions.
const (
	NoExtension Extension = iota
	// Streams are computed and metadata columns, watermarks, connectors, window table functions and statement sets. They need Standard.
	Streams
	// KeyModels are the tables, named partitions, loads and collection literals of the analytic databases that speak MySQL's protocol.
	KeyModels
	// Stages are stages and their loads, paths into variants, tasks, streams, policies and scripting. They need Standard.
	Stages
	// NestedData are typed structs and arrays, value tables, OPTIONS, exports and scripting. They need Standard.
	NestedData
)

// Grammar settles the places where the same tokens mean different things.
type Grammar struct {
	Parser    Parser
	Extension Extension
	// IntersectFirst makes INTERSECT bind more tightly than UNION and EXCEPT.
	IntersectFirst bool
	// XorFirst makes ^ bind more tightly than *, instead of between & and |.
	XorFirst bool
	// ConcatLast makes || bind less tightly than +, instead of equally.
	ConcatLast bool
	// PipesAreOr makes || mean OR.
	PipesAreOr bool
	// JSONArrows makes -> read a key of a document, instead of starting a lambda.
	JSONArrows bool
	// Pipelines makes a materialized view part of a pipeline, in which live.t means t.
	Pipelines bool

	// Standard reads the forms of ISO SQL that Hive lacks, such as ARRAY[...], ROW(...), typed
	// literals and nested joins, in place of Hive's shorthands and its client's commands.
	Standard bool
	// RowsInParentheses makes each row of VALUES a list in parentheses, so that VALUES ((1, 2)) has one column.
	RowsInParentheses bool
	// Returning lets a change of rows end in RETURNING, and stand inside WITH.
	Returning bool
	// SelectInto makes SELECT ... INTO t create a table.
	SelectInto bool
	// QuotedBodies reads routines and DO blocks whose body is a string of SQL or PL/pgSQL, and triggers that call them.
	QuotedBodies bool
	// RenameKeepsDatabase leaves a table in its database when RENAME TO gives it a bare name.
	RenameKeepsDatabase bool
	// UnitWords makes the first argument of dateadd, datediff and date_part a word, which may be abbreviated.
	UnitWords bool
	// TypeFirstConvert makes convert(type, value) a cast.
	TypeFirstConvert bool
	// LooseSelectLists reads TOP n, EXCLUDE and a comma after the last item.
	LooseSelectLists bool
	// PathsInFrom makes FROM t, t.items unnest a column.
	PathsInFrom bool
	// JoinMarks reads the (+) that follows a column of an outer join's optional side.
	JoinMarks bool
	// LooseJoins makes a comma bind as tightly as JOIN, and lets any join go without a condition.
	LooseJoins bool
	// StarModifiers reads ILIKE, EXCLUDE, REPLACE and RENAME after a star.
	StarModifiers bool
	// PlainArguments leaves out the words that the standard puts among the arguments of its JSON and XML functions.
	PlainArguments bool
	// Scripting reads blocks, loops and variables outside any string. A colon before a variable's name reads it.
	Scripting bool
	// TypeNames has, for the dialect's own names of types, the common ones.
	TypeNames map[string]string
}

// Naming is a way to name a select item that has no alias and is not a column.
type Naming uint8

// The ways.
const (
	// ByPosition gives _c0, _c1 and so on.
	ByPosition Naming = iota
	// ByExpression prints the analysed expression, so that count(*) is named count(1).
	ByExpression
	// ByText takes the item as it is written.
	ByText
	// ByFunction takes the name of the outermost function, type or keyword, and otherwise gives ?column?.
	ByFunction
)

// PivotNaming is a way to name the columns of a pivot.
type PivotNaming uint8

// The ways, each with the name that it gives to sum(x) AS total for the value 'a'.
const (
	// ValueFirst gives a, or a_total if there are several aggregates.
	ValueFirst PivotNaming = iota
	// QuotedValue gives 'a'_total, with the quotes.
	QuotedValue
	// AggregateFirst gives total_a. A number gets an underscore before it.
	AggregateFirst
)

// ColumnLists says where a list of names may rename the columns of a query.
type ColumnLists uint8

// The places.
const (
	NoColumnLists ColumnLists = iota
	// ListsOnSubqueries allows (SELECT ...) t (a, b).
	ListsOnSubqueries
	// ListsOnCTEs allows only WITH t (a, b) AS (SELECT ...).
	ListsOnCTEs
)

// Binding holds the rules by which names are given and resolved.
type Binding struct {
	Unaliased  Naming
	PivotNames PivotNaming
	// UnpivotNameLast puts the column of names after those of values.
	UnpivotNameLast bool
	// NumbersUnnamed counts only the items that lack a name, and ends each such name in an underscore: f0_, f1_.
	NumbersUnnamed bool
	// ValueTables makes the alias of UNNEST stand for the element, whose fields are its columns, and lets a path in FROM unnest an array.
	// The name of a relation then hides a column of that name.
	ValueTables bool
	// NumberedColumns makes $2 the second column of a relation.
	NumberedColumns bool
	// KeysKeepCase is true if a name after a dot is the key of a document, whose letter case counts.
	KeysKeepCase bool
	// FiltersSeeAliases lets WHERE and ON read the alias of a select item.
	FiltersSeeAliases bool
	// ChangeColumns are those that a table's change feed has beside its own.
	ChangeColumns []string
	// PseudoColumns are left out of a star, even where a table declares them.
	PseudoColumns []string
	// VariablesInQueries lets a query read a variable by its bare name where a table without DDL might have such a column.
	VariablesInQueries bool
	// PositionPrefix starts a name that is given by position. "" is _c.
	PositionPrefix string
	ColumnLists    ColumnLists
	// ShortLists lets a list of column names, or an inserted row, leave out the last columns.
	ShortLists bool
	// QuotesKeepCase is true if the engine folds a bare name, to lower case unless Quoting says otherwise, and takes a quoted one as it is.
	QuotesKeepCase bool
	// WholeRows makes the name of a relation a value that holds all its columns.
	WholeRows bool
	// SubscriptsFromOne counts the elements of an array, and the fields of a row, from 1.
	SubscriptsFromOne bool
	// BareSortAliases lets a sort key mean a select item before a column only if it is nothing but the name.
	BareSortAliases bool
	// AliasesFirst makes an alias hide a column of its name in HAVING and QUALIFY, and as a whole key of GROUP BY.
	AliasesFirst bool
	// BareParameters lets the statements of a routine read its parameters by their bare names.
	BareParameters bool
	// HiddenColumns are the names that a table may have without declaring them.
	HiddenColumns map[string]*function.Def
	// DefaultFormat is that of a table whose DDL names none, or "" for Hive's own.
	DefaultFormat string
	// CastKeepsName names CAST(a AS t) after a.
	CastKeepsName bool
	// ValuesPrefix and ValuesFrom name the columns of VALUES: "col" and 1 give col1, col2 and so on.
	ValuesPrefix string
	ValuesFrom   int
	// StructKeepsNames names a field of struct(a) after its column, instead of by position.
	StructKeepsNames bool
	// StructsUnite lets the elements of an array, or the results of a choice, be structs whose fields match only by position.
	StructsUnite bool
	// ForwardCTEs lets a CTE read one that is defined after it.
	ForwardCTEs bool
	// ImplicitRecursion lets a CTE that is a union read itself without the word RECURSIVE.
	ImplicitRecursion bool
	// ViewsDepend is true if a view follows what it reads to a new name, and is dropped with it by CASCADE.
	ViewsDepend bool
	// ViewsAtHome looks for the bare names of a view's query in the view's own database.
	ViewsAtHome bool
	// LateralAliases lets a select item read the alias of an earlier one.
	LateralAliases bool
	// WindowsSeeAliases lets a window read the alias of a select item.
	WindowsSeeAliases bool
	// ImplicitNames gives a meaning to names that no column has, such as `count(1)`.
	ImplicitNames bool
	// ColumnsHideKeywords makes a bare current_date mean a column of that name, if there is one.
	ColumnsHideKeywords bool
	// BareVariables lets a declared variable be read by its bare name.
	BareVariables bool
	// SettingsTakeExpressions makes SET evaluate the value of a setting, instead of taking its text.
	SettingsTakeExpressions bool
	// LooseGrouping lets a grouped query select a column that is not a key.
	LooseGrouping bool
	// StartsBeforeText is true if substr takes a negative start for a place before the text, and does not count it from the end.
	StartsBeforeText bool
	// UsingKeysFirst puts the keys of JOIN ... USING first in t.* too.
	UsingKeysFirst bool
	// UsingKeysWiden takes such a key of an inner join from the side whose type needs no conversion.
	UsingKeysWiden bool
	// UsingKeysLeaveStars leaves those keys out of t.*.
	UsingKeysLeaveStars bool
	// AssignmentsInOrder lets an assignment of a one-table UPDATE see the new values of those before it.
	AssignmentsInOrder bool
	// CreateMergesColumns makes CREATE TABLE t (a) AS SELECT add the query's columns to the listed ones, by name.
	CreateMergesColumns bool
	// PartitionsLast moves partition columns to the end of a table, unless its format keeps their order.
	PartitionsLast bool
	// NamesPartitions is true if an INSERT into a partitioned table has a PARTITION clause.
	NamesPartitions bool
	// MergeTables is true if the tables that a definition is tied to are the UNION of a MERGE table, and not its parents.
	MergeTables bool
	// ParentsBesideChild looks for a foreign key's table in the database of the table that has the key.
	ParentsBesideChild bool
	// LooseParentKeys lets a foreign key without a list of columns refer to others than the primary key.
	LooseParentKeys bool
}

// Values says how values compare and convert.
type Values struct {
	// SpreadOfPopulation makes stddev and variance measure a population, and not a sample.
	SpreadOfPopulation bool
	// Collations is true if text that differs in case, accents or trailing spaces may be equal.
	Collations bool
	// LooseNumbers is true if a conversion to a number reads the digits that text starts with, and rounds a fraction.
	LooseNumbers bool
	// TextBecomesInteger is true if text that is compared with an integer is converted to one, instead of both to doubles.
	TextBecomesInteger bool
	// ListsCompareAsText is true if IN compares a list of numbers and text as text.
	ListsCompareAsText bool
	// CastsTruncate is true if a cast to VARCHAR(n) cuts its text to n characters.
	CastsTruncate bool
	// ExtremesSkipNulls is true if greatest and least pass over a NULL, instead of giving one.
	ExtremesSkipNulls bool
	// StrictSubstrings is true if a substring from 0, or from before the start, is empty.
	StrictSubstrings bool
	// IntegerDivision is true if / drops the fraction when it divides two integers.
	IntegerDivision bool
	// TinyintIsBoolean is true if BOOLEAN is another name for TINYINT.
	TinyintIsBoolean bool
}

// Retention says how an engine is made to drop old rows.
type Retention struct {
	// Setting has it keep the last $days days of $table by itself. $column of $type holds the dates, $unit is the length
	// of a partition and $units the same time in those, and $policy is a name for any object that this needs.
	// It is "" if the engine has no such setting.
	Setting string
	// TextSetting takes its place for a column of text. $name is the column's bare name, and $pattern that of its dates in Java's notation.
	TextSetting string
	// OnlyDays is true if Setting would change the partitions of a column that has times of day.
	OnlyDays bool
	// ChangesRows is true if it has DELETE and UPDATE.
	ChangesRows bool
}

// Dates says how dates are written and counted.
type Dates struct {
	// Notation is that of the patterns that date functions take.
	Notation datefmt.Notation
	// WeekStart is the day to which a date is truncated by the unit of a week.
	WeekStart time.Weekday
	// CountsBoundaries is true if the difference of two times counts the starts of a unit between them, instead of whole units.
	CountsBoundaries bool
	// MonthEndsStick is true if add_months takes the last day of a month to the last day of another.
	MonthEndsStick bool
	// AddAsNumbers is true if a date plus a number is a sum of numbers, as in 20240131 + 1, instead of a later day.
	AddAsNumbers bool
}
