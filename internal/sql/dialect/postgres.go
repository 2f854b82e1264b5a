package dialect

import (
	"time"

	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var postgres = &Spec{
	Name:      "postgres",
	Title:     "PostgreSQL",
	Family:    "postgres",
	OwnTables: true,
	Lexing: Lexing{
		NestedComments: true,
		QuotesNames:    true,
		DoubledQuotes:  true,
		TaggedDollars:  true,
		EscapeStrings:  true,
		OpenOperators:  true,
		MetaCommands:   true,
		WideNames:      true,
	},
	Quoting: Standard,
	Names:   Names{DefaultDatabase: "public", CaseMayMatter: true, SearchPath: true, BuiltinDatabase: "pg_catalog", TemporaryDatabase: "pg_temp"},
	Grammar: Grammar{
		Standard:            true,
		IntersectFirst:      true,
		ConcatLast:          true,
		RowsInParentheses:   true,
		Returning:           true,
		SelectInto:          true,
		QuotedBodies:        true,
		RenameKeepsDatabase: true,
	},
	Binding: Binding{
		Unaliased:         ByFunction,
		ColumnLists:       ListsOnSubqueries,
		ShortLists:        true,
		QuotesKeepCase:    true,
		ViewsDepend:       true,
		WholeRows:         true,
		SubscriptsFromOne: true,
		BareSortAliases:   true,
		UsingKeysWiden:    true,
		BareParameters:    true,
		HiddenColumns:     hidden(nil, function.HiddenColumn, "ctid tableoid xmin xmax cmin cmax"),
		CastKeepsName:     true,
		ValuesPrefix:      "column",
		ValuesFrom:        1,
		StructKeepsNames:  true,
		StartsBeforeText:  true,
		LooseGrouping:     true, // the primary key stands for its table's other columns
	},
	Values:    Values{CastsTruncate: true, ExtremesSkipNulls: true, IntegerDivision: true},
	Dates:     Dates{Notation: datefmt.ToChar, WeekStart: time.Monday},
	Functions: postgresFunctions,
	Routines: Routines{
		Unknown:      AllUnknownCalls,
		Overloads:    true,
		Triggers:     true,
		CascadesFire: true,
		AddsColumn:   "addgeometrycolumn", // PostGIS
		builtins:     listed(postgresBuiltins),
		families:     []string{"pg_", "has_", "txid_", "st_", "uuid_generate_", "pgp_"},
	},
	Masks: Masks{
		AsText:               "CAST($1 AS text)",
		CharAsText:           "CAST($1 AS text)",
		Redact:               "repeat('x', length($1))",
		ShowFirst4:           "CASE WHEN length($1) > 4 THEN left($1, 4) || repeat('x', length($1) - 4) ELSE repeat('x', length($1)) END",
		ShowLast4:            "CASE WHEN length($1) > 4 THEN repeat('x', length($1) - 4) || right($1, 4) ELSE repeat('x', length($1)) END",
		Hash:                 "encode(sha256(convert_to($1, 'UTF8')), 'hex')",
		HashBytes:            "encode(sha256($1), 'hex')",
		YearOfDate:           "CAST(date_trunc('year', $1) AS date)",
		YearOfTimestamp:      "date_trunc('year', $1)",
		YearOfLocalTimestamp: "date_trunc('year', $1)",
		YearOfText:           "CASE WHEN $1 ~ '^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]' THEN left($1, 4) || '-01-01' END",
		Exactly:              `CAST($1 AS text) COLLATE "C"`,
		Fence:                " OFFSET 0",
		ErrorsQuoteValues:    true,
		LikeReads:            true,
		SystemDatabases:      []string{"information_schema", "pg_catalog", "pg_toast"},
		SystemPrefixes:       []string{"pg_"},
		Documents:            SetInDocuments,
		Hazards: []Hazard{
			{Hint: `\'`, Pattern: NewPattern(`\\'`), Message: "a setting decides whether this backslash escapes the quote"},
			{Hint: `&"`, Pattern: NewPattern(`(?i)\bu&"`), Message: "the escapes in this name are not read"},
			{Hint: `\g`, Pattern: NewPattern(`\\g(?:exec|set)`), Message: "what psql does with this result cannot be seen"},
			{Hint: ".", Pattern: NewPattern(`(?i)\.\s*"?(?:row_to_json|to_jsonb?|record_out|record_send)\b`), Message: "this may pass a whole row to a function"},
		},
	},
	Clues: Clues{
		Typical: NewPattern(`(?im)PostgreSQL database dump|\blanguage\s+'?plpgsql\b|\bsearch_path\b|\bjsonb\b|\b(?:big)?serial\s+(?:primary|not)\b|\btimestamptz\b|` +
			`\bon\s+conflict\b|\bdistinct\s+on\s*\(|::\s*(?:text|numeric|uuid|varchar|int[48]|regclass)\b|^\\(?:set|copy|ir?|c|connect)\s|\bcreate\s+extension\b|\bdo\s+\$|\bcreate\s+index\s+on\b|` +
			`\b(?:row_to_json|array_to_json|json_agg|json_build_object)\s*\(|\bnextval\s*\(\s*'`),
		Extensions: []string{".pgsql", ".psql"},
	},
	Clients: Clients{
		Programs:    NewPattern(`^psql$`),
		Variables:   NewPattern(`psql$`),
		Options:     PsqlOptions,
		IsModule:    mentions("postgres", "psycopg", "pg8000", "asyncpg"),
		DbtAdapters: []string{"postgres", "greenplum", "alloydb"},
	},
}

var postgresFunctions = meanings(map[string]string{
	"read_steps":         "-> #> json_extract_path jsonb_extract_path",
	"read_steps_as_text": "->> #>> json_extract_path_text jsonb_extract_path_text",
	"json_object":        "json_build_object jsonb_build_object",
	"to_json":            "to_jsonb row_to_json",
	"array":              "json_build_array jsonb_build_array",
	"collect_list":       "json_agg jsonb_agg",
	"current_timestamp":  "clock_timestamp statement_timestamp transaction_timestamp",
	"date_format":        "to_char",
	"sha2":               "sha224 sha256 sha384 sha512",
	"uuid":               "gen_random_uuid uuid_generate_v4",
	"list_values":        "unnest",
	"document_entries":   "json_each jsonb_each json_each_text jsonb_each_text",
	"document_items":     "json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text",
	"document_record":    "json_to_record jsonb_to_record",
	"document_records":   "json_to_recordset jsonb_to_recordset",
	"series": `generate_series generate_subscripts regexp_matches regexp_split_to_table string_to_table json_object_keys jsonb_object_keys
		jsonb_path_query jsonb_path_query_tz`,
	"other_table":      "xmltable json_populate_record jsonb_populate_record json_populate_recordset jsonb_populate_recordset",
	"other_aggregate":  "json_object_agg jsonb_object_agg xmlagg range_agg range_intersect_agg",
	"with_side_effect": "set_config pg_sleep pg_notify pg_advisory_lock pg_advisory_xact_lock pg_logical_emit_message",
	"reading_outside":  "pg_read_file pg_read_binary_file pg_ls_dir pg_stat_get_backend_activity pg_logical_slot_get_changes pg_logical_slot_peek_changes",
	"other_scalar":     "decode convert",
}, function.Overlay{
	"json_query":             {{Arguments: 2, Is: function.JSONExtract}},
	"jsonb_path_query_first": {{Arguments: 2, Is: function.JSONExtract}},
})
