package origin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Text such as a=1&b=2 has keys too. Only plain keys and delimiters count, since others could cut a JSON text anywhere.
var (
	plainKey   = regexp.MustCompile(`^[\pL\d_-]+$`)
	delimiters = [][]string{1: {"&", ",", ";", "#", `\|`}, 2: {"=", ":"}}
)

// textMapEntry walks str_to_map(text)['key'], and reports whether the expression is that.
func (w *Walker) textMapEntry(e *rel.Get) bool {
	call, ok := e.Base.(*rel.Call)
	if !ok || call.Rule != nil || call.Def.Name != "str_to_map" || len(call.Args) == 0 || len(call.Args) > len(delimiters) {
		return false
	}
	for i := 1; i < len(call.Args); i++ {
		if delimiter, _ := rel.ConstantText(call.Args[i]); !slices.Contains(delimiters[i], delimiter) {
			return false
		}
	}
	start := len(w.stack)
	isKey := w.keyOfText(call.Args[0], e.Key, e.Span)
	w.through(start, call.Name)
	return isKey
}

// urlParameter walks parse_url(url, 'QUERY', 'key'), and reports whether the call is that.
func (w *Walker) urlParameter(c *rel.Call) bool {
	if len(c.Args) != 3 || !strings.HasSuffix(c.Name, "parse_url") {
		return false
	}
	part, _ := rel.ConstantText(c.Args[1])
	return part == "QUERY" && w.keyOfText(c.Args[0], c.Args[2], c.Span)
}

func (w *Walker) keyOfText(text, key rel.Expr, at rel.Span) bool {
	name, _ := rel.ConstantText(key)
	if !plainKey.MatchString(name) {
		return false
	}
	start := len(w.stack)
	w.expr(text)
	w.readKey(start, keypath.Key(name), at)
	w.markComputed(start, facts.Transformation, at)
	return true
}
