package interp

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// Most of the code that a job imports sends alerts, waits and tidies up. This file passes over such calls.

const (
	// longHelper is the length, with that of the methods that it names, from which a call is costly to go through.
	longHelper = 4000
	// shortHelper is the length up to which it may only build a name or a date.
	shortHelper = 500
	// costlyChore is the number of steps, over all its calls, after which a function that leaves nothing behind is passed over.
	costlyChore = 1000
)

// mayNameData reports whether an argument may be SQL, or say which table or how many days to read.
func (in *Interpreter) mayNameData(v *value) bool {
	isTable := (strings.ContainsAny(v.Str(), "./") || !in.JVM && strings.Contains(v.Str(), "_")) && !strings.Contains(v.Str(), " ") && !in.IsUnknown(v)
	return isTable || v.Is(pyeval.File) || v.Is(pyeval.Date) || v.Is(pyeval.String) && (in.Scope.MayBound(v) || in.host.MayMatter(v.Str())) || slices.ContainsFunc(v.Items[:min(len(v.Items), 4)], func(item *value) bool {
		return item.Is(pyeval.String) && in.mayNameData(item)
	})
}

// IsDiscarded is true for a call whose result is not used, and which is thus made for its effects.
func (in *Interpreter) IsDiscarded(call *pyeval.Call) bool { return call.Span == in.discarded.span }

// discarded is such a call. All the code of another module has one span, so there only its text tells it from the calls in it.
type discarded struct {
	span source.Span
	code string
}

var onlyChecks = dialect.NewPattern(`^_*(?:validate|check|verify|assert)`)

// isChore reports whether a call only repeats costly work that leaves nothing behind, such as sending an alert.
func (in *Interpreter) isChore(a *activation) bool {
	isStatement := a.call.Text != "" && strings.HasSuffix(in.discarded.code, a.call.Text) && in.IsDiscarded(a.call)
	return isStatement && in.use(a.function.node).steps > costlyChore && !in.mayChangeState(a.function)
}

// mayChangeState reports whether a function, or a method that it leads to, sets a field or a global, or fills a collection.
func (in *Interpreter) mayChangeState(f *Function) bool {
	u := in.use(f.node)
	if u.changesState == nil {
		u.changesState = new(slices.ContainsFunc(in.withSiblings(f), func(definition *syntax.Node) bool {
			return definition.Contains(func(n *syntax.Node) bool {
				isStore := n.Is(syntax.Assign) && !n.Has(syntax.Declares) && (f.scope.module.language != syntax.Python || !n.Kids[0].Is(syntax.Name) && !n.Kids[0].Is(syntax.List))
				return isStore || n.Is(syntax.Global) || n.Is(syntax.Attribute) && pyeval.Fills(n.Name)
			})
		}))
	}
	return *u.changesState
}

// isNeedless reports whether a call can lead to no SQL, and is costly or comes past the budget.
func (in *Interpreter) isNeedless(a *activation) bool {
	f := a.function
	if in.isShallow && f.Name() != "" && len(f.node.Text) > shortHelper && !in.hasStatement(f.node) && !slices.ContainsFunc(a.call.All(), in.mayNameData) {
		return true // it is gone through by itself, with as little known
	}
	isChore := in.isChore(a)
	if isChore && onlyChecks.Matches(f.Name()) && !in.matters(f.node) {
		return true // even if it is given DataFrames
	}
	isSpent := isChore || in.OverBudget() && in.use(f.node).called
	isAside := in.IsDiscarded(a.call) && in.scope.module.isMain && !f.scope.module.isMain && f.Name() != syntax.Constructor
	if f.Name() == "" || !isSpent && !isAside {
		return false
	}
	length := 0
	for _, n := range in.withSiblings(f) {
		length += len(n.Text)
	}
	return (isSpent || length > longHelper) && !in.matters(f.node) && !slices.ContainsFunc(a.call.All(), func(v *value) bool { return in.isRich(v, 2) })
}

// withSiblings lists a function's definition, and those of the methods of its class that it leads to.
func (in *Interpreter) withSiblings(f *Function) []*syntax.Node {
	u := in.use(f.node)
	if u.siblings != nil {
		return u.siblings
	}
	u.siblings = []*syntax.Node{f.node}
	for i := 0; f.class != nil && i < len(u.siblings); i++ {
		u.siblings[i].Contains(func(n *syntax.Node) bool {
			if owner := f.class.declares(n.Name); owner != nil && (n.Is(syntax.Attribute) || n.Is(syntax.Name) && !owner.isPython()) {
				if member := owner.members[n.Name][0]; member.Is(syntax.Function) && !slices.Contains(u.siblings, member) {
					u.siblings = append(u.siblings, member)
				}
			}
			return false
		})
	}
	return u.siblings
}

// isRich reports whether a value holds, within some levels, a DataFrame, a function or text that may be run.
func (in *Interpreter) isRich(v *value, levels int) bool {
	parts := v.Items
	if object, ok := pyeval.As[*instance](v); ok {
		parts = nil
		for _, key := range object.fields.keys {
			parts = append(parts, in.Scope.All(key)...)
		}
	}
	if v.Is(pyeval.File) || v.Is(pyeval.Function) || in.Scope.Accumulates(v) || v.Rows != nil || v.Is(pyeval.String) && in.host.MayMatter(v.Str()) {
		return true
	}
	return levels > 0 && slices.ContainsFunc(parts, func(part *value) bool { return in.isRich(part, levels-1) })
}

// forgetEffects stands in for a call: the lists that it is given, and the fields and the globals that it may set, become unknown.
func (in *Interpreter) forgetEffects(a *activation) {
	f := a.function
	self := f.scope.self
	if f.class != nil && f.class.isPython() {
		self, _ = pyeval.As[*instance](a.call.Arg(0))
	}
	fills := false
	for _, definition := range in.withSiblings(f) {
		definition.Contains(func(n *syntax.Node) bool {
			target := n.Kid(0)
			switch {
			case n.Is(syntax.Global):
				for _, name := range n.Kids {
					in.Scope.Set(f.scope.module.scope.key(name.Name), &value{Name: name.Name})
				}
			case n.Is(syntax.Attribute) && pyeval.Fills(n.Name), n.Is(syntax.Assign) && target.Is(syntax.Index):
				fills = true
			case n.Is(syntax.Assign) && self != nil && !n.Has(syntax.Declares) && (target.Is(syntax.Attribute) || !self.class.isPython() && self.class.declares(target.Name) != nil):
				self.set(target.Name, &value{Name: target.Name})
			}
			return false
		})
	}
	for _, arg := range a.call.All() {
		if fills {
			in.Release(arg)
		}
	}
}

// cut leaves out a call that may matter, and leaves a gap for the first such.
func (in *Interpreter) cut(a *activation) {
	in.forgetEffects(a)
	isReadAlone := in.isShallow && !slices.ContainsFunc(a.call.All(), in.mayNameData)
	if !isReadAlone && in.matters(a.function.node) {
		in.reportCut(a.call.Span)
	}
}

func (in *Interpreter) reportCut(at source.Span) {
	if !in.isCut {
		in.isCut = true
		in.found.Fault(source.Diagnostic{
			Severity: source.Error, Code: source.CodeLimit, Span: in.Place(at),
			Message: "the program takes too many steps to go through, so this call and some later ones are not followed",
		})
	}
}
