package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/migration"
)

// This file goes by the words of the migrations that are not written in SQL, as Alembic's, Django's and Liquibase's are.

var (
	migrationFolders    = []string{"migrations", "migration", "migrate", "versions", "changelog", "changelogs"}
	migrationExtensions = []string{".py", ".rb", ".js", ".ts", ".php", ".exs", ".cs", ".go", ".java", ".kt", ".xml", ".yaml", ".yml"}
)

func (c *comparison) findProgramMigrations() []string {
	holdsMigrations := func(folder string) bool { return slices.Contains(migrationFolders, folder) }
	return slices.DeleteFunc(slices.Clone(c.headFiles()), func(name string) bool {
		return !slices.Contains(migrationExtensions, path.Ext(name)) || !slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), holdsMigrations)
	})
}

// unreadMigration finds one that names a column. It gives "" for none.
func (c *comparison) unreadMigration(column string) string {
	for _, file := range c.programMigrations() {
		if c.head.words.Get(file)[column] {
			return file
		}
	}
	return ""
}

var (
	losesColumn = regexp.MustCompile(`(?i)\b(?:drop|remove|rename)_?(?:column|field)s?\b|\balter_column\b|\b(?:remove|rename) :`)
	losesTable  = regexp.MustCompile(`(?i)\b(?:drop|rename)_?(?:table|view)(?:_?if_?exists)?\b|\b(?:delete|rename)Model\b|\bSchema::(?:drop|dropIfExists|rename)\(`)
	// direction is the first line of the part that applies a migration, or of the one that undoes it.
	direction = regexp.MustCompile(`(?i)^[\s-]*(?:(?:def|async|public|protected|override|void|function|export|const)\s+|exports\.|self\.)*(up|upgrade|change|changeSet|down|downgrade|rollback)\b`)
	comment   = regexp.MustCompile(`^\s*(?:#|//|<!--)`)
)

// unreadDrops finds the users of what the new lines of such migrations seem to drop or rename.
func (c *comparison) unreadDrops() (list []fault) {
	for _, file := range c.programMigrations() {
		id := c.head.files.BlobID(file)
		if id != "" && id == c.base.files.BlobID(file) || id == "" && !c.touched[file] && c.base.has(file) {
			continue
		}
		text := c.head.texts.Get(file)
		lines, rollbacks := strings.Split(text.Text, "\n"), migration.RollbacksOf(text)
		offset, undoes := 0, false
		for i, line := range lines {
			if found := direction.FindStringSubmatch(line); found != nil {
				undoes = slices.Contains([]string{"down", "downgrade", "rollback"}, strings.ToLower(found[1]))
			}
			isLoss := (losesColumn.MatchString(line) || losesTable.MatchString(line)) && !comment.MatchString(line)
			if isLoss && !undoes && !rollbacks.Hold(source.Span{Start: int32(offset + len(line) - 1)}) && c.edit(file).nearest(i+1, i+1, i+1) > 0 {
				list = append(list, c.usersOfStep(lines, Place{File: file, Line: i + 1})...)
			}
			offset += len(line) + 1
		}
	}
	return inDoubt(list, "that is judged only by the names in a migration that is not SQL")
}

func (c *comparison) usersOfStep(lines []string, at Place) (list []fault) {
	step := stepAt(lines[at.Line-1:])
	if strings.Contains(step, "alter_column") && !strings.Contains(step, "new_column_name") {
		return nil
	}
	names := slices.Sorted(maps.Keys(wordsOf(keyword.ReplaceAllString(step, " "))))
	if losesTable.MatchString(step) {
		for _, table := range c.tablesCalled(names, at.File) {
			list = append(list, c.usersOfDropped(table, at, Place{})...)
		}
		return list
	}
	tables := c.tablesCalled(names, at.File)
	for i := at.Line - 2; i >= 0 && tables == nil; i-- { // a block above names the table for its steps
		if strings.Contains(strings.ToLower(lines[i]), "table") {
			tables = c.tablesCalled(slices.Sorted(maps.Keys(wordsOf(lines[i]))), at.File)
		}
	}
	for _, table := range tables {
		for _, name := range names {
			list = append(list, c.oldUsersOf(graph.Node{Table: table, Column: name}, at)...)
		}
	}
	return list
}

// keyword is the name of an argument, which a column may have too.
var keyword = regexp.MustCompile(`\w+(?:=|: )`)

// stepAt gives the first of some lines, with those that are indented under it.
func stepAt(lines []string) string {
	end := 1
	for end < len(lines) && indentOf(lines[end]) > indentOf(lines[0]) {
		end++
	}
	return strings.Join(lines[:end], "\n")
}

// tablesCalled lists the base's tables that have one of some bare names. Django puts the name of the migration's app before it.
func (c *comparison) tablesCalled(names []string, file string) (tables []string) {
	app := path.Base(path.Dir(path.Dir(file)))
	for _, name := range names {
		for _, bare := range []string{name, app + "_" + name} {
			for _, table := range append(slices.Clip(c.namesakes()[bare]), catalog.DefaultDatabase+"."+bare) {
				if c.base.graph.Table(table) != nil {
					tables = append(tables, table)
				}
			}
		}
	}
	return tables
}

// oldUsersOf lists the users of a column, unless it had none at the base, as the new name in a rename has not.
func (c *comparison) oldUsersOf(column graph.Node, at Place) []fault {
	wasUsed := slices.ContainsFunc(slices.Concat(c.base.graph.Readers(column.Table), c.base.graph.Writers(column.Table)), func(w graph.Write) bool {
		_, _, uses := columnUse(w, column)
		return uses
	})
	if !wasUsed {
		return nil
	}
	return c.usersOfAltered(column, at)
}
