package frame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/dialect"
	"github.com/bloodline-sql/bloodline/parser/internal/host/transfer"
	"github.com/bloodline-sql/bloodline/parser/internal/template/branch"
	"github.com/bloodline-sql/bloodline/parser/internal/template/pyeval"
	"github.com/bloodline-sql/bloodline/parser/internal/text"
)

// reader is a DataFrameReader or a DataStreamReader. Its methods change it, as a writer's do.
type reader struct {
	options
	key string
}

var readerMethods = strings.Fields("table load jdbc format option options schema")

func (s *Session) newReader() *value {
	r := &reader{options: options{Session: s}, key: "reader" + branch.Instance + s.in.Number()}
	v := pyeval.NewObject(r)
	s.in.Scope.Init(r.key, v)
	return v
}

// Attribute implements pyeval.Object.
func (r *reader) Attribute(read *call) *value {
	if read.Method == "load" && r.in.JVM {
		return r.Method(read)
	}
	if slices.Contains(readerMethods, read.Method) || slices.Contains(fileFormats, read.Method) {
		return r.in.BoundMethod(read)
	}
	return nil
}

// Method implements pyeval.Object.
func (r *reader) Method(c *call) *value {
	now, _ := pyeval.As[*reader](r.in.Pick(r.key))
	next := *now
	if next.configure(c) {
		r.in.Scope.Set(r.key, pyeval.NewObject(&next))
		return pyeval.NewObject(r)
	}
	next.setAll(c.Named)
	switch {
	case c.Method == "table" && c.Arg(0, "tableName") != nil:
		return next.withChanges(r.table(c.Arg(0, "tableName"), c), c).value
	case c.Method == "jdbc":
		next.set("url", c.Arg(0))
		next.set("dbtable", cmp.Or(c.Arg(1, "table"), &value{Name: "table"}))
	case slices.Contains(fileFormats, c.Method):
		next.set("format", pyeval.NewString(text.Text{S: c.Method}))
	case c.Method != "load":
		return nil
	}
	next.tableForPath(c.Arg(0, "path"))
	if end, ok := next.remote(c); ok {
		return next.readRemote(end, c).value
	}
	paths := r.build(c).rest(0)
	if c.Method != "parquet" && !r.in.JVM && len(c.Args) > 0 {
		paths = r.build(c).flat(c.Args[:1])
	}
	if paths == nil {
		paths = r.build(c).flat([]*value{cmp.Or(next.values["path"], &value{Name: "path"})})
	}
	return next.withChanges(next.readPaths(paths, c), c).value
}

// readRemote reads from another system. One subscription to Kafka may have several topics.
func (o *options) readRemote(end transfer.End, c *call) *Frame {
	topics := strings.Split(end.Table, ",")
	if o.values["subscribe"] == nil || len(topics) == 1 {
		return o.readEnd(end, c)
	}
	var parts []*Frame
	for _, topic := range topics {
		end.Table = topic
		parts = append(parts, o.readEnd(end, c))
	}
	return o.build(c).step(&ast.Frame{Step: ast.FrameByName}, parts...)
}

func (o *options) readPaths(paths []*value, c *call) *Frame {
	b := o.build(c)
	var parts []*Frame
	for _, path := range paths {
		if rows := framesIn(o.in.RowsOf(path)); rows != nil && !path.Is(pyeval.String) { // the lines of another frame
			parts = append(parts, o.opaque(rows, nil, c))
		} else {
			parts = append(parts, o.readEnd(o.location(path, c), c))
		}
	}
	if parts == nil {
		return o.literal(nil, c)
	}
	all := parts[0]
	if len(parts) > 1 {
		all = b.step(&ast.Frame{Step: ast.FrameByName}, parts...)
	}
	names := b.schemaNames(o.values["schema"])
	if names == nil || strings.Contains(paths[0].Str(), "=") { // the columns of partitions are in the path, and not in the schema
		return all
	}
	step := &ast.Frame{Step: ast.FrameSelect}
	for _, name := range names {
		step.Items = append(step.Items, ast.FrameItem{SelectItem: ast.SelectItem{Span: b.at, Expr: &ast.ColumnRef{Span: b.at, Parts: []ast.Ident{name}}}})
	}
	return b.step(step, all)
}

func (s *Session) readEnd(end transfer.End, c *call) *Frame {
	if s.Reach == Uncalled && end.Query.S == "" && s.isAnything(end.Table+end.Path) {
		return s.opaque(nil, nil, c)
	}
	f := s.read(end.Select(s.in.Place(c.Span)), s.spark, c)
	f.source.piece.Transfer = end.System != transfer.System{}
	return f
}

var variable = dialect.NewPattern(`\$\{\w+\}`)

// isAnything is true of a name or a path of which nothing is known.
func (s *Session) isAnything(name string) bool {
	return strings.Trim(variable().ReplaceAllString(s.found.Env.Guess(name), ""), "./") == ""
}

// table is spark.table.
func (s *Session) table(name *value, c *call) *Frame {
	written := s.in.Render(name, c.Span)
	if at := s.in.Place(c.Span); at != c.Span || written.Span(0, 0).Start < at.Start || written.Span(0, 0).Start > at.End {
		written = text.At(written.S, at)
	}
	if s.Reach == Uncalled && s.isAnything(written.S) {
		return s.opaque(nil, nil, c)
	}
	written = s.pipelineTable(written)
	s.SyncViews()
	return s.read(text.Join(text.At("SELECT * FROM ", written.Span(0, 0)), written), s.spark, c)
}
