package cli

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

// changing is a scanned project whose every file has since been edited.
type changing struct {
	*testing.T
	dir, graph string
	// before and after are the exports of the stored graph and of a right scan, which lasts about as long as took.
	before, after string
	stored        []byte
	took          time.Duration
}

func newChanging(t *testing.T) *changing {
	t.Parallel()
	p := &changing{T: t, dir: t.TempDir()}
	p.graph = filepath.Join(p.dir, ".bloodline", "graph.db")
	write := func(function string) {
		files := map[string]string{}
		for i := range 300 {
			files[fmt.Sprintf("job%d.sql", i)] = fmt.Sprintf("CREATE TABLE t%d AS SELECT id, %s(a, b) AS a, b FROM t%d;\n", i+1, function, i/2)
		}
		scantest.Write(t, p.dir, files)
	}
	write("concat")
	p.run("scan")
	p.before, p.stored = p.export(), p.bytes()
	write("max_by")
	start := time.Now()
	p.run("scan", "--db", "cold.db")
	p.took, p.after = time.Since(start), p.run("export", "--format", "csv", "--db", "cold.db")
	if p.before == p.after {
		t.Fatal("the edit changes nothing")
	}
	return p
}

func (p *changing) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "bloodline", args...)
	cmd.Dir = p.dir
	return cmd
}

func (p *changing) run(args ...string) string {
	p.Helper()
	var stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func (p *changing) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *changing) export() string { return p.run("export", "--format", "csv") }

func (p *changing) bytes() []byte {
	content, err := os.ReadFile(p.graph)
	p.must(err)
	return content
}

func (p *changing) requireWhole() {
	p.Helper()
	if now := p.export(); now != p.before && now != p.after {
		p.Fatal("the graph is neither the old one nor the new")
	}
}

func (p *changing) requireTheNextScanRight() {
	p.Helper()
	p.run("scan")
	if p.export() != p.after {
		p.Fatal("the next scan is wrong")
	}
}

// requireRefusal runs a command that must exit 2 with a message.
func (p *changing) requireRefusal(cmd *exec.Cmd, message string) {
	p.Helper()
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), message) {
		p.Fatalf("%v: exit %d, want 2 and %q:\n%s", cmd.Args, cmd.ProcessState.ExitCode(), message, out)
	}
}

func TestAScanThatIsStoppedLosesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			p, random, stopped := newChanging(t), rand.New(rand.NewPCG(1, 2)), 0
			for round := 0; round < 8 || stopped == 0 && round < 50; round++ {
				scan := p.command("scan")
				p.must(scan.Start())
				time.Sleep(time.Duration(random.Float64() * 1.2 * float64(p.took)))
				_ = scan.Process.Signal(signal) // it may have ended
				if scan.Wait() != nil {
					stopped++
				}
				p.requireWhole()
				p.requireTheNextScanRight()
				p.must(os.WriteFile(p.graph, p.stored, 0o666))
			}
			if stopped == 0 {
				t.Fatal("no scan was stopped")
			}
		})
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	p := newChanging(t)
	// A limit on the size of files fails a write as a full disk does, and needs no mount.
	for _, blocks := range []int{1, 80, 200} {
		limited := exec.Command("sh", "-c", fmt.Sprintf("ulimit -f %d; exec bloodline scan", blocks))
		limited.Dir = p.dir
		p.requireRefusal(limited, "is the disk full?")
		if p.export() != p.before {
			t.Fatalf("the graph has changed, with %d blocks", blocks)
		}
	}
	p.requireTheNextScanRight()
}

func TestScansAtOnceTakeTurnsAndReadersSeeAWholeGraph(t *testing.T) {
	p := newChanging(t)
	ended := make(chan error)
	for range 3 {
		go func() { ended <- p.command("scan").Run() }()
	}
	for running := 3; running > 0; {
		select {
		case err := <-ended:
			p.must(err)
			running--
		default:
			p.requireWhole()
		}
	}
	if p.export() != p.after {
		t.Fatal("the graph is wrong")
	}
}

func TestAScanSaysThatItWaits(t *testing.T) {
	p := newChanging(t)
	db, err := sql.Open("sqlite3", p.graph+"?_txlock=immediate")
	p.must(err)
	defer db.Close()
	other, err := db.Begin()
	p.must(err)
	scan := p.command("scan")
	stderr, err := scan.StderrPipe()
	p.must(err)
	p.must(scan.Start())
	note := make([]byte, 200)
	if n, _ := stderr.Read(note); !strings.Contains(string(note[:n]), "another scan") || p.export() != p.before {
		t.Fatalf("while it waits, it says %q", note[:n])
	}
	p.must(other.Rollback())
	p.must(scan.Wait())
	if p.export() != p.after {
		t.Fatal("the graph is wrong")
	}
}

func TestAGraphThatCannotBeReadIsLeftAlone(t *testing.T) {
	p := newChanging(t)
	const userVersion, applicationID = 63, 71 // the last bytes of these fields in SQLite's header
	with := func(offset int, value byte) []byte {
		content := bytes.Clone(p.stored)
		content[offset] = value
		return content
	}
	for _, c := range []struct {
		content []byte
		message string
	}{
		{[]byte(strings.Repeat("not a database\n", 100)), "is corrupt"},
		{p.stored[:len(p.stored)/2], "is corrupt"},
		{bytes.ReplaceAll(p.stored, []byte("concat"), []byte("cancot")), "is corrupt"},
		{with(userVersion, 200), "a newer version of Bloodline"},
		{with(applicationID, 1), "not a Bloodline graph"},
	} {
		p.must(os.WriteFile(p.graph, c.content, 0o666))
		p.requireRefusal(p.command("trace", "t9.a"), c.message)
		p.requireRefusal(p.command("scan"), c.message)
		if !bytes.Equal(p.bytes(), c.content) {
			t.Fatalf("the graph that %s was overwritten", c.message)
		}
	}
}
