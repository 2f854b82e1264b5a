package partitions

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/datefilter"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/datefmt"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

var (
	runMoment = datefilter.Leaf(datefilter.Run, "")
	runDate   = datefilter.Apply("to_date", runMoment)
	// clocks has the term for each way to tell the time. The day on which a job runs is taken for its run date.
	clocks = [...]*term{
		function.Today:        runDate,
		function.Now:          runMoment,
		function.EpochSeconds: datefilter.Apply("unix_timestamp", runMoment),
	}
)

// largestValue caps the nodes of a value, which substitution could double at each level of a plan.
const largestValue = 300

func slot(id rel.ColID) *term { return &term{Op: datefilter.Slot, ID: int32(id), Size: 1} }

// unknown stands for what cannot be evaluated. It keeps a column from the parts, to show what it may bound.
func (w *walker) unknown(reason string, parts ...*term) *term {
	t := datefilter.Leaf(datefilter.Unknown, reason)
	for _, part := range parts {
		if found := part.Find(func(t *term) bool { return t.Op == datefilter.Slot && w.dated[t.ID] }); found != nil {
			return t.With(found)
		}
	}
	return t
}

// conditions gives the things that hold when an expression, which may be nil, is true.
func (w *walker) conditions(e rel.Expr) []*term {
	if e == nil {
		return nil
	}
	list, seen := w.converted[e]
	if !seen {
		list = slices.Clip(slices.Concat(w.condition(e, true).Conjuncts(), w.throughSubqueries(e)))
	}
	if !seen && w.converted != nil {
		w.converted[e] = list
	}
	return list
}

// condition gives a condition that holds whenever an expression has the wanted truth, and is not NULL.
func (w *walker) condition(e rel.Expr, want bool) *term {
	switch e := e.(type) {
	case *rel.Operation:
		if t := w.logic(e, want); t != nil {
			return t
		}
	case *rel.Subquery:
		if want {
			return w.matched(e)
		}
		return datefilter.True
	case *rel.Template:
		return w.value(e)
	case *rel.Case:
		return w.chosen(e, want)
	case *rel.Call:
		if choice := e.AsCase(); choice != nil {
			return w.chosen(choice, want)
		}
	}
	if !w.matters(e) {
		return datefilter.True
	}
	if member := w.contained(e); member != nil && want {
		return member
	}
	return test(w.value(e), want)
}

// matters reports whether a test may bound a partition, or is constant.
func (w *walker) matters(e rel.Expr) bool {
	return rel.Contains(e, w.isDated) || onlyReads(e, func(rel.ColID) bool { return false })
}

// test makes a condition of a value.
func test(t *term, want bool) *term {
	switch opposite := datefilter.Negated[t.Op]; {
	case want:
		return t
	case opposite != "":
		return datefilter.Apply(opposite, t.Args...)
	case t.Op == datefilter.Unknown:
		return t
	}
	return datefilter.Apply(datefilter.Not, t)
}

// logic opens the operators that are made of other tests. It returns nil for the rest.
func (w *walker) logic(e *rel.Operation, want bool) *term {
	var parts []*term
	conjunction := true
	switch e.Op {
	case ast.OpNot:
		return w.condition(e.Args[0], !want)
	case ast.OpIsTrue, ast.OpIsFalse:
		if want {
			return w.condition(e.Args[0], e.Op == ast.OpIsTrue)
		}
		return datefilter.True
	case ast.OpAnd, ast.OpOr:
		for _, arg := range e.Args {
			parts = append(parts, w.condition(arg, want))
		}
		conjunction = e.Op == ast.OpAnd
	case ast.OpBetween, ast.OpIn, ast.OpEq:
		if !w.matters(e) {
			return datefilter.True
		}
		for i, arg := range e.Args[1:] {
			op := "="
			conjunction = e.Op == ast.OpBetween
			if conjunction {
				op = []string{">=", "<="}[i]
			}
			parts = append(parts, w.comparison(op, e.Args[0], arg, want))
		}
	case ast.OpNullSafeEq:
		if w.matters(e) && want {
			left, right := w.value(e.Args[0]), w.value(e.Args[1])
			return datefilter.Either(datefilter.Apply("=", left, right), datefilter.All(isNull(left), isNull(right)))
		}
		return datefilter.True
	default:
		return nil
	}
	if conjunction == want {
		return datefilter.All(parts...)
	}
	return datefilter.Either(parts...)
}

