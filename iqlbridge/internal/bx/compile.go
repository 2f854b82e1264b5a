package bx

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlpart"
)

// compiler writes the script for one database.
type compiler struct {
	*Program
	engine
	out strings.Builder
}

// Compile returns a script for "sqlite" or "postgres" that creates the missing
// sources, creates and fills the views, and installs their triggers.
func (p *Program) Compile(engineName string) (string, error) {
	e, ok := map[string]engine{"sqlite": sqlite{}, "postgres": postgres{}}[engineName]
	if !ok {
		return "", fmt.Errorf("cannot compile for the engine %q; choose sqlite or postgres", engineName)
	}
	return (&compiler{Program: p, engine: e}).script(p.Tables, p.Views, nil), nil
}

// script can be run again: it takes its triggers off before it refills anything.
func (c *compiler) script(tables []*Table, views []*View, links *connector) string {
	c.section("Compiled by Bloodline. Running it again refills the views from their sources.", c.begin())
	for _, table := range topological(tables, c.parents) {
		c.section("", c.prepare(table.Definition.Name), []string{c.createTable(table)})
	}
	compiled := each(views, func(view *View) *viewCompiler { return newViewCompiler(c, view) })
	watches := slices.Concat(each(compiled, (*viewCompiler).watches)...)
	if links != nil {
		watches = append(watches, links.watches()...)
	}
	c.section("The triggers of an earlier run.", each(watches, c.uninstall)...)
	if links != nil {
		links.connect()
	}
	for _, v := range compiled {
		c.section("The view "+v.Name()+".", v.indexes(), v.fill(), v.procedures())
	}
	c.section("The triggers, in both directions.", each(watches, c.install)...)
	c.section("", []string{"COMMIT"})
	return c.out.String()[1:]
}

func (c *compiler) section(comment string, statements ...[]string) {
	c.out.WriteString("\n")
	if comment != "" {
		c.out.WriteString("-- " + strings.Join(strings.Fields(comment), " ") + "\n")
	}
	for _, statement := range slices.Concat(statements...) {
		c.out.WriteString(statement + ";\n")
	}
}

func (c *compiler) name(table *Table) string { return c.table(table.Definition.Name) }

// lock is one name for the whole file, so that two writers cannot each hold a part of what both need.
func (c *compiler) lock() string { return "bx:" + c.Views[0].Name() }

func quotedColumn(column *Column) string { return sqlpart.Quote(column.Name) }

func columnList(columns []*Column) string { return joined(columns, ", ", quotedColumn) }

// text returns SQL of the file as the engine needs it: quoted names in double quotes, and edits made.
func (c *compiler) text(span source.Span, edits ...sqlpart.Edit) string {
	first := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].Start >= span.Start })
	for _, t := range c.tokens[first:] {
		if t.End > span.End {
			break
		}
		if t.kind == quotedName {
			edits = append(slices.Clip(edits), sqlpart.Edit{Span: t.Span, Text: sqlpart.Quote(t.text)})
		}
	}
	return sqlpart.Apply(c.clean[span.Start:span.End], span.Start, edits)
}

// declaredType is a column's type, in the engine's words.
func (c *compiler) declaredType(column *Column) string {
	tokens := column.typeTokens
	if len(tokens) == 0 {
		return c.typeName("")
	}
	if hasWord(tokens, "precision") {
		return "DOUBLE PRECISION"
	}
	return c.typeName(tokens[0].text) + strings.ToUpper(c.text(source.Span{Start: tokens[0].End, End: tokens[len(tokens)-1].End}))
}

// valueType is the type of a column's values, which for SERIAL is not its declared one.
func (c *compiler) valueType(column *Column) string {
	return strings.NewReplacer("SERIAL", "INT").Replace(c.declaredType(column))
}

// createTable keeps the file's defaults and constraints.
func (c *compiler) createTable(table *Table) string {
	var elements []string
	for _, column := range table.Columns {
		element := quotedColumn(column) + " " + c.declaredType(column)
		if table.View != nil && slices.Contains(table.Key, column) && !column.definition.NotNull {
			element += " NOT NULL"
		}
		elements = append(elements, strings.TrimSpace(element+" "+c.constraint(column.options)))
	}
	for _, tokens := range table.constraints {
		if text := c.constraint(tokens); text != "" {
			elements = append(elements, text)
		}
	}
	return "CREATE TABLE IF NOT EXISTS " + c.name(table) + " (\n  " + strings.Join(elements, ",\n  ") + "\n)"
}

// constraint leaves out what only Hive understands, and points a foreign key at the engine's name for its table.
func (c *compiler) constraint(tokens []token) string {
	if len(tokens) == 0 {
		return ""
	}
	var edits []sqlpart.Edit
	depth := 0
	for i, t := range tokens {
		switch rest := tokens[i+1:]; {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth > 0:
		case t.is("comment") && len(rest) > 0:
			edits = append(edits, sqlpart.Edit{Span: t.Cover(rest[0].Span)})
		case hasWord(tokens[i:i+1], "disable", "enable", "novalidate", "validate", "rely", "norely"):
			edits = append(edits, sqlpart.Edit{Span: t.Span})
		case t.is("references"):
			if span, table := c.referenced(rest); table != nil {
				edits = append(edits, sqlpart.Edit{Span: span, Text: c.name(table)})
			}
		}
	}
	return strings.TrimSpace(c.text(spanOf(tokens), edits...))
}

// referenced reads the name after REFERENCES. The table is nil if the file does not declare it.
func (p *Program) referenced(tokens []token) (source.Span, *Table) {
	switch {
	case len(tokens) == 0:
		return source.Span{}, nil
	case len(tokens) > 2 && tokens[1].is("."):
		return spanOf(tokens[:3]), p.byName[tokens[0].text+"."+tokens[2].text]
	}
	return tokens[0].Span, p.byName[tokens[0].text]
}

// refill empties a table that an earlier run filled, as its marker shows, and
// fills it. Rows that came from anywhere else stop the script instead of being lost.
func (c *compiler) refill(table *Table, marker, query string) []string {
	name := c.name(table)
	return slices.Concat(
		[]string{"DELETE FROM " + name + " WHERE " + c.exists(marker)},
		c.insist("EXISTS (SELECT 1 FROM "+name+")", table.Name()+" already holds rows of its own; move them away or rename the view"),
		[]string{"INSERT INTO " + name + " (" + columnList(table.Columns) + ")\n" + query},
	)
}
