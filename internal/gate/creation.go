package gate

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
)

// creation is a CREATE whose table is not known.
type creation struct {
	// reason says that it may make a table.
	reason string
	// isNew is true if the change adds or edits it.
	isNew bool
	// head is its text up to the columns or the query.
	head string
}

// unseenCreation tells of a CREATE whose table is not known, and that a lost definition may have moved to. It gives "" for none.
// An old one counts only with a sign that it is meant for this table, or one helper that creates tables would excuse every loss.
func (c *comparison) unseenCreation(table string) string {
	if catalog.Unresolved(bareName(table)) {
		return "its name holds a variable, so other files may create the tables that it stands for"
	}
	if file := c.ownMaker(table); file != "" {
		return file + " used to create it for itself, so it may well exist"
	}
	if file := c.successorOf(table); file != "" {
		return file + " may be run for it"
	}
	if c.losesOnlyDDL(table) && c.keepsDDLElsewhere() {
		return "most tables here have no DDL, so this one may well exist without it"
	}
	name := bareName(table)
	for _, made := range c.creationsOf(table) {
		if made.isNew || hasWord(made.head, name) {
			return made.reason
		}
		if settings := c.settingsNaming(name); settings != "" {
			return made.reason + ", since " + settings + " names it"
		}
	}
	return ""
}

// losesOnlyDDL reports whether a table had its columns written out in a file that is put away, and has not lost its last writer with it.
func (c *comparison) losesOnlyDDL(table string) bool {
	was := c.base.graph.Lookup(table)
	if was == nil || was.Kind != catalog.Declared || was.View != nil {
		return false
	}
	file := cmp.Or(c.renamedTo[was.File], was.File)
	return (!c.head.has(file) || textfile.CopySuffix(file) != "") && (c.head.isFilled(table) || !c.base.isFilled(table))
}

// findDDLElsewhere reports whether the base used many tables without DDL, and more than with it. Its files then do not decide which tables exist.
func (c *comparison) findDDLElsewhere() bool {
	const many = 20
	with, without := 0, 0
	for _, name := range c.base.graph.TableNames() {
		switch {
		case catalog.IsPath(name), catalog.Unresolved(name), catalog.IsConsumer(name):
		case c.base.graph.Lookup(name) == nil:
			without++
		default:
			with++
		}
	}
	return without >= many && without > with
}

// ownMaker finds a job that made sure of a table at each run, where that or another job goes on to fill it. It gives "" for none.
func (c *comparison) ownMaker(table string) string {
	was := c.base.graph.Lookup(table)
	if was == nil || was.View != nil {
		return ""
	}
	if canRunAgain := c.base.outline(was.File).declares[table].replaces || ifNotExists.MatchString(c.base.text(was.File)); !canRunAgain {
		return ""
	}
	wasJob := slices.Contains(c.base.graph.Mentioning(table, facts.Writes), was.File) || c.base.outline(was.File).attaches[table]
	if !wasJob || !c.head.isFilled(table) {
		return ""
	}
	return cmp.Or(c.renamedTo[was.File], was.File)
}

var ifNotExists = regexp.MustCompile(`(?i)\btable\s+if\s+not\s+exists\b`)

func (c *comparison) creationsOf(table string) (list []creation) {
	g := c.head.graph
	for _, touch := range slices.Concat(g.UnanalysedOn(table), g.OnAnyTable()) {
		if touch.Unanalysed == nil {
			continue
		}
		text := strings.ToLower(c.head.texts.Get(touch.File).Slice(touch.Unanalysed.Span))
		if !hasWord(text, "create") {
			continue
		}
		at, edited := placeOf(touch.File, touch.Unanalysed.Place), false
		if c.isChanged(touch.File) {
			_, edited = c.onChange(at)
		}
		head, _, _ := strings.Cut(text, "(")
		head, _, _ = strings.Cut(head, "select")
		if edited || touch.AnyTable() || catalog.Unresolved(touch.Name) || hasWord(head, bareName(table)) {
			list = append(list, creation{reason: fmt.Sprintf("the statement at %s may create it", at), isNew: edited, head: head})
		}
	}
	for _, name := range g.Unresolved() {
		if !catalog.CouldBeAnything(name) && !slices.Contains(g.NamesFor(table), name) {
			continue
		}
		for _, file := range g.Mentioning(name, facts.Declares) {
			if c.head.outline(file).declares[name].defined {
				isNew := c.isChanged(file) && !c.base.outline(c.baseName(file)).declares[name].defined
				list = append(list, creation{reason: fmt.Sprintf("%s may create it, as %s", file, name), isNew: isNew, head: name})
			}
		}
	}
	return list
}

var settingsExtensions = []string{".json", ".yaml", ".yml", ".toml", ".ini", ".conf", ".properties"}

// settingsNaming gives a file of settings that has a word, or "". A program may loop over the tables in one.
func (c *comparison) settingsNaming(word string) string {
	for _, file := range c.settingsFiles() {
		if c.head.words.Get(file)[word] {
			return file
		}
	}
	return ""
}

func (c *comparison) findSettingsFiles() []string {
	const largest = 1 << 20 // a larger one is data
	return slices.DeleteFunc(slices.Clone(c.headFiles()), func(name string) bool {
		if !slices.Contains(settingsExtensions, strings.ToLower(path.Ext(name))) || path.Base(name) == config.FileName {
			return true
		}
		info, err := fs.Stat(c.head.files, name)
		return err != nil || info.Size() > largest
	})
}
