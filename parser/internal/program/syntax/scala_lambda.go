package syntax

import (
	"regexp"
	"strings"
	"sync"
)

// The grammar reads a definition in the body of a lambda only if that is indented on a line of its own. So
//
//	{ row => val id = row.id; save(id) }
//
// does not parse. It is given { row ;  val id = row.id; save(id) }, and the arrow is found again in the source.

var lambdaHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{(?:\s|//.*\n)*(implicit\s)?\s*(?:\w+|\([\w\s,:.()\[\]]*\))\s*(?::\s*[\w.]+(?:\[[\w\s,.()\[\]]*\])?\s*)?(=>)`)
})

// withoutArrows makes the parameters of each lambda in braces into a statement, and keeps every offset.
func withoutArrows(input []byte) []byte {
	const longestHead = 500
	for brace, c := range input {
		if c != '{' || brace > 0 && input[brace-1] == '.' { // import a.{b => c}
			continue
		}
		head := input[brace:min(len(input), brace+longestHead)]
		at := lambdaHead().FindSubmatchIndex(head)
		if at == nil {
			continue
		}
		if at[2] >= 0 {
			copy(head[at[2]:], strings.Repeat(" ", len("implicit")))
		}
		copy(head[at[4]:], "; ")
	}
	return input
}

// braces converts a block, which may be such a lambda.
func (v *scalaConverter) braces(c *concrete) *Node {
	head := c.part(0)
	if head == nil || !strings.HasPrefix(strings.TrimLeft(v.source[head.end:c.end], " \t\r\n"), "=>") {
		return v.block(c)
	}
	heads := []*concrete{head}
	if head.is("tuple_expression", "parenthesized_expression", "unit") {
		heads = head.parts()
	}
	parameters := each(heads, func(p *concrete) *Node {
		if p.is("ascription_expression") {
			return v.named(Parameter, v.name(p.part(0)), p, nil, v.typeName(p.part(-1)))
		}
		return v.named(Parameter, v.name(p), p)
	})
	return flagged(Valued, v.function("", c, parameters, v.node(Block, c, v.statements(c.parts()[1:])...)))
}

var selfType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{(?:\s|//.*\n|/\*(?s:.*?)\*/)*(\w+)\s*(?::[\w\s.\[\],&#]+)?=>`)
})

// classBody converts that of a class, whose start may look like a lambda's: { outer => ... } gives this another name.
func (v *scalaConverter) classBody(c *concrete) *Node {
	body := v.block(c)
	if m := selfType().FindStringSubmatch(v.text(c)); m != nil && m[1] != "this" {
		body.Name = m[1]
	}
	return body
}
