//go:build unix

package enginetest

import (
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
)

const mariaDBStartTimeout = time.Minute

// MariaDB is a private MariaDB server. It listens only on a socket in its own folder.
type MariaDB struct{ socket string }

// StartMariaDB starts a server that is stopped and removed when the test ends.
// It looks for the programs on the PATH, and where Debian keeps them.
func StartMariaDB(t testing.TB) *MariaDB {
	t.Helper()
	// The path of t.TempDir can be too long for a socket.
	dir, err := os.MkdirTemp("", "maria")
	must(t, "making a folder", err)
	t.Cleanup(func() { must(t, "removing the server's folder", os.RemoveAll(dir)) })
	command := func(program string, args ...string) *exec.Cmd {
		path, err := exec.LookPath(program)
		if err != nil {
			path, err = exec.LookPath(filepath.Join("/usr/sbin", program))
		}
		must(t, "finding "+program+"; install mariadb-server", err)
		shared := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"}
		if os.Geteuid() == 0 {
			shared = append(shared, "--user=root")
		}
		return exec.Command(path, append(shared, args...)...)
	}
	if out, err := command("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db").CombinedOutput(); err != nil {
		t.Fatalf("mariadb-install-db: %v\n%s", err, out)
	}

	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, "making the server's log", err)
	defer log.Close()
	m := &MariaDB{filepath.Join(dir, "socket")}
	server := command("mariadbd", "--skip-networking", "--socket="+m.socket, "--character-set-server=utf8mb4")
	server.Stdout, server.Stderr = log, log
	must(t, "starting MariaDB", server.Start())
	t.Cleanup(func() {
		must(t, "stopping MariaDB", errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()))
	})
	db := m.Open(t, "")
	for deadline := time.Now().Add(mariaDBStartTimeout); db.Ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			t.Fatalf("MariaDB did not start:\n%s", text)
		}
	}
	return m
}

// Open connects as root until the test ends. database may be "". There is one
// connection, so USE and variables last, and an Exec may hold several statements.
func (m *MariaDB) Open(t testing.TB, database string) *sql.DB {
	t.Helper()
	settings := mysql.NewConfig()
	settings.User, settings.Net, settings.Addr, settings.DBName, settings.MultiStatements = "root", "unix", m.socket, database, true
	connector, err := mysql.NewConnector(settings)
	must(t, "connecting to MariaDB", err)
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}
