package syntax

import (
	"strings"
)

type pythonConverter struct {
	converter
	// magics gives the end of each line of a notebook's own, by its start.
	magics map[int32]int32
}

func parsePython(source string) *File {
	v := &pythonConverter{converter: converter{source: source, file: &File{Language: Python}}}
	root := v.read([]byte(source))
	if v.file.Errors != nil {
		if input := v.maskMagics(); v.magics != nil {
			root = v.read(input)
		}
	}
	if root != nil {
		v.file.Body = v.block(root)
	}
	return v.file
}

func (v *pythonConverter) block(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Block}
	}
	return v.node(Block, c, each(c.parts(), v.statement)...)
}

func (v *pythonConverter) statement(c *concrete) *Node {
	switch c.name {
	case "expression_statement":
		if end, isMagic := v.magics[c.start]; isMagic {
			return v.between(Magic, c.start, end)
		}
		return v.values(c)
	case "import_statement", "import_from_statement":
		return v.imports(c)
	case "function_definition":
		return v.function(v.text(c.part(0)), c, v.parameters(c.find("parameters")), v.block(c.find("block")))
	case "class_definition":
		bases := v.node(List, c, each(c.find("argument_list").parts(), v.expr)...)
		class := v.named(Class, v.text(c.part(0)), c, v.node(List, c), v.block(c.find("block")), v.node(List, c), bases)
		class.outline = &outline{}
		return class
	case "decorated_definition":
		return v.decorated(c)
	case "if_statement":
		return v.condition(c)
	case "for_statement":
		return v.withElse(c, v.node(For, c, v.expr(c.part(0)), v.expr(c.part(1)), v.block(c.find("block"))))
	case "while_statement":
		return v.withElse(c, v.node(While, c, v.expr(c.part(0)), v.block(c.find("block")), nil))
	case "try_statement":
		return v.try(c)
	case "with_statement":
		items := each(c.find("with_clause").parts(), func(item *concrete) *Node { return v.expr(item.part(0)) })
		return v.node(With, c, append([]*Node{v.block(c.find("block"))}, items...)...)
	case "match_statement":
		return v.node(Match, c, append([]*Node{v.expr(c.part(0))}, each(c.find("block").parts(), v.matchCase)...)...)
	case "return_statement":
		return v.node(Return, c, v.optional(c.part(0)))
	case "raise_statement":
		return v.node(Raise, c)
	case "break_statement":
		return v.node(Break, c)
	case "continue_statement":
		return v.node(Continue, c)
	case "global_statement":
		return v.node(Global, c, each(c.parts(), v.expr)...)
	case "nonlocal_statement":
		return flagged(Nonlocal, v.node(Global, c, each(c.parts(), v.expr)...))
	case "exec_statement":
		return v.call("exec", c)
	case "print_statement":
		return v.call("print", c, each(c.parts(), v.expr)...)
	case "pass_statement", "future_import_statement":
		return nil
	case "delete_statement":
		target := v.expr(c.part(0))
		if target.Is(Index) && target.Kids[1].Is(Slice) {
			return v.node(Assign, c, target, v.node(List, c))
		} else if target.Is(Index) {
			return v.node(Call, c, v.named(Attribute, "pop", c, target.Kids[0]), target.Kids[1])
		}
		return nil
	case "ERROR", "block":
		return v.block(c)
	}
	return v.expr(c)
}

// values converts one expression, or several that commas make a tuple.
func (v *pythonConverter) values(c *concrete) *Node {
	if parts := c.parts(); len(parts) == 1 {
		return v.expr(parts[0])
	}
	return flagged(Tuple, v.node(List, c, each(c.parts(), v.expr)...))
}

func (v *pythonConverter) imports(c *concrete) *Node {
	items, from := c.parts(), ""
	if c.name == "import_from_statement" && len(items) > 0 {
		items, from = items[1:], v.text(items[0])
	}
	return v.node(Block, c, each(items, func(item *concrete) *Node {
		var alias *Node
		if item.is("aliased_import") {
			item, alias = item.part(0), v.expr(item.part(1))
		}
		if from == "" {
			return v.named(Import, v.text(item), c, nil, alias)
		}
		return v.named(Import, from, c, v.named(Name, v.text(item), c), alias)
	})...)
}

