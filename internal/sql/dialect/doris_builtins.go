package dialect

// dorisBuiltins are the functions of Doris and StarRocks beside those of the catalogue and of their families.
const dorisBuiltins = `any_value append_trailing_char_if_absent approx_count_distinct avg_weighted bit_length char_length convert_tz countequal curdate curtime day_ceil
	day_floor dayname days_add days_diff days_sub digital_masking domain ends_with from_base64 from_days get_json_bigint get_json_double get_json_int
	get_json_string group_array_intersect group_bit_and group_bit_or group_bit_xor group_concat histogram hour_ceil hour_floor hours_add hours_diff
	hours_sub intersect_count makedate md5sum microseconds_add microseconds_sub minute_ceil minute_floor minutes_add minutes_diff minutes_sub money_format
	month_ceil month_floor monthname months_add months_diff months_sub multi_distinct_count multi_distinct_sum murmur_hash3_32 murmur_hash3_64 ndv
	not_null_or_empty null_or_empty protocol regexp_extract_all regexp_replace_one retention sec_to_time seconds_add seconds_diff seconds_sub
	sequence_count sequence_match sm3 sm3sum split_by_char split_by_string starts_with str_to_date strleft strright sub_bitmap sub_replace time_slice
	time_to_sec timediff timestampadd timestampdiff to_base64 to_bitmap to_days to_monday topn topn_array topn_weighted truncate utc_timestamp
	uuid_numeric week week_ceil week_floor weeks_add weeks_diff weeks_sub window_funnel xxhash_32 xxhash_64 year_ceil year_floor years_add years_diff
	years_sub yearweek`
