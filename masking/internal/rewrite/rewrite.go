// Package rewrite edits a script's text so that a role sees no protected value,
// and then checks the result by binding it again.
package rewrite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
	"github.com/bloodline-sql/bloodline/masking/internal/sqltext"
	"github.com/bloodline-sql/bloodline/masking/internal/taint"
)

// The codes of a rewrite's own diagnostics.
const (
	codeUnknownColumns = "unknown-columns"
	codeProtectedWrite = "protected-write"
	codeCannotRewrite  = "cannot-rewrite"
	codeRawValues      = "raw-values"
	codeHiddenWhole    = "hidden-whole"
	codeTiming         = "timing"
	codeSideDoor       = "side-door"
	codeMaskedWrite    = "masked-write"
	codeUnmaskedCopy   = "unmasked-copy"
	codeCheckFailed    = "check-failed"
)

// Options say whom a script is rewritten for, and how.
type Options struct {
	Role *policy.Role
	// Post masks the outputs, and not the reads. Strict refuses where there would be a warning of raw values.
	Post, Strict bool
	// Tables is the catalog as it stands before the script runs, and Bind binds text against it.
	Tables catalog.Source
	Bind   screen.Binder
	// Database is the current one where the script starts, or "" for the configured one.
	Database string
	// Copies gives the rules that would hold for a table if masks on columns followed copies.
	Copies func(table string) *policy.Protection
	// TablesAt lists the tables whose files overlap a folder. It may be nil.
	TablesAt func(folder string) []string
}

// Change is one thing that a rewrite did.
type Change struct {
	At rel.Span
	// Kind is "mask", "row_filter" or "inline".
	Kind string
	// Name is a column or key for a mask, and otherwise a table or view.
	Name string
	// Output is the result column that was masked, if the mask is not at the read.
	Output string
	Method policy.Method
	Reason string
}

// Result is a rewritten script. If there is an error among its Diagnostics, it has been refused and has nothing else.
type Result struct {
	// Edited is false, and SQL is "", if the script can run as it is.
	Edited      bool
	SQL         string
	Changes     []Change
	Diagnostics []source.Diagnostic
}

// refusal is the one panic that this package raises on purpose.
type refusal struct{ source.Diagnostic }

type rewriter struct {
	Options
	script *rel.Script
	editor *sqltext.Editor
	// post holds, for each statement, whether its outputs were masked and not its reads.
	post []bool
	made *made
	history
	// temporaries holds the names, as written, of the temporary objects that the script has made and not dropped.
	temporaries map[string]bool
	Result
}

// Script rewrites every statement of a script, or none.
func Script(script *rel.Script, opts Options) (result Result) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			cause.Severity = source.Error
			result = Result{Diagnostics: []source.Diagnostic{script.File.Locate(cause.Diagnostic)}}
		default:
			panic(cause)
		}
	}()
	if isHosted(script.File) {
		refuse(rel.Span{}, codeCannotRewrite, "only plain SQL can be rewritten, not a script or notebook that holds it", "")
	}
	if !opts.Role.Restricted() {
		return Result{Diagnostics: script.Diagnostics}
	}
	if faults := screen.Faults(script); faults != nil {
		return Result{Diagnostics: faults}
	}
	r := &rewriter{
		Options: opts, script: script, editor: &sqltext.Editor{File: script.File},
		made: newMade(script, opts.Tables), history: newHistory(), temporaries: map[string]bool{},
	}
	r.Diagnostics = slices.Clone(script.Diagnostics)
	for _, st := range script.Statements {
		r.statement(st, r.made.options(opts.Role))
		r.made.note(st)
		r.noteTemporaries(st)
	}
	if source.HasError(r.Diagnostics) {
		return Result{Diagnostics: r.Diagnostics}
	}
	whole := rel.Span{End: int32(len(script.File.Text))}
	r.Edited = r.editor.Edited(whole)
	if r.Edited {
		text := r.editor.Render(whole)
		r.verify(text)
		r.SQL = text.SQL
	}
	return r.Result
}

// isHosted reports whether a file holds its SQL in the strings of another language, whose quoting an edit would break.
func isHosted(file *source.File) bool {
	start := strings.TrimLeft(file.Text, " \t\r\n")
	return slices.Contains(hostExtensions, strings.ToLower(path.Ext(file.Name))) || strings.HasPrefix(start, `"`) || strings.HasPrefix(start, "'")
}

var hostExtensions = strings.Fields(".sh .bash .ksh .py .ipynb .zpln .scala .iql .bx .json .yaml .yml .flow .xml .job .properties .conf")

func refuse(at rel.Span, code, message, help string) {
	panic(refusal{source.Diagnostic{Span: at, Code: code, Message: message, Help: help}})
}

func (r *rewriter) remark(severity source.Severity, at rel.Span, code, message, help string) {
	r.Diagnostics = append(r.Diagnostics, r.script.File.Locate(source.Diagnostic{Span: at, Severity: severity, Code: code, Message: message, Help: help}))
}

// caution warns of a way to raw values or, under Strict, refuses.
func (r *rewriter) caution(at rel.Span, code, message, help string) {
	severity := source.Warning
	if r.Strict {
		severity = source.Error
	}
	r.remark(severity, at, code, message, help)
}

