package binder

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// tagComment returns the SQL comments beside a definition that hold tags: one
// after it on its last line, and those on lines of their own just above it.
func (b *binder) tagComment(def rel.Span) string {
	if !b.annotated || def.End <= def.Start {
		return ""
	}
	file, found := b.site.file, ""
	add := func(text string) (isComment bool) {
		for _, opener := range []string{"--", "/*", "#"} {
			comment, ok := strings.CutPrefix(strings.TrimSpace(text), opener)
			comment, _, _ = strings.Cut(comment, "*/")
			if ok && strings.Contains(comment, catalog.TagMark) {
				found += " " + strings.TrimSpace(comment)
			}
			isComment = isComment || ok
		}
		return isComment
	}
	after := file.Text[min(int(def.End), len(file.Text)):]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	add(strings.TrimLeft(after, " \t,();"))
	before := strings.TrimRight(file.Text[:min(int(def.Start), len(file.Text))], " \t,(")
	if strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r") {
		line := file.Line(def.Start) - 1
		for add(file.LineText(line)) {
			line--
		}
	}
	return found
}
