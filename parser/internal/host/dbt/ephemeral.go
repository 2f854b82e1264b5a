package dbt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

var errCycle = errors.New("ephemeral models read each other in a cycle")

// inline gives a CTE for each ephemeral model that has been referred to, after those that it reads. They lie at the model's own ref().
// done is false for one that is being rendered, and true for one that has been.
func (c *context) inline(done map[*node]bool) (ctes macro.Output, err error) {
	for _, ref := range c.ephemerals {
		if finished, seen := done[ref.to]; seen {
			if !finished {
				err = errCycle
			}
			continue
		}
		if ref.to.template == nil { // its own file reports that
			continue
		}
		done[ref.to] = false
		inner := c.newContext(ref.to)
		inner.executing = true
		ways, waysErr := inner.Ways(ref.to.template)
		earlier, innerErr := inner.inline(done)
		done[ref.to], err = true, cmp.Or(err, waysErr, innerErr)
		c.absorb(inner)
		for _, f := range slices.Concat(earlier, inner.definition(ways)) {
			f.Start, f.End = ref.start, ref.end
			ctes = append(ctes, f)
		}
	}
	return ctes, err
}

// definition gives the CTE of an ephemeral model, which has the rows of each way of its template.
func (c *context) definition(ways []macro.Output) macro.Output {
	file := source.NewFile(c.inRepository(c.node.file), c.node.text)
	cte := generatedSQL(c.node.cte().String() + " AS (")
	for i, way := range ways {
		head, tail := "", "\n"
		if len(ways) > 1 {
			head, tail = "SELECT * FROM (", "\n) dbt_way "
		}
		if i > 0 {
			head = "UNION ALL BY NAME " + head
		}
		for _, f := range enclosed(head, way, tail) {
			if f.Origin.File != "" {
				cte = append(cte, f)
				continue
			}
			f.Origin.File = file.Name
			f.Origin.Line, _ = file.Position(int32(f.Start))
			cte = append(cte, f.ByLine()...)
		}
	}
	return append(cte, macro.Fragment{Text: "),\n"})
}

// absorb takes over what the rendering of an ephemeral model has met.
func (c *context) absorb(inner *context) {
	c.ToldTime, c.reads = c.ToldTime || inner.ToldTime, append(c.reads, inner.reads...)
	c.inlined = slices.Concat(c.inlined, []*node{inner.node}, inner.inlined)
	for m := range inner.called {
		c.called[m] = true
	}
	for _, query := range inner.queries {
		c.queries = append(c.queries, macro.Fragment{Text: query.Text})
	}
}

const leadingComments = `^(?is)(?:\s|(?:--|//|#)[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*`

var (
	leadingWith        = dialect.NewPattern(leadingComments + `with\b\s*(?:recursive\b)?`)
	leadingParenthesis = dialect.NewPattern(leadingComments + `\(`)
)

// withCTEs puts CTEs, each of which ends in a comma, before those of a query.
func withCTEs(query, ctes macro.Output) macro.Output {
	if ctes == nil {
		return query
	}
	at := len(leadingWith().FindString(query.String()))
	for i, f := range query {
		if at > 0 && at <= len(f.Text) {
			before, after := f, f
			before.Text, after.Text = f.Text[:at], f.Text[at:]
			if len(f.Text) == f.End-f.Start {
				before.End, after.Start = f.Start+at, f.Start+at
			}
			return slices.Concat(query[:i], macro.Output{before, {Text: " "}}, ctes, macro.Output{after}, query[i+1:])
		}
		at -= len(f.Text)
	}
	ctes = slices.Clone(ctes)
	last := &ctes[len(ctes)-1]
	last.Text = strings.TrimSuffix(last.Text, ",\n") + "\n"
	return slices.Concat(generatedSQL("WITH "), ctes, query)
}
