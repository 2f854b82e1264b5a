package pyeval

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/template/rundate"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

var (
	margin     = dialect.NewPattern(`(?m)^[ \t]*\|`)
	identifier = dialect.NewPattern(`^[\pL_][\pL\d_]*$`)
)

// textMethod calls the methods by which programs take strings apart, in any of their languages. It returns nil for others.
func (e *Evaluator) textMethod(call *Call) *Value {
	v, first := call.Receiver, call.Arg(0)
	switch call.Method {
	case "lower", "casefold", "toLowerCase", "toLower":
		return recased(v, strings.ToLower)
	case "upper", "toUpperCase", "toUpper":
		return recased(v, strings.ToUpper)
	case "stripMargin":
		return withoutMargin(&v.Text, first)
	case "split", "rsplit", "splitlines", "linesIterator":
		return e.split(call)
	case "startswith", "startsWith", "endswith", "endsWith":
		return e.affixed(call)
	case "contains", "__contains__":
		if first != nil {
			return tested(e.contains(v, first), call.Site())
		}
	case "equals", "equalsIgnoreCase":
		if first.Is(String) && call.Method != "equals" {
			v, first = recased(v, strings.ToLower), recased(first, strings.ToLower)
		}
		if first != nil {
			return tested(e.Equal(v, first), call.Site())
		}
	case "concat":
		if first != nil {
			return e.Binary("~", v, first, call.Site())
		}
	case "substring", "slice":
		if first != nil {
			return e.slice(v, first, cmp.Or(call.Arg(1), &Value{Kind: None}), call.Site())
		}
	case "take", "drop", "takeRight", "dropRight":
		return e.cut(call)
	case "replaceAll", "replaceFirst":
		if first.Is(String) && len(first.Str()) > 0 && regexp2.Escape(first.Str()) == first.Str() && call.Method == "replaceAll" {
			return e.Send(call.Send(v, "replace", call.Args...))
		}
		return e.patternFunction(call.Send(nil, call.Method, first, call.Arg(1), v))
	case "replaceAllLiterally":
		return e.Send(call.Send(v, "replace", call.Args...))
	case "matches":
		return e.patternFunction(call.Send(nil, call.Method, first, v))
	case "toInt", "toLong":
		return e.conversion(call.Send(nil, "int", v))
	}
	if !isFixed(v) {
		return nil
	}
	return e.fixedTextMethod(call)
}

func (e *Evaluator) fixedTextMethod(call *Call) *Value {
	s, first := call.Receiver.Str(), call.Arg(0)
	say := func(result string) *Value { return NewString(text.At(result, call.Span)) }
	only := func(is func(rune) bool) *Value {
		return NewBool(s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !is(r) }))
	}
	switch call.Method {
	case "title":
		return say(titled(s))
	case "capitalize":
		if !e.JVM {
			s = strings.ToLower(s)
		}
		return say(strings.ToUpper(s[:min(1, len(s))]) + s[min(1, len(s)):])
	case "isspace", "isWhitespace":
		return only(unicode.IsSpace)
	case "isidentifier":
		return NewBool(identifier.Matches(s))
	case "isdigit", "isnumeric", "isdecimal", "isDigit":
		return only(unicode.IsDigit)
	case "isalpha", "isLetter":
		return only(unicode.IsLetter)
	case "isalnum", "isLetterOrDigit":
		return only(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case "isupper", "isUpper":
		return NewBool(s == strings.ToUpper(s) && s != strings.ToLower(s))
	case "islower", "isLower":
		return NewBool(s == strings.ToLower(s) && s != strings.ToUpper(s))
	case "isEmpty", "nonEmpty":
		return NewBool((s == "") == (call.Method == "isEmpty"))
	case "isBlank":
		return NewBool(strings.TrimSpace(s) == "")
	case "charAt":
		return e.Item(call.Receiver, call)
	case "length", "size":
		return e.lengthOf(call.Receiver, call)
	case "toBoolean":
		return NewBool(strings.EqualFold(s, "true"))
	case "toDouble", "toFloat":
		return call.Receiver.WithTraits(Numeric)
	case "head":
		return NewList(e.Spread(call.Receiver, call.Span)...).item(0)
	case "last":
		return NewList(e.Spread(call.Receiver, call.Span)...).item(-1)
	case "tail", "init":
		return e.cut(call)
	case "toList", "toSeq", "toCharArray", "zipWithIndex", "exists", "forall", "foldLeft":
		return e.SequenceMethod(call.Send(NewList(e.Spread(call.Receiver, call.Span)...), call.Method, call.Args...))
	case "map", "flatMap", "filter", "filterNot", "takeWhile", "dropWhile", "reverse":
		letters := e.SequenceMethod(call.Send(NewList(e.Spread(call.Receiver, call.Span)...), call.Method, call.Args...))
		if letters.IsCounted() {
			return e.join(text.Text{}, letters, call.Span)
		}
	case "translate":
		return e.translated(call.Receiver, first, call)
	case "r":
		return NewObject(&pattern{Evaluator: e, written: call.Receiver})
	}
	if !isFixed(first) {
		return nil
	}
	padding := func(filler string) string {
		return strings.Repeat(filler[:1], min(max(0, first.Int-len(s)), text.MaxKey))
	}
	switch part := first.Str(); call.Method {
	case "removeprefix", "stripPrefix":
		return say(strings.TrimPrefix(s, part))
	case "removesuffix", "stripSuffix":
		return say(strings.TrimSuffix(s, part))
	case "find", "index", "indexOf":
		return NewInt(strings.Index(s, part))
	case "rfind", "rindex", "lastIndexOf":
		return NewInt(strings.LastIndex(s, part))
	case "count":
		return NewInt(strings.Count(s, part))
	case "zfill":
		return say(padding("0") + s)
	case "rjust":
		return say(padding(cmp.Or(call.Arg(1).Str(), " ")) + s)
	case "ljust", "padTo":
		return say(s + padding(cmp.Or(call.Arg(1).Str(), " ")))
	case "partition", "rpartition":
		at := strings.Index(s, part)
		if call.Method == "rpartition" {
			at = strings.LastIndex(s, part)
		}
		if at >= 0 {
			return NewList(say(s[:at]), first, say(s[at+len(part):]))
		} else if call.Method == "partition" {
			return NewList(call.Receiver, say(""), say(""))
		}
		return NewList(say(""), say(""), call.Receiver)
	}
	return nil
}

