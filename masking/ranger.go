package masking

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/sql/catalog"
	"github.com/bloodline-sql/bloodline/internal/sql/glob"
	"github.com/bloodline-sql/bloodline/lineage"
	"github.com/bloodline-sql/bloodline/masking/internal/ranger"
)

// Conversion is policies that have been put in another form.
type Conversion struct {
	// Text is YAML for bloodline.yaml, or JSON for Apache Ranger.
	Text string `json:"text"`
	// Notes report what could not be carried over as it is, and what was done in its place.
	Notes []Note `json:"notes"`
}

// Note is one remark on a conversion.
type Note struct {
	// Policy is the name of a Ranger policy, or of a table.
	Policy  string `json:"policy"`
	Message string `json:"message"`
}

func conversion(text string, notes []ranger.Note) *Conversion {
	c := &Conversion{Text: text, Notes: make([]Note, len(notes))}
	for i, note := range notes {
		c.Notes[i] = Note(note)
	}
	return c
}

// ImportRanger turns an export of Apache Ranger's Hive policies into the masks and
// roles of a configuration. name is the export's file name, for errors.
func ImportRanger(name string, export []byte) (*Conversion, error) {
	return ImportRangerService(name, export, "")
}

// ImportRangerService is ImportRanger for one of the Hive services in an export.
// With a service of "", a role gets only what all of them allow it.
func ImportRangerService(name string, export []byte, service string) (*Conversion, error) {
	imported, err := ranger.Import(name, export, service)
	if err != nil {
		return nil, err
	}
	text, err := imported.YAML()
	if err != nil {
		return nil, err
	}
	return conversion(text, imported.Notes), nil
}

// RangerOptions say how policies are written for Apache Ranger.
type RangerOptions struct {
	// Service is the name of Ranger's Hive service; "" is "hive".
	Service string
	// Groups names the roles as Ranger's groups, and not as its roles.
	Groups bool
	// Exact writes each mask as a CUSTOM expression. Hive's own functions, which Ranger's
	// other types call, leave some scripts readable, and values of four characters or fewer.
	Exact bool
}

// ExportRanger writes a mask policy for each column that a mask reaches, by name or
// by its tags. It needs a graph, and one that Mask would not refuse.
func (p *Policy) ExportRanger(opts RangerOptions) (*Conversion, error) {
	if p.graph == nil {
		return nil, lineage.ErrNoGraph
	}
	role, _ := p.admit(Request{})
	e := &ranger.Exporter{Set: p.set, Service: cmp.Or(opts.Service, "hive"), Groups: opts.Groups, Exact: opts.Exact}
	for _, d := range p.trust(role, Request{}) {
		if d.Severity == source.Error {
			return nil, errors.New(d.Message + "; " + d.Help)
		}
		e.Notes = append(e.Notes, ranger.Note{Policy: "the graph", Message: d.Message})
	}
	for _, name := range p.graph.TableNames() {
		if catalog.Unresolved(name) {
			continue
		}
		table := p.graph.Table(name)
		columns := slices.Clone(table.Columns)
		for _, rule := range role.Named(name).Rules {
			if column := rule.Column; table.Open() && column != "" && glob.Literal(column) && !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
		e.Add(cmp.Or(table.Declared, &catalog.Table{Name: name, Open: true}), columns)
	}
	text, err := e.JSON()
	err = cmp.Or(err, p.graphErr())
	if err != nil {
		return nil, err
	}
	return conversion(text, e.Notes), nil
}
