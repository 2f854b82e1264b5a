package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var bigquery = &Spec{
	Name:      "bigquery",
	Title:     "BigQuery",
	Family:    "bigquery",
	OwnTables: true,
	Lexing:    Lexing{HashComments: true, BackslashEscapes: true, TripleQuotes: true},
	Quoting: Quoting{
		NameQuote:   "`",
		NameEscapes: strings.NewReplacer(`\`, `\\`, "`", "\\`", "\n", `\n`),
		Escapes:     strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\u0000`, "{", `\u007b`),
	},
	Names: Names{DefaultDatabase: "default", CaseMayMatter: true, Hyphens: true, Wildcards: true, BuiltinDatabase: "safe", TemporaryDatabase: "_session"},
	Grammar: Grammar{
		Extension:           NestedData,
		Standard:            true,
		LooseSelectLists:    true,
		LooseJoins:          true,
		StarModifiers:       true,
		PlainArguments:      true,
		Scripting:           true,
		RowsInParentheses:   true,
		RenameKeepsDatabase: true,
		TypeNames:           map[string]string{"int64": "bigint", "float64": "double", "bytes": "binary", "bignumeric": "decimal", "bigdecimal": "decimal", "byteint": "tinyint"},
	},
	Binding: Binding{
		StructsUnite:       true,
		Unaliased:          ByPosition,
		PositionPrefix:     "f",
		NumbersUnnamed:     true,
		PivotNames:         AggregateFirst,
		UnpivotNameLast:    true,
		ValuesPrefix:       "f",
		StructKeepsNames:   true,
		AliasesFirst:       true,
		ValueTables:        true,
		BareVariables:      true,
		VariablesInQueries: true,
		PseudoColumns:      []string{"_partitiontime"},
		HiddenColumns:      hidden(hidden(nil, function.FileColumn, "_file_name"), function.HiddenColumn, "_partitiontime _table_suffix"),
		ChangeColumns:      []string{"_change_type", "_change_timestamp"},
	},
	Dates:     Dates{Notation: datefmt.Strftime, WeekStart: time.Sunday, CountsBoundaries: true},
	Functions: bigqueryFunctions,
	Routines: Routines{Unknown: QualifiedCalls, builtins: listed(bigqueryBuiltins + " " + bigqueryTableFunctions), families: []string{
		"st_", "s2_", "net.", "hll_count.", "kll_quantiles.", "keys.", "aead.", "ml.", "ai.", "obj.", "safe.net.", "safe.hll_count.", "safe.aead.", "safe.keys.",
	}, procedures: []string{"bq."}},
	Masks: Masks{
		AsText:               "CAST($1 AS STRING)",
		CharAsText:           "$1",
		Redact:               "repeat('x', length($1))",
		ShowFirst4:           "CASE WHEN length($1) > 4 THEN left($1, 4) || repeat('x', length($1) - 4) ELSE repeat('x', length($1)) END",
		ShowLast4:            "CASE WHEN length($1) > 4 THEN repeat('x', length($1) - 4) || right($1, 4) ELSE repeat('x', length($1)) END",
		Hash:                 "to_hex(sha256($1))",
		YearOfDate:           "date_trunc($1, YEAR)",
		YearOfTimestamp:      "timestamp_trunc($1, YEAR)", // it takes a DATETIME too
		YearOfLocalTimestamp: "datetime_trunc($1, YEAR)",
		YearOfText:           "CASE WHEN regexp_contains($1, '^[0-9]{4}-[01][0-9]-[0-3][0-9]') THEN left($1, 4) || '-01-01' END",
		Exactly:              "collate($1, '')",
		InheritedCollations:  true,
		Fence:                " LIMIT 9223372036854775807",
		ErrorsQuoteValues:    true,
		SystemDatabases:      []string{"information_schema"},
		SystemPrefixes:       []string{"__"},
		Collections:          RebuildStructs,
		Hazards: []Hazard{
			{Hint: "*", Pattern: NewPattern(`(?i)\*\x60|\b(?:from|join)\s+[\w.\x60-]*[\w.]\*`), Message: "a wildcard may read tables that are not known"},
			{Hint: "_", Pattern: NewPattern(`(?i)\b_partition(?:time|date)\b`), Message: "a masked table does not have this column"},
			{Hint: "#", Pattern: NewPattern(`(?i)#\s*legacysql`), Message: "legacy SQL is not read"},
			{Hint: `\`, Pattern: NewPattern(`\x60[^\x60\s]*\\`), Message: "the escapes in this name are not read"},
		},
	},
	Retention: Retention{Setting: "ALTER TABLE $table SET OPTIONS (partition_expiration_days = $days);", ChangesRows: true},
	Clues: Clues{
		Typical: NewPattern(`(?im)^#\s*standardsql|\b(?:from|join|table|view|into)\s+\x60?[a-z][a-z\d]*-[a-z\d-]+\x60?\.\x60?\w+\x60?\.|\b(?:bignumeric|_table_suffix|_partition(?:time|date))\b|` +
			`(?-i:\w\x60? +(?:INT|FLOAT)64\b)|\bas\s+(?:int|float)64\s*\)|\b(?:safe_cast|safe_divide|generate_(?:date_)?array|timestamp_(?:sub|trunc)|farm_fingerprint)\s*\(.*(?:,|\bas\b)|` +
			`\b(?:format|parse)_date\s*\(\s*['"]%|\bselect\s+as\s+(?:struct|value)\b|\bin\s+unnest\s*\(|\[\s*(?:safe_)?offset\s*\(|` +
			`\boptions\s*\(\s*(?:description|partition_expiration_days|require_partition_filter)\s*=`),
	},
	Clients: Clients{
		Programs:        NewPattern(`^bq$`),
		Variables:       NewPattern(`(?:^|_)bq$`),
		Options:         BqOptions,
		IsModule:        mentions("bigquery", "pandas_gbq"),
		JobsHaveTargets: true,
		DbtAdapters:     []string{"bigquery"},
	},
}

// bigqueryTableFunctions are all that need be listed: any other function with a bare name is BigQuery's own, or a temporary one.
const bigqueryTableFunctions = "unnest external_query external_object_transform gap_fill range_sessionize vector_search"

var bigqueryFunctions = meanings(map[string]string{
	"date_add":           "datetime_add timestamp_add",
	"date_sub":           "datetime_sub timestamp_sub",
	"start_of":           "date_trunc datetime_trunc timestamp_trunc",
	"current_timestamp":  "current_datetime",
	"bool_and":           "logical_and",
	"bool_or":            "logical_or",
	"count_if":           "countif",
	"startswith":         "starts_with",
	"to_json":            "to_json_string",
	"sha2":               "sha256 sha512",
	"hash":               "farm_fingerprint",
	"uuid":               "generate_uuid",
	"to_unix_timestamp":  "unix_seconds",
	"same_elements":      "array_concat array_reverse",
	"concatenated_lists": "array_concat_agg",
	"with_side_effect":   "error",
	"outside_rows":       "external_query",
	"other_scalar":       "first last prev next classifier match_number",
	"other_aggregate": `approx_quantiles approx_top_count approx_top_sum hll_count.init hll_count.merge hll_count.merge_partial kll_quantiles.init_int64
kll_quantiles.init_float64 kll_quantiles.merge_partial st_centroid_agg st_extent st_union_agg`,
}, function.Overlay{
	"json_query":                readsJSON,
	"json_extract_array":        readsJSON,
	"json_query_array":          readsJSON,
	"json_value_array":          readsJSON,
	"json_extract_string_array": readsJSON,
	"json_extract_scalar":       {{Is: function.GetJSONObject}},
	"date":                      {{Arguments: 3, Is: function.Named("make_date")}, {Arguments: 2, Is: function.Named("other_scalar")}},
	"datetime":                  {{Arguments: 1, Is: function.ToTimestamp}},
	"timestamp":                 {{Arguments: 2, Is: function.Named("other_scalar")}}, // the second is a time zone
	"date_diff":                 endFirst,
	"datetime_diff":             endFirst,
	"timestamp_diff":            {{Arguments: 3, Is: function.Named("whole_units"), Order: []int{2, 1, 0}}},
	"format_date":               patternFirst("date_format"),
	"format_datetime":           patternFirst("date_format"),
	"format_timestamp":          patternFirst("date_format"),
	"parse_date":                patternFirst("to_date"),
	"parse_datetime":            patternFirst("to_timestamp"),
	"parse_timestamp":           patternFirst("to_timestamp"),
})

var (
	readsJSON = []function.Meaning{{Arguments: 2, Is: function.JSONExtract}, {Arguments: 1, Is: function.Named("try_parse_json")}}
	endFirst  = []function.Meaning{{Arguments: 3, Is: function.TimestampDiff, Order: []int{2, 1, 0}}}
)

func patternFirst(name string) []function.Meaning {
	return []function.Meaning{{Arguments: 2, Is: function.Named(name), Order: []int{1, 0}}}
}
