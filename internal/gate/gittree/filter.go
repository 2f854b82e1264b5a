package gittree

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/git"
)

// markFiltered finds the stored files that git would pass through a filter, such as Git LFS, to check them out.
func (t *Tree) markFiltered(l listing) error {
	folder := t.repository.git
	if _, err := folder.Output("config", "--get-regexp", `^filter\..*\.(smudge|process)$`); err != nil {
		return folder.Err() // there is no driver, so files are checked out as they are stored
	}
	var names strings.Builder
	for name, e := range l {
		if e.id != "" && e.mode.IsRegular() {
			names.WriteString(name + "\x00")
		}
	}
	if names.Len() == 0 {
		return nil
	}
	check := folder.Command("check-attr", "-z", "--stdin", "--cached", "filter")
	check.Stdin = strings.NewReader(names.String())
	if !t.isWorkTree { // a commit's own .gitattributes count, and git reads those only from an index
		scratch, err := os.MkdirTemp("", "bloodline-index")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		index := "GIT_INDEX_FILE=" + filepath.Join(scratch, "index")
		read := folder.Command("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", t.commit)
		read.Env, check.Env = append(read.Env, index), append(check.Env, index)
		if _, err := folder.Run(read); err != nil {
			return err
		}
	}
	out, err := folder.Run(check)
	for record := range slices.Chunk(git.Split(out), 3) { // path, attribute, value
		if len(record) == 3 && !slices.Contains([]string{"unspecified", "unset", "set"}, record[2]) {
			l[record[0]].filter = record[2]
		}
	}
	return err
}

// readFiltered gives a stored file as a checkout would have it.
func (t *Tree) readFiltered(e *entry) ([]byte, error) {
	folder := t.repository.git
	if id, _ := folder.Output("hash-object", "--", e.path); id == e.id { // unchanged, so nothing need be downloaded
		return textfile.ReadFile(t.diskPath(e.path))
	}
	// cat-file picks the filter by the .gitattributes on the disk, so check-attr must not fall back on the index.
	check := folder.Command("check-attr", "filter", "--", e.path)
	check.Env = append(check.Env, "GIT_INDEX_FILE="+filepath.Join(folder.Dir, "no such index"))
	if now, _ := folder.Run(check); !bytes.HasSuffix(now, []byte(": "+e.filter+"\n")) {
		return nil, fmt.Errorf("it is stored through the filter %s, which .gitattributes no longer names; change that in a commit of its own", e.filter)
	}
	return folder.Run(folder.Command("-c", "filter."+e.filter+".required=true", "cat-file", "--filters", "--path="+e.path, e.id))
}

// ErrLFSPointer is why a file cannot be read whose content Git LFS has not fetched.
var ErrLFSPointer = errors.New("it is only a Git LFS pointer; install Git LFS, and run 'git lfs pull'")

func isLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/"))
}
