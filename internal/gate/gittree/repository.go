// Package gittree reads the files of a commit, or of the work tree, through the git program. It
// never touches the work tree or the index.
package gittree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/project/git"
)

// Repository is a project's folder within a git repository.
type Repository struct {
	// git is the top of the work tree.
	git git.Folder
	// Prefix is the folder's path from the top of the repository: "" or, say, "warehouse/".
	Prefix string

	mu sync.Mutex
	// ignored holds the answers of ignoredBelow.
	ignored map[string][]string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repository, error) { return open(git.In(ctx, dir)) }

func open(folder git.Folder) (*Repository, error) {
	answer, err := folder.Output("rev-parse", "--show-cdup", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed, or not on the PATH")
	} else if err != nil {
		return nil, fmt.Errorf("%s is not in a git repository that can be read: %w", folder.Dir, err)
	}
	up, prefix, _ := strings.Cut(answer, "\n")
	folder.Dir, err = filepath.Abs(folder.Dir)
	if err != nil {
		return nil, err
	}
	folder.Dir, err = filepath.EvalSymlinks(folder.Dir)
	return &Repository{git: folder.Sub(up), Prefix: prefix, ignored: map[string][]string{}}, err
}

const deepen = "run 'git fetch --unshallow', or check out with full history (fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab)"

func (r *Repository) isShallow() bool {
	answer, _ := r.git.Output("rev-parse", "--is-shallow-repository") // a failure leaves the plainer advice
	return answer == "true"
}

// Resolve gives the id of the commit that a ref names.
func (r *Repository) Resolve(ref string) (string, error) {
	verify := func(ref string) (string, error) {
		return r.git.Output("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	}
	commit, err := verify(ref)
	if err == nil || r.git.Err() != nil {
		return commit, err
	}
	if _, err := verify("origin/" + ref); err == nil {
		return "", fmt.Errorf("git knows no commit %q here, but it does know %q; name that, or run 'git fetch origin %[1]s:%[1]s'", ref, "origin/"+ref)
	}
	branch := strings.TrimPrefix(ref, "origin/")
	advice := fmt.Sprintf("check the name, or run 'git fetch origin %s:refs/remotes/origin/%[1]s' and name origin/%[1]s", branch)
	if r.isShallow() {
		advice += "; this clone is also shallow, so " + deepen
	}
	return "", fmt.Errorf("git knows no commit %q here; %s", ref, advice)
}

// MergeBase gives the last commit that two refs share. It gives "" if both are a branch that has no commit yet.
func (r *Repository) MergeBase(base, head string) (string, error) {
	if r.isUnborn(base) && r.isUnborn(head) {
		return "", nil
	}
	baseCommit, err := r.Resolve(base)
	if err != nil {
		return "", err
	}
	headCommit, err := r.Resolve(head)
	if err != nil {
		return "", err
	}
	commit, err := r.git.Output("merge-base", baseCommit, headCommit)
	switch {
	case err == nil || r.git.Err() != nil:
		return commit, err
	case r.isShallow():
		return "", fmt.Errorf("this clone is shallow, and lacks the commit where %s left %s; %s", head, base, deepen)
	}
	return "", fmt.Errorf("%s and %s have no commit in common", base, head)
}

// isUnborn reports whether a ref names the current branch before its first commit.
func (r *Repository) isUnborn(ref string) bool {
	if _, err := r.git.Output("rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
		return false
	}
	branch, err := r.git.Output("symbolic-ref", "--short", "HEAD")
	return err == nil && (ref == "HEAD" || ref == branch)
}

// LikelyChanges lists the project's files at a commit that another, or the work tree for "", seems to have changed.
// It is only a hint, so a failure lists none.
func (r *Repository) LikelyChanges(base, head string) map[string]bool {
	args := []string{"diff-index", "-z", "--name-only", "--end-of-options", base}
	if head != "" {
		args = []string{"diff-tree", "-r", "-z", "--name-only", "--end-of-options", base, head}
	}
	names, _ := r.git.Records(append(args, "--", path.Clean(r.Prefix))...)
	changed := map[string]bool{}
	for _, name := range names {
		changed[strings.TrimPrefix(name, r.Prefix)] = true
	}
	return changed
}
