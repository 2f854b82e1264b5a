package syntax

import (
	"cmp"
	"strings"
)

type javaConverter struct{ converter }

func parseJava(source string) *File {
	v := &javaConverter{converter{source: source, file: &File{Language: Java}}}
	if root := v.read([]byte(source)); root != nil {
		v.file.Body = v.block(root)
	}
	return v.file
}

func (v *javaConverter) block(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Block}
	}
	return v.node(Block, c, each(c.parts(), v.statement)...)
}

// body converts the statement of an if or a loop, which may be only a semicolon.
func (v *javaConverter) body(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Block}
	}
	return v.node(Block, c, each([]*concrete{c}, v.statement)...)
}

func (v *javaConverter) statement(c *concrete) *Node {
	switch c.name {
	case "package_declaration":
		v.file.Package = v.text(c.part(-1))
		return nil
	case "import_declaration":
		module, member := v.text(c.part(0)), "*"
		if dot := strings.LastIndexByte(module, '.'); dot > 0 && c.find("asterisk") == nil {
			module, member = module[:dot], module[dot+1:]
		}
		return v.named(Import, module, c, v.named(Name, member, c), nil)
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration":
		return v.class(c)
	case "method_declaration", "constructor_declaration":
		return v.method(c)
	case "field_declaration", "constant_declaration", "local_variable_declaration":
		return v.variables(c)
	case "static_initializer":
		return flagged(Static, v.block(c))
	case "block", "constructor_body", "ERROR", "labeled_statement", "synchronized_statement":
		return v.block(c)
	case "expression_statement", "yield_statement":
		return v.expr(c.part(0))
	case "explicit_constructor_invocation":
		return v.node(Call, c, append([]*Node{v.named(Attribute, Constructor, c, v.expr(c.part(0)))}, v.arguments(c)...)...)
	case "return_statement":
		return v.node(Return, c, v.optional(c.part(0)))
	case "throw_statement":
		return v.node(Raise, c)
	case "break_statement":
		return v.node(Break, c)
	case "continue_statement":
		return v.node(Continue, c)
	}
	return v.control(c)
}

func (v *javaConverter) control(c *concrete) *Node {
	switch c.name {
	case "if_statement":
		return v.node(If, c, v.expr(c.part(0)), v.body(c.part(1)), v.body(c.after("else")))
	case "while_statement":
		return v.node(While, c, v.expr(c.part(0)), v.body(c.part(1)))
	case "do_statement":
		body := v.body(c.part(0))
		return v.node(Block, c, body, v.node(While, c, v.expr(c.part(1)), body))
	case "enhanced_for_statement":
		return v.node(For, c, v.expr(c.find("identifier")), v.expr(c.after(":")), v.body(c.part(-1)))
	case "for_statement":
		if parts := c.parts(); len(parts) == 4 {
			return v.node(Block, c, v.statement(parts[0]), v.node(While, c, v.expr(parts[1]), v.body(parts[3]), v.expr(parts[2])))
		}
		return v.node(While, c, v.node(Other, c), v.block(c))
	case "try_statement", "try_with_resources_statement":
		return v.try(c)
	}
	return v.expr(c)
}

func (v *javaConverter) class(c *concrete) *Node {
	name, body := v.text(c.find("identifier")), v.node(Block, c)
	var constants []*concrete
	for _, member := range c.part(-1).parts() {
		switch member.name {
		case "enum_constant":
			constants = append(constants, member)
		case "enum_body_declarations":
			body.Kids = append(body.Kids, v.members(member.parts())...)
		default:
			body.Kids = append(body.Kids, v.members([]*concrete{member})...)
		}
	}
	if c.is("enum_declaration") {
		body.Kids = v.enumMembers(c, constants, body.Kids)
	}
	bases := each(c.find("super_interfaces", "extends_interfaces").part(0).parts(), v.dotted)
	bases = append(bases, each(c.find("superclass").parts(), v.dotted)...)
	parameters := v.node(List, c, v.parameters(c.find("formal_parameters"))...)
	return v.named(Class, name, c, parameters, body, v.node(List, c), v.node(List, c, bases...))
}

