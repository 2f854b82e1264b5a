package dialect

import "strings"

// Quoting writes names and strings so that an engine reads them back unchanged.
type Quoting struct {
	// NameQuote encloses a name, and is doubled inside it.
	NameQuote string
	// NameEscapes take the place of that doubling, unless they are nil.
	NameEscapes *strings.Replacer
	// Capitals is true if the engine turns a bare name into them.
	Capitals bool
	// Escapes are for the text of a string. They escape a brace where they can,
	// so that no client takes it for the start of a variable or a template.
	Escapes *strings.Replacer
	// ScriptEscapes take their place in a script for a client that splits at
	// semicolons and expands ${...} even within a string. They may be nil.
	ScriptEscapes *strings.Replacer
}

// Standard is the quoting of standard SQL, which SQLite and PostgreSQL follow.
var Standard = Quoting{NameQuote: `"`, Escapes: strings.NewReplacer(`'`, `''`)}

// Name quotes a name. Engines and their versions reserve different words, so every name is quoted.
func (q Quoting) Name(name string) string {
	if q.NameEscapes != nil {
		return q.NameQuote + q.NameEscapes.Replace(name) + q.NameQuote
	}
	return q.NameQuote + strings.ReplaceAll(name, q.NameQuote, q.NameQuote+q.NameQuote) + q.NameQuote
}

// Folded quotes a name that is known only in lower case, as the engine has it if it was written bare.
func (q Quoting) Folded(name string) string {
	if q.Capitals {
		name = strings.ToUpper(name)
	}
	return q.Name(name)
}

// UnquoteName is the inverse of Name.
func (q Quoting) UnquoteName(quoted string) string {
	return strings.ReplaceAll(quoted[1:len(quoted)-1], q.NameQuote+q.NameQuote, q.NameQuote)
}

// Literal quotes a string.
func (q Quoting) Literal(text string) string { return "'" + q.Escapes.Replace(text) + "'" }

// ScriptLiteral quotes a string for a script that the engine's own client will run.
func (q Quoting) ScriptLiteral(text string) string {
	if q.ScriptEscapes == nil {
		return q.Literal(text)
	}
	return "'" + q.ScriptEscapes.Replace(text) + "'"
}
