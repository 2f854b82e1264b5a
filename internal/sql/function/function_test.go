package function

import (
	"slices"
	"testing"
)

func TestResolve(t *testing.T) {
	endFirst := Overlay{
		"date_diff": {{Arguments: 3, Is: TimestampDiff, Order: []int{2, 1, 0}}},
		"length":    {{Is: OctetLength}},
	}
	cases := []struct {
		overlay Overlay
		written string
		count   int
		want    string
		order   []int
	}{
		{written: "ucase", count: 1, want: "upper"},
		{written: "dateadd", count: 2, want: "date_add"},
		{written: "dateadd", count: 3, want: "timestampadd"},
		{written: "date_diff", count: 3, want: "timestampdiff"},
		{written: "stacked", count: 2, want: ""},
		{written: "mine.upper", count: 1, want: ""},
		{overlay: endFirst, written: "date_diff", count: 3, want: "timestampdiff", order: []int{2, 1, 0}},
		{overlay: endFirst, written: "date_diff", count: 2, want: "datediff"},
		{overlay: endFirst, written: "length", count: 1, want: "octet_length"},
		{overlay: endFirst, written: "char_length", count: 1, want: "length"},
	}
	for _, c := range cases {
		got := c.overlay.Resolve(c.written, c.count)
		if got.Is.Name != c.want || !slices.Equal(got.Order, c.order) {
			t.Errorf("%s/%d is %q in the order %v, want %q in %v", c.written, c.count, got.Is.Name, got.Order, c.want, c.order)
		}
	}
}
