package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
)

// Copies says where jobs have put the values of the columns that masks name. Those masks do not hold there.
type Copies struct {
	entries []*Entry
	spread  *tagging.Result
}

// copyTag starts the tag that stands for one entry, before its position. No user can write it.
const copyTag = "\x00"

// FindCopies spreads each mask on a column as if it were a tag.
func (s *Set) FindCopies(g *graph.Graph) (*Copies, error) {
	var declarations []tagging.Declaration
	for i, e := range s.Entries {
		if e.Tag == "" {
			declarations = append(declarations, tagging.Declaration{Tag: copyTag + strconv.Itoa(i), Pattern: e.Column})
		}
	}
	if g == nil || declarations == nil {
		return &Copies{}, nil
	}
	spread, err := tagging.OnDemand(g, &config.Config{}, nil, declarations...)
	return &Copies{entries: s.Entries, spread: spread}, err
}

// In gives the rules that would hold for a role on a table, if its masks followed copies.
func (c *Copies) In(table string, role *Role) *Protection {
	p := &Protection{}
	if c.spread == nil {
		return p
	}
	for _, hit := range c.spread.On(table) {
		position, isCopy := strings.CutPrefix(hit.Tag, copyTag)
		i, err := strconv.Atoi(position)
		if isCopy && err == nil && hit.From != nil && slices.Contains(role.Entries, c.entries[i]) {
			p.Rules = append(p.Rules, Rule{Entry: c.entries[i], Hit: hit, Path: hit.Node.Path, Column: hit.Node.Column})
		}
	}
	return p
}
