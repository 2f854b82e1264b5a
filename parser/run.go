package parser

import (
	"encoding/json"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
)

// Run is one run of a file of SQL by another file, such as `hive -f job.sql
// -hivevar day=1` in a shell script. It can be kept as JSON, whose form may
// change from one release to the next.
type Run ast.InvocationHandle

func (r Run) tree() ast.Invocation { return ast.OpenInvocation(ast.InvocationHandle(r)) }

// Path names the file that is run, as it was written, with ${name} for any part that is not known.
func (r Run) Path() string { return r.tree().Path }

// MarshalJSON implements json.Marshaler.
func (r Run) MarshalJSON() ([]byte, error) { return json.Marshal(r.tree()) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *Run) UnmarshalJSON(data []byte) error {
	var invocation ast.Invocation
	err := json.Unmarshal(data, &invocation)
	*r = Run(ast.WrapInvocation(invocation))
	return err
}

// Runs returns the runs of other files by this one.
func (s *Script) Runs() []Run {
	var runs []Run
	for _, invocation := range s.tree().Runs {
		runs = append(runs, Run(ast.WrapInvocation(invocation)))
	}
	return runs
}

// Repository gives a file the others that it includes. One that holds only
// what a script has included can be kept as JSON, as a [Run] can.
type Repository ast.RepositoryHandle

func (r *Repository) tree() ast.Repository { return ast.OpenRepository(ast.RepositoryHandle(*r)) }

// MarshalJSON implements json.Marshaler.
func (r *Repository) MarshalJSON() ([]byte, error) {
	inclusions, _ := r.tree().(ast.Inclusions)
	return json.Marshal(inclusions)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Repository) UnmarshalJSON(data []byte) error {
	var inclusions ast.Inclusions
	err := json.Unmarshal(data, &inclusions)
	*r = Repository(ast.WrapRepository(inclusions))
	return err
}
