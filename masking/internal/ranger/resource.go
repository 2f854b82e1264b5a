package ranger

import "strings"

var globEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`)

// patterns gives a resource's values as globs. A macro could be anything, so if restricts is false it is left out.
func (m *importer) patterns(p *rangerPolicy, values []string, restricts bool) (globs []string) {
	for _, value := range values {
		if isMacro(value) {
			m.note(p.Name, value+" depends on who asks; nothing is granted on it, and what is hidden there is hidden everywhere")
			value = "*"
			if !restricts {
				continue
			}
		}
		globs = append(globs, globEscapes.Replace(strings.ToLower(strings.TrimSpace(value))))
	}
	return globs
}

func cross(databases, tables []string) (names []string) {
	for _, database := range databases {
		for _, table := range tables {
			names = append(names, database+"."+table)
		}
	}
	return names
}

const exclusionsHold = "its exclusions cannot be expressed, so it holds for the excluded names too"

// tables gives globs for the tables of a policy, and for those that it leaves out.
func (m *importer) tables(p *rangerPolicy, restricts bool) (included, excluded []string) {
	split := func(r resource) (in, out []string) {
		if r.Excludes {
			return []string{"*"}, m.patterns(p, r.Values, true)
		}
		return m.patterns(p, r.Values, restricts), nil
	}
	databases, otherDatabases := split(p.Resources["database"])
	tables, otherTables := split(p.Resources["table"])
	included, excluded = cross(databases, tables), append(cross(otherDatabases, []string{"*"}), cross(databases, otherTables)...)
	if restricts && excluded != nil {
		m.note(p.Name, exclusionsHold)
	}
	return included, excluded
}
