package tagging

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
)

// Declaration puts a tag on the columns that match a pattern or, if the pattern's Name is "", on the tables.
type Declaration struct {
	Tag     string
	Pattern glob.Column
	// At is the place where it is written.
	At source.Diagnostic
	// Gap is set if nobody wrote it, and says what it is inferred from.
	Gap string
}

func (d Declaration) String() string {
	return graph.Node{Table: d.Pattern.Table, Column: d.Pattern.Name, Path: d.Pattern.Path}.String()
}

// Declared lists the declarations of the configuration, of its `tag_files` and of its roots.
func Declared(c *config.Config, project fs.FS) ([]Declaration, error) {
	list, err := declaredIn(config.Root{Files: project, Config: c})
	for _, root := range c.OpenedRoots() {
		more, rootErr := declaredIn(root)
		list, err = append(list, more...), cmp.Or(err, rootErr)
	}
	return list, err
}

func declaredIn(root config.Root) ([]Declaration, error) {
	c := root.Config
	var list []Declaration
	for _, name := range slices.Sorted(maps.Keys(c.Tags)) {
		for _, pattern := range c.Tags[name].Columns {
			column, err := glob.ParseColumn(pattern)
			if err != nil {
				return nil, configError(c, err, name, pattern)
			}
			list = append(list, Declaration{Tag: name, Pattern: column, At: c.Locate(source.Diagnostic{}, "tags", name, pattern)})
		}
		for _, pattern := range c.Tags[name].Tables {
			list = append(list, Declaration{Tag: name, Pattern: glob.Column{Table: strings.ToLower(pattern)}, At: c.Locate(source.Diagnostic{}, "tags", name, pattern)})
		}
	}
	for _, file := range c.TagFiles {
		more, err := readTagFile(root.Files, file, path.Join(root.Path, file.File))
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	return list, nil
}

func splitTags(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;| \t'\"，；", r) })
}

var tagInComment = dialect.NewPattern(`@tag\(([^()]*)\)`)

// Commented lists the tags in the comments of tables, columns and struct fields.
func Commented(g *graph.Graph) (list []Declaration) {
	for _, name := range g.Listed(facts.Annotated) {
		table := g.Lookup(name)
		if table == nil {
			continue
		}
		add := func(comment, column string, key keypath.Path, line int) {
			for _, match := range tagInComment().FindAllStringSubmatch(comment, -1) {
				for _, tag := range splitTags(match[1]) {
					list = append(list, Declaration{Tag: tag, Pattern: glob.Column{Table: name, Name: column, Path: key}, At: source.Diagnostic{File: table.File, Line: line, Column: 1}})
				}
			}
		}
		add(table.Comment, "", "", table.Line)
		for _, c := range table.Columns {
			line := max(int(c.Line), table.Line)
			add(c.Comment, c.Name, "", line)
			eachField(c.Type, "", func(key keypath.Path, f ast.TypeField) { add(f.Comment, c.Name, key, line) })
		}
	}
	return list
}

// eachField visits the struct fields within a type, at any depth.
func eachField(of *ast.Type, above keypath.Path, visit func(keypath.Path, ast.TypeField)) {
	if of.Is("struct") {
		for _, f := range of.Fields {
			visit(above+keypath.Key(f.Name), f)
			eachField(f.Type, above+keypath.Key(f.Name), visit)
		}
	} else if of.Complex() {
		eachField(of.Element, above+keypath.Any, visit)
	}
}
