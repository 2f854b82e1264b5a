package signature

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/keypath"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// Shape is the keys that a value is known to hold, as a struct, a map or JSON text.
type Shape struct {
	// Keys has each key, parents first. Open has the parts that may hold keys which are not known; "" is the whole value.
	Keys, Open []keypath.Path
}

// unknownShape may hold anything.
var unknownShape = Shape{Open: []keypath.Path{""}}

// Add puts another shape below a key.
func (s *Shape) Add(below keypath.Path, other Shape) {
	for _, key := range other.Keys {
		s.Keys = append(s.Keys, below+key)
	}
	for _, part := range other.Open {
		s.Open = append(s.Open, below+part)
	}
}

func (s *Shape) addKey(name string, value Shape) {
	s.Keys = append(s.Keys, keypath.Key(name))
	s.Add(keypath.Key(name), value)
}

// Lost lists the outermost keys that a later shape is not known to have.
func (s Shape) Lost(later Shape) (lost []keypath.Path) {
	if len(s.Keys) == 0 {
		return nil
	}
	kept := map[keypath.Path]bool{}
	for _, key := range later.Keys {
		kept[key] = true
	}
	for _, key := range s.Keys {
		if !kept[key] && !anyHolds(lost, key) {
			lost = append(lost, key)
		}
	}
	return lost
}

// MayHave reports whether a key lies in a part of unknown shape.
func (s Shape) MayHave(key keypath.Path) bool { return anyHolds(s.Open, key) }

func anyHolds(parts []keypath.Path, key keypath.Path) bool {
	return slices.ContainsFunc(parts, func(part keypath.Path) bool {
		beyond, _, overlaps := keypath.Overlap(part, key)
		return overlaps && beyond == ""
	})
}

// ShapeOfType gives the shape of a declared type.
func ShapeOfType(t *ast.Type) (shape Shape) {
	switch {
	case t.Is("struct"):
		for _, field := range t.Fields {
			shape.addKey(field.Name, ShapeOfType(field.Type))
		}
	case t.Is("array"):
		shape.Add(keypath.Any, ShapeOfType(t.Element))
	default:
		return unknownShape
	}
	return shape
}

// shaper finds the shape of one value, within a budget: a struct of two copies of its input doubles at each level.
type shaper struct {
	*signer
	budget int
	// asJSON is true below to_json, where a field's name keeps its letter case.
	asJSON bool
}

func (s *signer) shapeOf(e rel.Expr) Shape {
	const budget = 5_000
	return (&shaper{signer: s, budget: budget}).shape(e)
}

func (s *shaper) shape(e rel.Expr) (shape Shape) {
	s.budget--
	if s.budget < 0 {
		return unknownShape
	}
	switch e := e.(type) {
	case nil:
		return Shape{}
	case *rel.Literal:
		if e.Kind == ast.Null {
			return Shape{}
		}
		return Shape{Keys: keysInText(e), Open: unknownShape.Open}
	case *rel.ColumnRef:
		return s.columnShape(e.ID)
	case *rel.Cast:
		if !e.Type.Complex() {
			return s.shape(e.Expr)
		}
	case *rel.Case:
		for _, when := range e.Whens {
			shape.Add("", s.shape(when.Result))
		}
		shape.Add("", s.shape(e.Else))
		return shape
	case *rel.Operation:
		if e.Op == ast.OpConcat {
			return textShape(e.Args)
		}
	case *rel.Call:
		return s.callShape(e)
	}
	return unknownShape
}

func (s *shaper) columnShape(id rel.ColID) (shape Shape) {
	inputs := s.inputsOf(id)
	if len(inputs) == 0 {
		return ShapeOfType(s.statement.Columns[id].Type)
	} else if len(inputs) == 1 {
		return s.shape(inputs[0])
	}
	for _, input := range inputs {
		shape.Add("", s.shape(input))
	}
	return shape
}

// inputsOf lists the expressions that a column is, in the arms of a union. It lists none for a table's or a lasting view's.
func (s *signer) inputsOf(id rel.ColID) (inputs []rel.Expr) {
	if e := s.exprs[id]; e != nil {
		return s.exprs[id : id+1 : id+1]
	}
	switch n := s.makers[id].(type) {
	case *rel.CTERef:
		if at := slices.Index(n.Cols, id); !isLasting(n) && at < len(n.Def.Cols) {
			inputs = append(inputs, &rel.ColumnRef{ID: n.Def.Cols[at]})
		}
	case *rel.SetOp:
		at := slices.Index(n.Cols, id)
		for _, arm := range n.Inputs {
			inputs = append(inputs, &rel.ColumnRef{ID: arm[at]})
		}
	}
	return inputs
}

func (s *shaper) callShape(call *rel.Call) (shape Shape) {
	switch key := call.Def.Key; {
	case key == function.BuildStruct, key == function.BuildMap:
		return s.builtShape(call)
	case len(call.Args) > 0 && (key == function.Serialise || key == function.Parse):
		was := s.asJSON
		s.asJSON = true
		defer func() { s.asJSON = was }()
		return s.shape(call.Args[0])
	}
	known := false
	for i, arg := range call.Args {
		switch call.Role(i) {
		case function.Passed:
			known = true
			shape.Add("", s.shape(arg))
		case function.Collected:
			known = true
			shape.Add(keypath.Any, s.shape(arg))
		}
	}
	if !known {
		return textShape(call.Args)
	}
	return shape
}

func (s *shaper) builtShape(call *rel.Call) (shape Shape) {
	for i := 0; i+1 < len(call.Args); i += 2 {
		key, isLiteral := call.Args[i].(*rel.Literal)
		switch {
		case !isLiteral:
			shape.Add("", unknownShape)
		case call.Def.Key == function.BuildStruct && !s.asJSON:
			shape.addKey(strings.ToLower(key.Value), s.shape(call.Args[i+1]))
		default:
			shape.addKey(key.Value, s.shape(call.Args[i+1]))
		}
	}
	return shape
}

// textShape is the shape of JSON that is put together from text, as by concat('{"city":"', city, '"}').
// Each key is taken for one at the top, and there may be others.
func textShape(parts []rel.Expr) Shape {
	shape := Shape{Open: unknownShape.Open}
	for _, part := range parts {
		if literal, ok := part.(*rel.Literal); ok {
			shape.Keys = append(shape.Keys, keysInText(literal)...)
		}
	}
	return shape
}

var keyInText = regexp.MustCompile(`"([^"{},:]+)"\s*:`)

func keysInText(literal *rel.Literal) (keys []keypath.Path) {
	if strings.Contains(literal.Value, `"`) {
		for _, match := range keyInText.FindAllStringSubmatch(literal.Value, -1) {
			keys = append(keys, keypath.Key(match[1]))
		}
	}
	return keys
}
