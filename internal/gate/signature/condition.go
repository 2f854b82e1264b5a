package signature

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

const conditionMark = "when "

func isCondition(step string) bool { return strings.HasPrefix(step, conditionMark) }

// conditionStep stands for the rows in which a CASE or an IF gives one of its operands. It is "" for any other operand.
func (s *signer) conditionStep(e, operand rel.Expr) string {
	var parts []Hash
	for _, t := range testsFor(e, operand) {
		parts = append(parts, Of("", s.expr(t.condition), Flag(t.holds)))
	}
	if parts == nil {
		return ""
	}
	return conditionMark + strconv.FormatUint(uint64(OfSet("", parts)), 16)
}

// test is a condition that must hold, or must not, for an arm to be taken.
type test struct {
	condition rel.Expr
	holds     bool
}

// testsFor lists those of an arm, but for the guards against empty values.
func testsFor(e, arm rel.Expr) (tests []test) {
	switch e := e.(type) {
	case *rel.Case:
		taken := slices.IndexFunc(e.Whens, func(when rel.When) bool { return when.Result == arm })
		if taken < 0 && arm != e.Else {
			return nil
		}
		for i, when := range e.Whens {
			if taken < 0 || i <= taken {
				tests = append(tests, test{condition: when.Condition, holds: i == taken})
			}
		}
	case *rel.Call:
		if at := slices.Index(e.Args, arm); e.Def == function.If && at > 0 {
			tests = []test{{condition: e.Args[0], holds: at == 1}}
		}
	}
	tests = slices.DeleteFunc(tests, func(t test) bool { return isGuard(t.condition) })
	if len(tests) == 0 {
		return nil
	}
	return tests
}
