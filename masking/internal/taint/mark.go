package taint

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Form says how much of a protected value's shape is left in a value.
type Form uint8

// The forms, from the most that may be shown to the least.
const (
	// Copy is the value itself.
	Copy Form = iota
	// Reshaped is text whose length depends on no more than the lengths of protected values.
	Reshaped
	// Opaque is anything else: even its length, or whether it is NULL, may tell.
	Opaque
)

// Mark says that a value holds something of a source.
type Mark struct {
	Source *Source
	// At is where in the value that lies; "" is all of it.
	At   keypath.Path
	Form Form
	// Mixed is true if other rows may hold values from elsewhere.
	Mixed bool
	// Parsed is true if At is a field of the struct that from_json made, and no longer a key of the stored text.
	Parsed bool
}

// Marks is a set. It is never changed once made.
type Marks []Mark

// A value that nests itself can have ever more marks, each ever deeper. Past these limits it is opaque.
const (
	maxMarksOfSource = 32
	maxPathLength    = 400
)

func opaque(m Mark) Mark { return Mark{Source: m.Source, Form: Opaque} }

func (ms Marks) with(more Marks) Marks {
	if len(ms) == 0 {
		return more
	}
	all := slices.Clip(ms)
	for _, m := range more {
		all = all.adding(m)
	}
	return all
}

func (ms Marks) adding(m Mark) Marks {
	alike := 0
	for _, have := range ms {
		if have == m || have == opaque(m) {
			return ms
		} else if have.Source == m.Source {
			alike++
		}
	}
	if alike > 0 && m == opaque(m) || alike >= maxMarksOfSource || len(m.At) > maxPathLength {
		return append(slices.DeleteFunc(slices.Clone(ms), func(have Mark) bool { return have.Source == m.Source }), opaque(m))
	}
	return append(ms, m)
}

// changed gives the set of what f makes of each mark.
func (ms Marks) changed(f func(Mark) Mark) (result Marks) {
	for _, m := range ms {
		result = result.adding(f(m))
	}
	return result
}

func reshaped(m Mark) Mark {
	if m.At != "" || m.Form == Opaque || !m.Source.textual {
		return opaque(m)
	}
	return Mark{Source: m.Source, Form: Reshaped}
}

// plain reports whether a value is nothing but protected values, as they are stored.
func (ms Marks) plain() bool {
	return !slices.ContainsFunc(ms, func(m Mark) bool { return m.Form != Copy || m.Mixed })
}

// Sources lists each source once.
func (ms Marks) Sources() (sources []*Source) {
	for _, m := range ms {
		if !slices.Contains(sources, m.Source) {
			sources = append(sources, m.Source)
		}
	}
	return sources
}
