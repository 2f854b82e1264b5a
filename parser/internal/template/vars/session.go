package vars

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Session holds the variables of one connection to an engine.
type Session struct {
	// Holes describes the holes in all that the session has expanded.
	Holes text.Holes
	// Passed are the values from the wrapper script.
	Passed map[string]string

	env *Env
	// set holds what SET gave, under "hivevar:name" or "hiveconf:name".
	set map[string]string
	// keys gives the hole that each mark has become.
	keys map[string]string
	// active are the variables being expanded, outermost first.
	active []expanding
	// separate is true if the engine keeps hivevar and hiveconf apart.
	separate bool
	// at is the place of the reference that is being filled in.
	at source.Span
}

// expanding is a variable as it was written, and the SET, if any, that gave its value.
type expanding struct{ name, setKey string }

// NewSession starts a session.
func (e *Env) NewSession() *Session {
	return &Session{env: e, Holes: text.Holes{}, set: map[string]string{}, keys: map[string]string{}}
}

// lookup finds a variable's value, from the strongest source to the weakest.
func (s *Session) lookup(name string) (value, setKey string, ok bool) {
	value, setKey, ok = s.ownValue(name)
	own := value
	if setKey != "" && !HasMark(value) && s.env.Number(value) == nil {
		own = "" // the user's value replaces a name that SET gives
	}
	if given, wins := s.env.Prefer(name, own, s.at); wins {
		return given, "", true
	}
	if ok {
		return value, setKey, true
	}
	if date, ok := rundate.System(name); ok {
		return s.env.Date(name, date), "", true
	}
	value, ok = s.env.givenInAnyCase(name)
	return value, "", ok
}

// ownValue finds the value that SET or the wrapper script has given a variable.
func (s *Session) ownValue(name string) (value, setKey string, ok bool) {
	bare := Bare(name)
	own, other := "hivevar:"+bare, "hiveconf:"+bare
	if name == other {
		own, other = other, own
	}
	if value, ok := s.set[own]; ok {
		return value, own, true
	}
	if value, ok := s.passed(own); ok && s.separate {
		return value, "", true
	}
	// Spark has one namespace where Hive has two. In Hive, SET dt=${dt} copies from one to the other.
	if value, ok := s.set[other]; ok && !slices.ContainsFunc(s.active, func(e expanding) bool { return e.setKey == other && e.name != name }) {
		return value, other, true
	}
	for _, key := range [...]string{own, name, other, bare} {
		if value, ok := s.passed(key); ok {
			return value, "", true
		}
	}
	return "", "", false
}

// passed gives a value from the wrapper. In x=${x}, the second x is the wrapper's own, which it could not fill in.
func (s *Session) passed(key string) (string, bool) {
	value, ok := s.Passed[key]
	name := Bare(key)
	within := ok && slices.ContainsFunc(s.active, func(e expanding) bool { return e.setKey == "" && Bare(e.name) == name })
	if within && strings.Contains(value, "${"+name+"}") {
		return "", false
	}
	return value, ok
}

// resolve gives the value of a reference, with the references in that resolved in turn.
func (s *Session) resolve(ref reference) (string, bool) {
	if ref.date != nil {
		return s.env.Date(ref.name, *ref.date), true
	}
	name := s.fill(ref.name)
	value, setKey, ok := s.lookup(name)
	if !ok && ref.fallback != nil {
		value, ok = *ref.fallback, true
		if either, merged := s.env.Either(name, s.env.Argument(name), s.fill(value)); merged {
			return either, true
		}
	}
	if !ok {
		return "", false
	}
	if slices.ContainsFunc(s.active, func(e expanding) bool { return e.name == name }) {
		panic(Exceeded(fmt.Sprintf("the variable %s refers to itself", Bare(name))))
	}
	if len(s.active) >= MaxNesting {
		panic(Exceeded(fmt.Sprintf("variables refer to variables more than %d levels deep", MaxNesting)))
	}
	s.active = append(s.active, expanding{name, setKey})
	defer func() { s.active = s.active[:len(s.active)-1] }()
	s.env.Spend(len(value) + StepCost)
	return s.fill(value), true
}

// fill replaces the references in a value that have values, and leaves the others as they are.
func (s *Session) fill(value string) string {
	return replaceReferences(value, func(written string, ref reference) string {
		if MarkEnd(written, 0) < 0 {
			if filled, ok := s.resolve(ref); ok {
				return filled
			}
		}
		return written
	})
}

// replaceReferences rewrites the references in a value. Only those with a dollar and a bracket count there.
func replaceReferences(value string, replace func(written string, ref reference) string) string {
	if !strings.Contains(value, "$") {
		return value
	}
	var b strings.Builder
	done := 0
	for at := 0; at < len(value); at++ {
		if value[at] != '$' {
			continue
		}
		if ref, ok := referenceAt(value, at); ok && !ref.weak {
			b.WriteString(value[done:at])
			b.WriteString(replace(value[at:ref.end], ref))
			done, at = ref.end, ref.end-1
		}
	}
	return b.String() + value[done:]
}

// bind carries out "SET key=value".
func (s *Session) bind(assignment string) {
	key, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return
	}
	key = strings.Trim(key, " \t\r\n`")
	namespace := "hiveconf:"
	if prefix, rest, ok := strings.Cut(key, ":"); ok {
		key = strings.TrimSpace(rest)
		if strings.EqualFold(strings.TrimSpace(prefix), "hivevar") {
			namespace = "hivevar:"
		}
	}
	s.set[namespace+key] = s.fill(strings.ReplaceAll(strings.TrimSpace(value), `\;`, ";"))
}

// hole returns the text that stands for a variable in the SQL, and describes it in Holes.
func (s *Session) hole(part ast.TemplatePart) string {
	mark := s.env.Mark(part)
	key, ok := s.keys[mark]
	if !ok {
		part, _ = s.env.Part(mark)
		key = part.Variable
		if _, taken := s.Holes[key]; taken {
			key += "#" + strconv.Itoa(len(s.Holes))
		}
		s.keys[mark], s.Holes[key] = key, part
	}
	return "${" + key + "}"
}

// describe says what a reference without a value stands for.
func (s *Session) describe(written string, ref reference) ast.TemplatePart {
	if part, ok := s.env.Part(written); ok {
		return part
	}
	name := s.env.Show(s.fill(ref.name))
	if bare := Bare(name); strings.HasPrefix(name, "hivevar:") || strings.HasPrefix(name, "hiveconf:") {
		name = bare
	}
	return ast.TemplatePart{Variable: cmp.Or(name, "0")}
}
