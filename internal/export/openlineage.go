package export

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/analysis/facts"
	"github.com/bloodline-sql/bloodline/internal/graph"
	"github.com/bloodline-sql/bloodline/internal/sql/function"
	"github.com/bloodline-sql/bloodline/lineage"
)

const (
	producer    = "pkg:golang/github.com/bloodline-sql/bloodline"
	eventSchema = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent"
)

type jobEvent struct {
	EventTime string `json:"eventTime"`
	Producer  string `json:"producer"`
	SchemaURL string `json:"schemaURL"`
	Job       struct {
		identity
		Facets struct {
			Documentation *documentationFacet `json:"documentation,omitempty"`
		} `json:"facets,omitzero"`
	} `json:"job"`
	Inputs  []dataset `json:"inputs"`
	Outputs []dataset `json:"outputs"`
}

type identity struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type dataset struct {
	identity
	Facets struct {
		Schema        *schemaFacet  `json:"schema,omitempty"`
		ColumnLineage *lineageFacet `json:"columnLineage,omitempty"`
	} `json:"facets"`
}

type facet struct {
	Producer  string `json:"_producer"`
	SchemaURL string `json:"_schemaURL"`
}

func newFacet(version, name string) facet {
	return facet{producer, "https://openlineage.io/spec/facets/" + version + "/" + name + ".json#/$defs/" + name}
}

type documentationFacet struct {
	facet
	Description string `json:"description"`
}

type schemaFacet struct {
	facet
	Fields []schemaField `json:"fields"`
}

type schemaField struct {
	Name        string `json:"name"`
	Type        string `json:"type,omitempty"`
	Description string `json:"description,omitempty"`
}

type lineageFacet struct {
	facet
	Fields  map[string]fieldLineage `json:"fields"`
	Dataset []inputField            `json:"dataset"`
}

type fieldLineage struct {
	InputFields []inputField `json:"inputFields"`
}

type inputField struct {
	identity
	Field           string           `json:"field"`
	Transformations []transformation `json:"transformations"`
}

type transformation struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	Description string `json:"description"`
	Masking     bool   `json:"masking"`
}

// job is all that one file does to one target. A job for each file would tie each of its outputs to all of its inputs.
type job struct {
	inputs  map[string]bool
	columns map[string][]facts.Source
	rows    []facts.Source
	gaps    []lineage.Gap
}

// jobsOf gives a file's jobs by target, which is "" for its queries.
func jobsOf(file *facts.File) map[string]*job {
	jobs := map[string]*job{}
	jobFor := func(target string) *job {
		if jobs[target] == nil {
			jobs[target] = &job{inputs: map[string]bool{}, columns: map[string][]facts.Source{}}
		}
		return jobs[target]
	}
	for i := range file.Writes {
		w := &file.Writes[i]
		if w.Target == "" && len(w.Tables) == 0 {
			continue
		}
		j := jobFor(w.Target)
		for _, t := range w.Tables {
			j.inputs[t.Name] = true
		}
		for _, c := range w.Columns {
			j.columns[c.Name] = append(j.columns[c.Name], c.Sources...)
		}
		j.rows, j.gaps = append(j.rows, w.Rows...), append(j.gaps, gapsOf(file.Name, w)...)
	}
	for _, gap := range file.Gaps {
		targets := gap.Targets
		if len(targets) == 0 {
			targets = []string{""}
		}
		for _, target := range targets {
			j := jobFor(target)
			j.gaps = append(j.gaps, failure(file.Name, gap))
			for _, table := range gap.Tables {
				if table != target {
					j.inputs[table] = true
				}
			}
		}
	}
	return jobs
}

