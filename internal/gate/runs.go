package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// findLostFiles finds the scripts that run a file which the change deletes, or puts out of their reach.
func (c *comparison) findLostFiles() (list []fault) {
	type use struct{ caller, file string }
	seen := map[use]bool{}
	for _, r := range c.references() {
		file := r.was[max(0, slices.IndexFunc(r.was, func(file string) bool { return !c.head.has(file) }))]
		if seen[use{r.caller, file}] {
			continue
		}
		if f, broken := c.judgeReference(r, file); broken {
			list = append(list, f)
		}
		seen[use{r.caller, file}] = true
	}
	return append(list, c.mistypedRuns()...)
}

// judgeReference reports whether a script has lost one of the files that a path used to name.
func (c *comparison) judgeReference(r reference, file string) (f fault, broken bool) {
	isGone := !c.head.has(file)
	isPattern := strings.ContainsAny(path.Base(r.written), "$*?")
	if !isGone && c.renamed[r.caller] == "" || isPattern && slices.ContainsFunc(r.was, c.head.has) || c.head.testsFor(r.caller, file) {
		return fault{}, false
	}
	victim := c.placeOfRun(r.caller, file)
	f = fault{key: "file " + path.Base(file), at: Place{File: file, Line: 1}, victim: victim, unsure: r.unsure}
	moved := slices.IndexFunc(r.now, func(now string) bool { return !c.base.has(now) })
	switch {
	case !isGone:
		if !c.startsFromOwnFolder(r) || c.keepsItsWay(r, file, file) {
			return fault{}, false
		}
		f.at = victim
		f.message = fmt.Sprintf("%s has moved, but still looks for %s from its own folder, at %s", c.baseName(r.caller), file, victim)
	case moved >= 0:
		now := r.now[moved]
		if c.keepsItsWay(r, file, now) || r.verb == "names" && !namesOldFolder(r.written, file, now) {
			return fault{}, false
		}
		// The path is where the file is deployed, which need not be where the repository has it.
		f.at.File, f.unsure = now, f.unsure || !namesOldFolder(r.written, file, now) && !c.startsFromOwnFolder(r)
		f.message = fmt.Sprintf("%s has moved to %s, but a script still %s it as %s at %s", file, now, r.verb, shownPath(r.written), victim)
	default:
		f.message = fmt.Sprintf("%s is gone, but a script still %s it at %s", file, r.verb, victim)
	}
	f.doubt(c.whyItMayDoWithout(victim, file))
	return f, true
}

// keepsItsWay reports whether a file is as far from a script's folder as it was.
func (c *comparison) keepsItsWay(r reference, was, now string) bool {
	before, _ := filepath.Rel(path.Dir(c.baseName(r.caller)), path.Dir(was)) // both are relative, so this cannot fail
	after, _ := filepath.Rel(path.Dir(r.caller), path.Dir(now))
	return before == after
}

var (
	folderSteps     = regexp.MustCompile(`(?m)^.*(?:dirname|pwd|%/\*|\bcd\s|\bpushd\s).*$`)
	ownFolder       = regexp.MustCompile(`(?:dirname\W+(?:(?:readlink|realpath)\W+(?:-f\W+)?)?(?:0\b|BASH_SOURCE)|\$\{(?:0|BASH_SOURCE\S*)%/\*\})`)
	folderCommands  = regexp.MustCompile(`^(?:\$\{output of (?:dirname|cd|pwd|readlink|realpath)\})+`)
	changesToFolder = regexp.MustCompile(`(?m)^\s*(?:cd|pushd)\s.*$`)
)

// startsFromOwnFolder reports whether a script finds a path from its own folder, and by the same steps as before.
func (c *comparison) startsFromOwnFolder(r reference) bool {
	was, now := c.base.text(c.baseName(r.caller)), c.head.text(r.caller)
	rest := folderCommands.ReplaceAllString(r.written, "")
	if strings.Contains(rest, "$") || path.IsAbs(r.written) || r.verb == "names" {
		return false
	}
	if c.head.isNotebookPath(r.caller, r.written) {
		return true
	}
	if path.Ext(r.caller) == ".py" { // Airflow looks for a template beside its DAG
		return len(c.head.graph.Facts(r.caller).Tasks) > 0 && strings.Contains(now, "sql="+quoted(now, r.written)) && !strings.Contains(now, "template_searchpath")
	}
	changes := changesToFolder.FindAllString(now, -1)
	isAnchored := rest != r.written && ownFolder.MatchString(now) || len(changes) == 1 && ownFolder.MatchString(changes[0])
	return isAnchored && slices.Equal(folderSteps.FindAllString(was, -1), folderSteps.FindAllString(now, -1))
}

