package ownership

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// codeOwners is a CODEOWNERS file, as GitHub and GitLab read it.
type codeOwners struct {
	// prefix leads from the top of the repository to the project.
	prefix string
	// sections each give a file the owners of their last rule that matches it. GitHub has only one.
	sections [][]rule
}

type rule struct {
	// globs match the file, or a folder that holds it.
	globs  []string
	owners []string
}

var places = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}

// findCodeOwners looks in the project and each folder above, as far as the top of its repository. It returns nil if there is none.
func findCodeOwners(dir string) *codeOwners {
	dir, err := filepath.Abs(dir)
	for prefix := ""; err == nil; {
		for _, place := range places {
			if content, err := os.ReadFile(filepath.Join(dir, place)); err == nil {
				return parseCodeOwners(string(content), prefix)
			}
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir, prefix = filepath.Dir(dir), path.Join(filepath.Base(dir), prefix)
	}
	return nil
}

var (
	sectionHead = regexp.MustCompile(`^\^?\[[^\]]+\](?:\[\d+\])?(?:\s+(.*))?$`)
	// word keeps a space or a hash that has a backslash before it.
	word = regexp.MustCompile(`(?:\\.|\S)+`)
)

func parseCodeOwners(text, prefix string) *codeOwners {
	c := &codeOwners{prefix: prefix, sections: make([][]rule, 1)}
	var defaults []string
	for line := range lines(strings.TrimPrefix(text, "\ufeff")) {
		if head := sectionHead.FindStringSubmatch(strings.TrimSpace(line)); head != nil {
			c.sections, defaults = append(c.sections, nil), wordsOf(head[1])
			continue
		}
		words := wordsOf(line)
		if len(words) == 0 {
			continue
		}
		r := rule{globs: globsOf(words[0]), owners: words[1:]}
		if len(r.owners) == 0 {
			r.owners = defaults
		}
		last := &c.sections[len(c.sections)-1]
		*last = append(*last, r)
	}
	return c
}

func wordsOf(line string) []string {
	words := word.FindAllString(line, -1)
	if comment := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); comment >= 0 {
		return words[:comment]
	}
	return words
}

// globsOf follows .gitignore's rules, but that docs/* does not go into the folders of docs.
func globsOf(pattern string) []string {
	glob, folder := strings.CutSuffix(pattern, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case folder:
		return []string{path.Join(glob, "*", "**")}
	case strings.HasSuffix(pattern, "/*"):
		return []string{glob}
	}
	return []string{glob, glob + "/**"}
}

func (c *codeOwners) of(file string) (owners []string) {
	if c == nil {
		return nil
	}
	file = path.Join(c.prefix, file)
	for _, rules := range c.sections {
		for _, r := range slices.Backward(rules) {
			if slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
				owners = append(owners, r.owners...)
				break
			}
		}
	}
	return owners
}
