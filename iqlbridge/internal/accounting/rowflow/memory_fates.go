package rowflow

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// Fate is a step with a key, by its number in a Memory.
type Fate = int32

const (
	// noFate is that of a row from which nothing has been made so far.
	noFate Fate = iota
	reachesOutput
)

// fateList holds the step and the key of each Fate. The first two have no step.
type fateList struct {
	steps []*Step
	keys  columnar.Column
}

func newFateList() fateList { return fateList{steps: make([]*Step, 2), keys: columnar.NewColumn(2)} }

// StepOf is where the rows of a fate are dropped, or nil.
func (m *Memory) StepOf(f Fate) *Step { return m.fates.steps[f] }

// CodeOf is that of a fate's step, or Used. It is "" for a row that was never settled, which no ledger may count.
func (m *Memory) CodeOf(f Fate) string {
	switch f {
	case noFate:
		return ""
	case reachesOutput:
		return Used
	}
	return m.StepOf(f).Code()
}

// StepID is that of StepOf. It is 0 for a row that is used, and -1 for one that was never settled.
func (m *Memory) StepID(f Fate) int {
	switch f {
	case noFate:
		return -1
	case reachesOutput:
		return 0
	}
	return m.StepOf(f).ID
}

// KeyOf shows the values that decided a fate.
func (m *Memory) KeyOf(f Fate) string { return m.Store.String(m.fates.keys, int(f)) }

// CompareFates orders fates as their text in SQL is ordered: the greatest got farthest.
func (m *Memory) CompareFates(a, b Fate) int {
	switch {
	case a == b:
		return 0
	case a == noFate || b == reachesOutput:
		return -1
	case b == noFate || a == reachesOutput:
		return 1
	}
	if order := cmp.Compare(m.StepOf(a).ID, m.StepOf(b).ID); order != 0 {
		return order
	}
	return m.Store.Compare(&m.fates.keys, int(a), int(b))
}

func (m *Memory) farther(a, b Fate) Fate {
	if a == noFate || m.CompareFates(a, b) < 0 {
		return b
	}
	return a
}

// Settled is rows, each with its fate.
type Settled struct {
	Held
	Fates []Fate
}

// Settle gives the fates of each Source's rows, and the partners at each side of a join.
func (m *Memory) Settle() (sources map[*Source]Settled, joins []Partners) {
	sources = map[*Source]Settled{}
	// A nil list says that all the rows are used. They need then not even be found.
	handed := map[*op][]Fate{m.flow.root: nil}
	for _, o := range slices.Backward(m.flow.ops) {
		fates, reached := handed[o]
		if !reached {
			continue
		}
		delete(handed, o)
		if o.source != nil {
			n := m.node(o)
			sources[o.source] = Settled{Held: Held{memory: m, node: n, chosen: everyRow}, Fates: spelledOut(fates, n.rows)}
		}
		for i, input := range o.inputs {
			if o.kind == opJoin && o.sides[i].tally != nil {
				joins = append(joins, m.node(o).partners(i))
			}
			if input.kind == opLeaf && input.source == nil {
				continue
			}
			derived := m.inputFates(o, i, fates)
			if earlier, shared := handed[input]; shared {
				derived = m.best(earlier, derived)
			}
			handed[input] = derived
		}
	}
	return sources, joins
}

// spelledOut gives a list that has a fate for each row, and may be changed.
func spelledOut(fates []Fate, rows int) []Fate {
	if fates == nil {
		return slices.Repeat([]Fate{reachesOutput}, rows)
	}
	return fates
}

func (m *Memory) best(a, b []Fate) []Fate {
	if a == nil || b == nil {
		return nil
	}
	for row := range a {
		a[row] = m.farther(a[row], b[row])
	}
	return a
}

// inputFates derives the fates of one input's rows from those of the operator's, which it may use up.
func (m *Memory) inputFates(o *op, i int, fates []Fate) []Fate {
	switch {
	case o.kind == opSelect:
		return m.beforeSelect(m.node(o), fates)
	case o.kind == opExplode || o.kind == opJoin:
		return m.beforeJoin(o, i, fates)
	case len(o.failures) > 0:
		return m.beforeFailures(m.node(o), fates)
	case fates == nil && o.duplicate == nil:
		return nil
	case o.kind == opGroup:
		return m.beforeGroup(m.node(o), fates)
	case o.kind == opUnion:
		arms := m.node(o).below
		for _, earlier := range arms[:i] {
			fates = fates[earlier.rows:]
		}
		return fates[:arms[i].rows]
	}
	return fates
}

func (m *Memory) beforeSelect(n *node, fates []Fate) []Fate {
	input := n.below[0]
	result := make([]Fate, input.rows)
	for row, fate := range spelledOut(fates, n.rows) {
		result[n.from[0].rows[row]] = fate
	}
	if n.ifAbsent == n.ifFalse {
		m.drop(input, slices.Concat(n.falses, n.nulls), n.ifFalse, result)
		return result
	}
	m.drop(input, n.falses, n.ifFalse, result)
	m.drop(input, n.nulls, n.ifAbsent, result)
	return result
}

