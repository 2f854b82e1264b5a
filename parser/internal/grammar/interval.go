package grammar

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// timeUnit returns the singular of a unit of time, or "".
func timeUnit(word string) string {
	switch unit := strings.TrimSuffix(word, "s"); unit {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond":
		return unit
	}
	return ""
}

func (p *parser) unitAt(i int) string {
	if p.kindAt(i) != lex.Word {
		return ""
	}
	return timeUnit(p.lowerAt(i))
}

// atInterval tells the keyword INTERVAL from a column of that name.
func (p *parser) atInterval() bool {
	if p.has(dialect.NestedData) { // it is reserved
		return true
	}
	switch next := p.peek(1); next {
	case lex.String, lex.Number:
		return true
	case lex.LParen:
		return p.unitAt(p.afterGroup(p.pos+1)) != ""
	case lex.Minus, lex.Plus:
		return p.unitAt(p.pos+3) != ""
	case lex.Word, lex.QuotedName, lex.Colon:
		return p.unitAt(p.pos+2) != "" || p.unitAt(p.pos+3) != "" && next == lex.Colon || p.peek(2) == lex.Dot ||
			p.peek(2) == lex.LParen || p.tokens[p.pos+1].Flags&lex.Templated != 0
	}
	return false
}

func (p *parser) interval() ast.Expr {
	start := p.pos
	p.next()
	if p.kind == lex.String && p.unitAt(p.pos+1) == "" {
		return p.intervalString(start)
	}
	var sum ast.Expr
	for n := 0; n == 0 || p.atAmount(); n++ {
		p.link(n)
		at := p.pos
		sum = p.addAmount(start, sum, p.amount(at, p.intervalValue()))
	}
	return sum
}

func (p *parser) addAmount(start int, sum ast.Expr, amount *ast.Interval) ast.Expr {
	if sum == nil {
		amount.Span = p.since(start)
		return amount
	}
	return p.operation(start, ast.OpAdd, sum, amount)
}

func (p *parser) atAmount() bool {
	i := p.pos
	if p.kind == lex.Minus || p.kind == lex.Plus {
		i++
	}
	return (p.kindAt(i) == lex.Number || p.kindAt(i) == lex.String) && p.unitAt(i+1) != ""
}

func (p *parser) intervalValue() ast.Expr {
	start := p.pos
	if p.has(dialect.NestedData) {
		return p.expr()
	}
	p.accept(lex.Plus)
	negative := p.accept(lex.Minus)
	var value ast.Expr
	switch {
	case p.kind == lex.Number:
		value = p.number()
	case p.kind == lex.String:
		value = p.stringExpr(start, ast.String, p.stringValue())
	case p.kind == lex.LParen:
		value = p.parenthesised()
	case p.atFragment():
		value = p.template()
	default:
		value = p.primary()
	}
	if !negative {
		return value
	}
	if n, ok := value.(*ast.Literal); ok && !strings.HasPrefix(n.Value, "-") {
		n.Span, n.Value = p.since(start), "-"+n.Value
		return n
	}
	return p.operation(start, ast.OpNeg, value)
}

// amount reads the unit that follows a value.
func (p *parser) amount(start int, value ast.Expr) *ast.Interval {
	unit := p.unitAt(p.pos)
	if _, variable := value.(*ast.Template); unit == "" && !variable {
		p.unexpected("a unit of time such as DAY")
	}
	if unit != "" {
		p.next()
		p.skipPrecision()
	}
	if p.kind == lex.To && p.unitAt(p.pos+1) != "" {
		unit += " to " + p.unitAt(p.pos+1)
		p.seek(p.pos + 2)
		p.skipPrecision()
	}
	if n, ok := value.(*ast.Literal); ok && n.Kind == ast.String {
		n.Kind, n.Value = numberKind(n.Value)
	}
	return &ast.Interval{Span: p.since(start), Value: value, Unit: unit}
}

// numberKind says what kind of literal a quoted amount is.
func numberKind(s string) (ast.LiteralKind, string) {
	if n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64); err == nil {
		return ast.Int, strconv.FormatInt(n, 10)
	}
	return ast.String, s
}

// intervalString splits INTERVAL '1 month 2 days'.
func (p *parser) intervalString(start int) ast.Expr {
	at := p.pos
	return p.splitInterval(start, at, p.stringValue())
}

// splitInterval makes the sum of the amounts in a string that starts at the token at.
func (p *parser) splitInterval(start, at int, s string) ast.Expr {
	fields := intervalFields(s)
	var sum ast.Expr
	for i := 0; i < len(fields) && len(fields)%2 == 0 && len(fields) < freeLinks; i += 2 {
		kind, value := numberKind(fields[i])
		unit := abbreviatedUnit(fields[i+1])
		if kind != ast.Int || unit == "" {
			sum = nil
			break
		}
		sum = p.addAmount(start, sum, &ast.Interval{Span: p.since(at), Value: p.literal(at, kind, value), Unit: unit})
	}
	if sum == nil {
		return &ast.Interval{Span: p.since(start), Value: p.stringExpr(at, ast.String, s)}
	}
	return sum
}

