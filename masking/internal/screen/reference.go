package screen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// This file finds what a definition has the engine read. Whether a row can be added under a foreign key tells whether its parent holds the value.

const namePart = "(?:[\\w\\pL$]+|(?:`[^`]*`)+|(?:\"[^\"]*\")+)"

var (
	// quotedOrComment matches what every dialect reads in one way or, in its group, the start of what they may not.
	quotedOrComment = dialect.NewPattern("'[^'\\\\]*'|\"[^\"\\\\]*\"|`[^`]*`|--[ \\t][^\\r\\n]*|/\\*\\s[^*/]*\\*/|(['\"`#$]|--|/\\*)")
	referencesWord  = dialect.NewPattern(`(?i)([(,]\s*)?references\b`)
	endsInWord      = dialect.NewPattern(`[\pL_]$`)
	parentKey       = dialect.NewPattern(`^\s*(` + namePart + `(?:\s*\.\s*` + namePart + `)*)\s*(?:\((\s*` + namePart + `(?:\s*,\s*` + namePart + `)*)\s*\)|[\w,)]|$)`)
)

// Referenced binds, for each foreign key that a statement defines, a query of the columns that it refers to.
// It returns false if one of them cannot be read.
func Referenced(file *source.File, st *rel.Statement, bind Binder) (queries []*rel.Script, ok bool) {
	child, at, defines := definedTable(st)
	if !defines {
		return nil, true
	}
	database := st.Namespace.String()
	rules := dialect.Of(st.Dialect).Binding
	if rules.ParentsBesideChild {
		database = cmp.Or(child.Database, database)
	}
	written := file.Slice(at)
	text := blanked(written, "'-/")
	for _, word := range referencesWord().FindAllStringSubmatchIndex(blanked(written, "'-/\"`"), -1) {
		isColumnName := word[2] >= 0 && !strings.Contains(text, "#") && !strings.Contains(text, "--") // or the comma may end a comment
		if isColumnName || word[2] < 0 && endsInWord.Matches(text[:word[0]]) {
			continue
		}
		key := parentKey().FindStringSubmatch(text[word[1]:])
		if key == nil {
			return nil, false
		}
		parent := FirstTable(bind("SELECT 1 FROM "+key[1], database))
		_, creates := st.Syntax.(*ast.CreateTable)
		if creates && parent.Name == FirstTable(bind("SELECT 1 FROM "+file.Slice(child.Span), st.Namespace.String())).Name {
			continue
		}
		columns := key[2]
		if columns == "" && !rules.LooseParentKeys { // MariaDB takes the names of the child's columns, and the others the primary key
			columns = quotedList(slices.Concat(parent.Keys...), st.Dialect)
		}
		queries = append(queries, bind("SELECT "+cmp.Or(columns, "*")+" FROM "+key[1], database))
	}
	return queries, true
}

var nameAndParenthesis = dialect.NewPattern(`(` + namePart + `(?:\s*\.\s*` + namePart + `)*)\s*\(`)

// Embedded binds a call of each routine that a definition names outside any query, as a CHECK or an index may. The engine runs those on its own.
func Embedded(file *source.File, st *rel.Statement, bind Binder) (calls []*rel.Script) {
	_, at, defines := definedTable(st)
	inert, isInert := st.Syntax.(*ast.Inert)
	if !defines && (!isInert || inert.Verb != "create" && inert.Verb != "alter") {
		return nil
	}
	seen := map[string]bool{}
	for _, match := range nameAndParenthesis().FindAllStringSubmatch(blanked(file.Slice(at), "'-/"), -1) {
		if seen[match[1]] {
			continue
		}
		seen[match[1]] = true
		call := bind("SELECT "+match[1]+"()", st.Namespace.String())
		if len(call.Statements) == 1 && call.Statements[0].CallsRoutines {
			calls = append(calls, call)
		}
	}
	return calls
}

// definedTable gives the table that a statement creates or alters, and the text that may hold its constraints.
func definedTable(st *rel.Statement) (name ast.TableName, at rel.Span, ok bool) {
	at = st.Span
	switch syntax := st.Syntax.(type) {
	case *ast.CreateTable:
		if syntax.Query != nil {
			at.End = max(at.Start, syntax.Query.Start)
		}
		return syntax.Name, at, true
	case *ast.AlterTable:
		return syntax.Name, at, true
	case *ast.Inert:
		if syntax.Verb == "alter" && len(syntax.Tables) > 0 {
			return syntax.Tables[0], at, true
		}
	}
	return name, at, false
}

// AlteredTable gives the table of an ALTER, and false for any other statement.
func AlteredTable(st *rel.Statement) (ast.TableName, bool) {
	_, creates := st.Syntax.(*ast.CreateTable)
	name, _, ok := definedTable(st)
	return name, ok && !creates
}

// blanked puts spaces in place of the strings, names and comments that start with one of some characters.
// It stops where dialects may differ, so that it hides nothing that an engine would run.
func blanked(text, starts string) string {
	out := []byte(text)
	for _, at := range quotedOrComment().FindAllStringSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			break
		}
		if strings.IndexByte(starts, text[at[0]]) >= 0 {
			filler := " "
			if text[at[0]] == '"' || text[at[0]] == '`' {
				filler = "?"
			}
			copy(out[at[0]:], strings.Repeat(filler, at[1]-at[0]))
		}
	}
	return string(out)
}

func quotedList(columns []string, in ast.Dialect) string {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = dialect.Of(in).Quoting.Name(column)
	}
	return strings.Join(quoted, ", ")
}
