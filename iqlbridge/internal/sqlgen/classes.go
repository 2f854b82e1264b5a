package sqlgen

import (
	"slices"
	"strings"
)

// Classes defines a relation of one arm anew, with one row for all those that agree
// on the columns that a query reads.
type Classes struct {
	// By gives, for each column that tells classes apart, what to group by.
	By map[string]string
	// Totals are aggregates over the rows of a class. Each replaces the item of its name, if there is one.
	Totals []Item
}

// ExactGrouping is a GROUP BY list for a column of PostgreSQL that keeps
// apart the values which are equal but written differently, as 0 and -0 are.
func ExactGrouping(v Value) string {
	if v.Type.Kind == Double || v.Type.Kind == Decimal {
		return v.SQL + ", CAST(" + v.SQL + " AS text)"
	}
	return v.SQL
}

func (c *Classes) condense(rows Select, needed map[string]bool) Select {
	classes := Select{Items: slices.Clone(c.Totals), From: rows.From}
	var by []string
	for _, item := range rows.Items {
		if !slices.ContainsFunc(c.Totals, func(total Item) bool { return total.Name == item.Name }) {
			classes.Items = append(classes.Items, item)
		}
		if needed[item.Name] && c.By[item.Name] != "" {
			by = append(by, c.By[item.Name])
		}
	}
	if len(by) == 0 {
		classes.From += " HAVING count(*) > 0"
	} else {
		classes.From += " GROUP BY " + strings.Join(by, ", ")
	}
	return classes
}
