//go:build engines

package ttl_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/testkit/enginetest"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

var (
	shellWrappers  = flag.Int("shell-wrappers", 5, "how many shell scripts to generate and run")
	pythonWrappers = flag.Int("python-wrappers", 30, "how many Python programs to generate and run")
	wrapperSeed    = flag.Uint64("wrapper-seed", 1, "the seed of the generated wrappers")
)

// Each harness runs $1 once for each day on its input, with libfaketime's clock at
// noon of that day. It prints the day, and then the arguments of each call of hive.
const (
	shellHarness = `hive() { echo "$*"; }; export -f hive; job=./$1; set --
while read -r day; do echo "RUN $day"; (export FAKETIME="$day 12:00:00"; . "$job") </dev/null; done; true`
	pythonHarness = `import os, subprocess, sys
subprocess.run = lambda words: print(" ".join(words[1:]))
sys.dont_write_bytecode = True
code = compile(open(sys.argv[1]).read(), sys.argv[1], "exec")
for day in sys.stdin.read().split():
    print("RUN", day)
    os.environ["FAKETIME"] = day + " 12:00:00"
    sys.modules.pop("job", None)
    exec(code, {"__name__": "__main__"})`
)

var (
	loggedFile  = regexp.MustCompile(`since=(\S+) -f job.sql`)
	loggedBound = regexp.MustCompile(`dt >?= (?:date_sub\()?'([^']*)'(?:, (\d+)\))?`)
)

// trueLookback runs one entry of a wrapper on each day of a leap year, and gives the age of the oldest partition that it reads.
func trueLookback(dir string, w *wrapper, entry string) (oldest int, err error) {
	var days strings.Builder
	for day := range 366 {
		days.WriteString(time.Date(2024, time.January, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) + "\n")
	}
	words := strings.Fields(entry)
	cmd := exec.Command("faketime", "-f", "+0", "bash", "-c", shellHarness, "harness", words[0])
	if strings.HasSuffix(words[0], ".py") {
		cmd = exec.Command("faketime", "-f", "+0", enginetest.SparkPython(), "-c", pythonHarness, words[0])
	}
	var complaints strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = filepath.Join(dir, w.table), strings.NewReader(days.String()), &complaints
	cmd.Env = append(append(os.Environ(), "TZ=UTC", "LC_ALL=C", "FAKETIME_NO_CACHE=1"), words[1:]...)
	log, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		return 0, errors.Join(err, fmt.Errorf("running %s: %.300s", entry, complaints.String()))
	}
	var run time.Time
	for line := range strings.Lines(string(log)) {
		if day, ok := strings.CutPrefix(strings.TrimSpace(line), "RUN "); ok {
			run, _ = time.Parse(time.DateOnly, day)
			continue
		}
		if m := loggedFile.FindStringSubmatch(line); m != nil {
			line = strings.ReplaceAll(w.files["job.sql"], "${since}", m[1])
		}
		m := loggedBound.FindStringSubmatch(line)
		if m == nil {
			return 0, fmt.Errorf("%s logged %q", entry, line)
		}
		since, err := time.Parse(time.DateOnly, m[1])
		if err != nil {
			return 0, err
		}
		further, _ := strconv.Atoi(cmp.Or(m[2], "0"))
		oldest = max(oldest, int(run.Sub(since).Hours())/24+further)
	}
	return oldest, nil
}

func TestEngineWrappersReadNoFurtherBackThanAdvised(t *testing.T) {
	wrappers, files := make([]*wrapper, *shellWrappers+*pythonWrappers), map[string]string{}
	for i := range wrappers {
		w := &wrapper{table: "t" + strconv.Itoa(i), files: map[string]string{}}
		g := &generator{Rand: rand.New(rand.NewPCG(*wrapperSeed, uint64(i))), wrapper: w}
		if i < *shellWrappers {
			g.shell()
		} else {
			g.python()
		}
		wrappers[i] = w
		files[w.table+"/table.sql"] = "CREATE TABLE ods." + w.table + " (amount double) PARTITIONED BY (dt string)"
		for name, content := range w.files {
			files[w.table+"/"+name] = content
		}
	}
	project := scantest.New(t, files)
	truths, failures := make([]int, len(wrappers)), make([]error, len(wrappers))
	parallel.Each(len(wrappers), func(i int) {
		for _, entry := range wrappers[i].entries {
			days, err := trueLookback(project.Dir, wrappers[i], entry)
			truths[i], failures[i] = max(truths[i], days), cmp.Or(failures[i], err)
		}
	})
	advised := adviceByTable(t, project)
	exact, knowable := 0, 0
	for i, w := range wrappers {
		days, bounded := advised["ods."+w.table]
		switch {
		case failures[i] != nil:
			t.Errorf("%v in %v", failures[i], w.files)
		case bounded && days < truths[i]:
			t.Errorf("advised %d days, but it reads %d: %v", days, truths[i], w.files)
		case bounded && days == truths[i]:
			exact++
		case !w.hidden:
			t.Logf("advised %d days (bounded: %v), and it reads %d: %v", days, bounded, truths[i], w.files)
		}
		if !w.hidden {
			knowable++
		}
	}
	t.Logf("exact for %d of %d wrappers; %d more depend on a variable that is set outside their files", exact, knowable, len(wrappers)-knowable)
	if exact*10 < knowable*9 {
		t.Error("the advice is exact for fewer than 90%")
	}
}
