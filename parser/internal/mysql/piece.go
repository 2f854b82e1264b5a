package mysql

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	tidbparser "github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // TiDB's literals, without the rest of TiDB

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/grammar"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
)

// maxPiece caps the tokens of a piece, since TiDB recurses over the chains in it.
const maxPiece = 1_000_000

// piece is the text that TiDB is given for a range of tokens.
type piece struct {
	text strings.Builder
	// tokens[i] is the token that was written at offsets[i].
	offsets, tokens []int32
	// reads are the uses of the user variables that the piece also assigns with :=.
	reads map[string][]*ast.Call
	// columns are all that have been converted so far, and fed says which of them each variable is assigned from.
	columns []ast.Expr
	fed     map[string][]ast.Expr
}

var tidbParsers = sync.Pool{New: func() any { return tidbparser.New() }}

// withPiece has TiDB parse a prefix and the tokens from start to end, and calls convert with its tree.
func (p *parser) withPiece(prefix string, start, end int, convert func(tidb.StmtNode)) {
	outer := p.piece
	p.piece = p.write(prefix, start, end)
	engine := tidbParsers.Get().(*tidbparser.Parser)
	tree, err := engine.ParseOneStmt(p.piece.text.String(), "", "")
	tidbParsers.Put(engine)
	if err != nil {
		p.rejected(err, start, end)
	}
	p.pos = start
	convert(tree)
	for name, reads := range p.piece.reads {
		for _, read := range reads {
			read.Args = append(read.Args, p.piece.fed[name]...)
		}
	}
	p.piece, p.pos = outer, end
}

var errorPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^line \d+ column \d+ near "(.*)"(?:\(total length (\d+)\))?`)
})

// rejected reports TiDB's error at the token that it means.
func (p *parser) rejected(err error, start, end int) {
	m := errorPlace().FindStringSubmatch(err.Error())
	if m == nil {
		_, message, _ := strings.Cut(err.Error(), "]")
		p.fail(start, source.CodeSyntax, "MySQL would reject this: "+message, "")
	}
	rest := len(m[1])
	if total, err := strconv.Atoi(m[2]); err == nil {
		rest = total
	}
	at := end
	if rest > 0 {
		at = p.tokenAt(p.piece.text.Len()-rest, start)
	}
	if at >= p.last() {
		p.fail(at, source.CodeSyntax, "the statement ends too early", "")
	}
	p.fail(at, source.CodeSyntax, fmt.Sprintf("%q cannot stand here in MySQL", grammar.Shorten(p.text(at))), p.advice(at))
}

// tokenAt returns the token at an offset of the piece. TiDB leaves 0 in the nodes that it makes up.
func (p *parser) tokenAt(offset, otherwise int) int {
	i := sort.Search(len(p.piece.offsets), func(i int) bool { return int(p.piece.offsets[i]) > offset })
	if offset == 0 || i == 0 {
		return otherwise
	}
	return int(p.piece.tokens[i-1])
}

func (p *parser) write(prefix string, start, end int) *piece {
	out := &piece{}
	out.text.WriteString(prefix)
	joins := 0
	for i := start; i < end; {
		if kind := p.kindAt(i); kind == lex.Join {
			joins++
		} else if kind == lex.Variable && p.kindAt(i+1) == lex.Colon {
			if out.fed == nil {
				out.fed, out.reads = map[string][]ast.Expr{}, map[string][]*ast.Call{}
			}
			out.fed[strings.ToLower(p.text(i))] = nil
		}
		if joins > grammar.MaxLinks || len(out.tokens) > maxPiece {
			p.tooLong(i)
		}
		spelling, next := p.spell(i)
		// TiDB takes "count (" for a name and a parenthesis.
		if i == start || p.tokens[i-1].End != p.tokens[i].Start && (p.kindAt(i) != lex.LParen || !p.kindAt(i-1).IsWord()) {
			out.text.WriteByte(' ')
		}
		out.offsets, out.tokens = append(out.offsets, int32(out.text.Len())), append(out.tokens, int32(i))
		out.text.WriteString(spelling)
		i = next
	}
	return out
}

// newlyReserved are names in MySQL 5.7 or 8 that TiDB takes for keywords.
var newlyReserved = words(`rank dense_rank row_number percent_rank cume_dist ntile lead lag first_value last_value nth_value
	array current_role ilike tablesample system stats_extended of function`)

// spell gives the text that TiDB gets for the token at i, and the index of the next token.
// It leaves out or simplifies whatever is read from the tokens anyway.
func (p *parser) spell(i int) (spelling string, next int) {
	switch token := p.tokens[i]; {
	case token.Kind == lex.Into && p.into != nil && p.into.start == i:
		return "", p.into.end
	case token.Kind == lex.LParen && p.opensQuery(i):
		return "(SELECT 1)", p.after(i)
	case token.Kind == lex.LParen && p.atDerivedColumns(i):
		return "", p.after(i)
	case token.Kind == lex.String && token.Start == p.tokens[max(i-1, 0)].End && p.kindAt(i-1) == lex.Word:
		return "'00'", i + 1 // good after x and b too
	case token.Kind == lex.String:
		return "'0'", i + 1
	case token.Kind == lex.QuotedName && p.src[token.Start] == '"':
		return "`name`", i + 1
	case token.Kind == lex.Number && token.End-token.Start > 15:
		return "1.0", i + 1
	case token.Kind == lex.Colon && p.kindAt(i+1).IsWord():
		return "?", i + 2
	case token.Flags&lex.Templated != 0:
		return "`variable`", i + 1
	case token.Kind.IsWord():
		return p.spellWord(i)
	}
	return p.text(i), i + 1
}

func (p *parser) spellWord(i int) (spelling string, next int) {
	word, following := p.word(i), p.kindAt(i+1)
	endsItem := following == lex.Comma || following == lex.From || following == lex.EOF || following == lex.Eq
	switch {
	case word == "json_table" && following == lex.LParen:
		return "`json_table`", p.after(i + 1)
	case word == "sounds" && following == lex.Like:
		return "", i + 1
	case word == "nchar" && p.kindAt(i-1) == lex.Comma && p.insideCall(i, "convert"):
		return "CHAR", i + 1
	case word == "collate":
		return "COLLATE utf8mb4_bin", i + 2
	case word == "using" && following.IsWord() && p.kindAt(i+2) == lex.RParen:
		return "USING utf8mb4", i + 2
	case strings.HasPrefix(word, "_") && following == lex.String:
		return "_utf8mb4", i + 1
	case word == "as" && p.insideCall(i, "cast"), word == "at" && p.insideCall(i, "cast") && p.word(i+1) == "time":
		return "AS CHAR", p.closer(i)
	case (word == "returning" || word == "default" || word == "error" || word == "null") && p.kindAt(i-1) == lex.String && p.insideCall(i, "json_value"):
		return "", p.closer(i)
	case newlyReserved[word] && following != lex.LParen && p.word(i-1) != "update" && p.word(i-1) != "share",
		(word == "groups" || word == "rows" || word == "row" || word == "window") && endsItem,
		p.kindAt(i-1) == lex.As && endsItem && word != "":
		return "`name`", i + 1
	}
	return p.text(i), i + 1
}

// insideCall reports whether a token stands directly among the arguments of a function.
func (p *parser) insideCall(i int, function string) bool {
	depth := p.tokens[i].Depth
	if depth == 0 || p.kindAt(p.closer(i)) != lex.RParen {
		return false
	}
	open := int(p.tokens[p.closer(i)].Match)
	return p.word(open-1) == function
}

// closer finds the closing parenthesis of the pair around a token. It looks only a short way, and otherwise gives the EOF.
func (p *parser) closer(i int) int {
	const near = 24
	for range near {
		if p.kindAt(i) == lex.RParen {
			return i
		}
		i = p.after(i)
	}
	return p.last()
}

// atDerivedColumns recognises the list in "(SELECT ...) AS t (a, b)".
func (p *parser) atDerivedColumns(i int) bool {
	if alias := p.kindAt(i - 1); alias != lex.Word && alias != lex.QuotedName || joinWords[p.word(i-1)] || p.word(i-1) == "xor" || p.word(i-1) == "mod" {
		return false
	}
	before := i - 2
	if p.kindAt(before) == lex.As {
		before--
	}
	return p.kindAt(before) == lex.RParen && p.opensQuery(int(p.tokens[before].Match))
}

// opensQuery reports whether a token is a parenthesis around a whole query, as
// in ((SELECT 1) UNION (SELECT 2)) but not in ((SELECT 1) + 2).
func (p *parser) opensQuery(i int) bool {
	if p.kindAt(i) != lex.LParen {
		return false
	}
	for ; p.kindAt(i+1) == lex.LParen; i++ {
		switch p.kindAt(p.after(i + 1)) {
		case lex.RParen, lex.Union, lex.Except, lex.Intersect, lex.Order, lex.Limit:
		default:
			return false
		}
	}
	switch p.kindAt(i + 1) {
	case lex.Select, lex.With, lex.Table:
		return true
	}
	return p.spells(i+1, "values row") > 0
}

// fallback gives our own grammar a statement in which a variable stands for a
// piece of SQL, as in "FROM t ${filter}", or that has a FULL JOIN, whose FULL
// TiDB takes for an alias, or FOR SYSTEM_TIME. It returns nil if there is none of these, or that fails too.
func (p *parser) fallback(start, end int) ast.Statement {
	for i := start + 1; i < end; i = p.after(i) {
		if next := p.kindAt(i + 1); p.kindAt(i) == lex.Full && (next == lex.Join || next == lex.Outer) || p.spells(i, "for system_time") > 0 || p.isClause(i) {
			statement := grammar.ParseRange(p.Input, p.tokens, start, end)
			if statement != nil {
				p.tables, p.pos = append(p.tables, statement.Mentions()...), end
			}
			return statement
		}
	}
	return nil
}

// isClause reports whether a token is a variable where MySQL would take no single name or value.
func (p *parser) isClause(i int) bool {
	if p.tokens[i].Flags&lex.Templated == 0 || p.text(i)[0] != '$' || p.kindAt(i+1) == lex.Dot {
		return false
	}
	before, following := p.kindAt(i-1), p.kindAt(i+1)
	afterValue := before == lex.Word || before == lex.QuotedName || before == lex.RParen || before == lex.Number || before == lex.String || before == lex.Null
	return afterValue && p.word(i-1) != "straight_join" || before == lex.In || following == lex.Word && p.tokens[i+1].Flags&lex.LineStart != 0
}
