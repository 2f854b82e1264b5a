// Package function says how functions treat their arguments: which work across
// rows, which make rows, and which only test an argument or pass it on whole.
package function

import (
	"slices"
	"strings"
)

// Rule is what a user has said of a function. Arguments are counted from 1.
type Rule struct {
	// Conditions are only tested, and Ignore give no edge at all.
	Conditions, Ignore []int
	Aggregate          bool
}

// Rules are a user's rules, by the function's name in lower case.
type Rules map[string]Rule

// Find returns the rule for a name, or for that name without its database.
func (r Rules) Find(name string) (Rule, bool) {
	if len(r) == 0 {
		return Rule{}, false
	}
	if rule, ok := r[name]; ok {
		return rule, true
	}
	rule, ok := r[name[strings.LastIndex(name, ".")+1:]]
	return rule, ok
}

func set(words string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(words) {
		names[name] = true
	}
	return names
}

var aggregates = set(`any any_value approx_count_distinct approx_distinct approx_percentile approx_top_k
	approx_top_k_accumulate approx_top_k_combine array_agg avg bit_and bit_or bit_xor bitmap_and_agg
	bitmap_construct_agg bitmap_or_agg bloom_filter bool_and bool_or collect_list collect_set compute_stats
	context_ngrams corr count count_if count_min_sketch covar_pop covar_samp every first first_value group_concat
	grouping grouping_id histogram_numeric hll_sketch_agg hll_union_agg json_arrayagg json_objectagg
	kll_merge_agg_bigint kll_merge_agg_double kll_merge_agg_float kll_sketch_agg_bigint kll_sketch_agg_double
	kll_sketch_agg_float kurtosis last last_value listagg max max_by mean median min min_by mode ngrams percentile
	percentile_approx percentile_cont percentile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2
	regr_slope regr_sxx regr_sxy regr_syy schema_of_json_agg schema_of_variant_agg skewness some std stddev
	stddev_pop stddev_samp string_agg sum theta_intersection_agg theta_sketch_agg theta_union_agg try_avg try_sum
	var_pop var_samp variance wm_concat`)

// IsAggregate reports whether a function works across the rows of a group.
func (r Rules) IsAggregate(name string) bool {
	rule, _ := r.Find(name)
	return aggregates[name] || rule.Aggregate
}

var generators = set(`explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple
	parse_url_tuple replicate_rows variant_explode variant_explode_outer`)

// IsGenerator reports whether a function makes rows or several columns.
func IsGenerator(name string) bool { return generators[name] }

// Role is what a function does with one argument.
type Role uint8

// The roles.
const (
	// Computed arguments feed the result in some way that keeps none of their keys.
	Computed Role = iota
	// Passed arguments may become the result, with their keys where they were.
	Passed
	// Collected arguments become elements of the result.
	Collected
	// Tested arguments only choose among the others.
	Tested
	// Ignored arguments are read but give no edge.
	Ignored
)

// roles lists the role of each argument of a built-in function; the last one repeats.
var roles = map[string][]Role{
	"if": {Tested, Passed}, "iff": {Tested, Passed}, "nvl2": {Tested, Passed}, "elt": {Tested, Passed},
	"nullif": {Passed, Tested}, "coalesce": {Passed}, "nvl": {Passed}, "ifnull": {Passed},
	"max": {Passed}, "min": {Passed}, "greatest": {Passed}, "least": {Passed},
	"any_value": {Passed, Tested}, "first": {Passed, Tested}, "last": {Passed, Tested},
	"first_value": {Passed, Tested}, "last_value": {Passed, Tested}, "nth_value": {Passed, Tested},
	"lag": {Passed, Tested, Passed}, "lead": {Passed, Tested, Passed},
	"max_by": {Passed, Tested}, "min_by": {Passed, Tested},
	"array": {Collected}, "collect_list": {Collected}, "collect_set": {Collected}, "array_agg": {Collected},
	"filter": {Computed, Tested}, "map_filter": {Passed, Tested}, "array_sort": {Computed, Tested},
	"map_concat": {Passed}, "stacked": {Passed}, // a column of stack() or UNPIVOT
}

// RoleOf gives the role of argument i, counted from 0, of a call with count arguments.
func (r Rules) RoleOf(name string, i, count int) Role {
	if rule, ok := r.Find(name); ok {
		switch {
		case slices.Contains(rule.Ignore, i+1):
			return Ignored
		case slices.Contains(rule.Conditions, i+1):
			return Tested
		}
		return Computed
	}
	switch {
	case name == "decode" && count > 2: // decode(value, search, result, ..., default)
		if i == 0 || i%2 == 1 && i < count-1 {
			return Tested
		}
		return Passed
	case name == "trim" && count == 1:
		return Passed
	}
	if list := roles[name]; list != nil {
		return list[min(i, len(list)-1)]
	}
	return Computed
}
