package pyeval

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// IsUnknown reports whether nothing is known of a value.
func (e *Evaluator) IsUnknown(v *Value) bool { return v.Is(Unknown) || e.Env.IsUnknown(v.Str()) }

var fromOutside = strings.Fields("argv environ getenv args opts options conf kwargs context getResolvedOptions")

// isOutside reports whether a value is one of a program's arguments, by which it may be told its run date.
func (v *Value) isOutside() bool {
	return !v.isTriggered() && (v.Outside || v.Is(Unknown) && hasWord(v.Name, fromOutside))
}

// isTriggered reports whether a value is set by whoever triggers a DAG. That run keeps its own date, so the value may be any other.
func (v *Value) isTriggered() bool { return hasWord(v.Name, fromTrigger) }

var fromTrigger = []string{"dag_run", "params"}

func hasWord(s string, words []string) bool {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < utf8.RuneSelf && !lex.IsWordByte(byte(r)) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

// either gives one value that stands for both an unknown one and another, or reports false.
func (e *Evaluator) either(name string, unknown, other *Value) (*Value, bool) {
	switch other.Kind {
	case None, Bool, Condition:
		return unknown, true
	case Hosted:
		return other, false
	case String, Int, Date:
	default:
		return other, e.Env.HasCallers && unknown.isOutside() && unknown.Rows == nil
	}
	written := e.Render(other, other.Text.Whole())
	either, ok := e.Env.Either(name, e.Render(unknown, written.Whole()).S, written.S)
	if ok && vars.HasMark(either) {
		e.noteRows(either, e.RowsOf(unknown))
	}
	if either == written.S {
		return other, ok
	}
	return NewString(text.At(either, written.Whole())), ok
}

// OrDefault gives a value that is not known, or else its fallback, which may be nil.
func (e *Evaluator) OrDefault(unknown, fallback *Value) *Value {
	if fallback == nil {
		return unknown
	}
	if either, ok := e.either(e.Assigning, unknown, fallback); ok {
		return either
	}
	if e.Decide("default of " + unknown.Name + unknown.Str()) {
		return fallback
	}
	return unknown
}

// Updated gives a dictionary with the entries of another. If those are not known, any entry may have been replaced.
func (e *Evaluator) Updated(dict, more *Value) *Value {
	result := &Value{Kind: Dict, Name: dict.Name, Keys: dict.Keys, Items: dict.Items, Rows: dict.Rows}
	if !more.Is(Dict) || more.Name != "" {
		rows := e.UnlistedRows(more)
		result.Name, result.Items = cmp.Or(more.Name, "more"), slices.Clone(dict.Items)
		for i, item := range dict.Items {
			unknown := &Value{Name: dict.Keys[i], Rows: rows}
			if either, ok := e.either(dict.Keys[i], unknown, item); ok {
				result.Items[i] = either
			} else if e.Scope.MayBound(item) {
				result.Items[i] = unknown
			}
		}
	}
	if more.Is(Dict) {
		return result.With(more)
	}
	result.Rows = e.RowsOf(&Value{Rows: dict.Rows}, more)
	return result
}

// UnlistedRows gives the rows that an entry may have come from, if a dictionary is not known to have its key.
// After zones = dict(cities.collect()), those of zones["Paris"] are the cities.
func (e *Evaluator) UnlistedRows(dict *Value) []Data {
	switch {
	case !dict.Is(Dict):
		return e.RowsOf(dict)
	case !e.HasRows || dict.Name == "":
		return nil
	}
	unlisted := &Value{Rows: dict.Rows}
	for i, item := range dict.Items {
		if item.Has(Many) || vars.HasMark(dict.Keys[i]) {
			unlisted.Keys, unlisted.Items = append(unlisted.Keys, dict.Keys[i]), append(unlisted.Items, item)
		}
	}
	return e.RowsOf(unlisted)
}

// Restrict limits the dates in a value to the run dates on which the script gets to where it now is.
func (e *Evaluator) Restrict(v *Value) *Value {
	switch v.Kind {
	case Date:
		if d := e.Env.RestrictDate(v.Date()); d != v.Date() {
			return &Value{Kind: Date, Name: v.Name, Int: v.Int, date: &d}
		}
	case String:
		if t := e.Env.Restrict(v.Text); t.S != v.Text.S {
			return NewString(t)
		}
	}
	return v
}

// Test says when a value counts as true.
func (e *Evaluator) Test(v *Value) rundate.Test {
	switch v.Kind {
	case Unknown, Never:
		return rundate.Undecided
	case Hosted:
		if _, isData := v.Object.(Data); isData {
			return rundate.Decided(true)
		}
		if truth := v.Object.Method((&Call{}).Send(v, "__bool__")); truth != nil {
			return e.Test(truth)
		}
	case Condition:
		return *v.Test
	case String:
		part, marked := e.Env.Part(v.Text.S)
		switch {
		case v.Has(Numeric):
			return rundate.Decided(strings.Trim(v.Text.S, "-0.") != "")
		case !marked:
			// A value from the command line is always text.
			return rundate.Decided(v.Text.S != "" && !strings.EqualFold(v.Text.S, "false"))
		case part.RunDate == nil:
			return rundate.Undecided
		case part.RunDate.Pattern == "":
			return rundate.Compare("<>", e.number(v), datefilter.Int(0))
		}
	case None, Bool, Int:
		return rundate.Decided(v.Int != 0)
	case List, Dict:
		isSure := slices.ContainsFunc(v.Items, func(item *Value) bool { return !item.Has(Many) })
		if !isSure && (v.Name != "" || len(v.Items) > 0) {
			return rundate.Undecided
		}
		return rundate.Decided(isSure)
	}
	return rundate.Decided(true)
}

// Truth says whether a value counts as true, if that is the same on every run.
func (e *Evaluator) Truth(v *Value) (truth, known bool) { return e.Test(v).Truth() }

// tested makes the value of a test.
func tested(t rundate.Test, c Site) *Value {
	if truth, known := t.Truth(); known {
		return NewBool(truth)
	}
	if t == rundate.Undecided {
		return unknown(c)
	}
	return &Value{Kind: Condition, Test: &t, Name: c.String()}
}

// number gives the term of a whole number, or nil.
func (e *Evaluator) number(v *Value) *rundate.Term {
	if n, ok := v.AsInt(); ok {
		return datefilter.Int(n)
	}
	return e.Env.Number(v.Str())
}

// numberValue is the reverse of number.
func (e *Evaluator) numberValue(n *rundate.Term, c Site) *Value {
	if n == nil {
		return unknown(c)
	}
	if fixed, ok := rundate.Constant(n); ok {
		return NewInt(fixed)
	}
	return NewString(text.At(e.Env.NumberText(c.String(), n), c.Span()))
}

// mostRows is the number of Data that RowsOf keeps apart.
const mostRows = 24

// RowsOf lists the Data that some values are, hold, or may have been worked out from.
func (e *Evaluator) RowsOf(values ...*Value) (rows []Data) {
	if !e.HasRows {
		return nil
	}
	add := func(more ...Data) {
		for _, data := range more {
			if !slices.Contains(rows, data) {
				rows = append(rows, data)
			}
		}
	}
	for _, v := range values {
		if v == nil {
			continue
		}
		add(v.Rows...)
		if data, isData := As[Data](v); isData {
			add(data)
		}
		if carrier, carries := As[Carrier](v); carries {
			add(carrier.Carried()...)
		}
		if len(v.Items) > 0 {
			e.Enter()
			add(e.RowsOf(v.Items...)...)
			e.Leave()
		}
		if e.markRows != nil {
			add(e.rowsOfMarks(v.Str())...)
			for _, key := range v.Keys {
				add(e.rowsOfMarks(key)...)
			}
		}
	}
	if len(rows) <= mostRows {
		return rows
	}
	all := rows[0]
	for _, data := range rows[1:] {
		all = all.Or(data, true)
	}
	return []Data{all}
}

func (e *Evaluator) rowsOfMarks(s string) (rows []Data) {
	for _, mark := range vars.MarksIn(s) {
		rows = append(rows, e.markRows[mark]...)
	}
	return rows
}

func (e *Evaluator) noteRows(mark string, rows []Data) {
	if rows == nil {
		return
	}
	if e.markRows == nil {
		e.markRows = map[string][]Data{}
	}
	e.markRows[mark] = e.RowsOf(&Value{Rows: e.markRows[mark]}, &Value{Rows: rows})
}

// Apart runs work that has a process of its own. The rows that it ties to the names of unknown values do not outlast it.
func (e *Evaluator) Apart(work func()) {
	outer := e.markRows
	e.markRows = maps.Clone(outer)
	defer func() { e.markRows = outer }()
	work()
}

// unknownFrom is the result of an expression that is not known, and may have been worked out from some values.
func (e *Evaluator) unknownFrom(c Site, inputs ...*Value) *Value {
	return &Value{Name: c.text, Rows: e.RowsOf(inputs...)}
}
