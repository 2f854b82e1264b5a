package privilege

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
	"github.com/bloodline-sql/bloodline/masking/internal/screen"
)

// harmless are the verbs of the statements that neither read rows nor change anything beyond their connection.
var harmless = strings.Fields("show describe desc explain checksum help use set reset declare begin start commit rollback savepoint release deallocate exit quit " +
	"open close leave iterate signal resignal get")

// serverWide are the words after SET that reach beyond the connection.
var serverWide = []string{"global", "persist", "password", "role"}

var dropsTemporary = regexp.MustCompile(`(?i)^drop\s+temporary\s+table\s`)

// definitions notes the needs of a statement that makes, changes or drops a table.
func (c *collector) definitions(st *rel.Statement) {
	if st.Gap != nil {
		return
	}
	c.foreignKeys(st)
	for _, call := range screen.Embedded(c.script.File, st, c.bind) {
		c.include(st, call)
	}
	switch syntax := st.Syntax.(type) {
	case *ast.CreateTable:
		c.create(st, syntax.Name, syntax.Temporary)
		if syntax.Like != nil && dialect.Of(st.Dialect).Masks.LikeReads && !c.temporaries[asWritten(*syntax.Like)] {
			c.add(c.script.NameOf(st, *syntax.Like), policy.Read, nil).Whole = true
		}
	case *ast.CreateView:
		c.create(st, syntax.Name, syntax.Temporary)
	case *ast.AlterTable:
		c.change(st, syntax.Name, policy.Alter)
	case *ast.CopyTable:
		if syntax.To != nil { // the partition leaves this table
			c.change(st, syntax.From, policy.Alter)
		}
	case *ast.Drop:
		onlyTemporary := dropsTemporary.MatchString(c.script.File.Slice(st.Span))
		for _, name := range syntax.Tables {
			if !onlyTemporary {
				c.change(st, name, policy.Drop)
			}
			delete(c.temporaries, asWritten(name))
		}
	case *ast.CreateRoutine:
		if !syntax.Temporary || syntax.External {
			c.cannotVerify(st.Span, screen.CodeUnverifiable, "no grant on a table covers this CREATE")
		}
	case *ast.Inert:
		c.inert(st, syntax)
	}
}

// foreignKeys notes a read of the columns that a statement's foreign keys refer to.
func (c *collector) foreignKeys(st *rel.Statement) {
	queries, ok := screen.Referenced(c.script.File, st, c.bind)
	if !ok {
		c.cannotVerify(st.Span, screen.CodeUnverifiable, "what a foreign key refers to cannot be read")
	}
	for _, query := range queries {
		c.include(st, query)
	}
}

// routines notes the needs of a statement's calls that its plans do not show.
func (c *collector) routines(st *rel.Statement) {
	for _, call := range st.Undefined {
		if !call.InView && !call.IsRoutine { // the call of a routine has left a gap
			warning := c.warning(st.Span, screen.CodeUnverifiable, "no definition of "+call.Name+" is known, and it may read any table")
			warning.Help = screen.HelpUndefined
			c.storage = append(c.storage, warning)
		}
	}
	for _, step := range st.Steps {
		script := *c.script
		script.File = step.File
		inner := &collector{script: &script, bind: c.bind, enters: c.enters, needs: c.needs, temporaries: c.temporaries}
		inner.definitions(step)
		if screen.ReachesStorage(step.File, step) {
			inner.cannotVerify(step.Span, screen.CodeUnverifiable, "files or a connection are named, which no grant covers")
		}
		for _, d := range inner.unverified {
			c.cannotVerify(st.Span, d.Code, "in a routine that this calls, "+d.Message)
		}
	}
}

func asWritten(name ast.TableName) string { return name.Database + "." + name.Name }

func (c *collector) create(st *rel.Statement, name ast.TableName, temporary bool) {
	if temporary {
		c.temporaries[asWritten(name)] = true
		return
	}
	kinds := []policy.Action{policy.Create}
	if screen.ReplacesDefinition(c.script.File, st, name) {
		kinds = append(kinds, policy.Drop)
	}
	c.addWrite(c.script.NameOf(st, name), nil, kinds...).Whole = true
}

func (c *collector) change(st *rel.Statement, name ast.TableName, kind policy.Action) {
	if !c.temporaries[asWritten(name)] {
		c.addWrite(c.script.NameOf(st, name), nil, kind).Whole = true
	}
}

func (c *collector) inert(st *rel.Statement, syntax *ast.Inert) {
	text := strings.ToLower(c.script.File.Slice(st.Span))
	switch {
	case syntax.Verb == "alter" && len(syntax.Tables) > 0 && !strings.Contains(text, "location") && !strings.Contains(text, "exchange"):
		for _, name := range syntax.Tables {
			c.change(st, name, policy.Alter)
		}
	case !slices.Contains(harmless, syntax.Verb),
		syntax.Verb == "set" && slices.ContainsFunc(serverWide, func(word string) bool { return strings.Contains(text, word) }):
		c.cannotVerify(st.Span, screen.CodeUnverifiable, "no grant on a table covers this "+strings.ToUpper(syntax.Verb))
	}
}