func (v *javaConverter) members(list []*concrete) []*Node { return each(list, v.statement) }

func staticFlag(c *concrete) Flags {
	if c.modifies("static") || c.is("constant_declaration") {
		return Static
	}
	return 0
}

func (v *javaConverter) method(c *concrete) *Node {
	name, body := v.text(c.find("identifier")), c.find("block", "constructor_body")
	if body == nil {
		return nil
	}
	statements := v.block(body)
	if c.is("constructor_declaration") {
		name = Constructor
	}
	if name == Constructor && body.find("explicit_constructor_invocation") == nil { // Java calls super() by itself
		implied := v.between(Call, c.start, c.start, v.named(Attribute, Constructor, c.find("identifier"), v.named(Name, "super", c.find("identifier"))))
		statements.Kids = append([]*Node{implied}, statements.Kids...)
	}
	return flagged(staticFlag(c), v.function(name, c, v.parameters(c.find("formal_parameters")), statements))
}

func (v *javaConverter) parameters(c *concrete) []*Node {
	return each(c.parts(), func(p *concrete) *Node {
		switch p.name {
		case "identifier":
			return v.named(Parameter, v.text(p), p)
		case "spread_parameter":
			return flagged(Variadic, v.named(Parameter, v.text(p.part(-1)), p))
		}
		return v.named(Parameter, v.text(p.find("identifier")), p, nil, v.typeName(p.part(-2)))
	})
}

// variables gives an Assign, or a List of several.
func (v *javaConverter) variables(c *concrete) *Node {
	assignments := each(c.parts(), func(part *concrete) *Node {
		if !part.is("variable_declarator") {
			return nil
		}
		return flagged(Declares|staticFlag(c), v.node(Assign, part, v.expr(part.part(0)), v.optional(part.after("="))))
	})
	if len(assignments) == 1 {
		return assignments[0]
	}
	return flagged(staticFlag(c), v.node(List, c, assignments...))
}

func (v *javaConverter) try(c *concrete) *Node {
	body := v.node(Block, c, each(c.find("resource_specification").parts(), func(resource *concrete) *Node {
		return flagged(Declares, v.node(Assign, resource, v.expr(resource.find("identifier")), v.optional(resource.after("="))))
	})...)
	body.Kids = append(body.Kids, v.block(c.find("block")))
	try := v.node(Try, c, body, v.block(c.find("finally_clause")))
	for _, clause := range c.parts() {
		if clause.is("catch_clause") {
			try.Kids = append(try.Kids, v.block(clause.find("block")))
		}
	}
	return try
}

// match converts a switch. A case that does not end in a jump takes in the statements of the next.
func (v *javaConverter) match(c *concrete) *Node {
	match := v.node(Match, c, v.expr(c.part(0)))
	var open []*Node
	var fallback *Node
	for _, group := range c.part(1).parts() {
		arm := v.node(Case, group, v.named(Binary, "|", group), nil, v.node(Block, group))
		open = append(open, arm.Kids[2])
		for _, part := range group.parts() {
			switch {
			case part.is("switch_label") && part.part(0) == nil:
				arm.Kids[0], fallback = v.named(Name, "_", part), arm
			case part.is("switch_label"):
				for _, label := range part.parts() {
					arm.Kids[0].Kids = append(arm.Kids[0].Kids, v.named(Unary, "value", label, v.expr(label)))
				}
			case part.is("break_statement"):
				open = nil
			default:
				statement := v.statement(part)
				for _, body := range open {
					body.Kids = append(body.Kids, statement)
				}
			}
		}
		if group.is("switch_rule") || group.part(-1).is("block", "return_statement", "throw_statement") {
			open = nil
		}
		if arm != fallback {
			match.Kids = append(match.Kids, arm)
		}
	}
	match.Kids = append(match.Kids, cmp.Or(fallback, v.node(Case, c, v.named(Name, "_", c), nil, v.node(Block, c))))
	return match
}

func (v *javaConverter) optional(c *concrete) *Node {
	if c == nil {
		return nil
	}
	return v.expr(c)
}

