package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

func (a *app) readFiles(project *config.Project, paths []string) ([]load.File, error) {
	files := make([]load.File, len(paths))
	for i, path := range paths {
		var err error
		files[i].Name = stdinName
		if path == stdinName {
			files[i].Content, err = io.ReadAll(a.stdin)
		} else {
			files[i].Name = project.Relative(path)
			files[i].Content, err = textfile.ReadFile(path)
		}
		if err != nil {
			return nil, unreadable(path, err)
		}
	}
	return files, nil
}

func unreadable(path string, err error) error {
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name its files, or run 'bloodline scan' on it", path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// readSchemas is readFiles for paths that may be folders.
func (a *app) readSchemas(project *config.Project, paths []string) ([]load.File, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (load.Handles(path) || load.HandlesExport(path)) {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, unreadable(root, err)
		}
	}
	return a.readFiles(project, files)
}
