package assemble

import (
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt"
	"github.com/bloodline-sql/bloodline/parser/internal/host/metastore"
	"github.com/bloodline-sql/bloodline/parser/internal/host/querylog"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
)

// export reads CSV or JSON as what its fields show it to be: a catalog, a query log or dbt's manifest.
func (a *assembler) export() {
	var tables metastore.Export
	log := querylog.Log{Env: a.env}
	var stranger *source.Span
	understood, fromDbt := false, false
	for record, fault := range records.Read(a.File) {
		switch {
		case fault != nil:
			a.found.Faults = append(a.found.Faults, *fault)
		case dbt.IsManifest(record):
			dbt.ReadManifest(a.found, record)
			understood, fromDbt = true, true
		case log.Add(record), tables.Add(record):
			understood = true
		case record.Has("nodes"): // dbt's catalog may be empty
			understood, fromDbt = true, true
		case stranger == nil:
			stranger = new(record.Span)
		}
	}
	if !understood && stranger != nil {
		a.found.Faults = append(a.found.Faults, source.Diagnostic{
			Severity: source.Error, Code: source.CodeUnreadable, Span: *stranger,
			Message: "this file has neither the fields table_name and column_name of a catalog, nor the field sql or query of a query log",
			Help:    "name its fields so; a CSV file needs a header row",
		})
	}
	a.addLogged(log.Pieces())
	statements := tables.Statements()
	a.found.Faults = append(a.found.Faults, tables.Faults...)
	if len(statements) > 0 {
		a.script.Units = append(a.script.Units, &ast.Unit{Dialect: dialect.Of(a.Dialect).Name, Statements: statements})
	} else if !fromDbt && len(a.found.Pieces)+len(a.found.Faults) == 0 {
		a.script.Diagnostics = append(a.script.Diagnostics, source.Diagnostic{
			Severity: source.Warning, Code: source.CodeUnreadable,
			Message: "this file lists no columns and no queries", Help: "see whether the export that wrote it failed",
		})
	}
}

// partSize is the number of a log's queries that are parsed at once, when it is read in parts.
const partSize = 500

// addLogged adds a log's statements, or keeps its queries back for later parts.
func (a *assembler) addLogged(pieces []*host.Piece) {
	var later []*host.Piece
	for i, piece := range pieces {
		if a.InParts && i >= partSize && querylog.OnlyReads(piece.Text.S) {
			later = append(later, piece)
		} else {
			a.found.Pieces = append(a.found.Pieces, piece)
		}
	}
	a.leave(later)
}

// leave makes some pieces the later parts of the script.
func (a *assembler) leave(pieces []*host.Piece) {
	if len(pieces) == 0 {
		return
	}
	in, env := a.Input, a.env
	a.script.Next = func() *ast.Script {
		count := min(len(pieces), partSize)
		next := &assembler{Input: in, env: env, script: &ast.Script{File: in.File}, reported: map[source.Diagnostic]bool{}}
		next.found = &host.Found{Env: env, Pieces: pieces[:count]}
		next.readFound()
		next.leave(pieces[count:])
		return next.finish()
	}
}
