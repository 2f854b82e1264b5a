package tags_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/tags"
)

func TestTagsFollowDataFramesThroughFiles(t *testing.T) {
	p := scantest.New(t, map[string]string{
		"bloodline.yaml": "tags: {p: {columns: [ods.u.tel]}}",
		"tables.sql":     "CREATE TABLE ods.u (id INT, tel STRING); CREATE TABLE a.p AS SELECT tel FROM parquet.`s3a://lake/two`",
		"first.py":       `spark.sql("SELECT id, tel FROM ods.u").write.mode("overwrite").parquet("s3a://key:hunter2@lake/one")`,
		"second.py":      `spark.read.parquet("s3a://key:hunter2@lake/one").write.format("parquet").save("s3a://lake/two")`,
	})
	report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tagged := range report.Tags {
		names = append(names, tagged.Name)
	}
	if !slices.Contains(names, "a.p.tel") || strings.Contains(strings.Join(names, " "), "hunter2") {
		t.Errorf("got %v, want a.p.tel and no password", names)
	}
}
