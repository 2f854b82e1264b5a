package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

// This file bounds the rounds of a loop that can add to the lineage of its frames. In
//
//	while more():
//	    df = df.withColumn("a", col("b")).withColumn("b", col("c")).withColumn("c", col("d"))
//
// b and c are read before they are set, so each holds a value back for a round, and d reaches a in the third.
// No value need pass one column or one variable twice, so their number is the bound.

// anyName stands for a column whose name is not known.
const anyName = "*"

// A loop gets no further round once it has had mostRounds or has taken stepsOfLoop,
// or once such further rounds have taken stepsOfAllLoops in the whole program.
const mostRounds, stepsOfLoop, stepsOfAllLoops = 24, 4_000, 20_000

// loop is one whose rounds cannot be counted.
type loop struct {
	*Session
	done, needed int
	// firstStep is that of the loop. The others say where the present round has started.
	firstStep, roundStep, firstFrame, firstEmitted, firstPiece int
}

// StartLoop implements branch.Rules.
func (s *Session) StartLoop() branch.Loop[*value] {
	l := &loop{Session: s, firstStep: s.in.Steps()}
	l.startRound()
	return l.endRound
}

func (l *loop) startRound() {
	l.roundStep, l.firstFrame, l.firstEmitted = l.in.Steps(), len(l.frames), len(l.emitted)
	l.firstPiece = len(l.found.Pieces)
}

func (l *loop) endRound(changes []branch.Change[*value]) (again bool) {
	hasSQL := len(l.found.Pieces) > l.firstPiece
	if len(l.frames) == 0 && !hasSQL || l.Reach == Uncalled { // nothing is saved there
		return false
	}
	if l.done > 0 {
		l.stepsInRounds += l.in.Steps() - l.roundStep
	}
	r := l.newRound(changes)
	l.done, l.needed = l.done+1, max(l.needed, r.needed())
	if hasSQL && slices.ContainsFunc(changes, hasNewName) {
		l.needed = max(l.needed, l.done+1)
	}
	if l.done >= l.needed {
		return false
	}
	if l.done == mostRounds || l.in.Steps()-l.firstStep > stepsOfLoop || l.stepsInRounds > stepsOfAllLoops {
		r.cut()
		return false
	}
	l.startRound()
	return true
}

// round is what one round of a loop has made from the frames that the round before has left.
type round struct {
	// starts gives the variables that held each of those frames. For a step, it gives those of the frames that it is made from.
	starts map[*Frame][]string
	// steps are the new frames that are made from any of them, and emitted those of either kind that have been saved.
	steps, emitted []*Frame
	// ends has the frames that each variable has been given.
	ends map[string][]*Frame
	// later has the answers of after.
	later map[*Frame]map[*Frame]bool
	// switches counts the flags that have changed.
	switches int
}

func (l *loop) newRound(changes []branch.Change[*value]) *round {
	r := &round{starts: map[*Frame][]string{}, ends: map[string][]*Frame{}, later: map[*Frame]map[*Frame]bool{}}
	for _, change := range changes {
		before := l.heldBy(change.Before)
		for _, start := range before {
			r.starts[start] = append(r.starts[start], change.Name)
		}
		for _, end := range l.heldBy(change.After) {
			if !slices.Contains(before, end) {
				r.ends[change.Name] = append(r.ends[change.Name], end)
			}
		}
		if isSwitched(change) {
			r.switches++
		}
	}
	for _, f := range l.frames[l.firstFrame:] {
		var from []string
		for _, input := range f.madeFrom() {
			from = union(from, r.starts[input])
		}
		if from != nil {
			r.starts[f], r.steps = from, append(r.steps, f)
		}
	}
	for _, f := range l.emitted[l.firstEmitted:] {
		if r.isCarried(f) {
			r.emitted = append(r.emitted, f)
		}
	}
	return r
}

// needed gives the number of rounds after which no value can reach any new place.
func (r *round) needed() int {
	if len(r.ends) == 0 {
		return 1
	}
	needed := 1 + r.heldInColumns() + r.heldInVariables() + min(r.switches, 1)
	if slices.ContainsFunc(r.emitted, r.isSavedEarly) {
		needed++
	}
	return needed
}

