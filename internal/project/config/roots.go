package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Root is another repository that is scanned into the graph. Its files are named by its Path and their own.
type Root struct {
	// Path leads from the project to it, with forward slashes.
	Path   string
	Files  fs.FS
	Config *Config
}

// Load reads the configuration of the project in dir, as Read does, and those of its roots.
func Load(dir, configPath string) (*Config, error) {
	dir = cmp.Or(dir, ".")
	c, err := Read(os.DirFS(dir), configPath)
	if err != nil {
		return nil, err
	}
	return c, c.OpenRoots(dir, OnDisk(dir))
}

// OnDisk gives the files of each root of the project in dir.
func OnDisk(dir string) func(root string) fs.FS {
	return func(root string) fs.FS { return os.DirFS(filepath.Join(dir, root)) }
}

// OpenRoots reads the configuration of each root, and takes in what that says of tables. A root's own roots are not followed.
func (c *Config) OpenRoots(dir string, open func(root string) fs.FS) error {
	for _, written := range c.Roots {
		root, err := openRoot(dir, written, open)
		if err != nil {
			return fmt.Errorf("%s: roots: %w", c.Locate(source.Diagnostic{}, "roots", written).Place(), err)
		}
		if !slices.ContainsFunc(c.roots, func(other Root) bool { return other.Path == root.Path }) {
			c.roots = append(c.roots, root)
			c.takeIn(root)
		}
	}
	return nil
}

func openRoot(dir, written string, open func(root string) fs.FS) (root Root, err error) {
	relative := written
	if filepath.IsAbs(written) {
		dir, err = filepath.Abs(dir)
		if err == nil {
			relative, err = filepath.Rel(dir, written)
		}
	}
	root.Path = path.Clean(filepath.ToSlash(relative))
	if err != nil || strings.Trim(root.Path, "./") == "" {
		return root, fmt.Errorf("%q is the project itself, or holds it; name a folder beside it or inside it", written)
	}
	root.Files = open(root.Path)
	if info, err := fs.Stat(root.Files, "."); err != nil || !info.IsDir() {
		return root, fmt.Errorf("there is no folder %q; check it out there, since its readers would otherwise be missed", written)
	}
	root.Config, err = readNamed(root.Files, path.Join(root.Path, FileName))
	return root, err
}

// takeIn adds what a root says of tables, which are shared. Where the two differ, the project's own word holds.
func (c *Config) takeIn(root Root) {
	other := root.Config
	for _, glob := range other.Migrations {
		c.Migrations = append(c.Migrations, path.Join(root.Path, glob))
	}
	c.Functions = under(c.Functions, other.Functions)
	c.TTL.Retention = under(c.TTL.Retention, other.TTL.Retention)
	c.TTL.Exported = append(c.TTL.Exported, other.TTL.Exported...)
	c.Owners = slices.Concat(other.Owners, c.Owners)
	rules := map[string]Tag{}
	for name, tag := range other.Tags {
		tag.Columns, tag.Tables = nil, nil // these are read from the root, which knows their lines
		rules[name] = tag
	}
	c.Tags = under(c.Tags, rules)
}

// under adds to own the entries of other that it lacks.
func under[V any](own, other map[string]V) map[string]V {
	if len(other) == 0 {
		return own
	}
	merged := maps.Clone(other)
	maps.Copy(merged, own)
	return merged
}

// OpenedRoots lists the other repositories.
func (c *Config) OpenedRoots() []Root { return c.roots }

// RootOf gives the repository that holds a file, and its name there. That is no Root for one of the project's own.
func (c *Config) RootOf(file string) (root *Root, name string) {
	name = file
	if c == nil {
		return nil, name
	}
	for i := range c.roots {
		if rest, ok := strings.CutPrefix(file, c.roots[i].Path+"/"); ok && len(rest) < len(name) {
			root, name = &c.roots[i], rest
		}
	}
	return root, name
}
