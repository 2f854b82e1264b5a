package location

import (
	"fmt"
	"strings"
	"testing"
)

func TestOverlaps(t *testing.T) {
	for _, c := range []struct{ outer, inner, want string }{
		{"/wh/a", "hdfs://nn:8020/wh/a/", "same"},
		{"s3://b/a", "S3A://b/a", "same"},
		{"dbfs:/mnt/a", "/dbfs/mnt/a", "same"},
		{"file:/a", "file:///a", "same"},
		{"hdfs://one/a", "hdfs://two/a", "same uncertain"},
		{"s3://b/a", "s3://c/a", ""},
		{"/wh/a", "/wh/ab", ""},
		{"/wh/a", "/wh/a/dt=${day}/part-0.parquet", "within"},
		{"/wh/a", "/wh/a/*/*", "same"},
		{"/wh", "/wh/a", "within uncertain loose"},
		{"/wh/${table}", "/wh/a", "same uncertain loose"},
		{"/wh/a_${day}", "/wh/a_{1,2}", "same uncertain"},
		{"/wh/a_${day}", "/wh/b_${day}", ""},
		{"${root}/a", "/wh/a/dt=1", "within uncertain"},
		{"/wh/a", "${root}/a/dt=1", "within uncertain"},
		{"${root}/a", "${root}/b", ""},
		{"${path}", "/wh/a", ""},
	} {
		var got []string
		for _, overlap := range Overlaps([]Path{Parse(c.outer), Parse(c.inner)}) {
			if overlap.Outer == 0 {
				got = append(got, describe(overlap))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s and %s: got %q, want %q", c.outer, c.inner, got, c.want)
		}
	}
}

func describe(o Overlap) string {
	text := "within"
	if o.Same {
		text = "same"
	}
	if o.Uncertain {
		text += " uncertain"
	}
	if o.Loose {
		text += " loose"
	}
	return text
}

func TestSeparateFoldersGiveNoPairs(t *testing.T) {
	paths := make([]Path, 50_000)
	for i := range paths {
		paths[i] = Parse(fmt.Sprintf("/wh/t%d/dt=${day}", i))
	}
	if found := Overlaps(paths); len(found) > 0 {
		t.Errorf("got %d overlaps", len(found))
	}
}

func TestWithoutCredentials(t *testing.T) {
	for uri, want := range map[string]string{
		"s3a://key:se/cret@bucket/a":    "s3a://bucket/a",
		"https://a/b?sv=1&sig=c/d":      "https://a/b",
		"s3://b/part-?.csv":             "s3://b/part-?.csv",
		"ftp://ann:1234@host/a":         "ftp://host/a",
		"abfss://box@account.dfs.net/a": "abfss://box@account.dfs.net/a",
		"hdfs://nn:8020/user/a@b":       "hdfs://nn:8020/user/a@b",
	} {
		if got := WithoutCredentials(uri); got != want {
			t.Errorf("%s: got %s, want %s", uri, got, want)
		}
	}
}
