package hdm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
)

// Verdict is what checking a model on data found.
type Verdict struct {
	// Constraints and Deletions count what was checked.
	Constraints, Deletions int
	Diagnostics            []source.Diagnostic
}

type checker struct {
	*Instance
	Verdict
	// err is the first fault that is not the file's, such as data that cannot be read.
	err error
}

// Check verifies that every extent can be worked out, that constraints hold,
// that each del query recovers what its step deletes, and that a pathway into an
// existing schema gives that schema's data.
func (in *Instance) Check(ctx context.Context) (Verdict, error) {
	c := &checker{Instance: in}
	for _, construct := range in.model.Constructs {
		// Without data, only a constraint or a del step that needs some stops the check.
		if err := c.ends(ctx, construct); !errors.Is(err, ErrNoData) {
			c.record(err)
		}
	}
	for _, constraint := range in.model.constraints {
		c.record(c.constraint(ctx, constraint))
	}
	for _, pathway := range in.model.Pathways {
		for _, step := range pathway.Steps {
			if step.Primitive == delNode || step.Primitive == delEdge {
				c.record(c.deletion(ctx, step))
			}
		}
		c.meeting(ctx, pathway)
	}
	for _, warning := range in.model.Warnings {
		if warning.Code != source.CodeUnboundVariable {
			c.Diagnostics = append(c.Diagnostics, warning)
		}
	}
	c.Diagnostics = source.Sort(c.Diagnostics)
	return c.Verdict, c.err
}

func (c *checker) record(err error) {
	if diagnostic, ok := iql.Diagnostic(err); ok {
		c.Diagnostics = append(c.Diagnostics, diagnostic)
	} else if c.err == nil {
		c.err = err
	}
}

// ends warns of an edge that links values which its ends do not hold.
func (c *checker) ends(ctx context.Context, edge *Construct) error {
	items, err := c.Extent(ctx, edge)
	if err != nil {
		return err
	}
	for i, end := range edge.Ends {
		extent, err := c.Extent(ctx, end)
		if err != nil {
			return err
		}
		known, strays := iql.SetOf(extent), iql.Bag{}
		for _, item := range items {
			if value := item.(iql.Tuple)[i]; known.Add(value) {
				strays = append(strays, value)
			}
		}
		if len(strays) > 0 {
			c.record(c.model.warning(edge.Span, CodeDanglingEnd, "%s links %s, which %s does not hold",
				spaced(edge.Scheme), sample(strays), spaced(edge.Scheme.Ends[i])))
		}
	}
	return nil
}

// constraint takes a bag of truth values to mean that all of them must be true.
func (c *checker) constraint(ctx context.Context, constraint *Constraint) error {
	c.Constraints++
	value, err := c.Eval(ctx, constraint.Query)
	if err != nil {
		return err
	}
	for _, item := range iql.AsBag(value) {
		if truth, ok := item.(iql.Bool); !ok {
			return c.model.errorf(constraint.Query.Span, iql.CodeType, "a constraint is true or false, but %s gives %s", constraint.Name, iql.Brief(item))
		} else if !truth {
			return c.model.errorf(constraint.Span, CodeConstraint, "the constraint %s does not hold", constraint.Name)
		}
	}
	return nil
}

func (c *checker) deletion(ctx context.Context, step *Step) error {
	c.Deletions++
	deleted, err := c.Extent(ctx, step.Construct)
	if err != nil {
		return err
	}
	recovered, err := c.Eval(ctx, step.Query)
	if err != nil {
		return err
	}
	if gap := difference(deleted, iql.AsBag(recovered)); gap != "" {
		return c.model.errorf(step.Span, CodeNotRecoverable, "the query does not recover %s: it %s", spaced(step.Scheme), gap)
	}
	return nil
}

func (c *checker) meeting(ctx context.Context, pathway *Pathway) {
	if pathway.Meets == nil {
		return
	}
	reached := pathway.To.bySchemes()
	for _, before := range pathway.Meets.Constructs() {
		name := pathway.Meets.SchemeOf(before)
		after := reached[name.String()]
		if after == before || before.Query == nil && before.SQL == nil {
			continue
		}
		if err := c.prepare(ctx, []int{before.ID, after.ID}); err != nil {
			c.record(err)
			continue
		}
		if mismatch := difference(c.extents[before.ID], c.extents[after.ID]); mismatch != "" {
			c.record(c.model.errorf(pathway.Span, CodeSchemaMismatch, "this pathway does not give the %s of %s: it %s", spaced(name), pathway.To.Name, mismatch))
		}
	}
}

// difference says how got differs from want, or "" if they are the same bag.
func difference(want, got iql.Bag) string {
	var parts []string
	if missing := want.Minus(got); len(missing) > 0 {
		parts = append(parts, "misses "+sample(missing))
	}
	if extra := got.Minus(want); len(extra) > 0 {
		parts = append(parts, "adds "+sample(extra))
	}
	return strings.Join(parts, "; and it ")
}

func sample(items iql.Bag) string {
	const shown = 3
	var parts []string
	for _, item := range items.Sorted()[:min(shown, len(items))] {
		parts = append(parts, iql.Brief(item))
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(items)-shown)
	}
	return strings.Join(parts, ", ")
}
