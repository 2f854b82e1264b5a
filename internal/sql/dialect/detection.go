package dialect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Pattern is a regular expression that is compiled on first use. A nil one matches nothing.
type Pattern func() *regexp.Regexp

// NewPattern makes a Pattern.
func NewPattern(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Matches reports whether the text holds a match.
func (p Pattern) Matches(text string) bool { return p != nil && p().MatchString(text) }

// Clues tell a dialect's SQL from others'.
type Clues struct {
	// Typical matches text that is usual in this dialect alone. It guides the configuration that init proposes.
	Typical Pattern
	// Extensions, in lower case, are those of files that hold this dialect alone.
	Extensions []string
	// Misread matches short texts that the default dialect would accept and misread.
	// Every match holds one of MisreadHints, which are quick to look for.
	Misread      Pattern
	MisreadHints []string
	// Fallback has the dialect tried on SQL that a dialect of another family cannot read.
	Fallback bool
}

// WouldBeMisread reports whether SQL holds a match of Misread.
func (c *Clues) WouldBeMisread(sql string) bool {
	const around = 24
	for _, hint := range c.MisreadHints {
		for at := 0; ; at++ {
			n := strings.Index(sql[at:], hint)
			if n < 0 {
				break
			}
			at += n
			if c.Misread.Matches(sql[max(0, at-around):min(len(sql), at+around)]) {
				return true
			}
		}
	}
	return false
}

// Fallbacks lists the dialects to try on SQL that this one cannot read.
func (s *Spec) Fallbacks() (others []*Spec) {
	for _, other := range All {
		if other.Clues.Fallback && other.Family != s.Family {
			others = append(others, other)
		}
	}
	return others
}

// Options names a style of command line.
type Options uint8

// The styles.
const (
	// HiveOptions are -e, -f, --hivevar and their like.
	HiveOptions Options = iota + 1
	// MySQLOptions are -e, -D and a database as the last argument.
	MySQLOptions
	// PsqlOptions are -c, -f and -v.
	PsqlOptions
	// TrinoOptions are --execute, --file, --catalog and --schema.
	TrinoOptions
	// SnowOptions are -q, -f, -D, --dbname and --schemaname.
	SnowOptions
	// BqOptions are a command such as query or cp, and then its flags.
	BqOptions
)

// Clients are the programs and libraries that send SQL to the engine. Names are in lower case.
type Clients struct {
	// Programs matches the name of a command, without its folder or extension, or "aws" and a service.
	Programs Pattern
	// Variables matches the name of a shell variable that holds such a command, without a suffix such as _cmd.
	Variables Pattern
	// Importers matches the name of a command that loads files into the tables that they are named after.
	Importers Pattern
	Options   Options
	// IsModule reports whether the name of a Python module or an Airflow operator speaks of the engine.
	IsModule func(name string) bool
	// JobsHaveTargets is true if its driver runs queries and copies as jobs, whose settings may name a table to fill.
	JobsHaveTargets bool
	// Protocol is the dialect whose clients serve this one too, or "". Port is the one by which they show that they do.
	Protocol ast.Dialect
	Port     string
	// DbtAdapters are the values of adapter_type in dbt's manifest.
	DbtAdapters []string
}
