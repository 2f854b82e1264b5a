package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser"
)

// reference is a path that a script has on both sides, with the files that it names on each.
type reference struct {
	caller, written string
	was, now        []string
	// verb is "runs", "includes" or "names".
	verb string
	// unsure is true if it may mean other files, or none of the repository's.
	unsure bool
}

func (c *comparison) references() []reference {
	return slices.Concat(c.runReferences(), c.includeReferences(), c.mentionReferences())
}

func (c *comparison) runReferences() (list []reference) {
	for _, caller := range slices.Sorted(maps.Keys(c.head.links)) {
		before := c.base.links[c.baseName(caller)]
		for _, now := range c.head.links[caller] {
			i := slices.IndexFunc(before, func(was load.Link) bool { return was.Run.Path() == now.Run.Path() })
			if i >= 0 && len(before[i].Files) > 0 {
				was := before[i]
				list = append(list, reference{caller: caller, written: now.Run.Path(), was: was.Files, now: now.Files, verb: "runs", unsure: was.Guessed || isImport(was)})
			}
		}
	}
	return list
}

// isImport reports whether a link is to a Python module, which may be installed instead.
func isImport(link load.Link) bool {
	return invocationOf(link).Kind == ast.Includes && path.Ext(link.Files[0]) == ".py"
}

func invocationOf(link load.Link) ast.Invocation {
	return ast.OpenInvocation(ast.InvocationHandle(link.Run))
}

// includeReferences lists what scripts source or import, where the answer has changed.
func (c *comparison) includeReferences() (list []reference) {
	for _, caller := range slices.Sorted(maps.Keys(c.head.reading.Wants)) {
		before := c.base.reading.Wants[c.baseName(caller)]
		for _, want := range c.head.reading.Wants[caller] {
			i := slices.IndexFunc(before, func(was load.Want) bool { return was.Path == want.Path && was.Digest != "" })
			if i < 0 || want.Table || isSought(want) || before[i].Digest == want.Digest && c.renamed[want.From] == "" {
				continue
			}
			asBefore := want.Wanted
			asBefore.From = c.baseName(want.From)
			r := reference{caller: want.From, written: want.Path, verb: "includes", unsure: want.Suffixes != nil && !c.head.isNotebookPath(want.From, want.Path)}
			r.was, r.now = namesOf(c.base.reading.Included.Open(asBefore)), namesOf(c.head.reading.Included.Open(want.Wanted))
			// A module that is found at all is found rightly: the path that Python searches is not in the repository.
			if r.was != nil && (r.now == nil || !r.unsure) {
				list = append(list, r)
			}
		}
	}
	return list
}

// isSought reports whether the scan itself has looked for a folder or a file of settings, which no script names.
func isSought(want load.Want) bool {
	return want.Exact && !slices.Contains(programExtensions, path.Ext(want.Path))
}

func namesOf(included ast.Inclusion) []string {
	if included.Name == "" {
		return nil
	}
	return []string{included.Name}
}

var moduleRun = regexp.MustCompile(`\bpython[\d.]*\s+(?:-\w\s+)*-m\s+([\w.]+)`)

// mentionReferences lists the names of lost files in settings and scripts, for the launchers that the scan does not follow.
func (c *comparison) mentionReferences() (list []reference) {
	lost := map[string]bool{}
	for _, file := range slices.Concat(c.files, slices.Collect(maps.Keys(c.renamedTo))) {
		if _, stays := c.head.checksums[file]; !stays && !c.head.has(file) {
			lost[path.Base(file)] = true
		}
	}
	if len(lost) == 0 {
		return nil
	}
	mentions := map[string][]parser.Run{}
	for _, caller := range c.launchers() {
		if c.renamed[caller] != "" {
			continue
		}
		for _, written := range pathsIn(c.head.text(caller), lost) {
			mentions[caller] = append(mentions[caller], parser.Run(ast.WrapInvocation(ast.Invocation{Path: written, Kind: ast.RunsProgram})))
		}
	}
	before := load.Resolve(mentions, slices.Collect(maps.Keys(c.base.checksums)))
	after := load.Resolve(mentions, slices.Collect(maps.Keys(c.head.checksums)))
	for _, caller := range slices.Sorted(maps.Keys(before)) {
		for i, was := range before[caller] {
			if len(was.Files) > 0 {
				list = append(list, reference{caller: caller, written: was.Run.Path(), was: was.Files, now: after[caller][i].Files, verb: "names", unsure: true})
			}
		}
	}
	return list
}

// launchers lists the files that may start others: those of settings, shell scripts and Airflow's DAGs.
func (c *comparison) launchers() []string {
	files := slices.Clone(c.settingsFiles())
	for file := range c.head.checksums {
		if extension := path.Ext(file); extension == ".sh" || extension == ".py" && len(c.head.graph.Facts(file).Tasks) > 0 {
			files = append(files, file)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return config.Matches(c.head.config.Exclude, file) })
}

// pathsIn lists the paths outside comments that end in one of some names. A module that Python runs counts as its file.
func pathsIn(text string, names map[string]bool) (paths []string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(line, ".") || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		found := strings.FieldsFunc(line, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./-", r)
		})
		if strings.Contains(line, "-m") {
			for _, run := range moduleRun.FindAllStringSubmatch(line, -1) {
				found = append(found, strings.ReplaceAll(run[1], ".", "/")+".py")
			}
		}
		paths = append(paths, slices.DeleteFunc(found, func(written string) bool { return !names[path.Base(written)] })...)
	}
	return paths
}
