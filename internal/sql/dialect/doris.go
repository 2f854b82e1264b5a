package dialect

import (
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var doris = &Spec{
	Name:    "doris",
	Title:   "Doris",
	Family:  "doris",
	Lexing:  Lexing{BackslashEscapes: true, DoubledQuotes: true, WideNames: true, GoCommand: true},
	Quoting: mysql.Quoting,
	Names:   Names{DefaultDatabase: "default", CaseMayMatter: true},
	Grammar: Grammar{IntersectFirst: true, XorFirst: true, PipesAreOr: true, Extension: KeyModels},
	Binding: Binding{
		Unaliased:               ByText,
		ColumnLists:             ListsOnCTEs,
		SubscriptsFromOne:       true,
		ValuesPrefix:            "column_",
		SettingsTakeExpressions: true,
	},
	Values:    Values{LooseNumbers: true, StrictSubstrings: true, SpreadOfPopulation: true},
	Dates:     Dates{Notation: datefmt.Percent, WeekStart: time.Monday, AddAsNumbers: true},
	Functions: dorisFunctions,
	Routines:  Routines{Unknown: QualifiedCalls},
	Masks:     noMasks,
	Clues: Clues{
		Typical: NewPattern(`(?i)\bengine\s*=\s*olap\b|\b(?:duplicate|aggregate)\s+key\s*\(|['"]replication_(?:num|allocation)['"]|\broutine\s+load\b|\bload\s+label\b`),
	},
	Clients: Clients{IsModule: mentions("doris"), DbtAdapters: []string{"doris"}},
}

var dorisFunctions = meanings(map[string]string{
	"get_json_object": "get_json_string get_json_int get_json_bigint get_json_double json_extract_string jsonb_extract_string",
	"json_extract":    "json_query jsonb_extract",
	"parse_json":      "json_parse jsonb_parse",
	"octet_length":    "length",
	"date_add":        "days_add",
	"date_sub":        "days_sub",
	"add_months":      "months_add",
	"list_values":     "unnest",
	"series":          "generate_series numbers explode_split explode_numbers",
	"other_aggregate": "array_unique_agg bitmap_agg bitmap_union bitmap_union_count group_array hll_union hll_raw_agg map_agg multi_distinct_count multi_distinct_sum ndv topn",
}, nil)

var starrocks = derive(doris, func(s *Spec) {
	s.Name, s.Title = "starrocks", "StarRocks"
	s.Functions = meanings(nil, dorisFunctions)
	s.Functions["date_diff"] = []function.Meaning{{Arguments: 3, Is: function.TimestampDiff, Order: []int{0, 2, 1}}}
	s.Clues = Clues{Typical: NewPattern(`(?i)\brefresh\s+(?:deferred\s+)?async\b|['"](?:enable_persistent_index|partition_live_number)['"]|\bsubmit\s+task\b`)}
	s.Clients = Clients{IsModule: mentions("starrocks"), DbtAdapters: []string{"starrocks"}}
})
