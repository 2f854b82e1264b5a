package rowflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/loss"
	"github.com/bloodline-sql/bloodline/internal/sql/ast"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/internal/sql/rel"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/sqlgen"
)

// never is the origin of a result that is taken from no row, as a rank is.
const never = "1 = 0"

func (l *lowerer) peers(partition []sqlgen.Value) string {
	same := make([]string, len(partition))
	for i, v := range partition {
		same[i] = l.engine.Same("p."+v.SQL, l.engine.Probe("i."+v.SQL))
	}
	return sqlgen.All(same...)
}

func (l *lowerer) addWindow(r *rows, items []sqlgen.Item, reads []read) {
	r.op = l.extend(opWindow, "window", r.op, items)
	r.rel.Stored, r.reads = true, reads
}

// number adds a column that counts the rows of each partition. Ties go by key, so
// that each use of the relation sees the same numbers.
func (l *lowerer) number(r *rows, partition []sqlgen.Value, order []string, origin string) string {
	name := l.Program.NewName("place")
	over := sqlgen.Over(sqlgen.SQLs(partition), append(slices.Clip(order), r.key.SQL), "")
	var reads []read
	if origin != "" {
		reads = []read{{peers: l.peers(partition), origin: origin}}
	}
	l.addWindow(r, []sqlgen.Item{{Name: name, SQL: "row_number()" + over}}, reads)
	return name
}

func (l *lowerer) window(n *rel.Window) rows {
	r := l.lower(n.Input)
	args := l.arguments(&r, n.Functions)
	var items []sqlgen.Item
	var reads []read
	column := func(hint, sql string) string {
		items = append(items, sqlgen.Item{Name: l.Program.NewName(hint), SQL: sql})
		return items[len(items)-1].Name
	}
	for i, item := range n.Functions {
		call, _ := item.Expr.(*rel.Call)
		partition := slices.Concat(l.columns(&r, nil, l.translate(&r, call.Over.PartitionBy...)), r.outer)
		order := l.sortKeys(&r, call.Over.OrderBy)
		total := order
		if strings.HasPrefix(call.Over.Frame, "ROWS") || call.Def.Has(function.ByPosition) {
			total = append(slices.Clip(order), r.key.SQL)
		}
		var over string
		v := l.orDefer(call, func() sqlgen.Value {
			over = sqlgen.Over(sqlgen.SQLs(partition), total, l.translator.Frame(call))
			return l.translator.Aggregate(call, args[i], over)
		})
		refused := l.Program.RefusalOf(v.SQL) != nil
		v.SQL = column(call.Name, v.SQL)
		each := read{peers: l.peers(partition), origin: never, result: v.SQL}
		switch {
		case refused:
			each.origin = sqlgen.True
		case sqlgen.Picks(call):
			each.origin = "i." + r.key.SQL + " = p." + column("picked", l.translator.Aggregate(call, []sqlgen.Value{r.key}, over).SQL)
		case sqlgen.Ranks(call):
		case len(total) == 0:
			each.origin = origin(call, args[i], v.SQL)
		default: // a frame is a run of places
			place := l.number(&r, partition, order, "")
			inFrame := "i." + place + " BETWEEN p." + column("first", "min("+place+")"+over) + " AND p." + column("last", "max("+place+")"+over)
			each.origin = sqlgen.All(inFrame, origin(call, args[i], v.SQL))
		}
		l.env[item.ID], reads = v, append(reads, each)
	}
	l.addWindow(&r, items, reads)
	return r
}

func (l *lowerer) limit(n *rel.Limit) rows {
	if n.Sample {
		sqlgen.Refuse(n.Span, "TABLESAMPLE cannot be followed: each run samples other rows")
	}
	r := l.lower(n.Input)
	skip, influence := int64(0), never
	if len(r.order) == 0 {
		influence = ""
	}
	place := l.number(&r, r.outer, r.order, influence)
	var tests, words []string
	if n.Offset != nil {
		skip = whole(n.Offset)
		tests, words = append(tests, place+" > "+strconv.FormatInt(skip, 10)), append(words, "OFFSET "+l.text(n.Offset.Range()))
	}
	if n.Count != nil {
		tests = append(tests, place+" - "+strconv.FormatInt(skip, 10)+" <= "+strconv.FormatInt(whole(n.Count), 10))
		words = slices.Insert(words, 0, "LIMIT "+l.text(n.Count.Range()))
	}
	s := l.step(loss.Limit, loss.Beyond, n.Span, "outside "+strings.Join(words, " "))
	l.keep(&r, sqlgen.All(tests...), s, s)
	return r
}

func whole(e rel.Expr) int64 {
	literal, ok := e.(*rel.Literal)
	if ok && literal.Kind == ast.Int {
		if n, err := strconv.ParseInt(literal.Value, 10, 64); err == nil {
			return n
		}
	}
	sqlgen.Refuse(e.Range(), "LIMIT and OFFSET must be whole numbers")
	return 0
}
