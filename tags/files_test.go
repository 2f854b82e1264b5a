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

func TestTagsFollowWhatAClientPrints(t *testing.T) {
	const (
		query = `hive -e "SELECT id, tel FROM ods.u"`
		load  = "\nhive -e \"LOAD DATA LOCAL INPATH '/tmp/o.csv' INTO TABLE a.p\""
	)
	// want lists the tagged columns of a.p, whether sure or not.
	for _, c := range []struct{ name, script, want string }{
		{"redirected", query + " > /tmp/o.csv" + load, "num"},
		{"through sed", query + ` | sed 's/\t/,/g' | grep -v WARN >> /tmp/o.csv` + load, "num"},
		{"through awk", query + ` | awk '{print $2, $1}' > /tmp/o.csv` + load, "id num"},
		{"tee", query + " | tee /tmp/o.csv > /dev/null" + load, "num"},
		{"function", "dump() { " + query + "; }\ndump > /tmp/o.csv" + load, "num"},
		{"file of SQL", "hive -f query.sql > /tmp/o.csv" + load, "num"},
		{"option", `impala-shell -B -q "SELECT id, tel FROM ods.u" -o /tmp/o.csv` + load, "num"},
		{"moved", query + " > first\nsort < first > second\nmv second /tmp/o.csv" + load, "num"},
		{"uploaded", "f=$(mktemp)\n" + query + " > $f\nhdfs dfs -put -f $f /lake/p/", "num"},
		{"uploaded from a pipe", query + " | hadoop fs -put - /lake/p/part-0", "num"},
		{"uploaded to a bucket", query + " > r.csv\naws s3 cp r.csv s3://lake/p/ --acl private", "num"},
		{"uploaded from a pipe to a bucket", query + " | gsutil cp - gs://lake/p/part-0", "num"},
		{"uploaded with keys", query + " > r.csv\nossutil cp r.csv oss://lake/p/ -i id -k key", "num"},
		{"copied between buckets", query + " | aws s3 cp - s3://first/o/r.csv\naws s3 sync s3://first/o s3://lake/p --quiet", "id num"},
		{"path in a variable", "f=$(mktemp)\n" + query + " > $f\nhive -e \"LOAD DATA LOCAL INPATH '$f' INTO TABLE a.p\"", "num"},
		{"packed", query + " > /tmp/r.csv\ngzip /tmp/r.csv\nhdfs dfs -put /tmp/r.csv.gz /lake/p/", "num"},
		{"unpacked", query + " | gzip > /tmp/o.csv.gz\ngunzip /tmp/o.csv.gz" + load, "num"},
		{"output option", query + " > first\niconv -f gbk first -o /tmp/o.csv" + load, "num"},
		{"unknown program", query + " > /tmp/r.csv\npython3 clean.py /tmp/r.csv /tmp/o.csv" + load, "id num"},
		{"edited in place", query + ` > /tmp/o.csv; sed -i -E 's/(.*),(.*)/\2,\1/' /tmp/o.csv` + load, "id num"},
		{"both streams", query + " &> /tmp/o.csv" + load, "num"},
		{"exec", "exec > /tmp/o.csv\n" + query + load, "num"},
		{"descriptor", "exec 3> /tmp/o.csv\n" + query + " >&3" + load, "num"},
		{"process substitution", "cat <(" + query + ") > /tmp/o.csv" + load, "num"},
		{"line by line", query + ` | while read a b; do echo "$b,$a" >> /tmp/o.csv; done` + load, "id num"},
		{"folder uploaded", query + " > /tmp/out/r.csv\nhdfs dfs -put /tmp/out/* /lake/p/", "num"},
		{"client to client", query + ` | psql -c "COPY a.p FROM STDIN"`, "num"},
		{"another command's file", query + "\necho done > /tmp/o.csv" + load, ""},
		{"counted", query + " > /tmp/rows.tsv\nwc -l /tmp/rows.tsv > /tmp/o.csv" + load, ""},
		{"path that nothing reads", query + " > $report", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := scantest.New(t, map[string]string{
				"bloodline.yaml": "tags: {p: {columns: [ods.u.tel]}}",
				"tables.sql":     "CREATE TABLE ods.u (id INT, tel STRING); CREATE TABLE a.p (id INT, num STRING) STORED AS TEXTFILE LOCATION '/lake/p'",
				"query.sql":      "SELECT id, tel FROM ods.u",
				"job.sh":         c.script,
			})
			report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, tagged := range report.Tags {
				if column, ok := strings.CutPrefix(tagged.Name, "a.p."); ok {
					got = append(got, column)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s\n%v", got, c.want, report.Tags)
			}
		})
	}
}

func TestAColumnListThatALoopBuildsLeavesNoGap(t *testing.T) {
	p := scantest.New(t, map[string]string{
		"bloodline.yaml": "tags: {p: {columns: [ods.u.tel]}}",
		"tables.sql":     "CREATE TABLE ods.u (id INT, tel STRING)",
		"make.py": `names = ""
if wanted():
    names = "id INT,"
cursor.execute(f"CREATE TABLE {database()}.{table()} ({names}) STORED AS ORC")`,
	})
	report, err := tags.Propagate(p.Graph, tags.Options{Dir: p.Dir})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Tags) != 1 || len(report.Gaps) > 0 {
		t.Errorf("got %v and the gaps %v, want ods.u.tel alone", report.Tags, report.Gaps)
	}
}
