package datefmt

import (
	"testing"
	"time"

	"github.com/ncruces/go-strftime"
)

var moment = time.Date(2024, time.March, 5, 7, 8, 9, 0, time.UTC)

func TestAConvertedFormatWritesWhatStrftimeDoes(t *testing.T) {
	for _, format := range []string{"%Y-%m-%d", "%F %T", "%y%m%d", "%-m/%-d/%Y", "dt=%Y%m%dT%H%M%S", "%D", "%R"} {
		pattern, ok := FromStrftime(format)
		got, _ := Format(moment, pattern)
		if want := strftime.Format(format, moment); !ok || got != want {
			t.Errorf("%s became %s, which writes %q; want %q", format, pattern, got, want)
		}
	}
}

func TestFormatsThatAreNotFollowed(t *testing.T) {
	for _, format := range []string{"", "%b", "%A", "%s", "%G-%V", "%Y%", "%%Y", "it's %Y", "${x}%Y"} {
		if pattern, ok := FromStrftime(format); ok {
			t.Errorf("%q became %q", format, pattern)
		}
	}
}

func TestParseReadsWhatFormatWrites(t *testing.T) {
	for pattern, want := range map[string]string{ISO: "2024-03-05T07:08:09", "%Y%m%d%H%i%s": "20240305070809", "yy/M/d H:m:s": "24/3/5 7:8:9"} {
		written, _ := Format(moment, pattern)
		if got, ok := Parse(written, pattern); written != want || !ok || !got.Equal(moment) {
			t.Errorf("%s wrote %q, and read it as %v", pattern, written, got)
		}
	}
	if _, ok := Parse("2024-02-30", Dashed); ok {
		t.Error("read a day that does not exist")
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		pattern string
		to      Notation
		want    string
	}{
		{DateAndTime, Strftime, "%Y-%m-%d %H:%M:%S"},
		{DateAndTime, ToChar, "YYYY-MM-DD HH24:MI:SS"},
		{"yyyy-M", ToChar, ""},
		{ISO, ToChar, ""},
		{"yyyy%", Strftime, ""},
	} {
		if got, ok := Convert(c.pattern, c.to); got != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", c.pattern, got, ok, c.want)
		}
	}
}
