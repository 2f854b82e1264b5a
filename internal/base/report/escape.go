package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Plain makes text safe for one line of a terminal: control characters, which
// could move the cursor or forge a line, are written as escapes.
func Plain(s string) string {
	if !strings.ContainsFunc(s, unsafeInTerminal) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if unsafeInTerminal(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unsafeInTerminal(r rune) bool {
	return r < ' ' || r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Markdown escapes text for a Markdown paragraph or table cell. An underscore
// inside a word is left alone, since it is no emphasis there.
func Markdown(s string) string {
	s = Plain(s)
	var out strings.Builder
	for i, r := range s {
		switch {
		case r == '_' && i > 0 && i+1 < len(s) && isWordByte(s[i-1]) && isWordByte(s[i+1]):
			out.WriteRune(r)
		case r == '@':
			// The zero-width space keeps a code host from notifying a user of that name.
			out.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]<>|~&#$", r):
			out.WriteString("\\" + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// SpreadsheetText puts an apostrophe before a cell that a spreadsheet would run
// as a formula. A plain signed number is left alone.
func SpreadsheetText(cell string) string {
	trimmed := strings.TrimLeft(cell, " ")
	if trimmed == "" || !strings.ContainsRune("=+-@\t\r\n", rune(trimmed[0])) {
		return cell
	}
	if _, err := strconv.ParseFloat(trimmed, 64); err == nil && !strings.ContainsAny(trimmed, "iInNxX") {
		return cell
	}
	return "'" + cell
}

// ShellWord quotes text, where it must, so that a POSIX shell takes it as one word.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
