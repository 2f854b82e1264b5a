package lex

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// Lexer reads one text, a statement at a time.
type Lexer struct {
	dialect.Lexing
	Src string
	// Pos is where the next token is looked for.
	Pos int
	// Delimiter, unless it is "", ends a statement as a semicolon does.
	Delimiter string

	open        []int32
	inVersioned bool
	// neverClosed holds the quotes (and '*' for comments) that have been
	// searched for and not found, so that no search runs to the end of the text twice.
	neverClosed [128]bool
}

const (
	wordStart = 1 << iota
	wordPart
	upperCase
	space
)

// plain marks the characters that start no comment, string or variable in any dialect, and end no statement.
var plain = func() (table [256]bool) {
	for c := range table {
		table[c] = IsWordByte(byte(c)) || strings.ContainsRune(" \t\r\n,.()=+", rune(c))
	}
	return table
}()

var classes = func() (table [256]uint8) {
	for c := 'a'; c <= 'z'; c++ {
		table[c] = wordStart | wordPart
		table[c-caseBit] = wordStart | wordPart | upperCase
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = wordPart
	}
	table['_'] = wordStart | wordPart
	for _, c := range " \t\f\v\x1a" {
		table[c] = space
	}
	return table
}()

// IsWordByte reports whether c is an ASCII letter, digit or underscore.
func IsWordByte(c byte) bool { return classes[c]&wordPart != 0 }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// Statement appends the tokens of the next statement and an EOF, and moves past its delimiter.
func (l *Lexer) Statement(tokens []Token) []Token {
	l.open = l.open[:0]
	for {
		flags := l.Skip()
		start := l.Pos
		if l.atPlainWord() {
			kind, more := l.word()
			tokens = append(tokens, Token{Kind: kind, Flags: flags | more, Depth: l.depth(), Start: int32(start), End: int32(l.Pos)})
			continue
		}
		if n := l.delimiter(); n > 0 || start >= len(l.Src) {
			l.Pos += n
			for _, i := range l.open {
				tokens[i].Match = int32(len(tokens))
			}
			return append(tokens, Token{Kind: EOF, Start: int32(start), End: int32(start)})
		}
		kind, more := l.scan()
		if kind == LBracket && l.HalfOpenRanges && len(tokens) > 0 && tokens[len(tokens)-1].Kind == Values {
			kind = LParen
		}
		var match int32
		if kind == RParen && len(l.open) > 0 {
			match = l.open[len(l.open)-1]
			tokens[match].Match = int32(len(tokens))
			l.open = l.open[:len(l.open)-1]
		}
		depth := l.depth()
		if kind == LParen {
			l.open = append(l.open, int32(len(tokens)))
		}
		tokens = append(tokens, Token{Kind: kind, Flags: flags | more, Depth: depth, Start: int32(start), End: int32(l.Pos), Match: match})
	}
}

func (l *Lexer) depth() uint16 { return uint16(min(len(l.open), math.MaxUint16)) }

// atPlainWord reports whether a word starts at Pos that can be nothing else, such as the prefix of a string. Half of all tokens are.
func (l *Lexer) atPlainWord() bool {
	return l.Pos+1 < len(l.Src) && classes[l.Src[l.Pos]]&wordStart != 0 && classes[l.Src[l.Pos+1]]&wordPart != 0 &&
		l.Delimiter == "" && !l.TripleQuotes && !l.Stages
}

// Next reads one token, without pairing parentheses. A delimiter is an EOF.
func (l *Lexer) Next() Token {
	token := Token{Flags: l.Skip()}
	token.Start = int32(l.Pos)
	if n := l.delimiter(); n > 0 || l.Pos >= len(l.Src) {
		l.Pos += n
	} else {
		kind, more := l.scan()
		token.Kind, token.Flags = kind, token.Flags|more
	}
	token.End = int32(l.Pos)
	return token
}

