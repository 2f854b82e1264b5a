// Package gittree reads the files of a commit through the git program. It
// never touches the work tree or the index.
package gittree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Repository is a folder within a git repository.
type Repository struct {
	ctx context.Context
	dir string
	// Prefix is the folder's path from the top of the repository: "" or, say, "warehouse/".
	Prefix string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := &Repository{ctx: ctx, dir: dir}
	prefix, err := r.output("rev-parse", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not installed, or not on the PATH")
	} else if err != nil {
		return nil, fmt.Errorf("%s is not in a git repository that can be read: %w", dir, err)
	}
	r.Prefix = prefix
	return r, nil
}

func (r *Repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	// A hook's GIT_DIR would make git take this folder for the top of the work tree.
	if os.Getenv("GIT_WORK_TREE") == "" {
		cmd.Env = withoutVariable(cmd.Env, "GIT_DIR")
	}
	return cmd
}

func withoutVariable(env []string, name string) (kept []string) {
	for _, setting := range env {
		if !strings.HasPrefix(setting, name+"=") {
			kept = append(kept, setting)
		}
	}
	return kept
}

func (r *Repository) output(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(cmp.Or(string(bytes.TrimSpace(failure.Stderr)), "git "+args[0]+" failed"))
	}
	return strings.TrimSuffix(string(out), "\n"), cmp.Or(r.ctx.Err(), err)
}

const deepen = "run 'git fetch --unshallow', or check out with full history (fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab)"

func (r *Repository) isShallow() bool {
	answer, _ := r.output("rev-parse", "--is-shallow-repository") // a failure leaves the plainer advice
	return answer == "true"
}

// Resolve gives the id of the commit that a ref names.
func (r *Repository) Resolve(ref string) (string, error) {
	verify := func(ref string) (string, error) {
		return r.output("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	}
	commit, err := verify(ref)
	if err == nil || r.ctx.Err() != nil {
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

// MergeBase gives the last commit that two refs share.
func (r *Repository) MergeBase(base, head string) (string, error) {
	baseCommit, err := r.Resolve(base)
	if err != nil {
		return "", err
	}
	headCommit, err := r.Resolve(head)
	if err != nil {
		return "", err
	}
	commit, err := r.output("merge-base", baseCommit, headCommit)
	switch {
	case err == nil || r.ctx.Err() != nil:
		return commit, err
	case r.isShallow():
		return "", fmt.Errorf("this clone is shallow, and lacks the commit where %s left %s; %s", head, base, deepen)
	}
	return "", fmt.Errorf("%s and %s have no commit in common", base, head)
}

// Ignores reports whether git leaves a file out, as it does one that a build makes.
func (r *Repository) Ignores(name string) bool {
	return r.command("check-ignore", "--quiet", "--", name).Run() == nil
}
