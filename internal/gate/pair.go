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
	values map[string][]signature.Value
	// columns and rows stand for its expressions and for its lineage, which temporary tables also decide.
	columns map[string]signature.Hash
	rows    signature.Hash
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
	signed := map[spot]signature.Write{}
	// staged stands for all that has gone into temporary tables, whose expressions the facts do not show.
	var staged signature.Hash
	for _, statement := range script.Statements {
		for _, w := range statement.Writes {
			if w.Target == nil || w.Target.Temporary && w.Target.View != nil {
				continue
			}
			signs := signature.Sign(statement, w)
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
		w := &write{
			file:     found.Name,
			position: i,
			Write:    &all[i],
			values:   signs.Columns,
			columns:  make(map[string]signature.Hash, len(all[i].Columns)),
			rows:     signature.Of("", signs.Rows, sourcesHash(all[i].Rows)),
		}
		for _, c := range w.Columns {
			parts := []signature.Hash{sourcesHash(c.Sources)}
			for _, value := range w.values[c.Name] {
				parts = append(parts, value.Hash)
			}
			w.columns[c.Name] = signature.OfSet(c.Name, parts)
		}
		list = append(list, w)
	}
	return list
}

func sourcesHash(sources []facts.Source) (h signature.Hash) {
	for _, s := range sources {
		h = signature.Of(s.Table, h, signature.Hash(s.Kind), signature.Flag(s.Uncertain), signature.Of(s.Column, signature.Of(string(s.Path)+" "+string(s.Into)+s.Via)))
	}
	return h
}

func (w *write) meaning() string {
	whole := signature.Of("", w.rows, signature.OfSet("", slices.Collect(maps.Values(w.columns))))
	return strconv.FormatUint(uint64(whole), 16)
}

func (w *write) column(name string) *facts.Column {
	if i := slices.IndexFunc(w.Columns, func(c facts.Column) bool { return c.Name == name }); i >= 0 {
		return &w.Columns[i]
	}
	return nil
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
		match((*write).meaning, false)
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