// SkipPlain passes over names and punctuation, without making tokens of them, and returns where anything
// else starts. It stops at least one whole token short of there, so that what stands before that is seen.
func (l *Lexer) SkipPlain() (end int) {
	end = l.Pos
	for end < len(l.Src) && plain[l.Src[end]] {
		end++
	}
	at := end
	for _, blank := range [...]bool{false, true, false} {
		for at > l.Pos && l.Src[at-1] <= ' ' == blank {
			at--
		}
	}
	l.Pos = at
	return end
}

// delimiter returns the length of the delimiter at Pos, or 0.
func (l *Lexer) delimiter() int {
	if l.Delimiter != "" && strings.HasPrefix(l.Src[l.Pos:], l.Delimiter) {
		return len(l.Delimiter)
	}
	switch c := l.byteAt(l.Pos); {
	case c == ';':
		return 1
	case c == '-' && l.Stages && strings.HasPrefix(l.Src[l.Pos:], "->>"): // it hands one statement's result to the next
		return len("->>")
	case c == '\\' && (l.byteAt(l.Pos+1) == ';' || l.GoCommand && l.byteAt(l.Pos+1)|caseBit == 'g'):
		return 2
	case c == '\\' && l.MetaCommands && sendsQuery(l.Src[l.Pos+1:]):
		return LineEnd(l.Src, l.Pos) - l.Pos
	}
	return 0
}

func (l *Lexer) byteAt(i int) byte {
	if i < len(l.Src) {
		return l.Src[i]
	}
	return 0
}

// Skip moves past spaces and comments.
func (l *Lexer) Skip() (flags Flags) {
	if l.Pos == 0 {
		flags = LineStart
	}
	for l.Pos < len(l.Src) {
		c := l.Src[l.Pos]
		switch class := classes[c]; {
		case class&space != 0:
			l.Pos++
		case class != 0:
			return flags
		case c == '\n' || c == '\r':
			flags = LineStart
			l.Pos++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.Src[l.Pos:])
			if !isBlank(r) {
				return flags
			}
			l.Pos += size
		case !l.skipComment(c, flags):
			return flags
		}
	}
	return flags
}

// isBlank takes in no-break, full-width and zero-width spaces, and a byte order mark.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// afterSemicolon reports whether only spaces lie between a semicolon and Pos.
func (l *Lexer) afterSemicolon() bool {
	return strings.HasSuffix(strings.TrimRight(l.Src[:l.Pos], " \t"), ";")
}

func (l *Lexer) skipComment(c byte, flags Flags) bool {
	next := l.byteAt(l.Pos + 1)
	switch {
	case c == '-' && next == '-' && (!l.DashesNeedSpace || flags == LineStart || l.byteAt(l.Pos+2) <= ' ' || l.afterSemicolon()),
		c == '#' && !l.OpenOperators && (l.HashComments || flags == LineStart || l.afterSemicolon()),
		c == '/' && next == '/' && (l.SlashComments && flags == LineStart || l.SlashesAnywhere):
		l.Pos = LineEnd(l.Src, l.Pos)
	case c == '/' && next == '*' && l.VersionedComments && l.byteAt(l.Pos+2) == '!':
		l.Pos += 3
		for IsDigit(l.byteAt(l.Pos)) {
			l.Pos++
		}
		l.inVersioned = true
	case c == '*' && next == '/' && l.inVersioned:
		l.Pos += 2
		l.inVersioned = false
	case c == '/' && next == '*':
		end := l.commentEnd()
		if end < 0 {
			return false
		}
		l.Pos = end
	default:
		return false
	}
	return true
}

// LineEnd returns the offset of the first line ending in s[from:], or len(s).
func LineEnd(s string, from int) int {
	for from < len(s) && s[from] != '\n' && s[from] != '\r' {
		from++
	}
	return from
}

