package rel

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

// Formatter writes expressions for people to read. The text is not meant to run.
type Formatter struct {
	Column   func(ColID) string
	Subquery func(*Subquery) string
}

// Expr writes one expression.
func (f Formatter) Expr(e Expr) string {
	var out strings.Builder
	f.write(&out, e)
	return out.String()
}

// List writes expressions with commas between them.
func (f Formatter) List(list []Expr) string {
	var out strings.Builder
	f.writeList(&out, "", list, ", ", "")
	return out.String()
}

// Keys writes sort keys.
func (f Formatter) Keys(keys []SortKey) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = f.Expr(key.Expr)
		if key.Descending {
			parts[i] += " DESC"
		}
		if key.Nulls != "" {
			parts[i] += " NULLS " + strings.ToUpper(key.Nulls)
		}
	}
	return strings.Join(parts, ", ")
}

func (f Formatter) writeList(out *strings.Builder, before string, list []Expr, between, after string) {
	out.WriteString(before)
	for i, e := range list {
		if i > 0 {
			out.WriteString(between)
		}
		f.write(out, e)
	}
	out.WriteString(after)
}

func (f Formatter) wrap(out *strings.Builder, before string, e Expr, after string) {
	if e != nil {
		f.writeList(out, before, []Expr{e}, "", after)
	}
}

func (f Formatter) write(out *strings.Builder, e Expr) {
	switch e := e.(type) {
	case *ColumnRef:
		out.WriteString(f.Column(e.ID))
	case *Member:
		out.WriteString(f.Column(e.Rest) + "." + e.Name)
	case *Unknown:
		out.WriteString("unknown(" + e.Name + ")")
	case *Literal:
		out.WriteString(formatLiteral(e))
	case *Template:
		out.WriteString(formatTemplate(e))
	case *Parameter:
		out.WriteString(":" + e.Name)
	case *OneOf:
		f.writeList(out, "one of(", e.Choices, " | ", ")")
	case *Operation:
		f.writeOperation(out, e)
	case *Call:
		f.writeCall(out, e)
	case *Case:
		out.WriteString("CASE")
		f.wrap(out, " ", e.Operand, "")
		for _, when := range e.Whens {
			f.wrap(out, " WHEN ", when.Condition, "")
			f.wrap(out, " THEN ", when.Result, "")
		}
		f.wrap(out, " ELSE ", e.Else, "")
		out.WriteString(" END")
	case *Cast:
		if e.Try {
			out.WriteString("TRY_")
		}
		f.wrap(out, "CAST(", e.Expr, " AS "+e.Type.String()+")")
	case *Get:
		f.write(out, e.Base)
		f.wrap(out, "[", e.Key, "]")
		if e.Key == nil {
			out.WriteString(string(e.Path))
		}
	case *Lambda:
		names := make([]string, len(e.Params))
		for i, param := range e.Params {
			names[i] = f.Column(param.ID)
		}
		f.wrap(out, "("+strings.Join(names, ", ")+") -> ", e.Body, "")
	case *Interval:
		f.wrap(out, "INTERVAL ", e.Value, " "+strings.ToUpper(e.Unit))
	case *Subquery:
		f.wrap(out, "", e.Left, " "+string(e.Op)+" ")
		out.WriteString([...]string{"", "EXISTS ", "ANY ", "ALL "}[e.Kind] + f.Subquery(e))
	}
}

func (f Formatter) writeOperation(out *strings.Builder, e *Operation) {
	op := strings.ToUpper(string(e.Op))
	switch e.Op {
	case ast.OpNot, ast.OpBitNot:
		f.writeList(out, op+" ", e.Args, "", "")
	case ast.OpNeg:
		f.writeList(out, "-", e.Args, "", "")
	case ast.OpIsNull, ast.OpIsTrue, ast.OpIsFalse:
		f.writeList(out, "(", e.Args, "", " "+op+")")
	case ast.OpIn:
		f.wrap(out, "(", e.Args[0], " IN ")
		f.writeList(out, "(", e.Args[1:], ", ", "))")
	case ast.OpBetween:
		f.wrap(out, "(", e.Args[0], " BETWEEN ")
		f.writeList(out, "", e.Args[1:], " AND ", ")")
	case ast.OpRow:
		f.writeList(out, "(", e.Args, ", ", ")")
	default:
		f.writeList(out, "(", e.Args, " "+op+" ", ")")
	}
}

func (f Formatter) writeCall(out *strings.Builder, e *Call) {
	out.WriteString(e.Name + "(")
	if e.Distinct {
		out.WriteString("DISTINCT ")
	}
	if e.Def == function.Count && len(e.Args) == 0 {
		out.WriteString("*")
	}
	if e.Def == function.Routine {
		f.writeList(out, "", e.Args[routineParts:], ", ", ")")
		f.wrap(out, " RETURNS ", e.Args[0], "")
		return
	}
	f.writeList(out, "", e.WrittenArgs(), ", ", ")")
	if e.IgnoreNulls {
		out.WriteString(" IGNORE NULLS")
	}
	if len(e.OrderBy) > 0 {
		out.WriteString(" WITHIN GROUP (ORDER BY " + f.Keys(e.OrderBy) + ")")
	}
	f.wrap(out, " FILTER (WHERE ", e.Filter, ")")
	if e.Over == nil {
		return
	}
	var parts []string
	if len(e.Over.PartitionBy) > 0 {
		parts = append(parts, "PARTITION BY "+f.List(e.Over.PartitionBy))
	}
	if len(e.Over.OrderBy) > 0 {
		parts = append(parts, "ORDER BY "+f.Keys(e.Over.OrderBy))
	}
	out.WriteString(" OVER (" + strings.TrimSpace(strings.Join(append(parts, e.Over.Frame), " ")) + ")")
}

func formatLiteral(e *Literal) string {
	quoted := strconv.Quote(e.Value)
	quoted = "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`) + "'"
	switch e.Kind {
	case ast.Null:
		return "NULL"
	case ast.Default:
		return "DEFAULT"
	case ast.String:
		return quoted
	case ast.Date:
		return "DATE " + quoted
	case ast.Timestamp:
		return "TIMESTAMP " + quoted
	case ast.Binary:
		return "X" + quoted
	}
	return e.Value
}

func formatTemplate(e *Template) string {
	var out strings.Builder
	for _, part := range e.Parts {
		if part.Variable == "" {
			out.WriteString(part.Text)
		} else {
			out.WriteString("${" + part.Variable + "}")
		}
	}
	if e.Quoted {
		return "'" + out.String() + "'"
	}
	return out.String()
}
