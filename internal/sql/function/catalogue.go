package function

// The entries that code refers to. All the others are in the functions below.
var (
	If       = define("if iff", Def{Roles: []Role{Tested, Passed}, Length: OfPassed})
	Coalesce = define("coalesce nvl ifnull", Def{Roles: passed, Length: OfAll})
	Greatest = define("greatest", Def{Roles: passed, Trends: rising})
	Least    = define("least", Def{Roles: passed, Trends: rising})
	IsNull   = define("isnull", Def{})
	NotNull  = define("isnotnull", Def{})

	Concat      = define("concat", Def{Traits: AnyShape | Keeps, Nulls: Preserving, Length: OfAll})
	OctetLength = define("octet_length", Def{Nulls: Preserving, Traits: Native})
	// Convert is MySQL's CONVERT(text USING charset).
	Convert = define("convert", Def{})
	RLike   = define("rlike regexp regexp_like", Def{Nulls: Strict})

	Array         = define("array", Def{Roles: collected, Nulls: NeverNull})
	Map           = define("map", Def{Key: BuildMap, Nulls: NeverNull, Traits: Native})
	NamedStruct   = define("named_struct", Def{Key: BuildStruct, Nulls: NeverNull, Traits: Native})
	JSONObject    = define("json_object", Def{Key: BuildMap})
	GetJSONObject = define("get_json_object", Def{Key: ReadText, Nulls: Strict, Result: Text})
	JSONExtract   = define("json_extract", Def{Key: ReadJSON})
	JSONTuple     = define("json_tuple", Def{Class: Generator, Output: Tuple})
	Stack         = define("stack", Def{Class: Generator, Output: Stacked})

	ToDate      = define("to_date date", Def{Nulls: Strict, Trends: risingInFirst, Traits: Patterned})
	ToTimestamp = define("to_timestamp", Def{Nulls: Strict, Traits: Native})
	LastDay     = define("last_day", Def{Nulls: Strict, Trends: risingInFirst})
	// TimestampAdd takes a unit, a count and a date.
	TimestampAdd = define("timestampadd", Def{Nulls: Strict, Trends: rising})
	// TimestampDiff takes a unit, a start and an end.
	TimestampDiff = define("timestampdiff", Def{Nulls: Strict, Trends: []Trend{Rising, Falling, Rising}})

	CurrentUser = define("current_user", Def{Traits: Session | Bare})

	Count      = define("count", Def{Class: Aggregate, Nulls: NeverNull, Result: BigInt, Traits: Counts | ComparesOnly | Hides})
	Sum        = define("sum", Def{Class: Aggregate, Nulls: Skipping})
	Min        = define("min", Def{Class: Aggregate, Roles: passed, Nulls: Skipping, Length: OfExtreme})
	Max        = define("max", Def{Class: Aggregate, Roles: passed, Nulls: Skipping, Length: OfExtreme})
	AnyValue   = define("any_value", Def{Class: Aggregate, Roles: passedFirst, Length: OfFirst})
	GroupingID = define("grouping_id", Def{Class: Aggregate, Traits: Grouping | ComparesOnly})
	RowNumber  = define("row_number", Def{Class: Ranking, Nulls: NeverNull, Traits: Ordinal | ByPosition})

	// StackedColumn is one column of stack() or UNPIVOT: any of its arguments.
	StackedColumn = define("stacked", Def{Roles: passed, Length: OfAll, Traits: Internal})
	// MapKey is any key of a map, and ElementPosition any position in a list.
	MapKey          = define("map_key", Def{Traits: Internal})
	ElementPosition = define("element_position", Def{Traits: Internal})
	// Script is the program of a TRANSFORM.
	Script = define("script", Def{Traits: Internal | ReadsOutside})
	// SetVariable is @name := value.
	SetVariable = define("set_variable", Def{Roles: passed, Traits: Internal | SideEffect | Transparent})
	// Routine is a function with a body in SQL; see rel.NewRoutineCall. Branches are the values that one of its variables, or its result, may take.
	Routine  = define("routine", Def{Roles: []Role{Passed, Tested, Ignored}, Length: OfPassed, Traits: Internal | Transparent})
	Branches = define("branches", Def{Roles: passed, Length: OfAll, Traits: Internal})
	// RenamedFields is a struct that is cast to other field names, and Default a column's default value.
	RenamedFields = define("rename_fields", Def{Traits: Internal})
	Default       = define("default", Def{Traits: Internal})
)

