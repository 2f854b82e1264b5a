package iqlbridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/hdm"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
	"github.com/bloodline-sql/bloodline/parser"
)

// Pathways is an .iql file whose steps are all valid. It is safe for concurrent use.
type Pathways struct{ model *hdm.Model }

// LoadPathways reads an .iql file, and checks each step against the schema at that point.
// Any error is an [*Error].
func LoadPathways(name string, content []byte) (*Pathways, error) {
	file, diagnostics := decode(name, content)
	if diagnostics != nil {
		return nil, &Error{diagnostics}
	}
	model, diagnostics := hdm.Load(file, nil)
	if model == nil {
		return nil, &Error{diagnostics}
	}
	return &Pathways{model}, nil
}

// EvalOptions say where and on what data queries are evaluated.
type EvalOptions struct {
	// Schema is the one whose constructs a query names. The default is the last.
	Schema string
	// Data holds the extents that the file does not spell out: a folder of CSV files,
	// a SQLite file or a postgres:// URL. It is only read.
	Data string
	// Vars gives the text that stands for each ${name} in a SQL extent.
	Vars map[string]string
	// Set asks for set semantics, in which no bag holds an item twice.
	Set bool
}

// Item is a member of a bag: a scalar, a tuple or another bag.
type Item struct{ value iql.Value }

// String writes the item as an IQL literal.
func (i Item) String() string {
	if i.value == nil {
		return iql.Null{}.String()
	}
	return i.value.String()
}

// MarshalJSON writes a tuple or a bag as a list, and a scalar bare.
func (i Item) MarshalJSON() ([]byte, error) { return json.Marshal(i.value) }

func itemsOf(bag iql.Bag) []Item {
	items := make([]Item, len(bag))
	for i, value := range bag.Sorted() {
		items[i] = Item{value}
	}
	return items
}

func (p *Pathways) schema(name string) (*hdm.Schema, error) {
	if name == "" {
		return p.model.Last, nil
	}
	if schema := p.model.Schema(name); schema != nil {
		return schema, nil
	}
	return nil, fmt.Errorf("%s has no schema %s; it has %s", p.model.File.Name, name, strings.Join(p.model.SchemaNames(), ", "))
}

// withData runs work on the file's data.
func (p *Pathways) withData(ctx context.Context, opts EvalOptions, work func(*hdm.Schema, *hdm.Instance) error) error {
	schema, err := p.schema(opts.Schema)
	if err != nil {
		return err
	}
	data, err := hdm.OpenData(ctx, opts.Data, opts.Vars)
	if err != nil {
		return err
	}
	defer data.Close()
	return published(work(schema, p.model.Instantiate(data, opts.Set)))
}

// evaluate names the text in any diagnostic.
func (p *Pathways) evaluate(ctx context.Context, in *hdm.Instance, schema *hdm.Schema, name, text string) (iql.Value, error) {
	query, err := iql.ParseQuery(source.NewFile(name, text))
	if err != nil {
		return nil, err
	}
	if err := p.model.Bind(schema, query); err != nil {
		return nil, err
	}
	return in.Eval(ctx, query)
}

// Evaluate returns the items of a query, in ascending order. A result that is not a bag is one item.
func (p *Pathways) Evaluate(ctx context.Context, query string, opts EvalOptions) (items []Item, err error) {
	err = p.withData(ctx, opts, func(schema *hdm.Schema, in *hdm.Instance) error {
		value, err := p.evaluate(ctx, in, schema, "query", query)
		if err == nil {
			items = itemsOf(iql.AsBag(value))
		}
		return err
	})
	return items, err
}

// TraceOptions say how to trace.
type TraceOptions struct {
	EvalOptions
	// Affect asks for everything that influenced the items, and not only for what they were extracted from.
	Affect bool
}

// ItemTrace is the source data behind some items.
type ItemTrace struct {
	// Pools are sorted by construct, and none is empty.
	Pools []ItemPool `json:"pools"`
	// Absent lists the traced items that the construct does not hold.
	Absent []Item `json:"absent,omitempty"`
}

