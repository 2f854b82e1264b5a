package scan

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/parser"
)

// costlyScripts holds the few scripts that are not worth parsing again at each stage:
// short programs whose loops and functions take long to go through.
type costlyScripts struct {
	// held has a costlyScript for each reading.
	held sync.Map
	// statements counts those that are held.
	statements atomic.Int64
}

// reading is a file in a context. A scan reads a module by itself, as its users leave it, and at times by itself again.
type reading struct{ name, context string }

type costlyScript struct {
	content []byte
	script  *parser.Script
}

const (
	// A script is held if it took this long for each byte, which is several times what plain SQL takes, and shortestCostly in all.
	costlyByte     = 200 * time.Nanosecond
	shortestCostly = time.Millisecond / 2
	// mostHeld caps the statements that are held, and largestHeld the bytes of one file.
	mostHeld    = 50_000
	largestHeld = 256 << 10
)

// get gives the script of a file in a context, by parse unless it is held.
func (s *costlyScripts) get(name string, c load.Context, content []byte, parse func() *parser.Script) *parser.Script {
	key := reading{name: name, context: c.Key()}
	found, _ := s.held.Load(key)
	if held, ok := found.(costlyScript); ok && bytes.Equal(held.content, content) {
		return held.script
	}
	start := time.Now()
	script := parse()
	tree := load.Tree(script)
	// Plain SQL is only slow when the machine is busy, which is no reason to hold it.
	slow := !tree.Plain && time.Since(start) >= max(shortestCostly, costlyByte*time.Duration(len(content)))
	if !slow || len(content) > largestHeld || tree.Next != nil {
		return script
	}
	statements := 1
	for _, unit := range tree.Units {
		statements += len(unit.Statements)
	}
	if s.statements.Add(int64(statements)) <= mostHeld {
		tree.Recycle = nil // later stages share it
		s.held.Store(key, costlyScript{content: content, script: script})
	}
	return script
}

// release drops the scripts of a file that has been analysed, so that the collector need not go through them for the rest of the scan.
func (s *costlyScripts) release(name string, c load.Context) {
	s.held.Delete(reading{name: name, context: c.Key()})
	s.held.Delete(reading{name: name, context: load.Context{}.Key()})
}

// forget drops the scripts, when what they have included may have changed.
func (s *costlyScripts) forget() {
	s.held.Clear()
	s.statements.Store(0)
}
