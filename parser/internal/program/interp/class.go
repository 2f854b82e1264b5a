package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// class is a class, a trait or an object of Scala.
type class struct {
	in    *Interpreter
	node  *syntax.Node
	code  *text.Text
	value *value
	// around is the scope of its definition, and body that of its own variables in Python, once that has been run.
	around, body *scope
	// order is the class and then its ancestors, as members are looked for. It is nil until link has run.
	order []*class
	// bases gives the class of each of the node's bases, or nil for a library's, and foreign has the names of those.
	bases   []*class
	foreign []string
	// members are the definitions in its body, and fields the names of its variables, in order.
	members map[string][]*syntax.Node
	fields  []string
	// companion holds its static members in Scala and Java.
	companion *class
	// latest is its newest object, and only that of a singleton.
	latest, only *instance
	// constants are the members of one of Python's enumerations.
	constants  []*value
	subclasses []*value
	// carried are the collected rows that have been put into its variables.
	carried []pyeval.Data
}

func (in *Interpreter) newClass(n *syntax.Node) *class {
	own := n.Members(in.scope.module.language)
	c := &class{in: in, node: n, code: in.Source, around: in.scope, members: own.ByName, fields: own.Fields}
	c.value = pyeval.NewObject(c)
	if in.scope.call != nil {
		in.scope.call.captured = true
	}
	return c
}

// class carries out the definition of a class. Python runs its body at once, and the others for each object.
func (in *Interpreter) class(n *syntax.Node) *class {
	if in.JVM {
		return in.jvmClass(n)
	}
	c := in.newClass(n)
	c.link()
	if c.canWait() {
		c.noteMethods()
	} else {
		c.runBody()
	}
	if c.isEnumeration() {
		c.enumerate()
	}
	c.announce()
	return c
}

func (c *class) isEnumeration() bool { return c.extends("Enum", "IntEnum", "StrEnum") }

// announce tells the descriptors and the ancestors of one of Python's classes of it.
func (c *class) announce() {
	in, call := c.in, &pyeval.Call{Named: &value{Kind: pyeval.Dict}, Span: c.in.Span(c.node), Args: []*value{c.value}}
	for i := 0; c.body != nil && i < len(c.fields); i++ {
		if held, ok := pyeval.As[*instance](in.own(c.body, c.fields[i])); ok && held.class.declares("__set_name__") != nil {
			in.Send(call.Send(held.value, "__set_name__", c.value, pyeval.NewString(text.At(c.fields[i], call.Span))))
		}
	}
	for i, base := range c.node.Bases() {
		if base.Is(syntax.Keyword) {
			call.Named = call.Named.With(&value{Keys: []string{base.Name}, Items: []*value{in.Evaluate(base.Kids[0])}})
		} else if parent := c.bases[i]; parent != nil {
			parent.subclasses = append(parent.subclasses, c.value)
		}
	}
	if c.declares("__init_subclass__") != nil {
		in.applyMember(in.lookUp("__init_subclass__", c.order[1:]), call)
	}
}

// decorated gives what the program's own decorators make of one of Python's classes.
func (in *Interpreter) decorated(c *class) *value {
	result := c.value
	for _, decorator := range slices.Backward(c.node.Decorators()) {
		path := decorator
		if decorator.Is(syntax.Call) {
			path = decorator.Kids[0]
		}
		if !in.Evaluate(path).Is(pyeval.Function) && !path.Is(syntax.Attribute) {
			continue
		}
		wrapped := in.Invoke(in.Evaluate(decorator), &pyeval.Call{Span: in.Span(decorator), Text: decorator.Text}, result)
		if wrapped.Is(pyeval.Hosted) || wrapped.Is(pyeval.Function) {
			result = wrapped
		}
	}
	return result
}

// variables gives the variables of one of Python's classes, as vars does.
func (c *class) variables() *value {
	dict := &value{Kind: pyeval.Dict}
	for _, name := range slices.Concat(c.fields, sortedKeys(c.variablesScope().keys)) {
		if v := c.in.own(c.body, name); v != nil && dict.Get(name) == nil {
			dict.Keys, dict.Items = append(dict.Keys, name), append(dict.Items, v)
		}
	}
	return dict
}

