package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const megabyte = 1 << 20

// headroom is never touched, so it takes no memory. It counts as live all the
// same, which keeps the collector from running every few megabytes while the heap is small.
var headroom []byte //nolint:unused // being held is its use

// tuneCollector lets a small heap grow a lot between collections, which saves
// time, and a large one only a little, which saves memory. The user's own settings win.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		headroom = make([]byte, 32*megabyte)
		retune(0)
	}
}

// workload is the bytes that the job in hand is worth. Each collection takes longer in a large heap, so
// without room in proportion a million files would spend half their time on it.
var workload atomic.Int64

func allowMemoryForFiles(count int) { workload.Store(max(workload.Load(), 5400*int64(count))) }

func allowMemoryForGraph(path string) {
	if info, err := os.Stat(path); err == nil {
		workload.Store(max(workload.Load(), info.Size()*9/4))
	}
}

func retune(live uint64) {
	const leastBudget, mostPercent, leastPercent = 780, 400, 33
	size, budget := max(int(live/megabyte), 1), max(leastBudget, int(workload.Load()/megabyte))
	debug.SetGCPercent(min(mostPercent, max(leastPercent, 100*(budget-size)/size)))
	// A heap can grow much between a collection and the next call of this.
	debug.SetMemoryLimit(int64(max(budget+70, size*3/2)) * megabyte)
	// The cleanup of an object that nothing holds runs after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		retune(sample[0].Value.Uint64())
	}, struct{}{})
}
