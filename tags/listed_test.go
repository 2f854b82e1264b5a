package tags_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/tags"
)

func TestACopyOfAnyTableIsListedAsAWhole(t *testing.T) {
	var columns []string
	for i := range 30 {
		columns = append(columns, fmt.Sprintf("tel%d STRING", i))
	}
	p := scantest.New(t, map[string]string{
		"bloodline.yaml": "tags:\n  p: {columns: ['s.tel*']}",
		"all.sql": "CREATE TABLE s (" + strings.Join(columns, ", ") + ");\n" +
			"INSERT INTO copy SELECT * FROM ${any}; CREATE TABLE u AS SELECT tel7 FROM copy",
	})
	report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
	if err != nil {
		t.Fatal(err)
	}
	var possible []string
	for _, tagged := range report.Tags {
		if tagged.Guessed {
			possible = append(possible, tagged.Name)
		}
	}
	if got, want := strings.Join(possible, " "), "${any}.* default.copy.* default.copy.tel7 default.u.tel7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
