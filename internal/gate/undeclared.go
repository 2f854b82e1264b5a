package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/internal/governance/tagging"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// undeclaredTables finds the new reads of a table that nothing declares or writes, which may be a misspelling.
// One that other jobs already read is taken to exist, unless its bare name may stand for a tagged table.
func (c *comparison) undeclaredTables() []fault {
	tagged := sync.OnceValue(c.taggedByBareName)
	var list []fault
	for _, f := range fresh(c.undeclaredReads(c.base), c.undeclaredReads(c.head)) {
		name, _, _ := strings.Cut(f.key, " for ")
		database := c.head.config.For(f.victim.File).Database
		twins := slices.DeleteFunc(slices.Clone(tagged()[bareName(name)]), func(twin string) bool { return twin == name })
		switch {
		case len(twins) > 0 && (strings.HasPrefix(name, database+".") || strings.HasPrefix(name, "default.")):
			f.message += "; if the job starts in another database, that is " + strings.Join(twins, " or ") + ", which is tagged"
		case c.base.graph.Table(name) != nil: // it was read before, or is reported as dropped
			continue
		default:
			if near := c.similarTable(name); near != "" {
				f.message += "; did you mean " + near + "?"
			}
		}
		f.at = c.blame(f.victim)
		list = append(list, f)
	}
	return list
}

func (c *comparison) undeclaredReads(s *side) (list []fault) {
	for _, file := range c.files {
		for _, w := range s.graph.Facts(file).Writes {
			for _, read := range w.Tables {
				isPath := catalog.ParseName(read.Name).IsPath()
				if isPath || catalog.Unresolved(read.Name) || s.graph.Lookup(read.Name) != nil || len(s.graph.Mentioning(read.Name, facts.Writes)) > 0 {
					continue
				}
				victim := placeOf(file, read.Place)
				if isEnginesOwn(read.Name, dialect.Of(s.outline(file).statementAt(victim).dialect)) || dbtSource.MatchString(s.texts.Get(file).Slice(read.Span)) {
					continue
				}
				message := fmt.Sprintf("%s reads %s at %s, which nothing declares or writes", subject(w.Target), read.Name, victim)
				list = append(list, fault{key: read.Name + " for " + w.Target, victim: victim, message: message})
			}
		}
	}
	return list
}

var (
	// dbtSource names a table that the project's YAML declares, or else is reported as a broken reference.
	dbtSource = regexp.MustCompile(`^\{\{-?\s*source\s*\(`)
	// aboutTables matches such names as __tables__ and orders$partitions.
	aboutTables = regexp.MustCompile(`^__\w+__$|\w\$[a-z_]+$`)
)

// isEnginesOwn reports whether a table is one in which an engine describes itself. PostgreSQL finds its pg_ tables by their bare names.
func isEnginesOwn(table string, engine *dialect.Spec) bool {
	name := catalog.ParseName(table)
	return slices.Contains(engine.Masks.SystemDatabases, name.Database) || aboutTables.MatchString(name.Table) || engine.Names.SearchPath && strings.HasPrefix(name.Table, "pg_")
}

// similarTable suggests a declared table for the first few names only, since each costs a pass over all the tables.
func (c *comparison) similarTable(name string) string {
	const most = 20
	c.suggestions++
	if c.suggestions > most {
		return ""
	}
	for _, near := range suggest.Near(name, c.head.graph.TableNames(), 3) {
		if c.head.graph.Lookup(near) != nil {
			return near
		}
	}
	return ""
}

// taggedByBareName lists the tables that hold a tag anywhere, by their names without the database.
func (c *comparison) taggedByBareName() map[string][]string {
	tags := c.head.tags
	if !c.taggedEverywhere {
		var err error
		tags, err = tagging.Propagate(c.head.graph, c.head.config, c.head.files)
		if err != nil { // spreading the tags has reported it
			return nil
		}
	}
	tables := map[string][]string{}
	for _, hit := range tags.Hits {
		name, bare := hit.Node.Table, bareName(hit.Node.Table)
		if !slices.Contains(tables[bare], name) && !catalog.Unresolved(name) && !strings.HasPrefix(name, "default.") {
			tables[bare] = append(tables[bare], name)
		}
	}
	return tables
}
