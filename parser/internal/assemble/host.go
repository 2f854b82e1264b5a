package assemble

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/textfile"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt"
	"github.com/bloodline-sql/bloodline/parser/internal/host/notebook"
	"github.com/bloodline-sql/bloodline/parser/internal/host/python"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/host/shell"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// hostKind is the kind of file that holds the SQL.
type hostKind uint8

const (
	unknownHost hostKind = iota
	plainSQL
	shellScript
	pythonSource
	jupyterNotebook
)

// HoldsCode reports whether a name is that of SQL, a shell script, Python or a notebook.
func HoldsCode(name string) bool { return hostOf(name) != unknownHost }

func hostOf(name string) hostKind {
	if host.HasSQLExtension(name) {
		return plainSQL
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".sh", ".bash", ".ksh":
		return shellScript
	case ".py":
		return pythonSource
	case ".ipynb":
		return jupyterNotebook
	}
	return unknownHost
}

// find has the file's host find its SQL.
func (a *assembler) find() {
	file := text.Whole(a.File.Text)
	kind := hostOf(a.File.Name)
	switch {
	case notebook.IsDatabricks(file.S):
		notebook.ReadDatabricks(a.found, file)
	case kind == plainSQL:
		a.plain(file)
	case kind == shellScript, kind == unknownHost && textfile.IsShellScript(file.S):
		shell.Read(a.found, file)
	case kind == jupyterNotebook:
		notebook.ReadJupyter(a.found, file)
	case records.Handles(a.File.Name):
		a.export()
	case path.Base(a.File.Name) == dbtproject.FileName:
		dbt.ReadProject(a.found, file)
	case kind == unknownHost:
		a.plain(file)
	case python.MayHoldSQL(file.S):
		reader := python.NewReader(a.found, &host.Connection{Dialect: dialect.OfDataFrames.Name, Values: map[string]string{}})
		reader.Read(file)
		reader.Finish()
	}
}

// plain makes a piece of the whole file, once for each way in which it is run.
func (a *assembler) plain(file text.Text) {
	if len(a.RunBy) == 0 {
		a.found.Pieces = append(a.found.Pieces, &host.Piece{Text: file, Connection: &host.Connection{}})
	}
	for _, run := range a.RunBy {
		if run.Compiled != nil {
			dbt.ReadModel(a.found, file, run)
			continue
		}
		c := &host.Connection{Dialect: run.Dialect, Database: run.Database, Values: map[string]string{}}
		for _, name := range slices.Sorted(maps.Keys(run.Values)) {
			c.Values[name] = a.env.Join(run.Values[name])
		}
		a.found.Add(file, c, false)
	}
}
