package grammar

import (
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/internal/sql/location"
	"github.com/bloodline-sql/bloodline/parser/internal/lex"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// reserved reports whether a keyword never starts a name, unless it is quoted.
func reserved(kind lex.Kind) bool {
	switch kind {
	case lex.Select, lex.From, lex.Where, lex.Join, lex.On, lex.Union, lex.As, lex.And, lex.Or,
		lex.When, lex.Then, lex.Else, lex.Having:
		return true
	}
	return false
}

// continuesStatement reports whether a keyword may start the next clause, and
// so is an alias only if nothing that could belong to that clause follows.
func continuesStatement(kind lex.Kind) bool {
	switch kind {
	case lex.Group, lex.Order, lex.Sort, lex.Cluster, lex.Distribute, lex.Limit, lex.Offset, lex.Fetch,
		lex.Window, lex.Qualify, lex.Except, lex.SetMinus, lex.Intersect, lex.Lateral, lex.Insert, lex.Into,
		lex.Left, lex.Right, lex.Full, lex.Inner, lex.Cross, lex.Natural, lex.Semi, lex.Anti, lex.Using,
		lex.Pivot, lex.Unpivot, lex.TableSample, lex.Set, lex.For, lex.With, lex.Partition, lex.Map, lex.Reduce, lex.Not:
		return true
	}
	return false
}

// atAlias reports whether the cursor is at an alias that has no AS before it.
func (p *parser) atAlias() bool {
	switch {
	case p.kind == lex.Word:
		return !p.atFragment() && !p.atStandardClause() && !p.atWords("row format") && (!p.inPipeline || !p.atWords("keys")) && (!p.atWords("do") || !p.wordAt(p.first, "for"))
	case !p.kind.IsName() || reserved(p.kind):
		return p.atDoubleQuoted()
	case p.atSetMode():
		return false
	case continuesStatement(p.kind):
		switch p.peek(1) {
		case lex.Comma, lex.RParen, lex.On, lex.Where, lex.Union:
			return true
		case lex.From, lex.EOF:
			return p.kind != lex.Except && p.kind != lex.Intersect && p.kind != lex.SetMinus && p.kind != lex.Limit
		}
		return false
	}
	return true
}

// atFragment reports whether the cursor is at a variable that is a word by
// itself, and so may stand for any piece of SQL.
func (p *parser) atFragment() bool {
	token := p.tokens[p.pos]
	return token.Flags&lex.Templated != 0 && text.HoleEnd(p.src, int(token.Start)) == int(token.End) && p.peek(1) != lex.Dot
}

// lowerAt is the text of a word in lower case.
func (p *parser) lowerAt(i int) string {
	if p.tokens[i].Flags&lex.Upper != 0 {
		return p.fold(p.textAt(i))
	}
	return p.textAt(i)
}

func (p *parser) plainIdent() ast.Ident {
	id := ast.Ident{Span: p.tokenSpan(p.pos)}
	switch {
	case p.kind == lex.QuotedName:
		id.Name, id.Quoted = Fold(lex.UnquoteName(p.textAt(p.pos))), true
	case p.atDoubleQuoted():
		id.Name, id.Quoted = Fold(lex.Unquote(p.textAt(p.pos), true)), true
	case p.tokens[p.pos].Flags&lex.Templated != 0:
		id.Name = Fold(p.textAt(p.pos))
	case p.kind.IsWord():
		id.Name = p.lowerAt(p.pos)
	default:
		p.unexpected("a name")
	}
	p.next()
	return id
}

// atDoubleQuoted reports whether the cursor is at "text", which is a name wherever a string cannot stand.
func (p *parser) atDoubleQuoted() bool {
	return p.kind == lex.String && p.src[p.tokens[p.pos].Start] == '"'
}

// Fold puts a name in lower case, but for the variables in it.
func Fold(name string) string { return catalog.Fold(name) }

func (p *parser) atIdentifierClause() bool {
	return p.kind == lex.Identifier && p.peek(1) == lex.LParen && !p.Dialect.Names.Hyphens
}

// ident reads one name where no keyword could stand.
func (p *parser) ident() ast.Ident {
	if !p.atIdentifierClause() {
		return p.plainIdent()
	}
	parts := p.identifierClause()
	if len(parts) != 1 {
		p.fail(source.CodeSyntax, "IDENTIFIER must give a name of one part here", "")
	}
	return parts[0]
}

// aliasName reads the name after AS, which people often put in string quotes.
func (p *parser) aliasName() ast.Ident {
	if p.kind == lex.From && p.peek(1) != lex.From && p.peek(1) != lex.Comma {
		p.unexpected("a name")
	}
	if p.kind != lex.String {
		return p.ident()
	}
	start := p.pos
	name := Fold(p.stringValue())
	return ast.Ident{Span: p.since(start), Name: name, Quoted: true}
}

// dotted reads a name of one or more parts. It stops before ".*".
func (p *parser) dotted() []ast.Ident {
	mark := len(p.identStack)
	for {
		switch {
		case p.atIdentifierClause():
			parts := p.identifierClause()
			p.identStack = append(p.identStack, parts...)
		case p.kind == lex.Number && len(p.identStack) > mark:
			p.identStack = append(p.identStack, ast.Ident{Span: p.tokenSpan(p.pos), Name: strings.ToLower(p.textAt(p.pos))})
			p.next()
		default:
			p.identStack = append(p.identStack, p.plainIdent())
		}
		if p.kind == lex.Dot && p.peek(1) == lex.Dot && p.has(dialect.Stages) { // db..t leaves out the default schema
			p.identStack = append(p.identStack, ast.Ident{Span: p.tokenSpan(p.pos), Name: p.Dialect.Names.DefaultDatabase})
			p.next()
		}
		if p.kind != lex.Dot || p.peek(1) == lex.Star {
			return p.idents.Pop(&p.identStack, mark)
		}
		p.next()
	}
}

func joinNames(parts []ast.Ident) string {
	if len(parts) == 1 {
		return parts[0].Name
	}
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
	}
	return strings.Join(names, ".")
}

