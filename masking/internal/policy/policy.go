// Package policy works out, from the configuration and the spread of its tags,
// what each role may read and what is hidden from it.
package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// Entry is one of the configuration's masks.
type Entry struct {
	Mask
	// Tag is a glob, and is "" if the entry names a Column.
	Tag    string
	Column glob.Column
	Except []string
	// At is where it is written.
	At source.Diagnostic
}

// Set is every mask and role of a project. It is safe for concurrent use.
type Set struct {
	Entries []*Entry
	// Tags is nil if there is no graph.
	Tags  *tagging.Result
	roles map[string]*Role
}

// Role is the policy as one role meets it.
type Role struct {
	// Name is "" for the role that every mask applies to, and that has no grants.
	Name    string
	Entries []*Entry
	Grants  []config.Grant
	// DeniedTags are globs.
	DeniedTags []string
	tags       *tagging.Result
	// graph is nil if there is none. names are those of the tables that the role is asked about.
	graph *graph.Graph
	names *catalog.Names
	// byTable holds the entries that name one table, by the last part of its name, and general the others.
	byTable map[string][]*Entry
	general []*Entry
	// protections is bounded, since queries may make up any number of names.
	protections *graph.Cache[*Protection]
}

// New reads the masks and roles of a configuration. g and tags may be nil.
func New(c *config.Config, g *graph.Graph, tags *tagging.Result) (*Set, error) {
	s := &Set{Tags: tags, roles: map[string]*Role{"": {}}}
	for name, role := range c.Roles {
		if name == "" {
			return nil, fmt.Errorf("%s: roles: a role needs a name", c.Locate(source.Diagnostic{}, "roles").Place())
		}
		s.roles[name] = &Role{Name: name, Grants: role.Grants, DeniedTags: role.DeniedTags}
	}
	at := c.Locate(source.Diagnostic{}, "masks:")
	for _, m := range c.Masks {
		at = c.Locate(at, m.Tag+m.Column)
		entry, err := newEntry(m, at)
		if err != nil {
			return nil, fmt.Errorf("%s: masks: %w", at.Place(), err)
		}
		s.Entries = append(s.Entries, entry)
		for _, name := range m.Except {
			if s.roles[name] == nil {
				s.roles[name] = &Role{Name: name}
			}
		}
	}
	var names *catalog.Names
	if g != nil {
		names = g.Names()
	}
	names = names.WithDefault(strings.ToLower(c.DefaultCatalog))
	for _, role := range s.roles {
		role.tags, role.byTable = tags, map[string][]*Entry{}
		role.graph, role.names = g, names
		role.protections = &graph.Cache[*Protection]{
			Limit: 20_000,
			Load:  func(table string) (*Protection, int) { return role.protectionOf(table), len(table) / 64 },
		}
		for _, entry := range s.Entries {
			if role.Name == "" || !slices.Contains(entry.Except, role.Name) {
				role.add(entry)
			}
		}
	}
	return s, nil
}

func newEntry(m config.Mask, at source.Diagnostic) (entry *Entry, err error) {
	entry = &Entry{Mask: Mask{Method: Method(m.Method), Expression: strings.TrimSpace(m.Expression)}, Tag: m.Tag, Except: m.Except, At: at}
	if entry.Method == Custom {
		entry.NeedsRow, err = CheckExpression(entry.Expression)
	}
	if m.Column != "" && err == nil {
		entry.Column, err = glob.ParseColumn(m.Column)
	}
	return entry, err
}

func (r *Role) add(e *Entry) {
	r.Entries = append(r.Entries, e)
	if table := e.Column.Table; e.Tag == "" && glob.Literal(table) {
		last := catalog.Namespace{}.Complete(catalog.ParseName(table)).Table
		r.byTable[last] = append(r.byTable[last], e)
	} else {
		r.general = append(r.general, e)
	}
}

// Roles lists, sorted, the roles that are declared or that a mask excepts.
func (s *Set) Roles() []string { return slices.Sorted(maps.Keys(s.roles))[1:] }

// Role finds a role by its exact name.
func (s *Set) Role(name string) (*Role, error) {
	if role := s.roles[name]; role != nil {
		return role, nil
	}
	if hint := suggest.Hint(name, s.Roles()); hint != "" {
		return nil, fmt.Errorf("there is no role %q; %s", name, hint)
	}
	return nil, fmt.Errorf("there is no role %q; declare it under roles in %s", name, config.FileName)
}

// Restricted reports whether anything at all is hidden from the role.
func (r *Role) Restricted() bool {
	return len(r.Entries) > 0 || slices.ContainsFunc(r.Grants, func(g config.Grant) bool { return len(g.Rows) > 0 })
}

// TagEntry returns a mask of the role that names a tag, or nil.
func (r *Role) TagEntry() *Entry {
	if i := slices.IndexFunc(r.general, func(e *Entry) bool { return e.Tag != "" }); i >= 0 {
		return r.general[i]
	}
	return nil
}

// MasksTag reports whether any of the role's masks is on a tag.
func (r *Role) MasksTag(tag string) bool {
	return slices.ContainsFunc(r.general, func(e *Entry) bool { return e.Tag != "" && glob.Match(e.Tag, tag) })
}

// Of says how a table or view is protected from the role.
func (r *Role) Of(table *catalog.Table) *Protection {
	if table.Temporary { // its connection filled it, with what the role could see
		return &Protection{}
	}
	return r.Named(table.Name)
}

// DeniedTag returns a tag that is denied to the role and that a column has, or "". catalog.Rest asks about all the columns.
func (r *Role) DeniedTag(table, column string) string {
	if len(r.DeniedTags) == 0 || r.tags == nil {
		return ""
	}
	for _, hit := range r.hitsOn(r.names.Identify(table)) {
		on := hit.Node.Column
		if glob.Any(r.DeniedTags, hit.Tag) && (on == column || on == "" || on == catalog.Rest || column == catalog.Rest) {
			return hit.Tag
		}
	}
	return ""
}
