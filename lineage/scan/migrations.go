package scan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/plan"
)

// migrations are the files whose DDL applies in order. Each sees the tables as
// those before it left them. The last one declares the outcome of them all.
type migrations struct {
	globs []string
	// files are in order of name, with numbers by value: V2 comes before V10.
	files    []*file
	position map[*file]int

	once    sync.Once
	settled history
}

// history lists the states of each table that the migrations touch.
type history map[string][]version

// version is a declaration as it stood after one file.
type version struct {
	after int
	catalog.Declaration
}

func newMigrations(c *config.Config, all []*file) *migrations {
	m := &migrations{globs: c.Migrations, position: map[*file]int{}}
	for _, f := range all {
		if m.matches(f.name) {
			m.files = append(m.files, f)
		}
	}
	slices.SortStableFunc(m.files, func(a, b *file) int { return strings.Compare(sortKey(a.name), sortKey(b.name)) })
	for i, f := range m.files {
		m.position[f] = i
	}
	return m
}

var number = regexp.MustCompile(`\d+`)

// sortKey pads the numbers in a name, so that they compare by value. It puts Flyway's
// double underscore first, so that V1__init comes before V1_1__more and V1.1__more.
func sortKey(name string) string {
	name = strings.ReplaceAll(strings.ToLower(name), "__", " ")
	return number.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%040s", digits) })
}

func (m *migrations) matches(name string) bool { return config.Matches(m.globs, name) }

func (m *migrations) has(f *file) bool {
	_, ok := m.position[f]
	return ok
}

func (m *migrations) names() []string {
	names := make([]string, len(m.files))
	for i, f := range m.files {
		names[i] = f.name
	}
	return names
}

func (m *migrations) last() *file {
	if len(m.files) == 0 {
		return nil
	}
	return m.files[len(m.files)-1]
}

// replay applies the files in order, over the tables that the rest of the repository declares.
func (m *migrations) replay(s *scanner, outside catalog.Source) history {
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

// others is the catalog without the declarations that the migrations themselves produce.
func (m *migrations) others(x *index) catalog.Source {
	return catalog.Func(func(name string) *catalog.Table { return x.without(name, m.last().name) })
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

// declareAlone is scanner.declareAlone for all the migrations at once.
func (m *migrations) declareAlone(s *scanner) {
	recorder := &link.Recorder{}
	m.last().declared = m.replay(s, recorder).outcome()
	m.last().needs = recorder.LookedUp()
}

func (m *migrations) declare(s *scanner, x *index) []declared {
	return m.replay(s, &link.Recorder{Source: m.others(x)}).outcome()
}

// catalog gives the tables that one of the files sees, once the scan's catalog is settled.
func (m *migrations) catalog(s *scanner, f *file) catalog.Source {
	m.once.Do(func() { m.settled = m.replay(s, &link.Recorder{Source: m.others(s.index)}) })
	return s.index.named(m.settled.before(m.position[f], m.others(s.index)))
}
