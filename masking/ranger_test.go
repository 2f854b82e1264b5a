package masking_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking"
)

func TestImportRanger(t *testing.T) {
	datadriven.RunTest(t, "testdata/ranger", func(t *testing.T, d *datadriven.TestData) string {
		imported, err := masking.ImportRanger("export.json", []byte(d.Input))
		if err != nil {
			return err.Error()
		}
		_, err = config.Parse("imported.yaml", imported.Text)
		must(t, err)
		text := imported.Text
		for _, note := range imported.Notes {
			text += fmt.Sprintf("# %s: %s\n", note.Policy, note.Message)
		}
		return text
	})
}

// What is exported and imported again must mask as the tags did, with no tags to go by.
func TestRangerRoundTrip(t *testing.T) {
	p := copyProject(t, "../fixtures/shop")
	original := p.load(t)
	exported, err := original.ExportRanger(masking.RangerOptions{})
	must(t, err)
	imported, err := masking.ImportRanger("export.json", []byte(exported.Text))
	must(t, err)
	if len(imported.Notes) > 0 {
		t.Errorf("notes: %v", imported.Notes)
	}
	p.write(t, "bloodline.yaml", imported.Text)
	p.scan(t)
	again := p.load(t)
	for _, role := range []string{"", "support", "dpo"} {
		for _, table := range strings.Fields("ods.users dwd.users dwd.page_views ads.win_back dws.user_spend_30d") {
			query, r := "SELECT * FROM "+table, masking.Request{Role: role}
			if got, want := again.Mask(query, r), original.Mask(query, r); got.SQL != want.SQL || want.Refused {
				t.Errorf("%s for %q:\ngot  %+v\nwant %+v", table, role, got, want)
			}
		}
	}
}
