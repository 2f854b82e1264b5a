package loss_test

import (
	"fmt"
	"testing"
)

func TestAliasesLoseTheSameRows(t *testing.T) {
	outline := func(condition, name string) (text string) {
		for _, l := range find(t, "INSERT INTO o SELECT * FROM t WHERE "+fmt.Sprintf(condition, name)) {
			text += fmt.Sprintf("%s/%s ", l.Kind, l.Cause)
		}
		return text
	}
	cases := []struct{ condition, name, alias string }{
		{condition: "%s(id) = 'A'", name: "upper", alias: "ucase"},
		{condition: "%s(x IS NULL, 0, x) > 1", name: "if", alias: "iff"},
		{condition: "%s(id) > 1", name: "length", alias: "char_length"},
	}
	for _, c := range cases {
		// None of the conditions can be NULL, which only the catalogue can tell.
		for _, name := range []string{c.name, c.alias} {
			if got := outline(c.condition, name); got != "filter/false " {
				t.Errorf("%s loses rows by %s", name, got)
			}
		}
		if got := outline(c.condition, "mine"); got != "filter/false filter/null " {
			t.Errorf("an unknown function loses rows by %s", got)
		}
	}
}
