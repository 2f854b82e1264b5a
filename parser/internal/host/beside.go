package host

import "github.com/bloodline-sql/bloodline/internal/sql/ast"

// Beside reads a file by its path from this one's folder, or lists a folder if the path ends in a slash. Ask only once for each.
func (f *Found) Beside(path string) (content string, found bool) {
	included := f.OpenBeside(path)
	return included.Text, included.Name != ""
}

// OpenBeside is Beside, with the name of the file.
func (f *Found) OpenBeside(path string) ast.Inclusion {
	if f.repository == nil {
		return ast.Inclusion{}
	}
	included := f.repository.Open(ast.Wanted{From: f.files[0], Path: path, Exact: true})
	f.Inclusions = append(f.Inclusions, included)
	return included
}
