package vars

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

var exampleOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)(?:-d|--define|--?hivevar|--?hiveconf)(?:\s+|=)(['"]?)([\w.:]+)=('[^'\r\n]*'|"[^"\r\n]*"|[^\s\\]*)`)
})

// usageExamples finds the values in comments such as "hive -f job.hql -d day=1". The first for a name holds.
func usageExamples(sql string, settings dialect.Lexing) map[string]string {
	examples := map[string]string{}
	lexer := lex.Lexer{Lexing: settings, Src: sql}
	for lexer.Pos < len(sql) {
		start := lexer.Pos
		comment := sql[start:lexer.Next().Start]
		if !strings.Contains(comment, "=") {
			continue
		}
		for _, m := range exampleOption().FindAllStringSubmatch(comment, -1) {
			name, value := Bare(m[2]), strings.TrimSuffix(m[3], m[1])
			if len(value) > 1 && strings.ContainsAny(value[:1], `'"`) {
				value = value[1 : len(value)-1]
			}
			isPlaceholder := value == "" || strings.ContainsAny(value[:1], "<[") || strings.ContainsAny(value, "${`")
			if examples[name] == "" && !isPlaceholder {
				examples[name] = value
			}
		}
	}
	return examples
}
