package loss

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/shopspring/decimal"
)

// row gives twice the value of each variable, so that halves lie between the constants. Variable 0 is an integer.
type row [3]int64

func randomFormula(r *rand.Rand, depth int) (*formula, func(row) bool) {
	if depth == 0 || r.IntN(5) == 0 {
		v, n, order := r.IntN(3), r.Int64N(3), ordering(1+r.IntN(6))
		return &formula{kind: atom, variable: strconv.Itoa(v), constant: constant{number: decimal.NewFromInt(n)}, order: order, whole: v == 0},
			func(x row) bool {
				return x[v] < 2*n && order&below != 0 || x[v] == 2*n && order&equal != 0 || x[v] > 2*n && order&above != 0
			}
	}
	f, holds := randomFormula(r, depth-1)
	g, also := randomFormula(r, depth-1)
	switch r.IntN(5) {
	case 0:
		return not(f), func(x row) bool { return !holds(x) }
	case 1:
		return or(f, g), func(x row) bool { return holds(x) || also(x) }
	}
	return and(f, g), func(x row) bool { return holds(x) && also(x) }
}

func TestSearchAgreesWithTryingEveryRow(t *testing.T) {
	for seed := range uint64(5000) {
		f, holds := randomFormula(rand.New(rand.NewPCG(seed, 0)), 4)
		want := false
		for i := range int64(5 * 7 * 7) {
			want = want || holds(row{i%5*2 - 2, i/5%7 - 1, i/35 - 1})
		}
		if got := possible(f); got != want {
			t.Fatalf("seed %d: got %v", seed, got)
		}
	}
}
