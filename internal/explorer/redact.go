package explorer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// jsonString matches a string in compact JSON, with the colon after it if it is a key.
var jsonString = regexp.MustCompile(`"(?:\\.|[^"\\])*":?`)

// withoutLiterals copies a digest, without the text that it quotes from the files. It goes through every
// string of the digest's JSON, so that a field which is added later cannot be forgotten.
func withoutLiterals(d *Digest) (*Digest, error) {
	encoded, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	field, seen := "", literals{}
	encoded = jsonString.ReplaceAllFunc(encoded, func(token []byte) []byte {
		quoted, isKey := bytes.CutSuffix(token, []byte(":"))
		if isKey {
			field = string(quoted[1 : len(quoted)-1])
		}
		if !bytes.ContainsAny(quoted, `'\`) {
			return token
		}
		var text string
		_ = json.Unmarshal(quoted, &text) // it was just written
		rewritten, _ := json.Marshal(seen.redact(field, text))
		return append(rewritten, token[len(quoted):]...)
	})
	copied := &Digest{}
	return copied, json.Unmarshal(encoded, copied)
}

// literals numbers those that stand in names, so that two names which differ only in them stay apart.
type literals map[string]int

func (l literals) redact(field, text string) string {
	switch field {
	case "comment", "file", "project", "stale", "meaning", "fix":
		return text
	case "message", "help", "doubt", "reason":
		return withoutQuotations(text)
	}
	return l.inName(text)
}

// literal matches a string in a name, as in concat(v, 'x'), by which Spark calls an expression without an alias.
// A quote after a letter is an apostrophe, and one after a bracket starts a key.
var literal = regexp.MustCompile(`(?s)\[?(?:\B'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?)`)

func (l literals) inName(name string) string {
	return literal.ReplaceAllStringFunc(name, func(match string) string {
		if strings.HasPrefix(match, "[") {
			return match
		}
		if l[match] == 0 {
			l[match] = len(l) + 1
		}
		return fmt.Sprintf("'…%d'", l[match])
	})
}

// quotation matches text in quotes, with the word before it if that says that it is a name.
// A message may be cut short, so the closing quote may be missing.
var quotation = regexp.MustCompile(`(?s)(\b(?:column|field) )?("(?:\\.|[^"\\])*"?|\B'(?:\\.|[^'\\])*'?)`)

// harmless matches the plain name of a column, one of our commands, or a sign such as ")" or ">=".
var harmless = regexp.MustCompile(`^(?:(?:column|field) "[^'"]*"|'bloodline [a-z]+'|"[^\pL\pN'"]{1,2}")$`)

// withoutQuotations takes out of a message whatever it quotes that may be a literal.
func withoutQuotations(message string) string {
	return quotation.ReplaceAllStringFunc(message, func(match string) string {
		if harmless.MatchString(match) {
			return match
		}
		start := strings.IndexAny(match, `'"`)
		return match[:start+1] + "…" + match[start:start+1]
	})
}
