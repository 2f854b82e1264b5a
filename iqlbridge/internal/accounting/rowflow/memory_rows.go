package rowflow

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/iqlbridge/internal/columnar"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// node is the rows of one operator, in a Memory.
type node struct {
	*op
	rows int
	// below holds the nodes of the inputs. from gives the row of each that a row has the columns of.
	below []*node
	from  []selection
	// has is the set of the columns, and held those of its own that have been worked out for every row.
	has  map[string]bool
	held map[string]columnar.Column
	// asked is the set of the columns that have been worked out for only some rows.
	asked map[string]bool

	// A select has the input's rows for which its test is false, and NULL.
	falses, nulls []columnar.Row
	// A group has the classes of its input's rows.
	groups *columnar.Classes
}

// node finds an operator's rows, once.
func (m *Memory) node(o *op) *node {
	if o.untraced != nil {
		o = o.untraced
	}
	if n := m.nodes[o]; n != nil {
		return n
	}
	n := &node{op: o, has: map[string]bool{}, held: map[string]columnar.Column{}, asked: map[string]bool{}}
	for _, name := range o.rel.Columns() {
		n.has[name] = true
	}
	for _, input := range o.inputs {
		n.below = append(n.below, m.node(input))
	}
	switch o.kind {
	case opLeaf:
		m.findStored(n)
	case opMap, opWindow:
		n.rows, n.from = n.below[0].rows, []selection{everyRow}
	case opSelect:
		m.findSelected(n)
	case opJoin:
		m.findPairs(n)
	case opGroup:
		m.findGroups(n)
	case opUnion:
		for _, arm := range n.below {
			n.rows += arm.rows
		}
		m.reserveRows(n.rows) // for their fates
	case opExplode:
		m.findElements(n)
	}
	m.nodes[o] = n
	return n
}

// findStored counts the rows of a table. Rows that have no number would not come in the same order twice, so all their columns are read at once.
func (m *Memory) findStored(n *node) {
	if s := n.source; s != nil && s.table.RowID.SQL != "" {
		n.rows = s.table.Rows
		if n.rows == 0 && !s.table.Copied || !s.whole {
			n.rows = int(m.runScript("SELECT count(*) FROM "+s.Rows.Name, 1)[0].Int(0))
		}
		m.reserveRows(n.rows) // for their fates
		return
	}
	names := slices.DeleteFunc(n.rel.Columns(), func(name string) bool { return m.flow.Program.RefusalOf(name) != nil })
	columns := m.runScript("SELECT "+strings.Join(names, ", ")+" FROM "+n.rel.Name, 0)
	n.rows = columns[0].Len()
	m.hold(n, names, columns)
}

// runScript runs a query over the flow's own relations.
func (m *Memory) runScript(query string, expected int) []columnar.Column {
	script := m.flow.Program.Script(sqlgen.Query{SQL: query})
	for _, statement := range script.Setup {
		m.query(statement, columnar.Input{}, 0)
	}
	columns := m.query(script.Queries[0], columnar.Input{}, expected)
	for _, name := range script.Temporaries {
		m.query("DROP TABLE temp."+name, columnar.Input{}, 0)
	}
	return columns
}

func (m *Memory) findSelected(n *node) {
	fails := m.evaluate(n.below[0], everyRow, []string{"NOT (" + n.test + ")"})[0]
	var kept []columnar.Row
	for row, kind := range fails.Kinds {
		switch {
		case kind == columnar.Null:
			n.nulls = append(n.nulls, columnar.Row(row))
		case fails.Int(row) == 1:
			n.falses = append(n.falses, columnar.Row(row))
		default:
			kept = append(kept, columnar.Row(row))
		}
	}
	m.reserveRows(fails.Len())
	n.rows, n.from = len(kept), []selection{{rows: kept}}
}

func (m *Memory) findGroups(n *node) {
	input := n.below[0]
	m.reserveRows(2 * input.rows)
	n.groups = m.Store.Classify(input.rows, m.comparable(input, n.by)...)
	n.rows = len(n.groups.First)
	if len(n.by) == 0 { // there is a row even without input
		n.rows = 1
	}
}

func (m *Memory) comparable(n *node, names []string) []columnar.Column {
	columns := m.evaluate(n, everyRow, names)
	for i, column := range columns {
		columns[i] = column.Comparable()
	}
	return columns
}

func (m *Memory) findElements(n *node) {
	input := n.below[0]
	names, items := []string{}, []string{columnar.Position}
	for _, item := range n.elements.Items {
		names, items = append(names, item.Name), append(items, item.SQL)
	}
	in := m.input(input, everyRow, n.elements.From)
	query := "WITH " + input.rel.Name + " AS (" + in.Select() + ") SELECT " + strings.Join(items, ", ") + " FROM " + n.elements.From
	columns := m.query(query, in, in.Rows)
	n.rows, n.from = columns[0].Len(), []selection{{rows: columns[0].Rows()}}
	m.reserveRows(n.rows)
	m.hold(n, names, columns[1:])
}

// selectFrom is a query that gives some expressions for each row of an input.
func selectFrom(in columnar.Input, expressions ...string) string {
	return "SELECT " + strings.Join(expressions, ", ") + " FROM (" + in.Select() + ")"
}
