package ranger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bloodline-sql/bloodline/internal/project/config"
	"github.com/bloodline-sql/bloodline/masking/internal/policy"
)

func (i item) maskType() string {
	if i.Mask == nil {
		return ""
	}
	return strings.TrimPrefix(strings.ToUpper(i.Mask.Type), "HIVE:")
}

// masksFor lists the positions of the items that may hide a policy's columns from a role.
func (m *importer) masksFor(p *rangerPolicy, role string) []int {
	if p.Type != maskPolicy {
		return nil
	}
	return slices.DeleteFunc(m.firstItems(p, p.Masks, role), func(at int) bool { return p.Masks[at].maskType() == maskNone })
}

// mask turns each item into a mask for all roles but those that it is not the first to match.
func (m *importer) mask(p *rangerPolicy) {
	hiddenBy := map[string][]int{}
	for _, role := range m.roles {
		hiddenBy[role] = m.masksFor(p, role)
	}
	for at, i := range p.Masks {
		except := slices.DeleteFunc(slices.Clone(m.roles), func(role string) bool { return slices.Contains(hiddenBy[role], at) })
		if i.maskType() == maskNone || len(except) == len(m.roles) && len(m.roles) > 0 {
			continue
		}
		method, expression := m.method(p, i)
		for _, mask := range m.maskTargets(p) {
			mask.Method, mask.Expression, mask.Except = string(method), expression, except
			m.Masks = append(m.Masks, mask)
		}
	}
}

// maskTargets gives a mask, without a method, for each tag or column of a policy.
func (m *importer) maskTargets(p *rangerPolicy) (masks []config.Mask) {
	if p.isOnTags() {
		for _, tag := range m.tags(p) {
			masks = append(masks, config.Mask{Tag: tag})
		}
		return masks
	}
	tables, _ := m.tables(p, true)
	columns := m.patterns(p, p.Resources["column"].Values, true)
	if p.Resources["column"].Excludes || columns == nil {
		m.note(p.Name, "it does not list the columns to mask, so all of them are")
		columns = []string{"*"}
	}
	for _, column := range cross(tables, columns) {
		masks = append(masks, config.Mask{Column: column})
	}
	return masks
}

func (m *importer) method(p *rangerPolicy, i item) (method policy.Method, expression string) {
	fault := fmt.Errorf("the mask type %q is not known", i.maskType())
	for known, name := range maskTypes {
		if name == i.maskType() {
			method, fault = known, nil
		}
	}
	if method == policy.Custom {
		expression = strings.TrimSpace(i.Mask.Expression)
		_, fault = policy.CheckExpression(expression)
	}
	if fault != nil {
		m.note(p.Name, fault.Error()+"; the column is nullified")
		return policy.Nullify, ""
	}
	return method, expression
}
