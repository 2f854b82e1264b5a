package usage

import (
	"math"
	"reflect"
	"regexp"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Routine is a statement that defines or drops a function or a procedure.
type Routine struct {
	facts.Place
	Signature
	// Bare is its name without a database.
	Bare string
	// Overloads is true if its dialect lets several routines share a name.
	Overloads bool
}

// Signature is what a call depends on.
type Signature struct {
	// Name is as catalog.RoutineName gives it.
	Name               string
	Dropped, Temporary bool
	// Least and Most bound the number of arguments.
	Least, Most int
}

var dropRoutine = regexp.MustCompile(`^drop\s+(temporary\s+)?(function|macro|procedure)\s+(?:if\s+exists\s+)?([^\s(;,]+)`)

var unquote = strings.NewReplacer("`", "", `"`, "")

// Routines gives the routine that a statement defines or drops, if there is one.
func Routines(script *rel.Script, statement *rel.Statement) []Routine {
	var r Routine
	var name ast.TableName
	kind, overloads := ast.ScalarRoutine, dialect.Of(statement.Dialect).Routines.Overloads
	switch syntax := statement.Syntax.(type) {
	case *ast.CreateRoutine:
		if syntax.Kind.IsTrigger() { // no statement names one, so none breaks without it
			return nil
		}
		name, kind, r.Temporary = syntax.Name, syntax.Kind, syntax.Temporary
		r.Least, r.Most = arity(syntax, overloads)
		if syntax.External || strings.Contains(strings.ToLower(script.File.Slice(statement.Span)), "variadic") {
			r.Least, r.Most = 0, math.MaxInt
		}
	case *ast.Inert:
		if syntax.Verb != "drop" {
			return nil
		}
		match := dropRoutine.FindStringSubmatch(strings.ToLower(script.File.Slice(statement.Span)))
		if match == nil {
			return nil
		}
		name, r.Dropped, r.Temporary = parseName(unquote.Replace(match[3])), true, match[1] != ""
		if match[2] == "procedure" {
			kind = ast.Procedure
		}
	default:
		return nil
	}
	r.Place, r.Bare, r.Overloads = facts.PlaceIn(script.File, statement.Span), name.Name, overloads
	r.Name = catalog.RoutineName(script.NameOf(statement, name), kind)
	return []Routine{r}
}

func parseName(written string) ast.TableName {
	name := catalog.ParseName(written)
	return ast.TableName{Catalog: name.Catalog, Database: name.Database, Name: name.Table}
}

// arity counts the arguments that a routine takes. The dialects that overload also let a call leave out OUT parameters.
func arity(routine *ast.CreateRoutine, overloads bool) (least, most int) {
	for _, p := range routine.Parameters {
		onlyOut := p.Out && !p.In
		if onlyOut && routine.Kind != ast.Procedure {
			continue
		}
		most++
		if p.Default == nil && (!onlyOut || !overloads) {
			least++
		}
	}
	return least, most
}

// Call is a call of a function or procedure that is not the engine's own.
type Call struct {
	facts.Place
	// Name is as in a Signature, and Within is that of the routine whose body has the call, or "".
	Name, Within string
	Written      string
	Arguments    int
	// AlongPath is true if it may also mean a routine of another database.
	AlongPath bool
}

// Calls lists the calls in a file. It reads the syntax, since a plan has a routine's body in place of its call.
func Calls(script *rel.Script) (list []Call) {
	seen := map[ast.Node]bool{}
	for _, statement := range script.Statements {
		within := ""
		for _, r := range Routines(script, statement) {
			within = r.Name
		}
		add := func(at ast.Span, name ast.TableName, kind ast.RoutineKind, arguments int) {
			list = append(list, Call{
				Place: facts.PlaceIn(script.File, at), Name: catalog.RoutineName(script.NameOf(statement, name), kind), Within: within,
				Written: strings.TrimPrefix(name.Database+"."+name.Name, "."), Arguments: arguments,
				AlongPath: name.Database == "" && statement.Namespace.Path != "",
			})
		}
		eachNode(reflect.ValueOf(statement.Syntax), seen, func(n ast.Node) {
			switch n := n.(type) {
			case *ast.CallProcedure:
				add(n.Span, n.Name, ast.Procedure, len(n.Args))
			case *ast.Call:
				if !dialect.Of(statement.Dialect).Routines.IsBuiltin(n.Name) {
					add(n.Span, parseName(n.Name), ast.ScalarRoutine, len(n.Args))
				}
			}
		})
	}
	return list
}

// eachNode visits once each node of a syntax tree that is held by a pointer.
func eachNode(v reflect.Value, seen map[ast.Node]bool, visit func(ast.Node)) {
	switch v.Kind() {
	case reflect.Interface:
		eachNode(v.Elem(), seen, visit)
	case reflect.Pointer:
		if v.IsNil() || !v.CanInterface() {
			return
		}
		if n, ok := v.Interface().(ast.Node); ok {
			if seen[n] {
				return
			}
			seen[n] = true
			visit(n)
		}
		eachNode(v.Elem(), seen, visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachNode(v.Index(i), seen, visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			eachNode(v.Field(i), seen, visit)
		}
	default:
	}
}
