package scan

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/parser"
)

// metaTies is the key of the JSON of a scan's ties.
const metaTies = "ties"

// ties are what a scan remembers, beside its links, of the ways in which files bear on each other.
type ties struct {
	// Runs and Wants are those of each file when it is read by itself, and LinkedWants those when others run it.
	Runs               map[string][]parser.Run
	Wants, LinkedWants map[string][]load.Want
	// PassedOver has the stamp or hash of each file whose content has been found not to matter.
	PassedOver map[string]string
	// Columns is as in load.Repository.
	Columns map[string]map[string]string `json:",omitempty"`
}

// metaReader is a store, open for reading or for writing.
type metaReader interface {
	Meta(key string) (string, error)
	Explain(err error) error
}

func readMeta[T any](store metaReader, key string, into *T) error {
	text, err := store.Meta(key)
	if err != nil || text == "" {
		return err
	}
	return store.Explain(json.Unmarshal([]byte(text), into))
}

func (s *scanner) setMeta(key string, value any) error {
	text, _ := json.Marshal(value) // plain data, which cannot fail
	if was, err := s.writer.Meta(key); err != nil || was == string(text) {
		return err
	}
	return s.writer.SetMeta(key, string(text))
}

// readTies reads which file ran and included which at the last scan.
func (s *scanner) readTies(cold bool) error {
	s.ties = ties{Runs: map[string][]parser.Run{}, Wants: map[string][]load.Want{}}
	if cold {
		return nil
	}
	var links load.Links
	err := errors.Join(readMeta(s.writer, graph.MetaLinks, &links), readMeta(s.writer, metaTies, &s.ties))
	s.contexts = links.Contexts()
	return err
}

// outdated lists the files that include one which has changed, come or gone.
func (r *repository) outdated() (names []string) {
	for _, wants := range []map[string][]load.Want{r.ties.Wants, r.ties.LinkedWants} {
		for name, list := range wants {
			if r.included.Changed(list) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *repository) reading() load.Reading {
	wants := maps.Clone(r.ties.Wants)
	maps.Copy(wants, r.ties.LinkedWants)
	parse := func(name string, content []byte) *parser.Script { return r.parse(name, content, nil) }
	return load.Reading{Parse: parse, Wants: wants, Included: r.included}
}

// noteTies takes in the runs and wants of the changed files, and reports whether any link may have changed.
func (s *scanner) noteTies(changed []*file, removed []string, stored map[string]graph.FileInfo) (relink bool) {
	for _, name := range removed {
		delete(s.ties.Runs, name)
		delete(s.ties.Wants, name)
	}
	for _, f := range changed {
		_, known := stored[f.name]
		_, linked := s.contexts[f.name]
		relink = relink || !known || linked || f.runs != nil || s.ties.Runs[f.name] != nil
		delete(s.ties.Runs, f.name)
		delete(s.ties.Wants, f.name)
		if f.runs != nil {
			s.ties.Runs[f.name] = f.runs
		}
		if f.wants != nil {
			s.ties.Wants[f.name] = f.wants
		}
	}
	return relink || len(removed) > 0 || len(stored) == 0
}

// relink finds which file now runs which. It returns the changed files, and with
// them those that are run in another way, or run a file that has come or gone.
func (s *scanner) relink(files, changed []*file, removed []string, stored map[string]graph.FileInfo) ([]*file, error) {
	if !s.noteTies(changed, removed, stored) {
		return changed, s.setMeta(metaTies, s.ties)
	}
	var links load.Links
	links, s.ties.LinkedWants = load.Settle(s.ties.Runs, slices.Sorted(maps.Keys(s.files)), func(name string, c load.Context) *parser.Script {
		content, _, err := s.content(s.files[name])
		return s.parseIn(c, name, content, err)
	})
	old := s.contexts
	s.contexts = links.Contexts()
	for _, f := range changed {
		delete(old, f.name) // it has just been read by itself
	}
	for _, f := range files {
		was, had := old[f.name]
		if now, has := s.contexts[f.name]; (had || has) && was.Key() != now.Key() {
			f.declared, f.needs, f.linked, f.sighted = nil, nil, false, false
			changed = append(changed, f)
		}
	}
	return changed, errors.Join(s.setMeta(graph.MetaLinks, links), s.setMeta(metaTies, s.ties))
}
