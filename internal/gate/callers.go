package gate

import (
	"maps"
	"slices"
)

// This file says which files of a side run or include which.

// findCallers lists, by file, those that run it.
func (s *side) findCallers() map[string][]string {
	callers := map[string][]string{}
	for _, caller := range slices.Sorted(maps.Keys(s.links)) {
		for _, link := range s.links[caller] {
			for _, file := range link.Files {
				if !slices.Contains(callers[file], caller) {
					callers[file] = append(callers[file], caller)
				}
			}
		}
	}
	return callers
}

func (s *side) loadIncluded(file string) (names []string, weight int) {
	for _, want := range s.reading.Wants[file] {
		if !want.Table {
			names = append(names, namesOf(s.reading.Included.Open(want.Wanted))...)
		}
	}
	return names, 0
}

// findRunFiles gives the files that another is known to run.
func (s *side) findRunFiles() map[string]bool {
	run := map[string]bool{}
	for _, links := range s.links {
		for _, link := range links {
			if len(link.Files) == 1 && !link.Guessed {
				run[link.Files[0]] = true
			}
		}
	}
	return run
}
