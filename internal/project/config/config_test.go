package config

import (
	"reflect"
	"testing"
)

func TestOverridesApplyInOrder(t *testing.T) {
	c, err := Parse("bloodline.yaml", `
dialect: Hive
vars: &shared
  month: 01
  day: {run_date: yyyyMMdd, offset_days: -7}
overrides:
  - {files: "jobs/**", dialect: spark, database: Web, vars: {<<: *shared, month: 02}}
  - {files: [jobs/old], dialect: mysql}
`)
	if err != nil {
		t.Fatal(err)
	}
	day := Variable{RunDate: "yyyyMMdd", OffsetDays: -7}
	for file, want := range map[string]Settings{
		"a.sql":          {Dialect: "hive", Database: "default", Vars: map[string]Variable{"month": {Value: "01"}, "day": day}},
		"jobs/old/a.sql": {Dialect: "mysql", Database: "web", Vars: map[string]Variable{"month": {Value: "02"}, "day": day}},
	} {
		if got := c.For(file); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", file, got, want)
		}
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"dialect: hive\nexlude: [a]":        `c:2:1: unknown key "exlude" in the configuration; the nearest valid key is "exclude"`,
		"ttl:\n  margin_days: soon":         `c:2:16: ttl.margin_days must be a whole number, not "soon"`,
		"ttl: {margin_days: 1.5}":           `c:1:20: ttl.margin_days must be a whole number, not "1.5"`,
		"ttl: {retention: {a: 0}}":          `c:1:22: ttl.retention.a must be at least 1, not "0"`,
		"dialect: presto":                   `c:1:10: dialect must be one of hive, spark, databricks, mysql, postgres, redshift, trino, athena, snowflake, bigquery, flink, doris, starrocks, not "presto"`,
		"exclude: ['[a']":                   `c:1:11: exclude must be a valid glob, not "[a"`,
		"vars:\n\ta: b":                     `c:2: found character that cannot start any token; indent with spaces, not tabs`,
		"database: a\nexclude: [**/old]":    `c:2: did not find expected alphabetic or numeric character; put a glob that starts with * in quotes`,
		"tags: [a]":                         `c:1:7: tags must be a mapping of keys to values`,
		"masks: [{tag: a}]":                 `c:1:9: an entry of masks needs the key "method"`,
		"masks: [{method: hash}]":           `c:1:9: masks: a mask names either a tag or a column`,
		"database: a\ndatabase: b":          `c:2:1: the key "database" is already set on line 1`,
		"database: a\n---\ndialect: spark":  `c:2:1: there is a second YAML document; join the two into one`,
		"overrides: {files: a, dialect: b}": `c:1:12: overrides must be a list`,
	} {
		if _, err := Parse("c", text); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}
