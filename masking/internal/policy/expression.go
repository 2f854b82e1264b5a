package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/load"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/parser"
	"github.com/bloodline-sql/bloodline/plan"
)

// BindExpression reads text as exactly one expression over the columns of one
// row, in whichever dialect accepts it. The statement names its columns.
func BindExpression(text string) (e rel.Expr, in *rel.Statement, err error) {
	const before, after = "SELECT ", " AS v FROM t"
	specs := slices.Clone(dialect.All)
	slices.Reverse(specs)
	slices.SortStableFunc(specs, func(a, b *dialect.Spec) int { return lateness(a) - lateness(b) })
	for _, spec := range specs {
		script := load.Plans(plan.Build(parser.Parse("expression.sql", []byte(before+text+after), parser.Options{Dialect: parser.Dialect(spec.Name)}), plan.Options{}))
		if len(script.Statements) > 0 && script.Statements[0].Gap != nil {
			err = errors.New(script.Statements[0].Gap.Message)
			continue
		}
		err = errors.New("it must be one expression over one row, with no subquery, aggregate, variable or comment at its end")
		if len(script.Statements) != 1 || len(script.Statements[0].Writes) != 1 || strings.Contains(text, "${") {
			continue
		}
		project, ok := script.Statements[0].Writes[0].Input.(*rel.Project)
		if !ok || len(project.Items) != 1 || int(project.Items[0].End) != len(before+text+" AS v") {
			continue
		}
		if _, ok := project.Input.(*rel.TableScan); ok && !rel.Contains(project.Items[0].Expr, comesFromOutside) {
			return project.Items[0].Expr, script.Statements[0], nil
		}
	}
	return nil, nil, err
}

// lateness puts the dialects in which "text" is a string before the others.
func lateness(spec *dialect.Spec) int {
	if spec.Lexing.QuotesNames {
		return 1
	}
	return 0
}

func comesFromOutside(e rel.Expr) bool {
	switch e.(type) {
	case *rel.Subquery, *rel.Template, *rel.Parameter:
		return true
	}
	return false
}

// CheckExpression makes sure that a custom mask cannot spill into the SQL around
// it, and reports whether it reads other columns than its own.
func CheckExpression(expression string) (needsRow bool, err error) {
	const own = "masked_value"
	filled := Mask{Expression: expression}.Fill(own, nil)
	if other := otherPlaceholder.FindString(quotedText.ReplaceAllString(filled, "")); other != "" {
		return false, fmt.Errorf("the expression %q has %s; only %s and %s are filled in", expression, other, Placeholder, typePlaceholder)
	}
	e, statement, err := BindExpression(filled)
	if err != nil {
		return false, fmt.Errorf("the expression %q cannot be used: %w", expression, err)
	}
	quoted := rel.Contains(e, func(part rel.Expr) bool {
		literal, ok := part.(*rel.Literal)
		return ok && strings.Contains(literal.Value, own)
	})
	if quoted {
		return false, fmt.Errorf("the expression %q has %s inside quotes", expression, Placeholder)
	}
	return rel.Contains(e, func(part rel.Expr) bool {
		ref, ok := part.(*rel.ColumnRef)
		return ok && statement.Columns[ref.ID].Name != own && !isParameter(e, ref.ID)
	}), nil
}

var otherPlaceholder, quotedText = regexp.MustCompile(`\{\w+\}`), regexp.MustCompile(`'[^']*'|"[^"]*"`)

func isParameter(in rel.Expr, id rel.ColID) bool {
	return rel.Contains(in, func(part rel.Expr) bool {
		lambda, ok := part.(*rel.Lambda)
		return ok && len(lambda.Params) > 0 && lambda.Params[0].ID <= id && id <= lambda.Params[len(lambda.Params)-1].ID
	})
}

// Textual reports whether a type is known to hold text.
func Textual(t *ast.Type) bool {
	return t != nil && (t.Name == "string" || t.Name == "json" || t.Name == "enum" || t.Name == "set" ||
		strings.Contains(t.Name, "char") || strings.HasSuffix(t.Name, "text"))
}

// Numeric reports whether a type is known to hold numbers.
func Numeric(t *ast.Type) bool {
	if t == nil {
		return false
	}
	switch t.Name {
	case "tinyint", "smallint", "mediumint", "int", "integer", "bigint", "byte", "short", "long", "decimal", "dec", "numeric", "float", "double", "real":
		return true
	}
	return false
}
