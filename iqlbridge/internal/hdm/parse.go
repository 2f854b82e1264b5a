package hdm

import (
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/base/source"
	"github.com/bloodline-sql/bloodline/internal/base/suggest"
	"github.com/bloodline-sql/bloodline/iqlbridge/internal/iql"
)

// The primitive transformations.
const (
	addNode       = "addNode"
	delNode       = "delNode"
	renameNode    = "renameNode"
	addEdge       = "addEdge"
	delEdge       = "delEdge"
	renameEdge    = "renameEdge"
	addConstraint = "addConstraint"
	delConstraint = "delConstraint"
)

var primitives = []string{addNode, delNode, renameNode, addEdge, delEdge, renameEdge, addConstraint, delConstraint}

// block is a schema or, if it has a target, a pathway, as written.
type block struct {
	span         source.Span
	name, target iql.Token
	// steps holds a schema's declarations as add steps.
	steps []*Step
	sql   map[*Step]*SQLExtent
}

func parse(file *source.File) (blocks []*block, err error) {
	err = iql.Parse(file, func(p *iql.Parser) {
		for p.Token.Kind != iql.End {
			blocks = append(blocks, parseBlock(p))
			p.Accept(";")
		}
	})
	return blocks, err
}

func parseBlock(p *iql.Parser) *block {
	start := p.Token.Start
	isPathway := p.Accept("pathway")
	if !isPathway && !p.Accept("schema") {
		p.Unexpected(`"schema" or "pathway"`)
	}
	b := &block{name: p.Name("the name of a schema"), sql: map[*Step]*SQLExtent{}}
	if isPathway {
		p.Expect("->")
		b.target = p.Name("the name of the target schema")
	}
	b.span = p.Since(start)
	p.Expect("{")
	for !p.Accept("}") {
		step := &Step{Span: p.Token.Span}
		if isPathway {
			parseStep(p, step)
		} else {
			b.parseDeclaration(p, step)
		}
		step.Span = p.Since(step.Span.Start)
		b.steps = append(b.steps, step)
		if !p.At("}") {
			p.Expect(";")
		}
	}
	return b
}

func (b *block) parseDeclaration(p *iql.Parser, step *Step) {
	switch {
	case p.Accept("constraint"):
		step.Primitive, step.Name = addConstraint, parseConstraintName(p)
		p.Expect("=")
		step.Query = p.Query()
		return
	case p.Accept("node"):
		step.Primitive = addNode
	case p.Accept("edge"):
		step.Primitive = addEdge
	default:
		p.Unexpected(`"node", "edge", "constraint" or "}"`)
	}
	step.Scheme = parseScheme(p, step.Primitive)
	switch {
	case !p.Accept("="):
	case !p.Accept("sql"):
		step.Query = p.Query()
	case p.Token.Kind != iql.Quoted:
		p.Unexpected("a SELECT in quotes")
	default:
		text := p.Next()
		b.sql[step] = newSQLExtent(text)
	}
}

func parseStep(p *iql.Parser, step *Step) {
	if p.Token.Kind != iql.Word {
		p.Unexpected(`a step or "}"`)
	}
	word := p.Next()
	step.Primitive = word.Text
	if !slices.Contains(primitives, word.Text) {
		hint := suggest.Hint(word.Text, primitives)
		if hint == "" {
			hint = "the steps are " + strings.Join(primitives, ", ")
		}
		p.Failf(word.Span, "%.40s is not a step; %s", word.Text, hint)
	}
	p.Expect("(")
	switch step.Primitive {
	case addConstraint, delConstraint:
		step.Name = parseConstraintName(p)
		if step.Primitive == addConstraint || p.At(",") {
			p.Expect(",")
			step.Query = p.Query()
		}
	case renameNode, renameEdge:
		step.Scheme = parseScheme(p, step.Primitive)
		p.Expect(",")
		if step.Primitive == renameNode {
			step.NewScheme = parseScheme(p, step.Primitive)
		} else {
			step.NewScheme = p.Scheme()
		}
	default:
		step.Scheme = parseScheme(p, step.Primitive)
		if !p.Accept(",") {
			p.Unexpected(`"," and a query that gives the extent of ` + spaced(step.Scheme))
		}
		step.Query = p.Query()
	}
	p.Expect(")")
}

func parseScheme(p *iql.Parser, primitive string) iql.Scheme {
	scheme := p.Scheme()
	switch isEdge := len(scheme.Ends) > 0; {
	case isEdge && strings.HasSuffix(primitive, "Node"):
		p.Failf(scheme.Span, "expected a node, found the edge %s", spaced(scheme))
	case !isEdge && strings.HasSuffix(primitive, "Edge"):
		p.Failf(scheme.Span, "expected an edge such as <<name, end, end>>, found the node %s", spaced(scheme))
	case !isEdge && scheme.Name == unnamed:
		p.Failf(scheme.Span, "a node needs a name")
	}
	return scheme
}

func parseConstraintName(p *iql.Parser) string {
	bracketed := p.Accept("<<")
	name := p.Name("the name of a constraint").Text
	if bracketed {
		p.Expect(">>")
	}
	return name
}
