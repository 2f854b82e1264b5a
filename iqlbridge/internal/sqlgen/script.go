package sqlgen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Query is a SELECT statement over a program's relations.
type Query struct {
	SQL string
	// Condensed is true if it is written to read relations by their Classes.
	Condensed bool
}

// Script is statements to run in order. Only the Queries return rows.
type Script struct {
	Setup   []string
	Queries []string
	// Temporaries are the tables that Setup creates.
	Temporaries []string
}

// longestScript bounds a script, each of whose queries repeats the relations that it reads.
const longestScript = 64 << 20

// Script completes queries. It may panic with a *Refusal.
func (p *Program) Script(queries ...Query) Script {
	script := Script{Setup: p.Engine.Settings()}
	length := 0
	complete := func(query string, bodies map[*Relation]body) string {
		query = p.with(query, bodies)
		length += len(query)
		if length > longestScript {
			Refuse(source.Span{}, "there is too much to follow: the SQL for %s would take over %d MB", p.Engine.Title(), longestScript>>20)
		}
		return query
	}
	if p.Engine != SQLite {
		for _, query := range queries {
			script.Queries = append(script.Queries, complete(query.SQL, p.prune(query)))
		}
		return script
	}
	bodies := p.prune(queries...)
	for _, r := range p.relations {
		if body, needed := bodies[r]; needed && p.isTable(r) {
			script.Setup = append(script.Setup, "CREATE TEMP TABLE "+r.Name+" AS\n"+complete(body.sql, bodies))
			script.Temporaries = append(script.Temporaries, r.Name)
		}
	}
	for _, query := range queries {
		script.Queries = append(script.Queries, complete(query.SQL, bodies))
	}
	return script
}

func (p *Program) isTable(r *Relation) bool { return p.Engine == SQLite && r.Stored && !r.Local }

// body is a relation as some queries need it.
type body struct {
	sql string
	// keyword says whether to materialize it. Without one, engines do so if it is read twice.
	keyword string
}

func (r *Relation) write(e Engine, needed map[string]bool, condensed bool) (b body, arms []string) {
	for _, arm := range r.arms {
		if condensed && r.Classes != nil {
			arm = r.Classes.condense(arm, needed)
		}
		arms = append(arms, arm.write(needed))
	}
	b.sql = strings.Join(arms, "\n  UNION ALL ")
	if r.Fenced && e == SQLite {
		b.sql += " LIMIT -1 OFFSET 0"
	}
	switch {
	case e.Native():
	case e == SQLite && !r.Stored, e == Postgres && r.Scan && !needed[r.Number] && (!condensed || r.Classes == nil):
		b.keyword = "NOT MATERIALIZED "
	case r.Stored:
		b.keyword = "MATERIALIZED "
	}
	return b, arms
}

// prune writes the relations that the queries need, each with the columns that are read.
func (p *Program) prune(queries ...Query) map[*Relation]body {
	needs, bodies := map[*Relation]map[string]bool{}, map[*Relation]body{}
	var waiting latestFirst
	runs := map[*Relation]int{} // how often each would be worked out, if it were not stored
	note := func(sql string, times int) {
		p.Require(sql)
		words, named := Words(sql), map[*Relation]bool{}
		for _, word := range words {
			if r := p.byName[word]; r != nil && !named[r] {
				named[r] = true
				runs[r] = min(runs[r]+times, 2)
				if needs[r] == nil {
					needs[r] = map[string]bool{}
					waiting.add(r)
				}
				for _, name := range words {
					needs[r][name] = true
				}
			}
		}
	}
	condensed := false
	for _, query := range queries {
		note(query.SQL, 1)
		condensed = query.Condensed
	}
	for len(waiting) > 0 {
		r := waiting.take()
		r.Stored = r.Stored || p.Engine == SQLite && r.Costly && runs[r] > 1
		if r.Stored {
			runs[r] = 1
		}
		var arms []string
		bodies[r], arms = r.write(p.Engine, needs[r], condensed)
		for _, arm := range arms {
			note(arm, runs[r])
		}
	}
	return bodies
}

func byPosition(a, b *Relation) int { return a.position - b.position }

// latestFirst is a queue in which a relation comes after all that could read it.
type latestFirst []*Relation

func (q *latestFirst) add(r *Relation) {
	i, _ := slices.BinarySearchFunc(*q, r, byPosition)
	*q = slices.Insert(*q, i, r)
}

func (q *latestFirst) take() *Relation {
	r := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return r
}

func (s Select) write(needed map[string]bool) string {
	var items []string
	for _, item := range s.Items {
		switch {
		case !needed[item.Name] && !item.Always:
		case item.SQL == "":
			items = append(items, item.Name)
		default:
			items = append(items, item.SQL+" AS "+item.Name)
		}
	}
	sql := "SELECT " + cmp.Or(strings.Join(items, ", "), "1 AS present")
	if s.From != "" {
		sql += " FROM " + s.From
	}
	return sql
}

// with puts before a query the relations that it reads, short of temporary tables.
func (p *Program) with(query string, bodies map[*Relation]body) string {
	reached := map[*Relation]bool{}
	var reach func(sql string)
	reach = func(sql string) {
		for _, word := range Words(sql) {
			if r := p.byName[word]; r != nil && !reached[r] && bodies[r].sql != "" && !p.isTable(r) {
				reached[r] = true
				reach(bodies[r].sql)
			}
		}
	}
	reach(query)
	var definitions []string
	for _, r := range slices.SortedFunc(maps.Keys(reached), byPosition) {
		definitions = append(definitions, r.Name+" AS "+bodies[r].keyword+"("+bodies[r].sql+")")
	}
	if len(definitions) == 0 {
		return query
	}
	return "WITH " + strings.Join(definitions, ",\n") + "\n" + query
}
