package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// maxModules caps the files that are gone through for one.
const maxModules = 200

// module is one file of the repository.
type module struct {
	in       *Interpreter
	file     string
	language syntax.Language
	// pkg is the package of a file of Scala or Java.
	pkg    string
	scope  *scope
	isMain bool
}

func (in *Interpreter) newModule(file string, language syntax.Language) *module {
	m := &module{in: in, file: file, language: language}
	m.scope = &scope{module: m, suffix: branch.Instance + in.Number()}
	return m
}

// load goes through a file, unless this branch has done so. It returns nil past maxModules.
func (in *Interpreter) load(included ast.Inclusion, language syntax.Language, at source.Span) *module {
	if main := in.main[language]; main != nil && main.file == included.Name {
		return main
	}
	isNew := in.Newer()
	if in.modules[included.Name] == nil && len(in.modules) < maxModules {
		in.modules[included.Name] = in.newModule(included.Name, language)
	}
	m := in.modules[included.Name]
	if m == nil || in.own(m.scope, "__name__") != nil {
		return m
	}
	at = in.Place(at)
	read := func() {
		in.Scope.Set(m.scope.key("__name__"), pyeval.NewString(text.At(moduleName(included), at)))
		in.host.Importing(func() {
			in.found.Inherit(func() {
				in.found.Include(included, at, func(code text.Text) { in.readInto(m, code) })
			})
		})
	}
	if language == syntax.Python {
		read()
	} else {
		in.forAllBranches(isNew, read)
	}
	return m
}

// moduleName gives the dotted name of a module, as far as its file shows it.
func moduleName(included ast.Inclusion) string {
	name := strings.TrimSuffix(strings.TrimSuffix(included.Name, ".py"), "/__init__")
	return strings.ReplaceAll(name, "/", ".")
}

// libraries are not looked for in the repository.
var libraries = strings.Fields(`__future__ abc airflow argparse awsglue base64 boto3 calendar codecs collections configparser contextlib copy csv
	dataclasses datetime dateutil decimal delta dlt enum functools glob hashlib importlib io itertools json logging math numpy operator os pandas
	pathlib pendulum pyspark random re requests shutil string subprocess sys time traceback typing unittest urllib uuid warnings yaml`)

func isLibrary(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return slices.Contains(libraries, top)
}

