package rowflow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// columns gives some columns of a node, for some of its rows. They must not be changed.
func (m *Memory) columns(n *node, chosen selection, names []string) []columnar.Column {
	if !m.Store.Fits(len(names) * chosen.count(n)) {
		m.check(columnar.ErrUnfit)
	}
	results := map[string]columnar.Column{}
	own := slices.Compact(slices.Sorted(slices.Values(names)))
	for i, from := range n.from {
		input := n.below[i]
		inherited := slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !input.has[name] })
		if len(inherited) == 0 {
			continue
		}
		for j, column := range m.columns(input, chosen.through(from), inherited) {
			results[inherited[j]] = column
		}
		own = slices.DeleteFunc(own, func(name string) bool { return input.has[name] })
	}
	m.addOwn(n, chosen, own, results)
	return inOrder(results, names)
}

// addOwn gives the columns that an operator computes. It keeps them for every row, unless only a few rows
// are asked for, and for the first time: so the key of a join is mostly made just for the rows that get to the output.
func (m *Memory) addOwn(n *node, chosen selection, names []string, results map[string]columnar.Column) {
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, held := n.held[name]; return held })
	for _, name := range missing {
		m.flow.Program.Require(name)
	}
	rowByRow := n.kind != opLeaf && n.kind != opGroup && n.kind != opWindow
	repeated := slices.ContainsFunc(missing, func(name string) bool { return n.asked[name] })
	switch {
	case len(missing) == 0:
	case chosen.count(n) == 0: // the results are empty, so no table need be read
	case rowByRow && !repeated && 2*chosen.count(n) < n.rows:
		for i, column := range m.computeFor(n, chosen.rows, missing) {
			results[missing[i]], n.asked[missing[i]] = column, true
		}
	default:
		m.hold(n, missing, m.compute(n, missing))
	}
	for _, name := range names {
		if column, held := n.held[name]; held {
			results[name] = chosen.of(column)
		}
	}
}

func (m *Memory) hold(n *node, names []string, columns []columnar.Column) {
	for i, column := range columns {
		if column.Len() != n.rows {
			m.check(errors.New("a table gave other rows when it was read again"))
		}
		n.held[names[i]] = column
	}
	if n.source == nil || !n.source.shared() {
		m.check(m.Store.Reserve(columnar.SizeOf(n.rows * len(names))))
	}
}

// definitions gives the SQL of some columns that an operator computes.
func (n *node) definitions(arm int, names []string) []string {
	all := n.rel.Definitions(arm)
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = all[name]
	}
	return list
}

// compute works out some of an operator's own columns for every row.
func (m *Memory) compute(n *node, names []string) []columnar.Column {
	switch n.kind {
	case opLeaf:
		return m.readStored(n, names)
	case opGroup:
		return m.computeGroups(n, names)
	case opWindow:
		return m.computeWindows(n, names)
	case opUnion:
		columns := make([]columnar.Column, len(names))
		for arm, input := range n.below {
			for i, column := range m.evaluate(input, everyRow, n.definitions(arm, names)) {
				columns[i] = columns[i].Append(column)
			}
		}
		return columns
	}
	return m.evaluate(n, everyRow, n.definitions(0, names))
}

// computeFor works out some of an operator's own columns for some rows. An outer join's padding stays NULL.
func (m *Memory) computeFor(n *node, rows []columnar.Row, names []string) []columnar.Column {
	columns := make([]columnar.Column, len(names))
	for i := range columns {
		columns[i] = columnar.NewColumn(len(rows))
	}
	parts := []*node{n}
	if n.kind == opUnion {
		parts = n.below
	}
	var start columnar.Row
	for arm, part := range parts {
		var places, within []columnar.Row
		end := start + columnar.Row(part.rows)
		for place, row := range rows {
			if row >= start && row < end {
				places, within = append(places, columnar.Row(place)), append(within, row-start)
			}
		}
		for i, column := range m.evaluate(part, selection{rows: within}, n.definitions(arm, names)) {
			columns[i].Put(places, column)
		}
		start = end
	}
	return columns
}

// shared reports whether a Source has all the rows of a table, in the order of their numbers.
func (s *Source) shared() bool { return s.whole && s.table.RowID.SQL != "" }

