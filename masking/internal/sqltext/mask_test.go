package sqltext

import (
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

func TestAMaskWithoutATemplateIsRefused(t *testing.T) {
	spec := *dialect.Default
	spec.Masks.Hash = ""
	for method, refused := range map[policy.Method]bool{policy.Hash: true, policy.Redact: false, policy.Nullify: false} {
		text, err := Dialect{Spec: &spec}.Mask(Value{Operand: Plain("phone"), Parts: []Part{{Mask: policy.Mask{Method: method}}}})
		if (err != nil) != refused || (text.SQL == "") != refused {
			t.Errorf("%v: got %q, %v", method, text.SQL, err)
		}
	}
}