func (p *parser) columnRef() *ast.ColumnRef {
	start := p.pos
	parts := p.dotted()
	return p.columns.Put(ast.ColumnRef{Span: p.since(start), Parts: parts})
}

// identList reads names in parentheses. Of a qualified name it keeps the last part.
func (p *parser) identList() []ast.Ident {
	p.expect(lex.LParen)
	var list []ast.Ident
	for more := true; more; more = p.accept(lex.Comma) {
		parts := p.dotted()
		list = append(list, parts[len(parts)-1])
	}
	p.expect(lex.RParen)
	return list
}

// objectName reads the parts of the name of a table or a routine.
func (p *parser) objectName() (parts []ast.Ident) {
	if !p.Dialect.Names.Hyphens || !p.kind.IsName() {
		return p.dotted()
	}
	start := p.pos
	p.seek(p.hyphenatedEnd())
	var written strings.Builder
	for i := start; i < p.pos; i++ {
		written.WriteString(strings.Trim(p.textAt(i), "`"))
	}
	for _, name := range splitName(Fold(written.String())) {
		name = decorator().ReplaceAllString(name, "")
		if project, dataset, old := strings.Cut(name, ":"); old && len(parts) == 0 && !catalog.Unresolved(name) {
			parts, name = append(parts, ast.Ident{Span: p.since(start), Name: project}), dataset
		}
		parts = append(parts, ast.Ident{Span: p.since(start), Name: name})
	}
	return parts
}

// decorator picks one partition of a table, as in t$20240131.
var decorator = dialect.NewPattern(`\$(?:\d+|\$\{[^}]*\})$`)

// hyphenatedEnd finds the token after a name such as my-project-1.sales.orders_*.
func (p *parser) hyphenatedEnd() int {
	for i := p.pos + 1; ; i++ {
		kind, afterDot := p.kindAt(i), p.src[p.tokens[i-1].End-1] == '.'
		isPart := kind.IsName() || kind == lex.Number
		joins := kind == lex.Minus || kind == lex.Star || kind == lex.Colon
		if kind != lex.Dot && (!isPart || !afterDot) && (!isPart && !joins || !p.touches(i) || p.kindAt(i-1) == lex.QuotedName && kind.IsWord()) {
			return i
		}
	}
}

// tableName reads a table's name and notes that the statement mentions it.
func (p *parser) tableName() ast.TableName {
	if !p.kind.IsName() && !p.atDoubleQuoted() || reserved(p.kind) && p.peek(1) != lex.Dot && !p.atTableNamedFrom() {
		p.unexpected("a table name")
	}
	start := p.pos
	parts := p.objectName()
	name := p.TableName(p.since(start), parts)
	if p.inPipeline && name.Database == "live" {
		name.Database = ""
	}
	if name.Database != "" && name.Database == p.Dialect.Names.TemporaryDatabase {
		name.Database = ""
	}
	p.tables = p.tableNames.Append(p.tables, name)
	return name
}

func (p *parser) atTableNamedFrom() bool { return p.kind == lex.From && p.kindAt(p.pos-1) == lex.From }

// TableName makes a table's name from its parts. It splits `db.table`, and
// fills in the variables for which there is a usage example.
func (in *Input) TableName(span source.Span, parts []ast.Ident) ast.TableName {
	name := ast.TableName{Span: span}
	var room [3]string
	names := room[:0]
	for _, part := range parts {
		filled, guessed := fillExamples(in.Holes, part.Name)
		name.Guessed = name.Guessed || guessed
		if guessed || in.Dialect.Names.SplitsQuoted && len(parts) == 1 && part.Quoted && !strings.Contains(filled, "/") {
			names = append(names, splitName(filled)...)
		} else {
			names = append(names, filled)
		}
	}
	n := len(names)
	name.Name = location.WithoutCredentials(names[n-1])
	if n > 1 {
		name.Database = in.databaseName(names[n-2])
	}
	if n > 2 {
		name.Catalog = strings.Join(names[:n-2], ".")
	}
	return name
}

