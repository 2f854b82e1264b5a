//go:build unix

package enginetest

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const trinoStartTimeout = 5 * time.Minute

// Trino is a private server with one catalog, in memory. It listens only on the loopback address.
type Trino struct {
	address string
	// Schema is the current one.
	Schema string
}

// StartTrino starts the server that is unpacked in $BLOODLINE_TRINO_HOME, and skips the test if that is not set.
func StartTrino(t testing.TB) *Trino {
	t.Helper()
	home := os.Getenv("BLOODLINE_TRINO_HOME")
	if home == "" {
		t.Skip("BLOODLINE_TRINO_HOME is not set")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, "choosing a port", err)
	must(t, "choosing a port", listener.Close())
	trino := &Trino{address: listener.Addr().String(), Schema: "default"}
	dir := t.TempDir()
	must(t, "configuring Trino", trino.configure(dir, home))

	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, "making the server's log", err)
	defer log.Close()
	server := exec.Command("java", "-Xmx2G", "-XX:TieredStopAtLevel=1", "-Dconfig=etc/config.properties",
		"-Djdk.attach.allowAttachSelf=true", "-Dcom.sun.management.jmxremote.host=127.0.0.1",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	server.Dir, server.Stdout, server.Stderr = dir, log, log
	must(t, "starting Trino", server.Start())
	exited := make(chan error, 1)
	go func() { exited <- server.Wait() }()
	t.Cleanup(func() {
		if server.Process.Kill() == nil {
			<-exited
		}
	})
	for deadline := time.Now().Add(trinoStartTimeout); ; time.Sleep(time.Second) {
		_, _, err := trino.Query("SELECT count(*) FROM system.runtime.nodes")
		if err == nil {
			return trino
		}
		if len(exited) > 0 || time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			t.Fatalf("Trino did not start: %v\n%s", err, text)
		}
	}
}

func (s *Trino) configure(dir, home string) error {
	_, port, _ := strings.Cut(s.address, ":")
	settings := []string{
		"node.environment=test", "node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1", "http-server.http.port=" + port,
		"discovery.uri=http://" + s.address, "plugin.dir=plugin", "http-server.log.enabled=false",
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "etc", "catalog"), 0o700),
		os.Mkdir(filepath.Join(dir, "plugin"), 0o700),
		os.Symlink(filepath.Join(home, "plugin", "memory"), filepath.Join(dir, "plugin", "memory")),
		os.WriteFile(filepath.Join(dir, "etc", "config.properties"), []byte(strings.Join(settings, "\n")), 0o600),
		os.WriteFile(filepath.Join(dir, "etc", "catalog", "memory.properties"), []byte("connector.name=memory"), 0o600),
	)
}

// trinoPage is one answer of Trino's client protocol.
type trinoPage struct {
	NextURI string
	Columns []struct{ Name string }
	Data    [][]json.RawMessage
	Error   *struct{ Message string }
}

// Query runs one statement. A value that is not text is given as its JSON.
func (s *Trino) Query(statement string) (columns []string, rows [][]sql.NullString, err error) {
	page, err := s.request(http.MethodPost, "http://"+s.address+"/v1/statement", statement)
	for ; err == nil; page, err = s.request(http.MethodGet, page.NextURI, "") {
		if page.Error != nil {
			return nil, nil, errors.New(page.Error.Message)
		}
		for _, column := range page.Columns[min(len(columns), len(page.Columns)):] {
			columns = append(columns, column.Name)
		}
		for _, values := range page.Data {
			rows = append(rows, trinoRow(values))
		}
		if page.NextURI == "" {
			return columns, rows, nil
		}
	}
	return nil, nil, err
}

func trinoRow(values []json.RawMessage) []sql.NullString {
	row := make([]sql.NullString, len(values))
	for i, value := range values {
		row[i].Valid = string(value) != "null"
		if json.Unmarshal(value, &row[i].String) != nil {
			row[i].String = string(value)
		}
	}
	return row
}

func (s *Trino) request(method, url, body string) (page trinoPage, err error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return page, err
	}
	request.Header = http.Header{"X-Trino-User": {"test"}, "X-Trino-Catalog": {"memory"}, "X-Trino-Schema": {s.Schema}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return page, fmt.Errorf("the server answers %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&page)
	return page, err
}
