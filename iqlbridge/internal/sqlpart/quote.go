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
	// A backtick is doubled in a name that is itself in backticks.
	hiddenBackticks = "\u0081"
)

var (
	hideQuotes   = strings.NewReplacer(`""`, hiddenQuote, "`", hiddenBacktick)
	revealQuotes = strings.NewReplacer(hiddenQuote, `"`, hiddenBacktick, "`", hiddenBackticks, "`")
)

// Backticked spells a quoted name for Parse, in as many bytes.
func Backticked(quoted string) string {
	name := quoted[1 : len(quoted)-1]
	if quoted[0] == '`' {
		return "`" + strings.ReplaceAll(name, "``", hiddenBackticks) + "`"
	}
	return "`" + hideQuotes.Replace(name) + "`"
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
