package syntax

import "slices"

// This file spells out what Java adds to an enum.

// constantName is the field that holds the name of a constant. No program can spell it.
const constantName = "enum name"

// enumMembers gives the members of an enum: its constants, those that it declares, and values, name and toString.
func (v *javaConverter) enumMembers(enum *concrete, constants []*concrete, declared []*Node) (members []*Node) {
	members = append(members, flagged(Declares, v.node(Assign, enum, v.named(Name, constantName, enum), nil)))
	all := v.node(List, enum)
	for _, constant := range constants {
		identifier := constant.find("identifier")
		made := v.newConstant(v.text(enum.find("identifier")), constant)
		nameField := v.named(Attribute, constantName, identifier, v.expr(identifier))
		members = append(members,
			flagged(Static|Declares, v.node(Assign, constant, v.expr(identifier), made)),
			flagged(Static, v.node(Assign, constant, nameField, v.quoted(identifier, 0, 0))))
		all.Kids = append(all.Kids, v.expr(identifier))
	}
	members = append(members, declared...)
	add := func(method string, flags Flags, result *Node) {
		if !slices.ContainsFunc(declared, func(member *Node) bool { return member.Is(Function) && member.Name == method }) {
			members = append(members, flagged(flags|Valued, v.function(method, enum.find("identifier"), nil, result)))
		}
	}
	add("values", Static, all)
	add("name", 0, v.named(Name, constantName, enum))
	add("toString", 0, v.named(Name, constantName, enum))
	return members
}

// newConstant makes the object of a constant, which may have methods of its own.
func (v *javaConverter) newConstant(enum string, constant *concrete) *Node {
	made := v.call(enum, constant, v.arguments(constant)...)
	if body := constant.find("class_body"); body != nil {
		return v.anonymous(constant, made, body)
	}
	return made
}
