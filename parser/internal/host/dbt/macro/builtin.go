package macro

import (
	"crypto/md5" //nolint:gosec // dbt's local_md5 names things, and protects nothing
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
)

// Module is an Object whose members are made when they are asked for.
type Module func(name string) Value

func (Module) String() string { return "<module>" }

// Attribute implements Object.
func (m Module) Attribute(name string) Value { return m(name) }

// builtin gives one of Jinja's globals, or one of dbt's that needs no project, or nil.
func (r *Renderer) builtin(name string) Value {
	switch name {
	case "run_started_at":
		return r.now()
	case "modules":
		return Module(r.module)
	case "return":
		return Function(func(a Args) Value {
			r.returned = Or(r.returned, a.At(0, "data"), None{})
			return String("")
		})
	case "log", "print", "debug":
		return Function(func(Args) Value { return String("") })
	case "dict", "namespace":
		return Function(func(a Args) Value { return r.update(&Dict{}, a.At(0)).Update(a.Named) })
	case "range":
		return Function(r.numbers)
	case "zip", "zip_strict":
		return Function(r.zip)
	case "set", "set_strict":
		return Function(func(a Args) Value { return unique(r.items(a.At(0)), r.sortKey(nil, true)) })
	case "tojson", "toyaml":
		return Function(func(a Args) Value { return r.filter("tojson", Or(a.At(0), None{}), Args{}) })
	case "fromjson", "fromyaml":
		return Function(r.decode)
	case "render":
		return Function(func(a Args) Value { return r.Expand(a.Text(0)) })
	case "local_md5":
		return Function(func(a Args) Value {
			sum := md5.Sum([]byte(a.Text(0))) //nolint:gosec // as above
			return String(hex.EncodeToString(sum[:]))
		})
	case "joiner":
		return Function(joiner)
	}
	return nil
}

func joiner(a Args) Value {
	var next Value = String("")
	return Function(func(Args) Value {
		written := next
		next = Or(a.At(0, "sep"), String(", "))
		return written
	})
}

func (r *Renderer) decode(a Args) Value {
	text := a.Text(0)
	r.Spend(len(text))
	if is[Unknown](a.At(0)) {
		return a.At(0)
	}
	if r.decoded[text] == nil {
		r.Spend(len(text) * bytesPerStep)
		value, err := ReadYAML(text)
		if err != nil {
			return Or(a.At(1, "default"), None{})
		}
		if r.decoded == nil {
			r.decoded = map[string]Value{}
		}
		r.decoded[text] = value
	}
	return Copy(r.decoded[text])
}

func (r *Renderer) numbers(a Args) Value {
	if slices.ContainsFunc(a.List, func(v Value) bool { return !is[Int](v) }) {
		return nil
	}
	from, to, step := a.number(0, "", 0), a.number(1, "", 0), a.number(2, "", 1)
	if len(a.List) == 1 {
		from, to = 0, from
	}
	list := &List{}
	for n := from; step > 0 && n < to || step < 0 && n > to; n += step {
		r.Spend(bytesPerStep)
		list.Items = append(list.Items, Int(n))
	}
	return list
}

func (r *Renderer) zip(a Args) Value {
	rows := &List{}
	for i := 0; len(a.List) > 0; i++ {
		row := &List{Tuple: true}
		for _, column := range a.List {
			r.Spend(0)
			items := r.sequence(column)
			if is[Unknown](column) {
				return column
			}
			if i >= len(items) {
				return rows
			}
			row.Items = append(row.Items, items[i])
		}
		rows.Items = append(rows.Items, row)
	}
	return rows
}

func (r *Renderer) module(name string) Value {
	switch name {
	case "datetime":
		return Module(r.datetime)
	case "re":
		return Module(r.re)
	case "itertools":
		return Module(r.itertools)
	}
	return r.Unknown("modules." + name)
}

