package gate

import (
	"cmp"

	"github.com/bloodline-sql/bloodline/internal/project/config"
)

// Rule is one kind of finding.
type Rule struct {
	Name, Summary, Help string
	// Default is "error" or "warning".
	Default string
	find    func(*comparison) []fault
}

const (
	ruleLoosened = "config-loosened"
	ruleWaiver   = "bad-waiver"
)

// Rules lists every rule. It is filled in init, since a rule refers back to it.
var Rules []Rule

func init() {
	Rules = []Rule{
		{
			Name:    "broken-reference",
			Summary: "A table, column or struct field that is still read is gone, or an INSERT has the wrong number of columns.",
			Help:    "Update the readers in the same change, or keep the old name until they have moved.",
			Default: "error",
			find:    (*comparison).brokenReferences,
		},
		{
			Name:    "column-shift",
			Summary: "A positional INSERT or a SELECT * puts values into different columns than before.",
			Help:    "Add new columns at the end, or name the columns in the INSERT and in the select list.",
			Default: "error",
			find:    (*comparison).columnShifts,
		},
		{
			Name:    "tag-leak",
			Summary: "A tag reaches a place that gate.forbid bars.",
			Help:    "Leave the value out, or pass it through a function that stops the tag.",
			Default: "error",
			find:    (*comparison).tagLeaks,
		},
		{
			Name:    "beyond-retention",
			Summary: "A statement reads partitions that are older than its table keeps.",
			Help:    "Shorten the window, or lengthen ttl.retention.",
			Default: "error",
			find:    (*comparison).beyondRetention,
		},
		{
			Name:    "unanalyzable",
			Summary: "A new statement cannot be analysed, and so could hide any other fault.",
			Help:    "Fix the statement, or set its dialect and variables in bloodline.yaml.",
			Default: "error",
			find:    (*comparison).unanalyzable,
		},
		{
			Name:    "unbounded-read",
			Summary: "A new read of a time-partitioned table has no lower bound.",
			Help:    "Filter on the partition column, from the run date.",
			Default: "warning",
			find:    (*comparison).unboundedReads,
		},
		{
			Name:    "cycle",
			Summary: "Tables now depend on each other in a cycle.",
			Help:    "Read from an earlier layer instead.",
			Default: "warning",
			find:    (*comparison).cycles,
		},
		{
			Name:    "row-loss",
			Summary: "A job of a table under gate.accounted loses rows that no other write takes.",
			Help:    "Write the rejected rows, NULLs included, to a table of their own.",
			Default: "warning",
			find:    (*comparison).rowLosses,
		},
		{
			Name:    ruleLoosened,
			Summary: "The change loosens the configuration that it is judged by.",
			Help:    "Have the configuration's owner review it. In CI, give the gate a trusted one with --config.",
			Default: "warning",
			find:    (*comparison).loosenings,
		},
		{
			Name:    ruleWaiver,
			Summary: "A waiver has no reason, or names no rule, and so waives nothing.",
			Help:    "Write it as: -- bloodline:allow RULE reason",
			Default: "warning",
			find:    (*comparison).badWaivers,
		},
	}
}

var strictness = map[string]int{"off": 0, "warning": 1, "error": 2}

func (r Rule) level(c *config.Config) string { return cmp.Or(c.Gate.Rules[r.Name], r.Default) }

func (r Rule) waivable() bool { return r.Name != ruleLoosened && r.Name != ruleWaiver }

func ruleNames() (names []string) {
	for _, rule := range Rules {
		names = append(names, rule.Name)
	}
	return names
}

// fresh drops from the head's faults those that the base had, one for one by key.
// Of several alike, one that has stayed in its file is taken for the old one.
func fresh(base, head []fault) (list []fault) {
	type spot struct{ key, file string }
	inFile, anywhere := map[spot]int{}, map[string]int{}
	for _, f := range base {
		inFile[spot{f.key, f.victim.File}]++
		anywhere[f.key]++
	}
	var moved []fault
	for _, f := range head {
		if at := (spot{f.key, f.victim.File}); inFile[at] > 0 {
			inFile[at]--
			anywhere[f.key]--
		} else {
			moved = append(moved, f)
		}
	}
	for _, f := range moved {
		anywhere[f.key]--
		if anywhere[f.key] < 0 {
			list = append(list, f)
		}
	}
	return list
}
