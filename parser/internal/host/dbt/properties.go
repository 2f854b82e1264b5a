package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
)

var topKey = dialect.NewPattern(`^\w+:(?:\s|$)`)

// withoutUnitTests blanks that section of a file. It has no bearing on lineage, and its rows are often YAML that only Python's reader takes.
func withoutUnitTests(content string) string {
	if !strings.Contains(content, "unit_tests:") {
		return content
	}
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(content) {
		if topKey().MatchString(line) {
			inside = strings.HasPrefix(line, "unit_tests:")
		}
		if inside {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// loadProperties reads the YAML files, the root's first.
func (p *project) loadProperties() {
	named := map[string][]*node{}
	for _, n := range p.nodes {
		named[n.name] = append(named[n.name], n)
	}
	for _, k := range p.packages {
		for _, file := range slices.Compact(slices.Sorted(slices.Values(k.documents))) {
			p.addProperties(k, file, named)
		}
	}
}

// addProperties reads a YAML file of a package. named has the nodes of all packages, by the names of their files.
func (p *project) addProperties(k *pkg, file string, named map[string][]*node) {
	document := p.yaml(file, withoutUnitTests(p.read(file)))
	_, inner, _ := strings.Cut(strings.TrimPrefix(file, k.folder+"/"), "/")
	own := func(name string) []*node {
		return only(named[name], func(n *node) bool { return n.pkg == k && !n.isQuery() })
	}
	p.exposures = append(p.exposures, listAt(document, "exposures")...)
	for _, group := range listAt(document, "groups") {
		p.groups[textAt(group, "name")] = group
	}
	for _, entry := range listAt(document, "sources") {
		p.addSource(k, inner, entry)
	}
	for _, entry := range slices.Concat(listAt(document, "analyses"), listAt(document, "data_tests")) {
		for _, n := range only(named[textAt(entry, "name")], func(n *node) bool { return n.pkg == k && n.isQuery() }) {
			n.describe(entry)
		}
	}
	for _, entry := range slices.Concat(listAt(document, "models"), listAt(document, "seeds"), listAt(document, "snapshots")) {
		name := textAt(entry, "name")
		if read := textAt(entry, "relation"); read != "" && len(own(name)) == 0 { // a snapshot that has no file
			n := &node{kind: snapshot, name: name, pkg: k, path: inner, section: "snapshots"}
			n.template, n.fault = macro.Parse("SELECT * FROM {{ " + read + " }}")
			p.nodes, named[name] = append(p.nodes, n), append(named[name], n)
		}
		if versions := listAt(entry, "versions"); len(versions) > 0 {
			addVersions(entry, versions, own)
			continue
		}
		described := own(name)
		if len(described) == 0 { // it may be another package's
			described = only(named[name], func(n *node) bool { return !n.isQuery() })
		}
		for _, n := range described {
			n.describe(entry)
		}
	}
}

func only[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// addSource adds the tables of a source, unless it only amends that of a package at hand.
func (p *project) addSource(k *pkg, file string, entry value) {
	name := textAt(entry, "name")
	if amended := p.packageNamed(textAt(entry, "overrides")); amended != nil && amended != k {
		amended.overrides[name] = entry
		return
	}
	amendments := map[string]value{}
	for _, table := range listAt(k.overrides[name], "tables") {
		amendments[textAt(table, "name")] = table
	}
	source := overlaid(entry, k.overrides[name])
	for _, table := range listAt(entry, "tables") {
		n := &node{kind: sourceTable, name: textAt(table, "name"), pkg: k, path: file, section: "sources", source: source}
		n.describe(source)
		n.describe(overlaid(table, amendments[n.name]))
		key := name + "." + n.name
		p.bySource[key], p.sources = append(p.bySource[key], n), append(p.sources, n)
	}
}

// overlaid gives the keys of one entry, replaced by those of another, which may be nil.
func overlaid(under, over value) *macro.Dict {
	first, _ := under.(*macro.Dict)
	second, _ := over.(*macro.Dict)
	return (&macro.Dict{}).Update(first).Update(second)
}

// describe gives a node an entry's settings, some of which may stand outside its config.
func (n *node) describe(entry value) {
	outside := &macro.Dict{}
	for _, key := range []string{"meta", "tags", "group"} {
		if v := macro.Get(entry, key); v != nil {
			outside.Set(say(key), v)
		}
	}
	n.properties, n.declared = entry, n.declared.withAll(outside).withAll(macro.Get(entry, "config"))
}

// described lists the columns that have a description or tags, with those as their comments.
func (c *context) described() (columns []ast.ColumnDef, tagged bool) {
	for _, column := range listAt(c.node.properties, "columns") {
		comment := strings.Join(strings.Fields(c.known(macro.Get(column, "description"))), " ")
		if tags := tagsOf(column); tags != nil {
			comment, tagged = strings.TrimSpace(comment+" @tag("+strings.Join(tags, ", ")+")"), true
		}
		if name := strings.ToLower(strings.Trim(textAt(column, "name"), "`\"")); comment != "" && name != "" {
			columns = append(columns, ast.ColumnDef{Name: ast.Ident{Name: name}, Comment: comment})
		}
	}
	return columns, tagged
}

// tagsOf gives a column's tags, and those under meta: its tags, and pii if that is true.
func tagsOf(column value) (tags []string) {
	for _, layer := range []value{column, macro.Get(column, "config")} {
		meta := macro.Get(layer, "meta")
		tags = slices.Concat(tags, texts(macro.Get(layer, "tags")), texts(macro.Get(meta, "tags")))
		if macro.Or(macro.Get(meta, "pii"), macro.Get(meta, "contains_pii")) == macro.Bool(true) {
			tags = append(tags, "pii")
		}
	}
	return tags
}

// ownerIn reads a name, or an entry with a name or an address.
func ownerIn(owner value) string {
	if _, isEntry := owner.(*macro.Dict); isEntry {
		return cmp.Or(textAt(owner, "name"), cmp.Or(texts(macro.Get(owner, "email"))...))
	}
	return cmp.Or(texts(owner)...)
}

// owner is the one in a node's meta, or else that of its group.
func (c *context) owner() string {
	group := c.known(c.node.settings.get("group"))
	return cmp.Or(c.known(say(ownerIn(c.node.settings.meta().Get("owner")))), ownerIn(macro.Get(c.groups[group], "owner")), group)
}

// annotations gives the statements that put comments and owners on tables. A source with tags is declared for their sake, unless it has DDL.
func (p *project) annotations() (statements []ast.Statement) {
	for _, n := range slices.Concat(p.nodes, p.sources) {
		if n.disabled || n.isEphemeral() || n.isQuery() || p.dialect == "" && n.kind != sourceTable {
			continue
		}
		c := p.newContext(n)
		columns, tagged := c.described()
		parsed := catalog.ParseName(n.key())
		name := ast.TableName{Catalog: parsed.Catalog, Database: parsed.Database, Name: parsed.Table}
		header := ast.Header{Tables: []ast.TableName{name}}
		if n.kind == sourceTable && tagged {
			statements = append(statements, &ast.CreateTable{Header: header, Name: name, Columns: columns, Open: true, Restated: true, IfNotExists: true})
		}
		alter := &ast.AlterTable{Header: header, Name: name, Owner: c.owner()}
		for _, column := range columns {
			alter.Changes = append(alter.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: column.Name.Name, Column: column, KeepsNotNull: true})
		}
		if columns != nil || alter.Owner != "" {
			statements = append(statements, alter)
		}
	}
	return statements
}

// consumers gives the exposures, each of which reads the whole of what it depends on.
func (p *project) consumers() (statements []ast.Statement) {
	for _, exposure := range p.exposures {
		c := p.newContext(nil)
		c.executing = true
		if c.expanded(macro.Get(exposure, "config", "enabled")) == macro.Bool(false) {
			continue
		}
		consumer := &ast.Consume{Name: textAt(exposure, "name"), Owner: ownerIn(macro.Get(exposure, "owner"))}
		for _, read := range texts(macro.Get(exposure, "depends_on")) {
			c.expanded(say("{{ " + read + " }}"))
		}
		_, _ = c.inline(map[*node]bool{}) // an ephemeral model stands for the tables that it reads
		for _, read := range c.reads {
			consumer.Reads = append(consumer.Reads, ast.ConsumedName{Parts: strings.Split(read.key(), ".")})
		}
		statements = append(statements, consumer)
	}
	return statements
}