var (
	isoDuration = dialect.NewPattern(`^p(?:(-?\d+)y)?(?:(-?\d+)m)?(?:(-?\d+)w)?(?:(-?\d+)d)?(?:t(?:(-?\d+)h)?(?:(-?\d+)m)?(?:(-?\d+)s)?)?$`)
	gluedUnit   = dialect.NewPattern(`(\d)([a-z])`)
	// intervalUnits are in the order of ISO 8601, and of the arguments of make_interval.
	intervalUnits = []string{"year", "month", "week", "day", "hour", "minute", "second"}
)

// intervalFields splits '1 year, 2 days', '1y 2d' or 'P1Y2D' into amounts and their units.
func intervalFields(s string) (fields []string) {
	s = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "interval ")
	amounts := isoDuration().FindStringSubmatch(s)
	if amounts == nil {
		return strings.Fields(gluedUnit().ReplaceAllString(strings.ReplaceAll(s, ",", " "), "$1 $2"))
	}
	for i, amount := range amounts[1:] {
		if amount != "" {
			fields = append(fields, amount, intervalUnits[i])
		}
	}
	return fields
}

// intervalMakers gives the units of each function's arguments.
var intervalMakers = map[string][]string{
	"make_interval":    intervalUnits,
	"make_ym_interval": intervalUnits[:2],
	"make_dt_interval": intervalUnits[3:],
}

// madeInterval reads make_interval(days => 7) as INTERVAL 7 DAY. It leaves any other call as it is.
func (p *parser) madeInterval(start int, call *ast.Call) ast.Expr {
	if !strings.HasPrefix(call.Name, "make_") {
		return call
	}
	units := intervalMakers[call.Name]
	if len(call.Args) == 0 || len(call.Args) > len(units) || call.Over != nil || call.Filter != nil || call.OrderBy != nil {
		return call
	}
	var sum ast.Expr
	for i, amount := range call.Args {
		unit := units[i]
		if named, ok := amount.(*ast.NamedArgument); ok {
			amount, unit = named.Value, abbreviatedUnit(named.Name)
		}
		if unit == "" {
			return call
		}
		if literal, ok := amount.(*ast.Literal); !ok || literal.Value != "0" || sum == nil && i == len(call.Args)-1 {
			sum = p.addAmount(start, sum, &ast.Interval{Span: call.Span, Value: amount, Unit: unit})
		}
	}
	return sum
}

// withUnit reads Hive's interval without the keyword: d + 30 days. At the end
// of a select item, the same word is an alias.
func (p *parser) withUnit(start int, value ast.Expr) ast.Expr {
	if p.kind != lex.Word || p.standard() || p.has(dialect.KeyModels) || p.unitAt(p.pos) == "" {
		return value
	}
	if int(p.tokens[p.pos].Depth) == p.itemDepth {
		switch next := p.peek(1); {
		case next == lex.Comma, next == lex.From, next == lex.EOF, next == lex.RParen, next == lex.Union,
			next == lex.Where, next == lex.Pipe, continuesStatement(next):
			return value
		}
	}
	return p.amount(start, value)
}

// abbreviatedUnit is timeUnit with the short forms of PostgreSQL and Redshift.
func abbreviatedUnit(word string) string {
	switch word {
	case "y", "yr", "yrs", "yy", "yyy", "yyyy":
		return "year"
	case "q", "qtr", "qtrs":
		return "quarter"
	case "mon", "mons", "mm":
		return "month"
	case "w", "wk", "weekofyear", "woy", "wy":
		return "week"
	case "d", "dd", "dayofmonth":
		return "day"
	case "h", "hr", "hrs", "hh":
		return "hour"
	case "m", "min", "mins", "mi":
		return "minute"
	case "s", "sec", "secs":
		return "second"
	}
	return timeUnit(word)
}

// skipPrecision passes over the (3) of second(3) or current_timestamp(3).
func (p *parser) skipPrecision() {
	if p.kind == lex.LParen && p.peek(1) == lex.Number && p.standard() {
		p.skipGroup()
	}
}

// product multiplies. n * INTERVAL '1 day' is an interval of n days.
func (p *parser) product(start int, left, right ast.Expr) ast.Expr {
	for _, pair := range [...][2]ast.Expr{{left, right}, {right, left}} {
		if unit, ok := pair[0].(*ast.Interval); ok && p.standard() && unit.Unit != "" {
			if count, ok := unit.Value.(*ast.Literal); ok && count.Value == "1" {
				return &ast.Interval{Span: p.since(start), Value: pair[1], Unit: unit.Unit}
			}
		}
	}
	return p.operation(start, ast.OpMul, left, right)
}
