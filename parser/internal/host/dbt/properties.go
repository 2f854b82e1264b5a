package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
)

func (p *project) seedTable(n *node) []string {
	table, err := csvfile.Parse(n.file, []byte(n.template))
	if err != nil {
		p.fault(n.file, err.Error())
		return nil
	}
	columns := make([]string, len(table.Header))
	for i, name := range table.Header {
		columns[i] = p.quoting().Name(name) + " varchar(256)"
	}
	return []string{"CREATE TABLE " + n.relation(p.quoting()) + " (" + strings.Join(columns, ", ") + ")"}
}

// described lists the columns that have a description or tags, with those as their comments.
func described(n *node) (columns []ast.ColumnDef, tagged bool) {
	for _, column := range items(n.properties.Get("columns")) {
		comment := strings.Join(strings.Fields(column.Get("description").Str()), " ")
		if strings.Contains(comment, "{{") { // a doc() block
			comment = ""
		}
		if tags := tagsOf(column); tags != nil {
			comment, tagged = strings.TrimSpace(comment+" @tag("+strings.Join(tags, ", ")+")"), true
		}
		if comment != "" {
			columns = append(columns, ast.ColumnDef{Name: ast.Ident{Name: strings.ToLower(column.Get("name").Str())}, Comment: comment})
		}
	}
	return columns, tagged
}

// comments gives the statements that put those on the tables. A source with tags is declared for their sake, unless it has DDL.
func (p *project) comments() (statements []ast.Statement) {
	nodes := slices.Clone(p.nodes)
	for _, name := range slices.Sorted(maps.Keys(p.sources)) {
		nodes = append(nodes, p.sources[name])
	}
	for _, n := range nodes {
		columns, tagged := described(n)
		if columns == nil || n.disabled || n.isEphemeral() {
			continue
		}
		name := n.tableName()
		header := ast.Header{Tables: []ast.TableName{name}}
		if n.kind == "" && tagged {
			statements = append(statements, &ast.CreateTable{Header: header, Name: name, Columns: columns, Open: true, Restated: true, IfNotExists: true})
		}
		alter := &ast.AlterTable{Header: header, Name: name}
		for _, column := range columns {
			alter.Changes = append(alter.Changes, ast.ColumnChange{Kind: ast.ModifyColumn, Old: column.Name.Name, Column: column})
		}
		statements = append(statements, alter)
	}
	return statements
}

// tagsOf gives a column's tags, and those under meta: its tags, and pii if that is true.
func tagsOf(column *value) (tags []string) {
	for _, layer := range []*value{column, column.Get("config")} {
		meta := layer.Get("meta")
		tags = slices.Concat(tags, texts(layer.Get("tags")), texts(meta.Get("tags")))
		if flag := cmp.Or(meta.Get("pii"), meta.Get("contains_pii")); flag.Is(pyeval.Bool) && flag.Int == 1 {
			tags = append(tags, "pii")
		}
	}
	return tags
}

// consumers gives the exposures, each of which reads the whole of what it depends on.
func (p *project) consumers() (statements []ast.Statement) {
	for _, exposure := range p.exposures {
		owner := exposure.Get("owner")
		consumer := &ast.Consume{Name: exposure.Get("name").Str(), Owner: cmp.Or(owner.Get("name"), owner.Get("email")).Str()}
		for _, read := range texts(exposure.Get("depends_on")) {
			if strings.HasPrefix(read, "ref(") || strings.HasPrefix(read, "source(") {
				name := strings.NewReplacer("`", "", `"`, "").Replace(p.newContext(nil).first("{{ " + read + " }}"))
				consumer.Reads = append(consumer.Reads, ast.ConsumedName{Parts: strings.Split(strings.ToLower(name), ".")})
			}
		}
		statements = append(statements, consumer)
	}
	return statements
}
