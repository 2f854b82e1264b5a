package program

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// consider keeps the values that look like SQL, and those in lists and
// dictionaries. Many modules only define queries, for another module to run.
func (r *Reader) consider(values []*pyeval.Value) {
	r.Enter()
	defer r.Leave()
	for _, value := range values {
		r.Env.Spend(1)
		switch last := len(r.candidates) - 1; {
		case r.found.Inheriting():
		case len(value.Items) > 0:
			r.consider(value.Items)
		case last >= 0 && value.Text.Extends(&r.candidates[last]):
			r.candidates[last] = value.Text
		case r.looksLikeSQL(value.Str()):
			r.Env.Spend(len(value.Str()))
			r.candidates = append(r.candidates, value.Text)
		}
	}
}

// looksLikeSQL is host.LooksLikeSQL. A query is handed from function to function, so the answer for one is kept.
func (r *Reader) looksLikeSQL(s string) bool {
	const shortest, longest = 64, 16 << 10 // a longer one is often still growing
	if len(s) < shortest || len(s) > longest {
		return host.LooksLikeSQL(s)
	}
	looks, known := r.looked[s]
	if !known {
		looks = host.LooksLikeSQL(s)
		r.looked[s] = looks
	}
	return looks
}

// dismiss keeps the SQL that goes to an engine of another kind from being analysed as a candidate.
// It still leaves a gap for the known tables that it names.
func (r *Reader) dismiss(call *pyeval.Call, reach host.Reach) {
	for _, arg := range slices.Concat(call.Args, call.Named.Items) {
		if arg.Is(pyeval.String) {
			r.dismissed = append(r.dismissed, arg.Text)
			r.foreignSQL(arg.Text, reach)
		}
	}
}

func (r *Reader) foreignSQL(sql text.Text, reach host.Reach) {
	if host.LooksLikeSQL(sql.S) {
		r.found.Mention(sql, reach, "SQL for an engine that is not read")
	}
}

// addCandidates adds the candidates that are no part of anything else. A later
// one may be an earlier one with its blanks filled in, so the last is tried first.
func (r *Reader) addCandidates() {
	var used []bool
	use := func(t *text.Text) {
		for span := range t.Copied {
			used = append(used, make([]bool, max(0, int(span.End)-len(used)))...)
			for i := span.Start; i < span.End; i++ {
				used[i] = true
			}
		}
	}
	for _, piece := range r.found.Pieces {
		use(&piece.Text)
	}
	for i := range r.dismissed {
		use(&r.dismissed[i])
	}
	var unused []text.Text
	for _, candidate := range slices.Backward(r.candidates) {
		if at := firstWord(&candidate); int(at.Start) >= len(used) || !used[at.Start] {
			use(&candidate)
			unused = append(unused, candidate)
		}
	}
	for _, sql := range slices.Backward(unused) {
		r.guess(sql, false, nil)
	}
}

func firstWord(t *text.Text) source.Span {
	at := int32(len(t.S) - len(strings.TrimLeft(t.S, " \t\n(")))
	return t.Span(at, at)
}
