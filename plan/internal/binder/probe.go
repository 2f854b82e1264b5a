package binder

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/link"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
)

// prober binds what a program has done so far, to tell it the columns of its DataFrames. What it finds wrong is found again later.
type prober struct {
	*binder
	start catalog.Namespace
}

// probers make the probers of one script. They are those probers' catalog too, and so know all that the answers depend on.
type probers struct {
	script *ast.Script
	opts   Options
	names  *catalog.Names
	// lookups are in the order in which they were first made.
	lookups []tableLookup
	found   catalog.Map
}

type tableLookup struct {
	name  string
	table *catalog.Table
}

// reread gives a script as its program makes it when it knows the columns of the tables.
func reread(script *ast.Script, opts Options) *ast.Script {
	if opts.Catalog == nil {
		opts.Catalog = catalog.Map{}
	}
	return script.Reread(&probers{script: script, opts: opts, names: catalog.NamesOf(opts.Catalog), found: catalog.Map{}})
}

// Lookup implements catalog.Source.
func (all *probers) Lookup(name string) *catalog.Table {
	table, seen := all.found[name]
	if !seen {
		table = all.opts.Catalog.Lookup(name)
		all.found[name] = table
		all.lookups = append(all.lookups, tableLookup{name: name, table: table})
	}
	return table
}

// Names returns those of the catalog.
func (all *probers) Names() *catalog.Names { return all.names }

// Open implements ast.Probers.
func (all *probers) Open(unit *ast.Unit) ast.Prober {
	opts := all.opts
	opts.Catalog = all
	if connected, ok := all.opts.Catalog.(catalog.Connected); ok {
		opts.Catalog = catalog.Connected{Source: all, Temporaries: connected.Temporaries}
	}
	s := newSession(&ast.Script{File: all.script.File}, opts)
	s.names = s.names.With(link.Sightings(all.script, opts.Database, s.names))
	p := &prober{binder: &binder{session: s, out: &rel.Statement{}, frames: newFrames()}}
	p.start = s.connect(0, unit)
	p.frames.shapesOnly, p.flatViews = true, true
	p.borrowScratch()
	return p
}

// Repeat implements ast.Probers. It stops at the first table that differs, and so looks up none that a new reading would not.
func (all *probers) Repeat(other ast.Probers) bool {
	earlier, ok := other.(*probers)
	if !ok || !reflect.DeepEqual(all.settings(), earlier.settings()) || !reflect.DeepEqual(all.names, earlier.names) {
		return false
	}
	for _, lookup := range earlier.lookups {
		table := all.Lookup(lookup.name)
		if table != lookup.table && (table == nil || table.View != nil || !reflect.DeepEqual(table, lookup.table)) {
			return false
		}
	}
	return true
}

// settings gives the options that bear on the columns of a frame, other than the lasting tables.
func (all *probers) settings() Options {
	opts := all.opts
	opts.Catalog, opts.DeclareOnly = nil, false
	if connected, ok := all.opts.Catalog.(catalog.Connected); ok {
		opts.Catalog = connected.Temporaries
	}
	return opts
}

// Run implements ast.Prober.
func (p *prober) Run(statements []ast.Statement) {
	for _, statement := range statements {
		if view, ok := statement.(*ast.CreateView); ok && isOfFrame(view) {
			p.createViewOfFrame(view)
		} else if declares(statement) {
			p.bind(statement, -1)
		}
		p.namespace = p.namespace.After(statement, p.start)
		p.noteMoment(statement)
	}
}

func isOfFrame(view *ast.CreateView) bool {
	if view.Query == nil || !isLocal(view) {
		return false
	}
	_, isFrame := view.Query.Body.(*ast.Frame)
	return isFrame
}

// createViewOfFrame binds a temporary view with the prober's own binder, which has most of its steps already.
func (p *prober) createViewOfFrame(view *ast.CreateView) {
	defer func() { _ = recover() }() // the view is then not known
	p.returnToScript()
	p.createView(view)
	p.out.Writes, p.usedTemporaries = nil, nil
}

// returnToScript undoes whatever a failure within a view has left of that view's site.
func (p *prober) returnToScript() {
	p.site = site{file: p.script.File, dialect: p.dialect, namespace: p.namespace, temporaries: p.temporaries}
}

