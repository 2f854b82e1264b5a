package interp

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/bloodline-sql/bloodline/parser/internal/program/syntax"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// instance is an object of one of the program's classes.
type instance struct {
	class *class
	value *value
	// fields has only its keys and its suffix.
	fields *scope
	// bodies has the scope in which the methods of each of its classes run, in Scala and Java.
	bodies map[*class]*scope
	// given holds the fields that a subclass has set by its parameters, and that an ancestor must leave alone.
	given map[string]bool
	// content is the List or the Dict that it is, if its class extends one.
	content *value
	// carried are the rows that any value of its fields has been worked out from.
	carried []pyeval.Data
}

func (o *instance) set(name string, values ...*value) {
	in := o.class.in
	if o.given[name] {
		return
	}
	// A branch that does not set the field leaves it to the class.
	if o.fields.keys[name] == "" && o.class.isPython() {
		if inherited := in.lookUp(name, o.class.order); inherited != nil && !inherited.Is(pyeval.Function) {
			in.Scope.Init(o.fields.key(name), inherited)
		}
	}
	o.carry(values)
	in.Scope.Set(o.fields.key(name), values...)
}

// owns reports whether a variable is one of its fields, or of the bodies of its classes.
func (o *instance) owns(key string) bool {
	_, rest, found := strings.Cut(key, o.fields.suffix)
	return found && (rest == "" || rest[0] == '.')
}

// body gives the scope of one of its classes.
func (o *instance) body(c *class) *scope {
	if o.bodies[c] == nil {
		if o.bodies == nil {
			o.bodies = map[*class]*scope{}
		}
		o.bodies[c] = &scope{parent: c.around, module: c.around.module, suffix: o.fields.suffix + "." + c.in.Number(), self: o, class: c}
	}
	return o.bodies[c]
}

// method gives a method of Scala or Java as this object has it.
func (o *instance) method(f *Function) *Function {
	own := &Function{node: f.node, scope: o.body(f.class), code: f.class.code, class: f.class}
	own.value = f.class.in.bound(own, nil)
	return own
}

// find gives a member, looking in some of its classes, or nil. called is true if arguments follow.
func (o *instance) find(name string, order []*class, called bool) *value {
	in := o.class.in
	if o.class.isPython() {
		return o.findInPython(name, order)
	}
	var found *Function
	for _, c := range order {
		for _, member := range c.members[name] {
			switch {
			case member.Is(syntax.Class):
				return in.own(o.body(c), name)
			case !member.Is(syntax.Function):
				if found == nil && (!called || !in.Java) {
					return cmp.Or(o.field(name), &value{Name: name})
				}
			case member.Has(syntax.Lazy) && found == nil:
				return o.lazy(name, &Function{node: member, class: c})
			case !called && in.Java:
			case found == nil:
				found = o.method(&Function{node: member, class: c})
			default:
				found.others = append(found.others, o.method(&Function{node: member, class: c}))
			}
		}
	}
	if found == nil {
		return nil
	}
	return found.value
}

func (o *instance) lazy(name string, f *Function) *value {
	if v := o.field(name); v != nil {
		return v
	}
	in := o.class.in
	v := in.Invoke(o.method(f).value, &pyeval.Call{Text: name})
	o.set(name, in.Named(name, v))
	return o.field(name)
}

// field reads a field. A number or a date may also be one that was given to an object which is not known.
func (o *instance) field(name string) *value {
	in := o.class.in
	key := o.fields.keys[name]
	if strays := in.strays[name]; strays != nil && slices.ContainsFunc(in.Scope.All(key), in.Scope.MayBound) {
		in.Scope.Set(key, append(in.Scope.All(key), strays...)...)
	}
	return in.own(o.fields, name)
}

func (o *instance) findInPython(name string, order []*class) *value {
	in := o.class.in
	if len(order) == len(o.class.order) {
		if v := o.field(name); v != nil {
			return v
		}
	}
	v := in.lookUp(name, order)
	f, isFunction := pyeval.As[*Function](v)
	switch {
	case !isFunction || f.has("staticmethod") || f.value != v:
		return v
	case f.has("classmethod"):
		return in.bound(f, o.class.value)
	case f.has("property", "cached_property"):
		return in.Invoke(v, &pyeval.Call{Text: name}, o.value)
	}
	return in.bound(f, o.value)
}

