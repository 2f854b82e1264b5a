// Package git asks the git program about a folder. It never changes the work tree or the index.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is a folder that may lie in a git work tree.
type Folder struct {
	ctx context.Context
	Dir string
}

// In gives a folder whose commands end when ctx does.
func In(ctx context.Context, dir string) Folder { return Folder{ctx: ctx, Dir: dir} }

// Sub gives a folder below this one.
func (f Folder) Sub(name string) Folder { return In(f.ctx, filepath.Join(f.Dir, name)) }

// Err is not nil once the folder's context has ended.
func (f Folder) Err() error { return f.ctx.Err() }

// Command prepares a git command. A repository's file system monitor is a program of its choosing, and is not run.
func (f Folder) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(f.ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = f.Dir
	// A hook sets these for the top of its own work tree. They would be wrong in a subfolder or a submodule.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "GIT_INDEX_FILE=") || strings.HasPrefix(setting, "GIT_DIR=") && os.Getenv("GIT_WORK_TREE") == ""
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1")
	return cmd
}

// Run runs a command that Command prepared. If it fails, the error is what git said.
func (f Folder) Run(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(cmp.Or(string(bytes.TrimSpace(failure.Stderr)), strings.Join(cmd.Args, " ")+" failed"))
	}
	return out, cmp.Or(f.Err(), err)
}

// Output runs a command, and gives what it printed without the last newline.
func (f Folder) Output(args ...string) (string, error) {
	out, err := f.Run(f.Command(args...))
	return strings.TrimSuffix(string(out), "\n"), err
}

// Records runs a command whose arguments have -z, and splits what it printed.
func (f Folder) Records(args ...string) ([]string, error) {
	out, err := f.Run(f.Command(args...))
	return Split(out), err
}

// Staged is like Records, for the index that a hook is given: `git commit -a` has one of its own. The folder must be the top of the work tree.
func (f Folder) Staged(args ...string) ([]string, error) {
	cmd := f.Command(args...)
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	out, err := f.Run(cmd)
	return Split(out), err
}

// Split cuts output into the records that each end with a NUL.
func Split(out []byte) []string {
	records := strings.Split(string(out), "\x00")
	return records[:len(records)-1]
}

// Ignored lists the files and folders below a folder that git ignores, by every source of rules.
// A tracked file is never ignored. It fails if the folder is in no work tree, or is itself ignored.
func (f Folder) Ignored() (map[string]bool, error) {
	names, err := f.Records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	ignored := make(map[string]bool, len(names))
	for _, name := range names {
		ignored[path.Clean(name)] = true
	}
	if ignored["."] {
		return nil, fmt.Errorf("git ignores all of %s", f.Dir)
	}
	return ignored, nil
}

// Tracks reports whether the index has a submodule, or any file, at or below a name.
func (f Folder) Tracks(name string) bool {
	names, _ := f.Records("ls-files", "-z", "--", name) // a failure lists nothing
	return len(names) > 0
}