// Shape implements ast.Prober.
func (p *prober) Shape(frame *ast.Frame) (shape ast.Shape) {
	defer func() {
		if recover() != nil {
			shape = ast.Shape{Open: true}
		}
	}()
	p.returnToScript()
	cols := p.frame(frame).visible()
	spellings := p.spellings()
	shape.Doubtful = map[string]bool{}
	for _, c := range cols {
		if c.rest {
			shape.Open = true
			continue
		}
		shape.Columns = append(shape.Columns, ast.TypeField{Name: c.name, Key: spellings[c.name], Type: p.out.Columns[c.id].Type})
		if len(p.frames.doubtful) > 0 && p.frames.leadsTo(c.id, func(id rel.ColID) bool { return p.frames.doubtful[id] }) {
			shape.Doubtful[c.name] = true
		}
	}
	return shape
}

// spellings gives the names that the tables so far have with capitals.
func (p *prober) spellings() map[string]string {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.found)) {
		if table := cmp.Or(p.local[name], p.found[name]); table != nil {
			for _, c := range table.Columns {
				if c.Spelling != "" {
					spellings[c.Name] = c.Spelling
				}
			}
		}
	}
	return spellings
}

// viewOrdinals gives the place of each view among those of a script, by its name and its place in the file.
// Other files find a view by that number, in the script as it is without the columns of the tables.
func viewOrdinals(script *ast.Script) map[ast.TableName]int {
	ordinals, count := map[ast.TableName]int{}, 0
	for _, unit := range script.Units {
		for _, statement := range unit.Statements {
			if view, ok := statement.(*ast.CreateView); ok {
				ordinals[view.Name] = count
				count++
			}
		}
	}
	return ordinals
}

// resultTypes gives the type of the commonest functions, for programs that pick columns by their types. "" is that of the first argument.
var resultTypes = sync.OnceValue(func() map[string]string {
	types := map[string]string{}
	for of, names := range map[string]string{
		"string": `trim ltrim rtrim btrim substr substring substring_index regexp_replace regexp_extract replace translate lpad rpad initcap repeat parse_url format_string
			format_number base64 hex sha1 sha split_part left right soundex from_unixtime array_join uuid input_file_name to_char mask`,
		"int":       "year quarter month day dayofmonth dayofweek dayofyear weekofyear hour minute second length size datediff date_diff instr locate row_number rank dense_rank ntile hash",
		"bigint":    "unix_timestamp xxhash64 crc32 approx_count_distinct count_if monotonically_increasing_id floor ceil ceiling",
		"double":    "avg mean stddev stddev_samp stddev_pop variance var_pop var_samp corr sqrt pow power exp log ln log10 log2 rand randn percent_rank cume_dist months_between median",
		"date":      "to_date date_add date_sub add_months last_day next_day trunc current_date make_date",
		"timestamp": "to_timestamp current_timestamp now date_trunc from_utc_timestamp to_utc_timestamp timestamp_seconds timestamp_millis",
		"boolean":   "array_contains arrays_overlap contains startswith endswith isnan isnull isnotnull exists forall bool_and bool_or map_contains_key",
		"":          "abs round bround sum min max first last first_value last_value lag lead coalesce nvl nanvl greatest least concat reverse replace_value update_fields max_by min_by",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = of
		}
	}
	return types
})

// likelyType is typeOf, and goes on to the types that no name depends on. It returns nil where it cannot tell.
func (b *binder) likelyType(e rel.Expr, k *block) *ast.Type {
	if of := b.typeOf(e); of != nil {
		return of
	}
	switch e := e.(type) {
	case *rel.Literal:
		if e.Kind == ast.Decimal {
			return &ast.Type{Name: "double"}
		}
	case *rel.Template:
		return stringType
	case *rel.ColumnRef:
		for _, computed := range slices.Concat(k.aggregates, k.windows) {
			if computed.ID == e.ID {
				return b.likelyType(computed.Expr, k)
			}
		}
	case *rel.Case:
		of := b.likelyType(e.Else, k)
		for _, when := range e.Whens {
			of = cmp.Or(of, b.likelyType(when.Result, k))
		}
		return of
	case *rel.Call:
		name, known := resultTypes()[e.Name]
		if known && name == "" && len(e.Args) > 0 {
			return b.likelyType(e.Args[0], k)
		} else if known {
			return &ast.Type{Name: name}
		}
	case *rel.Operation:
		return b.operationType(e, k)
	}
	return nil
}

func (b *binder) operationType(e *rel.Operation, k *block) *ast.Type {
	switch e.Op {
	case ast.OpDiv:
		return &ast.Type{Name: "double"}
	case ast.OpConcat:
		return stringType
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpMod, ast.OpNeg, ast.OpBitAnd, ast.OpBitOr, ast.OpBitXor:
		left, right := b.likelyType(e.Args[0], k), b.likelyType(e.Args[len(e.Args)-1], k)
		if left == nil || right.Is("double") || right == nil || left.Is("int") {
			return right
		}
		return left
	}
	return literalType[ast.Bool]
}
