package gittree

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/git"
)

var errMissing = errors.New("this clone lacks the object")

// blobs is one git process that reads objects on request. It starts on first use.
type blobs struct {
	git      git.Folder
	mu       sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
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

func (b *blobs) read(id string) (content []byte, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil && b.failure == nil {
		b.failure = b.start()
	}
	if b.failure != nil {
		return nil, b.failure
	}
	content, err = b.ask(id)
	if err != nil && !errors.Is(err, errMissing) && !errors.Is(err, textfile.ErrTooLarge) {
		b.failure = err
	}
	return content, err
}

func (b *blobs) ask(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, err
	}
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
