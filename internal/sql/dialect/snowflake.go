package dialect

import (
	"strings"
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var snowflake = &Spec{
	Name:      "snowflake",
	Title:     "Snowflake",
	Family:    "snowflake",
	OwnTables: true,
	Lexing: Lexing{
		QuotesNames:      true,
		BackslashEscapes: true,
		DoubledQuotes:    true,
		SlashesAnywhere:  true,
		Stages:           true,
		TaggedDollars:    true,
		DollarNames:      true,
		Ampersands:       true,
	},
	Quoting: Quoting{
		NameQuote: `"`,
		Capitals:  true,
		Escapes:   strings.NewReplacer(`\`, `\\`, `'`, `''`, "\n", `\n`, "\r", `\r`, "\x00", `\u0000`, "{", `\u007b`, "&", `\u0026`),
	},
	Names: Names{DefaultDatabase: "public", CaseMayMatter: true},
	Grammar: Grammar{
		Extension:        Stages,
		JoinMarks:        true,
		Standard:         true,
		IntersectFirst:   true,
		LooseSelectLists: true,
		LooseJoins:       true,
		StarModifiers:    true,
		PlainArguments:   true,
		Scripting:        true,
		TypeNames: map[string]string{
			"number": "decimal", "byteint": "tinyint", "varbinary": "binary", "object": "variant", "nvarchar2": "varchar", "varchar2": "varchar",
			"timestamp_ltz": "timestamp", "timestamp_tz": "timestamp", "timestampltz": "timestamp", "timestampntz": "timestamp_ntz",
		},
	},
	Binding: Binding{
		Unaliased:         ByText,
		PivotNames:        QuotedValue,
		ColumnLists:       ListsOnSubqueries,
		ValuesPrefix:      "column",
		ValuesFrom:        1,
		StructKeepsNames:  true,
		LateralAliases:    true,
		FiltersSeeAliases: true,
		NumberedColumns:   true,
		KeysKeepCase:      true,
		ImplicitRecursion: true,
		QuotesKeepCase:    true,
		ViewsAtHome:       true,
		BareVariables:     true,
		HiddenColumns: hidden(hidden(nil, function.FileColumn, "metadata$filename metadata$external_table_partition"), function.HiddenColumn,
			"metadata$file_row_number metadata$file_content_key metadata$file_last_modified metadata$start_scan_time metadata$action metadata$isupdate metadata$row_id"),
	},
	Dates:     Dates{Notation: datefmt.ToChar, WeekStart: time.Monday, MonthEndsStick: true, CountsBoundaries: true},
	Functions: snowflakeFunctions,
	Routines: Routines{
		Unknown:    AllUnknownCalls,
		Overloads:  true,
		builtins:   listed(snowflakeBuiltins),
		families:   []string{"system$", "st_", "h3_", "ai_", "fl_", "snowflake.", "information_schema."},
		procedures: []string{"system$"},
	},
	Masks: Masks{
		AsText:               "CAST($1 AS VARCHAR)",
		CharAsText:           "$1", // it is never padded
		Redact:               "repeat('x', length($1))",
		ShowFirst4:           "CASE WHEN length($1) > 4 THEN left($1, 4) || repeat('x', length($1) - 4) ELSE repeat('x', length($1)) END",
		ShowLast4:            "CASE WHEN length($1) > 4 THEN repeat('x', length($1) - 4) || right($1, 4) ELSE repeat('x', length($1)) END",
		Hash:                 "sha2($1, 256)",
		YearOfDate:           "date_trunc('year', $1)",
		YearOfTimestamp:      "date_trunc('year', $1)",
		YearOfLocalTimestamp: "date_trunc('year', $1)",
		// A pattern must match all of the text, which may have no collation.
		YearOfText:          "CASE WHEN collate(left($1, 10), '') RLIKE '[0-9]{4}-[01][0-9]-[0-3][0-9]' THEN left($1, 4) || '-01-01' END",
		Exactly:             "collate($1, 'utf8')",
		InheritedCollations: true,
		Fence:               " LIMIT 9223372036854775807",
		ErrorsQuoteValues:   true,
		LikeReads:           true,
		SystemDatabases:     []string{"information_schema", "account_usage", "organization_usage", "reader_account_usage"},
		Hazards: []Hazard{
			{Hint: "$", Pattern: NewPattern(`(?:^|[^\w$])\$\d`), Message: "a column that is read by its position may be another one once its table is masked"},
			{Hint: "->>", Pattern: NewPattern(`->>`), Message: "what one statement hands to the next cannot be masked"},
			{Hint: "(", Pattern: NewPattern(`(?i)\bresult_scan\b`), Message: "this may read the result of a query that was not masked"},
			{Hint: "&", Pattern: NewPattern(`&\{?[A-Za-z_]`), Message: "a client may put a variable's value here"},
		},
	},
	Retention: Retention{
		// A policy that a table has cannot be replaced, but its body can.
		Setting: "CREATE STORAGE LIFECYCLE POLICY IF NOT EXISTS $policy AS (written $type) RETURNS BOOLEAN -> FALSE;\n" +
			"ALTER STORAGE LIFECYCLE POLICY $policy SET BODY -> TO_DATE(written) <= DATEADD(DAY, -$days, CURRENT_DATE());\n" +
			"-- Leave out the next statement if the table has this policy already.\n" +
			"ALTER TABLE $table ADD STORAGE LIFECYCLE POLICY $policy ON ($column);",
		ChangesRows: true,
	},
	Clues: Clues{
		Typical: NewPattern(`(?im)\blateral\s+flatten\s*\(|\bflatten\s*\(\s*input\s*=>|^\s*use\s+(?:role|warehouse)\s+\S+\s*;|\btimestamp_tz\b|\btarget_lag\s*=|\bcopy\s+grants\b|` +
			`\b(?:create|replace)\s+(?:transient\s+table|secure\s+view|stage\s|file\s+format\s|warehouse\s|(?:task|stream)\s+\S+\s+(?:warehouse|schedule|after|on)\b)|` +
			`\$1:\w|\(\s*file_format\s*=>|\bcopy\s+into\s+(?:@|\S+\s+from\s+@)|\w:[\w."]+::\s*(?:varchar|number|timestamp_ntz)|\bnumber\s*\(\s*38\s*,\s*0\)|\bvarchar\s*\(16777216\)|` +
			`\b(?:object_construct|to_timestamp_tz|try_to_decimal|div0|current_warehouse)\s*\(|\bexecute\s+as\s+(?:caller|owner)\s+as\b|^!(?:set\s+variable_substitution|define)\b`),
	},
	Clients: Clients{
		Programs:    NewPattern(`^(?:snowsql|snow)$`),
		Variables:   NewPattern(`snowsql$`),
		Options:     SnowOptions,
		IsModule:    mentions("snowflake", "snowpark"),
		DbtAdapters: []string{"snowflake"},
	},
}

var snowflakeFunctions = meanings(map[string]string{
	"json_extract":          "get_path",
	"get_json_object":       "json_extract_path_text",
	"subscript":             "get",
	"json_object":           "object_construct object_construct_keep_null",
	"struct_of_columns":     "object_of_columns",
	"array":                 "array_construct array_construct_compact",
	"collect_list":          "arrayagg",
	"collect_set":           "array_unique_agg",
	"try_value":             "to_variant to_object as_object as_array strip_null_value zeroifnull nullifzero",
	"current_timestamp":     "systimestamp",
	"timestampadd":          "timeadd",
	"timestampdiff":         "timediff",
	"make_date":             "date_from_parts datefromparts",
	"to_date":               "try_to_date",
	"to_timestamp":          "to_timestamp_ntz to_timestamp_ltz to_timestamp_tz try_to_timestamp try_to_timestamp_ntz",
	"length":                "len",
	"md5":                   "md5_hex md5_binary",
	"sha1":                  "sha1_hex sha1_binary",
	"sha2":                  "sha2_hex sha2_binary",
	"uuid":                  "uuid_string",
	"bool_and":              "booland_agg",
	"bool_or":               "boolor_agg",
	"variant_entries":       "flatten_rows",
	"variant_entries_outer": "flatten_outer",
	"split_rows":            "split_to_table strtok_split_to_table",
	"no_columns":            "generator",
	"other_table":           "result_scan directory validate infer_schema",
	"reading_outside": `get_ddl get_presigned_url get_query_operator_stats build_scoped_file_url system$clustering_information system$clustering_depth
system$explain_plan_json system$generate_column_description system$classify`,
	"with_side_effect": "system$send_email system$set_return_value system$log system$wait",
	"other_scalar":     "dayofweek weekofyear convert first last prev next classifier match_number",
	"other_aggregate": `approx_percentile_accumulate approx_percentile_combine array_union_agg bitand_agg bitor_agg bitxor_agg boolxor_agg hash_agg
hll hll_accumulate hll_combine minhash minhash_combine object_agg skew variance_pop variance_samp`,
}, function.Overlay{
	"to_char":    formatsOrConverts,
	"to_varchar": formatsOrConverts,
	// It keeps the type of its argument, so that a date stays one.
	"date_trunc": {{Arguments: 2, Is: function.Named("start_of"), Order: []int{1, 0}}},
})

var formatsOrConverts = []function.Meaning{{Arguments: 2, Is: function.Named("date_format")}, {Is: function.Named("string")}}