var (
	passed      = []Role{Passed}
	passedFirst = []Role{Passed, Tested}
	collected   = []Role{Collected}

	rising        = []Trend{Rising}
	risingInFirst = []Trend{Rising, Erratic}
	difference    = []Trend{Rising, Falling}
)

func init() {
	defineChoices()
	defineText()
	defineNumbers()
	defineDates()
	defineCollections()
	defineAggregates()
	defineWindows()
	defineGenerators()
	defineEnvironment()
	defineStandard()
	defineCloud()
}

func defineChoices() {
	define("nvl2", Def{Roles: []Role{Tested, Passed}})
	define("elt", Def{Roles: []Role{Tested, Passed}, Traits: Native})
	define("nullif", Def{Roles: passedFirst})
	define("decode", Def{RoleIn: decodeRole, Traits: Native})
	define("not", Def{Nulls: Strict})
	defineEach("and or", Def{})
}

// decodeRole reads decode(value, search, result, ..., default). With two arguments, it decodes bytes.
func decodeRole(i, count int) Role {
	switch {
	case count <= 2:
		return Computed
	case i == 0, i%2 == 1 && i < count-1:
		return Tested
	}
	return Passed
}

// trimRole lets keys through trim(json), which only drops the spaces around a document.
func trimRole(_, count int) Role {
	if count == 1 {
		return Passed
	}
	return Computed
}

func defineText() {
	define("lower lcase", Def{Traits: Keeps, Nulls: Preserving, Result: Text, Length: OfFirst})
	define("upper ucase", Def{Traits: Keeps, Nulls: Preserving, Result: Text, Length: OfFirst})
	define("substr substring mid", Def{Nulls: Preserving, Length: OfFirst})
	define("length char_length character_length", Def{Nulls: Preserving})
	define("trim", Def{RoleIn: trimRole, Nulls: Preserving, Length: OfPassed})
	defineEach("ltrim rtrim", Def{Traits: Keeps, Nulls: Preserving})
	defineEach("left right lpad", Def{Nulls: Strict, Length: OfFirst})
	define("rpad", Def{Length: OfFirst})
	define("reverse", Def{Length: OfFirst, Traits: AnyShape | Keeps})
	define("concat_ws", Def{Traits: AnyShape | Keeps, Result: Text, Length: OfAll})
	defineEach("like replace startswith", Def{Nulls: Strict})
	defineEach("regexp_extract regexp_replace string", Def{Nulls: Strict, Result: Text})
	defineEach("contains instr locate substring_index", Def{})
	define("split", Def{Nulls: Strict, Result: TextList})
	define("regexp_extract_all", Def{Result: TextList, Traits: Native})
	defineEach(`ascii base64 bit_length btrim chr encode endswith find_in_set format_number format_string hex initcap
		levenshtein overlay parse_url printf regexp_count repeat soundex space split_part to_char to_number translate
		unbase64 unhex url_decode url_encode`, Def{Traits: Native})

	define("md5", Def{Nulls: Preserving, Result: Text, Length: OfFirst, Traits: Hides})
	define("sha1 sha", Def{Length: OfFirst, Traits: Hides | Native})
	define("sha2", Def{Result: Text, Length: OfFirst, Traits: Hides | Native})
	defineEach("crc32 hash xxhash64", Def{Traits: AnyShape | Hides | Native})
	defineEach("mask mask_hash", Def{Traits: Hides})
}

func defineNumbers() {
	defineEach("abs round", Def{Nulls: Preserving})
	define("floor", Def{Nulls: Preserving, Trends: rising})
	define("ceil ceiling", Def{Nulls: Preserving, Trends: rising})
	defineEach("mod pmod", Def{Nulls: Strict, Traits: Remainder})
	defineEach("div bigint", Def{Nulls: Strict})
	define("int integer", Def{Nulls: Strict})
	define("sign signum", Def{})
	define("pow power", Def{})
	defineEach("ln sqrt", Def{})
	defineEach(`acos asin atan bin bround cbrt conv cos degrees exp factorial isnan log log10 log2 pi radians shiftleft
		shiftright sin tan try_add try_divide`, Def{Traits: Native})

	define("rand random", Def{Nulls: NeverNull, Traits: Volatile})
	defineEach("randn uuid", Def{Traits: Volatile})
}

