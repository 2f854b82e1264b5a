package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

type scalaConverter struct {
	converter
	// placeholders are the parameters that underscores have made in the innermost expression.
	placeholders []*Node
}

// parseScala reads a file as Scala 2, in which Spark's jobs are written, or else as Scala 3, for which the grammar is made.
func parseScala(source string) *File {
	file := convertScala(source, withoutNewKeywords(withoutArrows(withoutIndents(readableScala(source)))))
	if len(file.Errors) == 0 || file.Refusal != "" {
		return file
	}
	if other := convertScala(source, readableScala(source)); other.Refusal == "" && len(other.Errors) < len(file.Errors) {
		return other
	}
	return file
}

var newKeyword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:given|enum|export|extension|end|inline)\b`) })

// withoutNewKeywords makes those of Scala 3 into the plain names that they are in Scala 2.
func withoutNewKeywords(input []byte) []byte {
	for _, at := range newKeyword().FindAllIndex(input, -1) {
		input[at[0]] = 'z'
	}
	return input
}

func convertScala(source string, input []byte) *File {
	v := &scalaConverter{converter: converter{source: source, file: &File{Language: Scala}}}
	if root := v.read(input); root != nil {
		v.file.Body = v.node(Block, root, v.topLevel(root)...)
	}
	return v.file
}

// readableScala changes what the grammar cannot read, and keeps every offset. The tree takes its text from the source.
func readableScala(source string) []byte {
	input := []byte(source)
	for i := 0; i+1 < len(input); i++ {
		switch pair := source[i : i+2]; pair {
		case `$"`, `$(`: // a column, the end of a pattern, or a parameter of MLlib
			input[i] = 'c'
		case `/>`: // the grammar takes a comment that starts with //> for a directive
			if i > 0 && source[i-1] == '/' {
				input[i+1] = ' '
			}
		case ` _`: // in f _ andThen g, the grammar takes it for the operator
			endsName := i > 0 && (source[i-1] == ')' || unicode.IsLetter(rune(source[i-1])) || unicode.IsDigit(rune(source[i-1])))
			if endsName && (strings.HasPrefix(source[i+2:], " andThen") || strings.HasPrefix(source[i+2:], " compose")) {
				input[i+1] = ' '
			}
		case `$$`, `\\`:
			if !strings.HasPrefix(source[i+2:], "'") { // unless it is a character
				input[i], input[i+1] = 'c', 'c'
			}
			i++
		}
	}
	joinContinuedLines(source, input)
	return input
}

// topLevel lists the statements of a file, with those of the packages in it.
func (v *scalaConverter) topLevel(c *concrete) (nodes []*Node) {
	for _, part := range c.parts() {
		if part.is("package_clause", "package_object") {
			v.file.Package = strings.TrimPrefix(v.file.Package+"."+v.text(part.part(0)), ".")
			nodes = append(nodes, v.topLevel(part.find("template_body"))...)
		} else if part.is("ERROR") {
			nodes = append(nodes, v.topLevel(part)...)
		} else if n := v.statement(part); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (v *scalaConverter) block(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Block}
	}
	return v.node(Block, c, v.statements(c.parts())...)
}

func (v *scalaConverter) statements(list []*concrete) []*Node {
	at := slices.IndexFunc(list, func(c *concrete) bool { return c.is("lambda_expression") })
	if at < 0 || at == len(list)-1 {
		return each(list, v.statement)
	}
	// The grammar ends "{ x => a; b }" after a.
	lambda := v.statement(list[at])
	body := append([]*Node{lambda.Body()}, v.statements(list[at+1:])...)
	lambda.Kids[1] = v.between(Block, list[at].start, list[len(list)-1].end, body...)
	return append(each(list[:at], v.statement), lambda)
}

func (v *scalaConverter) statement(c *concrete) *Node {
	switch c.name {
	case "import_declaration":
		return v.imports(c)
	case "class_definition", "trait_definition", "object_definition":
		return v.class(c)
	case "function_definition":
		return v.definition(c)
	case "val_definition", "var_definition":
		return v.variable(c)
	case "function_declaration", "val_declaration", "var_declaration", "type_definition", "self_type", "annotation":
		return nil
	case "ERROR":
		return v.block(c)
	}
	return v.whole(c)
}

func (v *scalaConverter) name(c *concrete) string { return strings.Trim(v.text(c), "`") }

