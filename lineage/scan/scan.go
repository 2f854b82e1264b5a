// Package scan reads a repository into the graph that lineage.Open opens.
//
// A scan finds the files that have changed, settles the catalog from what all
// the files declare, and analyses the changed files and those that looked up a
// table which is now different. The result never depends on the order of the
// files, nor on what was scanned before.
package scan

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/lineage/internal/store"
	"github.com/bloodline-sql/bloodline/parser"
)

// Options say what to scan. The zero value scans the current folder.
type Options struct {
	// Dir is the project root.
	Dir string
	// FS, if it is not nil, holds the files and the default configuration in place of Dir.
	// If the Sys of a file's FileInfo has a method BlobID() string, that is taken
	// for git's id of its content, and a file with a known id is not read.
	FS fs.FS
	// ConfigPath replaces bloodline.yaml, and GraphPath .bloodline/graph.db.
	ConfigPath, GraphPath string
	// Dialect and Vars win over the configuration.
	Dialect parser.Dialect
	Vars    map[string]string
	// Progress, if it is not nil, is called as the work goes on, by one goroutine at a time.
	Progress func(Progress)
}

// Progress says how far a stage has come.
type Progress struct {
	// Stage is "waiting" (for another scan), "reading", "analysing" or "saving".
	Stage       string
	Done, Total int
}

// Summary describes the whole graph after a scan.
type Summary struct {
	Files int `json:"files"`
	// Changed counts the files that were added, edited or removed since the last
	// scan, and Analysed those that were analysed again, dependents included.
	Changed    int `json:"changed"`
	Analysed   int `json:"analysed"`
	Statements int `json:"statements"`
	// Failed counts the statements that could not be analysed.
	Failed      int                 `json:"failed"`
	Tables      int                 `json:"tables"`
	Columns     int                 `json:"columns"`
	Edges       int                 `json:"edges"`
	Diagnostics []parser.Diagnostic `json:"diagnostics"`
	Coverage    Coverage            `json:"coverage"`
}

// Run builds or updates a graph, in one transaction: if it fails or is
// cancelled, the graph stays as it was. Faults in the SQL are diagnostics, not errors.
func Run(ctx context.Context, opts Options) (summary *Summary, err error) {
	repo, err := openRepository(opts)
	if err != nil {
		return nil, err
	}
	s := &scanner{repository: repo, progress: opts.Progress}
	if s.progress == nil {
		s.progress = func(Progress) {}
	}
	s.writer, err = store.Begin(ctx, repo.graphPath, func() { s.progress(Progress{Stage: "waiting"}) })
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.writer.Close()) }()
	repo.ignoreState()
	summary, err = s.runUntilSettled(ctx)
	if err != nil {
		return nil, err
	}
	if watcher, ok := s.fsys.(load.Watcher); ok {
		watcher.Scanned(repo.reading())
	}
	return summary, s.writer.Commit()
}

// scanner is the state of one scan.
type scanner struct {
	*repository
	writer   *store.Writer
	progress func(Progress)
	index    *index
	// files holds every file of the repository, by name.
	files      map[string]*file
	migrations *migrations
	// keptBytes counts the content that keep has been offered.
	keptBytes atomic.Int64
}

func (s *scanner) run(ctx context.Context) (*Summary, error) {
	stored, err := s.storedFiles()
	if err != nil {
		return nil, err
	}
	s.index = newIndex(s.writer, len(stored) == 0, s.viewScripts())
	if err := s.readTies(len(stored) == 0); err != nil {
		return nil, err
	}
	files, err := s.discover(stored)
	if err != nil {
		return nil, err
	}
	s.files, s.migrations = make(map[string]*file, len(files)), newMigrations(s.config, files)
	for _, f := range files {
		s.files[f.name] = f
	}
	if err := s.storedNames(len(stored) == 0); err != nil {
		return nil, err
	}
	changed, removed, err := s.readChanges(ctx, files, stored)
	if err != nil {
		return nil, err
	}
	affected, err := s.relink(files, changed, removed, stored)
	if err != nil {
		return nil, err
	}
	affected, err = s.rename(affected, removed)
	if err != nil {
		return nil, err
	}
	redo, err := s.link(ctx, affected, removed)
	if err != nil {
		return nil, err
	}
	s.index.settle()
	if err := s.analyse(ctx, redo); err != nil {
		return nil, err
	}
	summary := &Summary{Changed: len(changed) + len(removed), Analysed: len(redo)}
	if summary.Changed > 0 || len(stored) == 0 {
		err = errors.Join(s.index.save(ctx, s.progress), s.writer.SetMeta(graph.MetaScanned, time.Now().UTC().Format(time.RFC3339Nano)))
	}
	if err != nil {
		return nil, err
	}
	return summary, s.summarise(summary)
}

func (s *scanner) summarise(summary *Summary) error {
	counts, err := s.writer.Counts()
	if err != nil {
		return err
	}
	summary.Files, summary.Statements, summary.Failed = counts.Files, counts.Statements, counts.Failed
	summary.Tables, summary.Columns, summary.Edges = counts.Tables, counts.Columns, counts.Edges
	summary.Coverage = Coverage{Certain: counts.Certain, Guessed: counts.Guessed, Unknown: counts.Unknown, UnreadFiles: counts.UnreadFiles}
	summary.Diagnostics, err = s.writer.Diagnostics()
	return err
}
