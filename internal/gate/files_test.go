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
