package gate

import (
	"maps"
	"slices"
	"strconv"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// write is a write of a changed file, with what it means.
type write struct {
	file string
	// position is that of Write among the file's facts.
	position int
	*facts.Write
	// signed has an entry for each of Columns.
	signed []signedColumn
	// rows stands for the expressions and the lineage that decide its rows, and meaning for all of it.
	rows, meaning signature.Hash
	// positions finds the columns of a wide write.
	positions map[string]int
}

// signedColumn is what fills a column. hash stands for its expressions and for its lineage, which temporary tables also decide.
type signedColumn struct {
	values []signature.Value
	hash   signature.Hash
}

// pair is one write at the base and at the head. Either may be nil.
type pair struct {
	target     string
	base, head *write
}

func signedWrites(script *rel.Script, found *facts.File) (list []*write) {
	type spot struct {
		start  int32
		target string
	}
	signed := map[spot]signedPlan{}
	// staged stands for all that has gone into temporary tables, whose expressions the facts do not show.
	var staged signature.Hash
	for _, statement := range script.Statements {
		for _, w := range statement.Writes {
			if w.Target == nil || w.Target.Temporary && w.Target.View != nil {
				continue
			}
			signs := signedPlan{Write: signature.Sign(statement, w), plan: w}
			if w.Target.Temporary {
				staged = signature.Of("", staged, signs.Rows)
				continue
			}
			signs.Rows = signature.Of("", signs.Rows, staged)
			signed[spot{w.Start, w.Target.Name}], signed[spot{start: w.Start}] = signs, signs
		}
	}
	all := found.Writes
	for i := range all {
		if all[i].Target == "" {
			continue
		}
		signs, ok := signed[spot{all[i].Start, all[i].Target}]
		if !ok { // a wrapper script names the target
			signs = signed[spot{start: all[i].Start}]
		}
		list = append(list, newWrite(found, i, signs))
	}
	return list
}

// signedPlan is a write's signatures, with its plan. That is nil if there are none.
type signedPlan struct {
	signature.Write
	plan *rel.Write
}

// valuesOf finds the values of a column, which is most likely at a position.
func (p signedPlan) valuesOf(name string, position int) []signature.Value {
	if p.plan == nil {
		return nil
	}
	if position >= len(p.Columns) || p.plan.Columns[position].Name != name {
		position = slices.IndexFunc(p.plan.Columns, func(c rel.WriteColumn) bool { return c.Name == name })
	}
	if position < 0 {
		return nil
	}
	return p.Columns[position]
}

func newWrite(found *facts.File, position int, signs signedPlan) *write {
	const wide = 64
	w := &write{file: found.Name, position: position, Write: &found.Writes[position]}
	w.rows, w.signed = signature.Of("", signs.Rows, sourcesHash(w.Rows)), make([]signedColumn, len(w.Columns))
	hashes := make([]signature.Hash, len(w.Columns))
	for i := range w.Columns {
		c := &w.Columns[i]
		values, parts := signs.valuesOf(c.Name, i), append(make([]signature.Hash, 0, 4), sourcesHash(c.Sources))
		for _, value := range values {
			parts = append(parts, value.Hash)
		}
		hashes[i] = signature.OfSet(c.Name, parts)
		w.signed[i] = signedColumn{values: values, hash: hashes[i]}
	}
	w.meaning = signature.Of("", w.rows, signature.OfSet("", hashes))
	if len(w.Columns) > wide {
		w.positions = make(map[string]int, len(w.Columns))
		for i, c := range slices.Backward(w.Columns) {
			w.positions[c.Name] = i
		}
	}
	return w
}

func sourcesHash(sources []facts.Source) (h signature.Hash) {
	for i := range sources {
		s := &sources[i]
		h = signature.Of(s.Table, h, signature.Hash(s.Kind), signature.Flag(s.Uncertain), signature.Of(s.Column), signature.Of(s.Via))
		if s.Path != "" || s.Into != "" {
			h = signature.Of(string(s.Path), h, signature.Of(string(s.Into)))
		}
	}
	return h
}

// find gives the position of a column, or -1.
func (w *write) find(name string) int {
	if w.positions == nil {
		for i := range w.Columns {
			if w.Columns[i].Name == name {
				return i
			}
		}
	}
	if i, ok := w.positions[name]; ok {
		return i
	}
	return -1
}

// column gives the zero value for a column that is not written.
func (w *write) column(name string) signedColumn {
	if i := w.find(name); i >= 0 {
		return w.signed[i]
	}
	return signedColumn{}
}

// pairWrites matches the writes of the changed files by target, and drops those that mean what they did.
func (c *comparison) pairWrites() {
	byTarget := map[string]struct{ base, head []*write }{}
	for _, file := range c.files {
		for _, w := range c.base.outline(file).writes {
			target := sameTable(w.Target, c.base, c.head)
			both := byTarget[target]
			both.base = append(both.base, w)
			byTarget[target] = both
		}
		for _, w := range c.head.outline(file).writes {
			both := byTarget[w.Target]
			both.head = append(both.head, w)
			byTarget[w.Target] = both
		}
	}
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		base, head := byTarget[target].base, byTarget[target].head
		match := func(key func(*write) string, keep bool) {
			waiting := map[string][]*write{}
			for _, w := range base {
				waiting[key(w)] = append(waiting[key(w)], w)
			}
			taken := map[*write]bool{}
			for _, w := range head {
				if old := waiting[key(w)]; len(old) > 0 {
					waiting[key(w)], taken[w], taken[old[0]] = old[1:], true, true
					if keep {
						c.pairs = append(c.pairs, pair{target: target, base: old[0], head: w})
					}
				}
			}
			base, head = slices.DeleteFunc(base, func(w *write) bool { return taken[w] }), slices.DeleteFunc(head, func(w *write) bool { return taken[w] })
		}
		match(func(w *write) string { return strconv.FormatUint(uint64(w.meaning), 16) }, false)
		match(func(w *write) string { return w.file + "\x00" + string(w.Kind) }, true)
		match(func(w *write) string { return string(w.Kind) }, true)
		for _, w := range base {
			c.pairs = append(c.pairs, pair{target: target, base: w, head: nil})
		}
		for _, w := range head {
			c.pairs = append(c.pairs, pair{target: target, base: nil, head: w})
		}
	}
}
