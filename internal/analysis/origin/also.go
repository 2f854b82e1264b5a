package origin

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// sentOn gives the lineage of a write as it reaches another table, such as the one behind a view.
func sentOn(w facts.Write, also rel.Also) facts.Write {
	sent := w
	sent.Target, sent.Columns, sent.Positional, sent.Order = also.Table, nil, false, nil
	sent.Rows, sent.Tables = slices.Clone(w.Rows), slices.Clone(w.Tables)
	for _, pair := range also.Columns {
		for _, c := range w.Columns {
			if c.Name != pair.From {
				continue
			}
			c.Name, c.Sources = pair.To, slices.Clone(c.Sources)
			for i := range c.Sources {
				c.Sources[i].Uncertain = c.Sources[i].Uncertain || also.Guessed
			}
			sent.Columns = append(sent.Columns, c)
		}
	}
	return sent
}
