package autoconfig

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// vote is what a file says of its dialect.
type vote struct {
	// dialect is "" for SQL that any would take.
	dialect ast.Dialect
	// decides is true if the configuration decides how the file is read, since it does not show its engine.
	decides bool
}

// description matches the COMMENT of a table or a column, whose prose may hold another dialect's keywords.
var description = regexp.MustCompile(`(?i)\bcomment\s+'(?:[^'\\]|\\.)*'`)

// voteOf takes a file as it is read without a dialect, and a way to read it with one.
func voteOf(tree *ast.Script, parse func(ast.Dialect) *ast.Script) vote {
	usual := dialect.Default
	start := tree.File.Text[:min(len(tree.File.Text), 64<<10)]
	start = description.ReplaceAllString(start, "")
	extension := strings.ToLower(path.Ext(tree.File.Name))
	shown := dialect.Detect(func(spec *dialect.Spec) bool {
		return spec.Clues.Typical.Matches(start) || slices.Contains(spec.Clues.Extensions, extension)
	})
	if named := namedByFolder(tree.File.Name); named != nil && (shown == nil || shown == usual || shown.Family == named.Family) {
		if asNamed := parse(named.Name); has(asNamed, named) && failures(asNamed) <= failures(tree) {
			return vote{dialect: named.Name, decides: true}
		}
	}
	if read := dialect.Detect(func(spec *dialect.Spec) bool { return spec != usual && has(tree, spec) }); read != nil {
		// Either the file names its engine, or the parser fell back on it.
		if read.Clues.Fallback && !has(parse(usual.Name), read) {
			return bestFit(tree, parse, shown, read)
		}
		return vote{dialect: read.Name}
	}
	if shown == usual {
		// The file follows the configuration if it is read in any other dialect that is asked for.
		other := dialect.Detect(func(spec *dialect.Spec) bool { return spec != usual && !spec.Clues.Fallback })
		return vote{dialect: usual.Name, decides: has(parse(other.Name), other)}
	}
	if shown != nil {
		return vote{dialect: shown.Name, decides: true}
	}
	for _, other := range usual.Fallbacks() {
		if failures(parse(other.Name)) <= failures(tree) {
			return vote{}
		}
	}
	return bestFit(tree, parse, nil, usual)
}

// namedByFolder gives the dialect that a file's nearest such folder is named after, or nil. It is for
// the dialects that extend the common grammar, since many of their queries show nothing of their own.
func namedByFolder(name string) *dialect.Spec {
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		spec := dialect.Find(ast.Dialect(strings.ToLower(path.Base(folder))))
		if spec != nil && spec.Grammar.Extension == dialect.NoExtension {
			return nil
		}
		if spec != nil {
			return spec
		}
	}
	return nil
}

// bestFit weighs the dialect that a file was read in against those that are never fallen back on. shown is the one whose clues it has, or nil.
func bestFit(tree *ast.Script, parse func(ast.Dialect) *ast.Script, shown, read *dialect.Spec) vote {
	faults := failures(tree)
	if shown != nil && shown.Family != dialect.Default.Family && failures(parse(shown.Name)) <= faults {
		return vote{dialect: shown.Name, decides: true}
	}
	var fitting []ast.Dialect
	for _, spec := range dialect.All {
		// Where the first of a family does no better, neither do its kin.
		if spec.Lexing.QuotesNames && spec.Family == spec.Name && failures(parse(spec.Name)) <= faults {
			fitting = append(fitting, spec.Name)
		}
	}
	switch {
	case fitting == nil:
		return vote{dialect: read.Name, decides: true}
	case len(fitting) == 1 && faults > 0 && failures(parse(fitting[0])) == 0:
		return vote{dialect: fitting[0], decides: true}
	}
	return vote{}
}

func has(script *ast.Script, spec *dialect.Spec) bool {
	return slices.ContainsFunc(script.Units, func(u *ast.Unit) bool { return u.Dialect == spec.Name })
}

func failures(script *ast.Script) (n int) {
	for _, d := range script.Diagnostics {
		if d.Fails() {
			n++
		}
	}
	return n
}

func countVotes(samples []sample) map[ast.Dialect]int {
	votes := map[ast.Dialect]int{}
	for _, s := range samples {
		if spec := dialect.Find(s.dialect); spec != nil {
			votes[spec.Name]++
		}
	}
	return votes
}

// dialects picks the commonest dialect of the commonest family, and lists the files that need another family.
func dialects(samples []sample, parse parseIn) (string, []Override) {
	votes, familyVotes := countVotes(samples), map[ast.Dialect]int{}
	for name, count := range votes {
		familyVotes[dialect.Of(name).Family] += count
	}
	chosen := slices.MaxFunc(dialect.All, func(a, b *dialect.Spec) int {
		if a.Family == b.Family {
			return cmp.Compare(votes[a.Name], votes[b.Name])
		}
		return cmp.Compare(familyVotes[a.Family], familyVotes[b.Family])
	})
	placeMisfits(samples, chosen, parse)
	overrides := []Override{}
	for _, other := range dialect.All {
		if other.Family == chosen.Family {
			continue
		}
		if globs := cover(samples, other.Name); len(globs) > 0 {
			overrides = append(overrides, Override{Files: globs, Dialect: string(other.Name)})
		}
	}
	return string(chosen.Name), overrides
}

// cover gives globs for the files that need a dialect. A folder stands for its files if none of them shows another dialect.
func cover(samples []sample, dialect ast.Dialect) (globs []string) {
	mixed, hasOwn := map[string]bool{".": true}, map[string]bool{}
	for _, s := range samples {
		if s.dialect == dialect && s.decides {
			hasOwn[path.Dir(s.name)] = true
		}
		for folder := path.Dir(s.name); s.dialect != "" && s.dialect != dialect && !mixed[folder]; folder = path.Dir(folder) {
			mixed[folder] = true
		}
	}
	for _, s := range samples {
		if s.dialect != dialect || !s.decides {
			continue
		}
		glob := escape(s.name)
		for folder := path.Dir(s.name); !mixed[folder] && (folder == path.Dir(s.name) || hasOwn[folder]); folder = path.Dir(folder) {
			glob = escape(folder) + "/**"
		}
		globs = append(globs, glob)
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

var escape = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace
