package sqlgen

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"
)

func TestAcceptedPatternsMatchAlikeUnderBothRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(pieces []string, most int) string {
		var b strings.Builder
		for range 1 + random.IntN(most) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	accepted := 0
	for range 5_000 {
		pattern := draw(strings.Fields("a a b b . [ab] | | ? + * +? ^ $ (a|ab) (ab)"), 5)
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil || !firstIsLongest(parsed) {
			continue
		}
		accepted++
		first, longest := regexp.MustCompile(pattern), regexp.MustCompile(pattern)
		longest.Longest()
		for range 20 {
			text := draw([]string{"a", "b", "c"}, 6)
			if got, want := longest.ReplaceAllString(text, "-"), first.ReplaceAllString(text, "-"); got != want {
				t.Fatalf("%s on %s gives %s and %s", pattern, text, got, want)
			}
		}
	}
	if accepted < 1_000 {
		t.Errorf("only %d patterns were accepted", accepted)
	}
}