func (v *javaConverter) arguments(call *concrete) []*Node {
	return each(call.find("argument_list").parts(), v.expr)
}

func (v *javaConverter) expr(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Other}
	}
	switch c.name {
	case "identifier", "this", "super", "true", "false", "type_identifier":
		return v.named(Name, v.text(c), c)
	case "null_literal":
		return v.named(Name, "None", c)
	case "decimal_integer_literal", "decimal_floating_point_literal":
		return v.node(Number, c)
	case "string_literal", "character_literal":
		if strings.HasPrefix(v.text(c), `"""`) {
			return v.quoted(c, 3, Escaped)
		}
		return v.quoted(c, 1, Escaped)
	case "field_access":
		return v.named(Attribute, v.text(c.part(-1)), c, v.expr(c.part(0)))
	case "method_reference":
		method := v.named(Attribute, v.text(c.kids[len(c.kids)-1]), c, v.expr(c.part(0)))
		method.Text = v.text(c.part(0)) + "." + method.Name
		return v.named(Unary, "function", c, method)
	case "method_invocation":
		function := v.expr(c.part(0))
		if name := c.part(-2); len(c.parts()) > 2 {
			function = v.between(Attribute, c.start, name.end, function)
			function.Name = v.text(name)
		}
		return v.node(Call, c, append([]*Node{function}, v.arguments(c)...)...)
	case "object_creation_expression":
		class := v.dotted(cmp.Or(c.after("new"), c))
		if body := c.find("class_body"); body != nil {
			base := v.node(Call, c, append([]*Node{class}, v.arguments(c)...)...)
			return v.anonymous(c, base, body)
		}
		return v.named(Call, Constructor, c, append([]*Node{class}, v.arguments(c)...)...)
	case "array_access":
		return v.node(Index, c, v.expr(c.part(0)), v.expr(c.part(1)))
	case "array_initializer":
		return v.node(List, c, each(c.parts(), v.expr)...)
	case "array_creation_expression":
		if size := c.find("dimensions_expr"); size != nil {
			return v.named(Binary, "*", c, v.node(List, c, v.named(Name, "None", c)), v.expr(size.part(0)))
		}
		return v.expr(c.find("array_initializer"))
	case "lambda_expression":
		parameters := v.parameters(c.part(0))
		if c.part(0).is("identifier") {
			parameters = []*Node{v.named(Parameter, v.text(c.part(0)), c)}
		}
		return flagged(Valued, v.function("", c, parameters, v.statement(c.part(-1))))
	case "switch_expression":
		return v.match(c)
	}
	return v.operation(c)
}

// anonymous makes an object of a class without a name. base is the call of its parent's constructor.
func (v *javaConverter) anonymous(c *concrete, base *Node, body *concrete) *Node {
	return v.node(Call, c, v.node(Class, c, v.node(List, c), v.block(body), v.node(List, c), v.node(List, c, base)))
}

func (v *javaConverter) operation(c *concrete) *Node {
	switch c.name {
	case "parenthesized_expression", "cast_expression":
		return v.named(Unary, "(", c, v.expr(c.part(-1)))
	case "binary_expression":
		return v.named(Binary, cmp.Or(operators[c.kids[1].name], c.kids[1].name), c, v.expr(c.part(0)), v.expr(c.part(-1)))
	case "unary_expression":
		return v.named(Unary, strings.Replace(c.kids[0].name, "!", "not", 1), c, v.expr(c.part(0)))
	case "ternary_expression":
		return v.node(Choice, c, v.expr(c.part(0)), v.expr(c.part(1)), v.expr(c.part(2)))
	case "assignment_expression":
		return v.named(Assign, strings.TrimSuffix(c.kids[1].name, "="), c, v.expr(c.part(0)), v.expr(c.part(-1)))
	case "update_expression":
		one, op := &Node{Kind: Number, Start: c.start, End: c.end, Text: "1"}, "-"
		if c.find("++") != nil {
			op = "+"
		}
		return v.named(Assign, op, c, v.expr(c.part(0)), one)
	}
	return v.node(Other, c)
}
