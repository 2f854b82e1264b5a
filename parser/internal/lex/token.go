// Package lex cuts SQL into statements and tokens.
package lex

import "strings"

// Kind is the class of a token, or the keyword that it spells.
type Kind uint8

// The kinds of token. Keywords follow Word.
const (
	EOF      Kind = iota // the end of the statement
	Stray                // a character that SQL has no use for
	Unclosed             // a quote or comment without its end
	Number
	String
	QuotedName
	Variable // @name or $1
	LParen
	RParen
	LBracket
	RBracket
	Comma
	Dot
	Colon
	DoubleColon
	Question
	Plus
	Minus
	Star
	Slash
	Percent
	Tilde
	Amp
	Bar
	Caret
	Bang
	Concat
	Pipe
	Arrow
	FatArrow
	Eq
	Ne
	NullSafeEq
	Lt
	Le
	Gt // ">>" is two of these, since it may close two types
	Ge
	ShiftLeft
	Operator // any other run of signs, where the dialect has OpenOperators
	Word
)

var symbolText = [...]string{
	EOF: "the end of the statement", Number: "a number", String: "a quoted string", LParen: `"("`, RParen: `")"`,
	LBracket: `"["`, RBracket: `"]"`, Comma: `","`, Dot: `"."`, Colon: `":"`, Eq: `"="`, Lt: `"<"`, Gt: `">"`, Word: "a name",
}

// IsWord reports whether the token is a bare word, keyword or not.
func (k Kind) IsWord() bool { return k >= Word }

// IsName reports whether the token is a bare word or a quoted name.
func (k Kind) IsName() bool { return k >= Word || k == QuotedName }

// String names the kind in a message.
func (k Kind) String() string {
	if k > Word {
		return strings.ToUpper(keywordText[k])
	}
	return symbolText[k]
}

// Flags are facts about a token's text.
type Flags uint8

// The flags.
const (
	Upper     Flags = 1 << iota // a word with letters that may need folding
	Templated                   // a word that holds "${...}"
	LineStart                   // the first token of its line
)

// Token is a range of the lexer's text.
type Token struct {
	Kind  Kind
	Flags Flags
	// Depth counts the parentheses around the token. Those of a pair are outside it.
	Depth      uint16
	Start, End int32
	// Match is the index of the token that closes a "(", or of the EOF if none does.
	// For a ")" it is the index of the "(".
	Match int32
}