// heldInVariables counts the variables that get a new frame, and whose old one goes into another's.
func (r *round) heldInVariables() int {
	held := map[string]bool{}
	for variable, ends := range r.ends {
		for _, end := range ends {
			for _, from := range r.starts[end] {
				if from != variable && r.ends[from] != nil {
					held[from] = true
				}
			}
		}
	}
	return len(held)
}

// isSavedEarly reports whether a frame has been saved without some of what its round does to the variables that it is made from.
func (r *round) isSavedEarly(saved *Frame) bool {
	for _, variable := range r.starts[saved] {
		if slices.ContainsFunc(r.ends[variable], func(end *Frame) bool { return end != saved && !r.after(end)[saved] }) {
			return true
		}
	}
	return false
}

// cut leaves a gap wherever the frames of the round are saved.
func (r *round) cut() {
	for _, f := range r.emitted {
		f.isCut = true
	}
	for _, ends := range r.ends {
		for _, f := range ends {
			f.isCut = true
		}
	}
}

// heldBy lists the frames that some values are, hold, or have been worked out from.
func (s *Session) heldBy(values []*value) []*Frame { return framesIn(s.in.RowsOf(values...)) }

// isSwitched reports whether a flag has got a new value, so that the next round may go another way, as after "first = False".
func isSwitched(change branch.Change[*value]) bool {
	isFlag := func(v *value) bool { return v.Is(pyeval.Bool) || v.Is(pyeval.None) }
	return slices.ContainsFunc(change.Before, isFlag) && len(newValues(change)) > 0
}

// hasNewName reports whether a round has left the next a name that it did not start with, which may be that of another table.
func hasNewName(change branch.Change[*value]) bool {
	return slices.ContainsFunc(newValues(change), func(name *value) bool {
		return !slices.ContainsFunc(change.Before, func(old *value) bool { return !pyeval.Renames(name, old) })
	})
}

func newValues(change branch.Change[*value]) []*value {
	return slices.DeleteFunc(slices.Clone(change.After), func(v *value) bool {
		return slices.ContainsFunc(change.Before, func(old *value) bool { return pyeval.Same(old, v) })
	})
}

func (r *round) isCarried(f *Frame) bool { return r.starts[f] != nil }

// madeFrom lists a frame's inputs, or the views that its query may read.
func (f *Frame) madeFrom() []*Frame {
	if f.source != nil {
		return f.source.views
	}
	return f.inputs
}

// viewsIn lists the frames of the temporary views that some SQL may name.
func (s *Session) viewsIn(sql string) (views []*Frame) {
	sql = strings.ToLower(sql)
	for token := range wordsOf(sql) {
		name := strings.Trim(sql[token.Start:token.End], "`")
		if view := cmp.Or(s.views[name], s.views["global_temp."+name]); view != nil {
			views = append(views, view)
		}
	}
	return views
}

// move is a column that a step makes from others. One without a target decides the step's rows.
type move struct {
	step    *Frame
	target  string
	sources []string
}

// heldInColumns counts the columns that a round makes from others, and that some step other than a later one reads.
func (r *round) heldInColumns() int {
	var moves []move
	for _, step := range r.steps {
		moves = append(moves, r.movesOf(step)...)
	}
	held := map[string]bool{}
	for i, m := range moves {
		if m.target == "" || held[m.target] {
			continue
		}
		m.step.found.Env.Spend(len(moves))
		for j, reader := range moves {
			if i != j && slices.ContainsFunc(reader.sources, m.maySet) && !r.after(m.step)[reader.step] {
				held[m.target] = true
			}
		}
	}
	return len(held)
}

// maySet reports whether a move may set a column. From one that is not known to another, a single move has already mixed them all.
func (m move) maySet(name string) bool {
	if name == anyName || m.target == anyName {
		return name != m.target
	}
	return name == m.target
}

