package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
)

// The keys under which a graph says how it was made.
const (
	metaAnalyzer  = "analyzer"
	metaConfig    = "config"
	metaOverrides = "overrides"
)

// analyzerID changes with every build, so that no fix is hidden by facts that an older one stored.
var analyzerID = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	program, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer program.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%08x", size, sum.Sum32())
})

// configID stands for the parts of the configuration that the analysis of a file depends on.
func (r *repository) configID() string {
	text := analysedPart(*r.config)
	for _, root := range r.config.OpenedRoots() {
		text = append(text, analysedPart(*root.Config)...)
	}
	return textfile.Hash(text)
}

func analysedPart(c config.Config) []byte {
	c.Exclude, c.Tags, c.TTL, c.Masks, c.Roles, c.Gate = nil, nil, config.TTL{}, nil, nil, config.Gate{}
	c.TagFiles, c.Owners, c.Consumers = nil, nil, nil
	text, _ := json.Marshal(c) // plain data, which cannot fail
	return text
}

// consumersID starts the hash of a configuration file. An edit to the rest of that only moves lines, and leaves no graph stale.
func consumersID(c *config.Config) string {
	text, _ := json.Marshal(c.Consumers) // plain data, which cannot fail
	return textfile.Hash(text)
}

// storedFiles lists what the graph holds. It clears a graph that another build or configuration made.
func (s *scanner) storedFiles() (map[string]graph.FileInfo, error) {
	text, _ := json.Marshal(s.overrides) // plain data, which cannot fail
	same := analyzerID() != ""
	for key, now := range map[string]string{metaAnalyzer: analyzerID(), metaConfig: s.configID(), metaOverrides: string(text)} {
		was, err := s.writer.Meta(key)
		if err == nil && was != now {
			same, err = false, s.writer.SetMeta(key, now)
		}
		if err != nil {
			return nil, err
		}
	}
	if !same {
		return nil, s.writer.Clear()
	}
	return byName(s.writer.Files())
}

func byName(list []graph.FileInfo, err error) (map[string]graph.FileInfo, error) {
	files := make(map[string]graph.FileInfo, len(list))
	for _, f := range list {
		files[f.Name] = f
	}
	return files, err
}

// suspects lists the files that may differ from the stored ones, and the stored ones that are gone.
func suspects(files []*file, stored map[string]graph.FileInfo) (list []*file, removed []string) {
	gone := maps.Clone(stored)
	for _, f := range files {
		old, known := stored[f.name]
		delete(gone, f.name)
		if known && (f.hash == old.Hash && f.hash != "" || f.stamp == old.Stamp && f.stamp != 0) {
			f.hash = old.Hash
		} else {
			list = append(list, f)
		}
	}
	return list, slices.Sorted(maps.Keys(gone))
}

// readChanges finds the files that differ from the stored ones and, while each is at hand, what it declares.
func (s *scanner) readChanges(ctx context.Context, files []*file, stored map[string]graph.FileInfo) (changed []*file, removed []string, err error) {
	for _, name := range s.outdated() {
		if _, known := stored[name]; known {
			stored[name] = graph.FileInfo{Name: name}
		}
	}
	list, removed := suspects(files, stored)
	err = parallel.Ordered(ctx, len(list), func(i int) (differs bool) {
		f := list[i]
		content, hash, err := s.content(f)
		f.hash = hash
		if hash == stored[f.name].Hash {
			return false
		}
		s.keep(f, content)
		if s.isModel(f.name) { // it means nothing by itself, and is read once its project has rendered it
			return true
		}
		script := s.parseIn(load.Context{}, f.name, content, err)
		f.runs, f.wants = script.Runs(), load.Wants(script)
		s.sight(f, script)
		// A program that asks for columns is evaluated again to be declared, so that waits until its callers and the names are settled.
		if !s.migrations.has(f) && load.Tree(script).Reread == nil {
			s.declareAlone(f, script)
		}
		return true
	}, func(i int, differs bool) error {
		s.progress(Progress{Stage: "reading", Done: i + 1, Total: len(list)})
		if f := list[i]; differs {
			changed = append(changed, f)
		} else if f.stamp != stored[f.name].Stamp {
			return s.writer.Restamp(f.name, f.stamp)
		}
		return nil
	})
	return changed, removed, err
}

// Stale says why a graph is older than its sources, or returns "" if it is up to
// date. The Dialect and Vars of the scan that made the graph are used, not those of opts.
func Stale(opts Options) (reason string, err error) { return StaleExcept(opts, nil) }

// StaleExcept is Stale for a caller to whom some files do not matter. harmless
// is asked of each file that is new or has changed, and may be nil.
func StaleExcept(opts Options, harmless func(file string, content []byte) bool) (reason string, err error) {
	r, err := openRepository(Options{Dir: opts.Dir, FS: opts.FS, ConfigPath: opts.ConfigPath, GraphPath: opts.GraphPath})
	if err != nil {
		return "", err
	}
	reader, err := store.Open(r.graphPath)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	if err := r.applyStoredOverrides(reader); err != nil {
		return "", err
	}
	if was, err := reader.Meta(metaConfig); err != nil || was != r.configID() {
		return "the configuration has changed", err
	}
	stored, err := byName(reader.Files())
	if err != nil {
		return "", err
	}
	if err := readMeta(reader, metaTies, &r.ties); err != nil {
		return "", err
	}
	files, err := r.discover(stored)
	if err != nil {
		return "", err
	}
	list, removed := suspects(files, stored)
	if len(removed) > 0 {
		return removed[0] + " is gone", nil
	}
	for _, f := range list {
		old, known := stored[f.name]
		content, hash, _ := r.content(f)
		switch {
		case known && hash == old.Hash, harmless != nil && content != nil && harmless(f.name, content):
		case f.consumers != nil && strings.HasPrefix(old.Hash, consumersID(f.consumers)):
		case known:
			return f.name + " has changed", nil
		default:
			return f.name + " is new", nil
		}
	}
	if names := r.outdated(); names != nil {
		return "a file that " + names[0] + " includes has changed", nil
	}
	return "", nil
}

func (r *repository) applyStoredOverrides(reader *store.Reader) error {
	text, err := reader.Meta(metaOverrides)
	if err == nil {
		err = reader.Explain(json.Unmarshal([]byte(text), &r.overrides))
	}
	r.config = r.config.With(r.overrides.Dialect, r.overrides.Vars)
	return err
}