func (in *Interpreter) jvmClass(n *syntax.Node) *class {
	isStatic := func(member *syntax.Node) bool { return member.Has(syntax.Static) || in.Java && member.Is(syntax.Class) }
	half := func(static bool) *class {
		part, body := *n, *n.Body()
		body.Kids = slices.DeleteFunc(slices.Clone(body.Kids), func(member *syntax.Node) bool { return isStatic(member) != static })
		part.Kids = []*syntax.Node{n.Kids[0], &body, n.Kids[2], n.Kids[3]}
		if static {
			part.Flags, part.Kids[0], part.Kids[3] = syntax.Singleton, &syntax.Node{}, &syntax.Node{}
		}
		return in.newClass(&part)
	}
	c := in.newClass(n)
	if slices.ContainsFunc(n.Body().Kids, isStatic) {
		c = half(false)
		c.companion = half(true)
		in.listMembers(c.companion)
	}
	if n.Has(syntax.Implicit) && n.Has(syntax.Singleton) {
		in.noteGiven(n, c.value)
	} else if n.Has(syntax.Implicit) && !slices.ContainsFunc(in.extensions, func(other *class) bool { return other.node == n }) {
		in.extensions = append(in.extensions, c)
	}
	in.listMembers(c)
	return c
}

// listMembers lets Finish find the methods of a class of which no object is made.
func (in *Interpreter) listMembers(c *class) {
	if in.scope.module.isMain && !in.found.Inheriting() && !in.use(c.node).listed {
		in.use(c.node).listed, in.classes = true, append(in.classes, c)
	}
	for _, member := range c.node.Body().Kids {
		if member.Is(syntax.Function) && member.Name != "" {
			in.list(&Function{node: member, scope: in.scope, code: in.Source, class: c})
		}
	}
}

// hoist defines the functions and classes among some statements of Scala or Java, which may be used before their place.
func (in *Interpreter) hoist(list []*syntax.Node) {
	s := in.scope
	for _, n := range list {
		switch {
		case n == nil || n.Name == "":
		case n.Is(syntax.Function) && s.self == nil:
			f := in.function(n)
			if earlier, ok := pyeval.As[*Function](in.own(s, n.Name)); ok {
				f.others = append([]*Function{earlier}, earlier.others...)
			}
			in.Scope.Set(s.key(n.Name), f.value)
		case n.Is(syntax.Class):
			c := in.class(n)
			other, _ := pyeval.As[*class](in.own(s, n.Name))
			switch {
			case other == nil || other.node.Has(syntax.Singleton) == n.Has(syntax.Singleton):
			case n.Has(syntax.Singleton):
				other.companion, c = c, other
			default:
				c.companion = other
			}
			in.Scope.Set(s.key(n.Name), c.value)
		}
	}
}

// link finds the ancestors of a class.
func (c *class) link() *class {
	if c.order != nil {
		return c
	}
	in := c.in
	defer in.enter(c.around, c.code)()
	c.order = []*class{c}
	for _, base := range c.node.Bases() {
		if base.Is(syntax.Call) && in.JVM || base.Is(syntax.Index) {
			base = base.Kids[0]
		}
		var found *class
		name := base.Name
		if !base.Is(syntax.Keyword) {
			v := in.Evaluate(withoutTypes(base))
			found, _ = pyeval.As[*class](v)
			if v != nil && v.Library != "" { // it may be imported under another name
				name = pyeval.LastPart(v.Library)
			}
		}
		if found == nil || found == c {
			found, c.foreign = nil, append(c.foreign, name)
		}
		c.bases = append(c.bases, found)
	}
	bases := slices.Clone(c.bases)
	if in.JVM { // the last trait comes first
		slices.Reverse(bases)
	}
	for _, base := range bases {
		if base == nil {
			continue
		}
		for _, ancestor := range base.link().order {
			if ancestor != c {
				c.order = append(slices.DeleteFunc(c.order, func(other *class) bool { return other == ancestor }), ancestor)
			}
		}
	}
	return c
}

func (c *class) isPython() bool { return c.around.module.language == syntax.Python }

// declares finds the first class in the order that has a member, or nil.
func (c *class) declares(name string) *class {
	for _, ancestor := range c.link().order {
		if ancestor.members[name] != nil {
			return ancestor
		}
	}
	return nil
}

// extends reports whether it descends from a library's class of one of some names.
func (c *class) extends(names ...string) bool {
	return slices.ContainsFunc(c.link().order, func(ancestor *class) bool {
		return slices.ContainsFunc(ancestor.foreign, func(name string) bool { return slices.Contains(names, name) })
	})
}

