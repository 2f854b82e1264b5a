package screen

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// A Jinja tag is trusted as far as a plain variable is, if it cannot make a quote or a comment.
// That holds if its strings have none, and it calls only functions that are known to add none.
// Nor may it hide SQL from us that an engine would run if it got the text unrendered.
var (
	wholeTag = dialect.NewPattern(`^(?s:\{#.*?#\}|\{\{-?(.*?)-?\}\}|\{%-?\s*(\w+)(.*?)-?%\})`)
	// harmless matches an expression of names, numbers, the operators that cannot format, and strings that are a word or a date format.
	harmless      = dialect.NewPattern(`^(?:[\w\s.,=!<>|()\[\]:+*~-]|'` + plainString + `'|"` + plainString + `")*$`)
	calledName    = dialect.NewPattern(`\|\s*(\w+)|([\w\])]+)\s*\(`)
	listLiteral   = dialect.NewPattern(`(?:^|[^\w\])\s]|\b(?:if|else|or|and))\s*(?:\[|\([^()]*,)`)
	countedLoop   = dialect.NewPattern(`^\s*\w+\s+in\s+(?:\[[^\[\]]*\]|range\([\d, -]+\))\s*$`)
	harmlessCalls = strings.Fields(`ds_add ds_format strftime strptime isoformat timedelta relativedelta now today date weekday isoweekday add subtract
		start_of end_of in_timezone replace ds ds_nodash ts ts_nodash int lower upper trim default d get xcom_pull var ref source range and or not in if else`)
)

const plainString = `(?:\w+(?:[-./:]\w+)*|(?:%-?[a-zA-Z](?:[-/:_. T]|\d)?\d*)+|[-/_:]|)`

// mostConditions is how many conditions a template may have, for the parser to read it in every combination of their branches.
const mostConditions = 4

// templates refuses the first tag that may render to other SQL than was analysed.
func (s *screener) templates() {
	if !strings.Contains(s.file.Text, "{") {
		return
	}
	var t templateScan
	for at := 0; at < len(s.file.Text); {
		length, ok := t.next(s.file.Text[at:])
		if !ok {
			s.fault(source.Span{Start: int32(at), End: int32(at + 1)}, CodeUnverifiable, "a template may render to other SQL than was analysed; render it first", "")
			return
		}
		at += length
	}
}

// templateScan goes through SQL with tags in it.
type templateScan struct {
	// closer ends the string or the comment of SQL that is open, or is "".
	closer string
	// conditions counts those so far, and blocks the open ifs and loops.
	conditions, blocks int
}

var closers = map[string]string{"'": "'", `"`: `"`, "`": "`", "--": "\n", "#": "\n", "/*": "*/"}

// next passes over a tag or a character, and reports whether it is safe.
func (t *templateScan) next(rest string) (length int, ok bool) {
	two := rest[:min(2, len(rest))]
	switch {
	case two == "{{" || two == "{%" || two == "{#":
		return t.tag(rest)
	case t.closer != "" && rest[0] == '\\' && !strings.HasPrefix(rest[1:], "{") && t.closer != "\n" && t.closer != "*/":
		return len(two), true
	case t.closer != "" && strings.HasPrefix(rest, t.closer):
		length, t.closer = len(t.closer), ""
		return length, true
	case t.closer == "" && closers[two] != "":
		t.closer = closers[two]
		return len(two), true
	case t.closer == "":
		t.closer = closers[rest[:1]]
	}
	return 1, rest[0] != ';' || t.blocks == 0
}

func (t *templateScan) tag(rest string) (length int, ok bool) {
	m := wholeTag().FindStringSubmatch(rest)
	if m == nil {
		return 0, false
	}
	keyword, code := m[2], m[1]+m[3]
	t.conditions += strings.Count(" "+keyword+" "+code, " if ") + strings.Count(keyword, "elif")
	switch keyword {
	case "if", "for":
		t.blocks++
	case "endif", "endfor":
		t.blocks--
	}
	// Outside strings and comments, an unrendered tag makes its statement fail.
	mayHide := rest[1] != '{' && t.closer != "" || strings.Contains(m[0], ";")
	return len(m[0]), !mayHide && t.conditions <= mostConditions && isTrusted(keyword, code)
}

// isTrusted takes a tag's keyword, which is "" for an output or a comment, and the rest of it.
func isTrusted(keyword, code string) bool {
	switch keyword {
	case "", "if", "elif", "else", "endif", "endfor":
	case "set":
		if !strings.Contains(code, "=") {
			return false
		}
	case "for":
		if !countedLoop.Matches(code) {
			return false
		}
	default:
		return false
	}
	// A list that is written out has quotes around its strings.
	writesList := (keyword == "" || keyword == "set") && listLiteral.Matches(code)
	return harmless.Matches(code) && !writesList && !slices.ContainsFunc(calledName().FindAllStringSubmatch(code, -1), func(m []string) bool {
		return !slices.Contains(harmlessCalls, m[1]+m[2])
	})
}