func isNull(t *term) *term {
	if t.Op == datefilter.Text || t.Op == "date_format" && !t.Has(datefilter.Slot) && !t.Has(datefilter.Unknown) {
		return datefilter.False
	}
	return datefilter.Apply(datefilter.IsNull, t)
}

// comparison also takes two rows apart, as in (year, month) = (2024, 3).
func (w *walker) comparison(op string, left, right rel.Expr, want bool) *term {
	a, b := fieldsOf(left), fieldsOf(right)
	if len(a) != len(b) || op != "=" || !want {
		return test(datefilter.Apply(op, w.value(left), w.value(right)), want)
	}
	var fields []*term
	for i := range a {
		fields = append(fields, datefilter.Apply("=", w.value(a[i]), w.value(b[i])))
	}
	return datefilter.All(fields...)
}

// fieldsOf takes a row apart. Any other value is its own one field.
func fieldsOf(e rel.Expr) (fields []rel.Expr) {
	if row, ok := e.(*rel.Operation); ok && row.Op == ast.OpRow {
		return row.Args
	}
	row := rel.CallOf(e, function.NamedStruct)
	if row == nil {
		return []rel.Expr{e}
	}
	for i := 1; i < len(row.Args); i += 2 {
		fields = append(fields, row.Args[i])
	}
	return fields
}

// chosen gives the condition of a CASE that is used as one: some branch must have the wanted truth.
func (w *walker) chosen(e *rel.Case, want bool) *term {
	var branches []*term
	for _, when := range e.Whens {
		taken := datefilter.True
		if e.Operand == nil {
			taken = w.condition(when.Condition, true)
		}
		branches = append(branches, datefilter.All(taken, w.condition(when.Result, want)))
	}
	if e.Else != nil {
		branches = append(branches, w.condition(e.Else, want))
	}
	return datefilter.Either(branches...)
}

func (w *walker) values(list []rel.Expr) []*term {
	terms := make([]*term, len(list))
	for i, e := range list {
		terms[i] = w.value(e)
	}
	return terms
}

func (w *walker) value(e rel.Expr) *term { return w.capped(w.convert(e)) }

func (w *walker) capped(t *term) *term {
	if t.Size > largestValue {
		return w.unknown("an expression that is too large", t)
	}
	return t
}

func (w *walker) convert(e rel.Expr) *term {
	switch e := e.(type) {
	case *rel.ColumnRef:
		return slot(e.ID)
	case *rel.Literal:
		return literal(e)
	case *rel.Template:
		return template(e)
	case *rel.Parameter:
		return datefilter.Parameter(e.Name)
	case *rel.Cast:
		return datefilter.Leaf(datefilter.Cast, e.Type.Name).With(namedDay(w.value(e.Expr), e.Type.Name))
	case *rel.Interval:
		return datefilter.Leaf(datefilter.Interval, e.Unit).With(w.value(e.Value))
	case *rel.Operation:
		return w.operation(e)
	case *rel.Call:
		return w.call(e)
	case *rel.Case:
		return w.choice(e)
	case *rel.Subquery:
		return w.scalar(e)
	case *rel.Get:
		if piece := w.piece(e); piece != nil {
			return piece
		}
	}
	var operands []*term
	rel.EachOperand(e, func(operand rel.Expr) { operands = append(operands, w.value(operand)) })
	return w.unknown("a value in the data", operands...)
}

