package autoconfig

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/base/parallel"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser"
)

// parseIn reads a file as a configuration with a dialect would have it read.
type parseIn func(name string, in ast.Dialect) *ast.Script

// placeMisfits gives a dialect to each file that the chosen one cannot read, if its folder or other files speak for one that can.
func placeMisfits(samples []sample, chosen *dialect.Spec, parse parseIn) {
	votes := countVotes(samples)
	popular := slices.SortedFunc(maps.Keys(votes), func(a, b ast.Dialect) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(a, b)) })
	isOther := func(name ast.Dialect) bool { return name != "" && dialect.Of(name).Family != chosen.Family }
	placed := make([]bool, len(samples))
	parallel.Each(len(samples), func(i int) {
		s := &samples[i]
		if s.decides && isOther(s.dialect) || !parser.Handles(s.name) || failures(parse(s.name, chosen.Name)) == 0 {
			return
		}
		for _, other := range append([]ast.Dialect{folderOfDialect(s.name).dialect}, popular...) {
			if isOther(other) && failures(parse(s.name, other)) == 0 {
				s.vote, placed[i] = vote{dialect: other, decides: true}, true
				return
			}
		}
	})
	// A folder's name may only say where its data goes, so it counts for the rest of its files once one has borne it out.
	proven := map[dialectFolder]bool{}
	for i, s := range samples {
		if folder := folderOfDialect(s.name); placed[i] && folder.dialect == s.dialect {
			proven[folder] = true
		}
	}
	parallel.Each(len(samples), func(i int) {
		s := &samples[i]
		if folder := folderOfDialect(s.name); proven[folder] && !placed[i] && failures(parse(s.name, folder.dialect)) == 0 {
			s.vote = vote{dialect: folder.dialect, decides: true}
		}
	})
}

// dialectFolder is a folder with a dialect's name as a word of its own, such as reports_postgres.
type dialectFolder struct {
	path    string
	dialect ast.Dialect
}

// folderOfDialect gives the nearest one above a file, or the zero value.
func folderOfDialect(name string) dialectFolder {
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(path.Base(folder)), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if spec := dialect.Find(ast.Dialect(word)); spec != nil {
				return dialectFolder{path: folder, dialect: spec.Name}
			}
		}
	}
	return dialectFolder{}
}
