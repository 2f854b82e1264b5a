// Package dbt reads a dbt project through the compiled SQL in its manifest.
//
// The manifest "runs" each model's file, so that positions point into the model
// as it was written. A model whose file is not at hand is read where the manifest has it.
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
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

func notCompiled(severity source.Severity, message string) source.Diagnostic {
	return source.Diagnostic{
		Severity: severity, Code: "dbt-not-compiled", Message: message + "; run `dbt compile`, and then scan again",
	}
}

// ReadProject checks that a dbt_project.yml has its manifest.
func ReadProject(found *host.Found, file text.Text) {
	manifest := path.Join(dbtproject.Parse(file.S).Target, dbtproject.Manifest)
	if !found.Hand(ast.Invocation{Path: manifest, Exact: true}) {
		found.Faults = append(found.Faults, notCompiled(source.Error, "this dbt project has no "+manifest+", so the tables that its models write are not known"))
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
		switch {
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
			compiled.Head = head(dialect.Of(engine).Quoting, node, config, materialized)
			fallthrough
		default:
			compiled.Query = query.S
		}
		if raw := node.String("rawcode", "rawsql"); raw != "" && kind != "snapshot" { // of a snapshot, dbt keeps only the block's inside
			compiled.Digest = digest(raw)
		}
		if pkg := node.String("packagename"); project != "" && pkg != "" && pkg != project {
			file = path.Join("dbt_packages", pkg, file)
		}
		if run := (ast.Invocation{Path: file, Exact: true, Dialect: engine, Compiled: compiled}); !host.HasSQLExtension(file) || !found.Hand(run) {
			found.Pieces = append(found.Pieces, piece(run, query))
		}
	}
	if n := len(uncompiled); n > 0 {
		found.Faults = append(found.Faults, notCompiled(source.Error, fmt.Sprintf("the manifest lacks the compiled SQL of %d of its nodes, such as %s", n, uncompiled[0])))
	}
}

// head gives the words with which dbt would make a table or a view of a node's query.
func head(quoting dialect.Quoting, node *records.Record, config jsontext.Value, materialized string) string {
	quote := quoting.Name
	name := quote(cmp.Or(node.String("alias"), node.String("name")))
	if schema := node.String("schema"); schema != "" {
		name = quote(schema) + "." + name
	}
	if materialized == "view" || materialized == "" {
		return "CREATE VIEW " + name + " AS "
	}
	var partitions []string
	for _, column := range append(config.Get("partition_by").Items(), config.Get("partition_by")) {
		if name := column.Text().S; name != "" && !strings.Contains(name, "(") {
			partitions = append(partitions, quote(name))
		}
	}
	if partitions != nil {
		name += " PARTITIONED BY (" + strings.Join(partitions, ", ") + ")"
	}
	return "CREATE TABLE " + name + " AS "
}

func digest(template string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(template), " ")))
	return hex.EncodeToString(sum[:8])
}

// ReadModel adds what dbt has compiled a file to.
func ReadModel(found *host.Found, file text.Text, run ast.Invocation) {
	if was := run.Compiled.Digest; was != "" && was != digest(file.S) {
		found.Faults = append(found.Faults, notCompiled(source.Warning, "this model has changed since dbt compiled it, and is analysed as it was then"))
	}
	found.Pieces = append(found.Pieces, piece(run, text.Align(run.Compiled.Query, &file)))
}

func piece(run ast.Invocation, query text.Text) *host.Piece {
	return &host.Piece{
		Text: text.Join(text.At(run.Compiled.Head, query.Span(0, 0)), query), Connection: &host.Connection{Dialect: run.Dialect}, Rendered: true,
	}
}
