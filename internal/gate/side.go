package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/partitions"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/gate/gittree"
	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/governance/retention"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/plan"
)

// side is the project at the merge base, or at the head.
type side struct {
	files *gittree.Tree
	// config is what the side is read and judged by. own is the repository's, or nil if it has none that can be read.
	config, own *config.Config
	graph       *graph.Graph
	// links say which file runs which.
	links   load.Links
	reading load.Reading
	// checksums lists its scanned files.
	checksums   map[string]string
	diagnostics map[string][]source.Diagnostic

	owners *ownership.Owners
	tags   *tagging.Result
	// orphans are the tags that renames have left behind, of which the base has none.
	orphans []tagging.Declaration
	// rewritten holds the columns whose extents must be read from the plans; see findRewritten.
	rewritten map[graph.Node]bool
	// hops remembers the answers of hopsInto.
	hops map[*tagging.Hit][]hop
	// oldWays has the ways into all the old leaks that the change reaches, unless those are too many.
	oldWays map[*tagging.Hit][]way
	// steps counts the hops that findWays has looked at.
	steps int

	// These are loaded by file, as they are asked for.
	texts    graph.Cache[*source.File]
	words    graph.Cache[map[string]bool]
	scripts  graph.Cache[*rel.Script]
	outlines graph.Cache[*outline]
	purges   graph.Cache[[]partitions.Purge]
	// included lists the files that one sources or imports, at any depth.
	included graph.Cache[[]string]
	// runOrders lists a script and the files that it runs, at any depth, in the order in which it names them.
	runOrders graph.Cache[[]string]
	// atFolder has, by folder, the tables whose files lie there.
	atFolder graph.Cache[[]string]
	// declarations has, by table, the place of each column.
	declarations graph.Cache[map[string]Place]

	mu sync.Mutex
	// observed holds the outlines that were made during the scan, and onward the answers of successors.
	observed map[string]*outline
	onward   map[arrival][]arrival
}

func (c *comparison) build(ctx context.Context, repository *gittree.Repository, mergeBase string, opts Options, scratch string) (err error) {
	base, head := opts.Scan, opts.Scan
	base.GraphPath, head.GraphPath = filepath.Join(scratch, "base.db"), filepath.Join(scratch, "head.db")
	if err := c.openTrees(repository, mergeBase, opts); err != nil {
		return err
	}
	// The head's scan analyses only what differs. The base's may analyse everything, of which few files will be wanted.
	changed := repository.LikelyChanges(mergeBase, opts.Head)
	c.touched = changed
	moved := likelyMoves(changed, c.base.files, c.head.files)
	base.FS = watchedTree{Tree: c.base.files, side: c.base, wants: func(name string) bool { return changed[name] && !moved[name] }}
	head.FS = watchedTree{Tree: c.head.files, side: c.head, wants: func(name string) bool { return !moved[name] }}
	if err := c.head.configure(head); err != nil {
		return err
	}
	// A change that brings in the configuration, or mends it, is not to blame for what that shows in old files.
	if c.base.configure(base) != nil || c.base.own == nil && base.ConfigPath == "" {
		content, _ := fs.ReadFile(c.head.files, config.FileName) // without one, both sides have the defaults
		base.ConfigPath, c.base.config = filepath.Join(scratch, config.FileName), c.head.config
		if err := os.WriteFile(base.ConfigPath, content, 0o600); err != nil {
			return err
		}
	}
	// The stored graph is only a head start: if it cannot be copied or used, the scan starts from nothing.
	if copyGraph(opts.Scan.GraphPath, base.GraphPath) != nil || c.base.scan(ctx, base) != nil {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Remove(base.GraphPath + suffix) // it need not be there
		}
		if err := c.base.scan(ctx, base); err != nil {
			return fmt.Errorf("at the merge base: %w", err)
		}
	}
	c.base.checksums = c.base.graph.Checksums()
	outdated := 0
	for name := range changed {
		if c.base.checksums[name] != "" {
			outdated++
		}
	}
	// To take most files out of a graph costs more than it saves.
	if outdated*4 <= len(c.base.checksums)*3 {
		if err := copyGraph(base.GraphPath, head.GraphPath); err != nil {
			return err
		}
	}
	return c.head.scan(ctx, head)
}

func (s *side) configure(opts scan.Options) (err error) {
	if _, err := fs.Stat(s.files, config.FileName); err == nil {
		s.own, _ = config.Read(s.files, "") // reported below, if it is the one in use
	}
	s.config, err = config.Read(s.files, opts.ConfigPath)
	if err == nil {
		err = s.config.OpenRoots(opts.Dir, discover.RootsOf(s.files, opts.Dir))
	}
	if err == nil {
		s.config = s.config.With(string(opts.Dialect), opts.Vars)
	}
	return err
}

