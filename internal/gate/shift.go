package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// move is a value that goes into another column than it did.
type move struct {
	value  signature.Value
	column *facts.Column
	from   string
}

// findShifts finds the values that have moved from one column to another, and the names that are newly crossed.
func (c *comparison) findShifts() (list []fault) {
	for _, p := range c.pairs {
		if p.head == nil {
			continue
		}
		var moves, renamed []move
		if p.base != nil {
			moves, renamed = c.movedValues(p)
		}
		isUpdate := p.head.Kind == rel.WriteUpdate // it names each column, and so may well mean it
		if len(moves) > 0 {
			list = append(list, c.shift(p, moves, "values shift in", isUpdate))
		} else if crossed := append(newlyCrossed(p), c.crossedInGuess(p)...); len(crossed) > 0 && !isUpdate {
			list = append(list, c.shift(p, crossed, "names are crossed in", true))
		} else if len(renamed) > 0 {
			list = append(list, c.shift(p, renamed, "values change places, under each other's names, in", true))
		} else {
			list = append(list, c.swappedKeys(p)...)
		}
	}
	return slices.Concat(list, c.displacedInputs(), c.displacedFields())
}

func (c *comparison) shift(p pair, moves []move, what string, unsure bool) fault {
	const shown = 3
	var texts []string
	for _, m := range moves[:min(len(moves), shown)] {
		texts = append(texts, fmt.Sprintf("%s goes into %s instead of %s", m.describe(), m.column.Name, m.from))
	}
	if len(moves) > shown {
		texts = append(texts, fmt.Sprintf("and %d more", len(moves)-shown))
	}
	first := moves[0].column
	victim := placeOf(p.head.file, first.Place)
	message := fmt.Sprintf("%s %s, at %s: %s", what, p.target, victim, strings.Join(texts, ", "))
	return fault{key: p.target + "." + first.Name, at: c.blameShape(victim, p.head.Write), victim: victim, message: message, unsure: unsure}
}

// movedValues lists the values that have shifted. One whose column is renamed has not, nor has one that moves into
// the column of its own name: that is a repair, or else two values were swapped on purpose, and are listed as renamed.
func (c *comparison) movedValues(p pair) (moves, renamed []move) {
	if !mayHaveMoved(p) {
		return nil, nil
	}
	target := c.head.graph.Table(p.target)
	exists := func(column string) bool { return hasColumn(target, column) }
	for _, likeness := range likenesses {
		found := likeness.moves(p, exists)
		for _, m := range found {
			swapped := slices.ContainsFunc(found, func(other move) bool { return other.column.Name == m.from && other.from == m.column.Name })
			displaced := slices.ContainsFunc(found, func(other move) bool { return other.column.Name == m.from || other.from == m.column.Name })
			wasInPlace := slices.ContainsFunc(p.base.column(m.from).values, func(v signature.Value) bool { return v.Name == m.from })
			switch {
			case m.value.Name != m.column.Name && (displaced || likeness.suffices && !looksTheSame(p, m.from)):
				moves = append(moves, m)
			case swapped && wasInPlace:
				m.value.Name = "" // it says nothing of where the value is from
				renamed = append(renamed, m)
			}
		}
		if len(moves)+len(renamed) > 0 {
			break
		}
	}
	return moves, renamed
}

// looksTheSame reports whether a column has one value, with the name and the sources that it had. Its hash may still
// differ, since that tells the readings of one table apart by their order.
func looksTheSame(p pair, column string) bool {
	before, after := p.base.find(column), p.head.find(column)
	if before < 0 || after < 0 {
		return false
	}
	was, now := p.base.signed[before].values, p.head.signed[after].values
	if len(was) != 1 || len(now) != 1 || !isNamed(now[0]) || was[0].Name != now[0].Name {
		return false
	}
	mark := sourcesMark(&p.head.Columns[after], now[0])
	return mark != 0 && mark == sourcesMark(&p.base.Columns[before], was[0])
}

// mayHaveMoved is a quick test. It is false if each changed column has one value, with the name and the
// sources that it had, and either wraps the expression that it had or is the only such one with those sources, and keeps its text constants.
func mayHaveMoved(p pair) bool {
	if len(p.base.Columns) != len(p.head.Columns) {
		return true
	}
	marks := map[signature.Hash]bool{}
	for i := range p.head.Columns {
		before, after := &p.base.Columns[i], &p.head.Columns[i]
		if p.base.signed[i].hash == p.head.signed[i].hash {
			continue
		}
		was, now := p.base.signed[i].values, p.head.signed[i].values
		if before.Name != after.Name || len(was) != 1 || len(now) != 1 || was[0].Name != now[0].Name {
			return true
		}
		if slices.Contains(now[0].Inner, was[0].Hash) {
			continue
		}
		mark := sourcesMark(after, now[0])
		if mark != sourcesMark(before, was[0]) || marks[mark] || now[0].Texts != was[0].Texts {
			return true
		}
		marks[mark] = true
	}
	return false
}

// likeness is one way to know a value again.
type likeness struct {
	// was gives the mark of a value of the base, and is gives those that one of the head may be known by. A mark of 0 is none.
	was func(*facts.Column, signature.Value) signature.Hash
	is  func(*facts.Column, signature.Value) []signature.Hash
	// suffices is true if one move proves a shift. Otherwise it must be part of a swap or a chain.
	suffices bool
}

