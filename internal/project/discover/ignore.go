package discover

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/bloodline-sql/bloodline/internal/project/git"
)

// Snapshot is a file system that shows a project as git has it in a commit or a work tree. Unlike
// other file systems it takes names that are absolute or start with "..", as `schemas` may have.
type Snapshot interface {
	fs.FS
	// Ignores reports whether git leaves a file or folder out. It can still be read by name.
	Ignores(name string) bool
	// IsPast reports whether it is a state before a change, which may lack files that the configuration lists.
	IsPast() bool
}

// ignorer decides what a walk leaves out for git's sake.
type ignorer interface {
	// enter gives the ignorer for a folder's entries, or nil if the whole folder is to be left out.
	enter(w *walker, folder string, has func(name string) bool) ignorer
	ignores(name string, isFolder bool) bool
}

func newIgnorer(opts Options) ignorer {
	if snapshot, ok := opts.FS.(Snapshot); ok {
		return bySnapshot{snapshot}
	}
	return byRules{gitignore.New("")}
}

type bySnapshot struct{ Snapshot }

func (s bySnapshot) enter(*walker, string, func(string) bool) ignorer { return s }
func (s bySnapshot) ignores(name string, _ bool) bool                 { return s.Ignores(name) }

// byRules follows the .gitignore files that it meets. It is for folders that are in no work tree, such as an unpacked archive.
type byRules struct{ rules *gitignore.Matcher }

func (r byRules) enter(w *walker, folder string, has func(string) bool) ignorer {
	// A folder that holds several checkouts is in no work tree itself, and they all count.
	if folder == "." || has(".git") {
		if tree := openWorkTree(w, folder); tree != nil {
			return tree
		}
	}
	if has(".gitignore") {
		r.rules.AddPatterns([]byte(w.text(path.Join(folder, ".gitignore"))), strings.TrimSuffix(prefixOf(folder), "/"))
	}
	return r
}

func (r byRules) ignores(name string, isFolder bool) bool { return r.rules.MatchPath(name, isFolder) }

// byGit asks git, which alone knows what is tracked, and the rules outside the folder.
type byGit struct {
	git git.Folder
	// prefix leads from the root of the walk to the folder that git was asked about.
	prefix  string
	ignored map[string]bool
}

// openWorkTree returns nil if git cannot answer for the folder.
func openWorkTree(w *walker, folder string) *byGit {
	if w.Root == "" {
		return nil
	}
	asked := git.In(context.Background(), filepath.Join(w.Root, folder))
	ignored, err := asked.Ignored()
	if err != nil {
		return nil
	}
	return &byGit{git: asked, prefix: prefixOf(folder), ignored: ignored}
}

func (g *byGit) enter(w *walker, folder string, has func(string) bool) ignorer {
	if !has(".git") {
		return g
	}
	inner := openWorkTree(w, folder)
	if inner == nil {
		return g
	}
	if prefix, _ := inner.git.Output("rev-parse", "--show-prefix"); prefix != "" { // its .git is no repository
		return g
	}
	if !g.git.Tracks(strings.TrimPrefix(folder, g.prefix)) { // another checkout, and no submodule
		return nil
	}
	return inner
}

func (g *byGit) ignores(name string, _ bool) bool {
	return g.ignored[strings.TrimPrefix(name, g.prefix)]
}

func prefixOf(folder string) string {
	if folder == "." {
		return ""
	}
	return folder + "/"
}
