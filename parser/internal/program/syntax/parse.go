package syntax

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/scala"
)

const (
	// maxNesting caps the depth of a tree, in which each link of a chain of calls or operators is a level or two.
	maxNesting = 50_000
	// maxBrackets caps the nesting of brackets and of signs. It is checked first, since a tree of a million levels takes seconds to make.
	maxBrackets = 5_000
	// maxSize caps a program. Tree-sitter takes some tens of bytes of memory for each of its bytes.
	maxSize = 8 << 20
	// longestParse ends the recovery from errors, which can take quadratic time. A sound file of maxSize needs far less.
	longestParse = 10 * time.Second
	// mostCached caps the bytes of source whose trees are kept.
	mostCached = 6 << 20
)

// grammar is tree-sitter's for one language.
type grammar struct {
	language *sitter.Language
	// symbols describes the kinds of node, by number.
	symbols []symbol
	parsers sync.Pool
}

type symbol struct {
	name string
	// named is false for a keyword or an operator, and dropped is true for comments and punctuation.
	named, dropped bool
}

var grammars = [...]func() *grammar{
	Python: sync.OnceValue(func() *grammar { return newGrammar(python.GetLanguage()) }),
	Scala:  sync.OnceValue(func() *grammar { return newGrammar(scala.GetLanguage()) }),
	Java:   sync.OnceValue(func() *grammar { return newGrammar(java.GetLanguage()) }),
}

func newGrammar(language *sitter.Language) *grammar {
	g := &grammar{language: language}
	for i := range sitter.Symbol(language.SymbolCount()) {
		name := language.SymbolName(i)
		isPunctuation := len(name) == 1 && strings.ContainsAny(name, "()[]{},.;")
		g.symbols = append(g.symbols, symbol{
			name:    name,
			named:   language.SymbolType(i) == sitter.SymbolTypeRegular,
			dropped: isPunctuation || strings.HasSuffix(name, "comment") || name == "line_continuation",
		})
	}
	return g
}

// cache keeps trees, since a module is read for each file that imports it.
var cache struct {
	sync.Mutex
	files map[cacheKey]func() *File
	size  int
}

type cacheKey struct {
	language Language
	source   string
}

// Parse reads a program. It never fails: see File.Errors and File.Refusal.
func Parse(language Language, source string) *File {
	key := cacheKey{language: language, source: source}
	cache.Lock()
	file := cache.files[key]
	if file == nil {
		if cache.files == nil || cache.size+len(source) > mostCached {
			cache.files, cache.size = map[cacheKey]func() *File{}, 0
		}
		file = sync.OnceValue(func() *File { return parse(language, source) })
		cache.files[key] = file
		cache.size += len(source)
	}
	cache.Unlock()
	return file()
}

func parse(language Language, source string) *File {
	switch language {
	case Scala:
		return parseScala(source)
	case Java:
		return parseJava(source)
	}
	return parsePython(source)
}

// concrete is a node as tree-sitter gives it, without comments and punctuation.
type concrete struct {
	*symbol
	start, end int32
	kids       []*concrete
}

var errorSymbol = symbol{name: "ERROR", named: true}

// parts lists the kids that are not keywords or operators.
func (c *concrete) parts() []*concrete {
	if c == nil {
		return nil
	}
	isToken := func(kid *concrete) bool { return !kid.named }
	if !slices.ContainsFunc(c.kids, isToken) {
		return c.kids
	}
	return slices.DeleteFunc(slices.Clone(c.kids), isToken)
}

// part returns one of the parts, counted from the end if i is negative, or nil.
func (c *concrete) part(i int) *concrete {
	parts := c.parts()
	if i < 0 {
		i += len(parts)
	}
	if i < 0 || i >= len(parts) {
		return nil
	}
	return parts[i]
}

func (c *concrete) is(names ...string) bool { return c != nil && slices.Contains(names, c.name) }

// find returns the first kid of one of some kinds, or nil.
func (c *concrete) find(names ...string) *concrete {
	if c == nil {
		return nil
	}
	for _, kid := range c.kids {
		if kid.is(names...) {
			return kid
		}
	}
	return nil
}

// after returns the kid that follows a token, or nil.
func (c *concrete) after(token string) *concrete {
	if c == nil {
		return nil
	}
	for i := 1; i < len(c.kids); i++ {
		if c.kids[i-1].name == token && !c.kids[i-1].named {
			return c.kids[i]
		}
	}
	return nil
}

// converter makes the nodes of one file.
type converter struct {
	source string
	file   *File
}

// read runs tree-sitter on input, which has the offsets of the source. It returns nil past a limit.
func (v *converter) read(input []byte) *concrete {
	v.file.Body, v.file.Errors = &Node{Kind: Block}, nil
	if len(input) > maxSize {
		v.file.Refusal = "the program is larger than " + strconv.Itoa(maxSize>>20) + " MB"
		return nil
	}
	if isTooDeep(input) {
		v.file.Refusal = "the program is nested more than " + strconv.Itoa(maxBrackets) + " levels deep"
		return nil
	}
	g := grammars[v.file.Language]()
	parser, _ := g.parsers.Get().(*sitter.Parser)
	if parser == nil {
		parser = sitter.NewParser()
		parser.SetLanguage(g.language)
		parser.SetOperationLimit(int(longestParse.Microseconds()))
	}
	tree, err := parser.ParseCtx(context.Background(), nil, input)
	if err != nil {
		v.file.Refusal = "the program takes more than " + longestParse.String() + " to parse"
		return nil
	}
	defer g.parsers.Put(parser)
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.RootNode())
	defer cursor.Close()
	c := &copier{converter: v, grammar: g, cursor: cursor, damaged: tree.RootNode().HasError()}
	root := c.copy(0)
	if v.file.Refusal != "" {
		return nil
	}
	return root
}

