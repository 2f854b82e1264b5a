package gittree

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/git"
)

var errMissing = errors.New("this clone lacks the object")

const mostKept = 128 << 20

// blobs is one git process that reads objects on request. It starts on first use.
type blobs struct {
	git      git.Folder
	mu       sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	// kept holds what was read, since a scan reads a file more than once, and git is slow to.
	kept      map[string][]byte
	keptBytes int
	// failure is the first fault, after which the answers may be out of step.
	failure error
}

func (b *blobs) start() error {
	process := b.git.Command("cat-file", "--batch")
	requests, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.requests, b.answers = process, requests, bufio.NewReaderSize(answers, 1<<16)
	return nil
}

func (b *blobs) read(id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if content, ok := b.kept[id]; ok {
		return content, nil
	}
	if !b.running() {
		return nil, b.failure
	}
	_, b.failure = fmt.Fprintln(b.requests, id)
	return b.receive(id)
}

// prefetch reads many objects without waiting for each answer before it asks for the next.
func (b *blobs) prefetch(ids []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	const atOnce = 64 // their ids must fit in a pipe
	for chunk := range slices.Chunk(ids, atOnce) {
		if !b.running() || b.keptBytes >= mostKept {
			return
		}
		_, b.failure = io.WriteString(b.requests, strings.Join(chunk, "\n")+"\n")
		for _, id := range chunk {
			_, _ = b.receive(id) // read reports a failure, if the object turns out to be needed
		}
	}
}

func (b *blobs) running() bool {
	if b.process == nil && b.failure == nil {
		b.failure = b.start()
	}
	return b.failure == nil
}

// receive takes the answer to the oldest request, and keeps it if there is room.
func (b *blobs) receive(id string) ([]byte, error) {
	if b.failure != nil {
		return nil, b.failure
	}
	content, err := b.answer(id)
	switch {
	case err == nil:
		b.keep(id, content)
	case !errors.Is(err, errMissing) && !errors.Is(err, textfile.ErrTooLarge):
		b.failure = err
	}
	return content, err
}

// offer takes an object's content that was found without git.
func (b *blobs) offer(id string, content []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.keep(id, content)
}

func (b *blobs) keep(id string, content []byte) {
	if b.kept == nil {
		b.kept = map[string][]byte{}
	}
	if b.keptBytes < mostKept {
		b.kept[id], b.keptBytes = content, b.keptBytes+len(content)
	}
}

// has reports whether an object can be read without asking git.
func (b *blobs) has(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, ok := b.kept[id]
	return ok
}

func (b *blobs) answer(id string) ([]byte, error) {
	header, err := b.answers.ReadString('\n')
	if header == id+" missing\n" {
		return nil, fmt.Errorf("%w %s; run 'git fetch --refetch'", errMissing, id)
	}
	var size int
	if _, wrong := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil || wrong != nil {
		return nil, fmt.Errorf("git cannot read the object %s; run 'git fetch --refetch'", id)
	}
	if size > textfile.MaxSize {
		_, err = b.answers.Discard(size + 1)
		return nil, cmp.Or(err, textfile.ErrTooLarge)
	}
	content := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(b.answers, content)
	return content[:size], err
}

func (b *blobs) close() error {
	if b.process == nil {
		return b.failure
	}
	return errors.Join(b.failure, b.requests.Close(), b.process.Wait())
}