// initialise runs the body of a class of Scala or Java, after those of its ancestors.
func (o *instance) initialise(c *class, call *pyeval.Call) {
	in := c.in
	if in.own(o.body(c), "initialised") != nil {
		return
	}
	types := in.typesFor(c.node, call)
	defer in.enter(o.body(c), c.code)()
	in.Scope.Set(o.body(c).key("initialised"), none)
	in.bindTypes(c.node, types)
	for _, member := range c.node.Body().Kids { // the parameters' defaults and the ancestors' arguments may need them
		if member.Is(syntax.Block) && member.Kid(0).Is(syntax.Import) {
			in.statement(member, "")
		}
	}
	in.bind(c.node.Parameters(), &activation{call: call})
	clear(o.body(c).holders) // what is imported may be a parameter's members
	outer := o.given
	o.given = map[string]bool{}
	for _, name := range c.fields[:len(c.node.Parameters())] {
		o.given[name] = true
	}
	for name := range outer {
		o.given[name] = true
	}
	for i, base := range c.bases {
		if base != nil {
			o.initialise(base, c.baseArguments(i))
		}
	}
	o.given = outer
	in.statements(c.node.Body().Kids, "")
}

// baseArguments works out those that a class gives to one of its bases. In new Job(conf) { ... }, conf is not the member of Job.
func (c *class) baseArguments(base int) *pyeval.Call {
	if c.node.Name == "" {
		defer c.in.enter(c.around, c.code)()
	}
	written := c.node.Bases()[base]
	call := c.in.Arguments(written)
	call.Types = cmp.Or(call.Types, written.Types)
	return call
}

// fill is the constructor of one of Python's records.
func (o *instance) fill(call *pyeval.Call) {
	in := o.class.in
	for i, name := range o.class.recordFields() {
		if call == nil {
			o.set(name, &value{Name: name, Outside: true})
		} else if given := in.fieldArgument(call, i, name); given != nil {
			o.set(name, in.Named(name, given))
		}
	}
	if o.class.extends("BaseSettings") { // the environment wins over the defaults
		o.update(&value{})
	}
	if after := o.find("__post_init__", o.class.order, true); after != nil {
		in.Invoke(after, &pyeval.Call{})
	}
}

// fieldArgument gives what a call has for a field of a record, or nil if it surely has nothing.
// The field may be among arguments that are not known, as in Zone(*row) or Zone(**row).
func (in *Interpreter) fieldArgument(call *pyeval.Call, position int, name string) *value {
	spread := slices.IndexFunc(call.Args, func(arg *value) bool { return arg.Has(pyeval.Many) })
	switch {
	case 0 <= spread && spread < position && call.Named.Get(name) == nil:
		return &value{Name: name, Rows: in.RowsOf(call.Args[spread:]...)}
	case call.Arg(position, name) != nil:
		return call.Arg(position, name).One()
	case call.Named.Name != "":
		return &value{Name: name, Outside: true, Rows: in.UnlistedRows(call.Named)}
	}
	return nil
}

// update sets the fields that a dictionary has. If that is not all known, it may replace any other.
func (o *instance) update(changes *value) {
	before := &value{Kind: pyeval.Dict}
	names := sortedKeys(o.fields.keys)
	for _, ancestor := range o.class.order { // a field hides the variable of a class
		names = append(names, ancestor.fields...)
	}
	for _, name := range names {
		if v := cmp.Or(o.field(name), o.class.in.lookUp(name, o.class.order)); v != nil && before.Get(name) == nil {
			before.Keys, before.Items = append(before.Keys, name), append(before.Items, v)
		}
	}
	after := o.class.in.Updated(before, changes)
	for i, name := range after.Keys {
		if after.Items[i] != before.Get(name) {
			o.set(name, after.Items[i])
		}
	}
}

// parts lists the fields of a record.
func (o *instance) parts() *value {
	list := pyeval.NewList()
	for _, name := range o.class.recordFields() {
		list.Items = append(list.Items, cmp.Or(o.find(name, o.class.order, false), &value{Name: name}))
	}
	return list
}

// asDict gives its fields by their names.
func (o *instance) asDict() *value {
	if !o.class.isRecord() {
		dict := &value{Kind: pyeval.Dict}
		for _, name := range sortedKeys(o.fields.keys) {
			if v := o.field(name); v != nil {
				dict.Keys, dict.Items = append(dict.Keys, name), append(dict.Items, v)
			}
		}
		return dict
	}
	return &value{Kind: pyeval.Dict, Keys: o.class.recordFields(), Items: o.parts().Items}
}

