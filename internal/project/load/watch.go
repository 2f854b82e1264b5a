package load

import (
	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Watcher is a file system that is shown each of its files as a scan analyses it.
type Watcher interface {
	// Watch may be called from several goroutines at once. Of what it is shown it may keep only strings.
	Watch(script *rel.Script, found *facts.File)
}
