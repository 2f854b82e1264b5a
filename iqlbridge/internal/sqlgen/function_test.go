package sqlgen

import (
	"testing"

	"github.com/bloodline-sql/bloodline/internal/sql/function"
)

func TestFormsHaveCanonicalNames(t *testing.T) {
	for name := range functions {
		if function.Named(name).Name != name {
			t.Errorf("no call can reach the forms of %q, which is not a canonical name", name)
		}
	}
}
