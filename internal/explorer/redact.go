package explorer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// quotation matches text in quotes, with the word before it if that says that it is a name.
// A message may be cut short, so the closing quote may be missing. A quote after a letter is an apostrophe.
var quotation = regexp.MustCompile(`(?s)(\b(?:column|field) )?("(?:\\.|[^"\\])*"?|\B'(?:\\.|[^'\\])*'?)`)

// withoutQuotations takes out of a message what it quotes from a file, which may be a literal.
// It keeps the names of columns, our own commands, and punctuation.
func withoutQuotations(message string) string {
	return quotation.ReplaceAllStringFunc(message, func(match string) string {
		hasText := strings.ContainsFunc(match, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		isName := match[0] != '"' && match[0] != '\''
		if !hasText || isName || ownCommand.MatchString(match) {
			return match
		}
		return match[:1] + "…" + match[:1]
	})
}

var ownCommand = regexp.MustCompile(`^'bloodline [a-z]+'$`)

// redact takes the quotations out of every message. It copies what the snapshot shares with it.
func (d *Digest) redact() {
	for _, gaps := range []*Gaps{&d.Tags.Gaps, &d.Retention.Gaps, &d.Unused.Gaps} {
		*gaps = gaps.redacted()
	}
	for table, gaps := range d.Gaps {
		d.Gaps[table] = gaps.redacted()
	}
	for _, list := range []*[]source.Diagnostic{&d.Tags.Diagnostics, &d.Retention.Diagnostics, &d.Unused.Diagnostics} {
		*list = slices.Clone(*list)
		for i := range *list {
			diagnostic := &(*list)[i]
			diagnostic.Message, diagnostic.Help = withoutQuotations(diagnostic.Message), withoutQuotations(diagnostic.Help)
		}
	}
	for _, page := range d.Tagged {
		for i := range page.Items {
			page.Items[i].Doubt = withoutQuotations(page.Items[i].Doubt)
		}
	}
	for i := range d.Retention.Items {
		kept := &d.Retention.Items[i]
		kept.redact()
		for j := range kept.Columns {
			kept.Columns[j].redact()
		}
	}
	d.Coverage.redact()
}

func (g Gaps) redacted() Gaps {
	g.First = slices.Clone(g.First)
	for i := range g.First {
		g.First[i].Message = withoutQuotations(g.First[i].Message)
	}
	return g
}

func (v *Verdict) redact() {
	own := *v.Verdict
	own.Reason = withoutQuotations(own.Reason)
	v.Verdict = &own
}

func (c *Coverage) redact() {
	for i := range c.Items {
		finding := &c.Items[i]
		finding.Message, finding.Help = withoutQuotations(finding.Message), withoutQuotations(finding.Help)
	}
	c.Causes = slices.Clone(c.Causes)
	for i := range c.Causes {
		advice := slices.Clone(c.Causes[i].Advice)
		for j := range advice {
			advice[j].Help = withoutQuotations(advice[j].Help)
		}
		c.Causes[i].Advice = advice
	}
}
