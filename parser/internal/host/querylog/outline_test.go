package querylog

import "testing"

func TestQueriesOfOneShapeHaveOneOutline(t *testing.T) {
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{"id IN (1001, 1002)", "id IN (7007)", true},
		{"total >= 150.5", "total >= 9000", true},
		{"x = 1 LIMIT 100", "x = 1 LIMIT 500", true},
		{"dt = '2026-01-05'", "dt = '2026-02-06'", true},
		{"kind = 'sale'", "kind = 'refund'", false},
		{"loaded > 1767225600", "loaded > 1767312000", false},
		{"day_no > 100", "day_no > 400", false},
		{"dt > date_sub(now(), 100)", "dt > date_sub(now(), 400)", false},
		{"dt > now() - 100", "dt > now() - 400", false},
	} {
		first, _ := outlineOf("SELECT a FROM t WHERE " + c.first)
		second, _ := outlineOf("SELECT a FROM t WHERE " + c.second)
		if first == second != c.same {
			t.Errorf("%q and %q have the outlines %q and %q", c.first, c.second, first, second)
		}
	}
}
