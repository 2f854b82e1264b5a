// Package ownership says whom to tell about a table. The configuration's word holds; then what
// the table or its job says of itself; then the repository's CODEOWNERS.
package ownership

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// Owners finds the owners of tables and files. It is safe for concurrent use.
type Owners struct {
	graph  *graph.Graph
	config *config.Config
	// declared has the owner that each file names, and ofTables those that statements give to tables and consumers.
	declared, ofTables map[string][]string
	codeOwners         func(file string) []string
	silent             bool
	cache              graph.Cache[[]string]
}

// New reads the owners of the project in dir.
func New(g *graph.Graph, c *config.Config, dir string) *Owners {
	o := &Owners{graph: g, config: c, declared: map[string][]string{}, ofTables: map[string][]string{}}
	var runs []ownedRun
	for file, texts := range g.ListedByFile(facts.Owned) {
		for _, text := range texts {
			table, owner := facts.UnpackOwner(text)
			switch path, isRun := strings.CutPrefix(table, facts.OwnedRun); {
			case isRun:
				runs = append(runs, ownedRun{caller: file, path: path, owner: owner})
			case table == "":
				o.declared[file] = append(o.declared[file], owner)
			default:
				o.ofTables[table] = append(o.ofTables[table], owner)
			}
		}
	}
	o.addRuns(runs)
	rules := map[*config.Root]*codeOwners{nil: findCodeOwners(dir)}
	o.silent = rules[nil] == nil && len(o.declared)+len(o.ofTables)+len(c.Owners) == 0
	for i := range c.OpenedRoots() {
		root := &c.OpenedRoots()[i]
		rules[root] = findCodeOwners(filepath.Join(dir, root.Path))
		o.silent = o.silent && rules[root] == nil
	}
	o.codeOwners = func(file string) []string {
		root, name := c.RootOf(file)
		return rules[root].of(name)
	}
	o.cache = graph.Cache[[]string]{Limit: 1 << 20, Load: func(table string) ([]string, int) { return o.find(table), 1 }}
	return o
}

// ownedRun is a run by a task that has an owner.
type ownedRun struct{ caller, path, owner string }

// addRuns gives the owners of tasks to the files that they run, but for those that name their own.
func (o *Owners) addRuns(runs []ownedRun) {
	if len(runs) == 0 {
		return
	}
	links, _ := load.StoredLinks(o.graph) // links that cannot be read only leave owners out
	inherited := map[string][]string{}
	for _, run := range runs {
		for _, file := range links.Reached(run.caller, run.path) {
			inherited[file] = append(inherited[file], run.owner)
		}
	}
	for file, owners := range inherited {
		if o.declared[file] == nil {
			o.declared[file] = distinct(owners)
		}
	}
}

// None reports whether nothing names any owner.
func (o *Owners) None() bool { return o.silent }

// Of lists, sorted, the owners of a table, which has several if several teams' jobs write it.
func (o *Owners) Of(table string) []string {
	if o.silent {
		return nil
	}
	return o.cache.Get(table)
}

// Text is Of as one text.
func (o *Owners) Text(table string) string { return strings.Join(o.Of(table), ", ") }

// OfAll lists, sorted, the owners of any of some tables. It never returns nil.
func (o *Owners) OfAll(tables []string) []string {
	owners := []string{}
	for _, table := range tables {
		owners = append(owners, o.Of(table)...)
	}
	return distinct(owners)
}

// OfFile lists the owners of a job.
func (o *Owners) OfFile(file string) []string {
	if owners := o.declared[file]; owners != nil {
		return owners
	}
	return o.codeOwners(file)
}

func (o *Owners) find(table string) []string {
	for _, entry := range slices.Backward(o.config.Owners) {
		if slices.ContainsFunc(entry.Tables, func(pattern string) bool { return o.graph.Matches(pattern, table) }) {
			return []string{entry.Owner}
		}
	}
	if owners := o.ofTables[table]; owners != nil {
		return distinct(owners)
	}
	t := o.graph.ReadTable(table)
	if t == nil || catalog.IsConsumer(table) { // the file that lists a consumer is not its job
		return nil
	}
	jobs := t.Files(facts.Writes)
	var ddl []string
	if t.Declared != nil {
		ddl = []string{t.Declared.File}
	}
	declared := func(file string) []string { return o.declared[file] }
	for _, ownersOf := range []func(string) []string{declared, o.codeOwners} {
		for _, files := range [][]string{jobs, ddl} {
			if owners := gather(files, ownersOf); owners != nil {
				return owners
			}
		}
	}
	return nil
}

func gather(files []string, ownersOf func(file string) []string) (owners []string) {
	for _, file := range files {
		owners = append(owners, ownersOf(file)...)
	}
	return distinct(owners)
}

func distinct(owners []string) []string {
	slices.Sort(owners)
	return slices.Compact(owners)
}
