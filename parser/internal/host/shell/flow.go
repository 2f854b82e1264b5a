package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// outcome is what is known of a command once it has been gone through.
type outcome struct {
	// printed is its standard output. It is a mark if that is not known.
	printed text.Text
	// ends is true if the script or function does not go on after it.
	ends bool
}

func (c *script) block(statements []*syntax.Stmt) (all outcome) {
	var printed text.Builder
	for _, statement := range statements {
		one := c.statement(statement, nil)
		c.env.Spend(len(one.printed.S))
		printed.Append(one.printed)
		all.ends = all.ends || one.ends
	}
	all.printed = printed.Text()
	return all
}

// statement goes through one command. piped is what comes in from a pipe, or nil.
func (c *script) statement(s *syntax.Stmt, piped *text.Text) (result outcome) {
	c.enter()
	defer c.leave()
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		return c.simple(s, command, piped)
	case nil:
		if input := c.input(s, nil); input != nil {
			result.printed = *input // $(< file)
		}
	case *syntax.DeclClause:
		c.assign(command.Args, command.Variant.Value == "export")
	case *syntax.Block:
		result = c.block(command.Stmts)
	case *syntax.Subshell:
		result.printed = c.block(command.Stmts).printed
	case *syntax.TimeClause:
		if command.Stmt != nil {
			result = c.statement(command.Stmt, piped)
		}
	case *syntax.BinaryCmd:
		result = c.binary(command, piped)
	case *syntax.IfClause:
		result = c.ifClause(command)
	case *syntax.CaseClause:
		result = c.caseClause(command)
	case *syntax.ForClause:
		result = c.forClause(command)
	case *syntax.WhileClause:
		c.forgetCounters(command)
		c.block(command.Cond)
		result.printed = c.block(command.Do).printed
	case *syntax.FuncDecl:
		if command.Name != nil {
			f := &function{in: c, body: command.Body}
			c.functions[command.Name.Value], c.declared = f, append(c.declared, f)
		}
	case *syntax.LetClause, *syntax.ArithmCmd:
		c.forgetCounters(command)
	}
	return c.redirect(s, result)
}

func (c *script) binary(command *syntax.BinaryCmd, piped *text.Text) outcome {
	if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
		var result outcome
		c.eachValue(func() {
			c.substituting++
			printed := c.statement(command.X, piped).printed
			result.printed = c.statement(command.Y, &printed).printed
			c.substituting--
		})
		return result
	}
	first := c.statement(command.X, piped)
	truth, known := c.test([]*syntax.Stmt{command.X})
	ways := [][]*syntax.Stmt{{command.Y}, nil}
	if known && truth == (command.Op == syntax.AndStmt) {
		ways = ways[:1]
	} else if known {
		ways = ways[1:]
	}
	second := c.branches(ways)
	return outcome{printed: text.Join(first.printed, second.printed), ends: second.ends}
}

// branches goes through each of some blocks. It prints what the first with any output prints.
func (c *script) branches(ways [][]*syntax.Stmt) (result outcome) {
	result.ends = !c.scope.Branches(len(ways), func(i int) bool {
		one := c.block(ways[i])
		if result.printed.S == "" {
			result.printed = one.printed
		}
		return !one.ends
	})
	return result
}

func (c *script) ifClause(clause *syntax.IfClause) outcome {
	var ways [][]*syntax.Stmt
	for ; clause != nil; clause = clause.Else {
		c.block(clause.Cond)
		truth, known := c.test(clause.Cond)
		if truth || !known {
			ways = append(ways, clause.Then)
		}
		if truth && known {
			return c.branches(ways)
		}
	}
	return c.branches(append(ways, nil))
}

// test works out a comparison of fixed strings. No condition at all, as after else, is true.
func (c *script) test(condition []*syntax.Stmt) (truth, known bool) {
	if len(condition) != 1 || condition[0].Negated {
		return true, len(condition) == 0
	}
	var answers []string
	c.scope.Each(func() { answers = append(answers, c.compare(c.testWords(condition[0].Cmd))) })
	answers = slices.Compact(answers)
	return answers[0] == "true", len(answers) == 1 && answers[0] != ""
}

func (c *script) testWords(command syntax.Command) []string {
	word := func(e syntax.TestExpr) string {
		if w, ok := e.(*syntax.Word); ok && !hasSubstitution(w) {
			return c.word(w).S
		}
		return c.env.Unknown("")
	}
	var words []string
	switch command := command.(type) {
	case *syntax.CallExpr:
		if n := len(command.Args); n > 2 && command.Args[0].Lit() == "[" {
			for _, arg := range command.Args[1 : n-1] {
				words = append(words, word(arg))
			}
		}
	case *syntax.TestClause:
		switch e := command.X.(type) {
		case *syntax.UnaryTest:
			words = []string{e.Op.String(), word(e.X)}
		case *syntax.BinaryTest:
			words = []string{word(e.X), e.Op.String(), word(e.Y)}
		}
	}
	return words
}

