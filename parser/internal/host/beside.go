package host

import (
	"encoding/json"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Beside reads a file by its path from this one's folder, or lists a folder if the path ends in a slash. Ask only once for each.
func (f *Found) Beside(path string) (content string, found bool) {
	included := f.OpenBeside(path)
	return included.Text, included.Name != ""
}

// OpenBeside is Beside, with the name of the file.
func (f *Found) OpenBeside(path string) ast.Inclusion {
	return f.open(ast.Wanted{From: f.files[0], Path: path, Exact: true})
}

// OpenExactly is OpenBeside from the folder of any file, and may be asked again.
func (f *Found) OpenExactly(from, path string) ast.Inclusion {
	for _, earlier := range f.Inclusions {
		if earlier.Exact && earlier.From == from && earlier.Path == path {
			return earlier
		}
	}
	return f.open(ast.Wanted{From: from, Path: path, Exact: true})
}

// Columns asks the catalog for those of a table. open is true if it may have more. Ask only once for each.
func (f *Found) Columns(table string) (known []ast.KnownColumn, open bool) {
	var columns ast.Columns
	_ = json.Unmarshal([]byte(f.open(ast.Wanted{From: f.files[0], Path: table, Table: true}).Text), &columns) // no answer is an open table
	return columns.Known, !columns.Complete
}

func (f *Found) open(wanted ast.Wanted) ast.Inclusion {
	if f.repository == nil {
		return ast.Inclusion{}
	}
	included := f.repository.Open(wanted)
	f.Inclusions = append(f.Inclusions, included)
	return included
}
