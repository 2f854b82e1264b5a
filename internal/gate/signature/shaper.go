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
		return Shape{Keys: keysInText(e), open: unknownShape.open}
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
		if keys := keysRemovedBy(e); len(keys) > 0 {
			return s.shape(e.Args[0]).without(keys)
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
	switch key, separator := call.Def.Key, separatorOf(call); {
	case key == function.BuildStruct, key == function.BuildMap:
		return s.builtShape(call)
	case separator != "":
		shape = textShape(call.Args)
		shape.Separator = separator
		return shape
	case len(call.Args) > 1 && slices.Contains(keyRemovers, strings.ToLower(call.Name)):
		return s.shape(call.Args[0]).without(keysNamed(call.Args[1:]))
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
			shape.addKey(strings.ToLower(key.Value), s.typeOf(call.Args[i+1]), s.shape(call.Args[i+1]))
		default:
			shape.addKey(key.Value, s.typeOf(call.Args[i+1]), s.shape(call.Args[i+1]))
		}
	}
	return shape
}

// separatorAt has the place of the separator among the arguments of each function that joins a list.
var separatorAt = map[string]int{"concat_ws": 0, "array_join": 1, "array_to_string": 1, "string_agg": 1, "listagg": 1}

func separatorOf(call *rel.Call) string {
	at, joins := separatorAt[strings.ToLower(call.Name)]
	if !joins || at >= len(call.Args) {
		return ""
	}
	if separator, ok := call.Args[at].(*rel.Literal); ok {
		return separator.Value
	}
	return ""
}

// keyRemovers take a document, and then the keys or the paths to take out of it.
var keyRemovers = []string{"json_remove", "jsonb_delete", "object_delete", "map_delete"}

// keysNamed lists the keys and JSON paths that some constants spell, alone or in a list.
func keysNamed(args []rel.Expr) (keys []keypath.Path) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case *rel.Cast:
			keys = append(keys, keysNamed([]rel.Expr{arg.Expr})...)
		case *rel.Call:
			if len(arg.Args) > 0 && arg.Role(0) == function.Collected {
				keys = append(keys, keysNamed(arg.Args)...)
			}
		case *rel.Literal:
			if arg.Kind == ast.String {
				keys = append(keys, keysSpelt(arg.Value)...)
			}
		}
	}
	return keys
}

// keysRemovedBy gives the keys that doc - 'key' takes out, or the one path of doc #- '{a,b}'.
func keysRemovedBy(e *rel.Operation) []keypath.Path {
	if e.Op != ast.OpSub && e.Op != ast.OtherOp("#-") {
		return nil
	}
	keys := keysNamed(e.Args[1:])
	if e.Op == ast.OpSub || len(keys) == 0 {
		return keys
	}
	var path keypath.Path
	for _, step := range keys {
		path += step
	}
	return []keypath.Path{path}
}

func keysSpelt(text string) (keys []keypath.Path) {
	if strings.HasPrefix(text, "$") {
		if path, whole := keypath.Parse(text); whole && path != "" {
			keys = append(keys, path)
		}
		return keys
	}
	list, isList := strings.CutPrefix(text, "{")
	if !isList {
		return []keypath.Path{keypath.Key(text)}
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(list, "}"), ",") {
		keys = append(keys, keypath.Key(strings.Trim(name, ` "`)))
	}
	return keys
}

// typeOf gives the bare name of a value's type, or "". An object is a "struct", however it is built.
func (s *shaper) typeOf(e rel.Expr) string {
	switch e := e.(type) {
	case *rel.ColumnRef:
		if inputs := s.inputsOf(e.ID); len(inputs) == 1 {
			return s.typeOf(inputs[0])
		}
		return nameOf(s.statement.Columns[e.ID].Type)
	case *rel.Cast:
		return nameOf(e.Type)
	case *rel.Get:
		return nameOf(e.Type)
	case *rel.Call:
		switch {
		case e.Def.Key == function.BuildStruct, e.Def.Key == function.BuildMap:
			return "struct"
		case e.Def.Result == function.Text && e.Def.Key != function.Serialise: // some engines nest what that makes
			return "string"
		case e.Def.Result == function.TextList, e.Def.Result == function.AnyList, e.Def.Result == function.ValuesOfFirst:
			return "array"
		case len(e.Args) > 0 && e.Role(0) == function.Collected:
			return "array"
		case len(e.Args) > 0 && (e.Role(0) == function.Passed || e.Def.Result == function.LikeFirst):
			return s.typeOf(e.Args[0])
		}
	}
	return ""
}

// textShape is the shape of JSON that is put together from text, as by concat('{"city":"', city, '"}').
// Each key is taken for one at the top, and there may be others.
func textShape(parts []rel.Expr) Shape {
	shape := Shape{open: unknownShape.open}
	for _, part := range parts {
		if literal, ok := part.(*rel.Literal); ok {
			shape.Keys = append(shape.Keys, keysInText(literal)...)
		}
	}
	return shape
}

var keyInText = regexp.MustCompile(`"([^"{},:]+)"\s*:`)

func keysInText(literal *rel.Literal) (keys []Key) {
	if strings.Contains(literal.Value, `"`) {
		for _, match := range keyInText.FindAllStringSubmatch(literal.Value, -1) {
			keys = append(keys, Key{Path: keypath.Key(match[1])})
		}
	}
	return keys
}
