package iql

import (
	"fmt"

	"github.com/bloodline-sql/bloodline/internal/base/source"
)

// Caps on what is parsed.
const (
	maxFileSize   = 64 << 20
	maxNesting    = 200
	maxQualifiers = 200
	maxVariables  = 2000
)

// Parser reads tokens, schemes and queries, for this package and for the
// language of pathways around it.
type Parser struct {
	file *source.File
	// Token is the next token.
	Token Token
	// lastEnd is where the previous token ends.
	lastEnd int32
	depth   int
}

// Parse runs read on a parser that stands at the start of the file, and returns the first fault.
func Parse(file *source.File, read func(*Parser)) error {
	p := &Parser{file: file}
	return catch(func() {
		if len(file.Text) > maxFileSize {
			p.limit(source.Span{}, "the file is larger than %d MB", maxFileSize>>20)
		}
		p.Next()
		read(p)
		if p.Token.Kind != End {
			p.Unexpected("the end")
		}
	})
}

// ParseQuery reads a file that holds one query.
func ParseQuery(file *source.File) (query *Query, err error) {
	err = Parse(file, func(p *Parser) {
		query = p.Query()
		p.Accept(";")
	})
	return query, err
}

// Next consumes a token.
func (p *Parser) Next() Token {
	token := p.Token
	p.lastEnd, p.Token = token.End, p.scan(token.End)
	return token
}

// At reports whether the next token is the given word or symbol.
func (p *Parser) At(text string) bool { return p.Token.Text == text && p.Token.Kind != Quoted }

// Accept consumes the given word or symbol if it is next.
func (p *Parser) Accept(text string) bool {
	if !p.At(text) {
		return false
	}
	p.Next()
	return true
}

// Expect consumes the given word or symbol.
func (p *Parser) Expect(text string) {
	if !p.Accept(text) {
		p.Unexpected(fmt.Sprintf("%q", text))
	}
}

// Name consumes a word or a quoted name.
func (p *Parser) Name(what string) Token {
	if p.Token.Kind != Word && (p.Token.Kind != Quoted || p.Token.Text == "") {
		p.Unexpected(what)
	}
	return p.Next()
}

// Since returns the span from start to the end of the last token consumed.
func (p *Parser) Since(start int32) source.Span { return source.Span{Start: start, End: p.lastEnd} }

// Unexpected fails at the next token.
func (p *Parser) Unexpected(expected string) {
	found := fmt.Sprintf("%.40q", p.file.Slice(p.Token.Span))
	switch {
	case p.Token.Kind == End:
		found = "the end"
	case p.At("--"):
		found += " (which is bag difference; a comment starts with //)"
	}
	p.Failf(p.Token.Span, "expected %s, found %s", expected, found)
}

// Failf ends parsing with a syntax error.
func (p *Parser) Failf(span source.Span, format string, args ...any) {
	panic(failure{Errorf(p.file, span, source.CodeSyntax, format, args...)})
}

func (p *Parser) limit(span source.Span, format string, args ...any) {
	panic(failure{Errorf(p.file, span, source.CodeLimit, format, args...)})
}

func (p *Parser) descend() {
	p.depth++
	if p.depth > maxNesting {
		p.limit(p.Token.Span, "nested more than %d levels deep", maxNesting)
	}
}

func (p *Parser) ascend() { p.depth-- }

// Scheme reads <<name>> or <<name, end, end>>.
func (p *Parser) Scheme() Scheme {
	p.descend()
	defer p.ascend()
	start := p.Token.Start
	p.Expect("<<")
	scheme := Scheme{Name: p.Name("a name").Text}
	for p.Accept(",") {
		if p.At("<<") {
			scheme.Ends = append(scheme.Ends, p.Scheme())
		} else {
			end := p.Name("the name of an end")
			scheme.Ends = append(scheme.Ends, Scheme{Span: end.Span, Name: end.Text})
		}
	}
	p.Expect(">>")
	scheme.Span = p.Since(start)
	if len(scheme.Ends) == 1 {
		p.Failf(scheme.Span, "an edge has a name, or _, and then two or more ends, as in <<_, %s, %s>>",
			QuoteName(scheme.Name), QuoteName(scheme.Ends[0].Name))
	}
	return scheme
}