// attributes is __dict__. What is put into it becomes a field.
func (o *instance) attributes() *value {
	dict := o.asDict()
	o.class.in.Watch(dict, func(changed *value) {
		for i, name := range changed.Keys {
			if changed.Items[i] != dict.Get(name) {
				o.set(name, changed.Items[i])
			}
		}
	})
	return dict
}

// copied gives a record with some other fields.
func (o *instance) copied(changes *pyeval.Call) *value {
	call := changes.Send(nil, "")
	byPosition := min(len(changes.Args), len(o.class.recordFields()))
	call.Named = o.asDict().With(changes.Named)
	if !o.class.isPython() && byPosition > 0 {
		call.Named = call.Named.With(&value{Keys: o.class.recordFields()[:byPosition], Items: changes.Args[:byPosition]})
	}
	return o.class.construct(call)
}

// Attribute implements pyeval.Object.
func (o *instance) Attribute(read *pyeval.Call) *value {
	switch read.Method {
	case "__class__", "getClass":
		return o.class.value
	case "__dict__":
		return o.attributes()
	case "toString", "productIterator", "productElementNames", "productPrefix":
		return o.Method(read)
	}
	if read.Method == "data" && o.content != nil && o.class.extends("UserDict", "UserList") {
		return o.content
	}
	in := o.class.in
	v := o.find(read.Method, o.class.order, false)
	if v == nil && o.class.declares("__getattr__") != nil {
		return in.Invoke(o.find("__getattr__", o.class.order, true), read, pyeval.NewString(text.At(read.Method, read.Span)))
	}
	return in.named(v, read, false)
}

// specialMethods gives the methods, in Python and in Scala, that stand for syntax.
var specialMethods = map[string][]string{
	pyeval.Apply: {"__call__", "apply"}, pyeval.Subscript: {"__getitem__", "apply"}, pyeval.Show: {"__str__", "toString"},
	"+": {"__add__", "+"}, "-": {"__sub__", "-"}, "*": {"__mul__", "*"}, "/": {"__truediv__", "/"}, "|": {"__or__", "|"}, "&": {"__and__", "&"},
	">>": {"__rshift__", ">>"}, "<<": {"__lshift__", "<<"}, "@": {"__matmul__"}, "unary ~": {"__invert__"},
}

// Method implements pyeval.Object.
func (o *instance) Method(call *pyeval.Call) *value {
	in, c := o.class.in, o.class
	switch {
	case call.Reflected && specialMethods[call.Method] != nil:
		return in.applyMember(o.find("__r"+strings.TrimPrefix(specialMethods[call.Method][0], "__"), c.order, true), call)
	case call.Reflected && call.Method != "equals":
		return nil
	case call.Method == pyeval.Store:
		o.store(call)
		return none
	case call.Method == "equals" && c.constants == nil && len(call.Args) == 1 && c.declares("equals") == nil && c.declares("__eq__") == nil:
		return o.equals(call.Args[0])
	case call.Method == pyeval.IsInstance:
		return o.isA(call.Args[0].Str())
	case call.Method == pyeval.Apply && !c.isPython() && in.own(o.body(c), "initialised") == nil: // this(...)
		o.initialise(c, call)
		return none
	}
	if call.Method == pyeval.Apply && o.takeImplicits(call) {
		return o.value
	}
	names := specialMethods[call.Method]
	if call.Method == pyeval.StoreItem && !c.isPython() {
		names = []string{"update"}
	} else if names == nil {
		names = []string{call.Method}
	}
	for _, name := range names {
		if member := o.find(name, c.order, true); member != nil {
			return in.applyMember(member, call)
		}
	}
	if call.Method == "start" && c.extends("Thread") {
		return in.Send(call.Send(o.value, "run"))
	}
	if call.Method == "productPrefix" || c.node.Has(syntax.Singleton) && (call.Method == "toString" || call.Method == pyeval.Show && c.node.Has(syntax.Record)) {
		return pyeval.NewString(text.At(c.node.Name, call.Span))
	}
	if c.constants != nil {
		return o.constantMethod(call)
	}
	if c.declares("__getattr__") != nil && o.content == nil && isPlainName(call.Method) {
		return in.applyMember(o.Attribute(call), call)
	}
	if c.isRecord() {
		return o.recordMethod(call)
	}
	return o.contentMethod(call)
}

// isPlainName is false for the methods that stand for syntax, which Python never asks __getattr__ for.
func isPlainName(method string) bool {
	isOperator := slices.Contains([]string{"equals", "in", "is", "and", "or"}, method)
	return method != "" && unicode.IsLetter(rune(method[0])) && !strings.Contains(method, " ") && !isOperator
}

