package gittree

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// blobs is one git process that reads objects on request. It starts on first use.
type blobs struct {
	repository *Repository
	mu         sync.Mutex
	process    *exec.Cmd
	requests   io.WriteCloser
	answers    *bufio.Reader
	// failure is the first fault, after which the answers may be out of step.
	failure error
}

func (b *blobs) start() error {
	process := b.repository.command("cat-file", "--batch")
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
	if b.failure == nil {
		content, b.failure = b.ask(id)
	}
	return content, b.failure
}

func (b *blobs) ask(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, err
	}
	header, err := b.answers.ReadString('\n')
	var size int
	if _, wrong := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil || wrong != nil {
		return nil, fmt.Errorf("git cannot read the object %s; run 'git fetch --refetch'", id)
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
