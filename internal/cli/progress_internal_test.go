package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestProgressIsErasedBeforeTheAnswer(t *testing.T) {
	var screen strings.Builder
	progress, ticks := &readProgress{out: &screen}, make(chan time.Time, 3)
	counts := []int{1200, 1200, 2400}
	for range counts {
		ticks <- time.Time{}
	}
	close(ticks)
	progress.follow(ticks, func() int {
		next := counts[0]
		counts = counts[1:]
		return next
	})
	fmt.Fprint(afterProgress{progress: progress, out: &screen}, "answer")
	progress.show(3600)
	if want := "\rreading the graph: 1,200 records\rreading the graph: 2,400 records\r\x1b[Kanswer"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
