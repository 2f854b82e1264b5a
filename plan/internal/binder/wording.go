package binder

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// noteQualifier records that a prefix, which may be empty, was taken for a relation.
func (b *binder) noteQualifier(prefix []ast.Ident, from *qualifier) {
	if len(prefix) == 0 || from == nil {
		return
	}
	last := prefix[len(prefix)-1]
	b.noteCase(last.Span, from.given)
	if from.unaliased != nil {
		w := &b.out.Wording
		w.Qualifiers = append(w.Qualifiers, rel.Qualifier{Span: prefix[0].Cover(last.Span), Table: from.unaliased, WithDatabase: len(prefix) > 1})
	}
}

// noteCase records a name that is used in another letter case than it was given, where that may matter.
func (b *binder) noteCase(used, given rel.Span) {
	if !b.site.dialect.Names.CaseMayMatter || b.site.depth > 0 {
		return
	}
	bare := func(at rel.Span) string {
		written := b.site.file.Slice(at)
		written = written[strings.LastIndex(written, ".")+1:]
		if b.site.dialect.Binding.QuotesKeepCase && !strings.HasSuffix(written, `"`) && b.site.dialect.Quoting.Capitals {
			return strings.ToUpper(written)
		}
		if b.site.dialect.Binding.QuotesKeepCase && !strings.HasSuffix(written, `"`) {
			return fold(written)
		}
		return strings.Trim(written, "`\"' ")
	}
	if x, y := bare(used), bare(given); x != y && strings.EqualFold(x, y) {
		b.out.Wording.Recased = append(b.out.Wording.Recased, used)
	}
}

func (b *binder) noteTableFunction(call *rel.Call) {
	if b.site.depth == 0 {
		b.out.Wording.TableFunctions = append(b.out.Wording.TableFunctions, call)
	}
}

func (b *binder) noteAliasUse(at, item rel.Span) {
	if b.site.depth == 0 {
		b.out.Wording.AliasUses = append(b.out.Wording.AliasUses, rel.AliasUse{Span: at, Item: item})
	}
}
