// Package graph answers questions about a scanned repository. It loads the facts
// of a file only when a question needs them, so a small question stays quick
// however large the graph.
package graph

import (
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/recent"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/parser"
)

// Store is where a graph is kept. Lists are sorted, and what is not there is nil.
type Store interface {
	Format() int
	Meta(key string) (string, error)
	Files() ([]FileInfo, error)
	FileHash(file string) (hash string, scanned bool, err error)
	Facts(file string) (*facts.File, error)
	Checksums() (map[string]string, error)
	Entry(name string) (*facts.Entry, error)
	Tables() ([]string, error)
	Unresolved() ([]string, error)
	Counts() (Counts, error)
	Diagnostics() ([]source.Diagnostic, error)
	ViewFile(file string) ([]byte, parser.Options, error)
	// Explain says what to do about an error that was found in a stored record.
	Explain(error) error
	Close() error
}

// MetaScanned is the key of the time, in RFC 3339 with nanoseconds, of the last scan that changed the graph.
const MetaScanned = "scanned"

// MetaLinks is the key of the JSON of a load.Links, which says what file runs which.
const MetaLinks = "links"

// MetaNames is the key of the JSON of the catalog.Names by which the graph has its tables.
const MetaNames = "names"

// FileInfo describes a scanned file.
type FileInfo struct {
	Name string
	// Stamp changes whenever the file is touched; 0 means that it must be read to be sure.
	Stamp int64
	// Hash is the id that git gives its content.
	Hash                      string
	Statements, Failed, Edges int
}

// Counts sums up a graph.
type Counts struct {
	Files, Statements, Failed, Tables, Columns, Edges int
	// These are as in scan.Coverage. A graph of format 1 has none of them.
	Certain, Guessed, Unknown, UnreadFiles int
}

// Graph is one state of a repository. It is safe for concurrent use, and its
// results must not be changed.
//
// Its methods return no errors. If the store fails they give empty answers, and
// Err reports why: check it before trusting any of them.
type Graph struct {
	store   Store
	failure atomic.Pointer[error]
	records atomic.Int64
	files   Cache[*file]
	tables  Cache[*Table]
	scripts Cache[*ast.Script]
	vague   *vagueIndex
	// These are loaded on first use.
	tableNames    func() []string
	names         func() *catalog.Names
	storage       func() storageIndex
	unresolved    func() []string
	scratchTables func() []string
	onAnyTable    func() []Touch
	// These remember what the indexes of unresolved names have answered.
	namesFor, tablesFor Cache[[]string]
	firstUses           Cache[firstUses]
	filledNames         Cache[[]string]
	linksFrom, linksTo  Cache[[]*Link]
	renames             Cache[[]Rename]
}

// New reads a graph from a store.
func New(store Store) *Graph {
	g := &Graph{store: store}
	g.files = Cache[*file]{Limit: 300_000, Load: g.loadFile}
	g.tables = Cache[*Table]{Limit: 300_000, Load: g.loadTable}
	g.scripts = Cache[*ast.Script]{Limit: 4 << 20, Load: g.loadScript}
	g.names = sync.OnceValue(g.loadNames)
	g.storage = sync.OnceValue(g.loadStorage)
	g.tableNames = sync.OnceValue(func() []string { return checked(g, store.Tables) })
	g.unresolved = sync.OnceValue(func() []string { return checked(g, store.Unresolved) })
	g.scratchTables = sync.OnceValue(func() []string { return g.Listed(facts.Scratch) })
	g.onAnyTable = sync.OnceValue(g.loadOnAnyTable)
	g.vague = newVagueIndex(g)
	g.namesFor = Cache[[]string]{Limit: 400_000, Load: g.vague.namesFor}
	g.tablesFor = Cache[[]string]{Limit: 400_000, Load: g.vague.tablesFor}
	g.filledNames = Cache[[]string]{Limit: 400_000, Load: g.vague.filledNamesFor}
	g.linksFrom = Cache[[]*Link]{Limit: 400_000, Load: g.loadLinksFrom}
	g.linksTo = Cache[[]*Link]{Limit: 400_000, Load: g.loadLinksTo}
	g.renames = Cache[[]Rename]{Limit: 400_000, Load: g.loadRenames}
	g.firstUses = Cache[firstUses]{Limit: 400_000, Load: g.loadFirstUses}
	return g
}

