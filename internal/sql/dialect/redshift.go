package dialect

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

var redshift = derive(postgres, func(s *Spec) {
	s.Name, s.Title = "redshift", "Redshift"
	s.Lexing.BackslashEscapes, s.Lexing.HashNames, s.Lexing.DollarNames = true, true, true
	s.Quoting = Quoting{NameQuote: `"`, Escapes: strings.NewReplacer(`\`, `\\`, `'`, `''`)}

	s.Grammar.UnitWords = true
	s.Grammar.TypeFirstConvert = true
	s.Grammar.LooseSelectLists = true
	s.Grammar.PathsInFrom = true
	s.Grammar.JoinMarks = true

	s.Binding.LateralAliases = true
	s.Binding.WholeRows = false
	s.Binding.ViewsDepend = false // not those WITH NO SCHEMA BINDING
	s.Binding.SubscriptsFromOne = false
	s.Binding.LooseGrouping = false
	s.Binding.HiddenColumns = hidden(hidden(nil, function.FileColumn, "$path"), function.HiddenColumn, "$size $spectrum_oid")
	s.Dates.MonthEndsStick, s.Dates.CountsBoundaries = true, true

	s.Functions = meanings(map[string]string{
		"decode":      "decode",
		"parse_json":  "json_parse",
		"to_json":     "json_serialize",
		"json_object": "object",
		"date_part":   "pgdate_part datepart",
	}, postgresFunctions)
	s.Functions["trunc"] = []function.Meaning{{Arguments: 1, Is: function.ToDate}}
	s.Routines.Triggers = false
	s.Routines.builtins = listed(postgresBuiltins + " " + redshiftBuiltins)

	s.Masks.AsText, s.Masks.CharAsText = "CAST($1 AS varchar(65535))", "rtrim($1)"
	s.Masks.Hash, s.Masks.HashBytes = "sha2($1, 256)", ""
	s.Masks.Exactly = "collate($1, 'case_sensitive')"
	s.Masks.Documents = HideDocuments
	s.Masks.SystemPrefixes = []string{"pg_", "stl_", "stv_", "svl_", "svv_", "svcs_", "sys_"}
	s.Masks.Hazards = append([]Hazard{dollarNames}, postgres.Masks.Hazards...)

	s.Clues = Clues{
		Typical: NewPattern(`(?i)\b(?:diststyle|distkey|sortkey|iam_role)\b|\bencode\s+(?:zstd|az64|lzo|raw|bytedict)\b|\bwith\s+no\s+schema\s+binding\b|\b(?:credentials\s+'aws_|secret_access_key\s+')`),
	}
	s.Clients = Clients{
		Programs:    NewPattern(`^(?:rsql|aws redshift-data)$`),
		Variables:   NewPattern(`(?:^|_)rsql$`),
		Options:     PsqlOptions,
		IsModule:    mentions("redshift"),
		DbtAdapters: []string{"redshift"},
	}
})

// redshiftBuiltins are the functions that Redshift has beside PostgreSQL's.
const redshiftBuiltins = `add_months array_concat array_flatten bpcharcmp bttext_pattern_cmp can_json_parse charindex checksum collate convert_timezone crc32
	current_aws_account current_namespace current_user_id date_cmp date_cmp_timestamp date_cmp_timestamptz date_part_year datepart dateadd datediff dexp difference
	dlog1 dlog10 farmfingerprint64 fnv_hash from_hex from_varbyte func_sha1 get_array_length getdate hll hll_cardinality hll_combine hll_create_sketch
	interval_cmp is_array is_bigint is_boolean is_char is_decimal is_float is_integer is_object is_scalar is_smallint is_valid_json is_valid_json_array
	is_varchar json_extract_array_element_text json_size last_day len listagg median months_between murmur3_32_hash next_day nvl nvl2 octetindex
	ratio_to_report replicate sha1 sha2 size slice_num soundex split_to_array strtol subarray sysdate text_to_int_alt text_to_numeric_alt textlen
	timestamp_cmp timestamp_cmp_date timestamptz_cmp to_varbyte`
