package csvfile

import (
	"strings"
	"testing"
)

func render(text string) string {
	table, err := Parse("t.csv", []byte(text))
	if err != nil {
		return err.Error()
	}
	lines := []string{strings.Join(table.Header, "|")}
	for row, err := range table.Rows() {
		if err != nil {
			return err.Error()
		}
		var cells []string
		for _, field := range row.Fields {
			if field.Null() {
				field.Text = "NULL"
			}
			cells = append(cells, field.Text)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, " / ")
}

func TestSavedForms(t *testing.T) {
	const want = "name|qty / Zoë|1 / bo|NULL"
	for form, text := range map[string]string{
		"plain":          "name,qty\nZoë,1\nbo,\n",
		"BOM and CRLF":   "\ufeffName,QTY\r\nZoë,1\r\nbo,",
		"CR":             "name,qty\rZoë,1\rbo,\r",
		"semicolons":     "name;qty\nZoë;1\nbo;\n",
		"tabs":           "name\tqty\nZoë\t1\nbo\t\n",
		"hint":           "sep=;\nname;qty\nZoë;1\nbo;\n",
		"spaces":         "name , qty\n \"Zoë\" , 1\nbo, \n",
		"blank rows":     "\nname,qty\n\nZoë,1\n,\nbo,\n\n\n",
		"title":          "Stock\nname,qty\nZoë,1\nbo,\n",
		"padded title":   "Stock,\nMarch,\n,\nname,qty\nZoë,1\nbo,\n",
		"comma in title": "Stock, by name\n\nname;qty\nZoë;1\nbo;\n",
		"padded columns": "name,qty,,\nZoë,1,,\nbo,,,\n",
		"Windows-1252":   "name,qty\nZo\xeb,1\nbo,\n",
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split("name,qty\nZo\xeb,1\nbo,\n", ""), "\x00") + "\x00",
	} {
		if got := render(text); got != want {
			t.Errorf("%s: got %q", form, got)
		}
	}
}

func TestCornersAndFaults(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n\"\",\"x,\"\"y\"\"\r\nz\"\n": "a|b / |x,\"y\"\nz",
		"a;b\n1,5;2,5\n":                   "a|b / 1,5|2,5",
		"a\nx y\n\n\"\"\n":                 "a / x y / ",
		"All names\n\nname\nann\n":         "name / ann",
		",a,b\n0,x,y\n":                    "column_1|a|b / 0|x|y",
		"Made,today\n\na,b,c\n1,2,3\n":     "a|b|c / 1|2|3",
		"a,b\n\"1\n1\",2\n3\n":             "t.csv:4: this row has 1 fields, but the header on line 1 has 2",
		"a,b\nx,y,z\nu,v,w\n":              "t.csv:2: this row has 3 fields, but the header on line 1 has 2",
		"a\nx\ny,z\n":                      "t.csv:3: this row has 2 fields, but the header on line 1 has 1",
		"a,b\n1,\"2\n":                     "t.csv:2: a quote opens here and is never closed",
		"a,A\n":                            `t.csv:1: the header names the column "a" twice`,
		"\n\n":                             "t.csv:1: the file is empty; it needs a header row",
		"PK\x03\x04":                       "t.csv:1: this is a workbook or an archive; save the sheet as CSV",
	} {
		if got := render(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestColumnIgnoresSpelling(t *testing.T) {
	table, err := Parse("t.csv", []byte("DB,Table Name\n"))
	if err != nil {
		t.Fatal(err)
	}
	if found, missing := table.Column("tbl", "table_name"), table.Column("size"); found != 1 || missing != -1 {
		t.Errorf("got %d and %d, want 1 and -1", found, missing)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "T\n\na;b\r\n\"x\"\"\";\n", "sep=|\na|b", "\xff\xfea\x00", "\"\"\n1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Parse("t.csv", data)
		if err != nil {
			return
		}
		for row, err := range table.Rows() {
			if err == nil && len(row.Fields) != len(table.Header) {
				t.Fatalf("line %d has %d fields under a header of %d", row.Line, len(row.Fields), len(table.Header))
			}
		}
	})
}
