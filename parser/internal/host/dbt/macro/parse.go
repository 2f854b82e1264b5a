package macro

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// statement is literal text (its keyword is ""), an output ("{{"), or a tag with all up to its end tag.
type statement struct {
	keyword string
	// start and end are those of the text, or of the opening tag.
	start, end int
	// last is the end of a block's end tag.
	last int
	// name is that of a macro or of one of dbt's blocks.
	name string
	// value is what is written, tested, set, called or looped over. filter is a loop's condition, or the filters of a block.
	target, value, filter *expression
	parameters            []parameter
	body, otherwise       []*statement
}

type parameter struct {
	name     string
	fallback *expression
}

const output = "{{"

// Template is a parsed file, or one block of it.
type Template struct {
	source string
	body   []*statement
	// Name is that of the block.
	Name string
}

// Parse reads a template.
func Parse(source string) (*Template, *SyntaxError) { return parse(source, false) }

// ParseBlocks reads a file of macros, snapshots or docs. As in dbt, what lies between those does not count.
func ParseBlocks(source string) (*Template, *SyntaxError) { return parse(source, true) }

func parse(source string, blocksOnly bool) (t *Template, fault *SyntaxError) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *SyntaxError:
			fault = cause
		default:
			panic(cause)
		}
	}()
	p := &parser{source: source, tokens: tokenize(source, blocksOnly)}
	body, _ := p.body()
	return &Template{source: source, body: body}, nil
}

// Blocks lists the blocks of a kind, such as "snapshot", at the top of a template.
func (t *Template) Blocks(keyword string) (blocks []*Template) {
	if t == nil {
		return nil
	}
	for _, s := range t.body {
		if s.keyword == keyword {
			blocks = append(blocks, &Template{source: t.source, body: s.body, Name: s.name})
		}
	}
	return blocks
}

// UpTo gives the part of a template that starts no later than an offset.
func (t *Template) UpTo(offset int) *Template {
	end := slices.IndexFunc(t.body, func(s *statement) bool { return s.start > offset })
	if end < 0 {
		return t
	}
	return &Template{source: t.source, body: t.body[:end]}
}

// Macro is the definition of one.
type Macro struct {
	Name, Package string
	// source is the text of the whole file that defines it. file has it too, unless it is none of the project's.
	source     string
	file       *source.File
	definition *statement
}

// Macros lists those at the top of a template, which is a package's. path is "" if it is no file of the project.
func (t *Template) Macros(pkg, path string) (macros []*Macro) {
	var file *source.File
	if path != "" {
		file = source.NewFile(path, t.source)
	}
	for _, s := range t.body {
		if s.keyword == "macro" {
			macros = append(macros, &Macro{Name: s.name, Package: pkg, source: t.source, file: file, definition: s})
		}
	}
	return macros
}

// Text is the macro as it is written, from its opening tag to its end tag.
func (m *Macro) Text() string { return m.source[m.definition.start:m.definition.last] }

type parser struct {
	source    string
	tokens    []token
	at, depth int
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind == endOfFile {
		p.fail("more")
	}
	p.at++
	return t
}

func (p *parser) fail(expected string) {
	t, found := p.peek(), "the end of the file"
	if t.kind != endOfFile {
		found = t.text[:min(len(t.text), 20)]
	}
	panic(&SyntaxError{t.start, "expected " + expected + ", but found " + found})
}

// is reports whether the next token is a certain word or symbol.
func (p *parser) is(text string) bool {
	t := p.peek()
	return t.text == text && (t.kind == word || t.kind == symbol)
}

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(text)
	}
}

func (p *parser) name() string {
	if p.peek().kind != word {
		p.fail("a name")
	}
	return p.next().text
}

// closeTag reads the end of a tag, and gives its offset.
func (p *parser) closeTag() int {
	p.accept(":")
	if p.peek().kind != closeTag {
		p.fail("the end of the tag")
	}
	return p.next().end
}

func (p *parser) enter() {
	p.depth++
	if p.depth > maxDepth {
		panic(&SyntaxError{p.peek().start, "this is nested too deeply"})
	}
}