func hasSubstitution(w *syntax.Word) bool {
	for _, part := range w.Parts {
		quoted, isQuoted := part.(*syntax.DblQuoted)
		if _, is := part.(*syntax.CmdSubst); is || isQuoted && hasSubstitution(&syntax.Word{Parts: quoted.Parts}) {
			return true
		}
	}
	return false
}

// compare gives "true", "false", or "" if it cannot tell.
func (c *script) compare(words []string) string {
	switch {
	case len(words) == 2 && (words[0] == "-z" || words[0] == "-n") && !c.env.IsUnknown(words[1]):
		return strconv.FormatBool(words[1] == "" == (words[0] == "-z"))
	case len(words) != 3 || vars.HasMark(words[0]+words[2]) || strings.ContainsAny(words[2], "*?["):
	case words[1] == "=" || words[1] == "==" || words[1] == "!=":
		return strconv.FormatBool(words[0] == words[2] == (words[1] != "!="))
	}
	return ""
}

func (c *script) caseClause(clause *syntax.CaseClause) outcome {
	subjects := c.scope.Collect(func() *text.Text { return new(c.word(clause.Word)) })
	known := len(subjects) == 1 && !vars.HasMark(subjects[0].S)
	var ways [][]*syntax.Stmt
	for _, item := range clause.Items {
		matches := slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool {
			glob := c.word(pattern).S
			matched, err := path.Match(glob, subjects[0].S)
			return matched || err != nil || glob == "*" || vars.HasMark(glob)
		})
		if matches || !known {
			ways = append(ways, item.Stmts)
		}
		if matches && known && item.Op == syntax.Break {
			break
		}
	}
	if len(ways) == 0 {
		return outcome{}
	}
	// A script is taken to be called with a word that it has a case for.
	return outcome{printed: c.branches(ways).printed}
}

func (c *script) forClause(clause *syntax.ForClause) outcome {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		c.forgetCounters(clause)
		return outcome{printed: c.block(clause.Do).printed}
	}
	items := c.fields(loop.Items)
	if len(items) == 0 || slices.ContainsFunc(items, func(t text.Text) bool { return c.env.IsUnknown(t.S) || strings.ContainsAny(c.env.Show(t.S), "*?") }) {
		c.forgetCounters(clause)
		c.scope.Set(loop.Name.Value)
		if len(items) == 1 && strings.Contains(items[0].S, "*") {
			c.scope.Set(loop.Name.Value, &items[0]) // so that the files it matches are seen to be run
		}
		return outcome{printed: c.block(clause.Do).printed}
	}
	var printed text.Builder
	for i := range items {
		c.scope.Set(loop.Name.Value, &items[i])
		printed.Append(c.block(clause.Do).printed)
	}
	return outcome{printed: printed.Text()}
}

// forgetCounters unsets the numbers and dates that a loop of unknown length
// changes, since their values in its first round say nothing of the others.
func (c *script) forgetCounters(loop syntax.Node) {
	forget := func(name string) {
		if value, ok := c.scope.Get(name); ok {
			if _, isDate := c.env.DateOf(value.S); isDate || strings.Trim(value.S, "0123456789-") == "" && value.S != "" {
				c.scope.Set(name)
			}
		}
	}
	depth := 0
	syntax.Walk(loop, func(n syntax.Node) bool {
		c.env.Spend(1)
		var changed syntax.ArithmExpr
		switch n := n.(type) {
		case nil:
			depth--
			return true
		case *syntax.Assign:
			if n.Name != nil {
				forget(n.Name.Value)
			}
		case *syntax.UnaryArithm:
			changed = n.X
		case *syntax.BinaryArithm:
			if strings.HasSuffix(n.Op.String(), "=") && n.Op != syntax.Leq && n.Op != syntax.Geq {
				changed = n.X
			}
		}
		if name, ok := changed.(*syntax.Word); ok {
			forget(name.Lit())
		}
		depth++
		if depth > maxDepth {
			panic(errTooDeep)
		}
		return true
	})
}

func (c *script) assign(assignments []*syntax.Assign, export bool) {
	for _, a := range assignments {
		if a.Name == nil {
			continue
		}
		name := a.Name.Value
		c.exported[name] = c.exported[name] || export
		switch {
		case a.Naked:
		case a.Array != nil:
			var words []*syntax.Word
			for _, element := range a.Array.Elems {
				words = append(words, element.Value)
			}
			before, _ := c.array(name)
			if !a.Append {
				before = nil
			}
			c.setArray(name, append(before, c.fields(words)...))
		case a.Index != nil:
			c.scope.Set(name + "#")
		default:
			c.set(name, func() text.Text {
				if a.Append {
					return text.Join(c.variable(name, c.span(a.Name)), c.word(a.Value))
				}
				return c.word(a.Value)
			})
		}
	}
}

func (c *script) set(name string, value func() text.Text) {
	c.scope.Set(name, c.scope.Collect(func() *text.Text {
		t := value()
		if renamed := c.env.Rename(t.S, name); renamed != t.S {
			t = text.At(renamed, t.Whole())
		}
		return &t
	})...)
}