func defineDates() {
	define("current_date curdate", Def{Clock: Today, Nulls: NeverNull, Traits: Bare})
	define("utc_date", Def{Clock: Today})
	define("current_timestamp now getdate", Def{Clock: Now, Nulls: NeverNull, Traits: Bare})
	define("sysdate", Def{Clock: Now, Traits: Bare})
	defineEach("localtimestamp utc_timestamp", Def{Clock: Now})
	define("unix_timestamp", Def{Clock: EpochSeconds, Nulls: Strict, Result: BigInt, Trends: risingInFirst, Traits: Patterned | Native})

	// These take a date and then an amount; datediff takes the end and then the start.
	define("date_add dateadd adddate", Def{Nulls: Strict, Trends: rising, Traits: Shifts})
	define("date_sub subdate", Def{Nulls: Strict, Trends: difference, Traits: Shifts})
	define("add_months", Def{Nulls: Strict, Trends: rising, Traits: Shifts})
	define("datediff date_diff", Def{Nulls: Strict, Trends: difference})

	defineEach("trunc to_days", Def{Nulls: Strict, Trends: risingInFirst})
	define("next_day", Def{Nulls: Strict, Trends: risingInFirst, Traits: Weekly | Native})
	define("date_format", Def{Nulls: Strict, Result: Text, Trends: risingInFirst, Traits: Patterned | Formats})
	define("from_unixtime", Def{Nulls: Strict, Trends: risingInFirst, Traits: Patterned | Formats | Native})
	defineEach("str_to_date timestamp", Def{Nulls: Strict})
	defineEach("date_trunc dayofyear make_date make_timestamp months_between to_unix_timestamp", Def{Nulls: Strict, Traits: Native})
	defineEach(`from_utc_timestamp timestamp_millis timestamp_seconds to_utc_timestamp try_to_timestamp unix_date
		unix_millis unix_seconds date_from_unix_date dayname monthname`, Def{Traits: Native})

	define("extract", Def{Traits: Extracts})
	define("date_part", Def{Traits: Extracts | Native})
	define("year", Def{Nulls: Strict, Trends: risingInFirst, Traits: DatePart})
	define("day dayofmonth", Def{Nulls: Strict, Traits: DatePart})
	defineEach("quarter month hour", Def{Nulls: Strict, Traits: DatePart})
	defineEach("minute second", Def{})
	defineEach("dayofweek weekofyear", Def{Nulls: Strict, Traits: Weekly})
	define("weekday", Def{Nulls: Strict, Traits: Weekly | Native})
	defineEach("window session_window", Def{Traits: TimeWindow})
}

func defineCollections() {
	define("json_value", Def{Key: ReadText})
	defineEach("variant_get try_variant_get", Def{Key: ReadVariant})
	defineEach("element_at try_element_at", Def{Key: ReadElement, Traits: Native})
	define("json_unquote", Def{Key: Unquote})
	define("parse_json", Def{Key: Parse, Traits: RaisesInput})
	define("try_parse_json", Def{Key: Parse})
	define("from_json", Def{Key: ParseBySchema, Traits: Native})
	define("to_json", Def{Key: Serialise, Result: Text, Traits: Native})

	define("transform", Def{Key: MapElements, Lambda: EachElement})
	define("filter", Def{Roles: []Role{Computed, Tested}, Result: LikeFirst, Lambda: EachElement})
	defineEach("exists forall", Def{Lambda: EachElement})
	define("array_sort", Def{Roles: []Role{Computed, Tested}, Result: LikeFirst, Lambda: TwoElements, Traits: Native})
	define("zip_with", Def{Lambda: ZippedElements})
	defineEach("transform_keys transform_values", Def{Lambda: EachEntry})
	define("map_filter", Def{Roles: passedFirst, Lambda: EachEntry})

	define("size cardinality", Def{})
	defineEach("array_distinct array_except array_union slice sort_array", Def{Result: LikeFirst, Traits: Native})
	defineEach("array_compact shuffle", Def{Result: LikeFirst})
	defineEach("map_keys sequence", Def{Result: AnyList, Traits: Native})
	define("map_values", Def{Result: ValuesOfFirst, Traits: Native})
	define("map_concat", Def{Roles: passed, Traits: Native})
	define("str_to_map", Def{Result: TextMap, Traits: Native})
	define("map_from_arrays", Def{Result: AnyMap, Traits: Native})
	define("array_join", Def{Result: Text, Traits: Native})
	define("array_to_string", Def{Result: Text})
	define("map_from_entries", Def{Result: AnyMap})
	defineEach(`array_contains array_intersect array_max array_min array_position array_remove array_repeat
		array_size arrays_overlap arrays_zip flatten json_array_length json_object_keys map_contains_key
		map_entries`, Def{Traits: Native})
}

