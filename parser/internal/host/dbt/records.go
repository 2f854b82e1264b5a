package dbt

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
	"github.com/bloodline-sql/bloodline/parser/internal/host/jsontext"
	"github.com/bloodline-sql/bloodline/parser/internal/host/records"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// manifest is what a project's sources may take from its last compile.
type manifest struct {
	// adapter, database and schema are those of the target at that time.
	adapter, database, schema string
	// nodes and macros have the records by their ids. byName has the nodes as ref() and source() name them.
	nodes, byName map[string]*records.Record
	macros        map[string]jsontext.Value
}

func newManifest() manifest {
	return manifest{nodes: map[string]*records.Record{}, byName: map[string]*records.Record{}}
}

func readRecords(found *host.Found, file string) manifest {
	content, _ := found.Beside(file)
	document, fault := jsontext.Parse("", new(text.Whole(content)), 0, len(content))
	if fault != nil { // its own file reports that
		return manifest{}
	}
	m := newManifest()
	for section, entries := range document.Members() {
		switch section {
		case "metadata":
			m.adapter = entries.Get("adapter_type").Scalar()
		case "macros":
			m.macros = membersOf(entries)
		case "nodes", "sources":
			for id, entry := range entries.Members() {
				m.add(id, entry)
			}
		}
	}
	return m
}

func membersOf(object jsontext.Value) map[string]jsontext.Value {
	members := map[string]jsontext.Value{}
	for key, member := range object.Members() {
		members[key] = member
	}
	return members
}

func (m *manifest) add(id string, entry jsontext.Value) {
	parts := strings.SplitN(id, ".", 3)
	if len(parts) < 3 || parts[0] == test {
		return
	}
	record := records.Of(entry)
	m.nodes[id], m.byName[parts[2]] = record, record
	if config := record.Member("config"); parts[0] == model && m.schema == "" && config.Get("schema").Scalar() == "" {
		m.schema = record.String("schema")
		if config.Get("database").Scalar() == "" {
			m.database = record.String("database")
		}
	}
}

func (p *project) recordedRelation(record *records.Record) relation {
	name := cmp.Or(record.String("alias"), record.String("identifier"), record.String("name"))
	return relation{of: p, database: record.String("database"), schema: record.String("schema"), identifier: name}
}

// recordedQuery is what the manifest has for the model, or nil if that may be out of date or has the day of compiling in it.
func (c *context) recordedQuery() macro.Output {
	record := c.manifest.nodes[c.node.id()]
	changed := func(n *node) bool { return hasChanged(c.manifest.nodes[n.id()], n.text) }
	if changed(c.node) || slices.ContainsFunc(c.inlined, changed) || c.ToldTime || tellsTime(record, c.manifest.macros) {
		return nil
	}
	for m := range c.called {
		was, recorded := c.manifest.macros["macro."+m.Package+"."+m.Name]
		isStandIn := standIns()[m.Package][m.Name] == m
		if !isStandIn && c.manifest.macros != nil && (!recorded || digest(was.Get("macro_sql").Scalar()) != digest(m.Text())) {
			return nil
		}
	}
	sql := record.String("compiledcode", "compiledsql")
	// A variable or a source may now lead to another table.
	isNew := func(r relation) bool {
		return !macro.HasHole(r.identifier) && !strings.Contains(strings.ToLower(sql), strings.ToLower(r.identifier))
	}
	if strings.TrimSpace(sql) == "" || slices.ContainsFunc(c.reads, isNew) && c.queries == nil {
		return nil
	}
	aligned := text.Align(sql, new(text.Whole(c.node.text)))
	var query macro.Output
	at := 0
	for line := range strings.Lines(aligned.S) {
		span := aligned.Span(int32(at), int32(at+len(line)))
		query, at = append(query, macro.Fragment{Text: line, Start: int(span.Start), End: int(span.End)}), at+len(line)
	}
	return query
}

// hasChanged is true unless a record, which may be nil, shows that it was made of this very text.
func hasChanged(record *records.Record, content string) bool {
	if record == nil {
		return true
	}
	if raw := record.String("rawcode", "rawsql"); raw != "" && digest(raw) == digest(content) {
		return false
	}
	sum := sha256.Sum256([]byte(strings.TrimSpace(content)))
	return record.Member("checksum").Get("checksum").Scalar() != hex.EncodeToString(sum[:])
}

// tellsTime reports whether a node, or a macro that it leads to, reads the clock.
func tellsTime(record *records.Record, macros map[string]jsontext.Value) bool {
	if readsClock().MatchString(record.String("rawcode", "rawsql")) {
		return true
	}
	seen := map[string]bool{}
	for pending := record.Member("dependson").Get("macros").Items(); len(pending) > 0; pending = pending[1:] {
		id := pending[0].Scalar()
		if seen[id] {
			continue
		}
		seen[id] = true
		if readsClock().MatchString(macros[id].Get("macro_sql").Scalar()) {
			return true
		}
		pending = append(pending, macros[id].Get("depends_on").Get("macros").Items()...)
	}
	return false
}
