package function

import (
	"slices"
	"strings"
)

// Unknown stands for every function that the catalogue lacks.
var Unknown = &Def{}

// byName has each Def under its name and its aliases.
var byName = make(map[string]*Def, 512)

// define adds an entry to the catalogue. names are its canonical name and then its aliases.
func define(names string, def Def) *Def {
	list := strings.Fields(names)
	def.Name, def.Aliases = list[0], list[1:]
	for _, name := range list {
		if byName[name] != nil {
			panic("function: " + name + " is defined twice")
		}
		byName[name] = &def
	}
	return &def
}

// defineEach adds several functions of which the same is known.
func defineEach(names string, def Def) {
	for name := range strings.FieldsSeq(names) {
		define(name, def)
	}
}

// Named returns the entry with a name or an alias, or Unknown. It is for names that
// no dialect has a say in, such as those in a stored graph; a call needs Resolve.
func Named(name string) *Def {
	if def := byName[name]; def != nil {
		return def
	}
	return Unknown
}

// NamesWith lists the names and aliases of the functions that have a trait, sorted.
func NamesWith(trait Traits) []string {
	var names []string
	for name, def := range byName {
		if def.Has(trait) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Overlay has the names to which a dialect gives a meaning of its own. The first Meaning that fits a call holds.
type Overlay map[string][]Meaning

// Meaning is what a name stands for. BigQuery's date_diff(end, start, unit) is
//
//	Meaning{Arguments: 3, Is: TimestampDiff, Order: []int{2, 1, 0}}
type Meaning struct {
	// Arguments is how many a call must have. With 0, any number will do.
	Arguments int
	Is        *Def
	// Order has, for each argument of Is, the place at which it is written. It is nil if they agree.
	Order []int
}

// overloads are the names whose meaning, unless a dialect says otherwise, depends on the number of arguments.
var overloads = Overlay{
	"date_add":  {{Arguments: 3, Is: TimestampAdd}},
	"dateadd":   {{Arguments: 3, Is: TimestampAdd}},
	"datediff":  {{Arguments: 3, Is: TimestampDiff}},
	"date_diff": {{Arguments: 3, Is: TimestampDiff}},
}

// Resolve finds what a call with count arguments means in the overlay's dialect. The overlay may be nil.
func (o Overlay) Resolve(name string, count int) Meaning {
	if meaning, found := o.find(name, count); found {
		return meaning
	}
	if meaning, found := overloads.find(name, count); found {
		return meaning
	}
	def := Named(name)
	if def.Has(Internal) {
		def = Unknown
	}
	return Meaning{Is: def}
}

func (o Overlay) find(name string, count int) (Meaning, bool) {
	for _, meaning := range o[name] {
		if meaning.Arguments == count || meaning.Arguments == 0 {
			return meaning, true
		}
	}
	return Meaning{}, false
}
