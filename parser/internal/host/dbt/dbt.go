// Package dbt reads a dbt project, as `dbt compile` would, but with no connection.
//
// dbt_project.yml renders each model and "runs" its file with the result, so that positions point into the
// model as it was written. A manifest does the same, for the models that the sources cannot tell.
package dbt

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/dbtproject"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/template/vars"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func notCompiled(severity source.Severity, message string) source.Diagnostic {
	return source.Diagnostic{
		Severity: severity, Code: "dbt-not-compiled", Message: message + "; run `dbt compile`, and then scan again",
	}
}

// IsManifest tells a manifest from dbt's catalog, and from any other document.
func IsManifest(document *records.Record) bool {
	for _, node := range document.Member("nodes").Members() {
		return !node.Get("metadata").Exists()
	}
	return strings.Contains(document.Member("metadata").Get("dbt_schema_version").Scalar(), "manifest")
}

// dialectOf gives the dialect of an adapter, or "" if it is not known.
func dialectOf(adapter string) ast.Dialect {
	return dialect.Detect(func(spec *dialect.Spec) bool { return slices.Contains(spec.Clients.DbtAdapters, adapter) }).NameOrNone()
}

// ReadManifest adds the models, snapshots, analyses and tests that have files of SQL.
func ReadManifest(found *host.Found, manifest *records.Record) {
	metadata := records.Of(manifest.Member("metadata"))
	engine, project := dialectOf(metadata.String("adaptertype")), metadata.String("projectname")
	var uncompiled []string
	_, hasSources := found.Beside("../" + dbtproject.FileName)
	for id, value := range manifest.Member("nodes").Members() {
		node := records.Of(value)
		kind, _, _ := strings.Cut(id, ".")
		kind = cmp.Or(node.String("resourcetype"), kind)
		file := strings.ReplaceAll(node.String("originalfilepath"), `\`, "/")
		if kind != "model" && kind != "snapshot" && (!host.HasSQLExtension(file) || kind == "operation") {
			continue
		}
		query, config := node.Text("compiledcode", "compiledsql"), node.Member("config")
		materialized := config.Get("materialized").Scalar()
		compiled := &ast.Compiled{}
		isOwn := cmp.Or(node.String("packagename"), project) == project
		switch {
		case hasSources && isOwn && (node.String("language") == "python" || strings.TrimSpace(query.S) == ""):
			continue
		case node.String("language") == "python":
			found.Faults = append(found.Faults, source.Diagnostic{
				Severity: source.Warning, Code: source.CodeDynamicSQL, Span: node.Span, Message: id + " is written in Python, so what it reads is not known",
			})
			continue
		case materialized == "ephemeral": // it is part of each model that reads it
		case strings.TrimSpace(query.S) == "":
			uncompiled = append(uncompiled, id)
			continue
		case kind == "model" || kind == "snapshot":
			compiled.Head, compiled.Tail = recordedNode(kind, node).around(dialect.Of(engine).Quoting)
			fallthrough
		default:
			compiled.Query = query.S
		}
		if raw := node.String("rawcode", "rawsql"); raw != "" && kind != "snapshot" { // of a snapshot, dbt keeps only the block's inside
			compiled.Digest = digest(raw)
		}
		if project != "" && !isOwn {
			file = path.Join("dbt_packages", node.String("packagename"), file)
		}
		query = thawed(found, query, node.String("rawcode", "rawsql"))
		if run := (ast.Invocation{Path: file, Exact: true, Dialect: engine, Compiled: compiled}); !host.HasSQLExtension(file) || !found.Hand(run) {
			found.Pieces = append(found.Pieces, piece(run, query))
		}
	}
	if n := len(uncompiled); n > 0 {
		found.Faults = append(found.Faults, notCompiled(source.Error, fmt.Sprintf("the manifest lacks the compiled SQL of %d of its nodes, such as %s", n, uncompiled[0])))
	}
}

// recordedNode gives what a manifest says of a node's table.
func recordedNode(kind string, record *records.Record) *node {
	config := record.Member("config")
	n := &node{kind: kind, schema: record.String("schema"), alias: cmp.Or(record.String("alias"), record.String("name"))}
	n.materialized = config.Get("materialized").Scalar()
	for _, column := range append(config.Get("partition_by").Items(), config.Get("partition_by")) {
		n.partitions = append(n.partitions, column.Text().S)
	}
	return n
}

var (
	tellsTime  = dialect.NewPattern(`run_started_at|modules\.datetime`)
	frozenDate = dialect.NewPattern(`\b20\d\d-?[01]\d-?[0-3]\d\b`)
)

// thawed makes unknown the dates that dbt has worked out from the time at which it compiled a model.
func thawed(found *host.Found, compiled text.Text, raw string) text.Text {
	if !tellsTime().MatchString(raw) {
		return compiled
	}
	for _, date := range frozenDate().FindAllString(compiled.S, -1) {
		if !strings.Contains(raw, date) {
			compiled = compiled.Replace(date, text.Text{S: found.Env.Unknown("run_started_at")}, -1)
		}
	}
	return compiled
}

func digest(template string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(template), " ")))
	return hex.EncodeToString(sum[:8])
}

// ReadModel adds what a file has been rendered to. all are the runs of the file.
func ReadModel(found *host.Found, file text.Text, run ast.Invocation, all []ast.Invocation) {
	compiled := run.Compiled
	switch isFromSource := func(other ast.Invocation) bool { return other.Compiled != nil && other.Compiled.FromSource }; {
	case compiled.FromSource:
		connection := &host.Connection{Dialect: run.Dialect}
		for _, parts := range compiled.Statements {
			found.Pieces = append(found.Pieces, rendered(text.Align(found.Env.Join(parts), &file), connection))
		}
		if compiled.Fault != "" {
			found.Fault(source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Message: compiled.Fault})
		}
	case slices.ContainsFunc(all, isFromSource):
	default:
		if compiled.Digest != "" && compiled.Digest != digest(file.S) {
			found.Fault(notCompiled(source.Warning, "this model has changed since dbt compiled it, and is analysed as it was then"))
		}
		found.Pieces = append(found.Pieces, piece(run, thawed(found, text.Align(compiled.Query, &file), file.S)))
	}
}

func piece(run ast.Invocation, query text.Text) *host.Piece {
	head, tail := text.At(run.Compiled.Head, query.Span(0, 0)), text.At(run.Compiled.Tail, query.Whole())
	return rendered(text.Join(head, query, tail), &host.Connection{Dialect: run.Dialect})
}

func rendered(sql text.Text, c *host.Connection) *host.Piece {
	return &host.Piece{Text: sql, Connection: c, Rendered: !vars.HasMark(sql.S)}
}
