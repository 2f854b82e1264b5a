package taint

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

// read returns the Read of a node, and whether this is the first pass over it.
func (f *follower) read(n rel.Node, table *catalog.Table, syntax *ast.Table) (read *Read, first bool) {
	read = f.reads[n]
	if read != nil {
		return read, false
	}
	read = &Read{At: f.place(n.Range()), Table: table, Syntax: syntax, Within: f.view, Cols: rel.Outputs(n), Protection: f.Role.Of(table)}
	f.reads[n], f.Reads = read, append(f.Reads, read)
	return read, true
}

func (f *follower) addSource(read *Read, id rel.ColID, column string, rule policy.Rule) {
	s := &Source{Read: read, Column: column, Rule: rule, textual: holdsText(f.statement.Columns[id].Type, rule.Path)}
	if rule.Entry != nil {
		s.Mask = rule.Mask(f.statement.Columns[id].Type)
	}
	read.Sources = append(read.Sources, s)
	f.define(id, Marks{{Source: s, At: rule.Path}})
}

// holdsText reports whether what lies at a path within a type is text.
func holdsText(of *ast.Type, path keypath.Path) bool {
	for path != "" && of.Complex() {
		var step keypath.Path
		step, path = path.Cut()
		if of.Is("struct") {
			name, _ := step.Name()
			of, _ = of.Field(name)
		} else {
			of = of.Element
		}
	}
	return policy.Textual(of) || of == nil && path != ""
}

func (f *follower) scan(n *rel.TableScan) {
	read, first := f.read(n, n.Table, n.Syntax)
	if !first {
		return
	}
	read.Routine = n.Routine
	filled, rewritten := f.Filled(n.Table), n.Routine != nil && f.Rewritten(n.Syntax, n.Table)
	if rewritten {
		read.Protection = &policy.Protection{}
	}
	for _, id := range n.Cols {
		f.define(id, nil)
		column := f.statement.Columns[id]
		if column.Rest && len(f.Role.Entries) > 0 && !n.Table.Temporary && !rewritten {
			f.addSource(read, id, catalog.Rest, policy.Rule{})
			continue
		}
		for _, rule := range read.Protection.On(n.Table, column.Name) {
			if !column.Rest && (!filled || !rule.Inherited()) {
				f.addSource(read, id, column.Name, rule)
			}
		}
	}
}

func (f *follower) reference(n *rel.CTERef) {
	def := n.Def
	// A variable was filled by an earlier statement too.
	lookInto := n.Syntax != nil || def.InRoutine
	rewritten := n.Routine != nil && f.Rewritten(n.Syntax, def.View)
	if def.View != nil {
		lookInto = !f.Filled(def.View) && !rewritten
	}
	f.early = f.early || n.Self
	if lookInto && !f.entered[def] {
		f.entered[def] = true
		view, viewAt := f.view, f.viewAt
		if def.View != nil {
			f.view, f.viewAt = def, f.place(n.Span)
		}
		f.node(def.Input)
		f.view, f.viewAt = view, viewAt
	}
	for i, id := range n.Cols {
		f.define(id, nil)
		if lookInto && i < len(def.Cols) {
			f.define(id, f.column(def.Cols[i]))
		}
	}
	if def.View == nil || rewritten {
		return
	}
	if read, first := f.read(n, def.View, n.Syntax); first {
		read.Routine = n.Routine
		if lookInto {
			read.View = def
		}
		f.viewRules(read, !lookInto)
	}
}

// viewRules adds the rules on a view's own columns that the masks beneath it do not already meet.
func (f *follower) viewRules(read *Read, filled bool) {
	if len(read.Protection.Rules) == 0 {
		return
	}
	for i, id := range read.Cols {
		name, beneath := f.statement.Columns[id].Name, f.Columns[id]
		if !read.Table.Open && i < len(read.Table.Columns) {
			name = read.Table.Columns[i].Name
		}
		for _, rule := range read.Protection.On(read.Table, name) {
			switch {
			case rule.Inherited() && (filled || slices.ContainsFunc(beneath, func(m Mark) bool { return m.Source.Rule.Entry == rule.Entry })):
			case len(beneath) > 0 && beneath.plain() && !slices.ContainsFunc(beneath, func(m Mark) bool { return m.At != rule.Path || m.Source.Rule.Entry == nil }):
				for _, m := range beneath { // one value gets one mask, the stricter
					m.Source.Mask = m.Source.Mask.Stricter(rule.Entry.Mask)
				}
			default:
				f.addSource(read, id, name, rule)
			}
		}
	}
}
