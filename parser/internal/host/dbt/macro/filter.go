package macro

import (
	"math"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

var titleWord = dialect.NewPattern(`[^-\s({\[<]+`)

// filter applies one of Jinja's filters, or one of dbt's.
func (r *Renderer) filter(name string, v Value, a Args) Value {
	switch name {
	case "default", "d":
		if truth, known := Truth(v); is[Undefined](v) || a.flag(1, "boolean") && known && !truth {
			return Or(a.At(0, "default_value"), String(""))
		}
		return v
	case "safe", "as_text", "escape", "e", "forceescape":
		return v
	}
	if is[Unknown](v) {
		return v
	}
	if result := r.textFilter(name, v, a); result != nil {
		return result
	}
	if result := numberFilter(name, v, a); result != nil {
		return result
	}
	return r.listFilter(name, v, a)
}

func (r *Renderer) textFilter(name string, v Value, a Args) Value {
	switch name {
	case "string":
		return String(v.String())
	case "lower", "upper", "capitalize", "replace", "center":
		return r.method(v.String(), name, a)
	case "title":
		return String(titleWord().ReplaceAllStringFunc(v.String(), capitalize))
	case "trim":
		return r.method(v.String(), "strip", a)
	case "indent":
		margin := r.operate("*", String(" "), Int(a.number(0, "width", 4))).String()
		indented := r.join(Strings(strings.Split(v.String(), "\n")...).Items, "\n"+margin)
		if a.flag(1, "first") {
			return String(margin) + indented
		}
		return indented
	case "wordcount":
		return Int(len(strings.Fields(v.String())))
	case "truncate":
		const leeway = 5
		text, length, ending := []rune(v.String()), a.number(0, "length", 255), Or(a.At(2, "end"), String("...")).String()
		if len(text)-leeway <= length {
			return v
		}
		kept := string(text[:max(0, length-len(ending))])
		if at := strings.LastIndexByte(kept, ' '); at >= 0 && !a.flag(1, "killwords") {
			kept = kept[:at]
		}
		return String(kept + ending)
	case "format":
		if a.Named != nil {
			return r.percentFormat(v.String(), a.Named)
		}
		return r.percentFormat(v.String(), &List{Items: a.List, Tuple: true})
	case "tojson":
		return String(toJSON(v))
	case "pprint":
		return String(repr(v))
	case "attr":
		return r.attribute(v, a.Text(0))
	case "as_bool", "as_native":
		return Native(v)
	case "is_list":
		return Bool(is[*List](v))
	}
	return nil
}

// Native gives the flag or the number that a text spells, and any other value as it is.
func Native(v Value) Value {
	if s, ok := v.(String); ok {
		return Or(constants[strings.TrimSpace(string(s))], parseNumber(string(s)), v)
	}
	return v
}

func numberFilter(name string, v Value, a Args) Value {
	if !slices.Contains([]string{"int", "float", "as_number", "abs", "round"}, name) {
		return nil
	}
	if isVague(v) { // the year of the run date is still that
		return v
	}
	v = Native(v)
	x, isNumber := asFloat(v)
	switch {
	case !isNumber && name == "float":
		return Or(a.At(0, "default"), Float(0))
	case !isNumber:
		return Or(a.At(0, "default"), Int(0))
	case name == "int":
		return Int(x)
	case name == "float":
		return Float(x)
	case name == "abs" && x < 0:
		return arithmetic("-", Int(0), v)
	case name == "round":
		round, scale := math.RoundToEven, math.Pow10(a.number(0, "precision", 0))
		switch a.Text(1, "method") {
		case "ceil":
			round = math.Ceil
		case "floor":
			round = math.Floor
		default:
			if is[Int](v) {
				return v
			}
		}
		return Float(round(x*scale) / scale)
	}
	return v
}

func (r *Renderer) listFilter(name string, v Value, a Args) Value {
	items := slices.Clone(r.items(v))
	switch name {
	case "list":
		return NewList(items...)
	case "length", "count":
		if isVague(v) {
			return nil
		}
		return Int(len(items))
	case "first":
		return r.item(NewList(items...), Int(0))
	case "last":
		return r.item(NewList(items...), Int(-1))
	case "reverse":
		slices.Reverse(items)
		if is[String](v) {
			return r.join(items, "")
		}
		return NewList(items...)
	case "join":
		return r.join(r.pluck(items, a.At(1, "attribute")), a.Text(0, "d"))
	case "sum":
		total := Or(a.At(1, "start"), Int(0))
		for _, item := range r.pluck(items, a.At(0, "attribute")) {
			total = Or(r.operate("+", total, item), r.Unknown("sum"))
		}
		return total
	case "items":
		return r.entries(v)
	case "map":
		return r.mapped(items, a)
	case "select", "reject", "selectattr", "rejectattr":
		return r.selected(name, items, a)
	case "batch":
		batches := &List{}
		for batch := range slices.Chunk(items, max(1, a.number(0, "linecount", 1))) {
			batches.Items = append(batches.Items, NewList(batch...))
		}
		return batches
	}
	return r.orderFilter(name, v, items, a)
}

// orderFilter applies the filters that compare items, which by default ignore letter case.
func (r *Renderer) orderFilter(name string, v Value, items []Value, a Args) Value {
	switch name {
	case "sort":
		return r.sorted(items, r.sortKey(a.At(2, "attribute"), a.flag(1, "case_sensitive")), a.flag(0, "reverse"))
	case "dictsort":
		by := Int(0)
		if a.Text(1, "by") == "value" {
			by = 1
		}
		return r.sorted(r.entries(v).Items, r.sortKey(by, a.flag(0, "case_sensitive")), a.flag(2, "reverse"))
	case "min", "max":
		if slices.ContainsFunc(items, isVague) {
			return nil
		}
		return r.item(r.sorted(items, r.sortKey(a.At(1, "attribute"), a.flag(0, "case_sensitive")), name == "max"), Int(0))
	case "unique":
		return unique(items, r.sortKey(a.At(1, "attribute"), a.flag(0, "case_sensitive")))
	case "groupby":
		key, groups := r.sortKey(a.At(0, "attribute"), true), &Dict{}
		for _, item := range r.sorted(items, key, false).Items {
			group, _ := Or(groups.Get(keyOf(key(item))), &List{}).(*List)
			group.Items = append(group.Items, item)
			groups.Set(key(item), group)
		}
		return r.entries(groups)
	}
	return nil
}

func unique(items []Value, key func(Value) Value) *List {
	seen, kept := map[string]bool{}, &List{}
	for _, item := range items {
		if k := keyOf(key(item)); !seen[k] {
			seen[k], kept.Items = true, append(kept.Items, item)
		}
	}
	return kept
}

func (r *Renderer) sortKey(attribute Value, caseSensitive bool) func(Value) Value {
	return func(item Value) Value {
		key := r.follow(item, attribute)
		if s, ok := key.(String); ok && !caseSensitive {
			return String(strings.ToLower(string(s)))
		}
		return key
	}
}

func (r *Renderer) sorted(items []Value, key func(Value) Value, descending bool) *List {
	slices.SortStableFunc(items, func(a, b Value) int {
		r.Spend(0)
		if descending {
			a, b = b, a
		}
		return Compare(key(a), key(b))
	})
	return NewList(items...)
}

// follow reads a path of attributes, such as "config.tags". Without one it gives the value itself.
func (r *Renderer) follow(v, path Value) Value {
	if IsMissing(path) {
		return v
	}
	for step := range strings.SplitSeq(path.String(), ".") {
		v = r.item(v, Or(parseNumber(step), String(step)))
		if v == nil {
			return r.Unknown(step)
		}
	}
	return v
}

func (r *Renderer) pluck(items []Value, path Value) []Value {
	for i, item := range items {
		items[i] = r.follow(item, path)
	}
	return items
}

func (r *Renderer) mapped(items []Value, a Args) Value {
	for i, item := range items {
		if len(a.List) == 0 {
			item = r.follow(item, a.At(0, "attribute"))
		} else {
			item = r.filter(a.Text(0), item, Args{List: a.List[1:], Named: a.Named})
		}
		if is[Undefined](item) {
			item = Or(a.Named.Get("default"), item)
		}
		if item == nil {
			item = r.Unknown("map")
		}
		items[i] = item
	}
	return NewList(items...)
}

// selected keeps each item that may pass.
func (r *Renderer) selected(name string, items []Value, a Args) Value {
	var path Value
	rest := a.List
	if strings.HasSuffix(name, "attr") && len(rest) > 0 {
		path, rest = rest[0], rest[1:]
	}
	return NewList(slices.DeleteFunc(items, func(item Value) bool {
		verdict := r.follow(item, path)
		if len(rest) > 0 {
			verdict = r.test(rest[0].String(), verdict, Args{List: rest[1:]})
		}
		truth, known := Truth(verdict)
		return verdict != nil && known && truth == strings.HasPrefix(name, "reject")
	})...)
}
