package dialect

import (
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var flink = &Spec{
	Name:    "flink",
	Title:   "Flink",
	Family:  "flink",
	Lexing:  Lexing{DoubledQuotes: true, DollarNames: true},
	Quoting: Quoting{NameQuote: "`", Escapes: Standard.Escapes},
	Names:   Names{DefaultDatabase: "default", CaseMayMatter: true},
	Grammar: Grammar{Standard: true, IntersectFirst: true, Extension: Streams},
	Binding: Binding{
		Unaliased:           ByPosition,
		PositionPrefix:      "expr$",
		ColumnLists:         ListsOnSubqueries,
		SubscriptsFromOne:   true,
		ValuesPrefix:        "expr$",
		CreateMergesColumns: true,
	},
	Values: Values{IntegerDivision: true},
	Dates:  Dates{Notation: datefmt.Java, WeekStart: time.Monday},
	Functions: meanings(map[string]string{
		"spread_lists":      "unnest",
		"current_timestamp": "proctime current_row_timestamp",
		"other_scalar":      "first last prev next classifier match_number",
		"other_aggregate":   "collect single_value",
	}, function.Overlay{"json_query": {{Arguments: 2, Is: function.JSONExtract}}}),
	Masks: noMasks,
	Clues: Clues{Typical: NewPattern(`(?i)'connector'\s*=|\bwatermark\s+for\b|\bstatement\s+set\b|\bproctime\s*\(|\bdescriptor\s*\(\s*\w+\s*\)\s*,\s*interval\b`)},
	Clients: Clients{
		Programs:    NewPattern(`^sql-client$`),
		Options:     HiveOptions,
		DbtAdapters: []string{"flink"},
	},
}

// noMasks has every rewrite refused, for an engine on which none has been tried.
var noMasks = Masks{Hazards: []Hazard{{Pattern: NewPattern(`\S`), Message: "there are no masks for this dialect"}}}
