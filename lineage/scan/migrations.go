package scan

import (
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/migration"
	"github.com/bloodline-sql/bloodline/plan"
)

// migrations holds each series by its name; see config.Config.SeriesOf.
type migrations struct {
	config *config.Config
	series map[string]*series
}

// series is some files whose DDL applies in order. Each sees the tables as
// those before it left them. The last one declares the outcome of them all.
type series struct {
	// files are in the order of migration.SortKey.
	files    []*file
	position map[*file]int
	// isListed is true if the configuration lists its files.
	isListed bool

	// alone is its history if no other file declares anything, and needs are the tables that it then looks for.
	onceAlone sync.Once
	alone     history
	needs     []string

	onceSettled sync.Once
	settled     history
}

// history lists the states of each table that the migrations touch.
type history map[string][]version

// version is a declaration as it stood after one file.
type version struct {
	after int
	catalog.Declaration
}

func newMigrations(c *config.Config, all []*file) *migrations {
	m := &migrations{config: c, series: map[string]*series{}}
	keys := map[*file]string{}
	for _, f := range all {
		name, ok := c.SeriesOf(f.name)
		if !ok {
			continue
		}
		if m.series[name] == nil {
			m.series[name] = &series{position: map[*file]int{}, isListed: name == ""}
		}
		m.series[name].files = append(m.series[name].files, f)
		keys[f] = migration.SortKey(f.name)
	}
	for _, steps := range m.series {
		slices.SortStableFunc(steps.files, func(a, b *file) int { return strings.Compare(keys[a], keys[b]) })
		for i, f := range steps.files {
			steps.position[f] = i
		}
	}
	return m
}

// of gives the series of a file, which may be gone, or nil.
func (m *migrations) of(file string) *series {
	if len(m.series) == 0 {
		return nil
	}
	if name, ok := m.config.SeriesOf(file); ok {
		return m.series[name]
	}
	return nil
}

func (m *migrations) has(f *file) bool { return m.of(f.name) != nil }

func (m *series) names() []string {
	names := make([]string, len(m.files))
	for i, f := range m.files {
		names[i] = f.name
	}
	return names
}

func (m *series) last() *file { return m.files[len(m.files)-1] }

// replay applies the files in order, over the tables that the rest of the repository declares.
func (m *series) replay(s *scanner, outside catalog.Source) history {
	h := history{}
	for i, f := range m.files {
		opts := s.options(f.name, s.index.named(h.before(i, outside)))
		opts.Migration = true
		for _, d := range load.Plans(plan.Declare(s.reparse(f), opts)).Declared() {
			if versions := h[d.Name]; d.Table == nil && !d.Dropped && len(versions) > 0 {
				earlier := versions[len(versions)-1]
				if earlier.Table != nil && !earlier.Dropped {
					d.Table, d.Changes, d.Keys = earlier.Table.Altered(d.Changes, d.Keys), nil, nil
				} else {
					d.Changes, d.Keys = slices.Concat(earlier.Changes, d.Changes), slices.Concat(earlier.Keys, d.Keys)
				}
			}
			h[d.Name] = append(h[d.Name], version{i, d})
		}
	}
	return h
}

// before gives the catalog that the file at a position sees.
func (h history) before(position int, outside catalog.Source) catalog.Source {
	return catalog.Func(func(name string) *catalog.Table {
		base := outside.Lookup(name)
		versions := h[name]
		next, _ := slices.BinarySearchFunc(versions, position, func(v version, position int) int { return v.after - position })
		switch {
		case next == 0 && len(versions) > 0 && versions[0].Table != nil, next > 0 && versions[next-1].Dropped:
			return nil
		case next == 0:
			return base
		}
		return catalog.Merge([]catalog.Declaration{versions[next-1].Declaration}, base)
	})
}

// others is the catalog without the declarations that the series itself produces. One that is
// not listed may be one service's among several, so what it creates is never another's table.
func (m *series) others(s *scanner) catalog.Source {
	return catalog.Func(func(name string) *catalog.Table {
		if !m.isListed && m.replayAlone(s).creates(name) {
			return nil
		}
		return s.index.without(name, m.last().name)
	})
}

func (h history) creates(name string) bool {
	versions := h[name]
	return len(versions) > 0 && versions[0].Table != nil && versions[0].Table.Note == nil
}

func (h history) outcome() []declared {
	var list []catalog.Declaration
	for _, versions := range h {
		if d := versions[len(versions)-1].Declaration; !d.Dropped {
			list = append(list, d)
		}
	}
	slices.SortFunc(list, func(a, b catalog.Declaration) int { return a.CompareName(b.Name) })
	return pack(list)
}

func (m *series) replayAlone(s *scanner) history {
	m.onceAlone.Do(func() {
		recorder := &link.Recorder{}
		m.alone = m.replay(s, recorder)
		m.needs = recorder.LookedUp()
	})
	return m.alone
}

// declareAlone is scanner.declareAlone for all the files at once.
func (m *series) declareAlone(s *scanner) {
	m.last().declared = m.replayAlone(s).outcome()
	m.last().needs = m.needs
}

func (m *series) declare(s *scanner) []declared {
	return m.replay(s, &link.Recorder{Source: m.others(s)}).outcome()
}

// catalog gives the tables that one of the files sees, once the scan's catalog is settled.
func (m *series) catalog(s *scanner, f *file) catalog.Source {
	m.onceSettled.Do(func() { m.settled = m.replay(s, &link.Recorder{Source: m.others(s)}) })
	return s.index.named(m.settled.before(m.position[f], m.others(s)))
}
