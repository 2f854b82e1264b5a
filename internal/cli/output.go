package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
)

// checkOutput refuses a path to write to if it is a file that Bloodline reads: code, the configuration, what that lists, or the graph.
func (a *app) checkOutput(path string) error {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() || target.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose
	}
	resolved, _ := filepath.EvalSymlinks(path) // it has just been found
	isInput := load.Handles(resolved) || filepath.Base(resolved) == config.FileName
	var inputs []string
	if project, err := a.project(); err == nil {
		inputs = append(inputs, project.GraphPath, project.ConfigPath)
		for _, name := range project.Config.TagFileNames() {
			inputs = append(inputs, name, filepath.Join(project.Root, name))
		}
		name := project.Relative(resolved)
		isInput = isInput || project.Config.For(name).Listed
		if g, _ := a.optionalGraph(project); g != nil { // one that cannot be opened lists no files
			for _, file := range inner(g).Files() {
				inputs = append(inputs, filepath.Join(project.Root, file.Name))
			}
		}
	}
	for _, input := range inputs {
		info, err := os.Stat(cmp.Or(input, "."))
		isInput = isInput || err == nil && os.SameFile(info, target)
	}
	if isInput {
		return fmt.Errorf("%s is a file that Bloodline reads, so it was left alone; name another", path)
	}
	return nil
}