// IsWellKnown reports whether a full name lies in a library that is not looked for in the repository, in any of the languages.
func IsWellKnown(name string) bool {
	return isLibrary(name) || slices.ContainsFunc(jvmLibraries, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

var jvmLibraries = strings.Fields("java. scala. org.apache. org.joda. com.typesafe. com.amazonaws.")

// OpenModule finds the file of one of Python's modules, such as etl.jobs or ..common, as another file imports it.
func OpenModule(found *host.Found, from, module string) (ast.Inclusion, bool) {
	name := strings.TrimLeft(module, ".")
	if module == "" || isLibrary(module) {
		return ast.Inclusion{}, false
	}
	if name == "" { // the package of the file, or one around that
		included := found.OpenExactly(from, strings.Repeat("../", len(module)-1)+"__init__.py")
		return included, included.Name != ""
	}
	return found.OpenFrom(from, strings.ReplaceAll(name, ".", "/"), ".py", "/__init__.py")
}

// namespace is one of Python's modules or packages.
type namespace struct {
	in *Interpreter
	// path is its dotted name in the file that imports it, which is from.
	path, from string
	// module is nil for a folder without a file of its own.
	module *module
}

// Attribute implements pyeval.Object.
func (n *namespace) Attribute(read *pyeval.Call) *value {
	if n.module != nil {
		if v := n.in.own(n.module.scope, read.Method); v != nil {
			return v
		}
	}
	if inner := n.in.namespace(n.from, n.path+"."+read.Method, read.Span); inner != nil {
		return pyeval.NewObject(inner)
	}
	if n.module == nil && !strings.HasPrefix(read.Method, "__") && strings.Count(n.path, ".") < mostFolders {
		return pyeval.NewObject(&namespace{in: n.in, path: n.path + "." + read.Method, from: n.from})
	}
	return nil
}

const mostFolders = 6

// Method implements pyeval.Object.
func (n *namespace) Method(call *pyeval.Call) *value {
	if n.module == nil {
		return nil
	}
	return n.in.applyMember(n.in.own(n.module.scope, call.Method), call)
}

// importOf is the dotted name of a module in the file that imports it.
type importOf struct{ from, path string }

// namespace loads a module, or returns nil if the repository has none of that name.
func (in *Interpreter) namespace(from, path string, at source.Span) *namespace {
	included, isOpen := in.opened[importOf{from: from, path: path}]
	if !isOpen {
		included, _ = OpenModule(in.found, from, path)
		in.opened[importOf{from: from, path: path}] = included
	}
	if included.Name == "" {
		return nil
	}
	m := in.load(included, syntax.Python, at)
	if m == nil {
		return nil
	}
	return &namespace{in: in, path: path, from: from, module: m}
}

func (in *Interpreter) moduleValue(path string, at source.Span) *value {
	if n := in.namespace(in.scope.module.file, path, at); n != nil {
		return pyeval.NewObject(n)
	}
	return nil
}

// importName carries out one import.
func (in *Interpreter) importName(n *syntax.Node) {
	member, alias, at := n.Kids[0], cmp.Or(n.Kids[1], n.Kids[0]), in.Span(n)
	full := n.Name
	if member != nil {
		full = strings.TrimSuffix(full, ".") + "." + member.Name
	}
	in.host.Imported(full)
	switch {
	case in.JVM:
		in.noteImport(n.Name, member.Name, alias.Name)
	case member != nil:
		in.importMember(n.Name, member.Name, alias.Name, at)
	case alias != nil:
		in.SetVariable(alias.Name, true, cmp.Or(in.moduleValue(n.Name, at), &value{Name: alias.Name, Library: n.Name}))
	default:
		top, _, _ := strings.Cut(n.Name, ".")
		v := &value{Name: top, Library: top}
		if in.moduleValue(n.Name, at) != nil {
			v = cmp.Or(in.moduleValue(top, at), pyeval.NewObject(&namespace{in: in, path: top, from: in.scope.module.file}))
		}
		in.SetVariable(top, true, v)
	}
}

func (in *Interpreter) importMember(path, name, alias string, at source.Span) {
	var home *scope
	if n := in.namespace(in.scope.module.file, path, at); n != nil {
		home = n.module.scope
	}
	switch {
	case name == "*" && home != nil:
		in.Env.Spend(len(home.keys))
		for _, each := range sortedKeys(home.keys) {
			if values := in.Scope.All(home.keys[each]); values != nil && each != "__name__" {
				in.SetVariable(each, true, values...)
			}
		}
		in.scope.wildcards = append(in.scope.wildcards, home.wildcards...)
	case name == "*":
		in.scope.wildcards = append(in.scope.wildcards, path)
		if !isLibrary(path) {
			in.DoubtAll()
		}
	case home != nil && in.Scope.All(home.keys[name]) != nil:
		in.SetVariable(alias, true, in.Scope.All(home.keys[name])...)
	default:
		full := strings.TrimSuffix(path, ".") + "." + name
		in.SetVariable(alias, true, cmp.Or(in.moduleValue(full, at), &value{Name: alias, Library: full}))
	}
}

// ImportsAll reports whether all the names of a library's module are imported at this place.
func (in *Interpreter) ImportsAll(module string) bool {
	for s := in.scope; s != nil; s = s.parent {
		if slices.Contains(s.wildcards, module) {
			return true
		}
	}
	return false
}

// Module is the name of the file whose code is being gone through.
func (in *Interpreter) Module() string { return in.scope.module.file }
