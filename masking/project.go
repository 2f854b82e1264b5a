package masking

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/lineage/scan"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/parser"
)

// staleness says why the graph is older than its sources, or returns "".
func (p *Policy) staleness(opts Options) (string, error) {
	project, err := config.Open(opts.Dir, opts.ConfigPath, opts.GraphPath)
	if err != nil {
		return "", err
	}
	latest, err := lineage.Open(project.GraphPath)
	if err != nil {
		return "", err
	}
	defer latest.Close()
	if graph.Open(graph.Handle(*latest)).Meta(graph.MetaScanned) != p.graph.Meta(graph.MetaScanned) {
		return "there has been a scan since it was opened", nil
	}
	return scan.StaleExcept(scan.Options{Dir: opts.Dir, ConfigPath: opts.ConfigPath, GraphPath: opts.GraphPath}, p.onlyQueries)
}

// onlyQueries reports whether a file neither defines nor fills a table, and did not when it was scanned.
func (p *Policy) onlyQueries(file string, content []byte) bool {
	if _, scanned := p.graph.FileHash(file); scanned {
		writes := p.graph.Facts(file).Writes
		if len(writes) == 0 || slices.ContainsFunc(writes, func(w facts.Write) bool { return w.Target != "" }) {
			return false
		}
	}
	script, queries := load.Tree(load.Parse(file, content, p.config.For(file))), 0
	for _, unit := range script.Units {
		for _, statement := range unit.Statements {
			switch statement.(type) {
			case *ast.QueryStatement:
				queries++
			case *ast.Use, *ast.Set:
			default:
				return false
			}
		}
	}
	return queries > 0 && len(script.Runs) == 0
}

func (p *Policy) staleGraph(r Request, severity parser.Severity) parser.Diagnostic {
	return r.remark(severity, codeStaleGraph, "the graph is older than its sources: "+p.stale, "run 'bloodline scan'")
}

// unmatchedMasks warns of the masks that hide nothing in the graph.
func (p *Policy) unmatchedMasks() (warnings []parser.Diagnostic) {
	if p.graph == nil {
		return nil
	}
	if p.set.Tags != nil {
		warnings = slices.Clone(p.set.Tags.Warnings)
	}
	for _, e := range p.set.Entries {
		if !p.matchesAnything(e) {
			warnings = append(warnings, unmatched(e, source.Warning))
		}
	}
	return source.Sort(warnings)
}

func unmatched(e *policy.Entry, severity parser.Severity) parser.Diagnostic {
	d := e.At
	name := cmp.Or(e.Tag, tagging.Declaration{Pattern: e.Column}.String())
	d.Severity, d.Code, d.Message = severity, codeUnmatchedMask, fmt.Sprintf("the mask on %s matches nothing in the graph", name)
	return d
}

// idleMasks lists, as errors, the role's masks that match nothing, and the declarations of their tags that
// match nothing. The column that such a one was meant for may have been renamed, and now be in the clear.
func (p *Policy) idleMasks(role *policy.Role, r Request) (faults []parser.Diagnostic) {
	isAt := func(at, d parser.Diagnostic) bool {
		return at.File == d.File && at.Line == d.Line && at.Column == d.Column
	}
	for _, e := range role.Entries {
		inGraph := p.graph != nil && !slices.ContainsFunc(p.warnings, func(d parser.Diagnostic) bool { return d.Message == unmatched(e, d.Severity).Message })
		if !inGraph && (e.Tag != "" && p.graph != nil || e.Tag == "" && !p.mayMatchRequest(e, r)) {
			faults = append(faults, unmatched(e, source.Error))
		}
	}
	if p.set.Tags == nil {
		return faults
	}
	for _, warning := range p.set.Tags.Warnings {
		if slices.ContainsFunc(p.set.Tags.Declarations, func(d tagging.Declaration) bool { return isAt(d.At, warning) && role.MasksTag(d.Tag) }) {
			warning.Severity = source.Error
			faults = append(faults, warning)
		}
	}
	return faults
}

// mayMatchRequest reports whether a mask on a column may match the tables that come with a request, which cannot be listed.
func (p *Policy) mayMatchRequest(e *policy.Entry, r Request) bool {
	if !glob.Literal(e.Column.Table) {
		return p.graph == nil
	}
	tables := p.tables(r)
	var table *catalog.Table
	for _, spelling := range catalog.Spellings(e.Column.Table) {
		for _, name := range catalog.NamesOf(tables).Namesakes(catalog.ParseName(spelling)) {
			table = cmp.Or(table, tables.Lookup(name))
		}
	}
	if table == nil {
		return p.graph == nil && r.Catalog == nil
	}
	return table.Open || slices.ContainsFunc(table.ColumnNames(), func(column string) bool { return glob.Match(e.Column.Name, column) })
}

// unknownTags lists, as errors, the tags that are denied to a role and that no column is known to have.
func (p *Policy) unknownTags(role *policy.Role, r Request) (faults []parser.Diagnostic) {
	for _, tag := range role.DeniedTags {
		if p.set.Tags == nil || !p.set.Tags.HasTag(tag) {
			message := fmt.Sprintf("the tag %s is denied to %s, and it is not known which columns have it", tag, role.Name)
			faults = append(faults, r.remark(source.Error, codeUnmatchedTag, message, "declare it under tags and scan, or take it out of denied_tags"))
		}
	}
	return faults
}

func (p *Policy) matchesAnything(e *policy.Entry) bool {
	if e.Tag != "" {
		return p.set.Tags.HasTag(e.Tag)
	}
	return slices.ContainsFunc(p.graph.Matching(e.Column.Table), func(name string) bool {
		table := p.graph.Table(name)
		return table.Open() || slices.ContainsFunc(table.Columns, func(column string) bool { return glob.Match(e.Column.Name, column) })
	})
}

// trust says what is wrong with the graph as a source of a role's masks. An error rules out any rewrite.
func (p *Policy) trust(role *policy.Role, r Request) []parser.Diagnostic {
	if p.stale != "" {
		return []parser.Diagnostic{p.staleGraph(r, source.Error)}
	}
	byTag := role.TagEntry()
	if byTag == nil {
		return nil
	}
	if p.graph == nil {
		message := fmt.Sprintf("the mask at %s names the tag %s, and without a graph it is not known where that has spread", byTag.At.Place(), byTag.Tag)
		return []parser.Diagnostic{r.remark(source.Error, codeNoGraph, message, "run 'bloodline scan'")}
	}
	return p.warnOfGaps(r)
}
