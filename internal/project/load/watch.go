package load

import (
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
)

// Watcher is a file system that is shown each of its files as a scan analyses it.
type Watcher interface {
	// Watch may be called from several goroutines at once. Of what it is shown it may keep only strings.
	Watch(script *rel.Script, found *facts.File)
	// Scanned is called once, when the scan has succeeded.
	Scanned(Reading)
}

// Reading is how a scan has read its files.
type Reading struct {
	// Parse reads a file as the scan did, with the values that other files give it.
	Parse func(name string, content []byte) *parser.Script
	// Wants has the files that each has asked for, and Included finds them.
	Wants    map[string][]Want
	Included *Repository
}
