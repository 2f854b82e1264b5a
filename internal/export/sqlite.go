package export

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/graph"
)

// sqliteSchema is public, and is described in docs/export.md. Only add to it.
const sqliteSchema = `
PRAGMA page_size = 16384; PRAGMA threads = 2;
PRAGMA application_id = 0x424c4458; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE tables (name TEXT PRIMARY KEY, view INTEGER NOT NULL, open INTEGER NOT NULL, comment TEXT, file TEXT, line INTEGER, owner TEXT);
CREATE TABLE columns (name TEXT NOT NULL, table_name TEXT NOT NULL, column_name TEXT NOT NULL, position INTEGER NOT NULL,
	type TEXT, comment TEXT, partition_key INTEGER NOT NULL);
CREATE TABLE edges (source TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL,
	certain INTEGER NOT NULL, source_table TEXT NOT NULL, target_table TEXT NOT NULL);
CREATE TABLE gaps (file TEXT NOT NULL, line INTEGER NOT NULL, message TEXT NOT NULL);
CREATE TABLE tags (tag TEXT NOT NULL, name TEXT NOT NULL, table_name TEXT NOT NULL, declared INTEGER NOT NULL, certain INTEGER NOT NULL);
CREATE TABLE ttl (name TEXT NOT NULL, table_name TEXT NOT NULL, status TEXT NOT NULL, lookback_days INTEGER, ttl_days INTEGER,
	pinned TEXT, keep_latest INTEGER NOT NULL, file TEXT, line INTEGER, complete INTEGER NOT NULL);`

const sqliteIndexes = `
CREATE INDEX edges_by_source ON edges (source);
CREATE INDEX edges_by_target ON edges (target);
CREATE INDEX columns_by_table ON columns (table_name);`

// SQLite adds the tables, columns, edges and gaps to an export.
func (e *Exporter) SQLite(d *Database, ownerOf func(table string) string) {
	for t := range e.tables {
		var comment, file string
		var line int
		if t.Declared != nil {
			comment, file, line = t.Declared.Comment, t.Declared.File, t.Declared.Line
		}
		d.add("tables", t.Name, t.IsView(), t.Open(), orNull(comment), orNull(file), orNull(line), orNull(ownerOf(t.Name)))
		for i, c := range columnsOf(t) {
			d.add("columns", graph.Node{Table: t.Name, Column: c.Name}.String(), t.Name, c.Name, i+1, orNull(c.Type), orNull(c.Comment), c.Partition)
		}
	}
	for found := range e.edges(e.Level) {
		d.add("edges", found.from.String(), found.to.String(), found.kind.String(), found.file, found.line, !found.uncertain, found.from.Table, found.to.Table)
	}
	for _, gap := range e.Gaps {
		d.add("gaps", gap.File, gap.Line, gap.Message)
	}
	d.Fail(e.Graph.Err())
}

// TagRow is a row of the table tags.
type TagRow struct {
	Tag, Name, Table  string
	Declared, Certain bool
}

// AddTag adds a tagged name.
func (d *Database) AddTag(r TagRow) { d.add("tags", r.Tag, r.Name, r.Table, r.Declared, r.Certain) }

// AdviceRow is a row of the table ttl, for a table or a column.
type AdviceRow struct {
	Name, Table, Status   string
	LookbackDays, TTLDays *int
	Pinned                []string
	KeepLatest, Complete  bool
	File                  string
	Line                  int
}

// AddAdvice adds a verdict.
func (d *Database) AddAdvice(r AdviceRow) {
	d.add("ttl", r.Name, r.Table, r.Status, number(r.LookbackDays), number(r.TTLDays), orNull(strings.Join(r.Pinned, " ")), r.KeepLatest, orNull(r.File), orNull(r.Line), r.Complete)
}
