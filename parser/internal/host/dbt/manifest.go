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
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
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

// manifestReader adds the nodes of a manifest that the project's sources do not have.
type manifestReader struct {
	found *host.Found
	// project gives names their dialect, and name is the root's.
	project *project
	name    string
	macros  map[string]jsontext.Value
	// atHand tells whether each folder of sources is there.
	atHand     map[string]bool
	uncompiled []string
	// clocks are the CTEs of the ephemeral models that read the clock.
	clocks []string
}

// ReadManifest adds the models, snapshots, analyses and tests that have files of SQL.
func ReadManifest(found *host.Found, document *records.Record) {
	metadata := records.Of(document.Member("metadata"))
	r := &manifestReader{
		found:   found,
		project: &project{target: target{dialect: dialectOf(metadata.String("adaptertype"))}},
		name:    metadata.String("projectname"),
		macros:  membersOf(document.Member("macros")),
		atHand:  map[string]bool{},
	}
	if config, ok := found.Beside("../" + dbtproject.FileName); ok && r.name == "" {
		written, _ := macro.ReadYAML(config) // its own file reports a fault
		r.name = textAt(written, "name")
	}
	recorded := newManifest()
	var ids []string
	for id, entry := range document.Member("nodes").Members() {
		recorded.add(id, entry)
		ids = append(ids, id)
		if recorded.nodes[id] == nil { // a test
			recorded.nodes[id] = records.Of(entry)
		}
	}
	for _, id := range ids {
		record := recorded.nodes[id]
		if record.Member("config").Get("materialized").Scalar() == "ephemeral" && tellsTime(record, r.macros) {
			r.clocks = append(r.clocks, "__cte__"+record.String("name"))
		}
	}
	for _, id := range ids {
		r.add(id, recorded.nodes[id])
	}
	if n := len(r.uncompiled); n > 0 {
		found.Faults = append(found.Faults, notCompiled(source.Error, fmt.Sprintf("the manifest lacks the compiled SQL of %d of its nodes, such as %s", n, r.uncompiled[0])))
	}
}

// hasSources reports whether dbt_project.yml reads the folder of a file. A model that is gone from there is gone.
func (r *manifestReader) hasSources(owner, file string) bool {
	folder, _, _ := strings.Cut(file, "/")
	if _, asked := r.atHand[owner+"/"+folder]; !asked {
		_, isProject := r.found.Beside("../" + dbtproject.FileName)
		places := []string{folder}
		if owner != "" {
			places = []string{path.Join("dbt_packages", owner, folder), path.Join("dbt_modules", owner, folder)}
		}
		r.atHand[owner+"/"+folder] = isProject && slices.ContainsFunc(places, func(place string) bool {
			list, _ := r.found.Beside("../" + place + "/")
			return list != ""
		})
	}
	return r.atHand[owner+"/"+folder]
}

