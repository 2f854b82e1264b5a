package dialect

import (
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var trino = &Spec{
	Name:    "trino",
	Title:   "Trino",
	Family:  "trino",
	Lexing:  Lexing{QuotesNames: true, DoubledQuotes: true, DollarNames: true, DollarQuotes: true},
	Quoting: Standard,
	Names:   Names{DefaultDatabase: "default"},
	Grammar: Grammar{Standard: true, IntersectFirst: true, ConcatLast: true},
	Binding: Binding{
		StructsUnite:        true,
		Unaliased:           ByPosition,
		PositionPrefix:      "_col",
		ColumnLists:         ListsOnSubqueries,
		SubscriptsFromOne:   true,
		UsingKeysLeaveStars: true,
		ValuesPrefix:        "_col",
		HiddenColumns:       hidden(hidden(hudiColumns, function.FileColumn, "$path $partition $bucket"), function.HiddenColumn, "$file_size $file_modified_time $row_id"),
	},
	Values:    Values{CastsTruncate: true, StrictSubstrings: true, IntegerDivision: true},
	Dates:     Dates{Notation: datefmt.Percent, WeekStart: time.Monday},
	Functions: trinoFunctions,
	Routines:  Routines{Unknown: QualifiedCalls, Overloads: true, builtins: listed(trinoBuiltins), withCatalogue: true, families: []string{"st_", "bing_tile", "bitwise_", "url_"}},
	Masks: Masks{
		AsText:               "CAST($1 AS varchar)",
		CharAsText:           "rtrim(CAST($1 AS varchar))",
		Redact:               "rpad('', length($1), 'x')",
		ShowFirst4:           "rpad(CASE WHEN length($1) > 4 THEN substr($1, 1, 4) ELSE '' END, length($1), 'x')",
		ShowLast4:            "lpad(CASE WHEN length($1) > 4 THEN substr($1, -4) ELSE '' END, length($1), 'x')",
		Hash:                 "lower(to_hex(sha256(to_utf8($1))))",
		HashBytes:            "lower(to_hex(sha256($1)))",
		YearOfDate:           "date_trunc('year', $1)",
		YearOfTimestamp:      "date_trunc('year', $1)",
		YearOfLocalTimestamp: "date_trunc('year', $1)",
		YearOfText:           "CASE WHEN regexp_like($1, '^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]') THEN substr($1, 1, 4) || '-01-01' END",
		Exactly:              "CAST($1 AS varchar)",
		Fence:                " LIMIT 9223372036854775807",
		ErrorsQuoteValues:    true,
		SystemDatabases:      []string{"information_schema", "runtime", "metadata", "jdbc"},
		Hazards:              []Hazard{dollarNames},
	},
	Clues: Clues{
		Typical: NewPattern(`(?i)\bcross\s+join\s+unnest\s*\(|\b(?:partitioned_by|partitioning|bucketed_by)\s*=\s*array\b|\bexternal_location\s*=|` +
			`\b(?:json_extract_scalar|date_parse|approx_distinct|from_iso8601_(?:date|timestamp))\s*\(|\bdate_(?:add|diff)\s*\(\s*'(?:day|month|hour|week|year)'`),
	},
	Clients: Clients{
		Programs:    NewPattern(`^(?:trino|presto)(?:-cli)?(?:-[\d.]+-executable\.jar)?$`),
		Variables:   NewPattern(`(?:trino|presto)$`),
		Options:     TrinoOptions,
		IsModule:    mentions("trino", "presto", "starburst"),
		DbtAdapters: []string{"trino", "presto"},
	},
}

var dollarNames = Hazard{
	Hint:    "$",
	Pattern: NewPattern(`"\w*\$\w+"`),
	Message: "hidden columns and metadata tables show the values of partitions and statistics",
}

var trinoFunctions = meanings(map[string]string{
	"get_json_object":   "json_extract_scalar",
	"parse_json":        "json_parse",
	"to_json":           "json_format",
	"try_value":         "try",
	"spread_lists":      "unnest",
	"map_from_arrays":   "map",
	"any_value":         "arbitrary",
	"str_to_date":       "date_parse",
	"to_timestamp":      "parse_datetime from_iso8601_timestamp",
	"to_date":           "from_iso8601_date",
	"date_format":       "format_datetime",
	"to_unix_timestamp": "to_unixtime",
	"last_day":          "last_day_of_month",
	"day":               "day_of_month",
	"dayofyear":         "day_of_year doy",
	"weekofyear":        "week week_of_year",
	"sha2":              "sha256 sha512",
	"str_to_map":        "split_to_map",
	"exists":            "any_match all_match none_match",
	"with_side_effect":  "fail",
	"other_scalar":      "first last prev next classifier match_number",
	"other_aggregate": `approx_most_frequent approx_set bitwise_and_agg bitwise_or_agg bitwise_xor_agg checksum geometric_mean histogram make_set_digest map_agg
		map_union merge merge_set_digest multimap_agg numeric_histogram qdigest_agg reduce_agg tdigest_agg`,
}, function.Overlay{
	"json_query": {{Arguments: 2, Is: function.JSONExtract}},
	// It keeps the type of its argument, so that a date stays one.
	"date_trunc": {{Arguments: 2, Is: function.Named("trunc"), Order: []int{1, 0}}},
	// Its second argument is a time zone, and no pattern.
	"from_unixtime": {{Arguments: 1, Is: function.Named("from_unixtime")}, {Is: function.Named("other_scalar")}},
})

// trinoBuiltins are the functions of Trino 434 that the catalogue and the overlay lack.
const trinoBuiltins = `array_histogram at_timezone atan2 bar beta_cdf bit_count codepoint color combinations contains_sequence cosh cosine_similarity current_path
	day_of_week dow e empty_approx_set format from_base from_base32 from_base64 from_base64url from_big_endian_32 from_big_endian_64 from_hex
	from_ieee754_32 from_ieee754_64 from_iso8601_timestamp_nanos from_unixtime_nanos from_utf8 great_circle_distance hamming_distance hash_counts hmac_md5
	hmac_sha1 hmac_sha256 hmac_sha512 human_readable_seconds infinity intersection_cardinality inverse_beta_cdf inverse_normal_cdf is_finite is_infinite
	is_json_scalar is_nan jaccard_index json_array json_array_contains json_array_get json_exists json_query json_size levenshtein_distance localtime luhn_check
	map_zip_with millisecond multimap_from_entries murmur3 nan ngrams normal_cdf normalize parse_data_size parse_duration position quantile_at_value reduce
	regexp_position regexp_split render rgb sinh split_to_multimap spooky_hash_v2_32 spooky_hash_v2_64 starts_with strpos tanh timezone_hour timezone_minute
	to_base to_base32 to_base64 to_base64url to_big_endian_32 to_big_endian_64 to_hex to_ieee754_32 to_ieee754_64 to_iso8601 to_milliseconds to_utf8
	trim_array truncate typeof value_at_quantile values_at_quantiles version width_bucket wilson_interval_lower wilson_interval_upper with_timezone word_stem
	year_of_week yow zip`

var athena = derive(trino, func(s *Spec) {
	s.Name, s.Title = "athena", "Athena"
	s.Names.SplitsQuoted = true // its DDL is Hive's
	s.Clues = Clues{Typical: NewPattern(`(?i)\bawsdatacatalog\b|['"]projection\.enabled['"]|\bexternal_location\s*=\s*'s3://|['"]table_type['"]\s*=\s*['"]iceberg`)}
	s.Clients = Clients{
		Programs:    NewPattern(`^aws athena$`),
		IsModule:    mentions("athena"),
		DbtAdapters: []string{"athena"},
	}
})
