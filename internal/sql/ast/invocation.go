package ast

import (
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Invocation is one run of a file by another: `hive -f job.sql -hivevar k=v` or
// `bash job.sh 90` in a shell script, an Airflow operator, or a model in dbt's manifest.
// It holds no place in the calling file, so that it stays the same when lines move there.
type Invocation struct {
	// Path is as the caller wrote it, with "${name}" for what is not known.
	Path string
	// Exact is true if Path is known to start at the caller's folder, or at one above it.
	Exact bool `json:",omitempty"`
	// Dialect and Database are "" if the caller does not say.
	Dialect  Dialect                   `json:",omitempty"`
	Database string                    `json:",omitempty"`
	Values   map[string][]TemplatePart `json:",omitempty"`
	// Compiled is nil unless the caller has rendered the file itself.
	Compiled *Compiled `json:",omitempty"`

	Kind RunKind `json:",omitempty"`
	// Found is true if Path is the name of the file in the repository.
	Found bool `json:",omitempty"`
	// Args are the arguments of a program, unless ArgsUnknown is true.
	Args        [][]TemplatePart `json:",omitempty"`
	ArgsUnknown bool             `json:",omitempty"`
	// Partial is true if some value or argument is not known.
	Partial bool `json:"-"`
	// Before is the SQL that has set up the session by then: USE, SET and temporary objects.
	Before []TemplatePart `json:",omitempty"`
	// Outputs get the rows of the file's queries.
	Outputs []Output `json:",omitempty"`
	// Schedule is that of the Airflow task, as a rundate.Schedule.
	Schedule string `json:",omitempty"`
	// Functions are those of an included file that the caller has gone through itself.
	Functions []string `json:",omitempty"`
}

// RunKind says how a file is run.
type RunKind string

// The kinds of run.
const (
	// RunsSQL hands the file to an engine.
	RunsSQL RunKind = ""
	// RunsProgram starts a script, a notebook or a job file.
	RunsProgram RunKind = "program"
	// Includes reads the file as part of the caller, as source and import do.
	Includes RunKind = "include"
	// Inlines starts a script with SQL for an argument. The caller goes through all of it.
	Inlines RunKind = "inline"
)

// Wanted is a file that another file asks for while it is read.
type Wanted struct {
	// From is the name of the file that asks, and Path is as in Invocation.
	From, Path string
	// Suffixes are tried on Path in turn, as ".py" is. With none, it is taken as it is.
	Suffixes []string `json:",omitempty"`
	// Exact is true if Path leads from the folder of From. One that ends in a slash then asks for the paths of all the files below it, a line each.
	Exact bool `json:",omitempty"`
	// Table is true if Path names a table, and asks for its Columns as JSON.
	Table bool `json:",omitempty"`
}

// Columns are those of a table, as a template may ask for them.
type Columns struct {
	Known []KnownColumn
	// Complete is false if the table is not declared, or may have more.
	Complete bool
}

// KnownColumn has the fields of a column of the catalog that a template can see.
type KnownColumn struct{ Name, Spelling, Type string }

// Inclusion is a wanted file as it was found. Name is "" if there is none. Text holds no passwords.
type Inclusion struct {
	Wanted
	Name string `json:",omitempty"`
	Text string `json:",omitempty"`
}

// Repository finds the files that others want. It is safe for concurrent use.
type Repository interface {
	Open(Wanted) Inclusion
}

// Inclusions is a Repository that has only the answers that one script was given.
type Inclusions []Inclusion

// Open implements Repository.
func (list Inclusions) Open(wanted Wanted) Inclusion {
	for _, found := range list {
		if found.From == wanted.From && found.Path == wanted.Path && slices.Equal(found.Suffixes, wanted.Suffixes) {
			return found
		}
	}
	return Inclusion{Wanted: wanted}
}

// RepositoryHandle hides a Repository inside a public type.
type RepositoryHandle struct{ repository Repository }

// WrapRepository hides a repository.
func WrapRepository(repository Repository) RepositoryHandle { return RepositoryHandle{repository} }

// OpenRepository gives back the repository that WrapRepository hid, which may be nil.
func OpenRepository(h RepositoryHandle) Repository { return h.repository }

// Lack is the remark about a name that a template uses in vain. Its Span is the tag that leads to it.
type Lack struct {
	Span     Span
	Code     string
	Severity source.Severity
	Message  string
}

// Compiled is a template as another tool has rendered it.
type Compiled struct {
	// Head makes a statement of the query, as "CREATE VIEW db.v AS " does.
	Head, Query string
	// Digest stands for the template at that time. It is "" if that is not known.
	Digest string
	// Tail ends what Head has begun.
	Tail string `json:",omitempty"`
	// Statements are set in place of the rest if it was rendered from dbt's sources, which win over a manifest.
	Statements []Rendering `json:",omitempty"`
	// FromSource is true then, even if there are none. Fault says why there are none, if that leaves a gap.
	FromSource bool   `json:",omitempty"`
	Fault      string `json:",omitempty"`
	// FaultAt is the offset in the file that Fault speaks of.
	FaultAt int32 `json:",omitempty"`
	// Lacks are the names in the template that the project does not have.
	Lacks []Lack `json:",omitempty"`
	// TellsTime is true if Query has dates in it that were worked out from the time of compiling.
	TellsTime bool `json:",omitempty"`
}

// EachItem starts the name of a variable that stands for every item of a list, in the one round of a loop that is rendered.
const EachItem = "each of "

// EachColumn is EachItem for the columns of a table that are not known.
const EachColumn = EachItem + "the columns of "

// InvocationHandle hides an Invocation inside a public type, as Handle does a Script.
type InvocationHandle struct{ invocation Invocation }

// WrapInvocation hides an invocation.
func WrapInvocation(invocation Invocation) InvocationHandle { return InvocationHandle{invocation} }

// OpenInvocation gives back the invocation that WrapInvocation hid.
func OpenInvocation(h InvocationHandle) Invocation { return h.invocation }

// Unbound is a use of a variable that has no value.
type Unbound struct {
	Span
	Name string
	// Example is the value that a usage example gives it, or "".
	Example string
}
