package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/internal/gate/usage"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// routine is a statement that defines or drops a routine, with its file.
type routine struct {
	usage.Routine
	file string
	// isNew is true if the file had no such statement at the base.
	isNew bool
}

func (r routine) place() Place { return placeOf(r.file, r.Place) }

// findBrokenCalls finds the calls of a routine that is gone, or that now takes another number of arguments.
func (c *comparison) findBrokenCalls() (list []fault) {
	names := c.changedRoutines()
	if len(names) == 0 {
		return nil
	}
	var files []string
	for _, file := range slices.Sorted(maps.Keys(c.head.checksums)) {
		for word := range c.head.words.Get(file) {
			if names[word] {
				files = append(files, file)
				break
			}
		}
	}
	base, head := map[string][]routine{}, map[string][]routine{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, c.files)))) {
		was := file
		if _, moved := slices.BinarySearch(c.moved, file); moved {
			was = c.baseName(file)
		}
		for _, r := range c.base.outline(was).routines {
			base[r.Name] = append(base[r.Name], routine{Routine: r, file: was})
		}
		for _, r := range c.head.outline(file).routines {
			head[r.Name] = append(head[r.Name], routine{Routine: r, file: file, isNew: !hasSignature(c.base.outline(c.baseName(file)).routines, r)})
		}
	}
	for _, file := range files {
		for _, call := range usage.Calls(c.head.scripts.Get(file)) {
			if names[bareName(call.Written)] && !c.callerIsGone(file, call, head[call.Within]) {
				list = append(list, c.judgeCall(file, call, base[call.Name], head[call.Name])...)
			}
		}
	}
	return list
}

func hasSignature(list []usage.Routine, r usage.Routine) bool {
	return slices.ContainsFunc(list, func(other usage.Routine) bool { return other.Signature == r.Signature })
}

// changedRoutines gives the bare names of the routines that a file defines or drops otherwise than it did.
func (c *comparison) changedRoutines() map[string]bool {
	names := map[string]bool{}
	for _, file := range c.files {
		was, now := c.base.outline(file).routines, c.head.outline(file).routines
		for _, r := range slices.Concat(was, now) {
			if !hasSignature(was, r) || !hasSignature(now, r) {
				names[r.Bare] = true
			}
		}
	}
	return names
}

// callerIsGone reports whether a call stands in a view or a routine that the change drops too.
func (c *comparison) callerIsGone(file string, call usage.Call, within []routine) bool {
	if w := writeAt(c.head.graph.Facts(file), call.Start); w.Kind == rel.WriteView {
		return c.newDrop(w.Target).File != ""
	}
	_, drop := inForce(within, "", 0)
	return drop != nil
}

// inForce gives the definitions that a call at an offset of a file may run, or else the new DROP that ends them.
// What the caller's own file has done by then holds. Among other files, what the change adds is taken to run last.
func inForce(all []routine, file string, offset int32) (definitions []routine, drop *routine) {
	byFile := map[string][]routine{}
	for _, r := range all {
		if r.file == file && r.Start > offset && (r.Dropped || r.Temporary) || r.file != file && r.Temporary {
			continue
		}
		if r.Dropped && r.Overloads && !r.isNew {
			continue // it may be of another overload
		}
		if r.Dropped || !r.Overloads && (r.file != file || r.Start <= offset) {
			byFile[r.file] = nil
		}
		byFile[r.file] = append(byFile[r.file], r)
	}
	var left []routine
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		left = append(left, byFile[name]...)
	}
	if own := byFile[file]; len(own) > 0 && !own[0].Dropped && !own[0].Overloads && own[0].Start <= offset {
		return own, nil
	}
	definitions = slices.DeleteFunc(slices.Clone(left), func(r routine) bool { return r.Dropped })
	added := slices.DeleteFunc(slices.Clone(definitions), func(r routine) bool { return !r.isNew })
	for _, r := range left {
		remade := slices.ContainsFunc(definitions, func(d routine) bool { return d.file == r.file })
		if r.Dropped && r.isNew && !remade && len(added) == 0 {
			return definitions, &r
		}
	}
	if len(added) > 0 && !added[0].Overloads {
		return added, nil
	}
	return definitions, nil
}

func (c *comparison) judgeCall(file string, call usage.Call, base, head []routine) []fault {
	accepts := func(r routine) bool { return !r.Dropped && r.Least <= call.Arguments && call.Arguments <= r.Most }
	victim, who := placeOf(file, call.Place), subject(writeAt(c.head.graph.Facts(file), call.Start).Target)
	f := fault{key: "call of " + call.Name + " for " + who, victim: victim, unsure: call.AlongPath}
	f.message = fmt.Sprintf("%s is gone, but %s still calls it at %s", call.Written, who, victim)
	definitions, drop := inForce(head, file, call.Start)
	worked := slices.IndexFunc(base, func(r routine) bool { return accepts(r) && (!r.Temporary || r.file == c.baseName(file)) })
	switch {
	case drop != nil:
		f.at, f.unsure = drop.place(), f.unsure || drop.Overloads && len(definitions) > 1
	case worked < 0 || slices.ContainsFunc(definitions, accepts):
		return nil
	case len(definitions) == 0:
		// Another file may make a temporary function for the same connection.
		f.at, f.unsure = c.whereWas(base[worked].place()), f.unsure || slices.ContainsFunc(head, accepts)
	default:
		now := definitions[0]
		takes := report.Count(now.Most, "argument")
		if now.Least < now.Most {
			takes = fmt.Sprintf("%d to %s", now.Least, strings.TrimSuffix(takes, "s")+"s")
		}
		f.at, _ = c.onChange(now.place())
		f.message = fmt.Sprintf("%s now takes %s, but %s passes %d at %s", call.Written, takes, who, call.Arguments, victim)
	}
	return []fault{f}
}