// likenesses go from the strictest to the loosest: the same expression, the same name, the same expression inside a new one, the same sources,
// the same text constants, the same aggregate of the same sources.
var likenesses = []likeness{
	{was: hashMark, is: only(hashMark), suffices: true},
	{was: nameMark, is: only(nameMark), suffices: true},
	{was: hashMark, is: func(_ *facts.Column, v signature.Value) []signature.Hash {
		return append([]signature.Hash{v.Hash}, v.Inner...)
	}},
	{was: sourcesMark, is: only(sourcesMark)},
	{was: textsMark, is: only(textsMark)},
	{was: aggregatesMark, is: only(aggregatesMark)},
}

func only(mark func(*facts.Column, signature.Value) signature.Hash) func(*facts.Column, signature.Value) []signature.Hash {
	return func(column *facts.Column, v signature.Value) []signature.Hash {
		return []signature.Hash{mark(column, v)}
	}
}

func hashMark(_ *facts.Column, v signature.Value) signature.Hash { return v.Hash }

// textsMark tells apart values of one source, such as the counts of two kinds of event.
func textsMark(column *facts.Column, v signature.Value) signature.Hash {
	if v.Texts == 0 || len(column.Sources) == 0 {
		return 0
	}
	return signature.Of(column.Sources[0].Table, v.Texts)
}

// aggregatesMark tells the least of a source from the most.
func aggregatesMark(column *facts.Column, v signature.Value) signature.Hash {
	var aggregates []signature.Hash
	for _, s := range column.Sources {
		for _, name := range facts.Functions(s.Via) {
			if def := function.Named(name); s.Kind.Origin() && def.Class == function.Aggregate {
				aggregates = append(aggregates, signature.Of(def.Name))
			}
		}
	}
	if aggregates == nil {
		return 0
	}
	return signature.Of("", sourcesMark(column, v), signature.OfSet("", aggregates))
}

func nameMark(_ *facts.Column, v signature.Value) signature.Hash {
	if !isNamed(v) {
		return 0
	}
	return signature.Of(v.Name)
}

func isNamed(v signature.Value) bool { return v.Name != "" && !strings.HasPrefix(v.Name, "_c") }

func sourcesMark(column *facts.Column, _ signature.Value) signature.Hash {
	var parts []signature.Hash
	for _, s := range column.Sources {
		if s.Kind.Origin() {
			parts = append(parts, signature.Of(s.Table+"."+s.Column+string(s.Path)))
		}
	}
	if len(parts) == 0 {
		return 0
	}
	slices.Sort(parts)
	return signature.Of("", slices.Compact(parts)...)
}

// moves lists the values that are now in a column where they were not, and have left one that still exists.
func (l likeness) moves(p pair, exists func(column string) bool) (moves []move) {
	was, is := columnsByMark(p.base, only(l.was)), columnsByMark(p.head, l.is)
	for i := range p.head.Columns {
		column := &p.head.Columns[i]
		for _, value := range p.head.column(column.Name).values {
			marks := l.is(column, value)
			known := slices.IndexFunc(marks, func(mark signature.Hash) bool { return mark != 0 && len(was[mark]) > 0 })
			if known < 0 || slices.Contains(was[marks[known]], column.Name) {
				continue
			}
			before, now := was[marks[known]], is[marks[known]]
			// One value may fill a column in several clauses, as in a MERGE, and leave it in only one.
			left := slices.IndexFunc(before, func(name string) bool { return count(now, name) < count(before, name) && exists(name) })
			if left < 0 {
				continue
			}
			// One constant is like another. It has shifted only if what was meant for its new column has taken its old one.
			meant := func(other signature.Value) bool { return other.Name == column.Name }
			if len(column.Sources) > 0 || value.Aggregate || slices.ContainsFunc(p.head.column(before[left]).values, meant) {
				moves = append(moves, move{value: value, column: column, from: before[left]})
			}
		}
	}
	return moves
}

func count(names []string, name string) (n int) {
	for _, other := range names {
		if other == name {
			n++
		}
	}
	return n
}

func columnsByMark(w *write, marks func(*facts.Column, signature.Value) []signature.Hash) map[signature.Hash][]string {
	columns := map[signature.Hash][]string{}
	for i := range w.Columns {
		column := &w.Columns[i]
		for _, value := range w.column(column.Name).values {
			for _, mark := range marks(column, value) {
				columns[mark] = append(columns[mark], column.Name)
			}
		}
	}
	return columns
}

var madeUpName = regexp.MustCompile(`^(?:f\d+_|_col\d+|\?column\?)$`)

// describe names the value as its author would. An engine names one without an alias by its position or its function.
func (m move) describe() string {
	value, sources := m.value, m.column.Sources
	isOwnName := !madeUpName.MatchString(value.Name) && !slices.ContainsFunc(sources, func(s facts.Source) bool { return slices.Contains(facts.Functions(s.Via), value.Name) })
	switch {
	case value.Parameter != "":
		return "the parameter " + value.Parameter
	case isNamed(value) && isOwnName:
		return value.Name
	case value.Copies != "":
		return "the value from " + value.Copies
	case slices.ContainsFunc(sources, func(s facts.Source) bool { return s.Column == m.from }):
		return "the value from " + m.from
	case len(sources) > 0:
		return "the value from " + sources[0].Column
	case value.Aggregate:
		return "a count"
	}
	return "a constant"
}
