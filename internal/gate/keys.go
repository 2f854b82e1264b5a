package gate

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/gate/signature"
	"github.com/bloodline-sql/bloodline/internal/gate/usage"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// lostKey is a key that a column used to hold, or to hold with another type.
type lostKey struct {
	graph.Node
	at Place
	// unsure is true if a value of unknown shape, or another job, may still supply it.
	unsure bool
	// retyped says how its value has changed, if the key itself is still there.
	retyped string
}

// lostKeys finds the readers of a JSON or map key that is no longer written. They get NULL, and no engine complains.
func (c *comparison) lostKeys(retyped []string) (list []fault) {
	seen := map[Place]bool{}
	for _, lost := range append(c.undeclaredFields(retyped), c.unwrittenKeys(slices.Concat(c.pairs, c.unchangedReaders(retyped)))...) {
		copies := c.copiesOf(lost.Node)
		for _, holder := range slices.SortedFunc(maps.Keys(copies.Depths), graph.Node.Compare) {
			for _, w := range c.head.graph.Readers(holder.Table) {
				read := findSource(w.Write, func(s *facts.Source) bool { return namesKey(s, holder) })
				isSpelledOut := read == nil
				if isSpelledOut {
					read = c.head.readByText(w, holder)
				}
				if read == nil || seen[placeOf(w.File, read.Place)] {
					continue
				}
				victim := placeOf(w.File, read.Place)
				seen[victim] = true
				f := c.lostKeyFault(lost, copies.Path(holder), w.Target, victim)
				if isSpelledOut {
					f.doubt("it reads the whole value, and has the key in a string")
				}
				if _, edited := c.onChange(victim); edited && fallsBack(w.Write, read) {
					f.doubt("it also reads another key in its place")
				}
				list = append(list, f)
			}
		}
	}
	return list
}

// readByText finds where a write reads the whole column of a key, if one of its strings names that key, as in doc @> '{"city": "Oslo"}'.
func (s *side) readByText(w graph.Write, key graph.Node) *facts.Source {
	whole := findSource(w.Write, func(read *facts.Source) bool {
		return read.Table == key.Table && read.Column == key.Column && read.Path == ""
	})
	if whole == nil || !s.hasInString(w.File, w.Span, key.Path) {
		return nil
	}
	return whole
}

// hasInString reports whether a string in some part of a file has the last name of a key.
func (s *side) hasInString(file string, span source.Span, key keypath.Path) bool {
	name := strings.ToLower(strings.Trim(string(lastOf(key)), `.[]'"`))
	return name != "" && slices.ContainsFunc(closedPiece.FindAllString(s.texts.Get(file).Slice(span), -1), func(piece string) bool {
		return piece[0] == '\'' && hasWord(piece, name)
	})
}

func lastOf(key keypath.Path) (last keypath.Path) {
	for rest := key; rest != ""; {
		last, rest = rest.Cut()
	}
	return last
}

// fallsBack reports whether a write takes the first of two keys of a column that has a value, as one does that reads old rows and new.
func fallsBack(w *facts.Write, read *facts.Source) bool {
	isChoice := func(s *facts.Source) bool {
		return slices.ContainsFunc(facts.Functions(s.Via), func(name string) bool { return function.Named(name).Role(1, 2) == function.Passed })
	}
	return isChoice(read) && findSource(w, func(s *facts.Source) bool {
		return s.Table == read.Table && s.Column == read.Column && s.Path != read.Path && isChoice(s)
	}) != nil
}

// copiesOf finds the columns to which a key is copied along with the value around it.
func (c *comparison) copiesOf(key graph.Node) graph.Reach {
	keepsKey := func(s graph.Step) bool { return s.Copy && s.To.Path != "" }
	return c.head.graph.Reach([]graph.Node{key}, graph.Walk{Down: true, Filter: keepsKey})
}

