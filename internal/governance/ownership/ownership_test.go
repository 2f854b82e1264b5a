package ownership

import (
	"strings"
	"testing"
)

func TestCodeOwners(t *testing.T) {
	rules := parseCodeOwners(`# Later rules win.
*               @all
*.py            @python   # not an owner
/etl/jobs/      @jobs @ops
reports/*       @nobody
/etl/views/*    @views
my\ files/      ann@example.com
/etl/jobs/open
[Risk][2] @risk
risk/
`, "etl")
	for file, want := range map[string]string{
		"a.sql":              "@all",
		"dags/a.py":          "@python",
		"jobs/x/a.py":        "@jobs @ops",
		"reports/a.sql":      "@all",
		"views/a.sql":        "@views",
		"views/old/a.sql":    "@all",
		"x/my files/a.sql":   "ann@example.com",
		"jobs/open/a.sql":    "",
		"jobs/risk/loss.sql": "@jobs @ops @risk",
	} {
		if got := strings.Join(rules.of(file), " "); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestInHeader(t *testing.T) {
	for text, want := range map[string]string{
		"-- Daily orders.\r\n-- Owner: @acme/risk @acme/ops\r\nSELECT 1": "@acme/risk|@acme/ops",
		"#!/bin/sh\n\n# maintainer = Data Platform, ops\nhive":           "Data Platform|ops",
		"/*\n * @owner growth\n */ SELECT 1":                             "growth",
		"/* owner: growth */":                                            "growth",
		"\"\"\"Loads.\n\nowner: growth\n\"\"\"\nimport os":               "growth",
		"{# owner: growth #}":                                            "growth",
		"--负责人：数据组":                                                      "数据组",
		"-- the owner of each account\nSELECT 1":                         "",
		"SELECT 1\n-- owner: late":                                       "",
	} {
		if got := strings.Join(InHeader(text), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLinesMayEndInACarriageReturn(t *testing.T) {
	if got := InHeader("-- Orders.\r-- owner: @acme/risk\rSELECT 1"); len(got) != 1 || got[0] != "@acme/risk" {
		t.Errorf("got %q", got)
	}
}