func (v *scalaConverter) imports(c *concrete) *Node {
	var path []string
	block := v.node(Block, c)
	add := func(member string, alias *Node) {
		if member == "_" {
			member = "*"
		}
		block.Kids = append(block.Kids, v.named(Import, strings.Join(path, "."), c, v.named(Name, member, c), alias))
	}
	parts := c.parts()
	for i, part := range parts {
		isLast := i+1 == len(parts) || strings.Contains(v.source[part.end:parts[i+1].start], ",")
		switch {
		case !isLast:
			path = append(path, v.name(part))
			continue
		case !part.is("namespace_selectors"):
			add(v.name(part), nil)
		default:
			for _, selector := range part.parts() {
				if selector.is("arrow_renamed_identifier", "as_renamed_identifier") {
					add(v.name(selector.part(0)), v.named(Name, v.name(selector.part(1)), c))
				} else {
					add(v.name(selector), nil)
				}
			}
		}
		path = nil
	}
	return block
}

func (c *concrete) modifies(word string) bool { return c.find("modifiers").find(word) != nil }

func (v *scalaConverter) class(c *concrete) *Node {
	parameters := v.node(List, c)
	for _, part := range c.parts() {
		if !part.is("class_parameters") {
			continue
		}
		list := v.parameters(part)
		if len(parameters.Kids) > 0 && len(list) > 0 && !list[0].Has(Implicit) {
			list[0].Flags |= Curried
		}
		parameters.Kids = append(parameters.Kids, list...)
	}
	bases := v.node(List, c, v.bases(c.find("extends_clause").parts())...)
	class := v.named(Class, v.name(c.find("identifier")), c, parameters, v.classBody(c.find("template_body")), v.node(List, c), bases)
	class.Types = v.typeParameters(c)
	if c.is("object_definition") {
		class.Flags |= Singleton
	}
	if c.find("case") != nil {
		class.Flags |= Record
	}
	if c.modifies("implicit") {
		class.Flags |= Implicit
	}
	return class
}

// bases converts the types after extends or new, each with its arguments.
func (v *scalaConverter) bases(parts []*concrete) (bases []*Node) {
	for _, part := range parts {
		switch last := len(bases) - 1; {
		case part.is("template_body"):
		case part.is("compound_type"):
			bases = append(bases, v.bases(part.parts())...)
		case !part.is("arguments"):
			bases = append(bases, v.typeReference(part))
		case last >= 0 && bases[last].Is(Call):
			bases[last].Kids = append(bases[last].Kids, v.arguments(part)...)
		case last >= 0:
			bases[last] = v.between(Call, bases[last].Start, part.end, append([]*Node{bases[last]}, v.arguments(part)...)...)
		}
	}
	return bases
}

func (v *scalaConverter) parameters(c *concrete) []*Node {
	return each(c.parts(), func(p *concrete) *Node {
		of := p.after(":")
		parameter := v.named(Parameter, v.name(p.find("identifier")), p, v.optional(p.after("=")), v.withTypes(v.typeName(of), of))
		if of.is("repeated_parameter_type") {
			parameter.Flags = Variadic
		}
		if of.is("lazy_parameter_type") {
			parameter.Flags = ByName
		}
		if c.find("implicit") != nil {
			parameter.Flags = Implicit
		}
		return parameter
	})
}

// definition makes each list of parameters after the first into a function that the one before returns.
func (v *scalaConverter) definition(c *concrete) *Node {
	name := v.name(c.find("identifier", "operator_identifier"))
	if name == "this" {
		name = Constructor
	}
	body := v.whole(c.part(-1))
	lists := slices.DeleteFunc(slices.Clone(c.parts()), func(part *concrete) bool { return !part.is("parameters") })
	for _, list := range slices.Backward(lists) {
		body = flagged(Valued, v.function("", c, v.parameters(list), body))
		if list.find("implicit") != nil {
			body.Flags |= Implicit
		}
	}
	if len(lists) == 0 && c.find("type_parameters").find("context_bound") != nil { // the bound is an implicit list
		body = flagged(Valued|Implicit, v.function("", c, nil, body))
	} else if len(lists) == 0 {
		body = flagged(Valued|Parameterless, v.function("", c, nil, body))
	}
	body.Name, body.Types = name, v.typeParameters(c)
	if c.modifies("implicit") && len(body.Parameters()) == 1 && !body.Has(Implicit) {
		body.Flags |= Converts
	}
	if body.Has(Parameterless | Implicit) {
		return v.withGivenType(body, c)
	}
	return body
}

func (v *scalaConverter) variable(c *concrete) *Node {
	target := c.after("val")
	if target == nil {
		target = c.after("var")
	}
	if c.modifies("lazy") && target.is("identifier") {
		return v.withGivenType(flagged(Valued|Parameterless|Lazy, v.function(v.name(target), c, nil, v.whole(c.after("=")))), c)
	}
	if target.is("identifiers") { // val a, b = Value
		return v.node(List, c, each(target.parts(), func(one *concrete) *Node { return v.declaration(c, one) })...)
	}
	return v.declaration(c, target)
}