func (r *manifestReader) add(id string, record *records.Record) {
	kind, _, _ := strings.Cut(id, ".")
	kind = cmp.Or(record.String("resourcetype"), kind)
	file, owner := strings.ReplaceAll(record.String("originalfilepath"), `\`, "/"), record.String("packagename")
	if owner == r.name || r.name == "" {
		owner = ""
	}
	makesTable := kind == model || kind == snapshot
	if !makesTable && (!host.HasSQLExtension(file) || kind == "operation") || r.hasSources(owner, file) {
		return
	}
	query, raw := record.Text("compiledcode", "compiledsql"), record.String("rawcode", "rawsql")
	inlinesClock := slices.ContainsFunc(r.clocks, func(cte string) bool { return strings.Contains(query.S, cte) })
	compiled := &ast.Compiled{TellsTime: inlinesClock || tellsTime(record, r.macros)}
	switch {
	case record.String("language") == "python":
		r.found.Faults = append(r.found.Faults, source.Diagnostic{
			Severity: source.Warning, Code: source.CodeDynamicSQL, Span: record.Span, Message: id + " is written in Python, so what it reads is not known",
		})
		return
	case record.Member("config").Get("materialized").Scalar() == "ephemeral": // it is part of each model that reads it
	case strings.TrimSpace(query.S) == "":
		r.uncompiled = append(r.uncompiled, id)
		return
	case makesTable:
		compiled.Head, compiled.Tail = r.node(kind, record).around(r.project.quoting())
		fallthrough
	default:
		compiled.Query = query.S
	}
	if raw != "" && kind != snapshot { // of a snapshot, dbt keeps only the block's inside
		compiled.Digest = digest(raw)
	}
	if owner != "" {
		file = path.Join("dbt_packages", owner, file)
	}
	run := ast.Invocation{Path: file, Exact: true, Dialect: r.project.dialect, Compiled: compiled}
	if !host.HasSQLExtension(file) || !r.found.Hand(run) {
		r.found.Pieces = append(r.found.Pieces, piece(run, thawed(r.found, compiled, query, raw)))
	}
}

// node gives what a manifest says of a node's table.
func (r *manifestReader) node(kind string, record *records.Record) *node {
	config := record.Member("config")
	n := &node{kind: kind, relation: r.project.recordedRelation(record), materialized: config.Get("materialized").Scalar()}
	layer := &macro.Dict{}
	for _, key := range []string{"partition_by", "unique_key", "updated_at", "hard_deletes"} {
		if list := scalars(config.Get(key)); list != nil {
			layer.Set(say(key), macro.Strings(list...))
			if len(list) == 1 {
				layer.Set(say(key), say(list[0]))
			}
		}
	}
	names := &macro.Dict{}
	for key, name := range config.Get("snapshot_meta_column_names").Members() {
		names.Set(say(key), say(name.Scalar()))
	}
	layer.Set(say("snapshot_meta_column_names"), names)
	n.settings = settings{layer}
	if dialect.Of(r.project.dialect).Family == dialect.Default.Family {
		n.partitions = texts(layer.Get("partition_by"))
	}
	return n
}

// scalars gives the strings of a list, or one string.
func scalars(v jsontext.Value) (list []string) {
	for _, item := range append(v.Items(), v) {
		if s := item.Text().S; s != "" {
			list = append(list, s)
		}
	}
	return list
}

var (
	readsClock = dialect.NewPattern(`run_started_at|modules\.datetime`)
	frozenDate = dialect.NewPattern(`\b20\d\d[-/]?[01]\d(?:[-/]?[0-3]\d)?(?:\b|T)`)
)

// thawed makes unknown the dates that dbt has worked out from the time at which it compiled a model.
func thawed(found *host.Found, compiled *ast.Compiled, query text.Text, raw string) text.Text {
	if !compiled.TellsTime {
		return query
	}
	dates := frozenDate().FindAllString(query.S, -1)
	slices.SortFunc(dates, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, date := range slices.Compact(dates) {
		if !strings.Contains(raw, date) {
			query = query.Replace(date, text.Text{S: found.Env.Unknown("run_started_at")}, -1)
		}
	}
	return query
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
		addCompiled(found, &file, run)
	case slices.ContainsFunc(all, isFromSource):
	default:
		if compiled.Digest != "" && compiled.Digest != digest(file.S) {
			found.Fault(notCompiled(source.Warning, "this model has changed since dbt compiled it, and is analysed as it was then"))
		}
		found.Pieces = append(found.Pieces, piece(run, thawed(found, compiled, text.Align(compiled.Query, &file), file.S)))
	}
}

func piece(run ast.Invocation, query text.Text) *host.Piece {
	head, tail := text.At(run.Compiled.Head, query.Span(0, 0)), text.At(run.Compiled.Tail, query.Whole())
	return rendered(text.Join(head, query, tail), &host.Connection{Dialect: run.Dialect})
}

func rendered(sql text.Text, c *host.Connection) *host.Piece {
	return &host.Piece{Text: sql, Connection: c, Rendered: !vars.HasMark(sql.S)}
}