// Handle hides a Graph inside a public type, as ast.Handle hides a syntax tree.
type Handle struct{ graph *Graph }

// Wrap hides a graph.
func Wrap(g *Graph) Handle { return Handle{g} }

// Open gives back the graph that Wrap hid.
func Open(h Handle) *Graph { return h.graph }

// Close releases the store.
func (g *Graph) Close() error { return g.store.Close() }

// Err returns the first failure of the store.
func (g *Graph) Err() error {
	if err := g.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (g *Graph) check(err error) bool {
	if err != nil {
		first := err
		g.failure.CompareAndSwap(nil, &first)
	}
	return err == nil
}

func checked[T any](g *Graph, load func() (T, error)) T {
	value, err := load()
	g.check(err)
	return value
}

// RecordsRead counts the files and tables that have been unpacked so far.
func (g *Graph) RecordsRead() int { return int(g.records.Load()) }

// Format gives the version of the format that it was stored in.
func (g *Graph) Format() int { return g.store.Format() }

// Counts sums up the graph.
func (g *Graph) Counts() Counts { return checked(g, g.store.Counts) }

// Files lists the scanned files, sorted by name.
func (g *Graph) Files() []FileInfo { return checked(g, g.store.Files) }

// FileHash returns the hash that a file had when it was scanned, and false for a file that was not.
func (g *Graph) FileHash(file string) (string, bool) {
	hash, scanned, err := g.store.FileHash(file)
	return hash, g.check(err) && scanned
}

// Checksums gives, for each file, a text that changes with its content and with its facts.
func (g *Graph) Checksums() map[string]string { return checked(g, g.store.Checksums) }

// Diagnostics lists the diagnostics of all the files, in order of place.
func (g *Graph) Diagnostics() []source.Diagnostic { return checked(g, g.store.Diagnostics) }

// Meta returns a value that the scan has set, or "".
func (g *Graph) Meta(key string) string {
	return checked(g, func() (string, error) { return g.store.Meta(key) })
}

// TableNames lists the tables and views, sorted.
func (g *Graph) TableNames() []string { return g.tableNames() }

// Names gives the names by which the graph has its tables.
func (g *Graph) Names() *catalog.Names { return g.names() }

func (g *Graph) loadNames() (names *catalog.Names) {
	if text := g.Meta(MetaNames); text != "" {
		g.check(g.store.Explain(json.Unmarshal([]byte(text), &names)))
	}
	return names
}

// Facts returns the facts of a file, which are empty if it was not scanned.
func (g *Graph) Facts(name string) *facts.File { return g.files.Get(name).File }

// ReadFacts is Facts for a pass over all the files: it bypasses the cache.
func (g *Graph) ReadFacts(name string) *facts.File {
	g.records.Add(1)
	found, err := g.store.Facts(name)
	if !g.check(err) || found == nil {
		return &facts.File{Name: name}
	}
	return found
}

// Lookup implements catalog.Source.
func (g *Graph) Lookup(name string) *catalog.Table { return g.tables.Get(name).Declared }

// loadScript parses a file that defines views. One that is not SQL gives nil, so its views are taken for tables.
func (g *Graph) loadScript(name string) (*ast.Script, int) {
	content, opts, err := g.store.ViewFile(name)
	if !g.check(err) || content == nil {
		return nil, 0
	}
	return ast.Open(ast.Handle(*parser.Parse(name, content, opts))), len(content)
}

// Cache holds what has lately been asked of a graph.
type Cache[T any] = recent.Cache[T]
