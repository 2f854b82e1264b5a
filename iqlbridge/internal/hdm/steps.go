package hdm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
)

// apply performs a step on a schema and records its inverse. A step whose query
// is at fault still takes effect, so that one mistake gives one error.
func (m *Model) apply(s *Schema, step *Step) *iql.Error {
	switch step.Primitive {
	case addNode, addEdge:
		return m.add(s, step)
	case addConstraint:
		return m.constrain(s, step)
	case delConstraint:
		return m.release(s, step)
	}
	var err *iql.Error
	step.Construct, err = m.Find(m.File, s, step.Scheme)
	if err != nil {
		return err
	}
	if len(step.Construct.Ends) != len(step.Scheme.Ends) {
		return m.errorf(step.Scheme.Span, CodeUnknownConstruct, "expected a node, found the edge %s", spaced(s.SchemeOf(step.Construct)))
	}
	if step.Primitive == delNode || step.Primitive == delEdge {
		return m.delete(s, step)
	}
	return m.rename(s, step)
}

func (m *Model) add(s *Schema, step *Step) *iql.Error {
	ends, err := m.findEnds(m.File, s, step.Scheme)
	if err != nil {
		return err
	}
	if s.byKey[keyOf(step.Scheme.Name, ends)] != nil {
		return m.errorf(step.Scheme.Span, CodeDuplicate, "%s exists already", spaced(step.Scheme))
	}
	c := &Construct{ID: len(m.Constructs), Span: step.Span, Ends: ends, Query: step.Query}
	for _, end := range ends {
		c.width += end.width
	}
	c.width = max(c.width, 1)
	if c.width > maxEdgeWidth {
		return m.errorf(step.Scheme.Span, source.CodeLimit, "an edge links more than %d nodes", maxEdgeWidth)
	}
	err = m.Bind(s, step.Query)
	s.put(c, step.Scheme.Name)
	c.Scheme, step.Construct, m.Constructs = s.SchemeOf(c), c, append(m.Constructs, c)
	if step.Query != nil {
		step.inverse = []string{m.opposite(step, "add", "del")}
	}
	return err
}

func (m *Model) delete(s *Schema, step *Step) *iql.Error {
	c := step.Construct
	if s.uses[c] > 0 {
		return m.errorf(step.Scheme.Span, CodeStillNeeded, "cannot delete %s: %s still needs it", spaced(step.Scheme), s.userOf(c))
	}
	before := m.Bind(s, step.Query)
	step.inverse = append([]string{m.opposite(step, "del", "add")}, m.lapse(s, step)...)
	s.remove(c)
	err := m.Bind(s, step.Query)
	if err != nil && before == nil {
		err.Help = "the query of a del step recovers the deleted construct from those that remain"
	}
	return err
}

// lapse drops the constraints that name the construct which a step deletes, and
// returns the steps that bring them back.
func (m *Model) lapse(s *Schema, step *Step) []string {
	var names, inverse []string
	for name, constraint := range s.constraints {
		if slices.Contains(referenced(constraint.Query), step.Construct.ID) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		inverse = append(inverse, m.restate(s, s.constraints[name]))
		delete(s.constraints, name)
		s.lapsed[name] = true
		m.Warnings = append(m.Warnings, m.warning(step.Span, CodeLapsedConstraint,
			"the constraint %s names %s, so it ends here; a delConstraint before this step says so", name, spaced(step.Scheme)).Diagnostic)
	}
	return inverse
}

// opposite turns an add into a del or back: both take the same query over the same schema.
func (m *Model) opposite(step *Step, verb, oppositeVerb string) string {
	primitive := strings.Replace(step.Primitive, verb, oppositeVerb, 1)
	return fmt.Sprintf("%s(%s, %s)", primitive, spaced(step.Scheme), m.File.Slice(step.Query.Span))
}

func (s *Schema) userOf(c *Construct) string {
	for _, edge := range s.Constructs() {
		if slices.Contains(edge.Ends, c) {
			return "the edge " + spaced(s.SchemeOf(edge))
		}
	}
	return "the schema"
}

func (m *Model) rename(s *Schema, step *Step) *iql.Error {
	c := step.Construct
	ends, err := m.findEnds(m.File, s, step.NewScheme)
	switch {
	case err != nil:
		return err
	case len(ends) > 0 && !slices.Equal(ends, c.Ends):
		return m.errorf(step.NewScheme.Span, CodeSchemaMismatch, "a rename cannot change the ends of %s", spaced(step.Scheme))
	case s.byKey[keyOf(step.NewScheme.Name, c.Ends)] != nil:
		return m.errorf(step.NewScheme.Span, CodeDuplicate, "%s exists already", spaced(step.NewScheme))
	}
	old := s.SchemeOf(c)
	s.remove(c)
	s.put(c, step.NewScheme.Name)
	step.inverse = []string{fmt.Sprintf("%s(%s, %s)", step.Primitive, spaced(s.SchemeOf(c)), spaced(old))}
	return nil
}

func (m *Model) constrain(s *Schema, step *Step) *iql.Error {
	if s.constraints[step.Name] != nil {
		return m.errorf(step.Span, CodeDuplicate, "the constraint %s exists already", step.Name)
	}
	if err := m.Bind(s, step.Query); err != nil {
		return err
	}
	constraint := &Constraint{Span: step.Span, Name: step.Name, Query: step.Query}
	s.constraints[step.Name], m.constraints = constraint, append(m.constraints, constraint)
	step.inverse = []string{fmt.Sprintf("%s(%s)", delConstraint, iql.QuoteName(step.Name))}
	return nil
}

func (m *Model) release(s *Schema, step *Step) *iql.Error {
	constraint := s.constraints[step.Name]
	if constraint == nil && s.lapsed[step.Name] {
		delete(s.lapsed, step.Name)
		return nil
	}
	if constraint == nil {
		err := m.errorf(step.Span, CodeUnknownConstruct, "there is no constraint %s at this point in %s", step.Name, s.Name)
		err.Help = suggest.Hint(step.Name, slices.Collect(maps.Keys(s.constraints)))
		return err
	}
	delete(s.constraints, step.Name)
	step.inverse = []string{m.restate(s, constraint)}
	return m.Bind(s, step.Query)
}

// restate writes the step that adds a constraint, with the names that its constructs have by now.
func (m *Model) restate(s *Schema, constraint *Constraint) string {
	var text strings.Builder
	position := constraint.Query.Span.Start
	for _, ref := range constraint.Query.Refs {
		text.WriteString(m.File.Text[position:ref.Start] + spaced(s.SchemeOf(m.Constructs[ref.Construct])))
		position = ref.End
	}
	text.WriteString(m.File.Text[position:constraint.Query.Span.End])
	return fmt.Sprintf("%s(%s, %s)", addConstraint, iql.QuoteName(constraint.Name), text.String())
}

// Reverse writes the pathways that lead from a schema back to the declared one that it came from.
func Reverse(schema *Schema) string {
	var out strings.Builder
	for p := schema.Via; p != nil; p = p.From.Via {
		fmt.Fprintf(&out, "pathway %s -> %s {\n", iql.QuoteName(p.To.Name), iql.QuoteName(p.From.Name))
		for _, step := range slices.Backward(p.Steps) {
			for _, inverse := range step.inverse {
				fmt.Fprintf(&out, "  %s;\n", inverse)
			}
		}
		out.WriteString("}\n")
	}
	return out.String()
}
