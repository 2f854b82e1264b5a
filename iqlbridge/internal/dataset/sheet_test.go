package dataset

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSavedForms(t *testing.T) {
	for _, c := range []struct{ text, values, note string }{
		{"w,v\na,１２０．５\nb,－３\n", "120.5 -3.0", ""},
		{"w,v\na,１号\nb,２\n", "'１号' '２'", ""},
		{"w,v\n,kg\na,1\nb,2\n", "1 2", "t.csv:2 is a row of units, and is left out"},
		{"n,w,v\n-,,EUR/t\n1,a,5\n", "5", "t.csv:2 is a row of units"},
		{"w,v\n[name],[bushels]\na,1\n", "1", "t.csv:2 is a row of units"},
		{"w,v\n,bushels\na,1\n", "'bushels' '1'", "t.csv:2 may be a row of units"},
		{"w,v\nname,kg\na,1\n", "'kg' '1'", "t.csv:2 may be a row of units"},
		{"w,v\na,n/a\nb,1\n", "'n/a' '1'", ""},
		{"w,v\n,kg\na,t\n", "'kg' 't'", ""},
		{`"w","v"` + "\n" + `"a",""` + "\n" + `"b","x"`, "NULL 'x'", `t.csv:2: every field is in quotes, so "" (column v) is taken for NULL`},
		{`"w","v"` + "\n" + `"a",""` + "\n" + `"b","1"`, "NULL 1", ""},
		{`"w","v"` + "\n" + `"a",""` + "\n" + `"b",`, "'' NULL", ""},
		{"v,w\n1,a\n2,b\n\nExported on 2024-05-01,\n", "1 2", "t.csv:5 is a footer, and is left out"},
		{"v,w,x\n1,a,a\n2,b,b\nExported on,2024-05-01,\n", "1 2", "t.csv:4 is a footer"},
		{"v\n1\n2\n(2 rows)\n", "1 2", "t.csv:4 is a footer"},
		{"w,v\na,1\nb,2\nTotal,3\n2 rows,\n", "1 2", "t.csv:5 is a footer, and is left out\nt.csv:4 is a total"},
		{"w,v\na,1\nb,2\nFor internal use,\n", "1 2 NULL", "t.csv:4 may be a footer"},
		{"w,v\na,1\nb,\nc,2\n12 rows,\n", "1 NULL 2 NULL", "t.csv:5 may be a footer"},
		{"w,x,v\na,a,100\nb,b,23\nTotal,123\n", "100 23", "t.csv:4 is a total"},
		{"w,x,v\na,a,100\nb,b,23\nTotal: 123\nAverage,61.5\n", "100 23", "t.csv:4 is a total of the rows above it, and is left out\nt.csv:5 is a summary"},
		{"w,x,v\na,a,5\nb,b,6\nSubtotal,11\nc,c,7\nTotal records,3\n", "5 6 7", "t.csv:4 is a total"},
		{"w;v\na;1,5\nb;2\n\nTotal;3,5\n-----\ngenerated on 2024-05-01\n", "1.5 2.0", "t.csv:6 is a footer, and is left out\nt.csv:7 is a footer"},
		{"w,v\na,1\nGenerated on May 1, 2024, by Ann\n", "1", "t.csv:3 is a footer"},
		{"w|x|v\na|a|1\nTRAILER|000001\n", "1", "t.csv:3 is a footer"},
		{`"w","v"` + "\n" + `"a",""` + "\n" + `"b","1"` + "\n(2 rows)", "NULL 1", "t.csv:4 is a footer"},
		{"w,v\na,10\nb,20\n合 计,30\n", "10 20", "t.csv:4 is a total"},
		{"w,v\na,10\nb,20\nΣ,30\n", "10 20", "t.csv:4 is a total"},
		{"w,v\na,10\nb,20\nc,5\nAll depots,35\n", "10 20 5 35", "t.csv:5 may be a total"},
		{"w,v\na,1\nb,1\nc,1\nd,3\n", "1 1 1 3", ""},
		{"w,v\na,1\nb,\n", "1 NULL", ""},
		{"w,v\na,1\nCreated by hand,2\n", "1 2", ""},
	} {
		d := folder(t, map[string]string{"t.csv": c.text})
		if got := selected(t, d, "", "t", "group_concat(quote(v), ' ')"); got != c.values {
			t.Errorf("%q: got %s, want %s", c.text, got, c.values)
		}
		notes := strings.ReplaceAll(strings.Join(d.Notes, "\n"), d.Name+string(filepath.Separator), "")
		if !strings.HasPrefix(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%q: got the notes %q, want %q", c.text, notes, c.note)
		}
	}
}

func TestARaggedRowThatIsNoFooterIsAnError(t *testing.T) {
	const ragged = "t.csv:3: this row has 2 fields, but the header on line 1 has 3"
	for rest, want := range map[string]string{
		"b,b\nc,c,3\n":               ragged,
		"Exported on,today\nc,c,3\n": ragged,
		strings.Repeat("b,b\n", 20):  ragged,
		"b,b":                        ragged + "; if it is a footer, remove it; otherwise the file may have been cut short",
		"Total,8\n":                  ragged + "; it is labelled Total, but does not add up the rows above it; remove it, or give it all its fields",
		"Average,8\nc,c,3\n":         ragged + "; it is labelled Average, but does not add up the rows above it; remove it, or give it all its fields",
	} {
		_, err := folder(t, map[string]string{"t.csv": "w,x,v\na,a,5\n" + rest}).Table(t.Context(), "", "t")
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", rest, err, want)
		}
	}
}
