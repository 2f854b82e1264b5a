package gate_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/gate"
	"github.com/bloodline-sql/bloodline/internal/gate/gittree"
	"github.com/bloodline-sql/bloodline/internal/project/discover"
	"github.com/bloodline-sql/bloodline/internal/project/git"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
)

var trees = flag.Int("trees", 25, "how many random trees to compare with git ls-files")

// randomTree writes files and rules, and tracks some of the files, whether the rules match them or not.
func (r repository) randomTree(random *rand.Rand) {
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	folder := func() string {
		name := pick("etl/", "etl/", "etl/", "")
		for range random.IntN(3) {
			name += pick("a/", "b/", "tmp/", "1x/", "a b/", "é/")
		}
		return name
	}
	rules := func() (text string) {
		for range 1 + random.IntN(3) {
			text += pick("", "", "", "!") + pick("", "", "/", "**/", "a/", "etl/*/") +
				pick("tmp/", "b", "*.hql", "[[:digit:]]*", "[!a-k]*.sql", "job.sql", "?.sql", "a/**", `a\ b`, "{x,job}.sql", "é") + pick("\n", "\n", "\r\n", "  \n")
		}
		return text
	}
	files := map[string]string{"etl/keep.sql": "SELECT 1", ".gitignore": rules(), folder() + ".gitignore": rules()}
	files[folder()+".gitignore"] = rules()
	tracked := []string{"add", "-f", "--", "etl/keep.sql"}
	for range 25 {
		name := folder() + pick("job.sql", "x.sql", "7.sql", "load.hql", "b.sql", "{x,job}.sql")
		files[name] = "SELECT 1"
		if random.IntN(4) == 0 {
			tracked = append(tracked, name)
		}
	}
	files[".git/info/exclude"] = rules()
	scantest.Write(r, r.dir, files)
	r.git(tracked...)
	r.git("commit", "-qm", "base")
	nested := folder() + "nested"
	r.git("init", "-q", nested)
	scantest.Write(r, r.dir, map[string]string{nested + "/job.sql": "SELECT 1"})
	if last := tracked[len(tracked)-1]; last != "etl/keep.sql" {
		r.must(os.Remove(filepath.Join(r.dir, last)))
	}
}

func (r repository) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func TestFilesAreThoseThatGitLists(t *testing.T) {
	t.Parallel()
	for seed := range *trees {
		r := newRepository(t)
		r.randomTree(rand.New(rand.NewPCG(uint64(seed), 18)))
		dir := filepath.Join(r.dir, []string{".", "etl"}[seed%2])
		listed := func(args ...string) []string {
			names, err := git.In(t.Context(), dir).Records(append([]string{"ls-files", "-z"}, args...)...)
			r.must(err)
			return slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, "ql") })))
		}
		deleted := listed("--deleted")
		onDisk := slices.DeleteFunc(listed("--cached", "--others", "--exclude-standard"), func(name string) bool { return slices.Contains(deleted, name) })
		compare := func(what string, opts discover.Options, want []string) {
			files, err := discover.Files(opts)
			r.must(err)
			var got []string
			for _, f := range files {
				got = append(got, f.Name)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s:\n got %q\nwant %q", seed, what, got, want)
			}
		}
		repository, err := gittree.Open(t.Context(), dir)
		r.must(err)
		workTree, err := repository.WorkTree()
		r.must(err)
		commit, err := repository.Commit("HEAD")
		r.must(err)
		compare("a scan", discover.Options{FS: os.DirFS(dir), Root: dir}, onDisk)
		compare("the gate's work tree", discover.Options{FS: workTree}, onDisk)
		compare("the gate's commit", discover.Options{FS: commit}, listed("--cached"))
		r.must(errors.Join(workTree.Close(), commit.Close()))
	}
}

func (r repository) rules(opts gate.Options, folder string) (rules []string, err error) {
	opts.Base, opts.Scan.Dir = "main", filepath.Join(r.dir, folder)
	report, err := gate.Run(r.Context(), opts)
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		rules = append(rules, f.Rule+" "+f.File)
	}
	return rules, nil
}

func TestAMovedProjectIsComparedWithItsOldFolder(t *testing.T) {
	t.Parallel()
	for _, folders := range [][2]string{{"etl/", "warehouse/"}, {"", "etl/"}, {"etl/", ""}} {
		from, to := folders[0], folders[1]
		files := map[string]string{
			"bloodline.yaml": "dialect: hive",
			"ddl.sql":        "CREATE TABLE a (x INT, y INT); CREATE TABLE b (x INT, y INT);",
			"job.sql":        "INSERT INTO b SELECT x, y FROM a;",
			"broken.sql":     "SELECT z FROM a;",
		}
		r := newRepository(t)
		scantest.Write(t, filepath.Join(r.dir, from), files)
		r.commit("")
		r.git("rm", "-rq", ".")
		files["job.sql"] = "INSERT INTO b SELECT y, x FROM a;"
		scantest.Write(t, filepath.Join(r.dir, to), files)
		if rules, err := r.rules(gate.Options{}, to); err != nil || !slices.Equal(rules, []string{"column-shift job.sql"}) {
			t.Errorf("from %q to %q: got %v, %v", from, to, rules, err)
		}
	}
}

func TestAnEditBehindALinkedFolderIsReadOrRefused(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.apply("-- shared/a.sql --\nCREATE TABLE a (x INT, y INT);\n-- etl/job.sql --\nSELECT y FROM a;")
	r.must(os.Symlink("../shared", filepath.Join(r.dir, "etl/ddl")))
	r.commit("")
	if rules, err := r.rules(gate.Options{}, "etl"); err != nil || rules != nil {
		t.Errorf("with no edit, got %v, %v", rules, err)
	}
	r.apply("shared/a.sql: , y INT =>")
	if _, err := r.rules(gate.Options{}, "etl"); err == nil || !strings.Contains(err.Error(), "edits ddl/a.sql") {
		t.Errorf("want a refusal, got %v", err)
	}
	r.apply("-- etl/bloodline.yaml --\nschemas: [ddl]")
	if rules, err := r.rules(gate.Options{}, "etl"); err != nil || !slices.Equal(rules, []string{"broken-reference ddl/a.sql"}) {
		t.Errorf("under schemas, got %v, %v", rules, err)
	}
}

func TestOnlyWhatIsStagedCounts(t *testing.T) {
	t.Parallel()
	r := newRepository(t)
	r.commit("-- ddl.sql --\nCREATE TABLE a (x INT, y INT);\n-- job.sql --\nSELECT y FROM a;")
	r.apply("ddl.sql: , y INT =>")
	r.git("add", "ddl.sql")
	r.apply("job.sql: y => x\n-- draft.sql --\nSELECT z FROM a;")
	if rules, err := r.rules(gate.Options{Staged: true}, ""); err != nil || !slices.Equal(rules, []string{"broken-reference ddl.sql"}) {
		t.Errorf("got %v, %v", rules, err)
	}
}
