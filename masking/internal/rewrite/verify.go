package rewrite

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// verify binds the rewritten text, and refuses it unless every protected value is
// behind a mask and every granted read behind its filter. It takes nothing on
// trust from the rewrite but the places of the masks and filters that it wrote.
func (r *rewriter) verify(text sqltext.Text) {
	again := r.Bind(text.SQL, r.Database)
	if faults := screen.Faults(again); faults != nil {
		refuse(r.script.Statements[0].Span, codeCheckFailed, "the rewritten statement fails its check, as it cannot be read back: "+faults[0].Message,
			"a protected table may be named where no subquery can stand, as in CLONE, a trigger or a string")
	}
	if len(again.Statements) != len(r.script.Statements) || again.File.Text != text.SQL {
		failCheck(r.script.Statements[0].Span, "it does not have the same statements")
	}
	guards := make(map[sqltext.Guard]bool, len(text.Guards))
	for _, guard := range text.Guards {
		guards[guard] = true
	}
	made := newMade(again, r.Tables)
	opts := made.options(r.Role)
	opts.Guards = guards
	for i, st := range again.Statements {
		original := r.script.Statements[i]
		if !sameShape(original, st) {
			failCheck(original.Span, "it does not write the same columns")
		}
		followed := taint.Follow(st, opts)
		if leak := leakIn(followed, r.post[i]); leak != "" {
			failCheck(original.Span, leak)
		}
		made.note(st)
	}
}

func failCheck(at rel.Span, why string) {
	refuse(at, codeCheckFailed, "the rewritten statement fails its check, as "+why, "")
}

func sameShape(a, b *rel.Statement) bool {
	return reflect.TypeOf(a.Syntax) == reflect.TypeOf(b.Syntax) && a.Dialect == b.Dialect && slices.EqualFunc(a.Writes, b.Writes, func(x, y *rel.Write) bool {
		return x.Kind == y.Kind && len(x.Columns) == len(y.Columns) && (x.Target == nil) == (y.Target == nil) && (x.Target == nil || x.Target.Name == y.Target.Name)
	})
}

func leakIn(followed *taint.Result, post bool) string {
	written := map[*taint.Source]bool{}
	for _, marks := range followed.Written {
		for _, m := range marks {
			written[m.Source] = true
		}
	}
	for _, read := range followed.Reads {
		if read.Protection.Rows != nil && !read.Filtered {
			return fmt.Sprintf("a read of %s is left without its row filter", read.Table.Name)
		}
		for _, s := range read.Sources {
			if written[s] {
				return sourceName(s) + " would reach the result unmasked"
			} else if s.Seen && !post {
				return sourceName(s) + " would be used before it is masked"
			}
		}
	}
	return ""
}
