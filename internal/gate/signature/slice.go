package signature

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// sliceFormat has the first and the last character that are kept. Those that count from the end are negative.
const sliceFormat = "characters %d to %d"

// sliceStep gives one step for all the ways to spell a fixed part of a text, or "" for any other expression.
func sliceStep(e rel.Expr, engine ast.Dialect) string {
	if cast, ok := e.(*rel.Cast); ok {
		if length, isText := textLength(cast.Type); isText && length < wholeLength {
			return fmt.Sprintf(sliceFormat, 1, length)
		}
	}
	call, ok := e.(*rel.Call)
	if !ok || len(call.Args) < 2 || call.Def == function.Unknown {
		return ""
	}
	n, isFixed := integer(call.Args[1])
	length, hasLength := math.MaxInt32/2, true
	if len(call.Args) > 2 {
		length, hasLength = integer(call.Args[2])
	}
	isSubstring := call.Def == function.Named("substr") || call.Def == function.Named("substring")
	switch {
	case !isFixed || !hasLength || length < 0:
	case call.Def == function.Named("left") && n > 0:
		return fmt.Sprintf(sliceFormat, 1, n)
	case call.Def == function.Named("right") && n > 0:
		return fmt.Sprintf(sliceFormat, -n, -1)
	case isSubstring && n > 0:
		return fmt.Sprintf(sliceFormat, n, n+length-1)
	case isSubstring && n < 0 && !dialect.Of(engine).Binding.StartsBeforeText:
		return fmt.Sprintf(sliceFormat, n, min(n+length-1, -1))
	}
	return ""
}

// wholeLength is that from which a cast to text is taken to be for the type's sake, and to cut nothing off.
const wholeLength = 20

func textLength(t *ast.Type) (length int, isText bool) {
	if t == nil || !strings.Contains(t.Name, "char") {
		return 0, false
	}
	length, err := strconv.Atoi(t.Params)
	return length, err == nil
}

func integer(e rel.Expr) (int, bool) {
	switch e := e.(type) {
	case *rel.Literal:
		n, err := strconv.ParseInt(e.Value, 10, 24)
		return int(n), err == nil
	case *rel.Operation:
		if e.Op == ast.OpNeg {
			n, ok := integer(e.Args[0])
			return -n, ok
		}
	}
	return 0, false
}

// sliceHolds reports whether two steps are slices, of which the first has all that the second does.
func sliceHolds(outer, inner string) bool {
	var first, last, from, to int
	if _, err := fmt.Sscanf(outer, sliceFormat, &first, &last); err != nil {
		return false
	}
	_, err := fmt.Sscanf(inner, sliceFormat, &from, &to)
	return err == nil && first < 0 == (from < 0) && first <= from && to <= last
}