func (r *Renderer) itertools(name string) Value {
	return Function(func(a Args) Value {
		var items []Value
		switch name {
		case "chain":
			for _, list := range a.List {
				items = append(items, r.items(list)...)
			}
		case "product":
			items = []Value{&List{Tuple: true}}
			for _, list := range a.List {
				var longer []Value
				for _, row := range items {
					for _, item := range r.items(list) {
						longer = append(longer, r.operate("+", row, NewList(item)))
					}
				}
				items = longer
			}
		default:
			return nil
		}
		return NewList(items...)
	})
}

// The flags of Python's re.
var patternFlags = map[string]Int{"I": 2, "IGNORECASE": 2, "M": 8, "MULTILINE": 8, "S": 16, "DOTALL": 16}

// flagsAt is the position of each function's flags.
var flagsAt = map[string]int{"match": 2, "search": 2, "fullmatch": 2, "findall": 2, "split": 3, "sub": 4}

var groupReference = dialect.NewPattern(`\\(?:(\d)|g<(\w+)>)`)

// re gives a member of Python's re. A pattern that Go lacks, such as a lookahead, gives a value that is not known.
func (r *Renderer) re(name string) Value {
	if flag, ok := patternFlags[name]; ok {
		return flag
	}
	return Function(func(a Args) Value {
		switch {
		case name == "sub" && !r.IsKnown(a.Text(2, "string")): // it is as little known as before
			return a.At(2, "string")
		case slices.ContainsFunc(a.List, isVague):
			return nil
		case name == "escape":
			return String(regexp.QuoteMeta(a.Text(0)))
		case name == "compile":
			return Module(func(method string) Value {
				return Function(func(rest Args) Value {
					flags := NewDict(map[string]Value{"flags": Int(a.number(1, "flags", 0))})
					return r.match(method, Args{List: append([]Value{a.At(0)}, rest.List...), Named: flags})
				})
			})
		}
		return r.match(name, a)
	})
}

func (r *Renderer) match(name string, a Args) Value {
	written, text := a.Text(0, "pattern"), a.Text(1, "string")
	switch name {
	case "match":
		written = `\A(?:` + written + `)`
	case "fullmatch":
		written = `\A(?:` + written + `)\z`
	case "sub":
		text = a.Text(2, "string")
	}
	for _, flag := range []string{"I", "M", "S"} {
		if a.number(flagsAt[name], "flags", 0)&int(patternFlags[flag]) != 0 {
			written = "(?" + strings.ToLower(flag) + ")" + written
		}
	}
	r.Spend((len(written) + len(text)) * bytesPerStep)
	pattern, err := regexp.Compile(written)
	if err != nil || HasHole(text) {
		return nil
	}
	switch name {
	case "sub":
		replacement := groupReference().ReplaceAllString(strings.ReplaceAll(a.Text(1, "repl"), "$", "$$"), "$${$1$2}")
		r.Spend(len(text) * len(replacement))
		return String(pattern.ReplaceAllString(text, replacement))
	case "split":
		return Strings(pattern.Split(text, -1)...)
	case "findall":
		return findAll(pattern, text)
	case "match", "fullmatch", "search":
		return matchObject(pattern, pattern.FindStringSubmatch(text))
	}
	return nil
}

func findAll(pattern *regexp.Regexp, text string) Value {
	found := &List{}
	for _, groups := range pattern.FindAllStringSubmatch(text, -1) {
		if len(groups) > 2 {
			found.Items = append(found.Items, Strings(groups[1:]...))
		} else {
			found.Items = append(found.Items, String(groups[len(groups)-1]))
		}
	}
	return found
}

func matchObject(pattern *regexp.Regexp, groups []string) Value {
	if groups == nil {
		return None{}
	}
	return Module(func(name string) Value {
		return Function(func(a Args) Value {
			switch name {
			case "groups":
				return Strings(groups[1:]...)
			case "group":
				return Args{List: Strings(groups...).Items}.At(a.number(0, "", max(0, pattern.SubexpIndex(a.Text(0)))))
			}
			return nil
		})
	})
}