// ItemPool is the part of one source construct that lies behind the traced items.
type ItemPool struct {
	// Construct is a name without spaces, such as <<_,pilot,hours>>.
	Construct string `json:"construct"`
	Items     []Item `json:"items"`
}

// Trace follows items of a construct back along the pathways, to the schema that they start from.
// Each item is an IQL literal or query. A bag stands for its members, unless it is an item itself.
func (p *Pathways) Trace(ctx context.Context, construct string, items []string, opts TraceOptions) (trace *ItemTrace, err error) {
	err = p.withData(ctx, opts.EvalOptions, func(schema *hdm.Schema, in *hdm.Instance) error {
		start, err := p.construct(schema, construct)
		if err != nil {
			return err
		}
		extent, err := in.Extent(ctx, start)
		if err != nil {
			return err
		}
		held, wanted := iql.SetOf(extent), iql.Bag{}
		for _, item := range items {
			value, err := p.evaluate(ctx, in, schema, "item", item)
			if err != nil {
				return err
			}
			if held.Has(value) {
				value = iql.Bag{value}
			}
			wanted = append(wanted, iql.AsBag(value)...)
		}
		mode := iql.Origin
		if opts.Affect {
			mode = iql.Affect
		}
		pools, err := in.Trace(ctx, start, wanted.Within(held), mode)
		if err != nil {
			return err
		}
		trace = &ItemTrace{Pools: []ItemPool{}, Absent: itemsOf(slices.DeleteFunc(wanted.Distinct(), held.Has))}
		for _, pool := range pools {
			trace.Pools = append(trace.Pools, ItemPool{Construct: pool.Construct.Scheme.String(), Items: itemsOf(pool.Items)})
		}
		return nil
	})
	return trace, err
}

// construct finds a construct by its name, with or without the brackets.
func (p *Pathways) construct(schema *hdm.Schema, name string) (*hdm.Construct, error) {
	name = strings.TrimSpace(name)
	if !strings.HasPrefix(name, "<<") && !strings.HasPrefix(name, "«") {
		name = "<<" + name + ">>"
	}
	var scheme iql.Scheme
	file := source.NewFile("construct", name)
	if fault, failed := iql.Diagnostic(iql.Parse(file, func(p *iql.Parser) { scheme = p.Scheme() })); failed {
		return nil, fmt.Errorf("%s is not the name of a construct: %s", name, fault.Message)
	}
	found, fault := p.model.Find(file, schema, scheme)
	if fault != nil {
		return nil, errors.New(strings.TrimSuffix(fault.Message+"; "+fault.Help, "; "))
	}
	return found, nil
}

// Reverse returns, as IQL, the pathways that lead from a schema back to the declared
// one that it came from. "" is the last schema.
func (p *Pathways) Reverse(schema string) (string, error) {
	from, err := p.schema(schema)
	if err != nil {
		return "", err
	}
	if len(p.model.Pathways) == 0 {
		return "", fmt.Errorf("%s has no pathway", p.model.File.Name)
	}
	if from.Via == nil {
		return "", fmt.Errorf("%s has no pathway that leads to the schema %q", p.model.File.Name, from.Name)
	}
	return hdm.Reverse(from), nil
}

// PathwayCheck is what checking a file on its data found.
type PathwayCheck struct {
	// Passed is true if no diagnostic is an error.
	Passed bool `json:"passed"`
	// Constraints and Deletions count what was checked.
	Constraints int                 `json:"constraints"`
	Deletions   int                 `json:"deletions"`
	Diagnostics []parser.Diagnostic `json:"diagnostics"`
}

// Check verifies on the data that every constraint holds, and that each del step's query
// recovers what the step deletes.
func (p *Pathways) Check(ctx context.Context, opts EvalOptions) (check *PathwayCheck, err error) {
	err = p.withData(ctx, opts, func(_ *hdm.Schema, in *hdm.Instance) error {
		verdict, err := in.Check(ctx)
		if err == nil {
			check = &PathwayCheck{
				Passed:      !source.HasError(verdict.Diagnostics),
				Constraints: verdict.Constraints,
				Deletions:   verdict.Deletions,
				Diagnostics: verdict.Diagnostics,
			}
		}
		return err
	})
	return check, err
}
