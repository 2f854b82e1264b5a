package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var bigquery = &Spec{
	Name:    "bigquery",
	Title:   "BigQuery",
	Family:  "bigquery",
	Lexing:  Lexing{HashComments: true, BackslashEscapes: true, TripleQuotes: true},
	Quoting: Quoting{NameQuote: "`", Escapes: strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\u0000`, "{", `\u007b`)},
	Names:   Names{DefaultDatabase: "default", CaseMayMatter: true, Hyphens: true, Wildcards: true, BuiltinDatabase: "safe", TemporaryDatabase: "_session"},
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
		Unaliased:          ByPosition,
		PositionPrefix:     "f",
		NumbersUnnamed:     true,
		PivotNames:         AggregateFirst,
		UnpivotNameLast:    true,
		ValuesPrefix:       "f",
		StructKeepsNames:   true,
		ValueTables:        true,
		BareVariables:      true,
		VariablesInQueries: true,
		PseudoColumns:      []string{"_partitiontime"},
		HiddenColumns:      hidden(hidden(nil, function.FileColumn, "_file_name"), function.HiddenColumn, "_partitiontime _table_suffix"),
		ChangeColumns:      []string{"_change_type", "_change_timestamp"},
	},
	Dates:     Dates{Notation: datefmt.Strftime, WeekStart: time.Sunday, CountsBoundaries: true},
	Functions: bigqueryFunctions,
	Routines: Routines{Unknown: QualifiedCalls, builtins: listed(bigqueryTableFunctions), families: []string{
		"net.", "hll_count.", "kll_quantiles.", "keys.", "aead.", "ml.", "ai.", "obj.", "safe.net.", "safe.hll_count.", "safe.aead.", "safe.keys.",
	}},
	Masks: noMasks,
	Clients: Clients{
		IsModule:    mentions("bigquery", "pandas_gbq"),
		DbtAdapters: []string{"bigquery"},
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
	"reading_outside":    "external_query",
	"other_scalar":       "dayofweek first last prev next classifier match_number",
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
