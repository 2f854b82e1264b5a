package load

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// finder matches the paths that scripts use where they are deployed, such as
// ${BASE}/sql/job.sql or /opt/etl/sql/job.sql, with the files of a repository.
type finder struct {
	files  []string
	byBase map[string][]string
}

func newFinder(files []string) *finder {
	f := &finder{files: files, byBase: map[string][]string{}}
	for _, file := range files {
		f.byBase[path.Base(file)] = append(f.byBase[path.Base(file)], file)
	}
	return f
}

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

// unknown stands for a variable in a path, and matches as * does.
const unknown = "\x00"

// find gives the files that agree with most of the end of a path and, of those, the nearest to the caller.
func (f *finder) find(caller string, run ast.Invocation) (files []string, guessed bool) {
	if run.Found {
		return slices.DeleteFunc(slices.Clone(f.byBase[path.Base(run.Path)]), func(file string) bool { return file != run.Path }), false
	}
	written := path.Clean(variable.ReplaceAllString(strings.ReplaceAll(run.Path, `\`, "/"), unknown))
	base := path.Base(written)
	candidates := f.byBase[base]
	for folder := path.Dir(caller); ; folder = path.Dir(folder) {
		if name := path.Join(folder, written); slices.Contains(candidates, name) {
			return []string{name}, false
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	several := strings.ContainsAny(base, unknown+"*?")
	if several {
		candidates = f.files
	}
	if run.Exact || several && run.Kind != ast.RunsSQL && path.Ext(base) == "" {
		return nil, false
	}
	parts := strings.Split(written, "/")
	var best [2]int
	for _, file := range candidates {
		agreed := agreement(parts, strings.Split(file, "/"))
		if agreed == 0 || file == caller || several && run.Kind == ast.RunsSQL && !isSQL(file) {
			continue
		}
		score := [2]int{agreed, sharedFolders(caller, file)}
		if order := slices.Compare(score[:], best[:]); order > 0 {
			files, best = []string{file}, score
		} else if order == 0 {
			files = append(files, file)
		}
	}
	if several && best[0] == 1 && strings.Trim(strings.TrimSuffix(base, path.Ext(base)), unknown+"*") == "" {
		// Only the extension agrees. That says something of the script's own folder, if the path has no other.
		if folder := path.Dir(written); !strings.Contains(base, "*") || folder != "." && folder != unknown {
			return nil, false
		}
		files = slices.DeleteFunc(files, func(file string) bool { return path.Dir(file) != path.Dir(caller) })
	}
	if strings.Contains(base, unknown) {
		return files, true
	}
	return files, slices.ContainsFunc(files, func(file string) bool { return path.Dir(file) != path.Dir(files[0]) })
}

// agreement is 0 if the last names differ. Otherwise it counts them, and each folder before them that is named and agrees.
func agreement(written, file []string) (n int) {
	for i := 1; i <= min(len(written), len(file)); i++ {
		part, name := written[len(written)-i], file[len(file)-i]
		if matched, _ := path.Match(strings.ReplaceAll(part, unknown, "*"), name); !matched && part != name {
			break
		}
		if i == 1 || part != unknown && part != "*" {
			n++
		}
	}
	return n
}

func sharedFolders(a, b string) (n int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			n++
		}
	}
	return n
}

func isSQL(name string) bool {
	return slices.Contains([]string{".sql", ".hql", ".q", ".ddl", ".hiveql", ".sparksql"}, strings.ToLower(path.Ext(name)))
}