// translation is str.maketrans, as a Dict by letters. It returns nil if they are not known.
func (e *Evaluator) translation(call *Call) *Value {
	if len(call.Args) == 1 {
		return call.Args[0]
	}
	if len(call.Args) == 0 || slices.ContainsFunc(call.Args, func(v *Value) bool { return !isFixed(v) }) {
		return nil
	}
	pairs := e.zipped(call.Args[:2], call.Span).Items
	for _, dropped := range e.argumentItems(call, 2) {
		pairs = append(pairs, NewList(dropped, &Value{Kind: None}))
	}
	return e.dictOf(pairs, call.Span)
}

// translated is str.translate, or nil if the table is not one of translation's.
func (e *Evaluator) translated(s, table *Value, call *Call) *Value {
	if !table.Is(Dict) || table.Name != "" || slices.ContainsFunc(table.Keys, func(key string) bool { return utf8.RuneCountInString(key) != 1 }) {
		return nil
	}
	letters := NewList()
	for _, letter := range e.Spread(s, call.Span) {
		if put := cmp.Or(table.Get(letter.Str()), letter); !put.Is(None) {
			letters.Items = append(letters.Items, put)
		}
	}
	return e.join(text.Text{}, letters, call.Span)
}

func titled(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		starts := !inWord
		inWord = unicode.IsLetter(r)
		if starts {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, s)
}

// recased changes the case of a name. A statement, or a text with a mark in it, stays as it is, since SQL compares names without case.
func recased(v *Value, change func(string) string) *Value {
	changed := v.Text
	changed.S = change(changed.S)
	if vars.HasMark(v.Text.S) || len(changed.S) != len(v.Text.S) || strings.Contains(changed.S, "\n") {
		return v
	}
	return NewString(changed)
}

func withoutMargin(t *text.Text, sign *Value) *Value {
	s := t.S
	if len(sign.Str()) == 1 {
		s = strings.ReplaceAll(s, sign.Str(), "|")
	}
	var b text.Builder
	done := 0
	for _, at := range margin().FindAllStringIndex(s, -1) {
		b.Copy(t, done, at[0])
		done = at[1]
	}
	b.Copy(t, done, len(s))
	return NewString(b.Text())
}

// affixed is startswith and endswith.
func (e *Evaluator) affixed(call *Call) *Value {
	if call.Arg(0) == nil {
		return nil
	}
	s, affixes := call.Receiver.Str(), []*Value{call.Arg(0)}
	if call.Arg(0).Is(List) {
		affixes = call.Arg(0).Items
	}
	has := strings.HasSuffix
	if strings.HasPrefix(call.Method, "starts") {
		has = strings.HasPrefix
	}
	test := rundate.Decided(false)
	for _, affix := range affixes {
		found := affix.Is(String) && isFixed(affix) && has(s, affix.Str()) && !vars.MayCutMark(s, affix.Str())
		if found || isFixed(affix) && isFixed(call.Receiver) {
			test = test.Or(rundate.Decided(found))
		} else {
			test = test.Or(rundate.Undecided)
		}
	}
	return tested(test, call.Site())
}

func (e *Evaluator) split(call *Call) *Value {
	t, separator := &call.Receiver.Text, call.Arg(0, "sep").Str()
	if strings.Contains(call.Method, "lines") {
		separator = "\n"
	}
	if e.JVM && len(separator) > 1 { // a pattern, of which only the plain ones are read
		separator = strings.Trim(strings.TrimPrefix(separator, `\`), "[]")
		if len(separator) > 1 && strings.ContainsAny(call.Arg(0).Str(), `\+*|[(?`) {
			return e.patternFunction(call.Send(nil, "split", call.Arg(0), call.Receiver))
		}
	}
	if vars.HasMark(t.S) && separator != ";" || call.Arg(0) != nil && !isFixed(call.Arg(0)) {
		return nil
	}
	list := NewList()
	if separator == "" {
		for _, word := range strings.Fields(t.S) {
			list.Items = append(list.Items, NewString(text.At(word, call.Span)))
		}
		return list
	}
	parts := strings.Split(t.S, separator)
	cuts, limited := call.Arg(1, "maxsplit").AsInt()
	if e.JVM {
		cuts--
	}
	if extra := len(parts) - cuts; limited && cuts >= 0 && extra > 1 && call.Method == "rsplit" {
		parts = append([]string{strings.Join(parts[:extra], separator)}, parts[extra:]...)
	} else if limited && cuts >= 0 && extra > 1 {
		parts = append(parts[:cuts], strings.Join(parts[cuts:], separator))
	}
	at := 0
	for _, part := range parts {
		e.step()
		list.Items = append(list.Items, NewString(t.Slice(at, at+len(part))))
		at += len(part) + len(separator)
	}
	return list
}
