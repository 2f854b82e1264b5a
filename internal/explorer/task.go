package explorer

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// ErrPending says that a pass over the whole graph has not ended in the time that the caller would wait. It goes on.
var ErrPending = errors.New("still working through the graph")

// task is a pass over the whole graph, made once, when its result is first wanted.
type task[T any] struct {
	work  func() (T, error)
	once  sync.Once
	done  chan struct{}
	value T
	err   error
}

func (t *task[T]) start() {
	t.once.Do(func() {
		t.done = make(chan struct{})
		go func() {
			began := time.Now()
			defer func() {
				close(t.done)
				if time.Since(began) > time.Second { // a long pass leaves gigabytes that an idle server would keep
					debug.FreeOSMemory()
				}
			}()
			defer func() { // a fault here must not end the server
				if cause := recover(); cause != nil {
					t.err = fmt.Errorf("internal error: %v", cause)
				}
			}()
			t.value, t.err = t.work()
		}()
	})
}

// wait is get for another pass, which has no deadline.
func (t *task[T]) wait() (T, error) { return t.get(context.Background()) }

func (t *task[T]) get(ctx context.Context) (none T, err error) {
	t.start()
	select {
	case <-t.done:
	case <-ctx.Done():
	}
	select { // a result wins over a deadline that has passed too
	case <-t.done:
		return t.value, t.err
	default:
		return none, ErrPending
	}
}