func (l *Lexer) commentEnd() int {
	if l.NestedComments {
		depth := 0
		for i := l.Pos; i+1 < len(l.Src); i++ {
			switch pair := l.Src[i : i+2]; {
			case pair == "/*" && (depth == 0 || l.byteAt(i+2) != '+' || l.OpenOperators):
				depth++
				i++
			case pair == "*/":
				i++
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
		// A path such as /data/*.csv in a comment was not meant to open another.
		l.NestedComments = false
	}
	if !l.neverClosed['*'] {
		if n := strings.Index(l.Src[l.Pos+2:], "*/"); n >= 0 {
			return l.Pos + n + 4
		}
		l.neverClosed['*'] = true
	}
	return -1
}

func (l *Lexer) scan() (Kind, Flags) {
	c, next := l.Src[l.Pos], l.byteAt(l.Pos+1)
	if l.TripleQuotes {
		if kind := l.scanPrefixed(c); kind != EOF {
			return kind, 0
		}
	}
	if l.QuotesNames {
		if kind := l.scanStandard(c, next); kind != EOF {
			return kind, Upper
		}
	}
	switch {
	case classes[c]&wordStart != 0:
		if c|caseBit == 'r' && (next == '\'' || next == '"') && l.RawStrings {
			l.Pos++
			return l.quoted(String, false), 0
		}
		return l.word()
	case IsDigit(c), c == '.' && IsDigit(next) && !l.afterName():
		return l.number()
	case c == '`' || c == '"' && l.QuotesNames:
		return l.quoted(QuotedName, l.TripleQuotes), 0
	case c == '\'' || c == '"':
		return l.quoted(String, l.BackslashEscapes), 0
	case c == '@' && (IsWordByte(next) || next == '@' || next >= utf8.RuneSelf):
		l.Pos++
		for l.byteAt(l.Pos) == '@' {
			l.Pos++
		}
		l.word()
		return Variable, 0
	case c == '/' && next == '*':
		l.Pos = len(l.Src)
		return Unclosed, 0
	case c == '$' && next == '$' && l.dollarQuoted():
		return String, 0
	case c == '$' || c >= utf8.RuneSelf:
		start := l.Pos
		if kind, flags := l.word(); l.Pos > start {
			return kind, flags
		}
		_, size := utf8.DecodeRuneInString(l.Src[l.Pos:])
		l.Pos += size
		return Stray, 0
	}
	kind, size := symbol(c, next, l.byteAt(l.Pos+2))
	l.Pos += size
	return kind, 0
}

// dollarQuoted reads the $$ ... $$ around the body of a function in another language.
func (l *Lexer) dollarQuoted() bool {
	if !l.DollarQuotes || l.neverClosed['$'] || l.byteAt(l.Pos+2) > ' ' {
		return false
	}
	n := strings.Index(l.Src[l.Pos+2:], "$$")
	l.neverClosed['$'] = n < 0
	if n >= 0 {
		l.Pos += n + len("$$$$")
	}
	return n >= 0
}

// afterName reports whether Pos touches the end of a name or a dot, as the dot of t.1st does.
func (l *Lexer) afterName() bool {
	if l.Pos == 0 {
		return false
	}
	c := l.Src[l.Pos-1]
	return IsWordByte(c) || c == '`' || c == ')' || c == ']' || c == '}' || c == '.'
}

func (l *Lexer) word() (Kind, Flags) {
	start, i := l.Pos, l.Pos
	var seen uint8
	var flags Flags
	for {
		for i < len(l.Src) && classes[l.Src[i]]&wordPart != 0 {
			seen |= classes[l.Src[i]]
			i++
		}
		if i == len(l.Src) || l.Src[i] != '$' && l.Src[i] < utf8.RuneSelf {
			break
		}
		if end := text.HoleEnd(l.Src, i); end > 0 {
			flags |= Templated
			i = end
			continue
		}
		r, size := utf8.DecodeRuneInString(l.Src[i:])
		inName := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '$' && i > start || l.WideNames && r != '$' && !isBlank(r)
		if !inName || l.Delimiter != "" && strings.HasPrefix(l.Src[i:], l.Delimiter) {
			break
		}
		flags |= Upper
		i += size
	}
	l.Pos = i
	if seen&upperCase != 0 {
		flags |= Upper
	}
	return keyword(l.Src[start:i]), flags
}

// number reads a number, or a name that starts with digits.
func (l *Lexer) number() (Kind, Flags) {
	start := l.Pos
	i := l.digits(start)
	whole := true
	if l.byteAt(i) == '.' && (!l.OpenOperators || l.byteAt(i+1) != '.') && (start == 0 || l.Src[start-1] != '.') {
		i, whole = l.digits(i+1), false
	}
	if l.byteAt(i)|caseBit == 'e' {
		j := i + 1
		if c := l.byteAt(j); c == '+' || c == '-' {
			j++
		}
		if IsDigit(l.byteAt(j)) {
			i = l.digits(j)
		}
	}
	l.Pos = i
	if c := l.byteAt(i); !IsWordByte(c) && c != '$' && c < utf8.RuneSelf {
		return Number, 0
	}
	l.word()
	suffix := l.Src[i:l.Pos]
	if suffix == "" || Spells(suffix, "bd") || len(suffix) == 1 && strings.ContainsAny(suffix, "lsydfLSYDF") {
		return Number, 0
	}
	if !whole {
		l.Pos = i
		return Number, 0
	}
	l.Pos = start
	return l.word()
}

func (l *Lexer) digits(i int) int {
	for IsDigit(l.byteAt(i)) {
		i++
	}
	return i
}

// quoted reads up to the closing quote. Without one it gives up the rest of
// the line only, so that the statements that follow can still be read.
func (l *Lexer) quoted(kind Kind, escapes bool) Kind {
	quote := l.Src[l.Pos]
	for i := l.Pos + 1; i < len(l.Src) && !l.neverClosed[quote]; i++ {
		switch c := l.Src[i]; {
		case c == '\\' && escapes, c == quote && l.byteAt(i+1) == quote:
			i++
		case c == quote:
			l.Pos = i + 1
			return kind
		}
	}
	l.neverClosed[quote] = true
	start := l.Pos
	l.Pos = LineEnd(l.Src, start)
	if line := strings.TrimRight(l.Src[start:l.Pos], " \t"); strings.HasSuffix(line, ";") {
		l.Pos = start + len(line) - 1
	}
	return Unclosed
}

var singles = [utf8.RuneSelf]Kind{
	'(': LParen, ')': RParen, '[': LBracket, ']': RBracket, ',': Comma, '.': Dot, ':': Colon, '?': Question,
	'+': Plus, '-': Minus, '*': Star, '/': Slash, '%': Percent, '~': Tilde, '&': Amp, '|': Bar, '^': Caret,
	'!': Bang, '=': Eq, '<': Lt, '>': Gt,
}

func symbol(c, next, third byte) (kind Kind, size int) {
	switch [2]byte{c, next} {
	case [2]byte{'<', '='}:
		if third == '>' {
			return NullSafeEq, 3
		}
		return Le, 2
	case [2]byte{'!', '>'}:
		return Le, 2
	case [2]byte{'>', '='}, [2]byte{'!', '<'}:
		return Ge, 2
	case [2]byte{'<', '>'}, [2]byte{'!', '='}:
		return Ne, 2
	case [2]byte{'=', '='}:
		return Eq, 2
	case [2]byte{'<', '<'}:
		return ShiftLeft, 2
	case [2]byte{'|', '|'}:
		return Concat, 2
	case [2]byte{'|', '>'}:
		return Pipe, 2
	case [2]byte{'-', '>'}:
		return Arrow, 2
	case [2]byte{'=', '>'}:
		return FatArrow, 2
	case [2]byte{':', ':'}:
		return DoubleColon, 2
	case [2]byte{'&', '&'}:
		return And, 2
	}
	return max(Stray, singles[c]), 1
}
