package unused

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Duplicate is some tables that are filled with the same values from the same rows.
type Duplicate struct {
	// Names are sorted, and Places has the write to each.
	Names  []string `json:"names"`
	Places []Place  `json:"places"`
}

// Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// write is where a table is written.
type write struct {
	target, file string
	at           facts.Place
}

// candidates groups the writes that have the same lineage. Only those are bound again, to compare what they compute.
type candidates map[signature.Hash][]write

func newCandidates() candidates { return candidates{} }

func (c candidates) add(f *facts.File) {
	for i := range f.Writes {
		w := &f.Writes[i]
		if !computes(w) {
			continue
		}
		columns := make([]signature.Hash, len(w.Columns))
		for j := range w.Columns {
			columns[j] = lineageOf(w.Columns[j].Sources)
		}
		key := signature.Of("", signature.OfSet("", columns), lineageOf(w.Rows))
		c[key] = append(c[key], write{target: strings.Clone(w.Target), file: f.Name, at: w.Place})
	}
}

// computes reports whether a write fills a table from others, all of which are known.
func computes(w *facts.Write) bool {
	isVague := func(t facts.TableSource) bool { return t.Uncertain || t.Name == w.Target }
	return (w.Kind == rel.WriteInsert || w.Kind == rel.WriteCreate || w.Kind == rel.WriteView) &&
		!slices.ContainsFunc(w.Columns, func(c facts.Column) bool { return c.Incomplete || catalog.Unresolved(c.Name) }) &&
		len(w.Tables) > 0 && !slices.ContainsFunc(w.Tables, isVague) && !catalog.Unresolved(w.Target)
}

func lineageOf(sources []facts.Source) signature.Hash {
	var hash signature.Hash
	for i := range sources { // they are sorted
		s := &sources[i]
		hash = signature.Of(s.Table, hash, signature.Of(s.Column), signature.Hash(s.Kind))
	}
	return hash
}

// confirm keeps the candidates whose plans mean the same.
func (c candidates) confirm(g *graph.Graph, project *config.Project) ([]Duplicate, error) {
	byFile := map[string][]write{}
	for _, writes := range c {
		if slices.ContainsFunc(writes, func(w write) bool { return w.target != writes[0].target }) {
			for _, w := range writes {
				if hasOneWrite(g, w.target) {
					byFile[w.file] = append(byFile[w.file], w)
				}
			}
		}
	}
	byMeaning := map[signature.Hash][]write{}
	err := eachPlan(g, project, slices.Sorted(maps.Keys(byFile)), func(script *rel.Script) {
		for w, meaning := range meanings(script, byFile[script.File.Name]) {
			byMeaning[meaning] = append(byMeaning[meaning], w)
		}
	})
	duplicates := []Duplicate{}
	for _, writes := range byMeaning {
		if d := duplicateOf(writes); len(d.Names) > 1 {
			duplicates = append(duplicates, d)
		}
	}
	slices.SortFunc(duplicates, func(a, b Duplicate) int {
		return cmp.Or(slices.Compare(a.Names, b.Names), cmp.Compare(a.Places[0].File, b.Places[0].File), a.Places[0].Line-b.Places[0].Line)
	})
	return duplicates, err
}

// hasOneWrite reports whether a single statement decides what a table holds. Others may empty it.
func hasOneWrite(g *graph.Graph, table string) bool {
	empties := func(w graph.Write) bool { return w.Kind == rel.WriteDelete && len(w.Rows) == 0 }
	return len(slices.DeleteFunc(g.Writers(table), empties)) <= 1
}

// isRandom reports whether a write gives other values each time.
func isRandom(w *rel.Write) (random bool) {
	check := func(e rel.Expr) {
		random = random || rel.Contains(e, func(part rel.Expr) bool {
			call, ok := part.(*rel.Call)
			return ok && call.Def != nil && call.Def.Traits&function.Volatile != 0
		})
	}
	w.EachExpr(check)
	rel.Walk(w, func(n rel.Node) { rel.EachExpr(n, check) })
	return random
}

// meanings hashes what some of a script's writes compute, whatever their columns are called.
func meanings(script *rel.Script, wanted []write) map[write]signature.Hash {
	type key struct {
		target string
		at     rel.Span
	}
	byPlace, hashes := map[key]write{}, map[write]signature.Hash{}
	for _, w := range wanted {
		byPlace[key{target: w.target, at: w.at.Span}] = w
	}
	for _, statement := range script.Statements {
		for _, plan := range statement.Writes {
			if plan.Target == nil {
				continue
			}
			if w, ok := byPlace[key{target: plan.Target.Name, at: plan.Span}]; ok && !hidesItsRows(plan) && !isRandom(plan) {
				hashes[w] = meaningOf(statement, *plan)
			}
		}
	}
	return hashes
}

// hidesItsRows is true for a write whose plan does not show all that it reads: a temporary table, a sample, or another version of a table.
func hidesItsRows(w *rel.Write) (reads bool) {
	rel.Walk(w, func(n rel.Node) {
		scan, ok := n.(*rel.TableScan)
		reads = reads || ok && (scan.Table.Temporary || scan.Syntax != nil && (scan.Syntax.Options || scan.Syntax.Changes || scan.Syntax.At.Name != ""))
	})
	return reads
}

func meaningOf(statement *rel.Statement, w rel.Write) signature.Hash {
	w.Kind, w.Overwrite = rel.WriteInsert, false
	signed := signature.Sign(statement, &w)
	var columns []signature.Hash
	for _, values := range signed.Columns {
		var column signature.Hash
		for _, value := range values {
			column = signature.Of("", column, value.Hash)
		}
		columns = append(columns, column)
	}
	return signature.Of("", signed.Rows, signature.OfSet("", columns))
}

func duplicateOf(writes []write) (d Duplicate) {
	slices.SortFunc(writes, func(a, b write) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.file, b.file), cmp.Compare(a.at.Start, b.at.Start))
	})
	for _, w := range slices.CompactFunc(writes, func(a, b write) bool { return a.target == b.target }) {
		d.Names = append(d.Names, w.target)
		d.Places = append(d.Places, Place{File: w.file, Line: int(w.at.Line)})
	}
	return d
}