// isClosed is true if it has no members but those that the program shows.
func (c *class) isClosed() bool {
	return c.declares("__getattr__") == nil && !slices.ContainsFunc(c.order, func(ancestor *class) bool {
		return slices.ContainsFunc(ancestor.foreign, func(name string) bool { return name != "object" && name != "ABC" })
	})
}

// isRecord is true if its constructor only takes its fields.
func (c *class) isRecord() bool {
	if !c.isPython() {
		return c.node.Has(syntax.Record) || c.around.module.language == syntax.Java && len(c.node.Parameters()) > 0
	}
	return c.extends("NamedTuple", "BaseModel", "BaseSettings") || slices.ContainsFunc(c.order, func(ancestor *class) bool {
		return slices.ContainsFunc(ancestor.node.Decorators(), func(d *syntax.Node) bool {
			return strings.Contains(d.Text, "dataclass") || strings.HasPrefix(d.Text, "attr") || strings.HasPrefix(d.Text, "define")
		})
	})
}

// recordFields lists what the constructor of a record takes.
func (c *class) recordFields() (names []string) {
	if !c.isPython() {
		return c.fields[:len(c.node.Parameters())]
	}
	for _, ancestor := range slices.Backward(c.order) {
		for _, name := range ancestor.fields {
			if ancestor.isField(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isField reports whether a variable of one of Python's classes is a field of its objects, and not a constant.
func (c *class) isField(name string) bool {
	definition := c.members[name][0]
	return definition.Has(syntax.Annotated) || definition.Kid(1).Is(syntax.Call) || c.extends("BaseModel", "BaseSettings")
}

// annotations gives the names to which one of Python's classes gives a type.
func (c *class) annotations() *value {
	dict := &value{Kind: pyeval.Dict}
	for _, name := range c.fields {
		if c.members[name][0].Has(syntax.Annotated) {
			dict.Keys, dict.Items = append(dict.Keys, name), append(dict.Items, &value{Name: "type"})
		}
	}
	return dict
}

// metadata gives that of a field of a dataclass.
func (c *class) metadata(name string) *value {
	owner := c.declares(name)
	defer c.in.enter(cmp.Or(owner.variablesScope(), owner.around), owner.code)()
	made := owner.members[name][0].Kid(1)
	if !made.Is(syntax.Call) {
		return &value{Kind: pyeval.Dict}
	}
	return cmp.Or(c.in.Arguments(made).Named.Get("metadata"), &value{Kind: pyeval.Dict})
}

// classOf gives a value that is a class, or else the class of an object, or nil.
func classOf(v *value) *class {
	if object, ok := pyeval.As[*instance](v); ok {
		return object.class
	}
	c, _ := pyeval.As[*class](v)
	return c
}

// Fields lists the fields of a value that is a record, or the class of one.
func Fields(v *value) []string {
	c := classOf(v)
	if c == nil || !c.link().isRecord() {
		return nil
	}
	return c.recordFields()
}

// nextNumber is what auto() gives after some members of an enumeration.
func nextNumber(values []*value) *value {
	for _, earlier := range slices.Backward(values) {
		if earlier.Is(pyeval.Int) {
			return pyeval.NewInt(earlier.Int + 1)
		}
	}
	return pyeval.NewInt(len(values) + 1)
}

func (c *class) enumerate() {
	var values []*value
	for _, name := range c.fields {
		held := c.in.own(c.body, name)
		if held == nil || strings.HasPrefix(name, "_") {
			continue
		}
		isAuto := held.Is(pyeval.Unknown) && held.Name == name
		if generate := c.in.lookUp("_generate_next_value_", c.order); isAuto && generate != nil {
			spelled := pyeval.NewString(text.Text{S: name})
			held = c.in.Invoke(generate, &pyeval.Call{Text: name}, spelled, pyeval.NewInt(1), pyeval.NewInt(len(values)), pyeval.NewList(values...))
		} else if held.Is(pyeval.Unknown) && c.extends("StrEnum") {
			held = pyeval.NewString(text.Text{S: strings.ToLower(name)})
		} else if isAuto {
			held = nextNumber(values)
		}
		values = append(values, held)
		constant := c.blank()
		constant.set("name", pyeval.NewString(text.Text{S: name}))
		constant.set("value", held)
		if c.declares(syntax.Constructor) != nil {
			c.in.Send((&pyeval.Call{}).Send(constant.value, syntax.Constructor, c.in.Spread(held, held.Text.Whole())...))
		}
		c.constants = append(c.constants, constant.value)
		c.in.Scope.Set(c.body.key(name), constant.value)
	}
}

// lookUp finds a variable of one of Python's classes.
func (in *Interpreter) lookUp(name string, order []*class) *value {
	for _, ancestor := range order {
		if ancestor.variablesScope() == nil {
			continue
		}
		if v := in.own(ancestor.body, name); v != nil {
			return v
		}
	}
	return nil
}

// Attribute implements pyeval.Object.
func (c *class) Attribute(read *pyeval.Call) *value {
	if !c.isPython() && read.Method == "toString" && c.static("toString", true) == nil {
		return pyeval.NewString(text.At(c.node.Name, read.Span))
	}
	if read.Method == "getSimpleName" && c.node.Has(syntax.Singleton) {
		return pyeval.NewString(text.At(c.node.Name+"$", read.Span))
	}
	if read.Method == "getSimpleName" {
		return pyeval.NewString(text.At(c.node.Name, read.Span))
	}
	if !c.isPython() && read.Method == "values" && c.extends("Enumeration") {
		return c.singleton().enumerated()
	}
	if !c.isPython() {
		return c.in.named(c.static(read.Method, false), read, false)
	}
	if read.Method == "__dict__" {
		return c.variables()
	}
	if read.Method == "__annotations__" {
		return c.annotations()
	}
	if read.Method == "__name__" || read.Method == "__qualname__" {
		return pyeval.NewString(text.At(c.node.Name, read.Span))
	}
	v := c.in.lookUp(read.Method, c.order)
	if f, isFunction := pyeval.As[*Function](v); isFunction && f.has("classmethod") {
		return c.in.bound(f, c.value)
	}
	return v
}

// holder gives the class whose one object has this one's static members, or nil.
func (c *class) holder() *class {
	if c.node.Has(syntax.Singleton) {
		return c
	}
	return c.companion
}

func (c *class) static(name string, called bool) *value {
	if holder := c.holder(); holder != nil && holder.declares(name) != nil {
		return holder.singleton().find(name, holder.order, called)
	}
	return nil
}

// Method implements pyeval.Object.
func (c *class) Method(call *pyeval.Call) *value {
	in := c.in
	switch call.Method {
	case pyeval.Apply, "new", "apply":
		if c.isPython() && call.Method != pyeval.Apply {
			break
		}
		apply, isOwn := pyeval.As[*Function](c.static("apply", true))
		if isOwn && !call.Constructs && (!c.isRecord() || in.fit(in.fitting(apply, call), call) > in.fit(c.primary(), call)) {
			return in.Apply(apply.value, call)
		}
		if parameters := c.node.Parameters(); slices.ContainsFunc(parameters, isCurried) {
			return c.takeList(parameters, &value{Kind: pyeval.Dict}, call)
		}
		object := c.construct(call)
		if object == nil {
			call.Method, call.Receiver = c.node.Name, nil
		}
		return object
	case pyeval.Iterate:
		if c.constants != nil {
			return pyeval.NewList(c.constants...)
		}
	case "__subclasses__":
		return pyeval.NewList(c.subclasses...)
	case pyeval.Subscript:
		return cmp.Or(in.lookUp(call.Arg(0).Str(), c.link().order), c.value)
	case pyeval.Store:
		if c.variablesScope() != nil {
			in.Scope.Set(c.body.key(call.Args[0].Str()), call.Args[1])
			c.carried = in.RowsOf(&value{Rows: c.carried}, &value{Rows: in.takenRows(call.Args[1:])})
			return none
		} else if c.holder() != nil {
			return c.holder().singleton().Method(call)
		}
	case "equals":
		if _, isClass := pyeval.As[*class](call.Arg(0)); isClass {
			return pyeval.NewBool(call.Arg(0).Object == pyeval.Object(c))
		}
	case pyeval.IsInstance, pyeval.Show, pyeval.StoreItem:
		if c.node.Has(syntax.Singleton) {
			return c.singleton().Method(call)
		}
	}
	if c.isPython() {
		return in.applyMember(c.Attribute(call), call)
	}
	return in.applyMember(c.static(call.Method, true), call)
}

// applyMember calls a member that has been found, or returns nil if none has.
func (in *Interpreter) applyMember(member *value, call *pyeval.Call) *value {
	if member == nil {
		return nil
	}
	if f, ok := pyeval.As[*Function](member); ok && f.node.Has(syntax.Parameterless) {
		member = in.Invoke(member, call)
		if len(call.All()) == 0 {
			return member
		}
	}
	return in.Apply(member, new(*call))
}