func (m *Memory) beforeJoin(o *op, i int, fates []Fate) []Fate {
	if i == 1 && o.lookup == nonMember { // a row that shuts another out has been used
		fates = nil
	}
	unmatched := o.sides[i].unmatched
	if fates == nil && unmatched == nil {
		return nil
	}
	n := m.node(o)
	result := make([]Fate, n.below[i].rows)
	for row, fate := range spelledOut(fates, n.rows) {
		if source := n.from[i].rows[row]; source != columnar.NoRow {
			result[source] = m.farther(result[source], fate)
		}
	}
	if unmatched != nil {
		m.drop(n.below[i], absentFrom(n.from[i].rows, len(result)), unmatched, result)
	}
	return result
}

func (m *Memory) beforeFailures(n *node, fates []Fate) []Fate {
	fates = spelledOut(fates, n.rows)
	for _, each := range n.failures {
		failed := slices.DeleteFunc(m.faulty(n, each.Fault), func(row columnar.Row) bool { return fates[row] != reachesOutput })
		m.drop(n, failed, each.step, fates)
	}
	return fates
}

func (m *Memory) beforeGroup(n *node, fates []Fate) []Fate {
	input := n.below[0]
	fates = spelledOut(fates, n.rows)
	result := make([]Fate, input.rows)
	for row, group := range n.groups.Of {
		result[row] = fates[group]
	}
	if n.duplicate != nil {
		_, kept := m.leastKeys(n)
		m.drop(input, absentFrom(kept, input.rows), n.duplicate, result)
	}
	return result
}

// drop gives some rows of a node the fate of being dropped at a step.
func (m *Memory) drop(n *node, rows []columnar.Row, step *Step, fates []Fate) {
	m.flow.Program.Require(step.key)
	if len(rows) == 0 {
		return
	}
	values := m.evaluate(n, selection{rows: rows}, sqlgen.SQLs(step.keyValues))
	keys, keyOf := m.distinctKeys(len(rows), step.keyValues, values)
	first := Fate(len(m.fates.steps))
	m.check(m.Store.Reserve(2 * columnar.SizeOf(keys.Len())))
	m.fates.keys = m.fates.keys.Append(keys)
	m.fates.steps = append(m.fates.steps, slices.Repeat([]*Step{step}, keys.Len())...)
	for i, row := range rows {
		fates[row] = first + keyOf[i]
	}
}

// distinctKeys lists the keys that some rows show, and says which each row has.
func (m *Memory) distinctKeys(rows int, values []sqlgen.Value, columns []columnar.Column) (keys columnar.Column, keyOf []columnar.Row) {
	// Values may differ and look alike, as NULL and 'NULL' do, unless all are integers.
	mayLookAlike := slices.ContainsFunc(values, func(v sqlgen.Value) bool { return v.Type.Kind != sqlgen.Int })
	alike := everyRow
	if !mayLookAlike || !m.Store.Varied(rows, columns...) {
		classes := m.Store.Classify(rows, columns...)
		alike, rows, columns = selection{rows: classes.Of}, len(classes.First), columnar.PickEach(columns, classes.First)
	}
	shown := m.showKeys(rows, values, columns)
	if !mayLookAlike {
		return shown, alike.rows
	}
	texts := m.Store.Classify(rows, shown)
	return shown.Pick(texts.First), alike.through(selection{rows: texts.Of}).rows
}

// showKeys writes what the SQL of a step's key would. Each column is shown by itself, since it has far fewer values than all have together.
func (m *Memory) showKeys(rows int, values []sqlgen.Value, columns []columnar.Column) columnar.Column {
	for i, v := range values {
		kind := v.Type.Kind
		if kind == sqlgen.Bool || kind == sqlgen.Decimal || kind == sqlgen.Double || slices.Contains(columns[i].Kinds, columnar.Real) {
			v.SQL = "shown"
			in := columnar.Input{Rows: rows, Names: []string{v.SQL}, Columns: []columnar.Column{columns[i]}}
			columns[i] = m.computeOver(in, []string{"'' || " + sqlgen.SQLite.Show(v)})[0]
		}
	}
	shown, err := m.Store.Join(rows, columns, ", ", "NULL")
	m.check(err)
	return shown
}

// Missed gives the rows of a Miss.
func (m *Memory) Missed(miss Miss) Settled {
	n := m.node(miss.join)
	var rows []columnar.Row
	for row, partner := range n.from[1-miss.side].rows {
		if partner == columnar.NoRow {
			rows = append(rows, columnar.Row(row))
		}
	}
	fates := make([]Fate, n.rows)
	m.drop(n, rows, miss.Step, fates)
	result := Settled{Held: Held{memory: m, node: n, chosen: selection{rows: rows}}}
	for _, row := range rows {
		result.Fates = append(result.Fates, fates[row])
	}
	return result
}
