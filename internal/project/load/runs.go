package load

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/iqlbridge"
	"github.com/bloodline-sql/bloodline/parser"
)

// Link is a run with the files that its path has been found to name.
type Link struct {
	Run   parser.Run
	Files []string
	// Guessed is true if the run may be of only some of them, or of none.
	Guessed bool
}

// Links holds the links of each file that runs others.
type Links map[string][]Link

// Resolve finds, among files, those that each run names.
func Resolve(runs map[string][]parser.Run, files []string) Links {
	links := make(Links, len(runs))
	if len(runs) == 0 {
		return links
	}
	finder := newFinder(files)
	for caller, list := range runs {
		for _, run := range list {
			link := Link{Run: run}
			link.Files, link.Guessed = finder.find(caller, open(run))
			links[caller] = append(links[caller], link)
		}
	}
	return links
}

func open(run parser.Run) ast.Invocation { return ast.OpenInvocation(ast.InvocationHandle(run)) }

// longestChain caps the scripts that call one another and hand values on.
const longestChain = 8

// Settle links files whose runs depend on how they are themselves run, as in a chain of
// scripts. alone has the runs of each file when nothing runs it, and parse reads one that
// something does. It also returns what each of those has then asked of the repository.
func Settle(alone map[string][]parser.Run, files []string, parse func(name string, c Context) *parser.Script) (Links, map[string][]Want) {
	type reading struct {
		key   string
		runs  []parser.Run
		wants []Want
	}
	readings := map[string]reading{}
	links := Resolve(alone, files)
	mostWays := max(leastWays, links.count())
	for range longestChain {
		contexts, next := links.Contexts(), map[string]reading{}
		var changed []string
		for name, c := range contexts {
			if c.RunBy == nil || isSQL(name) && alone[name] == nil {
				continue
			}
			next[name] = readings[name]
			if (Context{RunBy: c.RunBy}).Key() != readings[name].key {
				changed = append(changed, name)
			}
		}
		if changed == nil && len(next) == len(readings) {
			break
		}
		fresh := make([]reading, len(changed))
		parallel.Each(len(changed), func(i int) {
			c := Context{RunBy: contexts[changed[i]].RunBy}
			script := parse(changed[i], c)
			fresh[i] = reading{key: c.Key(), runs: script.Runs(), wants: Wants(script)}
		})
		for i, name := range changed {
			next[name] = fresh[i]
		}
		runs := maps.Clone(alone)
		for name, r := range next {
			runs[name] = r.runs
		}
		readings, links = next, Resolve(runs, files)
		links.joinWays(mostWays)
	}
	wants := map[string][]Want{}
	for name, r := range readings {
		if r.wants != nil {
			wants[name] = r.wants
		}
	}
	return links, wants
}

// Reached lists, sorted, the files that a caller runs by some paths, and those that these run in turn. An included module is not run.
func (links Links) Reached(caller string, paths ...string) []string {
	search := graph.NewSearch[string]()
	follow := func(link Link) {
		if open(link.Run).Functions == nil {
			search.Add(link.Files...)
		}
	}
	for _, link := range links[caller] {
		if slices.Contains(paths, link.Run.Path()) {
			follow(link)
		}
	}
	for file := range search.Nodes {
		for _, link := range links[file] {
			follow(link)
		}
	}
	return slices.Sorted(maps.Keys(search.Depths))
}

// Context is all that other files add to the reading of one. The zero value is that of a file by itself.
type Context struct {
	RunBy    []parser.Run
	Followed []string
	// Repository may be nil. Discovered is as in parser.Options.
	Repository *Repository `json:"-"`
	Discovered bool        `json:"-"`
	// InParts is as in parser.Options.
	InParts bool `json:"-"`
}

// Contexts gives the context of each file that has one. A guess counts only for a file that nothing is known to run.
func (links Links) Contexts() map[string]Context {
	contexts := map[string]Context{}
	certain, guessed := map[string]runSet{}, map[string]runSet{}
	for caller, list := range links {
		followed := map[string]bool{}
		for _, link := range list {
			run, into := link.Run, certain
			if link.Guessed && open(run).Kind == ast.RunsSQL {
				run, into = doubted(run), guessed
			}
			key := keyOf(open(run))
			for _, file := range link.Files {
				if into[file] == nil {
					into[file] = runSet{}
				}
				into[file][key] = run
				// A call of a module's function is read alike, whether or not the module is too, and so is a dbt project.
				if compiled := open(run).Compiled; open(run).Functions == nil && (compiled == nil || !compiled.FromSource) {
					followed[run.Path()] = true
				}
			}
		}
		if len(followed) > 0 {
			contexts[caller] = Context{Followed: slices.Sorted(maps.Keys(followed))}
		}
	}
	maps.Copy(guessed, certain)
	for file, runs := range guessed {
		c := contexts[file]
		for _, key := range slices.Sorted(maps.Keys(runs)) {
			c.RunBy = append(c.RunBy, runs[key])
		}
		contexts[file] = c
	}
	return contexts
}

// runSet holds runs by their JSON.
type runSet map[string]parser.Run

// doubted keeps of a run only its fixed values, and those as examples.
func doubted(run parser.Run) parser.Run {
	weak := ast.Invocation{Path: run.Path(), Values: map[string][]ast.TemplatePart{}}
	for name, parts := range open(run).Values {
		if len(parts) == 1 && parts[0].RunDate == nil && parts[0].Text != "" {
			weak.Values[name] = []ast.TemplatePart{{Variable: name, Text: parts[0].Text}}
		}
	}
	return parser.Run(ast.WrapInvocation(weak))
}

// Key is the same for two contexts only if they give the same reading.
func (c Context) Key() string {
	if c.RunBy == nil && c.Followed == nil { // as for most files
		return ""
	}
	key, _ := json.Marshal(c) // plain data, which cannot fail
	return string(key)
}

// Options gives the parser's options for a file in this context.
func (c Context) Options(settings config.Settings) parser.Options {
	opts := settings.ParserOptions()
	opts.RunBy, opts.Followed, opts.Discovered, opts.InParts = c.RunBy, c.Followed, c.Discovered, c.InParts
	if c.Repository != nil {
		opts.Repository = new(parser.Repository(ast.WrapRepository(c.Repository)))
	}
	return opts
}

// startsAsSQL tells Impala's scripts, which may end in .iql too, from pathways.
var startsAsSQL = regexp.MustCompile(`(?i)^(?:\s|--.*\n|/\*(?s:.*?)\*/)*(?:use|set|select|with|insert|create|alter|drop|invalidate|refresh|compute)\s`)

// Parse reads a file of any kind in this context.
func (c Context) Parse(name string, content []byte, settings config.Settings) *parser.Script {
	if settings.Consumers != nil {
		return consumers(name, settings.Consumers)
	}
	if IsBridge(name, content) {
		return iqlbridge.Parse(name, content, iqlbridge.ParseOptions{PutEdges: settings.PutEdges, Vars: settings.ParserOptions().Vars})
	}
	return parser.Parse(name, content, c.Options(settings))
}

// IsBridge reports whether a file is a pathway or a BX program.
func IsBridge(name string, content []byte) bool {
	isImpala := strings.EqualFold(path.Ext(name), ".iql") && startsAsSQL.Match(content)
	return iqlbridge.Handles(name) && !isImpala
}
