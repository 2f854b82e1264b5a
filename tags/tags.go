// Package tags finds where tagged data, such as personal data or a business line's, has spread.
package tags

import (
	"cmp"
	"os"

	"github.com/bloodline-sql/bloodline/internal/governance/ownership"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/parser"
)

// Options say where the tags are declared. Those in DDL comments come with the graph.
type Options struct {
	// Dir is the project root; "" is the current folder. ConfigPath replaces its bloodline.yaml.
	Dir, ConfigPath string
	// Tag is a glob for the tags to report; "" is all of them.
	Tag string
	// Hops, if it is not 0, keeps only so many hops at the end of each Via.
	Hops int
	// Each, if it is not nil, is given each tagged name in order, and the report then holds none. That saves memory on a large warehouse.
	Each func(Tagged)
}

// Report lists every tagged name.
type Report struct {
	// Tags are sorted by tag and name.
	Tags []Tagged `json:"tags"`
	// Gaps are the statements that may carry a tag to a table which cannot be named.
	Gaps []lineage.Gap `json:"gaps"`
	// Diagnostics warn of declarations that match nothing.
	Diagnostics []parser.Diagnostic `json:"diagnostics"`
}

// Tagged is one tag on one table, column or key.
type Tagged struct {
	Tag  string `json:"tag"`
	Name string `json:"name"`
	// Table is the table of Name.
	Table    string `json:"table"`
	Declared bool   `json:"declared"`
	// Owners are those of its table.
	Owners []string `json:"owners,omitempty"`
	// Via is a shortest path from a declared name to this one, both included.
	Via []string `json:"via"`
	// Places has, for each name of Via, where it is declared or filled.
	Places []Place `json:"places"`
	// Guessed is true if the name is only possibly tagged, and Doubt then says why.
	Guessed lineage.Guess `json:"certain,omitempty"`
	Doubt   string        `json:"doubt,omitempty"`
	// Cut is true if Options.Hops has left out the start of Via.
	Cut bool `json:"cut,omitempty"`
}

// Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Suggestion is an untagged source column, or a key of one, that looks personal.
type Suggestion struct {
	Name   string `json:"name"`
	Tag    string `json:"tag"`
	Reason string `json:"reason"`
}

func propagate(g *lineage.Graph, opts Options) (*tagging.Result, *ownership.Owners, error) {
	c, err := config.Load(opts.Dir, opts.ConfigPath)
	if err != nil {
		return nil, nil, err
	}
	inner := graph.Open(graph.Handle(*g))
	result, err := tagging.Propagate(inner, c, os.DirFS(cmp.Or(opts.Dir, ".")))
	return result, ownership.New(inner, c, opts.Dir), err
}

func (opts Options) wants(tag string) bool { return opts.Tag == "" || glob.Match(opts.Tag, tag) }

// Propagate spreads the declared tags downstream.
func Propagate(g *lineage.Graph, opts Options) (*Report, error) {
	result, owners, err := propagate(g, opts)
	if err != nil {
		return nil, err
	}
	report := &Report{Tags: []Tagged{}, Gaps: []lineage.Gap{}, Diagnostics: result.Warnings}
	if opts.Each == nil {
		opts.Each = func(t Tagged) { report.Tags = append(report.Tags, t) }
	}
	var last Tagged
	for _, hit := range result.Listed() {
		if !opts.wants(hit.Tag) {
			continue
		}
		path := hit.LastHops(opts.Hops)
		t := Tagged{
			Tag: hit.Tag, Name: hit.Node.String(), Table: hit.Node.Table, Declared: hit.From == nil, Guessed: hit.Gap != "", Doubt: hit.Gap,
			Owners: owners.Of(hit.Node.Table), Cut: path[0].From != nil, Via: make([]string, len(path)), Places: make([]Place, len(path)),
		}
		for i, hop := range path {
			t.Via[i], t.Places[i] = hop.Node.String(), Place{hop.File, int(hop.Line)}
		}
		if t.Name != last.Name || t.Tag != last.Tag { // a list and its elements have one name
			opts.Each(t)
		}
		last = t
	}
	for _, gap := range result.Gaps {
		report.Gaps = append(report.Gaps, lineage.Gap(gap))
	}
	return report, nil
}

// Suggest lists the source columns that have no tag and whose names or comments,
// in any of six languages, look personal. They are sorted by name.
func Suggest(g *lineage.Graph, opts Options) ([]Suggestion, error) {
	result, _, err := propagate(g, opts)
	if err != nil {
		return nil, err
	}
	inner, list := graph.Open(graph.Handle(*g)), []Suggestion{}
	for _, s := range tagging.Suggest(inner, result) {
		if opts.wants(s.Tag) {
			list = append(list, Suggestion{Name: s.Node.String(), Tag: s.Tag, Reason: s.Reason})
		}
	}
	return list, inner.Err()
}
