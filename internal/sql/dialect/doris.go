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
	Lexing:  Lexing{HashComments: true, VersionedComments: true, BackslashEscapes: true, DoubledQuotes: true, WideNames: true, GoCommand: true, HalfOpenRanges: true},
	Quoting: mysql.Quoting,
	Names:   Names{DefaultDatabase: "default", CaseMayMatter: true},
	Grammar: Grammar{
		Extension:      KeyModels,
		IntersectFirst: true,
		XorFirst:       true,
		PipesAreOr:     true,
		StarModifiers:  true,
		TypeNames: map[string]string{
			"datev1": "date", "datev2": "date", "datetimev1": "datetime", "datetimev2": "datetime", "decimalv2": "decimal", "decimalv3": "decimal",
			"decimal32": "decimal", "decimal64": "decimal", "decimal128": "decimal", "largeint": "bigint", "jsonb": "json",
		},
	},
	Binding: Binding{
		StructsUnite:            true,
		Unaliased:               ByText,
		ColumnLists:             ListsOnCTEs,
		SubscriptsFromOne:       true,
		ValuesPrefix:            "column_",
		SettingsTakeExpressions: true,
	},
	Values:    Values{LooseNumbers: true, StrictSubstrings: true, SpreadOfPopulation: true},
	Dates:     Dates{Notation: datefmt.Percent, WeekStart: time.Monday, AddAsNumbers: true},
	Functions: dorisFunctions,
	Routines: Routines{
		Unknown: QualifiedCalls, builtins: listed(dorisBuiltins), withCatalogue: true,
		families: []string{"array_", "bitmap_", "hll_", "json_", "jsonb_", "map_", "percentile_", "st_"},
	},
	Masks: Masks{
		AsText:               "CAST($1 AS STRING)",
		CharAsText:           "$1",
		Redact:               mysql.Masks.Redact,
		ShowFirst4:           mysql.Masks.ShowFirst4,
		ShowLast4:            mysql.Masks.ShowLast4,
		Hash:                 "sha2($1, 256)",
		YearOfDate:           "makedate(year($1), 1)",
		YearOfTimestamp:      "CAST(makedate(year($1), 1) AS DATETIME)",
		YearOfLocalTimestamp: "CAST(makedate(year($1), 1) AS DATETIME)",
		YearOfText:           "CASE WHEN $1 REGEXP '^[0-9]{4}-[01][0-9]-[0-3][0-9]' THEN concat(substr($1, 1, 4), '-01-01') END",
		Exactly:              "$1",
		Fence:                " LIMIT 9223372036854775807",
		LikeReads:            true,
		SystemDatabases:      []string{"information_schema", "mysql", "sys", "__internal_schema", "_statistics_"},
		Hazards: append([]Hazard{
			{Hint: "[", Pattern: NewPattern(`(?i)\[\s*_(?:meta|sync_mv|binlog)_\s*\]`), Message: "this reads what is kept beside a table, and not its rows"},
			{Hint: "$", Pattern: NewPattern(`\w\$\w`), Message: "metadata tables show the values of partitions and statistics"},
		}, mysql.Masks.Hazards...),
	},
	Retention: Retention{
		Setting: `ALTER TABLE $table SET ("dynamic_partition.enable" = "true", "dynamic_partition.time_unit" = "$unit", "dynamic_partition.start" = "-$units", ` +
			`"dynamic_partition.end" = "3", "dynamic_partition.prefix" = "p");`,
		OnlyDays:    true,
		ChangesRows: true,
	},
	Clues: Clues{
		Typical: NewPattern(`(?i)\bengine\s*=\s*olap\b|\b(?:duplicate|aggregate)\s+key\s*\(|['"]replication_(?:num|allocation)['"]|\broutine\s+load\b|\bload\s+label\b`),
	},
	Clients: Clients{IsModule: mentions("doris"), DbtAdapters: []string{"doris"}, Protocol: mysql.Name, Port: "9030"},
}

var dorisFunctions = meanings(map[string]string{
	"get_json_object":  "get_json_string get_json_int get_json_bigint get_json_double json_extract_string jsonb_extract_string",
	"json_extract":     "json_query jsonb_extract",
	"parse_json":       "json_parse jsonb_parse",
	"octet_length":     "length",
	"date_add":         "days_add",
	"date_sub":         "days_sub",
	"add_months":       "months_add",
	"add_hours":        "hours_add",
	"add_weeks":        "weeks_add",
	"add_years":        "years_add",
	"subtract_hours":   "hours_sub",
	"subtract_weeks":   "weeks_sub",
	"subtract_months":  "months_sub",
	"subtract_years":   "years_sub",
	"to_date":          "datev2 to_datev2",
	"str_to_date":      "str2date",
	"start_of":         "date_trunc",
	"list_values":      "unnest",
	"series":           "generate_series explode_split explode_numbers",
	"other_table":      "numbers",
	"document_entries": "json_each",
	"other_aggregate":  "array_unique_agg bitmap_agg bitmap_union bitmap_union_count group_array hll_union hll_raw_agg map_agg multi_distinct_count multi_distinct_sum ndv topn",
}, nil)

var starrocks = derive(doris, func(s *Spec) {
	s.Name, s.Title = "starrocks", "StarRocks"
	s.Functions = meanings(nil, dorisFunctions)
	s.Functions["date_diff"] = []function.Meaning{{Arguments: 3, Is: function.TimestampDiff, Order: []int{0, 2, 1}}}
	s.Clues = Clues{Typical: NewPattern(`(?i)\brefresh\s+(?:deferred\s+)?async\b|['"](?:enable_persistent_index|partition_live_number)['"]|\bsubmit\s+task\b|` +
		`\bpartition\s+by\s+(?:date_trunc|time_slice)\s*\([^()]*\)\s*distributed\s+by\b`)}
	s.Clients = Clients{IsModule: mentions("starrocks"), DbtAdapters: []string{"starrocks"}, Protocol: mysql.Name, Port: "9030"}
	s.Retention = Retention{Setting: `ALTER TABLE $table SET ("partition_retention_condition" = "$column > CURRENT_DATE() - INTERVAL $days DAY");`, ChangesRows: true}
})
