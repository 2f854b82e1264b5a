package sqlpart

import (
	"reflect"
	"strings"
)

// The parser takes names in backticks, and every byte must keep its place. So a quote inside
// a name is hidden from it by a control character of the same length, and restored in the tree.
const (
	hiddenQuote    = "\u0080"
	hiddenBacktick = "\x7f"
)

var (
	hideQuotes   = strings.NewReplacer(`""`, hiddenQuote, "`", hiddenBacktick)
	revealQuotes = strings.NewReplacer(hiddenQuote, `"`, hiddenBacktick, "`")
)

// Backticked spells a quoted name for Parse, in as many bytes.
func Backticked(quoted string) string {
	if quoted[0] == '`' {
		return quoted
	}
	return "`" + hideQuotes.Replace(quoted[1:len(quoted)-1]) + "`"
}

// restoreQuotes undoes Backticked in every name of a tree.
func restoreQuotes(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		restoreQuotes(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			restoreQuotes(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			restoreQuotes(v.Index(i))
		}
	case reflect.String:
		if v.CanSet() {
			v.SetString(revealQuotes.Replace(v.String()))
		}
	}
}
