// Package parallel spreads independent pieces of work over all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work(0) to work(n-1), in no fixed order, and waits for them all.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	run := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(run)
	}
	run()
	others.Wait()
}

// batch is how many results Ordered holds at once for each of its two stages.
const batch = 256

// Ordered makes n results on all cores and hands them to use one at a time, in
// order. It holds only a few at once, and stops at use's first error.
func Ordered[T any](ctx context.Context, n int, produce func(i int) T, use func(i int, result T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	batches := make(chan []T)
	go func() {
		defer close(batches)
		for first := 0; first < n && ctx.Err() == nil; first += batch {
			results := make([]T, min(batch, n-first))
			Each(len(results), func(i int) { results[i] = produce(first + i) })
			batches <- results
		}
	}()
	defer func() {
		cancel()
		for range batches { //nolint:revive // waits for the producer to stop
		}
	}()
	i := 0
	for results := range batches {
		for _, result := range results {
			if err := use(i, result); err != nil {
				return err
			}
			i++
		}
	}
	return ctx.Err()
}
