package accounting

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/accounting/rowflow"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// ledgerInMemory draws up one ledger from rows that are held in memory, as ledgerSQL has an engine do.
type ledgerInMemory struct {
	*book
	memory *rowflow.Memory
	rows   rowflow.Settled
	// partial is true if the rows are only some, which are not balanced against the table.
	partial bool
	// units has each row's unit as it is shown, if the book is split.
	units []columnar.Column
}

// line is the rows of one step and unit: those of one of the step's commonest keys, or else all the others.
type line struct {
	// row is any of that step and unit, and has the key if there is one.
	row    columnar.Row
	common bool
}

func (l *ledgerInMemory) drawUp() {
	if l.split() {
		l.units = l.rows.Values(asText(sqlgen.SQLite, sqlgen.SQLite.Show(l.unit.Value)))
	}
	lines, lineOf := l.divide()
	byLine := newDivision(lineOf, len(lines), len(l.measures))
	divisions := []*division{byLine}
	var units *columnar.Classes
	if !l.partial {
		units = l.memory.Store.Classify(l.rows.Len(), l.units...)
		divisions = append(divisions, newDivision(units.Of, len(units.First), len(l.measures)))
	}
	l.summarise(divisions)
	for i, each := range lines {
		fate, unit, t := l.rows.Fates[each.row], l.unitOf(each.row), byLine.tallies[i]
		code := l.memory.CodeOf(fate)
		l.post(code, unit, t)
		if each.common {
			l.keys[code] = append(l.keys[code], keyTally{key: l.memory.KeyOf(fate), unit: unit, tally: t})
		}
	}
	if !l.partial {
		for i, row := range units.First {
			l.in.add(byUnit{l.unitOf(row): divisions[1].tallies[i]})
		}
	}
}

func (l *ledgerInMemory) unitOf(row columnar.Row) Value {
	if !l.split() {
		return Value{}
	}
	return l.shownValue(l.units[0], int(row), l.unit.Value.Type.Kind)
}

func (l *ledgerInMemory) shownValue(shown columnar.Column, row int, kind sqlgen.Kind) Value {
	return valueOf(sql.NullString{String: l.memory.Store.String(shown, row), Valid: shown.Kinds[row] != columnar.Null}, kind)
}

// divide gives each row its line.
func (l *ledgerInMemory) divide() (lines []line, lineOf []columnar.Row) {
	groups := l.memory.Store.Classify(l.rows.Len(), append([]columnar.Column{columnar.Integers(l.rows.Fates)}, l.units...)...)
	steps := make([]columnar.Row, len(groups.First))
	for group, row := range groups.First {
		steps[group] = columnar.Row(l.memory.StepID(l.rows.Fates[row]))
	}
	// The first lines take all the groups of a step and unit. The commonest groups are then moved to lines of their own.
	rests := l.memory.Store.Classify(len(steps), append(columnar.PickEach(l.units, groups.First), columnar.Integers(steps))...)
	for _, group := range rests.First {
		lines = append(lines, line{row: groups.First[group]})
	}
	lineOfGroup := rests.Of
	for _, group := range l.commonest(groups, steps) {
		lineOfGroup[group] = columnar.Row(len(lines))
		lines = append(lines, line{row: groups.First[group], common: true})
	}
	lineOf = groups.Of
	for row, group := range groups.Of {
		lineOf[row] = lineOfGroup[group]
	}
	return lines, lineOf
}

// commonest lists the largest groups of each step. The rows of a group have one fate and one unit, and steps gives its step's ID.
func (l *ledgerInMemory) commonest(groups *columnar.Classes, steps []columnar.Row) []int {
	sizes := make([]int, len(groups.First))
	for _, group := range groups.Of {
		sizes[group]++
	}
	byRank := func(a, b int) int {
		if sizes[a] != sizes[b] {
			return cmp.Compare(sizes[b], sizes[a])
		}
		x, y := groups.First[a], groups.First[b]
		order := l.memory.CompareFates(l.rows.Fates[x], l.rows.Fates[y])
		if order == 0 && l.split() {
			return l.memory.Store.Compare(&l.units[0], int(x), int(y))
		}
		return order
	}
	var leaders [][]int
	for group, step := range steps {
		if step <= 0 {
			continue
		}
		for len(leaders) <= int(step) {
			leaders = append(leaders, nil)
		}
		leaders[step] = keepLeast(leaders[step], group, mostKeys, byRank)
	}
	return slices.Concat(leaders...)
}

// keepLeast adds an item to a sorted list of the least few, in which no two are equal.
func keepLeast(list []int, item, most int, compare func(a, b int) int) []int {
	if len(list) == most && compare(item, list[most-1]) >= 0 {
		return list
	}
	place, present := slices.BinarySearchFunc(list, item, compare)
	if present {
		return list
	}
	list = slices.Insert(list, place, item)
	return list[:min(len(list), most)]
}
