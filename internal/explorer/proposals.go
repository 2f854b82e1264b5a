package explorer

import (
	"context"
	"regexp"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/project/autoconfig"
)

// Proposals are those of the init command that the configuration does not follow yet.
type Proposals struct {
	// YAML is for bloodline.yaml, and is "" if nothing is proposed.
	YAML string `json:"yaml"`
}

// Proposals reads the repository once more, which takes about as long as a first scan.
func (s *Snapshot) Proposals(ctx context.Context) (Proposals, error) { return s.proposals.get(ctx) }

func (s *Snapshot) propose() (Proposals, error) {
	c, err := s.coverage.wait()
	if err != nil {
		return Proposals{}, err
	}
	lacksValue := map[string]bool{}
	for _, d := range c.diagnostics {
		if d.Code == source.CodeUnboundVariable || d.Code == codeExampleValue {
			lacksValue[d.File] = true
		}
	}
	found, err := autoconfig.Look(s.project.Root, s.project.Config.Exclude...)
	if err != nil {
		return Proposals{}, err
	}
	found.Vars = slices.DeleteFunc(found.Vars, func(v autoconfig.Variable) bool {
		_, bound := s.project.Config.For(v.File).Vars[v.Name]
		return v.Reason == "" || bound || len(lacksValue) == 0
	})
	for i := range found.Proposed {
		override := &found.Proposed[i]
		override.Files = slices.DeleteFunc(override.Files, func(glob string) bool {
			file := escapedSign.ReplaceAllString(glob, "$1")
			if override.Database == "" {
				return !lacksValue[file]
			}
			_, scanned := s.graph.FileHash(file)
			return !scanned || s.project.Config.For(file).Database == override.Database
		})
	}
	found.Proposed = slices.DeleteFunc(found.Proposed, func(o autoconfig.Override) bool { return len(o.Files) == 0 })
	return Proposals{YAML: found.Proposals()}, s.Err()
}

// escapedSign matches an escape in the glob by which init names one file.
var escapedSign = regexp.MustCompile(`\\(.)`)
