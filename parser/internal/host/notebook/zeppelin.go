package notebook

import (
	"path"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func isZeppelin(name, content string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".zpln" || extension == ".json" && strings.Contains(content, `"paragraphs"`) && zeppelinParagraph.Matches(content)
}

var (
	zeppelinParagraph = dialect.NewPattern(`"text"\s*:\s*"(?:\s|\\n)*%\w`)
	interpreter       = dialect.NewPattern(`^\s*%([\w.-]+)(?:\(([^)]*)\))?`)
	// form is a field of a dynamic form: ${name=default} or ${name=default,a|b}.
	form = dialect.NewPattern(`\$\{(?:\w+:)?([\w ]+)(?:\([^)]*\))?=([^,}]*)[^}]*\}`)
)

func (r *reader) readZeppelin(file text.Text) {
	root, fault := jsontext.Parse("the notebook", &file, 0, len(file.S))
	if fault != nil {
		r.found.Fault(*fault)
		return
	}
	for _, paragraph := range root.Get("paragraphs").Items() {
		code, name := paragraph.Get("text").Text(), root.Get("defaultInterpreterGroup").Scalar()
		if m := interpreter().FindStringSubmatch(code.S); m != nil {
			code, name = code.Slice(len(m[0]), len(code.S)), m[1]
			if name == "jdbc" && m[2] != "" && !strings.Contains(m[2], "=") {
				name += "(" + m[2] + ")"
			}
		}
		in := languageOf(name)
		if in == sqlCode {
			code = r.withForms(code)
		}
		r.code(code, in, name)
	}
}

// withForms makes each field of a form a variable, of which its default is an example.
func (r *reader) withForms(sql text.Text) text.Text {
	for _, m := range form().FindAllStringSubmatch(sql.S, -1) {
		sql = sql.Replace(m[0], text.Text{S: r.found.Env.Example(m[1], m[2])}, 1)
	}
	return sql
}
