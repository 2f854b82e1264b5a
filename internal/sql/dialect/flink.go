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
	Names:   Names{DefaultDatabase: "default", OwnDefault: "default_database", CaseMayMatter: true},
	Grammar: Grammar{Standard: true, IntersectFirst: true, Extension: Streams},
	Binding: Binding{
		StructsUnite:        true,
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
	}, function.Overlay{"json_query": {{Arguments: 2, Is: function.JSONExtract}}, "floor": {{Arguments: 2, Is: function.Named("start_of")}}}),
	Routines: Routines{procedures: []string{"sys.compact", "sys.expire_", "sys.create_tag", "sys.delete_tag", "sys.remove_orphan_files"}},
	Masks: Masks{
		AsText:               "CAST($1 AS STRING)",
		CharAsText:           "rtrim($1)",
		Redact:               "repeat('x', char_length($1))",
		ShowFirst4:           "CASE WHEN char_length($1) > 4 THEN substring($1, 1, 4) || repeat('x', char_length($1) - 4) ELSE repeat('x', char_length($1)) END",
		ShowLast4:            "CASE WHEN char_length($1) > 4 THEN repeat('x', char_length($1) - 4) || substring($1, char_length($1) - 3) ELSE repeat('x', char_length($1)) END",
		Hash:                 "sha2($1, 256)",
		HashBytes:            "sha2(to_base64($1), 256)",
		YearOfDate:           "floor($1 TO YEAR)",
		YearOfTimestamp:      "floor($1 TO YEAR)",
		YearOfLocalTimestamp: "floor($1 TO YEAR)",
		YearOfText:           "CASE WHEN regexp($1, '^[0-9]{4}-[01][0-9]-[0-3][0-9]') THEN substring($1, 1, 4) || '-01-01' END",
		Exactly:              "$1",
		LikeReads:            true, // the new table takes its model's connector
		Hazards: []Hazard{
			{Hint: "$", Pattern: NewPattern(`\w\$\w`), Message: "metadata tables show the values of partitions and statistics"},
			{Hint: "/*+", Pattern: NewPattern(`(?i)/\*\+[^*]*\boptions\b`), Message: "these options may have the table read other data"},
		},
	},
	// Flink stores no rows itself. These are the options of a Paimon table.
	Retention: Retention{
		Setting:     "ALTER TABLE $table SET ('partition.expiration-time' = '$days d', 'partition.timestamp-pattern' = '$$name');",
		TextSetting: "ALTER TABLE $table SET ('partition.expiration-time' = '$days d', 'partition.timestamp-pattern' = '$$name', 'partition.timestamp-formatter' = '$pattern');",
	},
	Clues: Clues{Typical: NewPattern(`(?i)'connector'\s*=|\bwatermark\s+for\b|\bstatement\s+set\b|\bproctime\s*\(|\bdescriptor\s*\(\s*\w+\s*\)\s*,\s*interval\b`)},
	Clients: Clients{
		Programs:    NewPattern(`^sql-client$`),
		Options:     HiveOptions,
		IsModule:    mentions("pyflink", "flinksql"),
		DbtAdapters: []string{"flink"},
	},
}
