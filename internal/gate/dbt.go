package gate

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
)

// lostReferences finds the models, sources, macros and columns that a dbt project names and no longer has.
func (c *comparison) lostReferences() (list []fault) {
	before := c.base.unknownReferences()
	for _, f := range fresh(before, c.head.unknownReferences()) {
		isReported := func(drop fault) bool { return !drop.unsure && drop.victim.WholeLine() == f.victim.WholeLine() }
		if slices.ContainsFunc(c.drops(), isReported) {
			continue
		}
		at, removed := c.removalOf(f.message, f.victim.File)
		if !removed {
			at = c.blame(f.victim)
		}
		// A call that used to find its macro was not of one of dbt's own.
		wasUnknown := slices.ContainsFunc(before, func(old fault) bool { return old.key == f.key })
		if strings.HasPrefix(f.key, source.CodeUnknownMacro) && removed && !wasUnknown {
			f.warnsOnly = false
		}
		f.at = at
		if isOfSettings := path.Base(f.victim.File) == dbtproject.FileName && f.victim.Line == 1; isOfSettings && removed {
			f.victim = at // the project's file only stands for the YAML and the config() calls that it gathers
		} else {
			f.message = fmt.Sprintf("%s, at %s", f.message, f.victim)
		}
		list = append(list, f)
	}
	return list
}

func (s *side) unknownReferences() (list []fault) {
	for _, file := range slices.Sorted(maps.Keys(s.diagnostics)) {
		for _, d := range s.diagnostics[file] {
			if d.Code == source.CodeUnknownReference || d.Code == source.CodeUnknownMacro {
				victim := Place{File: file, Line: max(d.Line, 1), within: d.Span.Start + 1}
				list = append(list, fault{key: d.Code + " " + d.Message, victim: victim, message: d.Message, warnsOnly: d.Severity == source.Note})
			}
		}
	}
	return list
}

var quotedName = regexp.MustCompile(`"([^"]+)"`)

// removalOf finds where the change takes a name that a message quotes out of a dbt project's files, but for the one that uses it.
func (c *comparison) removalOf(message, user string) (Place, bool) {
	for _, quoted := range quotedName.FindAllStringSubmatch(strings.ToLower(message), -1) {
		for _, at := range c.removedWords()[quoted[1]] {
			if at.File != user {
				return at, true
			}
		}
	}
	return Place{}, false
}

// findRemovedWords places the words that the change takes out of dbt projects. A model that is deleted takes only its name with it.
func (c *comparison) findRemovedWords() map[string][]Place {
	places := map[string][]Place{}
	note := func(text string, at Place) {
		for word := range wordsOf(text) {
			places[word] = append(places[word], at)
		}
	}
	for _, file := range c.editedParts() {
		before := c.base.text(file)
		switch {
		case c.head.has(file):
			for _, h := range c.edit(file).hunks {
				for line := h.base; line < h.base+h.removed; line++ {
					note(c.base.texts.Get(file).LineText(line), c.whereWas(Place{File: file, Line: line}))
				}
			}
		case strings.HasSuffix(file, ".yml") || strings.HasSuffix(file, ".yaml") || hasWord(before, "endmacro"):
			note(before, Place{File: file, Line: 1})
		default:
			note(strings.TrimSuffix(path.Base(file), path.Ext(file)), Place{File: file, Line: 1})
		}
	}
	return places
}

// editedParts lists the files that the base's dbt projects read, and that the change edits or deletes.
func (c *comparison) editedParts() (files []string) {
	for project, wants := range c.base.reading.Wants {
		if path.Base(project) != dbtproject.FileName {
			continue
		}
		for _, want := range wants {
			if want.Table || want.Digest == "" || strings.HasSuffix(want.Path, "/") {
				continue
			}
			if file := c.base.reading.Included.Open(want.Wanted).Name; c.base.text(file) != c.head.text(file) {
				files = append(files, file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// pythonModelOf gives the file of the model that a write stands for, if that is written in Python, and otherwise "".
func (c *comparison) pythonModelOf(w graph.Write) string {
	if path.Base(w.File) != dbtproject.FileName {
		return ""
	}
	for _, file := range c.head.included.Get(w.File) {
		if strings.EqualFold(path.Base(file), bareName(w.Target)+".py") {
			return file
		}
	}
	return ""
}
