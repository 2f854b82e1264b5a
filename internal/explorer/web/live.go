package web

import (
	"sync"

	"github.com/bloodline-sql/bloodline/internal/explorer"
)

// live holds the latest snapshot of a project. A request keeps the one that it began with.
type live struct {
	opts explorer.Options
	mu   sync.Mutex
	// current is nil while the project cannot be opened.
	current *lease
}

// lease is a snapshot with the requests that are using it.
type lease struct {
	*explorer.Snapshot
	users sync.WaitGroup
}

// acquire gives the project as it is now. The caller must call users.Done.
func (l *live) acquire() (*lease, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil || !l.current.Current() {
		l.retire()
		snapshot, err := explorer.Open(l.opts)
		if err != nil {
			return nil, err
		}
		snapshot.Prepare()
		l.current = &lease{Snapshot: snapshot}
	}
	l.current.users.Add(1)
	return l.current, nil
}

func (l *live) refresh() error {
	held, err := l.acquire()
	if err == nil {
		held.users.Done()
	}
	return err
}

func (l *live) retire() {
	if old := l.current; old != nil {
		l.current = nil
		go func() {
			old.users.Wait()
			_ = old.Close() // it was only read
		}()
	}
}

func (l *live) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retire()
}
