package cli

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/parser"
)

// readStoredRuns gives each file the values of the scripts that run it in the project's graph.
// What a script on the command line runs is taken from its text instead.
func (a *app) readStoredRuns(in *sqlInput) error {
	in.links = load.Links{}
	if a.opened != nil {
		if text := inner(a.opened).Meta(graph.MetaLinks); text != "" {
			if err := json.Unmarshal([]byte(text), &in.links); err != nil {
				return err
			}
		}
	}
	for _, file := range in.files {
		delete(in.links, file.name)
	}
	in.contexts = in.links.Contexts()
	return nil
}

// linkRuns gives each file the values of the scripts on the command line that run it.
func (in *sqlInput) linkRuns() {
	parallel.Each(len(in.files), func(i int) { in.parse(&in.files[i]) })
	runs, names := map[string][]parser.Run{}, make([]string, len(in.files))
	for i, file := range in.files {
		names[i] = file.name
		if len(file.script.Runs()) > 0 {
			runs[file.name] = file.script.Runs()
		}
	}
	if len(runs) == 0 {
		return
	}
	maps.Copy(in.links, load.Resolve(runs, slices.Compact(slices.Sorted(slices.Values(names)))))
	in.contexts = in.links.Contexts()
	for i := range in.files {
		if _, linked := in.contexts[names[i]]; linked {
			in.files[i].script = nil
			in.parse(&in.files[i])
		}
	}
}