func isTooDeep(input []byte) bool {
	brackets, signs := 0, 0
	for _, c := range input {
		switch c {
		case '(', '[', '{':
			brackets++
		case ')', ']', '}':
			brackets = max(0, brackets-1)
		case '-', '+', '~', '!':
			signs++
		default:
			signs = 0
		}
		if brackets+signs > maxBrackets {
			return true
		}
	}
	return false
}

// copier brings a tree out of C, where each look at a node is costly.
type copier struct {
	*converter
	*grammar
	cursor  *sitter.TreeCursor
	damaged bool
	// pending holds the kids of the nodes that are being copied.
	pending []*concrete
}

func (c *copier) copy(depth int) *concrete {
	node, kind := c.cursor.CurrentNode(), &errorSymbol
	if number := int(node.Symbol()); number < len(c.symbols) {
		kind = &c.symbols[number]
	}
	if kind == &errorSymbol || c.damaged && node.IsMissing() {
		c.file.Errors = append(c.file.Errors, Range{Start: int32(node.StartByte()), End: int32(node.EndByte())})
	}
	if kind.dropped {
		return nil
	}
	result := &concrete{symbol: kind, start: int32(node.StartByte()), end: int32(node.EndByte())}
	if depth > maxNesting {
		c.file.Refusal = "the program is nested more than " + strconv.Itoa(maxNesting) + " levels deep"
	}
	if c.file.Refusal != "" || !kind.named || kind.name == "identifier" || kind.name == "string_content" || !c.cursor.GoToFirstChild() {
		return result
	}
	first := len(c.pending)
	for more := true; more; more = c.cursor.GoToNextSibling() {
		if kid := c.copy(depth + 1); kid != nil {
			c.pending = append(c.pending, kid)
		}
	}
	c.cursor.GoToParent()
	result.kids, c.pending = slices.Clone(c.pending[first:]), c.pending[:first]
	return result
}

func (v *converter) text(c *concrete) string {
	if c == nil {
		return ""
	}
	return v.source[c.start:c.end]
}

// node makes a node at the place of c.
func (v *converter) node(kind Kind, c *concrete, kids ...*Node) *Node {
	return v.between(kind, c.start, c.end, kids...)
}

func (v *converter) between(kind Kind, start, end int32, kids ...*Node) *Node {
	end = max(start, end)
	return &Node{Kind: kind, Start: start, End: end, Text: v.source[start:end], Kids: kids}
}

func (v *converter) named(kind Kind, name string, c *concrete, kids ...*Node) *Node {
	n := v.node(kind, c, kids...)
	n.Name = name
	return n
}

func flagged(flags Flags, n *Node) *Node {
	n.Flags |= flags
	return n
}

// each converts some nodes, and leaves out those that give nil.
func each(list []*concrete, convert func(*concrete) *Node) []*Node {
	nodes := make([]*Node, 0, len(list))
	for _, c := range list {
		if n := convert(c); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// call makes the call of a function by its name.
func (v *converter) call(name string, c *concrete, args ...*Node) *Node {
	function := v.named(Name, name, c)
	function.Text = name
	return v.node(Call, c, append([]*Node{function}, args...)...)
}

func (v *converter) function(name string, c *concrete, parameters []*Node, body *Node) *Node {
	n := v.named(Function, name, c, v.node(List, c, parameters...), body, v.node(List, c))
	n.outline = &outline{}
	return n
}

// typeName gives the last name of a type, without its arguments, or nil.
func (v *converter) typeName(c *concrete) *Node {
	if c == nil {
		return nil
	}
	name := v.text(c)
	if open := strings.IndexAny(name, "[<"); open > 0 {
		name = name[:open]
	}
	return v.named(Name, name[strings.LastIndexByte(name, '.')+1:], c)
}

// dotted makes the reference to a type or a value such as a.b.C.
func (v *converter) dotted(c *concrete) *Node {
	path := v.text(c)
	if open := strings.IndexAny(path, "[<"); open > 0 {
		path = path[:open]
	}
	var n *Node
	end := c.start - 1
	for name := range strings.SplitSeq(path, ".") {
		end += int32(len(name)) + 1
		if n == nil {
			n = v.between(Name, c.start, end)
		} else {
			n = v.between(Attribute, c.start, end, n)
		}
		n.Name = strings.TrimSpace(name)
	}
	return n
}

// quoted makes a string whose quotes are some bytes wide.
func (v *converter) quoted(c *concrete, width int32, flags Flags) *Node {
	return v.node(Template, c, flagged(flags, v.between(Literal, min(c.start+width, c.end), c.end-width)))
}

// literals makes the runs of characters between two offsets, in which each of some characters is written twice.
func (v *converter) literals(start, end int32, doubled string, flags Flags) (runs []*Node) {
	for at := start; doubled != "" && at+1 < end; at++ {
		if v.source[at] == v.source[at+1] && strings.IndexByte(doubled, v.source[at]) >= 0 {
			runs = append(runs, flagged(flags, v.between(Literal, start, at+1)))
			start = at + 2
			at++
		}
	}
	if start < end {
		runs = append(runs, flagged(flags, v.between(Literal, start, end)))
	}
	return runs
}