// body reads up to the keyword of one of some tags, which it returns. Without any, it reads to the end of the file.
func (p *parser) body(enders ...string) (body []*statement, ender string) {
	p.enter()
	defer func() { p.depth-- }()
	for p.peek().kind != endOfFile {
		t := p.next()
		s := &statement{start: t.start, end: t.end}
		switch t.kind {
		case openOutput:
			s.keyword, s.value = output, p.tuple(p.expression)
			s.end = p.closeTag()
		case openTag:
			s.keyword = p.name()
			if slices.Contains(enders, s.keyword) {
				return body, s.keyword
			}
			p.tag(s)
		}
		body = append(body, s)
	}
	if enders != nil {
		p.fail("{% " + enders[0] + " %}")
	}
	return body, ""
}

// block reads the end of an opening tag, the body, and the end tag.
func (p *parser) block(s *statement) {
	s.end = p.closeTag()
	s.body, _ = p.body("end" + s.keyword)
	s.last = p.closeTag()
}

func (p *parser) tag(s *statement) {
	switch s.keyword {
	case "if":
		p.condition(s)
	case "for":
		p.loop(s)
	case "set":
		p.assignment(s)
	case "do", "print":
		s.value = p.tuple(p.expression)
		s.end = p.closeTag()
	case "break", "continue":
		s.end = p.closeTag()
	case "macro":
		s.name, s.parameters = p.name(), p.parameters()
		p.block(s)
	case "call":
		s.parameters, s.value = p.parameters(), p.expression()
		p.block(s)
	case "filter":
		from := p.at
		s.filter = p.filters(p.filter(p.blockText(), from), from)
		p.block(s)
	case "with":
		s.parameters = p.parameterList()
		p.block(s)
	case "snapshot", "docs", "test", "data_test", "materialization", "block", "autoescape":
		s.name = p.name()
		for p.peek().kind != closeTag {
			p.next()
		}
		p.block(s)
	default:
		panic(&SyntaxError{s.start, "unexpected {% " + s.keyword + " %}"})
	}
}

// blockName holds the text of a block while its filters are applied. No template can write it.
const blockName = "(block)"

func (p *parser) blockText() *expression { return &expression{kind: nameOf, name: blockName} }

func (p *parser) condition(s *statement) {
	for {
		s.value = p.tuple(p.expression)
		s.end = p.closeTag()
		var ender string
		s.body, ender = p.body("endif", "elif", "else")
		if ender != "elif" {
			p.otherwise(s, ender, "endif")
			return
		}
		next := &statement{keyword: "if", start: p.peek().start}
		s.otherwise, s = []*statement{next}, next
	}
}

func (p *parser) otherwise(s *statement, ender, last string) {
	p.closeTag()
	if ender == "else" {
		s.otherwise, _ = p.body(last)
		p.closeTag()
	}
}

func (p *parser) loop(s *statement) {
	s.target = p.tuple(p.primary)
	p.expect("in")
	s.value = p.tuple(p.disjunction)
	if p.accept("if") {
		s.filter = p.expression()
	}
	p.accept("recursive")
	s.end = p.closeTag()
	var ender string
	s.body, ender = p.body("endfor", "else")
	p.otherwise(s, ender, "endfor")
}

func (p *parser) assignment(s *statement) {
	s.target = p.tuple(p.postfix)
	if p.accept("=") {
		s.value = p.tuple(p.expression)
		s.end = p.closeTag()
		return
	}
	s.filter = p.filters(p.blockText(), p.at)
	p.block(s)
}

func (p *parser) parameters() (list []parameter) {
	if p.accept("(") {
		list = p.parameterList()
		p.expect(")")
	}
	return list
}

func (p *parser) parameterList() (list []parameter) {
	for p.peek().kind == word {
		next := parameter{name: p.name()}
		if p.accept("=") {
			next.fallback = p.expression()
		}
		list = append(list, next)
		p.accept(",")
	}
	return list
}

// HasTags reports whether a text needs rendering.
func HasTags(s string) bool {
	return strings.Contains(s, "{{") || strings.Contains(s, "{%") || strings.Contains(s, "{#")
}
