package origin

import (
	"cmp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// origin is the compact form of a facts.Source that the walk uses: it holds no pointers.
type origin struct {
	// column belongs to a scan. If it is negative, the origin is unresolved or a marker.
	column rel.ColID
	// member is the name that was read, if column stands for unknown columns.
	member, path, into, via text
	// at is the first expression that did more than pass the column on.
	at              rel.Span
	kind            facts.Kind
	copy, uncertain bool
}

// unresolved is the column of an origin that stands for something unknown.
const unresolved rel.ColID = -1

// marker is a placeholder among the origins of a value, which is followed only if the value is used.
// It stands for all that decides the rows of a subquery or, if counted, for the tables under count(*).
type marker struct {
	plan    rel.Node
	counted bool
	// group is one more than a position in markerGroups if it stands for other markers, and otherwise 0.
	group int
}

func (w *Walker) pushMarker(m marker) { w.stack = append(w.stack, origin{column: w.markerID(m)}) }

func (w *Walker) markerID(m marker) rel.ColID {
	id, ok := w.markerIDs[m]
	if !ok {
		if w.markerIDs == nil {
			w.markerIDs = map[marker]rel.ColID{}
		}
		w.markers = append(w.markers, m)
		id = unresolved - rel.ColID(len(w.markers))
		w.markerIDs[m] = id
	}
	return id
}

// groupMarkers puts one marker in place of many, in a sorted set. Each read of a routine's variable brings its own, and they pile up from call to call.
func (w *Walker) groupMarkers(set []origin) []origin {
	const most = 32
	if len(set) <= most || set[most].column >= unresolved {
		return set
	}
	count := 0
	for count < len(set) && set[count].column < unresolved {
		count++
	}
	w.markerGroups = append(w.markerGroups, slices.Clone(set[:count]))
	set[count-1] = origin{column: w.markerID(marker{group: len(w.markerGroups)})}
	return set[:copy(set, set[count-1:])]
}

func (w *Walker) marker(id rel.ColID) marker { return w.markers[unresolved-id-1] }

// text is an interned string; 0 is "".
type text int32

type interner struct {
	ids  map[string]text
	list []string
	// outer remembers the result of adding a function to a list of functions.
	outer map[wayStep]text
}

type wayStep struct {
	way      text
	function string
}

func (t *interner) id(s string) text {
	if s == "" {
		return 0
	}
	id, ok := t.ids[s]
	if !ok {
		if t.ids == nil {
			t.ids = map[string]text{}
		}
		t.list = append(t.list, s)
		id = text(len(t.list))
		t.ids[s] = id
	}
	return id
}

func (t *interner) get(id text) string {
	if id == 0 {
		return ""
	}
	return t.list[id-1]
}

func (t *interner) path(id text) keypath.Path { return keypath.Path(t.get(id)) }

func (t *interner) through(way text, function string) text {
	step := wayStep{way: way, function: function}
	id, ok := t.outer[step]
	if !ok {
		if t.outer == nil {
			t.outer = map[wayStep]text{}
		}
		id = t.id(facts.AddFunction(t.get(way), function))
		t.outer[step] = id
	}
	return id
}

func (w *Walker) push(set []origin) { w.stack = append(w.stack, set...) }

// remember takes the origins above start off the stack, as a set.
func (w *Walker) remember(start int) []origin {
	set := w.normalise(w.stack[start:])
	w.stack = w.stack[:start]
	if len(w.arena)+len(set) > cap(w.arena) {
		w.arena = make([]origin, 0, max(len(set), min(2*cap(w.arena), 1<<16), 128))
	}
	from := len(w.arena)
	w.arena = append(w.arena, set...)
	return w.arena[from:len(w.arena):len(w.arena)]
}

// Sets can double at each level of a plan. Past these sizes they are widened to whole columns,
// which loses detail but never a source.
const (
	maxWays     = 8     // lists of functions by which one key arrives
	maxVariants = 4_096 // keys and kinds of one column
)

// normalise sorts origins in place and drops the repeats.
func (w *Walker) normalise(set []origin) []origin {
	if len(set) < 2 {
		return set
	}
	set = w.groupMarkers(sorted(set))
	if len(set) <= maxWays {
		return set
	}
	sameKey := func(a, b origin) bool { a.via, b.via = 0, 0; return compare(a, b) == 0 }
	sameColumn := func(a, b origin) bool { return a.column == b.column && a.member == b.member }
	if merged, blurred := eachRun(set, maxWays, sameKey, w.keepCommonFunctions), eachRun(set, maxVariants, sameColumn, widen); merged || blurred {
		return sorted(set)
	}
	return set
}

func sorted(set []origin) []origin {
	slices.SortFunc(set, func(a, b origin) int {
		if c := compare(a, b); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.at.Start, b.at.Start), cmp.Compare(a.at.End, b.at.End))
	})
	return slices.CompactFunc(set, func(a, b origin) bool { return compare(a, b) == 0 })
}

func compare(a, b origin) int {
	if a.column != b.column {
		return int(a.column - b.column)
	}
	return cmp.Or(int(a.member-b.member), int(a.path-b.path), int(a.into-b.into), a.flags()-b.flags(), int(a.via-b.via))
}

func (o origin) flags() int {
	flags := int(o.kind) << 2
	if o.copy {
		flags |= 1
	}
	if o.uncertain {
		flags |= 2
	}
	return flags
}

// eachRun calls change on each run of like origins that is longer than limit, and reports whether there was one.
func eachRun(set []origin, limit int, alike func(a, b origin) bool, change func([]origin)) (found bool) {
	for i := 0; i+limit < len(set); i++ {
		if !alike(set[i], set[i+limit]) {
			continue
		}
		end := i + limit
		for end < len(set) && alike(set[i], set[end]) {
			end++
		}
		change(set[i:end])
		i, found = end-1, true
	}
	return found
}

// keepCommonFunctions gives each origin only the functions that all of them pass through.
func (w *Walker) keepCommonFunctions(run []origin) {
	common := facts.Functions(w.texts.get(run[0].via))
	for _, o := range run[1:] {
		own := facts.Functions(w.texts.get(o.via))
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(own, name) })
	}
	var via text
	for _, name := range common {
		via = w.texts.through(via, name)
	}
	for i := range run {
		run[i].via = via
	}
}

// widen makes origins stand for their whole columns.
func widen(run []origin) {
	for i := range run {
		o := &run[i]
		o.path, o.into, o.via, o.copy = 0, 0, 0, false
	}
}
