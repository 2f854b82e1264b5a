// Package migration knows how the tools that migrate a schema name their files, and how they mark what undoes a step.
package migration

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// V1__init.sql, U1.2__more.sql and 0001_init.up.sql are steps wherever they lie.
	stepAnywhere = regexp.MustCompile(`^([VU]\d+([._]\d+)*__.*|\d.*\.(up|down))\.sql$`)
	number       = regexp.MustCompile(`\d+`)
	// versionLetter is Flyway's, for a step or its undoing.
	versionLetter = regexp.MustCompile(`(^|/)[vu](\d)`)
	direction     = regexp.MustCompile(`([./_])(up|down|rollback|undo)\.sql$`)
)

// Series gives the folder of a file whose name shows it to be a step of a series, and false for any other file.
func Series(file string) (folder string, ok bool) {
	folder, name := path.Dir(file), path.Base(file)
	switch {
	case path.Ext(name) != ".sql":
		return "", false
	case isNumbered(name) && holdsSteps(folder):
		return folder, true
	case name == "migration.sql", name == "up.sql", name == "down.sql": // each step has its own folder
		return path.Dir(folder), isNumbered(path.Base(folder)) && holdsSteps(path.Dir(folder))
	}
	return folder, strings.ContainsRune("VU0123456789", rune(name[0])) && stepAnywhere.MatchString(name)
}

func isNumbered(name string) bool { return name[0] >= '0' && name[0] <= '9' }

func holdsSteps(folder string) bool {
	return slices.Contains([]string{"migrations", "migration", "migrate"}, strings.ToLower(path.Base(folder)))
}

// IsRepeatable reports whether a file is one that Flyway runs after all the steps, and again whenever it changes.
func IsRepeatable(file string) bool { return strings.HasPrefix(path.Base(file), "R__") }

// SortKey orders the files of a series. Numbers compare by value, V1__init comes before
// V1_1__more and V1.1__more, and a rollback follows the step that it undoes.
func SortKey(file string) string {
	key := strings.ReplaceAll(strings.ToLower(file), "__", " ")
	key = versionLetter.ReplaceAllString(key, "$1$2")
	key = direction.ReplaceAllString(key, ".sql")
	key = number.ReplaceAllStringFunc(key, func(digits string) string { return fmt.Sprintf("%040s", digits) })
	if isNamedRollback(file) || direction.MatchString(file) && !strings.HasSuffix(file, "up.sql") {
		return key + " undone"
	}
	return key
}