func (c *comparison) lostKeyFault(lost lostKey, copies []graph.Node, target string, victim Place) fault {
	f := fault{key: "key " + lost.String() + " for " + target, at: lost.at, victim: victim, unsure: lost.unsure}
	var names []string
	for _, n := range copies[1:] {
		names = append(names, n.Table+"."+n.Column)
		f.unsure = f.unsure || len(c.head.graph.Writers(n.Table)) > 1 || catalog.Unresolved(n.Table)
	}
	verb := "is no longer written"
	if f.unsure {
		verb = "may no longer be written"
	}
	f.message = fmt.Sprintf("%s %s, but %s still reads it at %s", lost, cmp.Or(lost.retyped, verb), subject(target), victim)
	if len(names) > 0 {
		f.message += ", by way of " + strings.Join(names, " → ")
	}
	return f
}

// namesKey reports whether a source reads a key, or one below it, by name.
func namesKey(s *facts.Source, key graph.Node) bool {
	if s.Table != key.Table || s.Column != key.Column {
		return false
	}
	_, unread, overlaps := keypath.Overlap(s.Path, key.Path)
	return overlaps && unread == "" && strings.Contains(string(s.Path), string(lastOf(key.Path)))
}

// unchangedReaders pairs the writes of the files that read some tables, and whose facts have not changed.
func (c *comparison) unchangedReaders(tables []string) (pairs []pair) {
	seen := map[string]bool{}
	for _, table := range tables {
		for _, file := range c.head.graph.Mentioning(table, facts.Reads) {
			if seen[file] || c.isChanged(file) {
				continue
			}
			seen[file] = true
			was, now := c.base.outline(c.baseName(file)).writes, c.head.outline(file).writes
			for i := range min(len(was), len(now)) {
				pairs = append(pairs, pair{target: now[i].Target, base: was[i], head: now[i]})
			}
		}
	}
	return pairs
}

// unwrittenKeys lists the keys that a job built into a column, and builds no more, or with another type.
func (c *comparison) unwrittenKeys(pairs []pair) (list []lostKey) {
	for _, p := range pairs {
		if p.base == nil || p.head == nil {
			continue
		}
		hasShapes := slices.ContainsFunc(p.base.signed, hasShape) || slices.ContainsFunc(p.head.signed, hasShape)
		for i, column := range p.head.Columns {
			n, was, now := graph.Node{Table: p.target, Column: column.Name}, p.base.column(column.Name).values, p.head.signed[i].values
			var keys []lostKey
			if hasShapes {
				keys = append(c.keysLost(n, shapeOf(was), shapeOf(now)), keysLostInAnArm(n, was, now)...)
			}
			if keys == nil && len(was) == 1 && len(now) == 1 && was[0].Texts != now[0].Texts {
				keys = c.keysLostFromText(n, p)
			}
			for _, lost := range keys {
				lost.at = c.blame(placeOf(p.head.file, column.Place), tablesOf(p.head.Write)...)
				lost.unsure = lost.unsure || len(c.head.graph.Writers(p.target)) > 1
				list = append(list, lost)
			}
		}
	}
	return list
}

// keysLostInAnArm lists those that one arm of a union no longer builds, whatever the others do.
func keysLostInAnArm(column graph.Node, was, now []signature.Value) (list []lostKey) {
	if len(was) != len(now) || len(was) < 2 {
		return nil
	}
	for _, arm := range was {
		for _, key := range arm.Shape.Keys {
			builders := func(arms []signature.Value) int {
				return len(slices.DeleteFunc(slices.Clone(arms), func(v signature.Value) bool { return v.Shape.Lacks(key.Path) }))
			}
			if builders(now) < builders(was) {
				list = append(list, lostKey{Node: graph.Node{Table: column.Table, Column: column.Column, Path: key.Path}, unsure: true})
			}
		}
	}
	return list
}

// keysLostFromText is for a value that is put together as text, as by concat('city:', city). Only its readers know its keys.
func (c *comparison) keysLostFromText(column graph.Node, p pair) (list []lostKey) {
	for _, key := range c.keysRead(column) {
		if c.base.hasInString(p.base.file, p.base.Span, key) && !c.head.hasInString(p.head.file, p.head.Span, key) {
			list = append(list, lostKey{Node: graph.Node{Table: column.Table, Column: column.Column, Path: key}, unsure: true})
		}
	}
	return list
}

