package report

import (
	"strings"
	"testing"
)

func TestTableKeepsHostileCellsAsText(t *testing.T) {
	table := Table{Header: []string{"name", "n"}, Numeric: []int{1}}
	table.Add("=cmd|x", "-12")
	table.Add("电话_a\x1b", "3")
	for format, want := range map[string]string{
		"text":     "NAME          N\n=cmd|x      -12\n电话_a\\x1b    3\n",
		"csv":      "name,n\n'=cmd|x,-12\n电话_a\x1b,3\n",
		"markdown": "| name | n |\n|---|---:|\n| =cmd\\|x | -12 |\n| 电话\\_a\\\\x1b | 3 |\n",
	} {
		var got strings.Builder
		if err := table.Write(&got, format); err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v; want %q", format, got.String(), err, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", -123456: "-123,456", 1234567: "1,234,567"} {
		if got := Number(n); got != want {
			t.Errorf("Number(%d) = %q, want %q", n, got, want)
		}
	}
}
