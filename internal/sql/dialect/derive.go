package dialect

import (
	"maps"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// This file has what the Specs are written with.

// derive makes a dialect that differs from another only in what change sets.
func derive(base *Spec, change func(*Spec)) *Spec {
	spec := *base
	change(&spec)
	return &spec
}

// meanings makes an overlay. Each key is a name in the catalogue, and its value lists the dialect's names for that function.
func meanings(names map[string]string, others function.Overlay) function.Overlay {
	overlay := function.Overlay{}
	maps.Copy(overlay, others)
	for canonical, list := range names {
		for name := range strings.FieldsSeq(list) {
			overlay[name] = []function.Meaning{{Is: function.Named(canonical)}}
		}
	}
	return overlay
}

// mentions gives a test for names that hold any of some words.
func mentions(words ...string) func(name string) bool {
	return func(name string) bool {
		for _, word := range words {
			if strings.Contains(name, word) {
				return true
			}
		}
		return false
	}
}

// hidden adds some columns of one kind to a copy of others.
func hidden(others map[string]*function.Def, kind *function.Def, names string) map[string]*function.Def {
	columns := map[string]*function.Def{}
	maps.Copy(columns, others)
	for name := range strings.FieldsSeq(names) {
		columns[name] = kind
	}
	return columns
}
