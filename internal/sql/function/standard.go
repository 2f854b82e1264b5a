package function

// The entries for PostgreSQL, Trino and their kin that code refers to.
var (
	// PatternMeasure is a value that is computed from the rows of a match, and PatternMatch says whether a row is in one.
	PatternMeasure = define("pattern_measure", Def{Traits: Internal})
	PatternMatch   = define("pattern_match", Def{Traits: Internal | ByPosition})
	// RowsFrom puts the rows of several calls side by side.
	RowsFrom = define("rows_from", Def{Class: Table, Traits: Internal})

	// HiddenColumn is one that an engine or a table format keeps beside the declared ones.
	HiddenColumn = define("hidden_column", Def{Traits: Internal})
	// FileColumn is one that names a row's file or partition, and KeyColumn one that spells out its key.
	FileColumn = define("file_column", Def{Traits: Internal | ShowsFiles})
	KeyColumn  = define("key_column", Def{Traits: Internal | ReadsOutside})
)

// defineStandard adds functions that Hive, Spark and MySQL lack. Those with the trait Internal are reached through an Overlay.
func defineStandard() {
	define("read_steps", Def{Key: ReadSteps, Traits: Internal})
	define("read_steps_as_text", Def{Key: ReadStepsAsText, Traits: Internal})
	define("try_value", Def{Roles: passed, Length: OfAll, Traits: Internal | Transparent})
	define("with_side_effect", Def{Traits: Internal | SideEffect})
	define("reading_outside", Def{Traits: Internal | ReadsOutside})
	define("other_scalar", Def{Traits: Internal})

	define("list_values", Def{Class: Generator, Output: ListValues, Traits: Internal})
	define("spread_lists", Def{Class: Table, Output: SpreadLists, Traits: Internal})
	define("document_entries", Def{Class: Generator, Output: Entries, Traits: Internal})
	define("document_items", Def{Class: Generator, Output: Items, Traits: Internal})
	define("series", Def{Class: Generator, Output: OneValue, Traits: Internal})
	define("document_record", Def{Class: Table, Output: Record, Traits: Internal})
	define("document_records", Def{Class: Table, Output: Records, Traits: Internal})
	define("other_table", Def{Class: Table, Traits: Internal})

	define("other_aggregate", Def{Class: Aggregate, Traits: Internal})
}

// defineCloud adds functions of the cloud warehouses, which are all reached through an Overlay.
func defineCloud() {
	// start_of takes a time and a unit, and keeps the type of the time. whole_units is timestampdiff where that counts boundaries.
	define("start_of", Def{Nulls: Strict, Trends: risingInFirst, Traits: Internal})
	define("whole_units", Def{Nulls: Strict, Trends: TimestampDiff.Trends, Traits: Internal})
	define("units_crossed", Def{Nulls: Strict, Trends: TimestampDiff.Trends, Traits: Internal})

	define("subscript", Def{Key: ReadSubscript, Traits: Internal})
	define("struct_of_columns", Def{Key: BuildFromColumns, Traits: Internal})
	define("same_elements", Def{Result: LikeFirst, Traits: Internal})
	define("concatenated_lists", Def{Class: Aggregate, Result: LikeFirst, Traits: Internal})

	define("variant_entries", Def{Class: Table, Output: Flattened, Traits: Internal})
	define("variant_entries_outer", Def{Class: Table, Output: Flattened, Traits: Internal | Outer})
	define("split_rows", Def{Class: Table, Output: NumberedParts, Traits: Internal})
	define("outside_rows", Def{Class: Table, Traits: Internal | ReadsOutside})
	for _, unit := range []string{"hours", "weeks", "years"} {
		define("add_"+unit, Def{Nulls: Strict, Trends: rising, Traits: Internal})
	}
	for _, unit := range []string{"hours", "weeks", "months", "years"} {
		define("subtract_"+unit, Def{Nulls: Strict, Trends: difference, Traits: Internal})
	}
	define("no_columns", Def{Class: Table, Output: NoColumns, Traits: Internal})
}
