package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/gate/gittree"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// openTrees lists the files of both sides.
func (c *comparison) openTrees(repository *gittree.Repository, mergeBase string, opts Options) (err error) {
	c.head.files, err = openHead(repository, opts)
	if err != nil {
		return err
	}
	c.base.files, err = repository.Commit(mergeBase)
	if err != nil {
		return err
	}
	entries, _ := c.base.files.ReadDir(".") // a folder that the base lacks has none
	isEmpty := !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !c.base.files.Ignores(e.Name()) })
	if isEmpty || c.head.has(config.FileName) && !c.base.has(config.FileName) {
		moved, err := c.base.files.FollowMove(c.head.files)
		if err != nil {
			return err
		}
		if moved != nil {
			unmoved := c.base.files
			c.base.files = moved
			if err := unmoved.Close(); err != nil {
				return err
			}
		}
	}
	c.base.files.Past = true
	return nil
}

func openHead(repository *gittree.Repository, opts Options) (*gittree.Tree, error) {
	if opts.Staged {
		return repository.Index()
	}
	if opts.Head == "" {
		return repository.WorkTree()
	}
	commit, err := repository.Resolve(opts.Head)
	if err != nil {
		return nil, err
	}
	return repository.Commit(commit)
}

// checkLinks refuses to judge a change to a file that the project has only through a link to a folder, since no scan enters one.
func (c *comparison) checkLinks() error {
	for _, s := range []*side{c.head, c.base} {
		for _, link := range s.files.LinkedFolders() {
			err := fs.WalkDir(s.files, link, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() || !load.Handles(name) || config.Matches(c.head.config.Exclude, name) || c.head.text(name) == c.base.text(name) {
					return err
				}
				if slices.ContainsFunc(c.files, func(scanned string) bool { return s.text(scanned) == s.text(name) }) { // `schemas` names it
					return nil
				}
				return fmt.Errorf("the change edits %s, which is not scanned, since %s is a link to a folder outside the project; list that folder under schemas or exclude", name, link)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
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
	return c.checkLinks()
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