func defineAggregates() {
	define("avg mean", Def{Class: Aggregate, Nulls: Skipping})
	define("bool_and every", Def{Class: Aggregate})
	define("bool_or any some", Def{Class: Aggregate})
	define("collect_list array_agg", Def{Class: Aggregate, Roles: collected})
	define("collect_set", Def{Class: Aggregate, Roles: collected})
	defineEach("max_by min_by", Def{Class: Aggregate, Roles: passedFirst})
	define("approx_count_distinct approx_distinct", Def{Class: Aggregate, Traits: Counts | ComparesOnly | Native})
	defineEach("count_if regr_count", Def{Class: Aggregate, Traits: Counts})
	define("grouping", Def{Class: Aggregate, Nulls: NeverNull, Traits: Grouping | ComparesOnly})
	defineEach("mode percentile_cont percentile_disc", Def{Class: Aggregate, Traits: OrdersValues})
	defineEach("stddev_pop stddev_samp var_pop var_samp", Def{Class: Aggregate, Traits: Statistic})
	defineEach(`approx_percentile corr covar_pop covar_samp kurtosis median percentile percentile_approx skewness std
		stddev variance`, Def{Class: Aggregate, Traits: Native})
	defineEach(`approx_top_k approx_top_k_accumulate approx_top_k_combine bit_and bit_or bit_xor bitmap_and_agg
		bitmap_construct_agg bitmap_or_agg bloom_filter compute_stats context_ngrams count_min_sketch
		histogram_numeric hll_sketch_agg hll_union_agg json_arrayagg json_objectagg kll_merge_agg_bigint
		kll_merge_agg_double kll_merge_agg_float kll_sketch_agg_bigint kll_sketch_agg_double kll_sketch_agg_float
		ngrams regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy schema_of_json_agg
		schema_of_variant_agg theta_intersection_agg theta_sketch_agg theta_union_agg try_avg try_sum`, Def{Class: Aggregate})
	defineEach("group_concat listagg string_agg wm_concat", Def{Class: Aggregate, Result: Text})
}

func defineWindows() {
	defineEach("rank dense_rank", Def{Class: Ranking, Nulls: NeverNull, Traits: Ordinal})
	define("ntile", Def{Class: Ranking, Nulls: NeverNull, Traits: ByPosition})
	defineEach("percent_rank cume_dist", Def{Class: Ranking})
	define("first_value first", Def{Class: Aggregate, Roles: passedFirst, Length: OfFirst, Traits: PicksRow})
	define("last_value last", Def{Class: Aggregate, Roles: passedFirst, Length: OfFirst, Traits: PicksRow})
	define("nth_value", Def{Roles: passedFirst, Traits: PicksRow})
	defineEach("lag lead", Def{Roles: []Role{Passed, Tested, Passed}, Length: OfFirst, Traits: PicksRow | ByPosition})
}

func defineGenerators() {
	define("explode", Def{Class: Generator, Output: Elements})
	define("explode_outer", Def{Class: Generator, Output: Elements, Traits: Outer})
	define("posexplode", Def{Class: Generator, Output: NumberedElements})
	define("posexplode_outer", Def{Class: Generator, Output: NumberedElements, Traits: Outer})
	define("inline", Def{Class: Generator, Output: Fields})
	define("inline_outer", Def{Class: Generator, Output: Fields, Traits: Outer})
	define("variant_explode", Def{Class: Generator, Output: VariantEntries})
	define("variant_explode_outer", Def{Class: Generator, Output: VariantEntries, Traits: Outer})
	define("parse_url_tuple", Def{Class: Generator, Output: Tuple})
	define("replicate_rows", Def{Class: Generator})

	define("unnest", Def{Class: Table, Output: ZippedLists})
	define("range", Def{Class: Table, Output: Sequence})
	defineEach("collations json_table sql_keywords", Def{Class: Table})
}

func defineEnvironment() {
	defineEach("current_time session_user", Def{Traits: Session | Bare})
	defineEach(`current_authorizer current_catalog current_database current_groups current_role current_schema
		current_timezone`, Def{Traits: Session})
	defineEach("block__offset__inside__file raw__data__size row__id row__offset__inside__block", Def{Class: VirtualColumn})
	defineEach("_metadata input__file__name", Def{Class: VirtualColumn, Traits: ShowsFiles})
	define("input_file_name", Def{Traits: ShowsFiles})
	defineEach("in_file java_method load_file read_files reflect reflect2 secret try_reflect try_secret", Def{Traits: ReadsOutside})
	// The last four put their arguments in an error message.
	defineEach(`benchmark get_lock last_insert_id nextval release_lock setval sleep assert_true extractvalue raise_error
		updatexml`, Def{Traits: SideEffect})
}