func (m *Memory) readStored(n *node, names []string) []columnar.Column {
	s := n.source
	if !s.shared() {
		return m.runScript("SELECT "+strings.Join(names, ", ")+" FROM "+n.rel.Name+" ORDER BY "+n.key.SQL, n.rows)
	}
	if m.read[s.table] == nil {
		m.read[s.table] = map[string]columnar.Column{}
		maps.Copy(m.read[s.table], s.table.Read)
	}
	read, wanted := m.read[s.table], n.definitions(0, names)
	rowID := s.table.RowID.SQL
	if _, numbered := read[rowID]; !numbered && slices.Contains(wanted, rowID) { // any numbers tell the rows apart, and these need no scan
		m.check(m.Store.Reserve(columnar.SizeOf(n.rows)))
		read[rowID] = columnar.Sequence(n.rows)
	}
	unread := slices.DeleteFunc(slices.Clone(wanted), func(sql string) bool { _, done := read[sql]; return done })
	if len(unread) > 0 {
		for i, column := range m.scan(s.table, unread, n.rows) {
			read[unread[i]] = column
		}
		m.check(m.Store.Reserve(columnar.SizeOf(n.rows * len(unread))))
	}
	return inOrder(read, wanted)
}

// scan works out expressions for each row of a table.
func (m *Memory) scan(t *Table, expressions []string, rows int) []columnar.Column {
	if !t.Copied {
		columns, err := m.Store.Read(m.ctx, t.SQL, expressions, rows)
		m.check(err)
		return columns
	}
	in := columnar.Input{Rows: rows}
	for _, word := range sqlgen.Words(strings.Join(expressions, " ")) {
		if column, copied := t.Read[word]; copied && !slices.Contains(in.Names, word) {
			in.Names, in.Columns = append(in.Names, word), append(in.Columns, column)
		}
	}
	return m.computeOver(in, expressions)
}

func (m *Memory) computeGroups(n *node, names []string) []columnar.Column {
	input, definitions := n.below[0], n.definitions(0, names)
	if len(n.by) == 0 {
		in := m.input(input, everyRow, definitions...)
		return m.query(selectFrom(in, append(definitions, "count(*)")...), in, 1)[:len(names)]
	}
	results := map[string]columnar.Column{}
	var keys, aggregates []string
	for i, sql := range definitions {
		switch {
		case names[i] == n.key.SQL:
			inputKeys, least := m.leastKeys(n)
			results[sql] = inputKeys.Pick(least)
		case input.has[sql]:
			keys = append(keys, sql)
		default:
			aggregates = append(aggregates, sql)
		}
	}
	for i, column := range m.columns(input, selection{rows: n.groups.First}, keys) {
		results[keys[i]] = column
	}
	if len(aggregates) > 0 {
		members, _ := n.groups.Members()
		in := m.input(input, selection{rows: members}, aggregates...)
		in.Groups = new(columnar.Integers(n.groups.Of).Pick(members))
		for i, column := range m.query(selectFrom(in, aggregates...)+" GROUP BY "+columnar.Group, in, n.rows) {
			results[aggregates[i]] = column
		}
	}
	return inOrder(results, definitions)
}

// leastKeys gives the keys of a group's input, and the row of each group that has the least.
func (m *Memory) leastKeys(n *node) (keys columnar.Column, least []columnar.Row) {
	input := n.below[0]
	keys = m.columns(input, everyRow, []string{input.key.SQL})[0]
	least = slices.Clone(n.groups.First)
	for row, group := range n.groups.Of {
		if m.Store.Compare(&keys, row, int(least[group])) < 0 {
			least[group] = columnar.Row(row)
		}
	}
	return keys, least
}

// computeWindows puts the results back in the order of the input.
func (m *Memory) computeWindows(n *node, names []string) []columnar.Column {
	definitions := n.definitions(0, names)
	in := m.input(n.below[0], everyRow, definitions...)
	sorted := m.query(selectFrom(in, append(definitions, columnar.Position)...), in, n.rows)
	places := sorted[len(names)].Rows()
	columns := make([]columnar.Column, len(names))
	for i := range columns {
		columns[i] = columnar.NewColumn(n.rows)
		columns[i].Put(places, sorted[i])
	}
	return columns
}
