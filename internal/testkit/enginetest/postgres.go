//go:build unix

package enginetest

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver of Open
)

const postgresStartTimeout = time.Minute

// Postgres is a private PostgreSQL server. It listens only on a socket in its own folder.
type Postgres struct{ dir string }

// StartPostgres starts a server that is stopped and removed when the test ends.
// It looks for the programs in $BLOODLINE_POSTGRES_BIN, on the PATH, and where Debian keeps them.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	bin, err := postgresPrograms()
	must(t, "finding PostgreSQL", err)
	// The path of t.TempDir can be too long for a socket, and is closed to other users.
	dir, err := os.MkdirTemp("", "pg")
	must(t, "making a folder", err)
	t.Cleanup(func() { must(t, "removing the server's folder", os.RemoveAll(dir)) })
	account, err := unprivileged(dir)
	must(t, "choosing an account for PostgreSQL", err)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: account}
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}

	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, "making the server's log", err)
	defer log.Close()
	server := command("postgres", "-k", dir, "-p", "5432", "-c", "listen_addresses=", "-c", "fsync=off", "-c", "jit=off")
	server.Stdout, server.Stderr = log, log
	must(t, "starting PostgreSQL", server.Start())
	t.Cleanup(func() {
		// An interrupt asks for a fast shutdown, which does not wait for clients.
		must(t, "stopping PostgreSQL", errors.Join(server.Process.Signal(os.Interrupt), server.Wait()))
	})
	p := &Postgres{dir}
	if err := p.await(t.Context()); err != nil {
		text, _ := os.ReadFile(log.Name())
		t.Fatalf("PostgreSQL did not start: %v\n%s", err, text)
	}
	return p
}

func must(t testing.TB, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}

func postgresPrograms() (string, error) {
	if dir := os.Getenv("BLOODLINE_POSTGRES_BIN"); dir != "" {
		return dir, nil
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("there is no initdb; install PostgreSQL, or set BLOODLINE_POSTGRES_BIN")
}

// unprivileged hands dir to the user nobody if this process is root's, as which
// PostgreSQL refuses to run. It returns nil for any other user.
func unprivileged(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}

func (p *Postgres) await(ctx context.Context) error {
	for deadline := time.Now().Add(postgresStartTimeout); ; time.Sleep(50 * time.Millisecond) {
		conn, err := pgx.Connect(ctx, p.URL("postgres"))
		if err == nil {
			return conn.Close(ctx)
		} else if time.Now().After(deadline) {
			return err
		}
	}
}

// URL is the postgres:// address of one of the server's databases, for its superuser.
func (p *Postgres) URL(database string) string {
	query := url.Values{"host": {p.dir}, "port": {"5432"}, "sslmode": {"disable"}}
	return (&url.URL{Scheme: "postgres", User: url.User("postgres"), Path: "/" + database, RawQuery: query.Encode()}).String()
}

// CreateDatabase makes an empty database and opens it until the test ends. An Exec
// without arguments may hold several statements.
func (p *Postgres) CreateDatabase(t testing.TB, name string) *sql.DB {
	t.Helper()
	_, err := p.open(t, "postgres").Exec("CREATE DATABASE " + pgx.Identifier{name}.Sanitize())
	must(t, "creating the database "+name, err)
	return p.open(t, name)
}

func (p *Postgres) open(t testing.TB, database string) *sql.DB {
	t.Helper()
	db, err := sql.Open("pgx", p.URL(database))
	must(t, "opening the database "+database, err)
	t.Cleanup(func() { db.Close() })
	return db
}
