package dialect

// postgresBuiltins are the functions of PostgreSQL 15 as pg_proc lists them, without those behind operators and index methods, and
// with the special forms, the additions of 16 and 17, and those of common extensions. Functions that run SQL which they are given
// as text, such as query_to_xml, dblink and crosstab, are left out, so that a call of one leaves a gap.
const postgresBuiltins = `abbrev abs acldefault aclexplode acos acosd acosh age akeys amvalidate any_value area armor array array_agg array_append array_dims
	array_fill array_length array_lower array_ndims array_position array_positions array_prepend array_remove array_replace array_sample
	array_shuffle array_to_json array_to_string array_to_tsvector array_upper ascii asin asind asinh atan atan2 atan2d atand atanh avals avg bit
	bit_and bit_count bit_length bit_or bit_xor bool bool_and bool_or bound_box box bpchar broadcast btrim cardinality cbrt ceil ceiling center
	char char_length character_length chr cidr circle clock_timestamp coalesce col_description collation_for concat_ws convert convert_from
	convert_to corr cos cosd cosh cot cotd count covar_pop covar_samp crypt cume_dist current_catalog current_database current_date current_path
	current_query current_role current_schema current_schemas current_setting current_time current_timestamp current_user currtid2 currval date
	date_add date_bin date_part date_subtract date_trunc datemultirange daterange dearmor decode decrypt degrees dense_rank diagonal diameter
	digest div encode encrypt enum_first enum_last enum_range every exp extract factorial family first_value float4 float8 floor format
	format_type gcd gen_random_bytes gen_random_uuid gen_salt generate_series generate_subscripts get_bit get_byte get_current_ts_config
	getdatabaseencoding getpgusername gin_clean_pending_list greatest grouping hashtext hashtextextended height hmac host hostmask hstore
	hstore_to_json hstore_to_jsonb inet_client_addr inet_client_port inet_merge inet_same_family inet_server_addr inet_server_port initcap int2
	int4 int4multirange int4range int8 int8multirange int8range interval is_normalized isclosed isempty isfinite ishorizontal isopen isparallel
	isperp isvertical json json_agg json_array json_array_element json_array_element_text json_array_elements json_array_elements_text
	json_array_length json_arrayagg json_build_array json_build_object json_each json_each_text json_exists json_extract_path
	json_extract_path_text json_object json_object_agg json_object_field json_object_field_text json_object_keys json_objectagg
	json_populate_record json_populate_recordset json_query json_scalar json_serialize json_strip_nulls json_table json_to_record
	json_to_recordset json_to_tsvector json_typeof json_value jsonb_agg jsonb_array_element jsonb_array_element_text jsonb_array_elements
	jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_contained jsonb_contains jsonb_delete
	jsonb_delete_path jsonb_each jsonb_each_text jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path jsonb_extract_path_text
	jsonb_insert jsonb_object jsonb_object_agg jsonb_object_field jsonb_object_field_text jsonb_object_keys jsonb_path_exists
	jsonb_path_exists_tz jsonb_path_match jsonb_path_match_tz jsonb_path_query jsonb_path_query_array jsonb_path_query_array_tz
	jsonb_path_query_first jsonb_path_query_first_tz jsonb_path_query_tz jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set
	jsonb_set_lax jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_to_tsvector jsonb_typeof justify_days justify_hours
	justify_interval lag last_value lastval lcm lead least left length levenshtein like like_escape line ln localtime localtimestamp log log10
	lower lower_inc lower_inf lpad lseg ltrim macaddr macaddr8 make_date make_interval make_time make_timestamp make_timestamptz makeaclitem
	masklen max md5 merge_action metaphone min min_scale mod mode money multirange mxid_age name nameconcatoid netmask network nextval normalize
	now npoints nth_value ntile nullif num_nonnulls num_nulls numeric nummultirange numnode numrange obj_description octet_length oid
	oidvectortypes overlaps overlay parse_ident path pclose percent_rank percentile_cont percentile_disc phraseto_tsquery pi plainto_tsquery
	point polygon popen position pow power querytree quote_ident quote_literal quote_nullable radians radius random random_normal range_agg
	range_merge rank regclass regexp_count regexp_instr regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table
	regexp_substr regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse right round
	row_number row_security_active row_to_json rpad rtrim scale session_user set_bit set_byte set_config set_masklen setseed setval setweight
	sha224 sha256 sha384 sha512 shobj_description sign similar_escape similar_to_escape similarity sin sind sinh slope soundex split_part sqrt
	starts_with statement_timestamp stddev stddev_pop stddev_samp string_agg string_to_array string_to_table strip strpos substr substring sum
	suppress_redundant_updates_trigger system_user tan tand tanh text textlen time time_bucket timeofday timestamp timestamptz timetz timezone
	to_ascii to_char to_date to_hex to_json to_jsonb to_number to_regclass to_regcollation to_regnamespace to_regoper to_regoperator to_regproc
	to_regprocedure to_regrole to_regtype to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim trim_array trim_scale trunc
	ts_debug ts_delete ts_filter ts_headline ts_lexize ts_match_qv ts_match_tq ts_match_tt ts_match_vq ts_parse ts_rank ts_rank_cd ts_token_type
	tsmultirange tsrange tstzmultirange tstzrange tsvector_to_array tsvector_update_trigger tsvector_update_trigger_column unaccent
	unique_key_recheck unistr unnest upper upper_inc upper_inf user var_pop var_samp varbit varchar variance version websearch_to_tsquery width
	width_bucket word_similarity xid xidneq xidneqint4 xml xml_is_well_formed xml_is_well_formed_content xml_is_well_formed_document xmlagg
	xmlattributes xmlcomment xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable xmlvalidate
	xpath xpath_exists`
