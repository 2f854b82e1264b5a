package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var mysql = &Spec{
	Name:      "mysql",
	Title:     "MySQL",
	Family:    "mysql",
	OwnTables: true,
	Lexing: Lexing{
		HashComments:      true,
		DashesNeedSpace:   true,
		VersionedComments: true,
		BackslashEscapes:  true,
		DoubledQuotes:     true,
		WideNames:         true,
		GoCommand:         true,
	},
	Quoting: Quoting{
		NameQuote: "`",
		// A doubled quote ends no string in any sql_mode.
		Escapes: strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\x00", `\0`, "{", `\{`),
	},
	Names: Names{DefaultDatabase: "default", SplitsQuoted: true, CaseMayMatter: true},
	Grammar: Grammar{
		Parser:         TiDBParser,
		IntersectFirst: true,
		XorFirst:       true,
		PipesAreOr:     true,
		JSONArrows:     true,
	},
	Binding: Binding{
		Unaliased:               ByText,
		ColumnLists:             ListsOnCTEs, // MariaDB takes them nowhere else
		ValuesPrefix:            "column_",
		ValuesFrom:              0,
		StructKeepsNames:        true,
		WindowsSeeAliases:       true,
		SettingsTakeExpressions: true,
		LooseGrouping:           true,
		MergeTables:             true,
		ParentsBesideChild:      true,
		LooseParentKeys:         true,
		AssignmentsInOrder:      true,
		CreateMergesColumns:     true,
	},
	Values:    Values{Collations: true, LooseNumbers: true, CastsTruncate: true, StrictSubstrings: true, TinyintIsBoolean: true, SpreadOfPopulation: true},
	Dates:     Dates{Notation: datefmt.Percent, WeekStart: time.Monday, AddAsNumbers: true},
	Functions: function.Overlay{"length": {{Is: function.OctetLength}}},
	Routines:  Routines{Unknown: AllUnknownCalls, Triggers: true, builtins: listed(mysqlBuiltins), families: []string{"st_", "mbr"}},
	Masks: Masks{
		AsText:               "CAST($1 AS CHAR)",
		CharAsText:           "$1",
		Redact:               "repeat('x', char_length($1))",
		ShowFirst4:           "CASE WHEN char_length($1) > 4 THEN concat(substr($1, 1, 4), repeat('x', char_length($1) - 4)) ELSE repeat('x', char_length($1)) END",
		ShowLast4:            "CASE WHEN char_length($1) > 4 THEN concat(repeat('x', char_length($1) - 4), substr($1, -4)) ELSE repeat('x', char_length($1)) END",
		Hash:                 "sha2($1, 256)",
		YearOfDate:           "makedate(year($1), 1)",
		YearOfTimestamp:      "CAST(makedate(year($1), 1) AS DATETIME)",
		YearOfLocalTimestamp: "CAST(makedate(year($1), 1) AS DATETIME)",
		YearOfText:           "CASE WHEN $1 RLIKE '^[0-9]{4}-[01][0-9]-[0-3][0-9]' THEN concat(substr($1, 1, 4), '-01-01') END",
		Exactly:              "CAST(CONVERT($1 USING utf8mb4) AS BINARY)",
		Fence:                " LIMIT 18446744073709551615",
		LikeReads:            true,
		SystemDatabases:      []string{"information_schema", "mysql", "performance_schema", "sys"},
		Documents:            EditDocuments,
		Collections:          HideCollections,
		Hazards: []Hazard{{
			Hint:    "/*",
			Pattern: NewPattern(`/\*M?!`),
			Message: "only some servers run the text of this comment",
		}},
	},
	Clues: Clues{
		// Versioned comments, JSON arrows and user variables.
		Misread:      NewPattern(`(?i)/\*!\d|\w\x60?\s*->>?\s*['"]\$|\b(?:set|into)\s+@\w`),
		MisreadHints: []string{"/*!", "->", "@"},
		Fallback:     true,
	},
	Clients: Clients{
		Programs:  NewPattern(`^(?:mysql|mariadb)$`),
		Variables: NewPattern(`mysql$`),
		Importers: NewPattern(`^(?:mysqlimport|mariadb-import)$`),
		Options:   MySQLOptions,
		IsModule: func(name string) bool {
			return strings.HasPrefix(name, "mysql") || strings.Contains(name, ".mysql") || strings.Contains(name, "pymysql") || strings.Contains(name, "mariadb")
		},
		DbtAdapters: []string{"mysql", "mysql5", "mariadb", "tidb"},
	},
}