// isNotebookPath reports whether a path leads from a notebook's folder, as that of %run ./setup does.
func (s *side) isNotebookPath(caller, written string) bool {
	isRelative := strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../")
	return isRelative && (strings.Contains(s.text(caller), "%run "+written) || strings.Contains(s.text(caller), "notebook.run("+quoted(s.text(caller), written)))
}

// quoted gives a path within the quotes that a text has around it.
func quoted(text, written string) string {
	if single := "'" + written + "'"; strings.Contains(text, single) {
		return single
	}
	return `"` + written + `"`
}

func shownPath(written string) string { return folderCommands.ReplaceAllString(written, "…") }

// namesOldFolder reports whether a path spells out the folder that a file has left.
func namesOldFolder(written, was, now string) bool {
	folder := path.Base(path.Dir(written))
	return folder == path.Base(path.Dir(was)) && folder != path.Base(path.Dir(now))
}

// testsFor reports whether a script uses a file only if it is there.
func (s *side) testsFor(caller, file string) bool {
	if !strings.Contains(s.text(caller), path.Base(file)) {
		return false
	}
	test := regexp.MustCompile(`(?:\[|\btest)\s+-[efrsx]\s+\S*\b` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(file), "?")) + `["']?(?:\s+\]\]?)?\s*(?:&&|;\s*then|\n\s*then)`)
	return test.MatchString(s.text(caller))
}

// whyItMayDoWithout gives a reason why a script may work although the repository lacks a file, or "".
func (c *comparison) whyItMayDoWithout(run Place, file string) string {
	if line := c.head.texts.Get(run.File).LineText(run.Line); strings.Contains(line, "|| true") || strings.Contains(line, "|| :") {
		return "the script goes on if that fails"
	}
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		rules := path.Join(folder, ".gitignore")
		if slices.ContainsFunc(strings.Fields(c.head.text(rules)), func(rule string) bool { return path.Base(rule) == path.Base(file) }) {
			return rules + " names it, so it may be kept outside git"
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}

// mistypedRuns finds the new runs of a file of SQL that its folder does not have.
func (c *comparison) mistypedRuns() (list []fault) {
	var folders map[string]bool
	for _, caller := range c.files {
		for _, link := range c.head.links[caller] {
			written, name := link.Run.Path(), path.Base(link.Run.Path())
			isOld := slices.ContainsFunc(c.base.links[c.baseName(caller)], func(was load.Link) bool { return was.Run.Path() == written })
			isOld = isOld || strings.Contains(c.base.text(c.baseName(caller)), written) // an included file has its link under its own name
			// A script that names the file twice may be writing it first.
			if isOld || len(link.Files) > 0 || invocationOf(link).Kind != ast.RunsSQL || strings.Count(c.head.text(caller), name) != 1 {
				continue
			}
			if folders == nil {
				folders = c.head.folderNames()
			}
			if folders[path.Base(path.Dir(written))] && !strings.ContainsAny(name, "$*?") && !c.head.has(written) {
				at := c.placeOfRun(caller, name)
				message := fmt.Sprintf("a script now runs %s, which is not among the files that are analysed", shownPath(written))
				list = append(list, fault{key: "file " + name, at: at, victim: at, message: message, unsure: true})
			}
		}
	}
	return list
}

// folderNames has the last name of each folder that holds a scanned file.
func (s *side) folderNames() map[string]bool {
	names := map[string]bool{}
	for file := range s.checksums {
		names[path.Base(path.Dir(file))] = true
	}
	return names
}

func (c *comparison) placeOfRun(caller, file string) Place {
	return Place{File: caller, Line: c.head.lineOfRun(caller, file)}
}

func (s *side) lineOfRun(caller, file string) int {
	return s.lineOfWord(caller, path.Base(file), strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

// lineOfWord finds the first line of a file that has one of some words, outside a comment. It tries them in turn.
func (s *side) lineOfWord(file string, words ...string) int {
	for _, word := range words {
		for i, line := range strings.Split(s.text(file), "\n") {
			isComment := strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.Contains(line, "# MAGIC")
			if strings.Contains(line, word) && !isComment {
				return i + 1
			}
		}
	}
	return 1
}
