package tagging

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
)

// tagRow is one row of a file under tag_files. field gives the text of the first of some fields that the row has.
type tagRow struct {
	line  int
	field func(names ...string) string
}

// The names that a file may have for each fact.
var (
	tagFields      = []string{"tag", "tags", "label", "标签"}
	nameFields     = []string{"name", "full_name"}
	databaseFields = []string{"database", "db", "schema", "table_schema", "db_name", "database_name", "databasename", "库名"}
	tableFields    = []string{"table", "table_name", "tbl_name", "表名"}
	columnFields   = []string{"column", "column_name", "col_name", "field", "字段", "字段名"}
)

// readTagFile gives the declarations of one file. shown is its name in messages.
func readTagFile(project fs.FS, file config.TagFile, shown string) (list []Declaration, err error) {
	content, err := readProjectFile(project, file.File)
	if err != nil {
		return nil, fmt.Errorf("tag_files: cannot read %s: %w", shown, err)
	}
	classifiers := tagFields
	if file.Field != "" {
		classifiers = []string{file.Field}
	}
	rows := csvRows(shown, content, classifiers)
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(path.Ext(file.File))) {
		rows = jsonRows(shown, content, classifiers[0])
	}
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		for _, tag := range tagsOf(file, row.field(classifiers...)) {
			pattern, err := row.pattern()
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", shown, row.line, err)
			}
			list = append(list, Declaration{Tag: tag, Pattern: pattern, At: source.Diagnostic{File: shown, Line: row.line, Column: 1}})
		}
	}
	return list, nil
}

func readProjectFile(project fs.FS, name string) ([]byte, error) {
	if clean := path.Clean(filepath.ToSlash(name)); fs.ValidPath(clean) {
		return fs.ReadFile(project, clean)
	}
	if filepath.IsAbs(name) {
		return os.ReadFile(name)
	}
	return nil, errors.New("a relative path must lie within the project")
}

// tagsOf gives the tags that the text of a row's classifying field stands for.
func tagsOf(file config.TagFile, text string) []string {
	if file.Values == nil {
		return splitTags(text)
	}
	var tags []string
	for _, found := range append(splitTags(text), text) {
		if slices.ContainsFunc(file.Values, func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), found) }) {
			tags = append(tags, cmp.Or(file.Tag, strings.ToLower(found)))
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (r tagRow) pattern() (glob.Column, error) {
	table, column := r.field(tableFields...), r.field(columnFields...)
	parts := slices.DeleteFunc([]string{r.field(databaseFields...), table, column}, func(s string) bool { return s == "" })
	written, isTable := strings.Join(parts, "."), column == ""
	if whole := r.field(nameFields...); whole != "" && table+column == "" {
		written, isTable = whole, strings.Count(whole, ".") < 2 && !strings.Contains(whole, ":$")
	}
	if key := r.field("key", "path"); key != "" {
		written += ":$." + strings.TrimLeft(key, "$.")
	}
	if isTable && written != "" {
		return glob.Column{Table: strings.ToLower(written)}, nil
	}
	return glob.ParseColumn(written)
}

func csvRows(name string, content []byte, classifiers []string) iter.Seq2[tagRow, error] {
	return func(yield func(tagRow, error) bool) {
		table, err := csvfile.Parse(name, content)
		if err == nil && (table.Column(classifiers...) < 0 || table.Column(slices.Concat(nameFields, tableFields, columnFields)...) < 0) {
			err = fmt.Errorf(`%s: the header needs a column %q, and either "name" or "table" and "column"`, name, classifiers[0])
		}
		if err != nil {
			yield(tagRow{}, err)
			return
		}
		positions := map[string]int{}
		for row, err := range table.Rows() {
			field := func(names ...string) string {
				if _, known := positions[names[0]]; !known {
					positions[names[0]] = table.Column(names...)
				}
				return row.Text(positions[names[0]])
			}
			if !yield(tagRow{line: row.Line, field: field}, err) {
				return
			}
		}
	}
}