// piece reads split(text, 'T')[0]. Where subscripts count from 1, that is no valid read. It returns nil for any other subscript.
func (w *walker) piece(e *rel.Get) *term {
	split, ok := e.Base.(*rel.Call)
	if !ok || split.Name != "split" || split.Rule != nil || len(split.Args) != 2 || e.Key == nil {
		return nil
	}
	separator, position := w.value(split.Args[1]), w.value(e.Key)
	if separator.Op != datefilter.Text || !slices.Contains([]string{" ", "T", "-", "/", "_"}, separator.Text) || !isWhole(position) || position.Text != "0" {
		return nil
	}
	return datefilter.Apply("split_part", w.value(split.Args[0]), separator, datefilter.Int(1))
}

func literal(e *rel.Literal) *term {
	text := datefilter.Leaf(datefilter.Text, e.Value)
	switch e.Kind {
	case ast.Null:
		return datefilter.Leaf(datefilter.Null, "")
	case ast.Bool:
		return datefilter.Leaf(datefilter.Bool, e.Value)
	case ast.Int, ast.Decimal:
		return datefilter.Leaf(datefilter.Number, e.Value)
	case ast.String:
		return text
	case ast.Date:
		return datefilter.Apply("to_date", namedDay(text, "date"))
	case ast.Timestamp:
		return datefilter.Apply("to_timestamp", namedDay(text, "timestamp"))
	}
	return datefilter.Leaf(datefilter.Unknown, "a constant that is no date")
}

// namedDay reads the words that may stand for a date or a time, as in 'yesterday'::date. It leaves any other term as it is.
func namedDay(t *term, typeName string) *term {
	if t.Op != datefilter.Text || typeName != "date" && !strings.HasPrefix(typeName, "timestamp") {
		return t
	}
	word := strings.ToLower(t.Text)
	if word == "now" {
		return runMoment
	}
	if i := slices.Index([]string{"tomorrow", "today", "yesterday"}, word); i >= 0 {
		return datefilter.Apply("date_sub", runDate, datefilter.Int(i-1))
	}
	return t
}

func template(e *rel.Template) *term {
	if len(e.Parts) == 1 && e.Parts[0].RunDate != nil && *e.Parts[0].RunDate == ast.LatestPartition {
		return newestOf("")
	}
	parts := make([]*term, len(e.Parts))
	for i, part := range e.Parts {
		switch {
		case part.RunDate != nil:
			parts[i] = datefilter.ValueOf(*part.RunDate)
		case part.Variable == "":
			parts[i] = datefilter.Leaf(datefilter.Text, part.Text)
		case part.Text != "":
			return datefilter.UnboundVariable(part.Variable, "whose only value is a usage example", nil)
		default:
			return datefilter.UnboundVariable(part.Variable, "which has no value", estimateOf(part))
		}
	}
	t := datefilter.Apply("concat", parts...)
	if len(parts) == 1 {
		t = parts[0]
	}
	if !e.Quoted {
		return datefilter.Apply(datefilter.Bare, t)
	}
	return t
}

// estimateOf gives a variable's value if the date that it is counted from is the run date, or nil.
func estimateOf(part ast.TemplatePart) *term {
	if part.Estimate == nil {
		return nil
	}
	return datefilter.ValueOf(*part.Estimate)
}

func (w *walker) operation(e *rel.Operation) *term {
	op, args := string(e.Op), w.values(e.Args)
	switch e.Op {
	case ast.OpIsNull:
		op = datefilter.IsNull
	case ast.OpILike:
		op = datefilter.Like
	case ast.OpAdd, ast.OpSub:
		if dialect.Of(w.statement.Dialect).Dates.AddAsNumbers && !slices.ContainsFunc(args, func(t *term) bool { return t.Op == datefilter.Interval }) {
			args[0] = datefilter.Apply(datefilter.Numeric, args[0])
		} else if args[0].Op == datefilter.Interval && args[1].Op != datefilter.Interval && e.Op == ast.OpAdd {
			slices.Reverse(args)
		}
	case ast.OpMul:
		if i := slices.IndexFunc(args, func(t *term) bool { return t.Op == datefilter.Interval }); i >= 0 && len(args) == 2 && isWhole(args[1-i]) {
			return args[i].With(datefilter.Apply(op, args[i].Args[0], args[1-i]))
		}
	case ast.OpDiv:
		if dialect.Of(w.statement.Dialect).Values.IntegerDivision {
			return w.unknown("a division that may drop its fraction", args...)
		}
	case ast.OpBetween:
		return datefilter.Apply(datefilter.And, datefilter.Apply(">=", args[0], args[1]), datefilter.Apply("<=", args[0], args[2]))
	}
	if !datefilter.Supports(op) {
		return w.unknown("the operator "+strings.TrimPrefix(op, string(ast.OtherOp(""))), args...)
	}
	return datefilter.Apply(op, args...)
}

