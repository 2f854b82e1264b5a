// Package discover lists the files of a repository that may hold SQL.
package discover

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// File is a file to read, or a place that cannot be read.
type File struct {
	Name string
	Err  error
}

// Options say where to look.
type Options struct {
	FS fs.FS
	// Root is the folder that FS stands for. Without it, links to folders are passed over and git is not asked.
	Root    string
	Exclude []string
	// Other, if it is not nil, is told of each file that is neither listed nor left out on purpose.
	Other func(name string)
	// Part, if it is not nil, is told of each file that is only read as part of a dbt project.
	Part func(name string)
	// Models, if it is not nil, is told of each folder whose SQL a dbt project renders.
	Models func(folder string)
}

// Files walks a repository. It leaves out what git ignores or Exclude names, nested checkouts, and other people's code.
func Files(opts Options) ([]File, error) {
	entries, err := fs.ReadDir(opts.FS, ".")
	if err != nil {
		return nil, err
	}
	w := &walker{Options: opts, skipped: map[string]bool{}}
	w.folder(".", entries, newIgnorer(opts), false)
	return w.files, nil
}

type walker struct {
	Options
	files []File
	// skipped are the folders that a dbt project has for its output, packages and macros.
	skipped map[string]bool
}

// toolFolders hold the state of tools, and installed libraries.
var toolFolders = []string{".git", ".hg", ".svn", config.StateDir, "node_modules", "site-packages", "__pycache__", ".ipynb_checkpoints", "__MACOSX"}

func (w *walker) folder(folder string, entries []fs.DirEntry, ignoring ignorer, inDbt bool) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if folder != "." && has("pyvenv.cfg") {
		return
	}
	ignoring = ignoring.enter(w, folder, has)
	if ignoring == nil {
		return
	}
	if project := path.Join(folder, dbtproject.FileName); has(dbtproject.FileName) && !config.Matches(w.Exclude, project) {
		inDbt = true
		w.dbtProject(project)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case w.skipped[name], slices.Contains(toolFolders, entry.Name()), ignoring.ignores(name, entry.IsDir()), config.Matches(w.Exclude, name):
		case inDbt && !entry.IsDir() && entry.Name() != dbtproject.FileName && slices.Contains([]string{".yml", ".yaml", ".csv"}, path.Ext(name)) && !queryLog.MatchString(name):
			w.part(name)
		case entry.IsDir():
			inner, err := fs.ReadDir(w.FS, name)
			if err != nil {
				w.files = append(w.files, File{name, err})
			}
			w.folder(name, inner, ignoring, inDbt)
		case entry.Type()&fs.ModeSymlink != 0 && !w.leadsToFile(name):
		case w.wanted(name, entry, inDbt):
			w.files = append(w.files, File{Name: name})
		case w.Other != nil:
			w.Other(name)
		}
	}
}

// dbtProject adds dbt's own files, which .gitignore nearly always hides.
func (w *walker) dbtProject(project string) {
	folder, layout := path.Dir(project), dbtproject.Parse(w.text(project))
	w.files = append(w.files, File{Name: project})
	for _, inner := range layout.NoJobs {
		w.skipped[path.Join(folder, inner)] = true
		if inner != layout.Target {
			w.parts(path.Join(folder, inner))
		}
	}
	for _, inner := range layout.Tables {
		if w.Models != nil {
			w.Models(path.Join(folder, inner))
		}
	}
	for _, installed := range layout.Packages {
		w.packageModels(path.Join(folder, installed))
	}
	for _, output := range []string{dbtproject.Manifest, dbtproject.Catalog} {
		name := path.Join(folder, layout.Target, output)
		if _, err := fs.Stat(w.FS, name); err == nil {
			w.files = append(w.files, File{Name: name})
		}
	}
}

// packageModels adds the models and snapshots of the packages in a folder, which dbt builds with the project's own.
func (w *walker) packageModels(installed string) {
	entries, _ := fs.ReadDir(w.FS, installed) // the folder need not be there
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		folder := path.Join(installed, entry.Name())
		for _, inner := range dbtproject.Parse(w.text(path.Join(folder, dbtproject.FileName))).Tables {
			_ = fs.WalkDir(w.FS, path.Join(folder, inner), func(name string, file fs.DirEntry, err error) error { // nor need this one
				if err == nil && file.Type().IsRegular() && path.Ext(name) == ".sql" && strings.HasPrefix(name, folder+"/") {
					w.files = append(w.files, File{Name: name})
				}
				return nil
			})
		}
	}
}

func (w *walker) part(name string) {
	if w.Part != nil {
		w.Part(name)
	}
}

// parts tells of the macros in a folder, and of the packages there with their rules of what to ignore.
func (w *walker) parts(folder string) {
	_ = fs.WalkDir(w.FS, folder, func(name string, entry fs.DirEntry, err error) error { // the folder need not be there
		if err == nil && entry.IsDir() && (entry.Name() == "integration_tests" || slices.Contains(toolFolders, entry.Name())) {
			return fs.SkipDir
		}
		if err == nil && slices.Contains([]string{".sql", ".yml", ".yaml", ".csv", dbtproject.Ignore}, path.Ext(name)) {
			w.part(name)
		}
		return nil
	})
}

var queryLog = regexp.MustCompile(`(?i)quer(?:y|ies)[-_. ]?(?:log|history).*\.(?:csv|tsv|jsonl|ndjson)(?:\.gz)?$`)

func (w *walker) wanted(name string, entry fs.DirEntry, inDbt bool) bool {
	switch base := entry.Name(); {
	case load.Handles(name):
		return true
	case !entry.Type().IsRegular():
		return false
	case base == dbtproject.Manifest, base == dbtproject.Catalog:
		return !inDbt && strings.Contains(w.start(name), `"dbt_schema_version"`)
	case !strings.Contains(base, "."):
		return textfile.IsShellScript(w.start(name))
	}
	return load.HandlesExport(strings.TrimSuffix(name, ".gz")) && queryLog.MatchString(name)
}

// leadsToFile reports whether a link is to be treated as a file. Folders are never
// entered through links: one inside the repository is read where it lies.
func (w *walker) leadsToFile(link string) bool {
	refuse := func(why string) { w.files = append(w.files, File{link, fmt.Errorf("%s; %w", why, ast.ErrNotFollowed)}) }
	info, err := fs.Stat(w.FS, link)
	switch {
	case errors.Is(err, syscall.ELOOP):
		refuse("this symbolic link is part of a loop")
		return false
	case err != nil || !info.IsDir():
		return true
	case w.Root == "":
		return false
	}
	root, rootErr := filepath.EvalSymlinks(w.Root)
	target, targetErr := filepath.EvalSymlinks(filepath.Join(w.Root, link))
	switch {
	case rootErr != nil || targetErr != nil, holds(target, filepath.Join(root, link)):
		refuse("this symbolic link makes a loop, by leading to a folder that holds it")
	case !holds(root, target):
		refuse("this symbolic link leads to a folder outside the project")
	}
	return false
}

func holds(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}

// text reads a file of settings. One that cannot be read sets nothing.
func (w *walker) text(name string) string {
	content, _ := fs.ReadFile(w.FS, name)
	text, _ := textfile.Decode(content)
	return text
}

// start reads enough of a file to tell its kind.
func (w *walker) start(name string) string {
	file, err := w.FS.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, 512))
	return string(content)
}
