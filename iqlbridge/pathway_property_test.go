package iqlbridge_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bloodline-sql/bloodline/iqlbridge"
)

// pathwayWriter writes random valid files. Nodes hold numbers, and edges link the node k to itself.
type pathwayWriter struct {
	*rand.Rand
	nodes, edges []string
	constraints  []string
	serial       int
	text         strings.Builder
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (w *pathwayWriter) fresh(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *pathwayWriter) list(item func() string) string {
	items := make([]string, w.IntN(6))
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (w *pathwayWriter) number() string { return fmt.Sprint(w.IntN(4)) }

// expand fills a form's $N with bags of numbers, $P with bags of pairs and $A with aggregates.
func (w *pathwayWriter) expand(depth int, forms ...string) string {
	pieces := strings.Split(pick(w.Rand, forms...), "$")
	for i, piece := range pieces[1:] {
		switch piece[0] {
		case 'N':
			pieces[i+1] = w.numbers(depth-1) + piece[1:]
		case 'P':
			pieces[i+1] = w.pairs(depth-1) + piece[1:]
		default:
			pieces[i+1] = pick(w.Rand, "max", "min", "sum", "count", "avg") + piece[1:]
		}
	}
	return "(" + strings.Join(pieces, "") + ")"
}

func (w *pathwayWriter) numbers(depth int) string {
	if depth <= 0 {
		return pick(w.Rand, w.nodes...)
	}
	return w.expand(depth, "$N", "$N ++ $N", "$N -- $N", "$N ++ $N -- $N ++ $N", "sort $N", "sortDistinct $N", "[$A $N]",
		"[x | x <- $N; member $N x]", "[x | x <- $N; not (member $N x)]", "[x + y | {x, y} <- $P; x <= y]",
		"[y | x <- $N; {z, y} <- $P; z = x]", "[x | x <- $N; x >= $A $N or member $N x]", "[y | {x, ys} <- group $P; y <- ys; count ys > x]")
}

func (w *pathwayWriter) pairs(depth int) string {
	if depth <= 0 {
		return pick(w.Rand, w.edges...)
	}
	return w.expand(depth, "$P", "$P ++ $P", "$P -- $P", "gc $A $P", "[{y, x} | {x, y} <- $P]", "[{x, z} | {x, y} <- $P; {y, z} <- $P]",
		"[{x, $A ys} | {x, ys} <- group $P]", "[{x, $A [b | {a, b} <- $P; a = x]} | x <- $N]")
}

func (w *pathwayWriter) step() {
	kind, names, query, scheme := "Node", &w.nodes, w.numbers, "<<"+w.fresh("n")+">>"
	if w.IntN(2) == 0 {
		kind, names, query, scheme = "Edge", &w.edges, w.pairs, "<<"+w.fresh("e")+", k, k>>"
	}
	i := w.IntN(len(*names))
	old, other := (*names)[i], (*names)[(i+1)%len(*names)]
	switch choice := w.IntN(6); {
	case choice == 0:
		fmt.Fprintf(&w.text, "rename%s(%s, %s);\n", kind, old, scheme)
		(*names)[i] = scheme
	case choice <= 2:
		fmt.Fprintf(&w.text, "add%s(%s, %s ++ %s);\ndel%[1]s(%[3]s, %[2]s -- %[4]s);\n", kind, scheme, old, other)
		(*names)[i] = scheme
	case choice == 3 && len(w.constraints) > 0:
		fmt.Fprintf(&w.text, "delConstraint(%s);\n", w.constraints[0])
		w.constraints = w.constraints[1:]
	case choice == 3:
		w.constraints = append(w.constraints, w.fresh("c"))
		fmt.Fprintf(&w.text, "addConstraint(%s, count %s >= 0);\n", w.constraints[0], old)
	default:
		fmt.Fprintf(&w.text, "add%s(%s, %s);\n", kind, scheme, query(2))
		*names = append(*names, scheme)
	}
}

// randomPathways returns a file that leads from s0 to s2, and the constructs of both.
func randomPathways(seed uint64) (text string, first, last []string) {
	w := &pathwayWriter{Rand: rand.New(rand.NewPCG(seed, 1)), nodes: []string{"<<a>>", "<<b>>"}, edges: []string{"<<p, k, k>>", "<<_, k, k>>"}}
	w.text.WriteString("schema s0 {\nnode <<k>> = [0, 1, 2, 3];\n")
	for _, node := range w.nodes {
		fmt.Fprintf(&w.text, "node %s = %s;\n", node, w.list(w.number))
	}
	for _, edge := range w.edges {
		fmt.Fprintf(&w.text, "edge %s = %s;\n", edge, w.list(func() string { return "{" + w.number() + ", " + w.number() + "}" }))
	}
	first = slices.Concat(w.nodes, w.edges)
	for i := range 2 {
		fmt.Fprintf(&w.text, "}\npathway s%d -> s%d {\n", i, i+1)
		for range 5 {
			w.step()
		}
	}
	return w.text.String() + "}\n", first, slices.Concat(w.nodes, w.edges)
}

func extentOf(t *testing.T, pathways *iqlbridge.Pathways, schema, construct string) []string {
	t.Helper()
	items, err := pathways.Evaluate(t.Context(), construct, iqlbridge.EvalOptions{Schema: schema})
	if err != nil {
		t.Fatal(err)
	}
	return literals(items)
}

func literals(items []iqlbridge.Item) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return texts
}

// The reverse starts from a new file that holds only the target's data, so it cannot lean on the source's.
func TestReverseRestoresTheData(t *testing.T) {
	for seed := range uint64(300) {
		text, first, last := randomPathways(seed)
		forward := loadPathways(t, text)
		reverse, err := forward.Reverse("")
		if err != nil {
			t.Fatal(err)
		}
		if check, err := loadPathways(t, text+reverse).Check(t.Context(), iqlbridge.EvalOptions{}); err != nil || !check.Passed {
			t.Fatalf("seed %d: %v %v\n%s", seed, check, err, text+reverse)
		}
		target := "schema s2 {\nnode <<k>> = [];\n"
		for _, construct := range last {
			kind := "node"
			if strings.Contains(construct, ",") {
				kind = "edge"
			}
			target += fmt.Sprintf("%s %s = [%s];\n", kind, construct, strings.Join(extentOf(t, forward, "s2", construct), ", "))
		}
		steps := slices.DeleteFunc(strings.Split(reverse, "\n"), func(line string) bool { return strings.Contains(line, "Constraint(") })
		backward := loadPathways(t, target+"}\n"+strings.Join(steps, "\n"))
		for _, construct := range first {
			if got, want := extentOf(t, backward, "s0", construct), extentOf(t, forward, "s0", construct); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s came back as %v, want %v\n%s", seed, construct, got, want, text+reverse)
			}
		}
	}
}

func TestOriginIsWithinAffect(t *testing.T) {
	smaller := 0
	for seed := range uint64(300) {
		text, _, last := randomPathways(seed)
		pathways := loadPathways(t, text)
		pooled := func(construct, item string, affect bool) (items []string) {
			trace, err := pathways.Trace(t.Context(), construct, []string{item}, iqlbridge.TraceOptions{Affect: affect})
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
			for _, pool := range trace.Pools {
				for _, member := range pool.Items {
					items = append(items, pool.Construct+member.String())
				}
			}
			return items
		}
		for _, construct := range last {
			for _, item := range slices.Compact(extentOf(t, pathways, "", construct)) {
				origin, rest := pooled(construct, item, false), pooled(construct, item, true)
				for _, member := range origin {
					i := slices.Index(rest, member)
					if i < 0 {
						t.Fatalf("seed %d: %s is an origin of %s in %s, but does not affect it\n%s", seed, member, item, construct, text)
					}
					rest = slices.Delete(rest, i, i+1)
				}
				if len(origin) > 0 && len(rest) > 0 {
					smaller++
				}
			}
		}
	}
	if smaller < 100 {
		t.Errorf("only %d items had different pools, so the files test too little", smaller)
	}
}
