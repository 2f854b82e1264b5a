package report

import "io"

// Tree is a line of text with the lines that hang from it.
type Tree struct {
	Label    string
	Children []*Tree
}

// Add hangs a new line from the tree, and returns it.
func (t *Tree) Add(label string) *Tree {
	child := &Tree{Label: label}
	t.Children = append(t.Children, child)
	return child
}

// maxIndent is how far a deep tree is indented, in bytes; past that, output would grow with the square of the depth.
const maxIndent = 400

// Draw writes the tree with box-drawing characters.
func (t *Tree) Draw(w io.Writer) {
	_, _ = io.WriteString(w, Plain(t.Label)+"\n") // callers' writers keep their first error
	t.drawChildren(w, "")
}

func (t *Tree) drawChildren(w io.Writer, indent string) {
	for i, child := range t.Children {
		branch, below := "├─ ", "│  "
		if i == len(t.Children)-1 {
			branch, below = "└─ ", "   "
		}
		if len(indent) > maxIndent {
			below = ""
		}
		_, _ = io.WriteString(w, indent+branch+Plain(child.Label)+"\n")
		child.drawChildren(w, indent+below)
	}
}