// OpenLineage writes one JobEvent a line. Their time is that of the scan, so the output is repeatable.
func (e *Exporter) OpenLineage(out io.Writer) error {
	encoder, scanned := json.NewEncoder(out), e.Graph.Meta(graph.MetaScanned)
	encoder.SetEscapeHTML(false)
	for file := range e.files {
		jobs := jobsOf(file)
		for _, target := range slices.Sorted(maps.Keys(jobs)) {
			event := e.event(file.Name, target, jobs[target])
			event.EventTime = scanned
			if err := encoder.Encode(event); err != nil {
				return fmt.Errorf("writing the output: %w", err)
			}
		}
	}
	return nil
}

func (e *Exporter) event(file, target string, j *job) jobEvent {
	event := jobEvent{Producer: producer, SchemaURL: eventSchema, Inputs: []dataset{}, Outputs: []dataset{}}
	event.Job.identity = identity{e.JobNamespace, file}
	for _, table := range slices.Sorted(maps.Keys(j.inputs)) {
		event.Inputs = append(event.Inputs, e.dataset(table))
	}
	if len(j.gaps) > 0 {
		text := "The lineage of this job is incomplete."
		for _, gap := range sortGaps(j.gaps) {
			text += fmt.Sprintf("\n%s:%d: %s", gap.File, gap.Line, gap.Message)
		}
		event.Job.Facets.Documentation = &documentationFacet{newFacet("1-0-1", "DocumentationJobFacet"), text}
	}
	if target == "" {
		return event
	}
	output := e.dataset(target)
	if len(j.columns)+len(j.rows) > 0 {
		fields := make(map[string]fieldLineage, len(j.columns))
		for name, sources := range j.columns {
			fields[name] = fieldLineage{e.inputFields(sources)}
		}
		output.Facets.ColumnLineage = &lineageFacet{facet: newFacet("1-2-0", "ColumnLineageDatasetFacet"), Fields: fields, Dataset: e.inputFields(j.rows)}
	}
	event.Job.Name, event.Outputs = file+":"+target, []dataset{output}
	return event
}

func (e *Exporter) dataset(name string) dataset {
	d := dataset{identity: identity{e.Namespace, name}}
	if t := e.Graph.Table(name); t != nil && len(t.Columns) > 0 {
		d.Facets.Schema = &schemaFacet{newFacet("1-1-1", "SchemaDatasetFacet"), make([]schemaField, len(t.Columns))}
		for i, c := range columnsOf(t) {
			d.Facets.Schema.Fields[i] = schemaField{Name: c.Name, Type: c.Type, Description: c.Comment}
		}
	}
	return d
}

// inputFields lists each source column once, with every way by which it arrives.
func (e *Exporter) inputFields(sources []facts.Source) []inputField {
	fields := []inputField{}
	for _, s := range facts.SortSources(sources) {
		if last := len(fields) - 1; last < 0 || fields[last].Name != s.Table || fields[last].Field != s.Column {
			fields = append(fields, inputField{identity: identity{e.Namespace, s.Table}, Field: s.Column})
		}
		ways := &fields[len(fields)-1].Transformations
		if way := transformationOf(s); !slices.Contains(*ways, way) {
			*ways = append(*ways, way)
		}
	}
	return fields
}

func transformationOf(s facts.Source) transformation {
	t, functions := transformation{Type: "INDIRECT", Subtype: strings.ToUpper(s.Kind.String())}, facts.Functions(s.Via)
	if s.Kind.Origin() {
		t.Type, t.Masking = "DIRECT", slices.ContainsFunc(functions, func(name string) bool { return function.Named(name).Has(function.Hides) })
	}
	var notes []string
	if key := s.Path.Shown(); key != "" {
		notes = append(notes, "reads "+key.String())
	}
	if key := s.Into.Shown(); key != "" {
		notes = append(notes, "fills "+key.String())
	}
	if len(functions) > 0 {
		notes = append(notes, "through "+strings.Join(functions, ", "))
	}
	if s.Uncertain {
		notes = append(notes, "a guess")
	}
	t.Description = strings.Join(notes, "; ")
	return t
}
