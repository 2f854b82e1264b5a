package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bloodline-sql/bloodline/internal/export"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/testkit/scantest"
	"github.com/bloodline-sql/bloodline/lineage"
)

type input struct {
	Namespace, Name, Field string
	Transformations        []struct {
		Type, Subtype, Description string
		Masking                    bool
	}
}

type dataset struct {
	Namespace, Name string
	Facets          struct {
		Schema        struct{ Fields []struct{ Name, Type string } }
		ColumnLineage struct {
			Producer  string `json:"_producer"`
			SchemaURL string `json:"_schemaURL"`
			Fields    map[string]struct{ InputFields []input }
			Dataset   []input
		}
	}
}

type event struct {
	EventTime           time.Time
	Producer, SchemaURL string
	Run                 json.RawMessage
	Job                 struct {
		Namespace, Name string
		Facets          struct{ Documentation struct{ Description string } }
	}
	Inputs, Outputs []dataset
}

func events(t *testing.T, project scantest.Project) (list []event) {
	t.Helper()
	var out bytes.Buffer
	e := export.Exporter{Graph: graph.Open(graph.Handle(*project.Graph)), Namespace: "hive", JobNamespace: "etl"}
	if err := e.OpenLineage(&out); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		var found event
		if err := json.Unmarshal(line, &found); err != nil {
			t.Fatal(err)
		}
		producer, err := url.Parse(found.Producer)
		if err != nil || !producer.IsAbs() || found.EventTime.IsZero() || found.Run != nil || bytes.Contains(line, []byte(":null")) ||
			!strings.HasSuffix(found.SchemaURL, "#/$defs/JobEvent") || found.Job.Namespace != "etl" {
			t.Errorf("not a JobEvent: %s", line)
		}
		list = append(list, found)
	}
	return list
}

func TestOpenLineage(t *testing.T) {
	project := scantest.New(t, map[string]string{
		"job.sql": `CREATE TABLE a.u (id INT, tel STRING, body STRING);
			CREATE TABLE a.v (id INT);
			CREATE TABLE b.x AS SELECT if(id > 1, sha2(tel, 256), tel) AS p, get_json_object(body, '$.k') AS k, 1 AS one FROM a.u WHERE id > 0;
			INSERT INTO b.x SELECT '', '', id FROM a.v;
			CREATE TABLE b.y AS SELECT max(id) AS top FROM a.v GROUP BY id;
			SELECT k FROM b.x;`,
		"broken.sql": "INSERT INTO b.z SELECT id FROM a.v WHERE );",
	})
	var got strings.Builder
	show := func(name string, inputs []input) {
		for _, in := range inputs {
			fmt.Fprintf(&got, "  %s <- %s.%s %v\n", name, in.Name, in.Field, in.Transformations)
		}
	}
	for _, e := range events(t, project) {
		fmt.Fprint(&got, e.Job.Name)
		for _, in := range e.Inputs {
			fmt.Fprintf(&got, " %s/%d", in.Name, len(in.Facets.Schema.Fields))
		}
		fmt.Fprintln(&got, " incomplete:", strings.Contains(e.Job.Facets.Documentation.Description, "broken.sql:1"))
		for _, out := range e.Outputs {
			facet := out.Facets.ColumnLineage
			for _, name := range slices.Sorted(maps.Keys(facet.Fields)) {
				show(name, facet.Fields[name].InputFields)
			}
			show("rows", facet.Dataset)
		}
	}
	want := `broken.sql:b.z a.v/1 incomplete: true
job.sql b.x/3 incomplete: false
job.sql:b.x a.u/3 a.v/1 incomplete: false
  k <- a.u.body [{DIRECT IDENTITY reads $.k; through get_json_object false}]
  one <- a.v.id [{DIRECT IDENTITY  false}]
  p <- a.u.id [{INDIRECT CONDITIONAL through if false}]
  p <- a.u.tel [{DIRECT TRANSFORMATION through sha2, if true} {DIRECT TRANSFORMATION through if false}]
  rows <- a.u.id [{INDIRECT FILTER  false}]
job.sql:b.y a.v/1 incomplete: false
  top <- a.v.id [{DIRECT AGGREGATION through max false}]
  rows <- a.v.id [{INDIRECT GROUP_BY  false}]
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}

// directEdges lists the pairs of columns that an event joins directly.
func directEdges(t *testing.T, e event, edges map[[2]string]bool) {
	t.Helper()
	for _, out := range e.Outputs {
		for name, field := range out.Facets.ColumnLineage.Fields {
			for _, in := range field.InputFields {
				if !slices.ContainsFunc(e.Inputs, func(d dataset) bool { return d.Name == in.Name && d.Namespace == in.Namespace }) {
					t.Errorf("%s: %s is not among the inputs", e.Job.Name, in.Name)
				}
				for _, way := range in.Transformations {
					if way.Type == "DIRECT" {
						edges[[2]string{in.Name + "." + in.Field, out.Name + "." + name}] = true
					}
				}
			}
		}
	}
}

// Each column's direct inputs must be the columns that one hop of a trace finds.
func TestOpenLineageAgreesWithTrace(t *testing.T) {
	project := scantest.Scan(t, "../../fixtures/shop", filepath.Join(t.TempDir(), "graph.db"))
	exported, jobs := map[[2]string]bool{}, map[string]bool{}
	for _, e := range events(t, project) {
		if jobs[e.Job.Name] {
			t.Errorf("two jobs are named %s", e.Job.Name)
		}
		jobs[e.Job.Name] = true
		directEdges(t, e, exported)
	}
	g, traced := graph.Open(graph.Handle(*project.Graph)), map[[2]string]bool{}
	for _, table := range g.TableNames() {
		for _, column := range g.Table(table).Columns {
			trace, err := project.Graph.Trace(table+"."+column, lineage.TraceOptions{Depth: 1})
			if err != nil {
				t.Fatal(err)
			}
			for _, edge := range trace.Edges {
				from, _, _ := strings.Cut(edge.From, ":$")
				traced[[2]string{from, edge.To}] = true
			}
		}
	}
	if len(traced) < 50 || !maps.Equal(exported, traced) {
		t.Errorf("exported %v\ntraced %v", exported, traced)
	}
}
