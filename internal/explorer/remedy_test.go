package explorer

import (
	"os"
	"regexp"
	"testing"
)

func TestEveryCodeOfAScanHasARemedy(t *testing.T) {
	manual, err := os.ReadFile("../../docs/diagnostics.md")
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| (?:Any file|SQL|Variables|Scripts|dbt)").FindAllSubmatch(manual, -1)
	if err != nil || len(rows) < 20 {
		t.Fatal(len(rows), "codes:", err)
	}
	for _, row := range rows {
		if remedies[string(row[1])].meaning == "" {
			t.Errorf("%s has no remedy", row[1])
		}
	}
}
