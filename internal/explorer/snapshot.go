// Package explorer answers the explorer's questions about a project. Every
// answer is bounded, says when there is more, and is the JSON of docs/explorer.md.
package explorer

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/masking"
)

// Options say where a project is.
type Options struct {
	Root, ConfigPath, GraphPath string
	// SizesPath is as in ttl.Options.
	SizesPath string
}

// Snapshot is one state of a project's graph and configuration. It is safe for concurrent use.
type Snapshot struct {
	opts    Options
	project *config.Project
	handle  *lineage.Graph
	graph   *graph.Graph
	scanned string
	// settings is a fingerprint of the files, other than the graph, that the answers depend on.
	settings string

	counts    func() graph.Counts
	example   func() string
	tagNames  func() []string
	databases func() []*Database
	owners    func() *ownership.Owners
	// versions has the Version of each file's places.
	versions graph.Cache[string]

	index     task[*index]
	keys      task[[]indexedColumn]
	tables    task[[]Listed]
	tags      task[*spread]
	advice    task[*advice]
	unused    task[*Unused]
	coverage  task[*coverage]
	proposals task[Proposals]

	mu sync.Mutex
	// stale is the last finished check of the sources, and recheck is when the next is due.
	stale   string
	recheck time.Time
	policy  *task[*masking.Policy]
}

// Open reads a project as it is now.
func Open(opts Options) (*Snapshot, error) {
	project, err := config.Open(opts.Root, opts.ConfigPath, opts.GraphPath)
	if err != nil {
		return nil, err
	}
	handle, err := lineage.Open(project.GraphPath)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{opts: opts, project: project, handle: handle, graph: graph.Open(graph.Handle(*handle))}
	s.scanned, s.settings = s.graph.Meta(graph.MetaScanned), s.settingsStamp()
	s.counts, s.example, s.tagNames = sync.OnceValue(s.graph.Counts), sync.OnceValue(s.graph.Example), sync.OnceValue(s.listTags)
	s.owners = sync.OnceValue(func() *ownership.Owners { return ownership.New(s.graph, project.Config, project.Root) })
	s.databases = sync.OnceValue(s.listDatabases)
	s.versions.Limit, s.versions.Load = 100_000, s.fileVersion
	s.index.work = s.buildIndex
	s.keys.work = s.indexKeys
	s.tables.work = s.listTables
	s.tags.work = s.spreadTags
	s.advice.work = s.advise
	s.unused.work = s.findUnused
	s.coverage.work = s.sumUpCoverage
	s.proposals.work = s.propose
	return s, nil
}

// Close releases the graph. Work that is still going on fails, and is dropped.
func (s *Snapshot) Close() error { return s.handle.Close() }

// Err reports a failure to read the graph, after which no answer can be trusted.
func (s *Snapshot) Err() error { return s.graph.Err() }

// Version changes with each scan that changes the graph, and with the configuration.
func (s *Snapshot) Version() string { return s.scanned + s.settings }

// Current reports whether Open would give the same answers now.
func (s *Snapshot) Current() bool {
	latest, err := lineage.Open(s.project.GraphPath)
	if err != nil {
		return false
	}
	defer latest.Close()
	return graph.Open(graph.Handle(*latest)).Meta(graph.MetaScanned) == s.scanned && s.settingsStamp() == s.settings && s.Err() == nil
}

func (s *Snapshot) settingsStamp() string {
	paths := []string{s.opts.ConfigPath, s.opts.SizesPath, filepath.Join(s.project.Root, config.FileName)}
	for _, name := range s.project.Config.TagFileNames() {
		paths = append(paths, s.path(name))
	}
	var sum int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			sum = (sum*31+info.ModTime().UnixNano())*31 + info.Size()
		}
	}
	return fmt.Sprintf("/%x", uint64(sum))
}

// Prepare starts the passes over the whole graph that the first page needs.
func (s *Snapshot) Prepare() { s.index.start() }

// staleness says why the graph is older than its sources, or gives "". A check
// looks at every file, so on a large project the last answer stands for a while.
func (s *Snapshot) staleness(ctx context.Context) string {
	const rest = 50
	done := make(chan struct{})
	s.mu.Lock()
	due := time.Now().After(s.recheck)
	if due {
		s.recheck = time.Now().Add(time.Hour) // until this check ends
	}
	s.mu.Unlock()
	if due {
		go func() {
			defer close(done)
			began := time.Now()
			reason, err := scan.Stale(scan.Options{Dir: s.project.Root, ConfigPath: s.opts.ConfigPath, GraphPath: s.project.GraphPath})
			if err != nil {
				reason = "its sources cannot be checked: " + err.Error()
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.recheck = time.Now().Add(rest * time.Since(began))
			if reason != s.stale {
				s.stale, s.policy = reason, nil
			}
		}()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stale
}

func (s *Snapshot) files() fs.FS { return os.DirFS(s.project.Root) }

// path finds a file that is named from the project's root.
func (s *Snapshot) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.project.Root, name)
}
