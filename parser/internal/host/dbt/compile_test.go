package dbt

import (
	"strings"
	"testing"
)

func TestASeedsHeaderIsFoundHoweverItIsSaved(t *testing.T) {
	for _, content := range []string{
		"id,name\n1,a\n2,b\n", "id,name\r1,a\r2,b\r", "id;name\n1;a\n2;b\n", "id\tname\n1\ta\n2\tb\n", "Zones\n\nid,name\n1,a\n2,b\n",
	} {
		if got := strings.Join(seedHeader(content, ","), " "); got != "id name" {
			t.Errorf("%q has the columns %q, want id and name", content, got)
		}
	}
}