func isWhole(t *term) bool { return t.Op == datefilter.Number && !strings.ContainsAny(t.Text, ".eE") }

func (w *walker) call(e *rel.Call) *term {
	args := w.values(e.Args)
	if zoned := inZone(e, args); zoned != nil {
		return zoned
	}
	switch {
	case e.Def.Has(function.Transparent):
		return args[0]
	case e.Name == maxPartition && len(args) == 1 && args[0].Op == datefilter.Text && args[0].Text != "":
		return newestOf(strings.ToLower(args[0].Text))
	case e.Def.Name == "nullif" && len(args) == 2:
		return datefilter.Apply("if", datefilter.Apply("=", args...), datefilter.Leaf(datefilter.Null, ""), args[0])
	case e.Clock() != 0:
		return clocks[e.Clock()]
	case e.Name == datefilter.Age && e.Rule == nil && len(args) == 1:
		return datefilter.Apply(datefilter.Age, runDate, args[0])
	case e.Name == datefilter.Age && e.Rule == nil && len(args) == 2:
		return datefilter.Apply(datefilter.Age, args...)
	case e.Def.Has(function.Extracts) && len(args) == 2 && args[1].Op == datefilter.Age && strings.EqualFold(args[0].Text, "year"):
		return datefilter.Apply("whole_units", datefilter.Leaf(datefilter.Text, "year"), args[1].Args[1], args[1].Args[0])
	case e.Def.Has(function.Extracts) && len(args) == 2 && function.Named(args[0].Text).Has(function.DatePart):
		return datefilter.Apply(function.Named(args[0].Text).Name, args[1])
	case e.Def.Has(function.Extracts) && len(args) == 2 && strings.EqualFold(args[0].Text, "epoch"):
		return datefilter.Apply(datefilter.Epoch, args[1])
	case e.Aggregate || e.Over != nil || len(args) == 0 || !datefilter.Supports(e.Def.Name):
		return w.unknown("the function "+e.Name, args...)
	}
	dates := dialect.Of(w.statement.Dialect).Dates
	if takesPattern := e.Def.Has(function.Patterned) || e.Def == function.ToTimestamp; takesPattern && len(args) == 2 && dates.Notation >= datefmt.Strftime {
		pattern, ok := datefmt.FromToChar(args[1].Text)
		if dates.Notation == datefmt.Strftime {
			pattern, ok = datefmt.FromStrftime(strings.ReplaceAll(args[1].Text, "%E4Y", "%Y"))
		}
		if !ok || args[1].Op != datefilter.Text {
			return w.unknown("the pattern of "+e.Name, args...)
		}
		args[1] = datefilter.Leaf(datefilter.Text, pattern)
	}
	if e.Def == function.TimestampDiff && dates.CountsBoundaries {
		return datefilter.Apply("units_crossed", args...)
	}
	return datefilter.WithWeekStart(datefilter.Apply(e.Def.Name, args...), dates.WeekStart)
}

func (w *walker) choice(e *rel.Case) *term {
	result := datefilter.Leaf(datefilter.Null, "")
	if e.Else != nil {
		result = w.value(e.Else)
	}
	for _, when := range slices.Backward(e.Whens) {
		holds := w.value(when.Condition)
		if e.Operand != nil {
			holds = datefilter.Apply("=", w.value(e.Operand), holds)
		}
		result = w.capped(datefilter.Apply("if", holds, w.value(when.Result), result))
	}
	return result
}
