package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/usage"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// findChangedShapes finds the readers that depend on a type, a key or a partition pattern which has changed.
func (c *comparison) findChangedShapes() []fault {
	retyped := c.retypedTables()
	return slices.Concat(c.mistypedUses(retyped), c.retypedExports(retyped), c.lostKeys(retyped), c.repatternedReads(), c.changedSeparators())
}

// retypedTables lists the tables with a column of another type, and those that take their types from such a one.
func (c *comparison) retypedTables() (tables []string) {
	search := graph.NewSearch(c.tables...)
	for name := range search.Nodes {
		if len(c.retypedColumns(name)) == 0 {
			continue
		}
		tables = append(tables, name)
		for _, w := range c.head.graph.Readers(name) {
			search.Add(w.Target)
		}
	}
	return tables
}

type retyped struct {
	column   string
	was, now *ast.Type
}

func (c *comparison) retypedColumns(table string) (list []retyped) {
	base, head := c.base.graph.Lookup(table), c.head.graph.Lookup(table)
	if base == nil || head == nil || catalog.SameColumns(base, head) {
		return nil
	}
	types := columnTypes(base)
	for _, column := range head.Columns {
		if was := types[column.Name]; was != nil && was.String() != column.Type.String() {
			list = append(list, retyped{column: column.Name, was: was, now: column.Type})
		}
	}
	return list
}

func columnTypes(t *catalog.Table) map[string]*ast.Type {
	types := make(map[string]*ast.Type, len(t.Columns))
	for _, column := range t.Columns {
		types[column.Name] = column.Type
	}
	return types
}

// mistypedUses compares what each job does with its values, in the changed files and in those that use a retyped table.
func (c *comparison) mistypedUses(retyped []string) (list []fault) {
	files := slices.Clone(c.files)
	for _, table := range retyped {
		files = append(files, c.head.graph.Mentioning(table, facts.Reads|facts.Writes)...)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	c.outlineFiles(files)
	for _, file := range files {
		old := c.base.outline(c.baseName(file)).Uses
		changed := usage.Differing(old, c.head.outline(file).Uses)
		before := make(map[usage.Role][]usage.Use, len(changed))
		for _, use := range changed {
			before[use.Role] = nil
		}
		for _, use := range old {
			if alike, isWanted := before[use.Role]; isWanted {
				before[use.Role] = append(alike, use)
			}
		}
		for _, now := range changed {
			was, harm := leastHarm(before[now.Role], now)
			if harm != usage.Harmless {
				delete(before, now.Role) // once is enough
				list = append(list, c.mistyped(file, was, now, harm))
			}
		}
	}
	return list
}

// leastHarm compares a use with the one, of several alike at the base, that it is nearest to.
func leastHarm(before []usage.Use, now usage.Use) (nearest usage.Use, least usage.Harm) {
	for i, was := range before {
		if harm := usage.Compare(was, now); i == 0 || harm < least {
			nearest, least = was, harm
		}
		if least == usage.Harmless {
			break
		}
	}
	return nearest, least
}

func (c *comparison) mistyped(file string, was, now usage.Use, harm usage.Harm) fault {
	victim := placeOf(file, now.Place)
	w := writeAt(c.head.graph.Facts(file), now.Start)
	tables := append(tablesOf(w), w.Target)
	column, _, _ := strings.Cut(strings.ReplaceAll(now.Value, "[", "."), ".")
	at, found := c.editUpstream(tables, func(change *Change) bool { return change.Change == Redefined && change.node.Column == column })
	if !found {
		at = c.blame(victim, tables...)
	}
	f := fault{key: fmt.Sprint("type ", now.Role), at: at, victim: victim, unsure: harm != usage.Certain}
	switch {
	case now.Demand == usage.Stored && was.Other.String() != now.Other.String():
		f.message = fmt.Sprintf("%s.%s was %s and is now %s, but its job still gives it %s at %s", now.Target, now.Value, was.Other, now.Other, describeType(now.Type), victim)
	case now.Demand == usage.Stored:
		f.message = fmt.Sprintf("%s.%s is %s, but its job now gives it %s at %s", now.Target, now.Value, now.Other, describeType(now.Type), victim)
	case was.Type.String() == now.Type.String():
		f.message = fmt.Sprintf("%s is %s, but %s %s at %s, and that is now %s", now.Value, now.Type, subject(now.Target), now.How, victim, now.Other)
	default:
		f.message = fmt.Sprintf("%s was %s and is now %s, but %s still %s at %s", now.Value, describeType(was.Type), describeType(now.Type), subject(now.Target), now.How, victim)
	}
	return f
}

func describeType(t *ast.Type) string { return cmp.Or(t.String(), "a value of unknown type") }

// retypedExports finds the columns of another type whose readers are outside the repository.
func (c *comparison) retypedExports(retyped []string) (list []fault) {
	for _, table := range retyped {
		exported, ok := c.exportOf(table)
		if !ok {
			continue
		}
		for _, r := range c.retypedColumns(table) {
			if n := (graph.Node{Table: table, Column: r.column}); usage.Differs(r.was, r.now) {
				at, _ := c.declarationChange(n)
				message := fmt.Sprintf("%s was %s and is now %s, but ttl.exported says that it is read from outside, at %s", n, r.was, r.now, exported)
				list = append(list, fault{key: "exported type " + n.String(), at: at, victim: exported, message: message, unsure: true})
			}
		}
	}
	return list
}