// copyGraph copies a graph that no scan is writing.
func copyGraph(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	before, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	after, statErr := in.Stat()
	if log, logErr := os.Stat(from + "-wal"); statErr != nil || !after.ModTime().Equal(before.ModTime()) || logErr == nil && log.Size() > 0 {
		err = errors.New("the graph is being written")
	}
	return errors.Join(err, out.Close())
}

func (s *side) scan(ctx context.Context, opts scan.Options) error {
	s.files.Prefetch(func(name string) bool { return load.Handles(name) && !config.Matches(s.config.Exclude, name) })
	s.observed = map[string]*outline{}
	summary, err := scan.Run(ctx, opts)
	if err != nil {
		return err
	}
	g, err := lineage.Open(opts.GraphPath)
	if err != nil {
		return err
	}
	s.graph, s.diagnostics = graph.Open(graph.Handle(*g)), map[string][]source.Diagnostic{}
	for _, d := range summary.Diagnostics {
		s.diagnostics[d.File] = append(s.diagnostics[d.File], d)
	}
	links, err := load.StoredLinks(s.graph)
	if err != nil {
		return err
	}
	s.links = links
	s.owners = ownership.New(s.graph, s.config, opts.Dir)
	s.scripts.Limit, s.scripts.Load = 2<<20, s.bind
	s.words.Limit, s.words.Load = 64<<20, func(file string) (map[string]bool, int) { return wordsOf(s.text(file)), len(s.text(file)) }
	s.included.Limit, s.included.Load = math.MaxInt, s.loadIncluded
	s.runOrders.Limit, s.runOrders.Load = 400_000, s.loadRunOrder
	s.purges.Limit, s.purges.Load = math.MaxInt, s.loadPurges
	s.atFolder.Limit, s.atFolder.Load = math.MaxInt, func(folder string) ([]string, int) { return s.graph.TablesAt(folder), 0 }
	s.hops, s.onward = map[*tagging.Hit][]hop{}, map[arrival][]arrival{}
	s.outlines.Limit, s.outlines.Load = math.MaxInt, s.loadOutline
	s.texts.Limit, s.texts.Load = 64<<20, s.read
	s.declarations.Limit, s.declarations.Load = 1<<20, s.declarationsOf
	return nil
}

// bind gives the plans of a file, which are none if the side lacks it.
func (s *side) bind(name string) (*rel.Script, int) {
	script := s.bindAgainst(name, s.graph)
	return script, len(script.File.Text)
}

// bindAgainst binds a file, with each statement that drops partitions as the DELETE that does the same.
func (s *side) bindAgainst(name string, tables catalog.Source) *rel.Script {
	empty := &rel.Script{File: source.NewFile(name, "")}
	if _, scanned := s.checksums[name]; !scanned {
		return empty
	}
	settings := s.config.For(name)
	content, err := fs.ReadFile(s.files, name)
	if err != nil && settings.Consumers == nil {
		return empty
	}
	script := s.reading.Parse(name, content)
	for _, unit := range load.Tree(script).Units {
		for i, statement := range unit.Statements {
			if inert, ok := statement.(*ast.Inert); ok && inert.Purge != nil {
				unit.Statements[i] = inert.Purge
			}
		}
	}
	return load.Plans(plan.Build(script, load.PlanOptions(s.config, settings, tables)))
}

// text gives a file's content, or "" if the side lacks it.
func (s *side) text(name string) string { return s.texts.Get(name).Text }

func (s *side) read(name string) (*source.File, int) {
	if c := s.config.For(name).Consumers; c != nil { // which may be a trusted one from outside
		return source.NewFile(name, c.Text()), len(c.Text())
	}
	content, _ := fs.ReadFile(s.files, name) // the scan has reported a file that cannot be read
	text, _ := textfile.DecodeAs(content, s.config.For(name).Encoding)
	return source.NewFile(name, text), len(text)
}

func (s *side) has(name string) bool {
	_, err := fs.Stat(s.files, name)
	return err == nil
}

func (s *side) close() (err error) {
	if s.graph != nil {
		err = errors.Join(s.graph.Err(), s.graph.Close())
	}
	if s.files != nil {
		err = errors.Join(err, s.files.Close())
	}
	return err
}

// kept gives the days for which the side keeps a table, or 0.
func (s *side) kept(table string) int {
	return retention.KeptIn(s.graph, s.config.TTL, table)
}

// listFiles lists all its files, scanned or not.
func (s *side) listFiles() (names []string) {
	_ = fs.WalkDir(s.files, ".", func(name string, entry fs.DirEntry, err error) error { // the scan has reported what cannot be listed
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}
