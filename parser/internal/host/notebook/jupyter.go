package notebook

import (
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func (r *reader) readJupyter(file text.Text) {
	if strings.TrimSpace(file.S) == "" {
		return
	}
	root, fault := jsontext.Parse("the notebook", &file, 0, len(file.S))
	if fault != nil {
		r.found.Fault(*fault)
		return
	}
	metadata := root.Get("metadata")
	databricks := metadata.Get("application/vnd.databricks.v1+notebook")
	own := pythonCode
	// The first that is declared holds: a Glue kernel's language is python, and its name Python_Glue_Session.
	for _, declared := range []jsontext.Value{databricks.Get("language"), metadata.Get("kernelspec").Get("language"), metadata.Get("language_info").Get("name")} {
		if name := declared.Text().S; name != "" {
			own = languageOf(name)
			break
		}
	}
	r.databricks = databricks.Exists()
	if !r.databricks && !r.found.Inheriting() && !strings.Contains(file.S, "spark") && !strings.Contains(file.S, "Spark") {
		r.sql, r.doubtful = &host.Connection{}, true // ipython-sql reaches any database
	}
	cells := root.Get("cells").Items()
	for _, sheet := range root.Get("worksheets").Items() { // the format before version 4
		cells = append(cells, sheet.Get("cells").Items()...)
	}
	for _, cell := range cells {
		if cell.Get("cell_type").Text().S == "code" {
			r.cell(text.Join(lines(cell.Get("source")), lines(cell.Get("input"))), own)
		}
	}
}

// lines reads a string, or a list of strings as one.
func lines(v jsontext.Value) text.Text {
	var b text.Builder
	b.Append(v.Text())
	for _, line := range v.Items() {
		b.Append(line.Text())
	}
	return b.Text()
}
