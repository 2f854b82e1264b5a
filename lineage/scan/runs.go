package scan

import (
	"encoding/json"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

// storedLinks reads which file ran which at the last scan.
func (s *scanner) storedLinks(cold bool) (links load.Links, err error) {
	text, err := s.writer.Meta(graph.MetaLinks)
	if err != nil || cold || text == "" {
		return nil, err
	}
	err = s.writer.Explain(json.Unmarshal([]byte(text), &links))
	s.contexts = links.Contexts()
	return links, err
}

// relink finds which file now runs which. It returns the changed files, and with
// them those that are run in another way, or run a file that has come or gone.
func (s *scanner) relink(before load.Links, files, changed []*file, removed []string) ([]*file, error) {
	if len(changed)+len(removed) == 0 && len(files) > 0 {
		return nil, nil
	}
	runs := before.Runs()
	for _, name := range removed {
		delete(runs, name)
	}
	for _, f := range changed {
		delete(runs, f.name)
		if len(f.runs) > 0 {
			runs[f.name] = f.runs
		}
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.name
	}
	links := load.Resolve(runs, names)
	old := s.contexts
	s.contexts = links.Contexts()
	for _, f := range files {
		was, had := old[f.name]
		if now, has := s.contexts[f.name]; (had || has) && was.Key() != now.Key() {
			f.declared, f.needs, f.linked, f.sighted = nil, nil, false, false
			changed = append(changed, f)
		}
	}
	text, _ := json.Marshal(links) // plain data, which cannot fail
	return changed, s.writer.SetMeta(graph.MetaLinks, string(text))
}
