package rel

import (
	"fmt"
	"hash/crc32"
	"io"
)

// Wording gives a checksum of what lineage leaves out of a script's expressions: constants, operators and types.
func (s *Script) Wording() uint32 {
	sum := crc32.NewIEEE()
	note := func(word string) { _, _ = io.WriteString(sum, word+"\x00") } // a hash cannot fail
	var visit func(Expr)
	visit = func(e Expr) {
		switch e := e.(type) {
		case *Literal:
			note(e.Value)
		case *Operation:
			note(string(e.Op))
		case *Cast:
			note(e.Type.String())
		case *Interval:
			note(e.Unit)
		case *Template:
			for _, part := range e.Parts {
				note(part.Text)
				if part.RunDate != nil {
					note(fmt.Sprint(*part.RunDate))
				}
			}
		}
		EachOperand(e, visit)
	}
	for _, statement := range s.Statements {
		for _, w := range statement.Writes {
			Walk(w, func(n Node) { EachExpr(n, visit) })
			w.EachExpr(visit)
		}
	}
	return sum.Sum32()
}