// edition is one attempt at one statement.
type edition struct {
	*rewriter
	st      *rel.Statement
	flow    *taint.Result
	dialect sqltext.Dialect
	// atReads is true if the masks go on the reads.
	atReads bool
	// caseMatters is true if the engine may resolve a name otherwise than the plan has, by its letter case.
	caseMatters bool
	main        *sqltext.Editor
	changes     []Change
	// warnings count only if this attempt is the one that is kept.
	warnings []source.Diagnostic
	// reads holds the reads in the text of each view, and under nil those in the statement's own.
	reads map[*rel.CTE][]*taint.Read
	// views holds the text of each view that has been looked at; it is empty for one that need not be inlined.
	views map[*rel.CTE]sqltext.Text
	// aliases are those that have been made up.
	aliases map[string]bool
}

func (r *rewriter) statement(st *rel.Statement, opts taint.Options) {
	followed := taint.Follow(st, opts)
	r.checkDefinitions(st, followed)
	r.checkUnknowns(st, followed)
	r.checkTargets(st, followed)
	checkSystemTables(st, followed)
	r.checkFileNames(st)
	r.checkFolders(st)
	r.checkSharedRows(st)
	r.checkRoutines(st)
	r.checkInert(st)
	r.checkInspection(st)
	r.checkForeignKeys(st)
	r.checkEmbeddedCalls(st)
	r.rewriteExplained(st)
	r.warnOfCopies(st, followed)
	e := r.edit(st, followed, !r.Post)
	if r.Post {
		if obstacle := e.maskOutputs(); obstacle != "" {
			r.remark(source.Warning, st.Span, codeTiming, "this statement is masked at its reads, as with pre, because "+obstacle, "")
			e = r.edit(st, followed, true)
		} else {
			e.warnOfExposures()
		}
	}
	if e.atReads {
		e.keepOutputNames()
	}
	if st.ChangesInWith && len(e.changes) > 0 {
		refuse(st.Span, codeCannotRewrite, "this changes rows inside WITH and reads protected data, so masks could change which rows those are", "make each change a statement of its own")
	}
	r.checkDestruction(st, followed, e.changes)
	if followed.Variable != nil {
		r.caution(followed.VariableAt, codeRawValues, "this variable has no value, and any SQL that it is given later is not masked",
			"give it a value with --var, or put it in quotes")
	}
	if screen.ReachesStorage(r.script.File, st) {
		r.caution(st.Span, codeRawValues, "this names files or a connection, and if those are a protected table's, their values are not masked", "")
	}
	if !r.editor.Absorb(e.main) {
		refuse(st.Span, codeCannotRewrite, "this text is run more than once, and would need other masks each time", "")
	}
	r.Diagnostics = append(r.Diagnostics, e.warnings...)
	r.post, r.Changes = append(r.post, !e.atReads), append(r.Changes, e.changes...)
}

// edit starts on a statement, and rewrites its reads.
func (r *rewriter) edit(st *rel.Statement, followed *taint.Result, atReads bool) *edition {
	e := &edition{
		rewriter: r, st: st, flow: followed, dialect: sqltext.Dialect{Spec: dialect.Of(st.Dialect)}, atReads: atReads, main: &sqltext.Editor{File: r.script.File},
		reads: map[*rel.CTE][]*taint.Read{}, views: map[*rel.CTE]sqltext.Text{}, aliases: map[string]bool{},
	}
	e.caseMatters = e.hasCasedNames()
	for _, read := range followed.Reads {
		e.reads[read.Within] = append(e.reads[read.Within], read)
	}
	e.rewriteReads(e.main, nil, st.Syntax.Mentions())
	return e
}

func (e *edition) replace(editor *sqltext.Editor, at rel.Span, text sqltext.Text) {
	if !editor.Replace(at, text) {
		refuse(e.st.Span, codeCannotRewrite, "a part that must change comes from a variable or a template, and is not in the text", "write it out in the statement")
	}
}

func (e *edition) note(change Change) {
	if !slices.Contains(e.changes, change) {
		e.changes = append(e.changes, change)
	}
}

// warnOfLoss says that a mask on a key takes other parts of the value with it, so that their NULLs are not taken for data.
func (e *edition) warnOfLoss(at rel.Span, s *taint.Source) {
	d := e.script.File.Locate(source.Diagnostic{
		Span: at, Severity: source.Warning, Code: codeHiddenWhole, Help: "read the keys that you need one by one",
		Message: fmt.Sprintf("%s cannot be masked in place in %s, so what lies around it is hidden too", sourceName(s), e.st.Dialect),
	})
	if !slices.ContainsFunc(e.warnings, func(other source.Diagnostic) bool { return other.Span == at && other.Message == d.Message }) {
		e.warnings = append(e.warnings, d)
	}
}

// freshAlias makes up a name that neither the statement nor any view in it has.
func (e *edition) freshAlias(stem string, in *source.File) string {
	text := strings.ToLower(e.script.File.Slice(e.st.Span))
	if in != e.script.File {
		text += strings.ToLower(in.Text)
	}
	alias := stem
	for n := 2; e.aliases[alias] || strings.Contains(text, alias); n++ {
		alias = fmt.Sprintf("%s_%d", stem, n)
	}
	e.aliases[alias] = true
	return alias
}

// names reports whether the engine names unaliased select items in a given way.
func (e *edition) names(way dialect.Naming) bool { return e.dialect.Binding.Unaliased == way }

func sourceName(s *taint.Source) string {
	name := s.Read.Table.Name + "." + s.Column
	if key := s.Rule.Path.Shown(); key != "" {
		return name + ":" + key.String()
	}
	return name
}
