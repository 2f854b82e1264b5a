package dbt

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bloodline-sql/bloodline/internal/base/csvfile"
	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host"
	"github.com/bloodline-sql/bloodline/parser/internal/host/dbt/macro"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// ReadProject renders the project of a dbt_project.yml. It returns the statements that need no parsing.
func ReadProject(found *host.Found, file text.Text, user Settings) *ast.Unit {
	p := loadProject(found, file.S, user)
	p.settle()
	if p.adapter == "" {
		p.guessAdapter()
		p.settle()
	}
	byFile := map[string]*ast.Compiled{}
	var files []string
	for _, n := range p.nodes {
		if byFile[n.file] == nil {
			byFile[n.file], files = &ast.Compiled{FromSource: true}, append(files, n.file)
		}
		p.compile(n, byFile[n.file])
	}
	for _, name := range p.ignored { // they are handed over empty, or they would be read as plain SQL
		byFile[name], files = &ast.Compiled{FromSource: true}, append(files, name)
	}
	for _, name := range files {
		if run := (ast.Invocation{Path: name, Exact: true, Dialect: p.dialect, Compiled: byFile[name]}); host.HasSQLExtension(name) {
			found.Hand(run)
		} else {
			addCompiled(found, nil, run)
		}
	}
	for _, k := range p.packages {
		p.addRunHooks(k)
	}
	return &ast.Unit{Dialect: dialect.Of(p.dialect).Name, Statements: slices.Concat(p.annotations(), p.expectations(), p.consumers())}
}

// compile adds a node's statements to those of its file.
func (p *project) compile(n *node, into *ast.Compiled) {
	c := p.newContext(n)
	c.executing = true
	var statements []macro.Output
	var err error
	switch {
	case n.disabled:
		return
	case n.fault != nil:
		into.Fault, into.FaultAt = "cannot render "+n.name+": "+n.fault.Message, int32(n.fault.Offset)
		return
	case n.isEphemeral():
		return
	case p.dialect == "":
		into.Fault = "dbt's adapter " + p.adapter + " has no dialect here; set dialect in bloodline.yaml to read the project as the nearest one"
		return
	case n.kind == seed:
		statements = c.seedTable()
	case n.isPython():
		statements = c.pythonModel()
	default:
		statements, err = c.sqlModel()
	}
	before, after := c.hooks("sql_header", "pre_hook"), c.hooks("post_hook")
	into.Lacks = append(into.Lacks, c.lacks...)
	if err != nil {
		into.Fault = err.Error()
	}
	c.addTo(into, slices.Concat(before, c.takeQueries(), statements, after, c.latestPointer()))
}

func (c *context) takeQueries() (statements []macro.Output) {
	for _, query := range c.queries {
		statements = append(statements, macro.Output{query})
	}
	return statements
}

// periodFilter is what the materializations that load one period at a time replace with their condition.
const periodFilter = "__PERIOD_FILTER__"

func (c *context) addTo(into *ast.Compiled, statements []macro.Output) {
	for _, statement := range statements {
		var packed ast.Rendering
		var origin ast.Origin
		for _, f := range statement {
			if f.Origin != origin {
				origin = f.Origin
				packed.SetOrigin(origin)
			}
			for _, part := range c.Split(strings.ReplaceAll(f.Text, periodFilter, "1 = 1")) {
				if part.Variable == typeHole {
					part = ast.TemplatePart{Text: c.textType()}
				}
				packed.Add(part, source.Span{Start: int32(f.Start), End: int32(f.End)})
			}
		}
		into.Statements = append(into.Statements, packed)
	}
}

// generatedSQL is a statement that has no place of its own in the file.
func generatedSQL(sql string) macro.Output { return macro.Output{{Text: sql}} }

// enclosed puts words around a query, less any semicolon at its end.
func enclosed(head string, query macro.Output, tail string) macro.Output {
	query = slices.Clone(query)
	for len(query) > 0 {
		last := &query[len(query)-1]
		last.Text = strings.TrimRight(last.Text, "; \t\r\n")
		if last.Text != "" {
			return slices.Concat(generatedSQL(head), query, macro.Output{{Text: tail, Start: last.Start, End: last.End}})
		}
		query = query[:len(query)-1]
	}
	return generatedSQL(head + tail)
}

// sqlModel gives the statement that makes a model, and one more for each other way in which its template may go.
func (c *context) sqlModel() (statements []macro.Output, err error) {
	n := c.node
	queries, err := c.Ways(n.template)
	// The first way gives the table its columns, and the longest is likely to have them all.
	slices.SortStableFunc(queries, func(a, b macro.Output) int { return len(b.String()) - len(a.String()) })
	first := len(queries)
	if first > 1 {
		c.doubtLacks()
	}
	if c.askedIncremental && !n.isView() && n.materialized != "table" {
		c.incremental = true
		more, otherErr := c.Ways(n.template)
		err = cmp.Or(err, otherErr)
		queries = appendNew(queries, more)
	}
	ctes, otherErr := c.inline(map[*node]bool{})
	err = cmp.Or(err, otherErr)
	for i := range queries {
		queries[i] = withCTEs(queries[i], ctes)
	}
	isKnown := func(q macro.Output) bool { return c.IsKnown(q.String()) }
	if err != nil || slices.ContainsFunc(queries, func(q macro.Output) bool { return !isKnown(q) }) {
		if recorded := c.recordedQuery(); recorded != nil {
			queries = append([]macro.Output{recorded}, slices.DeleteFunc(queries, func(q macro.Output) bool { return !isKnown(q) })...)
			first, err = 1, nil
		}
	}
	for i, query := range queries {
		head, tail := c.words(query, i == 0, i >= first)
		statements = append(statements, enclosed(head, query, tail))
	}
	return statements, err
}