func (v *pythonConverter) decorated(c *concrete) *Node {
	definition := v.statement(c.part(-1))
	if definition.Is(Function) || definition.Is(Class) {
		for _, part := range c.parts() {
			if part.is("decorator") {
				definition.Kids[2].Kids = append(definition.Kids[2].Kids, v.expr(part.part(0)))
			}
		}
	}
	return definition
}

func (v *pythonConverter) parameters(c *concrete) []*Node {
	var rest Flags
	return each(c.parts(), func(p *concrete) *Node {
		parameter := flagged(rest, v.node(Parameter, p, v.optional(p.after("=")), v.typeName(p.find("type"))))
		if p.is("typed_parameter", "default_parameter", "typed_default_parameter") {
			p = p.part(0)
		}
		switch {
		case p.is("positional_separator"):
			return nil
		case p.is("keyword_separator"):
			rest = KeywordOnly
			return nil
		case p.is("list_splat_pattern"):
			parameter.Flags, rest = Variadic, KeywordOnly
		case p.is("dictionary_splat_pattern"):
			parameter.Flags = Keywords
		}
		parameter.Name = strings.TrimLeft(v.text(p), "* ")
		return parameter
	})
}

func (v *pythonConverter) condition(c *concrete) *Node {
	first := v.node(If, c, v.expr(c.part(0)), v.block(c.find("block")), nil)
	last := first
	for _, clause := range c.parts() {
		switch clause.name {
		case "elif_clause":
			last.Kids[2] = v.condition(clause)
			last = last.Kids[2]
		case "else_clause":
			last.Kids[2] = v.block(clause.find("block"))
		}
	}
	return first
}

// withElse adds the else of a loop.
func (v *pythonConverter) withElse(c *concrete, loop *Node) *Node {
	if clause := c.find("else_clause"); clause != nil {
		loop.Kids = append(loop.Kids, v.block(clause.find("block")))
	}
	return loop
}

func (v *pythonConverter) try(c *concrete) *Node {
	body := v.block(c.find("block"))
	try := v.node(Try, c, body, nil)
	for _, clause := range c.parts() {
		switch clause.name {
		case "except_clause", "except_group_clause":
			try.Kids = append(try.Kids, v.block(clause.find("block")))
		case "else_clause":
			body.Kids = append(body.Kids, v.block(clause.find("block")))
		case "finally_clause":
			try.Kids[1] = v.block(clause.find("block"))
		}
	}
	return try
}

func (v *pythonConverter) matchCase(c *concrete) *Node {
	if !c.is("case_clause") {
		return nil
	}
	pattern := v.pattern(c.part(0))
	if c.part(1).is("case_pattern") {
		pattern = v.node(List, c, each(c.parts(), func(part *concrete) *Node {
			if !part.is("case_pattern") {
				return nil
			}
			return v.pattern(part)
		})...)
	}
	return v.node(Case, c, pattern, v.optional(c.find("if_clause").part(0)), v.block(c.find("block")))
}

func (v *pythonConverter) pattern(c *concrete) *Node {
	switch {
	case c.is("case_pattern") && c.part(0) == nil:
		return v.named(Name, "_", c)
	case c.is("case_pattern"):
		return v.pattern(c.part(0))
	case c.is("union_pattern"):
		return v.named(Binary, "|", c, each(c.parts(), v.pattern)...)
	case c.is("list_pattern", "tuple_pattern"):
		return v.node(List, c, each(c.parts(), v.pattern)...)
	case c.is("as_pattern"):
		return v.named(Binary, "@", c, v.pattern(c.part(0)), v.expr(c.part(-1)))
	case c.is("splat_pattern"):
		return v.node(Spread, c, v.named(Name, strings.TrimLeft(v.text(c), "* "), c))
	case c.is("class_pattern"):
		return v.node(Call, c, each(c.parts(), v.pattern)...)
	case c.is("keyword_pattern") && len(c.parts()) == 1:
		return v.named(Keyword, v.text(c.part(0)), c, v.named(Name, "_", c))
	case c.is("keyword_pattern"):
		return v.named(Keyword, v.text(c.part(0)), c, v.pattern(c.part(1)))
	case c.is("dict_pattern"):
		return v.dictPattern(c)
	case c.is("dotted_name"):
		return v.dotted(c)
	case c.is("string", "integer", "true", "false", "none"):
		return v.named(Unary, "value", c, v.expr(c))
	}
	return &Node{Kind: Other}
}

