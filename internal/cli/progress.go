package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/bloodline-sql/bloodline/internal/base/report"
	"github.com/bloodline-sql/bloodline/lineage/scan"
)

// scanProgress draws a bar for each stage of a scan, if stderr is a terminal.
type scanProgress struct {
	out      io.Writer
	terminal bool
	stage    string
	bar      *progressbar.ProgressBar
}

func (a *app) scanProgress() *scanProgress {
	return &scanProgress{out: a.stderr, terminal: stderrIsTerminal()}
}

func stderrIsTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

func (p *scanProgress) show(now scan.Progress) {
	if now.Stage == "waiting" {
		fmt.Fprintln(p.out, "bloodline: another scan is writing this graph; waiting for it to finish")
		return
	}
	if !p.terminal {
		return
	}
	if now.Stage != p.stage {
		p.clear()
		p.stage, p.bar = now.Stage, progressbar.NewOptions(now.Total, progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(now.Stage), progressbar.OptionShowCount(), progressbar.OptionThrottle(80*time.Millisecond))
	}
	_ = p.bar.Set(now.Done) // a bar that cannot be drawn is no reason to stop
}

func (p *scanProgress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

// readProgress counts the records of the graph that a long question has read, until the command first writes anything.
type readProgress struct {
	out io.Writer

	mu           sync.Mutex
	shown, ended bool
}

// follow draws the count whenever it has grown by a tick. A question that ends before the first shows nothing.
func (p *readProgress) follow(ticks <-chan time.Time, count func() int) {
	last := 0
	for range ticks {
		now := count()
		if now > last && !p.show(now) {
			return
		}
		last = now
	}
}

func (p *readProgress) show(records int) (goesOn bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.shown = true
		fmt.Fprintf(p.out, "\rreading the graph: %s records", report.Number(records))
	}
	return !p.ended
}

func (p *readProgress) end() {
	const eraseLine = "\r\x1b[K"
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown && !p.ended {
		fmt.Fprint(p.out, eraseLine)
	}
	p.ended = true
}

// afterProgress is an output whose first write ends a readProgress.
type afterProgress struct {
	progress *readProgress
	out      io.Writer
}

func (w afterProgress) Write(text []byte) (int, error) {
	w.progress.end()
	return w.out.Write(text)
}
