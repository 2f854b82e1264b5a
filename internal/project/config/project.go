package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
)

// The names that mark a project's root.
const (
	FileName = "bloodline.yaml"
	StateDir = ".bloodline"
)

// Project is a folder of SQL with its configuration and the place of its graph.
type Project struct {
	// Root is absolute.
	Root   string
	Config *Config
	// ConfigPath is "" unless a file was named in place of the project's own.
	ConfigPath string
	GraphPath  string
	// workingDir is where the project was opened from.
	workingDir string
}

// FindRoot returns the nearest folder, from dir upwards, that holds
// bloodline.yaml or .bloodline; failing that, dir itself.
func FindRoot(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for dir = start; ; dir = filepath.Dir(dir) {
		for _, mark := range []string{FileName, StateDir} {
			if _, err := os.Stat(filepath.Join(dir, mark)); err == nil {
				return dir, nil
			}
		}
		if dir == filepath.Dir(dir) {
			return start, nil
		}
	}
}

// Open reads the project at root. An empty configPath or graphPath takes the default.
func Open(root, configPath, graphPath string) (*Project, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	p := &Project{Root: root, ConfigPath: configPath, GraphPath: cmp.Or(graphPath, DefaultGraphPath(root))}
	p.workingDir, err = os.Getwd()
	if err == nil {
		p.Config, err = Load(root, configPath)
	}
	return p, err
}

// DefaultGraphPath is where the project at root keeps its graph.
func DefaultGraphPath(root string) string { return filepath.Join(root, StateDir, "graph.db") }

// Read reads the configuration at path or, if that is "", the one at the top of a project's files, if there is one.
func Read(project fs.FS, path string) (*Config, error) {
	if path == "" {
		return readNamed(project, FileName)
	}
	content, err := os.ReadFile(path)
	return decode(path, content, err)
}

// readNamed reads the configuration at the top of some files, if there is one, and calls it by a name.
func readNamed(files fs.FS, name string) (*Config, error) {
	content, err := fs.ReadFile(files, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	}
	return decode(name, content, err)
}

func decode(name string, content []byte, err error) (*Config, error) {
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %s: %w", name, err)
	}
	return Parse(name, text)
}

// Relative names a path from the project root, with forward slashes. A path
// outside the project and its roots is returned as it was given.
func (p *Project) Relative(path string) string {
	abs := path
	if !filepath.IsAbs(path) {
		abs = filepath.Join(p.workingDir, path)
	}
	if rel, err := filepath.Rel(p.Root, abs); err == nil {
		if root, _ := p.Config.RootOf(filepath.ToSlash(rel)); root != nil || filepath.IsLocal(rel) {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}

// Glob finds the paths that an entry of `schemas` names. It is an error if there are none.
func (p *Project) Glob(pattern string) ([]string, error) {
	path := pattern
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Root, path)
	}
	if _, err := os.Stat(path); err == nil {
		return []string{path}, nil
	}
	matches, err := doublestar.FilepathGlob(path)
	if err != nil || len(matches) == 0 {
		return nil, fmt.Errorf("%s: schemas: no file matches %q", FileName, pattern)
	}
	return matches, nil
}
