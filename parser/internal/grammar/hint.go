package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

var (
	placingWord = dialect.NewPattern(`(?i)\b(?:repartition|repartition_by_range|rebalance)\b`)
	// hintName also takes a dot or a parenthesis after a name, which shows that it is no column.
	hintName = dialect.NewPattern("(?:`([^`]+)`|([\\pL\\d_]+))(\\s*[.(])?")
)

// placingHint gives the names that follow REPARTITION or REBALANCE in the hints before this token.
// It takes all to the end of the hints, so that no comment or quote among the arguments can hide one.
func (p *parser) placingHint() (names []ast.Ident) {
	start, end := p.tokens[p.pos-1].End, p.tokens[p.pos].Start
	if end <= start || !strings.Contains(p.src[start:end], "/*+") {
		return nil
	}
	word := placingWord().FindStringIndex(p.src[start:end])
	if word == nil {
		return nil
	}
	start += int32(word[1])
	for _, match := range hintName().FindAllStringSubmatch(p.src[start:end], -1) {
		quoted, bare, after := match[1], match[2], match[3]
		if after == "" && (quoted != "" || strings.Trim(bare, "0123456789") != "") {
			names = append(names, ast.Ident{Span: p.Text.Span(start, end), Name: Fold(quoted + bare), Quoted: quoted != ""})
		}
	}
	return names
}