// store sets an attribute, which may be a property.
func (o *instance) store(call *pyeval.Call) {
	in, name := o.class.in, call.Args[0].Str()
	if property, ok := pyeval.As[*Function](in.lookUp(name, o.class.order)); ok && property.setter != nil {
		in.Invoke(property.setter.value, call, o.value, call.Args[1])
		return
	}
	o.set(name, call.Args[1])
}

// enumerated lists the values of one of Scala's enumerations.
func (o *instance) enumerated() *value {
	list := pyeval.NewList()
	for _, name := range o.class.fields {
		if made := o.class.members[name][0].Kid(1); made != nil && strings.HasPrefix(made.Text, "Value") {
			list.Items = append(list.Items, cmp.Or(o.field(name), &value{Name: name}))
		}
	}
	return list
}

// equals compares an object with a value, or returns nil if that cannot be told.
func (o *instance) equals(v *value) *value {
	other, _ := pyeval.As[*instance](v)
	if c, isClass := pyeval.As[*class](v); isClass {
		return pyeval.NewBool(c.latest == o && c.node.Has(syntax.Singleton))
	}
	switch {
	case other == nil:
		return nil
	case other == o || other.class.node != o.class.node || !o.class.isRecord():
		return pyeval.NewBool(other == o)
	}
	if equal, known := o.class.in.Equal(o.parts(), other.parts()).Truth(); known {
		return pyeval.NewBool(equal)
	}
	return nil
}

func (o *instance) isA(name string) *value {
	c := o.class
	if slices.ContainsFunc(c.order, func(ancestor *class) bool { return ancestor.node.Name == name }) || c.extends(name) {
		return pyeval.NewBool(true)
	}
	return pyeval.NewBool(false)
}

var equalityOperators = []string{"==", "!=", "is", "is not", "in", "not in"}

var constantOperators = strings.Fields("+ - * < <= > >=")

// constantMethod calls a method of a member of an enumeration. One that is also a string has a string's.
func (o *instance) constantMethod(call *pyeval.Call) *value {
	in, held := o.class.in, o.field("value")
	other, isConstant := pyeval.As[*instance](call.Arg(0))
	switch {
	case call.Method == "equals" && isConstant:
		return pyeval.NewBool(other == o)
	case !o.class.extends("str", "StrEnum", "int", "IntEnum") || held == nil || call.Method == "__bool__":
		return nil
	case slices.Contains(equalityOperators, call.Method): // the evaluator then asks for equals
		return nil
	case call.Method == pyeval.Show:
		return pyeval.NewString(in.Render(held, call.Span))
	case call.Method == "equals":
		if equal, known := in.Equal(held, call.Args[0]).Truth(); known {
			return pyeval.NewBool(equal)
		}
		return nil
	case slices.Contains(constantOperators, call.Method):
		operand := call.Args[0]
		if isConstant && other.class.constants != nil {
			operand = cmp.Or(other.field("value"), operand)
		}
		return in.Binary(call.Method, held, operand, call.Site())
	}
	return in.Send(call.Send(held, call.Method, call.Args...))
}

func (o *instance) recordMethod(call *pyeval.Call) *value {
	switch call.Method {
	case "copy", "_replace":
		return o.copied(call)
	case "_asdict", "dict", "model_dump":
		return o.asDict()
	case pyeval.Iterate, "productIterator":
		return o.parts()
	case "productElementNames":
		return o.class.in.Send(call.Send(o.asDict(), "keys"))
	case pyeval.Subscript:
		if i, ok := call.Arg(0).AsInt(); ok && i >= 0 && i < len(o.parts().Items) {
			return o.parts().Items[i]
		}
	}
	if !o.class.isPython() && len(call.Args) == 0 { // the accessor of a record of Java
		return o.field(call.Method)
	}
	return nil
}

// parent is super: an object, without one of its classes and those below it.
type parent struct {
	self  *instance
	after *class
}

func (p *parent) find(name string, called bool) *value {
	order := p.self.class.order
	return p.self.find(name, order[slices.Index(order, p.after)+1:], called)
}

// Attribute implements pyeval.Object.
func (p *parent) Attribute(read *pyeval.Call) *value {
	return p.after.in.named(p.find(read.Method, false), read, false)
}

// Method implements pyeval.Object.
func (p *parent) Method(call *pyeval.Call) *value {
	if member := p.find(call.Method, true); member != nil {
		return p.after.in.applyMember(member, call)
	}
	return p.self.contentMethod(call)
}
