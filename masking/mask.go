package masking

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/rewrite"
	"github.com/bloodline-sql/bloodline/parser"
)

// Timing says where in a statement the masks go.
type Timing string

// The timings. The default is Pre.
const (
	// Pre masks each read of a table, so that all of the statement sees masked values.
	Pre Timing = "pre"
	// Post computes on raw values and masks the outputs. A filter can then give a value away.
	Post Timing = "post"
)

// Rewrite is SQL that a role may run, or the refusal to give any.
type Rewrite struct {
	// Refused is true if the SQL must not run. Reason then says why, and SQL is "".
	Refused bool   `json:"refused"`
	Reason  string `json:"reason,omitempty"`
	// SQL is the text that was given, byte for byte, if there are no Changes.
	SQL     string   `json:"sql,omitempty"`
	Changes []Change `json:"changes"`
	// Diagnostics have the places of the warnings, and of the errors behind a refusal.
	Diagnostics []parser.Diagnostic `json:"diagnostics"`
}

// Change is one thing that a rewrite did, at a line of the SQL that was given.
type Change struct {
	Line int `json:"line"`
	// Kind is "mask", "row_filter", or "inline" for a view that was replaced by its query.
	Kind string `json:"kind"`
	// Name is the protected column or key, or else the table or view.
	Name string `json:"name"`
	// Output is the result column that was masked, with Post.
	Output string `json:"output,omitempty"`
	Method string `json:"method,omitempty"`
	Reason string `json:"reason"`
}

// Mask rewrites SQL, of one statement or several, so that the request's role
// cannot see protected values. It does not check grants: Permissions does.
func (p *Policy) Mask(sql string, r Request) *Rewrite {
	role, diagnostics := p.admit(r)
	if r.Timing != "" && r.Timing != Pre && r.Timing != Post {
		diagnostics = append(diagnostics, r.remark(source.Error, codeRequest, fmt.Sprintf("there is no timing %q; choose pre or post", r.Timing), ""))
	}
	if role != nil {
		diagnostics = append(diagnostics, p.trust(role, r)...)
	}
	if role != nil && r.Strict {
		diagnostics = append(diagnostics, p.idleMasks(role, r)...)
	}
	result := &Rewrite{}
	if !source.HasError(diagnostics) {
		result = p.rewrite(sql, role, r)
	}
	return result.concluded(diagnostics)
}

func (p *Policy) rewrite(sql string, role *policy.Role, r Request) *Rewrite {
	result := &Rewrite{SQL: sql}
	faults := p.guarded(r, func() {
		copies, err := p.copies()
		if err != nil {
			result.Diagnostics = append(result.Diagnostics, r.remark(source.Error, codeNoGraph, "the graph cannot be read: "+err.Error(), ""))
			return
		}
		tables := role.ThroughMaterializedViews(p.tables(r), p.bridgeSources)
		bindText, recycle := p.binder(r, tables)
		defer recycle()
		var read []string
		bind := func(sql, database string) *rel.Script {
			script := bindText(sql, database)
			if len(p.gaps) > 0 {
				read = append(read, tablesScanned(script)...)
			}
			return script
		}
		script := bind(sql, "")
		opts := rewrite.Options{
			Role: role.Under(script.Names), Post: r.Timing == Post, Strict: r.Strict, Tables: tables, Bind: bind,
			Copies: func(table string) *policy.Protection { return copies.In(table, role) },
		}
		if p.graph != nil {
			opts.TablesAt = p.graph.TablesAt
		}
		done := rewrite.Script(script, opts)
		result.Diagnostics = slices.Concat(done.Diagnostics, p.refuseForGaps(role, r, read))
		if done.Edited {
			result.SQL = done.SQL
		}
		for _, c := range done.Changes {
			result.Changes = append(result.Changes, Change{
				Line:   script.File.Line(c.At.Start),
				Kind:   c.Kind,
				Name:   c.Name,
				Output: c.Output,
				Method: string(c.Method),
				Reason: c.Reason,
			})
		}
	})
	result.Diagnostics = append(result.Diagnostics, faults...)
	return result
}

// concluded adds diagnostics, and turns the rewrite into a refusal if there is an error.
func (w *Rewrite) concluded(more []parser.Diagnostic) *Rewrite {
	all := source.Sort(slices.Concat(more, w.Diagnostics))
	if i := slices.IndexFunc(all, func(d parser.Diagnostic) bool { return d.Severity == source.Error }); i >= 0 {
		return &Rewrite{Refused: true, Reason: all[i].Message, Changes: []Change{}, Diagnostics: all}
	}
	slices.SortStableFunc(w.Changes, func(a, b Change) int { return cmp.Compare(a.Line, b.Line) })
	return &Rewrite{SQL: w.SQL, Changes: append([]Change{}, w.Changes...), Diagnostics: all}
}
