//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A named pipe that no one writes to stands for work that never looks at its context.
func TestCommandsStopSoonAfterASignal(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"scan --config stuck", "gate --base HEAD --config stuck", "ttl --config stuck", "serve --addr 127.0.0.1:0 --config stuck", "account stuck"} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			t.Run(line+" "+signal.String(), func(t *testing.T) {
				t.Parallel()
				dir, temporary := t.TempDir(), t.TempDir()
				stuck := filepath.Join(dir, "stuck")
				if err := errors.Join(exec.Command("git", "init", "-q", dir).Run(), syscall.Mkfifo(stuck, 0o600)); err != nil {
					t.Fatal(err)
				}
				cmd := exec.CommandContext(t.Context(), "bloodline", strings.Fields(line)...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+temporary)
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				pipe, err := os.OpenFile(stuck, os.O_WRONLY, 0) // returns once the command has opened it
				if err != nil {
					t.Fatal(err)
				}
				defer pipe.Close()
				late := time.AfterFunc(2*time.Second, func() { _ = cmd.Process.Kill() })
				if err := cmd.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				if err := cmd.Wait(); !late.Stop() || err == nil {
					t.Errorf("it ended late, or as if it were done: %v", err)
				}
				if left, _ := os.ReadDir(temporary); len(left) > 0 {
					t.Errorf("it left %s behind", left[0].Name())
				}
			})
		}
	}
}
