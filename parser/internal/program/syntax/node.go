// Package syntax is the one tree for Python, Scala, Java and the expressions of Jinja.
// Tree-sitter parses the first three, and each is converted to the few forms that they share.
package syntax

// Language is that of a program.
type Language uint8

// The languages.
const (
	Python Language = iota
	Scala
	Java
)

// Kind is the form of a node.
type Kind uint8

// The kinds of node, with their Name and Kids. A kid in brackets may be nil.
const (
	Other     Kind = iota // what is not understood: Kids are the expressions within it
	Name                  // Name
	Number                // Text
	Literal               // a run of a string's characters
	Template              // a string: Literal and Field kids
	Field                 // value; Name is a format such as "!r" or ":02d"
	List                  // items
	Dict                  // Pair and Spread kids
	Pair                  // key, value
	Spread                // value, as after * or **
	Keyword               // value; Name
	Attribute             // value; Name
	Index                 // value, key
	Slice                 // [from], [to], [step]
	Call                  // function, arguments
	Filter                // Jinja's: input, arguments; Name
	Unary                 // operand; Name
	Binary                // left, right; Name is spelled as in Python
	Choice                // test, value, [other value]
	Collect               // a comprehension: element, then For, If and Assign clauses without bodies

	Block     // statements. Its value is that of the last. For the body of a class, Name is any other name of this.
	Assign    // target, [value]; Name is the operator of +=, or ""
	If        // test, body, [else]
	For       // target, items, body, [else]
	While     // test, body, [step], [else]
	Try       // body, [finally], handlers
	With      // body, then an Assign or an expression for each item
	Match     // subject, Case kids
	Case      // pattern, [guard], body
	Return    // [value]
	Yield     // [value]
	Break     //
	Continue  //
	Raise     //
	Function  // List of Parameter, body, List of decorators, [type of the implicit value that it makes]; Name is "" for a lambda
	Parameter // [default], [type as a Name]; Name
	Class     // List of Parameter, body, List of decorators, List of bases; Name
	Import    // [member], [alias]; Name is the module. The member * takes all.
	Global    // names
	Magic     // a notebook's own command
)

// Flags say more of a node.
type Flags uint32

// The flags, with the kinds that have them.
const (
	Escaped       Flags = 1 << iota // Literal: backslashes are escapes
	Unique                          // List, Collect: it is a set
	Variadic                        // Parameter: it takes the other arguments
	Keywords                        // Parameter, Spread: it is of keyword arguments
	KeywordOnly                     // Parameter
	Declares                        // Assign: it makes a variable of the innermost block
	Valued                          // Function: its result is the value of its body
	Parameterless                   // Function: naming it calls it
	Lazy                            // Function: it is called once
	Implicit                        // Function: all its parameters are; Class, Assign
	Static                          // Function, Assign, Block: it belongs to the class
	Singleton                       // Class: it is Scala's object
	Record                          // Class: its parameters are all that it holds
	Converts                        // Function: it is one of Scala's implicit conversions
	ByName                          // Parameter: its argument is worked out at each use
	Annotated                       // Assign: it gives a type in Python, other than ClassVar
	Nonlocal                        // Global: the names are an outer function's
	Curried                         // Parameter: it starts a later list of a class, other than the implicit one
	Tuple                           // List: it is one of Python's tuples
)

// Constructor is the Name of a constructor, in any language.
const Constructor = "__init__"

// SetFields is the function that stands for object.__dict__.update(...). It takes the object and a dictionary.
const SetFields = "set fields"

// Node is a part of a program. It is never changed, and is shared by all who read that program.
type Node struct {
	Kind       Kind
	Flags      Flags
	Start, End int32
	Name       string
	// Text is the node as written.
	Text string
	Kids []*Node
	// Types is nil except in Scala. It is the List of the type arguments of a Name or an Attribute,
	// or of the type parameters of a Function or a Class. For an implicit Assign it is the declared type.
	Types *Node
	// outline is nil except for a Function, and a Class of Python.
	outline *outline
}

// Is reports whether there is a node, and it is of the kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Has reports whether the node has any of some flags.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags != 0 }

// Kid returns a kid, or nil if there is none at that position.
func (n *Node) Kid(i int) *Node {
	if n == nil || i < 0 || i >= len(n.Kids) {
		return nil
	}
	return n.Kids[i]
}

// Parameters are those of a Function or a Class.
func (n *Node) Parameters() []*Node { return n.Kids[0].Kids }

// Body is that of a Function or a Class.
func (n *Node) Body() *Node { return n.Kids[1] }

// Decorators are those of a Function or a Class.
func (n *Node) Decorators() []*Node { return n.Kids[2].Kids }

// Bases are those of a Class. One that is given arguments is a Call.
func (n *Node) Bases() []*Node { return n.Kids[3].Kids }

// Contains reports whether a test holds for the node, which may be nil, or for any within it.
func (n *Node) Contains(test func(*Node) bool) bool {
	if n == nil {
		return false
	}
	if test(n) {
		return true
	}
	for _, kid := range n.Kids {
		if kid.Contains(test) {
			return true
		}
	}
	return false
}

// File is a parsed program.
type File struct {
	Language Language
	// Package is the one that a file of Scala or Java declares.
	Package string
	Body    *Node
	// Errors are the places that do not parse.
	Errors []Range
	// Refusal says which limit the file is past, or is "". Its Body is then empty.
	Refusal string
}

// Range is a run of bytes.
type Range struct{ Start, End int32 }
