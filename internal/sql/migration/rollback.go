package migration

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Rollbacks are the parts of a file that run only to undo a change.
type Rollbacks []source.Span

// Hold reports whether a statement starts in one of them.
func (r Rollbacks) Hold(statement source.Span) bool {
	return slices.ContainsFunc(r, func(part source.Span) bool { return part.Start <= statement.Start && statement.Start < part.End })
}

// RollbacksOf finds those of a file.
func RollbacksOf(file *source.File) Rollbacks {
	switch {
	case isNamedRollback(file.Name), seemsRollback(file):
		return Rollbacks{{End: int32(len(file.Text))}}
	case strings.HasSuffix(file.Name, ".py"):
		return sections(file.Text, downgradeStart, endsFunction)
	case strings.HasSuffix(file.Name, ".xml"):
		return rollbackElements(file.Text)
	}
	return sections(file.Text, isMarker(downMarker), isMarker(upMarker))
}

var flywayUndo = regexp.MustCompile(`^U\d+([._]\d+)*__`)

// isNamedRollback is true for the names that tools give to rollbacks.
func isNamedRollback(file string) bool {
	name := path.Base(file)
	if name[0] == 'U' && flywayUndo.MatchString(name) {
		return true
	}
	stem, isSQL := strings.CutSuffix(strings.ToLower(name), ".sql")
	last := stem[strings.LastIndexByte(stem, '.')+1:]
	return isSQL && (last == "down" || slices.Contains(rollbackWords, last))
}

var rollbackWords = []string{"rollback", "rollbacks", "revert", "undo"}

// aboutRollbacks finds a table such as dw.order_rollback, whose job may be named after it.
var aboutRollbacks = regexp.MustCompile("(?i)\\b(table|exists|view|into|from|join)\\s+[\\w.`\"${}]*(rollback|revert|undo)")

// seemsRollback is true for the names that people give to them: revert/users.sql, rollback_v2.sql, 002_users_down.sql.
func seemsRollback(file *source.File) bool {
	name := strings.ToLower(file.Name)
	if _, isStep := Series(file.Name); isStep { // a step that is called "revert" still runs
		return strings.HasSuffix(name, "_down.sql") && strings.Contains(strings.ToLower(file.Text), "drop ") || strings.HasSuffix(name, "_rollback.sql") && !aboutRollbacks.MatchString(file.Text)
	}
	isRollback := func(word string) bool { return slices.Contains(rollbackWords, word) }
	if !slices.ContainsFunc(rollbackWords, func(word string) bool { return strings.Contains(name, word) }) {
		return false
	}
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	words := strings.FieldsFunc(stem, func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	inName := len(words) > 0 && (isRollback(words[0]) || isRollback(words[len(words)-1]))
	inFolder := slices.ContainsFunc(strings.Split(path.Dir(name), "/"), isRollback)
	return (inName || inFolder) && !aboutRollbacks.MatchString(file.Text)
}

// These are the comments of goose, sql-migrate, dbmate, Play, MyBatis and tern.
var (
	downMarker = regexp.MustCompile(`(?i)^[-#\s]+(\+goose\s+down|\+migrate\s+down|migrate:down|!downs|//\s*@undo|create above / drop below)\b`)
	upMarker   = regexp.MustCompile(`(?i)^[-#\s]+(\+goose\s+up|\+migrate\s+up|migrate:up|!ups)\b`)
)

func isMarker(marker *regexp.Regexp) func(line string) bool {
	return func(line string) bool {
		return (line[0] == '-' || line[0] == '#') && strings.ContainsAny(line, "+:!/") && marker.MatchString(line)
	}
}

// downgradeStart is true for the first line of Alembic's function, which has no parameters.
func downgradeStart(line string) bool {
	return strings.HasPrefix(line, "def downgrade") && strings.Contains(line, "()")
}

func endsFunction(line string) bool {
	return strings.HasPrefix(line, "def ") || strings.HasPrefix(line, "class ") || strings.HasPrefix(line, "if ")
}

// sections gives each run of lines from one that starts a section up to one that ends it.
func sections(text string, starts, ends func(line string) bool) (found Rollbacks) {
	offset, inside := int32(0), false
	for line := range strings.Lines(text) {
		if inside && ends(line) {
			found[len(found)-1].End, inside = offset, false
		}
		if !inside && starts(line) {
			found, inside = append(found, source.Span{Start: offset, End: int32(len(text))}), true
		}
		offset += int32(len(line))
	}
	return found
}

var rollbackElement = regexp.MustCompile(`(?s)<rollback>.*?</rollback>`)

// rollbackElements finds those of a Liquibase changelog.
func rollbackElements(text string) (found Rollbacks) {
	for _, at := range rollbackElement.FindAllStringIndex(text, -1) {
		found = append(found, source.Span{Start: int32(at[0]), End: int32(at[1])})
	}
	return found
}
