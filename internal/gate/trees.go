package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/gittree"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// openTrees lists the files of both sides. An empty head is the work tree.
func (c *comparison) openTrees(repository *gittree.Repository, mergeBase, head string) (err error) {
	c.base.files, err = repository.Commit(mergeBase)
	if err != nil {
		return err
	}
	c.base.files.Past = true
	if head == "" {
		c.head.files, err = repository.WorkTree()
		return err
	}
	commit, err := repository.Resolve(head)
	if err != nil {
		return err
	}
	c.head.files, err = repository.Commit(commit)
	return err
}

// checkTrees refuses to judge if git could not give a file that was to be scanned or a submodule that has moved.
func (c *comparison) checkTrees() error {
	for _, s := range []*side{c.base, c.head} {
		unreadable := s.files.Unreadable()
		for _, name := range slices.Sorted(maps.Keys(unreadable)) {
			if _, scanned := s.checksums[name]; !scanned {
				continue
			}
			if c.isChanged(name) || errors.Is(unreadable[name], gittree.ErrLFSPointer) {
				return fmt.Errorf("cannot read %s: %w", name, unreadable[name])
			}
			if s == c.head {
				c.remarks = append(c.remarks, fmt.Sprintf("%s:1: the gate cannot see what this file reads: %v", name, unreadable[name]))
			}
		}
	}
	before, after := c.base.files.AbsentSubmodules(), c.head.files.AbsentSubmodules()
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			return fmt.Errorf("the change moves the submodule %s, which is not checked out; run 'git submodule update --init', or list it under exclude", name)
		}
	}
	return nil
}

// watchedTree is a side's files, with a wish to see their plans as they are scanned.
type watchedTree struct {
	*gittree.Tree
	side *side
	// wants picks the files. Any other is bound again if it is needed after all.
	wants func(name string) bool
}

// likelyMoves picks, of some files, those that only one tree has and whose content the other has under another name.
func likelyMoves(files map[string]bool, base, head *gittree.Tree) map[string]bool {
	gone, moved := map[string]string{}, map[string]bool{}
	for name := range files {
		if id := base.BlobID(name); id != "" && head.BlobID(name) == "" {
			gone[id] = name
		}
	}
	for name := range files {
		if was := gone[head.BlobID(name)]; was != "" && base.BlobID(name) == "" {
			moved[name], moved[was] = true, true
		}
	}
	return moved
}

// Watch implements load.Watcher.
func (t watchedTree) Watch(script *rel.Script, found *facts.File) {
	if t.wants(found.Name) {
		t.side.observe(script, found)
	}
}

// Scanned implements load.Watcher.
func (t watchedTree) Scanned(reading load.Reading) { t.side.reading = reading }
