//go:build unix

package enginetest

import (
	"cmp"
	"database/sql"
	_ "embed" // for the server's source
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

//go:embed spark_server.py
var sparkServer string

// Spark is one local Spark session, with Spark's own defaults for ANSI mode. It
// listens only on loopback, and is safe for concurrent use.
type Spark struct {
	mu       sync.Mutex
	requests *json.Encoder
	answers  *json.Decoder
	log      string
}

// SparkResult is the answer to one statement.
type SparkResult struct {
	Columns []string
	// Rows hold each value as Spark casts it to a string.
	Rows [][]sql.NullString
	// Err is set if Spark rejected the statement.
	Err error
}

// SparkPython is the Python that has pyspark: $BLOODLINE_SPARK_PYTHON, or python3.
func SparkPython() string { return cmp.Or(os.Getenv("BLOODLINE_SPARK_PYTHON"), "python3") }

// StartSpark starts a session that is stopped when the test ends. A start takes
// about ten seconds, so share one among subtests.
func StartSpark(t testing.TB) *Spark {
	t.Helper()
	cmd := exec.Command(SparkPython(), "-c", sparkServer)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON="+SparkPython(), "PYTHONUTF8=1", "TZ=UTC")
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	must(t, "making Spark's log", err)
	defer log.Close()
	cmd.Stderr = log
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	must(t, "making pipes", errors.Join(inErr, outErr))
	must(t, "starting Python; set BLOODLINE_SPARK_PYTHON to one that has pyspark", cmd.Start())
	t.Cleanup(func() { must(t, "stopping Spark", errors.Join(stdin.Close(), cmd.Wait())) })
	s := &Spark{requests: json.NewEncoder(stdin), answers: json.NewDecoder(stdout), log: log.Name()}
	s.MustRun(t, "SELECT 1")
	return s
}

// Run runs statements in order, and goes on after one that Spark rejects.
func (s *Spark) Run(t testing.TB, statements ...string) []SparkResult {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	results := make([]SparkResult, len(statements))
	for i, statement := range statements {
		var answer struct {
			Columns []string
			Rows    [][]*string
			Error   string
		}
		if err := errors.Join(s.requests.Encode(statement), s.answers.Decode(&answer)); err != nil {
			text, _ := os.ReadFile(s.log)
			t.Fatalf("Spark stopped answering (does %s have pyspark?): %v\n%s", SparkPython(), err, text)
		}
		results[i].Columns = answer.Columns
		if answer.Error != "" {
			results[i].Err = errors.New(answer.Error)
		}
		for _, values := range answer.Rows {
			row := make([]sql.NullString, len(values))
			for j, value := range values {
				if value != nil {
					row[j] = sql.NullString{String: *value, Valid: true}
				}
			}
			results[i].Rows = append(results[i].Rows, row)
		}
	}
	return results
}

// MustRun is Run for statements that must all succeed.
func (s *Spark) MustRun(t testing.TB, statements ...string) []SparkResult {
	t.Helper()
	results := s.Run(t, statements...)
	for i, result := range results {
		must(t, "running "+statements[i], result.Err)
	}
	return results
}
