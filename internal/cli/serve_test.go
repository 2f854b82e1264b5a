package cli

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

func TestServeRunsUntilInterrupted(t *testing.T) {
	dir := scantest.New(t, map[string]string{"a.sql": "CREATE TABLE a.t (id INT);"}).Dir
	serve := exec.CommandContext(t.Context(), "bloodline", "-C", dir, "serve", "--addr", "127.0.0.1:0")
	var stderr strings.Builder
	serve.Stderr = &stderr
	stdout, err := serve.StdoutPipe()
	if err != nil || serve.Start() != nil {
		t.Fatal("it did not start:", err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
	if address == "" {
		t.Fatalf("no address in %q", line)
	}
	response, err := http.Get("http://" + address + "/api/status")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), `"tables":1`) {
		t.Errorf("the status is %s", body)
	}
	if out, _ := exec.CommandContext(t.Context(), "bloodline", "-C", dir, "serve", "--addr", address).CombinedOutput(); !strings.Contains(string(out), "is in use") {
		t.Errorf("a second server says %s", out)
	}
	if err := serve.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := serve.Wait(); err != nil || stderr.Len() > 0 {
		t.Errorf("it ended with %v: %s", err, &stderr)
	}
}

func TestServeWarnsBeyondLoopback(t *testing.T) {
	for ip, want := range map[string]string{"127.0.0.1": "http://127.0.0.1:80/", "::1": "http://[::1]:80/", "::": "http://localhost:80/ warns", "0.0.0.0": "http://localhost:80/ warns"} {
		got, warning := describeAddress(&net.TCPAddr{IP: net.ParseIP(ip), Port: 80})
		if warning != "" {
			got += " warns"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", ip, got, want)
		}
	}
}
