package python

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// libraries are not looked for in the repository.
var libraries = strings.Fields(`__future__ abc airflow argparse base64 boto3 calendar codecs collections configparser copy csv datetime dateutil decimal
	functools glob hashlib io itertools json logging math numpy os pandas pathlib pendulum pyspark random re requests shutil string subprocess sys
	time traceback typing unittest urllib uuid warnings yaml`)

// openModule finds the file of a module such as etl.jobs or ..common.
func openModule(found *host.Found, module string) (ast.Inclusion, bool) {
	name := strings.TrimLeft(module, ".")
	top, _, _ := strings.Cut(name, ".")
	if name == "" || name == module && slices.Contains(libraries, top) {
		return ast.Inclusion{}, false
	}
	return found.Open(strings.ReplaceAll(name, ".", "/"), ".py", "/__init__.py")
}

var importLine = dialect.NewPattern(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t(]+(\w*)|import[ \t]+([\w.]+))`)

// ImportsSQL reports whether code imports a module of the repository that may hold SQL, and so may give its functions their arguments.
func ImportsSQL(found *host.Found, code string) bool {
	return slices.ContainsFunc(importLine().FindAllStringSubmatch(code, -1), func(m []string) bool {
		module, ok := openModule(found, m[1]+m[3])
		if m[2] != "" && (!ok || strings.HasSuffix(module.Name, "__init__.py")) {
			module, _ = openModule(found, m[1]+"."+m[2])
		}
		return MayHoldSQL(module.Text)
	})
}

// maxModules caps the modules that are gone through for one file.
const maxModules = 40

// module goes through a module of the repository once, or returns nil if there is none of that name.
func (r *Reader) module(name string, at pyeval.Code) *Reader {
	included, ok := openModule(r.found, name)
	if !ok {
		return nil
	}
	if r.modules[included.Name] == nil && len(r.modules) < maxModules {
		module, dag, schedule := newReader(r.program), r.dag, r.Env.Schedule
		r.modules[included.Name] = module
		module.Set("__name__", pyeval.NewString(text.At(name, at.Span())))
		r.found.Inherit(func() { r.found.Include(included, at.Span(), module.Read) })
		r.dag, r.Env.Schedule = dag, schedule
	}
	return r.modules[included.Name]
}

// importNames carries out an import statement.
func (r *Reader) importNames(code pyeval.Code) {
	r.imports.add(code)
	at := code.Find("import")
	if at < 0 {
		return
	}
	from, items := code.Cut(min(1, at), at).String(), code.From(at+1)
	if items.At(0) == "(" {
		items = items.Group(0)
	}
	parent := r.module(from, code)
	for _, item := range items.Split(",") {
		name, alias := item.String(), item.String()
		if as := item.Find("as"); as > 0 {
			name, alias = item.Cut(0, as).String(), item.From(as+1).String()
		}
		switch {
		case name == "*" && parent != nil:
			r.adopt(parent, "")
		case name == "*":
			if top, _, _ := strings.Cut(from, "."); !slices.Contains(libraries, top) {
				r.DoubtAll()
			}
		case parent != nil && parent.Scope.All(name) != nil:
			r.Scope.Set(alias, parent.Scope.All(name)...)
		default:
			r.Scope.Set(alias)
			if module := r.module(strings.TrimPrefix(from+"."+name, "."), code); module != nil {
				r.adopt(module, alias+".")
			} else if from != "" && strings.ToUpper(name) == name {
				r.Scope.Set(alias, &pyeval.Value{Name: name}) // a setting, which replaces any default before it
			}
		}
	}
}

// adopt makes a module's names those of this one, each after a prefix.
func (r *Reader) adopt(module *Reader, prefix string) {
	r.Env.Spend(module.Scope.Len())
	for _, name := range module.Scope.Names() {
		if name != "__name__" && !strings.HasPrefix(name, "self.") {
			r.Scope.Set(prefix+name, module.Scope.All(name)...)
		}
	}
}

// DoubtAll notes that settings have been loaded which are not known, and may replace any name, number or date.
func (r *Reader) DoubtAll() {
	r.Scope.Doubt(func(_ string, v *pyeval.Value) bool {
		return r.Scope.MayBound(v) || v.Str() != "" && !strings.ContainsAny(v.Str(), " \t\n/")
	})
}