func (v *pythonConverter) dictPattern(c *concrete) *Node {
	dict := v.node(Dict, c)
	for i, part := range c.parts() {
		if part.is("splat_pattern") {
			dict.Kids = append(dict.Kids, v.pattern(part))
		} else if part.is("case_pattern") {
			dict.Kids = append(dict.Kids, v.node(Pair, part, v.pattern(c.part(i-1)), v.pattern(part)))
		}
	}
	return dict
}

func (v *pythonConverter) optional(c *concrete) *Node {
	if c == nil {
		return nil
	}
	return v.expr(c)
}

// expr never returns nil, even for what an error has left out.
func (v *pythonConverter) expr(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Other}
	}
	switch c.name {
	case "identifier", "true", "false", "none":
		return v.named(Name, v.text(c), c)
	case "integer", "float":
		return v.node(Number, c)
	case "string":
		return v.node(Template, c, v.stringParts(c)...)
	case "concatenated_string":
		joined := v.node(Template, c)
		for _, part := range c.parts() {
			joined.Kids = append(joined.Kids, v.stringParts(part)...)
		}
		return joined
	case "attribute":
		return v.named(Attribute, v.text(c.part(-1)), c, v.expr(c.part(0)))
	case "call":
		function, args := v.expr(c.part(0)), v.arguments(c.part(-1))
		if of := function.Kid(0); function.Is(Attribute) && function.Name == "update" && of.Is(Attribute) && of.Name == "__dict__" {
			return v.call(SetFields, c, of.Kid(0), v.call("dict", c, args...))
		}
		return v.node(Call, c, append([]*Node{function}, args...)...)
	case "subscript":
		if len(c.parts()) > 2 {
			return v.node(Index, c, v.expr(c.part(0)), v.node(List, c, each(c.parts()[1:], v.expr)...))
		}
		return v.node(Index, c, v.expr(c.part(0)), v.expr(c.part(1)))
	case "slice":
		return v.slice(c)
	case "parenthesized_expression", "await", "as_pattern_target", "parenthesized_list_splat":
		return v.named(Unary, "(", c, v.expr(c.part(0)))
	case "assignment":
		assignment := v.node(Assign, c, v.expr(c.part(0)), v.optional(c.after("=")))
		if of := c.find("type"); of != nil && !strings.Contains(v.text(of), "ClassVar") {
			assignment.Flags |= Annotated
		}
		return assignment
	case "augmented_assignment":
		return v.named(Assign, strings.TrimSuffix(c.kids[1].name, "="), c, v.expr(c.part(0)), v.expr(c.part(1)))
	case "named_expression":
		return v.node(Assign, c, v.expr(c.part(0)), v.expr(c.part(1)))
	case "as_pattern":
		return v.node(Assign, c, v.expr(c.part(1)), v.expr(c.part(0)))
	case "binary_operator", "boolean_operator":
		return v.named(Binary, c.kids[1].name, c, v.expr(c.part(0)), v.expr(c.part(-1)))
	case "comparison_operator":
		return v.comparison(c)
	case "unary_operator", "not_operator":
		return v.named(Unary, c.kids[0].name, c, v.expr(c.part(0)))
	case "conditional_expression":
		return v.node(Choice, c, v.expr(c.part(1)), v.expr(c.part(0)), v.expr(c.part(2)))
	case "lambda":
		return flagged(Valued, v.function("", c, v.parameters(c.find("lambda_parameters")), v.expr(c.part(-1))))
	case "yield":
		if c.find("from") != nil {
			return v.node(Yield, c, v.node(Spread, c, v.expr(c.part(0))))
		}
		return v.node(Yield, c, v.optional(c.part(0)))
	}
	return v.collection(c)
}

