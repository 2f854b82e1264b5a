package ast

// Invocation is one run of a file of SQL by another file: `hive -f job.sql -hivevar
// k=v` in a shell script, an Airflow operator, or a model in dbt's manifest.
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
}

// Compiled is a template as another tool has rendered it.
type Compiled struct {
	// Head makes a statement of the query, as "CREATE VIEW db.v AS " does.
	Head, Query string
	// Digest stands for the template at that time. It is "" if that is not known.
	Digest string
}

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