// after gives the steps that are made from one.
func (r *round) after(step *Frame) map[*Frame]bool {
	if r.later[step] != nil {
		return r.later[step]
	}
	step.found.Env.Spend(len(r.steps))
	later := map[*Frame]bool{}
	r.later[step] = later
	for _, f := range r.steps {
		if slices.ContainsFunc(f.madeFrom(), func(input *Frame) bool { return input == step || later[input] }) {
			later[f] = true
		}
	}
	return later
}

// movesOf lists what a step does with the names of columns.
func (r *round) movesOf(step *Frame) (moves []move) {
	node := step.node
	if step.source != nil {
		return movesInQuery(step)
	}
	for _, item := range node.Items {
		for _, alias := range item.Aliases {
			others := slices.DeleteFunc(columnsIn(item.Expr), func(name string) bool { return name == alias.Name })
			if len(others) > 0 {
				moves = append(moves, move{step: step, target: orAnyName(alias.Name), sources: mapped(others, orAnyName)})
			}
		}
	}
	deciding := columnsIn(node.Condition)
	for _, key := range node.Keys {
		deciding = append(deciding, columnsIn(key.Expr)...)
	}
	for _, key := range node.Ordering.OrderBy {
		deciding = append(deciding, columnsIn(key.Expr)...)
	}
	switch node.Step {
	case ast.FrameJoin:
		for _, name := range node.Names {
			deciding = append(deciding, name.Name)
		}
	case ast.FrameOpaque, ast.FrameRelation:
		deciding = append(deciding, anyName)
		moves = append(moves, move{step: step, target: anyName})
	case ast.FrameNames:
		deciding = append(deciding, anyName)
		for _, name := range node.Names {
			moves = append(moves, move{step: step, target: name.Name})
		}
	case ast.FrameSetOp:
		moves = append(moves, r.movesByPosition(step)...)
	}
	return append(moves, move{step: step, sources: mapped(deciding, orAnyName)})
}

// movesByPosition has those of a union, which gives each column that is selected the name of the one at its position.
func (r *round) movesByPosition(step *Frame) (moves []move) {
	for _, arm := range step.inputs {
		for r.isCarried(arm) && arm.node.Step != ast.FrameSelect && len(arm.inputs) > 0 {
			arm = arm.inputs[0]
		}
		if !r.isCarried(arm) {
			continue
		}
		for _, item := range arm.node.Items {
			moves = append(moves, move{step: step, target: orAnyName(nameOf(item.Expr)), sources: []string{anyName}})
		}
	}
	return moves
}

// movesInQuery has those of SQL that has yet to be parsed. A column that it both sets and reads is a word that it has twice.
func movesInQuery(step *Frame) []move {
	moves := []move{{step: step, sources: []string{anyName}}, {step: step, target: anyName}}
	sql, counts := strings.ToLower(step.source.sql.S), map[string]int{}
	var aliases []string
	previous := ""
	for lexer := (lex.Lexer{Src: sql}); lexer.Pos < len(sql); {
		token := lexer.Next()
		word := sql[token.Start:token.End]
		if (word == "," || word == "from") && previous != "" {
			aliases = append(aliases, previous)
		}
		previous = strings.Trim(word, "`)*")
		counts[previous]++
	}
	for _, alias := range aliases {
		if counts[alias] > 1 {
			moves = append(moves, move{step: step, target: alias})
		}
	}
	return moves
}

// columnsIn lists the names in an expression, which may be nil, that may be those of columns.
func columnsIn(expr ast.Expr) (names []string) {
	operands := ast.Operands(expr)
	switch x := expr.(type) {
	case *ast.ColumnRef:
		return mapped(x.Parts, func(part ast.Ident) string { return part.Name })
	case *ast.ColumnPattern:
		return []string{x.Name}
	case *ast.Star, *ast.Subquery:
		return []string{anyName}
	case *ast.Call:
		if x.Over != nil {
			operands = slices.Concat(operands, x.Over.PartitionBy, mapped(x.Over.OrderBy, func(key ast.OrderItem) ast.Expr { return key.Expr }))
		}
	}
	for _, operand := range operands {
		names = append(names, columnsIn(operand)...)
	}
	return names
}

func orAnyName(name string) string {
	if strings.Contains(name, "${") {
		return anyName
	}
	return name
}

func mapped[From, To comparable](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