// appendNew adds the statements that a list does not yet have.
func appendNew(list, more []macro.Output) []macro.Output {
	for _, statement := range more {
		if !slices.ContainsFunc(list, func(known macro.Output) bool { return slices.Equal(known, statement) }) {
			list = append(list, statement)
		}
	}
	return list
}

// words gives what stands around one of a model's queries. The first gives the table its columns, and the others match them by name.
func (c *context) words(query macro.Output, first, increment bool) (head, tail string) {
	n := c.node
	head, tail = n.around(c.quoting())
	switch {
	case n.isQuery():
		return "", ""
	case first || n.isView():
		return head, tail
	case increment && n.kind == model && dialect.Of(c.dialect).Grammar.Parser == dialect.CommonParser:
		head = "INSERT INTO " + n.relation.String() + " BY NAME\n"
		if leadingParenthesis().MatchString(query.String()) { // it would be taken for a list of columns
			return head + "SELECT * FROM (\n", "\n) dbt_increment"
		}
		return head, ""
	}
	return strings.Replace(head, "TABLE", "TABLE IF NOT EXISTS", 1), tail
}

func (c *context) seedTable() []macro.Output {
	n := c.node
	var columns []string
	for _, name := range seedHeader(n.text, cmp.Or(macro.Text(c.expanded(n.settings.get("delimiter"))), ",")) {
		if name = strings.TrimSpace(name); name != "" {
			columns = append(columns, c.quoting().Folded(strings.ToLower(name))+" "+c.textType())
		}
	}
	if columns == nil {
		return nil
	}
	return []macro.Output{generatedSQL("CREATE TABLE " + n.relation.String() + " (" + strings.Join(columns, ", ") + ")")}
}

// seedHeader gives the first line's names, as dbt does, unless the header is under a title or Excel's sep=, or has another separator.
func seedHeader(content, delimiter string) []string {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(content, "\r", "\n")))
	reader.Comma, _ = utf8.DecodeRuneInString(delimiter)
	reader.LazyQuotes = true
	names, _ := reader.Read() // without a header, its columns are not known
	if table, err := csvfile.Parse("", []byte(content)); err == nil && (len(table.Header) > len(names) || strings.HasPrefix(content, "sep=")) {
		return table.Header
	}
	return names
}

var pythonRead = dialect.NewPattern(`dbt\.((?:ref|source)\([^()]*\))`)

// pythonModel takes its columns to be unknown, and each to come from any column of the tables that it names.
func (c *context) pythonModel() []macro.Output {
	for _, match := range pythonRead().FindAllStringSubmatch(c.node.text, -1) {
		c.expanded(say("{{ " + match[1] + " }}"))
	}
	_, _ = c.inline(map[*node]bool{}) // only the tables that they read matter
	var tables []string
	for _, read := range c.reads {
		tables = append(tables, read.String())
	}
	tables = slices.Compact(slices.Sorted(slices.Values(tables)))
	stars := make([]string, len(tables))
	for i := range tables {
		alias := "dbt_input_" + strconv.Itoa(i)
		tables[i], stars[i] = tables[i]+" "+alias, alias+".*"
	}
	sql := "CREATE TABLE " + c.node.relation.String() + " AS SELECT dbt_python(" + strings.Join(stars, ", ") + ") AS " + c.Each("the results of "+c.node.file).Hole
	if len(tables) > 0 {
		sql += " FROM " + strings.Join(tables, ", ")
	}
	return []macro.Output{generatedSQL(sql)}
}

// addCompiled adds what has been rendered from source. Without a file, it lies at the start of the one being read.
func addCompiled(found *host.Found, file *text.Text, run ast.Invocation) {
	place := func(start, end int32) source.Span {
		if file == nil || int(end) > len(file.S) {
			return source.Span{}
		}
		return file.Span(start, end)
	}
	connection := &host.Connection{Dialect: run.Dialect}
	for _, statement := range run.Compiled.Statements {
		var sql text.Builder
		for part, at := range statement.Parts {
			span := place(at.Start, at.End)
			if part.Variable == "" && span.End > span.Start && strings.HasPrefix(file.S[at.Start:at.End], part.Text) {
				sql.Copy(file, int(at.Start), int(at.Start)+len(part.Text))
			} else {
				sql.Put(found.Env.Mark(part), span)
			}
		}
		found.Pieces = append(found.Pieces, rendered(sql.Text(), connection))
	}
	for _, lack := range run.Compiled.Lacks {
		found.Remarks = append(found.Remarks, source.Diagnostic{Severity: lack.Severity, Code: lack.Code, Span: place(lack.Span.Start, lack.Span.End), Message: lack.Message})
	}
	if fault := run.Compiled; fault.Fault != "" {
		found.Fault(source.Diagnostic{Severity: source.Warning, Code: source.CodeDynamicSQL, Span: place(fault.FaultAt, fault.FaultAt), Message: fault.Fault})
	}
}
