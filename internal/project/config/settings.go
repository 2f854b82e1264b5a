package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/migration"
	"github.com/bloodline-sql/bloodline/parser"
)

// Settings are what the configuration says about one file.
type Settings struct {
	// Dialect is "" if the configuration names none.
	Dialect  string
	Database string
	Vars     map[string]Variable
	PutEdges bool
	forced   []string
	Encoding string
	// Listed is true for a file under schemas or query_logs.
	Listed bool
	// Consumers is set for a configuration file that lists some, which is scanned for their sake.
	Consumers *Config
}

// For gives the settings of a file, named from the project root with forward slashes.
func (c *Config) For(file string) Settings {
	root, name := c.RootOf(file)
	if root == nil {
		return c.forOwn(file)
	}
	other := *root.Config
	other.forced = c.forced
	other.Overrides = slices.Concat(other.Overrides, c.Overrides[len(c.Overrides)-c.imposed:])
	s := other.forOwn(name)
	if other.DefaultCatalog != "" && !strings.Contains(s.Database, ".") {
		s.Database = strings.ToLower(other.DefaultCatalog) + "." + s.Database
	}
	return s
}

func (c *Config) forOwn(file string) Settings {
	s := Settings{Dialect: c.Dialect, Database: c.Database, Vars: c.Vars, PutEdges: c.BX.PutEdges, Encoding: c.Encoding, forced: c.forced}
	s.Listed = Matches(c.Schemas, file) || Matches(c.QueryLogs, file)
	for _, o := range c.Overrides {
		if o.Files != nil && !Matches(o.Files, file) {
			continue
		}
		s.Dialect, s.Database = cmp.Or(o.Dialect, s.Dialect), cmp.Or(o.Database, s.Database)
		s.Encoding = cmp.Or(o.Encoding, s.Encoding)
		if len(o.Vars) > 0 {
			merged := map[string]Variable{}
			maps.Copy(merged, s.Vars)
			maps.Copy(merged, o.Vars)
			s.Vars = merged
		}
	}
	if file == FileName && len(c.Consumers) > 0 {
		s.Consumers = c
	}
	s.Database = strings.ToLower(s.Database)
	s.Database = cmp.Or(s.Database, dialect.Default.Names.DefaultDatabase)
	return s
}

// Matches reports whether a glob matches the file, or a folder that holds it.
func Matches(globs []string, file string) bool {
	for _, glob := range globs {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) {
			return true
		}
	}
	return false
}

// SeriesOf names the series of migrations that a file is a step of, and gives false for any other file.
// Those under Migrations are one series, with the name "", and any others go by their folder.
func (c *Config) SeriesOf(file string) (series string, ok bool) {
	if Matches(c.Migrations, file) {
		return "", !migration.IsRepeatable(file)
	}
	return migration.Series(file)
}

// ParserOptions gives the settings as the parser takes them.
func (s Settings) ParserOptions() parser.Options {
	opts := parser.Options{Dialect: parser.Dialect(s.Dialect), Encoding: s.Encoding, Listed: s.Listed}
	if len(s.Vars) > 0 {
		opts.Vars = make(map[string]parser.Variable, len(s.Vars))
		for name, v := range s.Vars {
			opts.Vars[name] = parser.Variable{Value: v.Value, RunDate: v.RunDate, OffsetDays: v.OffsetDays, LatestPartition: v.LatestPartition, Shared: !slices.Contains(s.forced, name)}
		}
	}
	return opts
}

// With returns a copy in which a dialect, unless it is "", and some variables hold for every file.
func (c *Config) With(dialect string, vars map[string]string) *Config {
	if dialect == "" && len(vars) == 0 {
		return c
	}
	last := Override{Dialect: dialect, Vars: map[string]Variable{}}
	for name, value := range vars {
		last.Vars[name] = Variable{Value: value}
	}
	changed := *c
	changed.forced = slices.AppendSeq(slices.Clip(c.forced), maps.Keys(vars))
	changed.Overrides = append(slices.Clip(c.Overrides), last)
	changed.imposed++
	return &changed
}