func (in *Input) databaseName(written string) string {
	if written != "" && written == in.Dialect.Names.OwnDefault {
		return in.Dialect.Names.DefaultDatabase
	}
	return written
}

func fillExamples(holes text.Holes, name string) (filled string, guessed bool) {
	parts := holes.Split(name)
	if parts == nil {
		return name, false
	}
	var b strings.Builder
	for _, part := range parts {
		if part.Variable != "" && (part.Text == "" || part.RunDate != nil) {
			b.WriteString("${" + part.Variable + "}")
			continue
		}
		guessed = guessed || part.Variable != ""
		b.WriteString(strings.ToLower(part.Text))
	}
	return b.String(), guessed
}

// splitName cuts a name at the dots that are outside backticks and variables.
func splitName(name string) []string {
	var parts []string
	var part strings.Builder
	quoted := false
	for i := 0; i < len(name); i++ {
		switch c, end := name[i], text.HoleEnd(name, i); {
		case end > 0:
			part.WriteString(name[i:end])
			i = end - 1
		case c == '`' && quoted && strings.HasPrefix(name[i:], "``"):
			part.WriteByte(c)
			i++
		case c == '`':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	return append(parts, part.String())
}

// identifierClause folds IDENTIFIER('a' || '.b') into the parts of a name.
func (p *parser) identifierClause() []ast.Ident {
	start := p.pos
	p.seek(p.pos + 2)
	name, ok := p.constantString(p.expr())
	if !ok {
		p.dynamic("IDENTIFIER is given a name that is only known when the statement runs", "")
	}
	p.expect(lex.RParen)
	var parts []ast.Ident
	if p.Dialect.Lexing.QuotesNames {
		name = strings.ReplaceAll(name, `"`, "`")
	}
	for _, part := range splitName(Fold(strings.TrimSpace(name))) {
		parts = append(parts, ast.Ident{Span: p.since(start), Name: part})
	}
	return parts
}

// maxConstant keeps a variable that is doubled again and again from filling the memory.
const maxConstant = 1 << 20

// constantString works out a string that is built from literals and variables.
func (p *parser) constantString(e ast.Expr) (string, bool) {
	var args []ast.Expr
	switch e := e.(type) {
	case *ast.Literal:
		return e.Value, e.Kind == ast.String || e.Kind == ast.Int
	case *ast.Template:
		return templateText(e), true
	case *ast.Parameter:
		if value, ok := p.constants[e.Name]; ok && (p.body != nil || p.Dialect.Grammar.Scripting) {
			return value, true
		}
		return "${" + strings.TrimLeft(e.Name, "$@") + "}", e.Name != "?"
	case *ast.ColumnRef:
		value, ok := p.constants[e.Parts[len(e.Parts)-1].Name]
		return value, ok
	case *ast.Operation:
		if e.Op == ast.OpConcat {
			args = e.Args
		}
	case *ast.Call:
		switch e.Name {
		case "concat", "lower", "upper", "quote_ident":
			args = e.Args
		case "replace":
			return p.replaced(e.Args)
		case "format":
			return p.formatted(e.Args)
		case "quote_literal", "quote_nullable":
			return "'${value}'", true
		}
	}
	var b strings.Builder
	for _, arg := range args {
		s, ok := p.constantString(arg)
		if !ok && p.Dialect.Grammar.Scripting && len(args) > 1 {
			s, ok = "${value}", true
		}
		if !ok || b.Len() > maxConstant {
			return "", false
		}
		b.WriteString(s)
	}
	return b.String(), len(args) > 0
}

// replaced works out replace(text, old, new). A new text that is not known becomes a variable.
func (p *parser) replaced(args []ast.Expr) (string, bool) {
	if len(args) != 3 {
		return "", false
	}
	whole, wholeKnown := p.constantString(args[0])
	old, oldKnown := p.constantString(args[1])
	with, known := p.constantString(args[2])
	if !known {
		with = "${value}"
	}
	if !wholeKnown || !oldKnown || old == "" || catalog.Unresolved(old) || strings.Count(whole, old)*len(with) > maxConstant {
		return "", false
	}
	return strings.ReplaceAll(whole, old, with), true
}

func templateText(t *ast.Template) string {
	var b strings.Builder
	for _, part := range t.Parts {
		if part.Variable == "" {
			b.WriteString(part.Text)
		} else {
			b.WriteString("${" + part.Variable + "}")
		}
	}
	return b.String()
}
