package macro

import (
	"os"
	"strings"
	"testing"
)

func ways(t *testing.T, source string) (texts []string, err error) {
	t.Helper()
	template, fault := Parse(source)
	if fault != nil {
		return nil, fault
	}
	r := &Renderer{Holes: &Holes{}}
	r.Global = func(name string) Value {
		if name == "rows" {
			return r.Unknown(name)
		}
		return nil
	}
	outputs, err := r.Ways(template)
	for _, rendered := range outputs {
		texts = append(texts, r.Show(rendered.String()))
	}
	return texts, err
}

// Each line of the file is a template and what Jinja 3 renders it to, with the extensions do and loopcontrols.
func TestRendersAsJinjaDoes(t *testing.T) {
	content, err := os.ReadFile("testdata/jinja.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		source, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " => ")
		if got, err := ways(t, source); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%s\n got %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestWhatIsNotKnown(t *testing.T) {
	for source, want := range map[string]string{
		"{% for r in rows %}n_{{ r.kind | upper }}{{ ',' if not loop.last }}{% endfor %}":         "n_${each of rows.kind}",
		"{% if rows == 1 %}a{% else %}b{% endif %}{% if rows != 1 %}B{% else %}A{% endif %}":      "aA|bB",
		"{% if rows and false %}a{% else %}b{% endif %}":                                          "b",
		"{{ 'a' in ['a', rows] }} {{ 'yes' if 'b' in ['a', rows] else 'no' }}":                    "True yes|True no",
		"{{ absent.helper('x') }} {{ absent }}.":                                                  "${absent.helper} .",
		"{{ (run_started_at - modules.datetime.timedelta(3)).strftime('%Y%m%d') | lower }}":       "${run_started_at}",
		"{{ modules.datetime.date(2024, 3, 1) - modules.datetime.timedelta(days=1) }}":            "2024-02-29",
		"{{ modules.re.sub('(a)(b)', '\\\\2\\\\1', 'abc') }} {{ fromjson('{\"k\": [1]}').k[0] }}": "bac 1",
		"{% macro m() %}lost{{ return([1]) }}lost{% endmacro %}{{ m() + [2] }}":                   "[1, 2]",
	} {
		if got, err := ways(t, source); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%s\n got %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestFaultsAndLimits(t *testing.T) {
	for source, want := range map[string]string{
		"{% if a %}":                           "expected {% endif %}",
		"{{ f(1 }}":                            "expected ,",
		"{% endfor %}":                         "unexpected {% endfor %}",
		"{{ 'a }}":                             "this string has no end",
		"{{" + strings.Repeat("(", 1e4) + "}}": "nested too deeply",
		"{{ 1" + strings.Repeat("+1", 1e4) + "}}":         "nested more than",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}": "nested more than",
		"{{ 'x' * 999999999 }}":                           "more than 64 MB",
		"{% set l = [] %}{% do l.append(l) %}{{ l }}":     "holds itself",
		"{% for i in range(999999999) %}{% endfor %}":     "4 million steps",
	} {
		if _, err := ways(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", source, err, want)
		}
	}
}
