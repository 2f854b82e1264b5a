package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// rule is one line of a .gitignore.
type rule struct {
	// folder holds the file, and is "" or ends in a slash.
	folder, glob string
	// anchored is true if the glob is for the path from the folder, and not for the last name alone.
	anchored, negated, foldersOnly bool
}

// ignores are the rules that hold in a folder, from the weakest to the strongest.
type ignores []rule

// with adds the rules of a folder's .gitignore.
func (rules ignores) with(folder, text string) ignores {
	rules = slices.Clip(rules)
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if trimmed := strings.TrimRight(line, " "); strings.HasSuffix(trimmed, `\`) && trimmed != line {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{folder: strings.TrimPrefix(folder+"/", "./")}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // what is inside, and not the folder itself
		}
		r.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		if doublestar.ValidatePattern(r.glob) {
			rules = append(rules, r)
		}
	}
	return rules
}

// hide reports whether git would ignore a file or folder whose own folder it does not.
func (rules ignores) hide(name string, isFolder bool) bool {
	for _, r := range slices.Backward(rules) {
		subject := path.Base(name)
		if r.anchored {
			subject = strings.TrimPrefix(name, r.folder)
		}
		if (isFolder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}
