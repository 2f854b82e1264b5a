package gate

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/codec"
	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// findChangedFiles lists the files whose content or facts differ, and matches new ones to those that are gone.
func (c *comparison) findChangedFiles() {
	c.head.checksums = c.head.graph.Checksums()
	var gone, added []string
	for _, name := range slices.Sorted(maps.Keys(c.base.checksums)) {
		if _, stays := c.head.checksums[name]; !stays {
			gone = append(gone, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.head.checksums)) {
		before, known := c.base.checksums[name]
		if !known {
			added = append(added, name)
		} else if before != c.head.checksums[name] {
			c.files = append(c.files, name)
		}
	}
	c.renamed, c.renamedTo = map[string]string{}, map[string]string{}
	gone, added = c.findMoves(gone, added)
	c.findRenames(gone, added)
	c.files = slices.Sorted(slices.Values(slices.Concat(c.files, gone, added)))
}

// findMoves matches the files that differ in nothing but their names, and gives back the others.
func (c *comparison) findMoves(gone, added []string) (stillGone, stillAdded []string) {
	if len(gone) == 0 {
		return gone, added
	}
	byContent := map[string][]string{}
	for _, name := range gone {
		hash, _ := c.base.graph.FileHash(name)
		byContent[hash] = append(byContent[hash], name)
	}
	origins := make([]string, len(added))
	for i, name := range added {
		hash, _ := c.head.graph.FileHash(name)
		if alike := byContent[hash]; len(alike) > 0 {
			origins[i], byContent[hash] = alike[0], alike[1:]
		}
	}
	same := make([]bool, len(added))
	parallel.Each(len(added), func(i int) { same[i] = origins[i] != "" && c.meansTheSame(origins[i], added[i]) })
	for i, name := range added {
		if same[i] {
			c.moved, c.renamed[name], c.renamedTo[origins[i]] = append(c.moved, name), origins[i], name
		} else {
			stillAdded = append(stillAdded, name)
		}
	}
	return slices.DeleteFunc(gone, func(name string) bool { return c.renamedTo[name] != "" }), stillAdded
}

// meansTheSame compares the facts and the diagnostics of two files.
func (c *comparison) meansTheSame(was, now string) bool {
	nameless := func(s *side, name string) []byte {
		f := s.graph.ReadFacts(name)
		f.Name = ""
		return codec.Encode(f, (*facts.File).Describe)
	}
	alike := func(a, b source.Diagnostic) bool { return a.Code == b.Code && a.Span == b.Span }
	return slices.EqualFunc(c.base.diagnostics[was], c.head.diagnostics[now], alike) && bytes.Equal(nameless(c.base, was), nameless(c.head, now))
}

// findRenames matches files by their content, by the last part of their names, or else by the tables that they write.
func (c *comparison) findRenames(gone, added []string) {
	if len(gone) == 0 || len(added) == 0 {
		return
	}
	likeness := func(s *side, name string) []string {
		hash, _ := s.graph.FileHash(name)
		var targets strings.Builder
		for _, w := range s.graph.Facts(name).Writes {
			targets.WriteString(" " + w.Target)
		}
		return slices.DeleteFunc([]string{hash, path.Base(name), targets.String()}, func(key string) bool { return strings.TrimSpace(key) == "" })
	}
	byLikeness := map[string]string{}
	for _, name := range gone {
		for _, key := range likeness(c.base, name) {
			byLikeness[key] = name
		}
	}
	for _, name := range added {
		keys := likeness(c.head, name)
		if i := slices.IndexFunc(keys, func(key string) bool { return byLikeness[key] != "" }); i >= 0 {
			c.renamed[name], c.renamedTo[byLikeness[keys[i]]] = byLikeness[keys[i]], name
		}
	}
}