func (v *scalaConverter) declaration(c, target *concrete) *Node {
	assignment := flagged(Declares, v.node(Assign, c, v.named(Name, v.name(target), cmp.Or(target, c)), nil))
	if value := c.after("="); value.is("wildcard") {
		assignment.Kids[1] = v.node(Other, value)
	} else {
		assignment.Kids[1] = v.whole(value)
	}
	if !target.is("identifier") {
		assignment.Kids[0] = v.pattern(target)
	}
	if c.modifies("implicit") {
		assignment.Flags |= Implicit
		if of := c.after(":"); of != nil {
			assignment.Types = v.typeReference(of)
		}
	}
	return assignment
}

func (v *scalaConverter) pattern(c *concrete) *Node {
	if c == nil {
		return &Node{Kind: Other}
	}
	switch name := v.text(c); c.name {
	case "repeat_pattern": // _* or rest @ _*
		if c.part(0).is("capture_pattern") {
			return v.named(Name, v.name(c.part(0).part(0)), c)
		}
		return v.named(Name, "_", c)
	case "wildcard":
		return v.named(Name, "_", c)
	case "identifier":
		if name != "" && name[0] != '`' && name[:1] == strings.ToLower(name[:1]) {
			return v.named(Name, name, c)
		}
	case "stable_identifier":
		return v.dotted(c)
	case "tuple_pattern":
		if len(c.parts()) == 1 {
			return v.pattern(c.part(0))
		}
		return v.node(List, c, each(c.parts(), v.pattern)...)
	case "alternative_pattern":
		return v.named(Binary, "|", c, each(c.parts(), v.pattern)...)
	case "capture_pattern":
		return v.named(Binary, "@", c, each(c.parts(), v.pattern)...)
	case "typed_pattern":
		return v.named(Binary, ":", c, v.pattern(c.part(0)), v.typeName(c.part(-1)))
	case "infix_pattern":
		return v.infixPattern(c, v.pattern(c.part(2)))
	case "case_class_pattern":
		return v.node(Call, c, append([]*Node{v.dotted(c.part(0))}, each(c.parts()[1:], v.pattern)...)...)
	}
	return v.named(Unary, "value", c, v.expr(c))
}

// infixPattern groups a :: b :: rest from the right, which the grammar does from the left.
func (v *scalaConverter) infixPattern(c *concrete, right *Node) *Node {
	left, op := c.part(0), v.text(c.part(1))
	if left.is("infix_pattern") && op == "::" {
		return v.infixPattern(left, v.named(Binary, op, c, v.pattern(left.part(2)), right))
	}
	return v.named(Binary, op, c, v.pattern(left), right)
}

func (v *scalaConverter) cases(block *concrete) []*Node {
	return each(block.parts(), func(c *concrete) *Node {
		arrow := slices.IndexFunc(c.kids, func(kid *concrete) bool { return kid.name == "=>" })
		if !c.is("case_clause") || arrow < 0 {
			return nil
		}
		body := v.node(Block, c, v.statements(c.kids[arrow+1:])...)
		return v.node(Case, c, v.pattern(c.part(0)), v.optional(c.find("guard").part(0)), body)
	})
}

// loop converts a for, with yield to a comprehension.
func (v *scalaConverter) loop(c *concrete) *Node {
	var clauses []*Node
	for _, enumerator := range c.find("enumerators").parts() {
		if items := enumerator.after("<-"); items != nil {
			clauses = append(clauses, v.node(For, enumerator, v.pattern(enumerator.part(0)), v.whole(items)))
		} else if value := enumerator.after("="); value != nil {
			clauses = append(clauses, flagged(Declares, v.node(Assign, enumerator, v.pattern(enumerator.part(0)), v.whole(value))))
		}
		for _, guard := range enumerator.parts() {
			if guard.is("guard") {
				clauses = append(clauses, v.node(If, guard, v.whole(guard.part(0))))
			}
		}
	}
	body := v.whole(c.part(-1))
	if c.find("yield") != nil {
		return v.node(Collect, c, append([]*Node{body}, clauses...)...)
	}
	for _, clause := range slices.Backward(clauses) {
		if clause.Is(Assign) {
			body = v.node(Block, c, clause, body)
		} else {
			body = v.node(clause.Kind, c, append(clause.Kids, body)...)
		}
	}
	return v.node(Block, c, body)
}

func (v *scalaConverter) try(c *concrete) *Node {
	try := v.node(Try, c, v.whole(c.part(0)), v.optional(c.find("finally_clause").part(0)))
	for _, handler := range v.cases(c.find("catch_clause").find("case_block", "indented_cases")) {
		body := handler.Kids[2]
		if guard := handler.Kids[1]; guard != nil { // a retry ends on it
			body = v.node(If, c, guard, body, v.node(Raise, c))
		}
		try.Kids = append(try.Kids, body)
	}
	return try
}