// keysLost compares two shapes of a column.
func (c *comparison) keysLost(column graph.Node, was, now signature.Shape) (list []lostKey) {
	at := func(key keypath.Path) graph.Node {
		return graph.Node{Table: column.Table, Column: column.Column, Path: key}
	}
	for _, key := range was.Lost(now) {
		list = append(list, lostKey{Node: at(key), unsure: now.MayHave(key)})
	}
	types := now.Types()
	for _, key := range was.Keys {
		if after, kept := types[key.Path]; kept && usage.DiffersInJSON(key.Type, after) && !slices.Contains(now.Keys, key) {
			retyped := fmt.Sprintf("was %s and is now %s", key.Type, cmp.Or(after, "a value of unknown type"))
			list = append(list, lostKey{Node: at(key.Path), unsure: true, retyped: retyped})
		}
	}
	if now.IsUnknown() || reflect.DeepEqual(was, now) {
		return list
	}
	// Of a value that was passed on whole, only its readers know the keys.
	for _, key := range c.keysRead(column) {
		if was.MayHave(key) && now.Lacks(key) {
			list = append(list, lostKey{Node: at(key), unsure: !now.Removes(key)})
		}
	}
	return list
}

// wholeCopiesOf finds the columns to which a column is copied as it is.
func (c *comparison) wholeCopiesOf(column graph.Node) graph.Reach {
	isWhole := func(s graph.Step) bool { return s.Copy && s.Read == "" && s.To.Path == "" }
	return c.head.graph.Reach([]graph.Node{column}, graph.Walk{Down: true, Filter: isWhole})
}

// keysRead lists the keys that are read from a column, or from a copy of it.
func (c *comparison) keysRead(column graph.Node) (keys []keypath.Path) {
	for holder := range c.wholeCopiesOf(column).Depths {
		for _, w := range c.head.graph.Readers(holder.Table) {
			findSource(w.Write, func(s *facts.Source) bool {
				if s.Table == holder.Table && s.Column == holder.Column && s.Path.Shown() != "" {
					keys = append(keys, s.Path.Shown())
				}
				return false
			})
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func hasShape(c signedColumn) bool {
	return slices.ContainsFunc(c.values, func(v signature.Value) bool { return len(v.Shape.Keys) > 0 || !v.Shape.IsUnknown() })
}

func shapeOf(values []signature.Value) (shape signature.Shape) {
	for _, value := range values {
		shape.Add("", value.Shape)
	}
	return shape
}

// undeclaredFields lists the fields that a struct column has lost. The binder reports those who read
// the field itself, but not those who read it from JSON that was made of the struct.
func (c *comparison) undeclaredFields(retyped []string) (list []lostKey) {
	for _, table := range retyped {
		for _, r := range c.retypedColumns(table) {
			if !r.now.Complex() {
				continue
			}
			now := signature.ShapeOfType(r.now)
			for _, key := range signature.ShapeOfType(r.was).Lost(now) {
				n := graph.Node{Table: table, Column: r.column}
				at, _ := c.declarationChange(n)
				n.Path = key
				for _, serialised := range c.asJSON(n) {
					list = append(list, lostKey{Node: serialised, at: at, unsure: now.MayHave(key) || len(c.head.graph.Writers(serialised.Table)) > 1})
				}
			}
		}
	}
	return list
}

// asJSON lists the JSON keys that to_json makes of a struct's field, or of a copy of it.
func (c *comparison) asJSON(field graph.Node) (keys []graph.Node) {
	for _, holder := range slices.SortedFunc(maps.Keys(c.copiesOf(field).Depths), graph.Node.Compare) {
		for _, step := range c.head.graph.Downstream(holder, graph.Origin) {
			via := facts.Functions(step.Via)
			_, below, _ := keypath.Overlap(step.Read, holder.Path)
			if below != "" && len(via) > 0 && function.Named(via[len(via)-1]).Key == function.Serialise {
				keys = append(keys, graph.Node{Table: step.To.Table, Column: step.To.Column, Path: step.Into + below})
			}
		}
	}
	return keys
}
