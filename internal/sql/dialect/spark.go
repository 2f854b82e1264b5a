package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
)

var spark = &Spec{
	Name:   "spark",
	Title:  "Spark",
	Family: hive.Family,
	Lexing: Lexing{
		NestedComments:      true,
		SlashComments:       true,
		BackslashEscapes:    true,
		DoubledQuotes:       true,
		RawStrings:          true,
		DollarQuotes:        true,
		SetDefinesVariables: true,
	},
	Quoting: hive.Quoting,
	Names:   Names{DefaultDatabase: "default", SplitsQuoted: true},
	Grammar: Grammar{IntersectFirst: true, Pipelines: true},
	Binding: Binding{
		Unaliased:           ByExpression,
		ColumnLists:         ListsOnSubqueries,
		CastKeepsName:       true,
		ValuesPrefix:        "col",
		ValuesFrom:          1,
		StructKeepsNames:    true,
		LateralAliases:      true,
		ImplicitNames:       true,
		ColumnsHideKeywords: true,
		BareVariables:       true,
		UsingKeysFirst:      true,
		PartitionsLast:      true,
		HiddenColumns:       formatColumns,
		ChangeColumns:       changeColumns,
	},
	Values:   Values{TextBecomesInteger: true, ListsCompareAsText: true, ExtremesSkipNulls: true},
	Dates:    Dates{Notation: datefmt.Java, WeekStart: time.Monday},
	Routines: Routines{Unknown: QualifiedCalls, builtins: listed(sparkBuiltins), families: []string{"builtin.", "system."}},
	Masks: hiveMasks(TransformCollections, Hazard{
		Hint:    `\`,
		Pattern: NewPattern(`--[^\n]*\\\r?\n`),
		Message: "Spark carries this comment on past its backslash",
	}),
	Clues: Clues{
		Typical: NewPattern(`(?i)\bset\s+spark\.|\busing\s+(?:delta|parquet|iceberg|hudi|orc|csv|json)\b|\btemp(?:orary)?\s+view\b|\bcache\s+table\b|spark\d*-sql`),
	},
	Clients: Clients{
		Programs:  NewPattern(`^spark\d*-sql$`),
		Variables: NewPattern(`spark_?sql$`),
		Options:   HiveOptions,
		IsModule: func(name string) bool {
			return strings.Contains(name, "spark") || strings.Contains(name, "databricks")
		},
		DbtAdapters: []string{"spark", "glue", "fabricspark"},
	},
}
