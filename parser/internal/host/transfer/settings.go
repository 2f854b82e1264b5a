package transfer

import (
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// setting is a value of a HOCON document, of which JSON is one form. Job files have
// comments, variables outside quotes and repeated keys, and their places are needed.
type setting struct {
	key   string
	value text.Text
	// inside are the members of an object, or the items of a list.
	inside []*setting
}

// get returns the first member with one of some keys, in any letter case, or an empty setting.
func (s *setting) get(keys ...string) *setting {
	for _, key := range keys {
		for _, member := range s.inside {
			if strings.EqualFold(member.key, key) {
				return member
			}
		}
	}
	return &setting{}
}

// items gives the items of a list, or else the setting alone, or none if it is empty.
func (s *setting) items() []*setting {
	switch {
	case len(s.inside) > 0 && s.inside[0].key == "":
		return s.inside
	case s.inside == nil && s.value.S == "":
		return nil
	}
	return []*setting{s}
}

func (s *setting) strings() (list []string) {
	for _, item := range s.items() {
		list = append(list, item.value.S)
	}
	return list
}

// first is the text of a setting, or of its first item.
func (s *setting) first() string { return append(s.strings(), "")[0] }

type settingsParser struct {
	*text.Text
	at, depth int
}

// parseSettings reads what it can of a document.
func parseSettings(file *text.Text) *setting {
	p := &settingsParser{Text: file}
	p.skip()
	if strings.HasPrefix(p.S[p.at:], "{") {
		p.at++
	}
	return &setting{inside: p.list(true)}
}

// skip passes over spaces, commas and comments.
func (p *settingsParser) skip() {
	for p.at < len(p.S) {
		switch rest := p.S[p.at:]; {
		case rest[0] <= ' ' || rest[0] == ',':
			p.at++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			p.at = lex.LineEnd(p.S, p.at)
		default:
			return
		}
	}
}

// list reads members or items, up to and with their closing bracket.
func (p *settingsParser) list(keyed bool) (list []*setting) {
	const deepest = 100
	p.depth++
	defer func() { p.depth-- }()
	for p.depth < deepest {
		p.skip()
		if p.at >= len(p.S) || p.S[p.at] == '}' || p.S[p.at] == ']' {
			p.at = min(p.at+1, len(p.S))
			break
		}
		s := &setting{}
		if keyed {
			s.key = p.scalar(":={ \t\r\n").S
			p.at = len(p.S) - len(strings.TrimLeft(p.S[p.at:], ":= \t\r\n"))
		}
		if p.at < len(p.S) && (p.S[p.at] == '{' || p.S[p.at] == '[') {
			s.value = p.Slice(p.at, p.at+1)
			p.at++
			s.inside = p.list(s.value.S == "{")
			s.value.S = ""
		} else {
			s.value = p.scalar(",}]\r\n#")
		}
		list = append(list, s)
	}
	return list
}

// scalar reads strings and bare text, which join, up to one of some characters.
func (p *settingsParser) scalar(stops string) text.Text {
	var b text.Builder
	for first := p.at; p.at < len(p.S) && (p.at == first || strings.IndexByte(stops, p.S[p.at]) < 0); {
		start := p.at
		switch {
		case strings.HasPrefix(p.S[start:], `"""`):
			body, _, _ := strings.Cut(p.S[start+3:], `"""`)
			b.Copy(p.Text, start+3, start+3+len(body))
			p.at = min(start+len(body)+6, len(p.S))
		case p.S[start] == '"':
			p.quoted(&b)
		default:
			p.at = max(text.HoleEnd(p.S, start), start+1)
			b.Copy(p.Text, start, p.at)
		}
	}
	t := b.Text()
	return t.Slice(0, len(strings.TrimRight(t.S, " \t")))
}

func (p *settingsParser) quoted(b *text.Builder) {
	p.at++
	for p.at < len(p.S) && p.S[p.at] != '"' {
		start := p.at
		r, _, rest, err := strconv.UnquoteChar(p.S[start:], '"')
		if p.S[start] == '\\' && err == nil {
			p.at = len(p.S) - len(rest)
			b.Put(string(r), p.Span(int32(start), int32(p.at)))
			continue
		}
		if strings.HasPrefix(p.S[start:], `\/`) {
			start++
		}
		p.at = start + 1
		b.Copy(p.Text, start, p.at)
	}
	p.at = min(p.at+1, len(p.S))
}
