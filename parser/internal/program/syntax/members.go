package syntax

// Members is what a Class defines. It is shared, and must not be changed.
type Members struct {
	// ByName has the definitions: parameters, assignments, functions and classes.
	ByName map[string][]*Node
	// Fields are the names of its variables, in order.
	Fields []string
}

// Members lists those of a Class. The answer is kept in Python, where a module's classes are defined again for each file that imports it.
func (n *Node) Members(language Language) Members {
	if n.outline == nil {
		return membersOf(n, language)
	}
	n.outline.listed.Do(func() { n.outline.members = membersOf(n, language) })
	return n.outline.members
}

func membersOf(class *Node, language Language) Members {
	m := Members{ByName: map[string][]*Node{}}
	for _, p := range class.Parameters() {
		m.addField(p.Name, p)
	}
	for _, member := range class.Body().Kids {
		m.add(member, language)
	}
	return m
}

func (m *Members) add(n *Node, language Language) {
	switch {
	case n.Is(Function), n.Is(Class):
		m.ByName[n.Name] = append(m.ByName[n.Name], n)
	case n.Is(List): // int a, b
		for _, kid := range n.Kids {
			m.add(kid, language)
		}
	case n.Is(Assign) && (n.Has(Declares) || language == Python):
		n.Kids[0].Contains(func(target *Node) bool {
			if target.Is(Name) {
				m.addField(target.Name, n)
			}
			return false
		})
	}
}

func (m *Members) addField(name string, n *Node) {
	m.ByName[name] = append(m.ByName[name], n)
	m.Fields = append(m.Fields, name)
}
