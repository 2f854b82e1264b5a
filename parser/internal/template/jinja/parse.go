package jinja

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// node is literal text (its keyword is ""), an output ("{{"), or a tag with the arms up to its end tag.
type node struct {
	keyword    string
	start, end int
	code       pyeval.Code
	body       []*node
	// next is the elif or else that follows.
	next *node
}

const output = "{{"

// blocks are the tags that have an end tag, and singles are the others.
var (
	blocks  = []string{"if", "for", "macro", "call", "filter", "with", "block", "autoescape", "raw", "snapshot", "test", "docs", "materialization"}
	singles = []string{"set", "elif", "else", "do", "include", "import", "from", "extends", "break", "continue"}
)

// maxTag caps the length of a tag, so that a brace which opens none costs little.
const maxTag = 64 << 10

// parse reads a template. Whatever is not a well-formed tag is text, as '{%' is in a LIKE pattern.
func parse(t *text.Text, spend func(int)) []*node {
	root := &node{}
	open := []*node{root} // the innermost arm of each open block
	kinds := []string{""}
	done := 0
	add := func(n *node) { open[len(open)-1].body = append(open[len(open)-1].body, n) }
	for at := 0; at < len(t.S); at++ {
		if t.S[at] != '{' {
			continue
		}
		tag := readTag(t, at, spend)
		inner := kinds[len(kinds)-1]
		if tag == nil || inner == "raw" && tag.keyword != "endraw" {
			continue
		}
		add(&node{start: done, end: done + len(trimIf(t.S[at+2] == '-', t.S[done:at], strings.TrimRight))})
		done = len(t.S) - len(trimIf(t.S[tag.end-3] == '-', t.S[tag.end:], strings.TrimLeft))
		at = done - 1
		switch {
		case tag.keyword == "#":
		case strings.HasPrefix(tag.keyword, "end"):
			if len(open) > 1 {
				open, kinds = open[:len(open)-1], kinds[:len(kinds)-1]
			}
		case (tag.keyword == "elif" || tag.keyword == "else") && len(open) > 1:
			open[len(open)-1].next, open[len(open)-1] = tag, tag
		case slices.Contains(blocks, tag.keyword), tag.keyword == "set" && tag.code.Find("=") < 0:
			add(tag)
			open, kinds = append(open, tag), append(kinds, tag.keyword)
		default:
			add(tag)
		}
	}
	add(&node{start: done, end: len(t.S)})
	return root.body
}

// trimIf does what a tag's "-" asks for.
func trimIf(asked bool, s string, trim func(s, cutset string) string) string {
	if asked {
		return trim(s, " \t\r\n")
	}
	return s
}

// readTag reads the tag that opens at an offset, or returns nil.
func readTag(t *text.Text, at int, spend func(int)) *node {
	if len(t.S)-at < len("{##}") {
		return nil
	}
	closer := map[byte]string{'{': "}}", '%': "%}", '#': "#}"}[t.S[at+1]]
	if closer == "" {
		return nil
	}
	window := *t
	window.S = t.S[:min(len(t.S), at+maxTag)]
	from := at + 2
	length := strings.Index(window.S[from:], closer)
	if length < 0 {
		spend((len(window.S) - at) / 16)
		return nil
	}
	if closer == "#}" {
		return &node{keyword: "#", start: at, end: from + length + 2}
	}
	if t.S[from] == '-' || t.S[from] == '+' {
		from++
	}
	code, stop, closed := pyeval.Scan(&window, from, func(rest string) bool { return strings.HasPrefix(strings.TrimPrefix(rest, "-"), closer) })
	spend(stop - at)
	if !closed || stop == len(window.S) || len(code.Tokens) == 0 {
		return nil
	}
	tag := &node{keyword: output, start: at, end: stop + strings.Index(t.S[stop:], closer) + 2, code: code}
	if closer == "}}" {
		// '{{1,2}}' and '{{"a":1}}' are data.
		if first := code.At(0)[0]; code.Find(",", ":", ";") >= 0 || !lex.IsWordByte(first) && strings.IndexByte(`'"([-$`, first) < 0 {
			return nil
		}
		return tag
	}
	tag.keyword, tag.code = code.At(0), code.From(1)
	opener := strings.TrimPrefix(tag.keyword, "end")
	if !slices.Contains(blocks, opener) && !slices.Contains(singles, opener) {
		return nil
	}
	return tag
}