func (v *pythonConverter) collection(c *concrete) *Node {
	switch c.name {
	case "keyword_argument":
		return v.named(Keyword, v.text(c.part(0)), c, v.expr(c.part(1)))
	case "list_comprehension", "generator_expression", "dictionary_comprehension":
		return v.comprehension(c)
	case "set_comprehension":
		return flagged(Unique, v.comprehension(c))
	case "list_splat", "list_splat_pattern":
		return v.node(Spread, c, v.expr(c.part(0)))
	case "dictionary_splat":
		return flagged(Keywords, v.node(Spread, c, v.expr(c.part(0))))
	case "pair":
		return v.node(Pair, c, v.expr(c.part(0)), v.expr(c.part(1)))
	case "dictionary":
		return v.node(Dict, c, each(c.parts(), v.expr)...)
	case "set":
		return flagged(Unique, v.node(List, c, each(c.parts(), v.expr)...))
	case "tuple", "expression_list":
		return flagged(Tuple, v.node(List, c, each(c.parts(), v.expr)...))
	case "list", "pattern_list", "tuple_pattern", "list_pattern":
		return v.node(List, c, each(c.parts(), v.expr)...)
	}
	return v.node(Other, c, each(c.parts(), v.expr)...)
}

func (v *pythonConverter) arguments(c *concrete) []*Node {
	if c.is("generator_expression") {
		return []*Node{v.expr(c)}
	}
	return each(c.parts(), v.expr)
}

func (v *pythonConverter) slice(c *concrete) *Node {
	slice, position := v.node(Slice, c, nil, nil, nil), 0
	for _, kid := range c.kids {
		if !kid.named {
			position++
		} else if position < len(slice.Kids) {
			slice.Kids[position] = v.expr(kid)
		}
	}
	return slice
}

// comparison makes a < b < c into a < b and b < c.
func (v *pythonConverter) comparison(c *concrete) *Node {
	var all *Node
	left := v.expr(c.part(0))
	for i := 1; i+1 < len(c.kids); i += 2 {
		right := v.expr(c.kids[i+1])
		link := v.named(Binary, strings.Replace(c.kids[i].name, "<>", "!=", 1), c, left, right)
		if all != nil {
			link = v.named(Binary, "and", c, all, link)
		}
		all, left = link, right
	}
	if all == nil {
		return left
	}
	return all
}

func (v *pythonConverter) comprehension(c *concrete) *Node {
	return v.node(Collect, c, each(c.parts(), func(part *concrete) *Node {
		switch part.name {
		case "for_in_clause":
			return v.node(For, part, v.expr(part.part(0)), v.expr(part.part(1)))
		case "if_clause":
			return v.node(If, part, v.expr(part.part(0)))
		}
		return v.expr(part)
	})...)
}

func (v *pythonConverter) stringParts(c *concrete) (parts []*Node) {
	if len(c.kids) < 2 {
		return nil
	}
	prefix, flags, doubled := strings.ToLower(v.text(c.kids[0])), Escaped, ""
	if strings.Contains(prefix, "r") {
		flags = 0
	}
	if strings.Contains(prefix, "f") {
		doubled = "{}"
	}
	done := c.kids[0].end
	for _, kid := range c.kids {
		if kid.is("interpolation") {
			format := v.text(kid.find("type_conversion")) + v.text(kid.find("format_specifier"))
			parts = append(parts, v.literals(done, kid.start, doubled, flags)...)
			parts = append(parts, v.named(Field, format, kid, v.expr(kid.part(0))))
			done = kid.end
		}
	}
	// The token that ends a raw string takes in any backslashes before the quote.
	quote := strings.TrimLeft(prefix, "rbuf")
	return append(parts, v.literals(done, c.end-int32(len(quote)), doubled, flags)...)
}
